//! The editor as a [`Host`], for one run.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;
use tower_lsp_server::gen_lsp_types::MessageType;

use super::active::ActiveRuns;
use super::ending::{self, Origin};
use super::reporter::RunReporter;
use crate::lsp::edit::{self, TextLog};
use crate::lsp::editor::{Editor, show_file};
use crate::lsp::protocol::{Purpose, RunState};
use crate::lsp::publisher::Publisher;
use crate::lsp::question::{self, QuestionDocuments};
use crate::model::{Buffers, Cancelled, ChangeSet, RunId};
use crate::process::blocking;
use crate::run::{Answer, Document, Host, Landed, Question, Step, Words};
use crate::stage::Landing;
use crate::workflow::Ended;

/// The answer to "What should change?" for runs that one command started. `None` if it was dismissed.
pub type SharedTask = Arc<OnceCell<Option<Answer>>>;

/// For one of several runs that a command started, each in its own folder.
pub struct Part {
    pub task: SharedTask,
    pub folder_name: String,
}

pub struct EditorHost {
    pub run: RunId,
    pub cancel: CancellationToken,
    pub reporter: RunReporter,
    pub part: Option<Part>,
    pub editor: Arc<Editor>,
    pub runs: Arc<ActiveRuns>,
    pub publisher: Arc<Publisher>,
    pub questions: Arc<QuestionDocuments>,
    pub text_log: Arc<TextLog>,
}

impl EditorHost {
    async fn put(&self, question: &Question) -> Result<Answer> {
        let _waiting = self.reporter.waiting(&question.header);
        question::ask(&self.editor, &self.questions, &self.run, question).await
    }

    pub async fn end(&self, ended: Ended, origin: &Origin) {
        self.questions.discard(&self.run).await;
        // Whoever hears that the run is over can count on its diagnostics being there.
        self.publisher.published().await;
        let (state, ending) = ending::of(&ended, &self.run, origin);
        let Ended {
            id, report, record, ..
        } = ended;
        self.runs.remove(&self.run, id);
        tracing::debug!(?state, "the run ended");
        let message = ending.message.clone().unwrap_or_default();
        let level = if state == RunState::Failed {
            MessageType::Error
        } else {
            MessageType::Info
        };
        // An errand's report is on no record, so a plugin could not ask for it.
        if let Some(report) = report
            .as_ref()
            .filter(|_| record.is_none() && self.editor.client.capabilities().extended)
        {
            self.show(report).await;
        }
        self.reporter.end(state, ending, record);
        let client = &self.editor.client;
        if client.capabilities().extended {
            return;
        }
        // An editor that does not say it can show a document might focus it while the user types.
        match report.filter(|_| state != RunState::Cancelled) {
            Some(report) if client.capabilities().shows_documents => {
                client.show_message(level, &message);
                self.show(&report).await;
            }
            Some(report) => client.show_message(
                level,
                &format!("{message} (report: {})", report.path.display()),
            ),
            None => client.show_message(level, &message),
        }
    }
}

#[async_trait]
impl Host for EditorHost {
    fn can_ask(&self) -> bool {
        true
    }

    async fn ask(&self, question: &Question) -> Result<Answer> {
        match &self.part {
            None => self.put(question).await,
            Some(Part { task, .. }) if question.is_for_the_task() => {
                let answer = task.get_or_init(async || self.put(question).await.ok());
                Ok(answer.await.clone().ok_or(Cancelled)?)
            }
            Some(Part { folder_name, .. }) => {
                let mut question = question.clone();
                question.question = format!("In {folder_name}: {}", question.question);
                self.put(&question).await
            }
        }
    }

    fn settings(&self) -> Option<serde_json::Value> {
        self.editor.settings.lock().to_json()
    }

    fn stores_keys(&self) -> bool {
        self.editor.client.capabilities().stores_keys
    }

    async fn store_key(&self, variable: &str, question: &str) -> Result<bool> {
        if self.stores_keys() {
            let _waiting = self.reporter.waiting("Key");
            question::ask_for_secret(&self.editor.client, &self.run, variable, question).await?;
        }
        Ok(self.stores_keys())
    }

    fn show_title(&self, title: &str) {
        let title = match &self.part {
            Some(part) => format!("{title} (in {})", part.folder_name),
            None => title.to_owned(),
        };
        self.runs.set_title(&self.run, &title);
        self.reporter.set_title(&title);
    }

    fn show_steps(&self, steps: &[Step]) {
        self.reporter.set_steps(steps);
    }

    fn show_words(&self, step: &str, words: Words) {
        self.reporter.add_words(step, words);
    }

    fn warn(&self, message: &str) {
        self.editor
            .client
            .show_message(MessageType::Warning, message);
    }

    async fn show(&self, document: &Document) {
        show_file(
            &self.editor,
            Some(&self.run),
            &document.title,
            &document.path,
            Purpose::Read,
        )
        .await;
    }

    async fn edit(&self, path: &Path) -> Result<()> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        show_file(&self.editor, Some(&self.run), &name, path, Purpose::Edit).await;
        Ok(())
    }

    fn findings_changed(&self) {
        self.publisher.reload();
    }

    async fn buffers(&self) -> Buffers {
        let snapshot = self.editor.snapshot();
        blocking(move || Ok(snapshot.unsaved()))
            .await
            .unwrap_or_default()
    }

    async fn show_diff(&self, title: &str, changes: &ChangeSet) -> Result<()> {
        let shown = edit::show_diff(&self.editor, &self.run, title, changes);
        self.cancel
            .run_until_cancelled(shown)
            .await
            .ok_or(Cancelled)?
    }

    async fn land(&self, landing: Landing) -> Result<Landed> {
        edit::land(&self.editor, &self.text_log, landing, &self.cancel).await
    }
}
