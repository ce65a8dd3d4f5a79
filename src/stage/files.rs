//! Reads and writes single files under a folder, never through a symbolic link.

use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::platform;
use crate::model::{Content, FileKind, RelPath, Root, digest, folders_above};

/// Changes whenever the file does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp(pub u64);

impl Stamp {
    pub fn of(metadata: &Metadata) -> Stamp {
        let mut hasher = DefaultHasher::new();
        (metadata.len(), modified(metadata), platform::identity(metadata)).hash(&mut hasher);
        Stamp(hasher.finish())
    }
}

pub fn modified(metadata: &Metadata) -> SystemTime {
    metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH)
}

/// `None` unless a file or link of exactly that name is there, with only real folders above it.
pub fn inspect(top: &Path, path: &RelPath) -> io::Result<Option<Metadata>> {
    if obstacle(top, path).is_some() {
        return Ok(None);
    }
    let absolute = top.join(path.as_str());
    match fs::symlink_metadata(&absolute) {
        Ok(found) if found.is_symlink() => Ok(Some(found)),
        Ok(found) => Ok((found.is_file() && is_spelled_so(&absolute)).then_some(found)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// These systems open `Foo` when asked for `foo`, which would hide a rename from one to the other.
fn is_spelled_so(file: &Path) -> bool {
    let folded = |real: PathBuf| {
        let [real, asked] = [&real, file].map(|path| path.file_name().unwrap_or_default());
        real != asked && real.eq_ignore_ascii_case(asked)
    };
    !(cfg!(any(target_os = "macos", windows)) && fs::canonicalize(file).is_ok_and(folded))
}

/// The file or link that stands where a folder above `path` should be.
pub fn obstacle<'a>(top: &Path, path: &'a RelPath) -> Option<&'a str> {
    folders_above(path.as_str())
        .find(|folder| fs::symlink_metadata(top.join(folder)).is_ok_and(|it| !it.is_dir()))
}

pub fn read(top: &Path, path: &RelPath) -> io::Result<Option<Content>> {
    let Some(metadata) = inspect(top, path)? else { return Ok(None) };
    let absolute = top.join(path.as_str());
    let bytes = match metadata.is_symlink() {
        true => fs::read_link(absolute)?.into_os_string().into_encoded_bytes(),
        false => fs::read(absolute)?,
    };
    Ok(Some(Content::new(bytes, platform::kind(&metadata))))
}

/// Makes `path` hold `content`, whatever is in the way. For stages only: it is not atomic.
pub fn overwrite(top: &Path, path: &RelPath, content: Option<&Content>) -> io::Result<()> {
    let absolute = top.join(path.as_str());
    let Some(content) = content else {
        return inspect(top, path)?.map_or(Ok(()), |_| fs::remove_file(absolute));
    };
    make_way(top, path)?;
    create(&absolute, content, None)
}

/// Leaves nothing at `path`, and real folders above it.
pub fn make_way(top: &Path, path: &RelPath) -> io::Result<()> {
    if let Some(obstacle) = obstacle(top, path) {
        remove(&top.join(obstacle))?;
    }
    let absolute = top.join(path.as_str());
    remove(&absolute)?;
    absolute.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Fails if anything is at `path`. The file gets `permissions`, but for the executable bits.
pub fn create(path: &Path, content: &Content, permissions: Option<u32>) -> io::Result<()> {
    if content.kind == FileKind::Link {
        return platform::link(&platform::path_from(&content.bytes), path);
    }
    let mut file = platform::create_file(path, content.kind, permissions)?;
    io::Write::write_all(&mut file, &content.bytes)
}

/// Removes a file, link or whole folder, also a read-only one. It need not exist.
pub fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(()),
        Err(error) => Err(error),
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            unlock_folders(path);
            fs::remove_dir_all(path)
        }),
        // Windows removes a link to a folder as a folder.
        Ok(_) => fs::remove_file(path).or_else(|error| fs::remove_dir(path).map_err(|_| error)),
    }
}

fn unlock_folders(folder: &Path) {
    _ = platform::make_private(folder);
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir()))
        .for_each(|it| unlock_folders(&it.path()));
}

/// A folder name that stands for one workspace.
pub fn workspace_key(root: &Root) -> String {
    digest(root.path().as_os_str().as_encoded_bytes())[..16].to_owned()
}
