//! A run's steps, as the user watches them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;

use super::Host;
use crate::model::{Fault, Usage};
use crate::text::one_line;

#[derive(Debug, Clone)]
pub struct Step {
    pub id: String,
    pub label: String,
    pub state: StepState,
    pub seat: Option<String>,
    /// What it is doing, or why it failed.
    pub activity: Option<String>,
    pub usage: Usage,
    started: Option<Instant>,
    took: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StepState {
    Pending,
    Running,
    Done,
    Failed,
    Cancelled,
}

impl Step {
    pub fn elapsed(&self) -> Duration {
        self.took.or(self.started.map(|started| started.elapsed())).unwrap_or_default()
    }

    /// "Challenge · claude".
    pub fn heading(&self) -> String {
        self.seat.as_ref().map_or_else(|| self.label.clone(), |seat| format!("{} · {seat}", self.label))
    }
}

#[derive(Clone)]
pub struct Checklist {
    host: Arc<dyn Host>,
    steps: Arc<Mutex<Steps>>,
}

#[derive(Default)]
struct Steps {
    list: Vec<Step>,
    created: usize,
}

impl Checklist {
    pub fn new(host: Arc<dyn Host>) -> Checklist {
        Checklist { host, steps: Arc::default() }
    }

    /// Announces a step that is yet to come.
    pub fn expect(&self, label: &str, seat: Option<String>) {
        self.change(|steps| {
            let step = steps.create(label, seat);
            steps.list.push(step);
        });
    }

    /// Starts the step that was announced under this label and seat, or a new one. Returns its id.
    pub fn begin(&self, label: &str, seat: Option<String>) -> String {
        self.change(|steps| {
            let pending = |step: &Step| step.state == StepState::Pending;
            let announced = |step: &Step| {
                pending(step) && step.label == label && (step.seat.is_none() || step.seat == seat)
            };
            let step = match steps.list.iter().position(announced) {
                Some(index) => steps.list.remove(index),
                None => steps.create(label, None),
            };
            let id = step.id.clone();
            let at = steps.list.iter().position(pending).unwrap_or(steps.list.len());
            steps
                .list
                .insert(at, Step { state: StepState::Running, seat, started: Some(Instant::now()), ..step });
            id
        })
    }

    pub fn update(&self, id: &str, update: impl FnOnce(&mut Step)) {
        self.change(|steps| steps.list.iter_mut().find(|step| step.id == id).map(update));
    }

    pub fn finish<T>(&self, id: &str, result: &anyhow::Result<T>) {
        self.update(id, |step| {
            step.took = Some(step.elapsed());
            (step.state, step.activity) = match result {
                Ok(_) => (StepState::Done, None),
                Err(error) if Fault::of(error) == Fault::Cancelled => (StepState::Cancelled, None),
                Err(error) => (StepState::Failed, Some(one_line(&format!("{error:#}"), 200))),
            };
        });
    }

    pub fn fail(&self, id: &str, reason: &str) {
        self.finish::<()>(id, &Err(anyhow::anyhow!("{reason}")));
    }

    /// Takes back the announcements that did not come true.
    pub fn drop_pending(&self) {
        self.change(|steps| steps.list.retain(|step| step.state != StepState::Pending));
    }

    /// Leaves no step pending or running.
    pub fn close(&self) {
        self.drop_pending();
        self.change(|steps| {
            for step in steps.list.iter_mut().filter(|step| step.state == StepState::Running) {
                (step.state, step.activity, step.took) = (StepState::Cancelled, None, Some(step.elapsed()));
            }
        });
    }

    fn change<T>(&self, change: impl FnOnce(&mut Steps) -> T) -> T {
        let mut steps = self.steps.lock();
        let result = change(&mut steps);
        self.host.show_steps(&steps.list);
        result
    }
}

impl Steps {
    fn create(&mut self, label: &str, seat: Option<String>) -> Step {
        self.created += 1;
        Step {
            id: format!("s{}", self.created),
            label: one_line(label, 120),
            state: StepState::Pending,
            seat,
            activity: None,
            usage: Usage::default(),
            started: None,
            took: None,
        }
    }
}
