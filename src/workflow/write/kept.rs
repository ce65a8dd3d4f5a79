//! Change sets that are on record, and `moot.apply` and `moot.undo` on them.

use anyhow::{Context, Result};

use super::land::land;
use super::{Work, deliver};
use crate::call::Caller;
use crate::model::{ChangeSet, ChangeSetId};
use crate::process::blocking;
use crate::stage::Direction;
use crate::workflow::{Inputs, Run};

/// Puts the changes on record, so that nothing that follows can cost the user them.
pub async fn keep(caller: &Caller, changes: &ChangeSet) -> Result<()> {
    let (store, changes) = (caller.store(), changes.clone());
    blocking(move || store.keep(&changes)).await
}

pub async fn apply(run: &Run, inputs: &Inputs) -> Result<String> {
    let (store, id) = (run.caller.store(), inputs.change_set.clone());
    let changes = blocking(move || store.to_apply(id.as_ref().map(ChangeSetId::as_str))).await?;
    Ok(deliver(run, Work::new(changes, "")).await?.message)
}

/// Asking for it is the consent.
pub async fn undo(run: &Run, inputs: &Inputs) -> Result<String> {
    let (store, id) = (run.caller.store(), inputs.change_set.clone());
    let changes = blocking(move || store.to_undo(id.as_ref().map(ChangeSetId::as_str))).await?;
    let landed = land(run, &changes, Direction::Undo, None).await?.context("an undo has no other way")?;
    Ok(landed.message(Direction::Undo))
}
