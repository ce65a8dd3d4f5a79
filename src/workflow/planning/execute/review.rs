//! Has a tool check the change, before it is applied, against the acceptance lists.

use anyhow::{Context, Result};

use super::progress::Progress;
use crate::context::Pattern;
use crate::finding::Analysis;
use crate::model::{ChangeSet, Mode, Seat};
use crate::stage;
use crate::text::markdown::{fenced, nested};
use crate::workflow::analysis::{self, Topic};
use crate::workflow::planning::brief::title_of;
use crate::workflow::planning::format::ExecutionContext;
use crate::workflow::planning::listed;
use crate::workflow::{Inputs, Run, write};

/// Publishes the findings, and leaves the report to the caller.
pub async fn review(
    run: &Run,
    context: &ExecutionContext,
    progress: &Progress,
    changes: &ChangeSet,
    seat: Seat,
) -> Result<Analysis> {
    // A review that fails or is cancelled must not cost the change.
    write::keep(&run.caller, changes).await?;

    let done = context.plan_object.tasks.iter().filter(|task| progress.done.contains_key(&task.id));
    let lists = done.map(|task| {
        let criteria =
            if task.acceptance.is_empty() { std::slice::from_ref(&task.title) } else { &task.acceptance };
        listed(&format!("### {}", task.heading()), criteria)
    });
    let patch = stage::patch(changes);
    let shown = &patch[..patch.floor_char_boundary(run.config().context_tokens * 2)];
    let cut = if shown.len() < patch.len() {
        "\n\nThe diff is cut short here. Read the files for the rest."
    } else {
        ""
    };
    let material = format!(
        "## The developer's request\n\n{}\n\n## Acceptance lists\n\n{}## The change\n\n{}{cut}",
        context.original_user_input,
        lists.collect::<String>(),
        fenced("diff", shown),
    );
    let files: Vec<_> = changes.paths().map(|path| Pattern::naming(path.as_str())).collect();
    let topic = Topic {
        task: format!("Review this change against its plan's acceptance lists: {}", files.join(" ")),
        role: include_str!("../prompts/review.md").to_owned(),
        inputs: Inputs {
            task: Some(title_of(&context.original_user_input)),
            tools: vec![seat],
            ..Inputs::default()
        },
        material,
        seeds: vec![changes.clone()],
        ..Topic::default()
    };
    run.note("Reviewing the change against the acceptance lists");
    let held = analysis::hold(run, Mode::Parallel, &topic).await;
    let analysis = held.and_then(|analysis| analysis::conclude(run, &analysis).map(|_| analysis));
    let analysis = analysis.with_context(|| {
        format!("the review failed, so nothing was applied; `moot apply {}` has the change", changes.id)
    })?;
    run.results.lock().analysis = None;
    Ok(analysis)
}

/// A section of the execution's report.
pub fn markdown(analysis: &Analysis) -> String {
    let words =
        analysis.turns.iter().map(|turn| format!("## Review by {}\n\n{}\n\n", turn.seat, nested(&turn.text)));
    let findings = analysis.findings.iter().filter(|finding| finding.stands()).map(analysis::describe);
    format!("{}**{}**\n", words.chain(findings).collect::<String>(), analysis.headline())
}
