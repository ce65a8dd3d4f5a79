//! A running program: the one loop that feeds it, reads it and ends it.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tracing::debug;

use super::Launch;
use super::stopwatch::{Stopwatch, TICK};
use super::tree::Tree;
use crate::model::Cancelled;

/// Runs `launch` to its end on an input that is known beforehand. When this returns or is dropped,
/// the program and everything that it started are stopped. `on_output` can stop it early.
pub async fn supervise(
    launch: Launch,
    input: &[u8],
    bounds: Bounds,
    cancel: &CancellationToken,
    mut on_output: impl FnMut(Stream, &[u8]) -> ControlFlow<()>,
) -> Result<Ending> {
    let mut child = Child::start(&launch, bounds, cancel)?;
    child.write(input);
    child.close_input();
    let ending = loop {
        match child.read().await {
            Ok(Output::Bytes(stream, bytes)) => {
                if on_output(stream, bytes).is_break() {
                    break Ok(Ending::Stopped);
                }
            }
            Ok(Output::Ended(ending)) => break Ok(ending),
            Err(error) => break Err(error),
        }
    };
    child.stop().await;
    ending
}

/// A program that can be written to in answer to what it prints. Dropping it kills the program
/// and everything that it started.
pub struct Child {
    tree: Tree,
    stdin: Option<ChildStdin>,
    unsent: VecDeque<u8>,
    closes_input: bool,
    stdout: Pipe<ChildStdout>,
    stderr: Pipe<ChildStderr>,
    exit_code: Option<i32>,
    bounds: Bounds,
    stopwatch: Stopwatch,
    cancel: CancellationToken,
}

pub enum Output<'a> {
    /// Never empty. It may end anywhere, even inside a character.
    Bytes(Stream, &'a [u8]),
    Ended(Ending),
}

#[derive(Debug, Clone, Copy)]
pub struct Bounds {
    pub whole: Duration,
    /// The longest time with nothing on stdout or stderr.
    pub silence: Duration,
    /// Counts stdout alone.
    pub output_bytes: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Out,
    Err,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    TimedOut,
    Silent,
    TooMuchOutput,
    /// By its reader.
    Stopped,
}

const CHUNK_BYTES: usize = 32 * 1024;

/// A process that got away could hold the pipes open for ever.
const WAIT_FOR_LAST_OUTPUT: Duration = Duration::from_secs(2);

impl Child {
    pub fn start(launch: &Launch, bounds: Bounds, cancel: &CancellationToken) -> Result<Child> {
        if cancel.is_cancelled() {
            return Err(Cancelled.into());
        }
        // The arguments and the environment may hold keys.
        debug!(program = ?launch.program, folder = ?launch.cwd, ?bounds, "starting a program");
        let (tree, (stdin, stdout, stderr)) =
            Tree::spawn(launch).with_context(|| launch.cannot_start())?;
        Ok(Child {
            tree,
            stdin: Some(stdin),
            unsent: VecDeque::new(),
            closes_input: false,
            stdout: Pipe::new(stdout),
            stderr: Pipe::new(stderr),
            exit_code: None,
            bounds,
            stopwatch: Stopwatch::start(),
            cancel: cancel.clone(),
        })
    }

    /// Queues `bytes` for stdin. They are sent during [`Child::read`], so that neither side can
    /// block the other with a full pipe.
    pub fn write(&mut self, bytes: &[u8]) {
        self.unsent.extend(bytes);
    }

    /// Closes stdin once all that is queued has been sent.
    pub fn close_input(&mut self) {
        self.closes_input = true;
    }

    /// Waits for the next output, the program's end, a bound or a cancel.
    pub async fn read(&mut self) -> Result<Output<'_>> {
        let mut quiet_since = self.stopwatch.read();
        let ending = loop {
            if self.closes_input && self.unsent.is_empty() {
                self.stdin = None;
            }
            if let (Some(code), false, false) =
                (self.exit_code, self.stdout.is_open, self.stderr.is_open)
            {
                break Ending::Exited(code);
            }
            let patience = if self.exit_code.is_some() {
                WAIT_FOR_LAST_OUTPUT
            } else {
                self.bounds.silence
            };
            let now = self.stopwatch.read();
            let Some(time_left) = self.bounds.whole.checked_sub(now) else {
                break Ending::TimedOut;
            };
            let Some(patience) = patience.checked_sub(now - quiet_since) else {
                break self.exit_code.map_or(Ending::Silent, Ending::Exited);
            };
            let (stream, length) = tokio::select! {
                read = self.stdout.read(), if self.stdout.is_open => (Stream::Out, read.context("cannot read stdout")?),
                read = self.stderr.read(), if self.stderr.is_open => (Stream::Err, read.context("cannot read stderr")?),
                Some(()) = send_some(&mut self.stdin, &mut self.unsent) => { quiet_since = self.stopwatch.read(); continue }
                code = self.tree.wait(), if self.exit_code.is_none() => {
                    (self.exit_code, quiet_since) = (Some(code?), self.stopwatch.read());
                    continue
                }
                () = sleep(TICK.min(patience).min(time_left)) => continue,
                () = self.cancel.cancelled() => return Err(Cancelled.into()),
            };
            match stream {
                _ if length == 0 => {}
                _ if self.stdout.total > self.bounds.output_bytes => break Ending::TooMuchOutput,
                Stream::Out => return Ok(Output::Bytes(stream, &self.stdout.buffer[..length])),
                Stream::Err => return Ok(Output::Bytes(stream, &self.stderr.buffer[..length])),
            }
        };
        let (stdout_bytes, stderr_bytes) = (self.stdout.total, self.stderr.total);
        debug!(?ending, after = ?self.stopwatch.read(), stdout_bytes, stderr_bytes, "the program is done");
        Ok(Output::Ended(ending))
    }

    /// Gives the program a moment to end by itself, and returns when its whole tree is gone.
    pub async fn stop(self) {
        // A program that is held up by a full pipe could not end by itself.
        drop((self.stdin, self.stdout, self.stderr));
        self.tree.stop().await;
    }
}

/// `None` if there is nothing to send.
async fn send_some(stdin: &mut Option<ChildStdin>, unsent: &mut VecDeque<u8>) -> Option<()> {
    let pipe = stdin.as_mut().filter(|_| !unsent.is_empty())?;
    match pipe.write(unsent.as_slices().0).await {
        Ok(sent @ 1..) => drop(unsent.drain(..sent)),
        // A program may answer without reading all of its input.
        _ => *stdin = None,
    }
    Some(())
}

struct Pipe<R> {
    reader: R,
    buffer: Vec<u8>,
    total: u64,
    is_open: bool,
}

impl<R: AsyncReadExt + Unpin> Pipe<R> {
    fn new(reader: R) -> Pipe<R> {
        Pipe {
            reader,
            buffer: vec![0; CHUNK_BYTES],
            total: 0,
            is_open: true,
        }
    }

    async fn read(&mut self) -> std::io::Result<usize> {
        let length = self.reader.read(&mut self.buffer).await?;
        self.total += length as u64;
        self.is_open = length > 0;
        Ok(length)
    }
}
