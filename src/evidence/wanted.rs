//! What a search of the tree looks for, and how it judges what it finds in one file.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use memchr::{memchr, memchr_iter, memmem, memrchr};

use super::item::Kind;
use super::line::{definition, is_comment, is_import, words};
use super::names::{Impact, Reach, is_compound};
use super::passage::Passage;
use super::role::{Role, family, module, parent};
use super::words::WordFinder;
use crate::model::folders_above;

/// A longer line is data, or was written by a program.
pub const LONGEST_LINE: usize = 400;
const MOST_CLUES: usize = 8;

#[derive(Default)]
pub struct Wanted<'a> {
    pub names: IndexMap<&'a str, Name<'a>>,
    families: HashSet<&'a str>,
    shown: HashMap<&'a str, Vec<Range<usize>>>,
    has_far_names: bool,
    /// The folders from which the other names can be used.
    near_folders: HashSet<&'a str>,
}

pub struct Finders<'a> {
    far: WordFinder<'a>,
    /// Private names, and the clues to what a file means by a name. Few files need a look for these.
    others: WordFinder<'a>,
}

#[derive(Default)]
pub struct Name<'a> {
    changed_in: Places<'a>,
    called_in: Places<'a>,
    /// The folders from which the changed definitions can be used. The root is "".
    reach: HashSet<&'a str>,
    /// Its types and modules, by their numbers. A file that names one likely means this definition.
    owners: Vec<usize>,
    modules: Vec<usize>,
    is_function: bool,
    /// More than its body changed, so declarations and imports of it matter too.
    is_reshaped: bool,
}

#[derive(Default)]
struct Places<'a> {
    files: HashSet<&'a str>,
    folders: HashSet<&'a str>,
    families: HashSet<&'a str>,
}

/// The better one is the lesser.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hit {
    pub doubt: u8,
    /// How many better ones its file has. So every file gets a turn before any gets two.
    pub turn: usize,
    pub path: Arc<str>,
    pub line: usize,
}

#[derive(Default)]
pub struct Hits {
    pub uses: Vec<Hit>,
    pub tests: Vec<Hit>,
    pub definitions: Vec<Hit>,
    pub use_count: usize,
    pub definition_count: usize,
}

impl<'a> Places<'a> {
    fn add(&mut self, path: &'a str) {
        self.files.insert(path);
        self.folders.insert(parent(path));
        self.families.insert(family(path));
    }

    fn distance(&self, path: &str) -> u8 {
        u8::from(!self.files.contains(path)) + u8::from(!self.folders.contains(parent(path)))
    }
}

impl<'a> Wanted<'a> {
    pub fn new(passages: impl Iterator<Item = &'a Passage>) -> Wanted<'a> {
        let mut wanted = Wanted::default();
        for passage in passages {
            let path = passage.file.as_str();
            wanted
                .shown
                .entry(path)
                .or_default()
                .extend(passage.shown.iter().cloned());
            for changed in &passage.names.changed {
                let owner = changed.owner.as_deref().map(|owner| wanted.number(owner));
                let module = wanted.number(module(path));
                let name = wanted.names.entry(&changed.name).or_default();
                name.changed_in.add(path);
                name.is_function |= changed.is_function;
                name.is_reshaped |= changed.impact != Impact::Body;
                name.reach.extend(match changed.reach {
                    Reach::File => None,
                    Reach::Folder => Some(parent(path)),
                    Reach::Everywhere => Some(""),
                });
                for (clues, clue) in [(&mut name.owners, owner), (&mut name.modules, Some(module))]
                {
                    clues.extend(
                        clue.filter(|clue| clues.len() < MOST_CLUES && !clues.contains(clue)),
                    );
                }
                wanted.families.insert(family(path));
            }
            for called in &passage.names.called {
                wanted
                    .names
                    .entry(&called.name)
                    .or_default()
                    .called_in
                    .add(path);
                wanted.families.insert(family(path));
            }
        }
        wanted
            .shown
            .values_mut()
            .for_each(|shown| shown.sort_by_key(|lines| lines.start));
        for name in wanted.names.values() {
            if name.is_far() {
                wanted.has_far_names = true;
            } else {
                wanted.near_folders.extend(&name.reach);
            }
        }
        wanted
    }

    fn number(&mut self, word: &'a str) -> usize {
        let entry = self.names.entry(word);
        let number = entry.index();
        entry.or_default();
        number
    }

    pub fn finders(&self) -> Finders<'a> {
        let finder = |is_far: bool| {
            let names = self.names.iter().enumerate();
            let names = names.filter(|(_, (_, name))| name.is_far() == is_far);
            WordFinder::new(names.map(|(number, (&word, _))| (number, word)))
        };
        Finders {
            far: finder(true),
            others: finder(false),
        }
    }

    pub fn may_be_in(&self, path: &str) -> bool {
        self.families.contains(family(path)) && (self.has_far_names || self.is_near(path))
    }

    /// Whether a name that is not far may be used there.
    fn is_near(&self, path: &str) -> bool {
        self.shown.contains_key(path)
            || !self.near_folders.is_empty()
                && folders_above(path).any(|folder| self.near_folders.contains(folder))
    }

    /// The hits in one file, by the number of their name.
    pub fn judge(&self, finders: &Finders, path: &str, text: &[u8]) -> Vec<(usize, Hits)> {
        let mut found: Vec<(usize, usize, usize)> = Vec::new();
        finders
            .far
            .find(text, |number, at| found.push((number, 0, at)));
        let is_changed = |number: usize| !self.names[number].changed_in.files.is_empty();
        if found.iter().any(|it| is_changed(it.0)) || self.is_near(path) {
            finders
                .others
                .find(text, |number, at| found.push((number, 0, at)));
        }
        if found.is_empty() || !Role::of(path).is_code() || is_generated(text) {
            return Vec::new();
        }
        found.sort_unstable_by_key(|&(_, _, at)| at);
        let (mut lines, mut counted) = (0, 0);
        for (_, line, at) in &mut found {
            lines += memchr_iter(b'\n', &text[counted..*at]).count();
            (*line, counted) = (lines, *at);
        }
        found.sort_unstable();
        found.dedup_by_key(|(number, line, _)| (*number, *line));
        let file = File {
            path: path.into(),
            text,
            found: &found,
            is_test: Role::of(path) == Role::Test,
        };
        let by_name = found.chunk_by(|a, b| a.0 == b.0);
        let hits = by_name.map(|places| (places[0].0, self.judge_name(&file, places)));
        hits.filter(|(_, hits)| hits.use_count + hits.definition_count > 0)
            .collect()
    }

    fn judge_name(&self, file: &File, places: &[(usize, usize, usize)]) -> Hits {
        let (path, mut hits) = (&*file.path, Hits::default());
        let Some((&word, name)) = self.names.get_index(places[0].0) else {
            return hits;
        };
        let is_called = name.called_in.families.contains(family(path));
        let is_used = name.changed_in.families.contains(family(path)) && name.reaches(path);
        if !is_called && !is_used {
            return hits;
        }
        let lines = places
            .iter()
            .filter_map(|&(_, line, at)| Some((line, line_around(file.text, at)?)));
        let hit = |doubt, line| Hit {
            doubt,
            turn: 0,
            path: file.path.clone(),
            line,
        };
        let strangeness = if is_used {
            name.strangeness(word, file)
        } else {
            0
        };
        for (line, (code, column)) in lines {
            let (before, after) = (
                &code[..column],
                code.get(column + word.len()..).unwrap_or_default(),
            );
            let may_define = !after.ends_with(");") || code.starts_with('#');
            let defines = may_define
                && definition(code).is_some_and(|it| it.1 == word && it.0 != Kind::Group);
            if defines && is_called {
                hits.definition_count += 1;
                hits.definitions.push(hit(
                    name.called_in.distance(path) + 3 * u8::from(file.is_test),
                    line,
                ));
            }
            let is_prototype =
                name.is_function && path.ends_with(".h") && !code.starts_with([' ', '\t', '#']);
            let only_declares = defines || is_prototype || is_import(code);
            let is_namesake = !is_compound(word)
                && ((defines && strangeness > 0) || self.is_anothers(name, before));
            if is_used && !is_comment(code) && !is_namesake && (name.is_reshaped || !only_declares)
            {
                let is_call = after.starts_with(['(', '!', '<']) || after.starts_with("::<");
                let is_member = before.ends_with(['.', ':', '>']);
                let is_unlike = only_declares || (name.is_function && !is_call);
                let is_bare = !name.owners.is_empty() && !is_member && !is_compound(word);
                // `Error::any` is sure to be the member, and `items.any` may be any type's.
                let may_be_any = !name.owners.is_empty()
                    && !is_compound(word)
                    && !self.names_its_owner(name, before);
                let doubt =
                    strangeness.max(may_be_any.into()) + u8::from(is_unlike) + u8::from(is_bare);
                // It matters only if it is in another shard than the definition.
                let doubt = doubt + if self.is_shown(path, line) { 2 } else { 0 };
                hits.use_count += 1;
                if file.is_test {
                    &mut hits.tests
                } else {
                    &mut hits.uses
                }
                .push(hit(doubt, line));
            }
        }
        for list in [&mut hits.uses, &mut hits.tests] {
            list.sort_by_key(|hit| hit.doubt);
            for (turn, hit) in list.iter_mut().enumerate() {
                hit.turn = turn;
                hit.doubt += turn.min(2) as u8;
            }
        }
        hits
    }

    /// `Vec::new` is no use of `Cart::new`.
    fn is_anothers(&self, name: &Name, before: &str) -> bool {
        let is_a_type = |word: &str| word != "Self" && word.starts_with(char::is_uppercase);
        qualifier(before, "::").is_some_and(is_a_type) && !self.names_its_owner(name, before)
    }

    fn names_its_owner(&self, name: &Name, before: &str) -> bool {
        let owner = qualifier(before, "::").or_else(|| qualifier(before, "."));
        let number = owner.and_then(|owner| self.names.get_index_of(owner));
        number.is_some_and(|it| name.owners.contains(&it))
    }

    fn is_shown(&self, path: &str, line: usize) -> bool {
        let shown = self.shown.get(path).map_or(&[][..], Vec::as_slice);
        shown
            .get(shown.partition_point(|lines| lines.end <= line))
            .is_some_and(|lines| lines.contains(&line))
    }
}

struct File<'a> {
    path: Arc<str>,
    text: &'a [u8],
    /// The number, line and offset of each wanted word, sorted.
    found: &'a [(usize, usize, usize)],
    is_test: bool,
}

impl Name<'_> {
    /// Any file of the tree may use or define it.
    fn is_far(&self) -> bool {
        self.reach.contains("") || !self.called_in.files.is_empty()
    }

    fn reaches(&self, path: &str) -> bool {
        self.reach.contains("")
            || self.changed_in.files.contains(path)
            || folders_above(path).any(|folder| self.reach.contains(folder))
    }

    /// How likely it is that this file means something else by the word.
    fn strangeness(&self, word: &str, file: &File) -> u8 {
        let names = |clues: &[usize]| {
            clues
                .iter()
                .any(|it| file.found.binary_search_by_key(it, |at| at.0).is_ok())
        };
        let is_near = self.changed_in.distance(&file.path) < 2;
        match (names(&self.owners), names(&self.modules) || is_near) {
            (true, _) => 0,
            (false, true) => u8::from(!self.owners.is_empty()),
            (false, false) if is_compound(word) => 2,
            (false, false) => 4,
        }
    }
}

fn qualifier<'a>(before: &'a str, separator: &str) -> Option<&'a str> {
    let (_, word) = words(before.strip_suffix(separator)?).last()?;
    Some(word)
}

/// The line, and the place of `at` in it.
fn line_around(text: &[u8], at: usize) -> Option<(&str, usize)> {
    let start = memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1);
    let end = memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length);
    let line = Some(&text[start..end]).filter(|line| line.len() <= LONGEST_LINE)?;
    // A comment in an old encoding must not hide the code before it.
    let code = line.trim_ascii_end().utf8_chunks().next()?.valid();
    (at - start < code.len()).then_some((code, at - start))
}

fn is_generated(text: &[u8]) -> bool {
    let top = &text[..text.len().min(600)];
    ["DO NOT EDIT", "@generated"]
        .iter()
        .any(|mark| memmem::find(top, mark.as_bytes()).is_some())
}
