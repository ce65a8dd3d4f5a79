//! One index of file names for each workspace that has needed one.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::context::FileIndex;
use crate::lsp::editor::Snapshot;
use crate::model::Root;

pub struct FileIndexes {
    by_root: Mutex<HashMap<Root, Arc<FileIndex>>>,
    on_change: Arc<dyn Fn() + Send + Sync>,
}

impl FileIndexes {
    /// `on_change` is called when files come or go in any of the workspaces.
    pub fn new(on_change: impl Fn() + Send + Sync + 'static) -> FileIndexes {
        FileIndexes {
            by_root: Mutex::default(),
            on_change: Arc::new(on_change),
        }
    }

    /// A new index displaces those of the workspaces that the editor has left. Blocks.
    pub(super) fn of(&self, root: &Root, snapshot: &Snapshot) -> Arc<FileIndex> {
        if let Some(index) = self.by_root.lock().get(root) {
            return index.clone();
        }
        let in_use = snapshot.open_roots();
        let mut by_root = self.by_root.lock();
        by_root.retain(|known, _| in_use.contains(known));
        let create = || Arc::new(FileIndex::new(root, self.on_change.clone()));
        by_root.entry(root.clone()).or_insert_with(create).clone()
    }
}
