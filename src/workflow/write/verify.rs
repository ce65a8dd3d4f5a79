//! Runs the project's checks on a change before the user sees it: one repair, then a diagnosis.

use anyhow::Result;
use futures_util::FutureExt;

use super::workshop::unless_failed;
use super::{Work, Workshop, keep};
use crate::call::{CallRequest, Redactor};
use crate::config::Verify;
use crate::context;
use crate::model::{ChangeSet, Permission};
use crate::process::{self, Captured, Launch, blocking, dispose};
use crate::stage::{self, Stage, StageOptions};
use crate::text::markdown::{fenced, nested};
use crate::text::one_line;
use crate::workflow::prompt::Prompt;
use crate::workflow::trigger::Trigger;

/// More of a patch than this does not help a diagnosis, and the files are there to read.
const PATCH_BYTES: usize = 48 * 1024;

pub enum Verdict {
    /// No `verify` command applies.
    Unchecked,
    Passed,
    Failed(Failure),
}

pub struct Failure {
    pub command: String,
    pub captured: Captured,
    pub diagnosis: Option<String>,
}

impl Failure {
    /// "`cargo test` failed with exit code 101".
    pub fn summary(&self) -> String {
        format!("`{}` {}", one_line(&self.command, 80), self.captured.ending())
    }

    pub fn markdown(&self) -> String {
        let cause = self
            .diagnosis
            .as_ref()
            .map(|text| format!("\n## Root cause\n\n{}\n", nested(text)))
            .unwrap_or_default();
        format!("{}:\n\n{}\n{cause}", self.summary(), fenced("text", &self.captured.output))
    }
}

/// Runs the `verify` commands that match the changed paths. A failed check is a verdict, not an error.
pub async fn verify(shop: &impl Workshop, mut work: Work) -> Result<Work> {
    let stage = work.stage.take();
    if shop.caller().config.verify.is_empty() || work.changes.is_empty() {
        dispose(stage).await;
        return Ok(work);
    }
    // The checks may take long, and a cancel must not cost the change.
    keep(shop.caller(), &work.changes).await?;
    work.verdict = check(shop, &work, stage).await?;
    let Verdict::Failed(failure) = &work.verdict else { return Ok(work) };
    if let Some(repair) = unless_failed(shop.call("Repair", repair(&work, failure)).await)? {
        // If it changed nothing, passing now would only show that the check is flaky.
        match repair.changes.filter(|changes| !changes.is_empty()) {
            Some(changes) => {
                work.changes = work.changes.then(&changes);
                work.verdict = check(shop, &work, repair.stage).await?;
            }
            None => dispose(repair.stage).await,
        }
    }
    if let Verdict::Failed(failure) = &work.verdict {
        shop.note(&Trigger::FailedRepair.note());
        let found = unless_failed(shop.call("Find the root cause", diagnosis(&work, failure)).await)?;
        if let Verdict::Failed(failure) = &mut work.verdict {
            failure.diagnosis = found.map(|outcome| outcome.answer);
        }
    }
    Ok(work)
}

/// Runs a shell command at the top of a new stage that holds `seeds`. It sees no secret.
pub async fn run_in_stage(shop: &impl Workshop, command: &str, seeds: Vec<ChangeSet>) -> Result<Captured> {
    let stage = open(shop, seeds, Vec::new()).await?;
    let captured = run(shop, &stage, command).await;
    dispose(Some(stage)).await;
    captured
}

async fn check(shop: &impl Workshop, work: &Work, stage: Option<Stage>) -> Result<Verdict> {
    let config = &shop.caller().config;
    let commands = commands(&config.verify, &work.changes)?;
    if commands.is_empty() {
        dispose(stage).await;
        return Ok(Verdict::Unchecked);
    }
    let stage = match stage {
        Some(stage) if config.verify_secrets.is_empty() => stage,
        unfit => {
            dispose(unfit).await;
            open(shop, all_changes(work), config.verify_secrets.clone()).await?
        }
    };
    let mut verdict = Verdict::Passed;
    for command in commands {
        let captured = shop.watch(&format!("Verify: {command}"), run(shop, &stage, command).boxed()).await?;
        if captured.code != Some(0) {
            verdict = Verdict::Failed(Failure { command: command.to_owned(), captured, diagnosis: None });
            break;
        }
    }
    dispose(Some(stage)).await;
    Ok(verdict)
}

fn commands<'a>(checks: &'a [Verify], changes: &ChangeSet) -> Result<Vec<&'a str>> {
    let mut commands = Vec::new();
    for Verify { glob, command } in checks {
        let globs = stage::PathGlobs::new(&[glob.clone().unwrap_or_else(|| "**".to_owned())])?;
        if changes.paths().any(|path| globs.matches(path.as_str())) && !commands.contains(&command.as_str()) {
            commands.push(command.as_str());
        }
    }
    Ok(commands)
}

async fn open(shop: &impl Workshop, seeds: Vec<ChangeSet>, reveal: Vec<String>) -> Result<Stage> {
    let options = StageOptions { buffers: shop.buffers().await, seeds, reveal, ..StageOptions::default() };
    let caller = shop.caller().clone();
    blocking(move || Stage::open(&caller.config, &caller.root, &options)).await
}

async fn run(shop: &impl Workshop, stage: &Stage, command: &str) -> Result<Captured> {
    let launch = stage.confine(Launch::shell(command, stage.path()));
    let captured = process::capture(launch, shop.caller().config.limits.call, shop.cancel()).await?;
    let output = Redactor::new(&shop.caller().config).clean(stage.fit_to_show(&captured.output)).into_owned();
    Ok(Captured { output, ..captured })
}

fn all_changes(work: &Work) -> Vec<ChangeSet> {
    work.seeds.iter().chain([&work.changes]).cloned().collect()
}

fn repair(work: &Work, failure: &Failure) -> CallRequest {
    let prompt = Prompt {
        purpose:
            "The change that is now in the files fails the project's check. Make it pass, so that the user \
                  gets a change that works."
                .to_owned(),
        task: "Read the output in INPUT, find what in the change causes it, and fix that.".to_owned(),
        mode: Permission::Write,
        expected: "The fixed files, and a sentence on the cause.".to_owned(),
        constraints: "You get one try. Keep the purpose of the change, and weaken no test or check. If the \
                      failure has nothing to do with the change, edit nothing and say so."
            .to_owned(),
        input: evidence(work, failure),
        ..Prompt::default()
    };
    let resume = work.author.iter().map(|author| author.call.clone()).collect();
    CallRequest { permission: Permission::Write, resume, ..request(work, "repair", &prompt) }
}

fn diagnosis(work: &Work, failure: &Failure) -> CallRequest {
    let prompt = Prompt {
        purpose:
            "A change fails the project's check, and one repair did not help. The user must decide whether \
                  to take it, and needs to know why it fails."
                .to_owned(),
        task:
            "Trace the output in INPUT to its root cause. The files have the change in them. Say whether the \
               change, the code as it was before, or the environment is at fault."
                .to_owned(),
        expected: "The cause first, in two sentences; then the evidence, and the fix you would make."
            .to_owned(),
        input: format!(
            "The change was made for this request:\n\n{}\n\n{}",
            fenced("text", &work.task),
            evidence(work, failure)
        ),
        ..Prompt::default()
    };
    CallRequest { rule: Some(Trigger::FailedRepair.rule().to_owned()), ..request(work, "diagnose", &prompt) }
}

fn request(work: &Work, step: &str, prompt: &Prompt) -> CallRequest {
    CallRequest {
        seat: work.author.as_ref().map(|author| author.seat.clone()),
        step: step.to_owned(),
        prompt: prompt.to_string(),
        context: context::Request::none(),
        seeds: all_changes(work),
        ..CallRequest::default()
    }
}

fn evidence(work: &Work, failure: &Failure) -> String {
    let patch = stage::patch(&work.changes);
    let patch = fenced("diff", &patch[..patch.floor_char_boundary(PATCH_BYTES)]);
    let purpose = if work.author.is_none() {
        format!("Its purpose: {}\n\n", one_line(&work.task, 2000))
    } else {
        String::new()
    };
    format!("The change:\n\n{patch}\n\n{purpose}{}", failure.markdown())
}
