//! The names that tie a passage to the rest of the tree.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::item::{Item, Kind};
use super::line::{definition, is_blank, is_comment, is_import, is_keyword, words};
use super::listing::{Row, Sign};
use super::outline::Outline;
use super::role::{Role, extension, family, module, module_path};
use crate::diff::{ChangedFile, FileStatus};
use crate::model::digest;

const MOST_CALLS: usize = 24;
const CONSTRUCTORS: [&str; 3] = ["__init__", "constructor", "initialize"];
const TRAIT_METHODS: [&str; 10] = [
    "fmt", "clone", "from", "default", "drop", "eq", "cmp", "hash", "next", "deref",
];

#[derive(Debug, Default)]
pub struct Names {
    pub changed: Vec<Changed>,
    pub called: Vec<Called>,
    /// A digest of the changed lines that may break a user: signatures, and what is removed.
    pub contract: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Changed {
    pub name: String,
    /// The type that it is a member of.
    pub owner: Option<String>,
    pub impact: Impact,
    pub reach: Reach,
    pub is_function: bool,
}

/// What is likeliest to break a user comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    Gone,
    Signature,
    Body,
}

/// From where the language lets a definition be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    File,
    /// And the folders below it.
    Folder,
    Everywhere,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Called {
    pub name: String,
    /// It follows a `.` or `::`, so it may well be some library's.
    pub is_member: bool,
}

/// The paths of the modules that the change adds or edits.
pub type Modules<'a> = HashSet<&'a str>;

/// Both texts of a changed file.
pub struct Sides<'a> {
    file: &'a ChangedFile,
    before: &'a Outline<'a>,
    after: &'a Outline<'a>,
    old_words: HashSet<&'a str>,
    removed_words: HashSet<&'a str>,
    new_names: HashSet<&'a str>,
    modules: &'a Modules<'a>,
}

impl<'a> Sides<'a> {
    pub fn new(
        file: &'a ChangedFile,
        before: &'a Outline,
        after: &'a Outline,
        modules: &'a Modules,
    ) -> Sides<'a> {
        let new_names: HashSet<&str> = after.items.iter().map(|item| item.name.as_str()).collect();
        let old_words = words(&file.before)
            .map(|(_, word)| word)
            .filter(|it| new_names.contains(it))
            .collect();
        let removed = file
            .hunks
            .iter()
            .filter_map(|hunk| before.lines.get(hunk.removed.clone()));
        let removed_words = removed
            .flatten()
            .flat_map(|line| words(line))
            .map(|(_, word)| word);
        Sides {
            removed_words: removed_words.filter(|it| new_names.contains(it)).collect(),
            file,
            before,
            after,
            old_words,
            new_names,
            modules,
        }
    }

    /// Nothing uses a new definition yet, unless it hides what its name meant before.
    fn impact_of_new(&self, item: &Item) -> Option<Impact> {
        let (name, was_there) = (item.name.as_str(), |name| self.old_words.contains(name));
        match self.after.owner(item) {
            Some(class) if name == class || CONSTRUCTORS.contains(&name) => {
                was_there(class).then_some(Impact::Signature)
            }
            Some(_) => None,
            None => was_there(name).then_some(Impact::Body),
        }
    }

    /// Whether an item of the new text takes the place of none.
    fn is_new(&self, item: &Item) -> bool {
        let hunks = &self.file.hunks;
        let hunk = hunks.get(hunks.partition_point(|hunk| hunk.added.end < item.head.end));
        hunk.is_some_and(|hunk| hunk.added.start <= item.head.start)
            && !self.removed_words.contains(item.name.as_str())
    }
}

impl Names {
    /// The first passage of a file also stands for the file's old name.
    pub fn of_change(sides: &Sides, rows: &[Row], is_first: bool) -> Names {
        let path = sides.file.path.as_str();
        if !Role::of(path).is_code() {
            return Names::default();
        }
        let (mut changed, mut contract) = (Vec::new(), path.to_owned());
        for row in rows
            .iter()
            .filter(|row| row.is_changed() && !is_blank(row.text) && !is_comment(row.text))
        {
            let outline = if row.sign == Sign::Removed {
                sides.before
            } else {
                sides.after
            };
            for (item, impact) in touched(outline, row.line) {
                let name = item.name.as_str();
                if impact != Impact::Body || !sides.new_names.contains(name) {
                    contract += &format!("\n{}{}", row.mark(), row.text);
                }
                if !sides.new_names.contains(name) {
                    changed.push(describe(path, outline, item, Impact::Gone));
                } else if row.sign == Sign::Added && sides.is_new(item) {
                    changed.extend(
                        sides
                            .impact_of_new(item)
                            .map(|impact| describe(path, outline, item, impact)),
                    );
                } else if sides.old_words.contains(name) {
                    changed.push(describe(path, outline, item, impact));
                }
            }
        }
        changed.extend(old_module(sides.file, sides.modules).filter(|_| is_first));
        let added = rows.iter().filter(|row| row.sign == Sign::Added);
        Names {
            changed: merged(changed),
            called: calls(added.map(|row| row.text)),
            contract: digest(contract.as_bytes()),
        }
    }

    pub fn of_selection(path: &str, outline: &Outline, lines: std::ops::Range<usize>) -> Names {
        let items = lines.clone().flat_map(|line| touched(outline, line));
        let changed = items.map(|(item, _)| describe(path, outline, item, Impact::Body));
        Names {
            changed: merged(changed.collect()),
            called: calls(outline.lines[lines].iter().copied()),
            contract: String::new(),
        }
    }
}

/// A change in a method is none to its class, but a change to a field is one to its type.
fn touched<'a>(outline: &'a Outline, line: usize) -> impl Iterator<Item = (&'a Item, Impact)> {
    outline
        .around(line)
        .filter(|item| !item.name.is_empty() && !is_called_by_the_language(outline, item))
        .filter_map(move |item| match item.kind {
            Kind::Value if item.lines.len() > 12 => Some((item, Impact::Body)),
            _ if item.head.contains(&line)
                && !outline.lines[line].trim_start().starts_with("impl") =>
            {
                Some((item, Impact::Signature))
            }
            Kind::Group => None,
            _ => Some((item, Impact::Body)),
        })
}

/// Rust's `fmt` and `clone` are like Python's `__str__`: nearly every mention means another type's.
fn is_called_by_the_language(outline: &Outline, item: &Item) -> bool {
    let head = |outer: usize| outline.lines[outline.items[outer].head.start].trim_start();
    let implements_a_trait = |head: &str| head.starts_with("impl") && head.contains(" for ");
    TRAIT_METHODS.contains(&item.name.as_str())
        && item.parent.map(head).is_some_and(implements_a_trait)
}

fn describe(path: &str, outline: &Outline, item: &Item, impact: Impact) -> Changed {
    let (name, owner) = match (item.name.as_str(), outline.owner(item)) {
        (name, Some(class)) if CONSTRUCTORS.contains(&name) => (class, None),
        other => other,
    };
    let (name, owner) = (name.to_owned(), owner.map(str::to_owned));
    Changed {
        name,
        owner,
        impact,
        reach: reach(path, outline, item),
        is_function: item.kind == Kind::Function,
    }
}

fn reach(path: &str, outline: &Outline, item: &Item) -> Reach {
    let says = |item: &Item, wanted: &str| {
        let modifiers = outline.lines[item.head.start]
            .split('(')
            .next()
            .unwrap_or_default();
        words(modifiers).any(|(_, word)| word == wanted)
    };
    let outer = item.parent.map(|parent| &outline.items[parent]);
    let is_inherited = outer.is_some_and(|outer| {
        ["for", "trait", "enum"]
            .iter()
            .any(|word| says(outer, word))
    });
    match family(path) {
        "c" if !extension(path).starts_with('h') && outer.is_none() && says(item, "static") => {
            Reach::File
        }
        "java" | "js" if says(item, "private") && item.name != "constructor" => Reach::File,
        "go" if !item.name.starts_with(char::is_uppercase) => Reach::Folder,
        "rs" if !says(item, "pub") && !says(item, "macro_rules") && !is_inherited => Reach::Folder,
        _ => Reach::Everywhere,
    }
}

/// A file that has become a folder of the same name is not gone.
fn old_module(file: &ChangedFile, modules: &Modules) -> Option<Changed> {
    let name = match &file.status {
        FileStatus::Deleted if modules.contains(module_path(file.path.as_str())) => return None,
        FileStatus::Deleted if family(file.path.as_str()) != "go" => module(file.path.as_str()),
        FileStatus::Renamed { from } if module(from.as_str()) != module(file.path.as_str()) => {
            module(from.as_str())
        }
        _ => return None,
    };
    let (impact, reach) = (Impact::Gone, Reach::Everywhere);
    Some(Changed {
        name: name.to_owned(),
        owner: None,
        impact,
        reach,
        is_function: false,
    })
}

fn merged(all: Vec<Changed>) -> Vec<Changed> {
    let mut by_name: IndexMap<String, Changed> = IndexMap::new();
    // Nobody calls `main`, `__eq__` or a module of tests by name.
    let is_implicit = |name: &str| {
        name.len() < 2
            || matches!(name, "main" | "tests")
            || (name.starts_with("__") && name.ends_with("__"))
    };
    for changed in all
        .into_iter()
        .filter(|changed| !is_implicit(&changed.name))
    {
        let (impact, reach) = (changed.impact, changed.reach);
        let known = by_name.entry(changed.name.clone()).or_insert(changed);
        (known.impact, known.reach) = (known.impact.min(impact), known.reach.max(reach));
    }
    by_name.into_values().collect()
}

fn calls<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Called> {
    let mut called: Vec<Called> = Vec::new();
    for line in lines.filter(|line| !is_comment(line) && !is_import(line)) {
        let defined = definition(line).map(|(_, name)| name);
        for (at, name) in words(line) {
            let rest = &line[at + name.len()..];
            let is_call = ["(", "!(", "::<"]
                .iter()
                .any(|start| rest.starts_with(start));
            let is_new = || called.iter().all(|known| known.name != name);
            if is_call && name.len() > 2 && !is_keyword(name) && Some(name) != defined && is_new() {
                let is_member = line[..at].ends_with(['.', ':', '>']);
                called.push(Called {
                    name: name.to_owned(),
                    is_member,
                });
            }
            if called.len() == MOST_CALLS {
                return called;
            }
        }
    }
    called
}

/// Two unrelated things seldom share a name of several words.
pub fn is_compound(name: &str) -> bool {
    let name = name.trim_matches('_');
    name.contains('_')
        || (name.chars().skip(1).any(char::is_uppercase) && name.contains(char::is_lowercase))
}
