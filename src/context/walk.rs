//! Lists a tree a folder at a time, in parallel, and never through a link.
//!
//! The `ignore` crate's own walker hides what it skips, while moot must give a reason for each omission,
//! and without a repository it obeys ignore files above the workspace.

use std::{fs, io};

use super::ignores::Ignores;
use crate::model::{Root, file_name, folders_above};
use crate::process::parallel::map_tree;

/// Paths are relative to the root and joined by `/`; the root itself is "". `.git` is never listed.
pub struct Walker {
    root: Root,
    top: Ignores,
}

pub struct Folder {
    pub path: String,
    /// Sorted by name.
    pub entries: Vec<Entry>,
    /// Why some or all of the entries are missing.
    pub error: Option<io::Error>,
}

pub struct Entry {
    pub path: String,
    pub kind: EntryKind,
    pub ignored: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    Link,
    /// A pipe, socket or device.
    Special,
    /// Its name is not UTF-8, so the entry's path is only a likeness.
    Unnameable,
}

impl Entry {
    pub fn name(&self) -> &str {
        file_name(&self.path)
    }
}

impl Walker {
    pub fn new(root: &Root) -> Walker {
        Walker {
            root: root.clone(),
            top: Ignores::outermost().enter(root, "", |_| true),
        }
    }

    /// Visits `start`, and each folder below it that `descend` accepts, whether ignored or not.
    /// The results come in no order.
    pub fn walk<T: Send>(
        &self,
        start: &str,
        descend: impl Fn(&Entry) -> bool + Sync,
        visit: impl Fn(Folder) -> T + Sync,
    ) -> Vec<T> {
        map_tree(
            (start.to_owned(), self.rules_around(start)),
            |(path, outer), more| {
                let (mut folder, rules) = self.enter(path, outer);
                for entry in &mut folder.entries {
                    entry.ignored = rules.ignores(&entry.path, entry.kind == EntryKind::Folder);
                    if entry.kind == EntryKind::Folder && descend(entry) {
                        more.push((entry.path.clone(), rules.clone()));
                    }
                }
                visit(folder)
            },
        )
    }

    /// Each folder that is not ignored, with the rules for its entries. These are not judged yet.
    ///
    /// It takes one thread. A review waits for git's own walk anyway, and more would only slow that.
    pub(super) fn folders_with_rules(&self) -> Vec<(Folder, Ignores)> {
        let (mut due, mut folders) = (vec![(String::new(), self.top.clone())], Vec::new());
        while let Some((path, outer)) = due.pop() {
            let (folder, rules) = self.enter(path, outer);
            for entry in &folder.entries {
                if entry.kind == EntryKind::Folder && !rules.ignores(&entry.path, true) {
                    due.push((entry.path.clone(), rules.clone()));
                }
            }
            folders.push((folder, rules));
        }
        folders
    }

    fn enter(&self, path: String, outer: Ignores) -> (Folder, Ignores) {
        let mut folder = self.list(path);
        let rules = if folder.path.is_empty() {
            outer
        } else {
            outer.enter(&self.root, &folder.path, |name| folder.has(name))
        };
        folder.entries.retain(|entry| entry.name() != ".git");
        (folder, rules)
    }

    /// The shortest ignored start of `path`, leaving aside `floor` and the folders above it.
    pub(super) fn ignored_part<'a>(
        &self,
        floor: &str,
        path: &'a str,
        is_folder: bool,
    ) -> Option<&'a str> {
        let counts = |part: &str| !part.is_empty() && below(part, floor).is_none() && part != floor;
        let mut rules = self.top.clone();
        for folder in folders_above(path) {
            if counts(folder) && rules.ignores(folder, true) {
                return Some(folder);
            }
            rules = rules.enter(&self.root, folder, |_| true);
        }
        (counts(path) && rules.ignores(path, is_folder)).then_some(path)
    }

    fn rules_around(&self, path: &str) -> Ignores {
        folders_above(path).fold(self.top.clone(), |rules, folder| {
            rules.enter(&self.root, folder, |_| true)
        })
    }

    fn list(&self, path: String) -> Folder {
        let mut entries = Vec::new();
        let listing = fs::read_dir(self.root.path().join(&path)).and_then(|listing| {
            for found in listing {
                entries.extend(entry(&path, &found?));
            }
            Ok(())
        });
        let name_start = if path.is_empty() { 0 } else { path.len() + 1 };
        entries.sort_unstable_by(|a, b| {
            a.path.as_bytes()[name_start..].cmp(&b.path.as_bytes()[name_start..])
        });
        Folder {
            path,
            entries,
            error: listing.err(),
        }
    }
}

impl Folder {
    pub fn has(&self, name: &str) -> bool {
        self.entries
            .binary_search_by(|entry| entry.name().cmp(name))
            .is_ok()
    }
}

/// `None` if it has vanished since it was listed.
fn entry(folder: &str, found: &fs::DirEntry) -> Option<Entry> {
    let (name, kind) = (found.file_name(), found.file_type().ok()?);
    let Some(name) = name.to_str() else {
        let path = join(folder, &name.to_string_lossy());
        return Some(Entry {
            path,
            kind: EntryKind::Unnameable,
            ignored: false,
        });
    };
    let kind = match kind {
        kind if kind.is_file() => EntryKind::File,
        kind if kind.is_dir() => EntryKind::Folder,
        kind if kind.is_symlink() => EntryKind::Link,
        _ => EntryKind::Special,
    };
    Some(Entry {
        path: join(folder, name),
        kind,
        ignored: false,
    })
}

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        [folder, "/", name].concat()
    }
}

/// The rest of `path`, if it lies strictly inside `folder`.
pub(super) fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    if folder.is_empty() {
        return Some(path).filter(|path| !path.is_empty());
    }
    path.strip_prefix(folder)?.strip_prefix('/')
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
