//! What the editor said it can do.

use serde_json::Value;
use tower_lsp_server::gen_lsp_types::{
    ClientCapabilities, PositionEncodingKind, ResourceOperationKind,
};

use crate::text::Encoding;

#[derive(Debug, Clone, Copy, Default)]
pub struct Capabilities {
    pub encoding: Encoding,
    /// It handles the `moot/…` messages.
    pub extended: bool,
    /// It declares version 2 of them, or a later one.
    pub is_current_plugin: bool,
    pub stores_keys: bool,
    pub shows_progress: bool,
    pub shows_documents: bool,
    pub versioned_edits: bool,
    pub creates_files: bool,
    pub deletes_files: bool,
    /// It lets these be registered after `initialize`, for some files only.
    pub dynamic_completion: bool,
    pub dynamic_links: bool,
    pub dynamic_lenses: bool,
}

impl Capabilities {
    pub fn new(client: ClientCapabilities) -> Capabilities {
        let encodings = client
            .general
            .and_then(|general| general.position_encodings)
            .unwrap_or_default();
        let extension = client
            .experimental
            .as_ref()
            .and_then(|experimental| experimental.get("moot"));
        let (window, text) = (
            client.window.unwrap_or_default(),
            client.text_document.unwrap_or_default(),
        );
        let edits = client
            .workspace
            .and_then(|workspace| workspace.workspace_edit)
            .unwrap_or_default();
        let operations = edits.resource_operations.unwrap_or_default();
        Capabilities {
            encoding: encodings
                .iter()
                .find_map(known_encoding)
                .unwrap_or(Encoding::Utf16),
            extended: !matches!(extension, None | Some(Value::Null | Value::Bool(false))),
            is_current_plugin: extension.is_some_and(|it| it["version"].as_u64() >= Some(2)),
            stores_keys: extension.is_some_and(|it| it["secrets"] == true),
            shows_progress: window.work_done_progress == Some(true),
            shows_documents: window.show_document.is_some_and(|show| show.support),
            // Neovim takes them without saying so, and file operations can only be sent that way.
            versioned_edits: edits.document_changes == Some(true) || !operations.is_empty(),
            creates_files: operations.contains(&ResourceOperationKind::Create),
            deletes_files: operations.contains(&ResourceOperationKind::Delete),
            dynamic_completion: text
                .completion
                .is_some_and(|it| it.dynamic_registration == Some(true)),
            dynamic_links: text
                .document_link
                .is_some_and(|it| it.dynamic_registration == Some(true)),
            dynamic_lenses: text
                .code_lens
                .is_some_and(|it| it.dynamic_registration == Some(true)),
        }
    }

    pub fn encoding_kind(&self) -> PositionEncodingKind {
        match self.encoding {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
            Encoding::Utf32 => PositionEncodingKind::UTF32,
        }
    }
}

fn known_encoding(kind: &PositionEncodingKind) -> Option<Encoding> {
    match kind {
        PositionEncodingKind::UTF8 => Some(Encoding::Utf8),
        PositionEncodingKind::UTF16 => Some(Encoding::Utf16),
        PositionEncodingKind::UTF32 => Some(Encoding::Utf32),
        PositionEncodingKind::Custom(_) => None,
    }
}
