//! Opens, upgrades and closes the SQLite file, and explains its failures.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use anyhow::{Context, Result, anyhow};
use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use crate::config::create_private_dir;
use crate::process::assert_may_block;
use crate::text::one_line;

/// Entry N takes the file from version N to N + 1. A released entry never changes.
const MIGRATIONS: &[&str] = &[include_str!("schema/v1.sql"), include_str!("schema/v2.sql")];
pub const FILE_NAME: &str = "history.db";
const VERSION: i64 = MIGRATIONS.len() as i64;

const PATIENCE: Duration = Duration::from_secs(20);
/// A process that opens the file alone reads the whole log first, so the log must stay short.
const LONG_LOG_BYTES: u64 = 512 << 10;

pub struct Database {
    path: PathBuf,
    connection: Mutex<Connection>,
}

impl Database {
    pub fn open(folder: &Path) -> Result<Database> {
        assert_may_block();
        let path = folder.join(FILE_NAME);
        let cannot_open = || {
            format!(
                "cannot open the history {} (MOOT_STATE_DIR moves it)",
                path.display()
            )
        };
        create_private_file(folder, &path).with_context(cannot_open)?;
        let connection = Mutex::new(Connection::open(&path).with_context(cannot_open)?);
        let database = Database { path, connection };
        let version =
            prepare(&mut database.connection.lock()).map_err(|error| database.explain(error))?;
        database.check_version(version)?;
        Ok(database)
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        assert_may_block();
        let mut connection = self.connection.lock();
        // A newer moot may have upgraded the file under a server that has run for days.
        self.check_version(version(&connection).map_err(|error| self.explain(error))?)?;
        work(&mut connection).map_err(|error| self.explain(error))
    }

    /// For a time when nothing waits on moot. It spares the exit that work.
    pub fn tidy(&self) {
        self.fold_log_if_over(LONG_LOG_BYTES / 4);
    }

    /// Folding the log into the file costs an fsync, so it waits until the log is long, and never
    /// for another process.
    fn fold_log_if_over(&self, bytes: u64) {
        let connection = self.connection.lock();
        let is_long =
            fs::metadata(self.path.with_extension("db-wal")).is_ok_and(|log| log.len() > bytes);
        if is_long && version(&connection) == Ok(VERSION) {
            _ = connection
                .execute_batch("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)");
            // The first write to a new log syncs too. Making it here spares the next call's start.
            _ = connection.pragma_update(None, "application_id", i32::from_be_bytes(*b"moot"));
            _ = connection.busy_timeout(PATIENCE);
        }
    }

    fn check_version(&self, found: i64) -> Result<()> {
        match found {
            VERSION => Ok(()),
            ..VERSION => Err(self.damaged("it holds another program's data")),
            _ => Err(anyhow!(
                "the history {} is from a newer moot (format {found}; this one reads {VERSION}). \
                 Update moot, or set MOOT_STATE_DIR to another folder",
                self.path.display()
            )),
        }
    }

    pub fn damaged(&self, cause: &str) -> anyhow::Error {
        anyhow!(
            "the history {} is damaged ({}), and moot will not replace it. \
             To start a new one, move history.db* out of that folder",
            self.path.display(),
            one_line(cause, 120)
        )
    }

    fn explain(&self, error: rusqlite::Error) -> anyhow::Error {
        let path = self.path.display();
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => {
                self.damaged(&error.to_string())
            }
            Some(ErrorCode::DatabaseBusy) => {
                anyhow!("another program keeps the history {path} locked")
            }
            _ => anyhow::Error::new(error).context(format!("cannot use the history {path}")),
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.fold_log_if_over(LONG_LOG_BYTES);
    }
}

/// SQLite would make the file readable by all. It gives its side files the mode of this one.
fn create_private_file(folder: &Path, path: &Path) -> io::Result<()> {
    // Closing any descriptor of the file drops every lock that this process holds on it.
    static NO_CONNECTION_YET: Mutex<()> = Mutex::new(());
    let _guard = NO_CONNECTION_YET.lock();
    if path.exists() {
        return Ok(());
    }
    create_private_dir(folder)?;
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path).map(drop)
}

/// Returns the version that the file has afterwards.
fn prepare(connection: &mut Connection) -> rusqlite::Result<i64> {
    connection.busy_timeout(PATIENCE)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // A transaction that starts by reading cannot wait for the write lock later; it just fails.
    connection.set_transaction_behavior(TransactionBehavior::Immediate);
    // In WAL mode this syncs at checkpoints only. A power cut can lose the last calls, not the file.
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")?;
    let found = version(connection)?;
    if !(0..VERSION).contains(&found) || is_foreign(connection)? {
        return Ok(found);
    }
    switch_to_wal(connection)?;
    migrate(connection)
}

fn version(connection: &Connection) -> rusqlite::Result<i64> {
    connection
        .prepare_cached("PRAGMA user_version")?
        .query_row([], |row| row.get(0))
}

fn is_foreign(connection: &Connection) -> rusqlite::Result<bool> {
    let query =
        "SELECT user_version = 0 AND EXISTS (SELECT 1 FROM sqlite_schema) FROM pragma_user_version";
    connection.query_row(query, [], |row| row.get(0))
}

/// SQLite does not wait for this lock by itself, and processes that start together race for it.
fn switch_to_wal(connection: &Connection) -> rusqlite::Result<()> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match connection.execute_batch("PRAGMA journal_mode = WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && Instant::now() < deadline =>
            {
                thread::sleep(Duration::from_millis(fastrand::u64(1..10)));
            }
            result => return result,
        }
    }
}

fn migrate(connection: &mut Connection) -> rusqlite::Result<i64> {
    let transaction = connection.transaction()?;
    // Another process may have done the work while this one waited for the lock.
    let found = version(&transaction)?;
    if !(0..VERSION).contains(&found) {
        return Ok(found);
    }
    MIGRATIONS[found as usize..]
        .iter()
        .try_for_each(|sql| transaction.execute_batch(sql))?;
    transaction.pragma_update(None, "user_version", VERSION)?;
    transaction.commit()?;
    Ok(VERSION)
}
