//! The record of one discussion, and what it comes to.

use super::layout::{Layout, Section};
use super::score;
use super::turn::{Reading, Turn};
use crate::context::{Coverage, CoverageState};
use crate::model::{Finding, Mode, ReviewState, RunId, Severity, Status};
use crate::text::{count, name_some, one_line};

#[derive(Debug, Clone)]
pub struct Analysis {
    pub run: RunId,
    pub mode: Mode,
    pub layout: &'static Layout,
    /// What was looked at, in a few words.
    pub subject: String,
    pub turns: Vec<Turn>,
    pub findings: Vec<Finding>,
    /// The same findings at their places in the reviewed tree, if that is not the present text.
    pub in_reviewed_tree: Option<Vec<Finding>>,
    /// Findings of earlier reviews that no longer stand. They keep their old keys.
    pub fixed: Vec<Finding>,
    pub coverage: Coverage,
    /// What moot decided by itself, such as a rule or a seating.
    pub notes: Vec<String>,
    /// Why the discussion stopped early.
    pub failure: Option<String>,
}

impl Analysis {
    /// The findings that stand, at the lines that a forge shows them on.
    pub fn standing_as_reviewed(&self) -> impl Iterator<Item = &Finding> {
        let findings = self.in_reviewed_tree.as_ref().unwrap_or(&self.findings);
        findings.iter().filter(|finding| finding.stands())
    }

    pub fn risk(&self) -> u8 {
        score::risk(&self.findings)
    }

    pub fn confidence(&self) -> Option<u8> {
        score::confidence(&self.findings)
    }

    /// Whether a finding stands that is at least so grave, and at least so well supported.
    pub fn reaches(&self, severity: Severity, status: Status) -> bool {
        let counts = |finding: &Finding| {
            finding.severity <= severity && finding.status() <= status && !finding.is_preexisting()
        };
        self.findings
            .iter()
            .any(|finding| finding.stands() && counts(finding))
    }

    /// Whether any reply could be read, so that the findings mean something.
    pub fn has_readable_reply(&self) -> bool {
        self.turns.iter().any(Turn::is_readable)
    }

    /// Whether every reply broke off before its first finding, so that having none means nothing.
    pub fn is_inconclusive(&self) -> bool {
        let is_whole = |turn: &Turn| turn.reading == Reading::Done;
        self.findings.is_empty() && !self.turns.is_empty() && !self.turns.iter().any(is_whole)
    }

    /// A reply in which a finding was lost, or its severity. Either may have been grave.
    pub fn partial_reply(&self) -> Option<String> {
        let turn = self
            .turns
            .iter()
            .find(|it| it.reading == Reading::Partial)?;
        Some(format!("{}'s reply {}", turn.speaker, turn.flaw.as_ref()?))
    }

    pub fn had_nothing_to_read(&self) -> bool {
        let is_all_skipped = self
            .coverage
            .entries()
            .iter()
            .all(|entry| entry.state == CoverageState::Skipped);
        self.turns.is_empty() && self.failure.is_none() && self.fixed.is_empty() && is_all_skipped
    }

    /// How many files should have reached a seat, and did not.
    pub fn missed_files(&self) -> usize {
        self.coverage.in_state(CoverageState::Missed).count()
    }

    fn missed_apart_from_gaps(&self) -> usize {
        if self.turns.is_empty() || self.has_readable_reply() {
            self.missed_files()
        } else {
            0
        }
    }

    /// Whether every step was heard, and no file was missed.
    pub fn is_complete(&self) -> bool {
        self.gaps().is_empty() && self.missed_files() == 0
    }

    /// "Coverage: 12 files reviewed, 2 missed. Not read whole: a.rs, b.rs".
    pub fn coverage_line(&self) -> String {
        let state = if self.had_nothing_to_read() {
            CoverageState::Skipped
        } else {
            CoverageState::Missed
        };
        let missed = self
            .coverage
            .in_state(state)
            .map(|entry| one_line(&entry.file, 120));
        match name_some(missed) {
            names if names.is_empty() => format!("Coverage: {}", self.coverage.summary()),
            names => format!(
                "Coverage: {}. Not read whole: {names}",
                self.coverage.summary()
            ),
        }
    }

    /// The gaps, and the files that were missed for another reason than those.
    pub fn warnings(&self) -> Vec<String> {
        let has_missed = self.missed_apart_from_gaps() > 0;
        self.gaps()
            .into_iter()
            .chain(has_missed.then(|| self.coverage_line()))
            .collect()
    }

    /// Each step by which this is less than the whole discussion.
    pub fn gaps(&self) -> Vec<String> {
        let gap = |turn: &Turn| {
            let (name, step) = (&turn.speaker, turn.act.step());
            match turn.reading {
                Reading::Done => None,
                Reading::CutOff => Some(format!(
                    "{name}'s reply ({step}) was cut off; only its whole findings count"
                )),
                Reading::Partial => Some(format!(
                    "{name}'s reply ({step}) {}",
                    turn.flaw.as_deref().unwrap_or_default()
                )),
                Reading::Unparsed => Some(format!(
                    "{name}'s reply ({step}) could not be read; it stands as prose, unparsed"
                )),
                Reading::Failed => Some(format!("{name} abstained ({step}): {}", turn.text)),
            }
        };
        let turns = self.turns.iter().filter(|turn| !turn.stopped_the_run);
        turns
            .filter_map(gap)
            .chain(
                self.failure
                    .iter()
                    .map(|why| format!("The run stopped early: {why}")),
            )
            .collect()
    }

    /// The result in one line. It says "No findings" only of a discussion that was whole.
    pub fn headline(&self) -> String {
        if self.had_nothing_to_read() {
            return format!("Nothing to review in {}", self.subject);
        }
        let standing: Vec<_> = self
            .findings
            .iter()
            .filter(|finding| finding.stands())
            .collect();
        let tally =
            |severity: &Severity| match standing.iter().filter(|f| f.severity == *severity).count()
            {
                0 => None,
                number => Some(format!("{number} {severity}")),
            };
        // One error tells of all the turns that stopped the run.
        let stoppers = self.turns.iter().filter(|it| it.stopped_the_run).count();
        let gaps = self.gaps().len() + stoppers.saturating_sub(1);
        let old = standing.iter().filter(|it| it.is_preexisting()).count();
        let mut parts = Vec::new();
        if !standing.is_empty() {
            let severities: Vec<_> = Severity::ALL.iter().filter_map(tally).collect();
            parts.push(format!(
                "{} ({})",
                count(standing.len(), "finding"),
                severities.join(", ")
            ));
        } else if self.is_complete() {
            parts.push(
                if self.findings.is_empty() {
                    "No findings"
                } else {
                    "No finding stands"
                }
                .to_owned(),
            );
        }
        let open = standing
            .iter()
            .filter(|finding| finding.state == Some(ReviewState::Open))
            .count();
        parts.extend((open > 0).then(|| format!("{} new, {open} open", standing.len() - open)));
        parts.extend((old > 0).then(|| format!("{old} from before the change")));
        let dismissed = self
            .findings
            .iter()
            .filter(|finding| finding.dismissed)
            .count();
        let fallen = [
            (self.findings.len() - standing.len() - dismissed, "refuted"),
            (dismissed, "dismissed"),
            (self.fixed.len(), "fixed"),
        ];
        parts.extend(
            fallen
                .iter()
                .filter(|(number, _)| *number > 0)
                .map(|(number, how)| format!("{number} {how}")),
        );
        parts.extend((!standing.is_empty()).then(|| format!("risk {}/100", self.risk())));
        parts.extend(
            self.confidence()
                .filter(|_| self.layout.states_confidence)
                .map(|c| format!("confidence {c}/100")),
        );
        let missed = self.missed_apart_from_gaps();
        let lacks = [
            (gaps, "step", "failed, unread or cut off"),
            (missed, "file", "missed"),
        ];
        let lacks = lacks.iter().filter(|(number, ..)| *number > 0);
        let lacks: Vec<_> = lacks
            .map(|(number, noun, how)| format!("{} {how}", count(*number, noun)))
            .collect();
        parts.extend((!lacks.is_empty()).then(|| format!("incomplete: {}", lacks.join("; "))));
        parts.join(" · ")
    }

    /// The discussion's last word.
    pub fn conclusion(&self) -> String {
        let spoke = self
            .turns
            .iter()
            .filter(|turn| turn.reading != Reading::Failed && !turn.text.is_empty());
        let turns = self.layout.conclusion.among(&spoke.collect::<Vec<_>>());
        let said = turns
            .iter()
            .map(|turn| format!("{}: {}", turn.speaker, turn.text.trim()));
        said.collect::<Vec<_>>().join("\n\n")
    }

    pub fn sections(&self) -> Vec<Section<'_>> {
        self.layout.sections(&self.turns, &self.findings)
    }
}
