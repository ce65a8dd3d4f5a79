//! One finding as a compiler would print it, with ANSI styles.

use annotate_snippets::renderer::DecorStyle;
use annotate_snippets::{AnnotationKind, Group, Level, Patch, Renderer, Snippet};
use unicode_width::UnicodeWidthStr;

use crate::finding::describe::verb;
use crate::finding::{attribution, location};
use crate::model::{Anchor, Finding, Severity};
use crate::text::{plain, wrap};

/// Room for a line number of five digits and the bars after it.
const GUTTER: usize = 10;
/// The width of the gutter and the label that stand before a note.
const NOTE_INDENT: usize = 14;

pub fn snippet(finding: &Finding, width: usize) -> String {
    let level = match finding.severity {
        Severity::Critical => Level::ERROR,
        Severity::High => Level::WARNING,
        Severity::Medium => Level::INFO,
        Severity::Low => Level::NOTE,
    };
    let title = level
        .with_name(finding.severity.as_str())
        .primary_title(&finding.title)
        .id(&finding.id);
    let mut group = Group::with_title(title);
    let mut notes = vec![finding.detail.clone()];
    if let Some(anchor) = &finding.anchor {
        let (source, first_line, span) = excerpt(anchor);
        let mut quote = AnnotationKind::Primary.span(span.clone());
        let underlined = source[..span.end]
            .lines()
            .next_back()
            .unwrap_or_default()
            .replace('\t', "    ");
        match attribution(finding) {
            label if GUTTER + underlined.width() + label.width() < width => {
                quote = quote.label(label)
            }
            label => notes.insert(0, label),
        }
        let path = plain(&finding.path_of(&anchor.file)).into_owned();
        group = group.element(
            Snippet::source(source)
                .line_start(first_line)
                .path(path)
                .annotation(quote),
        );
    } else {
        notes.push(format!("{} ({})", attribution(finding), location(finding)));
    }
    notes.extend(
        finding
            .tree
            .as_ref()
            .map(|_| format!("this is {}, and not the present text", location(finding))),
    );
    let others = finding.other_wordings.iter();
    notes.extend(others.map(|it| format!("{} put it so: {}. {}", it.seat, it.title, it.detail)));
    let verdicts = finding
        .verdicts
        .iter()
        .filter(|it| !it.reason.is_empty() || it.preexisting || it.severity.is_some());
    notes.extend(verdicts.map(|verdict| {
        format!(
            "{} {}: {}",
            verdict.seat,
            verb(finding, verdict),
            verdict.reason
        )
    }));
    notes.extend(finding.proof.iter().map(|proof| proof.result.clone()));
    notes.extend(
        finding
            .dismissal_reason
            .iter()
            .map(|it| format!("you dismissed it: {it}")),
    );
    for note in notes.iter().filter(|note| !note.trim().is_empty()) {
        group = group.element(Level::NOTE.message(wrap_prose(
            &plain(note.trim()),
            width.saturating_sub(NOTE_INDENT),
        )));
    }
    let patch = |(index, (anchor, fix)): (usize, (&Anchor, &str))| {
        let (source, first_line, span) = excerpt(anchor);
        let patched = Snippet::source(source)
            .line_start(first_line)
            .patch(Patch::new(span, plain(fix).into_owned()));
        let title = if index == 0 {
            "replace the quote"
        } else {
            "and replace this"
        };
        Level::HELP
            .with_name("fix")
            .secondary_title(title)
            .element(patched)
    };
    let patches = finding
        .edits()
        .filter(|_| finding.stands())
        .enumerate()
        .map(patch);
    let groups: Vec<_> = [group].into_iter().chain(patches).collect();
    Renderer::styled()
        .decor_style(DecorStyle::Ascii)
        .term_width(width.max(140))
        .render(&groups)
}

/// The quote among its neighbours, the number of their first line, and its place in them.
fn excerpt(anchor: &Anchor) -> (String, usize, std::ops::Range<usize>) {
    let (before, text) = (plain(&anchor.before), plain(&anchor.text));
    let source = format!("{before}{text}{}", plain(&anchor.after).trim_end());
    let first_line = anchor.start.line - before.matches('\n').count();
    (source, first_line, before.len()..before.len() + text.len())
}

/// Leaves the lines of a code block as they are.
fn wrap_prose(note: &str, width: usize) -> String {
    let mut is_code = false;
    let wrapped = |line: &str| {
        is_code ^= line.starts_with("```");
        if is_code {
            line.to_owned()
        } else {
            wrap(line, width)
        }
    };
    note.split_inclusive('\n').map(wrapped).collect()
}
