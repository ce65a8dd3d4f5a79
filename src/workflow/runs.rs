//! A workspace's runs as the faces list them. All of it blocks, and none of it needs the config.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::format1::read_request;
use crate::history::{History, RunRecord, RunState};
use crate::model::{Root, RunId, Seat, Usage};
use crate::run::report_path;

/// What `moot runs --format json` prints, and `moot/runs` returns.
#[derive(Serialize, Deserialize)]
pub struct RunList {
    /// Newest first.
    pub runs: Vec<RunSummary>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    pub id: RunId,
    pub state: RunState,
    pub title: String,
    /// What came of it, or its error.
    pub message: Option<String>,
    pub seats: Vec<Seat>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub duration_ms: Option<u64>,
    pub calls: u32,
    pub tokens: u64,
    #[serde(flatten)]
    pub usage: Usage,
    /// The path of its report, if it has one.
    pub report: Option<String>,
}

pub fn list_runs(state_dir: &Path, root: &Root, most: usize) -> Result<RunList> {
    let Some(history) = History::open_existing(state_dir)? else {
        return Ok(RunList { runs: Vec::new() });
    };
    let runs = history.runs(root, most, |_| true)?.into_iter();
    Ok(RunList {
        runs: runs
            .map(|record| summary(state_dir, &history, record))
            .collect(),
    })
}

/// The run `id`, or the workspace's latest.
pub fn find_run(state_dir: &Path, root: &Root, id: Option<&RunId>) -> Result<RunSummary> {
    let history = History::open_in(state_dir)?;
    Ok(summary(
        state_dir,
        &history,
        history.run_to("show", root, id, |_| true)?,
    ))
}

/// The report of run `id`, or the workspace's latest.
pub fn find_report(state_dir: &Path, root: &Root, id: Option<&RunId>) -> Result<PathBuf> {
    let has_report = |record: &RunRecord| report_of(state_dir, record).is_some();
    Ok(report_path(
        state_dir,
        &History::open_in(state_dir)?
            .run_to("show", root, id, has_report)?
            .id,
    ))
}

pub(super) fn report_of(state_dir: &Path, record: &RunRecord) -> Option<PathBuf> {
    Some(report_path(state_dir, &record.id)).filter(|path| path.exists())
}

fn summary(state_dir: &Path, history: &History, record: RunRecord) -> RunSummary {
    let report = report_of(state_dir, &record);
    let RunRecord {
        id,
        state,
        title,
        message,
        seats,
        started_at,
        ended_at,
        duration,
        calls,
        usage,
        ..
    } = record;
    let title_from_request = || {
        Some(
            read_request(&history.run_request(&id).ok()?)
                .ok()?
                .request
                .title()
                .to_string(),
        )
    };
    let so_far = || Timestamp::now().duration_since(started_at).unsigned_abs();
    let duration = if state == RunState::Running {
        Some(so_far())
    } else {
        duration
    };
    RunSummary {
        title: title
            .or_else(title_from_request)
            .unwrap_or_else(|| "Run".to_owned()),
        duration_ms: duration.and_then(|duration| duration.as_millis().try_into().ok()),
        tokens: usage.tokens(),
        report: report.map(|path| path.to_string_lossy().into_owned()),
        id,
        state,
        message,
        seats,
        started_at,
        ended_at,
        calls,
        usage,
    }
}
