//! What a stage needs to know of git. Only fetching an old blob starts the `git` program.

mod index;
mod private;

use std::process::{Command, Stdio};

pub use index::Index;

use crate::model::Repository;

/// Variables that would point a tool's git at the user's own repository, as they do in a hook.
pub const LOCATION_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

impl Repository {
    /// The file that git checked out from blob `id`, known by its `size`: line-end conversion or a
    /// filter may stand between the two.
    pub fn checked_out(&self, id: &str, path: &str, size: u64) -> Option<Vec<u8>> {
        let filtered = format!("--path={path}");
        let ways: [&[&str]; 2] = [&["blob", id], &["--filters", &filtered, id]];
        ways.into_iter().filter_map(|way| self.cat_file(way)).find(|bytes| bytes.len() as u64 == size)
    }

    fn cat_file(&self, arguments: &[&str]) -> Option<Vec<u8>> {
        let mut git = Command::new("git");
        for name in LOCATION_VARIABLES {
            git.env_remove(name);
        }
        git.arg("cat-file").args(arguments).current_dir(&self.top).stdin(Stdio::null());
        git.output().ok().filter(|output| output.status.success()).map(|output| output.stdout)
    }
}
