//! A model behind an HTTP API, which reads and writes through functions that moot carries out.
//!
//! `conversation` runs the rounds, `server` gets each reply, and a `dialect` knows the wire format.

mod conversation;
mod credentials;
mod dialect;
mod functions;
mod http;
mod quirks;
mod refusal;
mod server;
mod stream;
mod transcript;
mod window;
mod written_calls;

pub use self::http::http_client;
use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use self::conversation::Conversation;
#[cfg(test)]
pub(super) use self::{dialect::dialect, stream::EventStream};
use super::{Backend, Invocation, Reply, ToolError};
use crate::config::EndpointSettings;

pub struct Endpoint<'a>(pub &'a EndpointSettings);

#[async_trait]
impl Backend for Endpoint<'_> {
    async fn converse(
        &self,
        invocation: &Invocation<'_>,
        reply: &mut Reply<'_>,
        cancel: &CancellationToken,
    ) -> Result<(), ToolError> {
        let conversation = Conversation::open(self.0, invocation, cancel).await?;
        conversation.carry_out(reply).await
    }
}
