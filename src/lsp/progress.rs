//! Tells the editor how a run is going: by `moot/run`, or else by `$/progress`.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::Notify;

use super::client::{as_text, without_nulls};
use super::session::Session;
use crate::model::{RunId, Usage};
use crate::text::{one_line, plain};
use crate::workflow::{Step, StepState, Words};

const PAUSE_BETWEEN_UPDATES: Duration = Duration::from_millis(50);
/// A tool may print far more than an editor should be asked to show. The history has all of it.
const MOST_BYTES_SHOWN_PER_STEP: usize = 256 << 10;

pub struct Progress {
    session: Arc<Session>,
    run: RunId,
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    title: String,
    steps: Vec<Step>,
    output: Vec<Output>,
    bytes_shown: HashMap<String, usize>,
    /// The header of the open question.
    question: Option<String>,
    /// The last `$/progress` message, once the editor has agreed to show them.
    told: Option<String>,
}

#[derive(Serialize)]
struct Output {
    step: String,
    text: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    reset: bool,
}

/// The run counts as waiting while this lives.
pub struct Waiting<'a>(&'a Progress);

impl Progress {
    pub fn new(session: Arc<Session>, run: RunId, title: String) -> Progress {
        Progress {
            session,
            run,
            state: Mutex::new(State { title, ..State::default() }),
            changed: Notify::new(),
        }
    }

    /// Sends updates for as long as `work` takes.
    pub async fn report_during<T>(&self, work: impl Future<Output = T>) -> T {
        let updates = async {
            self.begin().await;
            loop {
                self.send(&mut self.state.lock());
                tokio::time::sleep(PAUSE_BETWEEN_UPDATES).await;
                self.changed.notified().await;
            }
        };
        tokio::select! {
            biased;
            never = updates => never,
            result = work => result,
        }
    }

    pub fn set_title(&self, title: &str) {
        title.clone_into(&mut self.state.lock().title);
        self.changed.notify_one();
    }

    pub fn set_steps(&self, steps: &[Step]) {
        self.state.lock().steps = steps.to_vec();
        self.changed.notify_one();
    }

    pub fn add_words(&self, step: &str, words: Words) {
        if !self.session.abilities().extended {
            return;
        }
        let (text, reset) = match words {
            Words::More(text) => (text, false),
            Words::Instead(text) => (text, true),
        };
        let state = &mut *self.state.lock();
        let shown = state.bytes_shown.entry(step.to_owned()).or_default();
        if reset {
            *shown = 0;
            state.output.retain(|output| output.step != step);
        }
        let text = plain(&text[..text.floor_char_boundary(MOST_BYTES_SHOWN_PER_STEP.saturating_sub(*shown))]);
        *shown += text.len();
        match state.output.iter_mut().find(|output| output.step == step) {
            Some(output) => output.text.push_str(&text),
            None if text.is_empty() && !reset => return,
            None => state.output.push(Output { step: step.to_owned(), text: text.into_owned(), reset }),
        }
        self.changed.notify_one();
    }

    pub fn waiting(&self, header: &str) -> Waiting<'_> {
        self.set_question(Some(header.to_owned()));
        Waiting(self)
    }

    pub fn end(&self, outcome: &str, message: &str, report: Option<String>) {
        let state = &mut *self.state.lock();
        if self.session.abilities().extended {
            let mut params = self.snapshot(state, outcome);
            params["message"] = as_text(message).into();
            report.into_iter().for_each(|report| params["report"] = report.into());
            self.session.client.notify("moot/run", params);
        } else if state.told.is_some() {
            self.send_standard(json!({ "kind": "end", "message": as_text(&one_line(message, 100)) }));
        }
    }

    async fn begin(&self) {
        let (abilities, client) = (self.session.abilities(), &self.session.client);
        let wanted = abilities.progress && !abilities.extended;
        if wanted
            && client.request("window/workDoneProgress/create", json!({ "token": self.run })).await.is_ok()
        {
            let state = &mut *self.state.lock();
            state.told = Some(String::new());
            self.send_standard(
                json!({ "kind": "begin", "title": as_text(&state.title), "cancellable": true }),
            );
        }
    }

    fn set_question(&self, header: Option<String>) {
        let state = &mut *self.state.lock();
        state.question = header;
        self.send(state);
    }

    fn send(&self, state: &mut State) {
        if self.session.abilities().extended {
            let name = if state.question.is_some() { "waiting" } else { "running" };
            return self.session.client.notify("moot/run", self.snapshot(state, name));
        }
        let running = state.steps.iter().filter(|step| step.state == StepState::Running).map(Step::heading);
        let message = match &state.question {
            Some(header) => format!("Waiting for your answer: {header}"),
            None => as_text(&running.collect::<Vec<_>>().join(", ")),
        };
        if let Some(told) = state.told.as_mut().filter(|told| **told != message) {
            self.send_standard(json!({ "kind": "report", "message": message }));
            *told = message;
        }
    }

    fn send_standard(&self, value: Value) {
        self.session.client.notify("$/progress", json!({ "token": self.run, "value": value }));
    }

    fn snapshot(&self, state: &mut State, name: &str) -> Value {
        let mut usage = Usage::default();
        let mut step = |step: &Step| {
            usage += step.usage;
            without_nulls(json!({
                "id": step.id, "label": step.label, "state": step.state, "seat": step.seat, "activity": step.activity,
                "tokens": step.usage.tokens(), "elapsedMs": step.elapsed().as_millis() as u64,
            }))
        };
        let steps: Vec<_> = state.steps.iter().map(&mut step).collect();
        without_nulls(json!({
            "runId": self.run, "title": state.title, "state": name, "steps": steps,
            "output": std::mem::take(&mut state.output), "tokens": usage.tokens(), "costUsd": usage.cost_usd,
        }))
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.set_question(None);
    }
}
