//! SARIF 2.1.0, for code scanning services. It holds the findings that stand.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::context::{Coverage, CoverageState};
use crate::finding::{Analysis, attribution, exchange, location, with_line_ends_of};
use crate::model::{Anchor, Finding, RelPath, ReviewState, Severity};
use crate::text::markdown::inert;
use crate::text::plain;

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn sarif(analysis: &Analysis) -> Value {
    let rules = Severity::ALL.iter().map(|severity| {
        json!({
            "id": format!("moot/{severity}"),
            "shortDescription": { "text": format!("A finding of {severity} severity") },
            "defaultConfiguration": { "level": level(*severity) },
        })
    });
    let gaps = analysis
        .warnings()
        .into_iter()
        .map(|gap| json!({ "level": "warning", "message": { "text": without_links(&gap) } }));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "moot", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>() } },
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": analysis.failure.is_none(),
                "toolExecutionNotifications": gaps.collect::<Vec<_>>(),
            }],
            "results": analysis.findings.iter().filter(|finding| finding.stands()).map(|it| result(it, &analysis.coverage)).collect::<Vec<_>>(),
            "properties": {
                "run": analysis.run, "mode": analysis.mode, "riskScore": analysis.risk(),
                "complete": analysis.is_complete(), "coverage": analysis.coverage,
            },
        }],
    })
}

fn result(finding: &Finding, coverage: &Coverage) -> Value {
    let (title, mut attribution) = (&finding.title, attribution(finding));
    if finding.anchor.is_none() {
        attribution += &format!("; {}", location(finding));
    }
    let mut result = json!({
        "ruleId": format!("moot/{}", finding.severity),
        "level": level(finding.severity),
        "message": {
            "text": without_links(format!("{title} ({attribution})\n\n{}", finding.detail).trim_end()),
            "markdown": inert(&format!("**{title}** ({attribution})\n\n{}", exchange(finding))),
        },
        "properties": { "id": finding.id, "status": finding.status(), "raisedBy": finding.raised_by },
    });
    if let Some(state) = finding.state {
        result["baselineState"] = if state == ReviewState::New {
            "new"
        } else {
            "unchanged"
        }
        .into();
    }
    let region = |anchor: &Anchor| {
        json!({
            "startLine": anchor.start.line, "startColumn": anchor.start.column,
            "endLine": anchor.end.line, "endColumn": anchor.end.column,
            "snippet": { "text": anchor.text },
        })
    };
    let (path, place) = match &finding.anchor {
        Some(anchor) => (finding.path_of(&anchor.file), region(anchor)),
        None => (
            stand_in(finding.claimed_file.as_deref(), coverage).into(),
            json!({ "startLine": 1 }),
        ),
    };
    let uri = utf8_percent_encode(&path, ESCAPED_IN_PATHS).to_string();
    let artifact = json!({ "uri": uri, "uriBaseId": "%SRCROOT%" });
    result["locations"] =
        json!([{ "physicalLocation": { "artifactLocation": artifact, "region": place } }]);
    let replacement = |(anchor, text): (&Anchor, &str)| json!({ "deletedRegion": region(anchor), "insertedContent": { "text": with_line_ends_of(text, &anchor.after) } });
    let replacements = Vec::from_iter(finding.edits().map(replacement));
    if !replacements.is_empty() {
        result["fixes"] = json!([{ "artifactChanges": [{ "artifactLocation": artifact, "replacements": replacements }] }]);
    }
    result
}

/// GitHub refuses a result with no location. So one without a place stands at the top of the file
/// that it names, or of another that was reviewed.
pub(super) fn stand_in<'a>(claimed_file: Option<&str>, coverage: &'a Coverage) -> &'a str {
    let files = coverage
        .entries()
        .iter()
        .filter(|it| RelPath::new(&it.file).is_some());
    let nearest = files.min_by_key(|it| {
        (
            Some(&*it.file) != claimed_file,
            it.state != CoverageState::Reviewed,
        )
    });
    nearest.map_or(".", |entry| &entry.file)
}

/// In SARIF's plain text, brackets make a link.
fn without_links(text: &str) -> String {
    plain(text).replace('[', "\\[").replace(']', "\\]")
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical => "error",
        Severity::High => "warning",
        Severity::Medium | Severity::Low => "note",
    }
}
