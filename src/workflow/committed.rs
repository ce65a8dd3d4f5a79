//! Tells whether the user has committed an applied change. In doubt it says yes, which costs only a question.

use std::collections::HashMap;
use std::time::UNIX_EPOCH;

use jiff::Timestamp;

use crate::model::{ChangeSet, Content, FileChange};
use crate::process::Git;

/// Each file takes a git process.
const MOST_COMPARED: usize = 5;
/// A file's time can lag the clock by this much.
const TICK_SECONDS: u64 = 2;

/// How often each line is in a text.
type Lines<'a> = HashMap<&'a [u8], usize>;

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

/// Whether HEAD has a line that the change added, or lacks those that it only removed.
fn is_in_head(git: &Git<'_>, file: &FileChange) -> bool {
    let Ok(head) = git.bytes(&["cat-file", "blob", &format!("HEAD:{}", file.path)]) else {
        return file.after.is_none();
    };
    let (head, before, after) = (lines_of(&head), side(&file.before), side(&file.after));
    let (added, removed) = (more_often(&after, &before), more_often(&before, &after));
    if added.is_empty() {
        let is_gone = |line: &&[u8]| times(&head, line) < times(&before, line);
        return file.after.is_some() && !removed.is_empty() && removed.iter().all(is_gone);
    }
    added
        .iter()
        .any(|line| times(&head, line) > times(&before, line))
}

fn side(content: &Option<Content>) -> Lines<'_> {
    content
        .as_ref()
        .map(|it| lines_of(&it.bytes))
        .unwrap_or_default()
}

/// Blank lines tell nothing, and git may change line ends.
fn lines_of(text: &[u8]) -> Lines<'_> {
    let lines = text
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii_end);
    let mut counts = Lines::new();
    for line in lines.filter(|line| !line.is_empty()) {
        *counts.entry(line).or_default() += 1;
    }
    counts
}

fn times(lines: &Lines, line: &[u8]) -> usize {
    lines.get(line).copied().unwrap_or(0)
}

fn more_often<'a>(lines: &Lines<'a>, than: &Lines) -> Vec<&'a [u8]> {
    let more = lines
        .iter()
        .filter(|&(line, count)| *count > times(than, line));
    more.map(|(line, _)| *line).collect()
}
