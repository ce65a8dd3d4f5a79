//! What a config file may say. These types are also the JSON Schema, so their comments are what a
//! user reads on hover.

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::time::Duration;

use indexmap::IndexMap;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{AgentCli, Api};

pub const VERSION: u32 = 1;

/// Tools and settings for moot. Every key is optional.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", expecting = "an object of settings")]
#[schemars(title = "moot configuration", deny_unknown_fields)]
#[schemars(extend("allowComments" = true, "allowTrailingCommas" = true))]
pub struct Layer {
    /// Where your editor finds this schema.
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    /// The version of this file's format.
    #[schemars(range(min = 1, max = VERSION))]
    pub version: Option<u32>,
    /// Your tools by name, best first. This list replaces that of earlier layers; a tool keeps the keys that they gave it.
    pub tools: Option<IndexMap<String, ToolEntry>>,
    /// Moves this tool to the front of the list.
    pub default_tool: Option<String>,
    /// How a tool is kept away from your files. Default: auto.
    pub isolation: Option<Isolation>,
    /// What to try when a call fails. Default: tools.
    pub fallback: Option<Fallback>,
    /// A shell command that checks a change before it is offered, or one command for each path glob.
    pub verify: Option<VerifyEntry>,
    /// Secret files that the verify command may see.
    pub verify_secrets: Option<Vec<String>>,
    /// Whether a writing agent may run commands. Default: true.
    pub shell: Option<bool>,
    /// More globs of files that no tool may see. A glob that starts with ! lets a file through.
    pub secrets: Option<Vec<String>>,
    /// How many tokens of files an endpoint or command is sent. Default: 24000.
    pub context_tokens: Option<NonZeroUsize>,
    /// The code actions that an editor offers. Default: all.
    pub code_actions: Option<Vec<CodeAction>>,
    /// Sizes and times past which moot refuses or stops.
    pub limits: Option<LimitsEntry>,
    /// How long finished calls stay on record.
    pub history: Option<HistoryEntry>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    rename_all = "camelCase",
    expecting = "an object that describes a tool"
)]
#[schemars(deny_unknown_fields)]
pub struct ToolEntry {
    /// What kind of tool this is. It can be left out when the name or the other keys tell.
    #[serde(rename = "type")]
    pub kind: Option<ToolType>,
    /// Whether moot may use this tool. Default: true.
    pub enabled: Option<bool>,
    /// Whether this tool may take calls that change files. Default: true, but false for an api-endpoint.
    pub write: Option<bool>,
    /// The program and its arguments. For an agent CLI, it replaces the program found on PATH.
    pub command: Option<CommandEntry>,
    /// The agent CLI that a cli-wrapper runs. Default: claude.
    pub base: Option<AgentCli>,
    /// The dialect that an api-endpoint speaks; responses is OpenAI's Responses API. Default: openai.
    pub api: Option<Api>,
    /// The address of an api-endpoint, such as http://localhost:11434/v1.
    pub base_url: Option<String>,
    /// The name of the environment variable that holds an api-endpoint's key.
    pub api_key_env: Option<String>,
    /// The key itself. Prefer apiKeyEnv.
    pub api_key: Option<String>,
    /// More HTTP headers for an api-endpoint. ${NAME} in a value stands for that environment variable.
    pub headers: Option<IndexMap<String, String>>,
    /// The model to use. Default: the tool's own choice.
    pub primary_model: Option<String>,
    /// The model to try when the primary one fails.
    pub secondary_model: Option<String>,
    /// More models to offer in pickers.
    pub available_models: Option<Vec<String>>,
    /// Free text that describes the tool in pickers and steers the recommendation.
    pub tags: Option<Vec<String>>,
    /// The reasoning effort of an agent that has one, such as low, medium or high.
    pub effort: Option<String>,
    /// A file for claude --settings.
    pub settings_file: Option<String>,
    /// A file of KEY=value lines to add to the tool's environment.
    pub env_file: Option<String>,
    /// Variables to add to the tool's environment.
    pub env: Option<IndexMap<String, String>>,
    /// How long a call may take. Default: limits.callSeconds.
    pub timeout_seconds: Option<Seconds>,
    /// How many tokens of files this endpoint or command is sent. Default: the top-level contextTokens.
    pub context_tokens: Option<NonZeroUsize>,
    /// The longest reply to ask of an api-endpoint, in tokens.
    pub max_output_tokens: Option<NonZeroU32>,
    /// How many tokens an api-endpoint's model holds, prompt and reply together. moot sends no more.
    pub context_window: Option<NonZeroUsize>,
    /// Whether an api-endpoint's model gets functions to read and search files. Default: true.
    pub functions: Option<bool>,
    /// Set it to false if the model of an api-endpoint never calls a function while its reply has a schema.
    pub schema_with_functions: Option<bool>,
    /// Why an imported tool cannot work.
    #[serde(skip)]
    pub broken: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ToolType {
    /// gemini, qwen, codex, claude or opencode, under its own name.
    Builtin,
    /// A builtin with other settings, environment or model.
    CliWrapper,
    /// A model behind HTTP. With "write": true it can change files too.
    ApiEndpoint,
    /// Any program that reads a prompt on stdin and answers on stdout.
    Command,
    /// Any agent that speaks the Agent Client Protocol, such as ["gemini", "--acp"].
    Acp,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a list of a program and its arguments, or one string"
)]
pub enum CommandEntry {
    Words(Vec<String>),
    Line(String),
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a command, or an object that maps path globs to commands"
)]
pub enum VerifyEntry {
    Always(String),
    ByGlob(IndexMap<String, String>),
}

// The variants of these two go from loose to strict, which is how trust compares them.

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Isolation {
    /// Tools work in a mirror of the workspace.
    Copy,
    /// An overlay where the system allows one, else a copy.
    #[default]
    Auto,
    /// Tools work on a copy-on-write view at the workspace's own path. Linux only.
    Overlay,
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Fallback {
    /// The tool's secondary model, then each next tool.
    #[default]
    Tools,
    /// Only the tool's secondary model.
    Models,
    /// Nothing.
    Off,
}

pub const CODE_ACTIONS: [&str; 6] = [
    "analyze",
    "challenge",
    "debate",
    "plan",
    "write",
    "diagnose",
];

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(extend("enum" = CODE_ACTIONS))]
pub struct CodeAction(pub String);

impl TryFrom<String> for CodeAction {
    type Error = String;

    fn try_from(name: String) -> Result<CodeAction, String> {
        if !CODE_ACTIONS.contains(&name.as_str()) {
            return Err(format!(
                "unknown code action `{name}`, expected one of {}",
                CODE_ACTIONS.join(", ")
            ));
        }
        Ok(CodeAction(name))
    }
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", expecting = "an object of limits")]
#[schemars(deny_unknown_fields)]
pub struct LimitsEntry {
    /// The largest file that goes into a prompt. Default: 1 MB.
    pub file_bytes: Option<NonZeroU64>,
    /// The largest prompt. Default: 4 MB.
    pub prompt_bytes: Option<NonZeroU64>,
    /// The most that a tool may print. Default: 64 MB.
    pub output_bytes: Option<NonZeroU64>,
    /// How long a call may take. Default: 1800.
    pub call_seconds: Option<Seconds>,
    /// How long a tool may stay silent. Default: 600.
    pub silence_seconds: Option<Seconds>,
    /// The most files that one change may touch. Default: 10000.
    pub change_set_files: Option<NonZeroUsize>,
    /// How many calls run at once; the rest wait. Default: 8.
    pub concurrent_calls: Option<NonZeroU32>,
    /// The most calls that one review may plan. What does not fit is reported as missed. Default: 200.
    pub review_calls: Option<NonZeroU32>,
    /// How many rounds of function calls an api-endpoint gets before it must answer. Default: 40.
    pub function_rounds: Option<NonZeroUsize>,
    /// How many bytes the functions return to an api-endpoint before it must answer. Default: 256 KB.
    pub function_bytes: Option<NonZeroUsize>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(
    rename_all = "camelCase",
    expecting = "an object with keepDays, keepCalls or keepMegabytes"
)]
#[schemars(deny_unknown_fields)]
pub struct HistoryEntry {
    /// Calls older than this are pruned. Default: 90.
    pub keep_days: Option<NonZeroU32>,
    /// Only this many of the newest calls are kept. Default: 5000.
    pub keep_calls: Option<NonZeroU32>,
    /// The oldest calls are pruned while the history is larger than this. Default: 1000.
    pub keep_megabytes: Option<NonZeroU32>,
}

const YEAR_IN_SECONDS: u32 = 365 * 24 * 60 * 60;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(extend("exclusiveMinimum" = 0, "maximum" = YEAR_IN_SECONDS))]
pub struct Seconds(f64);

impl Seconds {
    pub fn duration(self) -> Duration {
        Duration::from_secs_f64(self.0)
    }
}

impl TryFrom<f64> for Seconds {
    type Error = String;

    fn try_from(seconds: f64) -> Result<Seconds, String> {
        if seconds > 0.0 && seconds <= YEAR_IN_SECONDS.into() {
            return Ok(Seconds(seconds));
        }
        Err(format!(
            "expected more than 0 seconds and at most a year, not {seconds}"
        ))
    }
}

/// The JSON Schema of a config file.
pub fn schema() -> Value {
    schema_of::<Layer>()
}

pub fn schema_of<T: JsonSchema>() -> Value {
    // Formats such as `uint32` are Rust's, and strict validators refuse them.
    let without_formats =
        RecursiveTransform(|schema: &mut schemars::Schema| _ = schema.remove("format"));
    let settings = SchemaSettings::draft07().with_transform(without_formats);
    settings
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value()
}

impl Layer {
    /// The keys that are set, as JSON.
    pub fn to_value(&self) -> Value {
        fn drop_nulls(value: &mut Value) {
            if let Value::Object(object) = value {
                object.retain(|_, value| !value.is_null());
                object.values_mut().for_each(drop_nulls);
            }
        }
        let mut value = serde_json::json!(self);
        drop_nulls(&mut value);
        value
    }
}
