//! `moot.apply` and `moot.undo`: change sets that are on record.

use anyhow::{Context, Result};

use super::offer::{land, store};
use super::{Work, deliver};
use crate::model::ChangeSetId;
use crate::process::blocking;
use crate::stage::Direction;
use crate::workflow::{Inputs, Run};

pub async fn apply(run: &Run, inputs: &Inputs) -> Result<String> {
    let (store, id) = (store(run), inputs.change_set.clone());
    let changes = blocking(move || store.to_apply(id.as_ref().map(ChangeSetId::as_str))).await?;
    Ok(deliver(run, Work::new(changes, "")).await?.message)
}

/// Asking for it is the consent.
pub async fn undo(run: &Run, inputs: &Inputs) -> Result<String> {
    let (store, id) = (store(run), inputs.change_set.clone());
    let changes = blocking(move || store.to_undo(id.as_ref().map(ChangeSetId::as_str))).await?;
    let landed = land(run, &changes, Direction::Undo, None).await?.context("an undo has no other way")?;
    Ok(landed.message(Direction::Undo))
}
