//! `moot review --pr`, against a real Gitea and against mocks of GitHub and GitLab. The models are scripted.

mod action;
mod formats;
mod gitea;
mod mock;
mod neovim;
mod posting;
mod refusals;
mod strangers;

use std::cell::Cell;
use std::path::PathBuf;

use mock::{Kind, Mock};
use moot_test_support::*;

const TOKEN: &str = "forge-token-0123456789";
const SKIPS: &str = "for item in items[1:]:";
const DIVIDES: &str = "return amount / 0";
const FORGETS: &str = "return None  # later";
/// It is in no hunk.
const OUTSIDE: &str = "RATE = 19";

/// A user's clone, on `main`, and the clone in which a stranger writes the branch `topic`.
struct Project {
    world: World,
    ann: Tool,
    runners: Cell<usize>,
}

impl std::ops::Deref for Project {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

fn filler(name: &str) -> String {
    String::from_iter((0..12).map(|it| format!("{name}_{it} = {it}\n")))
}

fn cart(looping: &str) -> String {
    format!(
        "{OUTSIDE}\n{}\n\ndef total(items):\n    sum = 0\n    {looping}\n        sum += item\n    return sum\n",
        filler("cart")
    )
}

fn finding(title: &str, file: &str, quote: &str) -> Value {
    json!({"severity": "high", "title": title, "detail": "It fails on any input.", "file": file, "quote": quote})
}

fn reply(findings: impl IntoIterator<Item = Value>) -> Value {
    json!({"summary": "Read.", "findings": Vec::from_iter(findings)})
}

fn four_findings() -> Value {
    let mut skips = finding("Skips the first item", "cart.py", SKIPS);
    skips["fix"] = "for item in items:".into();
    reply([
        skips,
        finding("Divides by zero", "shares.py", DIVIDES),
        finding("Stores nothing", "huge.py", FORGETS),
        finding("The rate is a percentage", "cart.py", OUTSIDE),
    ])
}

impl Project {
    /// `topic` edits `cart.py`, renames and edits `split.py`, and adds `huge.py`. Then `main` moves on.
    fn new(first_reply: impl Into<Reply>) -> Project {
        let world = World::new();
        let split = |body: &str| format!("{}\n\ndef share(amount):\n    {body}\n", filler("split"));
        world.write("cart.py", cart("for item in list(items):"));
        world.write("split.py", split("return amount / 2"));
        world.init_git();
        let ann = world
            .tool("ann")
            .on_prompt(&format!("+|     {SKIPS}"), first_reply);
        ann.always(reply([]));
        let project = Project {
            world,
            ann,
            runners: Cell::new(0),
        };
        project.sh("git clone -q --bare . ../forge.git; git remote add origin ../forge.git; git clone -q ../forge.git ../author");
        project.write("../author/cart.py", cart(SKIPS));
        project.write("../author/shares.py", split(DIVIDES));
        project.write(
            "../author/huge.py",
            format!("def store(order):\n    {FORGETS}\n"),
        );
        project.sh("cd ../author; git checkout -qb topic; rm split.py");
        project.push("Sum the cart");
        project.sh(
            "echo 'later = 1' >later.py; git add -A; git commit -qm Later; git push -q origin main",
        );
        project
    }

    fn on(kind: Kind, first_reply: impl Into<Reply>) -> (Project, Mock) {
        let project = Project::new(first_reply);
        let mock = Mock::start(kind, &project);
        (project, mock)
    }

    #[track_caller]
    fn sh(&self, script: &str) {
        self.shell(&format!("set -e; {script}")).success();
    }

    /// Commits all that is in the author's clone.
    #[track_caller]
    fn push(&self, message: &str) {
        self.sh(&format!(
            "cd ../author; git add -A; git commit -qm '{message}'"
        ));
        self.publish();
    }

    /// A forge keeps a ref for each pull request.
    #[track_caller]
    fn publish(&self) {
        self.sh("cd ../author; git push -qf origin topic:refs/pull/1/head topic:refs/merge-requests/1/head");
    }

    fn review(&self) -> Command {
        self.moot(["review", "--pr", "1", "--tools", "ann"])
    }

    fn post(&self) -> Command {
        self.review().arg("--post")
    }

    /// A new clone, with a state folder that knows nothing.
    fn fresh_runner(&self, address: &str) -> PathBuf {
        self.runners.set(self.runners.get() + 1);
        let folder = self.root().join(format!("runner-{}", self.runners.get()));
        self.sh(&format!(
            "git clone -q --no-local {address} {}",
            folder.display()
        ));
        self.set_env("MOOT_STATE_DIR", folder.with_extension("state"));
        folder
    }
}

/// A comment on a line, as a reader of the pull request sees it.
#[derive(Clone, Debug, PartialEq)]
struct Posted {
    path: String,
    line: u64,
    body: String,
}

/// The one comment that has `words`.
#[track_caller]
fn comment_with<'a>(comments: &'a [Posted], words: &str) -> &'a Posted {
    let matching = Vec::from_iter(comments.iter().filter(|it| it.body.contains(words)));
    assert_eq!(matching.len(), 1, "`{words}` in {comments:#?}");
    matching[0]
}

#[track_caller]
fn has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in {text}");
    }
}
