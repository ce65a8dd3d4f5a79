//! A child and its descendants, held through a [guard](super::guard).

use std::cell::Cell;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Stdio;

use parking_lot::Mutex;
use rustix::io::{FdFlags, fcntl_setfd};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};

use super::{Launch, guard};

/// Dropping it closes the lifeline, as moot's death would, and the guard kills the tree.
pub struct Tree {
    guard: Child,
    lifeline: PipeWriter,
}

pub type Pipes = (ChildStdin, ChildStdout, ChildStderr);

tokio::task_local! {
    static READY: Cell<Option<Tree>>;
}

/// Starts a guard now, for the first program that `work` starts. It then loads while that is being prepared.
pub async fn with_a_guard_ready<T>(work: impl Future<Output = T>) -> T {
    READY.scope(Cell::new(Tree::empty().ok()), work).await
}

impl Tree {
    pub fn spawn(launch: &Launch) -> io::Result<(Tree, Pipes)> {
        let ready = READY.try_with(Cell::take).ok().flatten();
        let mut tree = ready.map_or_else(Tree::empty, Ok)?;
        let line = serde_json::to_string(launch)? + "\n";
        tree.lifeline.write_all(line.as_bytes())?;
        let guard = &mut tree.guard;
        match (guard.stdin.take(), guard.stdout.take(), guard.stderr.take()) {
            (Some(stdin), Some(stdout), Some(stderr)) => Ok((tree, (stdin, stdout, stderr))),
            _ => Err(io::ErrorKind::NotConnected.into()),
        }
    }

    /// A guard that waits to be told what to start.
    fn empty() -> io::Result<Tree> {
        let (watched, lifeline) = io::pipe()?;
        let mut command = Command::new(own_executable()?);
        command
            .arg0("moot")
            .args([guard::ARGUMENT, &watched.as_raw_fd().to_string()])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let guard = spawn_with(&mut command, watched)?;
        Ok(Tree { guard, lifeline })
    }

    /// The child's exit code, once its descendants are gone too.
    pub async fn wait(&mut self) -> io::Result<i32> {
        let status = self.guard.wait().await?;
        Ok(status
            .code()
            .unwrap_or_else(|| guard::code_for_signal(status.signal())))
    }

    /// Gives the child a moment to end by itself, then kills the tree.
    pub async fn stop(mut self) {
        _ = self.lifeline.write(&[0]);
        _ = self.guard.wait().await;
    }
}

/// Lets the guard inherit `watched`. A `pre_exec` hook could too, but it forces a `fork`, which copies the
/// page tables and stalls every thread of a server.
fn spawn_with(command: &mut Command, watched: PipeReader) -> io::Result<Child> {
    // No other guard, and so no tool, may start while the descriptor is open to it.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    // As a local it is closed before the lock is released.
    let inherited = OwnedFd::from(watched);
    fcntl_setfd(&inherited, FdFlags::empty())?;
    command.spawn()
}

/// On Linux this still works after an upgrade has replaced the file.
fn own_executable() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") {
        Ok("/proc/self/exe".into())
    } else {
        std::env::current_exe()
    }
}
