//! Shows a change set before it is applied.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::config::{Dirs, create_private_dir};
use crate::lsp::session::Session;
use crate::lsp::show::{Purpose, show_file};
use crate::model::{ChangeSet, Content, FileChange, RunId};
use crate::stage::{self, Store};

/// In the plugin's diff view; in any other editor, as a patch file.
pub async fn show_diff(session: &Session, run: &RunId, title: &str, changes: &ChangeSet) -> Result<()> {
    if session.abilities().extended {
        let files: Value = changes.files.iter().map(|file| for_plugin(session, changes, file)).collect();
        let params = json!({ "runId": run, "title": title, "files": files });
        if session.client.request("moot/diff", params).await.is_ok() {
            return Ok(());
        }
    }
    let path = Store::new(&Dirs::find()?.state, &changes.root).patch_path(&changes.id);
    (path.parent().map_or(Ok(()), create_private_dir))
        .and_then(|()| std::fs::write(&path, stage::patch(changes)))
        .with_context(|| format!("cannot write {}", path.display()))?;
    show_file(session, Some(run), title, &path, Purpose::Read).await;
    Ok(())
}

fn for_plugin(session: &Session, changes: &ChangeSet, file: &FileChange) -> Value {
    let text =
        |content: &Content| content.text().unwrap_or_default().trim_start_matches('\u{feff}').to_owned();
    let mut shown = json!({
        "uri": session.uri_of(&changes.root.join(&file.path)),
        "path": file.path,
        "before": file.before.as_ref().map(text),
        "after": file.after.as_ref().map(text),
    });
    let [old_kind, new_kind] =
        [&file.before, &file.after].map(|side| side.as_ref().map(|it| it.kind).unwrap_or_default());
    if file.before.iter().chain(&file.after).any(|content| content.text().is_none()) || old_kind != new_kind {
        shown["note"] = stage::describe(file).into();
    }
    shown
}
