//! The terminal as a [`Host`]. Results go to stdout; progress and questions to stderr.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use async_trait::async_trait;

use super::checklist::{Checklist, Detail};
use super::screen::{coloured, warning};
use super::{markdown, picker};
use crate::cli::{block_on, detach};
use crate::model::{ChangeSet, RunId};
use crate::process::blocking;
use crate::run::{Answer, Document, Host, Landed, Question, RunOptions, Step, Words};
use crate::stage::{self, Landing};
use crate::text::plain;
use crate::workflow::{self, Ended, Intent, Launch, Setup};

/// Runs a workflow in this terminal.
pub fn run(setup: Setup, options: RunOptions, intent: Intent, detail: Detail) -> Result<Ended> {
    block_on(async |cancel| {
        let host = Arc::new(Terminal {
            checklist: Checklist::new(detail),
            detail,
        });
        let launch = Launch {
            id: detach::run_id().unwrap_or_else(|| RunId::generate("run")),
            host: host.clone(),
            setup,
            cancel,
        };
        let ended = workflow::start(launch, options, intent).await;
        host.checklist.close();
        picker::restore_terminal();
        Ok(ended)
    })
}

struct Terminal {
    checklist: Checklist,
    detail: Detail,
}

#[async_trait]
impl Host for Terminal {
    fn can_ask(&self) -> bool {
        std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
    }

    async fn ask(&self, question: &Question) -> Result<Answer> {
        let (_paused, question) = (self.checklist.pause(), question.clone());
        blocking(move || picker::ask(&question)).await
    }

    fn show_steps(&self, steps: &[Step]) {
        self.checklist.show(steps);
    }

    fn show_words(&self, step: &str, words: Words) {
        self.checklist.show_words(step, &words);
    }

    fn show_progress(&self, done: usize, all: usize) {
        self.checklist.show_progress(done, all);
    }

    fn warn(&self, message: &str) {
        self.checklist.print(warning(message));
    }

    async fn show(&self, document: &Document) {
        if let Detail::Call { .. } = self.detail {
            // stdout is for the answer alone.
            return self
                .checklist
                .print(format!("\n{}", plain(&document.markdown)));
        }
        let _paused = self.checklist.pause();
        _ = writeln!(
            anstream::stdout(),
            "\n{}",
            markdown::for_stdout(&document.markdown)
        );
    }

    async fn edit(&self, path: &Path) -> Result<()> {
        let _paused = self.checklist.pause();
        let configured = ["VISUAL", "EDITOR"].iter().find_map(|name| {
            shlex::split(&std::env::var(name).ok()?).filter(|words| !words.is_empty())
        });
        let words = configured
            .unwrap_or_else(|| vec![if cfg!(windows) { "notepad" } else { "vi" }.to_owned()]);
        let status = tokio::process::Command::new(&words[0])
            .args(&words[1..])
            .arg(path)
            .status()
            .await;
        status
            .with_context(|| format!("cannot start the editor `{}`; set EDITOR", words[0]))
            .map(drop)
    }

    async fn show_diff(&self, _: &str, changes: &ChangeSet) -> Result<()> {
        let _paused = self.checklist.pause();
        Ok(writeln!(
            anstream::stderr(),
            "\n{}",
            coloured(&stage::patch(changes))
        )?)
    }

    async fn land(&self, landing: Landing) -> Result<Landed> {
        let applied = blocking(move || stage::land_on_disk(&landing)).await?;
        Ok(Landed {
            applied,
            unsaved: Vec::new(),
            to_reload: Vec::new(),
        })
    }
}
