//! Asks git about the user's repository, and changes nothing in it. Blocks.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub struct Git<'a>(&'a Path);

impl<'a> Git<'a> {
    /// Fails if `folder` is in no repository, or there is no git.
    pub fn at(folder: &'a Path) -> Result<Git<'a>> {
        let git = Git(folder);
        git.run(&["rev-parse", "--git-dir"]).map(|_| git)
    }

    /// The id of the commit that a branch, tag or the like stands for.
    pub fn commit(&self, name: &str) -> Option<String> {
        self.id(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]).ok()
    }

    /// For a command that prints one object's id.
    pub fn id(&self, arguments: &[&str]) -> Result<String> {
        self.run(arguments).map(|id| id.trim().to_owned())
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        let mut git = Command::new("git");
        // Without these, `git diff` may refresh the user's index.
        git.args(["--no-optional-locks", "-c", "diff.autoRefreshIndex=false"]);
        git.args(["--literal-pathspecs", "-c", "core.quotePath=false"]).args(arguments);
        let output = git.current_dir(self.0).stdin(Stdio::null()).output().context("cannot run git")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "git {}: {}", arguments[0], complaint.trim());
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
