//! Everything that `moot doctor` and an editor's Check Setup know. Its JSON form is public.

mod markdown;
mod tools;
mod versions;

use std::sync::Arc;

use anyhow::Result;
use futures_util::future::try_join_all;
use serde::Serialize;
use serde_json::{Value, json};

use tokio_util::sync::CancellationToken;

pub use self::tools::{ToolReport, ToolState, install};
use crate::config::{Config, Isolation};
use crate::history::History;
use crate::model::Root;
use crate::process::blocking;
use crate::stage::{self, Probe};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    pub version: &'static str,
    pub workspace: String,
    pub usable: usize,
    pub tools: Vec<ToolReport>,
    pub isolation: IsolationReport,
    pub config_files: Vec<String>,
    pub user_config: String,
    pub state: String,
    /// What awaits `moot trust`.
    pub untrusted: Option<String>,
    pub settings: Value,
    /// moot works, but perhaps not as the user meant.
    pub warnings: Vec<String>,
    /// No call can succeed.
    pub errors: Vec<String>,
}

#[derive(Serialize)]
pub struct IsolationReport {
    /// `None` if the config demands an overlay and none is possible.
    pub kind: Option<Isolation>,
    pub reason: String,
}

impl Health {
    pub async fn gather(
        config: Arc<Config>,
        root: Root,
        cancel: &CancellationToken,
    ) -> Result<Health> {
        let tools = config.tools.iter();
        let tools =
            try_join_all(tools.map(|tool| ToolReport::gather(tool, &config, cancel))).await?;
        blocking(move || Health::with(tools, &config, &root)).await
    }

    fn with(tools: Vec<ToolReport>, config: &Config, root: &Root) -> Result<Health> {
        let Probe {
            isolation: kind,
            reason,
        } = stage::probe(config, root);
        let no_stage = kind
            .is_none()
            .then(|| r#"no tool can be isolated. Set "isolation" to "auto""#.to_owned());
        let usable = config.usable().count();
        let no_tool = (usable == 0).then(|| no_tool(config));
        let history = History::open(config)
            .and_then(|history| history.check())
            .err();
        let state = &config.dirs.state;
        let read_only = tempfile::tempfile_in(state).err().map(|error| {
            format!(
                "cannot write in the state folder {}: {error}. Set MOOT_STATE_DIR to another",
                state.display()
            )
        });
        let untrusted = config.untrusted.as_ref();
        Ok(Health {
            version: env!("CARGO_PKG_VERSION"),
            workspace: root.to_string(),
            usable,
            tools,
            isolation: IsolationReport { kind, reason },
            config_files: config
                .files
                .iter()
                .map(|file| file.display().to_string())
                .collect(),
            user_config: config.dirs.config_file.display().to_string(),
            state: config.dirs.state.display().to_string(),
            untrusted: untrusted.map(|untrusted| untrusted.text.clone()),
            settings: settings(config),
            warnings: config
                .warnings
                .iter()
                .cloned()
                .chain(untrusted.map(ToString::to_string))
                .collect(),
            errors: [
                no_tool,
                no_stage,
                read_only,
                history.map(|error| format!("{error:#}")),
            ]
            .into_iter()
            .flatten()
            .collect(),
        })
    }

    pub fn is_ready(&self) -> bool {
        self.errors.is_empty()
    }
}

fn no_tool(config: &Config) -> String {
    if config.tools.is_empty() {
        return config.no_tool_error().to_string();
    }
    "no tool can be used. Fix one of those listed, or add one with `moot init`".to_owned()
}

fn settings(config: &Config) -> Value {
    let verify = config
        .verify
        .iter()
        .map(|verify| json!({ "glob": verify.glob, "command": verify.command }));
    json!({
        "isolation": config.isolation,
        "fallback": config.fallback,
        "verify": verify.collect::<Vec<_>>(),
        "verifySecrets": config.verify_secrets,
        "shell": config.shell,
        "contextTokens": config.context_tokens,
        "codeActions": config.code_actions,
        "limits": {
            "fileBytes": config.limits.file_bytes,
            "promptBytes": config.limits.prompt_bytes,
            "outputBytes": config.limits.output_bytes,
            "callSeconds": config.limits.call.as_secs_f64(),
            "silenceSeconds": config.limits.silence.as_secs_f64(),
            "changeSetFiles": config.limits.change_set_files,
            "concurrentCalls": config.limits.concurrent_calls,
            "reviewCalls": config.limits.review_calls,
            "functionRounds": config.limits.function_rounds,
            "functionBytes": config.limits.function_bytes,
        },
        "history": {
            "keepDays": config.retention.days,
            "keepCalls": config.retention.calls,
            "keepMegabytes": config.retention.megabytes,
        },
    })
}
