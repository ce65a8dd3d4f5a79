//! Has an agent fix a finding, or prove it with a test that moot runs itself.

use anyhow::{Result, bail};

use super::analysis::describe;
use super::prompt::Prompt;
use super::write::{self, Work};
use super::{Inputs, Run, agents, findings, seats};
use crate::call::CallRequest;
use crate::finding::{find_json, refresh, report, with_line_ends_of};
use crate::model::{ChangeSet, Content, FileChange, Finding, Permission, Proof};
use crate::process::{Captured, blocking};
use crate::text::markdown::fenced;
use crate::text::one_line;
use crate::{stage, usage};

const FIX: &str = "Check the finding under INPUT against the code. If it is real, remove its cause with the smallest change that \
    does so; its proposed replacement is only a suggestion. If it is not real, change nothing and say why.";
const PROVE: &str = "1. Write one test that fails because of the defect under INPUT, and that will pass once the defect is fixed.\n\
    2. Put it where this project keeps its tests, in their style, and assert the right behaviour.\n\
    3. Run it if you can, and check that it fails on its assertion and not on a slip of yours.";

/// `moot.fixFinding`.
pub async fn fix(run: &Run, inputs: &Inputs) -> Result<String> {
    let (finding, selection) = findings::resolve(run, inputs).await?;
    let request = fix_request(run, &Inputs { selection, ..inputs.clone() }, &finding)?;
    Ok(write::deliver(run, write::produce(run, "Fix", request).await?).await?.message)
}

/// `moot.proveFinding`. A finding is reproduced only if the test fails without the fix and passes with it.
pub async fn prove(run: &Run, inputs: &Inputs) -> Result<String> {
    if !run.config().shell {
        return Err(usage!(
            "a proof runs a command that an agent names, and the config sets `shell` to false"
        ));
    }
    let (mut finding, selection) = findings::resolve(run, inputs).await?;
    let inputs = Inputs { selection, ..inputs.clone() };
    let (test, command) = write_test(run, &inputs, &finding).await?;
    let shown = one_line(&command, 80);
    let attempt = async |label: &str, changes: &ChangeSet| {
        run.step(&format!("{label}: {shown}"), write::run_in_stage(run, &command, vec![changes.clone()]))
            .await
    };
    let before = attempt("Run the test", &test).await?;
    let mut runs = vec![("Without the fix", before.clone())];
    let outcome = match before.code {
        Some(0) => Err("passes without any fix"),
        None | Some(126 | 127) => Err("could not be run to its end"),
        Some(_) => {
            let both = test.then(&make_fix(run, &inputs, &finding, &test).await?);
            let after = attempt("Run it with the fix", &both).await?;
            runs.push(("With the fix", after.clone()));
            if after.code == Some(0) { Ok(both) } else { Err("fails with the fix too") }
        }
    };
    let result =
        format!("`{shown}` {}", outcome.as_ref().err().unwrap_or(&"fails, and passes once the fix is in"));
    let verdict =
        format!("{} is {}reproduced: {result}.", finding.id, if outcome.is_ok() { "" } else { "not " });
    finding.proof = Some(Proof { command: command.clone(), reproduced: outcome.is_ok(), result });
    findings::record_proof(run, &finding)?;
    run.report(&format!("Proof of {}", finding.id), &proof_report(&finding, &verdict, &test, &runs))?;
    let Ok(both) = outcome else { return Ok(verdict) };
    run.note(&verdict);
    if !run.yes && !run.host.can_ask() {
        run.show_report().await;
    }
    let work = write::verify(
        run,
        Work::new(both, &format!("Fix this, keeping its new test:\n\n{}", describe(&finding))),
    )
    .await?;
    Ok(format!("{verdict} {}", write::deliver(run, work).await?.message))
}

async fn write_test(run: &Run, inputs: &Inputs, finding: &Finding) -> Result<(ChangeSet, String)> {
    let prompt = Prompt {
        purpose: "Show by a test whether a reported defect is real. Your command is run before and after a fix.".to_owned(),
        task: PROVE.to_owned(),
        expected: "The test file. End your reply with one JSON object: {\"command\": \"a shell command, run from the \
            workspace's top, that runs only this test and exits with 0 only if it passes\"}"
            .to_owned(),
        constraints: "Do not fix the defect, and do not change the code under test.".to_owned(),
        ..Prompt::default()
    };
    let work = write::draft(run, "Write a test", request(run, inputs, finding, "prove", prompt)?).await?;
    let answer = work.author.map(|author| author.answer).unwrap_or_default();
    let named = find_json(&answer, |value| {
        value["command"].as_str().is_some_and(|command| !command.trim().is_empty())
    });
    match named
        .filter(|named| !named.cut_off)
        .and_then(|named| Some(named.value["command"].as_str()?.to_owned()))
    {
        Some(command) if !work.changes.is_empty() => Ok((work.changes, command)),
        Some(_) => bail!("the agent wrote no test: {}", one_line(&answer, 300)),
        None => bail!("the agent named no command for its test: {}", one_line(&answer, 300)),
    }
}

/// The finding's own fix if it has one, else an agent's, on top of `test`.
async fn make_fix(run: &Run, inputs: &Inputs, finding: &Finding, test: &ChangeSet) -> Result<ChangeSet> {
    let (buffers, own, seeded) = (run.host.buffers().await, finding.clone(), test.clone());
    if let Some(changes) = blocking(move || own_fix(own, &seeded, &buffers)).await? {
        return Ok(changes);
    }
    let request = CallRequest { seeds: vec![test.clone()], ..fix_request(run, inputs, finding)? };
    let changes = write::draft(run, "Fix", request).await?.changes;
    let faulty = finding.anchor.as_ref().map(|anchor| &anchor.file.rel);
    match changes.paths().find(|path| test.file(path).is_some() && Some(*path) != faulty) {
        Some(path) => bail!("the fix changed the test in {path}, so its passing would prove nothing"),
        None => Ok(changes.clone()),
    }
}

fn own_fix(
    mut finding: Finding,
    test: &ChangeSet,
    buffers: &crate::model::Buffers,
) -> Result<Option<ChangeSet>> {
    let Some((fix, file)) =
        finding.fix.clone().zip(finding.anchor.as_ref().map(|anchor| anchor.file.clone()))
    else {
        return Ok(None);
    };
    let before = match test.file(&file.rel) {
        Some(change) => change.after.clone(),
        None => {
            let saved = stage::on_disk(&file.root, &file.rel)?;
            buffers.get(&file.absolute()).map(|buffer| stage::as_if_saved(saved.as_ref(), buffer)).or(saved)
        }
    };
    let Some((content, mut text)) =
        before.as_ref().and_then(|content| Some((content, content.text()?.to_owned())))
    else {
        return Ok(None);
    };
    let Some(anchor) = refresh(&mut finding, &text).then_some(finding.anchor).flatten() else {
        return Ok(None);
    };
    text.replace_range(anchor.range, &with_line_ends_of(&fix, &anchor.after));
    let after = Some(Content::new(text, content.kind));
    Ok(Some(ChangeSet::new(&file.root, [FileChange::new(file.rel, before, after)])))
}

fn fix_request(run: &Run, inputs: &Inputs, finding: &Finding) -> Result<CallRequest> {
    let role = agents::find(run, inputs.agent.as_deref().unwrap_or(agents::DEFAULT))?.role;
    let prompt = Prompt {
        purpose: format!("Fix this defect: {}", finding.title),
        task: format!("{role}\n\n{FIX}"),
        expected: "The edited files, and a few sentences on what you changed.".to_owned(),
        constraints: "Do not weaken or remove a test.".to_owned(),
        ..Prompt::default()
    };
    request(run, inputs, finding, "fix", prompt)
}

fn request(run: &Run, inputs: &Inputs, finding: &Finding, step: &str, prompt: Prompt) -> Result<CallRequest> {
    inputs.tools.iter().try_for_each(|seat| run.caller.check(seat, Permission::Write))?;
    let verdicts: String = finding
        .verdicts
        .iter()
        .map(|verdict| format!("A reviewer's verdict: {}. {}\n", verdict.stance, verdict.reason))
        .collect();
    let prompt = Prompt {
        mode: Permission::Write,
        context: inputs.context.clone(),
        input: describe(finding) + &verdicts,
        ..prompt
    };
    Ok(CallRequest {
        seat: Some(seats::writer(run.config(), &inputs.tools)?),
        step: step.to_owned(),
        prompt: prompt.to_string(),
        rule: inputs.rule.clone(),
        context: inputs.context_for(&finding.title),
        ..CallRequest::default()
    })
}

fn proof_report(finding: &Finding, verdict: &str, test: &ChangeSet, runs: &[(&str, Captured)]) -> String {
    let run = |(heading, captured): &(&str, Captured)| {
        format!("## {heading}: {}\n\n{}\n\n", captured.ending(), fenced("text", &captured.output))
    };
    let (claim, test, runs) = (
        report::finding_markdown(finding),
        fenced("diff", &stage::patch(test)),
        runs.iter().map(run).collect::<String>(),
    );
    format!("# Proof of {}\n\n**{verdict}**\n\n{claim}\n\n## The test\n\n{test}\n\n{runs}", finding.id)
}
