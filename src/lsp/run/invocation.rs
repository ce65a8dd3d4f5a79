//! A command's argument, with the state that the editor was in when it gave the command.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use indexmap::IndexMap;

use crate::config::{Config, Dirs};
use crate::history::History;
use crate::lsp::editor::Snapshot;
use crate::lsp::protocol::Argument;
use crate::lsp::uri;
use crate::model::Root;
use crate::usage;
use crate::workflow::EarlierWork;

/// Every method blocks.
#[derive(Clone)]
pub struct Invocation {
    pub argument: Argument,
    pub snapshot: Snapshot,
    /// The workspace of the finding that the argument names.
    pub finding_root: Option<Root>,
    /// What the command refers to. `None` if it starts new work.
    pub earlier: Option<EarlierWork>,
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
        Ok(self.folders()?.into_iter().next())
    }

    /// The folders that the command may mean, the likeliest first.
    pub fn folders(&self) -> Result<Vec<PathBuf>> {
        let (argument, folders) = (&self.argument, &self.snapshot.folders);
        if let Some(root) = &self.finding_root {
            return Ok(vec![root.path().to_owned()]);
        }
        if let Some(folder) = self.folder_of_the_run()? {
            return Ok(vec![folder]);
        }
        if let Some(uri) = argument.uris.iter().flatten().chain(&argument.uri).next() {
            return Ok(vec![folders.ready_folder_of(&path_of(uri)?)?]);
        }
        let given = argument.workspace.as_deref().map(path_of).transpose()?;
        let mut given = given.map(|path| folders.folder_of(&path));
        let untitled = given.take_if(|folder| Root::is_scratch(folder));
        let project = Vec::from_iter(given.or_else(|| folders.first()));
        let mut open = Vec::from_iter(untitled.into_iter().chain(project.clone()));
        if argument.any_folder == Some(true) {
            let roots = self.snapshot.open_roots().into_iter();
            let roots = roots.map(|root| root.path().to_owned());
            open.extend(roots.filter(|folder| !Root::is_scratch(folder)));
        }
        open.dedup();
        let used = match self.earlier {
            Some(wanted) if open != project => self.with_earlier_work(wanted, open)?,
            _ => Vec::new(),
        };
        Ok(if used.is_empty() { project } else { used })
    }

    /// Those of the `open` folders that have such work, the one with the newest first.
    fn with_earlier_work(
        &self,
        mut wanted: EarlierWork,
        mut open: Vec<PathBuf>,
    ) -> Result<Vec<PathBuf>> {
        let state = Dirs::find()?.state;
        let Some(history) = History::open_existing(&state)? else {
            return Ok(Vec::new());
        };
        if !self.argument.named_findings().is_empty() {
            // Every workspace has an `F1`, so a name means the one in view or nothing.
            open.truncate(1);
            wanted = EarlierWork::Run;
        }
        let (mut used, mut roots) = (Vec::new(), HashSet::new());
        for folder in open {
            let root = Root::around(&folder).ok();
            let Some(root) = root.filter(|it| roots.insert(it.clone())) else {
                continue;
            };
            match wanted.newest(&history, &state, &root, self.argument.id.as_ref())? {
                Some(_) if wanted.is_listed() && Root::is_scratch(&folder) => {
                    return Ok(vec![folder]);
                }
                Some(time) => used.push((Reverse(time), folder)),
                None => {}
            }
        }
        used.sort();
        if !wanted.is_listed() {
            used.truncate(1);
        }
        Ok(used.into_iter().map(|(_, folder)| folder).collect())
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
        let roots = self.snapshot.roots()?;
        let is_open = |folder: &PathBuf| roots.iter().any(|it| it.path() == folder);
        Ok(folder.filter(|folder| Root::is_scratch(folder) || is_open(folder)))
    }
}

fn path_of(uri: &str) -> Result<PathBuf> {
    uri::to_real_path(uri)
        .ok_or_else(|| usage!("this is not a file on disk. Open the file itself, or paste the text into an untitled one ({uri})"))
}
