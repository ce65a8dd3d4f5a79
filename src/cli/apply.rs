//! `moot apply`: a change set that was kept after a conflict, a refusal or an undo.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::Result;

use super::Exit;
use super::terminal::coloured;
use crate::config::Dirs;
use crate::finding::life;
use crate::model::{Buffers, ChangeSet, Root};
use crate::stage::{self, Applied, Direction, Landing, OnConflict, State, Store};
use crate::text::figures::local_time;
use crate::text::{name_some, one_line};

const MOST_FILES_SHOWN: usize = 40;
const LINE_WIDTH: usize = 200;

#[derive(clap::Args)]
pub struct Arguments {
    /// The change set [default: the last one in this workspace that is not applied]
    id: Option<String>,
    /// Where your edits and the change set collide, write both between conflict markers
    #[arg(long)]
    markers: bool,
    /// Print a patch for `git apply`, and change nothing
    #[arg(long)]
    diff: bool,
    /// List this workspace's change sets, newest first
    #[arg(long, conflicts_with_all = ["id", "markers", "diff"])]
    list: bool,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let store = store()?;
    if arguments.list {
        return list(&store);
    }
    let changes = store.to_apply(arguments.id.as_deref())?;
    let on_conflict = if arguments.markers {
        OnConflict::Mark
    } else {
        OnConflict::Refuse
    };
    if arguments.diff {
        return print_patch(&changes, on_conflict);
    }
    let direction = Direction::Apply;
    let landing = Landing {
        store,
        changes,
        direction,
        on_conflict,
    };
    report(&land(&landing)?, direction)
}

/// Writes the changes, and closes or reopens the findings that they were made for.
pub(super) fn land(landing: &Landing) -> Result<Applied> {
    let applied = stage::land_on_disk(landing)?;
    // A damaged history must not stand in the way of an undo.
    if let Err(error) =
        life::note_landing(&Dirs::find()?.state, &applied.changes, landing.direction)
    {
        let warning = format!("The findings do not know of this change: {error:#}");
        _ = writeln!(
            anstream::stderr(),
            "{}",
            super::terminal::warning(&one_line(&warning, 400))
        );
    }
    Ok(applied)
}

/// The store of the workspace that the user is in. It needs no config, so a broken one cannot block an undo.
pub(super) fn store() -> Result<Store> {
    Ok(Store::new(
        &Dirs::find()?.state,
        &Root::around(Path::new("."))?,
    ))
}

/// The patch fits the files as they are now. If they conflict, it is the tool's own, and this fails.
pub(super) fn print_patch(changes: &ChangeSet, on_conflict: OnConflict) -> Result<Exit> {
    let settled =
        stage::rebase_on(changes, &Buffers::default())?.settle(Direction::Apply, on_conflict);
    let patch = stage::patch(settled.as_ref().map_or(changes, |applied| &applied.changes));
    if io::stdout().is_terminal() {
        write!(anstream::stdout(), "{}", coloured(&patch))?;
    } else {
        io::stdout().write_all(patch.as_bytes())?;
    }
    Ok(settled.map(|_| Exit::Done)?)
}

/// Tells on stderr what was written. Conflict markers are work left to do, and so a failure.
pub(super) fn report(applied: &Applied, direction: Direction) -> Result<Exit> {
    let Applied { changes, marked } = applied;
    let mut stderr = io::stderr();
    for file in changes.files.iter().take(MOST_FILES_SHOWN) {
        writeln!(
            stderr,
            "  {}",
            one_line(
                &format!("{} ({})", file.path, stage::describe(file)),
                LINE_WIDTH
            )
        )?;
    }
    if let Some(more @ 1..) = changes.files.len().checked_sub(MOST_FILES_SHOWN) {
        writeln!(stderr, "  and {more} more")?;
    }
    let id = &changes.id;
    match direction {
        _ if changes.is_empty() => writeln!(
            stderr,
            "Nothing to {} of {id}: the files are that way already.",
            direction.verb()
        )?,
        Direction::Apply => writeln!(stderr, "Applied {id}. `moot undo` takes it back.")?,
        Direction::Undo => writeln!(
            stderr,
            "Took back {id}. `moot apply {id}` applies it again."
        )?,
    }
    if marked.is_empty() {
        return Ok(Exit::Done);
    }
    writeln!(
        stderr,
        "Resolve the conflict markers in {}.",
        one_line(&name_some(marked), usize::MAX)
    )?;
    Ok(Exit::Failed)
}

fn list(store: &Store) -> Result<Exit> {
    for (id, state, at) in store.list() {
        let changes = store.load(&id)?.changes;
        let (state, changes) = match state {
            State::Kept => ("kept", changes),
            State::Applied => ("applied", changes),
            State::Undone => ("undone", changes.inverse()),
        };
        let at = local_time(at, "%F %R");
        writeln!(
            io::stdout(),
            "{id}  {state:7}  {at}  {}",
            one_line(&stage::headline(&changes), LINE_WIDTH)
        )?;
    }
    Ok(Exit::Done)
}
