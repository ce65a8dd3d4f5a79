//! What becomes of a write call's changes. `--mode write` was the consent, so nothing is asked.

use std::io::{self, Write};

use anyhow::{Result, bail};
use async_trait::async_trait;
use futures_util::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use super::progress::{Progress, Transcript};
use super::warn;
use crate::call::{CallOutcome, CallRequest, Caller};
use crate::cli::{Exit, apply};
use crate::model::{Buffers, CallEvent, ChangeSet, Fault};
use crate::process::Captured;
use crate::stage::{self, Direction, Landing, OnConflict};
use crate::text::plain;
use crate::workflow::write::{self, Verdict, Work, Workshop};

pub struct Delivery<'a> {
    pub caller: &'a Caller,
    pub cancel: &'a CancellationToken,
    pub streams: bool,
    /// Of the write call, whose limits hold for its repair too.
    pub request: &'a CallRequest,
}

impl Delivery<'_> {
    pub async fn apply(&self, work: Work) -> Result<Exit> {
        let Work { changes, verdict, .. } = self.verify(work).await?;
        if let Verdict::Failed(failure) = verdict {
            bail!(
                "{}. Nothing was changed; `moot apply {}` applies the change anyway.",
                failure.summary(),
                changes.id
            );
        }
        let landing = Landing {
            store: self.caller.store(),
            changes,
            direction: Direction::Apply,
            on_conflict: OnConflict::Refuse,
        };
        apply::report(&stage::land_on_disk(&landing)?, Direction::Apply)
    }

    /// For the work of a tool that stopped halfway.
    pub fn withhold(&self, changes: &ChangeSet) -> Result<()> {
        self.caller.store().keep(changes)?;
        let id = &changes.id;
        warn(&format!(
            "the change may be unfinished, so it is not applied; `moot apply {id}` applies it anyway"
        ));
        Ok(())
    }

    pub async fn print_patch(&self, work: Work) -> Result<Exit> {
        let Work { changes, verdict, .. } = self.verify(work).await?;
        let printed = apply::print_patch(&changes, OnConflict::Refuse);
        match verdict {
            Verdict::Failed(failure) => bail!("{} with this patch", failure.summary()),
            _ => printed,
        }
    }

    async fn verify(&self, work: Work) -> Result<Work> {
        let id = work.changes.id.clone();
        let work = write::verify(self, work).await.inspect_err(|error| {
            if Fault::of(error) == Fault::Cancelled {
                self.note(&format!("the change is kept for `moot apply {id}`"));
            }
        })?;
        self.caller.store().keep(&work.changes)?;
        if let Verdict::Failed(failure) = &work.verdict {
            _ = writeln!(io::stderr(), "\n{}", plain(&failure.markdown()));
        }
        Ok(work)
    }
}

#[async_trait]
impl Workshop for Delivery<'_> {
    fn caller(&self) -> &Caller {
        self.caller
    }

    fn cancel(&self) -> &CancellationToken {
        self.cancel
    }

    async fn buffers(&self) -> Buffers {
        Buffers::default()
    }

    fn note(&self, note: &str) {
        Transcript::default().remark(note);
    }

    async fn call(&self, label: &str, request: CallRequest) -> Result<CallOutcome> {
        let CallRequest { timeout, effort, include_dirs, no_native, no_fallback, .. } = self.request.clone();
        let request = CallRequest { timeout, effort, include_dirs, no_native, no_fallback, ..request };
        let progress = Progress::new(self.streams);
        let (sink, label) = (progress.sink(), label.to_lowercase());
        let named = label.clone();
        // Scripts read the one `[CCW_EXEC_ID=…]` line as the id of their own call.
        let events = std::sync::Arc::new(move |event| match event {
            CallEvent::Opened(id) => Transcript::default().remark(&format!("{named} ({id})")),
            other => sink(other),
        });
        let outcome = self.caller.call(request, events, self.cancel).await;
        progress.finish(outcome.as_ref().ok());
        if let Some(error) = outcome.as_ref().err().filter(|error| Fault::of(error) != Fault::Cancelled) {
            warn(&format!("cannot {label}: {error:#}"));
        }
        outcome
    }

    async fn watch(&self, label: &str, command: BoxFuture<'_, Result<Captured>>) -> Result<Captured> {
        self.note(label);
        command.await.inspect(|captured| self.note(&format!("it {}", captured.ending())))
    }
}
