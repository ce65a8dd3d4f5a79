//! The words for one finding, the same in a hover, a report and a terminal.

use crate::model::{Anchor, Finding, ReviewState, Stance, Status, Verdict};
use crate::text::markdown::{fenced, nested};
use crate::text::one_line;

/// "disputed: raised by codex; refuted by claude".
pub fn attribution(finding: &Finding) -> String {
    let (withdrew, refuted) = finding
        .seats_that(Stance::Refute)
        .into_iter()
        .partition(|seat| finding.was_raised_by(seat));
    let calls_it_intended = |seat: &&str| {
        finding
            .last_words()
            .any(|it| it.seat == *seat && it.intended)
    };
    let (intended, refuted) = Vec::into_iter(refuted).partition(calls_it_intended);
    let groups = [
        (
            "raised",
            finding.raised_by.iter().map(String::as_str).collect(),
        ),
        ("upheld", finding.upholders()),
        ("refuted", refuted),
        ("called intended", intended),
        ("withdrawn", withdrew),
    ];
    let parts = groups.iter().filter(|(_, seats)| !seats.is_empty());
    let mut parts: Vec<_> = parts
        .map(|(verb, seats)| format!("{verb} by {}", seats.join(", ")))
        .collect();
    let status = if finding.dismissed {
        "dismissed"
    } else {
        finding.status().as_str()
    };
    let is_open = finding.state == Some(ReviewState::Open) && finding.stands();
    parts.extend(
        finding
            .claimed_severity
            .map(|claimed| format!("first called {claimed}")),
    );
    parts.extend(
        finding
            .is_preexisting()
            .then(|| "there before the change".to_owned()),
    );
    parts.extend(is_open.then(|| "open since an earlier review".to_owned()));
    format!("{status}: {}", parts.join("; "))
}

/// `src/a.rs:12`, or why there is no such place.
pub fn location(finding: &Finding) -> String {
    let file = finding
        .claimed_file
        .as_deref()
        .map(|file| one_line(file, 120));
    match (&finding.anchor, &finding.quote, file) {
        (Some(anchor), _, _) => {
            let tree = finding
                .tree
                .as_ref()
                .map(|tree| format!(" in {tree:.12}"))
                .unwrap_or_default();
            format!(
                "{}:{}{tree}",
                finding.path_of(&anchor.file),
                anchor.start.line
            )
        }
        (None, Some(_), Some(file)) => format!("its quote could not be placed in {file}"),
        (None, Some(_), None) => "its quote could not be placed".to_owned(),
        (None, None, Some(file)) => format!("{file}, with no quote"),
        (None, None, None) => "no place in the code".to_owned(),
    }
}

/// "Fixed: Skips the first item (cart.py)".
pub fn as_fixed(finding: &Finding) -> String {
    let file = finding
        .anchor
        .as_ref()
        .map(|anchor| format!(" ({})", finding.path_of(&anchor.file)))
        .unwrap_or_default();
    one_line(&format!("Fixed: {}{file}", finding.title), 400)
}

/// The claim, each verdict, the proof and the fix, in Markdown that has yet to be made inert.
pub fn exchange(finding: &Finding) -> String {
    let author = finding.raised_by.first().map_or("", String::as_str);
    let confidence = finding
        .confidence
        .map(|level| format!(" ({level} confidence)"))
        .unwrap_or_default();
    let said = |lead: String, words: &str| match nested(words) {
        words if words.is_empty() => lead,
        words if words.contains('\n') => format!("{lead}:\n\n{words}"),
        words => format!("{lead}: {words}"),
    };
    let mut parts = vec![said(
        format!("**{author}** raised it{confidence}"),
        &finding.detail,
    )];
    parts.extend(finding.other_wordings.iter().map(|other| {
        said(
            format!("**{}** put it so", other.seat),
            &format!("{}. {}", other.title, other.detail),
        )
    }));
    parts.extend(
        finding
            .verdicts
            .iter()
            .map(|v| said(format!("**{}** {}", v.seat, verb(finding, v)), &v.reason)),
    );
    parts.extend(
        finding
            .proof
            .iter()
            .map(|proof| said("**moot** ran a test".to_owned(), &proof.result)),
    );
    parts.extend(
        finding
            .dismissal_reason
            .iter()
            .map(|it| said("**You** dismissed it".to_owned(), it)),
    );
    let diff = |(anchor, fix): (&Anchor, &str)| {
        let (before, after) = anchor.rest_of_its_lines();
        let signed = |sign: char, text: &str| {
            let whole = format!("{before}{text}{after}");
            String::from_iter(whole.lines().map(|line| format!("{sign}{line}\n")))
        };
        fenced("diff", &(signed('-', &anchor.text) + &signed('+', fix)))
    };
    if finding.status() != Status::Refuted {
        parts.extend(finding.edits().map(diff));
    }
    parts.join("\n\n")
}

/// "upholds it, as low".
pub(super) fn verb(finding: &Finding, verdict: &Verdict) -> String {
    let verb = match (verdict.stance, finding.was_raised_by(&verdict.seat)) {
        (Stance::Uphold, true) => "stands by it",
        (Stance::Uphold, false) => "upholds it",
        (Stance::Refute, true) if verdict.intended => "withdraws it as intended",
        (Stance::Refute, false) if verdict.intended => "calls it intended",
        (Stance::Refute, true) => "withdraws it",
        (Stance::Refute, false) => "refutes it",
        (Stance::Unsure, _) => "is unsure",
    };
    let severity = verdict
        .severity
        .filter(|it| *it != finding.severity_as_raised());
    let severity = severity.map(|it| format!(", as {it}")).unwrap_or_default();
    let age = if verdict.preexisting {
        ", and says it was there before"
    } else {
        ""
    };
    format!("{verb}{severity}{age}")
}
