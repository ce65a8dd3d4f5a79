//! The formats in which other programs put findings on lines: reviewdog's, GitLab's and GitHub's.
//!
//! None of them has a place for "incomplete", so each gap is an entry of its own.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::{Value, json};

use super::sarif::stand_in;
use crate::finding::{Analysis, attribution, location, with_line_ends_of};
use crate::model::{Anchor, Finding, Point, Severity, digest};
use crate::text::markdown::for_a_forge;
use crate::text::{one_line, plain};

struct Entry<'a> {
    /// `None` for a gap.
    finding: Option<&'a Finding>,
    anchor: Option<&'a Anchor>,
    path: Cow<'a, str>,
    severity: Severity,
    rule: String,
    title: String,
    detail: String,
}

fn entries(analysis: &Analysis) -> Vec<Entry<'_>> {
    let coverage = &analysis.coverage;
    let gaps = analysis.warnings().into_iter().map(|gap| Entry {
        finding: None,
        anchor: None,
        path: stand_in(None, coverage).into(),
        severity: Severity::High,
        rule: "moot/incomplete".to_owned(),
        title: "The review is incomplete".to_owned(),
        detail: gap,
    });
    let findings = analysis.standing_as_reviewed().map(|finding| {
        let (anchor, mut said) = (finding.anchor.as_ref(), attribution(finding));
        if anchor.is_none() {
            said += &format!("; {}", location(finding));
        }
        Entry {
            finding: Some(finding),
            anchor,
            path: anchor.map_or_else(
                || stand_in(finding.claimed_file.as_deref(), coverage).into(),
                |anchor| finding.path_of(&anchor.file),
            ),
            severity: finding.severity,
            rule: format!("moot/{}", finding.severity),
            title: one_line(&finding.title, 400),
            detail: format!("{}\n\n({said})", finding.detail).trim().to_owned(),
        }
    });
    gaps.chain(findings).collect()
}

impl Entry<'_> {
    /// The first and the last.
    fn lines(&self) -> (usize, usize) {
        self.anchor
            .map_or((1, 1), |it| (it.start.line, it.end.line))
    }

    fn level<'a>(&self, [grave, medium, low]: [&'a str; 3]) -> &'a str {
        match self.severity {
            Severity::Critical | Severity::High => grave,
            Severity::Medium => medium,
            Severity::Low => low,
        }
    }
}

/// reviewdog posts each message as a comment.
pub fn rdjson(analysis: &Analysis) -> Value {
    let diagnostic = |entry: &Entry<'_>| {
        let range = entry.anchor.and_then(range_in_bytes).unwrap_or_else(|| {
            let (start, end) = entry.lines();
            json!({ "start": { "line": start }, "end": { "line": end } })
        });
        let suggestion = |(anchor, text): (&Anchor, &str)| {
            Some(
                json!({ "range": range_in_bytes(anchor)?, "text": with_line_ends_of(text, &anchor.after) }),
            )
        };
        // To reviewdog, several suggestions are alternatives.
        let whole_fix = entry.finding.filter(|it| it.further_edits.is_empty());
        let suggestion = whole_fix.and_then(|it| suggestion(it.edits().next()?));
        json!({
            "message": for_a_forge(&format!("{}\n\n{}", entry.title, entry.detail)),
            "location": { "path": entry.path, "range": range },
            "severity": entry.level(["ERROR", "WARNING", "INFO"]),
            "code": { "value": entry.rule },
            "suggestions": Vec::from_iter(suggestion),
        })
    };
    let diagnostics = Vec::from_iter(entries(analysis).iter().map(diagnostic));
    json!({ "source": { "name": "moot" }, "diagnostics": diagnostics })
}

/// `None` on a line so long that the anchor lacks its start.
fn range_in_bytes(anchor: &Anchor) -> Option<Value> {
    let (head, _) = anchor.rest_of_its_lines();
    let through = format!("{head}{}", anchor.text);
    let point = |at: Point, before: &str| json!({ "line": at.line, "column": before.len() + 1 });
    let last = through.rsplit('\n').next().unwrap_or_default();
    (head.chars().count() + 1 == anchor.start.column)
        .then(|| json!({ "start": point(anchor.start, head), "end": point(anchor.end, last) }))
}

/// GitLab's Code Quality report.
pub fn code_quality(analysis: &Analysis) -> Value {
    let mut seen = HashMap::<String, usize>::new();
    let issue = |entry: &Entry<'_>| {
        // GitLab compares reports by it, so it has no line number. It shows only one of two alike.
        let quote = entry.anchor.map_or("", |anchor| &anchor.text);
        let name = format!("{}\0{quote}\0{}", entry.path, entry.title);
        let copy = seen.entry(name.clone()).or_default();
        *copy += 1;
        let (begin, end) = entry.lines();
        json!({
            "description": one_line(&format!("{}: {}", entry.title, entry.detail), 2000),
            "check_name": entry.rule,
            "fingerprint": digest(format!("{name}\0{copy}").as_bytes()),
            "severity": match entry.severity {
                Severity::Critical => "blocker",
                Severity::High => "critical",
                Severity::Medium => "major",
                Severity::Low => "minor",
            },
            "location": { "path": entry.path, "lines": { "begin": begin, "end": end } },
        })
    };
    entries(analysis).iter().map(issue).collect()
}

/// The workflow commands of GitHub Actions, one on each line.
pub fn github_annotations(analysis: &Analysis) -> String {
    let data = |text: &str| plain(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |entry: &Entry<'_>| {
        let place = entry.anchor.map(|_| {
            let (line, end) = entry.lines();
            format!("file={},line={line},endLine={end},", property(&entry.path))
        });
        format!(
            "::{} {}title={}::{}\n",
            entry.level(["error", "warning", "notice"]),
            place.unwrap_or_default(),
            property(&entry.title),
            data(&format!("{}\n\n{}", entry.title, entry.detail))
        )
    };
    entries(analysis).iter().map(command).collect()
}
