//! What a call is asked to do, and what comes of it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::context::{ContextSpec, Given, Pattern, Snapshot};
use crate::model::{Buffers, CallId, ChangeSet, Head, Permission, RunId, Seat, Usage};
use crate::stage::{Handover, Stage};
use crate::tool::ReviewTarget;

#[derive(Clone, Default)]
pub struct CallRequest {
    /// By default the tool of the resumed call, else the first that has the permission.
    pub seat: Option<Seat>,
    pub permission: Permission,
    pub prompt: String,
    /// A command's `MOOT_STEP`. Empty means `call`.
    pub step: String,
    pub rule: Option<String>,
    pub context: CallContext,
    /// The JSON Schema of the answer, enforced where the tool can.
    pub schema: Option<serde_json::Value>,
    pub resume: Vec<CallId>,
    /// Laid into the stage before the tool starts.
    pub seeds: Vec<ChangeSet>,
    /// The stage to go on in. If it cannot be used, a new one gets the seeds.
    pub stage: Handover,
    /// Where the stage's git stands, if not where the user's does. Not for a write.
    pub head: Option<Head>,
    pub id: Option<CallId>,
    /// It is this seat's to answer, or nobody's.
    pub no_fallback: bool,
    /// All seats of its discussion. A tool that stands in, and has no primary model, takes the model of
    /// its seat. Its default could be that same model under another name, and would then agree with itself.
    pub seated: Vec<Seat>,
    pub review: Option<ReviewTarget>,
}

impl CallRequest {
    pub(super) fn step(&self) -> &str {
        if self.step.is_empty() {
            "call"
        } else {
            &self.step
        }
    }
}

/// The files that go with a prompt.
#[derive(Clone, Default)]
pub enum CallContext {
    /// None, not even the project's instructions.
    #[default]
    Nothing,
    /// Read for this call. The `@words` of `task` count if they match, and its words steer the ranking.
    Fresh { spec: ContextSpec, task: String },
    /// Shared with the other calls of a discussion. It also supplies the stage's unsaved text.
    Shared(Arc<Snapshot>),
}

impl CallContext {
    /// Its `@!patterns`.
    pub fn exclusions(&self) -> Vec<Pattern> {
        match self {
            CallContext::Nothing => Vec::new(),
            CallContext::Fresh { spec, task } => spec.exclusions_with(task),
            CallContext::Shared(snapshot) => snapshot.exclusions().to_vec(),
        }
    }
}

/// What a call gets from the run that makes it.
#[derive(Clone, Default)]
pub struct CallSettings {
    pub run: Option<RunId>,
    pub buffers: Buffers,
    /// Relative ones start at the caller's folder.
    pub include_dirs: Vec<PathBuf>,
    /// As in [`Scope`](crate::context::Scope).
    pub lent_dirs: Vec<PathBuf>,
    /// Those of the run's calls so far. A repair must not read what its change could not.
    pub exclusions: Vec<Pattern>,
    /// For each attempt.
    pub timeout: Option<Duration>,
    pub effort: Option<String>,
    /// Replay the conversation even where the tool could resume its own.
    pub no_native: bool,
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
    /// What the prompt that was answered had of the context. A journal of format 1 does not say.
    #[serde(default)]
    pub given: Option<Given>,
    /// For a write: what the tool changed in the seeded stage.
    pub changes: Option<ChangeSet>,
    /// It went on in the stage that it was handed, so `changes` holds all the work in that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub went_on: bool,
    /// For a write: still open, so that the change can be verified in it. A resumed run has none.
    #[serde(skip)]
    pub stage: Option<Stage>,
}
