//! `moot runs`: this workspace's runs, and the report of each.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::flags::Format;
use super::terminal::{Table, markdown};
use super::{Exit, detach};
use crate::config::Dirs;
use crate::model::{Root, RunId};
use crate::text::figures::{describe_spending, duration, local_time, usage_cells};
use crate::text::{one_line, plain, plain_json, read_text};
use crate::workflow::{RunSummary, find_run, list_runs};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// List every run on record
    #[arg(long)]
    all: bool,
    /// How many runs to list [default: 20 as text, all as JSON]
    #[arg(long, value_name = "N", conflicts_with = "all")]
    limit: Option<usize>,
    #[arg(long, value_enum, default_value_t, global = true)]
    format: Format,
    /// Work in this folder
    #[arg(long, value_name = "FOLDER", default_value = ".", global = true)]
    cd: PathBuf,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print a run's report
    Show {
        /// [default: the last run in this workspace]
        id: Option<String>,
    },
    /// Wait for a run, print its result, and exit as it would have
    Wait {
        /// [default: the last run in this workspace]
        id: Option<String>,
    },
    /// Stop a run, wherever it was started
    Cancel { id: String },
}

const USUALLY_LISTED: usize = 20;

pub fn run(
    Arguments {
        action,
        all,
        limit,
        format,
        cd,
    }: Arguments,
) -> Result<Exit> {
    let (state_dir, root) = (Dirs::find()?.state, Root::around(&cd)?);
    match (action, format) {
        (Some(Action::Show { id }), _) => {
            show(find_run(&state_dir, &root, id.map(RunId).as_ref())?, format)?
        }
        (Some(Action::Wait { id }), _) => {
            let show = |id: &RunId| show(find_run(&state_dir, &root, Some(id))?, format);
            return detach::wait(&state_dir, &root, id.map(RunId).as_ref(), format, show);
        }
        (Some(Action::Cancel { id }), _) => return detach::cancel(&state_dir, &root, &RunId(id)),
        (None, Format::Json) => {
            write!(
                io::stdout(),
                "{}",
                plain_json(&list_runs(&state_dir, &root, limit.unwrap_or(usize::MAX))?)
            )?;
        }
        (None, Format::Text) => {
            let most = if all {
                usize::MAX
            } else {
                limit.unwrap_or(USUALLY_LISTED)
            };
            list(
                &list_runs(&state_dir, &root, most.saturating_add(1))?.runs,
                most,
            )?;
        }
    }
    Ok(Exit::Done)
}

fn list(runs: &[RunSummary], most: usize) -> io::Result<()> {
    let headings = [
        "ID", "STATE", "STARTED", "TIME", "CALLS", "TOKENS", "COST", "SEATS", "TITLE",
    ];
    Table::new(headings).print(runs.iter().take(most).map(cells))?;
    match runs.len() {
        0 => writeln!(io::stderr(), "This workspace has no runs yet."),
        listed if listed > most => {
            writeln!(io::stderr(), "There are older runs, which --all lists.")
        }
        _ => Ok(()),
    }
}

fn cells(run: &RunSummary) -> [String; 9] {
    let [tokens, cost] = usage_cells(run.usage);
    let seats: Vec<_> = run.seats.iter().map(ToString::to_string).collect();
    [
        run.id.to_string(),
        run.state.as_str().to_owned(),
        local_time(run.started_at, "%m-%d %R"),
        run.duration_ms
            .map(|milliseconds| duration(milliseconds as f64 / 1e3))
            .unwrap_or_default(),
        run.calls.to_string(),
        tokens,
        cost,
        one_line(&seats.join(","), 48),
        one_line(&run.title, 60),
    ]
}

fn show(run: RunSummary, format: Format) -> Result<()> {
    let read =
        |path: &String| read_text(Path::new(path)).with_context(|| format!("cannot read {path}"));
    let report = run.report.as_ref().map(read).transpose()?;
    if format == Format::Json {
        let mut json = serde_json::to_value(&run)?;
        json["markdown"] = report.into();
        return Ok(write!(io::stdout(), "{}", plain_json(&json))?);
    }
    // The report may be from the middle of the run, so how the run ended is told in any case.
    let message = run
        .message
        .as_deref()
        .map(|message| format!("{}\n", plain(message)))
        .unwrap_or_default();
    let mut stderr = anstream::stderr();
    match report {
        Some(report) => {
            write!(anstream::stdout(), "{}", markdown::for_stdout(&report))?;
            write!(stderr, "{message}")?;
        }
        None => {
            write!(anstream::stdout(), "{}\n{message}", plain(&run.title))?;
            writeln!(stderr, "This run has no report.")?;
        }
    }
    Ok(writeln!(
        stderr,
        "{} · {} · {}",
        run.id,
        run.state.as_str(),
        describe_spending(run.calls, run.usage)
    )?)
}
