//! A part of a run that only measures: it works in another workspace, unseen and unattended.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use async_trait::async_trait;
use parking_lot::Mutex;

use super::checklist::Checklist;
use super::host::{Host, Landed};
use super::options::RunOptions;
use super::question::{Answer, Question};
use super::state::Run;
use super::step::Step;
use crate::call::Workspace;
use crate::context::Scope;
use crate::model::Cancelled;
use crate::stage::Landing;

impl Run {
    /// Its calls count for this run, and go into its journal. No other seat stands in for one that fails.
    pub fn for_a_trial(&self, workspace: Workspace) -> Run {
        let host = Arc::new(Unseen);
        Run {
            id: self.id.clone(),
            record: self.record,
            options: RunOptions {
                folder: workspace.cwd.clone(),
                yes: true,
                no_fallback: true,
                timeout: self.options.timeout,
                ..RunOptions::default()
            },
            scope: Scope::in_its_root(&workspace.config, &workspace.root),
            cancel: self.cancel.clone(),
            checklist: Checklist::new(host.clone()),
            journal: self.journal.clone(),
            warnings: self.warnings.clone(),
            title: Mutex::new(self.title()),
            stated_task: Mutex::default(),
            lent_dirs: Mutex::default(),
            last_report: Mutex::default(),
            kept_reports: Mutex::default(),
            conversation: Mutex::default(),
            exclusions: Mutex::default(),
            asking: Default::default(),
            is_a_trial: true,
            workspace,
            host,
        }
    }

    /// A trial stores no findings and no memory of its reviews.
    pub fn is_a_trial(&self) -> bool {
        self.is_a_trial
    }
}

struct Unseen;

#[async_trait]
impl Host for Unseen {
    fn can_ask(&self) -> bool {
        false
    }

    async fn ask(&self, _: &Question) -> Result<Answer> {
        Err(Cancelled.into())
    }

    fn show_steps(&self, _: &[Step]) {}

    fn warn(&self, _: &str) {}

    async fn edit(&self, _: &Path) -> Result<()> {
        bail!("a trial edits no file")
    }

    async fn land(&self, _: Landing) -> Result<Landed> {
        bail!("a trial changes no file")
    }
}
