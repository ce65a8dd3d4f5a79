//! The runs that have been asked for and have not ended.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::model::RunId;

/// How long runs get to stop their tools and record their end, when the editor leaves.
const GRACE: Duration = Duration::from_secs(3);
const DOUBLE_CLICK: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct ActiveRuns {
    listed: Mutex<HashMap<RunId, ListedRun>>,
    /// For the id that `moot.resume` returned, the id under which the history has that run.
    resumed: Mutex<HashMap<RunId, RunId>>,
    unfinished: watch::Sender<()>,
}

struct ListedRun {
    title: String,
    cancel: CancellationToken,
    /// The command and its argument.
    words: Option<String>,
    started: Instant,
}

/// The server does not exit at once while this lives.
pub(super) struct ActiveRun {
    pub id: RunId,
    pub cancel: CancellationToken,
    runs: Arc<ActiveRuns>,
    _unfinished: watch::Receiver<()>,
}

impl ActiveRuns {
    pub(super) fn add(self: &Arc<Self>, title: &str, words: Option<String>) -> ActiveRun {
        let (id, cancel) = (RunId::generate("run"), CancellationToken::new());
        self.listed.lock().insert(
            id.clone(),
            ListedRun {
                title: title.to_owned(),
                cancel: cancel.clone(),
                words,
                started: Instant::now(),
            },
        );
        ActiveRun {
            id,
            cancel,
            runs: self.clone(),
            _unfinished: self.unfinished.subscribe(),
        }
    }

    pub(super) fn just_started_by(&self, words: &str) -> Option<RunId> {
        let listed = self.listed.lock();
        let is_it = |run: &ListedRun| {
            run.words.as_deref() == Some(words)
                && run.started.elapsed() < DOUBLE_CLICK
                && !run.cancel.is_cancelled()
        };
        listed
            .iter()
            .find(|(_, run)| is_it(run))
            .map(|(id, _)| id.clone())
    }

    pub(super) fn set_title(&self, id: &RunId, title: &str) {
        if let Some(run) = self.listed.lock().get_mut(id) {
            title.clone_into(&mut run.title);
        }
    }

    /// The run can no longer be cancelled.
    pub(super) fn remove(&self, id: &RunId, id_in_history: RunId) {
        self.listed.lock().remove(id);
        if id_in_history != *id {
            self.resumed.lock().insert(id.clone(), id_in_history);
        }
    }

    pub fn titles(&self) -> Vec<(RunId, String)> {
        self.listed
            .lock()
            .iter()
            .map(|(id, run)| (id.clone(), run.title.clone()))
            .collect()
    }

    pub fn id_in_history(&self, id: RunId) -> RunId {
        self.resumed.lock().get(&id).cloned().unwrap_or(id)
    }

    pub fn cancel(&self, id: &RunId) {
        if let Some(run) = self.listed.lock().get(id) {
            run.cancel.cancel();
        }
    }

    pub fn cancel_all(&self) {
        self.listed
            .lock()
            .values()
            .for_each(|run| run.cancel.cancel());
    }

    pub async fn stop_all(&self) {
        self.cancel_all();
        _ = tokio::time::timeout(GRACE, self.unfinished.closed()).await;
    }
}

/// The editor may cancel its command before the run has started.
impl Drop for ActiveRun {
    fn drop(&mut self) {
        self.runs.listed.lock().remove(&self.id);
    }
}
