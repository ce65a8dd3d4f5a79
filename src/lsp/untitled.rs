//! An untitled document is an unsaved file, alone in a scratch workspace. So no other file goes with it.
//!
//! Editors use `Untitled-1` over and over. Each such document gets a workspace of its own, or it would
//! inherit the findings, dismissals, conversations and changes of the last.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use parking_lot::Mutex;
use ropey::Rope;

use crate::config::Dirs;
use crate::model::{Root, real_path};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

struct Scratch {
    file: PathBuf,
    /// VS Code closes and opens a document when its language changes. With this text, it is the same one.
    closed_with: Option<Rope>,
}

/// By the path in the URI.
static SCRATCHES: Mutex<BTreeMap<String, Scratch>> = Mutex::new(BTreeMap::new());

static FOLDER: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| Some(real_path(&Dirs::find().ok()?.state).join("untitled")));

pub fn path_of(path_in_uri: &str) -> Option<PathBuf> {
    let folder = FOLDER.as_ref()?;
    let new = || {
        let name = path_in_uri.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = name.replace(|c: char| !c.is_alphanumeric() && !"-_. ".contains(c), "_");
        let name = name[..name.floor_char_boundary(100)].trim_end_matches(['.', ' ']);
        let workspace = folder.join(format!("{}{:016x}", Root::SCRATCH, fastrand::u64(..)));
        Scratch {
            file: workspace.join(if name.is_empty() { "Untitled" } else { name }),
            closed_with: None,
        }
    };
    let mut scratches = SCRATCHES.lock();
    let scratch = scratches.entry(path_in_uri.to_owned()).or_insert_with(new);
    Some(scratch.file.clone())
}

/// `path` is that of any document.
pub fn closed(path: &Path, text: &Rope) {
    if let Some(scratch) = SCRATCHES.lock().values_mut().find(|it| it.file == path) {
        scratch.closed_with = Some(text.clone());
    }
}

/// Call this before a document opens at `path`. If it is a new untitled one, its URI then leads elsewhere.
pub fn opening(path: &Path, text: &Rope) {
    // VS Code empties a document that is closed unsaved, and a new one is empty too.
    let is_the_same = |old: Rope| old == *text && !text.chars().all(char::is_whitespace);
    SCRATCHES
        .lock()
        .retain(|_, it| it.file != path || it.closed_with.take().is_none_or(is_the_same));
}

/// What to say if a run has left files in a scratch workspace, where nobody would look. Blocks.
pub fn note_on_files_in(folder: &Path) -> Option<String> {
    let has_files = Root::is_scratch(folder) && folder.read_dir().ok()?.next().is_some();
    has_files.then(|| {
        format!(
            "An untitled document belongs to no project, so the files made for it are in {}",
            folder.display()
        )
    })
}

/// Removes the scratch workspaces that are empty and old. One that is still in use is made again. Blocks.
pub fn prune() {
    let entries = FOLDER.iter().flat_map(|folder| folder.read_dir());
    for entry in entries.flatten().flatten() {
        let modified = entry.metadata().and_then(|it| it.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            _ = std::fs::remove_dir(entry.path());
        }
    }
}
