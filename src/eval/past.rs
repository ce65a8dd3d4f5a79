//! A repository as it was at one commit, with nothing that came after.
//!
//! A worktree or a shared object store would let `git log --all` or `git fsck` reach the fix. So the
//! commit and its recent ancestors are copied into a repository of their own, with no remote.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use super::trial::Trial;
use crate::config::{Secrets, create_private_dir};
use crate::context::mask_private_keys;
use crate::model::Root;
use crate::process::Git;

/// Enough for a seat that asks why the code is as it is.
const DEPTH: &str = "--depth=50";
const MOST_PATCH_BYTES: usize = 30_000;

/// Dropping it removes its folder.
pub struct Past {
    folder: PathBuf,
}

impl Past {
    /// A folder for [`Past::make`]. It lies apart from the workspace and the history, which know of the fix.
    pub fn new_folder() -> Result<PathBuf> {
        let folder = tempfile::Builder::new().prefix("moot-").tempdir();
        Ok(folder.context("cannot make a temporary folder")?.keep())
    }

    /// Replaces what a run that was killed has left in `folder`.
    pub fn make(folder: PathBuf, trial: &Trial) -> Result<Past> {
        if folder.exists() {
            std::fs::remove_dir_all(&folder)?;
        }
        let past = Past { folder };
        create_private_dir(&past.project())?;
        let source = Git::at(&trial.repository)?;
        let format = source.id(&["rev-parse", "--show-object-format"])?;
        let origin = source.id(&["rev-parse", "--absolute-git-dir"])?;
        let format = format!("--object-format={format}");
        past.git(&source, &["init", "--template=", &format])?;
        let fetch = ["fetch", "--no-tags", "--no-write-fetch-head", DEPTH];
        past.git(&source, &[&fetch[..], &[&origin, &trial.culprit]].concat())?;
        past.git(&source, &["checkout", "--detach", &trial.culprit])?;
        Ok(past)
    }

    pub fn root(&self) -> Result<Root> {
        Root::at(&self.project())
    }

    /// For the stages of its review.
    pub fn state(&self) -> PathBuf {
        self.folder.join("state")
    }

    fn project(&self) -> PathBuf {
        self.folder.join("project")
    }

    fn git(&self, source: &Git<'_>, arguments: &[&str]) -> Result<()> {
        let settings = [
            "protocol.version=2",
            "protocol.file.allow=always",
            "core.hooksPath=/dev/null",
            "maintenance.auto=false",
            "submodule.recurse=false",
        ];
        let settings = Vec::from_iter(settings.iter().flat_map(|it| ["-c", it]));
        let mut git = source.command(&[&settings, arguments, &["--quiet"]].concat());
        // Inside a hook, these would point the commands at the user's own repository.
        for name in source.run(&["rev-parse", "--local-env-vars"])?.lines() {
            if !name.starts_with("GIT_CONFIG") {
                git.env_remove(OsStr::new(name));
            }
        }
        git.current_dir(self.project()).stdin(Stdio::null());
        let output = git.env("GIT_LFS_SKIP_SMUDGE", "1").output()?;
        ensure!(
            output.status.success(),
            "cannot check the commit out: git {}: {}",
            arguments[0],
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(())
    }
}

impl Drop for Past {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.folder);
    }
}

/// The fix's message and diff, for a judge. Secret files are left out.
pub fn fix_as_patch(repository: &Path, fix: &str, secrets: &Secrets) -> Result<String> {
    let mut git = Git::at(repository)?;
    git.fetch_aside()?;
    let listing = git.run(&[
        "diff-tree",
        "-r",
        "-z",
        "--no-commit-id",
        "--name-only",
        fix,
    ])?;
    let shown = listing
        .split_terminator('\0')
        .filter(|it| !secrets.matches(it));
    let shown = Vec::from_iter(shown);
    let mut patch = git.run(&["rev-list", "--max-count=1", "--format=%B", fix, "--"])?;
    if !shown.is_empty() {
        let diff = ["diff-tree", "-p", "-U8", "--no-commit-id", fix, "--"];
        patch += &git.run(&[&diff[..], &shown].concat())?;
    }
    let mut patch = mask_private_keys(&patch).unwrap_or(patch);
    if patch.len() > MOST_PATCH_BYTES {
        patch.truncate(patch.floor_char_boundary(MOST_PATCH_BYTES));
        patch += "\n(The rest of the fix is left out.)\n";
    }
    Ok(patch)
}
