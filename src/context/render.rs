//! Writes gathered context as the Markdown that goes into a prompt.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;

use super::gather::{Gathered, Wanted, thorough_depth};
use super::given::Given;
use super::matches::Match;
use super::omission::{Omission, Reason};
use super::pack::{Piece, bytes_in, pack};
use super::tree_map;
use super::walk::join;
use crate::model::{RelPath, Selection, folders_above};
use crate::text::plain_name;

const INSTRUCTION_FILES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
/// What an agent gets of the selection and the instructions. It can read the rest.
const AGENT_TOKENS: usize = 30_000;
const PATHS_LISTED: usize = 40;
const PATHS_SUGGESTED: usize = 12;
/// The list is only a hint to an agent, so it is not worth reading many files for.
const QUICK_DEPTH: usize = 1000;
/// Nor is it worth walking a tree larger than this, when the user gave no pattern.
const QUICK_FILES: usize = 5000;
const QUICK_DEPTH_OF_MORE: usize = 200;
const OMISSIONS_LISTED: usize = 200;
/// The map takes at most one part in so many of the room.
const MAP_SHARE: usize = 10;
const NOTE_BYTES: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    /// For a tool that reads files itself. It still gets the contents of those in a lent folder.
    Paths {
        lent_tokens: usize,
    },
    Contents {
        tokens: usize,
    },
}

#[derive(Debug, Clone, Default)]
pub struct Rendered {
    /// Empty if there is nothing to say.
    pub text: String,
    /// Those that matter most come first. A long list is cut off.
    pub omissions: Vec<Omission>,
    /// How many were cut off.
    pub further_omissions: usize,
    /// What the user should hear about the omissions, if anything.
    pub warning: Option<String>,
    pub given: Given,
    /// The whole text of each file of which `text` has any part.
    pub(super) read: Vec<(PathBuf, Arc<str>)>,
}

impl Gathered {
    pub fn render(&self, delivery: Delivery) -> Rendered {
        if matches!(self.wanted, Wanted::Nothing) {
            return Rendered::default();
        }
        let tokens = match delivery {
            Delivery::Paths { .. } => AGENT_TOKENS,
            Delivery::Contents { tokens } => tokens,
        };
        let limit = bytes_in(tokens).saturating_sub(NOTE_BYTES);
        let given = Given {
            reads_files: matches!(delivery, Delivery::Paths { .. }),
            ..Given::default()
        };
        let (text, omissions, read) = Default::default();
        let mut page = Page {
            gathered: self,
            limit,
            text,
            omissions,
            given,
            read,
        };
        if self.has_instructions {
            page.add_instructions();
        }
        if let Some(selection) = &self.selection {
            page.add_selection(selection);
        }
        match delivery {
            Delivery::Paths { lent_tokens } => page.add_paths(lent_tokens),
            Delivery::Contents { .. } => page.add_contents(),
        }
        page.finish()
    }
}

struct Page<'a> {
    gathered: &'a Gathered,
    limit: usize,
    text: String,
    omissions: Vec<Omission>,
    given: Given,
    read: Vec<(PathBuf, Arc<str>)>,
}

impl Page<'_> {
    fn room(&self) -> usize {
        self.limit.saturating_sub(self.text.len())
    }

    /// Returns why not all of `range` is there.
    fn add(
        &mut self,
        title: &str,
        document: &str,
        range: std::ops::Range<usize>,
        focus: usize,
        bytes: usize,
    ) -> Option<Reason> {
        let whole = Piece::new(title, document, range.clone());
        let (piece, reason) = match whole.bytes() <= bytes {
            true => (Some(whole), None),
            false => (
                Piece::fitting(title, document, range, focus, bytes),
                Some(Reason::Cut),
            ),
        };
        let Some(piece) = piece else {
            return Some(Reason::OverBudget);
        };
        self.text.extend(piece.parts());
        reason
    }

    /// Those of the workspace's top, and of the folders down to the working folder and to the selection.
    fn add_instructions(&mut self) {
        let Gathered {
            scope, selection, ..
        } = self.gathered;
        let in_cwd = scope.root.relative(&scope.cwd.join(INSTRUCTION_FILES[0]));
        let selected = selection
            .iter()
            .filter(|s| s.file.root == scope.root)
            .map(|s| &s.file.rel);
        let mut folders: Vec<&str> = in_cwd
            .iter()
            .chain(selected)
            .flat_map(|file| folders_above(file.as_str()))
            .collect();
        folders.push("");
        folders.sort_unstable();
        folders.dedup();
        let mut texts: Vec<Arc<str>> = Vec::new();
        for path in folders
            .iter()
            .flat_map(|folder| INSTRUCTION_FILES.map(|name| join(folder, name)))
        {
            let file = RelPath::new(&path).map(|rel| scope.root.file(rel));
            let Some(file) = file.filter(|file| scope.exists(&file.absolute())) else {
                continue;
            };
            match scope.read(&file) {
                Ok(text) if texts.contains(&text) => self.given.instructions.push(path),
                Ok(text) => {
                    let bytes = (self.limit / 3).saturating_sub(self.text.len());
                    match self.add(
                        &format!("Project instructions: {path}"),
                        &text,
                        0..text.len(),
                        0,
                        bytes,
                    ) {
                        Some(reason) => {
                            self.omissions
                                .push(scope.omission(&scope.root, &path, reason))
                        }
                        None => self.given.instructions.push(path),
                    }
                    self.read.push((file.absolute(), text.clone()));
                    texts.push(text);
                }
                Err(omission) => self.omissions.push(omission),
            }
        }
    }

    fn add_selection(&mut self, selection: &Selection) {
        let Selection {
            file,
            document,
            range,
        } = selection;
        if selection.text().is_empty() || selection.text().len() == document.len() {
            return;
        }
        let scope = &self.gathered.scope;
        let label = scope.label(&file.root, file.rel.as_str());
        let title = format!("Selected by the user: {label}");
        match self.add(&title, document, range.clone(), range.start, self.room()) {
            Some(reason) => self.omissions.push(Omission {
                named: true,
                ..scope.omission(&file.root, file.rel.as_str(), reason)
            }),
            None => self.given.selection = true,
        }
    }

    fn add_contents(&mut self) {
        let Gathered {
            scope,
            selection,
            wanted,
            ..
        } = self.gathered;
        let resolved = self.gathered.resolved(usize::MAX);
        if matches!(wanted, Wanted::Everything(_)) {
            self.text += &tree_map::of_files(&resolved.files, self.room() / MAP_SHARE);
        }
        let ranked = self.gathered.ranked(&resolved, thorough_depth(&resolved));
        let is_shown =
            |file: &Match| self.given.instructions.contains(&file.path) && file.root == scope.root;
        let files: Vec<&Match> = ranked
            .into_iter()
            .map(|(file, _)| file)
            .filter(|file| !is_shown(file))
            .collect();
        if let Some(selection) = selection {
            let has_rival = files.first().is_some_and(|file| file.named);
            self.add_selected_file(
                selection,
                if has_rival {
                    self.room() / 2
                } else {
                    self.room()
                },
            );
        }
        self.add_packed(&files);
        self.omissions.extend(resolved.omissions.iter().cloned());
    }

    fn add_packed(&mut self, files: &[&Match]) {
        let Gathered { scope, query, .. } = self.gathered;
        let tokens = self.room().saturating_mul(2) / 7;
        let mut packed = IndexSet::new();
        let omissions = pack(scope, files, query, tokens, |file, piece| {
            self.text.extend(piece.parts());
            if packed.insert(scope.label(&file.root, &file.path).into_owned()) {
                self.read.push((file.absolute(), piece.document.into()));
            }
            Ok(())
        });
        let omissions = omissions.unwrap_or_default();
        let cut = omissions
            .iter()
            .filter(|omission| packed.shift_remove(&omission.path));
        self.given
            .in_part
            .extend(cut.map(|omission| omission.path.clone()));
        self.given.whole.extend(packed);
        self.omissions.extend(omissions);
        let missing = self
            .omissions
            .iter()
            .filter(|omission| omission.reason == Reason::OverBudget)
            .count();
        if missing > 0 {
            _ = writeln!(
                self.text,
                "Files in scope that did not fit here: {missing}."
            );
        }
        if files.iter().any(|it| scope.is_lent(&it.root)) {
            self.text += "A file with an absolute path belongs to another workspace. Change nothing there.\n";
        }
    }

    fn add_selected_file(&mut self, selection: &Selection, bytes: usize) {
        let Selection {
            file,
            document,
            range,
        } = selection;
        let scope = &self.gathered.scope;
        let bytes = bytes.min(usize::try_from(scope.file_bytes).unwrap_or(usize::MAX));
        let label = scope.label(&file.root, file.rel.as_str());
        let focus = range.start.midpoint(range.end).min(document.len());
        let Some(reason) = self.add(&label, document, 0..document.len(), focus, bytes) else {
            return self.given.whole.push(label.into_owned());
        };
        self.given
            .in_part
            .extend((reason == Reason::Cut).then(|| label.into_owned()));
        let named = selection.text().is_empty() || selection.text().len() == document.len();
        self.omissions.push(Omission {
            named,
            ..scope.omission(&file.root, file.rel.as_str(), reason)
        });
    }

    fn add_paths(&mut self, lent_tokens: usize) {
        let Gathered {
            scope,
            selection,
            wanted,
            ..
        } = self.gathered;
        let resolved = self.gathered.resolved(QUICK_FILES);
        let is_default = matches!(wanted, Wanted::Everything(_));
        let is_large = resolved.files.len() >= QUICK_FILES;
        if let Wanted::Everything(exclusions) = wanted {
            let bytes = self.room() / MAP_SHARE;
            if is_large {
                // Without the walk, nothing tells which folders the exclusions leave.
                if exclusions.is_empty() {
                    self.text += &tree_map::of_working_folder(scope, &resolved.files, bytes);
                }
                return;
            }
            self.text += &tree_map::of_files(&resolved.files, bytes);
        }
        let mut ranked = self.gathered.ranked(
            &resolved,
            if is_large {
                QUICK_DEPTH_OF_MORE
            } else {
                QUICK_DEPTH
            },
        );
        ranked.retain(|(_, score)| !is_default || *score > 0.0);
        let lent = ranked.extract_if(.., |(file, _)| scope.is_lent(&file.root));
        let lent = Vec::from_iter(lent.map(|(file, _)| file));
        let named = ranked.iter().take_while(|(file, _)| file.named).count();
        let listed = if is_default {
            PATHS_SUGGESTED
        } else {
            PATHS_LISTED.max(named)
        };
        let selected = selection
            .iter()
            .map(|s| scope.label(&s.file.root, s.file.rel.as_str()).into_owned());
        let files = ranked.iter().take(listed).map(|(file, _)| file);
        let paths: Vec<String> = selected
            .clone()
            .chain(files.clone().map(|file| self.entry(file)))
            .collect();
        if !is_default {
            let labels = files.map(|file| scope.label(&file.root, &file.path).into_owned());
            self.given.to_read.extend(selected.chain(labels));
        }
        if !paths.is_empty() {
            self.text += if is_default {
                "### Files that may bear on the task\n"
            } else {
                "### Files to read\n"
            };
            paths
                .iter()
                .for_each(|path| _ = writeln!(self.text, "- {}", plain_name(path)));
        }
        if !is_default && ranked.len() > listed {
            _ = writeln!(
                self.text,
                "These are the most relevant of {} files in scope.",
                ranked.len()
            );
        }
        if !lent.is_empty() {
            self.text.push('\n');
            self.limit = bytes_in(lent_tokens).saturating_sub(NOTE_BYTES);
            self.add_packed(&lent);
        }
        self.omissions.extend(resolved.omissions.iter().cloned());
    }

    fn entry(&self, file: &Match) -> String {
        let label = self.gathered.scope.label(&file.root, &file.path);
        let lines: Vec<String> = file.lines.iter().map(ToString::to_string).collect();
        if lines.is_empty() {
            label.into_owned()
        } else {
            format!("{label} (lines {})", lines.join(", "))
        }
    }

    fn finish(self) -> Rendered {
        let Page {
            gathered,
            mut text,
            mut omissions,
            given,
            read,
            ..
        } = self;
        let way_up = gathered.scope.path_from_cwd(gathered.scope.root.path());
        if !text.is_empty() && !way_up.is_empty() {
            text.insert_str(
                0,
                &format!("Paths start at the workspace's top, `{way_up}` from your folder.\n\n"),
            );
        }
        omissions.sort_by_key(|omission| {
            (
                !omission.named,
                omission.reason.is_by_choice(),
                omission.reason == Reason::OverBudget,
            )
        });
        let warning = warning(&omissions, matches!(gathered.wanted, Wanted::Files(_)));
        let further_omissions = omissions.len().saturating_sub(OMISSIONS_LISTED);
        omissions.truncate(OMISSIONS_LISTED);
        omissions.shrink_to_fit();
        Rendered {
            text,
            omissions,
            further_omissions,
            warning,
            given,
            read,
        }
    }
}

/// The default scope is expected to overflow, while files that the user chose are expected to arrive.
fn warning(omissions: &[Omission], user_chose_files: bool) -> Option<String> {
    let is_too_big =
        |reason: &Reason| matches!(reason, Reason::OverBudget | Reason::Oversized { .. });
    let mut missed = omissions
        .iter()
        .filter(|omission| omission.named || (user_chose_files && is_too_big(&omission.reason)));
    let shown: Vec<String> = missed.by_ref().take(3).map(ToString::to_string).collect();
    let more = match missed.count() {
        0 => String::new(),
        count => format!("; and {count} more, which `moot context --format json` lists"),
    };
    (!shown.is_empty()).then(|| format!("Left out of the context: {}{more}", shown.join("; ")))
}
