//! Tells the listener and the history what a call is doing. Every word passes the redactor here.

use std::convert::Infallible;
use std::future::poll_fn;
use std::mem;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::answered::Answered;
use super::prepared::PreparedCall;
use super::request::CallOutcome;
use super::row::Row;
use crate::history::{CallEnd, CallStatus, LogKind};
use crate::model::{CallEvent, CallId, EventSink, Fault, Seat, Usage};
use crate::process::{blocking, in_background};
use crate::text::one_line;
use crate::tool::ToolOutput;

pub struct Recorder {
    id: CallId,
    events: EventSink,
    row: Arc<Row>,
    held_text: Mutex<String>,
}

/// How soon `watch` sees new words, and `cancel` is noticed.
const WRITE_INTERVAL: Duration = Duration::from_millis(150);
const REASON_CHARACTERS: usize = 500;

impl Recorder {
    pub async fn open(prepared: &Arc<PreparedCall>, events: EventSink) -> Result<Recorder> {
        let prepared = prepared.clone();
        let (id, row) = blocking(move || Row::open(prepared)).await?;
        events(CallEvent::Opened(id.clone()));
        Ok(Recorder {
            id,
            events,
            row: Arc::new(row),
            held_text: Mutex::default(),
        })
    }

    pub fn id(&self) -> &CallId {
        &self.id
    }

    /// Runs `work`, and holds it up while its tool prints faster than the history takes it.
    pub async fn follow<T>(&self, work: impl Future<Output = T>, cancel: &CancellationToken) -> T {
        let mut work = pin!(work);
        // The end of the write that `keep_up` is about to make wakes this too.
        let paced = poll_fn(
            |context| match self.row.is_behind() && !cancel.is_cancelled() {
                true => Poll::Pending,
                false => work.as_mut().poll(context),
            },
        );
        tokio::select! {
            biased;
            result = paced => result,
            never = self.keep_up(cancel) => match never {},
        }
    }

    /// Writes as the call goes, and passes on a cancel from another process. Trouble with the
    /// history is no reason to throw a tool's work away.
    async fn keep_up(&self, cancel: &CancellationToken) -> Infallible {
        let (mut has_warned, mut rounds) = (false, 0_u64);
        loop {
            _ = tokio::time::timeout(WRITE_INTERVAL, self.row.fell_behind.notified()).await;
            let row = self.row.clone();
            match blocking(move || row.write()).await {
                Ok(true) => cancel.cancel(),
                Ok(false) => {}
                Err(_) if mem::replace(&mut has_warned, true) => {}
                Err(error) => self.warn(&format!(
                    "the record of this call will have gaps: {error:#}"
                )),
            }
            rounds += 1;
            // The prompts of all seats are on record by now, and their tools are at work.
            if rounds == 2 {
                let history = self.row.prepared.workspace.history.clone();
                in_background(move || history.tidy());
            }
        }
    }

    pub fn attempt(&self, seat: &Seat) {
        self.note(LogKind::Attempt, &seat.to_string());
        (self.events)(CallEvent::Attempt(seat.clone()));
    }

    pub fn fallback(&self, from: &Seat, to: &Seat, reason: &str) {
        self.note(LogKind::Fallback, &format!("{from} failed: {reason}"));
        (self.events)(CallEvent::Fallback {
            from: from.clone(),
            to: to.clone(),
            reason: reason.to_owned(),
        });
    }

    pub fn warn(&self, warning: &str) {
        let warning = self.row.prepared.redactor.clean(warning).into_owned();
        self.note(LogKind::Warning, &warning);
        (self.events)(CallEvent::Warning(warning));
    }

    pub fn progress(&self, progress: ToolOutput<'_>) {
        let redactor = &self.row.prepared.redactor;
        match progress {
            ToolOutput::Text(piece) => {
                let text = redactor.clean_piece(&mut self.held_text.lock(), piece);
                self.text(text);
            }
            ToolOutput::Activity(activity) => {
                self.release_text();
                let activity = one_line(&redactor.clean(activity), 120);
                self.note(LogKind::Activity, &activity);
                (self.events)(CallEvent::Activity(activity));
            }
            ToolOutput::Warning(warning) => self.warn(warning),
            ToolOutput::Raw(lines) => self.note(LogKind::Raw, lines),
            ToolOutput::Stderr(text) => self.note(LogKind::Stderr, text),
        }
    }

    pub fn end_attempt(&self, usage: Usage) {
        self.release_text();
        *self.row.usage.lock() += usage;
    }

    /// An error from a tool as one short line, fit to show and to keep.
    pub fn reason(&self, error: &anyhow::Error) -> String {
        one_line(
            &self.row.prepared.redactor.clean(format!("{error:#}")),
            REASON_CHARACTERS,
        )
    }

    /// For the history alone.
    pub fn note(&self, kind: LogKind, text: &str) {
        self.row.note(kind, text);
    }

    pub async fn close(self, mut answered: Result<Answered>) -> Result<CallOutcome> {
        let mut end = self.row.end(CallStatus::Done);
        match &mut answered {
            Ok(answered) => {
                end.answer = mem::take(&mut answered.answer);
                (end.cut_off, end.model, end.session) = (
                    answered.cut_off,
                    answered.model.clone(),
                    answered.session.clone(),
                );
            }
            Err(error) if Fault::of(error) == Fault::Cancelled => {
                end.status = CallStatus::Cancelled
            }
            Err(error) => {
                end.status = CallStatus::Failed;
                end.error = Some(
                    self.row
                        .prepared
                        .redactor
                        .clean(format!("{error:#}"))
                        .into_owned(),
                );
            }
        }
        let row = self.row.clone();
        let (closed, CallEnd { answer, usage, .. }) =
            blocking(move || Ok((row.close(&end), end))).await?;
        if let Err(error) = closed {
            // The answer has been paid for.
            (self.events)(CallEvent::Warning(format!(
                "this call is not on record: {error:#}"
            )));
        }
        let Answered {
            seat,
            cut_off,
            given,
            changes,
            stage,
            ..
        } = answered?;
        Ok(CallOutcome {
            id: self.id,
            seat,
            answer,
            cut_off,
            usage,
            given: Some(given),
            changes,
            went_on: stage.as_ref().is_some_and(|it| it.has_gone_on()),
            stage,
        })
    }

    fn release_text(&self) {
        let held = mem::take(&mut *self.held_text.lock());
        self.text(held);
    }

    fn text(&self, text: String) {
        if !text.is_empty() {
            self.note(LogKind::Text, &text);
            (self.events)(CallEvent::Text(text));
        }
    }
}
