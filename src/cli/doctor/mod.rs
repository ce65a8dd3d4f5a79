//! `moot doctor`: what moot found on this machine, and how to fix what is wrong.

mod text;

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::flags::Format;
use super::{Exit, block_on};
use crate::config::Config;
use crate::model::Root;
use crate::workflow::Health;

#[derive(clap::Args)]
pub struct Arguments {
    /// How to print the report
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let root = Root::around(Path::new("."))?;
    let config = Config::load(&root, None).inspect_err(|error| {
        if arguments.format == Format::Json {
            _ = writeln!(
                io::stdout(),
                "{:#}",
                json!({ "usable": 0, "error": format!("{error:#}") })
            );
        }
    })?;
    let report = block_on(async |cancel| Health::gather(config.into(), root, &cancel).await)?;
    match arguments.format {
        Format::Text => text::print(&mut anstream::stdout(), &report)?,
        Format::Json => writeln!(io::stdout(), "{:#}", json!(report))?,
    }
    Ok(if report.is_ready() {
        Exit::Done
    } else {
        Exit::Failed
    })
}
