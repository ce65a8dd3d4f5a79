//! Lands a change set in the editor: one versioned edit, believed only when the buffers show it.
//!
//! Editors report stale edits as applied, stop halfway, or put them on the wrong lines. So a failed
//! try is taken back, and if the user's typing was the cause, merged and sent again.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio_util::sync::CancellationToken;

use super::confirm::{self, EditOutcome};
use super::route::{FileEdit, Operation, Routing};
use super::send::EditSender;
use super::text_log::TextLog;
use crate::lsp::editor::Editor;
use crate::lsp::protocol::{SaveParams, SaveRequest};
use crate::model::{Cancelled, FileChange, RelPath};
use crate::process::blocking;
use crate::run::Landed;
use crate::stage::{self, Direction, Landing};
use crate::text::name_some;

const TRIES: usize = 4;
/// Saving may run a formatter, or ask the user something.
const SAVE_PATIENCE: Duration = Duration::from_secs(20);

pub async fn land(
    editor: &Editor,
    log: &TextLog,
    landing: Landing,
    cancel: &CancellationToken,
) -> Result<Landed> {
    let _turn = cancel
        .run_until_cancelled(log.turn())
        .await
        .ok_or(Cancelled)?;
    log.last_change.forget();
    let sender = EditSender { editor, log };
    for attempt in 1..=TRIES {
        let (snapshot, last_changed, to_route) =
            (editor.snapshot(), log.last_changed(), landing.clone());
        let routing =
            blocking(move || Routing::decide(&snapshot, &last_changed, &to_route)).await?;
        trace_routes(&routing, attempt);
        let sent = sender.send(&routing.edits, cancel).await;
        let failure = match sent
            .outcomes
            .iter()
            .all(|outcome| *outcome == EditOutcome::Landed)
        {
            true => match write_the_rest(&landing, &routing).await {
                Ok(()) => {
                    if landing.direction == Direction::Apply {
                        log.last_change.watch(&routing);
                    }
                    return Ok(conclude(editor, routing).await);
                }
                Err(error) => Some(error),
            },
            false => sent.failure(&routing.edits, cancel),
        };
        let stuck = sender.take_back(&routing.edits, &sent.outcomes).await;
        if !stuck.is_empty() {
            let (id, stuck) = (&landing.changes.id, name_some(stuck));
            bail!(
                "the editor made only a part of {id}, and did not take it back in {stuck}. Use its own undo there."
            );
        }
        if let Some(failure) = failure {
            return Err(failure.context(landing.failure_notice()));
        }
    }
    Err(anyhow::anyhow!(
        "the text kept changing while the edit was on its way"
    ))
    .context(landing.failure_notice())
}

fn trace_routes(routing: &Routing, attempt: usize) {
    let changes = &routing.applied.changes;
    for FileChange { path, .. } in &changes.files {
        let in_editor = || routing.edits.iter().find(|edit| edit.change.path == *path);
        tracing::debug!(
            change_set = changes.id.0,
            attempt,
            path = path.as_str(),
            route = in_editor().map_or("on disk", |edit| edit.operation.describe()),
            "routed a change"
        );
    }
}

/// Also puts the whole on record, for undo.
async fn write_the_rest(landing: &Landing, routing: &Routing) -> Result<()> {
    if routing.applied.changes.is_empty() {
        return Ok(());
    }
    let (store, record) = (
        landing.store.clone(),
        landing.direction.record(routing.on_disk.clone()),
    );
    let whole = routing.applied.changes.clone();
    blocking(move || stage::write_to_disk(&store, record, &whole.files)).await
}

async fn conclude(editor: &Editor, routing: Routing) -> Landed {
    let written: Vec<_> = routing
        .edits
        .into_iter()
        .filter(|edit| edit.operation != Operation::Delete)
        .collect();
    // What the user had not saved, or has typed since, is theirs to save. So is a document with no name.
    let only_has_the_edit = |edit: &&FileEdit| {
        !edit.was_unsaved
            && edit
                .open_text(&editor.documents)
                .is_none_or(|(text, _)| confirm::alike(&text, &edit.new))
    };
    let uris: Vec<_> = written
        .iter()
        .filter(only_has_the_edit)
        .filter(|edit| !edit.uri.starts_with("untitled:"))
        .map(|edit| edit.uri.clone())
        .collect();
    if editor.client.capabilities().extended && !uris.is_empty() {
        _ = tokio::time::timeout(
            SAVE_PATIENCE,
            editor.client.request::<SaveRequest>(SaveParams { uris }),
        )
        .await;
    }
    let unsaved = blocking(move || {
        let unsaved = written
            .into_iter()
            .filter(|edit| !confirm::is_on_disk(edit));
        Ok(unsaved
            .map(|edit| edit.change.path)
            .collect::<Vec<RelPath>>())
    });
    Landed {
        applied: routing.applied,
        unsaved: unsaved.await.unwrap_or_default(),
        to_reload: routing.to_reload,
    }
}
