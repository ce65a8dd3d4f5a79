//! What the forges have in common.

use serde_json::Value;

use super::patch::DiffLines;

#[derive(Clone)]
pub struct PullRequest {
    pub number: u64,
    pub title: String,
    pub text: String,
    /// "closed" or "merged", unless it is open.
    pub ended: Option<&'static str>,
    pub head: String,
    /// A commit of the branch that it is for. The change starts where `head` left it.
    pub base: String,
    pub base_branch: Option<String>,
    /// Where that branch stood when GitLab made its diff.
    pub start: String,
}

impl PullRequest {
    /// As GitHub and Gitea spell it, in their APIs and in the event of a workflow.
    pub(super) fn of_github(number: u64, pull: &Value) -> Option<PullRequest> {
        let ended = match (pull["merged"] == true, pull["state"] == "closed") {
            (true, _) => Some("merged"),
            (_, is_closed) => is_closed.then_some("closed"),
        };
        // Gitea's base is the branch as it is now, which has all of a merged pull request.
        let fork_point = commit_id(&pull["merge_base"]).filter(|_| ended.is_some());
        let base = fork_point.or_else(|| commit_id(&pull["base"]["sha"]))?;
        Some(PullRequest {
            number,
            title: text(&pull["title"]),
            text: text(&pull["body"]),
            ended,
            head: commit_id(&pull["head"]["sha"])?,
            start: base.clone(),
            base,
            base_branch: pull["base"]["ref"].as_str().map(str::to_owned),
        })
    }
}

/// Nothing else from a forge may reach git's command line.
pub(super) fn commit_id(id: &Value) -> Option<String> {
    let is_id =
        |id: &&str| matches!(id.len(), 40 | 64) && id.bytes().all(|it| it.is_ascii_hexdigit());
    id.as_str().filter(is_id).map(str::to_owned)
}

pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// A comment or a review's summary that is on a pull request.
pub struct Note {
    pub id: u64,
    /// GitLab's discussion.
    pub thread: String,
    pub author: String,
    pub body: String,
}

/// One to post, on lines of the diff.
pub struct Comment {
    pub spot: DiffLines,
    pub body: String,
}

/// A review's summary, given the places of the comments that the forge has refused.
pub type Summary<'a> = &'a (dyn Fn(&[usize]) -> String + Sync);
