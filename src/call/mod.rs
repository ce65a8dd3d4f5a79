//! One prompt to one tool: assembled, staged, recorded, and handed on if the tool fails.

mod attempt;
mod conversation;
mod fallback;
mod plan;
mod prompt;
mod queue;
mod recorder;
mod redact;
mod review;
mod row;
pub mod rules;
mod seats;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::join;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

pub use crate::tool::{ReviewTarget, ReviewedChange};

use crate::config::Config;
use crate::context::{self, PromptFile};
use crate::history::History;
use crate::model::{Buffers, CallId, ChangeSet, EventSink, Permission, Root, RunId, Seat, Usage};
use crate::process::{blocking_until, dispose};
use crate::stage::{Stage, Store};
use plan::Plan;
use recorder::Recorder;
pub use redact::Redactor;

#[derive(Clone)]
pub struct Caller {
    pub config: Arc<Config>,
    pub history: History,
    pub root: Root,
    /// Absolute, with links resolved, and inside `root`.
    pub cwd: PathBuf,
}

impl Caller {
    /// A wrong request is a usage error before the call is opened, and leaves no record.
    pub async fn call(
        &self,
        request: CallRequest,
        events: EventSink,
        cancel: &CancellationToken,
    ) -> Result<CallOutcome> {
        let caller = self.clone();
        let plan = Arc::new(blocking_until(cancel, move || Plan::new(caller, request)).await?);
        let recorder = Recorder::open(&plan, events).await?;
        // Another process can cancel this call alone.
        let cancel = cancel.child_token();
        let mut answered = recorder.follow(fallback::try_each_seat(&plan, &recorder, &cancel), &cancel).await;
        let is_spent = plan.request.permission != Permission::Write;
        let spent_stage = answered.as_mut().ok().and_then(|answered| answered.stage.take_if(|_| is_spent));
        join(recorder.close(answered), dispose(spent_stage)).await.0
    }

    /// The workspace's change sets.
    pub fn store(&self) -> Store {
        Store::new(&self.config.dirs.state, &self.root)
    }

    /// The usage error that a call on this seat would give.
    pub fn check(&self, seat: &Seat, permission: Permission) -> Result<()> {
        seats::resolve(&self.config, seat, permission).map(drop)
    }
}

#[derive(Clone, Default)]
pub struct CallRequest {
    /// By default the tool of the resumed call, else the first that has the permission.
    pub seat: Option<Seat>,
    pub permission: Permission,
    pub prompt: String,
    /// A command's `MOOT_STEP`. Empty means `call`.
    pub step: String,
    pub rule: Option<String>,
    pub context: context::Request,
    pub buffers: Buffers,
    /// Relative ones start at the caller's folder.
    pub include_dirs: Vec<PathBuf>,
    /// The JSON Schema of the answer, enforced where the tool can.
    pub schema: Option<serde_json::Value>,
    pub resume: Vec<CallId>,
    /// Laid into the stage before the tool starts.
    pub seeds: Vec<ChangeSet>,
    pub run: Option<RunId>,
    pub id: Option<CallId>,
    /// For each attempt.
    pub timeout: Option<Duration>,
    pub effort: Option<String>,
    /// Replay the conversation even where the tool could resume its own.
    pub no_native: bool,
    pub no_fallback: bool,
    pub review: Option<ReviewTarget>,
}

impl CallRequest {
    /// A prompt as the user wrote it, with the files and the rule that its own fields name.
    pub fn of_prompt(caller: &Caller, file: &PromptFile) -> CallRequest {
        let is_a_rule = |name: &&str| rules::find(&caller.config, &caller.root, name).is_ok();
        let prompt = file.text().to_owned();
        CallRequest {
            rule: file.rule().filter(is_a_rule).map(str::to_owned),
            context: context::Request { patterns: file.context(), task: prompt.clone(), selection: None },
            prompt,
            ..CallRequest::default()
        }
    }

    fn step(&self) -> &str {
        if self.step.is_empty() { "call" } else { &self.step }
    }
}

/// A run's journal stores this, so a new field needs a default.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CallOutcome {
    pub id: CallId,
    /// Who really answered, with the model that moot asked for.
    pub seat: Seat,
    pub answer: String,
    /// The model ran out of tokens.
    pub cut_off: bool,
    /// Of all attempts.
    pub usage: Usage,
    /// For a write: what the tool changed in the seeded stage.
    pub changes: Option<ChangeSet>,
    /// For a write: still open, so that the change can be verified in it. A resumed run has none.
    #[serde(skip)]
    pub stage: Option<Stage>,
}
