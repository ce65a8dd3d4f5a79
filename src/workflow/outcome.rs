//! What a workflow returns, for a face to render.

use super::answer::Answer;
use super::call::CallResult;
use super::fix::Fixes;
use super::prompt_file::PromptResult;
use super::prove::Proved;
use super::quick::QuickResult;
use super::review::Estimate;
use crate::delivery::Delivered;
use crate::discussion::report_on;
use crate::eval::Evaluation;
use crate::finding::Analysis;
use crate::history::RunResult;
use crate::model::Finding;
use crate::planning::Planned;
use crate::run::Report;
use crate::text::name_some;

pub enum Outcome {
    Analysis(Analysis),
    Answer(Answer),
    Call(CallResult),
    Change(Delivered),
    Dismissed(Vec<Finding>),
    Estimate(Estimate),
    Evaluation(Box<Evaluation>),
    Fixes(Fixes),
    /// A sentence, and no more.
    Notice(String),
    Plan(Planned),
    Proof(Proved),
    /// The user has been shown the analysis, and wanted no more.
    ShownAnalysis(Analysis),
}

impl From<PromptResult> for Outcome {
    fn from(result: PromptResult) -> Outcome {
        match result {
            PromptResult::Answered(answer) => Outcome::Answer(answer),
            PromptResult::Wrote(delivered) => Outcome::Change(delivered),
        }
    }
}

impl From<QuickResult> for Outcome {
    fn from(result: QuickResult) -> Outcome {
        match result {
            QuickResult::Stopped(analysis) => Outcome::Analysis(analysis),
            QuickResult::Finished(analysis) => Outcome::ShownAnalysis(analysis),
            QuickResult::Executed(delivered) => Outcome::Change(delivered),
        }
    }
}

impl Outcome {
    /// What came of it, in a sentence or two.
    pub fn message(&self) -> String {
        match self {
            Outcome::Analysis(analysis) | Outcome::ShownAnalysis(analysis) => analysis.headline(),
            Outcome::Answer(answer) => answer.message(),
            Outcome::Estimate(estimate) => estimate.summary(),
            Outcome::Evaluation(evaluation) => evaluation.headline(),
            Outcome::Dismissed(all) => {
                format!("Dismissed {}.", name_some(all.iter().map(|it| &it.id)))
            }
            Outcome::Notice(message) => message.clone(),
            Outcome::Fixes(fixes) => fixes.message(),
            Outcome::Call(call) => format!("{} answered", call.seat),
            Outcome::Change(Delivered { message, .. })
            | Outcome::Plan(Planned { message, .. })
            | Outcome::Proof(Proved { message, .. }) => message.clone(),
        }
    }

    pub(super) fn for_the_record(&self) -> RunResult {
        let (is_complete, findings) = match self {
            Outcome::Analysis(it) | Outcome::ShownAnalysis(it) => {
                let standing = it.findings.iter().filter(|it| it.stands());
                (it.is_complete(), Some(standing.count()))
            }
            Outcome::Answer(answer) => (!answer.cut_off, None),
            Outcome::Fixes(fixes) => (!fixes.has_failed(), None),
            _ => (true, None),
        };
        RunResult {
            is_complete,
            findings,
        }
    }

    /// What the user has yet to read.
    pub(super) fn report(&self) -> Option<Report> {
        match self {
            Outcome::Analysis(analysis) if analysis.had_nothing_to_read() => None,
            Outcome::Analysis(analysis) => Some(report_on(analysis)),
            Outcome::Estimate(estimate) => Some(estimate.report()),
            Outcome::Evaluation(it) => Some(Report::new("Evaluation", it.markdown())),
            Outcome::Answer(answer) => Some(answer.report()),
            Outcome::Plan(Planned { report, .. }) | Outcome::Proof(Proved { report, .. }) => {
                report.clone()
            }
            Outcome::Call(_)
            | Outcome::Change(_)
            | Outcome::Fixes(_)
            | Outcome::Dismissed(_)
            | Outcome::Notice(_)
            | Outcome::ShownAnalysis(_) => None,
        }
    }
}
