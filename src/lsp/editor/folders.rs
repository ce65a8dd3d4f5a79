//! The editor's workspace folders.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::config::create_private_dir;
use crate::lsp::{untitled, uri};
use crate::model::{Root, real_path};

#[derive(Clone, Default)]
pub struct Folders(Vec<Folder>);

#[derive(Clone)]
pub struct Folder {
    /// As the editor spells it.
    given: PathBuf,
    real: PathBuf,
}

impl Folder {
    /// `None` if it is not on disk. Blocks.
    pub fn resolve(uri: &str) -> Option<Folder> {
        uri::to_path(uri).map(|given| Folder {
            real: real_path(&given),
            given,
        })
    }
}

impl Folders {
    pub fn add(&mut self, folder: Folder) {
        self.0.retain(|known| known.given != folder.given);
        self.0.push(folder);
    }

    pub fn remove(&mut self, uri: &str) {
        let given = uri::to_path(uri);
        self.0
            .retain(|folder| Some(&folder.given) != given.as_ref());
    }

    pub fn real_paths(&self) -> Vec<PathBuf> {
        self.0.iter().map(|folder| folder.real.clone()).collect()
    }

    /// The server's own working folder never stands in for it, since that may be the user's home.
    pub fn first(&self) -> Option<PathBuf> {
        self.0.first().map(|folder| folder.real.clone())
    }

    /// For what needs the config and no project. Blocks.
    pub fn first_or_an_empty_one(&self) -> Result<PathBuf> {
        if let Some(first) = self.first() {
            return Ok(first);
        }
        let nothing = uri::to_path("untitled:").context("cannot find your home folder")?;
        self.ready_folder_of(&nothing)
    }

    /// [`Folders::folder_of`], made if it is an untitled document's. Blocks.
    pub fn ready_folder_of(&self, path: &Path) -> Result<PathBuf> {
        let folder = self.folder_of(path);
        if Root::is_scratch(&folder) && !folder.exists() {
            untitled::prune();
            create_private_dir(&folder)
                .with_context(|| format!("cannot make {}", folder.display()))?;
        }
        Ok(folder)
    }

    /// For a real `path`: its workspace folder, or a repository nested in that. Blocks.
    pub fn folder_of(&self, path: &Path) -> PathBuf {
        let is_top = |folder: &&Path| {
            self.0.iter().any(|known| known.real == *folder)
                || Root::is_scratch(folder)
                || Root::is_repository(folder)
        };
        path.ancestors()
            .find(is_top)
            .or_else(|| path.ancestors().find(|folder| folder.is_dir()))
            .unwrap_or(path)
            .to_owned()
    }

    /// A real path, spelled as the editor spells the folder that holds it.
    pub fn uri_of(&self, path: &Path) -> String {
        let respelled = self
            .0
            .iter()
            .find_map(|folder| Some(folder.given.join(path.strip_prefix(&folder.real).ok()?)));
        uri::from_path(respelled.as_deref().unwrap_or(path))
    }
}
