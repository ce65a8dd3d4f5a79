//! `moot eval run`: reviews commits whose bugs are known, each in a repository that ends with it.

mod judge;
mod observe;

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

use super::review::{self, Review};
use crate::call::Workspace;
use crate::config::Config;
use crate::diff::Target;
use crate::discussion::CHANGE_REVIEW;
use crate::eval::{self, Case, Evaluation, Observed, Past, Skipped, Trial};
use crate::model::{Cancelled, Fault, Permission, Seat};
use crate::process::{blocking, dispose};
use crate::run::{Failure, PickOne, Run};
use crate::task::Assignment;
use crate::text::{count, one_line};
use crate::usage;

/// After so many in a row a tool is down, and the others' calls would be paid for in vain.
const MOST_FAILURES: usize = 3;

#[derive(Clone, Serialize, Deserialize)]
pub struct Evaluate {
    /// As they were read, so that a resume does not depend on their file.
    pub cases: Vec<Case>,
    pub tools: Vec<Seat>,
    pub judge: Option<Seat>,
    /// Review at most so many commits.
    pub limit: Option<usize>,
}

pub async fn evaluate(run: &Run, request: &Evaluate) -> Result<Evaluation, Failure<Evaluation>> {
    // A resumed run must not mix the figures of other seats in.
    let seats: Vec<Seat> = run.once("seats", async { seats(run, request) }).await?;
    let (cases, has_a_judge) = (request.cases.clone(), request.judge.is_some());
    let planned = run.blocking(move |it| eval::trials(&it.root, &cases, has_a_judge));
    let (mut trials, mut skipped): (Vec<Trial>, Vec<Skipped>) = run.once("trials", planned).await?;
    trials.truncate(request.limit.unwrap_or(usize::MAX));
    if !trials.is_empty() {
        confirm(run, &trials, &seats, has_a_judge).await?;
    }
    let (mut reviews, mut failed, mut in_a_row) = (Vec::new(), Vec::new(), 0);
    for (done, trial) in trials.iter().enumerate() {
        if in_a_row == MOST_FAILURES {
            let reason = format!("not tried, since {MOST_FAILURES} reviews in a row had failed");
            failed.extend(left_out(trial, &reason));
            continue;
        }
        run.host().show_progress(done, trials.len());
        let (number, subject) = (done + 1, one_line(&trial.subject, 50));
        let label = format!(
            "{number} of {}: {:.8} {subject}",
            trials.len(),
            trial.culprit
        );
        let held = run.step(
            &label,
            review_one(run, trial, &seats, request.judge.as_ref()),
        );
        let held = run.phase(&trial.culprit, &label, held).await;
        in_a_row = if held.is_err() { in_a_row + 1 } else { 0 };
        match held {
            Ok(Ok(observed)) => reviews.push((trial, observed)),
            Ok(Err(reason)) => skipped.extend(left_out(trial, &reason)),
            Err(error) if Fault::of(&error) == Fault::Cancelled => return Err(error.into()),
            Err(error) => failed.extend(left_out(trial, &format!("{error:#}"))),
        }
    }
    let names = Vec::from_iter(seats.iter().map(Seat::to_string));
    let evaluation = Evaluation::new(&names, request.judge.clone(), &reviews, failed, skipped);
    let error = match evaluation.failed.len() {
        0 if reviews.is_empty() => anyhow!("every case was skipped, so nothing was measured"),
        0 => return Ok(evaluation),
        missing => anyhow!(
            "the figures lack {} that failed. `moot resume` tries again, and repeats no finished call",
            count(missing, "case")
        ),
    };
    Err(Failure::with(error, evaluation))
}

fn seats(run: &Run, Evaluate { tools, judge, .. }: &Evaluate) -> Result<Vec<Seat>> {
    let workspace = run.workspace();
    workspace.check(judge.as_slice(), Permission::Analysis)?;
    let (mut seats, mut models) = (Vec::new(), Vec::new());
    for seat in CHANGE_REVIEW.fill_seats(workspace, tools)? {
        let model = workspace.resolve(&seat, Permission::Analysis)?;
        if !models.contains(&model) {
            models.push(model);
            seats.push(seat);
        } else if !tools.is_empty() {
            return Err(usage!("{model} has two seats in --tools; name it once"));
        }
    }
    Ok(seats)
}

async fn confirm(run: &Run, trials: &[Trial], seats: &[Seat], has_a_judge: bool) -> Result<()> {
    let (least, most) = CHANGE_REVIEW.call_count(seats.len(), None).into_inner();
    let most = if seats.len() > 1 { most } else { least };
    let bugs: usize = trials.iter().map(|it| it.bugs.len()).sum();
    let (least, most) = (
        least * trials.len(),
        most * trials.len() + bugs * usize::from(has_a_judge),
    );
    let calls = match most > least {
        true => format!("{least} to {most} calls"),
        false => count(least, "call"),
    };
    let plan = format!(
        "{} with {}: {calls}, and more for a commit that needs several shards",
        count(trials.len(), "review"),
        Vec::from_iter(seats.iter().map(Seat::to_string)).join(", "),
    );
    if run.yes() {
        run.note(&plan);
    }
    let question = PickOne::new("Evaluation", format!("{plan}. Start?"))
        .option(
            true,
            "start",
            "Start",
            "You can stop at any time, and resume",
        )
        .option(false, "cancel", "Cancel", "No call has been made");
    match run.ask("confirm", question).await? {
        true => Ok(()),
        false => Err(Cancelled.into()),
    }
}

async fn review_one(
    run: &Run,
    trial: &Trial,
    seats: &[Seat],
    judge: Option<&Seat>,
) -> Result<Result<Observed, String>> {
    let folder = run.once("folder", blocking(Past::new_folder)).await?;
    let culprit = trial.clone();
    let opened = run.blocking(move |workspace| {
        let past = Past::make(folder, &culprit)?;
        Ok((workspace_in(&past, workspace)?, past))
    });
    let (workspace, past) = match opened.await {
        // Ctrl+C reaches git too.
        Err(_) if run.cancel().is_cancelled() => return Err(Cancelled.into()),
        opened => opened?,
    };
    let trial_run = &mut run.for_a_trial(workspace);
    let observed = async {
        let assignment = Assignment {
            tools: seats.to_vec(),
            ..Assignment::default()
        };
        let request = Review::new(
            assignment,
            Some(Target::Commit(trial.culprit.clone())),
            None,
            None,
        );
        let analysis = review::review(trial_run, &request)
            .await
            .map_err(|it| it.error)?;
        let mut observed = match observe::findings(&analysis, trial, seats)? {
            Ok(observed) => observed,
            unmeasurable => return Ok(unmeasurable),
        };
        match judge {
            Some(judge) => judge::decide(trial_run, judge, trial, &mut observed).await?,
            None => observed.match_by_lines(&trial.bugs),
        }
        observed.spending = observe::spending(trial_run, seats).await?;
        Ok(Ok(observed))
    };
    let observed = observed.await;
    dispose(Some(past)).await;
    observed
}

/// It has today's tools and settings, and the history for its calls. Blocks.
fn workspace_in(past: &Past, present: &Workspace) -> Result<Workspace> {
    let (root, mut config) = (past.root()?, Config::clone(&present.config));
    config.dirs.state = past.state();
    Ok(Workspace {
        config: config.into(),
        cwd: root.path().to_owned(),
        root,
        ..present.clone()
    })
}

/// An entry for each of the trial's cases.
fn left_out(trial: &Trial, reason: &str) -> Vec<Skipped> {
    let fixes = trial.bugs.iter().map(|bug| bug.fix.clone());
    let entry = |fix| Skipped {
        culprit: Some(trial.culprit.clone()),
        fix,
        reason: one_line(reason, 400),
    };
    fixes
        .chain(trial.bugs.is_empty().then_some(None))
        .map(entry)
        .collect()
}
