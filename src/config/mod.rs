//! The user's tools and settings: read from every layer, merged and checked.

mod add_tools;
mod ccw;
mod cli_files;
mod dirs;
mod endpoint;
mod entry;
mod env_file;
mod format;
mod insert;
mod layers;
mod merged;
mod normalize;
mod program;
mod resolve;
mod secrets;
mod services;
mod source;
mod tool;
mod trust;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

pub use add_tools::{NewTool, add_user_tools};
pub use cli_files::{OPENCODE_FILES, merge_settings, read_settings};
pub use dirs::{Dirs, create_private_dir};
pub use endpoint::{Api, EndpointSettings, KeySource};
pub use format::{Fallback, Isolation, schema, schema_of};
pub use merged::Untrusted;
pub use secrets::{Secrets, glob_from_root};
pub use services::{SERVICES, Service};
pub use tool::{AgentCli, Tool, ToolKind, Unavailable};

use crate::model::Root;
use crate::usage;

#[derive(Debug, Clone)]
pub struct Config {
    /// In order. Those that a file lists are here even if disabled or not installed.
    pub tools: Vec<Tool>,
    pub isolation: Isolation,
    pub fallback: Fallback,
    pub verify: Vec<Verify>,
    /// Secret files that a verify command may see.
    pub verify_secrets: Vec<String>,
    /// Whether a writing agent may run commands.
    pub shell: bool,
    pub secrets: Secrets,
    pub context_tokens: usize,
    pub code_actions: Vec<String>,
    pub limits: Limits,
    pub retention: Retention,
    pub dirs: Dirs,
    /// The files that were read, lowest layer first.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// The part of the project's config that was left out. It is not among the warnings.
    pub untrusted: Option<Untrusted>,
    /// What was read in place of the checkout's `.moot/`.
    pub project: Option<ProjectFiles>,
    pub editor_settings: Option<serde_json::Value>,
}

/// A project's `.moot/`, from elsewhere than the checkout, which may hold a stranger's.
#[derive(Debug, Clone, Default)]
pub struct ProjectFiles {
    pub config: Option<String>,
    /// The name and the text of each file in `rules/`.
    pub rules: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verify {
    /// The command runs only if a changed path matches.
    pub glob: Option<String>,
    pub command: String,
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub file_bytes: u64,
    pub prompt_bytes: u64,
    pub output_bytes: u64,
    pub call: Duration,
    pub silence: Duration,
    pub change_set_files: usize,
    pub concurrent_calls: usize,
    pub review_calls: usize,
    pub function_rounds: usize,
    pub function_bytes: usize,
}

/// A finished call is pruned once it is older than `days`, or not among the newest `calls`.
#[derive(Debug, Clone, Copy)]
pub struct Retention {
    pub days: u32,
    pub calls: u32,
    /// The oldest calls also go while the history is larger than this.
    pub megabytes: u32,
}

impl Config {
    /// Starts no program and opens no connection. Every error is a usage error.
    pub fn load(root: &Root, editor_settings: Option<&serde_json::Value>) -> Result<Config> {
        Config::load_with(root, editor_settings, None)
    }

    /// With a `project`, no file of the checkout has a say.
    pub fn load_with(
        root: &Root,
        editor_settings: Option<&serde_json::Value>,
        project: Option<ProjectFiles>,
    ) -> Result<Config> {
        let _span = tracing::debug_span!("config").entered();
        let layers = layers::read(Dirs::find()?, root, editor_settings, project.as_ref())?;
        let mut config = layers.resolve()?;
        if project.is_none()
            && let Some(untrusted) = cli_files::adopt(&mut config.tools, &config.dirs, root)
        {
            config.untrusted.get_or_insert(untrusted);
        }
        (config.project, config.editor_settings) = (project, editor_settings.cloned());
        Ok(config)
    }

    /// Without any project's layer, and whether or not the user's file exists yet.
    pub fn load_users_own() -> Result<Config> {
        layers::read_users_own(Dirs::find()?)?.resolve()
    }

    /// The tools that are enabled and installed.
    pub fn usable(&self) -> impl Iterator<Item = &Tool> {
        self.tools.iter().filter(|tool| tool.is_usable())
    }

    /// The agent CLIs on `PATH` that the list of tools leaves out.
    pub fn unlisted_clis(&self) -> Vec<&'static str> {
        let is_unlisted = |name: &&str| self.tools.iter().all(|tool| tool.name != *name);
        let names = AgentCli::ALL
            .into_iter()
            .map(AgentCli::name)
            .filter(is_unlisted);
        names
            .filter(|name| program::find(name.as_ref()).is_ok())
            .collect()
    }

    /// The usable tool of this name.
    pub fn tool(&self, name: &str) -> Result<&Tool> {
        let fault = match self.tools.iter().find(|tool| tool.name == name) {
            Some(tool) if !tool.enabled => {
                format!("the tool `{name}` is disabled in {}", tool.origin)
            }
            Some(tool) => match &tool.unavailable {
                Some(reason) => format!("the tool `{name}` cannot be used: {reason}"),
                None => return Ok(tool),
            },
            None if AgentCli::named(name).is_none() => format!("there is no tool `{name}`"),
            None if program::find(name.as_ref()).is_err() => {
                format!("the tool `{name}` is not on PATH")
            }
            None => format!(
                "the tool `{name}` is not in the config's list of tools; `moot init` adds it"
            ),
        };
        let names: Vec<&str> = self.usable().map(|tool| tool.name.as_str()).collect();
        if names.is_empty() {
            return Err(usage!("{fault}. {}", self.how_to_get_a_tool()));
        }
        Err(usage!("{fault}. Choose from: {}", names.join(", ")))
    }

    pub fn no_tool_error(&self) -> anyhow::Error {
        let reasons: Vec<String> = (self.tools.iter())
            .filter(|tool| tool.enabled)
            .filter_map(|tool| Some(format!("{}: {}", tool.name, tool.unavailable.as_ref()?)))
            .collect();
        let fault = match (self.tools.is_empty(), reasons.is_empty()) {
            (true, _) => "no tool is set up".to_owned(),
            (false, true) => "no tool is enabled".to_owned(),
            (false, false) => format!("no tool can be used ({})", reasons.join("; ")),
        };
        usage!("{fault}. {}", self.how_to_get_a_tool())
    }

    fn how_to_get_a_tool(&self) -> String {
        let advice = if self.tools.is_empty() {
            "Install gemini, qwen, codex, claude or opencode, or run `moot init` to use an API or a local model"
        } else {
            "Run `moot doctor` to see how to fix each tool"
        };
        match &self.untrusted {
            Some(untrusted) => format!("{advice}. {untrusted}"),
            None => advice.to_owned(),
        }
    }

    /// Remembers the exact text in `untrusted` as approved for this workspace. Load again to use it.
    pub fn approve(&self, root: &Root) -> Result<()> {
        self.untrusted.as_ref().map_or(Ok(()), |untrusted| {
            trust::approve(&self.dirs, root, &untrusted.text)
        })
    }
}

/// Forgets every approval given in this workspace. Returns whether there was one.
pub fn revoke_approvals(root: &Root) -> Result<bool> {
    trust::revoke(&Dirs::find()?, root)
}
