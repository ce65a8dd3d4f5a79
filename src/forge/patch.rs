//! Which lines of a pull request can take a comment.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use crate::diff::Change;

const CONTEXT_LINES: usize = 3;

/// By each file's new path.
#[derive(Default)]
pub struct Diff(HashMap<String, FileDiff>);

struct FileDiff {
    old_path: String,
    hunks: Vec<Vec<Line>>,
}

/// A line of the new side, counted from one.
#[derive(Clone, Copy)]
pub struct Line {
    pub new: usize,
    /// Its number on the old side, if it is unchanged.
    pub old: Option<usize>,
}

/// Lines of one hunk.
pub struct DiffLines {
    pub path: String,
    pub old_path: String,
    pub first: Line,
    pub last: Line,
}

impl Diff {
    /// For a forge that takes a comment on any line, and shows those near a change.
    pub fn of(change: &Change) -> Diff {
        let files = change.files.iter().map(|file| {
            let hunks = file.hunks.iter().map(|hunk| {
                let first = hunk.added.start.saturating_sub(CONTEXT_LINES) + 1;
                let lines = first..=hunk.added.end + CONTEXT_LINES;
                lines.map(|new| Line { new, old: None }).collect()
            });
            let (old_path, hunks) = (file.path.to_string(), hunks.collect());
            (file.path.to_string(), FileDiff { old_path, hunks })
        });
        Diff(files.collect())
    }

    /// `patch` has the hunks of a unified diff. It is empty for a file that is too large to show.
    pub fn add(&mut self, path: String, old_path: String, patch: &str) {
        let mut hunks: Vec<Vec<Line>> = Vec::new();
        let (mut old, mut new) = (0, 0);
        for line in patch.lines() {
            if let Some(starts) = starts_of(line) {
                (old, new) = starts;
                hunks.push(Vec::new());
            } else if let Some(hunk) = hunks.last_mut() {
                let (is_old, is_new) = (line.starts_with([' ', '-']), line.starts_with([' ', '+']));
                hunk.extend(is_new.then_some(Line {
                    new,
                    old: is_old.then_some(old),
                }));
                (old, new) = (old + usize::from(is_old), new + usize::from(is_new));
            }
        }
        self.0.insert(path, FileDiff { old_path, hunks });
    }

    /// As many of `lines` as one hunk has.
    pub fn spot(&self, path: &str, lines: &RangeInclusive<usize>) -> Option<DiffLines> {
        let file = self.0.get(path)?;
        file.hunks.iter().find_map(|hunk| {
            let mut within = hunk.iter().filter(|line| lines.contains(&line.new));
            let first = *within.next()?;
            Some(DiffLines {
                path: path.to_owned(),
                old_path: file.old_path.clone(),
                first,
                last: within.next_back().map_or(first, |line| *line),
            })
        })
    }
}

/// Of `@@ -10,5 +12,6 @@`, the 10 and the 12.
fn starts_of(header: &str) -> Option<(usize, usize)> {
    let (old, new) = header.strip_prefix("@@ -")?.split_once(" +")?;
    let start = |range: &str| range.split([',', ' ']).next()?.parse().ok();
    start(old).zip(start(new))
}
