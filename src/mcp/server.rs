//! Carries out tool calls, and keeps the runs that they start.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, join_all};
use parking_lot::Mutex;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::arguments::ToolCall;
use super::host::AgentHost;
use super::results::{Reply, Said};
use crate::call::{CallOutcome, CallRequest};
use crate::config::{Config, Dirs};
use crate::context::Scope;
use crate::finding::life::{self, RenameSearch};
use crate::finding::store;
use crate::history::History;
use crate::model::{Finding, Root, RunId, real_path};
use crate::process::{blocking, nesting};
use crate::run::RunOptions;
use crate::task::Assignment;
use crate::usage;
use crate::workflow::{self, Call, Followed, Launch, Request, Setup};

const WAIT_FOR_CANCEL: Duration = Duration::from_secs(20);

pub struct Server {
    folder: PathBuf,
    stop: CancellationToken,
    runs: Mutex<HashMap<RunId, Started>>,
}

#[derive(Clone)]
struct Started {
    id: RunId,
    host: Arc<AgentHost>,
    cancel: CancellationToken,
    reply: Shared<BoxFuture<'static, Reply>>,
}

impl Started {
    async fn wait(&self, most: Duration) -> Reply {
        let ended = timeout(most, self.reply.clone()).await;
        ended.unwrap_or_else(|_| Reply::running(&self.id, &self.host.running.lock()))
    }
}

impl Server {
    pub fn new(folder: PathBuf, stop: CancellationToken) -> Server {
        Server {
            folder,
            stop,
            runs: Mutex::default(),
        }
    }

    pub async fn call(&self, call: ToolCall) -> Result<Reply> {
        // Even `findings` is refused, since a seat must not see what the others have raised.
        let folder = self.folder.clone();
        let is_a_seat = blocking(move || {
            Ok(nesting::depth() > 0 || crate::stage::is_in_a_copy(&Dirs::find()?.state, &folder))
        });
        if is_a_seat.await? {
            return Err(usage!(
                "moot itself started you, so you cannot call moot. Do the task on your own"
            ));
        }
        match call {
            ToolCall::Start(request, most) => Ok(self.start(*request, Arc::default(), most).await),
            ToolCall::Ask(assignment, most) => Ok(self.ask(assignment, most).await),
            ToolCall::Findings { file } => {
                let under = file.map(|file| self.folder.join(file));
                let under = blocking(move || Ok(under.as_deref().map(real_path))).await?;
                let lies_there = move |finding: &Finding| {
                    let file = finding.anchor.as_ref().map(|it| it.file.absolute());
                    (under.as_ref())
                        .is_none_or(|under| file.is_some_and(|it| it.starts_with(under)))
                };
                self.open_findings(lies_there)
                    .await
                    .map(Reply::open_findings)
            }
            ToolCall::Wait(id, most) => match self.own(&id) {
                Some(run) => Ok(run.wait(most).await),
                None => self.wait_for_other(id, most).await,
            },
            ToolCall::Cancel(id) => self.cancel(id).await.map(Reply::state_alone),
        }
    }

    /// So that each run's end is on record before the process ends.
    pub async fn wait_for_all(&self) {
        let replies = Vec::from_iter(self.runs.lock().values().map(|run| run.reply.clone()));
        join_all(replies).await;
    }

    fn own(&self, id: &RunId) -> Option<Started> {
        self.runs.lock().get(id).cloned()
    }

    async fn start(
        &self,
        request: Request,
        said: Arc<Mutex<Option<Said>>>,
        most: Duration,
    ) -> Reply {
        let (id, cancel) = (RunId::generate("run"), self.stop.child_token());
        let host = Arc::new(AgentHost::default());
        let launch = Launch {
            id: id.clone(),
            host: host.clone(),
            setup: Setup::Load(None),
            cancel: cancel.clone(),
        };
        let options = RunOptions {
            folder: self.folder.clone(),
            yes: true,
            ..RunOptions::default()
        };
        let warned = host.clone();
        let task = tokio::spawn(async move {
            let ended = workflow::start(launch, options, request.into()).await;
            Reply::ended(ended, said.lock().take(), warned.warnings.lock().clone())
        });
        let reply = task.map(|it| it.unwrap_or_else(|panic| anyhow::Error::new(panic).into()));
        let run = Started {
            reply: reply.boxed().shared(),
            id,
            host,
            cancel,
        };
        self.runs.lock().insert(run.id.clone(), run.clone());
        // A client that withdraws this call never learns the id, and could not stop the run later.
        let if_withdrawn = run.cancel.clone().drop_guard();
        let reply = run.wait(most).await;
        if_withdrawn.disarm();
        reply
    }

    async fn ask(&self, assignment: Assignment, most: Duration) -> Reply {
        let question = assignment.task.clone().unwrap_or_default();
        let said = Arc::new(Mutex::new(None));
        let kept = said.clone();
        let call = Call {
            request: CallRequest {
                seat: assignment.tools.first().cloned(),
                context: assignment.context_for(&question),
                prompt: question,
                ..CallRequest::default()
            },
            only_keep: true,
            on_answer: Arc::new(move |outcome: &CallOutcome| {
                *kept.lock() = Some(Said {
                    seat: outcome.seat.to_string(),
                    text: outcome.answer.clone(),
                    cut_off: outcome.cut_off,
                });
            }),
        };
        self.start(Request::Call(Box::new(call)), said, most).await
    }

    async fn cancel(&self, id: RunId) -> Result<Reply> {
        if let Some(run) = self.own(&id) {
            run.cancel.cancel();
            return Ok(run.wait(WAIT_FOR_CANCEL).await);
        }
        let mut run = self.other("cancel", id).await?;
        run.cancel().await?;
        Ok(Reply::recorded(run.record, None, Vec::new()))
    }

    async fn wait_for_other(&self, id: RunId, most: Duration) -> Result<Reply> {
        let mut run = self.other("wait for", id.clone()).await?;
        // Placing the findings takes a moment too.
        let waiting = timeout(most.mul_f32(0.95), run.wait());
        if let Some(Ok(ended)) = self.stop.run_until_cancelled(waiting).await {
            ended?;
        }
        if run.is_running() {
            return Ok(Reply::running(&id, &[]));
        }
        let open = self.open_findings(move |it| it.run == id).await?;
        let result = run.result().await?;
        Ok(Reply::recorded(run.record, result, open))
    }

    /// A run that a hook, a terminal, an editor or an earlier server started.
    async fn other(&self, verb: &'static str, id: RunId) -> Result<Followed> {
        let folder = self.folder.clone();
        blocking(move || {
            Followed::find(
                verb,
                &Dirs::find()?.state,
                Root::around(&folder)?,
                Some(&id),
            )
        })
        .await
    }

    async fn open_findings(
        &self,
        wanted: impl Fn(&Finding) -> bool + Send + 'static,
    ) -> Result<Vec<Finding>> {
        let folder = self.folder.clone();
        blocking(move || {
            let root = Root::around(&folder)?;
            let config = Config::load(&root, None)?;
            let scope = Scope::new(&config, &root, &folder);
            let mut stored =
                life::stored(&History::open(&config)?, &scope, &RenameSearch::default())?;
            stored.retain(|finding| finding.stands() && wanted(finding));
            Ok(store::current(&config, &scope, stored))
        })
        .await
    }
}
