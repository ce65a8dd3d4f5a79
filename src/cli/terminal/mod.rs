//! The terminal as a [`Host`]. Results go to stdout; progress and questions to stderr.

mod checklist;
pub mod markdown;
mod picker;

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;

use anstyle::AnsiColor;
use anyhow::{Context, Result};
use async_trait::async_trait;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::model::{Buffers, ChangeSet, RunId};
use crate::process::blocking;
use crate::stage::{self, Landing};
use crate::text::plain;
use crate::workflow::write::Landed;
use crate::workflow::{self, Answer, Document, Ended, Host, Question, Request, Start, Step, Words};
use checklist::Checklist;

/// Runs a workflow in this terminal.
pub fn run(request: Request) -> Result<Ended> {
    super::block_on(async |cancel| {
        let host = Arc::new(Terminal { checklist: Checklist::default() });
        let ended = workflow::start(
            Start { id: RunId::generate("run"), host: host.clone(), settings: None, cancel },
            request,
        )
        .await;
        host.checklist.clear();
        picker::restore_terminal();
        Ok(ended)
    })
}

/// The columns that text should fill.
pub fn width() -> usize {
    terminal_size::terminal_size().map_or(100, |(terminal_size::Width(width), _)| usize::from(width).min(120))
}

/// A line for a stream that drops its styles where they do not belong.
pub fn warning(message: &str) -> String {
    let yellow = AnsiColor::Yellow.on_default().bold();
    format!("{yellow}warning{yellow:#}: {}", plain(message))
}

pub fn local_time(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
}

struct Terminal {
    checklist: Checklist,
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

    fn show_title(&self, _: &str) {}

    fn show_steps(&self, steps: &[Step]) {
        self.checklist.show(steps);
    }

    fn show_words(&self, step: &str, words: Words) {
        self.checklist.hear(step, &words);
    }

    fn warn(&self, message: &str) {
        self.checklist.print(warning(message));
    }

    async fn show(&self, document: &Document) {
        let _paused = self.checklist.pause();
        _ = writeln!(anstream::stdout(), "\n{}", markdown::for_stdout(&document.markdown));
    }

    async fn edit(&self, path: &Path) -> Result<()> {
        let _paused = self.checklist.pause();
        let configured = ["VISUAL", "EDITOR"]
            .iter()
            .find_map(|name| shlex::split(&std::env::var(name).ok()?).filter(|words| !words.is_empty()));
        let words =
            configured.unwrap_or_else(|| vec![if cfg!(windows) { "notepad" } else { "vi" }.to_owned()]);
        let status = tokio::process::Command::new(&words[0]).args(&words[1..]).arg(path).status().await;
        status.with_context(|| format!("cannot start the editor `{}`; set EDITOR", words[0])).map(drop)
    }

    fn findings_changed(&self) {}

    async fn buffers(&self) -> Buffers {
        Buffers::default()
    }

    async fn show_diff(&self, _: &str, changes: &ChangeSet) -> Result<()> {
        let _paused = self.checklist.pause();
        Ok(writeln!(anstream::stderr(), "\n{}", super::apply::coloured(&stage::patch(changes)))?)
    }

    async fn land(&self, landing: Landing) -> Result<Landed> {
        let applied = blocking(move || stage::land_on_disk(&landing)).await?;
        Ok(Landed { applied, unsaved: Vec::new(), to_reload: Vec::new() })
    }
}
