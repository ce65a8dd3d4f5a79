//! The six analysis modes: short scripts (`script.rs`) that one engine plays (`table.rs`).

mod prompts;
mod script;
mod table;
mod turn;

use anyhow::{Result, bail};

pub use prompts::describe;
pub use script::call_count;

use super::trigger::Trigger;
use super::{Inputs, Run, seats};
use crate::finding::Analysis;
use crate::model::{Finding, Mode, Selection};

/// What a discussion is about.
#[derive(Clone, Default)]
pub struct Topic {
    pub task: String,
    /// The user's patterns, selection, seats, rounds and rule.
    pub inputs: Inputs,
    /// Text that every seat gets, such as a diff or an earlier result.
    pub material: String,
    /// An agent's role prompt.
    pub role: String,
    /// Change sets laid over the workspace, to review work that has not been applied.
    pub seeds: Vec<crate::model::ChangeSet>,
    /// A finding to start from, as F1.
    pub finding: Option<Finding>,
    /// What the result must say of how its material was chosen.
    pub notes: Vec<String>,
}

/// `moot analyze`, `moot challenge` and `moot debate`.
pub async fn analyze(run: &Run, inputs: &Inputs) -> Result<String> {
    let task = match &inputs.task {
        None if inputs.subject().is_some() => prompts::DEFAULT_TASK.to_owned(),
        task => run.task(task.as_deref(), "What should the tools look at?").await?,
    };
    let topic = Topic { task, inputs: inputs.clone(), ..Topic::default() };
    conclude(run, &hold(run, inputs.mode.unwrap_or(Mode::Parallel), &topic).await?)
}

/// Finds the cause of another language server's diagnostic.
pub async fn diagnose(run: &Run, inputs: &Inputs) -> Result<String> {
    let problem = run.task(inputs.task.as_deref(), "What goes wrong?").await?;
    let mut inputs = inputs.clone();
    inputs.rule.get_or_insert_with(|| Trigger::FailedRepair.rule().to_owned());
    if inputs.tools.is_empty() && inputs.mode.is_none() {
        inputs.tools = seats::topmost(run.config(), 1)?;
    }
    let mode = inputs.mode.unwrap_or(Mode::Parallel);
    let task =
        format!("Find the root cause of this problem, and the smallest change that removes it: {problem}");
    conclude(run, &hold(run, mode, &Topic { task, inputs, ..Topic::default() }).await?)
}

/// Holds a discussion, publishing its findings as they come and leaving its report with the run.
pub async fn hold(run: &Run, mode: Mode, topic: &Topic) -> Result<Analysis> {
    let mut topic = topic.clone();
    let seats = seats::fill(run, &topic.inputs.tools, mode)?;
    topic.inputs.check_rounds()?;
    run.check_context(&topic.inputs.context).await?;
    let mut notes = topic.notes.clone();
    if topic.inputs.tools.is_empty() && seats.len() > 1 && seats[0].tool == seats[1].tool {
        let how = if seats[0] == seats[1] { "it takes both seats" } else { "its two models take the seats" };
        notes.push(format!("{} is the only tool, so {how}", seats[0].tool));
    }
    let selected = topic.inputs.selection.as_ref().map_or("", Selection::text);
    if let Some(trigger) = Trigger::of(&topic.task, selected).filter(|_| topic.inputs.rule.is_none()) {
        topic.inputs.rule = Some(trigger.rule().to_owned());
        notes.push(trigger.note());
    }
    notes.iter().for_each(|note| run.note(note));
    table::Table::new(run, mode, &topic, seats, notes).play().await
}

/// The run's last word. Prose alone may serve a reader, but it must not pass for a review that found nothing.
pub fn conclude(run: &Run, analysis: &Analysis) -> Result<String> {
    if !analysis.has_readable_reply() {
        let failure = "no reply could be read as findings; the report has them as prose";
        table::keep(run, &Analysis { failure: Some(failure.to_owned()), ..analysis.clone() })?;
        bail!(failure);
    }
    Ok(analysis.headline())
}

/// Ends without a call, leaving an empty analysis so that every output format has its document.
pub fn nothing_to_do(run: &Run, mode: Mode, subject: &str) -> Result<String> {
    let (turns, findings, notes) = Default::default();
    let analysis = Analysis {
        run: run.id.clone(),
        mode,
        subject: subject.to_owned(),
        turns,
        findings,
        notes,
        failure: None,
    };
    let headline = analysis.headline();
    run.results.lock().analysis = Some(analysis);
    Ok(headline)
}
