//! The code outside a shard that bears on it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::choose::{Choice, choose, shown};
use super::line::is_blank;
use super::listing::{Row, Sign, listing};
use super::outline::Outline;
use super::passage::{Excerpt, ExcerptKind, Passage};
use super::search::search;
use super::wanted::LONGEST_LINE;
use crate::context::{FileList, Scope, mask_private_keys};
use crate::model::RelPath;
use crate::process::parallel::map_slow;
use crate::text::plain_name;

const LINES_ABOVE: usize = 3;
const LINES_BELOW: usize = 4;
const DEFINITION_LINES: usize = 30;
const COMMENT_LINES: usize = 8;
/// No excerpt is smaller, so this bounds the files that are read for a budget.
const LEAST_BYTES: usize = 60;

/// For each shard: uses of what it changes, definitions of what it calls, and its tests.
pub fn related(
    scope: &Scope,
    files: &FileList,
    shards: &[Vec<Passage>],
    most_bytes_each: usize,
) -> Vec<Vec<Excerpt>> {
    let found = search(scope, files, shards.iter().flatten());
    let of_shard = |shard: &Vec<Passage>| {
        let mut choices = choose(shard, &found);
        choices.truncate(most_bytes_each / LEAST_BYTES);
        let mut texts = HashMap::new();
        for choice in &choices {
            texts
                .entry(&*choice.hit.path)
                .or_insert_with(|| read(scope, &choice.hit.path));
        }
        let texts = texts
            .into_iter()
            .filter_map(|(path, text)| Some((path, text?)))
            .collect();
        excerpts(shard, &choices, &texts, most_bytes_each)
    };
    map_slow(shards, of_shard)
}

fn read(scope: &Scope, path: &str) -> Option<Arc<str>> {
    scope
        .read(&scope.root.file(RelPath::new(path)?))
        .ok()
        .map(without_keys)
}

pub fn without_keys(text: Arc<str>) -> Arc<str> {
    mask_private_keys(&text).map_or(text, Arc::from)
}

fn excerpts(
    shard: &[Passage],
    choices: &[Choice],
    texts: &HashMap<&str, Arc<str>>,
    mut room: usize,
) -> Vec<Excerpt> {
    let (mut shown, mut outlines) = (shown(shard), HashMap::new());
    let mut excerpts: Vec<Excerpt> = Vec::new();
    for choice in choices {
        let (path, line) = (&*choice.hit.path, choice.hit.line);
        if let Some(known) = excerpts
            .iter_mut()
            .find(|it| it.file.as_str() == path && it.lines.contains(&line))
        {
            known.passages.extend(&choice.passages);
            known.passages.sort_unstable();
            known.passages.dedup();
            continue;
        }
        let (Some(text), Some(file), true) =
            (texts.get(path), RelPath::new(path), room >= LEAST_BYTES)
        else {
            continue;
        };
        let outline = outlines
            .entry(path)
            .or_insert_with(|| Outline::by_indentation(text));
        // The file may have been saved since the search.
        if !outline
            .lines
            .get(line)
            .is_some_and(|code| code.contains(choice.name))
        {
            continue;
        }
        let taken = shown.entry(path).or_default();
        let (lines, is_cut) = extent(choice, outline);
        let is_free = |at: &usize| {
            outline.lines[*at].len() <= LONGEST_LINE && !taken.iter().any(|it| it.contains(at))
        };
        let is_code = |at: &usize| !is_blank(outline.lines[*at]);
        let start = (lines.start..line)
            .rev()
            .take_while(is_free)
            .filter(is_code)
            .last()
            .unwrap_or(line);
        let end = (line + 1..lines.end)
            .take_while(is_free)
            .filter(is_code)
            .last()
            .unwrap_or(line)
            + 1;
        let rows: Vec<Row> = (start..end)
            .map(|at| Row::new(Sign::Same, at, outline.lines[at]))
            .collect();
        let text = listing(&heading(choice, outline, is_cut), &rows);
        if text.len() <= room {
            room -= text.len();
            taken.push(start..end);
            let passages = choice.passages.clone();
            excerpts.push(Excerpt {
                kind: choice.kind,
                file,
                lines: start..end,
                text,
                passages,
            });
        }
    }
    excerpts
        .sort_by(|a, b| (a.kind, &a.file, a.lines.start).cmp(&(b.kind, &b.file, b.lines.start)));
    excerpts
}

/// The lines to show, and whether a definition goes on past them.
fn extent(choice: &Choice, outline: &Outline) -> (Range<usize>, bool) {
    let line = choice.hit.line;
    let within = outline
        .unit(line)
        .map_or(0..outline.lines.len(), |unit| unit.lines.clone());
    let defined = outline.around(line).find(|item| item.head.start == line);
    let (within, above, below) = match defined.filter(|_| choice.kind == ExcerptKind::Definition) {
        Some(item) => (item.lines.clone(), COMMENT_LINES, DEFINITION_LINES),
        None => (within, LINES_ABOVE, LINES_BELOW),
    };
    let end = within.end.min(line + below + 1);
    (
        within.start.max(line.saturating_sub(above))..end,
        end < within.end,
    )
}

fn heading(choice: &Choice, outline: &Outline, is_cut: bool) -> String {
    let (name, path) = (choice.name, plain_name(&choice.hit.path));
    let place = outline.place(choice.hit.line);
    let gone = if choice.is_gone {
        ", which was removed, moved or renamed"
    } else {
        ""
    };
    let sample = choice.out_of.map_or(String::new(), |count| {
        format!(" (a sample of {count} uses)")
    });
    match choice.kind {
        ExcerptKind::Use => format!("{path}{place}: uses `{name}`{gone}{sample}"),
        ExcerptKind::Test => format!("{path}{place}: tests `{name}`{sample}"),
        ExcerptKind::Definition if is_cut => {
            format!("{path}{place}: the start of the definition of `{name}`")
        }
        ExcerptKind::Definition => format!("{path}{place}: defines `{name}`"),
    }
}
