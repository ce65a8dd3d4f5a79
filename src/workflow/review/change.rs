//! Reads from git what a review is to look at.

use std::collections::HashSet;

use anyhow::Result;

use crate::context::{Pattern, Reason, Scope};
use crate::model::RelPath;
use crate::process::Git;
use crate::text::name_some;
use crate::usage;

/// Each diff costs a process, so the search for ones that still fit ends after this many did not.
const MOST_MISFITS: usize = 20;

pub enum Target {
    Uncommitted,
    Base(String),
    Commit(String),
}

/// The changed files that a model may see, and the diff of as many as fit.
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Change {
    pub patterns: Vec<String>,
    pub diff: String,
    left_out: Vec<String>,
    /// Each changed text file that no tool gets to see, with the reason.
    unread: Vec<String>,
}

impl Change {
    pub fn notes(&self) -> Vec<String> {
        let notes = [
            ("Not reviewed:", &self.unread),
            ("The diff is too long to show whole. The tools get only the present text of", &self.left_out),
        ];
        let due = notes.into_iter().filter(|(_, names)| !names.is_empty());
        due.map(|(lead, names)| format!("{lead} {}", name_some(names))).collect()
    }
}

/// `budget` is in bytes of diff. Blocks.
pub fn read(scope: &Scope, target: &Target, budget: usize) -> Result<Change> {
    let git = Git::at(scope.root.path())
        .map_err(|error| usage!("{error:#}. To review files without git, name them: `moot review @src`"))?;
    let revisions = target.revisions(&git)?;
    let diff = |options: &[&str], paths: &[&str]| {
        let revisions: Vec<_> = revisions.iter().map(String::as_str).collect();
        git.run(
            &[
                &["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames"],
                options,
                &revisions,
                &["--"],
                paths,
            ]
            .concat(),
        )
    };
    let paths = |listing: String| listing.split('\0').filter_map(RelPath::new).collect::<Vec<_>>();
    let tracked = paths(diff(&["--name-only", "-z"], &[])?);
    let mut others = Vec::new();
    if !matches!(target, Target::Commit(_)) {
        others = paths(git.run(&["ls-files", "--others", "--exclude-standard", "-z"])?);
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

impl Target {
    /// The arguments that make `git diff` show it.
    fn revisions(&self, git: &Git<'_>) -> Result<Vec<String>> {
        let commit = |name: &str| {
            git.commit(name)
                .ok_or_else(|| usage!("git knows no commit `{name}`; check its name, or fetch it"))
        };
        let or_empty_tree =
            |name: &str| commit(name).or_else(|_| git.id(&["hash-object", "-t", "tree", "--stdin"]));
        Ok(match self {
            Target::Uncommitted => vec![or_empty_tree("HEAD")?],
            Target::Base(base) => {
                let shared = git.id(&["merge-base", &commit(base)?, "HEAD"]);
                vec![
                    shared
                        .map_err(|_| usage!("`{base}` and HEAD share no commit here; fetch more history"))?,
                ]
            }
            Target::Commit(name) => vec![or_empty_tree(&format!("{}^", commit(name)?))?, commit(name)?],
        })
    }
}
