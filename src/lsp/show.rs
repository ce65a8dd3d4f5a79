//! Has the editor show a file.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use serde_json::json;

use super::client::Level;
use super::session::Session;
use crate::model::RunId;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Read,
    Edit,
}

/// A run must not hang on an editor that never says whether it showed a file.
const SHOW_TIMEOUT: Duration = Duration::from_secs(3);

/// Opens a file in the editor or, where that cannot be done, tells the user where it is.
pub async fn show_file(session: &Session, run: Option<&RunId>, title: &str, path: &Path, purpose: Purpose) {
    let uri = session.uri_of(path);
    if session.abilities().extended {
        return session
            .client
            .notify("moot/show", json!({ "runId": run, "title": title, "uri": uri, "purpose": purpose }));
    }
    // Helix can do this without saying so.
    let shown = session
        .client
        .request("window/showDocument", json!({ "uri": uri, "takeFocus": purpose == Purpose::Edit }));
    if !matches!(tokio::time::timeout(SHOW_TIMEOUT, shown).await, Ok(Ok(result)) if result["success"] == true)
    {
        session.client.show_message(Level::Info, &format!("{title}: open {}", path.display()));
    }
}
