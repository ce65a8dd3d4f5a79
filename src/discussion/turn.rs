//! One seat's turn: call it, read the reply, ask once more if that fails, and find its quotes.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::material::ShownCode;
use super::prompts;
use crate::call::given_to;
use crate::context::{Given, Snapshot, mask_private_keys};
use crate::finding::{Reading, Reply, Sources};
use crate::model::{CallId, Fault, Finding, Seat, Stance};
use crate::run::{CallStep, Called, Run};
use crate::text::markdown::{inert, nested};
use crate::text::one_line;

pub struct SeatReply {
    /// Who really answered.
    pub seat: Seat,
    pub call: CallId,
    /// Its id on the checklist.
    pub line: String,
    pub given: Arc<Given>,
    pub reading: Reading,
    pub reply: Reply,
    /// The code round each claim, if its judges get only a part of what this seat could read.
    pub surroundings: Vec<ShownCode>,
}

pub async fn take(
    run: &Run,
    step: CallStep<'_>,
    snapshot: Arc<Snapshot>,
    with_surroundings: bool,
) -> Result<SeatReply> {
    let called = step.attempt().await?;
    let (reading, mut reply) = match read(&called) {
        Some(reply) if reply.unable.is_some() || reply.flaw().is_none() => {
            (reading_of(&reply), reply)
        }
        first => restate(&step, &called, first).await?,
    };
    if let Some(reason) = reply.unable.as_ref().filter(|_| reply.claims.is_empty()) {
        // Or a resume would replay the refusal.
        step.forget().await?;
        step.again(&called, "restate", String::new())
            .forget()
            .await?;
        bail!(
            "{} could not do the work: {}",
            called.outcome.seat,
            one_line(reason, 400)
        );
    }
    if reply.unable.is_some() {
        reply.judgements.clear();
    }
    let Called { outcome, line } = called;
    run.blocking(move |workspace| {
        if !reply.claims.is_empty() {
            Sources::new(&snapshot, &workspace.config.dirs.state).anchor(&mut reply.claims);
        }
        let (seat, claims) = (&outcome.seat, reply.claims.len());
        let placed = reply.claims.iter().flat_map(|claim| &claim.anchor).count();
        tracing::debug!(%seat, ?reading, claims, placed, "read the reply");
        let anchors = reply.claims.iter().flat_map(|claim| &claim.anchor);
        let surroundings = anchors.filter(|_| with_surroundings).filter_map(|anchor| {
            let text = snapshot.read(&anchor.file).ok()?;
            Some(ShownCode::round(
                anchor,
                &(snapshot.scope()).label(&anchor.file.root, anchor.file.rel.as_str()),
                mask_private_keys(&text).as_deref().unwrap_or(&text),
            ))
        });
        let surroundings = surroundings.collect();
        let given = outcome
            .given
            .unwrap_or_else(|| given_to(workspace, &outcome.seat, &snapshot));
        Ok(SeatReply {
            seat: outcome.seat,
            call: outcome.id,
            line,
            given: Arc::new(given),
            reading,
            reply,
            surroundings,
        })
    })
    .await
}

fn read(called: &Called) -> Option<Reply> {
    let mut reply = Reply::read(&called.outcome.answer)?;
    reply.cut_off |= called.outcome.cut_off;
    Some(reply)
}

fn reading_of(reply: &Reply) -> Reading {
    match reply.flaw() {
        Some(_) => Reading::Partial,
        None if reply.cut_off => Reading::CutOff,
        None => Reading::Done,
    }
}

/// `first` is what could be read of `called`.
async fn restate(
    step: &CallStep<'_>,
    called: &Called,
    first: Option<Reply>,
) -> Result<(Reading, Reply)> {
    let prompt = prompts::restate(first.as_ref().and_then(Reply::flaw));
    let again = step.again(called, "restate", prompt);
    let second = match again.attempt().await {
        Err(error) if Fault::of(&error) == Fault::Cancelled => return Err(error),
        second => second.ok().as_ref().and_then(read),
    };
    let second = second.filter(|second| second.restates(&called.outcome.answer));
    if let Some(reply) = second.or(first) {
        return Ok((reading_of(&reply), reply));
    }
    // Or every resume would fail on the same two replies.
    step.forget().await?;
    again.forget().await?;
    Ok((Reading::Unparsed, Reply::as_prose(&called.outcome.answer)))
}

/// The reply in Markdown for the live view, with each claim under the id that it got.
pub fn retell(reply: &Reply, ids: &[String], name: &str, findings: &[Finding]) -> String {
    let verdicts = reply.judgements.iter().filter_map(|judgement| {
        let finding = findings.iter().find(|finding| finding.id == judgement.id)?;
        let verb = match judgement.stance {
            Stance::Refute if finding.was_raised_by(name) => "Withdraws",
            Stance::Refute if judgement.intended => "Calls intended",
            Stance::Refute => "Refutes",
            Stance::Uphold => "Upholds",
            Stance::Unsure => "Is unsure of",
        };
        Some(format!(
            "- **{verb} {}**: {}\n",
            finding.id,
            one_line(&judgement.reason, 400)
        ))
    });
    let claims = reply
        .claims
        .iter()
        .zip(ids)
        .map(|(claim, id)| format!("- **{id} {}**: {}\n", claim.severity, claim.title));
    inert(
        format!(
            "{}\n\n{}",
            nested(&reply.summary),
            verdicts.chain(claims).collect::<String>()
        )
        .trim(),
    )
}
