//! The health of one tool. It runs an agent CLI's `--version` or an ACP agent's handshake, and calls no model.

use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::versions::too_old;
use crate::call::Redactor;
use crate::config::{AgentCli, Config, Tool, ToolKind, Unavailable};
use crate::model::{Cancelled, Fault};
use crate::process::{Bounds, Ending, Launch, Stream, Tail, blocking, dispose, supervise};
use crate::text::one_line;
use crate::tool::{Handshake, ToolError, shake_hands};

const VERSION_TIMEOUT: Duration = Duration::from_secs(15);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolReport {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: &'static str,
    pub state: ToolState,
    /// The program, or an endpoint's address.
    pub path: String,
    pub version: Option<String>,
    pub primary_model: Option<String>,
    pub secondary_model: Option<String>,
    pub available_models: Vec<String>,
    pub tags: Vec<String>,
    pub origin: String,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ToolState {
    Ready,
    Disabled,
    Unavailable,
}

#[derive(Serialize)]
pub struct Problem {
    pub cause: String,
    pub fix: String,
}

impl ToolReport {
    pub async fn gather(
        tool: &Tool,
        config: &Config,
        cancel: &CancellationToken,
    ) -> Result<ToolReport> {
        let mut report = ToolReport::of(tool);
        if let (ToolState::Ready, Err(error)) = (report.state, tool.environment()) {
            report.problems.push(Problem {
                cause: format!("{error:#}"),
                fix: format!("mend that file, or name another in {}", tool.origin),
            });
            return Ok(report);
        }
        if let (
            ToolState::Ready,
            ToolKind::Agent {
                cli, program, args, ..
            },
        ) = (report.state, &tool.kind)
        {
            // Outside the project, whose own settings for the CLI could run hooks.
            let mut launch = Launch::new(program, &config.dirs.home);
            launch.args(args).arg("--version");
            match version(tool, launch, cancel).await {
                Ok(version) => {
                    let cause = version.as_ref().and_then(|version| too_old(*cli, version));
                    let fix = install(*cli);
                    report
                        .problems
                        .extend(cause.map(|cause| Problem { cause, fix }));
                    report.version = version;
                }
                Err(error) if Fault::of(&error) == Fault::Cancelled => return Err(error),
                Err(error) => report.problems.push(Problem {
                    cause: format!("{error:#}"),
                    fix: install(*cli),
                }),
            }
            report.problems.extend(overriding_keys(tool, *cli));
        }
        if let (ToolState::Ready, ToolKind::Acp { program, args, .. }) = (report.state, &tool.kind)
        {
            // An empty folder, since an agent starts the hooks and servers of the one that it is in.
            let create = || tempfile::tempdir().context("cannot create a temporary folder");
            let folder = blocking(create).await?;
            let mut launch = Launch::new(program, folder.path());
            launch.args(args);
            for (name, value) in tool.environment()? {
                launch.env(name, value);
            }
            let Handshake { version, fault } =
                shake_hands(&launch, within(HANDSHAKE_TIMEOUT), cancel).await;
            dispose(Some(folder)).await;
            report.version = version;
            report.problems.extend(
                fault
                    .map(|fault| handshake_problem(tool, config, fault))
                    .transpose()?,
            );
        }
        Ok(report)
    }

    fn of(tool: &Tool) -> ToolReport {
        let (state, problem) = match &tool.unavailable {
            _ if !tool.enabled => (ToolState::Disabled, None),
            Some(cause) => (
                ToolState::Unavailable,
                Some(Problem {
                    cause: cause.to_string(),
                    fix: fix(tool),
                }),
            ),
            None => (ToolState::Ready, None),
        };
        ToolReport {
            name: tool.name.clone(),
            type_name: tool.type_name(),
            state,
            path: match &tool.kind {
                ToolKind::Agent { program, .. }
                | ToolKind::Command { program, .. }
                | ToolKind::Acp { program, .. } => program.display().to_string(),
                ToolKind::Endpoint(endpoint) => without_credentials(&endpoint.base_url),
            },
            version: None,
            primary_model: tool.primary_model.clone(),
            secondary_model: tool.secondary_model.clone(),
            available_models: tool.available_models.clone(),
            tags: tool.tags.clone(),
            origin: tool.origin.clone(),
            problems: problem.into_iter().collect(),
        }
    }
}

fn within(time: Duration) -> Bounds {
    Bounds {
        whole: time,
        silence: time,
        output_bytes: 8 << 20,
    }
}

fn handshake_problem(tool: &Tool, config: &Config, fault: ToolError) -> Result<Problem> {
    let fix = match fault {
        ToolError::Cancelled => return Err(Cancelled.into()),
        ToolError::Login(_) => format!("sign in, or disable it in {}", tool.origin),
        _ => format!("check its `command` in {}", tool.origin),
    };
    let cause = one_line(&Redactor::new(config).clean(format!("it {fault}")), 400);
    Ok(Problem { cause, fix })
}

/// `None` if the program prints nothing that looks like a version.
async fn version(
    tool: &Tool,
    mut launch: Launch,
    cancel: &CancellationToken,
) -> Result<Option<String>> {
    for (name, value) in tool.environment()? {
        launch.env(name, value);
    }
    let bounds = within(VERSION_TIMEOUT);
    // Warnings on stderr may hold version numbers of their own.
    let (mut out, mut err) = (Tail::new(4096), Tail::new(4096));
    let keep = |stream, bytes: &[u8]| {
        if stream == Stream::Out {
            &mut out
        } else {
            &mut err
        }
        .push(bytes);
        ControlFlow::Continue(())
    };
    match supervise(launch, b"", bounds, cancel, keep).await? {
        Ending::Exited(0) => Ok(version_in(&out.text())),
        Ending::Exited(_) => bail!("`--version` failed: {}", one_line(&err.text(), 200)),
        _ => bail!("`--version` did not finish"),
    }
}

fn version_in(output: &str) -> Option<String> {
    let words = output
        .lines()
        .rev()
        .flat_map(str::split_whitespace)
        .map(|word| word.trim_start_matches('v'));
    let mut versions =
        words.filter(|word| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.'));
    versions.next().map(|word| one_line(word, 40))
}

fn fix(tool: &Tool) -> String {
    match &tool.kind {
        ToolKind::Agent { cli, .. }
            if tool.unavailable == Some(Unavailable::NotOnPath(cli.name().into())) =>
        {
            format!("{}, or disable it in {}", install(*cli), tool.origin)
        }
        _ => format!(
            "supply what it lacks, or change or disable it in {}",
            tool.origin
        ),
    }
}

pub fn install(cli: AgentCli) -> String {
    let package = match cli {
        AgentCli::Gemini => "@google/gemini-cli",
        AgentCli::Qwen => "@qwen-code/qwen-code",
        AgentCli::Codex => "@openai/codex",
        AgentCli::Claude => "@anthropic-ai/claude-code",
        AgentCli::Opencode => "opencode-ai",
    };
    format!("run `npm install -g {package}`")
}

/// A CLI that finds one of these may bill the key instead of the plan that the user signed in with.
fn overriding_keys(tool: &Tool, cli: AgentCli) -> impl Iterator<Item = Problem> {
    let variables: &[&str] = match cli {
        AgentCli::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        AgentCli::Qwen => &["OPENAI_API_KEY"],
        AgentCli::Codex => &["CODEX_API_KEY", "OPENAI_API_KEY"],
        AgentCli::Claude => &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
        AgentCli::Opencode => &[],
    };
    let own = tool.environment().unwrap_or_default();
    let is_inherited = move |variable: &&&str| {
        std::env::var_os(variable).is_some_and(|key| !key.is_empty())
            && !own.iter().any(|(name, _)| name == **variable)
    };
    variables.iter().filter(is_inherited).map(move |variable| Problem {
        cause: format!("{variable} is set, so {} may bill that key instead of a subscription", cli.name()),
        fix: format!(
            r#"if that is not what you want, unset it, or give the tool "env": {{"{variable}": ""}}"#
        ),
    })
}

fn without_credentials(address: &str) -> String {
    let Ok(url) = reqwest::Url::parse(address) else {
        return String::new();
    };
    format!(
        "{}{}",
        url.origin().ascii_serialization(),
        url.path().trim_end_matches('/')
    )
}
