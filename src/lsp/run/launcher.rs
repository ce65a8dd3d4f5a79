//! Starts a workflow in the background, with the editor as its host.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use tracing::Instrument;

use super::active::{ActiveRun, ActiveRuns};
use super::ending::Origin;
use super::host::{EditorHost, Part, SharedTask};
use super::invocation::Invocation;
use super::reporter::RunReporter;
use super::request::{Requested, RunCommand};
use crate::lsp::edit::TextLog;
use crate::lsp::editor::Editor;
use crate::lsp::publisher::Publisher;
use crate::lsp::question::QuestionDocuments;
use crate::lsp::untitled;
use crate::model::{Cancelled, RunId};
use crate::process::blocking;
use crate::run::{Choice, Host, PickOne, ask_host};
use crate::text::one_line;
use crate::workflow::{self, Ended, Intent, Launch, Setup};

/// The title of a run whose request is not known.
const UNKNOWN_TITLE: &str = "moot";

pub struct Launcher {
    pub editor: Arc<Editor>,
    pub runs: Arc<ActiveRuns>,
    pub publisher: Arc<Publisher>,
    pub questions: Arc<QuestionDocuments>,
    pub text_log: Arc<TextLog>,
}

impl Launcher {
    /// A request that cannot be made is a run that fails at once. Of several runs, it returns the first.
    /// With `words`, the same words again at once are taken for a double click.
    pub async fn start(
        &self,
        command: RunCommand,
        invocation: Invocation,
        words: Option<String>,
    ) -> RunId {
        if let Some(id) = words
            .as_ref()
            .and_then(|words| self.runs.just_started_by(words))
        {
            return id;
        }
        // Listed before the first await, so that a cancel in the editor's next message finds it.
        let first = self.runs.add(UNKNOWN_TITLE, words);
        let (id, mut first) = (first.id.clone(), Some(first));
        let settings = invocation.snapshot.settings.to_json();
        let requests = blocking(move || {
            if !command.changes_files() {
                return Ok(vec![command.request(invocation)]);
            }
            let parts = invocation.by_workspace()?.into_iter();
            Ok(skip_refused(parts.map(|it| command.request(it)).collect()))
        });
        let requests = requests.await.unwrap_or_else(|error| vec![Err(error)]);
        let task = (requests.len() > 1).then(Arc::default);
        for request in requests {
            let run = first
                .take()
                .unwrap_or_else(|| self.runs.add(UNKNOWN_TITLE, None));
            self.spawn(run, request, Setup::Load(settings.clone()), task.clone());
        }
        id
    }

    fn spawn(
        &self,
        run: ActiveRun,
        request: Result<Requested>,
        setup: Setup,
        task: Option<SharedTask>,
    ) {
        let asked = request.as_ref().ok();
        let title = asked.map_or(UNKNOWN_TITLE.to_owned(), |it| it.intent.title());
        self.runs.set_title(&run.id, &title);
        let is_transient = asked.is_none_or(|it| !it.intent.is_recorded());
        let is_new_work =
            asked.is_some_and(|it| matches!(it.intent, Intent::New(_))) && !is_transient;
        let part = task.zip(asked).map(|(task, it)| Part {
            task,
            folder_name: name_of(&it.options.folder),
        });
        let reporter = RunReporter::new(
            self.editor.client.clone(),
            run.id.clone(),
            title,
            is_transient,
        );
        let host = Arc::new(self.host(&run, reporter, part));
        asked
            .iter()
            .flat_map(|it| &it.warnings)
            .for_each(|it| host.warn(it));
        let launch = Launch {
            id: run.id.clone(),
            host: host.clone(),
            setup,
            cancel: run.cancel.clone(),
        };
        tracing::debug!(run = run.id.0, "started a run");
        let span = tracing::debug_span!(parent: None, "editor", run = run.id.0);
        let to_the_end = async move {
            let mut folder = None;
            let work = async {
                let request = in_one_folder(&launch, request).await;
                folder = request.as_ref().ok().map(|it| it.options.folder.clone());
                run_workflow(launch, request).await
            };
            let ended = host.reporter.report_during(work).await;
            let origin = Origin {
                workspace: folder.as_ref().map(|it| host.editor.snapshot().uri_of(it)),
                is_new_work,
            };
            let note = blocking(move || Ok(folder.as_deref().and_then(untitled::note_on_files_in)));
            if let Ok(Some(note)) = note.await {
                host.warn(&note);
            }
            host.end(ended, &origin).await;
            drop(run);
        };
        tokio::spawn(to_the_end.instrument(span));
    }

    fn host(&self, run: &ActiveRun, reporter: RunReporter, part: Option<Part>) -> EditorHost {
        EditorHost {
            run: run.id.clone(),
            cancel: run.cancel.clone(),
            reporter,
            part,
            editor: self.editor.clone(),
            runs: self.runs.clone(),
            publisher: self.publisher.clone(),
            questions: self.questions.clone(),
            text_log: self.text_log.clone(),
        }
    }
}

/// A workspace in which nothing that was picked can be read does not fail the others' command.
fn skip_refused(requests: Vec<Result<Requested>>) -> Vec<Result<Requested>> {
    let (mut made, refused): (Vec<_>, Vec<_>) = requests.into_iter().partition(Result::is_ok);
    let Some(Ok(first)) = made.first_mut() else {
        return refused;
    };
    let reasons = refused.into_iter().filter_map(Result::err);
    first
        .warnings
        .extend(reasons.map(|it| format!("Skipped: {it:#}")));
    made
}

/// Asks, if the list that the user wants has entries in several folders.
async fn in_one_folder(launch: &Launch, request: Result<Requested>) -> Result<Requested> {
    let mut request = request?;
    if request.alternatives.is_empty() || request.options.yes {
        return Ok(request);
    }
    let option = |folder: &PathBuf| {
        let path = one_line(&folder.to_string_lossy(), usize::MAX);
        (folder.clone(), Choice::new(&path, name_of(folder), &path))
    };
    let folders = [&request.options.folder].into_iter();
    let options = Vec::from_iter(folders.chain(&request.alternatives).map(option));
    let question = PickOne::new("Folder", "In which folder?").options(options);
    let asked = ask_host(&*launch.host, question);
    request.options.folder =
        (launch.cancel.run_until_cancelled(asked).await).ok_or(Cancelled)??;
    Ok(request)
}

fn name_of(folder: &Path) -> String {
    one_line(
        &folder.file_name().unwrap_or_default().to_string_lossy(),
        40,
    )
}

async fn run_workflow(launch: Launch, request: Result<Requested>) -> Ended {
    match request {
        Ok(Requested {
            options, intent, ..
        }) => workflow::start(launch, options, intent).await,
        Err(error) => Ended::before_it_began(launch.id, error),
    }
}
