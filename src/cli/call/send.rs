//! Makes the call, and delivers its answer and its changes.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use super::arguments::CallFlags;
use super::changes::Delivery;
use super::progress::Progress;
use super::{exit_for_cut_off, missing_line_end, print_answer, request, warn};
use crate::call::{CallOutcome, CallRequest, Caller};
use crate::cli::{Exit, block_on};
use crate::config::Config;
use crate::history::History;
use crate::model::{Permission, Root};
use crate::text::plain;
use crate::usage;
use crate::workflow::write::{Work, announce_first_write};

pub fn run(flags: CallFlags) -> Result<Exit> {
    let caller = caller(&flags.cd)?;
    flags.to_file.as_deref().map(check_destination).transpose()?;
    let request = request::from_flags(&flags, &caller)?;
    block_on(async |cancel| send(&caller, request, &flags, &cancel).await)
}

async fn send(
    caller: &Caller,
    request: CallRequest,
    flags: &CallFlags,
    cancel: &CancellationToken,
) -> Result<Exit> {
    let progress = Progress::new(flags.stream);
    if request.permission == Permission::Write {
        announce_first_write(caller, warn)?;
    }
    let outcome = caller.call(request.clone(), progress.sink(), cancel).await;
    progress.finish(outcome.as_ref().ok());
    let outcome = outcome?;

    // A reader that has gone away must not cost the user the changes.
    let shown = show_answer(&outcome, flags);
    let saved = flags.to_file.as_deref().map(|file| save(&outcome, file)).transpose();
    let cut_off = outcome.cut_off;
    let delivery = Delivery { caller, cancel, streams: flags.stream, request: &request };
    let work = |outcome: CallOutcome| Work::of_call(&caller.root, &request, outcome);
    match &outcome.changes {
        Some(changes) if changes.is_empty() => warn(&format!("{} changed no file", outcome.seat)),
        Some(_) if flags.diff => _ = delivery.print_patch(work(outcome)).await?,
        Some(changes) if cut_off => delivery.withhold(changes)?,
        Some(_) => _ = delivery.apply(work(outcome)).await?,
        None => {}
    }
    saved?;
    if cut_off {
        return Ok(exit_for_cut_off());
    }
    shown?;
    Ok(Exit::Done)
}

fn caller(folder: &Path) -> Result<Caller> {
    let cwd = Root::at(folder)?.path().to_owned();
    let root = Root::around(&cwd)?;
    let config = Config::load(&root, None)?;
    config.warnings.iter().for_each(|warning| warn(warning));
    config.untrusted.iter().for_each(|untrusted| warn(&untrusted.to_string()));
    Ok(Caller { history: History::open(&config)?, config: Arc::new(config), root, cwd })
}

fn check_destination(file: &Path) -> Result<()> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
    match folder {
        _ if file.is_dir() => Err(usage!("`--to-file` needs a file, and {} is a folder", file.display())),
        Some(folder) if !folder.is_dir() => {
            Err(usage!("`--to-file`: there is no folder {}", folder.display()))
        }
        _ => Ok(()),
    }
}

fn show_answer(CallOutcome { answer, .. }: &CallOutcome, flags: &CallFlags) -> io::Result<()> {
    let is_on_screen = flags.stream && io::stderr().is_terminal();
    match flags.diff {
        // stdout is for the patch.
        true if flags.stream => Ok(()),
        true => write!(io::stderr(), "{}{}", plain(answer), missing_line_end(answer)),
        false if is_on_screen && io::stdout().is_terminal() => Ok(()),
        false => print_answer(answer),
    }
}

fn save(CallOutcome { id, answer, .. }: &CallOutcome, file: &Path) -> Result<()> {
    File::create(file)
        .and_then(|mut file| write!(file, "{answer}{}", missing_line_end(answer)))
        .with_context(|| format!("cannot write {}; `moot cli output {id}` has the answer", file.display()))
}
