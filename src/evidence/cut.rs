//! Cuts changed files into passages.

use std::collections::HashMap;
use std::ops::Range;

use super::item::{Item, LONG};
use super::line::is_blank;
use super::listing::{Row, Sign, joined, listing, pick, split};
use super::names::{Modules, Names, Sides};
use super::outline::Outline;
use super::passage::Passage;
use super::role::module_path;
use crate::diff::{ChangedFile, FileStatus, Hunk};
use crate::model::digest;
use crate::process::parallel::map_largest_first;
use crate::text::{one_line, plain_name};

/// Lines on each side of a change: in a long function, among the members of a class, and elsewhere.
pub const WIDE_MARGIN: usize = 40;
const MEMBER_MARGIN: usize = 8;
const MARGIN: usize = 3;

/// Every file has at least one passage, and every changed line is in exactly one. None is over
/// `most_bytes`, if that leaves room for a heading.
pub fn passages(files: &[ChangedFile], most_bytes: usize) -> Vec<Passage> {
    let present = files.iter().filter(|it| it.status != FileStatus::Deleted);
    let modules = Modules::from_iter(present.map(|it| module_path(it.path.as_str())));
    let of_files = map_largest_first(
        files,
        |file| file.before.len() + file.after.len(),
        |file| of_file(file, &modules, most_bytes),
    );
    of_files.into_iter().flatten().collect()
}

/// A row, with the function or type of the new text that it is shown in.
#[derive(Clone, Copy)]
struct Placed<'a> {
    row: Row<'a>,
    unit: Option<&'a Item>,
    /// The line of the new text at which it stands.
    at: usize,
}

fn of_file(file: &ChangedFile, modules: &Modules, most_bytes: usize) -> Vec<Passage> {
    let outline = |text, is_needed| {
        if is_needed {
            Outline::new(file.path.as_str(), text)
        } else {
            Outline::bare(text)
        }
    };
    let before = outline(
        &file.before,
        file.hunks.iter().any(|hunk| !hunk.removed.is_empty()),
    );
    let after = outline(&file.after, !file.hunks.is_empty());
    let sides = Sides::new(file, &before, &after, modules);
    let rows = placed_rows(&file.hunks, &before, &after);
    let mut parts = Vec::new();
    for run in
        rows.chunk_by(|a, b| a.unit.map(|unit| &unit.lines) == b.unit.map(|unit| &unit.lines))
    {
        for stretches in stretches(run, &after, most_bytes) {
            let first = run[stretches[0].start..]
                .iter()
                .find(|it| it.row.is_changed())
                .unwrap_or(&run[0]);
            let place = match first.unit {
                Some(unit) => after.place(unit.lines.start),
                None if first.row.sign == Sign::Removed => before.place(first.row.line),
                None => after.place(first.at),
            };
            let heading = title(file) + &place;
            let split = split(&heading, &pick(&stretches, |at| run[at].row), most_bytes);
            let changed = split
                .into_iter()
                .filter(|rows| rows.iter().any(Row::is_changed));
            parts.extend(changed.map(|rows| (heading.clone(), rows)));
        }
    }
    if parts.is_empty() {
        parts.push((title(file), Vec::new()));
    }
    let mut copies: HashMap<String, usize> = HashMap::new();
    let passages = parts
        .into_iter()
        .enumerate()
        .map(|(index, (heading, rows))| {
            let content = rows.iter().fold(heading.clone(), |all, row| {
                all + &format!("\n{}{}", row.mark(), row.text)
            });
            let copy = copies
                .entry(digest(content.as_bytes()))
                .and_modify(|copy| *copy += 1)
                .or_default();
            let kept = rows.iter().filter(|row| row.sign != Sign::Removed);
            let shown = joined(kept.map(|row| row.line..row.line + 1));
            Passage {
                file: file.path.clone(),
                lines: shown
                    .first()
                    .zip(shown.last())
                    .map_or(0..0, |(first, last)| first.start..last.end),
                text: listing(&heading, &rows),
                digest: digest(format!("{copy}\0{}\0{content}", file.path).as_bytes()),
                place: heading,
                head: head_rows(&rows, &after),
                shown,
                names: Names::of_change(&sides, &rows, index == 0),
                source: file.after.clone(),
            }
        });
    passages.chain(only_staged(file, most_bytes)).collect()
}

/// The rows that have the head of the function or type that they show.
fn head_rows(rows: &[Row], after: &Outline) -> Range<usize> {
    let is_kept = |row: &&Row| row.sign != Sign::Removed;
    let unit = rows
        .iter()
        .filter(is_kept)
        .find_map(|row| after.unit(row.line));
    let is_head = |row: &Row| is_kept(&row) && unit.is_some_and(|it| it.head.contains(&row.line));
    let ends = rows
        .iter()
        .position(is_head)
        .zip(rows.iter().rposition(is_head));
    ends.map_or(0..0, |(first, last)| first..last + 1)
}

/// These lines are not in the new text, so they have no place in it.
fn only_staged(file: &ChangedFile, most_bytes: usize) -> Vec<Passage> {
    let sign = |is_added| if is_added { Sign::Added } else { Sign::Removed };
    let rows = Vec::from_iter(
        file.only_staged
            .iter()
            .map(|it| Row::new(sign(it.is_added), it.line, &it.text)),
    );
    let path = plain_name(file.path.as_str());
    let heading =
        format!("{path} (staged changes that the working file lacks; a commit would take them)");
    let passage = |rows: Vec<Row>| {
        let text = listing(&heading, &rows);
        Passage {
            file: file.path.clone(),
            lines: 0..0,
            digest: digest(text.as_bytes()),
            text,
            place: heading.clone(),
            head: 0..0,
            shown: Vec::new(),
            names: Names::default(),
            source: file.after.clone(),
        }
    };
    split(&heading, &rows, most_bytes)
        .into_iter()
        .map(passage)
        .collect()
}

fn title(file: &ChangedFile) -> String {
    let status = match &file.status {
        FileStatus::Added => Some("new file".to_owned()),
        FileStatus::Modified => None,
        FileStatus::Deleted => Some("deleted".to_owned()),
        FileStatus::Renamed { from } => Some(format!("renamed from {}", plain_name(from.as_str()))),
    };
    let notes: Vec<String> = status
        .into_iter()
        .chain(file.remark.iter().map(|it| one_line(it, 200)))
        .collect();
    let path = plain_name(file.path.as_str());
    if notes.is_empty() {
        path.into_owned()
    } else {
        format!("{path} ({})", notes.join("; "))
    }
}

/// All lines of the new text, with the removed ones among them.
fn placed_rows<'a>(hunks: &[Hunk], before: &'a Outline, after: &'a Outline) -> Vec<Placed<'a>> {
    let new = |sign, lines: Range<usize>| {
        let lines = lines.filter_map(|at| Some((at, *after.lines.get(at)?)));
        lines.map(move |(at, text)| Placed {
            row: Row::new(sign, at, text),
            unit: after.unit(at),
            at,
        })
    };
    let (mut rows, mut next) = (Vec::new(), 0);
    for hunk in hunks {
        rows.extend(new(Sign::Same, next..hunk.added.start));
        let (unit, at) = (unit_of_removed(hunk, before, after), hunk.added.start);
        let removed = hunk
            .removed
            .clone()
            .filter_map(|line| Some((line, *before.lines.get(line)?)));
        rows.extend(removed.map(|(line, text)| Placed {
            row: Row::new(Sign::Removed, line, text),
            unit,
            at,
        }));
        rows.extend(new(Sign::Added, hunk.added.clone()));
        next = hunk.added.end;
    }
    rows.extend(new(Sign::Same, next..after.lines.len()));
    // The blank lines that come with a new function are not worth a passage.
    let forwards = (1..rows.len()).map(|at| (at, at - 1));
    for (at, beside) in forwards
        .clone()
        .chain(forwards.rev().map(|(at, above)| (above, at)))
    {
        let (here, beside) = (rows[at], rows[beside]);
        if here.unit.is_none()
            && here.row.is_changed()
            && beside.row.is_changed()
            && is_blank(here.row.text)
        {
            rows[at].unit = beside.unit;
        }
    }
    rows
}

fn unit_of_removed<'a>(hunk: &Hunk, before: &Outline, after: &'a Outline) -> Option<&'a Item> {
    let (Range { start, end }, at) = (hunk.removed.clone(), hunk.added.start);
    let (above, below) = (
        at.checked_sub(1).and_then(|line| after.unit(line)),
        after.unit(at),
    );
    let was_tail = before
        .unit(start)
        .is_some_and(|unit| unit.lines.start < start);
    let was_head = before
        .unit(end.saturating_sub(1))
        .is_some_and(|unit| unit.lines.end > end);
    let is_inside = below.is_some_and(|unit| unit.lines.start < at);
    match () {
        _ if was_tail && above.is_some() => above,
        _ if was_head || is_inside || !hunk.added.is_empty() => below,
        _ => None,
    }
}

/// For each passage of a run of rows with one unit, the stretches of the run that it shows.
fn stretches(run: &[Placed], after: &Outline, most_bytes: usize) -> Vec<Vec<Range<usize>>> {
    let changed = || (0..run.len()).filter(|&at| run[at].row.is_changed());
    let window =
        |at: usize, margin: usize| at.saturating_sub(margin)..run.len().min(at + margin + 1);
    let Some(first) = changed().next() else {
        return Vec::new();
    };
    let Some(unit) = run[0].unit else {
        let is_member = after
            .around(run[first].at)
            .any(|item| !item.name.is_empty() && item.lines.len() > MARGIN);
        let margin = if is_member { MEMBER_MARGIN } else { MARGIN };
        return joined(changed().map(|at| window(at, margin)))
            .into_iter()
            .map(|it| vec![it])
            .collect();
    };
    let fits = run
        .iter()
        .map(|placed| placed.row.text.len())
        .sum::<usize>()
        <= most_bytes;
    let head = if unit.lines.len() <= LONG && fits {
        run.len()
    } else {
        run.partition_point(|it| it.at < unit.head.end)
    };
    vec![joined(
        std::iter::once(0..head).chain(changed().map(|at| window(at, WIDE_MARGIN))),
    )]
}
