//! Finds the pairs of findings that may make the same claim, without comparing each with all.

use std::collections::HashMap;
use std::hash::Hash;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::search::squeeze;
use crate::model::{Anchor, Finding};

/// So much of a quote rules out nearly all that do not hold the whole of it.
const TELLING_BYTES: usize = 64;

/// For each finding, in order, the positions of the others that it may [`overlap`](super::overlap) or, if
/// it has no place in the code, repeat. None is missed.
pub fn neighbours(findings: &[&Finding]) -> Vec<Vec<usize>> {
    let mut near = vec![Vec::new(); findings.len()];
    let mut link = |a: usize, b: usize| {
        if a != b {
            near[a].push(b);
            near[b].push(a);
        }
    };
    let numbered = || findings.iter().enumerate();
    let unplaced = numbered().filter(|(_, finding)| finding.anchor.is_none());
    link_equals(unplaced.map(|(at, it)| (at, (&it.claimed_file, it.title.to_ascii_lowercase()))), &mut link);
    let mut by_file: HashMap<_, Vec<_>> = HashMap::new();
    for (at, anchor) in numbered().filter_map(|(at, finding)| Some((at, finding.anchor.as_ref()?))) {
        by_file.entry(&anchor.file).or_default().push((at, anchor));
    }
    for mut anchors in by_file.into_values().filter(|anchors| anchors.len() > 1) {
        link_equals(
            anchors.iter().map(|(at, it)| (*at, (&it.before, &it.after, it.among_lookalikes))),
            &mut link,
        );
        link_nested_quotes(&anchors, &mut link);
        link_meeting_ranges(&mut anchors, &mut link);
    }
    for others in &mut near {
        others.sort_unstable();
        others.dedup();
    }
    near
}

fn link_equals<K: Eq + Hash>(keys: impl Iterator<Item = (usize, K)>, link: &mut impl FnMut(usize, usize)) {
    let mut groups: HashMap<K, Vec<usize>> = HashMap::new();
    for (at, key) in keys {
        let group = groups.entry(key).or_default();
        group.iter().for_each(|&earlier| link(earlier, at));
        group.push(at);
    }
}

/// A quote that stood once in its file, with each that holds it.
fn link_nested_quotes(anchors: &[(usize, &Anchor)], link: &mut impl FnMut(usize, usize)) {
    let quotes: Vec<_> =
        anchors.iter().map(|(at, anchor)| (*at, anchor.copies, squeeze(&anchor.text))).collect();
    let unique: Vec<_> = quotes.iter().filter(|(_, copies, _)| *copies == 1).collect();
    let starts = unique.iter().map(|(.., quote)| &quote.as_bytes()[..quote.len().min(TELLING_BYTES)]);
    let mut builder = AhoCorasick::builder();
    // It fails only past two thousand million states.
    let Ok(finder) = builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(starts) else { return };
    for (at, _, quote) in &quotes {
        finder.find_overlapping_iter(quote).for_each(|found| link(*at, unique[found.pattern().as_usize()].0));
    }
}

fn link_meeting_ranges(anchors: &mut [(usize, &Anchor)], link: &mut impl FnMut(usize, usize)) {
    anchors.sort_by_key(|(_, anchor)| anchor.range.start);
    for (index, (at, anchor)) in anchors.iter().enumerate() {
        let inside =
            anchors[index + 1..].iter().take_while(|(_, later)| later.range.start < anchor.range.end);
        inside.for_each(|(other, _)| link(*at, *other));
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::super::anchor::{Hints, locate};
    use super::super::search::Haystack;
    use super::super::{Claim, Ledger, Reply, overlap, same_claim};
    use super::*;
    use crate::model::{RelPath, Root, RunId};

    /// A finding on some words of one of several versions of the same lines.
    fn finding(random: &mut Rng) -> Finding {
        let lines = ["let a = open(p);", "if bad { return nil; }", "log(a);", "log(a);", "send(a, é);", "x"];
        let text = ["", "// new\n", "log(a);\n"][random.usize(..3)].to_owned() + &lines.join("\n");
        let words: Vec<_> = text.split_inclusive([' ', '\n']).collect();
        let quote =
            words[random.usize(..words.len())..].iter().take(random.usize(..4)).copied().collect::<String>();
        let file = Root::at(&std::env::temp_dir()).unwrap().file(RelPath::new("a").unwrap());
        let hints = Hints { line: Some(random.usize(1..8)), selection: None };
        let anchor = locate(&file, &Haystack::new(&text), &quote, &hints).map(|located| located.anchor);
        let claim = Reply::read(["[HIGH] Leak", "[HIGH] leak", "[HIGH] Race"][random.usize(..3)])
            .unwrap()
            .claims
            .remove(0);
        let mut ledger = Ledger::new(RunId("run".to_owned()));
        ledger.raise("ann", &[Claim { anchor, ..claim }]);
        ledger.findings.remove(0)
    }

    #[test]
    fn every_like_pair_is_found_and_most_others_are_not() {
        let (mut like, mut linked, mut all) = (0, 0, 0);
        for mut random in (0..40).map(Rng::with_seed) {
            let findings: Vec<_> = (0..30).map(|_| finding(&mut random)).collect();
            for (a, near) in neighbours(&Vec::from_iter(&findings)).iter().enumerate() {
                for b in (0..findings.len()).filter(|&b| b != a) {
                    let is_like =
                        overlap(&findings[a], &findings[b]) || same_claim(&findings[a], &findings[b]);
                    assert!(!is_like || near.contains(&b), "{:#?}", (&findings[a], &findings[b]));
                    (like, all) = (like + usize::from(is_like), all + 1);
                }
                linked += near.len();
            }
        }
        assert!(like > 1000 && linked < all / 3, "{like} like and {linked} linked, of {all}");
    }
}
