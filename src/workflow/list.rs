//! The lists of earlier work that a run can offer.

use std::path::Path;

use anyhow::Result;

use super::earlier::is_worth_resuming;
use crate::history::History;
use crate::model::{Finding, Root};
use crate::stage::{State, Store};

#[derive(Clone, Copy)]
pub enum List {
    CutOffRuns,
    KeptChanges,
    AppliedChanges,
    OpenFindings,
    DismissedFindings,
}

impl List {
    /// Going by the record alone, so a finding that has been fixed by hand still counts. Blocks.
    pub fn has_entries(self, history: &History, state_dir: &Path, root: &Root) -> Result<bool> {
        let changes = || Store::new(state_dir, root).list().into_iter();
        Ok(match self {
            List::CutOffRuns => !history.runs(root, 1, is_worth_resuming)?.is_empty(),
            List::KeptChanges => changes().any(|(_, state, _)| state != State::Applied),
            List::AppliedChanges => changes().any(|(_, state, _)| state == State::Applied),
            List::OpenFindings => history.findings(root)?.iter().any(Finding::stands),
            List::DismissedFindings => history.findings(root)?.iter().any(|it| it.dismissed),
        })
    }
}
