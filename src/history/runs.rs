//! The record of each run.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};

use super::owner::Owner;
use super::{DAY, History, now, time, usage_in};
use crate::config::Retention;
use crate::model::{CallId, Root, RunId, Seat, Usage};
use crate::usage;

#[derive(Debug, Clone)]
pub struct RunRecord {
    pub id: RunId,
    pub state: RunState,
    /// `None` for a run from format 1.
    pub title: Option<String>,
    pub message: Option<String>,
    pub conversation: Vec<CallId>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub duration: Option<Duration>,
    pub calls: u32,
    pub usage: Usage,
    /// Every seat that was asked, by name.
    pub seats: Vec<Seat>,
}

impl RunRecord {
    /// Whether it has calls that a follow-up can continue.
    pub fn has_a_conversation(&self) -> bool {
        !self.conversation.is_empty()
    }

    /// Whether the user left it before it had made a call.
    pub fn was_escaped(&self) -> bool {
        self.state == RunState::Cancelled && self.calls == 0
    }
}

pub struct RunEnd {
    pub state: RunState,
    pub title: String,
    pub message: String,
    /// The calls that a follow-up continues.
    pub conversation: Vec<CallId>,
    /// Since the run began, or was last resumed.
    pub duration: Duration,
    /// For a run that is done.
    pub result: Option<RunResult>,
}

/// What a reader in another process cannot tell from a run's message. It is stored as `result` in the
/// JSON of the request, so a new field needs a default.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunResult {
    /// No step failed or was cut off, and no file was missed.
    pub is_complete: bool,
    /// How many findings stood at its end, if it looked for any.
    pub findings: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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

impl RunState {
    pub fn as_str(self) -> &'static str {
        match self {
            RunState::Running => "running",
            RunState::Interrupted => "interrupted",
            RunState::Done => "done",
            RunState::Failed => "failed",
            RunState::Cancelled => "cancelled",
            RunState::Refused => "refused",
        }
    }
}

/// All but the request, which may hold a whole file.
const SELECT: &str =
    "SELECT id, state, owner, title, message, conversation, started_at, ended_at, duration_ms,
    calls, input_tokens, output_tokens, cost_usd, seats FROM runs";

impl History {
    /// The top folders of the workspaces below `folder` that have runs or findings.
    pub fn workspaces_in(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let below = "root > ?1 AND root < ?1 || char(0x10FFFF)";
        let select = format!(
            "SELECT root FROM runs WHERE {below} UNION SELECT root FROM findings WHERE {below}"
        );
        self.with(|db| {
            let top = |row: &rusqlite::Row<'_>| row.get::<_, String>(0).map(PathBuf::from);
            let start = folder.join("").display().to_string();
            db.prepare(&select)?.query_map([start], top)?.collect()
        })
    }

    pub fn begin_run(&self, id: &RunId, root: &Root, title: &str, request: &str) -> Result<()> {
        let sql = "INSERT INTO runs (id, root, state, owner, started_at, title, request)
            VALUES (?, ?, 'running', ?, ?, ?, ?)";
        let values = params![
            id.0,
            root.to_string(),
            Owner::current(),
            now(),
            title,
            request
        ];
        self.with(|db| db.execute(sql, values)).map(drop)
    }

    /// Makes this process the owner of a run that was cut off. False if it is running, or done.
    pub fn reopen_run(&self, id: &RunId) -> Result<bool> {
        self.with(|db| {
            let db = db.transaction()?;
            let run = db.query_row(&format!("{SELECT} WHERE id = ?"), [&id.0], record)?;
            if matches!(run.state, RunState::Running | RunState::Done) {
                return Ok(false);
            }
            db.execute(
                "UPDATE runs SET state = 'running', owner = ?, ended_at = NULL, message = NULL WHERE id = ?",
                params![Owner::current(), id.0],
            )?;
            db.commit().map(|()| true)
        })
    }

    /// Returns the run as it now stands on record.
    pub fn end_run(&self, id: &RunId, end: &RunEnd) -> Result<RunRecord> {
        let conversation = end
            .conversation
            .iter()
            .map(CallId::as_str)
            .collect::<Vec<_>>()
            .join(",");
        let took = i64::try_from(end.duration.as_millis()).unwrap_or_default();
        self.with(|db| {
            let db = db.transaction()?;
            db.execute(
                "UPDATE runs SET state = ?, title = ?, message = ?, conversation = ?, ended_at = ?,
                    duration_ms = coalesce(duration_ms, 0) + ? WHERE id = ?",
                params![
                    end.state.as_str(),
                    end.title,
                    end.message,
                    conversation,
                    now(),
                    took,
                    id.0
                ],
            )?;
            if let Some(result) = end.result {
                let sql = "UPDATE runs SET request = json_set(request, '$.result', json(?))
                    WHERE id = ? AND json_valid(request)";
                db.execute(sql, params![serde_json::json!(result).to_string(), id.0])?;
            }
            if end.state == RunState::Done {
                db.execute("DELETE FROM journal WHERE run = ?", [&id.0])?;
            }
            let ended = db.query_row(&format!("{SELECT} WHERE id = ?"), [&id.0], record)?;
            db.commit().map(|()| ended)
        })
    }

    /// The newest `most` runs of this workspace that are `wanted`, newest first.
    pub fn runs(
        &self,
        root: &Root,
        most: usize,
        wanted: impl Fn(&RunRecord) -> bool,
    ) -> Result<Vec<RunRecord>> {
        self.with(|db| {
            let mut select =
                db.prepare(&format!("{SELECT} WHERE root = ? ORDER BY number DESC"))?;
            let runs = select.query_map([root.to_string()], record)?;
            runs.filter(|run| run.as_ref().map_or(true, &wanted))
                .take(most)
                .collect()
        })
    }

    /// The run `id`, or else the newest that `suits`. `verb` is what the user wants to do with it.
    pub fn run_to(
        &self,
        verb: &str,
        root: &Root,
        id: Option<&RunId>,
        suits: impl Fn(&RunRecord) -> bool,
    ) -> Result<RunRecord> {
        let Some(id) = id else {
            return self
                .runs(root, 1, suits)?
                .pop()
                .ok_or_else(|| usage!("this workspace has no run to {verb}"));
        };
        match self.runs(root, 1, |record| record.id == *id)?.pop() {
            Some(record) if suits(&record) => Ok(record),
            Some(record) => Err(usage!(
                "run {id} has nothing to {verb}: it is {}",
                record.state.as_str()
            )),
            None => Err(match self.folder_of_run(id)? {
                Some(folder) => usage!(
                    "run {id} belongs to another workspace; {verb} it in {}",
                    folder.display()
                ),
                None => usage!(
                    "this workspace has no run `{id}`; `moot runs` lists them, or leave the id out to {verb} the last one"
                ),
            }),
        }
    }

    /// The workspace in which it ran.
    pub fn folder_of_run(&self, id: &RunId) -> Result<Option<PathBuf>> {
        let sql = "SELECT root FROM runs WHERE id = ?";
        let root = self.with(|db| {
            db.query_row(sql, [&id.0], |row| row.get::<_, String>(0))
                .optional()
        });
        Ok(root?.map(PathBuf::from))
    }

    /// How many calls it has begun. `None` if it is not on record.
    pub fn calls_of_run(&self, id: &RunId) -> Result<Option<u32>> {
        let sql = "SELECT calls FROM runs WHERE id = ?";
        self.with(|db| db.query_row(sql, [&id.0], |row| row.get(0)).optional())
    }

    /// What the user asked for, as JSON.
    pub fn run_request(&self, id: &RunId) -> Result<String> {
        self.with(|db| {
            db.query_row("SELECT request FROM runs WHERE id = ?", [&id.0], |row| {
                row.get(0)
            })
        })
    }

    /// `None` unless it is done, and also if a release that kept no result ran it.
    pub fn run_result(&self, id: &RunId) -> Result<Option<RunResult>> {
        let sql =
            "SELECT iif(json_valid(request), request -> '$.result', NULL) FROM runs WHERE id = ?";
        let json: Option<String> = self.with(|db| db.query_row(sql, [&id.0], |row| row.get(0)))?;
        Ok(json.and_then(|json| serde_json::from_str(&json).ok()))
    }

    /// Applies the rule for calls to runs, and returns those that went.
    pub fn prune_runs(&self, retention: Retention) -> Result<Vec<RunId>> {
        let oldest = now() - i64::from(retention.days) * DAY;
        let sql = "DELETE FROM runs WHERE (started_at < ?1 OR number <= (SELECT max(number) FROM runs) - ?2) \
                   AND (state != 'running' OR started_at < ?1 - ?3) RETURNING id";
        self.with(|db| {
            db.prepare(sql)?
                .query_map(params![oldest, retention.calls, DAY], |row| {
                    row.get(0).map(RunId)
                })?
                .collect()
        })
    }
}

fn record(row: &Row<'_>) -> rusqlite::Result<RunRecord> {
    use RunState::*;
    let (name, owner): (String, Owner) = (row.get("state")?, row.get("owner")?);
    let state = match [Running, Done, Cancelled, Refused]
        .into_iter()
        .find(|state| state.as_str() == name)
    {
        Some(Running) if !owner.is_alive() => Interrupted,
        state => state.unwrap_or(Failed),
    };
    let conversation: String = row.get("conversation")?;
    let mut seats: Vec<Seat> =
        serde_json::from_str(row.get_ref("seats")?.as_str()?).unwrap_or_default();
    seats.sort_by_key(Seat::to_string);
    let duration: Option<i64> = row.get("duration_ms")?;
    Ok(RunRecord {
        id: RunId(row.get("id")?),
        state,
        title: row.get("title")?,
        message: row.get("message")?,
        conversation: conversation
            .split_terminator(',')
            .map(|id| CallId(id.to_owned()))
            .collect(),
        started_at: time(row.get("started_at")?),
        ended_at: row.get::<_, Option<i64>>("ended_at")?.map(time),
        duration: duration
            .map(|milliseconds| Duration::from_millis(milliseconds.max(0).unsigned_abs())),
        calls: row.get("calls")?,
        usage: usage_in(row)?,
        seats,
    })
}
