//! What a command points at: a selection, or the files and folders that the user picked.

use std::path::{Path, PathBuf};

use anyhow::Result;
use ropey::Rope;
use tower_lsp_server::gen_lsp_types as lsp;

use super::invocation::Invocation;
use crate::context::{ContextSpec, Pattern, Patterns, Scope};
use crate::lsp::editor::Snapshot;
use crate::lsp::position;
use crate::lsp::prompt_file::is_prompt_file;
use crate::model::{FilePath, Root, Selection, slashed};
use crate::run::RunOptions;
use crate::task::Assignment;
use crate::text::name_some;
use crate::usage;

pub struct Target {
    pub options: RunOptions,
    pub assignment: Assignment,
    pub warnings: Vec<String>,
}

impl Target {
    /// Blocks.
    pub fn of(invocation: &Invocation, folder: PathBuf) -> Result<Target> {
        let Invocation {
            argument, snapshot, ..
        } = invocation;
        let (mut picked, mut warnings) = (invocation.picked()?, Vec::new());
        if picked.is_empty() {
            picked.extend(invocation.path()?);
        }
        let (mut patterns, mut selection) = (argument.context.clone().unwrap_or_default(), None);
        if picked.len() > 1 {
            warnings.extend(drop_unreadable(snapshot, &mut picked)?);
        }
        let root = Root::around(&folder)?;
        if let [path] = &picked[..]
            && let Some(rel) = root.relative(path).filter(|_| !path.is_dir())
        {
            selection = Some(select(snapshot, root.file(rel), argument.range)?);
        } else if !picked.is_empty() {
            patterns = patterns.and(Patterns::from_iter(
                picked.iter().map(|it| naming(it, &folder)),
            ));
        }
        let task = argument.task.clone().filter(|task| !task.trim().is_empty());
        let prompt = selection
            .as_ref()
            .filter(|selection| is_prompt_file(&selection.file.absolute()));
        let texts = prompt
            .map(|selection| &*selection.document)
            .into_iter()
            .chain(task.as_deref());
        let pointed_at: Vec<_> = texts
            .flat_map(Pattern::in_text)
            .chain(patterns.as_slice().to_vec())
            .collect();
        let mut open_folders = snapshot.folders.real_paths();
        // A request is stored as JSON, which cannot hold every path.
        open_folders.retain(|it| it.to_str().is_some() && !Root::is_scratch(&folder));
        let mut options = RunOptions {
            folder,
            yes: argument.yes == Some(true),
            open_folders,
            ..RunOptions::default()
        };
        options.lent_dirs = options.folders_named_by(&pointed_at);
        warnings.extend(options.warning_about(&pointed_at).map(str::to_owned));
        let assignment = Assignment {
            task,
            context: ContextSpec {
                patterns,
                selection,
            },
            tools: argument.tools.clone().unwrap_or_default(),
            rule: argument.rule.clone(),
        };
        Ok(Target {
            options,
            assignment,
            warnings,
        })
    }
}

fn naming(path: &Path, folder: &Path) -> Pattern {
    let inside = path
        .strip_prefix(folder)
        .ok()
        .filter(|it| !it.as_os_str().is_empty());
    Pattern::of_path(&slashed(inside.unwrap_or(path)))
}

/// Of several picks, one that is binary or secret does not stop the others. Returns what to say of them.
fn drop_unreadable(snapshot: &Snapshot, picked: &mut Vec<PathBuf>) -> Result<Option<String>> {
    let (mut readable, mut omissions) = (Vec::new(), Vec::new());
    for path in picked.drain(..) {
        let root = Root::around(&snapshot.folders.ready_folder_of(&path)?)?;
        let file = root.relative(&path).filter(|_| path.is_file());
        let scope = Scope::in_its_root(&snapshot.settings.config(&root)?, &root);
        match file.and_then(|rel| scope.read(&root.file(rel)).err()) {
            Some(omission) => omissions.push(omission),
            None => readable.push(path),
        }
    }
    *picked = readable;
    match (name_some(&omissions), picked.is_empty()) {
        (why, true) => Err(usage!("none of these files can be read: {why}")),
        (why, false) => Ok((!omissions.is_empty()).then(|| format!("Skipped: {why}"))),
    }
}

/// The whole file, if `range` is missing or empty.
fn select(snapshot: &Snapshot, file: FilePath, range: Option<lsp::Range>) -> Result<Selection> {
    let rope = match snapshot.documents.at(&file.absolute()) {
        Some(document) => document.rope.clone(),
        None => {
            let scope = Scope::new(
                &snapshot.settings.config(&file.root)?,
                &file.root,
                file.root.path(),
            );
            Rope::from_str(&scope.read(&file).map_err(|omission| usage!("{omission}"))?)
        }
    };
    let range = range.map(|range| position::offsets(&rope, range, snapshot.capabilities.encoding));
    let range = range
        .filter(|range| !range.is_empty())
        .unwrap_or(0..rope.len_bytes());
    Ok(Selection {
        file,
        document: rope.to_string().into(),
        range,
    })
}
