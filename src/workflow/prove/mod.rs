//! `moot findings prove`: has an agent write a test for a finding, which moot runs itself.

mod fairness;

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use super::finding::AboutFinding;
use super::fix::{deliver_fix, fix_call, write_call};
use crate::call::CallRequest;
use crate::delivery::{Delivered, Work, draft, run_in_stage, verify};
use crate::discussion::describe;
use crate::finding::{content_with_fix, find_json, report, store};
use crate::model::{
    Anchor, Buffers, ChangeSet, FileChange, Finding, Proof, ProofOutcome, Seat, Stance, Verdict,
};
use crate::process::{Captured, blocking};
use crate::run::{Failure, Report, Run};
use crate::task::{Prompt, seats};
use crate::text::markdown::fenced;
use crate::text::one_line;
use crate::{stage, usage};

const PROVE: &str = "1. Write one test that fails because of the defect under INPUT, and that will pass once the defect is fixed.\n\
    2. Put it where this project keeps its tests, in their style, and assert the right behaviour.\n\
    3. Run it if you can, and check that it fails on its assertion and not on a slip of yours.\n\
    4. If the defect is not real, hand in the test that passes, and say \"real\": false. If no test can show it, write none and say why.";

pub struct Proved {
    pub message: String,
    /// With its proof.
    pub finding: Box<Finding>,
    /// Unless it has been shown.
    pub report: Option<Report>,
}

/// The agent's test, and what it says of it.
struct Test {
    changes: ChangeSet,
    command: String,
    author: Seat,
    /// Whether the agent holds the defect to be real, if it said.
    is_real: Option<bool>,
}

enum End {
    /// With the test and the fix.
    Reproduced(ChangeSet),
    NotReal,
    /// Why, in words that go on from the command.
    Untested(&'static str),
}

/// A finding is reproduced only if the test fails without the fix, and the same test passes with it.
pub async fn prove(run: &Run, request: &AboutFinding) -> Result<Proved, Failure<Proved>> {
    if !run.config().shell {
        return Err(usage!(
            "a proof runs a command that an agent names, and the config sets `shell` to false"
        )
        .into());
    }
    let (mut finding, request) = request.resolve(run).await?;
    let test = match write_test(run, &request, &finding).await? {
        Ok(test) => test,
        Err(why) => return Err(untested(run, finding, String::new(), why).await),
    };
    let mut runs = Vec::new();
    let end = match try_out(run, &request, &finding, &test, &mut runs).await? {
        Ok(end) => end,
        Err(why) => return Err(untested(run, finding, test.command, why).await),
    };
    let (outcome, how) = match &end {
        End::Reproduced(_) => (
            ProofOutcome::Reproduced,
            "fails, and passes once the fix is in",
        ),
        End::NotReal => (ProofOutcome::NotReal, "passes without any fix"),
        End::Untested(why) => (ProofOutcome::Untested, *why),
    };
    let result = format!("`{}` {how}", one_line(&test.command, 80));
    if outcome == ProofOutcome::NotReal {
        let speaker = seats::speaker(
            run.workspace(),
            &[test.author.tool.as_str().into()],
            0,
            &test.author,
        );
        let reason = format!("It wrote a test for this, and {result}.");
        finding
            .verdicts
            .push(Verdict::new(&speaker, Stance::Refute, reason));
    }
    let mut proved = record(run, finding, test.command, outcome, result).await?;
    let report = Report::new(
        format!("Proof of {}", proved.finding.id),
        proof_report(&proved.finding, &proved.message, &test.changes, &runs),
    );
    proved.report = Some(report.clone());
    let End::Reproduced(both) = end else {
        return Ok(proved);
    };
    run.note(&proved.message);
    run.save_report(report).await?;
    let task = format!(
        "Fix this, keeping its new test:\n\n{}",
        describe(&proved.finding)
    );
    match offer(run, Work::new(both, &task), &mut proved).await {
        Ok(delivered) => Ok(Proved {
            message: format!("{} {}", proved.message, delivered.message),
            ..proved
        }),
        Err(error) => Err(Failure::with(error, proved)),
    }
}

/// Runs the test without the fix and with it. The inner error says how the test or the fix cheats.
async fn try_out(
    run: &Run,
    request: &AboutFinding,
    finding: &Finding,
    test: &Test,
    runs: &mut Vec<(&'static str, Captured)>,
) -> Result<Result<End, String>> {
    if let Some(why) = fairness::fault_of_the_test(finding, &test.changes) {
        return Ok(Err(why));
    }
    let shown = one_line(&test.command, 80);
    let attempt = async |label: &str, changes: &ChangeSet| {
        let work = run_in_stage(run, &test.command, vec![changes.clone()]);
        run.step(&format!("{label}: {shown}"), work).await
    };
    let before = attempt("Run the test", &test.changes).await?;
    runs.push(("Without the fix", before.clone()));
    match before.code {
        Some(0) if fairness::ran_no_test(&before.output) => {
            return Ok(Ok(End::Untested("runs no test")));
        }
        Some(0) if test.is_real == Some(true) => {
            return Ok(Ok(End::Untested(
                "passes, though the agent meant it to fail",
            )));
        }
        Some(0) if fairness::shows_a_failure(&before.output) => {
            return Ok(Ok(End::Untested("prints a failure, but exits with 0")));
        }
        Some(0) => return Ok(Ok(End::NotReal)),
        Some(_) if fairness::lacked_a_name(&before.output, finding) => {
            return Ok(Ok(End::Untested(
                "fails on a name that the code does not have",
            )));
        }
        None | Some(126 | 127) => return Ok(Ok(End::Untested("could not be run to its end"))),
        Some(_) => {}
    }
    let fix = make_fix(run, request, finding, &test.changes).await?;
    if fix.is_empty() {
        return Ok(Ok(End::Untested("fails, and the agent made no fix")));
    }
    if let Some(why) = fairness::fault_of_the_fix(finding, &test.changes, &test.command, &fix) {
        return Ok(Err(why));
    }
    let both = test.changes.then(&fix);
    let after = attempt("Run it with the fix", &both).await?;
    runs.push(("With the fix", after.clone()));
    if after.code != Some(0) {
        return Ok(Ok(End::Untested("fails with the fix too")));
    }
    if fairness::ran_no_test(&after.output) {
        return Ok(Ok(End::Untested("runs no test once the fix is in")));
    }
    if let Some(rest) =
        fairness::beside_the_faulty_code(finding, &test.changes, &test.command, &fix)
    {
        let control = attempt("Run it with a part of the fix", &test.changes.then(&rest)).await?;
        runs.push((
            "With only the edits outside the faulty code",
            control.clone(),
        ));
        if control.code == Some(0) {
            return Ok(Ok(End::Untested(
                "passes by an edit beside the test, with the faulty code as it was",
            )));
        }
    }
    Ok(Ok(End::Reproduced(both)))
}

async fn record(
    run: &Run,
    mut finding: Finding,
    command: String,
    outcome: ProofOutcome,
    result: String,
) -> Result<Proved> {
    let verdict = match outcome {
        ProofOutcome::Reproduced => "is reproduced",
        ProofOutcome::NotReal => "is not reproduced, and the test says that it is not real",
        ProofOutcome::Untested => "is not reproduced, since it could not be tested",
    };
    let message = format!(
        "{} {verdict}: {}.",
        finding.id,
        result.trim_end_matches('.')
    );
    finding.proof = Some(Proof {
        command,
        reproduced: outcome == ProofOutcome::Reproduced,
        outcome: Some(outcome),
        result,
    });
    let proved = finding.clone();
    run.blocking(move |workspace| store::record_proof(workspace, &proved))
        .await?;
    run.announce_findings().await?;
    Ok(Proved {
        message,
        finding: Box::new(finding),
        report: None,
    })
}

/// The end of a proof in which the agent did not do as it was asked.
async fn untested(run: &Run, finding: Finding, command: String, why: String) -> Failure<Proved> {
    match record(run, finding, command, ProofOutcome::Untested, why).await {
        Ok(proved) => Failure::with(anyhow!("{}", proved.message), proved),
        Err(error) => error.into(),
    }
}

async fn offer(run: &Run, work: Work, proved: &mut Proved) -> Result<Delivered> {
    let work = verify(run, work).await?;
    // The failure is about to take the report's place.
    if let Some(report) = proved.report.take_if(|_| work.failed_its_check()) {
        run.show(report).await?;
    }
    deliver_fix(run, &proved.finding, work).await
}

/// The inner error says why there is no test.
async fn write_test(
    run: &Run,
    request: &AboutFinding,
    finding: &Finding,
) -> Result<Result<Test, String>> {
    let prompt = Prompt {
        purpose: "Show by a test whether a reported defect is real. Your command is run before and after a fix.".to_owned(),
        task: PROVE.to_owned(),
        expected: "The test file. End your reply with one JSON object: {\"command\": \"a shell command, run from the \
            workspace's top, that runs only this test and exits with 0 only if it passes\", \"real\": true}"
            .to_owned(),
        constraints: "Do not fix the defect, and do not change the code under test.".to_owned(),
        ..Prompt::default()
    };
    let work = draft(
        run,
        "Write a test",
        write_call(run, &request.assignment, finding, "prove", prompt)?,
    )
    .await?;
    let author = work.author.context("the test has no author")?;
    let is_a_command = |value: &Value| {
        value["command"]
            .as_str()
            .is_some_and(|it| !it.trim().is_empty())
    };
    let named = find_json(&author.answer, is_a_command).map_or(Value::Null, |it| it.value);
    let answer = one_line(&author.answer, 300);
    Ok(match named["command"].as_str() {
        _ if work.changes.is_empty() => Err(format!("the agent wrote no test: {answer}")),
        None => Err(format!("the agent named no command for its test: {answer}")),
        Some(command) => Ok(Test {
            changes: work.changes,
            command: command.to_owned(),
            author: author.seat,
            is_real: named["real"]
                .as_bool()
                .or_else(|| named["real"].as_str()?.parse().ok()),
        }),
    })
}

/// The finding's own fix if it has one, else an agent's, on top of `test`.
async fn make_fix(
    run: &Run,
    request: &AboutFinding,
    finding: &Finding,
    test: &ChangeSet,
) -> Result<ChangeSet> {
    let (buffers, own, seeded) = (run.host().buffers().await, finding.clone(), test.clone());
    if let Some(changes) = blocking(move || own_fix(&own, &seeded, &buffers)).await? {
        return Ok(changes);
    }
    let call = CallRequest {
        seeds: vec![test.clone()],
        ..fix_call(run, request, finding).await?
    };
    Ok(draft(run, "Fix", call).await?.changes)
}

fn own_fix(finding: &Finding, test: &ChangeSet, buffers: &Buffers) -> Result<Option<ChangeSet>> {
    let Some((Anchor { file, .. }, _)) = finding.edits().next() else {
        return Ok(None);
    };
    let before = match test.file(&file.rel) {
        Some(change) => change.after.clone(),
        None => {
            let saved = stage::on_disk(&file.root, &file.rel)?;
            buffers
                .get(&file.absolute())
                .map(|buffer| stage::as_if_saved(saved.as_ref(), buffer))
                .or(saved)
        }
    };
    let after = before
        .as_ref()
        .and_then(|it| content_with_fix(finding, it).ok());
    let change = after.map(|after| FileChange::new(file.rel.clone(), before, Some(after)));
    Ok(change.map(|change| ChangeSet::new(&file.root, [change])))
}

fn proof_report(
    finding: &Finding,
    verdict: &str,
    test: &ChangeSet,
    runs: &[(&str, Captured)],
) -> String {
    let run = |(heading, captured): &(&str, Captured)| {
        format!(
            "## {heading}: {}\n\n{}\n\n",
            captured.ending(),
            fenced("text", &captured.output)
        )
    };
    let (claim, test, runs) = (
        report::finding_markdown(finding),
        fenced("diff", &stage::patch(test)),
        runs.iter().map(run).collect::<String>(),
    );
    format!(
        "# Proof of {}\n\n**{verdict}**\n\n{claim}\n\n## The test\n\n{test}\n\n{runs}",
        finding.id
    )
}
