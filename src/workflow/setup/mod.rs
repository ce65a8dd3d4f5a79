//! What must be settled before a run can start: trust in the project's config, and a first tool.

mod check;
mod new_tool;

use anyhow::Result;
use serde_json::Value;

pub use self::check::{check, open_broken_config};
use crate::call::Workspace;
use crate::config::{Config, add_user_tools};
use crate::model::Root;
use crate::process::blocking;
use crate::run::{Host, PickOne, RunOptions, ask_host};

pub async fn settle(
    host: &dyn Host,
    options: &RunOptions,
    settings: Option<Value>,
    needs_a_tool: bool,
) -> Result<Workspace> {
    let folder = options.folder.clone();
    let root = blocking(move || Root::around(&folder)).await?;
    let load = || {
        // The user may have stored a key since the run began.
        let (root, settings) = (root.clone(), host.settings().or(settings.clone()));
        blocking(move || {
            let config = Config::load(&root, settings.as_ref())?;
            Ok((
                config.tools.is_empty() && !config.dirs.config_file.exists(),
                config,
            ))
        })
    };
    let (mut has_no_config, mut config) = load().await?;
    // `yes` takes recommended answers, and running a project's commands is never recommended.
    let may_ask = host.can_ask() && !options.yes;
    if let Some(untrusted) = &config.untrusted {
        let question = format!(
            "{} wants to run or use this. Approve it?\n{}",
            untrusted.file.display(),
            untrusted.text
        );
        let question = PickOne::new("Trust", question)
            .option(
                false,
                "skip",
                "Go on without it",
                "You will be asked again next time",
            )
            .option(true, "approve", "Approve", "Until this text changes");
        if !may_ask {
            host.warn(&untrusted.to_string());
        } else if ask_host(host, question).await? {
            let root = root.clone();
            blocking(move || config.approve(&root)).await?;
            (has_no_config, config) = load().await?;
        }
    }
    if needs_a_tool && config.usable().next().is_none() {
        let Some(tool) = (if may_ask && has_no_config {
            new_tool::offer_the_first(host, &config, &root).await?
        } else {
            None
        }) else {
            return Err(config.no_tool_error());
        };
        blocking(move || add_user_tools(&config.dirs, &[tool])).await?;
        (_, config) = load().await?;
    }
    config
        .warnings
        .iter()
        .for_each(|warning| host.warn(warning));
    let folder = options.folder.clone();
    blocking(move || Workspace::open(config, root, &folder)).await
}

/// For a pull request, whose own config the checkout may hold. Its review reads the base's.
pub async fn without_the_project(
    options: &RunOptions,
    settings: Option<Value>,
) -> Result<Workspace> {
    let folder = options.folder.clone();
    blocking(move || {
        let root = Root::around(&folder)?;
        let config = Config::load_with(&root, settings.as_ref(), Some(Default::default()))?;
        Workspace::open(config, root, &folder)
    })
    .await
}
