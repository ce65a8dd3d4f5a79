//! What every request shares.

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
    /// The editor's other workspace folders. One becomes readable when the user points at something in it.
    pub other_folders: Vec<PathBuf>,
    /// The reasoning effort, for a tool that has one.
    pub effort: Option<String>,
    /// Replay a conversation even where the tool could resume its own.
    pub no_native: bool,
}

impl RunOptions {
    /// Those of `other_folders` that `patterns` lead into. Blocks.
    pub fn folders_named_by(&self, patterns: &[Pattern]) -> Vec<PathBuf> {
        let paths = patterns.iter().map(|it| self.folder.join(&it.path));
        let paths = Vec::from_iter(paths.map(|path| real_path(&path)));
        let is_named = |folder: &&PathBuf| paths.iter().any(|path| path.starts_with(folder));
        self.other_folders
            .iter()
            .filter(is_named)
            .cloned()
            .collect()
    }

    /// What to tell a user whose `patterns` can name nothing.
    pub fn warning_about(&self, patterns: &[Pattern]) -> Option<&'static str> {
        (Root::is_scratch(&self.folder) && !patterns.is_empty()).then_some(
            "An untitled document is sent alone, so `@` names no file here. Save it in the project first",
        )
    }
}
