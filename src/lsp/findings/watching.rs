//! Notices when another process changes the findings or the runs, or git changes what is checked out.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::config::{Dirs, create_private_dir};
use crate::history::{FINDINGS_SIGNAL, RUNS_SIGNAL, signals_folder};
use crate::model::{Repository, Root};

pub struct Watching {
    watcher: RecommendedWatcher,
    checkouts: HashSet<Root>,
}

pub enum Changed {
    Findings,
    Runs,
}

impl Watching {
    /// Blocks.
    pub fn start(on_change: impl Fn(Changed) + Send + 'static) -> Result<Watching> {
        let folder = signals_folder(&Dirs::find()?.state);
        create_private_dir(&folder)?;
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // A load reads `HEAD` itself, and git touches many other files for a mere look.
            let touches = |names: &[&str]| {
                event.as_ref().map_or(true, |event| {
                    let is_named = |path: &PathBuf| names.iter().any(|it| path.ends_with(it));
                    event.need_rescan()
                        || (event.paths.iter().any(is_named) && !event.kind.is_access())
                })
            };
            if touches(&[FINDINGS_SIGNAL, "HEAD", "index"]) {
                on_change(Changed::Findings);
            }
            if touches(&[RUNS_SIGNAL]) {
                on_change(Changed::Runs);
            }
        })?;
        watcher.watch(&folder, RecursiveMode::NonRecursive)?;
        Ok(Watching {
            watcher,
            checkouts: HashSet::new(),
        })
    }

    /// If this fails, a switch of branch shows when a file is next opened or saved. Blocks.
    pub fn add_checkout(&mut self, root: &Root) {
        if self.checkouts.insert(root.clone())
            && let Some(repository) = Repository::at(root.path())
        {
            _ = self
                .watcher
                .watch(&repository.own, RecursiveMode::NonRecursive);
        }
    }
}
