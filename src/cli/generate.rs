//! `moot completions`, `moot man` and `moot schema`: files made from moot's own definitions.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;

use super::{Arguments, Exit};

#[derive(clap::Args)]
pub struct CompletionsArguments {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

pub fn completions(arguments: CompletionsArguments) -> Result<Exit> {
    // Writing straight to a closed pipe would make the generator panic.
    let mut script = Vec::new();
    clap_complete::generate(
        arguments.shell,
        &mut Arguments::command(),
        "moot",
        &mut script,
    );
    io::stdout().write_all(&script)?;
    Ok(Exit::Done)
}

#[derive(clap::Args)]
pub struct ManArguments {
    /// Write a page for every command into this folder, instead of printing the main one
    folder: Option<PathBuf>,
}

pub fn man(arguments: ManArguments) -> Result<Exit> {
    match arguments.folder {
        Some(folder) => fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), &folder))
            .with_context(|| format!("cannot write to {}", folder.display()))?,
        None => clap_mangen::Man::new(Arguments::command()).render(&mut io::stdout())?,
    }
    Ok(Exit::Done)
}

#[derive(clap::Args)]
pub struct SchemaArguments {
    /// The kind of file
    #[arg(value_enum, default_value_t = Format::Config)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Config,
    Plan,
    ExecutionContext,
    Cases,
}

pub fn schema(arguments: SchemaArguments) -> Result<Exit> {
    let schema = match arguments.format {
        Format::Config => crate::config::schema(),
        Format::Cases => crate::eval::Cases::schema(),
        Format::Plan => crate::planning::plan_schema(),
        Format::ExecutionContext => crate::planning::execution_context_schema(),
    };
    writeln!(io::stdout(), "{schema:#}")?;
    Ok(Exit::Done)
}
