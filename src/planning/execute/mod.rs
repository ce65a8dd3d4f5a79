//! `moot execute`: runs a plan's tasks, then verifies, reviews and offers their changes as one.

mod review;
mod saved;
mod schedule;
mod source;
mod state;
mod task;

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use futures_util::FutureExt;
use serde::{Deserialize, Serialize};

use self::saved::SavedState;
use self::state::ExecutionState;
use self::task::Executors;
use super::folder::PLAN_FILE;
use super::format::ExecutionContext;
use super::goal::Goal;
use super::planned::Planned;
use super::roles::Roles;
use crate::context::Patterns;
use crate::delivery::{Work, announce_first_write, deliver_as_revised, verify};
use crate::model::{Root, Seat};
use crate::process::blocking;
use crate::run::{Failure, Report, Run};
use crate::stage::Stage;
use crate::task::Assignment;
use crate::usage;

const TITLE: &str = "Execution";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Execute {
    /// Its task may also name an execution context, a plan or a plan's folder.
    pub goal: Goal,
    /// The file or folder that an editor's command was given. It counts if there is no task.
    pub open_path: Option<PathBuf>,
}

pub async fn execute(run: &Run, request: &Execute) -> Result<Planned, Failure<Planned>> {
    let (mut goal, open_path) = (request.goal.clone(), request.open_path.clone());
    // An editor also passes a folder as a pattern, but a plan's folder is no part of the code.
    if blocking(move || Ok(open_path.is_some_and(|path| path.join(PLAN_FILE).is_file()))).await? {
        goal.assignment.context.patterns = Patterns::default();
    }
    let roles = Roles::new(run, &goal).await?;
    run.check_context(&goal.assignment.context.patterns).await?;
    let context = source::execution_context(&roles, request.open_path.clone());
    let context = run.once("execution context", context).await?;
    carry_out(&roles, &context, &goal.assignment).await
}

/// The patterns and the rule of `extras` go with every task.
pub(super) async fn carry_out(
    roles: &Roles<'_>,
    context: &ExecutionContext,
    extras: &Assignment,
) -> Result<Planned, Failure<Planned>> {
    let (run, plan) = (roles.run, &context.plan_object);
    admit(run, context).await?;
    let executors = Executors::new(roles, context, extras)?;
    let reviewer = roles
        .reviewer(&context.code_review_tool)
        .context("`codeReviewTool`")?;
    announce_first_write(run).await?;

    let (saved, mut state) = SavedState::open(run, &plan.tasks).await?;
    let (failures, stage) = run
        .within(
            "tasks",
            schedule::run_tasks(run, &executors, &mut state, &saved),
        )
        .await?;
    let (done, mut report) = (
        state.outcome(plan, &failures),
        Some(Report::new(TITLE, state.markdown(plan, &failures))),
    );
    let delivered = if state.changes.is_empty() {
        Ok("No file was changed.".to_owned())
    } else {
        // A resume that finishes more tasks has another change to verify and review.
        let fact = format!("after {} tasks", state.done.len());
        run.given(
            &fact,
            hand_in(
                run,
                context,
                reviewer,
                &mut state,
                stage,
                &saved,
                &mut report,
            ),
        )
        .await
    };
    let error = match delivered {
        Ok(delivered) if failures.is_empty() => {
            return Ok(Planned {
                message: format!("{done} {delivered}"),
                report,
            });
        }
        Ok(delivered) => anyhow!("{done} {delivered} `moot resume` tries the rest again."),
        Err(error) => error,
    };
    Err(Failure::with(
        error,
        Planned {
            message: done,
            report,
        },
    ))
}

async fn admit(run: &Run, context: &ExecutionContext) -> Result<()> {
    if !context.user_selection.allows() {
        let said = &context.user_selection.confirmation;
        return Err(usage!(
            "`userSelection.confirmation` is `{said}`, not `Allow`, so nothing is executed"
        ));
    }
    let named = run.root().path().join(&context.project_root);
    if blocking(move || Root::at(&named)).await.ok().as_ref() != Some(run.root()) {
        return Err(usage!(
            "`projectRoot` is {}, but this workspace is {}; run it there, or execute the plan.json beside it",
            context.project_root,
            run.root()
        ));
    }
    Ok(())
}

/// Adds the review to `report`, and takes the report if it has to be shown before the offer.
async fn hand_in(
    run: &Run,
    context: &ExecutionContext,
    reviewer: Option<Seat>,
    state: &mut ExecutionState,
    stage: Option<Stage>,
    saved: &SavedState<'_>,
    report: &mut Option<Report>,
) -> Result<String> {
    if let Some(report) = report {
        run.save_report(report.clone()).await?;
    }
    let last = state.done.values().last();
    let work = Work {
        reviser: last.map(|done| (done.seat.clone(), done.call.clone())),
        stage,
        ..Work::new(state.changes.clone(), &context.original_user_input)
    };
    let work = verify(run, work).boxed().await?;
    let mut reviewed = String::new();
    if let Some(seat) = reviewer {
        let review = review::review(run, context, state, &work.changes, seat)
            .boxed()
            .await;
        if let Some((report, analysis)) = report.as_mut().zip(Failure::value_of(&review)) {
            report.markdown += &review::markdown(analysis);
        }
        reviewed = format!(
            " Review: {}.",
            review.map_err(|failure| failure.error)?.headline()
        );
    }
    // A failed check is about to be shown over the report.
    if let Some(report) = report.take_if(|_| !run.yes() || work.failed_its_check()) {
        run.show(report).await?;
    }
    let (delivered, offered) = deliver_as_revised(run, work).boxed().await?;
    if let Some(applied) = &delivered.applied {
        state.changes = offered;
        state.forget(&applied.changes);
        saved.save(state).await?;
        // The review's findings quote text that has only now reached the files.
        run.announce_findings().await?;
    }
    Ok(delivered.message + &reviewed)
}
