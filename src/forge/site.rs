//! One repository on one forge, and the token for it.

use std::ffi::OsString;

use reqwest::Url;

use super::remote::Remote;
use crate::text::REDACTED;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    GitHub,
    GitLab,
    /// Or Forgejo.
    Gitea,
}

#[derive(Clone)]
pub struct Site {
    pub(super) kind: Kind,
    pub(super) api: Url,
    /// `owner/name`, or a GitLab project's path or id.
    pub(super) repository: String,
    /// Where git fetches from.
    pub(super) remote: Option<Remote>,
    pub(super) token: Option<String>,
    /// What to do if there is none.
    pub(super) token_advice: String,
}

const TOKEN_VARIABLES: [&str; 11] = [
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITLAB_TOKEN",
    "GITEA_TOKEN",
    "FORGEJO_TOKEN",
    "CI_JOB_TOKEN",
    "CI_REPOSITORY_URL",
    "ACTIONS_RUNTIME_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
];

/// A shorter one could be part of any value by chance.
const SHORTEST_TOKEN: usize = 8;

impl Site {
    pub(super) fn forge(&self) -> &'static str {
        match self.kind {
            Kind::GitHub => "GitHub",
            Kind::GitLab => "GitLab",
            Kind::Gitea => "Gitea",
        }
    }

    pub(super) fn head_ref(&self, number: u64) -> String {
        match self.kind {
            Kind::GitLab => format!("refs/merge-requests/{number}/head"),
            Kind::GitHub | Kind::Gitea => format!("refs/pull/{number}/head"),
        }
    }

    /// The variables that hold a token of any forge, or this one under another name.
    pub fn variables_with_tokens(&self) -> Vec<OsString> {
        let set = Vec::from_iter(TOKEN_VARIABLES.iter().filter_map(|name| variable(name)));
        let holds_one = |value: &OsString| {
            let value = value.to_string_lossy();
            set.iter()
                .any(|it| it.len() >= SHORTEST_TOKEN && value.contains(it))
        };
        std::env::vars_os()
            .filter(|(name, value)| TOKEN_VARIABLES.iter().any(|it| name == it) || holds_one(value))
            .map(|(name, _)| name)
            .collect()
    }

    pub(super) fn without_token(&self, text: &str) -> String {
        match self.token.as_ref().filter(|it| it.len() >= SHORTEST_TOKEN) {
            Some(token) => text.replace(token, REDACTED),
            None => text.to_owned(),
        }
    }
}

/// `None` if it is unset or blank.
pub(super) fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|it| !it.is_empty())
}
