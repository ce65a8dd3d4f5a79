use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::changed;
use crate::evidence::words::WordFinder;
use crate::evidence::*;

const LINES: &[&str] = &[
    "fn a() {\n",
    "def b():\n",
    "class C {\n",
    "}\n",
    "\n",
    "    x(é);\r\n",
    "  y = 1\n",
    "// z\n",
    "```\n",
    "}, () => {\n",
    "````````````````````````````````````````````````````````````````````````````````````````````````````",
    "struct S {",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_changed_line_is_shown_exactly_once(
        before in prop::collection::vec(prop::sample::select(LINES), 0..40),
        after in prop::collection::vec(prop::sample::select(LINES), 0..40),
        path in prop::sample::select(&["a.rs", "a.py", "a.ts", "a.c", "a.rb", "a.md", "a.json"][..]),
        most_bytes in 400..900usize,
    ) {
        let file = changed(path, &before.concat(), &after.concat());
        let (old, new): (Vec<&str>, Vec<&str>) = (file.before.lines().collect(), file.after.lines().collect());
        let removed: String = file.hunks.iter().map(|hunk| old[hunk.removed.clone()].concat()).collect();
        let added: String = file.hunks.iter().map(|hunk| new[hunk.added.clone()].concat()).collect();
        let all = passages(std::slice::from_ref(&file), most_bytes);
        let shown = |sign: char| -> String {
            let rows = all.iter().flat_map(|passage| passage.text.lines()).filter_map(|row| row.split_once('|'));
            rows.filter(|(gutter, _)| gutter.ends_with(sign)).filter_map(|(_, code)| code.get(1..)).collect()
        };
        prop_assert_eq!((shown('-'), shown('+')), (removed, added));
        prop_assert!(!all.is_empty() && all.iter().all(|passage| passage.text.len() <= most_bytes));
        prop_assert_eq!(all.iter().map(|passage| &passage.digest).collect::<HashSet<_>>().len(), all.len());
    }

    #[test]
    fn whole_words_are_found_wherever_they_lie(
        text in "(ab|z_9|A|é|[ -~]| | |\n){0,200}",
        // So many that one pass does, several, or only the table.
        others in prop::sample::select(&[0, 70, 400][..]),
    ) {
        let others = Vec::from_iter((0..others).map(|number| format!("ab{number}")));
        let mut words = vec!["ab", "z_9", "Aé", "abab", "ababA", "bz_9", "ab-A", ""];
        words.extend(others.iter().map(String::as_str));
        let mut found = Vec::new();
        let finder = WordFinder::new(words.iter().copied().enumerate());
        finder.find(text.as_bytes(), |number, at| found.push((at, words[number])));
        found.sort_unstable();
        prop_assert_eq!(found, line::words(&text).filter(|(_, word)| words.contains(word)).collect::<Vec<_>>());
    }
}
