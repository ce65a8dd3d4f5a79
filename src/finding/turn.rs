//! What one seat did in a discussion.

use super::claim::Claim;
use crate::model::{CallId, Seat};

#[derive(Debug, Clone)]
pub struct Turn {
    /// The name in this run of the seat that was asked.
    pub name: String,
    /// The name that its findings and verdicts are credited to.
    pub speaker: String,
    /// Who answered, which after a fallback is not who was asked.
    pub seat: Seat,
    pub act: Act,
    pub round: u32,
    pub call: Option<CallId>,
    pub reading: Reading,
    /// The reply's summary, all of an unparsed reply, or the error.
    pub text: String,
    /// Why the reply is partial, in words that go on from "its reply".
    pub flaw: Option<String>,
    /// What it raised, before any merging. Only a trial keeps this.
    pub claims: Vec<Claim>,
    /// It failed, and the run's own error says how.
    pub stopped_the_run: bool,
}

impl Turn {
    /// Whether its reply could be read as findings, wholly or in part.
    pub fn is_readable(&self) -> bool {
        matches!(
            self.reading,
            Reading::Done | Reading::CutOff | Reading::Partial
        )
    }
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
    /// A finding or a severity in it could not be read, or it has findings and says `unable`.
    Partial,
    Unparsed,
    Failed,
}
