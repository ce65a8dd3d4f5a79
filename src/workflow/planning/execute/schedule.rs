//! Starts each task as soon as its parents are done. One that collided waits until it can run alone,
//! so no task runs more than twice.

use std::collections::HashSet;

use anyhow::{Result, bail};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};

use super::progress::{Failures, Progress};
use super::task::Crew;
use crate::call::CallRequest;
use crate::model::Fault;
use crate::process::dispose;
use crate::workflow::planning::format::Task;
use crate::workflow::{Called, Run};

pub async fn run_tasks(run: &Run, crew: &Crew<'_>, progress: &mut Progress) -> Result<Failures> {
    for task in crew.tasks() {
        match progress.done.contains_key(&task.id) {
            true => run.note(&format!("{} (done earlier)", task.heading())),
            false => run.checklist.expect(&task.heading(), Some(crew.seat(task).to_string())),
        }
    }
    let (mut running, mut busy) = (FuturesUnordered::new(), HashSet::new());
    let (mut failures, mut stop) = (Failures::new(), None);
    loop {
        for task in
            next_tasks(crew.tasks(), progress, &busy, &failures).into_iter().filter(|_| stop.is_none())
        {
            let base = progress.begin(run, task)?;
            let (label, request) = crew.request(task, progress, base);
            busy.insert(task.id.as_str());
            running.push(async move { (task, attempt(run, &label, request).await) }.boxed());
        }
        let Some((task, result)) = running.next().await else { break };
        busy.remove(task.id.as_str());
        match result {
            Ok(Called { outcome, key, .. }) => {
                progress.finish(run, task, outcome)?;
                // Its changes fit one base only, and must not be recalled for a later attempt.
                run.journal.forget(&key)?;
            }
            // The others are awaited, so that each call ends on record.
            Err(error) if Fault::of(&error) == Fault::Cancelled => stop = Some(error),
            Err(error) => {
                progress.abandon(run, task)?;
                failures.insert(task.id.clone(), format!("{error:#}"));
            }
        }
    }
    run.checklist.drop_pending();
    stop.map_or(Ok(failures), Err)
}

fn next_tasks<'a>(
    tasks: &'a [Task],
    progress: &Progress,
    busy: &HashSet<&str>,
    failures: &Failures,
) -> Vec<&'a Task> {
    let is_ready = |task: &&Task| {
        let is_over = progress.done.contains_key(&task.id) || failures.contains_key(&task.id);
        let has_parents = task.depends_on.iter().all(|id| progress.done.contains_key(id));
        !is_over && has_parents && !busy.contains(task.id.as_str())
    };
    let (again, new): (Vec<_>, Vec<_>) =
        tasks.iter().filter(is_ready).partition(|task| progress.collided.contains_key(&task.id));
    if new.is_empty() && busy.is_empty() { again.into_iter().take(1).collect() } else { new }
}

async fn attempt(run: &Run, label: &str, request: CallRequest) -> Result<Called> {
    let mut called = run.call_needed(label, request).await?;
    dispose(called.outcome.stage.take()).await;
    if called.outcome.cut_off {
        run.journal.forget(&called.key)?;
        bail!("{} reached its token limit before it had finished", called.outcome.seat);
    }
    Ok(called)
}
