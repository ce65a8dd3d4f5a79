//! `textDocument/didOpen`, `didChange` and `didClose`.

use std::sync::Arc;

use parking_lot::Mutex;
use ropey::Rope;
use tower_lsp_server::gen_lsp_types as lsp;

use crate::lsp::edit::TextLog;
use crate::lsp::editor::{Documents, Editor};
use crate::lsp::prompt_file::{PromptChecker, is_prompt_file};
use crate::lsp::publisher::Publisher;
use crate::lsp::question::QuestionDocuments;
use crate::lsp::{untitled, uri};

/// Links are resolved here, on the reading thread. The next message may need the result, so that
/// thread would wait for the blocking pool anyway, which would grow by a thread and its heap.
pub fn did_open(
    documents: &Mutex<Documents>,
    text_log: &TextLog,
    params: lsp::DidOpenTextDocumentParams,
) {
    let lsp::TextDocumentItem {
        uri: lsp::Uri(uri),
        version,
        text,
        ..
    } = params.text_document;
    tracing::debug!(uri, version, bytes = text.len(), "opened");
    let rope = Rope::from_str(&text);
    if let Some(path) = uri::to_path(&uri) {
        untitled::opening(&path, &rope);
    }
    let Some(path) = uri::to_real_path(&uri) else {
        return;
    };
    if let Some(opened) = documents.lock().open(uri, path, version, rope) {
        text_log.opened(opened);
    }
}

/// This runs for each keystroke, so it only edits the rope, moves the marks and wakes other tasks.
pub fn did_change(
    editor: &Arc<Editor>,
    text_log: &TextLog,
    questions: &QuestionDocuments,
    prompt_checker: &PromptChecker,
    publisher: &Publisher,
    params: lsp::DidChangeTextDocumentParams,
) {
    let mut documents = editor.documents.lock();
    let Some(document) = documents.get_mut(&params.text_document.text_document_identifier.uri.0)
    else {
        return;
    };
    for change in params.content_changes {
        document.change(change, editor.client.capabilities().encoding);
        text_log.changed(document);
    }
    document.version = params.text_document.version;
    text_log.last_change.notice(editor, document);
    questions.user_typed();
    if is_prompt_file(&document.path) {
        prompt_checker.recheck();
    }
    if document.marks_moved || publisher.findings().has_a_fix_in(&document.path) {
        publisher.republish();
    }
}

pub fn did_close(documents: &Mutex<Documents>, params: &lsp::DidCloseTextDocumentParams) {
    tracing::debug!(uri = params.text_document.uri.0, "closed");
    let mut documents = documents.lock();
    if let Some(document) = documents.get(&params.text_document.uri.0) {
        untitled::closed(&document.path, &document.rope);
    }
    documents.close(&params.text_document.uri.0);
}
