//! `moot review`: a panel on files, on uncommitted work, on a branch or on a commit.

mod change;

use anyhow::{Result, bail};

use self::change::{Change, Target};
use super::analysis::{self, Topic};
use super::{Inputs, Run};
use crate::model::Mode;
use crate::process::blocking;
use crate::text::markdown::fenced;
use crate::usage;

const TASK: &str = "Review this change. Find the defects that it brings in or lays open; what it leaves untouched is out of scope.";

pub async fn review(run: &Run, inputs: &Inputs) -> Result<String> {
    let mode = inputs.mode.unwrap_or(Mode::Panel);
    let (target, subject) = match (&inputs.base, &inputs.commit) {
        (Some(_), Some(_)) => return Err(usage!("review either a base or a commit, not both")),
        (Some(base), None) => (Target::Base(base.clone()), format!("changes since {base}")),
        (None, Some(commit)) => (Target::Commit(commit.clone()), format!("commit {commit}")),
        (None, None) if inputs.uncommitted || (inputs.selection.is_none() && inputs.context.is_empty()) => {
            (Target::Uncommitted, "uncommitted work".to_owned())
        }
        (None, None) => return analysis::analyze(run, &Inputs { mode: Some(mode), ..inputs.clone() }).await,
    };
    let (scope, budget) = (run.scope().await, run.config().context_tokens * 2);
    let change: Change = run.once("change", blocking(move || change::read(&scope, &target, budget))).await?;
    let notes = change.notes();
    if change.patterns.is_empty() && change.diff.is_empty() {
        if !notes.is_empty() {
            bail!("no part of the change could be shown to the tools. {}", notes.join(". "));
        }
        return analysis::nothing_to_do(run, mode, &subject);
    }
    let task = format!("{TASK} {}", inputs.task.as_deref().unwrap_or_default());
    // In an editor, `path` only picks the workspace here, though it too has become a pattern.
    let further = if inputs.path.is_none() { inputs.context.as_str() } else { "" };
    let context = match format!("{} {further}", change.patterns.join(" ")).trim() {
        "" => "@!**/*".to_owned(),
        patterns => patterns.to_owned(),
    };
    let material = format!(
        "## The change\n\nQuote from the files as they are now, never from this diff. \
         A file under CONTEXT that is not in the diff is new, unsaved, too long to show, or background.\n\n{}",
        fenced("diff", &change.diff)
    );
    let inputs = Inputs { context, selection: None, task: Some(subject), ..inputs.clone() };
    analysis::conclude(
        run,
        &analysis::hold(run, mode, &Topic { task, inputs, material, notes, ..Topic::default() }).await?,
    )
}
