//! A finding as the editor shows it: a diagnostic, and a hover with the exchange.

use serde_json::json;
use tower_lsp_server::gen_lsp_types as lsp;

use super::position;
use super::session::Session;
use crate::finding::{attribution, exchange};
use crate::model::{Finding, Severity};
use crate::text::markdown::inert;

pub const SOURCE: &str = "moot";

pub fn diagnostic(finding: &Finding, range: lsp::Range) -> lsp::Diagnostic {
    let severity = match finding.severity {
        Severity::Critical => lsp::DiagnosticSeverity::Error,
        Severity::High => lsp::DiagnosticSeverity::Warning,
        Severity::Medium => lsp::DiagnosticSeverity::Information,
        Severity::Low => lsp::DiagnosticSeverity::Hint,
    };
    lsp::Diagnostic {
        range,
        severity: Some(severity),
        code: Some(lsp::Code::String(finding.id.clone())),
        source: Some(SOURCE.to_owned()),
        message: lsp::Message::String(format!("{} ({})", finding.title, attribution(finding))),
        data: Some(json!({ "key": finding.key(), "status": finding.status() })),
        code_description: None,
        tags: None,
        related_information: None,
    }
}

pub fn hover(session: &Session, at: &lsp::TextDocumentPositionParams) -> Option<lsp::Hover> {
    let (documents, encoding) = (session.documents.lock(), session.abilities().encoding);
    let document = documents.get(&at.text_document.uri.0)?;
    let offset = position::offset(&document.rope, at.position, encoding);
    let under = document
        .marks
        .iter()
        .filter(|mark| mark.present && mark.range.start <= offset && offset <= mark.range.end);
    let marks: Vec<_> = under.filter(|mark| mark.finding.stands()).collect();
    let range = position::range(&document.rope, &marks.first()?.range, encoding);
    let story = |finding: &Finding| {
        let Finding { id, severity, title, .. } = finding;
        format!("**{id}** · {severity} · {title}\n\n{}", exchange(finding))
    };
    let value = inert(&marks.iter().map(|mark| story(&mark.finding)).collect::<Vec<_>>().join("\n\n---\n\n"));
    let contents =
        lsp::Contents::MarkupContent(lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value });
    Some(lsp::Hover { contents, range: Some(range) })
}
