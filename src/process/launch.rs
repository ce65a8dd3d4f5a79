//! A program to start, as a value that other layers can wrap before it runs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Launch {
    #[serde(with = "any_path")]
    pub program: PathBuf,
    pub args: Vec<OsString>,
    #[serde(with = "any_path")]
    pub cwd: PathBuf,
    /// Applied in order on top of the user's environment; `None` removes a variable.
    pub env: Vec<(OsString, Option<OsString>)>,
    /// Linux namespaces to run in, as files, in the order of entering. `cwd` is a path inside them.
    pub namespaces: Vec<PathBuf>,
}

impl Launch {
    pub fn new(program: impl Into<PathBuf>, cwd: impl Into<PathBuf>) -> Launch {
        Launch {
            program: program.into(),
            args: Vec::new(),
            cwd: cwd.into(),
            env: Vec::new(),
            namespaces: Vec::new(),
        }
    }

    /// A command line for the platform's shell.
    pub fn shell(command: &str, cwd: &Path) -> Launch {
        let mut launch = Launch::new(if cfg!(windows) { "cmd.exe" } else { "/bin/sh" }, cwd);
        match cfg!(windows) {
            // cmd.exe removes the first and the last quote of a line that starts with one.
            true => launch.args(["/D", "/S", "/C", &format!("\"{command}\"")]),
            false => launch.args(["-c", command]),
        };
        launch
    }

    pub fn arg(&mut self, arg: impl Into<OsString>) -> &mut Launch {
        self.args.push(arg.into());
        self
    }

    pub fn args(&mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> &mut Launch {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn env(&mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> &mut Launch {
        self.env.push((name.into(), Some(value.into())));
        self
    }

    /// The start of an error message.
    pub(super) fn cannot_start(&self) -> String {
        let (program, folder) = (self.program.display(), self.cwd.display());
        format!("cannot start {program} in {folder}")
    }

    /// A command for `program` with this launch's folder and environment.
    pub(super) fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.cwd);
        // Some programs believe an inherited `PWD` over their real folder.
        command.env("PWD", &self.cwd);
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}

/// serde's own form for a path refuses one that is not UTF-8.
mod any_path {
    use super::*;

    pub fn serialize<S: serde::Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
        path.as_os_str().serialize(to)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<PathBuf, D::Error> {
        OsString::deserialize(from).map(PathBuf::from)
    }
}
