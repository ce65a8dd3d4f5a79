//! The arguments and results of `workspace/executeCommand`.

use serde::{Deserialize, Serialize};
use tower_lsp_server::gen_lsp_types::Range;

use crate::context::Patterns;
use crate::model::{ChangeSetId, Mode, RunId, Seat};

/// The one object that every command takes.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Argument {
    pub uri: Option<String>,
    pub uris: Option<Vec<String>>,
    pub choose: Option<bool>,
    pub findings: Option<Vec<String>>,
    pub workspace: Option<String>,
    pub any_folder: Option<bool>,
    pub range: Option<Range>,
    pub task: Option<String>,
    pub context: Option<Patterns>,
    pub tools: Option<Vec<Seat>>,
    pub mode: Option<Mode>,
    pub rounds: Option<u32>,
    pub rule: Option<String>,
    pub agent: Option<String>,
    pub yes: Option<bool>,
    pub uncommitted: Option<bool>,
    pub base: Option<String>,
    pub commit: Option<String>,
    pub staged: Option<bool>,
    pub commits: Option<String>,
    pub pr: Option<u64>,
    pub full: Option<bool>,
    pub dry_run: Option<bool>,
    pub reason: Option<String>,
    pub run_id: Option<RunId>,
    pub finding: Option<String>,
    pub id: Option<ChangeSetId>,
    pub task_id: Option<String>,
    pub explore: Option<bool>,
    pub plan_only: Option<bool>,
    pub executor: Option<String>,
    pub review: Option<String>,
}

impl Argument {
    /// `finding`, and then `findings`.
    pub fn named_findings(&self) -> Vec<String> {
        let named = self.finding.iter().chain(self.findings.iter().flatten());
        named.cloned().collect()
    }
}

/// The argument of `moot.answer`. With `uri` alone, the answer is read from the document.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AnswerArgument {
    pub uri: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ids: Option<Vec<String>>,
    /// Show the question, and leave it unanswered.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub open: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cancel: bool,
}

/// The arguments that the server itself puts into code actions and lenses.
#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum ActionArgument<'a> {
    File {
        uri: &'a str,
    },
    Selection {
        uri: &'a str,
        range: Range,
    },
    Problem {
        uri: &'a str,
        range: Range,
        task: &'a str,
    },
    Finding {
        finding: &'a str,
    },
    Findings {
        findings: Vec<String>,
        workspace: &'a str,
    },
    Workspace {
        workspace: Option<&'a str>,
    },
    Run {
        run_id: &'a RunId,
    },
    Answer(AnswerArgument),
}

/// The result of a command that starts a run.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunStarted {
    pub run_id: RunId,
}
