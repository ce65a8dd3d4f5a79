//! Feeds stdin to the handlers, and their replies to stdout.
//!
//! tower-lsp-server routes and keeps the life cycle, but its own loop ends at the first malformed
//! message and cannot withdraw a request. This one also starts each handler on the reading thread,
//! so all that a handler does before its first await happens in the order of the messages.

use std::io::{self, BufRead, BufWriter, IsTerminal, Write};
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Waker};

use anyhow::Result;
use futures_util::FutureExt;
use serde::Serialize;
use serde_json::Value;
use tokio::runtime::Runtime;
use tower_lsp_server::LspService;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Request, Response};
use tower_service::Service;
use tracing::Instrument;

use super::editor::{Client, Outgoing};
use super::framing;
use super::protocol::{NoParams, to_json};
use super::run::ActiveRuns;
use super::server::Server;

/// As much as the main thread has, on which a terminal runs the same workflows.
const STACK_BYTES: usize = 8 << 20;

/// An editor sends its first message at once.
const FIRST_MESSAGE_PATIENCE: std::time::Duration = std::time::Duration::from_secs(3);

/// Zed passes no argument to a server whose path the user has set. What is read here stays in stdin's buffer.
pub fn is_spoken_on_stdin() -> bool {
    let (tell, told) = mpsc::channel();
    if !io::stdin().is_terminal() {
        std::thread::spawn(move || {
            let is_a_header = |start: &[u8]| start.to_ascii_lowercase().starts_with(b"content-");
            tell.send(io::stdin().lock().fill_buf().is_ok_and(is_a_header))
        });
        return told.recv_timeout(FIRST_MESSAGE_PATIENCE) == Ok(true);
    }
    false
}

/// Serves until the editor says `exit` or goes away. Returns whether it asked for a shutdown first.
pub fn serve() -> Result<bool> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()?;
    let (outbox, outgoing) = mpsc::channel();
    let writer = std::thread::Builder::new()
        .name("lsp-writer".to_owned())
        .spawn(move || write_all(&outgoing))?;
    let (client, runs) = (
        Arc::new(Client::new(outbox.clone())),
        Arc::new(ActiveRuns::default()),
    );
    let mut service = Server::service(client.clone(), runs.clone());
    let mut input = io::stdin().lock();
    let mut shut_down = false;
    while let Some(message) = framing::read(&mut input) {
        match message {
            Ok(message) if message["method"] == "exit" => break,
            Ok(message) => {
                shut_down |= message["method"] == "shutdown";
                take(&runtime, &mut service, &client, message);
            }
            Err(cause) => refuse(&client, Value::Null, ErrorCode::ParseError, cause),
        }
    }
    runtime.block_on(runs.stop_all());
    runtime.shutdown_background();
    _ = outbox.send(Outgoing::End);
    // An editor that has stopped reading must not keep the server alive.
    let (done, flushed) = mpsc::channel();
    std::thread::spawn(move || done.send(writer.join().is_ok()));
    _ = flushed.recv_timeout(std::time::Duration::from_secs(1));
    Ok(shut_down)
}

fn take(
    runtime: &Runtime,
    service: &mut LspService<Server>,
    client: &Arc<Client>,
    mut message: Value,
) {
    let id = message.get("id").cloned();
    if message.get("method").is_none() && id.is_some() {
        return client.receive(message);
    }
    // Clients differ in what they send for "no parameters".
    if let Some(message) = message.as_object_mut() {
        let has_none = message.get("params").is_none_or(Value::is_null);
        match message
            .get("method")
            .and_then(Value::as_str)
            .unwrap_or_default()
        {
            "shutdown" => _ = message.remove("params"),
            own if has_none && own.starts_with("moot/") => {
                _ = message.insert("params".to_owned(), to_json(NoParams {}))
            }
            _ => {}
        }
    }
    let request: Request = match serde_json::from_value(message) {
        Ok(request) => request,
        Err(cause) => {
            return refuse(
                client,
                id.unwrap_or_default(),
                ErrorCode::InvalidRequest,
                cause.to_string(),
            );
        }
    };
    let (_inside, client, id) = (runtime.enter(), client.clone(), request.id().cloned());
    let span = tracing::debug_span!(
        "message",
        method = request.method(),
        id = id.as_ref().map(tracing::field::display)
    );
    tracing::debug!(parent: &span, "received");
    let handler = AssertUnwindSafe(service.call(request)).catch_unwind();
    let handle = async move {
        let response = match handler.await {
            Ok(response) => response.ok().flatten(),
            Err(_panic) => id.map(|id| Response::from_error(id, Error::internal_error())),
        };
        if let Some(response) = response {
            tracing::debug!(
                error = response.error().map(|error| error.code.code()),
                "answered"
            );
            client.send(&response);
        }
    };
    let mut handled = Box::pin(handle.instrument(span));
    if handled
        .as_mut()
        .poll(&mut Context::from_waker(Waker::noop()))
        == Poll::Pending
    {
        runtime.spawn(handled);
    }
}

/// The library's `Response` cannot echo an id that is itself malformed.
#[derive(Serialize)]
struct ErrorResponse {
    jsonrpc: &'static str,
    id: Value,
    error: Error,
}

fn refuse(client: &Client, id: Value, code: ErrorCode, cause: String) {
    tracing::warn!("ignored a malformed message: {cause}");
    client.send(&ErrorResponse {
        jsonrpc: "2.0",
        id,
        error: Error {
            code,
            message: cause.into(),
            data: None,
        },
    });
}

fn write_all(outgoing: &mpsc::Receiver<Outgoing>) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    while let Ok(Outgoing::Message(body)) = outgoing.recv() {
        framing::write(&mut output, &body)?;
        output.flush()?;
    }
    Ok(())
}
