//! Empty files that are rewritten after a change to any findings or runs. Servers watch them, since
//! the database itself changes with every streamed word.

use std::path::{Path, PathBuf};

pub const FINDINGS_SIGNAL: &str = "findings";
pub const RUNS_SIGNAL: &str = "runs";

pub fn signals_folder(state_dir: &Path) -> PathBuf {
    state_dir.join("signals")
}

/// An editor that misses this catches up when it next opens or saves a file.
pub fn signal_findings_changed(state_dir: &Path) {
    signal(state_dir, FINDINGS_SIGNAL);
}

/// A run has begun or ended.
pub fn signal_runs_changed(state_dir: &Path) {
    signal(state_dir, RUNS_SIGNAL);
}

fn signal(state_dir: &Path, name: &str) {
    let folder = signals_folder(state_dir);
    _ = crate::config::create_private_dir(&folder)
        .and_then(|()| std::fs::write(folder.join(name), "\n"));
}
