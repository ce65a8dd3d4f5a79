//! Work outside the threads that drive calls. Above all, it supervises child processes: timeouts,
//! cancellation, bounded output, and no orphans.

mod blocking;
mod child;
mod git;
#[cfg(unix)]
mod guard;
mod launch;
pub mod nesting;
#[cfg(windows)]
mod npm_shim;
pub mod parallel;
mod stopwatch;
mod tail;
#[cfg_attr(unix, path = "tree_unix.rs")]
#[cfg_attr(windows, path = "tree_windows.rs")]
mod tree;

use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::Result;
use tokio_util::sync::CancellationToken;

pub use blocking::{assert_may_block, blocking, blocking_until, dispose, in_background};
pub use child::{Bounds, Child, Ending, Output, Stream, supervise};
pub use git::Git;
#[cfg(unix)]
pub use guard::act_as_guard_if_asked;
pub use launch::Launch;
pub use tail::Tail;
pub use tree::with_a_guard_ready;

/// Runs a program with no input, and keeps the end of what it prints.
pub async fn capture(
    launch: Launch,
    timeout: Duration,
    cancel: &CancellationToken,
) -> Result<Captured> {
    let bounds = Bounds {
        whole: timeout,
        silence: timeout,
        output_bytes: u64::MAX,
    };
    let mut tail = Tail::new(32 * 1024);
    let keep = |_, bytes: &[u8]| {
        tail.push(bytes);
        ControlFlow::Continue(())
    };
    let code = match supervise(launch, b"", bounds, cancel, keep).await? {
        Ending::Exited(code) => Some(code),
        _ => None,
    };
    Ok(Captured {
        code,
        output: tail.text(),
    })
}

#[derive(Debug, Clone)]
pub struct Captured {
    /// `None` after a timeout. Death by a signal reads as 128 plus its number, as in a shell.
    pub code: Option<i32>,
    /// The end of stdout and stderr, interleaved.
    pub output: String,
}

impl Captured {
    /// "passed", "timed out" or "failed with exit code 1".
    pub fn ending(&self) -> String {
        match self.code {
            Some(0) => "passed".to_owned(),
            Some(code) => format!("failed with exit code {code}"),
            None => "timed out".to_owned(),
        }
    }
}
