//! Reads off a trial's review who raised what, and at what cost.

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::judge;
use crate::context::CoverageState;
use crate::eval::{Bug, Observed, Raised, Span, Spending, Spent, Trial};
use crate::finding::{Act, Analysis};
use crate::history::CallRecord;
use crate::model::{Anchor, Finding, Permission, Seat, Usage};
use crate::run::Run;

/// Fails unless every seat read all of the commit. What was not read must not count as not found.
/// The inner error says why no review of this commit could be measured, however often it were tried.
pub fn findings(
    analysis: &Analysis,
    trial: &Trial,
    seats: &[Seat],
) -> Result<Result<Observed, String>> {
    if let Some(warning) = analysis.warnings().first() {
        bail!("{warning}");
    }
    let mut unread = analysis.coverage.in_state(CoverageState::Skipped);
    let lies_in = |bug: &Bug, file: &str| bug.lines.iter().all(|it| it.file.as_str() == file);
    if let Some(entry) = unread.find(|it| trial.bugs.iter().any(|bug| lies_in(bug, &it.file))) {
        return Ok(Err(format!(
            "no seat was shown the bug: {} {}",
            entry.file, entry.reason
        )));
    }
    if analysis.turns.is_empty() {
        return Ok(Err("the commit has nothing that a review reads".to_owned()));
    }
    let alone = |seat: &Seat| {
        let turns = analysis.turns.iter();
        let own = turns.filter(|it| it.act == Act::Analyze && it.speaker == seat.to_string());
        let claims = own.flat_map(|turn| &turn.claims);
        Vec::from_iter(claims.map(|it| raised(&it.title, &it.detail, it.anchor.as_ref())))
    };
    let findings = analysis
        .in_reviewed_tree
        .as_ref()
        .unwrap_or(&analysis.findings);
    let judged = |stands: bool| {
        let of = |it: &Finding| Raised {
            merged_places: merged_places(analysis, it),
            ..raised(&it.title, &it.detail, it.anchor.as_ref())
        };
        Vec::from_iter(findings.iter().filter(|it| it.stands() == stands).map(of))
    };
    Ok(Ok(Observed {
        alone: seats.iter().map(alone).collect(),
        standing: judged(true),
        removed: judged(false),
        spending: Spending::default(),
    }))
}

/// Where its authors' claims lay that have its words and are near it.
fn merged_places(analysis: &Analysis, finding: &Finding) -> Vec<Span> {
    const NEAR_LINES: usize = 10;
    let is_near = |it: &&Anchor| {
        let mut own = finding.anchor.iter();
        own.any(|own| own.file == it.file && own.start.line.abs_diff(it.start.line) <= NEAR_LINES)
    };
    let has_words = |title: &String| {
        *title == finding.title || finding.other_wordings.iter().any(|it| it.title == *title)
    };
    let is_shared = finding.raised_by.len() > 1;
    let turns = analysis.turns.iter();
    let turns = turns.filter(|it| is_shared && finding.was_raised_by(&it.speaker));
    let claims = turns
        .flat_map(|it| &it.claims)
        .filter(|it| has_words(&it.title));
    claims
        .flat_map(|it| &it.anchor)
        .filter(is_near)
        .map(place)
        .collect()
}

fn place(
    Anchor {
        file, start, text, ..
    }: &Anchor,
) -> Span {
    let lines = text.trim_end().matches('\n').count();
    Span::new(file.rel.clone(), start.line, start.line + lines)
}

fn raised(title: &str, detail: &str, anchor: Option<&Anchor>) -> Raised {
    Raised {
        title: title.to_owned(),
        detail: detail.to_owned(),
        place: anchor.map(place),
        merged_places: Vec::new(),
        bugs: Vec::new(),
    }
}

/// From the history, which also has the calls that failed and those before a resume.
pub async fn spending(run: &Run, seats: &[Seat]) -> Result<Spending> {
    let calls = run.blocking(|it| it.history.calls_in(&it.root)).await?;
    // A request to restate a reply belongs to the step that it continues.
    let is_in = |call: &CallRecord, step: &str| {
        let continued = calls.iter().filter(|it| call.resumes.contains(&it.id));
        continued.chain([call]).any(|it| it.step == step)
    };
    let first_looks = calls.iter().filter(|it| is_in(it, Act::Analyze.step()));
    let alone = |seat: &Seat| {
        let Seat { tool, model } = run.workspace().resolve(seat, Permission::Analysis)?;
        // The record has the model that the tool says it used, where moot asked for none.
        let is_alone = seats.iter().filter(|it| it.tool == tool).count() == 1;
        let own = first_looks
            .clone()
            .filter(|it| it.tool == tool && (is_alone || it.model == model));
        Ok(spent(own))
    };
    Ok(Spending {
        alone: seats.iter().map(alone).collect::<Result<_>>()?,
        union: spent(first_looks.clone()),
        panel: spent(calls.iter().filter(|it| !is_in(it, judge::STEP))),
        judge: spent(calls.iter().filter(|it| is_in(it, judge::STEP))),
    })
}

/// `calls` are in the order in which they began.
fn spent<'a>(calls: impl Iterator<Item = &'a CallRecord>) -> Spent {
    let (mut count, mut usage, mut seconds, mut until) = (0, Usage::default(), 0.0, Timestamp::MIN);
    for call in calls {
        let (start, end) = (
            call.started_at.max(until),
            call.ended_at.unwrap_or(call.started_at),
        );
        seconds += end.duration_since(start).as_secs_f64().max(0.0);
        until = until.max(end);
        usage += call.usage;
        count += 1;
    }
    Spent {
        calls: count,
        usage,
        seconds,
    }
}
