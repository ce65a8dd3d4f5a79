//! `moot findings apply`: the findings' own fixes, as one change that can be undone.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Context, Result, anyhow, ensure};
use indexmap::IndexMap;

use super::record::Record;
use crate::cli::flags::Format;
use crate::cli::{Exit, apply};
use crate::finding::{content_with_fix, life, store};
use crate::model::{ChangeSet, FileChange, Finding, RelPath};
use crate::stage::{self, Direction, Landing, OnConflict, Store};
use crate::text::{one_line, plain_json};
use crate::workflow::{FixState, Fixes, Fixing};

/// Named findings are applied all or not at all. Without `names`, it takes each open one that fits.
pub fn run(record: &Record, names: &[String], format: Format) -> Result<Exit> {
    let named = names
        .iter()
        .map(|name| store::find(&record.stored, name).cloned());
    let mut findings: Vec<_> = named.collect::<Result<_>>()?;
    if names.is_empty() {
        findings = record.open_findings();
    }
    let findings: IndexMap<_, _> = findings.into_iter().map(|it| (it.key(), it)).collect();
    let (mut files, mut fixes) = (BTreeMap::new(), Fixes::default());
    for finding in findings.values() {
        fixes
            .findings
            .push(match add_fix(record, finding, &mut files) {
                Ok(()) => Fixing::new(finding, FixState::Fixed),
                Err(error) => Fixing {
                    message: format!("{error:#}"),
                    ..Fixing::new(finding, FixState::Failed)
                },
            });
    }
    let root = &record.scope.root;
    let changes = ChangeSet::new(root, files.into_values());
    let goes_ahead = !changes.is_empty() && (names.is_empty() || !fixes.has_failed());
    let mut stderr = std::io::stderr();
    for fixing in &mut fixes.findings {
        match fixing.state {
            FixState::Fixed if goes_ahead => {
                life::link_fix(&record.history, root, &fixing.key, &changes.id)?;
                fixing.change_set = Some(changes.id.clone());
            }
            FixState::Fixed => fixing.state = FixState::Unchanged,
            _ => writeln!(
                stderr,
                "{} is not applied: {}",
                fixing.id,
                one_line(&fixing.message, 400)
            )?,
        }
    }
    if goes_ahead {
        let store = Store::new(&record.config.dirs.state, root);
        store.keep(&changes)?;
        let applied = apply::land(&Landing {
            store,
            changes,
            direction: Direction::Apply,
            on_conflict: OnConflict::Refuse,
        })?;
        apply::report(&applied, Direction::Apply)?;
    }
    if format == Format::Json {
        write!(std::io::stdout(), "{}", plain_json(&fixes))?;
    }
    ensure!(goes_ahead, "nothing was changed");
    Ok(Exit::Done)
}

/// Makes the fix on top of those that `files` has.
fn add_fix(
    record: &Record,
    finding: &Finding,
    files: &mut BTreeMap<RelPath, FileChange>,
) -> Result<()> {
    let finding = record.placed(finding).map_err(|why| anyhow!(why))?;
    let (anchor, _) = finding.edits().next().with_context(|| {
        format!(
            "it has no fix that is safe as an edit; `moot findings fix {}` has an agent make one",
            finding.id
        )
    })?;
    let (root, path) = (&anchor.file.root, &anchor.file.rel);
    ensure!(
        *root == record.scope.root,
        "its file lies outside this workspace"
    );
    let mut change = match files.get(path) {
        Some(change) => change.clone(),
        None => {
            let saved = stage::on_disk(root, path)?;
            FileChange::new(path.clone(), saved.clone(), saved)
        }
    };
    let content = change.after.as_ref().context("its file is gone")?;
    change.after = Some(content_with_fix(&finding, content)?);
    files.insert(path.clone(), change);
    Ok(())
}
