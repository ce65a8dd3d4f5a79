//! Git may convert a file on its way to the disk. A working file must be compared with an old side that
//! was converted too.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;

use super::file::Loaded;
use super::listing::Version;
use super::sides::{Candidate, Sides};
use crate::context::text_of;
use crate::model::RelPath;
use crate::process::Git;

/// The values of `filter`, `ident`, `text` and `eol` for each changed working file.
pub type Attributes<'a> = HashMap<&'a RelPath, [String; 4]>;

pub fn attributes<'a>(git: &Git<'_>, files: &'a [Candidate]) -> Result<Attributes<'a>> {
    let paths = Vec::from_iter(
        files
            .iter()
            .filter(|file| is_working(&file.sides))
            .map(|file| &file.path),
    );
    if paths.is_empty() {
        return Ok(Attributes::new());
    }
    let names: String = paths.iter().map(|path| format!("{path}\0")).collect();
    let output = git.feed(
        &[
            "check-attr",
            "-z",
            "--stdin",
            "filter",
            "ident",
            "text",
            "eol",
        ],
        names.as_bytes(),
        &[],
    )?;
    let output = String::from_utf8_lossy(&output);
    let values: Vec<&str> = output.split('\0').skip(2).step_by(3).collect();
    let values = values.as_chunks().0.iter().map(|it| it.map(str::to_owned));
    Ok(paths.into_iter().zip(values).collect())
}

fn is_working(sides: &Sides) -> bool {
    sides.old.is_some() && sides.new.as_ref().is_some_and(|it| it.id.is_none())
}

/// Gives each working file that has a filter or `ident` the old text that a checkout would write.
/// Returns the working files whose line ends git converts.
pub fn apply(git: &Git<'_>, files: &mut [Loaded], attributes: &Attributes) -> HashSet<RelPath> {
    let files = files.iter_mut().filter(|file| is_working(&file.sides));
    let files = Vec::from_iter(files.filter_map(|file| Some((attributes.get(&file.path)?, file))));
    let has_crlf = files.iter().any(|(_, file)| file.after.contains("\r\n"));
    let autocrlf = has_crlf
        && git
            .id(&["config", "--type=bool-or-str", "core.autocrlf"])
            .is_ok_and(|it| it != "false");
    let (mut converted, mut filtered) = (HashSet::new(), Vec::new());
    for ([filter, ident, text, eol], file) in files {
        let is_set = |value: &str| !matches!(value, "unspecified" | "unset");
        if text != "unset" && (autocrlf || is_set(text) || is_set(eol)) {
            converted.insert(file.path.clone());
        }
        // That filter would download.
        filtered.extend((is_set(filter) && filter != "lfs" || is_set(ident)).then_some(file));
    }
    if !filtered.is_empty()
        && let Err(error) = check_out(git, &mut filtered)
    {
        tracing::debug!("comparing with the text as git stores it: {error:#}");
    }
    converted
}

/// Through an index of its own, into a temporary folder.
fn check_out(git: &Git<'_>, files: &mut [&mut Loaded]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (index, tree) = (folder.path().join("index"), folder.path().join("tree"));
    let entries = files.iter().filter_map(|file| match &file.sides.old {
        Some(Version { id: Some(id), .. }) => Some(format!("100644 {id}\t{}\0", file.path)),
        _ => None,
    });
    let environment = [("GIT_INDEX_FILE", index.as_os_str())];
    let no_hooks = format!("core.hooksPath={}", folder.path().display());
    let update = [
        "-c",
        "core.splitIndex=false",
        "-c",
        &no_hooks,
        "update-index",
        "-z",
        "--index-info",
    ];
    git.feed(&update, String::from_iter(entries).as_bytes(), &environment)?;
    git.feed(
        &[
            "checkout-index",
            "--all",
            &format!("--prefix={}/", tree.display()),
        ],
        b"",
        &environment,
    )?;
    for file in files.iter_mut().filter(|file| !file.before.is_empty()) {
        if let Ok(text) = text_of(
            file.path.as_str(),
            &std::fs::read(tree.join(file.path.as_str()))?,
        ) {
            file.before = Arc::from(text);
        }
    }
    Ok(())
}
