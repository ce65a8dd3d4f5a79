//! `moot cli`: one prompt to one tool. For a write, `--mode write` was the consent, so it runs under `yes`.

use std::sync::Arc;

use anyhow::Result;

use crate::call::{CallOutcome, CallRequest};
use crate::delivery::{CheckResult, Work, announce_first_write, deliver, keep, verify};
use crate::model::{ChangeSet, Permission, Seat};
use crate::process::{blocking, with_a_guard_ready};
use crate::run::{Failure, Run};
use crate::stage::Applied;

#[derive(Clone)]
pub struct Call {
    pub request: CallRequest,
    /// Verify and keep the changes, and leave the user's files alone.
    pub only_keep: bool,
    /// Gets the answer as soon as there is one, since the checks of a write may take long. It may block.
    pub on_answer: Arc<dyn Fn(&CallOutcome) + Send + Sync>,
}

pub struct CallResult {
    pub seat: Seat,
    pub cut_off: bool,
    pub changes: Changes,
}

pub enum Changes {
    /// It was no write, the tool changed no file, or the change was withheld.
    None,
    Kept(ChangeSet),
    Applied(Applied),
}

pub async fn call(
    run: &Run,
    Call {
        request,
        only_keep,
        on_answer,
    }: &Call,
) -> Result<CallResult, Failure<CallResult>> {
    if request.permission == Permission::Write {
        announce_first_write(run).await?;
    }
    let call = run.call("call", "Call", request.clone());
    let outcome = with_a_guard_ready(call.attempt()).await?.outcome;
    let on_answer = on_answer.clone();
    let outcome = blocking(move || {
        on_answer(&outcome);
        Ok(outcome)
    })
    .await?;
    let mut result = CallResult {
        seat: outcome.seat.clone(),
        cut_off: outcome.cut_off,
        changes: Changes::None,
    };
    if request.permission != Permission::Write {
        return Ok(result);
    }
    let work = Work::of_call(run.root(), request, outcome);
    let handled = match only_keep {
        _ if work.changes.is_empty() => {
            run.warn(&format!("{} changed no file", result.seat));
            Ok(())
        }
        true => verify_and_keep(run, work, &mut result.changes).await,
        false => verify_and_apply(run, work)
            .await
            .map(|changes| result.changes = changes),
    };
    match handled {
        Ok(()) => Ok(result),
        Err(error) => Err(Failure::with(error, result)),
    }
}

async fn verify_and_apply(run: &Run, work: Work) -> Result<Changes> {
    // Half a change is withheld whatever the checks say, so it is not worth a repair.
    let work = if work.cut_off {
        work
    } else {
        verify(run, work).await?
    };
    Ok(deliver(run, work)
        .await?
        .applied
        .map_or(Changes::None, Changes::Applied))
}

/// A change that fails its check is still handed out.
async fn verify_and_keep(run: &Run, work: Work, kept: &mut Changes) -> Result<()> {
    let Work { changes, check, .. } = verify(run, work).await?;
    keep(run, &changes).await?;
    *kept = Changes::Kept(changes);
    let CheckResult::Failed(failure) = check else {
        return Ok(());
    };
    run.show(failure.report()).await?;
    anyhow::bail!("{} with this patch", failure.summary())
}
