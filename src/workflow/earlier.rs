//! Finds the request to repeat, and the run to resume. All of it blocks.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::control::run_folder;
use super::format1::read_request;
use super::request::{Request, Stored};
use crate::call::Workspace;
use crate::context::Scope;
use crate::history::{RunRecord, RunState};
use crate::model::{Buffers, Root, RunId, Selection};
use crate::run::{Choice, PickOne};
use crate::text::figures::local_time;
use crate::text::{count, edits, one_line};
use crate::usage;

/// The name under which a workspace remembers its last request.
pub const LAST_REQUEST: &str = "request";
const MOST_LISTED: usize = 20;

/// The last request again, on the code that the user has selected now, if any, and as that code is today.
pub fn to_repeat(
    workspace: &Workspace,
    yes: bool,
    now: Option<Selection>,
    buffers: Buffers,
) -> Result<Stored> {
    let Workspace {
        config,
        history,
        root,
        cwd,
        ..
    } = workspace;
    let json = history.choice(root, LAST_REQUEST)?;
    let place = match Root::is_scratch(root.path()) {
        true => "on this untitled document",
        false => "in this workspace",
    };
    let json =
        json.ok_or_else(|| usage!("nothing has run {place} yet, so there is nothing to repeat"))?;
    let mut stored = read_request(&json).context("the last request cannot be read")?;
    stored.options.yes = yes;
    if let Request::Review(review) = &mut stored.request {
        review
            .pull_request
            .iter_mut()
            .for_each(|it| it.post = false);
    }
    if let Some(selection) = stored
        .request
        .repeatable_assignment()
        .and_then(|it| it.context.selection.as_mut())
    {
        now.into_iter().for_each(|now| *selection = now);
        let scope = Scope {
            buffers,
            ..Scope::new(config, root, cwd)
        };
        scope
            .read(&selection.file)
            .into_iter()
            .for_each(|text| follow(selection, text));
    }
    Ok(stored)
}

/// Moves a selection to the same stretch of its file's present `text`.
fn follow(selection: &mut Selection, text: Arc<str>) {
    let changes = edits(&selection.document, &text);
    let moved = |offset: usize| {
        let earlier = changes.iter().filter(|edit| edit.range.start < offset);
        let (removed, added) = earlier.fold((0, 0), |(removed, added), edit| {
            (
                removed + edit.range.end.min(offset) - edit.range.start,
                added + edit.text.len(),
            )
        });
        text.floor_char_boundary(offset - removed + added)
    };
    let is_whole = selection.range.len() == selection.document.len();
    selection.range = if is_whole {
        0..text.len()
    } else {
        moved(selection.range.start)..moved(selection.range.end)
    };
    selection.document = text;
}

fn is_cut_off(record: &RunRecord) -> bool {
    match record.state {
        RunState::Interrupted | RunState::Failed | RunState::Cancelled => true,
        // A question with no terminal to ask it on ends a run this way.
        RunState::Refused => record.has_a_conversation(),
        RunState::Running | RunState::Done => false,
    }
}

pub fn is_worth_resuming(record: &RunRecord) -> bool {
    is_cut_off(record) && !record.was_escaped()
}

/// The question of which run to resume.
pub fn which_to_resume(workspace: &Workspace) -> Result<PickOne<RunId>> {
    let runs = workspace
        .history
        .runs(&workspace.root, MOST_LISTED, is_worth_resuming)?;
    if runs.is_empty() {
        return Err(usage!("this workspace has no run to resume"));
    }
    let option = |run: RunRecord| {
        let (state, when) = (run.state.as_str(), local_time(run.started_at, "%b %-d, %R"));
        let why = run.message.filter(|_| run.state != RunState::Cancelled);
        let why = why.map(|it| format!(" · {it}")).unwrap_or_default();
        let about = format!(
            "{state} after {} · {when}{why}",
            count(run.calls as usize, "call")
        );
        let choice = Choice::new(
            run.id.as_str(),
            run.title.unwrap_or(run.id.to_string()),
            one_line(&about, 160),
        );
        (run.id, choice)
    };
    Ok(PickOne::new("Resume", "Which run should go on?").options(runs.into_iter().map(option)))
}

pub fn to_resume(workspace: &Workspace, yes: bool, id: Option<&RunId>) -> Result<(RunId, Stored)> {
    let Workspace { history, root, .. } = workspace;
    let best = history.runs(root, 1, is_worth_resuming)?.pop();
    let id = id.or(best.as_ref().map(|run| &run.id));
    let RunRecord { id, .. } = history.run_to("resume", root, id, is_cut_off)?;
    let mut stored =
        read_request(&history.run_request(&id)?).context("the run's request cannot be read")?;
    if !history.reopen_run(&id)? {
        return Err(usage!("run {id} is being resumed already"));
    }
    // Neither a request to cancel nor the output of its last go may count for this one.
    _ = std::fs::remove_dir_all(run_folder(&workspace.config.dirs.state, &id));
    stored.options.yes |= yes;
    Ok((id, stored))
}
