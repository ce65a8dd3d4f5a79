//! The record of one discussion, and each mode's way of summing it up.

use super::score;
use crate::model::{CallId, Finding, Mode, RunId, Seat, Severity, Status};
use crate::text::count;

#[derive(Debug, Clone)]
pub struct Analysis {
    pub run: RunId,
    pub mode: Mode,
    /// What was looked at, in a few words.
    pub subject: String,
    pub turns: Vec<Turn>,
    pub findings: Vec<Finding>,
    /// What moot decided by itself, such as a rule or a seating.
    pub notes: Vec<String>,
    /// Why the discussion stopped early.
    pub failure: Option<String>,
}

/// One seat's contribution.
#[derive(Debug, Clone)]
pub struct Turn {
    /// The seat's name in this run.
    pub name: String,
    /// Who answered, which after a fallback is not who was asked.
    pub seat: Seat,
    pub act: Act,
    pub round: u32,
    pub call: Option<CallId>,
    pub reading: Reading,
    /// The reply's summary, all of an unparsed reply, or the error.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Act {
    Analyze,
    Extend,
    Refine,
    /// The last `refine` of a collaboration.
    Synthesize,
    Propose,
    Challenge,
    Examine,
    Defend,
}

impl Act {
    /// The value of `MOOT_STEP`.
    pub fn step(self) -> &'static str {
        match self {
            Act::Analyze => "analyze",
            Act::Extend => "extend",
            Act::Refine | Act::Synthesize => "refine",
            Act::Propose => "propose",
            Act::Challenge => "challenge",
            Act::Examine => "examine",
            Act::Defend => "defend",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reading {
    Done,
    CutOff,
    Unparsed,
    Failed,
}

/// A part of the summary. Every finding is in exactly one.
pub struct Section<'a> {
    pub heading: String,
    pub turns: Vec<&'a Turn>,
    pub findings: Vec<&'a Finding>,
}

impl Analysis {
    pub fn risk(&self) -> u8 {
        score::risk(&self.findings)
    }

    pub fn confidence(&self) -> Option<u8> {
        score::confidence(&self.findings)
    }

    pub fn reaches(&self, severity: Severity) -> bool {
        self.findings.iter().any(|finding| finding.stands() && finding.severity <= severity)
    }

    /// Whether any reply could be read, so that the findings mean something.
    pub fn has_readable_reply(&self) -> bool {
        self.turns.iter().any(|turn| matches!(turn.reading, Reading::Done | Reading::CutOff))
    }

    /// Whether every reply broke off before its first finding, so that having none means nothing.
    pub fn is_inconclusive(&self) -> bool {
        let is_whole = |turn: &Turn| turn.reading == Reading::Done;
        self.findings.is_empty() && !self.turns.is_empty() && !self.turns.iter().any(is_whole)
    }

    /// Each way in which this is less than the whole discussion.
    pub fn gaps(&self) -> Vec<String> {
        let gap = |turn: &Turn| {
            let (name, step) = (&turn.name, turn.act.step());
            match turn.reading {
                Reading::Done => None,
                Reading::CutOff => {
                    Some(format!("{name}'s reply ({step}) was cut off; only its whole findings count"))
                }
                Reading::Unparsed => {
                    Some(format!("{name}'s reply ({step}) could not be read; it stands as prose, unparsed"))
                }
                Reading::Failed => Some(format!("{name} abstained ({step}): {}", turn.text)),
            }
        };
        let already_told = |turn: &&Turn| self.failure.as_ref().is_some_and(|why| why.contains(&turn.text));
        let turns = self.turns.iter().filter(|turn| turn.reading != Reading::Failed || !already_told(turn));
        turns
            .filter_map(gap)
            .chain(self.failure.iter().map(|why| format!("The run stopped early: {why}")))
            .collect()
    }

    /// The result in one line. It says "No findings" only of a discussion that was whole.
    pub fn headline(&self) -> String {
        if self.turns.is_empty() && self.failure.is_none() {
            return format!("Nothing to review in {}", self.subject);
        }
        let standing: Vec<_> = self.findings.iter().filter(|finding| finding.stands()).collect();
        let tally = |severity: &Severity| match standing.iter().filter(|f| f.severity == *severity).count() {
            0 => None,
            number => Some(format!("{number} {severity}")),
        };
        let gaps = self.gaps().len();
        let mut parts = Vec::new();
        if !standing.is_empty() {
            let severities: Vec<_> = Severity::ALL.iter().filter_map(tally).collect();
            parts.push(format!("{} ({})", count(standing.len(), "finding"), severities.join(", ")));
        } else if gaps == 0 {
            parts.push(if self.findings.is_empty() { "No findings" } else { "No finding stands" }.to_owned());
        }
        let dismissed = self.findings.iter().filter(|finding| finding.dismissed).count();
        let fallen =
            [(self.findings.len() - standing.len() - dismissed, "refuted"), (dismissed, "dismissed")];
        parts.extend(
            fallen.iter().filter(|(number, _)| *number > 0).map(|(number, how)| format!("{number} {how}")),
        );
        parts.extend((!standing.is_empty()).then(|| format!("risk {}/100", self.risk())));
        parts.extend(
            self.confidence().filter(|_| self.mode == Mode::Debate).map(|c| format!("confidence {c}/100")),
        );
        if gaps > 0 {
            parts.push(format!("incomplete: {} failed, unread or cut off", count(gaps, "step")));
        }
        parts.join(" · ")
    }

    /// The discussion's last word: the final turn of a chain, else what each seat said.
    pub fn conclusion(&self) -> String {
        let spoke = self.turns.iter().filter(|turn| turn.reading != Reading::Failed && !turn.text.is_empty());
        let turns: Vec<_> = match self.mode {
            Mode::Parallel | Mode::Challenge => spoke.collect(),
            Mode::Panel => spoke.filter(|turn| turn.act == Act::Analyze).collect(),
            Mode::Sequential | Mode::Collaborative | Mode::Debate => spoke.rev().take(1).collect(),
        };
        turns
            .iter()
            .map(|turn| format!("{}: {}", turn.name, turn.text.trim()))
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    pub fn sections(&self) -> Vec<Section<'_>> {
        let spoke: Vec<&Turn> = self.turns.iter().filter(|turn| turn.reading != Reading::Failed).collect();
        let words = |heading: &str, wanted: &dyn Fn(usize, &Turn) -> bool| Section {
            heading: heading.to_owned(),
            turns: spoke
                .iter()
                .enumerate()
                .filter(|(index, turn)| wanted(*index, turn))
                .map(|(_, t)| *t)
                .collect(),
            findings: Vec::new(),
        };
        let of_act = |heading: &str, act: Act| words(heading, &|_, turn| turn.act == act);
        let claims = |heading: &str, wanted: &dyn Fn(&Finding) -> bool| {
            let mut findings: Vec<_> = self.findings.iter().filter(|finding| wanted(finding)).collect();
            findings.sort_by_key(|finding| (finding.severity, finding.status()));
            Section { heading: heading.to_owned(), turns: Vec::new(), findings }
        };
        let standing = |heading: &str| claims(heading, &Finding::stands);
        let mut sections = match self.mode {
            Mode::Parallel => vec![
                of_act("Analyses", Act::Analyze),
                claims("Consensus", &|finding| finding.stands() && finding.raised_by.len() > 1),
                claims("Divergences", &|finding| finding.stands() && finding.raised_by.len() == 1),
            ],
            Mode::Sequential => vec![
                words("Evolution", &|index, _| index + 1 < spoke.len()),
                words("Final analysis", &|index, _| index + 1 == spoke.len()),
                standing("Findings"),
            ],
            Mode::Collaborative => (1..=spoke.last().map_or(0, |turn| turn.round))
                .map(|n| words(&format!("Round {n}"), &|_, turn| turn.round == n && turn.act == Act::Refine))
                .chain([of_act("Synthesis", Act::Synthesize), standing("Findings")])
                .collect(),
            Mode::Debate => vec![
                of_act("Proposal", Act::Propose),
                of_act("Challenges", Act::Challenge),
                of_act("Resolution", Act::Defend),
                standing("Findings"),
            ],
            Mode::Challenge => {
                vec![
                    of_act("Analysis", Act::Analyze),
                    of_act("Challenge", Act::Challenge),
                    standing("Critiques"),
                ]
            }
            Mode::Panel => [
                ("Reproduced", Status::Reproduced),
                ("Confirmed", Status::Confirmed),
                ("Unexamined", Status::Unexamined),
                ("Disputed", Status::Disputed),
            ]
            .iter()
            .map(|(heading, status)| {
                claims(heading, &|finding| finding.stands() && finding.status() == *status)
            })
            .chain([words("Reviews", &|_, turn| {
                turn.act == Act::Analyze || turn.reading == Reading::Unparsed
            })])
            .collect(),
        };
        sections.push(claims("Refuted", &|finding| !finding.stands() && !finding.dismissed));
        sections.push(claims("Dismissed", &|finding| finding.dismissed));
        sections.retain(|section| !section.turns.is_empty() || !section.findings.is_empty());
        sections
    }
}
