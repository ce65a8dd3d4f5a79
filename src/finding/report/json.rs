use serde::Serialize;
use serde_json::{Value, json};

use crate::context::Coverage;
use crate::finding::{Analysis, with_line_ends_of};
use crate::model::{Anchor, Finding};

/// The coverage may have an entry for each file of a large tree, so it is not copied into a `Value`.
#[derive(Serialize)]
struct WithCoverage<'a> {
    #[serde(flatten)]
    rest: Value,
    coverage: &'a Coverage,
}

pub fn json(analysis: &Analysis) -> impl Serialize {
    let calls = analysis.turns.iter().map(|turn| {
        json!({
            "id": turn.call, "tool": turn.seat.tool, "model": turn.seat.model, "seat": turn.name,
            "answeredBy": turn.call.as_ref().map(|_| &turn.speaker),
            "step": turn.act.step(), "status": turn.reading, "text": turn.text,
        })
    });
    let rest = json!({
        "version": 1,
        "run": analysis.run,
        "mode": analysis.mode,
        "summary": format!("{}\n\n{}", analysis.headline(), analysis.conclusion()).trim_end(),
        "riskScore": analysis.risk(),
        "confidence": analysis.confidence(),
        "complete": analysis.is_complete(),
        "error": analysis.failure,
        "warnings": analysis.warnings(),
        "notes": analysis.notes,
        "calls": calls.collect::<Vec<_>>(),
        "findings": analysis.findings.iter().map(finding_json).collect::<Vec<_>>(),
        "fixed": analysis.fixed.iter().map(finding_json).collect::<Vec<_>>(),
    });
    WithCoverage {
        rest,
        coverage: &analysis.coverage,
    }
}

pub fn finding_json(finding: &Finding) -> Value {
    let anchor = finding.anchor.as_ref();
    let range = |anchor: &Anchor| json!({ "start": anchor.start, "end": anchor.end });
    let edits = finding.edits().map(|(anchor, text)| {
        json!({ "range": range(anchor), "quote": anchor.text, "text": with_line_ends_of(text, &anchor.after) })
    });
    let edits = Vec::from_iter(edits);
    // A reader that knows only `fix` must not apply half of one.
    let fix = edits
        .first()
        .filter(|_| edits.len() == 1)
        .map(|edit| &edit["text"]);
    json!({
        "id": finding.id,
        "key": finding.key(),
        "severity": finding.severity,
        "claimedSeverity": finding.severity_as_raised(),
        "status": finding.status(),
        "preexisting": finding.is_preexisting(),
        "title": finding.title,
        "detail": finding.detail,
        "confidence": finding.confidence,
        "file": anchor.map(|anchor| finding.path_of(&anchor.file)).or(finding.claimed_file.as_deref().map(Into::into)),
        "range": anchor.map(range),
        "quote": anchor.map(|anchor| &anchor.text).or(finding.quote.as_ref()),
        "fix": fix,
        "edits": edits,
        "raisedBy": finding.raised_by,
        "otherWordings": finding.other_wordings,
        "verdicts": finding.verdicts,
        "proof": finding.proof,
        "dismissed": finding.dismissed,
        "dismissalReason": finding.dismissal_reason,
        "state": finding.state,
        "tree": finding.tree,
    })
}
