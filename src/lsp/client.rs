//! Sends to the editor. Sending never waits, and messages leave in the order they were sent.

use std::collections::HashMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::mpsc::Sender;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::text::plain;

pub struct Client {
    outbox: Sender<Outgoing>,
    last_id: AtomicI64,
    waiting: Mutex<HashMap<i64, oneshot::Sender<Result<Value, Refusal>>>>,
}

pub enum Outgoing {
    Message(String),
    /// Nothing more will be sent.
    End,
}

/// The editor answered a request with an error.
#[derive(Debug, thiserror::Error)]
#[error("the editor refused: {message}")]
pub struct Refusal {
    pub code: i64,
    pub message: String,
}

#[derive(Clone, Copy)]
pub enum Level {
    Error = 1,
    Warning = 2,
    Info = 3,
}

impl Client {
    pub fn new(outbox: Sender<Outgoing>) -> Client {
        Client { outbox, last_id: AtomicI64::new(0), waiting: Mutex::default() }
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    /// The request is sent at once. Dropping the future before the answer withdraws it.
    pub fn request(
        &self,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<Value, Refusal>> + use<'_> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let (answer, answered) = oneshot::channel();
        self.waiting.lock().insert(id, answer);
        self.send(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        let withdrawal = Withdrawal { client: self, id };
        async move {
            let _withdrawal = withdrawal;
            answered.await.unwrap_or_else(|_| Err(Refusal { code: 0, message: "it has gone".to_owned() }))
        }
    }

    pub fn show_message(&self, level: Level, message: &str) {
        self.notify(
            "window/showMessage",
            json!({ "type": level as u8, "message": as_text(&format!("moot: {message}")) }),
        );
    }

    /// Takes a response from the editor. One that nobody waits for any more is ignored.
    pub fn receive(&self, mut response: Value) {
        let Some(answer) = response["id"].as_i64().and_then(|id| self.waiting.lock().remove(&id)) else {
            return;
        };
        _ = answer.send(match &response["error"] {
            Value::Null => Ok(response["result"].take()),
            error => Err(Refusal {
                code: error["code"].as_i64().unwrap_or(0),
                message: error["message"].as_str().unwrap_or_default().to_owned(),
            }),
        });
    }

    pub fn send(&self, message: &impl Serialize) {
        if let Ok(body) = serde_json::to_string(message) {
            _ = self.outbox.send(Outgoing::Message(body));
        }
    }
}

/// Some editors turn a Markdown link in a plain message into a live one.
pub fn as_text(message: &str) -> String {
    plain(message).replace("](", "] (")
}

struct Withdrawal<'a> {
    client: &'a Client,
    id: i64,
}

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        if self.client.waiting.lock().remove(&self.id).is_some() {
            self.client.notify("$/cancelRequest", json!({ "id": self.id }));
        }
    }
}

pub fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
    object
}
