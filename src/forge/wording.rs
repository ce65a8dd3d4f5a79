//! The words of a comment and of a summary. All that a model or a file name brings is made harmless here.

use std::ops::RangeInclusive;

use crate::finding::report::coverage_markdown;
use crate::finding::{Analysis, attribution, exchange, location};
use crate::model::{Anchor, Finding};
use crate::text::markdown::{for_a_forge, nested};
use crate::text::{one_line, plain};

const LONGEST_FINDING: usize = 6000;
const LONGEST_SUGGESTION: usize = 20_000;
/// For the findings that a summary tells in full, and as much for its lists.
const ROOM: usize = 10_000;

/// A fix as the whole lines that it replaces.
pub struct Suggestion {
    pub lines: RangeInclusive<usize>,
    text: String,
}

impl Suggestion {
    /// `source` is the file at the head. `None` unless the fix can be posted exactly, and do nothing there.
    pub fn of(finding: &Finding, source: &str) -> Option<Suggestion> {
        let (
            Anchor {
                range,
                text,
                start,
                end,
                ..
            },
            fix,
        ) = finding.edits().next()?;
        if !finding.further_edits.is_empty() || source.get(range.clone()) != Some(text) {
            return None;
        }
        let head = source[..range.start]
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        let tail = source[range.end..].split('\n').next().unwrap_or_default();
        let lines = format!("{head}{fix}{tail}\n").replace("\r\n", "\n");
        let is_a_command = |line: &str| {
            line.strip_prefix('/')
                .is_some_and(|it| it.starts_with(char::is_alphabetic))
        };
        let is_fit = lines.len() <= LONGEST_SUGGESTION
            && !lines.contains("```")
            && !lines.lines().any(is_a_command)
            && plain(&lines) == lines;
        is_fit.then(|| Suggestion {
            lines: start.line..=end.line,
            text: if fix.is_empty() && lines.trim().is_empty() {
                String::new()
            } else {
                lines
            },
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

/// `suggested` has the word that opens the suggestion's fence.
pub fn comment(finding: &Finding, suggested: Option<(String, Suggestion)>) -> String {
    let heading = format!(
        "**{}** · {}",
        finding.severity,
        one_line(&finding.title, 400)
    );
    let Some((opener, Suggestion { text, .. })) = suggested else {
        return told(&heading, finding);
    };
    let without_fix = Finding {
        fix: None,
        ..finding.clone()
    };
    format!("{}\n\n```{opener}\n{text}```", told(&heading, &without_fix))
}

/// A marker keeps no verdicts, so only the words of a posted comment say which status it was given.
pub fn tells_the_status(comment: &str, finding: &Finding) -> bool {
    comment.contains(&format!("\n\n{}: raised by ", finding.status()))
}

/// Its suggestion must not be applied any more.
pub fn fixed(words: &str, head: &str) -> String {
    let words = words.split("\n\n```suggestion").next().unwrap_or_default();
    format!("**Fixed** in {head:.12}.\n\n{words}")
}

fn told(heading: &str, finding: &Finding) -> String {
    let mut said = exchange(finding);
    if said.len() > LONGEST_FINDING {
        let start = &said[..said.floor_char_boundary(LONGEST_FINDING)];
        said = nested(start) + "\n\n…";
    }
    for_a_forge(&format!("{heading}\n\n{}\n\n{said}", attribution(finding)))
}

/// What one round has to say beside its comments on lines.
pub struct Overview<'a> {
    pub analysis: &'a Analysis,
    pub head: &'a str,
    /// New findings that no line has taken.
    pub unplaced: Vec<&'a Finding>,
    pub open: &'a [&'a Finding],
    pub fixed: &'a [&'a Finding],
}

impl Overview<'_> {
    pub fn text(&self) -> String {
        let Overview { analysis, head, .. } = self;
        let mut top = vec![format!("**{}**", analysis.headline())];
        let gaps = analysis.warnings().into_iter().take(5);
        top.extend(gaps.map(|gap| format!("> **Warning:** {}", one_line(&gap, 300))));
        top.extend(
            analysis
                .notes
                .iter()
                .take(5)
                .map(|it| format!("> {}", one_line(it, 300))),
        );
        let mut blocks = vec![
            format!("## moot's review of {head:.12}"),
            for_a_forge(&top.join("\n\n")),
        ];

        let (mut room, mut only_named) = (ROOM, Vec::new());
        blocks.extend(
            (!self.unplaced.is_empty())
                .then(|| "### Findings with no comment on a line".to_owned()),
        );
        for &finding in &self.unplaced {
            let words = told(&format!("#### {}", name(finding)), finding);
            match room.checked_sub(words.len()) {
                Some(left) => {
                    room = left;
                    blocks.push(words);
                }
                None => only_named.push(finding),
            }
        }
        for (heading, findings) in [
            ("Further findings", &only_named[..]),
            ("Still open", self.open),
            ("Fixed", self.fixed),
        ] {
            blocks.extend(
                (!findings.is_empty()).then(|| format!("### {heading}\n\n{}", list(findings))),
            );
        }
        let coverage = coverage_markdown(&analysis.coverage);
        blocks.push(format!(
            "#{}",
            for_a_forge(&coverage[..coverage.floor_char_boundary(ROOM / 3)])
        ));
        blocks.join("\n\n")
    }
}

fn name(finding: &Finding) -> String {
    one_line(
        &format!(
            "{} · {} · {}",
            finding.severity,
            location(finding),
            finding.title
        ),
        500,
    )
}

fn list(findings: &[&Finding]) -> String {
    let (mut text, mut rest) = (String::new(), findings.iter());
    while text.len() < ROOM / 3
        && let Some(finding) = rest.next()
    {
        text += &format!("- {}\n", name(finding));
    }
    if let more @ 1.. = rest.count() {
        text += &format!("- and {more} more, which `--format json` lists");
    }
    for_a_forge(text.trim_end())
}
