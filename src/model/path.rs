//! A file is a workspace root and a path that cannot leave it.

use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::usage;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FilePath {
    pub root: Root,
    pub rel: RelPath,
}

impl FilePath {
    pub fn absolute(&self) -> PathBuf {
        self.root.join(&self.rel)
    }
}

/// A workspace's top folder: absolute, with links resolved.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Root(Arc<Path>);

impl Root {
    /// Git's top level around `folder`, else `folder` itself.
    pub fn around(folder: &Path) -> Result<Root> {
        let folder = Root::at(folder)?;
        let top = folder
            .path()
            .ancestors()
            .find(|ancestor| Root::is_scratch(ancestor) || Root::is_repository(ancestor));
        Ok(top.map_or_else(|| folder.clone(), |top| Root(top.into())))
    }

    /// How the name of an empty folder starts that stands in for a workspace.
    pub const SCRATCH: &str = "moot-untitled-";

    /// Such a folder is a workspace of its own, also in a home folder that is a repository.
    pub fn is_scratch(folder: &Path) -> bool {
        let name = folder.file_name().and_then(|name| name.to_str());
        name.is_some_and(|name| name.starts_with(Root::SCRATCH))
    }

    /// Git passes over an empty `.git`, which some sandboxes leave behind as a mount point.
    pub fn is_repository(folder: &Path) -> bool {
        let git = folder.join(".git");
        git.is_file() || git.join("HEAD").exists()
    }

    /// Exactly `folder`, whatever repository it lies in.
    pub fn at(folder: &Path) -> Result<Root> {
        match dunce::canonicalize(folder) {
            Ok(path) if path.is_dir() => Ok(Root(path.into())),
            Ok(_) => Err(usage!("{} is not a folder", folder.display())),
            Err(error) => Err(usage!(
                "cannot open the folder {}: {error}",
                folder.display()
            )),
        }
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn join(&self, rel: &RelPath) -> PathBuf {
        let mut path = self.0.to_path_buf();
        path.extend(rel.0.split('/'));
        path
    }

    pub fn file(&self, rel: RelPath) -> FilePath {
        FilePath {
            root: self.clone(),
            rel,
        }
    }

    /// The part of `absolute` under this root, judged by its spelling alone.
    pub fn relative(&self, absolute: &Path) -> Option<RelPath> {
        RelPath::new(absolute.strip_prefix(&self.0).ok()?)
    }
}

impl fmt::Display for Root {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(f)
    }
}

/// A non-empty path under a root, in UTF-8, joined by `/`, with no `.` or `..`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RelPath(String);

impl RelPath {
    /// `None` if `path` is empty, absolute, not UTF-8, or climbs out of its root.
    pub fn new(path: impl AsRef<Path>) -> Option<RelPath> {
        let mut parts = Vec::new();
        for component in path.as_ref().components() {
            match component {
                Component::Normal(part) => parts.push(part.to_str()?),
                Component::CurDir => {}
                Component::ParentDir => _ = parts.pop()?,
                Component::RootDir | Component::Prefix(_) => return None,
            }
        }
        (!parts.is_empty()).then(|| RelPath(parts.join("/")))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn file_name(&self) -> &str {
        file_name(&self.0)
    }
}

impl TryFrom<String> for RelPath {
    type Error = String;

    fn try_from(text: String) -> Result<RelPath, String> {
        RelPath::new(&text).ok_or_else(|| format!("`{text}` is not a path inside the workspace"))
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// With `/` between its parts on every platform.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// The last part of a path that is joined by `/`.
pub fn file_name(path: &str) -> &str {
    &path[memchr::memrchr(b'/', path.as_bytes()).map_or(0, |slash| slash + 1)..]
}

/// The starts of a path that is joined by `/`, from the top down, without the root and the path itself.
pub fn folders_above(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

/// Resolves links as far as the path exists, and `..` by spelling after that.
pub fn real_path(path: &Path) -> PathBuf {
    if let Ok(real) = dunce::canonicalize(path) {
        return real;
    }
    let mut real = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = real.pop(),
            Component::CurDir => {}
            other => real.push(other),
        }
        if real.is_symlink() {
            real = dunce::canonicalize(&real).unwrap_or(real);
        }
    }
    real
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_real_path_follows_links_before_it_climbs_and_need_not_exist() {
        let folder = tempfile::tempdir().unwrap();
        let top = real_path(folder.path());
        std::fs::create_dir_all(top.join("a/b")).unwrap();
        std::os::unix::fs::symlink("a/b", top.join("link")).unwrap();
        for (spelled, real) in [
            ("link/new/x", "a/b/new/x"),
            ("link/../x", "a/x"),
            ("new/../link/x", "a/b/x"),
        ] {
            assert_eq!(real_path(&top.join(spelled)), top.join(real), "{spelled}");
        }
    }
}
