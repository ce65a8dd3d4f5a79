//! Which lines a commit wrote, and which of those a later fix changed. Indentation never counts.

use std::collections::BTreeSet;
use std::ops::Range;

use super::cases::Span;
use super::commits::{Commit, Touched};
use crate::context::{Role, text_of};
use crate::diff::Objects;
use crate::model::RelPath;
use crate::text::hunks;

const LARGEST_FILE: u64 = 2 << 20;

/// The lines of the culprit's files that it wrote, or that stand beside what it removed.
pub fn written_by(objects: &mut Objects<'_>, culprit: &Commit) -> Result<Vec<Span>, String> {
    let mut spans = Vec::new();
    for file in &culprit.files {
        let [before, after] = texts(objects, file)?;
        spans.extend(as_spans(
            &file.path,
            differing(&split(&after), &split(&before)),
        ));
    }
    Ok(spans)
}

/// Of the lines [`written_by`] the culprit, those that the fix changed or added lines beside. Tests
/// and prose count only if the two share nothing else.
pub fn changed_by_fix(
    objects: &mut Objects<'_>,
    culprit: &Commit,
    fix: &Commit,
) -> Result<Vec<Span>, String> {
    let (mut spans, mut best, mut pairs) = (Vec::new(), None, pairs(culprit, fix));
    pairs.sort_by_cached_key(|(written, _)| Role::of(written.path.as_str()));
    for (written, fixed) in pairs {
        let role = Role::of(written.path.as_str());
        if best.is_some_and(|best| best < role) {
            break;
        }
        let ([before, after], [broken, mended]) =
            (texts(objects, written)?, texts(objects, fixed)?);
        let [before, after, broken, mended] =
            [&before, &after, &broken, &mended].map(|it| split(it));
        let (own, kept) = (differing(&after, &before), as_in(&broken, &after));
        let changed = differing(&broken, &mended).into_iter();
        let changed = changed.filter_map(|line| kept[line].filter(|it| own.contains(it)));
        spans.extend(as_spans(&written.path, changed.collect()));
        best = Some(role).filter(|_| !spans.is_empty());
    }
    match best {
        None => Err("the fix changes no line that the culprit wrote".to_owned()),
        Some(Role::Changelog | Role::Vendored | Role::Generated) => Err(
            "the fix changes only the culprit's changelog, vendored or generated lines".to_owned(),
        ),
        Some(_) => Ok(spans),
    }
}

/// The lines, from 1, that a commit replaced or removed in `file`, less blank ones.
pub fn removed_from(
    objects: &mut Objects<'_>,
    file: &Touched,
) -> Result<Vec<(usize, String)>, String> {
    let [before, after] = texts(objects, file)?;
    let (old, new) = (split(&before), split(&after));
    let lines = hunks(&old, &new).into_iter().flat_map(|hunk| hunk.old);
    let lines = lines.filter(|&line| !old[line].is_empty());
    Ok(lines
        .map(|line| (line + 1, String::from_utf8_lossy(old[line]).into_owned()))
        .collect())
}

/// A file that was moved between the two is known by its content, or else by its name.
fn pairs<'a>(culprit: &'a Commit, fix: &'a Commit) -> Vec<(&'a Touched, &'a Touched)> {
    let is_moved = |written: &&Touched| fix.files.iter().all(|it| it.old_path != written.path);
    let pair = |fixed: &'a Touched| {
        let mut written = culprit.files.iter().filter(|it| it.after.is_some());
        let in_place = written.clone().find(|it| it.path == fixed.old_path);
        let moved = || {
            written.find(|it| {
                is_moved(it)
                    && (it.after == fixed.before
                        || it.path.file_name() == fixed.old_path.file_name())
            })
        };
        Some((in_place.or_else(moved)?, fixed))
    };
    let existed = fix.files.iter().filter(|it| it.before.is_some());
    existed.filter_map(pair).collect()
}

/// What is no text, or too large for a review, is empty.
fn texts(objects: &mut Objects<'_>, file: &Touched) -> Result<[String; 2], String> {
    let mut read = |id: &Option<String>| {
        let Some(id) = id else {
            return Ok(String::new());
        };
        let (bytes, size) = objects
            .read(id, LARGEST_FILE)
            .map_err(|it| it.to_string())?;
        let text = text_of(file.path.as_str(), &bytes).ok();
        Ok::<_, String>(text.filter(|_| size <= LARGEST_FILE).unwrap_or_default())
    };
    Ok([read(&file.before)?, read(&file.after)?])
}

fn split(text: &str) -> Vec<&[u8]> {
    text.lines().map(|line| line.trim().as_bytes()).collect()
}

/// The lines of `text` that `other` lacks. Where `other` only has more, the nearest line on each side.
fn differing(text: &[&[u8]], other: &[&[u8]]) -> BTreeSet<usize> {
    let filled = |text: &[&[u8]], lines: Range<usize>| {
        Vec::from_iter(lines.filter(|&line| !text[line].is_empty()))
    };
    let mut lines = BTreeSet::new();
    for hunk in hunks(text, other) {
        let own = filled(text, hunk.old.clone());
        if own.is_empty() && !filled(other, hunk.new).is_empty() {
            lines.extend((0..hunk.old.start).rfind(|&line| !text[line].is_empty()));
            lines.extend((hunk.old.end..text.len()).find(|&line| !text[line].is_empty()));
        }
        lines.extend(own);
    }
    lines
}

/// For each line of `later`, its place in `earlier`.
fn as_in(later: &[&[u8]], earlier: &[&[u8]]) -> Vec<Option<usize>> {
    let (mut places, mut next) = (Vec::new(), 0);
    for hunk in hunks(earlier, later) {
        places.extend((next..hunk.old.start).map(Some));
        places.resize(hunk.new.end, None);
        next = hunk.old.end;
    }
    places.extend((next..earlier.len()).map(Some));
    places
}

fn as_spans(file: &RelPath, lines: BTreeSet<usize>) -> Vec<Span> {
    let lines = Vec::from_iter(lines);
    let span = |run: &[usize]| Span::new(file.clone(), run[0] + 1, run[run.len() - 1] + 1);
    lines.chunk_by(|a, b| a + 1 == *b).map(span).collect()
}
