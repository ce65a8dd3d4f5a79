//! Who sits at the table.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::{Choice, Run};
use crate::config::{Config, Tool};
use crate::model::{Mode, Permission, Seat};
use crate::text::count;
use crate::usage;

/// More seats cost more than they find, unless the user asks for them.
const USUAL_MOST: usize = 3;

pub fn allowed(mode: Mode) -> RangeInclusive<usize> {
    match mode {
        Mode::Parallel => 1..=usize::MAX,
        Mode::Sequential | Mode::Collaborative | Mode::Panel => 2..=usize::MAX,
        Mode::Debate | Mode::Challenge => 2..=2,
    }
}

/// The seats that were `asked` for, checked; or, with none, the topmost tools.
pub fn fill(run: &Run, asked: &[Seat], mode: Mode) -> Result<Vec<Seat>> {
    let allowed = allowed(mode);
    if asked.is_empty() {
        let tools = run.config().usable().count();
        return topmost(run.config(), tools.min(USUAL_MOST).clamp(*allowed.start(), *allowed.end()));
    }
    asked.iter().try_for_each(|seat| run.caller.check(seat, Permission::Analysis))?;
    if !allowed.contains(&asked.len()) {
        let needs = if allowed.start() == allowed.end() { "exactly" } else { "at least" };
        let example: Vec<_> = topmost(run.config(), 2)?.iter().map(Seat::to_string).collect();
        let (least, named, example) = (allowed.start(), count(asked.len(), "seat"), example.join(","));
        return Err(usage!(
            "the {mode} mode needs {needs} {least} seats and was given {named}; try --tools {example}"
        ));
    }
    Ok(asked.to_vec())
}

/// `wanted` seats: each usable tool in order, then their secondary models, then the same again.
pub fn topmost(config: &Config, wanted: usize) -> Result<Vec<Seat>> {
    let first = config.usable().map(|tool| Seat { tool: tool.name.clone(), model: None });
    let has_two_models =
        |tool: &&Tool| tool.secondary_model.is_some() && tool.secondary_model != tool.primary_model;
    let second = config
        .usable()
        .filter(has_two_models)
        .map(|tool| Seat { tool: tool.name.clone(), model: tool.secondary_model.clone() });
    let seats: Vec<_> = first.chain(second).collect();
    if seats.is_empty() {
        return Err(config.no_tool_error());
    }
    Ok(seats.into_iter().cycle().take(wanted).collect())
}

/// The first of `preferred` that can write, else the first tool that can.
pub fn writer(config: &Config, preferred: &[Seat]) -> Result<Seat> {
    let writes = |seat: &&Seat| config.tool(&seat.tool).is_ok_and(|tool| tool.can(Permission::Write));
    let any =
        || config.usable().find(|tool| tool.can(Permission::Write)).map(|tool| tool.name.as_str().into());
    preferred.iter().find(writes).cloned().or_else(any).ok_or_else(|| {
        usage!("no enabled tool can write, and API endpoints only analyze; install an agent CLI or add a `command` tool")
    })
}

/// A name for each seat that tells it from the others: "codex", "codex #2".
pub fn names(seats: &[Seat]) -> Vec<String> {
    let name =
        |(index, seat): (usize, &Seat)| match seats[..index].iter().filter(|other| *other == seat).count() {
            0 => seat.to_string(),
            earlier => format!("{seat} #{}", earlier + 1),
        };
    seats.iter().enumerate().map(name).collect()
}

/// A tool as an option in a picker.
pub fn choice(tool: &Tool) -> Choice {
    let facts = [tool.primary_model.clone().unwrap_or_default(), tool.tags.join(", ")];
    let facts: Vec<_> = facts.into_iter().filter(|fact| !fact.is_empty()).collect();
    Choice::new(&tool.name, &tool.name, facts.join(" · "))
}
