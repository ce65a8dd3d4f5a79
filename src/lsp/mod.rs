//! The language server: handlers, protocol conversion, and the editor as a host for workflows.
//! LSP types and positions go no further than this module. `docs/lsp.md` is its contract.

mod action;
mod edit;
mod editor;
mod findings;
mod framing;
mod handlers;
mod position;
mod prompt_file;
mod protocol;
mod publisher;
mod question;
mod run;
mod server;
mod transport;
mod untitled;
mod uri;

pub use transport::{is_spoken_on_stdin, serve};
