//! Flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::context::{ContextSpec, Pattern, Patterns};
use crate::model::Seat;
use crate::run::RunOptions;
use crate::task::Assignment;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Place {
    /// Work in this folder
    #[arg(long, value_name = "FOLDER")]
    cd: Option<PathBuf>,
    /// Take the recommended answers
    #[arg(short, long)]
    yes: bool,
}

#[derive(clap::Args)]
pub struct Seats {
    /// The seats, each `tool` or `tool:model` [default: the topmost tools]
    #[arg(
        long,
        visible_alias = "tool",
        value_name = "A,B",
        value_delimiter = ','
    )]
    tools: Vec<String>,
}

impl Seats {
    pub fn parse(&self) -> Vec<Seat> {
        let named = self.tools.iter().filter(|seat| !seat.trim().is_empty());
        named.map(|seat| Seat::from(seat.as_str())).collect()
    }
}

#[derive(clap::Args)]
pub struct Common {
    #[command(flatten)]
    seats: Seats,
    /// Files to look at: `@src/**/*.rs`, `@src/a.rs:10-40`
    #[arg(long, value_name = "@PATTERN")]
    context: Vec<String>,
    /// Further folders that may be read
    #[arg(
        long = "includeDirs",
        alias = "include-dirs",
        value_name = "A,B",
        value_delimiter = ','
    )]
    include_dirs: Vec<PathBuf>,
    /// Add a rule (see `moot rules`)
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Give up on a call after this long
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: Option<u32>,
    /// Do not hand a failed call to another model or tool
    #[arg(long)]
    no_fallback: bool,
    #[command(flatten)]
    place: Place,
}

impl Place {
    pub fn options(self) -> Result<RunOptions> {
        let here = std::env::current_dir().context("cannot tell the working folder")?;
        Ok(RunOptions {
            folder: here.join(self.cd.unwrap_or_default()),
            yes: self.yes,
            ..RunOptions::default()
        })
    }
}

impl Common {
    /// `words` make the task.
    pub fn parse(self, words: &[String]) -> Result<(RunOptions, Assignment)> {
        let assignment = Assignment {
            task: Some(words.join(" ")).filter(|task| !task.trim().is_empty()),
            context: ContextSpec::of(patterns(&self.context)),
            tools: self.seats.parse(),
            rule: self.rule,
        };
        let options = RunOptions {
            include_dirs: self.include_dirs,
            timeout: self
                .timeout
                .map(|seconds| Duration::from_secs(seconds.into())),
            no_fallback: self.no_fallback,
            ..self.place.options()?
        };
        Ok((options, assignment))
    }
}

/// An argument may hold several patterns, or one path as the shell completed it.
pub fn patterns(arguments: &[String]) -> Patterns {
    let pattern = |argument: &String| match argument.starts_with("@\"") || argument.contains(" @") {
        true => argument.clone(),
        false => Pattern::from_argument(argument).to_string(),
    };
    Patterns::parse(&arguments.iter().map(pattern).collect::<Vec<_>>().join(" "))
}
