//! What a file is for, going by its path alone.

use super::bulk;
use super::walk::parent;
use crate::model::file_name;

/// In the order in which a task is likely to be about them. Of two that fit a file, the later holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Also whatever is not known to be something else, so that no language is at a loss.
    Source,
    Data,
    Test,
    Example,
    Prose,
    Changelog,
    Vendored,
    Generated,
}

impl Role {
    pub fn of(path: &str) -> Role {
        Role::of_folder(parent(path)).max(Role::of_name(file_name(path)))
    }

    pub fn of_folder(folder: &str) -> Role {
        let role = |(depth, name): (usize, &str)| match name {
            "test" | "tests" | "testing" | "__tests__" | "spec" | "e2e" => Role::Test,
            "testdata" | "fixtures" | "__mocks__" | "__snapshots__" => Role::Test,
            "examples" | "samples" | "demos" | "benches" | "benchmarks" => Role::Example,
            // Further down, this is more often a part of a package's name, as in `com/example`.
            "example" | "sample" | "demo" | "bench" if depth == 0 => Role::Example,
            "doc" | "docs" | "documentation" => Role::Prose,
            "changelog" | "changelog.d" | "changelogs" | ".changeset" if depth == 0 => {
                Role::Changelog
            }
            _ if name == "extern" || bulk::looks_vendored(name) => Role::Vendored,
            _ => Role::Source,
        };
        folder
            .to_ascii_lowercase()
            .split('/')
            .enumerate()
            .map(role)
            .max()
            .unwrap_or(Role::Source)
    }

    pub fn of_name(name: &str) -> Role {
        if bulk::looks_generated(name) {
            return Role::Generated;
        }
        let lower = name.to_ascii_lowercase();
        let (stem, extension) = lower.rsplit_once('.').unwrap_or((&lower, ""));
        let is_prose = matches!(
            extension,
            "md" | "mdx" | "rst" | "txt" | "adoc" | "org" | "tex" | "po" | "pot"
        );
        match (stem, extension) {
            ("changelog" | "changes" | "history" | "news" | "releases", _)
                if is_prose || matches!(extension, "" | "old" | "html") =>
            {
                Role::Changelog
            }
            (_, "") | ("", _) if lower.ends_with("rc") || lower.starts_with('.') => Role::Data,
            ("cmakelists" | "requirements", "txt") => Role::Data,
            ("readme" | "license" | "licence" | "copying" | "authors" | "notice", "") => {
                Role::Prose
            }
            _ if is_prose => Role::Prose,
            _ if stem == "tests" || tested_by(&name[..stem.len()]).is_some() => Role::Test,
            (_, "json" | "yaml" | "yml" | "toml" | "ini" | "cfg" | "xml" | "html") => Role::Data,
            (_, "csv" | "tsv" | "ipynb" | "log" | "png" | "jpg" | "gif" | "pdf") => Role::Data,
            _ => Role::Source,
        }
    }

    /// The role that a task asks for by using this word, which is in lower case.
    pub fn asked_by(word: &str) -> Option<Role> {
        Some(match word {
            "config" | "configuration" | "ci" | "dependency" | "dependencies" | "schema" => {
                Role::Data
            }
            "test" | "tests" | "spec" | "specs" | "fixture" | "fixtures" => Role::Test,
            "example" | "examples" | "demo" | "benchmark" | "benchmarks" => Role::Example,
            "doc" | "docs" | "document" | "documentation" | "readme" | "guide" | "tutorial" => {
                Role::Prose
            }
            "translation" | "translations" => Role::Prose,
            "changelog" => Role::Changelog,
            "vendor" | "vendored" => Role::Vendored,
            _ => return None,
        })
    }

    /// The share of its score that a file keeps, unless the task asks for its role.
    pub fn share(self) -> f32 {
        match self {
            Role::Source => 1.0,
            Role::Data => 0.6,
            Role::Test => 0.5,
            Role::Example | Role::Prose => 0.4,
            Role::Changelog | Role::Vendored => 0.3,
            Role::Generated => 0.2,
        }
    }
}

/// Such as `tests/test_cart.py` or `cart.spec.ts` for a `cart` of the same language.
pub(super) fn is_test_of(test: &str, source: &str) -> bool {
    let (Some((stem, ours)), Some((subject, theirs))) = (
        file_name(test).rsplit_once('.'),
        file_name(source).rsplit_once('.'),
    ) else {
        return false;
    };
    ours == theirs && tested_by(stem) == Some(subject)
}

/// What a test is about, if this is a test's name without its extension.
fn tested_by(stem: &str) -> Option<&str> {
    let endings = [
        "_test", "_tests", "-test", ".test", "_spec", ".spec", "Test", "Tests",
    ];
    stem.strip_prefix("test_")
        .or_else(|| endings.iter().find_map(|ending| stem.strip_suffix(ending)))
}
