//! Has the host make an accepted change, asks what to do about a conflict, and tells what came of it.

use anyhow::{Context, Result, anyhow};

use crate::finding::life;
use crate::model::{ChangeSet, Root};
use crate::run::{Landed, PickOne, Report, Run};
use crate::stage::{self, Applied, Conflicted, Direction, Landing, OnConflict};
use crate::text::markdown::fenced;
use crate::text::{name_some, one_line};

/// What became of a change set.
pub struct Delivered {
    /// What is now in the user's files, if anything.
    pub applied: Option<Applied>,
    /// For the end of the run.
    pub message: String,
}

/// Whether the user may have the change made anew after a conflict.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rerun {
    Offered,
    Impossible,
}

#[derive(PartialEq)]
enum AfterConflict {
    Rerun,
    Mark,
    Retry,
    Stop,
}

/// Undoes applied changes. Asking for it is the consent.
pub async fn take_back(run: &Run, changes: &ChangeSet) -> Result<Delivered> {
    let landed = land(run, changes, Direction::Undo, Rerun::Impossible).await?;
    landed.context("an undo cannot be run again")
}

/// Asks what to do about a conflict. `None` means that the user chose to run the call again.
pub(super) async fn land(
    run: &Run,
    changes: &ChangeSet,
    direction: Direction,
    rerun: Rerun,
) -> Result<Option<Delivered>> {
    let mut landing = Landing {
        store: run.workspace().store(),
        changes: changes.clone(),
        direction,
        on_conflict: OnConflict::Refuse,
    };
    let label = if direction == Direction::Apply {
        "Apply"
    } else {
        "Undo"
    };
    loop {
        let error = match run.step(label, run.host().land(landing.clone())).await {
            Ok(landed) => {
                note_landing(run, &landed.applied.changes, direction).await;
                return Ok(Some(Delivered {
                    message: message(&landed, direction),
                    applied: Some(landed.applied),
                }));
            }
            Err(error) => error,
        };
        let conflicted = error.downcast_ref::<Conflicted>();
        if conflicted.is_some_and(|it| !it.can_be_marked()) && Root::is_scratch(run.root().path()) {
            return Err(show_stranded(run, changes).await?);
        }
        let Some(conflicted) = conflicted.filter(|_| run.is_attended()) else {
            return Err(error);
        };
        landing.on_conflict = match run.ask_afresh(about_conflict(conflicted, rerun)).await? {
            AfterConflict::Mark => OnConflict::Mark,
            AfterConflict::Retry => OnConflict::Refuse,
            AfterConflict::Stop => return Err(error),
            AfterConflict::Rerun => return Ok(None),
        };
    }
}

/// No later command can reach the workspace of an untitled document that has gone. Returns the run's error.
async fn show_stranded(run: &Run, changes: &ChangeSet) -> Result<anyhow::Error> {
    let patch = fenced("diff", &stage::patch(changes));
    let markdown = format!("# A change that was not applied\n\n{patch}\n");
    run.show(Report::new("Change", markdown)).await?;
    Ok(anyhow!(
        "the untitled document was saved or closed meanwhile, so nothing was changed. This run's report has the change"
    ))
}

/// Closes the findings that `done` was made for, or opens them again. The files have changed either way.
pub async fn note_landing(run: &Run, done: &ChangeSet, direction: Direction) {
    let done = done.clone();
    let noted = run.blocking(move |it| life::note_landing(&it.config.dirs.state, &done, direction));
    let noted = match noted.await {
        Ok(true) => run.announce_findings().await,
        other => other.map(drop),
    };
    if let Err(error) = noted {
        run.warn(&format!(
            "The findings do not know of this change: {error:#}"
        ));
    }
}

fn about_conflict(conflicted: &Conflicted, rerun: Rerun) -> PickOne<AfterConflict> {
    let later = format!(
        "`moot {} {}` takes it up again",
        conflicted.direction.verb(),
        conflicted.id
    );
    let question = format!(
        "Conflict in {}. Nothing was changed. What now?",
        name_some(&conflicted.conflicts)
    );
    PickOne::new("Conflict", one_line(&question, 400))
        .option(
            AfterConflict::Rerun,
            "rerun",
            "Run it again",
            "On the text as it is now",
        )
        .option(
            AfterConflict::Mark,
            "markers",
            "Write conflict markers",
            "Both versions, for you to resolve",
        )
        .option(
            AfterConflict::Retry,
            "retry",
            "Try again",
            "After you have moved your edit out of the way",
        )
        .option(AfterConflict::Stop, "stop", "Leave it for later", later)
        .only(|next| *next != AfterConflict::Rerun || rerun == Rerun::Offered)
        .only(|next| *next != AfterConflict::Mark || conflicted.can_be_marked())
}

fn message(landed: &Landed, direction: Direction) -> String {
    let Applied { changes, marked } = &landed.applied;
    let mut message = match direction {
        _ if changes.is_empty() => {
            format!(
                "Nothing to {}: the files are that way already.",
                direction.verb()
            )
        }
        Direction::Apply => format!("Applied {} to {}.", changes.id, stage::headline(changes)),
        Direction::Undo => format!(
            "Took back {} in {}.",
            changes.id,
            name_some(changes.paths())
        ),
    };
    if !marked.is_empty() {
        message += &format!(" Resolve the conflict markers in {}.", name_some(marked));
    }
    if !landed.unsaved.is_empty() {
        message += &format!(" Save {}.", name_some(&landed.unsaved));
    }
    if !landed.to_reload.is_empty() {
        message += &format!(
            " Changed on disk, so reload or close: {}.",
            name_some(&landed.to_reload)
        );
    }
    one_line(&message, usize::MAX)
}
