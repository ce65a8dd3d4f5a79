//! Language features for `*.moot` prompt files, and `@` completion in free text.
//!
//! `checks`, `completion` and `hover` work in byte offsets; `requests` and `diagnostics` speak LSP.

mod capabilities;
mod checks;
mod completion;
mod diagnostics;
mod hover;
mod requests;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::Notify;

pub use self::capabilities::{register, static_capabilities};
pub use self::diagnostics::{fixes, keep_checked};
pub use self::requests::{complete, complete_free_text, explain, lenses, links, run_action};
use super::documents::Document;
use super::session::Session;
use crate::call::rules::{self, Rule};
use crate::config::Config;
use crate::context::{FileIndex, PromptFile, Scope};
use crate::model::{Buffers, Root};

#[derive(Default)]
pub struct PromptFiles {
    wake: Arc<Notify>,
    indexes: Mutex<HashMap<Root, Arc<FileIndex>>>,
    checked: Mutex<Vec<Arc<diagnostics::Checked>>>,
}

impl PromptFiles {
    /// Checks the open prompt files again, soon.
    pub fn recheck(&self) {
        self.wake.notify_one();
    }
}

pub fn is_prompt_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("moot"))
}

/// A prompt's text, and the workspace that it would run in.
struct Prompt {
    file: PromptFile,
    config: Config,
    scope: Scope,
    index: Arc<FileIndex>,
}

impl Prompt {
    /// Blocks.
    fn of(session: &Session, document: &Document, buffers: Buffers) -> Result<Prompt> {
        let mut prompt = Prompt::empty(session, Some(&document.path))?;
        prompt.file = PromptFile::parse(&document.rope.to_string());
        prompt.scope.buffers = buffers;
        Ok(prompt)
    }

    /// In the workspace of `path`, or else the first. Blocks.
    fn empty(session: &Session, path: Option<&Path>) -> Result<Prompt> {
        let folder = session.folder_of(path);
        let root = Root::around(&folder)?;
        let config = session.config(&root)?;
        let mut scope = Scope::new(&config, &root, &folder);
        scope.include_dirs = session.real_folders();
        Ok(Prompt { file: PromptFile::parse(""), config, scope, index: index(session, &root) })
    }

    fn rules(&self) -> Vec<Rule> {
        rules::list(&self.config, &self.scope.root).unwrap_or_default()
    }
}

fn index(session: &Session, root: &Root) -> Arc<FileIndex> {
    let PromptFiles { wake, indexes, .. } = &session.prompt_files;
    if let Some(index) = indexes.lock().get(root) {
        return index.clone();
    }
    let (in_use, wake) = (session.roots(), wake.clone());
    let mut indexes = indexes.lock();
    indexes.retain(|known, _| in_use.contains(known));
    let create = || Arc::new(FileIndex::new(root, Arc::new(move || wake.notify_one())));
    indexes.entry(root.clone()).or_insert_with(create).clone()
}
