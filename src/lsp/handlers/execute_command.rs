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
use crate::lsp::run::{ActiveRuns, Invocation, Launcher, RunCommand};
use crate::process::blocking;
use crate::workflow::{EarlierWork, find_report};

#[derive(Clone, Copy)]
enum Command {
    Run(RunCommand),
    Cancel,
    Clear,
    Dismiss,
    Restore,
    ShowReport,
    Answer,
}

const IMMEDIATE: [(&str, Command); 6] = [
    ("moot.cancel", Command::Cancel),
    ("moot.clear", Command::Clear),
    ("moot.dismiss", Command::Dismiss),
    ("moot.restore", Command::Restore),
    ("moot.showReport", Command::ShowReport),
    ("moot.answer", Command::Answer),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    RunCommand::names().chain(IMMEDIATE.map(|(name, _)| name))
}

impl Command {
    fn named(name: &str, argument: &Argument) -> Result<Command> {
        let immediate = IMMEDIATE.iter().find(|(known, _)| *known == name);
        match (RunCommand::named(name).map(Command::Run)).or(immediate.map(|(_, it)| *it)) {
            Some(Command::Restore) if argument.named_findings().is_empty() => {
                Ok(Command::Run(RunCommand::ChooseToRestore))
            }
            Some(command) => Ok(command),
            None => bail!(
                "moot has no command `{name}`; it has {}",
                names().collect::<Vec<_>>().join(", ")
            ),
        }
    }

    fn earlier(self) -> Option<EarlierWork> {
        match self {
            Command::Run(command) => command.earlier(),
            Command::Dismiss => Some(EarlierWork::OpenFinding),
            Command::Restore => Some(EarlierWork::DismissedFinding),
            Command::ShowReport => Some(EarlierWork::Report),
            Command::Cancel | Command::Clear | Command::Answer => None,
        }
    }
}

pub async fn execute(
    editor: &Arc<Editor>,
    launcher: &Launcher,
    runs: &ActiveRuns,
    publisher: &Publisher,
    questions: &QuestionDocuments,
    params: lsp::ExecuteCommandParams,
) -> Result<Option<RunStarted>> {
    let name = params.command.as_str();
    tracing::debug!(command = name, "executing");
    questions.user_gave_command();
    let given = params.arguments.as_deref().and_then(<[Value]>::first);
    let mut argument: Argument = read_argument(name, given)?;
    argument.run_id = argument.run_id.map(|id| runs.id_in_history(id));
    let command = Command::named(name, &argument)?;
    let whole = Invocation {
        argument,
        finding_root: None,
        earlier: command.earlier(),
        snapshot: editor.snapshot(),
    };
    let parts = by_findings(command, &whole, publisher);
    match command {
        Command::Run(command) => {
            let mut first = None;
            for (number, part) in parts.into_iter().enumerate() {
                let words = format!("{name} {} {number}", given.unwrap_or(&Value::Null));
                let words = Some(words).filter(|_| editor.client.capabilities().is_current_plugin);
                first.get_or_insert(launcher.start(command, part, words).await);
            }
            return Ok(first.map(|run_id| RunStarted { run_id }));
        }
        Command::Cancel => match &whole.argument.run_id {
            Some(id) => runs.cancel(id),
            None => runs.cancel_all(),
        },
        Command::Answer => questions.answer(editor, read_argument(name, given)?)?,
        Command::Clear => {
            blocking(move || clear(&whole)).await?;
            publisher.reload();
        }
        Command::Dismiss => {
            blocking(move || parts.iter().try_for_each(dismiss)).await?;
            publisher.reload();
        }
        Command::Restore => {
            blocking(move || parts.iter().try_for_each(restore)).await?;
            publisher.reload();
        }
        Command::ShowReport => show_report(editor.clone(), whole).await?,
    }
    Ok(None)
}

/// One part for each workspace that the named findings lie in. A proof or a debate has one for each finding.
fn by_findings(command: Command, whole: &Invocation, publisher: &Publisher) -> Vec<Invocation> {
    let takes_one = matches!(command, Command::Run(RunCommand::OnOneFinding(_)));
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
    let mut roots = invocation.snapshot.roots()?;
    if let Some(path) = &path {
        roots.retain(|root| path.starts_with(root.path()) || root.path().starts_with(path));
    }
    for root in roots {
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
