//! What verifying needs of its surroundings, which are a run or a bare `moot cli` call.

use anyhow::Result;
use async_trait::async_trait;
use futures_util::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use crate::call::{CallOutcome, CallRequest, Caller};
use crate::model::{Buffers, Fault};
use crate::process::Captured;
use crate::text::markdown::fenced;
use crate::workflow::{Run, Words};

#[async_trait]
pub trait Workshop: Sync {
    fn caller(&self) -> &Caller;

    fn cancel(&self) -> &CancellationToken;

    async fn buffers(&self) -> Buffers;

    fn note(&self, note: &str);

    async fn call(&self, label: &str, request: CallRequest) -> Result<CallOutcome>;

    /// Shows that a command is running, and how it ended.
    async fn watch(&self, label: &str, command: BoxFuture<'_, Result<Captured>>) -> Result<Captured>;
}

#[async_trait]
impl Workshop for Run {
    fn caller(&self) -> &Caller {
        &self.caller
    }

    fn cancel(&self) -> &CancellationToken {
        &self.cancel
    }

    async fn buffers(&self) -> Buffers {
        self.host.buffers().await
    }

    fn note(&self, note: &str) {
        Run::note(self, note);
    }

    async fn call(&self, label: &str, request: CallRequest) -> Result<CallOutcome> {
        Ok(Run::call(self, label, request).await?.outcome)
    }

    async fn watch(&self, label: &str, command: BoxFuture<'_, Result<Captured>>) -> Result<Captured> {
        let step = self.checklist.begin(label, None);
        let result = command.await;
        match &result {
            Ok(captured) if captured.code != Some(0) => {
                self.host.show_words(&step, Words::Instead(fenced("text", &captured.output)));
                self.checklist.fail(&step, &captured.ending());
            }
            _ => self.checklist.finish(&step, &result),
        }
        result
    }
}

/// Says, once for each workspace, what a writing agent may do.
pub fn announce_first_write(caller: &Caller, say: impl FnOnce(&str)) -> Result<()> {
    const SAID: &str = "first write";
    if caller.config.shell && caller.history.choice(&caller.root, SAID)?.is_none() {
        caller.history.keep_choice(&caller.root, SAID, "true")?;
        say("A writing agent works on a private copy of this workspace, but it may run commands as you, \
             and those can reach the rest of the machine. Set \"shell\": false to withhold its shell.");
    }
    Ok(())
}

/// A failed step that the work can do without. Only a cancel ends the run.
pub(super) fn unless_failed<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if Fault::of(&error) != Fault::Cancelled => Ok(None),
        other => other.map(Some),
    }
}
