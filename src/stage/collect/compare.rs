//! Compares files in a stage with what the tool started from.

use std::fs::File;
use std::io::{self, BufReader};

use anyhow::{Context, Result};

use crate::model::{Content, FileChange, FileKind, RelPath};
use crate::stage::base::Unknown;
use crate::stage::view::SeenVersion;
use crate::stage::{Stage, files, paths, platform};
use crate::text;

/// A larger file is compared piece by piece before it is read.
const LARGE: u64 = 4 << 20;
/// Reading goes on past the limit on files, so that the work can be kept, but not without end.
const TIMES_THE_LIMIT: usize = 4;

pub struct Read {
    pub changes: Vec<FileChange>,
    /// These have changed too, but are past the limits.
    pub unread: Vec<RelPath>,
}

pub fn all<'a>(stage: &Stage, paths: impl IntoIterator<Item = &'a RelPath>) -> Result<Read> {
    let (mut changes, mut unread, mut bytes) = (Vec::new(), Vec::new(), 0);
    let most_files = stage
        .limits
        .change_set_files
        .saturating_mul(TIMES_THE_LIMIT);
    for path in paths {
        let size = size(stage, path);
        if bytes + size > stage.limits.output_bytes || changes.len() >= most_files {
            unread.extend(differs(stage, path).then(|| path.clone()));
        } else if (size <= LARGE || !is_as_listed(stage, path))
            && let Some(change) =
                one(stage, path).with_context(|| format!("cannot read {path} in the stage"))?
        {
            bytes += size;
            changes.push(change);
        }
    }
    Ok(Read { changes, unread })
}

pub fn differs(stage: &Stage, path: &RelPath) -> bool {
    match size(stage, path) {
        ..=LARGE => !matches!(one(stage, path), Ok(None)),
        _ if stage.laid.contains_key(path) && size(stage, path) <= stage.limits.output_bytes => {
            !matches!(one(stage, path), Ok(None))
        }
        _ => !is_as_listed(stage, path),
    }
}

/// The larger of its two versions, since a change holds both.
pub fn size(stage: &Stage, path: &RelPath) -> u64 {
    let size_under = |top| {
        files::inspect(top, path)
            .ok()
            .flatten()
            .map_or(0, |metadata| metadata.len())
    };
    let (before, name) = (&stage.base.tree, path.as_str());
    size_under(stage.view.access()).max(match before.file(name) {
        Some(listed) => listed.size,
        None if before.ignored_folder_of(name).is_some() => size_under(stage.base.root.path()),
        None => 0,
    })
}

/// What the tool started from.
pub fn before(stage: &Stage, path: &RelPath) -> Result<Option<Content>, Unknown> {
    stage
        .laid
        .get(path)
        .cloned()
        .or_else(|| stage.turns.base(path))
        .map_or_else(|| stage.base.content(&*stage.view, path), Ok)
}

fn is_as_listed(stage: &Stage, path: &RelPath) -> bool {
    let listed = stage
        .base
        .tree
        .file(path.as_str())
        .filter(|_| !stage.laid.contains_key(path));
    let (Some(listed), Ok(Some(now))) = (listed, files::inspect(stage.view.access(), path)) else {
        return false;
    };
    if now.len() != listed.size || platform::kind(&now) != listed.kind {
        return false;
    }
    let (original, copy) = (
        stage.base.root.join(path),
        stage.view.access().join(path.as_str()),
    );
    let same = File::open(&original)
        .and_then(|file| files::holds(&copy, BufReader::new(file)))
        .unwrap_or(false);
    // Once the user has changed it, only its time is left to go by.
    if files::has_stamp(&original, listed.stamp) {
        same
    } else {
        files::modified(&now) == listed.modified
    }
}

fn one(stage: &Stage, path: &RelPath) -> io::Result<Option<FileChange>> {
    let after =
        files::read(stage.view.access(), path)?.map(|content| out_of_the_stage(stage, content));
    Ok(match before(stage, path) {
        Ok(before) if before == after => None,
        Ok(None) | Err(Unknown) if is_the_users_own(stage, path, &after) => None,
        Err(Unknown) => Some(FileChange {
            base_unknown: true,
            ..FileChange::new(path.clone(), None, after)
        }),
        Ok(before) => {
            let after = after.map(|after| keep_form(before.as_ref(), after));
            Some(FileChange::new(path.clone(), before, after))
        }
    })
}

/// The user saved it during the call, and the tool only wrote back what it saw.
fn is_the_users_own(stage: &Stage, path: &RelPath, after: &Option<Content>) -> bool {
    let size = |content: &Content| content.bytes.len() as u64;
    let root = stage.base.root.path();
    !stage.laid.contains_key(path)
        && stage.view.seen_version(&stage.base.tree, path.as_str()) != SeenVersion::AsListed
        && files::inspect(root, path)
            .is_ok_and(|real| real.map(|it| it.len()) == after.as_ref().map(size))
        && files::read(root, path).is_ok_and(|real| real == *after)
}

/// A link that names a file by its path in a mirror must name the user's file.
fn out_of_the_stage(stage: &Stage, content: Content) -> Content {
    let link = Some(&content).filter(|content| content.kind == FileKind::Link);
    let target =
        link.and_then(|link| paths::replace(&link.bytes, stage.path(), stage.base.root.path()));
    target.map_or(content, |target| Content::new(target, FileKind::Link))
}

/// Many tools rewrite a whole file to edit one line. A change of nothing but the form was meant.
fn keep_form(before: Option<&Content>, after: Content) -> Content {
    match before {
        Some(before)
            if before.has_lines()
                && after.has_lines()
                && !text::same_but_for_form(&before.bytes, &after.bytes) =>
        {
            Content::new(text::in_form_of(&before.bytes, &after.bytes), after.kind)
        }
        _ => after,
    }
}
