//! A command's argument, with the state that the editor was in when it gave the command.

use std::path::{Path, PathBuf};

use anyhow::Result;
use indexmap::IndexMap;
use jiff::Timestamp;

use crate::config::{Config, Dirs};
use crate::history::History;
use crate::lsp::editor::Snapshot;
use crate::lsp::protocol::Argument;
use crate::lsp::uri;
use crate::model::Root;
use crate::usage;

/// Every method blocks.
#[derive(Clone)]
pub struct Invocation {
    pub argument: Argument,
    pub snapshot: Snapshot,
    /// The workspace of the finding that the argument names.
    pub finding_root: Option<Root>,
    pub from_untitled: FromUntitled,
}

/// Which workspace a command means when `workspace` is an untitled document.
#[derive(Clone, Copy)]
pub enum FromUntitled {
    /// It starts new work.
    Project,
    /// That of the latest run, which may be the one on the document or the project's.
    Latest,
    /// It acts on a finding or a change, so the project is meant only if the document has had no run.
    Own,
}

impl FromUntitled {
    pub fn of(command: &str) -> FromUntitled {
        match command.trim_start_matches("moot.") {
            "followUp" | "repeat" | "resume" | "showReport" => FromUntitled::Latest,
            "apply" | "undo" | "dismiss" | "dismissWithReason" | "restore" | "fixFinding"
            | "debateFinding" | "proveFinding" => FromUntitled::Own,
            _ => FromUntitled::Project,
        }
    }
}

impl Invocation {
    /// The real path of `uri`.
    pub fn path(&self) -> Result<Option<PathBuf>> {
        self.argument.uri.as_deref().map(path_of).transpose()
    }

    /// The real paths of `uris`.
    pub fn picked(&self) -> Result<Vec<PathBuf>> {
        self.argument
            .uris
            .iter()
            .flatten()
            .map(|uri| path_of(uri))
            .collect()
    }

    pub fn working_folder(&self) -> Result<PathBuf> {
        self.folder_if_any()?.ok_or_else(|| {
            usage!("no folder is open, so moot does not know what to work on. Open a folder, or select some text")
        })
    }

    pub fn folder_if_any(&self) -> Result<Option<PathBuf>> {
        if let Some(root) = &self.finding_root {
            return Ok(Some(root.path().to_owned()));
        }
        if let Some(folder) = self.folder_of_the_run()? {
            return Ok(Some(folder));
        }
        let folders = &self.snapshot.folders;
        if let Some(path) = self.picked()?.into_iter().next().or(self.path()?) {
            return folders.ready_folder_of(&path).map(Some);
        }
        let Some(path) = self
            .argument
            .workspace
            .as_deref()
            .map(path_of)
            .transpose()?
        else {
            return Ok(folders.first());
        };
        let folder = folders.folder_of(&path);
        if !Root::is_scratch(&folder) {
            return Ok(Some(folder));
        }
        let (own, project) = (last_run_in(&folder)?, folders.first());
        let means_its_own = match (self.from_untitled, &project) {
            (FromUntitled::Project, _) => false,
            (FromUntitled::Latest, Some(project)) => own > last_run_in(project)?,
            _ => own.is_some(),
        };
        Ok(if means_its_own { Some(folder) } else { project })
    }

    pub fn workspace(&self) -> Result<(Root, Config)> {
        let root = Root::around(&self.working_folder()?)?;
        let config = self.snapshot.settings.config(&root)?;
        Ok((root, config))
    }

    /// One for each workspace that `uris` lie in.
    pub fn by_workspace(self) -> Result<Vec<Invocation>> {
        let mut groups = IndexMap::<Root, Vec<String>>::new();
        for (path, uri) in self
            .picked()?
            .iter()
            .zip(self.argument.uris.iter().flatten())
        {
            let root = Root::around(&self.snapshot.folders.ready_folder_of(path)?)?;
            groups.entry(root).or_default().push(uri.clone());
        }
        if groups.len() < 2 {
            return Ok(vec![self]);
        }
        let narrowed = |uris| {
            let mut invocation = self.clone();
            invocation.argument.uris = Some(uris);
            invocation
        };
        Ok(groups.into_values().map(narrowed).collect())
    }

    /// The editor may list the runs of several workspaces together. A run elsewhere is not its to touch.
    fn folder_of_the_run(&self) -> Result<Option<PathBuf>> {
        let Some(id) = &self.argument.run_id else {
            return Ok(None);
        };
        let history = History::open_existing(&Dirs::find()?.state)?;
        let folder = history
            .map(|it| it.folder_of_run(id))
            .transpose()?
            .flatten();
        let is_open = |folder: &PathBuf| self.snapshot.roots().iter().any(|it| it.path() == folder);
        Ok(folder.filter(|folder| Root::is_scratch(folder) || is_open(folder)))
    }
}

fn last_run_in(folder: &Path) -> Result<Option<Timestamp>> {
    let history = History::open_existing(&Dirs::find()?.state)?;
    let (Some(history), Ok(root)) = (history, Root::around(folder)) else {
        return Ok(None);
    };
    let last = history.runs(&root, 1, |_| true)?.pop();
    Ok(last.map(|run| run.started_at))
}

fn path_of(uri: &str) -> Result<PathBuf> {
    uri::to_real_path(uri)
        .ok_or_else(|| usage!("{uri} is not a file on disk; save it in the project first"))
}
