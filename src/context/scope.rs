//! What a call may look at, and what its files are called.

use std::borrow::Cow;
use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;

use super::omission::{Omission, Reason};
use crate::config::{Config, Secrets};
use crate::model::{Buffers, FilePath, RelPath, Root, real_path, slashed};

#[derive(Clone)]
pub struct Scope {
    pub root: Root,
    /// Absolute, with links resolved.
    pub cwd: PathBuf,
    /// Further readable folders. Relative ones start at `cwd`.
    pub include_dirs: Vec<PathBuf>,
    /// Real paths of folders in the editor's other workspaces. moot reads them, and lets no agent in.
    pub lent_dirs: Vec<PathBuf>,
    pub buffers: Buffers,
    pub secrets: Secrets,
    pub other_secrets: OtherSecrets,
    pub file_bytes: u64,
}

/// What the config of each further workspace calls secret, read when it is first needed.
#[derive(Clone, Default)]
pub struct OtherSecrets(Arc<Mutex<HashMap<Root, Secrets>>>);

impl OtherSecrets {
    fn of(&self, root: &Root) -> Result<Secrets> {
        Ok(match self.0.lock().entry(root.clone()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(Config::load(root, None)?.secrets).clone(),
        })
    }
}

/// A file or folder that the scope allows.
#[derive(Debug, Clone)]
pub(super) struct Place {
    pub root: Root,
    /// Relative to `root`, and empty for the root itself.
    pub path: String,
    /// The folder that the user chose to work in. Being ignored does not hide what is in it.
    pub floor: String,
}

impl Scope {
    pub fn new(config: &Config, root: &Root, cwd: &Path) -> Scope {
        Scope {
            cwd: real_path(&root.path().join(cwd)),
            ..Scope::in_its_root(config, root)
        }
    }

    pub fn in_its_root(config: &Config, root: &Root) -> Scope {
        Scope {
            root: root.clone(),
            cwd: root.path().to_owned(),
            include_dirs: Vec::new(),
            lent_dirs: Vec::new(),
            buffers: Buffers::default(),
            secrets: config.secrets.clone(),
            other_secrets: OtherSecrets::default(),
            file_bytes: config.limits.file_bytes,
        }
    }

    /// The file that a model means by a path from its prompt, if the scope allows it. It need not exist.
    pub fn locate(&self, path: &str) -> Option<FilePath> {
        let tries =
            [self.root.path(), &self.cwd].map(|base| self.place(&real_path(&base.join(path))));
        let files: Vec<FilePath> = tries
            .into_iter()
            .filter_map(|place| place?.file())
            .collect();
        files
            .iter()
            .find(|file| self.exists(&file.absolute()))
            .or(files.first())
            .cloned()
    }

    /// What a prompt calls a file: its path from the workspace's top, or its absolute path.
    pub fn label<'a>(&self, root: &Root, path: &'a str) -> Cow<'a, str> {
        if *root == self.root {
            path.into()
        } else {
            slashed(&root.path().join(path)).into()
        }
    }

    /// The way from the working folder to `absolute`.
    pub fn path_from_cwd(&self, absolute: &Path) -> String {
        let Some((ups, shared)) = self
            .cwd
            .ancestors()
            .enumerate()
            .find(|(_, up)| absolute.starts_with(up))
        else {
            return slashed(absolute);
        };
        let rest = slashed(absolute.strip_prefix(shared).unwrap_or(absolute));
        ("../".repeat(ups) + &rest).trim_end_matches('/').to_owned()
    }

    /// `absolute` must have its links resolved.
    pub(super) fn place(&self, absolute: &Path) -> Option<Place> {
        let place = |root: Root, floor: &Path| {
            let relative = |path: &Path| path.strip_prefix(root.path()).ok().map(slashed);
            Some(Place {
                path: relative(absolute)?,
                floor: relative(floor).unwrap_or_default(),
                root,
            })
        };
        if absolute.starts_with(self.root.path()) {
            return place(self.root.clone(), &self.cwd);
        }
        let folder = self.further_folders().find(|it| absolute.starts_with(it))?;
        place(Root::around(&folder).ok()?, &folder)
    }

    fn further_folders(&self) -> impl Iterator<Item = PathBuf> {
        let folders = self.include_dirs.iter().chain(&self.lent_dirs);
        folders.map(|folder| real_path(&self.cwd.join(folder)))
    }

    /// Fails if a further workspace's config cannot be read, since that says which of its files are secret.
    pub fn check_other_configs(&self) -> Result<()> {
        let outside = self
            .further_folders()
            .filter(|it| !it.starts_with(self.root.path()));
        let mut roots = outside.flat_map(|folder| Root::around(&folder));
        roots.try_for_each(|root| self.other_secrets.of(&root).map(drop))
    }

    pub(super) fn is_lent(&self, root: &Root) -> bool {
        *root != self.root && self.lent_dirs.iter().any(|it| it.starts_with(root.path()))
    }

    pub(super) fn exists(&self, absolute: &Path) -> bool {
        absolute.symlink_metadata().is_ok()
            || self
                .buffers
                .iter()
                .any(|(path, _)| path.starts_with(absolute))
    }

    pub(super) fn is_secret(&self, root: &Root, path: &str) -> bool {
        if *root == self.root {
            return self.secrets.matches(path);
        }
        // An included folder may itself be a part of a secret's name, as `.ssh` is.
        self.secrets.matches(path)
            || (self.secrets).matches(self.label(root, path).trim_start_matches('/'))
            || (self.other_secrets.of(root)).map_or(true, |it| it.matches(path))
    }

    pub(super) fn omission(&self, root: &Root, path: &str, reason: Reason) -> Omission {
        Omission {
            path: self.label(root, path).into_owned(),
            reason,
            named: false,
        }
    }
}

impl Place {
    fn file(self) -> Option<FilePath> {
        Some(self.root.file(RelPath::new(&self.path)?))
    }
}

pub(super) fn is_git_data(path: &str) -> bool {
    path.split('/')
        .any(|name| name.eq_ignore_ascii_case(".git"))
}
