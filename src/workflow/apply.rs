//! `moot.apply` and `moot.undo`, on a change set that is on record.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::committed::is_committed;
use crate::call::Workspace;
use crate::delivery::{Delivered, Work, deliver, take_back};
use crate::model::ChangeSetId;
use crate::run::{Choice, PickOne, Run};
use crate::stage::{self, State};
use crate::text::figures::local_time;
use crate::text::one_line;
use crate::usage;

const MOST_LISTED: usize = 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct AboutChangeSet {
    /// By default the last that can be applied, or undone.
    pub id: Option<ChangeSetId>,
    /// Without an id, let the user pick one.
    #[serde(default)]
    pub choose: bool,
}

pub async fn apply(run: &Run, request: &AboutChangeSet) -> Result<Delivered> {
    let mut id = request.id.clone();
    if id.is_none() && request.choose {
        let listed = run.blocking(|it| listed(it, State::can_be_applied, "kept change to apply"));
        let question = PickOne::new("Kept changes", "Which one do you want to look at?");
        id = Some(run.ask_afresh(question.options(listed.await?)).await?);
    }
    let changes = run
        .blocking(move |it| it.store().to_apply(id.as_ref().map(ChangeSetId::as_str)))
        .await?;
    deliver(run, Work::new(changes, "")).await
}

pub async fn undo(run: &Run, request: &AboutChangeSet) -> Result<Delivered> {
    let mut id = request.id.clone();
    if id.is_none() && (request.choose || run.blocking(may_mean_another).await?) {
        let listed = run.blocking(|it| listed(it, State::can_be_undone, "applied change to undo"));
        let question = PickOne::new(
            "Undo",
            "Which change should be taken back? Your own edits stay.",
        );
        id = Some(run.ask_afresh(question.options(listed.await?)).await?);
    }
    let changes = run
        .blocking(move |it| it.store().to_undo(id.as_ref().map(ChangeSetId::as_str)))
        .await?;
    take_back(run, &changes).await
}

/// Whether the last applied change is older than an undo, or is committed. Blocks.
fn may_mean_another(workspace: &Workspace) -> Result<bool> {
    let listed = workspace.store().list();
    let mut done = listed.iter().filter(|(_, state, _)| *state != State::Kept);
    Ok(match done.next() {
        Some((id, State::Applied, at)) => is_committed(&workspace.store().load(id)?.changes, *at),
        _ => done.any(|(_, state, _)| state.can_be_undone()),
    })
}

/// Newest first. Blocks.
fn listed(
    workspace: &Workspace,
    wanted: fn(State) -> bool,
    what: &str,
) -> Result<Vec<(ChangeSetId, Choice)>> {
    let (store, mut options) = (workspace.store(), Vec::new());
    for (id, state, at) in store
        .list()
        .into_iter()
        .filter(|it| wanted(it.1))
        .take(MOST_LISTED)
    {
        let mut changes = store.load(&id)?.changes;
        let how = match state {
            State::Kept => "kept",
            State::Applied if is_committed(&changes, at) => "committed, applied",
            State::Applied => "applied",
            State::Undone => {
                changes = changes.inverse();
                "undone"
            }
        };
        let (files, when) = (stage::headline(&changes), local_time(at, "%b %-d, %R"));
        let label = one_line(changes.title.as_deref().unwrap_or(id.as_str()), 80);
        let choice = Choice::new(
            id.as_str(),
            label,
            one_line(&format!("{files} · {how} {when}"), 200),
        );
        options.push((id, choice));
    }
    match options.is_empty() {
        true => Err(usage!("this workspace has no {what}")),
        false => Ok(options),
    }
}
