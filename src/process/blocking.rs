//! Keeps file and database work off the threads that drive calls and runs.

use anyhow::{Context, Result};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::model::Cancelled;

pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (result, received) = oneshot::channel();
    spawn(Box::new(move || _ = result.send(work())));
    received.await.context("moot hit a bug; please report it")?
}

/// Boxed, because tokio's code for a task is several kilobytes for each type of closure.
fn spawn(work: Box<dyn FnOnce() + Send>) {
    let span = tracing::Span::current();
    tokio::task::spawn_blocking(move || span.in_scope(work));
}

/// In a debug build, and so in every test, panics on a thread that drives async tasks.
#[track_caller]
pub fn assert_may_block() {
    #[cfg(debug_assertions)]
    if let Ok(runtime) = tokio::runtime::Handle::try_current() {
        // tokio refuses this on its workers, and allows it in its blocking pool.
        runtime.block_on(async {});
    }
}

/// After a cancel the work goes on unseen, and its result is dropped.
pub async fn blocking_until<T: Send + 'static>(
    cancel: &CancellationToken,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    cancel
        .run_until_cancelled(blocking(work))
        .await
        .ok_or(Cancelled)?
}

/// For a value that cleans up as it goes, such as a stage.
pub async fn dispose(value: Option<impl Send + 'static>) {
    if let Some(value) = value {
        let dropping = move || {
            drop(value);
            Ok(())
        };
        _ = blocking(dropping).await;
    }
}

/// Nothing waits for `work`, not even moot's exit.
pub fn in_background(work: impl FnOnce() + Send + 'static) {
    spawn(Box::new(work));
}
