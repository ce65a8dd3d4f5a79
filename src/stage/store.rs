//! The change sets of one workspace that can still be applied or undone.
//!
//! Each is a file of two JSON lines in the state folder: a header, then the changes.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::files;
use crate::config::create_private_dir;
use crate::model::{ChangeSet, ChangeSetId, RelPath, Root};
use crate::usage;

const VERSION: u32 = 1;
const EXTENSION: &str = "jsonl";
const MOST_RECORDS: usize = 200;
const LIFE: Duration = Duration::from_hours(30 * 24);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Kept,
    Applied,
    Undone,
}

impl State {
    pub fn can_be_applied(self) -> bool {
        self != State::Applied
    }

    pub fn can_be_undone(self) -> bool {
        self == State::Applied
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub state: State,
    /// If kept, what the tool did. Otherwise what moot really did last: the apply, or the undo.
    pub changes: ChangeSet,
    /// Of the files that those changes deleted, so that a private file comes back private.
    #[serde(default)]
    pub(super) permissions: BTreeMap<RelPath, u32>,
    /// It was left out of a tool's change, so it is never what a bare `moot apply` means.
    #[serde(skip)]
    set_aside: bool,
}

impl Record {
    pub fn new(state: State, changes: ChangeSet) -> Record {
        Record {
            state,
            changes,
            permissions: BTreeMap::new(),
            set_aside: false,
        }
    }

    pub(super) fn write(&self, file: &File) -> io::Result<()> {
        let mut writer = BufWriter::new(file);
        serde_json::to_writer(
            &mut writer,
            &Header {
                version: VERSION,
                state: self.state,
                at: Timestamp::now(),
                set_aside: self.set_aside,
            },
        )?;
        writeln!(writer)?;
        serde_json::to_writer(&mut writer, self)?;
        writeln!(writer)?;
        writer.flush()
    }

    pub(super) fn read(path: &Path) -> Result<Record> {
        let (_, rest) = Header::read(path)?;
        serde_json::from_reader(rest).with_context(|| damaged(path))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    version: u32,
    state: State,
    at: Timestamp,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    set_aside: bool,
}

impl Header {
    fn read(path: &Path) -> Result<(Header, BufReader<File>)> {
        let mut reader = BufReader::new(
            File::open(path).with_context(|| format!("cannot read {}", path.display()))?,
        );
        let mut line = Vec::new();
        reader.read_until(b'\n', &mut line)?;
        let header: serde_json::Value =
            serde_json::from_slice(&line).with_context(|| damaged(path))?;
        if header["version"]
            .as_u64()
            .is_some_and(|version| version > VERSION.into())
        {
            bail!(
                "{} was written by a newer moot. Upgrade to use it.",
                path.display()
            );
        }
        Ok((
            serde_json::from_value(header).with_context(|| damaged(path))?,
            reader,
        ))
    }
}

fn damaged(path: &Path) -> String {
    format!("{} is damaged, and was left as it is", path.display())
}

#[derive(Clone)]
pub struct Store {
    pub(super) state: PathBuf,
    folder: PathBuf,
}

impl Store {
    pub fn new(state: &Path, root: &Root) -> Store {
        Store {
            state: state.to_owned(),
            folder: state.join("changes").join(files::workspace_key(root)),
        }
    }

    /// Keeps `changes` for `moot apply`, unless they have been applied before.
    pub fn keep(&self, changes: &ChangeSet) -> Result<()> {
        let path = self.path(&changes.id);
        if path.exists() && Header::read(&path)?.0.state != State::Kept {
            return Ok(());
        }
        self.save(&Record::new(State::Kept, changes.clone()))?;
        self.prune();
        Ok(())
    }

    /// Keeps `changes` for a `moot apply` that names them.
    pub(super) fn set_aside(&self, changes: &ChangeSet) -> Result<()> {
        self.save(&Record {
            set_aside: true,
            ..Record::new(State::Kept, changes.clone())
        })?;
        self.prune();
        Ok(())
    }

    pub fn save(&self, record: &Record) -> Result<()> {
        let saved = self.create_folder().and_then(|()| {
            let file = tempfile::NamedTempFile::new_in(&self.folder)?;
            record.write(file.as_file())?;
            Ok(file.persist(self.path(&record.changes.id)).map(drop)?)
        });
        saved.with_context(|| format!("cannot keep the change set in {}", self.folder.display()))
    }

    /// The changes that applying `id` makes; without an id, those of the last one kept or undone.
    pub fn to_apply(&self, id: Option<&str>) -> Result<ChangeSet> {
        let record = self.find(id, State::can_be_applied, "apply")?;
        match record.state {
            State::Kept => Ok(record.changes),
            State::Undone => Ok(record.changes.inverse()),
            State::Applied => Err(usage!(
                "{0} is applied already. `moot undo {0}` takes it back.",
                record.changes.id
            )),
        }
    }

    /// The changes that undoing `id` makes; without an id, those for the last one applied.
    pub fn to_undo(&self, id: Option<&str>) -> Result<ChangeSet> {
        let record = self.find(id, State::can_be_undone, "undo")?;
        match record.state {
            State::Applied => Ok(record.changes.inverse()),
            _ => Err(usage!(
                "{0} is not applied. `moot apply {0}` applies it.",
                record.changes.id
            )),
        }
    }

    /// Newest first. What cannot be read is left out.
    pub fn list(&self) -> Vec<(ChangeSetId, State, Timestamp)> {
        let listed = self.records().filter_map(|path| {
            let (header, _) = Header::read(&path).ok()?;
            Some((
                ChangeSetId(path.file_stem()?.to_str()?.to_owned()),
                header.state,
                header.at,
            ))
        });
        let mut listed: Vec<_> = listed.collect();
        listed.sort_by_key(|(_, _, at)| std::cmp::Reverse(*at));
        listed
    }

    pub fn load(&self, id: &ChangeSetId) -> Result<Record> {
        Record::read(&self.path(id))
    }

    fn find(&self, id: Option<&str>, wanted: fn(State) -> bool, verb: &str) -> Result<Record> {
        let Some(id) = id else {
            let is_set_aside =
                |id| Header::read(&self.path(id)).is_ok_and(|(header, _)| header.set_aside);
            let listed = self.list();
            let last = listed
                .iter()
                .find(|(id, state, _)| wanted(*state) && !is_set_aside(id));
            self.check_readable_since(last.map(|(id, ..)| id))?;
            return self.load(
                &last
                    .ok_or_else(|| usage!("this workspace has no change set to {verb}"))?
                    .0,
            );
        };
        let id = ChangeSetId(id.to_owned());
        if id.as_str().contains(['/', '\\']) || !self.path(&id).exists() {
            return Err(usage!(
                "this workspace has no change set {id}. `moot apply --list` shows those it has."
            ));
        }
        self.load(&id)
    }

    /// A later record that cannot be read may be the one that the user means by "the last".
    fn check_readable_since(&self, id: Option<&ChangeSetId>) -> Result<()> {
        let modified = |path: &Path| fs::metadata(path).ok().map(|it| files::modified(&it));
        let since = id.and_then(|id| modified(&self.path(id)));
        self.records()
            .filter(|path| modified(path) >= since)
            .try_for_each(|path| Header::read(&path).map(drop))
    }

    fn records(&self) -> impl Iterator<Item = PathBuf> {
        let paths = fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        paths.filter(|path| path.extension() == Some(EXTENSION.as_ref()))
    }

    /// Where an editor with no diff view can be shown the patch. It is pruned with the records.
    pub fn patch_path(&self, id: &ChangeSetId) -> PathBuf {
        self.folder.join(format!("{id}.diff"))
    }

    pub(super) fn path(&self, id: &ChangeSetId) -> PathBuf {
        self.folder.join(format!("{id}.{EXTENSION}"))
    }

    pub(super) fn journal_path(&self) -> PathBuf {
        self.folder.with_extension("journal")
    }

    pub(super) fn create_folder(&self) -> io::Result<()> {
        create_private_dir(&self.folder)
    }

    fn prune(&self) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut dated: Vec<_> = entries
            .filter_map(|it| Some((files::modified(&it.metadata().ok()?), it.path())))
            .collect();
        dated.sort_by(|a, b| b.cmp(a));
        let oldest = SystemTime::now() - LIFE;
        let mut newer_records = 0;
        for (modified, path) in &dated {
            let is_record = path.extension() == Some(EXTENSION.as_ref());
            let is_ours = || !is_record || Header::read(path).is_ok();
            if (newer_records >= MOST_RECORDS || *modified < oldest) && is_ours() {
                _ = fs::remove_file(path);
            }
            newer_records += usize::from(is_record);
        }
    }
}
