//! What a commit's message says about being a fix, and of which commit.

use regex::Regex;

use super::cases::Source;

pub struct Mention {
    /// An id, perhaps shortened, that need not be a commit's.
    pub culprit: String,
    pub source: Source,
    pub is_sure: bool,
}

pub struct Reader {
    /// Most messages have no id in them, and this is the quick way to tell.
    id: Regex,
    mention: Regex,
    fault: Regex,
    chore: Regex,
}

impl Reader {
    pub fn new() -> Reader {
        let regex = |pattern: &str| Regex::new(&format!("(?i-u){pattern}")).expect("it is valid");
        Reader {
            id: regex("[0-9a-f]{7}"),
            mention: regex(
                r#"(?x) \b (?: (?<revert> reverts )
                    | (?<fixes> fix(?:es)? )
                    | (?<broke> (?:regress(?:ion|ed)|broken?) \s+ (?:by|from|in|since) )
                    | (?:introduced|caused) \s+ (?:by|in|with) )
                :? \s+ (?:commit:?\s+)? [`'"(\[]? (?:https?://[!-~]+/commit/)? (?<id> [0-9a-f]{7,64} ) \b"#,
            ),
            fault: regex(
                r"\b(fix(e[sd]|ing)?|bug(fix)?|crash(es)?|regression|broke(n)?|break(s|ing)?|fail(s|ed|ures?)?|wrong(ly)?|incorrect(ly)?)\b",
            ),
            chore: regex(
                r"\b(typos?|spelling|docs?|documentation|comments?|readme|changelog|man|tests?|ci|lint(er|ing)?|clippy|style|format(ting)?|warnings?|types?|typing|mypy|build|whitespace|links?)\b",
            ),
        }
    }

    pub fn mentions(&self, message: &str) -> Vec<Mention> {
        if !self.id.is_match(message) {
            return Vec::new();
        }
        let body = message.split_once('\n').map_or("", |(_, body)| body);
        let mention = |found: regex::Captures<'_>| {
            let has = |name| found.name(name).is_some();
            let source = match (has("revert"), has("fixes")) {
                (true, _) => Source::Revert,
                (_, true) => Source::Fixes,
                _ => Source::Introduced,
            };
            Mention {
                culprit: found["id"].to_ascii_lowercase(),
                is_sure: match source {
                    // Most reverts that name no fault are a change of mind. The subject is the culprit's.
                    Source::Revert => self.fault.is_match(body),
                    // A feature, too, is introduced in a commit.
                    Source::Introduced => has("broke") || self.fault.is_match(message),
                    _ => true,
                },
                source,
            }
        };
        self.mention.captures_iter(message).map(mention).collect()
    }

    /// Whether the subject speaks of mending what a program does.
    pub fn is_a_fix(&self, subject: &str) -> bool {
        self.fault.is_match(subject) && !self.chore.is_match(subject)
    }
}

/// To take back a revert says that the first change was right after all.
pub fn reapplies(message: &str) -> bool {
    ["Reapply ", "Revert \"Revert "]
        .iter()
        .any(|it| message.starts_with(it))
}
