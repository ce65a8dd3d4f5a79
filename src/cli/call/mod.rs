//! `moot cli`: one prompt to one tool, and the record of such calls.

mod arguments;
mod changes;
mod follow;
mod list;
mod output;
mod progress;
mod request;
mod send;
mod table;

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::Result;

pub use arguments::Arguments;
use arguments::Command;

use super::flags::Format;
use super::{Exit, terminal};
use crate::config::{Config, Dirs};
use crate::history::History;
use crate::model::{CallId, Root, Usage};
use crate::text::plain;

pub fn run(arguments: Arguments) -> Result<Exit> {
    let Some(command) = arguments.command else { return send::run(arguments.call) };
    // A broken config must not keep the user from a running call or an answer.
    let history = History::open_in(&Dirs::find()?.state)?;
    let call = |id| history.call(&CallId(id));
    match command {
        Command::Show { all, limit, format } => {
            list::show(&history, if all { u32::MAX } else { limit }, format)
        }
        Command::Status { format } => {
            list::status(&Config::load(&Root::around(Path::new("."))?, None)?, &history, format)
        }
        Command::Watch { id } => follow::watch(&history, call(id)?),
        Command::Cancel { id } => follow::cancel(&history, call(id)?),
        Command::Output { id, raw: true, .. } => output::raw(&history, &call(id)?),
        Command::Output { id, format: Format::Json, verbose: false, .. } => {
            output::answer_as_json(&history, &call(id)?)
        }
        Command::Output { id, verbose: true, format, .. } | Command::Detail { id, format } => {
            output::detail(&history, &call(id)?, format)
        }
        Command::Output { id, .. } => output::answer(&history, &call(id)?),
    }
}

/// A pipe gets a tool's words exactly; a terminal gets them with control characters made visible.
fn for_stdout(text: &str) -> Cow<'_, str> {
    if io::stdout().is_terminal() { plain(text) } else { text.into() }
}

fn print_answer(answer: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    write!(out, "{}{}", for_stdout(answer), missing_line_end(answer))?;
    out.flush()
}

fn print_json(json: &serde_json::Value) -> io::Result<()> {
    print_answer(&crate::text::plain_json(json))
}

fn missing_line_end(text: &str) -> &'static str {
    if text.is_empty() || text.ends_with('\n') { "" } else { "\n" }
}

/// Half an answer is worth printing, but a script must not take it for a whole one.
fn exit_for_cut_off() -> Exit {
    warn(
        "the answer is cut off at the model's token limit; ask for less, or raise the tool's `maxOutputTokens`",
    );
    Exit::Failed
}

fn warn(warning: &str) {
    _ = writeln!(anstream::stderr(), "{}", terminal::warning(warning));
}

/// As `1.2k tokens in, 340 out, $0.012`, or nothing if the tool reported nothing.
fn describe_usage(usage: Usage) -> Option<String> {
    let cost = usage.cost_usd.map(|cost| format!(", {}", dollars(cost))).unwrap_or_default();
    let (input, output) = (count(usage.input_tokens), count(usage.output_tokens));
    (usage != Usage::default()).then(|| format!("{input} tokens in, {output} out{cost}"))
}

fn count(tokens: u64) -> String {
    match tokens {
        ..1000 => tokens.to_string(),
        1000..1_000_000 => format!("{:.1}k", tokens as f64 / 1e3),
        _ => format!("{:.1}M", tokens as f64 / 1e6),
    }
}

fn dollars(cost: f64) -> String {
    if cost < 1.0 { format!("${cost:.4}") } else { format!("${cost:.2}") }
}

fn duration(seconds: f64) -> String {
    match seconds as u64 {
        ..10 => format!("{:.1}s", seconds.max(0.0)),
        whole @ 10..60 => format!("{whole}s"),
        whole => format!("{}m{:02}s", whole / 60, whole % 60),
    }
}
