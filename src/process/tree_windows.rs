//! A child and its descendants, held in a job object that Windows ends when moot's handle closes.

use std::io;
use std::path::Path;
use std::process::Stdio;

use process_wrap::tokio::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use super::{Launch, npm_shim};

pub struct Tree(Box<dyn ChildWrapper>);

pub type Pipes = (ChildStdin, ChildStdout, ChildStderr);

/// A job object needs no guard.
pub async fn with_a_guard_ready<T>(work: impl Future<Output = T>) -> T {
    work.await
}

impl Tree {
    pub fn spawn(launch: &Launch) -> io::Result<(Tree, Pipes)> {
        // Windows does not search for a `.cmd` file, but given the full name, the standard library
        // runs one and quotes its arguments for `cmd.exe`.
        let found = which::which_in(&launch.program, std::env::var_os("PATH"), &launch.cwd);
        let found = found.unwrap_or_else(|_| launch.program.clone());
        let (program, script) = npm_shim::behind(&found).unwrap_or((found, None));
        let mut command = Command::from(launch.command(&program));
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if launch.program == Path::new("cmd.exe") {
            // A shell command is already in the shell's own quoting.
            launch.args.iter().for_each(|arg| _ = command.raw_arg(arg));
        } else {
            command.args(script).args(&launch.args);
        }
        let mut child = CommandWrap::from(command)
            .wrap(KillOnDrop)
            .wrap(JobObject)
            .spawn()?;
        match (
            child.stdin().take(),
            child.stdout().take(),
            child.stderr().take(),
        ) {
            (Some(stdin), Some(stdout), Some(stderr)) => Ok((Tree(child), (stdin, stdout, stderr))),
            _ => Err(io::ErrorKind::NotConnected.into()),
        }
    }

    /// The child's exit code. What it left running is killed.
    pub async fn wait(&mut self) -> io::Result<i32> {
        let status = self.0.inner_mut().wait().await?;
        _ = self.0.start_kill();
        Ok(status.code().unwrap_or(1))
    }

    pub async fn stop(mut self) {
        _ = self.0.start_kill();
        _ = self.0.wait().await;
    }
}
