//! Going on from earlier runs: follow up, repeat and resume.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::run::report_path;
use super::{Inputs, Request, Run};
use crate::call::CallRequest;
use crate::config::Config;
use crate::context;
use crate::history::{History, RunRecord, RunState};
use crate::model::{Root, RunId, Selection};
use crate::text::markdown::nested;
use crate::text::{edits, one_line};
use crate::usage;

/// The name under which a workspace remembers its last request.
pub const LAST_REQUEST: &str = "request";

pub async fn follow_up(run: &Run, inputs: &Inputs) -> Result<String> {
    let find = async {
        let talked = |record: &RunRecord| !record.conversation.is_empty();
        Ok(find_run(&run.caller.history, run.root(), inputs.run.as_ref(), talked, "follow up")?.conversation)
    };
    let resume = run.once("conversation", find).await?;
    let question = run.task(inputs.task.as_deref(), "What do you want to ask?").await?;
    run.check_context(&inputs.context).await?;
    let brings_files = inputs.selection.is_some() || !inputs.context.is_empty() || question.contains('@');
    let request = CallRequest {
        seat: inputs.tools.first().cloned(),
        step: "follow-up".to_owned(),
        prompt: format!(
            "The developer has a question about this. Answer it in Markdown, not in JSON.\n\n{question}"
        ),
        context: if brings_files { inputs.context_for(&question) } else { context::Request::none() },
        resume,
        ..CallRequest::default()
    };
    answer(run, &question, request).await
}

/// One call whose answer is the run's report.
pub(super) async fn answer(run: &Run, question: &str, request: CallRequest) -> Result<String> {
    let called = run.call_needed("Answer", request).await?;
    let (title, cut) =
        (one_line(question, 100), if called.outcome.cut_off { ", but was cut off" } else { "" });
    run.report(
        &title,
        &format!(
            "# {title}\n\n**{}** answered{cut}:\n\n{}\n",
            called.outcome.seat,
            nested(&called.outcome.answer)
        ),
    )?;
    Ok(format!("{} answered{cut}", called.outcome.seat))
}

/// The last request again, on the code that `now` points at, if any, and as that code is today.
pub fn to_repeat(history: &History, root: &Root, now: Inputs) -> Result<Request> {
    let stored = history.choice(root, LAST_REQUEST)?;
    let stored = stored
        .ok_or_else(|| usage!("nothing has run in this workspace yet, so there is nothing to repeat"))?;
    let Request { workflow, inputs: then } =
        serde_json::from_str(&stored).context("the last request cannot be read")?;
    let inputs = match (&now.selection, &then.selection) {
        (Some(_), Some(_)) => Inputs { selection: now.selection, path: now.path, ..then },
        _ => then,
    };
    Ok(Request { workflow, inputs: Inputs { yes: now.yes, ..inputs } })
}

/// Moves a selection to the same stretch of its file's present `text`.
pub fn follow(selection: &mut Selection, text: Arc<str>) {
    let changes = edits(&selection.document, &text);
    let moved = |offset: usize| {
        let earlier = changes.iter().filter(|edit| edit.range.start < offset);
        let (removed, added) = earlier.fold((0, 0), |(removed, added), edit| {
            (removed + edit.range.end.min(offset) - edit.range.start, added + edit.text.len())
        });
        text.floor_char_boundary(offset - removed + added)
    };
    let is_whole = selection.range.len() == selection.document.len();
    selection.range =
        if is_whole { 0..text.len() } else { moved(selection.range.start)..moved(selection.range.end) };
    selection.document = text;
}

pub fn to_resume(history: &History, root: &Root, now: &Inputs) -> Result<(RunId, Request)> {
    let cut_off = |record: &RunRecord| match record.state {
        RunState::Interrupted | RunState::Failed | RunState::Cancelled => true,
        // A question with no terminal to ask it on ends a run this way.
        RunState::Refused => !record.conversation.is_empty(),
        RunState::Running | RunState::Done => false,
    };
    let record = find_run(history, root, now.run.as_ref(), cut_off, "resume")?;
    let mut request: Request =
        serde_json::from_str(&record.request).context("the run's request cannot be read")?;
    if !history.reopen_run(&record.id)? {
        return Err(usage!("run {} is being resumed already", record.id));
    }
    request.inputs.yes |= now.yes;
    Ok((record.id, request))
}

/// The report of run `id`, or the workspace's latest.
pub fn find_report(config: &Config, root: &Root, id: Option<&RunId>) -> Result<PathBuf> {
    let has_report = |record: &RunRecord| report_path(config, &record.id).exists();
    Ok(report_path(config, &find_run(&History::open(config)?, root, id, has_report, "show")?.id))
}

fn find_run(
    history: &History,
    root: &Root,
    id: Option<&RunId>,
    suits: impl Fn(&RunRecord) -> bool,
    verb: &str,
) -> Result<RunRecord> {
    let Some(id) = id else {
        return history.last_run(root, suits)?.ok_or_else(|| usage!("this workspace has no run to {verb}"));
    };
    match history.last_run(root, |record| record.id == *id)? {
        Some(record) if suits(&record) => Ok(record),
        Some(record) => Err(usage!(
            "run {id} has nothing to {verb}: it is {}",
            format!("{:?}", record.state).to_lowercase()
        )),
        None => Err(usage!("this workspace has no run `{id}`; leave the id out to {verb} the last one")),
    }
}
