//! Turns what was written in a stage into a change set.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::base::Unknown;
use super::tree::{self, Standing};
use super::{Stage, files};
use crate::model::{ChangeSet, Content, FileChange, RelPath};
use crate::text;
use crate::text::name_some;

pub fn changes(stage: &Stage) -> Result<ChangeSet> {
    let (paths, left_out) = candidates(stage)?;
    let (mut changed, mut bytes) = (Vec::new(), 0);
    for path in &paths {
        let size = size(stage, path);
        if bytes + size > stage.limits.output_bytes {
            let limit = stage.limits.output_bytes;
            bail!(
                "the tool changed more than {limit} bytes (limits.outputBytes), reached at {path}. Nothing was changed. \
                 Add generated files to .gitignore, or raise the limit."
            );
        }
        if let Some(change) =
            change(stage, path).with_context(|| format!("cannot read {path} in the stage"))?
        {
            bytes += size;
            changed.push(change);
        }
        if changed.len() > stage.limits.change_set_files {
            let (limit, names) = (stage.limits.change_set_files, name_some(&paths));
            bail!(
                "the tool changed more than {limit} files (limits.changeSetFiles): {names}. Nothing was changed. \
                 Add generated files to .gitignore, or raise the limit."
            );
        }
    }
    Ok(ChangeSet { left_out, ..ChangeSet::new(&stage.base.root, changed) })
}

pub fn dropped_writes(stage: &Stage) -> Result<Option<String>> {
    let (paths, left_out) = candidates(stage)?;
    let differs = |path: &&RelPath| {
        size(stage, path) > stage.limits.output_bytes || !matches!(change(stage, path), Ok(None))
    };
    let written: Vec<_> = paths.iter().filter(differs).map(RelPath::to_string).chain(left_out).collect();
    let files = (!written.is_empty()).then(|| format!("changed {}", name_some(&written)));
    let commits = stage.view.moved_a_branch().then(|| "made a commit or moved a branch".to_owned());
    let deeds: Vec<_> = files.into_iter().chain(commits).collect();
    Ok((!deeds.is_empty())
        .then(|| format!("{}, though it was only to read. That was dropped.", deeds.join(" and "))))
}

/// The paths that may have changed, and the written files that a change set does not carry.
fn candidates(stage: &Stage) -> Result<(BTreeSet<RelPath>, Vec<String>)> {
    let before = &stage.base.tree;
    let touched = stage.view.touched(before, &stage.scanner).context("cannot read the stage")?;
    let mut paths: BTreeSet<_> = stage.laid.keys().cloned().collect();
    let mut left_out = BTreeSet::from_iter(touched.unnameable);
    let judged =
        touched.files.iter().map(|it| (it, false)).chain(touched.ignored.iter().map(|it| (it, true)));
    for (name, ignored_now) in judged {
        let Some(path) = RelPath::new(name).filter(|path| !stage.laid.contains_key(path)) else { continue };
        // What was the user's source stays so, whatever the tool has done to `.gitignore`.
        let ignored = before.file(name).map_or(ignored_now, |file| file.standing == Standing::Ignored);
        if before.in_ignored_folder(name) || tree::has(&stage.revealed, name) {
            continue;
        }
        if !ignored && !stage.scanner.secrets.matches(name) {
            paths.insert(path);
        } else if before.file(name).is_some() || size(stage, &path) > 0 {
            left_out.insert(name.clone());
        }
    }
    Ok((paths, left_out.into_iter().collect()))
}

/// The larger of its two versions, since a change holds both.
fn size(stage: &Stage, path: &RelPath) -> u64 {
    let after = files::inspect(stage.view.access(), path).ok().flatten().map_or(0, |metadata| metadata.len());
    after.max(stage.base.tree.file(path.as_str()).map_or(0, |before| before.size))
}

fn change(stage: &Stage, path: &RelPath) -> std::io::Result<Option<FileChange>> {
    let after = files::read(stage.view.access(), path)?.map(|content| out_of_the_stage(stage, content));
    let before = stage.laid.get(path).cloned().map_or_else(|| stage.base.content(path), Ok);
    Ok(match before {
        Err(Unknown) => Some(FileChange { base_unknown: true, ..FileChange::new(path.clone(), None, after) }),
        Ok(before) if before == after => None,
        Ok(before) => {
            let after = after.map(|after| keep_form(before.as_ref(), after));
            Some(FileChange::new(path.clone(), before, after))
        }
    })
}

/// A link that names a file by its path in a mirror must name the user's file.
fn out_of_the_stage(stage: &Stage, content: Content) -> Content {
    let [inside, outside] =
        [stage.path(), stage.base.root.path()].map(|top: &Path| top.as_os_str().as_encoded_bytes());
    match content.bytes.strip_prefix(inside) {
        Some(rest) if content.kind == crate::model::FileKind::Link => {
            Content::new([outside, rest].concat(), content.kind)
        }
        _ => content,
    }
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
