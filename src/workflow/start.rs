//! A run from request to end: settle the configuration, put the run on record, dispatch, and keep what it leaves.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::control::{obey_cancel, run_folder};
use super::outcome::Outcome;
use super::request::{Request, Stored};
use super::{
    analyze, answer, apply, call, earlier, eval, finding, fix, prompt_file, prove, quick, review,
    setup, triage, write,
};
use crate::call::Workspace;
use crate::history::{RunEnd, RunRecord, RunState, signal_runs_changed};
use crate::model::{Cancelled, Fault, RunId, Selection};
use crate::planning;
use crate::process::{blocking, nesting};
use crate::run::{Document, Failure, Host, Record, Run, RunOptions, ask_host, report_path};
use crate::text::one_line;
use crate::usage;

/// A tool may hand a part of its work to moot, but the tools of that run may not.
const MOST_NESTED: u32 = 1;

/// What a face supplies for a run.
pub struct Launch {
    pub id: RunId,
    pub host: Arc<dyn Host>,
    pub setup: Setup,
    pub cancel: CancellationToken,
}

pub enum Setup {
    /// Load the config, under the editor's settings if there are any, and ask for what it lacks.
    Load(Option<serde_json::Value>),
    /// The face needed the workspace in order to make the request.
    Opened(Workspace),
}

pub enum Intent {
    New(Box<Request>),
    /// The workspace's last request, on this selection if it had one too.
    Repeat(Option<Selection>),
    /// By default the last run that was cut off.
    Resume(Option<RunId>),
    /// The one that the user picks from those that were cut off.
    ResumeChosen,
}

pub struct Ended {
    /// The id in the history, which for a resumed run is its first one.
    pub id: RunId,
    pub result: Result<Outcome, Failure<Outcome>>,
    /// Of the outcome, or of the part of it that a failed run has.
    pub report: Option<Document>,
    /// With the sums of its calls, those before a resume included.
    pub record: Option<RunRecord>,
}

impl Ended {
    /// Or the part of it that a failed run has.
    pub fn outcome(&self) -> Option<&Outcome> {
        Failure::value_of(&self.result)
    }

    pub fn before_it_began(id: RunId, error: anyhow::Error) -> Ended {
        Ended {
            id,
            result: Err(error.into()),
            report: None,
            record: None,
        }
    }
}

impl From<Request> for Intent {
    fn from(request: Request) -> Intent {
        Intent::New(Box::new(request))
    }
}

impl Intent {
    /// For as long as the request is not known any better.
    pub fn title(&self) -> String {
        match self {
            Intent::New(request) => request.title().to_string(),
            Intent::Repeat(_) => "Repeat".to_owned(),
            Intent::Resume(_) | Intent::ResumeChosen => "Resume".to_owned(),
        }
    }

    /// Whether it will be among the workspace's runs.
    pub fn is_recorded(&self) -> bool {
        !matches!(self, Intent::New(request) if request.record() == Record::CallsOnly)
    }
}

/// Runs a request to its end. A panic inside becomes a failed run.
pub async fn start(launch: Launch, options: RunOptions, intent: Intent) -> Ended {
    let (id, cancel, began) = (launch.id.clone(), launch.cancel.clone(), Instant::now());
    let opened = cancel
        .run_until_cancelled(guarded(open(launch, options, intent)))
        .await;
    let (mut run, mut stored) = match opened.unwrap_or(Err(Cancelled.into())) {
        Ok(opened) => opened,
        Err(error) => return Ended::before_it_began(id, error),
    };
    let span = tracing::debug_span!("run", id = %run.id(), workflow = run.title().workflow);
    let to_its_end = async {
        let folder = run_folder(&run.config().dirs.state, run.id());
        let obeying = tokio::spawn(obey_cancel(folder, cancel));
        let mut result = guarded(dispatch(&mut run, &mut stored.request)).await;
        obeying.abort();
        run.close_checklist();
        let report = save_report(&run, &mut result).await;
        let record = match stored.request.record() {
            Record::Whole => close(&run, stored, &result, began).await.map(Some),
            Record::CallsOnly => Ok(None),
        };
        let record = record.unwrap_or_else(|error| {
            run.warn(&format!(
                "The end of this run could not be recorded: {error:#}"
            ));
            None
        });
        Ended {
            id: run.id().clone(),
            result,
            report,
            record,
        }
    };
    to_its_end.instrument(span).await
}

fn dispatch<'a>(
    run: &'a mut Run,
    request: &'a mut Request,
) -> BoxFuture<'a, Result<Outcome, Failure<Outcome>>> {
    fn returning<'a, T, E: Into<Failure<T>>>(
        outcome: fn(T) -> Outcome,
        work: impl Future<Output = Result<T, E>> + Send + 'a,
    ) -> BoxFuture<'a, Result<Outcome, Failure<Outcome>>>
    where
        T: 'a,
    {
        work.map(move |result| {
            result
                .map(outcome)
                .map_err(|error| error.into().map(outcome))
        })
        .boxed()
    }
    match request {
        Request::Analyze(request) => returning(Outcome::Analysis, analyze::analyze(run, request)),
        Request::Diagnose(request) => returning(Outcome::Analysis, analyze::diagnose(run, request)),
        Request::Review(request) => returning(Outcome::Analysis, review::review(run, request)),
        Request::EstimateReview(request) => {
            returning(Outcome::Estimate, review::estimate(run, request))
        }
        Request::DebateFinding(request) => {
            returning(Outcome::Analysis, finding::debate(run, request))
        }
        Request::Write(request) => returning(Outcome::Change, write::write(run, request)),
        Request::Apply(request) => returning(Outcome::Change, apply::apply(run, request)),
        Request::Undo(request) => returning(Outcome::Change, apply::undo(run, request)),
        Request::FixFinding(request) => returning(Outcome::Fixes, fix::fix(run, request)),
        Request::ProveFinding(request) => returning(Outcome::Proof, prove::prove(run, request)),
        Request::Evaluate(request) => returning(
            |it| Outcome::Evaluation(Box::new(it)),
            eval::evaluate(run, request),
        ),
        Request::CheckSetup => returning(Outcome::Notice, setup::check(run)),
        Request::Dismiss(request) => returning(Outcome::Dismissed, triage::dismiss(run, request)),
        Request::Restore => returning(Outcome::Notice, triage::restore(run)),
        Request::FollowUp(request) => returning(Outcome::Answer, answer::follow_up(run, request)),
        Request::Call(request) => returning(Outcome::Call, call::call(run, request)),
        Request::Discuss(request) => returning(Outcome::Plan, planning::discuss(run, request)),
        Request::LitePlan(request) => returning(Outcome::Plan, planning::lite_plan(run, request)),
        Request::MultiPlan(request) => returning(Outcome::Plan, planning::multi_plan(run, request)),
        Request::Execute(request) => returning(Outcome::Plan, planning::execute(run, request)),
        Request::RunPrompt(request) => {
            returning(Outcome::from, prompt_file::run_prompt(run, request))
        }
        Request::Quick(request) => returning(Outcome::from, quick::quick(run, request)),
    }
}

async fn open(launch: Launch, options: RunOptions, intent: Intent) -> Result<(Run, Stored)> {
    let Launch {
        id,
        host,
        setup,
        cancel,
    } = launch;
    if nesting::depth() > MOST_NESTED {
        return Err(usage!(
            "moot's tools are starting moot over and over, so this run is refused. Do the task without moot"
        ));
    }
    let workspace = match setup {
        Setup::Opened(workspace) => workspace,
        Setup::Load(settings) if matches!(&intent, Intent::New(it) if it.is_on_a_pull_request()) => {
            setup::without_the_project(&options, settings).await?
        }
        Setup::Load(settings) => {
            let needs_a_tool = !matches!(&intent, Intent::New(request) if !request.needs_a_tool());
            let settled = setup::settle(&*host, &options, settings, needs_a_tool).await;
            let is_a_check =
                matches!(&intent, Intent::New(it) if matches!(**it, Request::CheckSetup));
            if is_a_check
                && settled
                    .as_ref()
                    .is_err_and(|it| Fault::of(it) != Fault::Cancelled)
            {
                setup::open_broken_config(&*host, options.folder.clone()).await?;
            }
            settled?
        }
    };
    let chosen = match intent {
        Intent::ResumeChosen if !options.yes => {
            let workspace = workspace.clone();
            let question = blocking(move || earlier::which_to_resume(&workspace)).await?;
            Some(ask_host(&*host, question).await?)
        }
        _ => None,
    };
    let buffers = if matches!(intent, Intent::Repeat(_)) {
        host.buffers().await
    } else {
        Default::default()
    };
    blocking(move || {
        let (id, stored) = match intent {
            Intent::New(request) => begin(
                &workspace,
                id,
                Stored {
                    options,
                    request: *request,
                },
            )?,
            Intent::Repeat(selection) => begin(
                &workspace,
                id,
                earlier::to_repeat(&workspace, options.yes, selection, buffers)?,
            )?,
            Intent::Resume(run) => earlier::to_resume(&workspace, options.yes, run.as_ref())?,
            Intent::ResumeChosen => earlier::to_resume(&workspace, options.yes, chosen.as_ref())?,
        };
        let (title, record) = (stored.request.title(), stored.request.record());
        if record == Record::Whole {
            signal_runs_changed(&workspace.config.dirs.state);
        }
        let workspace = workspace.in_folder(&stored.options.folder)?;
        Ok((
            Run::open(
                id,
                title,
                record,
                workspace,
                stored.options.clone(),
                host,
                cancel,
            )?,
            stored,
        ))
    })
    .await
}

/// Puts a new run on record, and prunes the old ones.
fn begin(workspace: &Workspace, id: RunId, stored: Stored) -> Result<(RunId, Stored)> {
    let Workspace {
        config,
        history,
        redactor,
        root,
        ..
    } = workspace;
    if stored.request.record() == Record::Whole {
        let title = redactor.clean_shortened(&stored.request.title().to_string());
        history.begin_run(
            &id,
            root,
            &title,
            &redactor.mask(&serde_json::to_string(&stored)?),
        )?;
        for run in history.prune_runs(config.retention)? {
            _ = std::fs::remove_file(report_path(&config.dirs.state, &run));
            _ = std::fs::remove_dir_all(run_folder(&config.dirs.state, &run));
        }
    }
    Ok((id, stored))
}

/// A report that cannot be saved fails a run that was done, which keeps its outcome.
async fn save_report(
    run: &Run,
    result: &mut Result<Outcome, Failure<Outcome>>,
) -> Option<Document> {
    let error = match run.save_report(Failure::value_of(result)?.report()?).await {
        Ok(document) => return Some(document),
        Err(error) => error,
    };
    *result = Err(match std::mem::replace(result, Err(Cancelled.into())) {
        Ok(outcome) => Failure::with(error, outcome),
        Err(failure) => failure,
    });
    None
}

async fn close(
    run: &Run,
    mut stored: Stored,
    result: &Result<Outcome, Failure<Outcome>>,
    began: Instant,
) -> Result<RunRecord> {
    let (state, message) = match result {
        Ok(outcome) => (RunState::Done, outcome.message()),
        Err(Failure { error, .. }) => match Fault::of(error) {
            Fault::Cancelled => (RunState::Cancelled, "Cancelled".to_owned()),
            Fault::Failed => (RunState::Failed, format!("{error:#}")),
            Fault::Usage => (RunState::Refused, format!("{error:#}")),
        },
    };
    tracing::debug!(state = state.as_str(), "ended");
    if state == RunState::Cancelled && !run.cancel().is_cancelled() {
        run.forget_last_answer().await?;
    }
    let conversation = run.conversation();
    if stored.request.is_repeatable() && (!conversation.is_empty() || state == RunState::Failed) {
        run.keep_choice(earlier::LAST_REQUEST, &stored).await?;
    }
    let (id, title) = (run.id().clone(), run.title().to_string());
    let result = result.as_ref().ok().map(Outcome::for_the_record);
    run.blocking(
        move |Workspace {
                  config,
                  history,
                  redactor,
                  ..
              }| {
            let (title, message) = (
                redactor.clean_shortened(&title),
                redactor.clean_shortened(&message),
            );
            let message = one_line(&message, 1000);
            history
                .end_run(
                    &id,
                    &RunEnd {
                        state,
                        title,
                        message,
                        conversation,
                        duration: began.elapsed(),
                        result,
                    },
                )
                .inspect(|_| signal_runs_changed(&config.dirs.state))
        },
    )
    .await
}

async fn guarded<T, E: From<anyhow::Error>>(
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, E> {
    let caught = AssertUnwindSafe(work).catch_unwind().await;
    caught.unwrap_or_else(|_| {
        Err(
            anyhow!("moot hit a bug and stopped this run; its log says where. Please report it")
                .into(),
        )
    })
}
