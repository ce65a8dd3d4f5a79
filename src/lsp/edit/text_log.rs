//! Every text that a document goes through while an edit is on its way to it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use ropey::Rope;
use tokio::sync::watch;

use super::half_undone::LastChange;
use crate::lsp::editor::Document;

#[derive(Default)]
pub struct TextLog {
    pub last_change: LastChange,
    state: Mutex<State>,
    grown: watch::Sender<()>,
    turn: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    recorded: HashMap<PathBuf, Vec<Rope>>,
    last_changed: PathBuf,
}

impl TextLog {
    pub fn opened(&self, document: &Document) {
        if let Some(texts) = self.state.lock().recorded.get_mut(&document.path) {
            texts.push(document.rope.clone());
            self.grown.send_replace(());
        }
    }

    pub fn changed(&self, document: &Document) {
        self.state.lock().last_changed.clone_from(&document.path);
        self.opened(document);
    }

    pub(super) fn last_changed(&self) -> PathBuf {
        self.state.lock().last_changed.clone()
    }

    /// One change set lands at a time.
    pub(super) async fn turn(&self) -> tokio::sync::MutexGuard<'_, ()> {
        self.turn.lock().await
    }

    pub(super) fn record(&self, paths: impl Iterator<Item = PathBuf>) -> Recording<'_> {
        self.state.lock().recorded = paths.map(|path| (path, Vec::new())).collect();
        Recording {
            log: self,
            grown: self.grown.subscribe(),
        }
    }
}

pub(super) struct Recording<'a> {
    log: &'a TextLog,
    grown: watch::Receiver<()>,
}

impl Recording<'_> {
    pub fn texts(&self, path: &Path) -> Vec<Rope> {
        self.log
            .state
            .lock()
            .recorded
            .get(path)
            .cloned()
            .unwrap_or_default()
    }

    pub async fn grown(&mut self) {
        _ = self.grown.changed().await;
    }
}

impl Drop for Recording<'_> {
    fn drop(&mut self) {
        self.log.state.lock().recorded.clear();
    }
}
