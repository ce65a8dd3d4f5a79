//! The language server: handlers, protocol conversion, and the editor as a host for workflows.
//! LSP types and positions go no further than this module. `docs/lsp.md` is its contract.

mod abilities;
mod argument;
mod ask;
mod board;
mod client;
mod code_action;
mod commands;
mod diagnostic;
mod documents;
mod edit;
mod editor;
mod framing;
mod position;
mod progress;
mod prompt_file;
mod server;
mod session;
mod sheet;
mod show;
mod transport;
mod unsaved;
mod uri;

pub use transport::serve;
