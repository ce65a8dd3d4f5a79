//! Finds the file that a finding's own has become.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use crate::context::Scope;
use crate::finding::anchor::{fits, has_its_surroundings, relocate};
use crate::model::{Anchor, Finding, Origin, RelPath, Repository};
use crate::process::Git;

/// Of the files that are new since a finding was raised, so many are read for it.
const MOST_CANDIDATES: usize = 300;
/// Each costs a `git diff`.
const MOST_COMMITS: usize = 8;

/// A server keeps one, so that a file that is simply gone is not looked for at every save.
#[derive(Default)]
pub struct RenameSearch {
    /// The files that were not found, each with the time at which git's index was last written.
    in_vain: Mutex<HashMap<std::path::PathBuf, Option<SystemTime>>>,
}

impl RenameSearch {
    /// The new name of each finding's file, by the finding's key.
    pub(super) fn moved_among(
        &self,
        findings: &[Finding],
        scope: &Scope,
    ) -> HashMap<String, RelPath> {
        let mut by_file = BTreeMap::<&RelPath, Vec<&Finding>>::new();
        for finding in findings.iter().filter(|it| it.stands() || it.dismissed) {
            if let Some(anchor) = finding
                .anchor
                .as_ref()
                .filter(|it| it.file.root == scope.root)
            {
                by_file.entry(&anchor.file.rel).or_default().push(finding);
            }
        }
        by_file.retain(|file, _| scope.root.join(file).symlink_metadata().is_err());
        let Some(repository) = Repository::at(scope.root.path()).filter(|_| !by_file.is_empty())
        else {
            return HashMap::new();
        };
        let indexed = repository
            .own
            .join("index")
            .metadata()
            .and_then(|it| it.modified())
            .ok();
        let mut in_vain = self.in_vain.lock();
        by_file.retain(|file, _| in_vain.get(&scope.root.join(file)) != Some(&indexed));
        let (mut moved, mut new_files) = (HashMap::new(), NewFiles::new(scope));
        for (file, findings) in by_file {
            match new_name(file, &findings, scope, &mut new_files) {
                Some(name) => moved.extend(findings.iter().map(|it| (it.key(), name.clone()))),
                None => _ = in_vain.insert(scope.root.join(file), indexed),
            }
        }
        moved
    }
}

/// `finding`, in the file that its own has become if `followed` has gone through that rename.
pub fn under_the_name_of(followed: &Finding, finding: &Finding) -> Finding {
    let mut finding = finding.clone();
    let first_name = followed
        .origin
        .as_ref()
        .and_then(|it| it.first_name.as_ref());
    if let Some((own, now)) = finding.anchor.as_mut().zip(followed.anchor.as_ref())
        && first_name == Some(&own.file.rel)
    {
        own.file.clone_from(&now.file);
    }
    finding
}

pub(super) fn give_name(finding: &mut Finding, name: &RelPath) {
    let Some(anchor) = &mut finding.anchor else {
        return;
    };
    let old = std::mem::replace(&mut anchor.file.rel, name.clone());
    let further = finding
        .further_edits
        .iter_mut()
        .map(|it| &mut it.anchor.file);
    let replaced = finding
        .fixing_changes
        .iter_mut()
        .flat_map(|it| &mut it.replaced);
    for file in further
        .chain(replaced.map(|it| &mut it.file))
        .filter(|it| it.rel == old)
    {
        file.rel = name.clone();
    }
    let unknown = || Origin {
        branch: None,
        commit: None,
        first_name: None,
    };
    let origin = finding.origin.get_or_insert_with(|| Arc::new(unknown()));
    Arc::make_mut(origin).first_name.get_or_insert(old);
}

/// A file that was there beside it all along is a twin, and not the same file.
fn new_name(
    old: &RelPath,
    findings: &[&Finding],
    scope: &Scope,
    new_files: &mut NewFiles<'_>,
) -> Option<RelPath> {
    let origin = findings.last()?.origin.as_deref();
    let mut candidates = new_files.since(origin.and_then(|it| it.commit.as_deref()));
    let ending = |path: &RelPath| path.file_name().rsplit('.').next().map(str::to_owned);
    candidates
        .sort_by_cached_key(|it| (it.file_name() != old.file_name(), ending(it) != ending(old)));
    let first_names = findings
        .iter()
        .filter_map(|it| it.origin.as_ref()?.first_name.clone());
    let anchors = Vec::from_iter(findings.iter().flat_map(|finding| &finding.anchor));
    let scored = |path: RelPath| {
        let text = scope.read(&scope.root.file(path.clone())).ok()?;
        let is_here = |(anchor, place): &(&Anchor, Option<Range<usize>>)| {
            place.as_ref().is_some_and(|it| {
                fits(anchor, &text, it) || has_its_surroundings(anchor, &text, it)
            })
        };
        let found = anchors
            .iter()
            .copied()
            .zip(relocate(&anchors, &text))
            .filter(is_here)
            .count();
        (found > 0).then_some((std::cmp::Reverse(found), path))
    };
    let first_names = std::collections::BTreeSet::from_iter(first_names);
    let candidates = first_names
        .into_iter()
        .chain(candidates)
        .take(MOST_CANDIDATES);
    let best = candidates
        .filter_map(scored)
        .min_by_key(|(found, _)| *found);
    best.map(|(_, path)| path)
}

struct NewFiles<'a> {
    scope: &'a Scope,
    untracked: Option<Vec<RelPath>>,
    added: HashMap<String, Vec<RelPath>>,
}

impl<'a> NewFiles<'a> {
    fn new(scope: &'a Scope) -> NewFiles<'a> {
        NewFiles {
            scope,
            untracked: None,
            added: HashMap::new(),
        }
    }

    /// Those of the working tree that `commit` lacks.
    fn since(&mut self, commit: Option<&str>) -> Vec<RelPath> {
        let Ok(git) = Git::at(self.scope.root.path()) else {
            return Vec::new();
        };
        let list = |arguments: &[&str]| {
            let names = git.run(arguments).ok()?;
            Some(Vec::from_iter(
                names.split_terminator('\0').filter_map(RelPath::new),
            ))
        };
        let added_since = |commit: &str| {
            list(&[
                "diff-index",
                "--cached",
                "--name-only",
                "-z",
                "--diff-filter=A",
                "--end-of-options",
                commit,
                "--",
            ])
        };
        let untracked = self.untracked.get_or_insert_with(|| {
            list(&["ls-files", "-z", "--others", "--exclude-standard"]).unwrap_or_default()
        });
        let is_known = |it: &&str| self.added.len() < MOST_COMMITS || self.added.contains_key(*it);
        let commit = commit.filter(is_known).unwrap_or("HEAD");
        let added = self.added.entry(commit.to_owned()).or_insert_with(|| {
            // The commit may have been pruned, or there may be none yet.
            let added = added_since(commit).or_else(|| added_since("HEAD"));
            added
                .or_else(|| list(&["ls-files", "-z"]))
                .unwrap_or_default()
        });
        [&added[..], untracked].concat()
    }
}
