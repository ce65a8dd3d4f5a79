//! `moot.apply` and `moot.undo`, on a change set that is on record.

use std::collections::HashMap;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::call::Workspace;
use crate::delivery::{Delivered, Work, deliver, take_back};
use crate::model::{ChangeSet, ChangeSetId};
use crate::process::Git;
use crate::run::{Choice, PickOne, Run};
use crate::stage::{self, State};
use crate::text::figures::local_time;
use crate::text::one_line;
use crate::usage;

const MOST_LISTED: usize = 20;
/// Each file takes a git process.
const MOST_COMPARED: usize = 5;
/// A file's time can lag the clock by this much.
const CLOCK_TICK: Duration = Duration::from_secs(2);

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
        let listed =
            run.blocking(|it| listed(it, |state| state != State::Applied, "kept change to apply"));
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
        let listed = run.blocking(|it| {
            listed(
                it,
                |state| state == State::Applied,
                "applied change to undo",
            )
        });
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
        Some((id, State::Applied, at)) => {
            is_committed(workspace, &workspace.store().load(id)?.changes, *at)
        }
        _ => done.any(|(_, state, _)| *state == State::Applied),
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
            State::Applied if is_committed(workspace, &changes, at) => "committed, applied",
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

/// Whether a commit since it was `applied` has taken in some of the change. Blocks.
fn is_committed(workspace: &Workspace, changes: &ChangeSet, applied: Timestamp) -> bool {
    let Ok(git) = Git::at(workspace.root.path()) else {
        return false;
    };
    // A commit's own date is whatever its maker chose.
    let log = git.id(&["rev-parse", "--git-path", "logs/HEAD"]).ok();
    let head_moved = log.and_then(|it| {
        workspace
            .root
            .path()
            .join(it)
            .metadata()
            .ok()?
            .modified()
            .ok()
    });
    let head_moved = head_moved.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    if head_moved
        .is_some_and(|time| (time + CLOCK_TICK).as_secs() < applied.as_second().unsigned_abs())
    {
        return false;
    }
    changes.files.iter().take(MOST_COMPARED).any(|file| {
        let Ok(head) = git.bytes(&["cat-file", "blob", &format!("HEAD:{}", file.path)]) else {
            return file.after.is_none();
        };
        let [before, after] =
            [&file.before, &file.after].map(|it| it.as_ref().map_or(&[][..], |it| &it.bytes));
        let [head, before, after] = [&head[..], before, after].map(count_lines);
        let times = |counts: &HashMap<&[u8], usize>, line| counts.get(line).copied().unwrap_or(0);
        let more = |counts, than| {
            let lines = HashMap::iter(counts).filter(move |&(line, n)| *n > times(than, line));
            Vec::from_iter(lines.map(|(line, _)| *line))
        };
        match (more(&after, &before), more(&before, &after)) {
            (added, removed) if added.is_empty() => {
                let is_gone = |line| times(&head, line) < times(&before, line);
                file.after.is_some() && !removed.is_empty() && removed.iter().all(is_gone)
            }
            (added, _) => added
                .iter()
                .any(|line| times(&head, line) > times(&before, line)),
        }
    })
}

/// How often each line is there. Blank ones tell nothing, and git may change line ends.
fn count_lines(text: &[u8]) -> HashMap<&[u8], usize> {
    let lines = text
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii_end);
    let mut counts = HashMap::new();
    for line in lines.filter(|line| !line.is_empty()) {
        *counts.entry(line).or_default() += 1;
    }
    counts
}
