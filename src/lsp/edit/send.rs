//! One `workspace/applyEdit`, and the way back from it.

use std::time::Duration;

use anyhow::anyhow;
use ropey::Rope;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use super::confirm::{self, Fate};
use super::route::{Operation, Step};
use super::trail::Following;
use crate::lsp::position;
use crate::lsp::session::Session;
use crate::model::{Cancelled, RelPath};
use crate::process::blocking;
use crate::stage::{self};
use crate::text;
use crate::text::name_some;

/// How long after "applied" the text may take to show it. Editors hold their changes back a little.
const PATIENCE: Duration = Duration::from_secs(4);
/// The same where there is reason to think that it never will.
const SHORT_PATIENCE: Duration = Duration::from_millis(700);
const TAKE_BACK_TRIES: usize = 3;
const TAKE_BACK_PATIENCE: Duration = Duration::from_secs(30);

pub struct Sent {
    /// One for each step.
    pub fates: Vec<Fate>,
    refusal: Option<String>,
}

impl Sent {
    /// `None` if the user's typing got in the way, and another try may work.
    pub fn failure(&self, steps: &[Step], cancel: &CancellationToken) -> Option<anyhow::Error> {
        if cancel.is_cancelled() {
            return Some(Cancelled.into());
        }
        if self.fates.iter().any(|fate| matches!(fate, Fate::Overtaken | Fate::Misplaced { .. })) {
            return None;
        }
        let missed = steps.iter().zip(&self.fates).filter(|(_, fate)| **fate != Fate::Landed);
        let missed = name_some(missed.map(|(step, _)| &step.change.path));
        Some(match &self.refusal {
            Some(reason) => anyhow!("the editor did not change {missed}: {reason}"),
            None => anyhow!("the editor said that it changed {missed}, but the text is as before"),
        })
    }
}

/// Some editors ask the user first, so only a cancel ends the wait for an answer.
pub async fn send(session: &Session, steps: &[Step], cancel: &CancellationToken) -> Sent {
    let mut following = session.trails.follow(steps.iter().map(Step::path));
    let moved = |step: &Step| session.documents.lock().at(&step.path()).map(|it| it.version) != step.version;
    if steps.is_empty() || steps.iter().any(moved) {
        return Sent { fates: vec![Fate::Overtaken; steps.len()], refusal: None };
    }
    let request = session
        .client
        .request("workspace/applyEdit", json!({ "label": "moot", "edit": workspace_edit(session, steps) }));
    let refusal = match cancel.run_until_cancelled(request).await {
        Some(Ok(answer)) if answer["applied"] == true => None,
        Some(Ok(answer)) => Some(answer["failureReason"].as_str().unwrap_or("it gave no reason").to_owned()),
        Some(Err(refusal)) => Some(refusal.message),
        None => Some("cancelled".to_owned()),
    };
    let answered = Instant::now();
    let mut fates = loop {
        let fates = judge_all(session, steps, &following).await;
        let expects_more =
            refusal.is_none() && fates.contains(&Fate::Untouched) && !fates.contains(&Fate::Overtaken);
        let deadline = answered + if expects_more { PATIENCE } else { SHORT_PATIENCE };
        if fates.iter().all(|fate| *fate == Fate::Landed) {
            break fates;
        }
        if Instant::now() > deadline || timeout_at(deadline, following.grown()).await.is_err() {
            break judge_all(session, steps, &following).await;
        }
    };
    if refusal.is_none() {
        // Its word is all there is. The user is told that the file is not saved.
        fates.iter_mut().filter(|fate| **fate == Fate::Unreported).for_each(|fate| *fate = Fate::Landed);
    }
    Sent { fates, refusal }
}

async fn judge_all(session: &Session, steps: &[Step], following: &Following<'_>) -> Vec<Fate> {
    let encoding = session.abilities().encoding;
    let cases: Vec<_> = steps.iter().map(|step| (step.clone(), following.trail(&step.path()))).collect();
    let judged = blocking(move || {
        Ok(cases.iter().map(|(step, trail)| confirm::judge(step, trail, encoding)).collect())
    });
    judged.await.unwrap_or_else(|_| vec![Fate::Untouched; steps.len()])
}

/// Returns the files that still hold a part of the edit.
pub async fn take_back(session: &Session, steps: &[Step], fates: &[Fate]) -> Vec<RelPath> {
    let mut stuck = Vec::new();
    for (step, fate) in steps.iter().zip(fates) {
        let text_is_back = match fate {
            _ if step.operation == Operation::Delete => true,
            Fate::Landed => revert(session, step, &step.new, &step.old).await,
            Fate::Misplaced { before, after } => revert(session, step, after, before).await,
            Fate::Unreported | Fate::Untouched | Fate::Overtaken => true,
        };
        let (root, change) = (step.root.clone(), step.change.clone());
        let file_is_back = step.operation == Operation::Edit
            || blocking(move || stage::put_back(&root, &change)).await.is_ok();
        if !text_is_back || !file_is_back {
            stuck.push(step.change.path.clone());
        }
    }
    stuck
}

/// Undoes the change from `original` to `edited`, and keeps what was typed since.
async fn revert(session: &Session, step: &Step, edited: &str, original: &str) -> bool {
    for _ in 0..TAKE_BACK_TRIES {
        let Some((now, version)) = step.open_text(session) else {
            return step.operation == Operation::Create;
        };
        let edited = if confirm::alike(&now, edited) { &now } else { edited };
        let merged = text::merge(edited.as_bytes(), now.as_bytes(), original.as_bytes());
        let Some(new) = String::from_utf8(merged.text).ok().filter(|_| merged.clean) else { return false };
        if new == now {
            return true;
        }
        let back =
            [Step { operation: Operation::Edit, version: Some(version), old: now, new, ..step.clone() }];
        let sent = timeout(TAKE_BACK_PATIENCE, send(session, &back, &CancellationToken::new())).await;
        match sent.as_ref().map(|sent| &sent.fates[..]) {
            Ok([Fate::Landed]) => return true,
            Ok([Fate::Overtaken]) => {}
            _ => return false,
        }
    }
    false
}

fn workspace_edit(session: &Session, steps: &[Step]) -> Value {
    let abilities = session.abilities();
    let text_edits = |step: &Step| {
        let rope = Rope::from_str(&step.old);
        let edit = |edit: text::Edit| json!({ "range": position::range(&rope, &edit.range, abilities.encoding), "newText": edit.text });
        text::edits(&step.old, &step.new).into_iter().map(edit).collect::<Value>()
    };
    if !abilities.versioned_edits {
        return json!({ "changes": steps.iter().map(|step| (&step.uri, text_edits(step))).collect::<Value>() });
    }
    let mut changes = Vec::new();
    for step @ Step { uri, version, operation, .. } in steps {
        match operation {
            Operation::Create => changes.push(json!({ "kind": "create", "uri": uri })),
            Operation::Delete => changes.push(json!({ "kind": "delete", "uri": uri })),
            Operation::Edit => {}
        }
        if *operation != Operation::Delete {
            changes.push(
                json!({ "textDocument": { "uri": uri, "version": version }, "edits": text_edits(step) }),
            );
        }
    }
    json!({ "documentChanges": changes })
}
