//! What every request shares.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::context::Pattern;
use crate::model::{Root, real_path};

/// This is stored with the run, for resume and repeat, so a new field needs a default.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RunOptions {
    /// The working folder, which decides the workspace.
    pub folder: PathBuf,
    /// Take the recommended answers.
    pub yes: bool,
    /// For each attempt of each call.
    pub timeout: Option<Duration>,
    pub no_fallback: bool,
    /// Further readable folders. Relative ones start at `folder`.
    pub include_dirs: Vec<PathBuf>,
    /// The editor's workspace folders.
    pub open_folders: Vec<PathBuf>,
    /// Those in other workspaces that the user has pointed into. moot reads them, and lets no agent in.
    pub lent_dirs: Vec<PathBuf>,
    /// The reasoning effort, for a tool that has one.
    pub effort: Option<String>,
    /// Replay a conversation even where the tool could resume its own.
    pub no_native: bool,
}

impl RunOptions {
    /// The open folders that `patterns` lead into outside the workspace. Of a folder that only holds
    /// repositories, it is the repository. Blocks.
    pub fn folders_named_by(&self, patterns: &[Pattern]) -> Vec<PathBuf> {
        let own = Root::around(&self.folder);
        let paths = patterns
            .iter()
            .map(|it| real_path(&self.folder.join(&it.path)));
        let outside =
            paths.filter(|path| !own.as_ref().is_ok_and(|it| path.starts_with(it.path())));
        let folder_of = |path: PathBuf| {
            let open =
                (path.ancestors()).find(|it| self.open_folders.iter().any(|open| open == it))?;
            let repository = path
                .ancestors()
                .filter(|it| it.starts_with(open) && Root::is_repository(it));
            Some(repository.last().unwrap_or(open).to_owned())
        };
        // The innermost comes first.
        let folders = BTreeSet::from_iter(outside.filter_map(folder_of));
        folders.into_iter().rev().collect()
    }

    /// What to tell a user whose `patterns` can name nothing.
    pub fn warning_about(&self, patterns: &[Pattern]) -> Option<&'static str> {
        (Root::is_scratch(&self.folder) && !patterns.is_empty()).then_some(
            "An untitled document is sent alone, so `@` names no file here. Save it in the project first",
        )
    }
}
