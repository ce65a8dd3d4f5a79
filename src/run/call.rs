//! A call as a step of a run: on the checklist, and in the journal.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;

use super::format1::Name;
use super::host::Words;
use super::journal::Entry;
use super::narration::Narrator;
use super::state::{Record, Run};
use crate::call::{self, CallOutcome, CallRequest, CallSettings};
use crate::model::{CallEvent, Cancelled, EventSink, Seat};
use crate::text::one_line;

/// A call that is ready to be made. All its tries share one place in the journal, so a resumed run
/// finds the answer whichever of them gave it.
#[derive(Clone)]
pub struct CallStep<'a> {
    pub(super) run: &'a Run,
    pub(super) entry: Entry,
    pub(super) label: String,
    pub(super) request: CallRequest,
}

pub struct Called {
    pub outcome: CallOutcome,
    /// Its id on the checklist.
    pub line: String,
}

impl Run {
    /// `name` is the step's in the journal, and `label` is what the user sees.
    pub fn call(&self, name: &str, label: &str, request: CallRequest) -> CallStep<'_> {
        let mut known = self.exclusions.lock();
        for exclusion in request.context.exclusions() {
            if !known.iter().any(|it| it.path == exclusion.path) {
                known.push(exclusion);
            }
        }
        // If the config has changed before a resume, one seat's answer must not pass for another's.
        let seat = seat_of(&request).unwrap_or_default();
        let id = self.next_id(format!("{name} {seat}").trim_end());
        let entry = self.journal.entry(id, Name::Call { label, seat: &seat });
        CallStep {
            run: self,
            entry,
            label: label.to_owned(),
            request,
        }
    }
}

impl<'a> CallStep<'a> {
    /// Makes the call once, with its fallbacks.
    pub async fn attempt(&self) -> Result<Called> {
        let Run {
            checklist, journal, ..
        } = self.run;
        let line = checklist.begin(&self.label, seat_of(&self.request));
        let result = match journal.recall(&self.entry) {
            Some(outcome) => Ok(outcome),
            None => Box::pin(self.call_anew(&line)).await,
        };
        if let Ok(outcome) = &result {
            checklist.update(&line, |step| {
                (step.usage, step.seat) = (outcome.usage, Some(outcome.seat.to_string()))
            });
            self.run.set_conversation(vec![outcome.id.clone()]);
        }
        if result.is_err() {
            checklist.update(&line, |step| {
                step.seat = seat_of(&self.request).or(step.seat.take())
            });
        }
        match &result {
            Ok(outcome) if outcome.cut_off && outcome.changes.is_some() => {
                checklist.fail(&line, "reached its token limit")
            }
            _ => checklist.finish(&line, &result),
        }
        result.map(|outcome| Called { outcome, line })
    }

    /// A read-only call that has the seat of `earlier` say the same thing better. `name` is also
    /// its `MOOT_STEP`.
    pub fn again(&self, earlier: &Called, name: &str, prompt: String) -> CallStep<'a> {
        let (label, seat) = (format!("{} ({name})", self.label), &earlier.outcome.seat);
        let formerly = Name::Call {
            label: &label,
            seat: &seat.to_string(),
        };
        let entry = self.run.journal.entry(self.entry.id.child(name), formerly);
        let request = CallRequest {
            seat: Some(seat.clone()),
            step: name.to_owned(),
            prompt,
            schema: self.request.schema.clone(),
            resume: vec![earlier.outcome.id.clone()],
            no_fallback: true,
            ..CallRequest::default()
        };
        CallStep {
            run: self.run,
            entry,
            label,
            request,
        }
    }

    /// Makes a resumed run call again.
    pub async fn forget(&self) -> Result<()> {
        self.run.journal.forget(&self.entry).await
    }

    pub fn label(&self) -> &str {
        &self.label
    }

    pub fn request(&self) -> &CallRequest {
        &self.request
    }

    /// The next try goes to `seat`.
    pub fn hand_over(&mut self, seat: Seat) {
        self.request.seat = Some(seat);
    }

    async fn call_anew(&self, line: &str) -> Result<CallOutcome> {
        let Run {
            id,
            record,
            host,
            workspace,
            options,
            cancel,
            journal,
            ..
        } = self.run;
        if cancel.is_cancelled() {
            return Err(Cancelled.into());
        }
        let settings = CallSettings {
            run: (*record == Record::Whole).then(|| id.clone()),
            buffers: host.buffers().await,
            include_dirs: options.include_dirs.clone(),
            lent_dirs: self.run.lent_dirs.lock().clone(),
            exclusions: self.run.exclusions.lock().clone(),
            timeout: options.timeout,
            effort: options.effort.clone(),
            no_native: options.no_native,
        };
        let mut request = self.request.clone();
        request.no_fallback |= options.no_fallback;
        tracing::debug!(step = %self.entry.id, "calling");
        let outcome = call::call(workspace, request, settings, self.events(line), cancel).await?;
        #[cfg(debug_assertions)]
        panic_if_a_test_asks(&outcome);
        journal.record(&self.entry, &outcome).await?;
        Ok(outcome)
    }

    fn events(&self, line: &str) -> EventSink {
        let Run {
            host,
            checklist,
            warnings,
            ..
        } = self.run;
        let (host, checklist, warnings) = (host.clone(), checklist.clone(), warnings.clone());
        let (line, fresh_narrator) = (
            line.to_owned(),
            self.request.schema.is_some().then(Narrator::default),
        );
        let narrator = Mutex::new(fresh_narrator.clone());
        Arc::new(move |event| match event {
            CallEvent::Opened(id) => checklist.update(&line, |step| step.call = Some(id)),
            CallEvent::Attempt(seat) => checklist.update(&line, |step| {
                (step.seat, step.activity) = (Some(seat.to_string()), None)
            }),
            CallEvent::Activity(activity) => {
                checklist.update(&line, |step| step.activity = Some(one_line(&activity, 120)))
            }
            CallEvent::Warning(warning) => warnings.say(&warning),
            CallEvent::Text(text) => {
                let words = narrator
                    .lock()
                    .as_mut()
                    .map(|narrator| narrator.tell(&text))
                    .unwrap_or(text);
                host.show_words(&line, Words::More(words));
            }
            CallEvent::Fallback { from, to, reason } => {
                *narrator.lock() = fresh_narrator.clone();
                host.show_words(&line, Words::Instead(String::new()));
                host.warn(&format!(
                    "{from} failed: {}; falling back to {to}",
                    reason.trim_end_matches('.')
                ));
            }
        })
    }
}

/// `None` for the default seat.
fn seat_of(request: &CallRequest) -> Option<String> {
    request
        .seat
        .as_ref()
        .filter(|seat| !seat.tool.is_empty())
        .map(Seat::to_string)
}

/// Lets a test see what a bug in the middle of a run does to the rest.
#[cfg(debug_assertions)]
fn panic_if_a_test_asks(outcome: &CallOutcome) {
    assert_ne!(
        std::env::var("MOOT_TEST_PANIC_ON").as_ref(),
        Ok(&outcome.answer),
        "a test asked for this"
    );
}
