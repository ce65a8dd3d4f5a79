//! How the end of a run is put to the editor: what came of it, and the one thing to do next.

use tower_lsp_server::gen_lsp_types as lsp;

use crate::history::RunState as Recorded;
use crate::lsp::editor::as_text;
use crate::lsp::protocol::{ActionArgument, RunEnding, RunState, to_json};
use crate::lsp::uri;
use crate::model::{Fault, Finding, RunId};
use crate::text::one_line;
use crate::workflow::{Ended, Outcome};

const LONGEST_CAUSE: usize = 200;

/// What was known of a run when it began.
pub struct Origin {
    /// A URI.
    pub workspace: Option<String>,
    /// It goes on record unless the config stands in its way.
    pub is_new_work: bool,
}

/// `run` is the id that the editor knows.
pub fn of(ended: &Ended, run: &RunId, origin: &Origin) -> (RunState, RunEnding) {
    let error = ended.result.as_ref().err().map(|failure| &failure.error);
    let (state, message) = match &ended.result {
        Ok(outcome) => (RunState::Done, outcome.message()),
        Err(it) if Fault::of(&it.error) == Fault::Cancelled => {
            (RunState::Cancelled, "Cancelled".to_owned())
        }
        Err(it) => (RunState::Failed, one_line(&format!("{:#}", it.error), 1000)),
    };
    let ending = RunEnding {
        message: Some(as_text(&message)),
        report: ended.report.as_ref().map(|it| uri::from_path(&it.path)),
        cause: error.filter(|_| state == RunState::Failed).map(cause),
        coverage: match ended.outcome() {
            Some(Outcome::Analysis(it) | Outcome::ShownAnalysis(it)) => {
                Some(as_text(&it.coverage_line()))
            }
            _ => None,
        },
        action: action(ended, state, origin),
        resumed: Some(ended.id.clone()).filter(|id| id != run),
    };
    (state, ending)
}

/// The innermost error, with what it was met in. Where several seats failed, the first stands for all.
fn cause(error: &anyhow::Error) -> String {
    let chain = Vec::from_iter(error.chain().map(ToString::to_string));
    let cause = chain[chain.len().saturating_sub(2)..].join(": ");
    let first = match Fault::of(error) {
        Fault::Failed => cause.split(['\n', ';']).next().unwrap_or_default(),
        _ => &cause,
    };
    as_text(&one_line(first, LONGEST_CAUSE))
}

fn action(ended: &Ended, state: RunState, origin: &Origin) -> Option<lsp::Command> {
    let (workspace, run) = (
        origin.workspace.as_deref(),
        ActionArgument::Run { run_id: &ended.id },
    );
    let (title, command, argument) = match (ended.outcome(), &ended.record) {
        (Some(Outcome::Dismissed(all)), _) => {
            let findings = all.iter().map(Finding::key).collect();
            (
                "Undo",
                "moot.restore",
                ActionArgument::Findings {
                    findings,
                    workspace: workspace?,
                },
            )
        }
        (_, None) if state == RunState::Failed && origin.is_new_work => (
            "Check Setup",
            "moot.checkSetup",
            ActionArgument::Workspace { workspace },
        ),
        (_, Some(it)) if it.state == Recorded::Failed && it.calls > 0 => {
            ("Resume", "moot.resume", run)
        }
        (_, Some(_)) if ended.report.is_some() => ("Show Report", "moot.showReport", run),
        _ => return None,
    };
    Some(lsp::Command {
        title: title.to_owned(),
        command: command.to_owned(),
        arguments: Some(vec![to_json(argument)]),
        tooltip: None,
    })
}
