//! Finds the work that a tool committed or stashed, and then took out of its files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::compare;
use super::draft::Draft;
use super::earlier::{Earlier, started_from};
use super::moves::Lines;
use crate::model::{FileChange, RelPath};
use crate::stage::git::Objects;
use crate::stage::merge::merge_file;
use crate::stage::tree::Checkout;
use crate::stage::{Stage, files, ignored};

/// A commit that was made in the stage, and that its files do not stand on.
pub struct StrayCommit<'a> {
    checkout: &'a Checkout,
    objects: PathBuf,
    commit: String,
    place: Place,
}

enum Place {
    Branch(String),
    NoBranch,
    Stash,
}

impl StrayCommit<'_> {
    fn is_stash(&self) -> bool {
        matches!(self.place, Place::Stash)
    }
}

pub fn left_behind(stage: &Stage) -> Vec<StrayCommit<'_>> {
    let mut left = Vec::new();
    for checkout in &stage.base.tree.checkouts {
        let Some([own, common]) = stage.view.git_writes(checkout) else {
            continue;
        };
        // Each commit, stash and checkout writes to a log.
        if !own.join("logs").exists() && !common.join("logs").exists() {
            continue;
        }
        let (moves, folder) = (log(&own.join("logs/HEAD")), common.join("objects"));
        let checkouts = moves
            .iter()
            .filter(|entry| entry.message.starts_with("checkout: moving from"));
        let detached = checkouts.filter(|entry| entry.message.contains(&entry.old));
        let mut tips: BTreeMap<_, _> = detached
            .map(|entry| (entry.old.clone(), Place::NoBranch))
            .collect();
        tips.extend(branches(&common.join("refs/heads"), |file| {
            Some(fs::read_to_string(file).ok()?.trim().to_owned())
        }));
        // After a `git gc`, only its log tells of a branch.
        tips.extend(branches(&common.join("logs/refs/heads"), |file| {
            Some(log(file).pop()?.new)
        }));
        tips.extend(
            log(&common.join("logs/refs/stash"))
                .into_iter()
                .map(|entry| (entry.new, Place::Stash)),
        );
        let has_packed = fs::read_dir(folder.join("pack")).is_ok_and(|mut it| it.next().is_some());
        let is_new = |id: &str| {
            let is_users = || {
                let commit = format!("{id}^{{commit}}");
                let found = ["rev-parse", "--verify", "--quiet", &commit];
                Objects::of(&checkout.repository).id(&found).is_some()
            };
            id.split_at_checked(2)
                .is_some_and(|(a, b)| folder.join(a).join(b).is_file())
                || (has_packed && !is_users())
        };
        let objects = Objects::of(&checkout.repository).and_those_in(folder.clone());
        let is_in_head = |id: &str| {
            moves.last().is_some_and(|head| {
                objects
                    .id(&["merge-base", "--is-ancestor", id, &head.new])
                    .is_some()
            })
        };
        for (commit, place) in tips
            .into_iter()
            .filter(|(id, _)| is_new(id) && !is_in_head(id))
        {
            left.push(StrayCommit {
                checkout,
                objects: folder.clone(),
                commit,
                place,
            });
        }
    }
    left
}

/// The untracked files that lie in a stash, and so were gone when the tool wrote on.
pub fn stashed_untracked(left: &[StrayCommit]) -> BTreeSet<String> {
    let in_stash = |left: &StrayCommit| {
        let objects = Objects::of(&left.checkout.repository).and_those_in(left.objects.clone());
        let files = objects
            .files_of(&format!("{}^3", left.commit))
            .unwrap_or_default();
        Vec::from_iter(
            files
                .into_keys()
                .map(|name| format!("{}{name}", left.checkout.prefix)),
        )
    };
    left.iter()
        .filter(|left| left.is_stash())
        .flat_map(in_stash)
        .collect()
}

pub fn set_aside(draft: &mut Draft, left: &[StrayCommit]) -> Result<()> {
    for left in left {
        let place = match &left.place {
            Place::Branch(name) => format!("on the branch {name}"),
            Place::NoBranch => "in a commit on no branch".to_owned(),
            Place::Stash => "in a stash".to_owned(),
        };
        match work_in(draft.stage, left) {
            Some(mut files) => {
                files.extend(take_halves_of_moves(draft, &files));
                draft.set_aside(files, |names| format!("left changes to {names} {place}"))?;
            }
            None => draft.remark(&[place], |place| {
                format!("left work {place} that moot cannot keep")
            }),
        }
    }
    Ok(())
}

/// The deletions of files that have gone to `elsewhere` and to no other place. Alone, they would lose them.
fn take_halves_of_moves(draft: &mut Draft, elsewhere: &[FileChange]) -> Vec<FileChange> {
    let (there, here) = (
        Lines::added_by(elsewhere.iter()),
        Lines::added_by(draft.files.iter()),
    );
    let is_half = |file: &&FileChange| {
        file.after.is_none() && there.have_most_removed_by(file) && !here.have_most_removed_by(file)
    };
    let halves: Vec<_> = draft.files.iter().filter(is_half).cloned().collect();
    for half in &halves {
        draft.files.retain(|file| file.path != half.path);
        let before = compare::before(draft.stage, &half.path).unwrap_or_default();
        draft.put_in_stage(&half.path, before.as_ref());
    }
    halves
}

/// What the commit has that is neither the user's own nor in the stage. `None` if it is past the
/// limits, or git cannot tell.
fn work_in(stage: &Stage, left: &StrayCommit) -> Option<Vec<FileChange>> {
    let StrayCommit {
        checkout, commit, ..
    } = left;
    let objects = Objects::of(&checkout.repository).and_those_in(left.objects.clone());
    let start = objects.id(&[
        "merge-base",
        stage.base.heads.get(&checkout.prefix)?,
        commit,
    ])?;
    let (old, mut new) = (objects.files_of(&start)?, objects.files_of(commit)?);
    if left.is_stash() {
        new.extend(objects.files_of(&format!("{commit}^3")).unwrap_or_default());
    }
    let names: BTreeSet<_> = old
        .keys()
        .chain(new.keys())
        .filter(|it| old.get(*it) != new.get(*it))
        .collect();
    let (earlier, mut work, mut bytes) = (Earlier::of(stage, checkout)?, Vec::new(), 0);
    for name in names {
        let path = RelPath::new(format!("{}{name}", checkout.prefix))?;
        if stage.scanner.secrets.matches(path.as_str()) {
            continue;
        }
        bytes += new
            .get(name)
            .map_or(Some(0), |blob| objects.size(blob))?
            .max(compare::size(stage, &path));
        if bytes > stage.limits.output_bytes || work.len() > stage.limits.change_set_files {
            return None;
        }
        let after = new
            .get(name)
            .map_or(Some(None), |blob| objects.content(blob, name).map(Some))?;
        let change = match compare::before(stage, &path) {
            Ok(before) if before == after => continue,
            Ok(before) => {
                let change = FileChange::new(path, before, after);
                let start = started_from(&change, &earlier.versions(&change));
                FileChange {
                    before: start.unwrap_or(change.before),
                    ..change
                }
            }
            Err(_) => FileChange {
                base_unknown: true,
                ..FileChange::new(path, None, after)
            },
        };
        let now = files::read(stage.view.access(), &change.path).ok()?;
        if !merge_file(&change, &now).is_ok_and(|merged| merged == now) {
            work.push(change);
        }
    }
    Some(work)
}

fn branches(
    heads: &Path,
    tip: fn(&Path) -> Option<String>,
) -> impl Iterator<Item = (String, Place)> {
    ignored::files_in(heads)
        .filter(|(_, metadata)| metadata.is_file())
        .filter_map(move |(file, _)| {
            let name = RelPath::new(file.strip_prefix(heads).ok()?)?.to_string();
            Some((tip(&file)?, Place::Branch(name)))
        })
}

struct LogEntry {
    old: String,
    new: String,
    message: String,
}

fn log(file: &Path) -> Vec<LogEntry> {
    let text = if file.is_file() {
        fs::read(file).unwrap_or_default()
    } else {
        Vec::new()
    };
    let entry = |line: &str| {
        let mut ids = line.split(' ').map(str::to_owned);
        let message = line.split_once('\t').unwrap_or_default().1.to_owned();
        Some(LogEntry {
            old: ids.next()?,
            new: ids.next()?,
            message,
        })
    };
    String::from_utf8_lossy(&text)
        .lines()
        .filter_map(entry)
        .collect()
}
