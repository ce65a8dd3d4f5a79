//! Tells the editor what has changed, as diagnostics and as the list of findings.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::Range;

use crate::finding::Mark;
use crate::lsp::client::without_nulls;
use crate::lsp::documents::Document;
use crate::lsp::session::Session;
use crate::lsp::{diagnostic, position};
use crate::model::Finding;

pub fn publish(session: &Session) {
    let mut moved = HashSet::new();
    for document in session.documents.lock().iter_mut() {
        moved.extend(std::mem::take(&mut document.marks_moved).then(|| document.uri.clone()));
    }
    let diagnostics = |placed: &[(Arc<Finding>, _)]| -> Value {
        let mut standing: Vec<_> = placed.iter().filter(|(finding, _)| finding.stands()).collect();
        standing.sort_by_key(|(finding, range): &&(_, Range)| {
            (range.start.line, range.start.character, finding.key())
        });
        standing.into_iter().map(|(finding, range)| json!(diagnostic::diagnostic(finding, *range))).collect()
    };
    let closed = session.board.state.lock().closed.clone();
    let mut now: HashMap<_, _> =
        closed.iter().map(|(path, placed)| (session.uri_of(path), (None, diagnostics(placed)))).collect();
    for document in open_with_marks(session) {
        now.insert(document.uri.clone(), (Some(document.version), diagnostics(&placed(session, &document))));
    }
    for (uri, version, mut issues) in session.prompt_files.diagnostics() {
        let (_, listed) = now.entry(uri).or_insert((Some(version), json!([])));
        listed.as_array_mut().into_iter().for_each(|listed| listed.append(&mut issues));
    }
    now.retain(|_, (_, diagnostics)| *diagnostics != json!([]));
    let listed: Vec<_> =
        entries(session).iter().map(|(finding, _)| (finding.key(), finding.status().as_str())).collect();
    let send = |uri: &str, version: Option<i32>, diagnostics: &Value| {
        let params = json!({ "uri": uri, "version": version, "diagnostics": diagnostics });
        session.client.notify("textDocument/publishDiagnostics", without_nulls(params));
    };
    let mut state = session.board.state.lock();
    state.published.keys().filter(|uri| !now.contains_key(*uri)).for_each(|uri| send(uri, None, &json!([])));
    for (uri, (version, diagnostics)) in &now {
        if moved.contains(uri) || state.published.get(uri) != Some(diagnostics) {
            send(uri, *version, diagnostics);
        }
    }
    state.published = now.into_iter().map(|(uri, (_, diagnostics))| (uri, diagnostics)).collect();
    if std::mem::replace(&mut state.listed, listed) != state.listed && session.abilities().extended {
        session.client.notify("moot/findingsChanged", json!({}));
    }
}

/// `moot/findings`.
pub fn list(session: &Session) -> Value {
    let mut entries = entries(session);
    entries.sort_by_key(|(finding, _)| (finding.severity, finding.status()));
    let entry = |(finding, range): (Arc<Finding>, _)| {
        let uri = finding.anchor.as_ref().map(|anchor| session.uri_of(&anchor.file.absolute()));
        without_nulls(json!({
            "key": finding.key(), "id": finding.id, "runId": finding.run, "severity": finding.severity,
            "status": finding.status(), "title": finding.title, "raisedBy": finding.raised_by, "uri": uri, "range": range,
        }))
    };
    entries.into_iter().map(entry).collect()
}

/// Every finding but those whose text is gone.
fn entries(session: &Session) -> Vec<(Arc<Finding>, Option<Range>)> {
    let open = open_with_marks(session);
    let state = session.board.state.lock();
    let mut ranges: HashMap<_, _> =
        state.closed.values().flatten().map(|(finding, range)| (finding.key(), *range)).collect();
    ranges.extend(
        open.iter()
            .flat_map(|document| placed(session, document))
            .map(|(finding, range)| (finding.key(), range)),
    );
    let entries =
        state.findings.iter().map(|(_, finding)| (finding.clone(), ranges.get(&finding.key()).copied()));
    entries.filter(|(finding, range)| range.is_some() || finding.anchor.is_none()).collect()
}

fn open_with_marks(session: &Session) -> Vec<Document> {
    session.documents.lock().iter().filter(|document| !document.marks.is_empty()).cloned().collect()
}

fn placed(session: &Session, document: &Document) -> Vec<(Arc<Finding>, Range)> {
    let range = |mark: &Mark| position::range(&document.rope, &mark.range, session.abilities().encoding);
    document
        .marks
        .iter()
        .filter(|mark| mark.present)
        .map(|mark| (mark.finding.clone(), range(mark)))
        .collect()
}
