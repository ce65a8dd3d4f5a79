//! From an instruction to a change in the user's files: [`produce`] it, then [`deliver`] it.

mod kept;
mod land;
mod offer;
mod verify;
mod workshop;

use anyhow::Result;

pub use self::kept::{apply, keep, undo};
pub use self::land::Landed;
pub use self::offer::deliver;
pub use self::verify::{Verdict, run_in_stage, verify};
pub use self::workshop::{Workshop, announce_first_write};
use super::prompt::Prompt;
use super::{Inputs, Run, seats};
use crate::call::{CallOutcome, CallRequest};
use crate::model::{CallId, ChangeSet, Permission, Root, Seat};
use crate::stage::Stage;

/// A change set on its way to the user.
pub struct Work {
    pub changes: ChangeSet,
    /// Earlier changes that these were made on top of.
    pub seeds: Vec<ChangeSet>,
    /// Who gets to repair it. Without one, the first tool that can write does.
    pub author: Option<Author>,
    /// What it is meant to do, for a repairer who was not there.
    pub task: String,
    pub verdict: Verdict,
    /// Its author ran out of tokens, so it may be half of the change.
    pub cut_off: bool,
    /// Makes it again, if it conflicts.
    pub recipe: Option<Box<(String, CallRequest)>>,
    /// Holds the changes, and the author's builds.
    pub stage: Option<Stage>,
}

pub struct Author {
    pub seat: Seat,
    pub call: CallId,
    /// Its account of the change.
    pub answer: String,
}

impl Work {
    /// Changes that no single call made, such as those of a whole plan.
    pub fn new(changes: ChangeSet, task: &str) -> Work {
        let (task, verdict) = (task.to_owned(), Verdict::Unchecked);
        Work {
            changes,
            seeds: Vec::new(),
            author: None,
            task,
            verdict,
            cut_off: false,
            recipe: None,
            stage: None,
        }
    }

    pub fn of_call(root: &Root, request: &CallRequest, outcome: CallOutcome) -> Work {
        let changes = outcome.changes.unwrap_or_else(|| ChangeSet::new(root, []));
        let author = Some(Author { seat: outcome.seat, call: outcome.id, answer: outcome.answer });
        Work {
            author,
            seeds: request.seeds.clone(),
            cut_off: outcome.cut_off,
            stage: outcome.stage,
            ..Work::new(changes, &request.prompt)
        }
    }
}

/// `moot.write`.
pub async fn write(run: &Run, inputs: &Inputs) -> Result<String> {
    inputs.tools.iter().try_for_each(|seat| run.caller.check(seat, Permission::Write))?;
    let seat = seats::writer(run.config(), &inputs.tools)?;
    run.check_context(&inputs.context).await?;
    let question =
        inputs.selection.as_ref().and(inputs.subject()).map(|place| format!("How should {place} change?"));
    let task = run.task(inputs.task.as_deref(), question.as_deref().unwrap_or("What should change?")).await?;
    let scope = match inputs.selection {
        Some(_) => {
            "The instruction is about the selection. Edit elsewhere only what the change would otherwise break."
        }
        None => "Change only what the instruction needs.",
    };
    let prompt = Prompt {
        purpose: "Make the edit that the user asks for. It succeeds if they can accept the diff as it is."
            .to_owned(),
        task: task.clone(),
        mode: Permission::Write,
        context: inputs.context.clone(),
        expected: "The edited files, and a few sentences on what you changed.".to_owned(),
        constraints: scope.to_owned(),
        ..Prompt::default()
    };
    let request = CallRequest {
        seat: Some(seat),
        prompt: prompt.to_string(),
        rule: inputs.rule.clone(),
        context: inputs.context_for(&task),
        ..CallRequest::default()
    };
    Ok(deliver(run, produce(run, "Write", request).await?).await?.message)
}

/// A write call, then [`verify`].
pub async fn produce(run: &Run, label: &str, request: CallRequest) -> Result<Work> {
    verify(run, draft(run, label, request).await?).await
}

/// A write call alone. The permission is set here, and the step defaults to `write`.
pub async fn draft(run: &Run, label: &str, mut request: CallRequest) -> Result<Work> {
    request.permission = Permission::Write;
    if request.step.is_empty() {
        request.step = "write".to_owned();
    }
    announce_first_write(&run.caller, |notice| run.warn(notice))?;
    let work = Work::of_call(run.root(), &request, run.call_needed(label, request.clone()).await?.outcome);
    Ok(Work { recipe: Some(Box::new((label.to_owned(), request))), ..work })
}
