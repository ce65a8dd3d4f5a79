//! JSON-RPC with a running agent: one message a line, on its stdin and stdout.

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use tracing::debug;

use crate::process::{Bounds, Child, Ending, Launch, Output, Stream, Tail};
use crate::tool::event::{error_message, text};
use crate::tool::lines::LineBuffer;
use crate::tool::{ToolError, local};

const LOGIN_NEEDED: i64 = -32000;
const NO_SUCH_METHOD: i64 = -32601;

/// How long a cancelled agent gets to stop work that its death would not stop.
const WAIT_AFTER_CANCEL: Duration = Duration::from_millis(500);

const WAIT_FOR_SAVING: Duration = Duration::from_millis(300);

/// Takes what the agent sends of its own accord.
pub trait Listener: Send {
    /// A line as it came, whatever it holds.
    fn line(&mut self, _line: &str) {}

    fn update(&mut self, _params: &Value) {}

    /// Returns the outcome.
    fn permission(&mut self, _params: &Value) -> Value {
        json!({"outcome": "cancelled"})
    }
}

/// For the time outside a turn, in which an agent may replay an old conversation.
pub struct IgnoreUpdates;

impl Listener for IgnoreUpdates {}

pub struct Connection {
    child: Child,
    bounds: Bounds,
    cancel: CancellationToken,
    stdout: LineBuffer,
    unread: VecDeque<String>,
    stderr: Tail,
    last_id: u64,
}

impl Connection {
    pub fn start(
        launch: &Launch,
        bounds: Bounds,
        cancel: &CancellationToken,
    ) -> Result<Connection, ToolError> {
        if cancel.is_cancelled() {
            return Err(ToolError::Cancelled);
        }
        Ok(Connection {
            // The child outlasts a cancel by a moment, to be told of it.
            child: Child::start(launch, bounds, &CancellationToken::new())?,
            bounds,
            cancel: cancel.clone(),
            stdout: LineBuffer::default(),
            unread: VecDeque::new(),
            stderr: Tail::new(local::STDERR_BYTES_KEPT),
            last_id: 0,
        })
    }

    /// Sends a request, and serves the agent until its result comes.
    pub async fn request(
        &mut self,
        method: &str,
        params: Value,
        listener: &mut dyn Listener,
    ) -> Result<Value, ToolError> {
        // What came before the request is no part of its answer.
        while let Some(line) = self.unread.pop_front() {
            self.serve(&line, &mut IgnoreUpdates);
        }
        debug!(method, "asking the agent");
        self.last_id += 1;
        let session = params["sessionId"].clone();
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        let cancel = self.cancel.clone();
        if let Some(result) = cancel
            .run_until_cancelled(self.result(method, listener))
            .await
        {
            return result;
        }
        if method == "session/prompt" {
            self.send(json!({"method": "session/cancel", "params": {"sessionId": session}}));
            _ = tokio::time::timeout(WAIT_AFTER_CANCEL, self.result(method, &mut IgnoreUpdates))
                .await;
        }
        Err(ToolError::Cancelled)
    }

    /// An agent may store its session only when its input ends, which a signal would cut short.
    pub async fn let_it_save(&mut self) {
        self.child.close_input();
        let ending = async { while let Ok(Output::Bytes(..)) = self.child.read().await {} };
        _ = tokio::time::timeout(WAIT_FOR_SAVING, ending).await;
    }

    /// Ends the agent with all that it started, and returns the end of its stderr.
    pub async fn close(self) -> String {
        self.child.stop().await;
        self.stderr.text()
    }

    async fn result(
        &mut self,
        method: &str,
        listener: &mut dyn Listener,
    ) -> Result<Value, ToolError> {
        loop {
            while let Some(line) = self.unread.pop_front() {
                match self.serve(&line, listener) {
                    Some(mut response) if response["error"].is_null() => {
                        return Ok(response["result"].take());
                    }
                    Some(response) => return Err(refusal(method, &response["error"])),
                    None => {}
                }
            }
            let lines = match self.child.read().await? {
                Output::Bytes(Stream::Out, bytes) => self.stdout.push(bytes),
                Output::Bytes(Stream::Err, bytes) => {
                    self.stderr.push(bytes);
                    continue;
                }
                Output::Ended(Ending::Exited(_)) if self.stdout.partial_bytes() > 0 => {
                    self.stdout.finish()
                }
                Output::Ended(ending) => return Err(self.failure(method, ending)),
            };
            self.unread
                .extend(lines.split_inclusive('\n').map(str::to_owned));
        }
    }

    /// Returns the message if it is the response to the open request. Agents also log on stdout,
    /// so a line that is no message is passed over.
    fn serve(&mut self, line: &str, listener: &mut dyn Listener) -> Option<Value> {
        listener.line(line);
        let message: Value = serde_json::from_str(line).ok()?;
        let params = &message["params"];
        match (message["method"].as_str(), message.get("id")) {
            (Some("session/update"), _) => listener.update(params),
            (Some("session/request_permission"), Some(id)) => {
                self.send(json!({"id": id, "result": {"outcome": listener.permission(params)}}));
            }
            (Some(_), Some(id)) => {
                let error = json!({"code": NO_SUCH_METHOD, "message": "Method not found"});
                self.send(json!({"id": id, "error": error}));
            }
            // An error has no id if the agent could not read the request.
            (None, Some(id))
                if *id == self.last_id || id.is_null() && message["error"].is_object() =>
            {
                let is_response = ["result", "error"]
                    .iter()
                    .any(|key| message.get(key).is_some());
                return is_response.then_some(message);
            }
            _ => {}
        }
        None
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.child.write(format!("{message}\n").as_bytes());
    }

    fn failure(&self, method: &str, ending: Ending) -> ToolError {
        let failure = local::failure(ending, self.bounds, &self.stderr.clone().text());
        match (method, ending) {
            // No limit is worth raising for a program that does not speak the protocol.
            ("initialize", Ending::Silent | Ending::TimedOut) => ToolError::failed(
                "did not answer the ACP handshake in time. Its `command` may lack an argument such as `--acp`",
            ),
            ("initialize", _) => ToolError::failed(format!(
                "did not answer the ACP handshake, and {failure}. \
                 Its `command` may lack an argument such as `--acp`"
            )),
            (_, Ending::Exited(0)) => ToolError::failed("ended before it finished its answer"),
            _ => failure,
        }
    }
}

fn refusal(method: &str, error: &Value) -> ToolError {
    let mut words = error_message(error);
    // "Internal error" is often all that the message says.
    let data = &error["data"];
    let details = [data, &data["details"], &data["message"], &data["error"]].map(text);
    if let Some(details) = details.into_iter().find(|details| !words.contains(details)) {
        words = format!("{words}: {details}");
    }
    match error["code"].as_i64() {
        Some(LOGIN_NEEDED) => ToolError::Login(format!(
            "wants a login ({words}). Run it once in a terminal to sign in, or give it a key in its `env`"
        )),
        // Some agents pass on their provider's status.
        Some(status @ 400..600) => {
            ToolError::from_status(status as u16, format!("HTTP {status}: {words}"), None)
        }
        _ if method == "session/prompt" => ToolError::from_message(words),
        _ => ToolError::from_message(format!("refused `{method}`: {words}")),
    }
}
