//! Decides which of the hits a shard is shown, and in what order.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;

use super::names::{Impact, is_compound};
use super::passage::{ExcerptKind, Passage};
use super::role::{family, module, parent};
use super::wanted::{Hit, Hits};

const USES_OF_A_SIGNATURE: usize = 16;
const USES_OF_A_BODY: usize = 6;
const USES_OF_AN_EVERYDAY_BODY: usize = 3;
const TESTS_OF_A_BODY: usize = 3;
/// A few mentions of a type that is everywhere tell nothing about a change to one of its fields.
const EVERYDAY_USES: usize = 100;
/// A call of one of these is most likely the standard library's.
const EVERYDAY_METHODS: &str = "is_empty into_iter to_string toString len iter next clone from into new get set \
    map push append insert remove contains write read close join String Error pop peek parent keys values \
    as_ref as_str as_path as_bytes is_some is_none is_ok is_err is_file is_dir starts_with ends_with";
/// Rust's own, though a type alias or a variant may have the name too.
const PRELUDE: [&str; 2] = ["Err", "Some"];
const MOST_DEFINITIONS: usize = 12;
/// Past this a hit is most likely another thing of the same name.
pub const MOST_DOUBT: u8 = 4;

pub struct Choice<'a> {
    pub kind: ExcerptKind,
    pub name: &'a str,
    pub hit: &'a Hit,
    pub is_gone: bool,
    /// How many uses there are, if only a sample is shown.
    pub out_of: Option<usize>,
    pub passages: Vec<usize>,
}

/// The lines that a shard has already.
pub type Shown<'a> = HashMap<&'a str, Vec<Range<usize>>>;

pub fn shown(shard: &[Passage]) -> Shown<'_> {
    let mut shown = Shown::new();
    for passage in shard {
        shown
            .entry(passage.file.as_str())
            .or_default()
            .extend(passage.shown.iter().cloned());
    }
    shown
}

pub fn is_shown(shown: &Shown, hit: &Hit) -> bool {
    shown
        .get(&*hit.path)
        .is_some_and(|all| all.iter().any(|lines| lines.contains(&hit.line)))
}

/// The most telling first.
pub fn choose<'a>(shard: &'a [Passage], found: &'a HashMap<&str, Hits>) -> Vec<Choice<'a>> {
    let shown = shown(shard);
    let mut choices = uses(shard, found, &shown);
    choices.extend(definitions(shard, found, &shown));
    choices.sort_by_key(|choice| choice.kind);
    choices
}

fn uses<'a>(
    shard: &'a [Passage],
    found: &'a HashMap<&str, Hits>,
    shown: &Shown,
) -> Vec<Choice<'a>> {
    let mut names: IndexMap<&str, (Impact, Vec<usize>)> = IndexMap::new();
    for (index, passage) in shard.iter().enumerate() {
        for changed in &passage.names.changed {
            let (impact, passages) = names
                .entry(&changed.name)
                .or_insert((changed.impact, Vec::new()));
            *impact = changed.impact.min(*impact);
            passages.push(index);
        }
    }
    let mut ranked = Vec::new();
    for (name, (impact, passages)) in names {
        let Some(hits) = found.get(name) else {
            continue;
        };
        let is_type = !shard[passages[0]]
            .names
            .changed
            .iter()
            .any(|it| it.name == name && it.is_function);
        let is_everyday = hits.use_count > EVERYDAY_USES;
        if impact == Impact::Body && is_type && is_everyday {
            continue;
        }
        let fresh = |all: &'a [Hit]| {
            all.iter()
                .filter(|hit| hit.doubt <= MOST_DOUBT && !is_shown(shown, hit))
        };
        let lists: [(ExcerptKind, Vec<&Hit>, usize); 2] = match impact {
            Impact::Body => [
                (
                    ExcerptKind::Use,
                    fresh(&hits.uses).collect(),
                    if is_everyday {
                        USES_OF_AN_EVERYDAY_BODY
                    } else {
                        USES_OF_A_BODY
                    },
                ),
                (
                    ExcerptKind::Test,
                    fresh(&hits.tests).collect(),
                    // Most tests that say `build` or `get` are of some other type's.
                    if is_everyday && !is_compound(name) {
                        0
                    } else {
                        TESTS_OF_A_BODY
                    },
                ),
            ],
            // A test that calls it in the old way is as broken as any other caller.
            _ => [
                (
                    ExcerptKind::Use,
                    fresh(&hits.uses).collect(),
                    USES_OF_A_SIGNATURE,
                ),
                (
                    ExcerptKind::Use,
                    fresh(&hits.tests).collect(),
                    USES_OF_A_BODY,
                ),
            ],
        };
        let is_sample = lists.iter().any(|(_, list, most)| list.len() > *most);
        let (out_of, is_gone) = (is_sample.then_some(hits.use_count), impact == Impact::Gone);
        for (kind, list, most) in lists {
            for (place, hit) in list.into_iter().take(most).enumerate() {
                // Every name gets a use before any gets many.
                let cost = (place + 1) * if impact == Impact::Body { 3 } else { 1 }
                    + 2 * usize::from(hit.doubt);
                let choice = Choice {
                    kind,
                    name,
                    hit,
                    is_gone,
                    out_of,
                    passages: passages.clone(),
                };
                ranked.push(((cost, impact, hits.use_count), choice));
            }
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, choice)| choice).collect()
}

fn definitions<'a>(
    shard: &'a [Passage],
    found: &'a HashMap<&str, Hits>,
    shown: &Shown,
) -> Vec<Choice<'a>> {
    let mut choices: IndexMap<&Hit, Choice> = IndexMap::new();
    for (index, passage) in shard.iter().enumerate() {
        for called in &passage.names.called {
            let name = called.name.as_str();
            let meant = found
                .get(name)
                .and_then(|hits| meant(passage, name, called.is_member, hits));
            if let Some(hit) = meant.filter(|hit| !is_shown(shown, hit)) {
                let kind = ExcerptKind::Definition;
                let new = Choice {
                    kind,
                    name,
                    hit,
                    is_gone: false,
                    out_of: None,
                    passages: Vec::new(),
                };
                choices.entry(hit).or_insert(new).passages.push(index);
            }
        }
    }
    let mut choices: Vec<Choice> = choices.into_values().collect();
    choices.sort_by_key(|choice| (!is_compound(choice.name), choice.hit.doubt));
    choices.truncate(MOST_DEFINITIONS);
    choices
}

/// A wrong definition misleads, so there is none unless one stands out.
fn meant<'a>(passage: &Passage, name: &str, is_member: bool, hits: &'a Hits) -> Option<&'a Hit> {
    let path = passage.file.as_str();
    let only = |test: &dyn Fn(&str) -> bool| {
        let mut passing = hits
            .definitions
            .iter()
            .filter(|hit| family(&hit.path) == family(path) && test(&hit.path));
        passing.next().filter(|_| passing.next().is_none())
    };
    let is_everyday = is_member && EVERYDAY_METHODS.split(' ').any(|method| method == name);
    if is_everyday || PRELUDE.contains(&name) {
        return None;
    }
    let is_distinct = is_compound(name) || !is_member;
    let top = &passage.source[..passage.source.floor_char_boundary(4000)];
    let is_imported = |other: &str| top.contains(module(other));
    if !is_distinct {
        return only(&|other| other == path || is_imported(other))
            .filter(|_| hits.definition_count == 1);
    }
    only(&|other| other == path)
        .or_else(|| only(&|_| true).filter(|_| is_compound(name)))
        .or_else(|| only(&|other| parent(other) == parent(path)))
        .or_else(|| only(&is_imported))
}
