//! `initialize`, and the registrations that follow `initialized`.
//!
//! Completion, links and lenses are registered for prompt files alone where the editor allows, so
//! that moot does not compete with a language's own server.

use std::sync::Arc;

use tower_lsp_server::gen_lsp_types::{self as lsp, Request};

use super::{execute_command, workspace};
use crate::lsp::editor::{Capabilities, Client, Editor};
use crate::lsp::protocol::{ExperimentalCapabilities, ExtensionCapabilities, to_json};

pub fn initialize(editor: &Editor, params: lsp::InitializeParams) -> lsp::InitializeResult {
    let capabilities = Capabilities::new(params.capabilities);
    let client = params
        .client_info
        .as_ref()
        .map(|client| client.name.as_str());
    tracing::debug!(client, ?capabilities, "an editor connected");
    editor.client.set_capabilities(capabilities);
    let options = params.initialization_options.as_ref();
    editor
        .settings
        .lock()
        .set(options.map(|options| options.get("moot").unwrap_or(options)));
    let folders = match params.workspace_folders_initialize_params.workspace_folders {
        Some(lsp::WorkspaceFolders::WorkspaceFolderList(folders)) if !folders.is_empty() => {
            folders.into_iter().map(|folder| folder.uri).collect()
        }
        #[expect(
            deprecated,
            reason = "an editor without workspace folders sends only this"
        )]
        _ => Vec::from_iter(params.root_uri),
    };
    workspace::add_folders(&editor.folders, &folders);
    lsp::InitializeResult {
        server_info: Some(lsp::ServerInfo {
            name: "moot".to_owned(),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        }),
        capabilities: server_capabilities(capabilities),
    }
}

fn server_capabilities(client: Capabilities) -> lsp::ServerCapabilities {
    lsp::ServerCapabilities {
        position_encoding: Some(client.encoding_kind()),
        text_document_sync: Some(lsp::TextDocumentSync::Options(
            lsp::TextDocumentSyncOptions {
                open_close: Some(true),
                change: Some(lsp::TextDocumentSyncKind::Incremental),
                save: Some(lsp::Save::Bool(true)),
                ..Default::default()
            },
        )),
        hover_provider: Some(lsp::HoverProvider::Bool(true)),
        code_action_provider: Some(lsp::CodeActionProvider::CodeActionOptions(
            lsp::CodeActionOptions {
                code_action_kinds: Some(vec![
                    lsp::CodeActionKind::QuickFix,
                    lsp::CodeActionKind::Refactor,
                ]),
                ..Default::default()
            },
        )),
        execute_command_provider: Some(lsp::ExecuteCommandOptions {
            commands: execute_command::names().map(str::to_owned).collect(),
            ..Default::default()
        }),
        workspace: Some(lsp::WorkspaceOptions {
            workspace_folders: Some(lsp::WorkspaceFoldersServerCapabilities {
                supported: Some(true),
                change_notifications: Some(lsp::ChangeNotifications::Bool(true)),
            }),
            ..Default::default()
        }),
        experimental: Some(to_json(ExperimentalCapabilities {
            moot: ExtensionCapabilities { version: 2 },
        })),
        completion_provider: (!client.dynamic_completion).then(completion_options),
        document_link_provider: (!client.dynamic_links).then(link_options),
        code_lens_provider: (!client.dynamic_lenses).then(lens_options),
        ..Default::default()
    }
}

pub async fn register_prompt_features(client: Arc<Client>) {
    let registrations = registrations(client.capabilities());
    if registrations.is_empty() {
        return;
    }
    let params = lsp::RegistrationParams { registrations };
    if let Err(refusal) = client.request::<lsp::RegistrationRequest>(params).await {
        tracing::warn!("prompt files may lack completion, links and lenses: {refusal}");
    }
}

fn registrations(client: Capabilities) -> Vec<lsp::Registration> {
    let registration = |id: &str, method: lsp::LspRequestMethod, options| lsp::Registration {
        id: id.to_owned(),
        method: method.into(),
        register_options: Some(options),
    };
    let mut registrations = Vec::new();
    if client.dynamic_completion {
        let options = lsp::CompletionRegistrationOptions {
            text_document_registration_options: prompt_files(),
            completion_options: completion_options(),
        };
        registrations.push(registration(
            "completion",
            lsp::CompletionRequest::METHOD,
            to_json(options),
        ));
    }
    if client.dynamic_links {
        let options = lsp::DocumentLinkRegistrationOptions {
            text_document_registration_options: prompt_files(),
            document_link_options: link_options(),
        };
        registrations.push(registration(
            "documentLink",
            lsp::DocumentLinkRequest::METHOD,
            to_json(options),
        ));
    }
    if client.dynamic_lenses {
        let options = lsp::CodeLensRegistrationOptions {
            text_document_registration_options: prompt_files(),
            code_lens_options: lens_options(),
        };
        registrations.push(registration(
            "codeLens",
            lsp::CodeLensRequest::METHOD,
            to_json(options),
        ));
    }
    registrations
}

fn prompt_files() -> lsp::TextDocumentRegistrationOptions {
    let filter = lsp::TextDocumentFilter::Scheme(lsp::TextDocumentFilterScheme {
        language: None,
        scheme: "file".to_owned(),
        pattern: Some(lsp::GlobPattern::Pattern("**/*.moot".to_owned())),
    });
    lsp::TextDocumentRegistrationOptions {
        document_selector: Some(vec![lsp::DocumentFilter::TextDocumentFilter(filter)]),
    }
}

fn completion_options() -> lsp::CompletionOptions {
    lsp::CompletionOptions {
        trigger_characters: Some(vec!["@".to_owned(), "/".to_owned()]),
        ..Default::default()
    }
}

fn link_options() -> lsp::DocumentLinkOptions {
    lsp::DocumentLinkOptions {
        resolve_provider: Some(false),
        ..Default::default()
    }
}

fn lens_options() -> lsp::CodeLensOptions {
    lsp::CodeLensOptions {
        resolve_provider: Some(false),
        ..Default::default()
    }
}
