//! What the two kinds of stage have in common.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::laid::Laid;
use super::scan::Scanner;
use super::snapshot::Snapshot;
use super::tree::{Checkout, Tree};
use crate::model::{Content, Head, RelPath, Root};
use crate::process::Launch;

/// What a view is made from.
pub struct ViewSource<'a> {
    pub root: &'a Root,
    pub state: &'a Path,
    pub tree: &'a Tree,
    pub scanner: &'a Scanner,
    /// Only a write call has one.
    pub snapshot: Option<&'a Snapshot>,
    /// The secrets to leave in.
    pub revealed: &'a [String],
    pub place: Option<&'a str>,
    /// These are about to be put into it.
    pub laid: &'a Laid,
    pub only_reads: bool,
    pub head: Option<&'a Head>,
}

/// A private copy of the workspace as it is on disk, without its secrets.
pub trait View: Send + Sync {
    /// Where a tool finds it.
    fn path(&self) -> &Path;

    /// Where moot itself reads and writes it.
    fn access(&self) -> &Path;

    /// If it is not at the workspace's path: the folder that holds it, and all else that was copied.
    fn own_folder(&self) -> Option<&Path> {
        None
    }

    fn place(&self) -> String;

    fn confine(&self, launch: Launch) -> Launch;

    /// Lets a path such as `../lib` lead where it does for the user, or no longer. Blocks.
    fn show_surroundings(&self, _is_shown: bool) -> io::Result<()> {
        Ok(())
    }

    /// What was written beside it, and so is not where the tool meant it to be. Each has its name as
    /// seen from the top, and its path.
    fn written_outside(&self) -> Vec<(String, PathBuf)> {
        Vec::new()
    }

    /// The user's dependency folders that it does without.
    fn lacking(&self) -> &[String] {
        &[]
    }

    /// Whether a file that is to be laid is there already, and will stay whatever the user does.
    fn has_kept(&self, path: &RelPath, content: &Content) -> bool;

    /// Whether a laid file is known not to have changed since, without reading it.
    fn is_as_laid(&self, _path: &RelPath) -> bool {
        false
    }

    /// At least every file that differs from `before`, the listing that the view was made from.
    fn touched(&self, before: &Tree, scanner: &Scanner) -> Result<Touched>;

    /// Which version of a file the tool was shown, if the snapshot has none.
    fn seen_version(&self, before: &Tree, path: &str) -> SeenVersion;

    /// A folder that holds all that was written, and maybe more.
    fn writes(&self) -> &Path;

    /// Whether a file in an ignored folder under [`View::writes`] was written since the view opened.
    fn was_written(&self, file: &Path, metadata: &Metadata) -> bool;

    /// Where git's writes to the checkout's own folder and to its common one are.
    fn git_writes(&self, checkout: &Checkout) -> Option<[PathBuf; 2]>;

    /// Whether a commit, checkout or the like was made in it.
    fn moved_a_branch(&self) -> bool;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SeenVersion {
    /// The one in the listing, or none if that has none.
    AsListed,
    /// Whichever the user's folder held at some time.
    Live,
    /// Maybe one that the user made during the call, and has removed again.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    Gone,
}

#[derive(Default)]
pub struct Touched {
    pub files: Vec<String>,
    /// Files that the view's rules ignore, apart from those in ignored folders.
    pub ignored: Vec<String>,
    /// Folders that the view's rules ignore, in which something may have been written.
    pub ignored_folders: Vec<String>,
    /// The prefixes of the checkouts that were not there before.
    pub checkouts: Vec<String>,
    pub unnameable: Vec<String>,
}
