//! Reads the stored findings and places each in its file, open or not. Blocks.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ropey::Rope;

use crate::config::Dirs;
use crate::context::Scope;
use crate::finding::Mark;
use crate::history::History;
use crate::lsp::documents::Document;
use crate::lsp::position;
use crate::lsp::session::Session;
use crate::model::{FilePath, Finding, Root};

pub fn load(session: &Session) -> anyhow::Result<()> {
    let config = Root::around(&session.folder_of(None)).and_then(|root| session.config(&root)).ok();
    *session.board.code_actions.lock() = config.as_ref().map(|config| config.code_actions.clone());
    let mut findings = Vec::new();
    if let Some(history) = History::open_existing(&Dirs::find()?.state)? {
        for root in session.roots() {
            let kept = history.findings(&root)?.into_iter().filter(|finding| !finding.dismissed);
            findings.extend(kept.map(|finding| (root.clone(), Arc::new(finding))));
        }
    }
    let mut by_file: HashMap<&FilePath, Vec<Arc<Finding>>> = HashMap::new();
    for (_, finding) in &findings {
        finding
            .anchor
            .iter()
            .for_each(|anchor| by_file.entry(&anchor.file).or_default().push(finding.clone()));
    }
    let by_path: HashMap<_, _> =
        by_file.iter().map(|(file, findings)| (file.absolute(), findings.as_slice())).collect();
    let open: Vec<_> = session
        .documents
        .lock()
        .iter()
        .map(|document| (document.uri.clone(), document.path.clone()))
        .collect();
    open.iter().for_each(|(uri, path)| mark(session, uri, by_path.get(path).copied().unwrap_or_default()));
    let open: HashSet<_> = open.into_iter().map(|(_, path)| path).collect();
    let on_disk = |(file, findings): (&&FilePath, &Vec<Arc<Finding>>)| {
        let text = Scope::new(config.as_ref()?, &file.root, file.root.path()).read(file).ok()?;
        let rope = Rope::from_str(&text);
        let marks = Mark::place(findings, &text).into_iter().filter(|mark| mark.present);
        Some((
            file.absolute(),
            marks
                .map(|mark| (mark.finding, position::range(&rope, &mark.range, session.abilities().encoding)))
                .collect(),
        ))
    };
    let closed =
        by_file.iter().filter(|(file, _)| !open.contains(&file.absolute())).filter_map(on_disk).collect();
    let mut state = session.board.state.lock();
    (state.findings, state.closed) = (findings, closed);
    Ok(())
}

/// Gives an open document marks for exactly `findings`. Those that it has been following stay where they are.
fn mark(session: &Session, uri: &str, findings: &[Arc<Finding>]) {
    let marks_for = |document: &Document| {
        let known: HashMap<_, _> = document.marks.iter().map(|mark| (mark.finding.key(), mark)).collect();
        let (mut marks, mut new) = (Vec::new(), Vec::new());
        for finding in findings {
            match known.get(&finding.key()).filter(|mark| mark.finding.anchor == finding.anchor) {
                Some(mark) => marks.push(Mark { finding: finding.clone(), ..(*mark).clone() }),
                None => new.push(finding.clone()),
            }
        }
        if !new.is_empty() {
            marks.extend(Mark::place(&new, &document.rope.to_string()));
        }
        marks
    };
    // Searching a large file takes longer than a keystroke may, so the first try is made without the lock.
    let Some(seen) = session.documents.lock().get(uri).cloned() else { return };
    let marks = marks_for(&seen);
    if let Some(document) = session.documents.lock().get_mut(uri) {
        document.marks = if document.rope.is_instance(&seen.rope) { marks } else { marks_for(document) };
    }
}
