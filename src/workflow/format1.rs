//! Reads a stored request, also one that history format 1 wrote: a workflow's name, and one set of
//! inputs for all workflows.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::analyze::{Analyze, Diagnose};
use super::answer::FollowUp;
use super::apply::AboutChangeSet;
use super::finding::AboutFinding;
use super::prompt_file::RunPrompt;
use super::quick::Quick;
use super::request::{Request, Stored};
use super::review::{Review, TargetFlags};
use super::write::Write;
use crate::context::{ContextSpec, Patterns};
use crate::model::{ChangeSetId, Mode, RunId, Seat, Selection};
use crate::planning::{Discuss, Execute, Goal, LitePlan, MultiPlan};
use crate::run::RunOptions;
use crate::task::{Assignment, Rounds};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Inputs {
    folder: PathBuf,
    task: Option<String>,
    context: Patterns,
    selection: Option<Selection>,
    path: Option<PathBuf>,
    include_dirs: Vec<PathBuf>,
    tools: Vec<Seat>,
    mode: Option<Mode>,
    rounds: Option<u32>,
    rule: Option<String>,
    agent: Option<String>,
    timeout_seconds: Option<u64>,
    no_fallback: bool,
    yes: bool,
    uncommitted: bool,
    base: Option<String>,
    commit: Option<String>,
    run: Option<RunId>,
    finding: Option<String>,
    change_set: Option<ChangeSetId>,
    task_is_words: bool,
    task_id: Option<String>,
    explore: bool,
    plan_only: bool,
    executor: Option<String>,
    reviewer: Option<String>,
}

pub fn read_request(json: &str) -> Result<Stored> {
    let value: Value = serde_json::from_str(json)?;
    match value["workflow"].as_str() {
        Some(workflow) => convert(workflow, Inputs::deserialize(&value["inputs"])?),
        None => Ok(Stored::deserialize(&value)?),
    }
}

fn convert(workflow: &str, old: Inputs) -> Result<Stored> {
    let Inputs {
        mode,
        agent,
        path,
        task_id,
        task_is_words,
        explore,
        plan_only,
        executor,
        reviewer,
        ..
    } = old;
    let context = ContextSpec {
        patterns: old.context,
        selection: old.selection,
    };
    let assignment = Assignment {
        task: old.task,
        context,
        tools: old.tools,
        rule: old.rule,
    };
    let rounds = Rounds::checked(old.rounds);
    let goal = |assignment| Goal {
        assignment,
        task_is_words,
        executor,
        reviewer,
    };
    let about = |assignment, agent| AboutFinding {
        finding: old.finding.unwrap_or_default(),
        others: Vec::new(),
        assignment,
        agent,
    };
    let request = match workflow {
        "analyze" => Request::Analyze(Analyze {
            assignment,
            mode: mode.unwrap_or(Mode::Parallel),
            rounds: rounds?,
        }),
        "diagnose" => Request::Diagnose(Diagnose {
            assignment,
            mode,
            rounds: rounds?,
        }),
        "review" => {
            let change = TargetFlags {
                uncommitted: old.uncommitted,
                base: old.base,
                commit: old.commit,
                ..TargetFlags::default()
            }
            .target()?;
            let review = Review::new(assignment, change, mode, rounds?);
            Request::Review(if path.is_some() {
                review.only_in_that_workspace()
            } else {
                review
            })
        }
        "write" => Request::Write(Write { assignment }),
        "apply" => Request::Apply(AboutChangeSet {
            id: old.change_set,
            choose: false,
        }),
        "undo" => Request::Undo(AboutChangeSet {
            id: old.change_set,
            choose: false,
        }),
        "runPrompt" => Request::RunPrompt(RunPrompt {
            path: path.context("it names no file")?,
            tools: assignment.tools,
        }),
        "followUp" => Request::FollowUp(FollowUp {
            assignment,
            run: old.run,
        }),
        "quick" => Request::Quick(Quick {
            assignment,
            mode,
            agent,
            rounds: rounds?,
        }),
        "discuss" => Request::Discuss(Discuss {
            assignment,
            task_id,
            rounds: rounds?,
        }),
        "litePlan" => Request::LitePlan(LitePlan {
            goal: goal(assignment),
            plan_only,
            explore,
        }),
        "multiPlan" => Request::MultiPlan(MultiPlan {
            goal: goal(assignment),
            plan_only,
            rounds: rounds?,
        }),
        "execute" => Request::Execute(Execute {
            goal: goal(assignment),
            open_path: path,
        }),
        "debateFinding" => Request::DebateFinding(about(assignment, agent)),
        "fixFinding" => Request::FixFinding(about(assignment, agent)),
        "proveFinding" => Request::ProveFinding(about(assignment, agent)),
        unknown => anyhow::bail!("there is no workflow `{unknown}`"),
    };
    let options = RunOptions {
        folder: old.folder,
        yes: old.yes,
        timeout: old.timeout_seconds.map(Duration::from_secs),
        no_fallback: old.no_fallback,
        include_dirs: old.include_dirs,
        ..RunOptions::default()
    };
    Ok(Stored { options, request })
}
