//! The steps of a run: how they nest, how they are shown, and what a resumed run keeps of them.

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tracing::Instrument;

use super::format1::Name;
use super::host::Words;
use super::journal::Entry;
use super::state::Run;
use super::step_id::StepId;
use crate::model::{Cancelled, Seat};
use crate::process::Captured;
use crate::text::markdown::fenced;

/// A value that a workflow saves again whenever it changes, and goes on from after a resume.
pub struct Checkpoint<'a> {
    run: &'a Run,
    entry: Entry,
}

impl Checkpoint<'_> {
    pub fn load<T: DeserializeOwned>(&self) -> Option<T> {
        self.run.journal.recall(&self.entry)
    }

    pub async fn save(&self, value: &(impl Serialize + Sync)) -> Result<()> {
        self.run.journal.record(&self.entry, value).await
    }
}

impl Run {
    pub(super) fn next_id(&self, name: &str) -> StepId {
        self.journal.next_id(&StepId::current(), name)
    }

    /// Nests the steps of `work` under `name`. Several such can run at once.
    pub fn within<'a, T>(
        &self,
        name: &str,
        work: impl Future<Output = T> + Send + 'a,
    ) -> BoxFuture<'a, T> {
        nest(self.next_id(name), name, work)
    }

    /// For steps that depend on something that may differ after a resume. What they recorded is
    /// recalled only if `fact` reads the same.
    pub fn given<'a, T>(
        &self,
        fact: &str,
        work: impl Future<Output = T> + Send + 'a,
    ) -> BoxFuture<'a, T> {
        self.journal.begin_format1_section(fact);
        // The fact may hold the user's words, which are not for the log.
        nest(self.next_id(fact), "given", work)
    }

    /// Works out a value once, so that a resumed run gets the same: a time, a path, a decision.
    pub fn once<'a, T: Serialize + DeserializeOwned + Send + 'a>(
        &'a self,
        name: &str,
        work: impl Future<Output = Result<T>> + Send + 'a,
    ) -> BoxFuture<'a, Result<T>> {
        let entry = self.journal.entry(self.next_id(name), Name::Value(name));
        match self.journal.recall(&entry) {
            Some(value) => async { Ok(value) }.boxed(),
            None => self.recorded(entry, name, work),
        }
    }

    /// [`Run::once`] for work that makes calls. A resumed run goes the same way whatever retries and
    /// repairs lay behind the value, and shows `label` in their place.
    pub fn phase<'a, T: Serialize + DeserializeOwned + Send + 'a>(
        &'a self,
        name: &str,
        label: &str,
        work: impl Future<Output = Result<T>> + Send + 'a,
    ) -> BoxFuture<'a, Result<T>> {
        let entry = self.journal.entry(self.next_id(name), Name::Value(label));
        if let Some((value, conversation)) = self.journal.recall(&entry) {
            self.note(&format!("{label} (done earlier)"));
            self.set_conversation(conversation);
            return async { Ok(value) }.boxed();
        }
        let work = work.map(|value| Ok((value?, self.conversation())));
        self.recorded(entry, name, work)
            .map(|recorded| Ok(recorded?.0))
            .boxed()
    }

    fn recorded<'a, T: Serialize + Send + 'a>(
        &'a self,
        entry: Entry,
        name: &str,
        work: impl Future<Output = Result<T>> + Send + 'a,
    ) -> BoxFuture<'a, Result<T>> {
        let work = nest(entry.id.clone(), name, work);
        Box::pin(async move {
            let value = work.await?;
            self.journal.record(&entry, &value).await?;
            Ok(value)
        })
    }

    /// What `once(name, …)` recorded, if history format 1 began this run.
    pub fn format1_value<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.journal
            .recall(&self.journal.entry(self.next_id(name), Name::Value(name)))
    }

    pub fn checkpoint(&self, name: &str) -> Checkpoint<'_> {
        Checkpoint {
            run: self,
            entry: self
                .journal
                .entry(self.next_id(name), Name::Checkpoint(name)),
        }
    }

    /// Shows `work` on the checklist. A resumed run does it again.
    pub async fn step<T>(&self, label: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        let line = self.checklist.begin(label, None);
        let result = if self.cancel.is_cancelled() {
            Err(Cancelled.into())
        } else {
            work.await
        };
        self.checklist.finish(&line, &result);
        result
    }

    /// [`Run::step`] for a check, which is shown as failed, with its output, unless it exits with 0.
    pub async fn check(
        &self,
        label: &str,
        command: impl Future<Output = Result<Captured>>,
    ) -> Result<Captured> {
        let line = self.checklist.begin(label, None);
        let result = command.await;
        match &result {
            Ok(captured) if captured.code == Some(0) => self.checklist.succeed(&line, "it passed"),
            Ok(captured) => {
                self.host
                    .show_words(&line, Words::Instead(fenced("text", &captured.output)));
                self.checklist.fail(&line, &captured.ending());
            }
            Err(_) => self.checklist.finish(&line, &result),
        }
        result
    }

    /// Puts a decision of moot's on the checklist, where it does not interrupt.
    pub fn note(&self, note: &str) {
        self.checklist.note(note);
    }

    /// Announces a call that is yet to come inside the current step.
    pub fn expect(&self, label: &str, seat: &Seat) {
        self.checklist.expect(label, seat.to_string());
    }

    /// Takes back the current step's announcements that did not come true.
    pub fn drop_expected(&self) {
        self.checklist.drop_pending();
    }

    /// Leaves no step pending or running.
    pub fn close_checklist(&self) {
        self.checklist.close();
    }
}

// Each future that wraps another holds it twice, and unboxed these outgrow a thread's stack.
fn nest<'a, T>(
    id: StepId,
    name: &str,
    work: impl Future<Output = T> + Send + 'a,
) -> BoxFuture<'a, T> {
    id.around(work.instrument(tracing::debug_span!("step", name)))
        .boxed()
}
