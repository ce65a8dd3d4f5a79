//! Tells whether the user has committed an applied change. In doubt it says yes, which costs only a question.

use std::collections::{HashMap, HashSet};
use std::time::UNIX_EPOCH;

use jiff::Timestamp;

use crate::model::{ChangeSet, FileChange};
use crate::process::Git;

/// Each file takes a git process.
const MOST_COMPARED: usize = 5;
/// A file's time can lag the clock by this much.
const TICK_SECONDS: u64 = 2;

/// How often each run of lines is in a text.
type Counts<'a> = HashMap<&'a [&'a [u8]], usize>;

/// Whether a commit since it was `applied` has taken in some of the change. Blocks.
pub fn is_committed(changes: &ChangeSet, applied: Timestamp) -> bool {
    let Ok(git) = Git::at(changes.root.path()) else {
        return false;
    };
    // The time of the log's file, since a commit's own date is whatever its maker chose.
    let head_moved = || {
        let log = git.id(&["rev-parse", "--git-path", "logs/HEAD"]).ok()?;
        let log = changes.root.path().join(log).metadata().ok()?;
        log.modified().ok()?.duration_since(UNIX_EPOCH).ok()
    };
    let applied = applied.as_second().unsigned_abs();
    head_moved().is_none_or(|time| time.as_secs() + TICK_SECONDS >= applied)
        && (changes.files.iter().take(MOST_COMPARED)).any(|file| is_in_head(&git, file))
}

fn is_in_head(git: &Git<'_>, file: &FileChange) -> bool {
    let Ok(head) = git.bytes(&["cat-file", "blob", &format!("HEAD:{}", file.path)]) else {
        return file.after.is_none();
    };
    let Some(after) = &file.after else {
        return false;
    };
    let before = file.before.as_ref().map_or(&[][..], |it| &it.bytes);
    let texts = [&head[..], before, &after.bytes].map(lines_of);
    // Only pairs of lines show a change that moves them.
    let by_runs_of = |length| has_the_change(texts.each_ref().map(|it| counts(it, length)));
    (by_runs_of(1).or_else(|| by_runs_of(2))).unwrap_or(head[..] == after.bytes[..])
}

/// Whether HEAD has a run that the change added, or lacks those that it only removed. `None` if it did neither.
fn has_the_change([head, before, after]: [Counts<'_>; 3]) -> Option<bool> {
    let (added, removed) = (more_often(&after, &before), more_often(&before, &after));
    if !added.is_empty() {
        return Some(!added.is_disjoint(&more_often(&head, &before)));
    }
    (!removed.is_empty()).then(|| removed.is_subset(&more_often(&before, &head)))
}

/// Blank lines tell nothing, and git may change line ends.
fn lines_of(text: &[u8]) -> Vec<&[u8]> {
    let lines = text
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii_end);
    lines.filter(|line| !line.is_empty()).collect()
}

fn counts<'a>(lines: &'a [&[u8]], length: usize) -> Counts<'a> {
    let mut counts = Counts::new();
    for run in lines.windows(length) {
        *counts.entry(run).or_default() += 1;
    }
    counts
}

fn more_often<'a>(counts: &Counts<'a>, than: &Counts<'a>) -> HashSet<&'a [&'a [u8]]> {
    let more = counts
        .iter()
        .filter(|&(run, count)| Some(count) > than.get(run));
    more.map(|(run, _)| *run).collect()
}
