//! What the user asked for. It is stored with the run, for resume and repeat, so new fields need defaults.

use serde::{Deserialize, Serialize};

use super::analyze::{Analyze, Diagnose};
use super::answer::FollowUp;
use super::apply::AboutChangeSet;
use super::call::Call;
use super::eval::Evaluate;
use super::finding::AboutFinding;
use super::prompt_file::RunPrompt;
use super::quick::Quick;
use super::review::Review;
use super::write::Write;
use crate::planning::{Discuss, Execute, LitePlan, MultiPlan};
use crate::run::{Record, RunOptions, Title};
use crate::task::Assignment;
use crate::text::{count, one_line};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    Analyze(Analyze),
    Review(Review),
    Diagnose(Diagnose),
    Write(Write),
    Apply(AboutChangeSet),
    Undo(AboutChangeSet),
    RunPrompt(RunPrompt),
    FollowUp(FollowUp),
    Quick(Quick),
    Discuss(Discuss),
    LitePlan(LitePlan),
    MultiPlan(MultiPlan),
    Execute(Execute),
    DebateFinding(AboutFinding),
    FixFinding(AboutFinding),
    ProveFinding(AboutFinding),
    Evaluate(Evaluate),
    /// What the review would do.
    #[serde(skip)]
    EstimateReview(Review),
    #[serde(skip)]
    CheckSetup,
    /// It asks for a reason.
    #[serde(skip)]
    Dismiss(AboutFinding),
    /// It asks which dismissed findings to bring back.
    #[serde(skip)]
    Restore,
    #[serde(skip)]
    Call(Box<Call>),
}

/// A request as the history has it.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    pub options: RunOptions,
    pub request: Request,
}

impl Request {
    pub fn title(&self) -> Title {
        let (workflow, subject) = match self {
            Request::Analyze(it) => (it.name(), it.assignment.subject()),
            Request::Review(it) => ("Review", it.subject()),
            Request::Diagnose(it) => ("Diagnose", it.assignment.subject()),
            Request::Write(it) => ("Write", it.assignment.subject()),
            Request::Apply(_) => ("Apply", None),
            Request::Undo(_) => ("Undo", None),
            Request::RunPrompt(it) => (
                "Prompt",
                it.path
                    .file_name()
                    .map(|it| one_line(&it.to_string_lossy(), 72)),
            ),
            Request::FollowUp(it) => ("Follow up", it.assignment.subject()),
            Request::Quick(it) => ("Quick", it.assignment.subject()),
            Request::Discuss(it) => ("Discuss", it.assignment.subject()),
            Request::LitePlan(it) => ("Plan", it.goal.assignment.subject()),
            Request::MultiPlan(it) => ("Multi-plan", it.goal.assignment.subject()),
            Request::Execute(it) => ("Execute", it.goal.assignment.subject()),
            Request::DebateFinding(it) => ("Debate", it.subject()),
            Request::FixFinding(it) => ("Fix", it.subject()),
            Request::ProveFinding(it) => ("Prove", it.subject()),
            Request::Evaluate(it) => {
                let cases = it.cases.len().min(it.limit.unwrap_or(usize::MAX));
                ("Evaluate", Some(count(cases, "case")))
            }
            Request::EstimateReview(it) => ("Estimate", it.subject()),
            Request::CheckSetup => ("Check Setup", None),
            Request::Dismiss(it) => ("Dismiss", it.subject()),
            Request::Restore => ("Restore", None),
            Request::Call(_) => ("Call", None),
        };
        Title { workflow, subject }
    }

    /// Scripts make single calls by the hundred, and neither those nor an editor's small errands may become "the last run".
    pub(super) fn record(&self) -> Record {
        if matches!(self, Request::Call(_) | Request::EstimateReview(_)) || self.is_an_errand() {
            Record::CallsOnly
        } else {
            Record::Whole
        }
    }

    pub(super) fn is_on_a_pull_request(&self) -> bool {
        matches!(self, Request::Review(it) | Request::EstimateReview(it) if it.pull_request.is_some())
    }

    pub(super) fn needs_a_tool(&self) -> bool {
        !matches!(self, Request::Apply(_) | Request::Undo(_)) && !self.is_an_errand()
    }

    fn is_an_errand(&self) -> bool {
        matches!(
            self,
            Request::CheckSetup | Request::Dismiss(_) | Request::Restore
        )
    }

    /// Whether it makes sense to do again, on the code as it will be then.
    pub(super) fn is_repeatable(&mut self) -> bool {
        matches!(self, Request::RunPrompt(_)) || self.repeatable_assignment().is_some()
    }

    /// What a repeat may point at other code.
    pub(super) fn repeatable_assignment(&mut self) -> Option<&mut Assignment> {
        match self {
            Request::Analyze(Analyze { assignment, .. })
            | Request::Review(Review { assignment, .. })
            | Request::Write(Write { assignment })
            | Request::Quick(Quick { assignment, .. })
            | Request::Discuss(Discuss { assignment, .. }) => Some(assignment),
            Request::LitePlan(LitePlan { goal, .. })
            | Request::MultiPlan(MultiPlan { goal, .. })
            | Request::Execute(Execute { goal, .. }) => Some(&mut goal.assignment),
            Request::Diagnose(_)
            | Request::Apply(_)
            | Request::Undo(_)
            | Request::RunPrompt(_)
            | Request::FollowUp(_)
            | Request::DebateFinding(_)
            | Request::FixFinding(_)
            | Request::ProveFinding(_)
            | Request::Evaluate(_)
            | Request::CheckSetup
            | Request::Dismiss(_)
            | Request::Restore
            | Request::EstimateReview(_)
            | Request::Call(_) => None,
        }
    }
}
