//! A call as a step of a run: on the checklist, in the journal, and with a way on when it fails.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;

use super::narration::Narrator;
use super::{Run, Words};
use crate::call::{CallOutcome, CallRequest};
use crate::model::{CallEvent, Cancelled, EventSink, Seat};
use crate::text::one_line;

pub struct Called {
    pub outcome: CallOutcome,
    /// The step's id on the checklist.
    pub step: String,
    /// Its entry in the journal.
    pub key: String,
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
        let result = match self.journal.recall::<CallOutcome>(&key) {
            Some(outcome) => Ok(outcome),
            None => self
                .call_anew(&step, request)
                .await
                .and_then(|outcome| self.journal.record(&key, &outcome).map(|()| outcome)),
        };
        if let Ok(outcome) = &result {
            self.checklist.update(&step, |step| {
                (step.usage, step.seat) = (outcome.usage, Some(outcome.seat.to_string()))
            });
            self.results.lock().conversation = vec![outcome.id.clone()];
        }
        match &result {
            Ok(outcome) if outcome.cut_off && outcome.changes.is_some() => {
                self.checklist.fail(&step, "reached its token limit")
            }
            _ => self.checklist.finish(&step, &result),
        }
        result.map(|outcome| Called { outcome, step, key })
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

    async fn call_anew(&self, step: &str, mut request: CallRequest) -> Result<CallOutcome> {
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
        outcome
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
