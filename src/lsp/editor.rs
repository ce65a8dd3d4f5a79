//! The editor as a [`Host`], for one run.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use super::client::Level;
use super::progress::Progress;
use super::session::{Running, Session};
use super::show::{Purpose, show_file};
use super::{ask, edit, uri};
use crate::model::{Buffers, Cancelled, ChangeSet, Fault, RunId};
use crate::stage::Landing;
use crate::text::one_line;
use crate::workflow::write::Landed;
use crate::workflow::{self, Answer, Document, Ended, Host, Question, Request, Start, Step, Words};

/// Starts the run in the background. A request that could not be made is a run that fails at once.
pub fn start_run(session: &Arc<Session>, request: Result<Request>) -> RunId {
    let (id, cancel) = (RunId::generate("run"), CancellationToken::new());
    let title = request.as_ref().map_or("moot".to_owned(), Request::title);
    session.runs.lock().insert(id.clone(), Running { title: title.clone(), cancel: cancel.clone() });
    let editor = Arc::new(Editor {
        session: session.clone(),
        progress: Progress::new(session.clone(), id.clone(), title),
        run: id.clone(),
        cancel: cancel.clone(),
    });
    let start =
        Start { id: id.clone(), host: editor.clone(), settings: session.settings.lock().clone(), cancel };
    let unfinished = session.unfinished.subscribe();
    tokio::spawn(async move {
        let run = async {
            match request {
                Ok(request) => workflow::start(start, request).await,
                Err(error) => Ended { id: start.id, result: Err(error), report: None, analysis: None },
            }
        };
        let ended = editor.progress.report_during(run).await;
        editor.end(ended).await;
        drop(unfinished);
    });
    id
}

pub struct Editor {
    pub session: Arc<Session>,
    pub run: RunId,
    progress: Progress,
    cancel: CancellationToken,
}

impl Editor {
    async fn end(&self, Ended { id, result, report, .. }: Ended) {
        let session = &self.session;
        // Whoever hears that the run is over can count on its diagnostics being there.
        session.board.published().await;
        session.runs.lock().remove(&self.run);
        session.resumed.lock().extend((id != self.run).then(|| (self.run.clone(), id)));
        let (state, level, message) = match result {
            Ok(message) => ("done", Level::Info, message),
            Err(error) if Fault::of(&error) == Fault::Cancelled => {
                ("cancelled", Level::Info, "Cancelled".to_owned())
            }
            Err(error) => ("failed", Level::Error, one_line(&format!("{error:#}"), 1000)),
        };
        self.progress.end(state, &message, report.as_ref().map(|report| uri::from_path(&report.path)));
        if session.abilities().extended {
            return;
        }
        // An editor that does not say it can show a document might give it the focus while the user types.
        match report.filter(|_| state != "cancelled") {
            Some(report) if session.abilities().shows_documents => {
                session.client.show_message(level, &message);
                show_file(session, Some(&self.run), &report.title, &report.path, Purpose::Read).await;
            }
            Some(report) => {
                session.client.show_message(level, &format!("{message} (report: {})", report.path.display()))
            }
            None => session.client.show_message(level, &message),
        }
    }
}

#[async_trait]
impl Host for Editor {
    fn can_ask(&self) -> bool {
        true
    }

    async fn ask(&self, question: &Question) -> Result<Answer> {
        let _waiting = self.progress.waiting(&question.header);
        ask::ask(&self.session, &self.run, question).await
    }

    fn show_title(&self, title: &str) {
        if let Some(running) = self.session.runs.lock().get_mut(&self.run) {
            title.clone_into(&mut running.title);
        }
        self.progress.set_title(title);
    }

    fn show_steps(&self, steps: &[Step]) {
        self.progress.set_steps(steps);
    }

    fn show_words(&self, step: &str, words: Words) {
        self.progress.add_words(step, words);
    }

    fn warn(&self, message: &str) {
        self.session.client.show_message(Level::Warning, message);
    }

    async fn show(&self, document: &Document) {
        show_file(&self.session, Some(&self.run), &document.title, &document.path, Purpose::Read).await;
    }

    async fn edit(&self, path: &Path) -> Result<()> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        show_file(&self.session, Some(&self.run), &name, path, Purpose::Edit).await;
        Ok(())
    }

    fn findings_changed(&self) {
        self.session.board.reload();
    }

    async fn buffers(&self) -> Buffers {
        self.session.buffers().await
    }

    async fn show_diff(&self, title: &str, changes: &ChangeSet) -> Result<()> {
        let shown = edit::show_diff(&self.session, &self.run, title, changes);
        self.cancel.run_until_cancelled(shown).await.ok_or(Cancelled)?
    }

    async fn land(&self, landing: Landing) -> Result<Landed> {
        edit::land(&self.session, landing, &self.cancel).await
    }
}
