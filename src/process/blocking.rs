//! Keeps file and database work off the threads that drive calls and runs.

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use crate::model::Cancelled;

pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.context("moot hit a bug; please report it")?
}

/// After a cancel the work goes on unseen, and its result is dropped.
pub async fn blocking_until<T: Send + 'static>(
    cancel: &CancellationToken,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    cancel.run_until_cancelled(blocking(work)).await.ok_or(Cancelled)?
}

/// For a value that cleans up as it goes, such as a stage.
pub async fn dispose(value: Option<impl Send + 'static>) {
    if value.is_some() {
        _ = tokio::task::spawn_blocking(move || drop(value)).await;
    }
}
