//! Reads any number of commits, with their changed files, through a handful of git processes.

use std::collections::HashMap;

use anyhow::Result;
use indexmap::IndexSet;

use crate::context::Role;
use crate::diff::Objects;
use crate::model::RelPath;
use crate::process::Git;

/// A larger commit costs many calls, and says little about any one seat.
const MOST_FILES: usize = 100;
const MOST_LINES: usize = 3000;
const MOST_MESSAGE_BYTES: u64 = 64 << 10;

pub struct Commit {
    pub id: String,
    pub subject: String,
    pub parent: Option<String>,
    pub files: Vec<Touched>,
}

pub struct Touched {
    pub old_path: RelPath,
    pub path: RelPath,
    /// The ids of its blobs.
    pub before: Option<String>,
    pub after: Option<String>,
}

/// By the names that were asked for. An error is a reason that goes on from "the culprit".
pub struct Commits {
    ids: HashMap<String, Result<String, String>>,
    by_id: HashMap<String, Result<Commit, String>>,
}

impl Commits {
    pub fn read<'a>(git: &Git<'_>, names: impl Iterator<Item = &'a str>) -> Result<Commits> {
        let ids = resolve(git, names.collect())?;
        let (mut objects, mut by_id) = (Objects::new(git), HashMap::new());
        for id in ids.values().flatten() {
            if !by_id.contains_key(id) {
                by_id.insert(id.clone(), read_one(&mut objects, id));
            }
        }
        add_files(git, &mut by_id)?;
        Ok(Commits { ids, by_id })
    }

    /// For commits that are to be reviewed. It costs a diff of each.
    pub fn without_long_ones(mut self, git: &Git<'_>) -> Result<Commits> {
        refuse_long(git, &mut self.by_id)?;
        Ok(self)
    }

    /// `role` names the commit in the reason why it cannot be used.
    pub fn get(&self, role: &str, name: &str) -> Result<&Commit, String> {
        let commit = self.ids[name]
            .as_ref()
            .and_then(|id| self.by_id[id].as_ref());
        commit.map_err(|reason| format!("the {role} {reason}"))
    }

    pub fn full_id(&self, name: &str) -> Option<&String> {
        self.ids[name].as_ref().ok()
    }
}

fn resolve(
    git: &Git<'_>,
    names: IndexSet<&str>,
) -> Result<HashMap<String, Result<String, String>>> {
    let line = |name: &&str| {
        format!(
            "{}^{{commit}}\n",
            name.trim().replace(char::is_control, "?")
        )
    };
    let input: String = names.iter().map(line).collect();
    let output = git.feed(&["cat-file", "--batch-check"], input.as_bytes(), &[])?;
    let absent = match git.id(&["rev-parse", "--is-shallow-repository"])?.as_str() {
        "true" => "is not in this shallow clone; `git fetch --unshallow` gets it",
        _ => "is no commit of this repository",
    };
    let output = String::from_utf8_lossy(&output);
    let id = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        [id, "commit", size] if size.parse::<u64>().is_ok() => Ok(id.to_owned()),
        [.., "ambiguous"] => Err("has an id that is too short to tell".to_owned()),
        _ => Err(absent.to_owned()),
    };
    let names = names.iter().map(|&name| name.to_owned());
    Ok(names.zip(output.lines().map(id)).collect())
}

/// The commit's own text is read, since git shows one at the edge of a shallow clone as having no parent.
fn read_one(objects: &mut Objects<'_>, id: &str) -> Result<Commit, String> {
    let (bytes, _) = objects
        .read(id, MOST_MESSAGE_BYTES)
        .map_err(|error| format!("cannot be read: {error}"))?;
    let text = String::from_utf8_lossy(&bytes);
    let (headers, message) = text.split_once("\n\n").unwrap_or((&text, ""));
    let mut parents = headers.lines().filter_map(|it| it.strip_prefix("parent "));
    match (parents.next(), parents.next()) {
        (_, Some(_)) => Err("is a merge".to_owned()),
        (Some(parent), _) if objects.size(parent).is_err() => {
            Err("has no parent in this shallow clone; `git fetch --unshallow` gets it".to_owned())
        }
        (parent, _) => Ok(Commit {
            id: id.to_owned(),
            subject: message.lines().next().unwrap_or_default().to_owned(),
            parent: parent.map(str::to_owned),
            files: Vec::new(),
        }),
    }
}

type ById = HashMap<String, Result<Commit, String>>;

/// The fields that git prints for each usable commit, the first of which is its id.
fn diff_trees(git: &Git<'_>, commits: &ById, format: &str) -> Result<String> {
    let line = |commit: &Commit| {
        let ids = [&commit.id].into_iter().chain(&commit.parent);
        Vec::from_iter(ids.cloned()).join(" ") + "\n"
    };
    let input: String = commits.values().flatten().map(line).collect();
    let renames = format!("-l{MOST_FILES}");
    let arguments = [
        "diff-tree",
        "--stdin",
        "-r",
        "-z",
        "--root",
        "--always",
        "-M",
        &renames,
        format,
    ];
    let output = git.feed(&arguments, input.as_bytes(), &[])?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}

fn add_files(git: &Git<'_>, commits: &mut ById) -> Result<()> {
    let listing = diff_trees(git, commits, "--raw")?;
    let (mut fields, mut id) = (listing.split_terminator('\0'), "");
    while let Some(field) = fields.next() {
        let facts: Vec<_> = field.trim_start_matches(':').split(' ').collect();
        let [old_mode, mode, before, after, status] = facts[..] else {
            id = field;
            continue;
        };
        let old_path = fields.next().unwrap_or_default();
        let path = status.starts_with('R').then(|| fields.next()).flatten();
        let paths = RelPath::new(old_path).zip(RelPath::new(path.unwrap_or(old_path)));
        let blob = |mode: &str, id: &str| mode.starts_with("100").then(|| id.to_owned());
        if let (Some(Ok(commit)), Some((old_path, path))) = (commits.get_mut(id), paths) {
            commit.files.push(Touched {
                old_path,
                path,
                before: blob(old_mode, before),
                after: blob(mode, after),
            });
        }
    }
    for entry in commits.values_mut() {
        if let Ok(files) = entry.as_ref().map(|it| it.files.len())
            && files > MOST_FILES
        {
            *entry = Err(format!(
                "is vast: it changes {files} files, and the most is {MOST_FILES}"
            ));
        }
    }
    Ok(())
}

fn refuse_long(git: &Git<'_>, commits: &mut ById) -> Result<()> {
    let listing = diff_trees(git, commits, "--numstat")?;
    let (mut fields, mut id) = (listing.split_terminator('\0'), "");
    let mut lines = HashMap::<&str, usize>::new();
    while let Some(field) = fields.next() {
        let [added, removed, mut path] = field.splitn(3, '\t').collect::<Vec<_>>()[..] else {
            id = field;
            continue;
        };
        if path.is_empty() {
            path = fields.nth(1).unwrap_or_default();
        }
        if Role::of(path) < Role::Vendored {
            let counts = [added, removed].map(|it| it.parse().unwrap_or(0));
            *lines.entry(id).or_default() += counts.iter().sum::<usize>();
        }
    }
    for (id, lines) in lines.into_iter().filter(|(_, it)| *it > MOST_LINES) {
        let reason = format!("is vast: it changes {lines} lines, and the most is {MOST_LINES}");
        commits.insert(id.to_owned(), Err(reason));
    }
    Ok(())
}
