//! The file of cases, which `moot eval mine` prints and people can write.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::RelPath;
use crate::text::read_text;
use crate::usage;

const VERSION: u32 = 1;
const LARGEST_FILE: u64 = 32 << 20;

/// Commits that brought a bug in, and commits that are known to be good.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cases {
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    schema: Option<String>,
    /// The version of this format.
    #[serde(default = "this_version")]
    version: u32,
    pub cases: Vec<Case>,
    /// What `moot eval mine` could not make a case of. A run ignores it.
    #[serde(default)]
    pub skipped: Vec<Skipped>,
}

/// One bug, or one good commit. Cases with the same culprit share a review.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// The commit to review.
    #[serde(alias = "commit")]
    pub culprit: String,
    /// The commit that removed the bug.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// Where the bug is, in the culprit's files. Left out, it is worked out from the fix.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<Span>,
    /// The commit has no known bug, so the case counts only what the seats raise on it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub good: bool,
    /// What the bug is. A judge reads it, and no seat does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
    /// The clone, from this file's folder. By default it is the workspace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<PathBuf>,
    /// How the culprit was found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// False if moot had to guess that there was a bug, or which commit brought it in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sure: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Fixes,
    Introduced,
    Revert,
    Blame,
}

/// Lines of a file, counted from 1.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Span {
    /// The path from the top of the repository.
    #[schemars(with = "String")]
    pub file: RelPath,
    pub start: NonZeroUsize,
    /// The last line. By default it is the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<NonZeroUsize>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    pub culprit: Option<String>,
    pub fix: Option<String>,
    pub reason: String,
}

fn this_version() -> u32 {
    VERSION
}

impl Cases {
    pub(super) fn new(cases: Vec<Case>, skipped: Vec<Skipped>) -> Cases {
        Cases {
            schema: None,
            version: VERSION,
            cases,
            skipped,
        }
    }

    pub fn schema() -> Value {
        crate::config::schema_of::<Cases>()
    }

    /// Every error is a usage error. Each `repository` comes back absolute.
    pub fn read(file: &Path) -> Result<Vec<Case>> {
        let name = file.display();
        if file.metadata().is_ok_and(|it| it.len() > LARGEST_FILE) {
            return Err(usage!("{name} is larger than 32 MB; split its cases"));
        }
        let text = read_text(file).map_err(|error| {
            usage!("cannot read {name}: {error}. `moot eval mine > FILE` writes cases")
        })?;
        let value: Value = jsonc_parser::parse_to_serde_value(&text, &Default::default())
            .map_err(|error| usage!("{name} is not JSON: {error}"))?;
        if value.is_null() {
            return Err(usage!(
                "{name} is empty. `moot eval mine > FILE` writes cases"
            ));
        }
        if value["version"].as_u64() > Some(VERSION.into()) {
            return Err(usage!("{name} is for a newer moot. Upgrade to use it"));
        }
        let Cases { mut cases, .. } = serde_path_to_error::deserialize(value)
            .map_err(|error| usage!("{name}: {error}. `moot schema cases` describes the file"))?;
        if cases.is_empty() {
            return Err(usage!(
                "{name} has no cases. `moot eval mine --blame` finds more, or write some by hand"
            ));
        }
        for (index, case) in cases.iter_mut().enumerate() {
            if let Some(fault) = case.fault() {
                return Err(usage!("{name}: cases[{index}] {fault}"));
            }
            if let Some(repository) = &mut case.repository {
                *repository = std::path::absolute(file.with_file_name("").join(&repository))?;
            }
        }
        Ok(cases)
    }
}

impl Case {
    fn fault(&self) -> Option<&'static str> {
        let has_a_bug = self.fix.is_some() || !self.lines.is_empty();
        match (self.good, has_a_bug) {
            (true, true) => Some("is `good`, so it can have no `fix` and no `lines`"),
            (false, false) => Some(r#"needs a `fix` or `lines`, or else "good": true"#),
            _ if self.lines.iter().any(|span| span.lines().is_empty()) => {
                Some("has lines whose `end` comes before their `start`")
            }
            _ => None,
        }
    }

    pub(super) fn skipped(&self, reason: String) -> Skipped {
        Skipped {
            culprit: Some(self.culprit.clone()),
            fix: self.fix.clone(),
            reason,
        }
    }
}

impl Span {
    pub fn new(file: RelPath, start: usize, end: usize) -> Span {
        let line = |number| NonZeroUsize::new(number).unwrap_or(NonZeroUsize::MIN);
        Span {
            file,
            start: line(start),
            end: Some(line(end)),
        }
    }

    pub fn lines(&self) -> std::ops::RangeInclusive<usize> {
        self.start.get()..=self.end.unwrap_or(self.start).get()
    }

    pub fn overlaps(&self, other: &Span) -> bool {
        let (own, others) = (self.lines(), other.lines());
        self.file == other.file && own.start() <= others.end() && others.start() <= own.end()
    }
}

impl std::fmt::Display for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.lines().into_inner() {
            (first, last) if first == last => write!(f, "{}:{first}", self.file),
            (first, last) => write!(f, "{}:{first}-{last}", self.file),
        }
    }
}
