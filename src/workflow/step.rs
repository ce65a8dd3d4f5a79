//! A call as a step of a run: on the checklist, in the journal, and with a way on when it fails.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::narration::Narrator;
use super::{Run, Words};
use crate::call::{CallOutcome, CallRequest};
use crate::model::{CallEvent, CallId, Cancelled, ChangeSet, EventSink, Seat, Usage};
use crate::stage::Stage;
use crate::text::one_line;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Called {
    pub id: CallId,
    /// Who answered, which after a fallback is not who was asked.
    pub seat: Seat,
    pub answer: String,
    pub cut_off: bool,
    pub usage: Usage,
    pub changes: Option<ChangeSet>,
    /// A write call's stage, still open. A resumed run has none.
    #[serde(skip)]
    pub stage: Option<Stage>,
    /// The step's id on the checklist.
    #[serde(skip)]
    pub step: String,
    /// Its entry in the journal.
    #[serde(skip)]
    pub key: String,
}

impl From<CallOutcome> for Called {
    fn from(CallOutcome { id, seat, answer, cut_off, usage, changes, stage }: CallOutcome) -> Called {
        Called { id, seat, answer, cut_off, usage, changes, stage, step: String::new(), key: String::new() }
    }
}

impl Run {
    /// One call with its fallbacks. The run supplies its id, the unsaved buffers and further folders.
    pub async fn call(&self, label: &str, request: CallRequest) -> Result<Called> {
        self.call_under(self.journal_key(label, &request), label, request).await
    }

    pub(super) fn journal_key(&self, label: &str, request: &CallRequest) -> String {
        let seat = request.seat.as_ref().map(Seat::to_string).unwrap_or_default();
        self.journal.key(&format!("call {label} {seat}"))
    }

    pub(super) async fn call_under(
        &self,
        key: String,
        label: &str,
        mut request: CallRequest,
    ) -> Result<Called> {
        let seat = request.seat.as_ref().map(Seat::to_string);
        request.run = Some(self.id.clone());
        request.timeout = request.timeout.or(self.timeout);
        request.no_fallback |= self.no_fallback;
        request.include_dirs.extend(self.include_dirs.iter().cloned());
        let step = self.checklist.begin(label, seat);
        let result = match self.journal.recall::<Called>(&key) {
            Some(called) => Ok(called),
            None => self
                .call_anew(&step, request)
                .await
                .and_then(|called| self.journal.record(&key, &called).map(|()| called)),
        };
        if let Ok(called) = &result {
            self.checklist.update(&step, |step| {
                (step.usage, step.seat) = (called.usage, Some(called.seat.to_string()))
            });
            self.results.lock().conversation = vec![called.id.clone()];
        }
        match &result {
            Ok(called) if called.cut_off && called.changes.is_some() => {
                self.checklist.fail(&step, "reached its token limit")
            }
            _ => self.checklist.finish(&step, &result),
        }
        result.map(|called| Called { step, key, ..called })
    }

    /// Like [`Run::call`], for a step that the run cannot do without: a failure offers retry, another tool or stop.
    pub async fn call_needed(&self, label: &str, mut request: CallRequest) -> Result<Called> {
        // One key for all tries, so that a resume finds the answer whichever of them gave it.
        let key = self.journal_key(label, &request);
        loop {
            match self.call_under(key.clone(), label, request.clone()).await {
                Err(error) => self.recover(label, error, &mut request).await?,
                called => return called,
            }
        }
    }

    async fn call_anew(&self, step: &str, mut request: CallRequest) -> Result<Called> {
        if self.cancel.is_cancelled() {
            return Err(Cancelled.into());
        }
        request.buffers = self.host.buffers().await;
        let warnings = Arc::new(Mutex::new(Vec::new()));
        let events = self.events(step, &request, warnings.clone());
        let outcome = self.caller.call(request, events, &self.cancel).await;
        warnings.lock().iter().for_each(|warning| self.warn(warning));
        #[cfg(debug_assertions)]
        outcome.iter().for_each(panic_if_a_test_asks);
        outcome.map(Called::from)
    }

    fn events(&self, step: &str, request: &CallRequest, warnings: Arc<Mutex<Vec<String>>>) -> EventSink {
        let (host, checklist, step) = (self.host.clone(), self.checklist.clone(), step.to_owned());
        let fresh_narrator = request.schema.is_some().then(Narrator::default);
        let narrator = Mutex::new(fresh_narrator.clone());
        Arc::new(move |event| match event {
            CallEvent::Opened(_) => {}
            CallEvent::Attempt(seat) => checklist.update(&step, |step| step.seat = Some(seat.to_string())),
            CallEvent::Activity(activity) => {
                checklist.update(&step, |step| step.activity = Some(one_line(&activity, 100)))
            }
            CallEvent::Warning(warning) => warnings.lock().push(warning),
            CallEvent::Text(text) => {
                let words = narrator.lock().as_mut().map(|narrator| narrator.tell(&text)).unwrap_or(text);
                host.show_words(&step, Words::More(words));
            }
            CallEvent::Fallback { from, to, reason } => {
                *narrator.lock() = fresh_narrator.clone();
                host.show_words(&step, Words::Instead(String::new()));
                host.warn(&format!("{from} failed ({}); trying {to}", one_line(&reason, 200)));
            }
        })
    }
}

/// Lets a test see what a bug in the middle of a run does to the rest.
#[cfg(debug_assertions)]
fn panic_if_a_test_asks(outcome: &CallOutcome) {
    assert_ne!(std::env::var("MOOT_TEST_PANIC_ON").as_ref(), Ok(&outcome.answer), "a test asked for this");
}
