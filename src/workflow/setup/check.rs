//! An editor's Check Setup: what the server really uses, and a choice for each way to improve it.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::new_tool::{self, Kind};
use crate::config::{Config, Dirs, KeySource, NewTool, Tool, ToolKind, add_user_tools};
use crate::model::{Fault, Root};
use crate::process::blocking;
use crate::run::{Choice, Host, PickOne, Report, Run};
use crate::workflow::health::Health;

enum Next {
    Done,
    Add(Kind),
    /// The variable, and the tool that reads it.
    Key(String, String),
    Edit,
    Again,
}

/// Returns the last word on the set-up.
pub async fn check(run: &Run) -> Result<String> {
    let mut config = run.config().clone();
    loop {
        let gathered = Health::gather(config.clone(), run.root().clone(), run.cancel());
        let health = run.step("Check the tools", gathered).await?;
        let markdown = health.markdown(config.editor_settings.is_some());
        run.show(Report::new("Setup", markdown)).await?;
        if run.yes() {
            return Ok(health.headline());
        }
        let step = async {
            let added = match run.ask_afresh(question(run, &config, &health)).await? {
                Next::Done => return Ok(None),
                Next::Add(kind) => new_tool::ask_for(run.host(), &config, run.root(), kind).await?,
                Next::Key(variable, tool) => new_tool::store_key(run.host(), &variable, &tool)
                    .await
                    .map(|()| None)?,
                Next::Edit => {
                    return run
                        .host()
                        .edit(&config.dirs.config_file)
                        .await
                        .map(|()| None);
                }
                Next::Again => None,
            };
            reload(run, config.clone(), added).await.map(Some)
        };
        match run.cancel().run_until_cancelled(step).await {
            Some(Ok(Some(reloaded))) => config = reloaded,
            Some(Err(error)) if Fault::of(&error) == Fault::Usage => {
                run.warn(&format!("{error:#}"))
            }
            Some(Err(error)) if Fault::of(&error) == Fault::Failed => return Err(error),
            _ => return Ok(health.headline()),
        }
    }
}

fn question(run: &Run, config: &Config, health: &Health) -> PickOne<Next> {
    let key = |tool: &Tool| match &tool.kind {
        ToolKind::Endpoint(endpoint) if run.host().stores_keys() => match &endpoint.key {
            Some(KeySource::Env(variable)) if tool.enabled && !tool.is_usable() => {
                let (id, label) = (
                    format!("key {}", tool.name),
                    format!("Enter the key for {}", tool.name),
                );
                let choice = Choice::new(id, label, "It goes into the editor's secret storage");
                Some((Next::Key(variable.clone(), tool.name.clone()), choice))
            }
            _ => None,
        },
        _ => None,
    };
    let has_a_file = config.files.contains(&config.dirs.config_file);
    PickOne::new("Setup", format!("{} What next?", health.headline()))
        .options(config.tools.iter().filter_map(key))
        .options(new_tool::kinds().map(|(kind, choice)| (Next::Add(kind), choice)))
        .option(
            Next::Edit,
            "edit",
            "Open the config file",
            &health.user_config,
        )
        .option(
            Next::Again,
            "again",
            "Check again",
            "After you have installed or changed something",
        )
        .option(Next::Done, "done", "Done", "Leave it as it is")
        .only(|next| has_a_file || !matches!(next, Next::Edit))
        .recommending(|next| health.is_ready() && matches!(next, Next::Done))
}

async fn reload(run: &Run, config: Arc<Config>, added: Option<NewTool>) -> Result<Arc<Config>> {
    let (root, settings) = (run.root().clone(), run.host().settings());
    let name = added.as_ref().map(|tool| tool.name().to_owned());
    let reloaded = blocking(move || {
        if let Some(tool) = added {
            // A list of tools turns off the search of `PATH`, so it must have those that were found.
            let own = Config::load_users_own()?;
            let found = own.usable().map(|it| NewTool::Existing {
                name: it.name.clone(),
            });
            add_user_tools(&config.dirs, &Vec::from_iter(found.chain([tool])))?;
        }
        Config::load(&root, settings.as_ref())
    });
    let reloaded = reloaded.await?;
    if let Some(name) = name.filter(|name| reloaded.tools.iter().all(|it| it.name != *name)) {
        run.warn(&format!(
            "{name} is in your config file now, but the editor's settings or the project list their own `tools`. Add \"{name}\": {{}} there"
        ));
    }
    Ok(reloaded.into())
}

/// Nothing can be checked until the config loads, so the step is to mend it.
pub async fn open_broken_config(host: &dyn Host, folder: PathBuf) -> Result<()> {
    let broken = blocking(move || {
        let root = Root::around(&folder)?;
        let file = match Config::load_users_own() {
            Err(_) => Dirs::find()?.config_file,
            // The fault is in the editor's settings.
            Ok(_) if Config::load(&root, None).is_ok() => return Ok(None),
            Ok(_) => root.path().join(".moot").join("config.json"),
        };
        Ok(Some(file).filter(|it| it.is_file()))
    });
    match broken.await? {
        Some(file) => host.edit(&file).await,
        None => Ok(()),
    }
}
