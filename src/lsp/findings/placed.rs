//! The findings as they were last loaded, and where each is.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ropey::Rope;
use tower_lsp_server::gen_lsp_types::Range;

use crate::finding::Mark;
use crate::finding::life::is_undone_in;
use crate::lsp::editor::{Document, Snapshot};
use crate::lsp::position;
use crate::model::{Finding, Replaced, Root};
use crate::text::Encoding;

pub type PlacedFinding = (Arc<Finding>, Range);

/// Those of the editor's workspaces that are not dismissed. An open document follows its own.
#[derive(Default)]
pub struct Findings {
    pub(super) all: Vec<(Root, Arc<Finding>)>,
    /// Those that a change by moot has fixed.
    pub(super) mended: Vec<Arc<Finding>>,
    /// The workspace of each dismissed one, by its key.
    pub(super) dismissed: HashMap<String, Root>,
    /// With their ranges on disk.
    pub in_closed_files: HashMap<PathBuf, Vec<PlacedFinding>>,
    /// What each applied fix replaced in a file, and whether that was back at the load.
    pub(super) fixing_changes: Vec<(PathBuf, Replaced, bool)>,
    /// The workspaces that have findings, here or on another branch.
    pub roots: Vec<Root>,
}

impl Findings {
    pub fn has_a_fix_in(&self, path: &Path) -> bool {
        self.fixing_changes.iter().any(|(file, ..)| file == path)
    }

    /// Whether the user has undone a fix in the editor since the load, or redone one.
    pub fn has_a_fix_changed(&self, snapshot: &Snapshot) -> bool {
        self.fixing_changes
            .iter()
            .any(|(file, replaced, was_undone)| {
                let document = snapshot.documents.at(file).filter(|it| it.path.exists());
                document
                    .is_some_and(|it| is_undone_in(replaced, &it.rope.to_string()) != *was_undone)
            })
    }

    pub fn root_of(&self, key: &str) -> Option<Root> {
        self.all
            .iter()
            .find(|(_, finding)| finding.key() == key)
            .map(|(root, _)| root)
            .or(self.dismissed.get(key))
            .cloned()
    }

    /// Those that stood, and are mended or are not among the `listed` since their text is gone. Newest first.
    pub fn fixed<'a>(
        &'a self,
        listed: &[(Arc<Finding>, Option<Range>)],
    ) -> impl Iterator<Item = &'a Finding> + use<'a> {
        let open: HashSet<_> = listed.iter().map(|(finding, _)| finding.key()).collect();
        let gone = self.all.iter().map(|(_, finding)| finding);
        // The quote of one that was raised on a commit may never have been in the present text.
        let gone = gone.filter(move |it| it.tree.is_none() && !open.contains(&it.key()));
        self.mended
            .iter()
            .rev()
            .chain(gone.rev())
            .map(|it| &**it)
            .filter(|it| it.stands())
    }

    /// Every finding but those whose text is gone.
    pub fn listed(&self, snapshot: &Snapshot) -> Vec<(Arc<Finding>, Option<Range>)> {
        let closed = self.in_closed_files.values().flatten().cloned();
        let open = snapshot
            .documents
            .iter()
            .flat_map(|open| in_document(open, snapshot.capabilities.encoding));
        let ranges: HashMap<_, _> = closed
            .chain(open)
            .map(|(finding, range)| (finding.key(), range))
            .collect();
        let listed = self
            .all
            .iter()
            .map(|(_, finding)| (finding.clone(), ranges.get(&finding.key()).copied()));
        listed
            .filter(|(finding, range)| range.is_some() || finding.anchor.is_none())
            .collect()
    }
}

pub fn in_document(document: &Document, encoding: Encoding) -> Vec<PlacedFinding> {
    in_text(&document.marks, &document.rope, encoding)
}

pub(super) fn in_text(marks: &[Mark], rope: &Rope, encoding: Encoding) -> Vec<PlacedFinding> {
    let place = |mark: &Mark| {
        (
            mark.finding.clone(),
            position::range(rope, &mark.range, encoding),
        )
    };
    marks
        .iter()
        .filter(|mark| mark.present)
        .map(place)
        .collect()
}
