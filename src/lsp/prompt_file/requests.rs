//! Answers the editor's requests about a prompt file. For any other document the answer is null.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types as lsp;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};

use super::completion::{self, Kind, Suggestion};
use super::{Prompt, hover, is_prompt_file};
use crate::context::{Pattern, Resolver};
use crate::lsp::code_action::command_action;
use crate::lsp::documents::Document;
use crate::lsp::session::Session;
use crate::lsp::{position, uri};
use crate::model::{Buffers, real_path};

pub async fn complete(
    session: &Arc<Session>,
    at: lsp::TextDocumentPositionParams,
) -> Result<Option<lsp::CompletionResponse>> {
    let Some(document) = open_prompt(session, &at.text_document.uri.0) else { return Ok(None) };
    answer(session, move |session| {
        let (prompt, encoding) =
            (Prompt::of(session, &document, Buffers::default())?, session.abilities().encoding);
        let cursor = position::offset(&document.rope, at.position, encoding);
        let (span, suggestions) = completion::at(&prompt, cursor);
        let (typed, range) =
            (&prompt.file.text()[span.start..cursor], position::range(&document.rope, &span, encoding));
        let items =
            suggestions.iter().enumerate().map(|(place, suggestion)| item(suggestion, place, typed, range));
        Ok(json!({ "isIncomplete": true, "items": Vec::from_iter(items) }))
    })
    .await
}

/// `moot/complete`.
pub async fn complete_free_text(session: &Arc<Session>, params: Value) -> Result<Value> {
    let prefix = params["prefix"]
        .as_str()
        .ok_or_else(|| Error::invalid_params("`prefix` must be a string"))?
        .to_owned();
    answer(session, move |session| {
        let path = params["uri"].as_str().and_then(uri::to_path).map(|path| real_path(&path));
        let entry = |Suggestion { label, insert, kind, .. }| {
            json!({ "label": label, "insertText": insert, "folder": kind == Kind::Folder })
        };
        Ok(completion::paths(&Prompt::empty(session, path.as_deref())?, &prefix).into_iter().map(entry).collect())
    })
    .await
}

pub async fn explain(
    session: &Arc<Session>,
    at: lsp::TextDocumentPositionParams,
) -> Result<Option<lsp::Hover>> {
    let Some(document) = open_prompt(session, &at.text_document.uri.0) else { return Ok(None) };
    let buffers = session.buffers().await;
    answer(session, move |session| {
        let (prompt, encoding) = (Prompt::of(session, &document, buffers)?, session.abilities().encoding);
        let found = hover::at(&prompt, position::offset(&document.rope, at.position, encoding));
        Ok(json!(found.map(|(span, text)| {
            let range = position::range(&document.rope, &span, encoding);
            json!({ "range": range, "contents": { "kind": "markdown", "value": text } })
        })))
    })
    .await
}

pub async fn links(session: &Arc<Session>, uri: &str) -> Result<Option<Vec<lsp::DocumentLink>>> {
    let Some(document) = open_prompt(session, uri) else { return Ok(None) };
    answer(session, move |session| {
        let prompt = Prompt::of(session, &document, Buffers::default())?;
        let resolver = Resolver::new(&prompt.scope);
        let link = |pattern: Pattern| {
            let line = pattern.lines.map(|lines| format!("#L{}", lines.first)).unwrap_or_default();
            let target = session.uri_of(&resolver.named_file(&pattern)?) + &line;
            let range = position::range(&document.rope, &pattern.span, session.abilities().encoding);
            Some(json!({ "range": range, "target": target }))
        };
        Ok(Pattern::in_text(prompt.file.text()).into_iter().filter_map(link).collect())
    })
    .await
}

pub fn lenses(session: &Session, uri: &str) -> Option<Vec<lsp::CodeLens>> {
    let command = run_command(&open_prompt(session, uri)?).command;
    Some(vec![lsp::CodeLens { range: lsp::Range::default(), command, data: None }])
}

/// On the first line, or anywhere if the user asks: it must not light a bulb wherever the cursor rests.
pub fn run_action(document: &Document, params: &lsp::CodeActionParams) -> Option<lsp::CodeAction> {
    let is_asked_for = params.context.trigger_kind != Some(lsp::CodeActionTriggerKind::Automatic);
    (is_prompt_file(&document.path) && (is_asked_for || params.range.start.line == 0))
        .then(|| run_command(document))
}

fn run_command(document: &Document) -> lsp::CodeAction {
    let argument = json!({ "uri": document.uri });
    command_action("moot: Run this prompt", lsp::CodeActionKind::Refactor, "moot.runPrompt", argument)
}

fn open_prompt(session: &Session, uri: &str) -> Option<Document> {
    session.documents.lock().get(uri).filter(|document| is_prompt_file(&document.path)).cloned()
}

fn item(suggestion: &Suggestion, place: usize, typed: &str, range: lsp::Range) -> Value {
    let kind = match suggestion.kind {
        Kind::File => lsp::CompletionItemKind::File,
        Kind::Folder => lsp::CompletionItemKind::Folder,
        Kind::Field => lsp::CompletionItemKind::Keyword,
        Kind::Value => lsp::CompletionItemKind::EnumMember,
    };
    // The editor would filter and sort paths again, knowing nothing of abbreviations.
    let is_path = matches!(suggestion.kind, Kind::File | Kind::Folder);
    json!({
        "label": suggestion.label,
        "kind": kind,
        "detail": suggestion.detail,
        "filterText": is_path.then_some(typed),
        "sortText": format!("{place:03}"),
        "textEdit": { "range": range, "newText": suggestion.insert },
    })
}

/// Does work that touches the disk off the thread that reads the editor's messages.
async fn answer<T: DeserializeOwned>(
    session: &Arc<Session>,
    work: impl FnOnce(&Session) -> anyhow::Result<Value> + Send + 'static,
) -> Result<T> {
    let session = session.clone();
    let done =
        tokio::task::spawn_blocking(move || work(&session)).await.map_err(|_| Error::internal_error())?;
    let failed =
        |error| Error { code: ErrorCode::InternalError, message: format!("{error:#}").into(), data: None };
    done.and_then(|value| Ok(serde_json::from_value(value)?)).map_err(failed)
}
