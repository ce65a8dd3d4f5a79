//! Checks the open prompt files in the background, and keeps the results for the board and for quick fixes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types as lsp;

use super::checks::{self, Issue};
use super::{Prompt, PromptFiles, is_prompt_file};
use crate::lsp::client::as_text;
use crate::lsp::code_action::edit_of;
use crate::lsp::diagnostic::SOURCE;
use crate::lsp::documents::Document;
use crate::lsp::position;
use crate::lsp::session::Session;
use crate::model::Buffers;

const SHORTEST_PAUSE: Duration = Duration::from_millis(50);

pub struct Checked {
    /// As it was when it was checked.
    document: Document,
    issues: Vec<(Issue, lsp::Diagnostic)>,
}

impl PromptFiles {
    /// Each prompt file's URI, the version that was checked, and its diagnostics.
    pub fn diagnostics(&self) -> Vec<(String, i32, Vec<Value>)> {
        let entry = |checked: &Arc<Checked>| {
            let diagnostics = checked.issues.iter().map(|(_, diagnostic)| json!(diagnostic)).collect();
            (checked.document.uri.clone(), checked.document.version, diagnostics)
        };
        self.checked.lock().iter().map(entry).collect()
    }
}

pub async fn keep_checked(session: Arc<Session>) {
    loop {
        session.prompt_files.wake.notified().await;
        let started = Instant::now();
        let open = Vec::from_iter(
            session.documents.lock().iter().filter(|open| is_prompt_file(&open.path)).cloned(),
        );
        if open.is_empty() && session.prompt_files.checked.lock().is_empty() {
            continue;
        }
        let (working, buffers) = (session.clone(), session.buffers().await);
        let check_all =
            move || open.into_iter().map(|document| check(&working, document, buffers.clone())).collect();
        *session.prompt_files.checked.lock() =
            tokio::task::spawn_blocking(check_all).await.unwrap_or_default();
        session.board.republish();
        // A check may walk a large tree, and a build changes files without a break.
        tokio::time::sleep(SHORTEST_PAUSE.max(started.elapsed())).await;
    }
}

/// The quick fixes for the issues in `range`. There are none while the text is newer than its check.
pub fn fixes(session: &Session, document: &Document, range: lsp::Range) -> Vec<lsp::CodeAction> {
    let checked = session.prompt_files.checked.lock();
    let current = checked.iter().filter(|checked| checked.document.rope.is_instance(&document.rope));
    let wanted = position::offsets(&document.rope, range, session.abilities().encoding);
    let issues = current.flat_map(|checked| &checked.issues);
    let mut actions = Vec::new();
    for (issue, diagnostic) in
        issues.filter(|(issue, _)| issue.span.start <= wanted.end && wanted.start <= issue.span.end)
    {
        for (place, replacement) in issue.replacements.iter().enumerate() {
            let title = match replacement.as_str() {
                "" => format!("moot: Remove {}", document.rope.byte_slice(issue.span.clone())),
                text => format!("moot: Change to {text}"),
            };
            actions.push(lsp::CodeAction {
                title: as_text(&title),
                kind: Some(lsp::CodeActionKind::QuickFix),
                diagnostics: Some(vec![diagnostic.clone()]),
                is_preferred: Some(place == 0 && !replacement.is_empty()),
                edit: edit_of(session, document, diagnostic.range, replacement),
                ..Default::default()
            });
        }
    }
    actions
}

fn check(session: &Session, document: Document, buffers: Buffers) -> Arc<Checked> {
    let issues = match Prompt::of(session, &document, buffers) {
        Ok(prompt) => {
            // The index's watcher is what reports that a pattern's files have come or gone.
            prompt.index.refresh();
            checks::issues(&prompt)
        }
        Err(error) => {
            let message = format!("This prompt cannot be checked or run: {error:#}");
            vec![Issue { span: 0..0, code: "config", is_error: true, message, replacements: Vec::new() }]
        }
    };
    let with_diagnostic = |issue: Issue| {
        let severity =
            if issue.is_error { lsp::DiagnosticSeverity::Error } else { lsp::DiagnosticSeverity::Warning };
        let diagnostic = lsp::Diagnostic {
            range: position::range(&document.rope, &issue.span, session.abilities().encoding),
            severity: Some(severity),
            code: Some(lsp::Code::String(issue.code.to_owned())),
            source: Some(SOURCE.to_owned()),
            message: lsp::Message::String(as_text(&issue.message)),
            code_description: None,
            tags: None,
            related_information: None,
            data: None,
        };
        (issue, diagnostic)
    };
    Arc::new(Checked { issues: issues.into_iter().map(with_diagnostic).collect(), document })
}
