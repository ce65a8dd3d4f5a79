//! Each workspace's findings, shared by every terminal and editor that has it open.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::Connection;

use super::History;
use crate::model::{Finding, Root, digest};

impl History {
    /// Oldest first.
    pub fn findings(&self, root: &Root) -> Result<Vec<Finding>> {
        self.with(|db| load(db, root, |_, _| {}))
    }

    /// Lets `change` edit the workspace's findings, with no other process in between.
    pub fn change_findings<T>(
        &self,
        root: &Root,
        change: impl FnOnce(&mut Vec<Finding>) -> T,
    ) -> Result<T> {
        self.with(|db| {
            let db = db.transaction()?;
            // A digest of each tells what has changed, at a fraction of a copy's memory.
            let mut before = HashMap::new();
            let mut findings = load(&db, root, |finding, json| {
                before.insert(finding.key(), digest(json.as_bytes()));
            })?;
            let result = change(&mut findings);
            let upsert = "INSERT INTO findings (root, key, finding) VALUES (?, ?, ?) \
                          ON CONFLICT (key) DO UPDATE SET root = excluded.root, finding = excluded.finding";
            for finding in &findings {
                let json = as_json(finding)?;
                if before
                    .remove(&finding.key())
                    .is_none_or(|old| old != digest(json.as_bytes()))
                {
                    db.prepare_cached(upsert)?
                        .execute([root.to_string(), finding.key(), json])?;
                }
            }
            for key in before.keys() {
                db.prepare_cached("DELETE FROM findings WHERE key = ?")?
                    .execute([key])?;
            }
            db.commit().map(|()| result)
        })
    }
}

fn as_json(finding: &Finding) -> rusqlite::Result<String> {
    serde_json::to_string(finding).map_err(|it| rusqlite::Error::ToSqlConversionFailure(it.into()))
}

/// `note` is shown each finding with its stored form.
fn load(
    db: &Connection,
    root: &Root,
    mut note: impl FnMut(&Finding, &str),
) -> rusqlite::Result<Vec<Finding>> {
    let mut select = db.prepare("SELECT finding FROM findings WHERE root = ? ORDER BY number")?;
    let parse = |row: &rusqlite::Row<'_>| {
        let json = row.get_ref(0)?.as_str()?;
        let finding: Finding = serde_json::from_str(json).map_err(|error| {
            rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Text, error.into())
        })?;
        note(&finding, json);
        Ok(finding.seen_from(root))
    };
    select.query_map([root.to_string()], parse)?.collect()
}
