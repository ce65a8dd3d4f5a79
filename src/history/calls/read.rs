//! Questions about the record of calls.

use anyhow::Result;
use rusqlite::{OptionalExtension, Params, Row, params};

use super::write::mark_interrupted;
use super::{CallKey, CallRecord, LogEntry, LogKind, variant};
use crate::history::{History, time, usage_in};
use crate::model::{CallId, Root, RunId, Usage};
use crate::usage;

/// One tool's share of the history.
pub struct CallTotals {
    pub tool: String,
    pub calls: u32,
    pub usage: Usage,
}

/// A reader holds this many entries at once, however long the log.
const LOG_PAGE: u32 = 64;
const CALL_PAGE: u32 = 1000;

impl History {
    /// An unknown id is a usage error that names some recent ones.
    pub fn call(&self, id: &CallId) -> Result<CallRecord> {
        if let Some(call) = self.find_call(id)? {
            return Ok(call);
        }
        let recent = self.recent_calls(5).next().transpose()?.unwrap_or_default();
        let recent: Vec<String> = recent.into_iter().map(|call| call.id.0).collect();
        Err(if recent.is_empty() {
            usage!("there is no call `{id}`; the history is empty")
        } else {
            usage!(
                "there is no call `{id}`. The latest are {}; `moot cli show` lists more",
                recent.join(", ")
            )
        })
    }

    pub fn find_call(&self, id: &CallId) -> Result<Option<CallRecord>> {
        Ok(self.calls("WHERE id = ?", [id.as_str()])?.pop())
    }

    pub fn last_answered_call(&self, root: &Root) -> Result<Option<CallRecord>> {
        Ok(self
            .calls(
                "WHERE root = ? AND status = 'done' ORDER BY number DESC LIMIT 1",
                [root.to_string()],
            )?
            .pop())
    }

    /// Oldest first.
    pub fn calls_in(&self, root: &Root) -> Result<Vec<CallRecord>> {
        self.calls("WHERE root = ? ORDER BY number", [root.to_string()])
    }

    /// Oldest first.
    pub fn calls_for(&self, root: &Root, run: &RunId) -> Result<Vec<CallRecord>> {
        let values = [root.to_string(), run.to_string()];
        self.calls("WHERE root = ? AND run = ? ORDER BY number", values)
    }

    pub fn running_calls(&self) -> Result<Vec<CallRecord>> {
        self.calls("WHERE status = 'running' ORDER BY +number DESC", [])
    }

    /// The newest `count` calls, newest first, in pages so that a long list is never in memory whole.
    pub fn recent_calls(&self, mut count: u32) -> impl Iterator<Item = Result<Vec<CallRecord>>> {
        let mut before = Some(i64::MAX);
        std::iter::from_fn(move || {
            let wanted = count.min(CALL_PAGE);
            count -= wanted;
            let page = self.calls(
                "WHERE number < ? ORDER BY number DESC LIMIT ?",
                params![before.take()?, wanted],
            );
            before = page
                .iter()
                .flat_map(|page| page.last())
                .map(|last| last.key.0)
                .next();
            Some(page)
        })
    }

    pub fn call_totals(&self) -> Result<Vec<CallTotals>> {
        let query = "SELECT tool, count(*) AS calls, sum(cost_usd) AS cost_usd,
            sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens
            FROM calls GROUP BY tool ORDER BY calls DESC, tool";
        let totals = |row: &Row<'_>| {
            Ok(CallTotals {
                tool: row.get("tool")?,
                calls: row.get("calls")?,
                usage: usage_in(row)?,
            })
        };
        self.with(|db| db.prepare(query)?.query_map([], totals)?.collect())
    }

    pub fn is_cancel_requested(&self, key: CallKey) -> Result<bool> {
        let query = "SELECT cancel_requested FROM calls WHERE number = ?";
        self.with(|db| {
            db.prepare_cached(query)?
                .query_row([key.0], |row| row.get(0))
        })
    }

    /// The latest entry of a kind, such as the prompt or the answer.
    pub fn call_text(&self, key: CallKey, kind: LogKind) -> Result<Option<String>> {
        let query =
            "SELECT text FROM call_log WHERE call = ? AND kind = ? ORDER BY number DESC LIMIT 1";
        self.with(|db| {
            db.query_row(query, params![key.0, kind.as_str()], |row| row.get(0))
                .optional()
        })
    }

    /// Where in the log the call's latest attempt begins.
    pub fn last_attempt_position(&self, key: CallKey) -> Result<i64> {
        let query =
            "SELECT coalesce(max(number), 0) FROM call_log WHERE call = ? AND kind = 'attempt'";
        self.with(|db| db.query_row(query, [key.0], |row| row.get(0)))
    }

    /// Visits the entries after `position`, and returns the position to go on from.
    pub fn read_call_log(
        &self,
        key: CallKey,
        mut position: i64,
        mut visit: impl FnMut(LogEntry) -> Result<()>,
    ) -> Result<i64> {
        let query = "SELECT number, kind, text FROM call_log WHERE call = ? AND number > ? ORDER BY number LIMIT ?";
        let entry = |row: &Row<'_>| {
            Ok((
                row.get("number")?,
                LogEntry {
                    kind: variant(row, "kind")?,
                    text: row.get("text")?,
                },
            ))
        };
        loop {
            let page: Vec<(i64, LogEntry)> = self.with(|db| {
                db.prepare_cached(query)?
                    .query_map(params![key.0, position, LOG_PAGE], entry)?
                    .collect()
            })?;
            let Some(&(last, _)) = page.last() else {
                return Ok(position);
            };
            position = last;
            page.into_iter().try_for_each(|(_, entry)| visit(entry))?;
        }
    }

    fn calls(&self, clauses: &str, values: impl Params) -> Result<Vec<CallRecord>> {
        self.with(|db| {
            mark_interrupted(db)?;
            db.prepare_cached(&format!("SELECT * FROM calls {clauses}"))?
                .query_map(values, record)?
                .collect()
        })
    }
}

fn record(row: &Row<'_>) -> rusqlite::Result<CallRecord> {
    let resumes: String = row.get("resumes")?;
    Ok(CallRecord {
        key: CallKey(row.get("number")?),
        id: CallId(row.get("id")?),
        status: variant(row, "status")?,
        tool: row.get("tool")?,
        model: row.get("model")?,
        mode: variant(row, "mode")?,
        workspace: row.get("root")?,
        run: row.get::<_, Option<String>>("run")?.map(RunId),
        step: row.get("step")?,
        resumes: resumes
            .split_terminator(',')
            .map(|id| CallId(id.to_owned()))
            .collect(),
        started_at: time(row.get("started_at")?),
        ended_at: row.get::<_, Option<i64>>("ended_at")?.map(time),
        usage: usage_in(row)?,
        cut_off: row.get("cut_off")?,
        summary: row.get("summary")?,
        error: row.get("error")?,
        session: row
            .get::<_, Option<String>>("session")?
            .zip(row.get("place")?),
    })
}
