//! Tells the editor how a run is going: by `moot/run`, or else by `$/progress`.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::Notify;
use tower_lsp_server::gen_lsp_types as lsp;

use crate::history::RunRecord;
use crate::lsp::editor::{Client, as_text};
use crate::lsp::protocol::{
    RunEnding, RunNotification, RunParams, RunState, RunStep, RunStepState, StepOutput, to_json,
};
use crate::model::{RunId, Usage};
use crate::run::{Step, StepState, Words};
use crate::text::{one_line, plain};

const PAUSE_BETWEEN_UPDATES: Duration = Duration::from_millis(50);
/// A tool may print far more than an editor should be asked to show. The history has all of it.
const MOST_BYTES_SHOWN_PER_STEP: usize = 256 << 10;

pub struct RunReporter {
    client: Arc<Client>,
    run: RunId,
    is_transient: bool,
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    title: String,
    steps: Vec<Step>,
    output: Vec<StepOutput>,
    bytes_shown: HashMap<String, usize>,
    /// The header of the open question.
    question: Option<String>,
    /// The last `$/progress` message, once the editor has agreed to show them.
    last_progress: Option<String>,
}

/// The run counts as waiting while this lives.
pub struct Waiting<'a>(&'a RunReporter);

impl RunReporter {
    pub fn new(client: Arc<Client>, run: RunId, title: String, is_transient: bool) -> RunReporter {
        RunReporter {
            client,
            run,
            is_transient,
            state: Mutex::new(State {
                title,
                ..State::default()
            }),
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
        if !self.client.capabilities().extended {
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
        let text = plain(
            &text[..text.floor_char_boundary(MOST_BYTES_SHOWN_PER_STEP.saturating_sub(*shown))],
        );
        *shown += text.len();
        match state.output.iter_mut().find(|output| output.step == step) {
            Some(output) => output.text.push_str(&text),
            None if text.is_empty() && !reset => return,
            None => state.output.push(StepOutput {
                step: step.to_owned(),
                text: text.into_owned(),
                reset,
            }),
        }
        self.changed.notify_one();
    }

    pub fn waiting(&self, header: &str) -> Waiting<'_> {
        self.set_question(Some(header.to_owned()));
        Waiting(self)
    }

    pub fn end(&self, outcome: RunState, ending: RunEnding, record: Option<RunRecord>) {
        let state = &mut *self.state.lock();
        if self.client.capabilities().extended {
            let mut params = RunParams {
                ending,
                ..self.take_update(state, outcome)
            };
            // The checklist lacks what failed calls used, and what was spent before a resume.
            if let Some(RunRecord { calls, usage, .. }) = record {
                (params.calls, params.tokens, params.cost_usd) =
                    (Some(calls), usage.tokens(), usage.cost_usd);
            }
            self.client.notify::<RunNotification>(params);
        } else if state.last_progress.is_some() {
            self.send_standard(lsp::WorkDoneProgressEnd {
                message: ending.message.map(|it| one_line(&it, 100)),
            });
        }
    }

    async fn begin(&self) {
        let capabilities = self.client.capabilities();
        if capabilities.extended || !capabilities.shows_progress {
            return;
        }
        let params = lsp::WorkDoneProgressCreateParams {
            token: self.token(),
        };
        if self
            .client
            .request::<lsp::WorkDoneProgressCreateRequest>(params)
            .await
            .is_ok()
        {
            let state = &mut *self.state.lock();
            state.last_progress = Some(String::new());
            self.send_standard(lsp::WorkDoneProgressBegin {
                title: as_text(&state.title),
                cancellable: Some(true),
                ..Default::default()
            });
        }
    }

    fn set_question(&self, header: Option<String>) {
        let state = &mut *self.state.lock();
        state.question = header;
        self.send(state);
    }

    fn send(&self, state: &mut State) {
        if self.client.capabilities().extended {
            let run_state = if state.question.is_some() {
                RunState::Waiting
            } else {
                RunState::Running
            };
            return self
                .client
                .notify::<RunNotification>(self.take_update(state, run_state));
        }
        let running = state
            .steps
            .iter()
            .filter(|step| step.state == StepState::Running)
            .map(Step::heading);
        let message = match &state.question {
            Some(header) => format!("Waiting for your answer: {header}"),
            None => as_text(&running.collect::<Vec<_>>().join(", ")),
        };
        if let Some(last) = state
            .last_progress
            .as_mut()
            .filter(|last| **last != message)
        {
            self.send_standard(lsp::WorkDoneProgressReport {
                message: Some(message.clone()),
                ..Default::default()
            });
            *last = message;
        }
    }

    fn send_standard(&self, value: impl Serialize) {
        let params = lsp::ProgressParams {
            token: self.token(),
            value: to_json(value),
        };
        self.client.notify::<lsp::ProgressNotification>(params);
    }

    fn token(&self) -> lsp::ProgressToken {
        lsp::ProgressToken::String(self.run.0.clone())
    }

    /// The whole checklist, and the words since the last update.
    fn take_update(&self, state: &mut State, run_state: RunState) -> RunParams {
        let mut usage = Usage::default();
        state.steps.iter().for_each(|step| usage += step.usage);
        RunParams {
            run_id: self.run.clone(),
            title: state.title.clone(),
            state: run_state,
            steps: state.steps.iter().map(run_step).collect(),
            output: std::mem::take(&mut state.output),
            tokens: usage.tokens(),
            cost_usd: usage.cost_usd,
            calls: None,
            transient: self.is_transient,
            ending: RunEnding::default(),
        }
    }
}

fn run_step(step: &Step) -> RunStep {
    RunStep {
        id: step.id.clone(),
        label: step.label.clone(),
        state: match step.state {
            StepState::Pending => RunStepState::Pending,
            StepState::Running => RunStepState::Running,
            StepState::Done => RunStepState::Done,
            StepState::Failed => RunStepState::Failed,
            StepState::Cancelled => RunStepState::Cancelled,
        },
        seat: step.seat.clone(),
        activity: step.activity.clone(),
        tokens: step.usage.tokens(),
        elapsed_ms: step.elapsed().as_millis() as u64,
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.set_question(None);
    }
}
