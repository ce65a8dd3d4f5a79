//! Keeps findings on their text while the user types, at a cost that follows the edit and not the file.

use std::ops::Range;
use std::sync::Arc;

use ropey::Rope;

use super::anchor::{fits, is_recognizable, likeliest, relocate};
use super::fit::is_applied;
use super::search::Haystack;
use crate::model::{Anchor, Finding};

/// An anchored finding in an open document.
#[derive(Debug, Clone)]
pub struct Mark {
    pub finding: Arc<Finding>,
    /// Where the text is or, once it is gone, where an undo would bring it back.
    pub range: Range<usize>,
    pub present: bool,
}

/// Bytes searched on each side of an edit: room for a quote's neighbours and some new indentation.
const MARGIN: usize = 512;

impl Mark {
    /// Marks for those `findings` that have an anchor, placed in `text`.
    pub fn place(findings: &[Arc<Finding>], text: &str) -> Vec<Mark> {
        let (findings, anchors): (Vec<_>, Vec<_>) = findings
            .iter()
            .filter_map(|finding| Some((finding, finding.anchor.as_ref()?)))
            .unzip();
        let mark = |(finding, place): (&Arc<Finding>, Option<Range<usize>>)| Mark {
            finding: finding.clone(),
            present: place
                .as_ref()
                .is_some_and(|place| !is_applied(finding, text, place)),
            range: place.unwrap_or(0..0),
        };
        findings
            .into_iter()
            .zip(relocate(&anchors, text))
            .map(mark)
            .collect()
    }
}

/// Updates `marks` after `replaced` gave way to `inserted` bytes, which made the text `rope`.
pub fn follow_edit(marks: &mut [Mark], rope: &Rope, replaced: Range<usize>, inserted: usize) {
    let edit = replaced.start..replaced.start + inserted;
    let shifted = |offset: usize| offset - replaced.end + edit.end;
    let mut window = edit.clone();
    let mut doubtful = Vec::new();
    for mark in marks {
        let touched = mark.range.start <= replaced.end && replaced.start <= mark.range.end;
        let is_intact = mark.present && !meets(&mark.range, &replaced);
        if touched && !is_intact {
            mark.range =
                mark.range.start.min(edit.start)..shifted(mark.range.end.max(replaced.end));
        } else if mark.range.start >= replaced.end {
            mark.range = shifted(mark.range.start)..shifted(mark.range.end);
        }
        // A finding comes back when its fix is undone nearby, or its text is pasted anywhere.
        let near = mark.range.start <= edit.end + MARGIN && edit.start <= mark.range.end + MARGIN;
        if touched || (near && !mark.present) {
            window = window.start.min(mark.range.start)..window.end.max(mark.range.end);
        }
        if touched || (!mark.present && (near || inserted > 1)) {
            doubtful.push(mark);
        }
    }
    if doubtful.is_empty() {
        return;
    }
    let start = rope.byte_to_char(window.start.saturating_sub(MARGIN));
    let text = rope
        .slice(start..rope.byte_to_char((window.end + MARGIN).min(rope.len_bytes())))
        .to_string();
    let (haystack, base) = (Haystack::new(&text), rope.char_to_byte(start));
    for mark in doubtful {
        let finding = mark.finding.clone();
        let Some(anchor) = &finding.anchor else {
            continue;
        };
        let local =
            |range: &Range<usize>| range.start.saturating_sub(base)..range.end.saturating_sub(base);
        // Only their order in the whole file tells lookalikes apart once an edit has rewritten them.
        if anchor.among_lookalikes.is_some()
            && inserted > anchor.text.len()
            && meets(&mark.range, &edit)
        {
            let placed = Mark::place(std::slice::from_ref(&finding), &rope.to_string()).pop();
            if let Some(placed) =
                placed.filter(|placed| placed.present && meets(&placed.range, &mark.range))
            {
                *mark = placed;
                continue;
            }
        }
        let found = search(anchor, &haystack, &local(&mark.range), &local(&edit));
        mark.present = found
            .as_ref()
            .is_some_and(|place| !is_applied(&finding, &text, place));
        match found {
            Some(place) => mark.range = base + place.start..base + place.end,
            // Otherwise every later keystroke inside a large replacement would search all of it.
            None if mark.range.len() > anchor.text.len() + MARGIN => {
                mark.range.end = mark.range.start
            }
            None => {}
        }
    }
}

fn search(
    anchor: &Anchor,
    haystack: &Haystack<'_>,
    own: &Range<usize>,
    edit: &Range<usize>,
) -> Option<Range<usize>> {
    let mut places = haystack.find(&anchor.text);
    places.retain(|place| meets(place, own) || meets(place, edit));
    let is_the_same = |place: &Range<usize>| {
        let in_its_old_place = meets(place, own)
            && (edit.len() <= 2 * place.len() || place.start == own.start || place.end == own.end);
        in_its_old_place
            || match (anchor.among_lookalikes, anchor.copies) {
                (Some(_), _) => false,
                (None, 2..) => fits(anchor, haystack.text, place),
                (None, _) => is_recognizable(anchor, haystack.text, place),
            }
    };
    places.retain(is_the_same);
    likeliest(anchor, haystack.text, places, own.start)
}

/// An empty range meets one that has it strictly inside.
fn meets(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::RngSeed;

    use super::super::anchor::{Hints, locate};
    use super::super::search::squeeze;
    use super::super::{Claim, Ledger, Reply};
    use super::*;
    use crate::model::{RelPath, Root, RunId};

    const TEXT: &str = "let é = open(path);\nif bad {\n    return nil;\n}\nsend(é, 😀);\nif bad {\n    return nil;\n}\n\
                        log(x);\nfor item in all_the_items {\n    log(x);\n}\n";
    /// A quote that is unique, one of two lookalikes, one of two copies, and one of two lines.
    const QUOTES: [(&str, usize); 4] = [
        ("open(path)", 1),
        ("return nil;", 7),
        ("log(x)", 9),
        ("all_the_items { log(x);", 10),
    ];
    const TYPED: &[&str] = &[
        "",
        "",
        "a",
        " ",
        "\n",
        "é",
        "😀",
        "}",
        "return nil;",
        "log(x)",
        "\r\n\t",
    ];

    fn marks() -> Vec<Mark> {
        let file = Root::at(&std::env::temp_dir())
            .unwrap()
            .file(RelPath::new("a").unwrap());
        let mut ledger = Ledger::new(RunId("run".to_owned()), Root::at(".".as_ref()).unwrap());
        for (quote, line) in QUOTES {
            let claim = Reply::read(&format!("[HIGH] line{line}"))
                .unwrap()
                .claims
                .remove(0);
            let anchor = locate(
                &file,
                &Haystack::new(TEXT),
                quote,
                &Hints {
                    line: Some(line),
                    selection: None,
                },
            )
            .map(|located| located.anchor);
            ledger.raise(
                "ann",
                &[Claim {
                    anchor,
                    title: line.to_string(),
                    ..claim
                }],
            );
        }
        let marks = Mark::place(
            &ledger
                .findings
                .into_iter()
                .map(Arc::new)
                .collect::<Vec<_>>(),
            TEXT,
        );
        assert_eq!(
            marks.iter().filter(|mark| mark.present).count(),
            QUOTES.len()
        );
        marks
    }

    fn edit(text: &mut String, marks: &mut [Mark], range: Range<usize>, typed: &str) {
        text.replace_range(range.clone(), typed);
        follow_edit(marks, &Rope::from_str(text), range, typed.len());
    }

    fn stretch(text: &str, start: Index, length: usize) -> Range<usize> {
        let start = text.floor_char_boundary(start.index(text.len() + 1));
        start..text.floor_char_boundary(start + length)
    }

    #[test]
    fn a_twin_pasted_just_before_a_mark_does_not_take_it() {
        let (mut text, mut marks) = (TEXT.to_owned(), marks());
        let own = marks[1].range.clone();
        let twin = &TEXT[TEXT.find("return nil;").unwrap()..own.start];
        edit(&mut text, &mut marks, own.start..own.start, twin);
        assert_eq!(marks[1].range, own.start + twin.len()..own.end + twin.len());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_mark_is_always_on_its_quote_and_moves_with_text_that_no_edit_touched(
            edits in prop::collection::vec((any::<Index>(), 0..12usize, select(TYPED)), 1..20),
        ) {
            let (mut text, mut marks) = (TEXT.to_owned(), marks());
            let mut untouched: Vec<_> = marks.iter().map(|mark| Some(mark.range.clone())).collect();
            for (start, length, typed) in edits {
                let range = stretch(&text, start, length);
                edit(&mut text, &mut marks, range.clone(), typed);
                let moved = |offset: usize| offset - range.len() + typed.len();
                for (mark, place) in marks.iter().zip(&mut untouched) {
                    *place = match place.take() {
                        Some(place) if place.end < range.start => Some(place),
                        Some(place) if place.start > range.end => Some(moved(place.start)..moved(place.end)),
                        _ => None,
                    };
                    if let Some(place) = place {
                        prop_assert_eq!((mark.present, &mark.range), (true, &*place));
                    }
                    if mark.present {
                        let quote = &mark.finding.anchor.as_ref().unwrap().text;
                        prop_assert_eq!(squeeze(&text[mark.range.clone()]), squeeze(quote));
                    }
                }
            }
        }
    }

    #[test]
    fn an_undo_brings_every_mark_back_to_its_own_text() {
        let places = |marks: &[Mark]| {
            marks
                .iter()
                .map(|mark| (mark.present, mark.range.clone()))
                .collect::<Vec<_>>()
        };
        let before = marks();
        let starts = || TEXT.char_indices().map(|(at, _)| at).chain([TEXT.len()]);
        let stretches = starts().flat_map(|start| {
            starts()
                .filter(move |end| (start..start + 60).contains(end))
                .map(move |end| start..end)
        });
        for range in stretches {
            for typed in &TYPED[1..8] {
                let (mut text, mut marks) = (TEXT.to_owned(), before.clone());
                edit(&mut text, &mut marks, range.clone(), typed);
                edit(
                    &mut text,
                    &mut marks,
                    range.start..range.start + typed.len(),
                    &TEXT[range.clone()],
                );
                assert_eq!(
                    places(&marks),
                    places(&before),
                    "{range:?} replaced by {typed:?}"
                );
            }
        }
    }
}
