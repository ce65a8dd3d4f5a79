//! `moot review`: a panel on files, on uncommitted work, on a branch or on a commit.

use std::collections::HashSet;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::analysis::{self, Topic};
use super::{Inputs, Run};
use crate::context::{Pattern, Reason, Scope};
use crate::model::{Mode, RelPath};
use crate::process::blocking;
use crate::text::markdown::fenced;
use crate::text::name_some;
use crate::usage;

const TASK: &str = "Review this change. Find the defects that it brings in or lays open; what it leaves untouched is out of scope.";

/// Each diff costs a process, so the search for ones that still fit ends after this many did not.
const MOST_MISFITS: usize = 20;

enum Target {
    Uncommitted,
    Base(String),
    Commit(String),
}

/// The changed files that a model may see, and the diff of as many as fit.
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
struct Change {
    patterns: Vec<String>,
    diff: String,
    left_out: Vec<String>,
    /// Each changed text file that no tool gets to see, with the reason.
    unread: Vec<String>,
}

impl Change {
    fn notes(&self) -> Vec<String> {
        let notes = [
            ("Not reviewed:", &self.unread),
            ("The diff is too long to show whole. The tools get only the present text of", &self.left_out),
        ];
        let due = notes.into_iter().filter(|(_, names)| !names.is_empty());
        due.map(|(lead, names)| format!("{lead} {}", name_some(names))).collect()
    }
}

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
    let change: Change = run.once("change", blocking(move || read_change(&scope, &target, budget))).await?;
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

fn read_change(scope: &Scope, target: &Target, budget: usize) -> Result<Change> {
    let git = |arguments: &[&str]| git(scope, arguments);
    git(&["rev-parse", "--git-dir"])
        .map_err(|error| usage!("{error:#}. To review files without git, name them: `moot review @src`"))?;
    let commit = |name: &str| {
        let found =
            git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]);
        found
            .map(|id| id.trim().to_owned())
            .map_err(|_| usage!("git knows no commit `{name}`; check its name, or fetch it"))
    };
    let or_empty_tree = |name: &str| {
        commit(name)
            .or_else(|_| git(&["hash-object", "-t", "tree", "--stdin"]).map(|id| id.trim().to_owned()))
    };
    let revisions = match target {
        Target::Uncommitted => vec![or_empty_tree("HEAD")?],
        Target::Base(base) => {
            let shared = git(&["merge-base", &commit(base)?, "HEAD"]);
            vec![
                shared
                    .map_err(|_| usage!("`{base}` and HEAD share no commit here; fetch more history"))?
                    .trim()
                    .to_owned(),
            ]
        }
        Target::Commit(name) => vec![or_empty_tree(&format!("{}^", commit(name)?))?, commit(name)?],
    };
    let diff = |options: &[&str], paths: &[&str]| {
        let revisions: Vec<_> = revisions.iter().map(String::as_str).collect();
        git(&[
            &["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames"],
            options,
            &revisions,
            &["--"],
            paths,
        ]
        .concat())
    };
    let paths = |listing: String| listing.split('\0').filter_map(RelPath::new).collect::<Vec<_>>();
    let tracked = paths(diff(&["--name-only", "-z"], &[])?);
    let mut others = Vec::new();
    if !matches!(target, Target::Commit(_)) {
        others = paths(git(&["ls-files", "--others", "--exclude-standard", "-z"])?);
        others.extend(scope.buffers.under(&scope.root).map(|(path, _)| path));
    }
    let (mut change, mut seen) = (Change::default(), HashSet::new());
    for (index, path) in tracked.iter().chain(&others).enumerate() {
        if !seen.insert(path)
            || scope.secrets.matches(path.as_str())
            || path.as_str().starts_with(".workflow/")
        {
            continue;
        }
        let file = scope.root.file(path.clone());
        match scope.read(&file) {
            Ok(_) => change.patterns.push(Pattern::naming(&scope.path_from_cwd(&file.absolute()))),
            Err(_deleted) if file.absolute().symlink_metadata().is_err() => {}
            Err(omission) => {
                let is_text = matches!(omission.reason, Reason::Oversized { .. } | Reason::Unreadable(_));
                change.unread.extend(is_text.then(|| omission.to_string()));
                continue;
            }
        }
        if index < tracked.len() {
            let worth_trying = change.left_out.len() < MOST_MISFITS;
            match worth_trying.then(|| diff(&[], &[path.as_str()])).transpose()? {
                Some(text) if text.contains("PRIVATE KEY-----") => {}
                Some(text) if change.diff.len() + text.len() <= budget => change.diff.push_str(&text),
                _ => change.left_out.push(path.to_string()),
            }
        }
    }
    Ok(change)
}

fn git(scope: &Scope, arguments: &[&str]) -> Result<String> {
    let mut git = Command::new("git");
    // Without this, `git diff` may refresh the user's index.
    git.args([
        "--no-optional-locks",
        "--literal-pathspecs",
        "-c",
        "diff.autoRefreshIndex=false",
        "-c",
        "core.quotePath=false",
    ]);
    let output = git
        .args(arguments)
        .current_dir(scope.root.path())
        .stdin(Stdio::null())
        .output()
        .context("cannot run git")?;
    anyhow::ensure!(
        output.status.success(),
        "git {}: {}",
        arguments[0],
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
