//! What a tool changed: whole files, before and after.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::{ChangeSetId, RelPath, Root};

/// A rename is a deletion and a new file. Clones share the contents.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChangeSet {
    pub id: ChangeSetId,
    pub root: Root,
    /// Sorted by path, each path once.
    pub files: Vec<FileChange>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
    /// The title of the run that made it, and its author's first words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

/// What the user must know of a tool's work beyond its changes, such as what they leave out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Remark {
    /// Goes on from the tool's name: "also wrote run.log, which git ignores".
    pub text: String,
    /// The change set that holds what was left out.
    pub set_aside: Option<ChangeSetId>,
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.set_aside {
            Some(id) => write!(
                f,
                "{}. That is left out, and `moot apply {id}` takes it.",
                self.text
            ),
            None => write!(f, "{}.", self.text),
        }
    }
}

impl ChangeSet {
    /// Gives the changes a new id, and drops those that change nothing.
    pub fn new(root: &Root, files: impl IntoIterator<Item = FileChange>) -> ChangeSet {
        let by_path: BTreeMap<_, _> = files
            .into_iter()
            .map(|file| (file.path.clone(), file))
            .collect();
        let files = by_path
            .into_values()
            .filter(|file| file.base_unknown || file.before != file.after);
        let id = ChangeSetId::generate("chg");
        ChangeSet {
            id,
            root: root.clone(),
            files: files.collect(),
            remarks: Vec::new(),
            title: None,
        }
    }

    /// Other changes under the same id, with the same remarks.
    pub fn with_files(&self, files: impl IntoIterator<Item = FileChange>) -> ChangeSet {
        ChangeSet {
            id: self.id.clone(),
            remarks: self.remarks.clone(),
            title: self.title.clone(),
            ..ChangeSet::new(&self.root, files)
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &RelPath> {
        self.files.iter().map(|file| &file.path)
    }

    pub fn file(&self, path: &RelPath) -> Option<&FileChange> {
        self.files
            .binary_search_by(|file| file.path.cmp(path))
            .ok()
            .map(|index| &self.files[index])
    }

    /// These changes followed by `later`, which was made on top of them. Keeps this id.
    pub fn then(&self, later: &ChangeSet) -> ChangeSet {
        let continued = later.files.iter().map(|file| FileChange {
            after: file.after.clone(),
            ..self.file(&file.path).unwrap_or(file).clone()
        });
        let mut both = self.with_files(self.files.iter().cloned().chain(continued));
        both.remarks.extend(
            later
                .remarks
                .iter()
                .filter(|it| !self.remarks.contains(it))
                .cloned(),
        );
        both
    }

    /// The changes that take these back.
    pub fn inverse(&self) -> ChangeSet {
        let back = |file: &FileChange| {
            FileChange::new(file.path.clone(), file.after.clone(), file.before.clone())
        };
        self.with_files(self.files.iter().map(back))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileChange {
    pub path: RelPath,
    /// `None` for a new file.
    pub before: Option<Content>,
    /// `None` for a deleted file.
    pub after: Option<Content>,
    /// The file existed, but what the tool started from is lost, so the change cannot be merged.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub base_unknown: bool,
}

impl FileChange {
    pub fn new(path: RelPath, before: Option<Content>, after: Option<Content>) -> FileChange {
        FileChange {
            path,
            before,
            after,
            base_unknown: false,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "StoredContent", try_from = "StoredContent")]
pub struct Content {
    /// For a link, its target.
    pub bytes: Arc<[u8]>,
    pub kind: FileKind,
}

impl Content {
    pub fn new(bytes: impl AsRef<[u8]>, kind: FileKind) -> Content {
        Content {
            bytes: bytes.as_ref().into(),
            kind,
        }
    }

    /// `None` for a link, a binary file, or text in another encoding than UTF-8.
    pub fn text(&self) -> Option<&str> {
        self.has_lines()
            .then(|| std::str::from_utf8(&self.bytes).ok())?
    }

    /// Whether it can be merged line by line, in whatever encoding.
    pub fn has_lines(&self) -> bool {
        self.kind != FileKind::Link && memchr::memchr(0, &self.bytes).is_none()
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:?}({:?})",
            self.kind,
            String::from_utf8_lossy(&self.bytes)
        )
    }
}

/// As much of a file's mode as git keeps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    #[default]
    Regular,
    Executable,
    Link,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredContent {
    Text(FileKind, String),
    Base64(FileKind, String),
}

impl From<Content> for StoredContent {
    fn from(content: Content) -> StoredContent {
        match content.text() {
            Some(text) => StoredContent::Text(content.kind, text.to_owned()),
            None => StoredContent::Base64(content.kind, BASE64_STANDARD.encode(&content.bytes)),
        }
    }
}

impl TryFrom<StoredContent> for Content {
    type Error = base64::DecodeError;

    fn try_from(stored: StoredContent) -> Result<Content, Self::Error> {
        Ok(match stored {
            StoredContent::Text(kind, text) => Content::new(text, kind),
            StoredContent::Base64(kind, encoded) => {
                Content::new(BASE64_STANDARD.decode(encoded)?, kind)
            }
        })
    }
}
