//! What became of findings that are no longer stored.
//!
//! The rows share the table of choices, so that a history stays open to releases that keep no tally.

use std::collections::HashMap;

use anyhow::Result;

use super::History;
use crate::model::Root;

const PREFIX: &str = "tally 1 ";

impl History {
    /// Each entry is a name and JSON, and replaces an earlier one of that name.
    pub fn add_to_tally(&self, root: &Root, entries: &[(String, String)]) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        self.with(|db| {
            let (db, root) = (db.transaction()?, root.to_string());
            for (name, json) in entries {
                db.prepare_cached("REPLACE INTO choices VALUES (?, ?, ?)")?
                    .execute([&root, &format!("{PREFIX}{name}"), json])?;
            }
            db.commit()
        })
    }

    pub fn tally(&self, root: &Root) -> Result<HashMap<String, String>> {
        let sql = "SELECT substr(name, length(?2) + 1), value FROM choices WHERE root = ?1 AND instr(name, ?2) = 1";
        self.with(|db| {
            db.prepare(sql)?
                .query_map([&root.to_string(), PREFIX], |row| {
                    Ok((row.get(0)?, row.get(1)?))
                })?
                .collect()
        })
    }
}
