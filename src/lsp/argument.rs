//! The one object that every command takes, and the inputs of a workflow that it stands for.

use std::path::PathBuf;

use anyhow::Result;
use ropey::Rope;
use serde::Deserialize;
use tower_lsp_server::gen_lsp_types as lsp;

use super::prompt_file::is_prompt_file;
use super::session::Session;
use super::{position, uri};
use crate::context::{Pattern, Scope};
use crate::model::{ChangeSetId, FilePath, Mode, Root, RunId, Seat, Selection, real_path};
use crate::usage;
use crate::workflow::Inputs;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Argument {
    pub uri: Option<String>,
    workspace: Option<String>,
    range: Option<lsp::Range>,
    task: Option<String>,
    context: Option<Patterns>,
    tools: Option<Vec<Seat>>,
    mode: Option<Mode>,
    rounds: Option<u32>,
    rule: Option<String>,
    agent: Option<String>,
    yes: Option<bool>,
    uncommitted: Option<bool>,
    base: Option<String>,
    commit: Option<String>,
    pub run_id: Option<RunId>,
    pub finding: Option<String>,
    id: Option<ChangeSetId>,
    task_id: Option<String>,
    explore: Option<bool>,
    plan_only: Option<bool>,
    executor: Option<String>,
    review: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`context` must be a string of @patterns")]
enum Patterns {
    Joined(String),
    Listed(Vec<String>),
}

pub fn path_of(uri: &str) -> Result<PathBuf> {
    uri::to_path(uri)
        .map(|path| real_path(&path))
        .ok_or_else(|| usage!("{uri} is not a file on disk; save it in the project first"))
}

pub fn folder(session: &Session, argument: &Argument) -> Result<PathBuf> {
    if let Some(root) = argument.finding.as_deref().and_then(|key| session.board.root_of(key)) {
        return Ok(root.path().to_owned());
    }
    let place = argument.uri.as_deref().or(argument.workspace.as_deref()).map(path_of).transpose()?;
    Ok(session.folder_of(place.as_deref()))
}

pub fn inputs(session: &Session, argument: Argument) -> Result<Inputs> {
    let folder = folder(session, &argument)?;
    let mut context = match argument.context {
        Some(Patterns::Joined(patterns)) => patterns,
        Some(Patterns::Listed(patterns)) => patterns.join(" "),
        None => String::new(),
    };
    let path = argument.uri.as_deref().map(path_of).transpose()?;
    let mut selection = None;
    if let Some(path) = &path {
        let root = Root::around(&folder)?;
        match root.relative(path).filter(|_| !path.is_dir()) {
            Some(rel) => selection = select(session, root.file(rel), argument.range)?,
            None => context = format!("{context} {}", Pattern::naming(&path.to_string_lossy())),
        }
    }
    let task = argument.task.filter(|task| !task.trim().is_empty());
    // Other workspace folders are lent to a tool only when the user points at something outside this one.
    let prompt = selection.as_ref().filter(|selection| is_prompt_file(&selection.file.absolute()));
    let prompt = prompt.map_or("", |selection| &selection.document);
    let patterns = Pattern::in_text(&format!("{context} {prompt} {}", task.as_deref().unwrap_or_default()));
    let is_wanted = |other: &PathBuf| {
        patterns.iter().any(|pattern| real_path(&folder.join(&pattern.path)).starts_with(other))
    };
    let others = session.real_folders();
    Ok(Inputs {
        include_dirs: others
            .into_iter()
            .filter(|other| !folder.starts_with(other) && is_wanted(other))
            .collect(),
        context: context.trim().to_owned(),
        tools: argument.tools.unwrap_or_default(),
        mode: argument.mode,
        rounds: argument.rounds,
        rule: argument.rule,
        agent: argument.agent,
        yes: argument.yes.unwrap_or(false),
        uncommitted: argument.uncommitted.unwrap_or(false),
        base: argument.base,
        commit: argument.commit,
        run: argument.run_id,
        finding: argument.finding,
        change_set: argument.id,
        task_id: argument.task_id,
        explore: argument.explore.unwrap_or(false),
        plan_only: argument.plan_only.unwrap_or(false),
        executor: argument.executor,
        reviewer: argument.review,
        folder,
        task,
        selection,
        path,
        ..Inputs::default()
    })
}

/// The whole file, if `range` is missing or empty.
fn select(session: &Session, file: FilePath, range: Option<lsp::Range>) -> Result<Option<Selection>> {
    let open = session.documents.lock().at(&file.absolute()).map(|document| document.rope.clone());
    let rope = match open {
        Some(rope) => rope,
        None => {
            let scope = Scope::new(&session.config(&file.root)?, &file.root, file.root.path());
            Rope::from_str(&scope.read(&file).map_err(|omission| usage!("{omission}"))?)
        }
    };
    let range = range.map(|range| position::offsets(&rope, range, session.abilities().encoding));
    let range = range.filter(|range| !range.is_empty()).unwrap_or(0..rope.len_bytes());
    Ok(Some(Selection { file, document: rope.to_string().into(), range }))
}
