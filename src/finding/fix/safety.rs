//! Tells whether a fix would damage the file that it goes into.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::repair::outside_strings;
use super::{Edit, with_edits};
use crate::evidence::{Role, syntax_errors};
use crate::finding::nearby::definition_round;
use crate::finding::search::squeeze;
use crate::text::REDACTED;

/// What stands for code that a model did not write out.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let in_a_comment = r"(?:(?:^|\s)(?:#|//|/\*|<!--|--\s|;;|\{/\*)|(?:#|//|/\*)\s).*(?:\.\.\.|…|(?i:(?:existing|remaining|previous|original|other)\s(?:code|logic|lines?|checks?|body|implementation|fields|cases|methods|imports|content)|rest\sof\s(?:the\s)?(?:code|func|method|file|logic|body|impl|class|loop)|(?:existing|current)\s\w+\s(?:code|logic|stays|remains)|remains?\sthe\ssame|不变|unchanged|omitted|as\sbefore|same\sas\s(?:above|before)|(?:code|logic)\s(?:goes\s)?here|(?:remove|delete)d?\s(?:this|the)\sline))";
    let ellipsis = r"…|(?:^|[\s({,=])\.\.\.\s*(?:$|[)},;])|^\s*\.\.\.\s.*\.\.\.\s*$";
    let blank =
        r"\[redacted\]|<(?i:your|insert|rest|existing|same)[\s_-][^>]*>|^(?:<{7}|={7}|>{7})";
    Regex::new(&format!("{in_a_comment}|{ellipsis}|{blank}")).expect("a valid pattern")
});

/// Whether `edits`, which are in order and apart, are safe in `text`, the text of `path`.
pub fn is_safe(path: &str, text: &str, edits: &[Edit]) -> bool {
    let is_harmless = |(place, new): &Edit| {
        let trades_code_for_a_comment =
            has_a_comment_for_code(&text[place.clone()], new) && Role::of(path) <= Role::Data;
        let is_foreign = |c: char| c.is_control() && !"\r\n\t".contains(c) && !text.contains(c);
        !(has_a_placeholder(text, new)
            || repeats_a_neighbour(text, place, new)
            || trades_code_for_a_comment
            || new.contains(is_foreign))
    };
    edits.iter().all(is_harmless) && keeps_the_syntax(path, text, edits)
}

fn has_a_placeholder(text: &str, new: &str) -> bool {
    let code = outside_strings(new);
    let is_new = |line: &str| !text.lines().any(|old| old.trim() == line.trim());
    let mut lines = code.lines().zip(new.lines());
    (new.contains(REDACTED) && !text.contains(REDACTED))
        || lines.any(|(code, line)| PLACEHOLDER.is_match(code) && is_new(line))
}

/// Whether `new` has fewer lines of code than `old`, and a comment of its own that may stand for the rest.
fn has_a_comment_for_code(old: &str, new: &str) -> bool {
    fn comments_and_code(text: &str) -> (Vec<&str>, Vec<&str>) {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        lines.partition(|line| {
            ["# ", "//", "/*", "<!--"]
                .iter()
                .any(|it| line.starts_with(it))
        })
    }
    let (old, new) = (comments_and_code(old), comments_and_code(new));
    new.1.len() < old.1.len() && new.0.iter().any(|comment| !old.0.contains(comment))
}

/// Models often rewrite more than they quoted, and the rest would then stand twice.
fn repeats_a_neighbour(text: &str, place: &Range<usize>, new: &str) -> bool {
    let is_telling = |line: &&str| line.chars().filter(|c| c.is_alphanumeric()).count() > 4;
    let above = text[..place.start]
        .rsplit('\n')
        .skip(1)
        .take(8)
        .find(is_telling);
    let below = text[place.end..].lines().skip(1).take(8).find(is_telling);
    let has = |code: &str, line: &str| code.lines().any(|it| squeeze(it) == squeeze(line));
    let is_repeated = |line: &str| has(new, line) && !has(&text[place.clone()], line);
    above.into_iter().chain(below).any(is_repeated)
}

fn keeps_the_syntax(path: &str, text: &str, edits: &[Edit]) -> bool {
    let Some(((first, _), (last, _))) = edits.first().zip(edits.last()) else {
        return true;
    };
    let errors = |part: Range<usize>| {
        let shifted = |(place, new): &Edit| {
            (
                place.start - part.start..place.end - part.start,
                new.clone(),
            )
        };
        let edited = with_edits(
            &text[part.clone()],
            &Vec::from_iter(edits.iter().map(shifted)),
        );
        let before = syntax_errors(path, text, &text[part])?;
        Some((before, syntax_errors(path, text, &edited)?))
    };
    // Where one definition parses by itself, the rest of the file need not be read for each fix.
    let own = errors(definition_round(text, &(first.start..last.end)));
    match own
        .filter(|(before, _)| *before == 0)
        .or_else(|| errors(0..text.len()))
    {
        Some((0, after)) => after == 0,
        Some((before, after)) => after < before || (after == before && keeps_brackets(text, edits)),
        None => Role::of(path) == Role::Prose || keeps_brackets(text, edits),
    }
}

fn keeps_brackets(text: &str, edits: &[Edit]) -> bool {
    let left_open = |code: &str| {
        let code = outside_strings(code);
        let count = |marks: [char; 3]| code.matches(marks).count().cast_signed();
        count(['(', '[', '{']) - count([')', ']', '}'])
    };
    let opened = edits
        .iter()
        .map(|(place, new)| left_open(new) - left_open(&text[place.clone()]));
    opened.sum::<isize>() == 0
}
