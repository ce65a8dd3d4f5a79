//! `workspace/executeCommand`: starts a run, or acts at once.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tower_lsp_server::gen_lsp_types as lsp;

use crate::finding::store;
use crate::lsp::editor::{Editor, show_file};
use crate::lsp::protocol::{Argument, Purpose, RunStarted};
use crate::lsp::publisher::Publisher;
use crate::lsp::question::QuestionDocuments;
use crate::lsp::run::{ActiveRuns, FromUntitled, Invocation, Launcher, RunCommand};
use crate::process::blocking;
use crate::workflow::find_report;

const IMMEDIATE: [&str; 6] = [
    "moot.cancel",
    "moot.clear",
    "moot.dismiss",
    "moot.restore",
    "moot.showReport",
    "moot.answer",
];

pub fn names() -> impl Iterator<Item = &'static str> {
    RunCommand::names().chain(IMMEDIATE)
}

pub async fn execute(
    editor: &Arc<Editor>,
    launcher: &Launcher,
    runs: &ActiveRuns,
    publisher: &Publisher,
    questions: &QuestionDocuments,
    params: lsp::ExecuteCommandParams,
) -> Result<Option<RunStarted>> {
    let command = params.command.as_str();
    tracing::debug!(command, "executing");
    questions.user_gave_command();
    let given = params.arguments.as_deref().and_then(<[Value]>::first);
    let mut argument: Argument = read_argument(command, given)?;
    argument.run_id = argument.run_id.map(|id| runs.id_in_history(id));
    let chooses = command == "moot.restore" && argument.named_findings().is_empty();
    let whole = Invocation {
        argument,
        finding_root: None,
        from_untitled: FromUntitled::of(command),
        snapshot: editor.snapshot(),
    };
    let parts = by_findings(command, &whole, publisher);
    if let Some(run_command) =
        RunCommand::named(command).or(chooses.then_some(RunCommand::ChooseToRestore))
    {
        let mut first = None;
        for (number, part) in parts.into_iter().enumerate() {
            let words = format!("{command} {} {number}", given.unwrap_or(&Value::Null));
            let words = Some(words).filter(|_| editor.client.capabilities().is_current_plugin);
            first.get_or_insert(launcher.start(run_command, part, words).await);
        }
        return Ok(first.map(|run_id| RunStarted { run_id }));
    }
    match command {
        "moot.cancel" => match &whole.argument.run_id {
            Some(id) => runs.cancel(id),
            None => runs.cancel_all(),
        },
        "moot.answer" => questions.answer(editor, read_argument(command, given)?)?,
        "moot.clear" => {
            blocking(move || clear(&whole)).await?;
            publisher.reload();
        }
        "moot.dismiss" => {
            blocking(move || parts.iter().try_for_each(dismiss)).await?;
            publisher.reload();
        }
        "moot.restore" => {
            blocking(move || parts.iter().try_for_each(restore)).await?;
            publisher.reload();
        }
        "moot.showReport" => show_report(editor.clone(), whole).await?,
        _ => bail!(
            "moot has no command `{command}`; it has {}",
            names().collect::<Vec<_>>().join(", ")
        ),
    }
    Ok(None)
}

/// One part for each workspace that the named findings lie in. A proof or a debate has one for each finding.
fn by_findings(command: &str, whole: &Invocation, publisher: &Publisher) -> Vec<Invocation> {
    let takes_one = matches!(command, "moot.proveFinding" | "moot.debateFinding");
    let mut groups = IndexMap::<_, Vec<String>>::new();
    for key in whole.argument.named_findings() {
        let group = (
            publisher.findings().root_of(&key),
            takes_one.then(|| key.clone()),
        );
        groups.entry(group).or_default().push(key);
    }
    if groups.is_empty() {
        return vec![whole.clone()];
    }
    let part = |((root, _), keys)| {
        let mut part = whole.clone();
        (
            part.finding_root,
            part.argument.finding,
            part.argument.findings,
        ) = (root, None, Some(keys));
        part
    };
    groups.into_iter().map(part).collect()
}

fn read_argument<T: DeserializeOwned + Default>(command: &str, given: Option<&Value>) -> Result<T> {
    match given {
        None | Some(Value::Null) => Ok(T::default()),
        // Lua has no way to tell an empty object from an empty list.
        Some(Value::Array(items)) if items.is_empty() => Ok(T::default()),
        Some(given) => {
            T::deserialize(given).with_context(|| format!("the argument of {command} is wrong"))
        }
    }
}

/// Blocks.
fn clear(invocation: &Invocation) -> Result<()> {
    let path = invocation.path()?;
    for root in invocation.snapshot.roots() {
        let config = invocation.snapshot.settings.config(&root)?;
        store::clear(
            &config,
            &root,
            path.as_deref().unwrap_or(root.path()),
            |it| !it.dismissed,
        )?;
    }
    Ok(())
}

/// Blocks.
fn dismiss(invocation: &Invocation) -> Result<()> {
    let Invocation { argument, .. } = invocation;
    let names = argument.named_findings();
    ensure!(!names.is_empty(), "moot.dismiss needs `finding`");
    let (root, config) = invocation.workspace()?;
    store::dismiss(&config, &root, &names, argument.reason.as_deref()).map(drop)
}

/// Blocks.
fn restore(invocation: &Invocation) -> Result<()> {
    let (root, config) = invocation.workspace()?;
    store::restore(&config, &root, &invocation.argument.named_findings()).map(drop)
}

async fn show_report(editor: Arc<Editor>, invocation: Invocation) -> Result<()> {
    let path = blocking(move || {
        let (root, config) = invocation.workspace()?;
        find_report(
            &config.dirs.state,
            &root,
            invocation.argument.run_id.as_ref(),
        )
    });
    let path = path.await?;
    tokio::spawn(async move { show_file(&editor, None, "Report", &path, Purpose::Read).await });
    Ok(())
}
