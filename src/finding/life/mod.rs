//! Which of the stored findings belong to the code that is checked out now. All of it blocks.

mod branch;
mod fixing;
mod rename;

use anyhow::Result;
use indexmap::IndexMap;

pub use self::branch::Checkout;
pub use self::fixing::{applied_fix, is_undone_in, link_fix, note_landing};
pub use self::rename::{RenameSearch, under_the_name_of};
use super::anchor::refresh_all;
use crate::context::Scope;
use crate::history::History;
use crate::model::{FilePath, Finding};

/// The workspace's findings, oldest first, each under the name that its file has now.
pub fn stored(history: &History, scope: &Scope, renames: &RenameSearch) -> Result<Vec<Finding>> {
    let findings = history.findings(&scope.root)?;
    let moved = renames.moved_among(&findings, scope);
    if moved.is_empty() {
        return Ok(findings);
    }
    history.change_findings(&scope.root, |stored| {
        for finding in stored.iter_mut() {
            moved
                .get(&finding.key())
                .inspect(|to| rename::give_name(finding, to));
        }
        stored.clone()
    })
}

/// Leaves out those that a change by moot has fixed, and those of another branch's code.
pub fn retain_present(findings: &mut Vec<Finding>, scope: &Scope) {
    let checkout = Checkout::of(&scope.root);
    findings.retain(|it| applied_fix(it, scope).is_none() && checkout.has_code_of(it, scope));
}

/// Those whose text is still there, each at its present place.
pub fn placed(findings: Vec<Finding>, scope: &Scope) -> Vec<Finding> {
    let (mut placed, mut by_file) = (Vec::new(), IndexMap::<FilePath, Vec<Finding>>::new());
    for finding in findings {
        match &finding.anchor {
            Some(anchor) => by_file
                .entry(anchor.file.clone())
                .or_default()
                .push(finding),
            None => placed.push(finding),
        }
    }
    for (file, findings) in by_file {
        let text = scope.read(&file);
        placed.extend(
            text.map(|text| refresh_all(findings, &text))
                .unwrap_or_default(),
        );
    }
    placed
}
