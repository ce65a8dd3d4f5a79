//! Reads a whole workspace once, for a search.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use encoding_rs::Encoding;

use super::bulk::looks_vendored;
use super::ignores::Ignores;
use super::scope::{Scope, is_git_data};
use super::walk::{Entry, EntryKind, Folder, Walker};
use crate::model::Root;
use crate::process::parallel::for_each_with;
use crate::text::decode_keeping_line_ends;

/// Few source files are larger, so few need a look at their size.
const USUAL_BYTES: usize = 128 * 1024;
const BLOCK_BYTES: usize = 512;

/// The files of a workspace. It can be made before it is known what to look for, and serves any
/// number of searches.
pub struct FileList {
    walker: Walker,
    folders: Vec<(Folder, Ignores)>,
}

impl FileList {
    pub fn of(root: &Root) -> FileList {
        crate::process::assert_may_block();
        let walker = Walker::new(root);
        let folders = walker.folders_with_rules();
        FileList { walker, folders }
    }
}

impl Scope {
    /// Looks, in parallel and in no order, at each text file whose path `wants` accepts. What
    /// `look` finds goes to `keep`, unless the file is ignored or secret by its name. It passes
    /// over links, vendored folders, and what is oversized or unreadable. The bytes are not decoded, so text for a
    /// prompt must come from [`Scope::read`].
    pub fn scan<T>(
        &self,
        files: &FileList,
        wants: impl Fn(&str) -> bool + Sync,
        look: impl Fn(&str, &[u8]) -> Option<T> + Sync,
        keep: impl Fn(T) + Sync,
    ) {
        crate::process::assert_may_block();
        let unsaved: Vec<_> = self.buffers.under(&self.root).collect();
        let is_unsaved = HashSet::<&str>::from_iter(unsaved.iter().map(|(path, _)| path.as_str()));
        let is_due = |file: &&Entry| {
            file.kind == EntryKind::File && wants(&file.path) && !is_unsaved.contains(&*file.path)
        };
        let new_room = || vec![0; USUAL_BYTES];
        for_each_with(&files.folders, new_room, |room, (folder, rules)| {
            if folder.path.split('/').any(looks_vendored) {
                return;
            }
            let mut due = folder.entries.iter().filter(is_due).peekable();
            let open = |_| OpenFolder::at(self.root.path().join(&folder.path)).ok();
            let Some(open) = due.peek().and_then(open) else {
                return;
            };
            for file in due {
                let found = match read_into(room, &open, file.name(), self.file_bytes) {
                    Some(bytes) if Encoding::for_bom(bytes).is_some() => {
                        look(&file.path, decode_keeping_line_ends(bytes).as_bytes())
                    }
                    Some(bytes) if memchr::memchr(0, &bytes[..bytes.len().min(8000)]).is_none() => {
                        look(&file.path, bytes)
                    }
                    _ => None,
                };
                // These rules are slow, and nearly all files have nothing to keep.
                let is_admitted =
                    || !rules.ignores(&file.path, false) && !self.is_secret(&self.root, &file.path);
                found.filter(|_| is_admitted()).into_iter().for_each(&keep);
            }
        });
        for (path, text) in &unsaved {
            let path = path.as_str();
            let fits = !text.is_empty() && text.len() as u64 <= self.file_bytes;
            if fits
                && wants(path)
                && !self.is_secret(&self.root, path)
                && !is_git_data(path)
                && files.walker.ignored_part("", path, false).is_none()
            {
                look(path, text.as_bytes()).into_iter().for_each(&keep);
            }
        }
    }
}

fn read_into<'a>(
    room: &'a mut Vec<u8>,
    folder: &OpenFolder,
    name: &str,
    limit: u64,
) -> Option<&'a [u8]> {
    let (mut file, mut length) = (folder.open(name).ok()?, 0);
    loop {
        let more = match file.read(&mut room[length..]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            more => more.ok()?,
        };
        length += more;
        // A file system stops short only at the end of a file or of a block. That saves a second read.
        if more == 0 || length < room.len() && length % BLOCK_BYTES != 0 {
            return (length as u64 <= limit).then_some(&room[..length]);
        }
        if length == room.len() {
            let size = file.metadata().ok()?.len().max(length as u64);
            room.resize(Some(size).filter(|&size| size <= limit)? as usize + 1, 0);
        }
    }
}

/// Saves the system from following the whole path for each file.
#[cfg(unix)]
struct OpenFolder(File);

#[cfg(unix)]
impl OpenFolder {
    fn at(path: PathBuf) -> io::Result<OpenFolder> {
        File::open(path).map(OpenFolder)
    }

    /// A link or a pipe may have taken the file's place since it was listed.
    fn open(&self, name: &str) -> io::Result<File> {
        use rustix::fs::{Mode, OFlags, openat};
        let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NOFOLLOW | OFlags::NONBLOCK;
        Ok(openat(&self.0, name, flags, Mode::empty())?.into())
    }
}

#[cfg(not(unix))]
struct OpenFolder(PathBuf);

#[cfg(not(unix))]
impl OpenFolder {
    fn at(path: PathBuf) -> io::Result<OpenFolder> {
        Ok(OpenFolder(path))
    }

    fn open(&self, name: &str) -> io::Result<File> {
        File::open(self.0.join(name))
    }
}
