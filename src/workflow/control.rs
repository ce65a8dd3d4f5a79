//! How one process follows or stops the run of another: through the history, and a folder for each run.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::config::create_private_dir;
use crate::history::{History, RunRecord, RunResult, RunState};
use crate::model::{Root, RunId};
use crate::process::blocking;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const WAIT_FOR_CANCEL: Duration = Duration::from_secs(20);
const CANCEL: &str = "cancel";

/// Holds a request to cancel the run, and what it printed if it was detached. It need not exist.
pub fn run_folder(state_dir: &Path, run: &RunId) -> PathBuf {
    state_dir.join("runs").join(run.as_str())
}

/// A run on record, in whichever process.
pub struct Followed {
    history: History,
    root: Root,
    pub folder: PathBuf,
    /// As it was when last looked at.
    pub record: RunRecord,
}

impl Followed {
    /// The run `id`, or the workspace's latest. Blocks.
    pub fn find(verb: &str, state_dir: &Path, root: Root, id: Option<&RunId>) -> Result<Followed> {
        let history = History::open_in(state_dir)?;
        let record = history.run_to(verb, &root, id, |_| true)?;
        Ok(Followed {
            folder: run_folder(state_dir, &record.id),
            history,
            root,
            record,
        })
    }

    pub fn is_running(&self) -> bool {
        self.record.state == RunState::Running
    }

    pub async fn result(&self) -> Result<Option<RunResult>> {
        let (history, id) = (self.history.clone(), self.record.id.clone());
        blocking(move || history.run_result(&id)).await
    }

    pub async fn wait(&mut self) -> Result<()> {
        while self.is_running() {
            sleep(POLL_INTERVAL).await;
            let (history, root) = (self.history.clone(), self.root.clone());
            let id = self.record.id.clone();
            let look = move || history.run_to("wait for", &root, Some(&id), |_| true);
            self.record = blocking(look).await?;
        }
        Ok(())
    }

    /// Returns once the run has ended, in whatever way.
    pub async fn cancel(&mut self) -> Result<()> {
        if !self.is_running() {
            return Ok(());
        }
        let folder = self.folder.clone();
        blocking(move || {
            create_private_dir(&folder)
                .and_then(|()| std::fs::write(folder.join(CANCEL), ""))
                .with_context(|| format!("cannot write in {}", folder.display()))
        })
        .await?;
        match timeout(WAIT_FOR_CANCEL, self.wait()).await {
            Ok(ended) => ended,
            Err(_) => bail!(
                "the process that runs {} does not respond. If it is suspended, it cancels when it goes on",
                self.record.id
            ),
        }
    }
}

/// Cancels `run` when another process asks for that. It goes on until the future is dropped.
pub(super) async fn obey_cancel(folder: PathBuf, run: CancellationToken) {
    loop {
        sleep(POLL_INTERVAL).await;
        let request = folder.join(CANCEL);
        if let Ok(true) = blocking(move || Ok(request.exists())).await {
            return run.cancel();
        }
    }
}
