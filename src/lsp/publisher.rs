//! Keeps the editor's diagnostics in step with the stored findings and with the text.
//!
//! One background task does all the publishing, so a keystroke only moves marks and sets a flag.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tower_lsp_server::gen_lsp_types as lsp;

use super::editor::{Editor, Snapshot};
use super::findings::{self, Changed, Findings, PlacedFinding, Watching};
use super::prompt_file::PromptChecker;
use super::protocol::{FindingsChangedNotification, NoParams, RunsChangedNotification};
use crate::finding::life::RenameSearch;
use crate::model::{Root, Status};
use crate::process::blocking;

/// Editors move their own squiggles between publications.
const PAUSE_WHILE_TYPING: Duration = Duration::from_millis(150);
const PUBLISH_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Publisher {
    editor: Arc<Editor>,
    prompt_checker: Arc<PromptChecker>,
    wake: Notify,
    reloads_asked: AtomicU64,
    reloads_done: watch::Sender<u64>,
    findings: Mutex<Arc<Findings>>,
    renames: RenameSearch,
    watcher: Mutex<Option<Watching>>,
    sent: Mutex<Sent>,
}

/// What the editor has been told.
#[derive(Default)]
struct Sent {
    diagnostics: HashMap<String, FileDiagnostics>,
    /// Each finding's key and status.
    listed: Vec<(String, Status)>,
    /// Why the last load failed.
    error: Option<String>,
}

struct FileDiagnostics {
    /// `None` if the file is not open.
    version: Option<i32>,
    diagnostics: Vec<lsp::Diagnostic>,
}

impl Publisher {
    pub fn new(editor: Arc<Editor>, prompt_checker: Arc<PromptChecker>) -> Publisher {
        Publisher {
            editor,
            prompt_checker,
            wake: Notify::new(),
            reloads_asked: AtomicU64::new(0),
            reloads_done: watch::Sender::default(),
            findings: Mutex::default(),
            renames: RenameSearch::default(),
            watcher: Mutex::default(),
            sent: Mutex::default(),
        }
    }

    /// As they were last loaded.
    pub fn findings(&self) -> Arc<Findings> {
        self.findings.lock().clone()
    }

    /// Reads the stored findings again, soon.
    pub fn reload(&self) {
        self.reloads_asked.fetch_add(1, Ordering::SeqCst);
        self.wake.notify_one();
    }

    /// Publishes the marks that have moved, soon.
    pub fn republish(&self) {
        self.wake.notify_one();
    }

    /// Waits until every reload asked for so far has reached the editor.
    pub async fn published(&self) {
        let (asked, mut done) = (
            self.reloads_asked.load(Ordering::SeqCst),
            self.reloads_done.subscribe(),
        );
        let is_done = async { done.wait_for(|done| *done >= asked).await.is_ok() };
        _ = tokio::time::timeout(PUBLISH_TIMEOUT, is_done).await;
    }

    pub async fn keep_published(self: Arc<Self>) {
        let watching = self.clone();
        _ = blocking(move || watching.watch_other_processes())
            .await
            .inspect_err(|error| tracing::info!("not watching for findings: {error:#}"));
        loop {
            let asked = self.reloads_asked.load(Ordering::SeqCst);
            let must_reload = asked > *self.reloads_done.borrow();
            let publisher = self.clone();
            _ = blocking(move || {
                let is_stale = || {
                    publisher
                        .findings()
                        .has_a_fix_changed(&publisher.editor.snapshot())
                };
                if must_reload || is_stale() {
                    publisher.tell_once(publisher.load().err());
                }
                publisher.publish();
                Ok(())
            })
            .await;
            self.reloads_done.send_replace(asked);
            self.wake.notified().await;
            let reload_asked = async {
                while self.reloads_asked.load(Ordering::SeqCst) == asked {
                    self.wake.notified().await;
                }
            };
            _ = tokio::time::timeout(PAUSE_WHILE_TYPING, reload_asked).await;
        }
    }

    /// Blocks.
    fn watch_other_processes(self: Arc<Self>) -> Result<()> {
        let publisher = Arc::downgrade(&self);
        let client = self.editor.client.clone();
        let watching = Watching::start(move |changed| match changed {
            Changed::Findings => _ = publisher.upgrade().map(|it| it.reload()),
            Changed::Runs if client.capabilities().is_current_plugin => {
                client.notify::<RunsChangedNotification>(NoParams {})
            }
            Changed::Runs => {}
        })?;
        *self.watcher.lock() = Some(watching);
        Ok(())
    }

    /// Blocks.
    fn load(&self) -> Result<()> {
        let snapshot = self.editor.snapshot();
        let first_root = snapshot
            .folders
            .first_or_an_empty_one()
            .and_then(|it| Root::around(&it));
        let config = first_root
            .and_then(|root| snapshot.settings.config(&root))
            .ok();
        let actions = config.as_ref().map(|config| config.code_actions.clone());
        self.editor.settings.lock().set_configured_actions(actions);
        let loaded = findings::load(
            &snapshot,
            config.as_ref(),
            &self.editor.documents,
            &self.renames,
        )?;
        if let Some(watching) = self.watcher.lock().as_mut() {
            loaded
                .roots
                .iter()
                .for_each(|root| watching.add_checkout(root));
        }
        *self.findings.lock() = Arc::new(loaded);
        Ok(())
    }

    /// An empty list of findings must not pass for a clean one.
    fn tell_once(&self, error: Option<anyhow::Error>) {
        let message = error.map(|it| format!("The stored findings cannot be read: {it:#}"));
        let told = std::mem::replace(&mut self.sent.lock().error, message.clone());
        if let Some(message) = message.filter(|it| told.as_ref() != Some(it)) {
            let client = &self.editor.client;
            client.show_message(lsp::MessageType::Warning, &message);
        }
    }

    /// Sends what differs from last time.
    fn publish(&self) {
        let moved = self.editor.documents.lock().take_moved();
        let (snapshot, findings) = (self.editor.snapshot(), self.findings());
        let diagnostics = self.diagnostics(&snapshot, &findings);
        let listed = findings
            .listed(&snapshot)
            .into_iter()
            .map(|(it, _)| (it.key(), it.status()))
            .collect();

        let mut sent = self.sent.lock();
        for uri in sent
            .diagnostics
            .keys()
            .filter(|uri| !diagnostics.contains_key(*uri))
        {
            self.send(uri, None, Vec::new());
        }
        for (uri, now) in &diagnostics {
            let is_new = || {
                sent.diagnostics
                    .get(uri)
                    .is_none_or(|last| last.diagnostics != now.diagnostics)
            };
            if moved.contains(uri) || is_new() {
                self.send(uri, now.version, now.diagnostics.clone());
            }
        }
        if snapshot.capabilities.extended && sent.listed != listed {
            self.editor
                .client
                .notify::<FindingsChangedNotification>(NoParams {});
        }
        (sent.diagnostics, sent.listed) = (diagnostics, listed);
    }

    /// By URI, for each file that has any.
    fn diagnostics(
        &self,
        snapshot: &Snapshot,
        findings: &Findings,
    ) -> HashMap<String, FileDiagnostics> {
        let mut by_uri = HashMap::new();
        for (path, placed) in &findings.in_closed_files {
            by_uri.insert(
                snapshot.uri_of(path),
                FileDiagnostics {
                    version: None,
                    diagnostics: standing(placed),
                },
            );
        }
        for document in snapshot
            .documents
            .iter()
            .filter(|document| !document.marks.is_empty())
        {
            let diagnostics = standing(&findings::in_document(
                document,
                snapshot.capabilities.encoding,
            ));
            by_uri.insert(
                document.uri.clone(),
                FileDiagnostics {
                    version: Some(document.version),
                    diagnostics,
                },
            );
        }
        for checked in self.prompt_checker.checked() {
            let empty = FileDiagnostics {
                version: Some(checked.document.version),
                diagnostics: Vec::new(),
            };
            let file = by_uri.entry(checked.document.uri.clone()).or_insert(empty);
            file.diagnostics.extend(
                checked
                    .issues
                    .iter()
                    .map(|(_, diagnostic)| diagnostic.clone()),
            );
        }
        by_uri.retain(|_, file| !file.diagnostics.is_empty());
        by_uri
    }

    fn send(&self, uri: &str, version: Option<i32>, diagnostics: Vec<lsp::Diagnostic>) {
        tracing::debug!(
            uri,
            version,
            count = diagnostics.len(),
            "published diagnostics"
        );
        let params = lsp::PublishDiagnosticsParams {
            uri: lsp::Uri(uri.to_owned()),
            version,
            diagnostics,
        };
        self.editor
            .client
            .notify::<lsp::PublishDiagnosticsNotification>(params);
    }
}

fn standing(placed: &[PlacedFinding]) -> Vec<lsp::Diagnostic> {
    let mut standing: Vec<_> = placed
        .iter()
        .filter(|(finding, _)| finding.stands())
        .collect();
    standing
        .sort_by_key(|(finding, range)| (range.start.line, range.start.character, finding.key()));
    standing
        .into_iter()
        .map(|(finding, range)| findings::diagnostic(finding, *range))
        .collect()
}
