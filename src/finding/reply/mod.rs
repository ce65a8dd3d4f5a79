//! Reads a seat's reply. It forgives slips, but calls a reply clean only if the model's last word
//! says so in the shape that was asked for.

mod fields;
mod inability;
mod salvage;
mod severity;
mod tagged_list;
#[cfg(test)]
mod tests;
mod thoughts;

use serde_json::Value;

use self::salvage::findings_written;
use self::thoughts::without_thoughts;
use super::claim::Claim;
use super::json_scan::{Part, guess, parts, with_backslashes_escaped};
use crate::model::{Severity, Stance};
use crate::text::{count, name_some, one_line};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reply {
    pub summary: String,
    pub claims: Vec<Claim>,
    pub judgements: Vec<Judgement>,
    /// Why the seat could not do the work.
    pub unable: Option<String>,
    pub cut_off: bool,
    /// How many more findings it has than could be read.
    pub lost: usize,
    /// Their findings count as low.
    pub unknown_severities: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Judgement {
    pub id: String,
    pub stance: Stance,
    pub reason: String,
    pub severity: Option<Severity>,
    pub intended: bool,
    pub preexisting: bool,
    /// Another finding that makes the same claim.
    pub same_as: Option<String>,
}

/// Of a summary, a detail or a reason. The history has all of it.
const MOST_PROSE_BYTES: usize = 64 * 1024;

impl Reply {
    /// Compiles the patterns that every reply is read with, so that the first need not wait for that.
    pub fn prepare_to_read() {
        parts(&with_backslashes_escaped(&without_thoughts("")), &|_| true);
    }

    /// `None` if the text holds neither the JSON asked for nor a list tagged with severities.
    pub fn read(text: &str) -> Option<Reply> {
        let text = without_thoughts(text);
        let json = with_backslashes_escaped(&text);
        let mut reply = match from_json(&json) {
            Some(reply) if reply.cut_off || !reply.claims.is_empty() => reply,
            // A list of findings in the prose outweighs an empty one in JSON.
            other => match (tagged_list::read(&text), other) {
                (Some(listed), other) if findings_written(&json) == 0 => Reply {
                    judgements: other.map(|it| it.judgements).unwrap_or_default(),
                    ..listed
                },
                (_, Some(reply)) => reply,
                (_, None) if findings_written(&json) > 0 => return None,
                (_, None) => Reply {
                    unable: Some(said_in_prose(&text)?),
                    ..Reply::default()
                },
            },
        };
        if reply.is_empty() && reply.unable.is_none() {
            reply.unable = said_in_prose(&reply.summary)
                .or_else(|| said_in_prose(text.split('{').next()?))
                .or_else(|| said_in_prose(text.rsplit('}').next()?));
        }
        Some(reply)
    }

    /// What stands of a reply that cannot be read.
    pub fn as_prose(text: &str) -> Reply {
        Reply {
            summary: shortened(text.trim().to_owned()),
            ..Reply::default()
        }
    }

    /// Whether it has neither a finding nor a verdict.
    pub fn is_empty(&self) -> bool {
        self.claims.is_empty() && self.judgements.is_empty()
    }

    /// Why it is only a part of an answer, in words that go on from "its reply".
    pub fn flaw(&self) -> Option<String> {
        let lost = (self.lost > 0)
            .then(|| format!("has {} that could not be read", count(self.lost, "finding")));
        let unknown = (!self.unknown_severities.is_empty()).then(|| {
            let words = self.unknown_severities.iter().map(|it| format!("\"{it}\""));
            format!(
                "has a severity that is not known and counts as low: {}",
                name_some(words)
            )
        });
        let unable = self.unable.as_ref().map(|reason| {
            format!(
                "says that it could not do all the work: {}",
                one_line(reason, 400)
            )
        });
        let flaws = Vec::from_iter(lost.into_iter().chain(unknown).chain(unable));
        (!flaws.is_empty()).then(|| flaws.join(", and "))
    }

    /// Whether it can take the place of `earlier`, which it restates. It may not drop a finding.
    pub fn restates(&self, earlier: &str) -> bool {
        match Reply::read(earlier) {
            Some(read) => self.claims.len() >= read.claims.len() + read.lost,
            None => !self.claims.is_empty() || !has_findings(&without_thoughts(earlier)),
        }
    }
}

fn said_in_prose(prose: &str) -> Option<String> {
    let start = &prose[..prose.floor_char_boundary(MOST_PROSE_BYTES)];
    inability::said_in(start).map(str::to_owned)
}

fn has_findings(text: &str) -> bool {
    findings_written(text) > text.matches("\"title\": \"...\"").count()
}

/// The answer is the last part that speaks of findings. All before it is a draft, though the
/// verdicts may come in an object of their own.
fn from_json(text: &str) -> Option<Reply> {
    let mut parts = parts(text, &fields::is_a_reply);
    parts.retain(|part| !is_only_mentioned(text, part));
    let speaks_of_findings = |part: &Part| match &part.value {
        Some(value) => {
            value.is_array()
                || fields::FINDING_LISTS
                    .iter()
                    .any(|key| value.get(key).is_some())
        }
        None => {
            let source = &text[part.span.clone()];
            findings_written(source) > 0
                || ["summary", "findings"].iter().any(|it| source.contains(it))
        }
    };
    let last = parts.iter().rposition(speaks_of_findings);
    let beside = |index: usize| Some(index) != last;
    let others = parts.iter().enumerate().filter(|(index, _)| beside(*index));
    let others: Vec<_> = others
        .filter(|(_, part)| !speaks_of_findings(part) || part.value.is_none())
        .filter_map(|(_, part)| match &part.value {
            Some(value) => fields::reply(value),
            None => salvage::read(&text[part.span.clone()]).filter(|it| it.claims.is_empty()),
        })
        .collect();
    let mut reply = match last {
        Some(last) => answer(text, &parts[last], &parts[..last])?,
        None if findings_written(text) > 0 => {
            salvage::read(text).filter(|it| !it.claims.is_empty())?
        }
        None => {
            let has_a_say = |it: &&Reply| !it.judgements.is_empty() || it.unable.is_some();
            others.iter().rfind(has_a_say)?.clone()
        }
    };
    for other in others.into_iter().rev() {
        if reply.judgements.is_empty() {
            reply.judgements = other.judgements;
        }
        reply.unable = reply.unable.or(other.unable);
    }
    Some(reply)
}

fn answer(text: &str, part: &Part, earlier: &[Part]) -> Option<Reply> {
    let from_here = &text[part.span.start..];
    if part.value.is_none() && salvage::starts_with_an_item(from_here) {
        // Its list began earlier.
        let start = |before: &Part| match before.value {
            Some(_) => before.span.end,
            None => before.span.start,
        };
        let start = earlier.last().map_or(0, start);
        let mut reply = salvage::read(&text[start..])?;
        let has_its_start = text[start..part.span.start].contains('[');
        reply.lost = reply.lost.max(usize::from(!has_its_start));
        return Some(reply);
    }
    let written = findings_written(from_here);
    let guessed = (part.value.is_none() && written == 0).then(|| {
        let end = text[part.span.clone()].rfind('}')? + 1;
        Some((guess(&from_here[..end])?, part.span.start + end))
    });
    let guessed = guessed.flatten();
    let whole = part.value.as_ref().map(|value| (value, part.span.end));
    let Some((value, end)) = whole.or(guessed.as_ref().map(|(value, end)| (value, *end))) else {
        return salvage::read(from_here);
    };
    let mut reply = fields::reply(value)?;
    if reply.claims.len() < written {
        // Under another name, they may be what the model ruled out.
        return salvage::read(from_here).filter(|_| !reply.claims.is_empty());
    }
    if guessed.is_some() {
        reply.claims.iter_mut().for_each(Claim::give_up_the_fix);
    }
    if !reply.claims.is_empty() || reply.unable.is_some() {
        return Some(reply);
    }
    // Findings and then verdicts with an empty list may be two halves, or a draft and the answer.
    let is_ambiguous = match earlier
        .iter()
        .rfind(|it| has_findings(&text[it.span.clone()]))
    {
        Some(other) => !reply.judgements.is_empty() || !was_a_draft(text, other, part),
        None => reply.is_empty() && tagged_list::has_a_loose_item(&text[..part.span.start]),
    };
    let is_clean = fields::lists_none(value) || !reply.judgements.is_empty();
    (is_clean && !is_ambiguous && !takes_it_back(&text[end..])).then_some(reply)
}

/// Whether `part` repeats the format, or is an empty result that a sentence only speaks of.
fn is_only_mentioned(text: &str, part: &Part) -> bool {
    let Some(value) = &part.value else {
        return false;
    };
    let is_blank = |word: &Value| matches!(word.as_str(), Some("..." | "…"));
    if is_blank(&value["summary"]) || is_blank(&value["findings"][0]["title"]) {
        return true;
    }
    if fields::reply(value).is_none_or(|reply| !reply.is_empty() || reply.unable.is_some()) {
        return false;
    }
    let (before, after) = (&text[..part.span.start], &text[part.span.end..]);
    let is_alone = [before, after].iter().all(|rest| {
        rest.split(['`', ' ', '\t', '\r', '\n'])
            .all(|word| matches!(word, "" | "json"))
    });
    let rest_of_line = after
        .lines()
        .next()
        .unwrap_or_default()
        .trim_start_matches([' ', '`']);
    let sentence_goes_on = rest_of_line.starts_with(|c: char| c.is_lowercase() || c == ',');
    !is_alone && (value.get("summary").is_none() || sentence_goes_on)
}

/// Whether `answer` takes the place of `other`. It may instead be about another file, or an example.
fn was_a_draft(text: &str, other: &Part, answer: &Part) -> bool {
    const WORDS: &str = "draft thinking thought thoughts answer final finally revised corrected no not wait \
        actually however but reflection reconsider reconsidering rereading instead";
    let (before, between) = (
        &text[..other.span.start],
        &text[other.span.end..answer.span.start],
    );
    let has_prose = between.replace("json", "").contains(char::is_alphabetic);
    !has_prose || has_one_of(WORDS, between) || has_one_of("draft thinking thought", before)
}

/// Whether the prose after an empty result has second thoughts, or starts another answer.
fn takes_it_back(after: &str) -> bool {
    const WORDS: &str = "wait actually however but although correction except reconsider";
    has_one_of(WORDS, after) || after.trim_end().ends_with('{')
}

fn has_one_of(words: &str, prose: &str) -> bool {
    let mut said = prose.split(|c: char| !c.is_alphabetic());
    said.any(|word| words.split(' ').any(|it| word.eq_ignore_ascii_case(it)))
}

fn shortened(mut prose: String) -> String {
    if prose.len() > MOST_PROSE_BYTES {
        prose = prose[..prose.floor_char_boundary(MOST_PROSE_BYTES)].to_owned()
            + "\n\n[Cut at 64 KB. `moot cli show` has the whole reply.]";
    }
    prose
}
