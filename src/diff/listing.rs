//! Asks git which files differ. Paths are bytes, since a name need not be UTF-8.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use crate::model::{FileKind, RelPath, Root};
use crate::process::Git;
use crate::process::parallel::both;

pub type Listing<T> = BTreeMap<Vec<u8>, T>;

/// A file in one tree.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Version {
    pub kind: Kind,
    /// `None` for what is on disk, and in no object.
    pub id: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    File(FileKind),
    /// A submodule, or a folder with a `.git` of its own.
    Repository,
}

impl Version {
    /// `None` for the mode of zeros with which git says that there is no file.
    pub fn new(mode: &str, id: Option<&str>) -> Option<Version> {
        let kind = match mode {
            "000000" => return None,
            "160000" => Kind::Repository,
            "120000" => Kind::File(FileKind::Link),
            "100755" => Kind::File(FileKind::Executable),
            _ => Kind::File(FileKind::Regular),
        };
        Some(Version {
            kind,
            id: id.map(str::to_owned),
        })
    }

    pub fn on_disk(root: &Root, path: &[u8]) -> Version {
        let found = rel_path(path).and_then(|path| root.join(&path).symlink_metadata().ok());
        let kind = match found {
            Some(found) if found.is_symlink() => FileKind::Link,
            #[cfg(unix)]
            Some(found) if std::os::unix::fs::MetadataExt::mode(&found) & 0o100 != 0 => {
                FileKind::Executable
            }
            _ => FileKind::Regular,
        };
        Version {
            kind: Kind::File(kind),
            id: None,
        }
    }
}

/// A file that is not the same in HEAD, in the index and on disk.
#[derive(Clone, Default)]
pub struct Local {
    pub head: Option<Version>,
    pub index: Option<Version>,
    pub disk: Option<Version>,
    pub has_conflict: bool,
}

pub fn rel_path(path: &[u8]) -> Option<RelPath> {
    RelPath::new(str::from_utf8(path).ok()?)
}

/// The old and the new version of each file that differs. `None` stands for the empty tree.
pub fn between(
    git: &Git<'_>,
    old: Option<&str>,
    new: Option<&str>,
) -> Result<Listing<[Option<Version>; 2]>> {
    let mut files = Listing::new();
    if old == new {
        return Ok(files);
    }
    let tree = |id: Option<&str>| match id {
        Some(id) => Ok(id.to_owned()),
        None => git.empty_tree(),
    };
    let options = [
        "diff-tree",
        "-r",
        "-z",
        "--raw",
        "--no-abbrev",
        "--no-renames",
        "--ignore-submodules=none",
    ];
    let output = git.bytes(&[&options[..], &[&tree(old)?, &tree(new)?, "--"]].concat())?;
    let mut records = records(&output);
    while let Some((record, path)) = records.next().zip(records.next()) {
        let ([old_mode, new_mode, old, new], _) = fields(&record[1..])?;
        files.insert(
            path.to_owned(),
            [
                Version::new(old_mode, Some(old)),
                Version::new(new_mode, Some(new)),
            ],
        );
    }
    Ok(files)
}

/// Also returns what git complained of, such as a folder that it could not open.
pub fn local(git: &Git<'_>, root: &Root) -> Result<(Listing<Local>, String)> {
    let status = [
        "status",
        "--porcelain=v2",
        "-z",
        "--untracked-files=no",
        "--no-renames",
        "--ignore-submodules=none",
    ];
    // `git status` would look for new files only after it has checked the known ones.
    let names = [
        "ls-files",
        "-z",
        "-v",
        "--cached",
        "--others",
        "--exclude-standard",
    ];
    let (status, names) = both(
        || output_and_complaints(git, &status),
        || output_and_complaints(git, &names),
    );
    let ((status, _), (names, complaints)) = (status?, names?);
    let mut files = Listing::<Local>::new();
    for record in records(&status) {
        match record[0] {
            b'1' => {
                let ([_, state, _, head_mode, index_mode, disk_mode, head, index], path) =
                    fields(record)?;
                let (head, index) = (
                    Version::new(head_mode, Some(head)),
                    Version::new(index_mode, Some(index)),
                );
                let disk = if state.ends_with('.') {
                    index.clone()
                } else {
                    Version::new(disk_mode, None)
                };
                files.insert(
                    path.to_owned(),
                    Local {
                        head,
                        index,
                        disk,
                        has_conflict: false,
                    },
                );
            }
            b'u' => {
                let ([_, _, _, _, our_mode, _, disk_mode, _, ours, _], path) = fields(record)?;
                let (head, disk) = (
                    Version::new(our_mode, Some(ours)),
                    Version::new(disk_mode, None),
                );
                files.insert(
                    path.to_owned(),
                    Local {
                        index: head.clone(),
                        head,
                        disk,
                        has_conflict: true,
                    },
                );
            }
            _ => {}
        }
    }
    for path in records(&names).filter_map(|record| record.strip_prefix(b"? ")) {
        let (path, version) = match path.strip_suffix(b"/") {
            Some(folder) => (
                folder,
                Version {
                    kind: Kind::Repository,
                    id: None,
                },
            ),
            None => (path, Version::on_disk(root, path)),
        };
        files.entry(path.to_owned()).or_default().disk = Some(version);
    }
    for (path, edit) in unwatched_edits(git, root, &names)? {
        files
            .entry(path)
            .and_modify(|known| known.disk = edit.disk.clone())
            .or_insert(edit);
    }
    Ok((files, complaints))
}

fn output_and_complaints(git: &Git<'_>, arguments: &[&str]) -> Result<(Vec<u8>, String)> {
    let output = git.command(arguments).env("LC_ALL", "C").output();
    let output = output.context("cannot run git")?;
    let complaints = String::from_utf8_lossy(&output.stderr).into_owned();
    anyhow::ensure!(
        output.status.success(),
        "git {}: {}",
        arguments[0],
        complaints.trim()
    );
    Ok((output.stdout, complaints))
}

/// The edits to files that git was told not to look at, by `assume-unchanged` or `skip-worktree`.
fn unwatched_edits(git: &Git<'_>, root: &Root, tagged_names: &[u8]) -> Result<Listing<Local>> {
    let is_unwatched = |record: &&[u8]| b"hsS".contains(&record[0]);
    // Few repositories have any, and the bare names are listed in half the time.
    if !records(tagged_names).any(|it| is_unwatched(&it)) {
        return Ok(Listing::new());
    }
    let index = git.bytes(&["ls-files", "-z", "-v", "--stage"])?;
    let (mut edits, mut present, mut names) = (Listing::new(), Vec::new(), Vec::new());
    let edit = |index: Option<Version>, disk| Local {
        head: index.clone(),
        index,
        disk,
        has_conflict: false,
    };
    for record in records(&index).filter(is_unwatched) {
        let ([tag, mode, id, _], path) = fields(record)?;
        let (Some(file), false) = (rel_path(path), mode == "160000") else {
            continue;
        };
        let (version, absolute) = (Version::new(mode, Some(id)), root.join(&file));
        match absolute.symlink_metadata() {
            Ok(found) if found.is_file() && std::fs::File::open(&absolute).is_ok() => {
                let escaped = file
                    .as_str()
                    .replace('\\', "\\\\")
                    .replace('"', "\\\"")
                    .replace('\n', "\\n");
                names.extend(format!("\"{escaped}\"\n").bytes());
                present.push((path, mode, id));
            }
            Ok(found) if !found.is_dir() => {
                edits.insert(
                    path.to_owned(),
                    edit(version, Some(Version::on_disk(root, path))),
                );
            }
            _ if tag == "h" => _ = edits.insert(path.to_owned(), edit(version, None)),
            // A sparse checkout leaves it out.
            _ => {}
        }
    }
    if !present.is_empty() {
        let ids = git.feed(&["hash-object", "--stdin-paths"], &names, &[])?;
        for ((path, mode, id), now) in present
            .into_iter()
            .zip(String::from_utf8_lossy(&ids).lines())
        {
            if id != now {
                edits.insert(
                    path.to_owned(),
                    edit(Version::new(mode, Some(id)), Version::new(mode, None)),
                );
            }
        }
    }
    Ok(edits)
}

pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let records = memchr::memchr_iter(0, output)
        .map(move |end| &output[std::mem::replace(&mut start, end + 1)..end]);
    records.filter(|record| !record.is_empty())
}

/// The first `N` words of a record, and the rest.
fn fields<const N: usize>(record: &[u8]) -> Result<([&str; N], &[u8])> {
    let mut parts = record.splitn(N + 1, |byte| matches!(byte, b' ' | b'\t'));
    let words: Vec<&str> = parts
        .by_ref()
        .take(N)
        .filter_map(|word| str::from_utf8(word).ok())
        .collect();
    let words = words.try_into().ok();
    let words = words.with_context(|| {
        format!(
            "git printed `{}`, which moot cannot read",
            record.escape_ascii()
        )
    })?;
    Ok((words, parts.next().unwrap_or_default()))
}
