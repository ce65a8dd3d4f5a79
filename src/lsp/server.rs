//! Owns the server's state, and gives each method's handler the pieces that it needs.

use std::sync::Arc;

use serde_json::Value;
use tower_lsp_server::gen_lsp_types::{self as lsp, Notification, Request};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::{LanguageServer, LspService};

use super::edit::TextLog;
use super::editor::{Client, Editor};
use super::handlers::{
    code_action, code_lens, completion, document_link, document_sync, execute_command, findings,
    hover, initialize, runs, workspace,
};
use super::prompt_file::{FileIndexes, PromptChecker};
use super::protocol::{
    CompleteParams, CompleteRequest, CompletedPattern, FindingsParams, FindingsRequest,
    ListedFinding, NextFindingParams, NextFindingRequest, RunsParams, RunsRequest, Transcript,
    TranscriptParams, TranscriptRequest, to_json,
};
use super::publisher::Publisher;
use super::question::QuestionDocuments;
use super::run::{ActiveRuns, Launcher};
use crate::model::RunId;
use crate::workflow::RunList;

pub struct Server {
    editor: Arc<Editor>,
    runs: Arc<ActiveRuns>,
    publisher: Arc<Publisher>,
    prompt_checker: Arc<PromptChecker>,
    indexes: Arc<FileIndexes>,
    questions: Arc<QuestionDocuments>,
    text_log: Arc<TextLog>,
    launcher: Launcher,
}

impl Server {
    pub fn service(client: Arc<Client>, runs: Arc<ActiveRuns>) -> LspService<Server> {
        let builder = LspService::build(|_| Server::new(client, runs))
            .custom_method(
                lsp::WorkDoneProgressCancelNotification::METHOD.as_str(),
                Server::cancel_progress,
            )
            .custom_method(CompleteRequest::METHOD.as_str(), Server::complete_free_text)
            .custom_method(FindingsRequest::METHOD.as_str(), Server::findings)
            .custom_method(NextFindingRequest::METHOD.as_str(), Server::next_finding)
            .custom_method(TranscriptRequest::METHOD.as_str(), Server::transcript)
            .custom_method(RunsRequest::METHOD.as_str(), Server::runs);
        builder.finish().0
    }

    fn new(client: Arc<Client>, runs: Arc<ActiveRuns>) -> Server {
        let editor = Arc::new(Editor::new(client));
        let prompt_checker = Arc::new(PromptChecker::default());
        let publisher = Arc::new(Publisher::new(editor.clone(), prompt_checker.clone()));
        let to_recheck = prompt_checker.clone();
        let indexes = Arc::new(FileIndexes::new(move || to_recheck.recheck()));
        let (questions, text_log) = (
            Arc::<QuestionDocuments>::default(),
            Arc::<TextLog>::default(),
        );
        let launcher = Launcher {
            editor: editor.clone(),
            runs: runs.clone(),
            publisher: publisher.clone(),
            questions: questions.clone(),
            text_log: text_log.clone(),
        };
        Server {
            editor,
            runs,
            publisher,
            prompt_checker,
            indexes,
            questions,
            text_log,
            launcher,
        }
    }

    async fn cancel_progress(&self, params: lsp::WorkDoneProgressCancelParams) {
        if let lsp::ProgressToken::String(run) = params.token {
            self.runs.cancel(&RunId(run));
        }
    }

    async fn complete_free_text(&self, params: CompleteParams) -> Result<Vec<CompletedPattern>> {
        completion::in_free_text(&self.editor, &self.indexes, params).await
    }

    async fn findings(&self, params: FindingsParams) -> Result<Vec<ListedFinding>> {
        let (all, snapshot) = (self.publisher.findings(), self.editor.snapshot());
        Ok(findings::list(&all, &snapshot, params.fixed))
    }

    async fn next_finding(&self, params: NextFindingParams) -> Result<Option<ListedFinding>> {
        let (all, snapshot) = (self.publisher.findings(), self.editor.snapshot());
        Ok(findings::next(&all, &snapshot, &params))
    }

    async fn transcript(&self, params: TranscriptParams) -> Result<Transcript> {
        runs::transcript(
            self.editor.snapshot(),
            self.runs.id_in_history(params.run_id),
        )
        .await
    }

    async fn runs(&self, params: RunsParams) -> Result<RunList> {
        runs::list(self.editor.snapshot(), params).await
    }

    /// After a change of settings, folders or files, any diagnostic may be out of date.
    fn refresh_diagnostics(&self) {
        self.publisher.reload();
        self.prompt_checker.recheck();
    }
}

impl LanguageServer for Server {
    async fn initialize(&self, params: lsp::InitializeParams) -> Result<lsp::InitializeResult> {
        let result = initialize::initialize(&self.editor, params);
        self.refresh_diagnostics();
        Ok(result)
    }

    async fn initialized(&self, _: lsp::InitializedParams) {
        let (editor, indexes, publisher) = (
            self.editor.clone(),
            self.indexes.clone(),
            self.publisher.clone(),
        );
        tokio::spawn(self.publisher.clone().keep_published());
        tokio::spawn(
            self.prompt_checker
                .clone()
                .keep_checked(editor, indexes, move || publisher.republish()),
        );
        tokio::spawn(initialize::register_prompt_features(
            self.editor.client.clone(),
        ));
    }

    async fn shutdown(&self) -> Result<()> {
        self.runs.cancel_all();
        Ok(())
    }

    async fn did_change_configuration(&self, params: lsp::DidChangeConfigurationParams) {
        if workspace::did_change_configuration(&self.editor.settings, &params) {
            self.refresh_diagnostics();
        }
    }

    async fn did_change_workspace_folders(&self, params: lsp::DidChangeWorkspaceFoldersParams) {
        workspace::did_change_folders(&self.editor.folders, &params);
        self.refresh_diagnostics();
    }

    async fn did_open(&self, params: lsp::DidOpenTextDocumentParams) {
        document_sync::did_open(&self.editor.documents, &self.text_log, params);
        self.refresh_diagnostics();
    }

    async fn did_change(&self, params: lsp::DidChangeTextDocumentParams) {
        let Server {
            editor,
            text_log,
            questions,
            prompt_checker,
            publisher,
            ..
        } = self;
        document_sync::did_change(
            editor,
            text_log,
            questions,
            prompt_checker,
            publisher,
            params,
        );
    }

    async fn did_save(&self, _: lsp::DidSaveTextDocumentParams) {
        self.refresh_diagnostics();
    }

    async fn did_close(&self, params: lsp::DidCloseTextDocumentParams) {
        document_sync::did_close(&self.editor.documents, &params);
        self.refresh_diagnostics();
    }

    async fn hover(&self, params: lsp::HoverParams) -> Result<Option<lsp::Hover>> {
        hover::hover(
            &self.editor,
            &self.indexes,
            params.text_document_position_params,
        )
        .await
    }

    async fn completion(
        &self,
        params: lsp::CompletionParams,
    ) -> Result<Option<lsp::CompletionResponse>> {
        completion::in_prompt_file(
            &self.editor,
            &self.indexes,
            params.text_document_position_params,
        )
        .await
    }

    async fn document_link(
        &self,
        params: lsp::DocumentLinkParams,
    ) -> Result<Option<Vec<lsp::DocumentLink>>> {
        document_link::links(&self.editor, &self.indexes, &params.text_document.uri.0).await
    }

    async fn code_lens(&self, params: lsp::CodeLensParams) -> Result<Option<Vec<lsp::CodeLens>>> {
        Ok(code_lens::lenses(
            &self.editor.documents,
            &params.text_document.uri.0,
        ))
    }

    async fn code_action(
        &self,
        params: lsp::CodeActionParams,
    ) -> Result<Option<Vec<lsp::CodeActionResponse>>> {
        let Server {
            editor,
            prompt_checker,
            questions,
            runs,
            ..
        } = self;
        let actions = code_action::actions(editor, prompt_checker, questions, runs, &params);
        Ok(Some(
            actions
                .into_iter()
                .map(lsp::CodeActionResponse::CodeAction)
                .collect(),
        ))
    }

    async fn execute_command(&self, params: lsp::ExecuteCommandParams) -> Result<Option<Value>> {
        let Server {
            editor,
            launcher,
            runs,
            publisher,
            questions,
            ..
        } = self;
        match execute_command::execute(editor, launcher, runs, publisher, questions, params).await {
            Ok(started) => Ok(started.map(to_json)),
            Err(error) => Err(Error::invalid_params(format!("{error:#}"))),
        }
    }
}
