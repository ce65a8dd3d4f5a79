//! Which of the files that a discussion was about reached a seat, and why the others did not.

use std::borrow::Cow;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::excerpt::count_lines;
use super::gather::{Gathered, Wanted};
use super::given::Given;
use super::matches::Match;
use super::omission::{Omission, Reason};
use super::rank::is_generated;
use crate::text::count;

/// Sorted by file, each file once.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Coverage(Vec<FileCoverage>);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileCoverage {
    /// From the workspace's top, or absolute if it lies outside. It may be a folder.
    pub file: String,
    pub state: CoverageState,
    /// Continues a sentence that starts with the file.
    pub reason: Cow<'static, str>,
    /// For an entry that stands for several files, their number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub files: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CoverageState {
    /// It reached a seat whose reply was read.
    Reviewed,
    /// It was reviewed before, and has not changed.
    Unchanged,
    /// A stated rule left it out.
    Skipped,
    /// Anything else. The result is incomplete.
    Missed,
}

use CoverageState::{Missed, Reviewed, Skipped, Unchanged};

pub const NO_READER: &str = "reached no seat whose reply could be read";
const OVER_BUDGET: &str =
    "does not fit the token budget; name fewer files, or raise `contextTokens`";
const NOT_LISTED: &str =
    "is not among the files that the agents were told to read; name fewer at a time";
/// After this many text files that no seat got, the rest are not opened to see if a rule covers them.
const MOST_OPENED: usize = 64;
/// Of the files that nobody named, the others are counted in one entry for the working folder.
const MOST_UNNAMED_LISTED: usize = 200;

impl FileCoverage {
    pub fn new(
        file: impl Into<String>,
        state: CoverageState,
        reason: impl Into<Cow<'static, str>>,
    ) -> Self {
        FileCoverage {
            file: file.into(),
            state,
            reason: reason.into(),
            files: None,
        }
    }
}

impl From<&Omission> for FileCoverage {
    fn from(Omission { path, reason, .. }: &Omission) -> FileCoverage {
        FileCoverage::new(
            path,
            if reason.is_a_rule() { Skipped } else { Missed },
            reason.to_string(),
        )
    }
}

impl FromIterator<FileCoverage> for Coverage {
    /// The first entry for a file counts.
    fn from_iter<T: IntoIterator<Item = FileCoverage>>(entries: T) -> Coverage {
        let mut entries = Vec::from_iter(entries);
        entries.sort_by(|a, b| a.file.cmp(&b.file));
        entries.dedup_by(|later, kept| later.file == kept.file);
        Coverage(entries)
    }
}

impl Coverage {
    pub fn entries(&self) -> &[FileCoverage] {
        &self.0
    }

    pub fn in_state(&self, state: CoverageState) -> impl Iterator<Item = &FileCoverage> {
        self.0.iter().filter(move |entry| entry.state == state)
    }

    /// These entries, and those of `other` for the files that these lack.
    pub fn or(self, other: Coverage) -> Coverage {
        self.0.into_iter().chain(other.0).collect()
    }

    /// For a discussion in which no reply could be read.
    pub fn unread(mut self) -> Coverage {
        for entry in self.0.iter_mut().filter(|entry| entry.state == Reviewed) {
            (entry.state, entry.reason) = (Missed, NO_READER.into());
        }
        self
    }

    /// "12 files reviewed, 2 skipped, 3 missed".
    pub fn summary(&self) -> String {
        if self.0.is_empty() {
            return "no files".to_owned();
        }
        let mut parts = vec![format!(
            "{} reviewed",
            count(self.in_state(Reviewed).count(), "file")
        )];
        for (state, word) in [
            (Unchanged, "unchanged"),
            (Skipped, "skipped"),
            (Missed, "missed"),
        ] {
            let number = self
                .in_state(state)
                .map(|entry| entry.files.unwrap_or(1))
                .sum::<usize>();
            parts.extend((number > 0).then(|| format!("{number} {word}")));
        }
        parts.join(", ")
    }
}

/// All that the seats whose replies were read got between them.
struct Reach<'a> {
    has_readers: bool,
    whole: HashSet<&'a str>,
    in_part: HashSet<&'a str>,
    instructions: HashSet<&'a str>,
    to_read: HashSet<&'a str>,
    opened: HashSet<&'a str>,
    selection: bool,
    all_read_files: bool,
    has_file_readers: bool,
}

impl<'a> Reach<'a> {
    fn of(given: &[&'a Given]) -> Reach<'a> {
        let all = |list: fn(&Given) -> &Vec<String>| {
            given
                .iter()
                .flat_map(|given| list(given))
                .map(String::as_str)
                .collect()
        };
        Reach {
            has_readers: !given.is_empty(),
            whole: all(|given| &given.whole),
            in_part: all(|given| &given.in_part),
            instructions: all(|given| &given.instructions),
            to_read: all(|given| &given.to_read),
            opened: all(|given| &given.opened),
            selection: given.iter().any(|given| given.selection),
            has_file_readers: given.iter().any(|given| given.reads_files),
            all_read_files: given.iter().all(|given| given.reads_files),
        }
    }

    fn judge(&self, file: &str) -> (CoverageState, &'static str) {
        if self.whole.contains(file) || self.instructions.contains(file) {
            (Reviewed, "was in the prompt")
        } else if self.opened.contains(file) {
            (Reviewed, "was read whole by a seat")
        } else if self.to_read.contains(file) {
            (Reviewed, "was named to a seat that reads files itself")
        } else if self.in_part.contains(file) {
            (
                Missed,
                "fits the token budget only in part; name fewer files, or raise `contextTokens`",
            )
        } else if !self.has_readers {
            (Missed, NO_READER)
        } else if self.all_read_files {
            (Missed, NOT_LISTED)
        } else {
            (Missed, OVER_BUDGET)
        }
    }
}

impl Gathered {
    /// `given` has an entry for each call that looked for findings, and whose reply was read. Blocks.
    pub(super) fn coverage(&self, given: &[&Given]) -> Coverage {
        let reach = Reach::of(given);
        let selected = self.selection.iter().map(|selection| {
            let file = self
                .scope
                .label(&selection.file.root, selection.file.rel.as_str());
            let (state, reason) = match reach.judge(&file) {
                (Missed, _) if reach.selection => (Reviewed, "had its selection in the prompt"),
                judged => judged,
            };
            FileCoverage::new(file, state, reason)
        });
        let others = match &self.wanted {
            Wanted::Nothing => Vec::new(),
            Wanted::Files(resolved) => {
                let left_out = resolved.omissions.iter().map(FileCoverage::from);
                self.of_named(&resolved.files, &reach)
                    .chain(left_out)
                    .collect()
            }
            // Such seats have the whole workspace, and what they open of it is their choice.
            Wanted::Everything(_) if reach.all_read_files => Vec::new(),
            Wanted::Everything(_) => self.of_working_folder(&reach),
        };
        // A selected file that a pattern names too must be there as far as the pattern asks.
        others.into_iter().chain(selected).collect()
    }

    fn of_named(&self, files: &[Match], reach: &Reach<'_>) -> impl Iterator<Item = FileCoverage> {
        let mut opened = 0;
        files.iter().map(move |file| {
            let label = self.scope.label(&file.root, &file.path);
            let (state, reason) = match reach.judge(&label) {
                (state, NOT_LISTED) if self.scope.is_lent(&file.root) => (state, OVER_BUDGET),
                judged => judged,
            };
            if state == Missed && !file.named && is_generated(file) {
                return FileCoverage::new(
                    label,
                    Skipped,
                    "is a lock file or generated, and there was no room",
                );
            }
            let is_unopened = !reach.whole.contains(&*label) && !reach.in_part.contains(&*label);
            if is_unopened && (file.named || state == Reviewed || opened < MOST_OPENED) {
                match self.fault_of(file) {
                    // A tool that opens a file itself is not bound by moot's limit on its size.
                    Some(Reason::Oversized { .. }) if state == Reviewed => {}
                    Some(reason) => return FileCoverage::from(&file.omission(&self.scope, reason)),
                    None => opened += usize::from(state == Missed),
                }
            }
            FileCoverage::new(label, state, reason)
        })
    }

    /// Why the file could not be shown, however much room there were.
    fn fault_of(&self, file: &Match) -> Option<Reason> {
        let lines = match self.scope.read_match(file) {
            Ok(text) => count_lines(&text),
            Err(reason) => return Some(reason),
        };
        file.lines
            .iter()
            .any(|wanted| wanted.first > lines)
            .then_some(Reason::NoSuchLines { lines })
    }

    fn working_folder(&self) -> String {
        self.scope
            .root
            .relative(&self.scope.cwd)
            .map_or(".".to_owned(), |folder| folder.to_string())
    }

    /// With no pattern, the seats get the files that best fit the task. That is a rule, and no miss.
    fn of_working_folder(&self, reach: &Reach<'_>) -> Vec<FileCoverage> {
        let (files, mut entries, mut left_out) = (self.resolved(usize::MAX), Vec::new(), 0);
        let is_text = |file: &Match| self.fault_of(file).is_none();
        if reach.whole.is_empty() && reach.in_part.is_empty() && !reach.has_file_readers {
            // There was no room for any, and that must not pass for a look at the best of them.
            let mut best = files
                .files
                .iter()
                .take(MOST_OPENED)
                .filter(|file| !reach.instructions.contains(&*file.path));
            if best.any(is_text) {
                let reason = "has no file that fits the token budget; raise `contextTokens`";
                return vec![FileCoverage::new(self.working_folder(), Missed, reason)];
            }
        }
        for file in &files.files {
            let label = self.scope.label(&file.root, &file.path);
            match reach.judge(&label) {
                (Reviewed, reason) => entries.push(FileCoverage::new(label, Reviewed, reason)),
                _ => {
                    left_out += 1;
                    let reason = "was not named, and is not among the files that best fit the task";
                    let is_listed = left_out <= MOST_UNNAMED_LISTED;
                    entries.extend(is_listed.then(|| FileCoverage::new(label, Skipped, reason)));
                }
            }
        }
        if let Some(more @ 1..) = left_out.checked_sub(MOST_UNNAMED_LISTED) {
            let reason = format!(
                "has {} that nobody named, and that did not fit",
                count(more, "more file")
            );
            entries.push(FileCoverage {
                files: Some(more),
                ..FileCoverage::new(self.working_folder(), Skipped, reason)
            });
        }
        entries
    }
}
