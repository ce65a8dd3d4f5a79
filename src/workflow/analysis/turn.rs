//! One seat's turn: call it, read the reply, ask once more if that fails, and find its quotes.

use anyhow::Result;

use super::prompts;
use crate::call::CallRequest;
use crate::finding::{Reading, Reply, Sources};
use crate::model::{CallId, Fault, Finding, Seat, Stance};
use crate::process::blocking;
use crate::text::markdown::{inert, nested};
use crate::text::one_line;
use crate::workflow::Run;
use crate::workflow::step::Called;
use crate::workflow::structured::again;

pub struct Spoken {
    pub seat: Seat,
    pub call: CallId,
    /// Its id on the checklist.
    pub step: String,
    pub reading: Reading,
    pub reply: Reply,
}

/// `key` is its entry in the journal.
pub async fn take(run: &Run, key: String, label: &str, request: CallRequest) -> Result<Spoken> {
    // Taken before the call, so that quotes are sought in the text that the model saw.
    let scope = run.scope().await;
    let called = run.call_under(key, label, request.clone()).await?;
    let (reading, mut reply) = match read(&called) {
        // A reply that seems cut off, and yet ends as JSON does, has a slip that hides the rest of it.
        Some((Reading::CutOff, _)) if !called.outcome.cut_off && ends_like_json(&called.outcome.answer) => {
            restate(run, label, &request, &called).await?
        }
        Some(read) => read,
        None => restate(run, label, &request, &called).await?,
    };
    if !reply.claims.is_empty() {
        let state_dir = run.config().dirs.state.clone();
        reply = blocking(move || {
            Sources::new(scope, &request.context, &request.seeds, state_dir).anchor(&mut reply.claims);
            Ok(reply)
        })
        .await?;
    }
    Ok(Spoken { seat: called.outcome.seat, call: called.outcome.id, step: called.step, reading, reply })
}

fn read(called: &Called) -> Option<(Reading, Reply)> {
    let mut reply = Reply::read(&called.outcome.answer)?;
    reply.cut_off |= called.outcome.cut_off;
    Some((if reply.cut_off { Reading::CutOff } else { Reading::Done }, reply))
}

async fn restate(run: &Run, label: &str, request: &CallRequest, first: &Called) -> Result<(Reading, Reply)> {
    let second =
        run.call(&format!("{label} (restate)"), again(request, first, "restate", prompts::restate())).await;
    let second = match second {
        Err(error) if Fault::of(&error) == Fault::Cancelled => return Err(error),
        second => second.ok(),
    };
    if let Some(read) = second.iter().chain([first]).find_map(read) {
        return Ok(read);
    }
    // Or every resume would fail on the same two replies.
    second.iter().chain([first]).try_for_each(|called| run.journal.forget(&called.key))?;
    Ok((Reading::Unparsed, Reply { summary: first.outcome.answer.trim().to_owned(), ..Reply::default() }))
}

fn ends_like_json(answer: &str) -> bool {
    answer
        .trim_end()
        .trim_end_matches('`')
        .trim_end()
        .strip_suffix('}')
        .is_some_and(|rest| rest.trim_end().ends_with(']'))
}

/// The reply in Markdown for the live view, with each claim under the id that it got.
pub fn retell(reply: &Reply, ids: &[String], name: &str, findings: &[Finding]) -> String {
    let verdicts = reply.judgements.iter().filter_map(|judgement| {
        let finding = findings.iter().find(|finding| finding.id == judgement.id)?;
        let verb = match judgement.stance {
            Stance::Refute if finding.was_raised_by(name) => "Withdraws",
            Stance::Refute => "Refutes",
            Stance::Uphold => "Upholds",
            Stance::Unsure => "Is unsure of",
        };
        Some(format!("- **{verb} {}**: {}\n", finding.id, one_line(&judgement.reason, 400)))
    });
    let claims = reply
        .claims
        .iter()
        .zip(ids)
        .map(|(claim, id)| format!("- **{id} {}**: {}\n", claim.severity, claim.title));
    inert(format!("{}\n\n{}", nested(&reply.summary), verdicts.chain(claims).collect::<String>()).trim())
}
