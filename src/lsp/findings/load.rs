//! Reads the stored findings and places each in its file, open or not.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use ropey::Rope;

use super::placed::{Findings, in_text};
use crate::config::{Config, Dirs};
use crate::context::Scope;
use crate::finding::life::{self, RenameSearch};
use crate::finding::{Mark, store};
use crate::history::History;
use crate::lsp::editor::{Document, Documents, Snapshot};
use crate::model::Finding;

/// The open documents get their marks in `live`, since they may have changed since the snapshot.
/// Without a config, no closed file is read. Blocks.
pub fn load(
    snapshot: &Snapshot,
    config: Option<&Config>,
    live: &Mutex<Documents>,
    renames: &RenameSearch,
) -> Result<Findings> {
    let (mut all, mut fixing_changes, mut roots) = (Vec::new(), Vec::new(), Vec::new());
    let (mut mended, mut dismissed) = (Vec::new(), HashMap::new());
    let history = History::open_existing(&Dirs::find()?.state)?;
    for (root, history) in snapshot.roots()?.into_iter().zip(history.iter().cycle()) {
        let mut scope = config.map(|config| Scope::new(config, &root, root.path()));
        let mut kept = match &scope {
            Some(scope) => life::stored(history, scope, renames)?,
            None => history.findings(&root)?,
        };
        let hidden = kept.extract_if(.., |finding| finding.dismissed);
        dismissed.extend(hidden.map(|finding| (finding.key(), root.clone())));
        if let Some(scope) = scope.as_mut().filter(|_| !kept.is_empty()) {
            scope.buffers = snapshot.unsaved();
            let replaced = kept
                .iter()
                .flat_map(|it| &it.fixing_changes)
                .flat_map(|it| &it.replaced);
            for replaced in replaced {
                let is_undone = scope
                    .read(&replaced.file)
                    .is_ok_and(|it| life::is_undone_in(replaced, &it));
                fixing_changes.push((replaced.file.absolute(), replaced.clone(), is_undone));
            }
            let is_mended = |it: &mut Finding| life::applied_fix(it, scope).is_some();
            mended.extend(kept.extract_if(.., is_mended).map(Arc::new));
            life::retain_present(&mut kept, scope);
            roots.push(root.clone());
        }
        all.extend(
            kept.into_iter()
                .map(|finding| (root.clone(), Arc::new(finding))),
        );
    }
    // A file of a nested repository can have findings of two workspaces.
    let mut by_path: HashMap<PathBuf, Vec<Arc<Finding>>> = HashMap::new();
    for (_, finding) in &all {
        if let Some(anchor) = &finding.anchor {
            let in_its_file = by_path.entry(anchor.file.absolute()).or_default();
            in_its_file.push(finding.clone());
        }
    }
    let open: Vec<_> = live
        .lock()
        .iter()
        .map(|open| (open.uri.clone(), open.path.clone()))
        .collect();
    for (uri, path) in &open {
        mark(live, uri, by_path.get(path).map_or(&[], Vec::as_slice));
    }
    for (history, config) in history.iter().zip(config) {
        for (uri, _) in open.iter().filter(|(_, path)| by_path.contains_key(path)) {
            let document = live.lock().get(uri).cloned();
            document
                .map(|it| keep_places(config, history, &it))
                .transpose()?;
        }
    }
    let open: HashSet<_> = open.into_iter().map(|(_, path)| path).collect();
    let on_disk = |(path, findings): (&PathBuf, &Vec<Arc<Finding>>)| {
        let file = &findings.first()?.anchor.as_ref()?.file;
        let text = Scope::new(config?, &file.root, file.root.path())
            .read(file)
            .ok()?;
        let marks = Mark::place(findings, &text);
        Some((
            path.clone(),
            in_text(
                &marks,
                &Rope::from_str(&text),
                snapshot.capabilities.encoding,
            ),
        ))
    };
    let in_closed_files = by_path
        .iter()
        .filter(|(path, _)| !open.contains(*path))
        .filter_map(on_disk)
        .collect();
    tracing::debug!(count = all.len(), "loaded the stored findings");
    Ok(Findings {
        all,
        mended,
        dismissed,
        in_closed_files,
        fixing_changes,
        roots,
    })
}

/// Stores the places of a document's findings, if its text is saved.
fn keep_places(config: &Config, history: &History, document: &Document) -> Result<()> {
    let Some(anchor) = document
        .marks
        .iter()
        .find_map(|mark| mark.finding.anchor.as_ref())
    else {
        return Ok(());
    };
    let root = &anchor.file.root;
    match Scope::new(config, root, root.path()).read(&anchor.file) {
        Ok(saved) if document.rope == *saved => {
            store::keep_places(config, history, root, &document.marks, &saved)
        }
        _ => Ok(()),
    }
}

/// Gives an open document marks for exactly `findings`. Those it has been following stay put.
fn mark(documents: &Mutex<Documents>, uri: &str, findings: &[Arc<Finding>]) {
    let marks_for = |document: &Document| {
        let known: HashMap<_, _> = document
            .marks
            .iter()
            .map(|mark| (mark.finding.key(), mark))
            .collect();
        let (mut marks, mut new) = (Vec::new(), Vec::new());
        for finding in findings {
            match known
                .get(&finding.key())
                .filter(|mark| mark.finding.anchor == finding.anchor)
            {
                Some(mark) => marks.push(Mark {
                    finding: finding.clone(),
                    ..(*mark).clone()
                }),
                None => new.push(finding.clone()),
            }
        }
        if !new.is_empty() {
            marks.extend(Mark::place(&new, &document.rope.to_string()));
        }
        marks
    };
    // Searching a large file takes longer than a keystroke may, so the first try holds no lock.
    let Some(seen) = documents.lock().get(uri).cloned() else {
        return;
    };
    let marks = marks_for(&seen);
    if let Some(document) = documents.lock().get_mut(uri) {
        document.marks = if document.rope.is_instance(&seen.rope) {
            marks
        } else {
            marks_for(document)
        };
    }
}
