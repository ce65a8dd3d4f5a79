//! An editor's own undo may take a change back in one file alone. This says what is left.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tower_lsp_server::gen_lsp_types::MessageType;

use super::route::Routing;
use crate::lsp::editor::{Document, Editor, Snapshot};
use crate::model::{ChangeSet, FileChange};
use crate::process::blocking;
use crate::text::{name_some, same_but_for_form};

/// An undo of all the files reaches the server one file at a time.
const SETTLING: Duration = Duration::from_millis(1500);

/// The last change of several files that was applied in this editor.
#[derive(Default)]
pub struct LastChange(Mutex<Option<Watched>>);

struct Watched {
    changes: ChangeSet,
    /// What each document held before the edit.
    texts: Vec<(PathBuf, String)>,
}

impl LastChange {
    pub(super) fn forget(&self) {
        self.0.lock().take();
    }

    pub(super) fn watch(&self, routing: &Routing) {
        let texts = routing
            .edits
            .iter()
            .map(|edit| (edit.path(), edit.old.clone()));
        *self.0.lock() = (routing.applied.changes.files.len() > 1).then(|| Watched {
            changes: routing.applied.changes.clone(),
            texts: texts.collect(),
        });
    }

    /// For each keystroke. Texts of different lengths are told apart at once.
    pub fn notice(&self, editor: &Arc<Editor>, document: &Document) {
        let is_as_before =
            |(path, old): &(PathBuf, String)| *path == document.path && document.rope == **old;
        if let Some(watched) = self
            .0
            .lock()
            .take_if(|it| it.texts.iter().any(is_as_before))
        {
            tokio::spawn(tell_what_is_left(editor.clone(), watched.changes));
        }
    }
}

async fn tell_what_is_left(editor: Arc<Editor>, changes: ChangeSet) {
    tokio::time::sleep(SETTLING).await;
    let snapshot = editor.snapshot();
    let left = blocking(move || {
        let left = changes
            .files
            .iter()
            .filter(|file| has_the_change(&snapshot, &changes, file));
        let left = Vec::from_iter(left.map(|file| &file.path));
        Ok((1..changes.files.len())
            .contains(&left.len())
            .then(|| name_some(left)))
    });
    if let Ok(Some(left)) = left.await {
        let message = format!(
            "The change is only half undone, and is still in {left}. moot's own Undo takes back the rest."
        );
        editor.client.show_message(MessageType::Warning, &message);
    }
}

/// Blocks.
fn has_the_change(snapshot: &Snapshot, changes: &ChangeSet, file: &FileChange) -> bool {
    let path = changes.root.join(&file.path);
    let now = match snapshot.documents.at(&path).filter(|_| path.exists()) {
        Some(document) => Some(document.rope.to_string().into_bytes()),
        None => std::fs::read(&path).ok(),
    };
    match (&file.before, now) {
        (Some(before), Some(now)) => !same_but_for_form(&before.bytes, &now),
        (before, now) => before.is_some() != now.is_some(),
    }
}
