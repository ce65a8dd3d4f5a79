//! Runs, their journals, and the choices that a workspace remembers.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::{OptionalExtension, Row, params};

use super::{DAY, History, Owner, now};
use crate::config::Retention;
use crate::model::{CallId, Root, RunId};

pub struct RunRecord {
    pub id: RunId,
    pub state: RunState,
    pub request: String,
    pub conversation: Vec<CallId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RunState {
    Running,
    /// It was running when its process died.
    Interrupted,
    Done,
    Failed,
    Cancelled,
    /// It ended in a usage error.
    Refused,
}

const STORED_STATES: [(RunState, &str); 5] = [
    (RunState::Running, "running"),
    (RunState::Done, "done"),
    (RunState::Failed, "failed"),
    (RunState::Cancelled, "cancelled"),
    (RunState::Refused, "refused"),
];
const COLUMNS: &str = "id, state, owner, request, conversation";

impl History {
    pub fn begin_run(&self, id: &RunId, root: &Root, request: &str) -> Result<()> {
        let sql = "INSERT INTO runs (id, root, state, owner, started_at, request) VALUES (?, ?, 'running', ?, ?, ?)";
        self.with(|db| db.execute(sql, params![id.0, root.to_string(), Owner::current(), now(), request]))
            .map(drop)
    }

    /// Makes this process the owner of a run that was cut off. False if it is running, or done.
    pub fn reopen_run(&self, id: &RunId) -> Result<bool> {
        self.with(|db| {
            let db = db.transaction()?;
            let run = db.query_row(&format!("SELECT {COLUMNS} FROM runs WHERE id = ?"), [&id.0], record)?;
            if matches!(run.state, RunState::Running | RunState::Done) {
                return Ok(false);
            }
            db.execute(
                "UPDATE runs SET state = 'running', owner = ? WHERE id = ?",
                params![Owner::current(), id.0],
            )?;
            db.commit().map(|()| true)
        })
    }

    pub fn end_run(&self, id: &RunId, state: RunState, conversation: &[CallId]) -> Result<()> {
        let name =
            STORED_STATES.iter().find(|(stored, _)| *stored == state).map_or("failed", |(_, name)| name);
        let conversation = conversation.iter().map(CallId::as_str).collect::<Vec<_>>().join(",");
        self.with(|db| {
            let db = db.transaction()?;
            db.execute(
                "UPDATE runs SET state = ?, conversation = ? WHERE id = ?",
                params![name, conversation, id.0],
            )?;
            if state == RunState::Done {
                db.execute("DELETE FROM journal WHERE run = ?", [&id.0])?;
            }
            db.commit()
        })
    }

    /// The newest run of this workspace that is `wanted`.
    pub fn last_run(&self, root: &Root, wanted: impl Fn(&RunRecord) -> bool) -> Result<Option<RunRecord>> {
        self.with(|db| {
            let mut select =
                db.prepare(&format!("SELECT {COLUMNS} FROM runs WHERE root = ? ORDER BY number DESC"))?;
            let mut runs = select.query_map([root.to_string()], record)?;
            runs.find(|run| run.as_ref().map_or(true, &wanted)).transpose()
        })
    }

    /// Applies the rule for calls to runs, and returns those that went.
    pub fn prune_runs(&self, retention: Retention) -> Result<Vec<RunId>> {
        let oldest = now() - i64::from(retention.days) * DAY;
        let sql = "DELETE FROM runs WHERE (started_at < ?1 OR number <= (SELECT max(number) FROM runs) - ?2) \
                   AND (state != 'running' OR started_at < ?1 - ?3) RETURNING id";
        self.with(|db| {
            db.prepare(sql)?
                .query_map(params![oldest, retention.calls, DAY], |row| row.get(0).map(RunId))?
                .collect()
        })
    }

    pub fn journal(&self, run: &RunId) -> Result<HashMap<String, String>> {
        let sql = "SELECT key, value FROM journal WHERE run = ?";
        self.with(|db| db.prepare(sql)?.query_map([&run.0], |row| Ok((row.get(0)?, row.get(1)?)))?.collect())
    }

    pub fn write_journal(&self, run: &RunId, key: &str, value: &str) -> Result<()> {
        self.with(|db| db.execute("REPLACE INTO journal VALUES (?, ?, ?)", [run.as_str(), key, value]))
            .map(drop)
    }

    pub fn erase_journal(&self, run: &RunId, key: &str) -> Result<()> {
        self.with(|db| db.execute("DELETE FROM journal WHERE run = ? AND key = ?", [run.as_str(), key]))
            .map(drop)
    }

    pub fn choice(&self, root: &Root, name: &str) -> Result<Option<String>> {
        let sql = "SELECT value FROM choices WHERE root = ? AND name = ?";
        self.with(|db| db.query_row(sql, [&root.to_string(), name], |row| row.get(0)).optional())
    }

    pub fn keep_choice(&self, root: &Root, name: &str, value: &str) -> Result<()> {
        self.with(|db| db.execute("REPLACE INTO choices VALUES (?, ?, ?)", [&root.to_string(), name, value]))
            .map(drop)
    }
}

fn record(row: &Row<'_>) -> rusqlite::Result<RunRecord> {
    let (name, owner, conversation): (String, Owner, String) = (row.get(1)?, row.get(2)?, row.get(4)?);
    let state = match STORED_STATES.iter().find(|(_, stored)| *stored == name) {
        Some((RunState::Running, _)) if !owner.is_alive() => RunState::Interrupted,
        Some((state, _)) => *state,
        None => RunState::Failed,
    };
    let conversation =
        conversation.split(',').filter(|id| !id.is_empty()).map(|id| CallId(id.to_owned())).collect();
    Ok(RunRecord { id: RunId(row.get(0)?), state, request: row.get(3)?, conversation })
}
