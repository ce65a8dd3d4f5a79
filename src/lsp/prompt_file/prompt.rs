//! A prompt's text, and the workspace that it would run in.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;

use super::indexes::FileIndexes;
use crate::call::rules::{self, Rule};
use crate::config::Config;
use crate::context::{FileIndex, PromptFile, Scope};
use crate::lsp::editor::{Document, Documents, Snapshot};
use crate::model::{Buffers, Root};

pub fn is_prompt_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("moot"))
}

/// `None` if `uri` is not an open prompt file.
pub fn open_prompt(documents: &Mutex<Documents>, uri: &str) -> Option<Document> {
    documents
        .lock()
        .get(uri)
        .filter(|document| is_prompt_file(&document.path))
        .cloned()
}

pub struct Prompt {
    pub file: PromptFile,
    pub scope: Scope,
    pub(super) config: Config,
    pub(super) index: Arc<FileIndex>,
}

impl Prompt {
    /// Blocks.
    pub fn of(
        snapshot: &Snapshot,
        indexes: &FileIndexes,
        document: &Document,
        buffers: Buffers,
    ) -> Result<Prompt> {
        let mut prompt = Prompt::empty(snapshot, indexes, Some(&document.path))?;
        prompt.file = PromptFile::parse(&document.rope.to_string());
        prompt.scope.buffers = buffers;
        Ok(prompt)
    }

    /// In the workspace of `path`, or else the first. Blocks.
    pub fn empty(
        snapshot: &Snapshot,
        indexes: &FileIndexes,
        path: Option<&Path>,
    ) -> Result<Prompt> {
        let folder = match path {
            Some(path) => snapshot.folders.ready_folder_of(path)?,
            None => snapshot.folders.first_or_an_empty_one()?,
        };
        let root = Root::around(&folder)?;
        let config = snapshot.settings.config(&root)?;
        let mut scope = Scope::new(&config, &root, &folder);
        scope.include_dirs = snapshot.folders.real_paths();
        Ok(Prompt {
            file: PromptFile::parse(""),
            config,
            scope,
            index: indexes.of(&root, snapshot),
        })
    }

    pub(super) fn rules(&self) -> Vec<Rule> {
        rules::list(&self.config, &self.scope.root).unwrap_or_default()
    }
}
