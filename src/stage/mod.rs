//! The private view of the workspace in which a tool works, and the way from there to the user's files.
//!
//! Nothing here writes to the workspace but the functions of `apply.rs`. Everything blocks.

mod apply;
mod base;
mod collect;
mod files;
mod git;
mod globs;
mod going_on;
mod handle;
mod ignored;
mod laid;
mod lease;
mod merge;
mod mirror;
mod open;
#[cfg(target_os = "linux")]
mod overlay;
mod patch;
mod paths;
mod platform;
mod scan;
mod snapshot;
mod store;
mod summary;
mod transaction;
mod tree;
mod view;
mod witness;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use anyhow::Result;

pub use self::apply::{
    Applied, Conflicted, Direction, Landing, OnConflict, as_if_saved, check, land_on_disk, on_disk,
    put_back, rebase_on, recover, write_to_disk,
};
pub use self::globs::PathGlobs;
pub use self::going_on::Handover;
pub use self::handle::StageFiles;
pub use self::merge::combine;
pub use self::mirror::is_in_a_copy;
pub use self::open::{Probe, probe};
#[cfg(target_os = "linux")]
pub use self::overlay::act_as_helper_if_asked;
pub use self::patch::patch;
pub use self::store::{State, Store};
pub use self::summary::{describe, headline};
pub use self::witness::Witness;
use crate::config::Limits;
use crate::model::{Buffers, ChangeSet, Head, Permission};
use crate::process::Launch;
use crate::text::REDACTED;

#[derive(Clone, Default)]
pub struct StageOptions {
    pub buffers: Buffers,
    /// Laid over the buffers, in order. They are no part of the stage's own changes.
    pub seeds: Vec<ChangeSet>,
    /// Where its git stands, if not where the user's does. Not for a write.
    pub head: Option<Head>,
    /// Where an earlier call of the conversation ran. It is used if it is free.
    pub place: Option<String>,
    /// Globs of the secret files to leave in.
    pub reveal: Vec<String>,
    pub permission: Permission,
    /// A check needs the dependencies, though it is not meant to write.
    pub is_for_checks: bool,
}

/// The workspace as the user sees it, without secrets. Dropping it drops what was written there.
pub struct Stage {
    view: Box<dyn view::View>,
    trace: Option<git::Trace>,
    base: base::Base,
    laid: laid::Laid,
    /// When it had all its files. A later one is a tool's work.
    ready: SystemTime,
    /// Git's indexes at that time. A file's time can lag behind the clock, so it would not tell of a write.
    first_indexes: Vec<files::Stamp>,
    turns: collect::Turns,
    /// The seeds that count as part of its changes.
    counted_in: Option<ChangeSet>,
    has_gone_on: bool,
    revealed: Vec<String>,
    scanner: scan::Scanner,
    limits: Limits,
    home: PathBuf,
    store: Store,
    /// Something that was left out of the changes could not be taken out of the stage.
    differs_from_changes: AtomicBool,
}

impl Stage {
    fn index_stamps(&self) -> Vec<files::Stamp> {
        let checkouts = self.base.tree.checkouts.iter();
        checkouts
            .filter_map(|checkout| self.view.git_writes(checkout))
            .filter_map(|[own, _]| own.join("index").metadata().ok())
            .map(|index| files::Stamp::of(&index))
            .collect()
    }

    /// Where the tool sees the workspace.
    pub fn path(&self) -> &Path {
        self.view.path()
    }

    /// A tool can resume a conversation by itself only in the place where it began.
    pub fn place(&self) -> String {
        self.view.place()
    }

    /// Makes `launch`, whose folder lies under [`Stage::path`], run in this stage. Start it while the stage is open.
    pub fn confine(&self, mut launch: Launch) -> Launch {
        self.trace
            .iter()
            .for_each(|trace| trace.switch_on(&mut launch));
        self.confine_untraced(launch)
    }

    fn confine_untraced(&self, mut launch: Launch) -> Launch {
        launch
            .env
            .extend(git::LOCATION_VARIABLES.map(|name| (name.into(), None)));
        self.view.confine(launch)
    }

    /// What the tool meant to change. Fails by name if that is past the limits. What is left out is put
    /// on record and, but for a rebuilt build, taken out of the stage, so that a check there runs on what
    /// will be delivered.
    pub fn changes(&mut self) -> Result<ChangeSet> {
        *self.differs_from_changes.get_mut() = false;
        let changes;
        (changes, self.turns.last) = collect::changes(self)?;
        Ok(match &self.counted_in {
            Some(earlier) => earlier.then(&changes),
            None => changes,
        })
    }

    /// Whether a check in this stage would run on just what [`Stage::changes`] gave.
    pub fn is_fit_to_check(&self) -> bool {
        !self.differs_from_changes.load(Ordering::Relaxed)
    }

    /// Readies the stage for a check, which may need the folders beside the workspace. Blocks.
    pub fn for_checks(self) -> Result<Stage> {
        self.view.show_surroundings(true)?;
        Ok(self)
    }

    /// Makes the edited files newer than any build, as they will be once they are applied. A tool's `mv`
    /// keeps an old time, and an overlay shows what the user has built during the call. Blocks.
    pub fn outdate_builds(&self, changes: &ChangeSet) -> Result<()> {
        let (top, now) = (self.view.access(), SystemTime::now());
        for file in changes.files.iter().filter(|file| file.before.is_some()) {
            if files::inspect(top, &file.path)?.is_some_and(|found| found.is_file()) {
                platform::set_modified(&top.join(file.path.as_str()), now)?;
            }
        }
        Ok(())
    }

    /// A shell command at the top of the stage, in which the workspace's path stands for the stage.
    pub fn shell(&self, command: &str) -> Launch {
        let moved = paths::replace(command.as_bytes(), self.base.root.path(), self.path());
        let moved = moved.and_then(|bytes| String::from_utf8(bytes).ok());
        self.confine_untraced(Launch::shell(
            moved.as_deref().unwrap_or(command),
            self.path(),
        ))
    }

    /// What to add to a prompt that would lead a tool from a mirror to the user's own files.
    pub fn directions_for(&self, prompt: &str) -> Option<String> {
        let (real, mirror) = (self.base.root.path(), self.path());
        if real == mirror {
            return None;
        }
        let in_mirror = |path: &Path| {
            mirror
                .components()
                .chain(path.components().skip(real.components().count()))
                .collect::<PathBuf>()
        };
        let others = paths::other_names(prompt, real, &self.home).into_iter();
        let others =
            others.map(|(name, path)| format!(" {name} is {} there.", in_mirror(&path).display()));
        let (others, real, mirror) = (
            others.collect::<String>(),
            real.display().to_string(),
            mirror.display(),
        );
        let lacking: String = self.view.lacking().iter().map(|folder| {
            format!(" {folder} is installed, but too large for the copy. Read it in {real}, and change nothing there.")
        }).collect();
        (prompt.contains(&real) || !others.is_empty() || !lacking.is_empty()).then(|| {
            format!("\n\nYour workspace is {mirror}, a copy of {real}. Use the copy for every path named above.{others}{lacking}\n")
        })
    }

    /// A command's output without what it quotes from revealed secrets, and without a mirror's path.
    pub fn fit_to_show(&self, output: &str) -> String {
        const SHORTEST_SECRET: usize = 6;
        let files = self
            .revealed
            .iter()
            .map(|path| self.base.root.path().join(path));
        let texts: Vec<_> = files
            .filter_map(|file| crate::text::read_text(&file).ok())
            .collect();
        let lines = texts.iter().flat_map(|text| text.lines());
        let values = lines.map(|line| line.split_once(['=', ':']).map_or(line, |(_, value)| value));
        let values = values.map(|value| value.trim_matches([' ', '\t', '"', '\'', ',']));
        let mut values: Vec<_> = values
            .filter(|value| value.len() >= SHORTEST_SECRET)
            .collect();
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        let relative = output.replace(
            &format!("{}{}", self.path().display(), std::path::MAIN_SEPARATOR),
            "",
        );
        values
            .into_iter()
            .fold(relative, |text, value| text.replace(value, REDACTED))
    }

    /// A warning for a tool that was only to read, if it wrote files or made commits.
    pub fn dropped_writes(&self) -> Result<Option<String>> {
        collect::dropped_writes(self)
    }
}
