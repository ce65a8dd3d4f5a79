//! Finds the findings that a new one may repeat, without comparing each with all.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, RandomState};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::search::squeeze;
use crate::model::{Anchor, Finding};

/// So much of a quote rules out nearly all that do not hold the whole of it.
const TELLING_BYTES: usize = 64;

/// The hash of something that like findings share. A collision costs one more comparison.
type Sign = u64;

/// Files findings under their signs. It lists no pairs, since a model that loops makes one claim thousands of times.
pub struct Neighbours {
    signs_of_new: Vec<Vec<Sign>>,
    filed: HashMap<Sign, BTreeSet<usize>>,
}

impl Neighbours {
    /// Files each of `known` under its position.
    pub fn new(known: &[Finding], new: &[Finding]) -> Neighbours {
        let mut signs = signs(&Vec::from_iter(known.iter().chain(new)));
        let signs_of_new = signs.split_off(known.len());
        let mut filed: HashMap<_, BTreeSet<_>> = HashMap::new();
        for (position, signs) in signs.into_iter().enumerate() {
            signs
                .into_iter()
                .for_each(|sign| _ = filed.entry(sign).or_default().insert(position));
        }
        Neighbours {
            signs_of_new,
            filed,
        }
    }

    /// In order, the filed positions that `new[at]` may [`overlap`](super::overlap) or, if it has no place in
    /// the code, repeat. None is missed.
    pub fn of(&self, at: usize) -> Vec<usize> {
        let sharing = self.signs_of_new[at]
            .iter()
            .filter_map(|sign| self.filed.get(sign));
        let mut positions = Vec::from_iter(sharing.flatten().copied());
        positions.sort();
        positions.dedup();
        positions
    }

    /// Says that `new[at]` is now the known finding at `position`, or part of it.
    pub fn file(&mut self, at: usize, position: usize) {
        self.signs_of_new[at]
            .iter()
            .for_each(|&sign| _ = self.filed.entry(sign).or_default().insert(position));
    }
}

fn signs(findings: &[&Finding]) -> Vec<Vec<Sign>> {
    let hasher = RandomState::new();
    let mut signs = vec![Vec::new(); findings.len()];
    let mut by_file: HashMap<_, Vec<_>> = HashMap::new();
    for (at, finding) in findings.iter().enumerate() {
        match &finding.anchor {
            Some(anchor) => by_file.entry(&anchor.file).or_default().push((at, anchor)),
            None => signs[at]
                .push(hasher.hash_one((&finding.claimed_file, finding.title.to_ascii_lowercase()))),
        }
    }
    for (file, anchors) in by_file.into_iter().filter(|(_, anchors)| anchors.len() > 1) {
        // Two ranges meet only if both hold the start of one.
        let starts = BTreeSet::from_iter(anchors.iter().map(|(_, anchor)| anchor.range.start));
        let unique_quotes = finder_of_unique_quotes(anchors.iter().map(|(_, anchor)| *anchor));
        for (at, anchor) in anchors {
            let signs = &mut signs[at];
            signs.push(hasher.hash_one((
                file,
                &anchor.before,
                &anchor.after,
                anchor.among_lookalikes,
            )));
            signs.push(hasher.hash_one((file, "line", anchor.start.line)));
            let held = starts
                .range(anchor.range.start..)
                .take_while(|&&start| start < anchor.range.end);
            signs.extend(held.map(|start| hasher.hash_one((file, "start", start))));
            let quote = squeeze(&anchor.text);
            let held = unique_quotes
                .iter()
                .flat_map(|finder| finder.find_overlapping_iter(&quote));
            signs.extend(held.map(|found| hasher.hash_one((file, "quote", found.pattern()))));
        }
    }
    signs
}

/// For the quotes that stood once in their file. It fails only past two thousand million states.
fn finder_of_unique_quotes<'a>(anchors: impl Iterator<Item = &'a Anchor>) -> Option<AhoCorasick> {
    let telling =
        |anchor: &Anchor| Vec::from_iter(squeeze(&anchor.text).bytes().take(TELLING_BYTES));
    // A set, because repeated patterns make the search cubic.
    let patterns = BTreeSet::from_iter(anchors.filter(|anchor| anchor.copies == 1).map(telling));
    AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .build(patterns)
        .ok()
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::super::anchor::{Hints, locate};
    use super::super::likeness::overlap;
    use super::super::search::Haystack;
    use super::super::{Claim, Ledger, Reply, same_claim};
    use super::*;
    use crate::model::{RelPath, Root, RunId};

    /// A finding on some words of one of several versions of the same lines.
    fn finding(random: &mut Rng) -> Finding {
        let lines = [
            "let a = open(p);",
            "if bad { return nil; }",
            "log(a);",
            "log(a);",
            "send(a, é);",
            "x",
        ];
        let text = ["", "// new\n", "log(a);\n"][random.usize(..3)].to_owned() + &lines.join("\n");
        let words: Vec<_> = text.split_inclusive([' ', '\n']).collect();
        let quote = words[random.usize(..words.len())..]
            .iter()
            .take(random.usize(..4))
            .copied()
            .collect::<String>();
        let file = Root::at(&std::env::temp_dir())
            .unwrap()
            .file(RelPath::new("a").unwrap());
        let hints = Hints {
            line: Some(random.usize(1..8)),
            selection: None,
        };
        let anchor =
            locate(&file, &Haystack::new(&text), &quote, &hints).map(|located| located.anchor);
        let claim = Reply::read(["[HIGH] Leak", "[HIGH] leak", "[HIGH] Race"][random.usize(..3)])
            .unwrap()
            .claims
            .remove(0);
        let mut ledger = Ledger::new(RunId("run".to_owned()), Root::at(".".as_ref()).unwrap());
        ledger.raise("ann", &[Claim { anchor, ..claim }]);
        ledger.findings.remove(0)
    }

    #[test]
    fn every_like_pair_is_found_and_most_others_are_not() {
        let (mut like, mut linked, mut all) = (0, 0, 0);
        for mut random in (0..40).map(Rng::with_seed) {
            let findings: Vec<_> = (0..30).map(|_| finding(&mut random)).collect();
            let neighbours = Neighbours::new(&findings, &findings);
            for a in 0..findings.len() {
                let mut near = neighbours.of(a);
                near.retain(|&b| b != a);
                for b in (0..findings.len()).filter(|&b| b != a) {
                    let is_like = overlap(&findings[a], &findings[b])
                        || same_claim(&findings[a], &findings[b]);
                    assert!(
                        !is_like || near.contains(&b),
                        "{:#?}",
                        (&findings[a], &findings[b])
                    );
                    (like, all) = (like + usize::from(is_like), all + 1);
                }
                linked += near.len();
            }
        }
        assert!(
            like > 1000 && linked < all / 3,
            "{like} like and {linked} linked, of {all}"
        );
    }
}
