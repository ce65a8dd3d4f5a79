//! All that a workflow knows of the editor or terminal that runs it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use async_trait::async_trait;

use super::question::{Answer, Question};
use super::step::Step;
use crate::model::{Buffers, ChangeSet, RelPath};
use crate::stage::{Applied, Landing};

/// One run's view of the user. The methods that are not `async` must not block. The defaults suit a host with no screen.
#[async_trait]
pub trait Host: Send + Sync {
    /// False in a pipe, where nobody could answer.
    fn can_ask(&self) -> bool;

    /// Fails with `Cancelled` if the user dismisses the question. The future is dropped if the
    /// run is cancelled first, which must withdraw the question.
    async fn ask(&self, question: &Question) -> Result<Answer>;

    /// The editor's settings as they are now.
    fn settings(&self) -> Option<serde_json::Value> {
        None
    }

    /// Whether it has a safe place for keys, from which they come back among its settings.
    fn stores_keys(&self) -> bool {
        false
    }

    /// Has the user type a key there. False if there is no such place.
    async fn store_key(&self, _variable: &str, _question: &str) -> Result<bool> {
        Ok(false)
    }

    /// What the run is about, once that is better known than when it started.
    fn show_title(&self, _title: &str) {}

    /// The whole checklist, after each change to it.
    fn show_steps(&self, steps: &[Step]);

    fn show_words(&self, _step: &str, _words: Words) {}

    /// How many of a long run's equal parts are over.
    fn show_progress(&self, _done: usize, _all: usize) {}

    fn warn(&self, message: &str);

    /// Shows something to read, usually before a question about it.
    async fn show(&self, _document: &Document) {}

    /// Opens a file for the user to change. An editor returns at once; a terminal, when they are done.
    async fn edit(&self, path: &Path) -> Result<()>;

    /// The workspace's stored findings have changed.
    fn findings_changed(&self) {}

    async fn buffers(&self) -> Buffers {
        Buffers::default()
    }

    async fn show_diff(&self, _title: &str, _changes: &ChangeSet) -> Result<()> {
        Ok(())
    }

    /// Merges the changes with the user's files and makes them, all or none. A collision is a
    /// [`Conflicted`](crate::stage::Conflicted).
    async fn land(&self, landing: Landing) -> Result<Landed>;
}

#[derive(Debug, Clone)]
pub enum Words {
    More(String),
    /// Replaces all that the step has said.
    Instead(String),
}

/// Markdown that is safe to render, and the file that holds it.
#[derive(Debug, Clone)]
pub struct Document {
    pub title: String,
    pub path: PathBuf,
    pub markdown: String,
}

/// What a host made of a [`Landing`].
pub struct Landed {
    pub applied: Applied,
    /// Files that have the change in the editor only.
    pub unsaved: Vec<RelPath>,
    /// Open files that have it on disk only.
    pub to_reload: Vec<RelPath>,
}
