//! What a file is for, going by its path.

use crate::context::bulk;
use crate::model::file_name;

/// The most important first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Source,
    Test,
    Data,
    Prose,
    /// Also lock files, and other people's code.
    Generated,
}

impl Role {
    pub fn of(path: &str) -> Role {
        let (name, extension) = (file_name(path), extension(path));
        let folders = || parent(path).split('/');
        let is_notice = || {
            let notices = [
                "readme",
                "changelog",
                "changes",
                "news",
                "history",
                "license",
                "authors",
            ];
            extension.is_empty()
                && notices
                    .iter()
                    .any(|notice| name.eq_ignore_ascii_case(notice))
        };
        if folders().any(bulk::looks_vendored) || bulk::looks_generated(name) {
            Role::Generated
        } else if name == "CMakeLists.txt" {
            Role::Source
        } else if matches!(
            extension,
            "md" | "mdx" | "markdown" | "rst" | "txt" | "adoc" | "po"
        ) || matches!(extension.as_bytes(), [b'1'..=b'9'])
            || is_notice()
        {
            Role::Prose
        } else if matches!(
            extension,
            "json" | "jsonl" | "yaml" | "yml" | "toml" | "xml" | "csv" | "tsv"
        ) {
            Role::Data
        } else if folders()
            .any(|name| matches!(name, "test" | "tests" | "__tests__" | "spec" | "testdata"))
            || subject(path) != stem(path)
            || [".test.", ".spec."].iter().any(|mark| name.contains(mark))
            || matches!(stem(path), "test" | "tests" | "conftest")
        {
            Role::Test
        } else {
            Role::Source
        }
    }

    pub fn is_code(self) -> bool {
        self <= Role::Test
    }
}

/// The same for languages that call each other's definitions by name.
pub fn family(path: &str) -> &str {
    match extension(path) {
        "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" | "inc" | "cu" | "m" | "mm" | "S" => "c",
        "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte" | "astro" => "js",
        "kt" | "kts" | "scala" | "groovy" => "java",
        "pyi" | "pyx" => "py",
        "bash" | "zsh" => "sh",
        other => other,
    }
}

pub fn extension(path: &str) -> &str {
    file_name(path)
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

/// `cart` for both `src/cart.py` and `tests/test_cart.py`.
pub fn subject(path: &str) -> &str {
    let stem = stem(path);
    let endings = ["_test", "_tests", "_spec", "Test", "Tests"];
    let bare = stem
        .strip_prefix("test_")
        .or_else(|| endings.iter().find_map(|end| stem.strip_suffix(end)));
    bare.unwrap_or(stem)
}

/// The word by which other files import this one.
pub fn module(path: &str) -> &str {
    file_name(module_path(path))
}

/// `src/cart` for both `src/cart.rs` and `src/cart/mod.rs`.
pub fn module_path(path: &str) -> &str {
    match (family(path), stem(path)) {
        ("go", _)
        | ("rs", "mod")
        | ("js", "index" | "mod")
        | ("py", "__init__")
        | ("lua", "init") => parent(path),
        (_, stem) => &path[..path.len() - file_name(path).len() + stem.len()],
    }
}
