//! Keeps the keys that moot can see out of the history, errors and answers.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use crate::config::{Config, KeySource, Tool, ToolKind};
use crate::text::{REDACTED, read_text};
use crate::tool::environment;

#[derive(Clone)]
pub struct Redactor {
    /// Longest first, since one may contain another.
    keys: Vec<String>,
}

/// Shorter values are placeholders or plain words, and replacing them would garble code.
const SHORTEST_NAMED_KEY: usize = 8;
const SHORTEST_GUESSED_KEY: usize = 12;
const SHORTEST_START: usize = 6;

impl Redactor {
    /// Knows the endpoints' keys, and every variable that is named like a key: in moot's own
    /// environment, and in each tool's `env`, `envFile` and `settingsFile`.
    pub fn new(config: &Config) -> Redactor {
        let own = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let variables: Vec<(String, String)> = own
            .chain(config.tools.iter().flat_map(variables_of))
            .collect();
        let guessed = variables.iter().filter(|(name, value)| {
            is_named_like_a_key(name)
                && value.len() >= SHORTEST_GUESSED_KEY
                && !is_a_lookup_key(name, value)
        });
        let mut keys: Vec<&str> = guessed.map(|(_, value)| value.as_str()).collect();
        for tool in &config.tools {
            let ToolKind::Endpoint(endpoint) = &tool.kind else {
                continue;
            };
            keys.extend(keys_in_address(&endpoint.base_url));
            for source in endpoint.secrets() {
                match source {
                    // A header may have a scheme before its key, as in `Bearer KEY`.
                    KeySource::Literal(key) => keys.extend(key.trim().splitn(2, ' ').last()),
                    KeySource::Env(wanted) => keys.extend(
                        variables
                            .iter()
                            .filter(|(name, _)| name == wanted)
                            .map(|(_, value)| value.as_str()),
                    ),
                }
            }
        }
        Redactor::of(keys)
    }

    fn of(keys: Vec<&str>) -> Redactor {
        let keys = keys
            .into_iter()
            .map(str::trim)
            .filter(|key| key.len() >= SHORTEST_NAMED_KEY);
        // A reply is JSON, and a tool's output or a stored row may hold that in JSON again.
        let escaped = |key: &String| {
            let json = serde_json::Value::from(key.as_str()).to_string();
            Some(json[1..json.len() - 1].to_owned())
        };
        let forms = keys.flat_map(|key| {
            let in_json = std::iter::successors(Some(key.to_owned()), escaped).take(3);
            in_json.chain([key.replace('/', "\\/")])
        });
        let mut keys = Vec::from_iter(BTreeSet::from_iter(forms));
        keys.sort_by_key(|key| Reverse(key.len()));
        Redactor { keys }
    }

    pub fn clean<'a>(&self, text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
        self.keys
            .iter()
            .fold(text.into(), |text, key| match text.contains(key.as_str()) {
                true => text.replace(key, REDACTED).into(),
                false => text,
            })
    }

    /// Cleans a text whose titles may have been shortened in the middle of a key.
    pub fn clean_shortened(&self, text: &str) -> String {
        let clean_end = |part: &str| {
            let starts = self
                .keys
                .iter()
                .flat_map(|key| (SHORTEST_START..key.len()).filter_map(|end| key.get(..end)));
            let kept = starts
                .filter_map(|start| part.strip_suffix('…')?.strip_suffix(start))
                .min_by_key(|kept| kept.len());
            kept.map_or_else(|| part.to_owned(), |kept| format!("{kept}{REDACTED}"))
        };
        self.clean(text)
            .split_inclusive('…')
            .map(clean_end)
            .collect()
    }

    /// Writes stars over each key, for a text that offsets point into.
    pub fn mask(&self, text: &str) -> String {
        self.keys.iter().fold(text.to_owned(), |text, key| {
            text.replace(key, &"*".repeat(key.len()))
        })
    }

    /// Cleans the next piece of a stream. An end that could be the start of a key waits in `held`.
    pub fn clean_piece(&self, held: &mut String, piece: &str) -> String {
        held.push_str(piece);
        let mut text = self.clean(std::mem::take(held)).into_owned();
        let earliest = text
            .len()
            .saturating_sub(self.keys.first().map_or(0, String::len));
        let starts_a_key = |&start: &usize| {
            text.get(start..)
                .is_some_and(|end| self.keys.iter().any(|key| key.starts_with(end)))
        };
        if let Some(start) = (earliest..text.len()).find(starts_a_key) {
            *held = text.split_off(start);
        }
        text
    }
}

fn is_named_like_a_key(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    ["KEY", "TOKEN", "SECRET", "PASSWORD"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

/// As in `CACHE_KEY=user_session_id`: plain words, which the code is likely to hold too.
fn is_a_lookup_key(name: &str, value: &str) -> bool {
    const USES: [&str; 9] = [
        "CACHE",
        "SORT",
        "PARTITION",
        "PRIMARY",
        "FOREIGN",
        "ROUTING",
        "STORAGE",
        "LOOKUP",
        "HASH",
    ];
    let name = name.to_ascii_uppercase();
    let kind = name
        .strip_suffix("KEY")
        .map(|start| start.trim_end_matches('_'));
    kind.is_some_and(|kind| USES.iter().any(|it| kind.ends_with(it)))
        && value
            .chars()
            .all(|c| c.is_ascii_lowercase() || "_.:-".contains(c))
}

fn variables_of(tool: &Tool) -> Vec<(String, String)> {
    let mut variables = environment(tool).unwrap_or_else(|_| tool.env.clone());
    if let ToolKind::Agent {
        settings_file: Some(file),
        ..
    } = &tool.kind
    {
        variables.extend(variables_in_settings(file).unwrap_or_default());
    }
    variables
}

fn variables_in_settings(file: &Path) -> Option<Vec<(String, String)>> {
    let settings: serde_json::Value = serde_json::from_str(&read_text(file).ok()?).ok()?;
    let variables = settings["env"].as_object()?.iter();
    Some(
        variables
            .filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned())))
            .collect(),
    )
}

/// The password in `https://user:password@host`, and the value in `?api_key=value`.
fn keys_in_address(url: &str) -> impl Iterator<Item = &str> {
    let login = url
        .split('/')
        .nth(2)
        .and_then(|authority| authority.rsplit_once('@'));
    let password = login.and_then(|(login, _)| login.rsplit(':').next());
    let parameters = url
        .split(['?', '&'])
        .skip(1)
        .filter_map(|parameter| parameter.split_once('='));
    password.into_iter().chain(
        parameters
            .filter(|(name, _)| is_named_like_a_key(name))
            .map(|(_, value)| value),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_found_wherever_the_stream_is_cut() {
        let redactor = Redactor::of(vec!["sk-sk-12345é", "other-key"]);
        let text = "é sk-sk-sk-12345é, sk-s other-keyother-key sk";
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut rest, mut held, mut cleaned) = (text, String::new(), String::new());
            while !rest.is_empty() {
                let (piece, later) = rest.split_at(rest.ceil_char_boundary(random.usize(1..9)));
                cleaned += &redactor.clean_piece(&mut held, piece);
                rest = later;
            }
            assert_eq!(
                cleaned + &held,
                "é sk-[redacted], sk-s [redacted][redacted] sk",
                "seed {seed}"
            );
        }
    }
}
