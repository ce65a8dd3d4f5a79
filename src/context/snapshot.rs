//! The code as one discussion sees it. Each file is read once, and that text serves every prompt,
//! stage and anchor, whatever the user types or saves meanwhile.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;
use parking_lot::Mutex;

use super::coverage::Coverage;
use super::gather::{Gathered, Wanted, gather};
use super::given::Given;
use super::omission::Omission;
use super::pattern::Pattern;
use super::read::text_of;
use super::render::{Delivery, Rendered};
use super::scope::Scope;
use super::spec::ContextSpec;
use crate::model::{Buffers, ChangeSet, FileKind, FilePath, Selection, real_path};

/// Every method that reads a file blocks.
pub struct Snapshot {
    gathered: Gathered,
    /// Without the seeds, which a stage lays in by itself.
    unsaved: Buffers,
    /// The paths in the patterns and in the task.
    mentioned: Vec<String>,
    exclusions: Vec<Pattern>,
    shown: Vec<FilePath>,
    /// By real path.
    read: Mutex<HashMap<PathBuf, ReadFile>>,
    rendered: Mutex<Vec<(Delivery, Arc<Rendered>)>>,
}

struct ReadFile {
    text: Arc<str>,
    stamp: Option<(SystemTime, u64)>,
}

impl Snapshot {
    /// The workspace of `scope`, with its unsaved text and with `seeds` laid over it.
    pub fn take(
        mut scope: Scope,
        seeds: &[ChangeSet],
        spec: &ContextSpec,
        task: &str,
    ) -> Result<Snapshot> {
        let unsaved = scope.buffers.clone();
        scope.buffers = with_seeds(&unsaved, seeds);
        let patterns = spec
            .patterns
            .as_slice()
            .iter()
            .cloned()
            .chain(Pattern::in_text(task));
        Ok(Snapshot {
            gathered: gather(&scope, spec, task)?,
            unsaved,
            mentioned: patterns.map(|pattern| pattern.path).collect(),
            exclusions: spec.exclusions_with(task),
            shown: Vec::new(),
            read: Mutex::default(),
            rendered: Mutex::default(),
        })
    }

    /// For prompts that show `files` by themselves, in these texts. It then adds only the files that
    /// were named, and neither the working folder's best nor the project's instructions.
    pub fn behind(mut self, files: impl IntoIterator<Item = (FilePath, Arc<str>)>) -> Snapshot {
        self.gathered.has_instructions = false;
        if let Wanted::Everything(_) = self.gathered.wanted {
            self.gathered.wanted = Wanted::Nothing;
        }
        for (file, text) in files {
            self.keep(real_path(&file.absolute()), text);
            self.shown.push(file);
        }
        self
    }

    pub fn scope(&self) -> &Scope {
        &self.gathered.scope
    }

    /// The scope in which each file that has been read has the text that it had then.
    pub(super) fn scope_as_read(&self) -> Scope {
        Scope {
            buffers: self.laid_under(&self.scope().buffers, |_, _| true),
            ..self.scope().clone()
        }
    }

    pub fn exclusions(&self) -> &[Pattern] {
        &self.exclusions
    }

    pub fn selection(&self) -> Option<&Selection> {
        self.gathered.selection.as_ref()
    }

    /// The patterns that match nothing.
    pub fn misses(&self) -> &[String] {
        &self.gathered.misses
    }

    /// The files that the user pointed at or the prompts show, which need not exist.
    pub fn mentioned_files(&self) -> Vec<FilePath> {
        self.mentioned
            .iter()
            .filter_map(|path| self.scope().locate(path))
            .chain(self.shown.clone())
            .collect()
    }

    /// The context for a prompt. Seats with the same `delivery` share it.
    pub fn render(&self, delivery: Delivery) -> Arc<Rendered> {
        let mut known = self.rendered.lock();
        if let Some((_, rendered)) = known.iter().find(|(known, _)| *known == delivery) {
            return rendered.clone();
        }
        let mut gathered = self.gathered.clone();
        gathered.scope.buffers = self.laid_under(&gathered.scope.buffers, |_, _| true);
        let mut rendered = gathered.render(delivery);
        let mut folders = HashMap::new();
        for (path, text) in std::mem::take(&mut rendered.read) {
            self.keep(real_path_among(&mut folders, &path), text);
        }
        // A tool that opens these itself must find them as the others did.
        for file in rendered
            .given
            .to_read
            .iter()
            .filter_map(|label| self.scope().locate(label))
        {
            _ = self.read(&file);
        }
        tracing::debug!(
            ?delivery,
            bytes = rendered.text.len(),
            "rendered the context"
        );
        known.push_mut((delivery, Arc::new(rendered))).1.clone()
    }

    pub fn read(&self, file: &FilePath) -> Result<Arc<str>, Omission> {
        let scope = self.scope();
        let real = real_path(&file.absolute());
        // A secret's name keeps it out, also where it is a link to a file that has been read.
        let kept = self.read.lock().get(&real).map(|file| file.text.clone());
        match kept.filter(|_| !scope.is_secret(&file.root, file.rel.as_str())) {
            Some(text) => Ok(text),
            None => scope.read(file).map(|text| self.keep(real, text)),
        }
    }

    /// What a stage needs in order to show this snapshot: the unsaved text, and the text of each file
    /// that has been saved anew since it was read.
    pub fn stage_buffers(&self) -> Buffers {
        let is_seeded = |path: &Path| self.scope().buffers.get(path).is_some();
        self.laid_under(&self.unsaved, |path, file| {
            !is_seeded(path) && stamp(path) != file.stamp
        })
    }

    /// The files outside the workspace that have changed on disk since they were read.
    pub fn changed_outside(&self) -> Vec<PathBuf> {
        let read = self.read.lock();
        let outside = (read.iter()).filter(|(path, _)| !path.starts_with(self.scope().root.path()));
        let changed = outside.filter(|(path, file)| stamp(path) != file.stamp);
        changed.map(|(path, _)| path.clone()).collect()
    }

    /// `given` has an entry for each call that looked for findings, and whose reply was read.
    pub fn coverage(&self, given: &[&Given]) -> Coverage {
        self.gathered.coverage(given)
    }

    /// Returns the text that counts, which is the first that was read.
    fn keep(&self, real: PathBuf, text: Arc<str>) -> Arc<str> {
        let stamp = stamp(&real);
        self.read
            .lock()
            .entry(real)
            .or_insert(ReadFile { text, stamp })
            .text
            .clone()
    }

    fn laid_under(&self, buffers: &Buffers, wanted: impl Fn(&Path, &ReadFile) -> bool) -> Buffers {
        let read = self.read.lock();
        let kept = read.iter().filter(|(path, file)| wanted(path, file));
        let kept = kept.map(|(path, file)| (path.as_path(), &file.text));
        kept.chain(buffers.iter())
            .map(|(path, text)| (path.to_owned(), text.clone()))
            .collect()
    }
}

/// The text that a tool finds in a stage with these seeds. A file that is gone, or no text, is empty.
fn with_seeds(unsaved: &Buffers, seeds: &[ChangeSet]) -> Buffers {
    let seeded = seeds.iter().flat_map(|seed| {
        seed.files.iter().map(|file| {
            let content = file.after.as_ref().filter(|it| it.kind != FileKind::Link);
            let text = content.and_then(|it| text_of(file.path.as_str(), &it.bytes).ok());
            (seed.root.join(&file.path), text.unwrap_or_default().into())
        })
    });
    let unsaved = unsaved
        .iter()
        .map(|(path, text)| (path.to_owned(), text.clone()));
    unsaved.chain(seeded).collect()
}

/// [`real_path`], which resolves each of the `folders` once. It costs a system call for each part of a path.
fn real_path_among(folders: &mut HashMap<PathBuf, PathBuf>, path: &Path) -> PathBuf {
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) if !path.is_symlink() => {
            let real = folders.entry(folder.to_owned());
            real.or_insert_with(|| real_path(folder)).join(name)
        }
        _ => real_path(path),
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let file = path.metadata().ok()?;
    Some((file.modified().ok()?, file.len()))
}
