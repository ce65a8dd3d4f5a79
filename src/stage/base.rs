//! What the tool started from in each file, whatever the user has done to it since.

use std::collections::HashMap;
use std::time::SystemTime;

use super::git::Objects;
use super::snapshot::Snapshot;
use super::tree::{Listed, Standing, Tree};
use super::view::{SeenVersion, View};
use super::{files, platform};
use crate::model::{Content, RelPath, Root};

pub struct Base {
    pub root: Root,
    pub tree: Tree,
    /// Only a write call has one.
    pub snapshot: Option<Snapshot>,
    /// For a write call: the commit that each checkout was at, by its prefix.
    pub heads: HashMap<String, String>,
    pub opened: SystemTime,
}

/// The file has changed since the stage opened, and the tool may have seen any version of it.
pub struct Unknown;

impl Base {
    pub fn content(&self, view: &dyn View, path: &RelPath) -> Result<Option<Content>, Unknown> {
        let seen_version = view.seen_version(&self.tree, path.as_str());
        let Some(listed) = self.tree.file(path.as_str()) else {
            return match seen_version {
                SeenVersion::Live if self.tree.ignored_folder_of(path.as_str()).is_some() => {
                    self.unlisted(path)
                }
                SeenVersion::Gone => Err(Unknown),
                _ => Ok(None),
            };
        };
        let copied = self
            .snapshot
            .as_ref()
            .and_then(|snapshot| snapshot.content(listed));
        let in_git = || {
            self.in_git(listed)
                .filter(|_| seen_version == SeenVersion::AsListed)
        };
        copied
            .or_else(|| self.unchanged(path, listed))
            .or_else(in_git)
            .map(Some)
            .ok_or(Unknown)
    }

    fn unchanged(&self, path: &RelPath, listed: &Listed) -> Option<Content> {
        let content = files::read(self.root.path(), path).ok()??;
        // Looked at after reading, so that a save in between shows.
        files::has_stamp(&self.root.join(path), listed.stamp).then_some(content)
    }

    /// Ignored folders are not listed, so only its time tells whether a file in one has changed.
    fn unlisted(&self, path: &RelPath) -> Result<Option<Content>, Unknown> {
        let content = files::read(self.root.path(), path).map_err(|_| Unknown)?;
        match files::inspect(self.root.path(), path) {
            Ok(found)
                if found
                    .as_ref()
                    .is_none_or(|it| platform::changed(it) <= self.opened) =>
            {
                Ok(content)
            }
            _ => Err(Unknown),
        }
    }

    fn in_git(&self, listed: &Listed) -> Option<Content> {
        let checkout = self
            .tree
            .checkout_of(&listed.path)
            .filter(|_| listed.standing == Standing::InGit)?;
        let path = &listed.path[checkout.prefix.len()..];
        let id = checkout.index.blob_id(path)?;
        Some(Content::new(
            Objects::of(&checkout.repository).checked_out(&id, path, listed.size)?,
            listed.kind,
        ))
    }
}
