//! The kinds of earlier work that a command can refer to, so that a face can tell which workspace has some.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;

use super::earlier::{LAST_REQUEST, is_worth_resuming};
use super::runs::report_of;
use crate::history::{History, RunRecord};
use crate::model::{ChangeSetId, Finding, Root};
use crate::stage::{State, Store};

#[derive(Clone, Copy)]
pub enum EarlierWork {
    Run,
    Conversation,
    Report,
    RepeatableRun,
    CutOffRun,
    KeptChange,
    AppliedChange,
    OpenFinding,
    DismissedFinding,
}

impl EarlierWork {
    /// Whether the user can pick it from a list. Of any other, the newest is meant.
    pub fn is_listed(self) -> bool {
        use EarlierWork::*;
        !matches!(self, Run | Conversation | Report | RepeatableRun)
    }

    /// When the workspace last had such work, or the change `id`. It goes by the record alone, so a
    /// finding that has been fixed by hand still counts. Blocks.
    pub fn newest(
        self,
        history: &History,
        state_dir: &Path,
        root: &Root,
        id: Option<&ChangeSetId>,
    ) -> Result<Option<Timestamp>> {
        let run = |wanted: &dyn Fn(&RunRecord) -> bool| {
            let newest = history.runs(root, 1, wanted)?.pop();
            anyhow::Ok(newest.map(|run| run.started_at))
        };
        let change = |wanted: fn(State) -> bool| {
            let listed = Store::new(state_dir, root).list().into_iter();
            let listed = listed.filter(|(it, state, _)| id.map_or(wanted(*state), |id| id == it));
            Ok(listed.map(|(.., at)| at).max())
        };
        let finding = |wanted: fn(&Finding) -> bool| {
            let has_one = history.findings(root)?.iter().any(wanted);
            let last_run = run(&|_| true)?.unwrap_or(Timestamp::MIN);
            Ok(has_one.then_some(last_run))
        };
        match self {
            EarlierWork::Run => run(&|_| true),
            EarlierWork::Conversation => run(&RunRecord::has_a_conversation),
            EarlierWork::Report => run(&|it| report_of(state_dir, it).is_some()),
            EarlierWork::RepeatableRun => match history.choice(root, LAST_REQUEST)? {
                Some(_) => run(&|it| it.calls > 0),
                None => Ok(None),
            },
            EarlierWork::CutOffRun => run(&is_worth_resuming),
            EarlierWork::KeptChange => change(State::can_be_applied),
            EarlierWork::AppliedChange => change(State::can_be_undone),
            EarlierWork::OpenFinding => finding(Finding::stands),
            EarlierWork::DismissedFinding => finding(|it| it.dismissed),
        }
    }
}
