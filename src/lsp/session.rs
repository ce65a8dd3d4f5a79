//! The server's state. Each part has its own lock, and none is held across an await.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::abilities::Abilities;
use super::board::Board;
use super::client::Client;
use super::documents::Documents;
use super::edit::Trails;
use super::prompt_file::PromptFiles;
use super::sheet::Sheets;
use super::unsaved::unsaved;
use super::uri;
use crate::config::Config;
use crate::model::{Buffers, Root, RunId, real_path};

pub struct Session {
    pub client: Client,
    pub abilities: OnceLock<Abilities>,
    pub settings: Mutex<Option<Value>>,
    pub folders: Mutex<Vec<Folder>>,
    pub documents: Mutex<Documents>,
    pub board: Board,
    pub sheets: Sheets,
    pub prompt_files: PromptFiles,
    pub trails: Trails,
    pub runs: Mutex<HashMap<RunId, Running>>,
    /// For the id that `moot.resume` returned, the id under which the history has that run.
    pub resumed: Mutex<HashMap<RunId, RunId>>,
    /// Each run holds a receiver until its last message is sent.
    pub unfinished: watch::Sender<()>,
}

pub struct Folder {
    /// As the editor spells it.
    pub given: PathBuf,
    pub real: PathBuf,
}

pub struct Running {
    pub title: String,
    pub cancel: CancellationToken,
}

/// How long runs get to stop their tools and record their end, when the editor leaves.
const GRACE: Duration = Duration::from_secs(3);

impl Session {
    pub fn new(client: Client) -> Session {
        Session {
            client,
            abilities: OnceLock::new(),
            settings: Mutex::default(),
            folders: Mutex::default(),
            documents: Mutex::default(),
            board: Board::default(),
            sheets: Sheets::default(),
            prompt_files: PromptFiles::default(),
            trails: Trails::default(),
            runs: Mutex::default(),
            resumed: Mutex::default(),
            unfinished: watch::Sender::default(),
        }
    }

    pub fn abilities(&self) -> &Abilities {
        self.abilities.get_or_init(Abilities::default)
    }

    /// With the editor's settings. Blocks.
    pub fn config(&self, root: &Root) -> anyhow::Result<Config> {
        let settings = self.settings.lock().clone();
        Config::load(root, settings.as_ref())
    }

    pub fn real_folders(&self) -> Vec<PathBuf> {
        self.folders.lock().iter().map(|folder| folder.real.clone()).collect()
    }

    pub fn add_folder(&self, uri: &str) {
        self.remove_folder(uri);
        self.folders.lock().extend(uri::to_path(uri).map(|given| Folder { real: real_path(&given), given }));
    }

    pub fn remove_folder(&self, uri: &str) {
        let given = uri::to_path(uri);
        self.folders.lock().retain(|folder| Some(&folder.given) != given.as_ref());
    }

    /// The working folder for a real `path`: its workspace folder, or a repository nested in that.
    /// With no path, the first workspace folder.
    pub fn folder_of(&self, path: Option<&Path>) -> PathBuf {
        let folders = self.real_folders();
        let Some(path) = path else {
            return folders.into_iter().next().or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        };
        let is_top =
            |folder: &&Path| folders.iter().any(|known| known == folder) || Root::is_repository(folder);
        path.ancestors()
            .find(is_top)
            .or_else(|| path.ancestors().find(|folder| folder.is_dir()))
            .unwrap_or(path)
            .to_owned()
    }

    /// The workspaces of all folders and open documents. Blocks.
    pub fn roots(&self) -> Vec<Root> {
        let mut paths = self.real_folders();
        paths.extend(self.documents.lock().iter().map(|document| document.path.clone()));
        let mut roots: Vec<_> =
            paths.iter().filter_map(|path| Root::around(&self.folder_of(Some(path))).ok()).collect();
        roots.sort();
        roots.dedup();
        roots
    }

    /// A real path as the editor would spell it. Takes the lock on the documents.
    pub fn uri_of(&self, path: &Path) -> String {
        if let Some(document) = self.documents.lock().at(path) {
            return document.uri.clone();
        }
        let folders = self.folders.lock();
        let respelled =
            folders.iter().find_map(|folder| Some(folder.given.join(path.strip_prefix(&folder.real).ok()?)));
        uri::from_path(respelled.as_deref().unwrap_or(path))
    }

    pub async fn buffers(&self) -> Buffers {
        let open = self
            .documents
            .lock()
            .iter()
            .map(|document| (document.path.clone(), document.rope.clone()))
            .collect();
        tokio::task::spawn_blocking(move || unsaved(open)).await.unwrap_or_default()
    }

    /// Cancels that run, or with `None` every run.
    pub fn cancel(&self, run: Option<&RunId>) {
        let runs = self.runs.lock();
        runs.iter()
            .filter(|(id, _)| run.is_none_or(|run| run == *id))
            .for_each(|(_, run)| run.cancel.cancel());
    }

    pub async fn stop_runs(&self) {
        self.cancel(None);
        _ = tokio::time::timeout(GRACE, self.unfinished.closed()).await;
    }
}
