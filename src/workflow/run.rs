//! One workflow under way: its host, its workspace and what it has to show so far.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;

use super::checklist::Checklist;
use super::journal::Journal;
use super::{Document, Host, Inputs};
use crate::call::{Caller, Redactor};
use crate::config::Config;
use crate::context::{self, Scope};
use crate::finding::Analysis;
use crate::model::{CallId, Cancelled, Root, RunId};
use crate::process::blocking;
use crate::text::markdown::inert;

/// Questions are in `question.rs`, calls in `step.rs` and `structured.rs`.
pub struct Run {
    pub id: RunId,
    pub host: Arc<dyn Host>,
    pub caller: Caller,
    pub cancel: CancellationToken,
    /// Take the recommended answers.
    pub yes: bool,
    pub checklist: Checklist,
    pub(super) include_dirs: Vec<PathBuf>,
    pub(super) timeout: Option<std::time::Duration>,
    pub(super) no_fallback: bool,
    pub(super) journal: Journal,
    pub(super) redactor: Redactor,
    pub(super) asking: tokio::sync::Mutex<()>,
    pub(super) results: Mutex<Results>,
}

/// What a run keeps, however it ends.
#[derive(Default)]
pub(super) struct Results {
    pub report: Option<Document>,
    pub analysis: Option<Analysis>,
    /// The calls that a follow-up question continues.
    pub conversation: Vec<CallId>,
    /// What `repeat` does after this run.
    pub repeat: Option<super::Request>,
    /// The run's title, while that does not yet say what it is about.
    pub bare_title: Option<String>,
    pub warned: Vec<String>,
}

impl Run {
    pub(super) fn open(
        id: RunId,
        host: Arc<dyn Host>,
        caller: Caller,
        cancel: CancellationToken,
        inputs: &Inputs,
    ) -> Result<Run> {
        let redactor = Redactor::new(&caller.config);
        Ok(Run {
            journal: Journal::open(&caller.history, &id, redactor.clone())?,
            redactor,
            checklist: Checklist::new(host.clone()),
            yes: inputs.yes,
            timeout: inputs.timeout_seconds.map(|seconds| std::time::Duration::from_secs(seconds.into())),
            no_fallback: inputs.no_fallback,
            include_dirs: inputs.include_dirs.clone(),
            asking: Default::default(),
            results: Default::default(),
            id,
            host,
            caller,
            cancel,
        })
    }

    pub fn config(&self) -> &Arc<Config> {
        &self.caller.config
    }

    pub fn root(&self) -> &Root {
        &self.caller.root
    }

    /// The workspace as the user sees it now.
    pub async fn scope(&self) -> Scope {
        let mut scope = Scope::new(self.config(), self.root(), &self.caller.cwd);
        scope.include_dirs = self.include_dirs.clone();
        scope.buffers = self.host.buffers().await;
        scope
    }

    /// Refuses a bad pattern, or one without a match, before any call is spent.
    pub async fn check_context(&self, patterns: &str) -> Result<()> {
        if patterns.trim().is_empty() {
            return Ok(());
        }
        let (scope, patterns) = (self.scope().await, patterns.to_owned());
        blocking(move || context::check(&scope, &patterns)).await
    }

    /// Shows `work` as a step of the checklist.
    pub async fn step<T>(&self, label: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        let id = self.checklist.begin(label, None);
        let result = if self.cancel.is_cancelled() { Err(Cancelled.into()) } else { work.await };
        self.checklist.finish(&id, &result);
        result
    }

    /// Puts a decision of moot's on the checklist, where it does not interrupt.
    pub fn note(&self, note: &str) {
        self.checklist.finish(&self.checklist.begin(note, None), &Ok(()));
    }

    /// Warns, unless this run already said the same.
    pub fn warn(&self, message: &str) {
        let mut results = self.results.lock();
        if !results.warned.iter().any(|said| said == message) {
            results.warned.push(message.to_owned());
            self.host.warn(message);
        }
    }

    /// Works out a value once, so that a resumed run gets the same: a time, a path, a finished task.
    pub async fn once<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let key = self.journal.key(&format!("once {name}"));
        if let Some(value) = self.journal.recall(&key) {
            return Ok(value);
        }
        let value = work.await?;
        self.journal.record(&key, &value)?;
        Ok(value)
    }

    /// What the user last chose for `name` in this workspace.
    pub fn last_choice<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str(&self.caller.history.choice(self.root(), name).ok()??).ok()
    }

    pub fn keep_choice(&self, name: &str, choice: &impl Serialize) -> Result<()> {
        self.caller.history.keep_choice(
            self.root(),
            name,
            &self.redactor.mask(&serde_json::to_string(choice)?),
        )
    }

    /// Saves the run's report outside the project, in place of any earlier one. The host shows
    /// it when the run ends; pass it to [`Host::show`] to show it sooner.
    pub fn report(&self, title: &str, markdown: &str) -> Result<Document> {
        let document = Document {
            title: self.redactor.clean_shortened(title),
            path: report_path(self.config(), &self.id),
            markdown: inert(&self.redactor.clean_shortened(markdown)),
        };
        let folder = document.path.parent().unwrap_or(&document.path);
        crate::config::create_private_dir(folder)
            .and_then(|()| std::fs::write(&document.path, &document.markdown))
            .with_context(|| format!("cannot save the report to {}", document.path.display()))?;
        self.results.lock().report = Some(document.clone());
        Ok(document)
    }

    /// Shows the report now, and not again when the run ends.
    pub async fn show_report(&self) {
        let report = {
            let mut results = self.results.lock();
            results.analysis = None;
            results.report.take()
        };
        if let Some(report) = report {
            self.host.show(&report).await;
        }
    }
}

pub(super) fn report_path(config: &Config, run: &RunId) -> PathBuf {
    config.dirs.state.join("reports").join(format!("{run}.md"))
}
