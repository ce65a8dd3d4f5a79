//! One claim about the code, and what each seat said of it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ChangeSetId, FilePath, RelPath, Root, RunId, slashed};

/// This is also the stored form, so a new field needs a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub run: RunId,
    /// `F1`, `F2`, … within the run.
    pub id: String,
    /// As the verdicts have left it.
    pub severity: Severity,
    /// What its authors said, if verdicts have moved it since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claimed_severity: Option<Severity>,
    pub confidence: Option<Confidence>,
    pub title: String,
    pub detail: String,
    /// The file and text as the model gave them. Only `anchor` has been checked.
    pub claimed_file: Option<String>,
    pub quote: Option<String>,
    pub anchor: Option<Anchor>,
    /// Replaces the anchored text, and already has the file's indentation.
    pub fix: Option<String>,
    /// The rest of the fix, in the same file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub further_edits: Vec<FurtherEdit>,
    pub raised_by: Vec<String>,
    /// What the claims that were merged into it said.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_wordings: Vec<Wording>,
    pub verdicts: Vec<Verdict>,
    pub proof: Option<Proof>,
    pub dismissed: bool,
    /// Why the user dismissed it, if they said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dismissal_reason: Option<String>,
    /// For a finding of a change's review, how it relates to the reviews before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<ReviewState>,
    /// Set if the quote is not in the present text. The anchor then lies in this commit, or in `index`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Arc<Origin>>,
    /// The changes that were made to fix it, applied or not.
    #[serde(rename = "remedies", default, skip_serializing_if = "Vec::is_empty")]
    pub fixing_changes: Vec<FixingChange>,
    /// Its file is in another workspace than the one that it is seen from.
    #[serde(skip)]
    pub lies_elsewhere: bool,
}

impl Finding {
    pub fn seen_from(mut self, root: &Root) -> Finding {
        self.lies_elsewhere = self.anchor.as_ref().is_some_and(|it| it.file.root != *root);
        self
    }

    /// What to call its `file`: the path from the workspace's top, or the absolute one.
    pub fn path_of<'a>(&self, file: &'a FilePath) -> Cow<'a, str> {
        match self.lies_elsewhere {
            true => slashed(&file.absolute()).into(),
            false => file.rel.as_str().into(),
        }
    }

    /// Names the finding among those of all runs.
    pub fn key(&self) -> String {
        format!("{}/{}", self.run, self.id)
    }

    /// Whether it still counts against the code.
    pub fn stands(&self) -> bool {
        !self.dismissed && self.status() != Status::Refuted
    }

    /// Whether its quote starts within these `lines` of `file`, which count from zero.
    pub fn lies_in(&self, file: &RelPath, lines: &Range<usize>) -> bool {
        self.anchor.as_ref().is_some_and(|anchor| {
            anchor.file.rel == *file && lines.contains(&(anchor.start.line - 1))
        })
    }

    /// Each place that its fix changes, with the new text. The quote's comes first.
    pub fn edits(&self) -> impl Iterator<Item = (&Anchor, &str)> {
        let further = self
            .further_edits
            .iter()
            .map(|it| (&it.anchor, it.text.as_str()));
        self.anchor
            .as_ref()
            .zip(self.fix.as_deref())
            .into_iter()
            .chain(further)
    }

    /// The branch on which it was raised.
    pub fn branch(&self) -> Option<&str> {
        self.origin.as_ref()?.branch.as_deref()
    }

    pub fn was_raised_by(&self, seat: &str) -> bool {
        self.raised_by.iter().any(|author| author == seat)
    }
}

/// Where moot itself found a quote, with enough around it to find it again after edits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Anchor {
    pub file: FilePath,
    /// Byte offsets in the text that the model saw.
    pub range: Range<usize>,
    pub start: Point,
    pub end: Point,
    /// The file's own spelling of the quote.
    pub text: String,
    /// The rest of the first and of the last line, each with the line beyond it.
    pub before: String,
    pub after: String,
    /// How often the quote stood in the file.
    pub copies: usize,
    /// Set if other copies had the same neighbours too.
    #[serde(default)]
    pub among_lookalikes: Option<Rank>,
    /// Which of the `copies` it was, from zero.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy: Option<usize>,
    /// A hash of each line near it in its definition.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nearby: Vec<u32>,
}

impl Anchor {
    /// What stands before the quote on its first line, and after it on its last.
    pub fn rest_of_its_lines(&self) -> (&str, &str) {
        let head = self.before.rsplit('\n').next().unwrap_or_default();
        (head, self.after.lines().next().unwrap_or_default())
    }

    /// The whole line on which the quote starts.
    pub fn first_line(&self) -> String {
        let (head, tail) = self.rest_of_its_lines();
        let lines = format!("{head}{}{tail}", self.text);
        lines.lines().next().unwrap_or_default().to_owned()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FurtherEdit {
    pub anchor: Anchor,
    /// Replaces the anchored text.
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Wording {
    pub seat: String,
    pub title: String,
    pub detail: String,
}

/// What was checked out when a finding was raised.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    pub branch: Option<String>,
    pub commit: Option<String>,
    /// The name that its file had then, if it has been renamed since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_name: Option<RelPath>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FixingChange {
    pub change: ChangeSetId,
    /// Set while the change is applied.
    pub replaced: Option<Replaced>,
}

/// Lines that a change did away with. If they are back, something other than moot has undone it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Replaced {
    pub file: FilePath,
    /// A hash of each.
    pub lines: Vec<u32>,
    /// How often the file still had them after the change.
    pub left: usize,
    /// A hash of each line that it brought into the file. Without any of them, it is undone too.
    #[serde(default)]
    pub added: Vec<u32>,
}

/// The place of one thing among `of` that cannot be told apart otherwise, from zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rank {
    pub index: usize,
    pub of: usize,
}

/// A one-based line, and a one-based column in characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    pub line: usize,
    pub column: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub seat: String,
    #[serde(rename = "verdict")]
    pub stance: Stance,
    pub reason: String,
    /// How grave this seat finds it, if it said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// The code does what is claimed, and is meant to. The stance is then `Refute`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub intended: bool,
    /// The defect was there before the change under review.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub preexisting: bool,
}

impl Verdict {
    pub fn new(seat: &str, stance: Stance, reason: String) -> Verdict {
        Verdict {
            seat: seat.to_owned(),
            stance,
            reason,
            severity: None,
            intended: false,
            preexisting: false,
        }
    }
}

/// What came of running a test that was written for the finding.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    pub command: String,
    pub reproduced: bool,
    /// Earlier releases did not store it.
    #[serde(default)]
    pub outcome: Option<ProofOutcome>,
    pub result: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProofOutcome {
    Reproduced,
    NotReal,
    Untested,
}

/// Declares an enum whose variants are spelled in lower case everywhere outside the code.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($variant:ident = $word:literal),+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
        #[serde(rename_all = "lowercase")]
        pub enum $name { $($variant),+ }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self { $($name::$variant => $word),+ }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

words! {
    /// The gravest sorts first.
    Severity { Critical = "critical", High = "high", Medium = "medium", Low = "low" }
}
words! {
    /// A model's opinion of its own claim: shown, and never part of a score.
    Confidence { High = "high", Medium = "medium", Low = "low" }
}
words! { ReviewState { New = "new", Open = "open", Fixed = "fixed" } }
words! { Stance { Uphold = "uphold", Refute = "refute", Unsure = "unsure" } }
words! {
    /// The best supported sorts first.
    Status {
        Reproduced = "reproduced", Confirmed = "confirmed", Unexamined = "unexamined", Disputed = "disputed",
        Refuted = "refuted"
    }
}
words! {
    /// The form of a discussion.
    Mode {
        Parallel = "parallel", Sequential = "sequential", Collaborative = "collaborative", Debate = "debate",
        Challenge = "challenge", Panel = "panel"
    }
}
