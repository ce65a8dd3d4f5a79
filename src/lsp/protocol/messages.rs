//! moot's own requests and notifications, and what it puts into the open fields of standard ones.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp_server::gen_lsp_types::{
    Command, LspNotificationMethod, LspRequestMethod, MessageDirection, Notification, Position,
    Range, Request,
};

use crate::model::{RelPath, ReviewState, RunId, Severity, Status};
use crate::workflow::RunList;

macro_rules! request {
    ($name:ident, $method:literal, $direction:ident, $params:ty => $result:ty) => {
        pub enum $name {}

        impl Request for $name {
            type Params = $params;
            type Result = $result;
            const METHOD: LspRequestMethod<'static> = LspRequestMethod::Custom($method);
            const MESSAGE_DIRECTION: MessageDirection = MessageDirection::$direction;
        }
    };
}

macro_rules! notification {
    ($name:ident, $method:literal, $params:ty) => {
        pub enum $name {}

        impl Notification for $name {
            type Params = $params;
            const METHOD: LspNotificationMethod<'static> = LspNotificationMethod::Custom($method);
            const MESSAGE_DIRECTION: MessageDirection = MessageDirection::ServerToClient;
        }
    };
}

request!(AskRequest, "moot/ask", ServerToClient, AskParams => Option<AskResult>);
request!(DiffRequest, "moot/diff", ServerToClient, DiffParams => ());
request!(SaveRequest, "moot/save", ServerToClient, SaveParams => ());
request!(FindingsRequest, "moot/findings", ClientToServer, FindingsParams => Vec<ListedFinding>);
request!(NextFindingRequest, "moot/nextFinding", ClientToServer, NextFindingParams => Option<ListedFinding>);
request!(TranscriptRequest, "moot/transcript", ClientToServer, TranscriptParams => Transcript);
request!(RunsRequest, "moot/runs", ClientToServer, RunsParams => RunList);
request!(CompleteRequest, "moot/complete", ClientToServer, CompleteParams => Vec<CompletedPattern>);
notification!(RunNotification, "moot/run", RunParams);
notification!(RunsChangedNotification, "moot/runsChanged", NoParams);
notification!(ShowNotification, "moot/show", ShowParams);
notification!(
    FindingsChangedNotification,
    "moot/findingsChanged",
    NoParams
);

/// For a field that the protocol library leaves untyped.
pub fn to_json(value: impl Serialize) -> Value {
    serde_json::to_value(value).expect("the protocol's maps have strings for keys")
}

#[derive(Serialize, Deserialize)]
pub struct NoParams {}

#[derive(Serialize)]
pub struct ExperimentalCapabilities {
    pub moot: ExtensionCapabilities,
}

#[derive(Serialize)]
pub struct ExtensionCapabilities {
    pub version: u32,
}

/// The `data` of a finding's diagnostic.
#[derive(Serialize)]
pub struct DiagnosticData {
    pub key: String,
    pub status: Status,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AskParams {
    pub header: String,
    pub question: String,
    pub kind: AskKind,
    pub options: Vec<AskOption>,
    pub run_id: RunId,
    /// The name under which the editor is to store the text, in place of sending it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AskKind {
    One,
    Many,
    Text,
}

#[derive(Serialize, Deserialize)]
pub struct AskOption {
    pub id: String,
    pub label: String,
    pub description: String,
    pub picked: bool,
}

#[derive(Serialize, Deserialize)]
pub struct AskResult {
    pub ids: Option<Vec<String>>,
    pub text: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunParams {
    pub run_id: RunId,
    pub title: String,
    pub state: RunState,
    pub steps: Vec<RunStep>,
    pub output: Vec<StepOutput>,
    pub tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<u32>,
    /// It will not be among the workspace's runs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub transient: bool,
    #[serde(flatten)]
    pub ending: RunEnding,
}

/// What a final state adds.
#[derive(Default, Serialize, Deserialize)]
pub struct RunEnding {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<Command>,
    /// The id under which the history has it, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resumed: Option<RunId>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TranscriptParams {
    pub run_id: RunId,
}

#[derive(Serialize, Deserialize)]
pub struct Transcript {
    pub steps: Vec<RunStep>,
    pub output: Vec<StepOutput>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunState {
    Running,
    Waiting,
    Done,
    Failed,
    Cancelled,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunStep {
    pub id: String,
    pub label: String,
    pub state: RunStepState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seat: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activity: Option<String>,
    pub tokens: u64,
    pub elapsed_ms: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunStepState {
    Pending,
    Running,
    Done,
    Failed,
    Cancelled,
}

#[derive(Serialize, Deserialize)]
pub struct StepOutput {
    pub step: String,
    pub text: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reset: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShowParams {
    pub run_id: Option<RunId>,
    pub title: String,
    pub uri: String,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Read,
    Edit,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DiffParams {
    pub run_id: RunId,
    pub title: String,
    pub files: Vec<DiffFile>,
}

#[derive(Serialize, Deserialize)]
pub struct DiffFile {
    pub uri: String,
    pub path: RelPath,
    pub before: Option<String>,
    pub after: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct SaveParams {
    pub uris: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedFinding {
    pub key: String,
    pub id: String,
    pub run_id: RunId,
    pub severity: Severity,
    pub status: Status,
    pub title: String,
    pub raised_by: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<ReviewState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uri: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunsParams {
    /// Each picks the workspace, as in a command's argument.
    pub uri: Option<String>,
    pub workspace: Option<String>,
    pub limit: Option<usize>,
    /// Those of every workspace that the editor has open, less the ones that were left at their first questions.
    pub all: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FindingsParams {
    /// Also list the latest that are fixed.
    pub fixed: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NextFindingParams {
    pub uri: Option<String>,
    pub position: Option<Position>,
    pub backwards: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CompleteParams {
    pub prefix: Option<String>,
    pub uri: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CompletedPattern {
    pub label: String,
    pub insert_text: String,
    pub folder: bool,
}
