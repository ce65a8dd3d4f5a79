//! Has the host make an accepted change, asks what to do about a conflict, and tells what came of it.

use anyhow::Result;

use crate::model::{ChangeSet, RelPath};
use crate::stage::{self, Applied, Conflicted, Direction, Landing, OnConflict};
use crate::text::{name_some, one_line};
use crate::workflow::{Choice, Question, Run};

/// What a host made of a [`Landing`].
pub struct Landed {
    pub applied: Applied,
    /// Files that have the change in the editor only.
    pub unsaved: Vec<RelPath>,
    /// Open files that have it on disk only.
    pub to_reload: Vec<RelPath>,
}

/// Asks what to do about a conflict. `None` means that the user chose `other_way`.
pub(super) async fn land(
    run: &Run,
    changes: &ChangeSet,
    direction: Direction,
    other_way: Option<Choice>,
) -> Result<Option<Landed>> {
    let mut landing = Landing {
        store: run.caller.store(),
        changes: changes.clone(),
        direction,
        on_conflict: OnConflict::Refuse,
    };
    let label = if direction == Direction::Apply { "Apply" } else { "Undo" };
    loop {
        let error = match run.step(label, run.host.land(landing.clone())).await {
            Ok(landed) => return Ok(Some(landed)),
            Err(error) => error,
        };
        let Some(conflicted) = error.downcast_ref::<Conflicted>().filter(|_| !run.yes && run.host.can_ask())
        else {
            return Err(error);
        };
        landing.on_conflict =
            match run.ask_afresh(about_conflict(conflicted, other_way.clone())).await?.into_string().as_str()
            {
                "markers" => OnConflict::Mark,
                "retry" => OnConflict::Refuse,
                "stop" => return Err(error),
                _ => return Ok(None),
            };
    }
}

fn about_conflict(conflicted: &Conflicted, other_way: Option<Choice>) -> Question {
    let markers = Choice::new("markers", "Write conflict markers", "Both versions, for you to resolve");
    let later = format!("`moot {} {}` takes it up again", conflicted.direction.verb(), conflicted.id);
    let options = other_way.into_iter().chain(conflicted.can_be_marked().then_some(markers)).chain([
        Choice::new("retry", "Try again", "After you have moved your edit out of the way"),
        Choice::new("stop", "Leave it for later", later),
    ]);
    let question =
        format!("Conflict in {}. Nothing was changed. What now?", name_some(&conflicted.conflicts));
    Question::one("Conflict", one_line(&question, 400), options.collect())
}

impl Landed {
    pub(super) fn message(&self, direction: Direction) -> String {
        let Applied { changes, marked } = &self.applied;
        let mut message = match direction {
            _ if changes.is_empty() => {
                format!("Nothing to {}: the files are that way already.", direction.verb())
            }
            Direction::Apply => format!("Applied {} to {}.", changes.id, stage::headline(changes)),
            Direction::Undo => format!("Took back {} in {}.", changes.id, name_some(changes.paths())),
        };
        if !marked.is_empty() {
            message += &format!(" Resolve the conflict markers in {}.", name_some(marked));
        }
        if !self.unsaved.is_empty() {
            message += &format!(" Save {}.", name_some(&self.unsaved));
        }
        if !self.to_reload.is_empty() {
            message += &format!(" Changed on disk, so reload or close: {}.", name_some(&self.to_reload));
        }
        one_line(&message, usize::MAX)
    }
}
