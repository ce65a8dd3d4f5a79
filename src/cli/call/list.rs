//! `moot cli show` and `status`: tables of calls and of tools.

use std::io::{self, BufWriter, Write};
use std::mem;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::json;

use super::print::print_json;
use crate::cli::Exit;
use crate::cli::flags::Format;
use crate::cli::terminal::Table;
use crate::config::{Config, Tool};
use crate::history::{CallRecord, CallStatus, History};
use crate::text::figures::{duration, local_time, usage_cells};
use crate::text::{one_line, plain_json};

pub fn show(history: &History, limit: u32, format: Format) -> Result<Exit> {
    let mut running = history.running_calls()?;
    let listed: Vec<_> = running.iter().map(|call| call.key).collect();
    let pages = history.recent_calls(limit).map(|page| {
        let others = page?.into_iter().filter(|call| !listed.contains(&call.key));
        Ok(mem::take(&mut running).into_iter().chain(others).collect())
    });
    match format {
        Format::Json => print_as_json(pages)?,
        Format::Text => print_as_table(pages)?,
    }
    Ok(Exit::Done)
}

fn print_as_table(pages: impl Iterator<Item = Result<Vec<CallRecord>>>) -> Result<()> {
    let mut table = Table::new(CALL_HEADINGS);
    for page in pages {
        table.print(page?.iter().map(call_cells))?;
    }
    if table.is_empty() {
        writeln!(io::stderr(), "No calls yet.")?;
    }
    Ok(())
}

/// `{"calls": […]}`, a call at a time.
fn print_as_json(pages: impl Iterator<Item = Result<Vec<CallRecord>>>) -> Result<()> {
    let (mut out, mut is_empty) = (BufWriter::new(io::stdout().lock()), true);
    write!(out, "{{\n  \"calls\": [")?;
    for page in pages {
        for call in page? {
            write!(out, "{}", if mem::take(&mut is_empty) { "" } else { "," })?;
            plain_json(&json!(call))
                .lines()
                .try_for_each(|line| write!(out, "\n    {line}"))?;
        }
    }
    writeln!(out, "{}]\n}}", if is_empty { "" } else { "\n  " })?;
    Ok(out.flush()?)
}

pub fn status(config: &Config, history: &History, format: Format) -> Result<Exit> {
    let (running, totals) = (history.running_calls()?, history.call_totals()?);
    let tools = config.tools.iter().map(|tool| {
        let totals = totals.iter().find(|totals| totals.tool == tool.name);
        (
            tool,
            totals.map_or_else(Default::default, |totals| (totals.calls, totals.usage)),
        )
    });
    if format == Format::Json {
        let tools = tools.map(|(tool, (calls, usage))| {
            json!({ "name": tool.name, "type": tool.type_name(), "state": state(tool), "model": tool.primary_model,
                    "calls": calls, "usage": usage })
        });
        print_json(&json!({ "tools": Vec::from_iter(tools), "running": running }))?;
        return Ok(Exit::Done);
    }
    let rows = tools.map(|(tool, (calls, usage))| {
        let [tokens, cost] = usage_cells(usage);
        let (kind, model) = (
            tool.type_name().to_owned(),
            tool.primary_model.clone().unwrap_or_default(),
        );
        [
            tool.name.clone(),
            kind,
            state(tool).to_owned(),
            model,
            calls.to_string(),
            tokens,
            cost,
        ]
    });
    if config.tools.is_empty() {
        writeln!(io::stdout(), "{}", config.no_tool_error())?;
    } else {
        Table::new(["TOOL", "TYPE", "STATE", "MODEL", "CALLS", "TOKENS", "COST"]).print(rows)?;
    }
    if running.is_empty() {
        writeln!(io::stdout(), "\nNo call is running.")?;
    } else {
        writeln!(io::stdout())?;
        Table::new(CALL_HEADINGS).print(running.iter().map(call_cells))?;
    }
    Ok(Exit::Done)
}

fn state(tool: &Tool) -> &'static str {
    match (tool.enabled, &tool.unavailable) {
        (false, _) => "disabled",
        (true, Some(_)) => "unavailable",
        (true, None) => "ready",
    }
}

const CALL_HEADINGS: [&str; 9] = [
    "ID", "STATUS", "TOOL", "MODE", "STARTED", "TIME", "TOKENS", "COST", "PROMPT",
];

fn call_cells(call: &CallRecord) -> [String; 9] {
    let [tokens, cost] = usage_cells(call.usage);
    [
        call.id.to_string(),
        call.status.as_str().to_owned(),
        one_line(&call.seat().to_string(), 28),
        call.mode.as_str().to_owned(),
        local_time(call.started_at, "%m-%d %R"),
        time_taken(call).unwrap_or_default(),
        tokens,
        cost,
        call.run.as_ref().map_or_else(
            || one_line(&call.summary, 40),
            |run| format!("{} in {run}", call.step),
        ),
    ]
}

/// Unknown for a call that was interrupted.
pub fn time_taken(call: &CallRecord) -> Option<String> {
    let end = call
        .ended_at
        .or((call.status == CallStatus::Running).then(Timestamp::now))?;
    Some(duration(end.duration_since(call.started_at).as_secs_f64()))
}
