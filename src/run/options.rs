//! What every request shares.

use std::path::{Path, PathBuf};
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
    /// The open folders, or repositories in them, that `patterns` lead to outside the workspace. Blocks.
    pub fn folders_named_by(&self, patterns: &[Pattern]) -> Vec<PathBuf> {
        let own = Root::around(&self.folder);
        let folder_of = |pattern: &Pattern| {
            let path = real_path(&self.folder.join(&pattern.path));
            let is_own = own.as_ref().is_ok_and(|it| path.starts_with(it.path()));
            let is_open = self.open_folders.iter().any(|it| path.starts_with(it));
            let is_top = |it: &&Path| {
                self.open_folders.iter().any(|open| open == it) || Root::is_repository(it)
            };
            let top = path.ancestors().find(is_top).map(Path::to_owned);
            top.filter(|_| is_open && !is_own)
        };
        patterns.iter().filter_map(folder_of).collect()
    }

    /// What to tell a user whose `patterns` can name nothing.
    pub fn warning_about(&self, patterns: &[Pattern]) -> Option<&'static str> {
        (Root::is_scratch(&self.folder) && !patterns.is_empty()).then_some(
            "An untitled document is sent alone, so `@` names no file here. Save it in the project first",
        )
    }
}
