//! Ties a finding to the change that moot made for it. The quote cannot tell that such a finding is
//! fixed, since a fix may add a guard above it, or lie in another file.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use crate::context::Scope;
use crate::finding::nearby::line_hash;
use crate::history::{History, signal_findings_changed};
use crate::model::{ChangeSet, ChangeSetId, Content, Finding, FixingChange, Replaced, Root};
use crate::stage::Direction;
use crate::text::{decode, hunks};

/// A finding keeps so many of the changes that were made for it.
const MOST_KEPT: usize = 5;
const MOST_ADDED_LINES: usize = 50;

/// Says that `change` is meant to fix the finding with this key.
pub fn link_fix(history: &History, root: &Root, key: &str, change: &ChangeSetId) -> Result<()> {
    history.change_findings(root, |stored| {
        for Finding { fixing_changes, .. } in stored.iter_mut().filter(|it| it.key() == key) {
            fixing_changes.retain(|fixing| fixing.change != *change);
            fixing_changes.drain(..(fixing_changes.len() + 1).saturating_sub(MOST_KEPT));
            fixing_changes.push(FixingChange {
                change: change.clone(),
                replaced: None,
            });
        }
    })
}

/// Closes the findings that `done` was made for, or opens them again after an undo. Says whether
/// there were any.
pub fn note_landing(state_dir: &Path, done: &ChangeSet, direction: Direction) -> Result<bool> {
    let Some(history) = History::open_existing(state_dir)? else {
        return Ok(false);
    };
    let is_for = |finding: &Finding| finding.fixing_changes.iter().any(|it| it.change == done.id);
    if done.is_empty() || !history.findings(&done.root)?.iter().any(is_for) {
        return Ok(false);
    }
    history.change_findings(&done.root, |stored| {
        for finding in stored.iter_mut().filter(|it| is_for(it)) {
            let replaced = replaced_by(done, finding).filter(|_| direction == Direction::Apply);
            for fixing in finding
                .fixing_changes
                .iter_mut()
                .filter(|it| it.change == done.id)
            {
                fixing.replaced.clone_from(&replaced);
            }
        }
    })?;
    signal_findings_changed(state_dir);
    Ok(true)
}

/// The change that has fixed the finding, if one is in the text that `scope` has.
pub fn applied_fix<'a>(finding: &'a Finding, scope: &Scope) -> Option<&'a ChangeSetId> {
    let holds = |replaced: &Replaced| match scope.read(&replaced.file) {
        Ok(text) => !is_undone_in(replaced, &text),
        Err(_) => !replaced.lines.is_empty(),
    };
    let mut fixing_changes = finding.fixing_changes.iter();
    let applied = fixing_changes.find(|fixing| fixing.replaced.as_ref().is_some_and(holds));
    applied.map(|fixing| &fixing.change)
}

/// Whether the change has been taken back, by an editor's undo or by git.
pub fn is_undone_in(replaced: &Replaced, text: &str) -> bool {
    let Replaced {
        lines, added, left, ..
    } = replaced;
    let now = hashes(text.lines());
    let has_left_no_trace = !added.is_empty() && !now.iter().any(|it| added.contains(it));
    has_left_no_trace || occurrences(lines, &now) > *left
}

/// Of the hunk nearest to the quote, with a line on each side.
fn replaced_by(done: &ChangeSet, finding: &Finding) -> Option<Replaced> {
    let anchor = finding.anchor.as_ref();
    let own = anchor.and_then(|anchor| done.file(&anchor.file.rel));
    let edited = done.files.iter().find(|file| file.before.is_some());
    let file = own.or(edited).or(done.files.first())?;
    let text = |side: &Option<Content>| {
        side.as_ref()
            .map(|it| decode(&it.bytes))
            .unwrap_or_default()
    };
    let (before, after) = (text(&file.before), text(&file.after));
    let [old, new] = [&before, &after].map(|text| hashes(text.lines()));
    let [old_bytes, new_bytes] =
        [&old, &new].map(|it| Vec::from_iter(it.iter().map(|it| it.to_be_bytes())));
    let [old_lines, new_lines] =
        [&old_bytes, &new_bytes].map(|it| Vec::from_iter(it.iter().map(|it| &it[..])));
    let line = own
        .and(anchor)
        .map_or(0, |it| hashes(before.lines().take(it.start.line)).len());
    let nearest = hunks(&old_lines, &new_lines)
        .into_iter()
        .map(|hunk| hunk.old);
    let nearest = nearest.min_by_key(|it| line.abs_diff(line.clamp(it.start, it.end)));
    let lines = nearest.map_or(&[][..], |it| {
        &old[it.start.saturating_sub(1)..old.len().min(it.end + 1)]
    });
    let had: HashSet<_> = old.iter().collect();
    let added = new
        .iter()
        .filter(|it| !had.contains(it))
        .take(MOST_ADDED_LINES);
    Some(Replaced {
        added: added.copied().collect(),
        file: done.root.file(file.path.clone()),
        left: occurrences(lines, &new),
        lines: lines.to_vec(),
    })
}

fn hashes<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<u32> {
    lines
        .filter(|line| !line.trim().is_empty())
        .map(line_hash)
        .collect()
}

fn occurrences(lines: &[u32], text: &[u32]) -> usize {
    match lines.len() {
        0 => 0,
        length => text.windows(length).filter(|it| *it == lines).count(),
    }
}
