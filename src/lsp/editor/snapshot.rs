//! The editor's state at one moment, for work that runs beside the handlers.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::capabilities::Capabilities;
use super::documents::Documents;
use super::folders::Folders;
use super::settings::Settings;
use super::unsaved::unsaved;
use crate::config::Dirs;
use crate::history::History;
use crate::model::{Buffers, Root};

#[derive(Clone)]
pub struct Snapshot {
    pub capabilities: Capabilities,
    pub documents: Documents,
    pub folders: Folders,
    pub settings: Settings,
}

impl Snapshot {
    /// The workspaces of all folders and open documents. Blocks.
    pub fn open_roots(&self) -> Vec<Root> {
        self.roots_and_those_of(Vec::new())
    }

    /// Also the repositories inside the folders that have runs or findings on record. Blocks.
    pub fn roots(&self) -> Result<Vec<Root>> {
        let mut nested = Vec::new();
        if let Some(history) = History::open_existing(&Dirs::find()?.state)? {
            for folder in self.folders.real_paths() {
                nested.extend(history.workspaces_in(&folder)?);
            }
        }
        nested.retain(|it| Root::is_repository(it));
        Ok(self.roots_and_those_of(nested))
    }

    fn roots_and_those_of(&self, mut paths: Vec<PathBuf>) -> Vec<Root> {
        paths.extend(self.folders.real_paths());
        paths.extend(self.documents.iter().map(|document| document.path.clone()));
        let mut roots: Vec<_> = paths
            .iter()
            .filter_map(|path| Root::around(&self.folders.folder_of(path)).ok())
            .collect();
        roots.sort();
        roots.dedup();
        roots
    }

    /// A real path as the editor would spell it.
    pub fn uri_of(&self, path: &Path) -> String {
        self.documents.at(path).map_or_else(
            || self.folders.uri_of(path),
            |document| document.uri.clone(),
        )
    }

    /// Blocks.
    pub fn unsaved(&self) -> Buffers {
        unsaved(self.documents.iter())
    }
}
