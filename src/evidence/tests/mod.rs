mod cutting;
mod properties;
mod surroundings;

use crate::diff::{ChangedFile, FileStatus, Hunk};
use crate::model::RelPath;

fn changed(path: &str, before: &str, after: &str) -> ChangedFile {
    let diff = similar::TextDiff::from_lines(before, after);
    let changes = diff
        .ops()
        .iter()
        .filter(|op| op.tag() != similar::DiffTag::Equal);
    let hunks = changes
        .map(|op| Hunk {
            removed: op.old_range(),
            added: op.new_range(),
        })
        .collect();
    let (path, status) = (RelPath::new(path).unwrap(), FileStatus::Modified);
    ChangedFile {
        path,
        status,
        before: before.into(),
        after: after.into(),
        hunks,
        remark: None,
        only_staged: Vec::new(),
    }
}
