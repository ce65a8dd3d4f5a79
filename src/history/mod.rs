//! The record of calls and runs: one SQLite file that every moot process shares.

mod calls;
mod choices;
mod database;
mod findings;
mod journal;
mod owner;
mod review_memory;
mod runs;
mod signals;
mod tally;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rusqlite::Connection;

pub use calls::{CallEnd, CallKey, CallRecord, CallStatus, LogEntry, LogKind, NewCall};
pub use owner::Owner;
pub use runs::{RunEnd, RunRecord, RunResult, RunState};
pub use signals::{
    FINDINGS_SIGNAL, RUNS_SIGNAL, signal_findings_changed, signal_runs_changed, signals_folder,
};

use crate::config::Config;
use crate::model::Usage;
use database::Database;

#[derive(Clone)]
pub struct History(Arc<Database>);

impl History {
    /// Creates or upgrades the file. One that is damaged or newer is an error, and stays as it is.
    pub fn open(config: &Config) -> Result<History> {
        History::open_in(&config.dirs.state)
    }

    pub fn open_in(state_dir: &Path) -> Result<History> {
        Database::open(state_dir).map(|database| History(Arc::new(database)))
    }

    /// For a reader that should leave no history where there was none.
    pub fn open_existing(state_dir: &Path) -> Result<Option<History>> {
        let exists = state_dir.join(database::FILE_NAME).exists();
        exists.then(|| History::open_in(state_dir)).transpose()
    }

    /// Blocks while another process writes. A transaction takes the write lock as it begins.
    pub(super) fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.0.with(work)
    }

    /// Does upkeep that would otherwise hold up moot's exit. Blocks.
    pub fn tidy(&self) {
        self.0.tidy();
    }

    /// Reads the whole file in search of damage.
    pub fn check(&self) -> Result<()> {
        let verdict: String =
            self.with(|db| db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)))?;
        if verdict == "ok" {
            Ok(())
        } else {
            Err(self.0.damaged(&verdict))
        }
    }
}

const HOUR: i64 = 60 * 60 * 1000;
const DAY: i64 = 24 * HOUR;

/// Stored times are milliseconds since 1970.
fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

fn time(milliseconds: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

fn usage_in(row: &rusqlite::Row<'_>) -> rusqlite::Result<Usage> {
    let count = |column| row.get(column).map(i64::unsigned_abs);
    Ok(Usage {
        input_tokens: count("input_tokens")?,
        output_tokens: count("output_tokens")?,
        cost_usd: row.get("cost_usd")?,
    })
}
