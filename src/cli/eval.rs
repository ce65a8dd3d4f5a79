//! `moot eval`: find known bugs in the history, and measure the tools on them.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::Exit;
use super::flags::{Place, Seats};
use super::outcome::{Output, Prose};
use crate::eval::{self, Cases, Mining};
use crate::model::{Root, Seat};
use crate::run::RunOptions;
use crate::text::{count, plain_json};
use crate::workflow::{Evaluate, Request};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print as JSON the commits of this repository that a later one had to fix. It calls no tool
    Mine(Mine),
    /// Review each case's commit as it was, and report which seats found its bug
    Run(Run),
}

#[derive(clap::Args)]
struct Mine {
    /// Read the history of this branch or commit
    #[arg(default_value = "HEAD")]
    revision: String,
    /// Also trace fixes that name no culprit, by `git blame`. Those cases are less sure
    #[arg(long)]
    blame: bool,
    /// Print only the newest N cases
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Accepted because other commands take it
    #[arg(long, hide = true, value_parser = ["json"])]
    format: Option<String>,
    /// Work in this folder
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    cd: PathBuf,
}

#[derive(clap::Args)]
struct Run {
    /// Cases, as `moot eval mine` prints them
    file: PathBuf,
    #[command(flatten)]
    seats: Seats,
    /// Have this seat say whether a finding describes the bug, in place of comparing lines
    #[arg(long, value_name = "SEAT")]
    judge: Option<String>,
    /// Review only the first N commits
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Give up on a call after this long
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: Option<u32>,
    #[arg(long, value_enum, default_value_t)]
    format: Prose,
    #[command(flatten)]
    place: Place,
}

pub fn run(Arguments { action }: Arguments) -> Result<Exit> {
    match action {
        Action::Mine(arguments) => mine(arguments),
        Action::Run(arguments) => evaluate(arguments),
    }
}

fn mine(arguments: Mine) -> Result<Exit> {
    let mining = Mining {
        revision: arguments.revision,
        with_blame: arguments.blame,
        most: arguments.limit.map_or(usize::MAX, NonZeroUsize::get),
    };
    let mined = eval::mine(&Root::around(&arguments.cd)?, &mining)?;
    write!(io::stdout(), "{}", plain_json(&mined))?;
    let unsure = mined
        .cases
        .iter()
        .filter(|it| it.sure == Some(false))
        .count();
    let mut summary = count(mined.cases.len(), "case");
    if unsure > 0 {
        summary += &format!(", of which {unsure} less sure");
    }
    summary += &match mined.skipped.len() {
        0 if mined.cases.is_empty() => {
            ": no commit names a culprit that it fixes or reverts.".to_owned()
        }
        0 => ".".to_owned(),
        skipped => format!(". {skipped} skipped, each with its reason under `skipped`."),
    };
    if !mining.with_blame && arguments.limit.is_none() && mined.cases.len() < 30 {
        summary += " --blame may find more.";
    }
    writeln!(io::stderr(), "{summary}")?;
    Ok(Exit::Done)
}

fn evaluate(arguments: Run) -> Result<Exit> {
    let request = Evaluate {
        cases: Cases::read(&arguments.file)?,
        tools: arguments.seats.parse(),
        judge: arguments.judge.map(Seat::from),
        limit: arguments.limit.map(NonZeroUsize::get),
    };
    let options = RunOptions {
        timeout: arguments.timeout.map(|it| Duration::from_secs(it.into())),
        ..arguments.place.options()?
    };
    Output::in_prose(arguments.format).run(options, Request::Evaluate(request).into())
}
