//! One workflow under way: its host, its workspace and its journal.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;

use super::checklist::Checklist;
use super::host::Host;
use super::journal::Journal;
use super::options::RunOptions;
use super::warnings::Warnings;
use crate::call::{Redactor, Workspace};
use crate::config::Config;
use crate::context::{self, Pattern, Patterns, Scope};
use crate::history::signal_findings_changed;
use crate::model::{CallId, Root, RunId};
use crate::process::blocking;

/// Its methods are spread over this folder by subject: `steps.rs`, `call.rs`, `ask.rs`, `report.rs`.
pub struct Run {
    pub(super) id: RunId,
    pub(super) record: Record,
    pub(super) host: Arc<dyn Host>,
    pub(super) workspace: Workspace,
    pub(super) options: RunOptions,
    pub(super) cancel: CancellationToken,
    pub(super) checklist: Checklist,
    pub(super) journal: Arc<Journal>,
    pub(super) warnings: Warnings,
    pub(super) title: Mutex<Title>,
    pub(super) stated_task: Mutex<Option<String>>,
    /// Those of the options, and the other folders that a typed task has named.
    pub(super) lent_dirs: Mutex<Vec<PathBuf>>,
    /// In Markdown.
    pub(super) last_report: Mutex<Option<String>>,
    /// Markdown that stays under every later report.
    pub(super) kept_reports: Mutex<String>,
    /// The calls that a follow-up question continues.
    pub(super) conversation: Mutex<Vec<CallId>>,
    /// The `@!patterns` of its calls so far.
    pub(super) exclusions: Mutex<Vec<Pattern>>,
    /// Held while a question is open, so that there is one at a time.
    pub(super) asking: tokio::sync::Mutex<()>,
    /// Without the unsaved text and the lent folders.
    pub(super) scope: Scope,
    pub(super) is_a_trial: bool,
}

/// How much of a run goes into the history.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Record {
    /// It has a row there already, and gets a journal and a report.
    Whole,
    /// Its calls stand on their own. It cannot be listed, resumed or repeated.
    CallsOnly,
}

/// "Challenge: src/a.rs:10-14".
#[derive(Debug, Clone)]
pub struct Title {
    pub workflow: &'static str,
    pub subject: Option<String>,
}

impl std::fmt::Display for Title {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.workflow)?;
        self.subject
            .iter()
            .try_for_each(|subject| write!(f, ": {subject}"))
    }
}

impl Run {
    /// Blocks.
    pub fn open(
        id: RunId,
        title: Title,
        record: Record,
        workspace: Workspace,
        options: RunOptions,
        host: Arc<dyn Host>,
        cancel: CancellationToken,
    ) -> Result<Run> {
        let mut scope = Scope::new(&workspace.config, &workspace.root, &workspace.cwd);
        scope.include_dirs.clone_from(&options.include_dirs);
        host.show_title(&title.to_string());
        Ok(Run {
            journal: match record {
                Record::Whole => Journal::open(&workspace, &id)?.into(),
                Record::CallsOnly => Arc::default(),
            },
            is_a_trial: false,
            checklist: Checklist::new(host.clone()),
            warnings: Warnings::new(host.clone()),
            title: Mutex::new(title),
            stated_task: Mutex::default(),
            lent_dirs: Mutex::new(options.lent_dirs.clone()),
            last_report: Mutex::default(),
            kept_reports: Mutex::default(),
            conversation: Mutex::default(),
            exclusions: Mutex::default(),
            asking: Default::default(),
            id,
            record,
            host,
            workspace,
            options,
            cancel,
            scope,
        })
    }

    /// Goes on under another config. It is for a run that has made no call yet.
    pub fn reconfigure(&mut self, config: Config, redactor: Redactor) {
        self.scope.secrets = config.secrets.clone();
        self.scope.file_bytes = config.limits.file_bytes;
        (self.workspace.config, self.workspace.redactor) = (Arc::new(config), redactor);
    }

    pub fn id(&self) -> &RunId {
        &self.id
    }

    pub fn title(&self) -> Title {
        self.title.lock().clone()
    }

    pub fn host(&self) -> &dyn Host {
        &*self.host
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn config(&self) -> &Arc<Config> {
        &self.workspace.config
    }

    pub fn root(&self) -> &Root {
        &self.workspace.root
    }

    /// The working folder, as the user spelled it.
    pub fn folder(&self) -> &Path {
        &self.options.folder
    }

    pub fn cancel(&self) -> &CancellationToken {
        &self.cancel
    }

    /// Whether the user said to take the recommended answers.
    pub fn yes(&self) -> bool {
        self.options.yes
    }

    /// Whether a question would be put to somebody.
    pub fn is_attended(&self) -> bool {
        !self.yes() && self.host.can_ask()
    }

    /// The workspace as the user sees it now.
    pub async fn scope(&self) -> Scope {
        Scope {
            buffers: self.host.buffers().await,
            lent_dirs: self.lent_dirs.lock().clone(),
            ..self.scope.clone()
        }
    }

    /// Those of the editor's other workspaces that this run may read.
    pub async fn other_workspaces(&self) -> Result<Vec<Root>> {
        let folders = self.lent_dirs.lock().clone();
        self.blocking(move |_| {
            let roots = folders.iter().flat_map(|folder| Root::around(folder));
            Ok(Vec::from_iter(BTreeSet::from_iter(roots)))
        })
        .await
    }

    /// Does file or database work off the async workers.
    pub async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Workspace) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let workspace = self.workspace.clone();
        blocking(move || work(&workspace)).await
    }

    /// Reads from [`Run::scope`] off the async workers.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Scope) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let scope = self.scope().await;
        blocking(move || work(&scope)).await
    }

    /// Refuses a bad pattern, or one without a match, before any call is spent.
    pub async fn check_context(&self, patterns: &Patterns) -> Result<()> {
        if patterns.is_empty() {
            return Ok(());
        }
        let patterns = patterns.clone();
        self.read(move |scope| context::check(scope, &patterns))
            .await
    }

    /// Warns, unless this run already said the same.
    pub fn warn(&self, message: &str) {
        self.warnings.say(message);
    }

    /// Has this host, and every server, look at the stored findings again.
    pub async fn announce_findings(&self) -> Result<()> {
        self.host.findings_changed();
        self.blocking(|workspace| {
            signal_findings_changed(&workspace.config.dirs.state);
            Ok(())
        })
        .await
    }

    /// The calls that a follow-up question continues. By default that is the last one.
    pub fn conversation(&self) -> Vec<CallId> {
        self.conversation.lock().clone()
    }

    pub fn set_conversation(&self, calls: Vec<CallId>) {
        *self.conversation.lock() = calls;
    }

    /// What the user last chose for `name` in this workspace.
    pub async fn last_choice<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let name = name.to_owned();
        let stored =
            self.blocking(move |workspace| workspace.history.choice(&workspace.root, &name));
        serde_json::from_str(&stored.await.ok()??).ok()
    }

    pub async fn keep_choice(&self, name: &str, choice: &(impl Serialize + Sync)) -> Result<()> {
        let (name, json) = (name.to_owned(), serde_json::to_string(choice)?);
        self.blocking(
            move |Workspace {
                      history,
                      root,
                      redactor,
                      ..
                  }| { history.keep_choice(root, &name, &redactor.mask(&json)) },
        )
        .await
    }
}
