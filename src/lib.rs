//! The implementation of the `moot` binary.
//!
//! These modules are internal and change without notice. The stable interfaces are the command
//! line, the configuration and the language server protocol; `docs/architecture.md` maps the code.

pub mod call;
pub mod cli;
pub mod config;
pub mod context;
pub mod delivery;
pub mod diff;
pub mod discussion;
pub mod eval;
pub mod evidence;
pub mod finding;
pub mod forge;
pub mod history;
pub mod lsp;
pub mod mcp;
pub mod model;
pub mod planning;
pub mod process;
pub mod run;
pub mod stage;
pub mod task;
pub mod text;
pub mod tool;
pub mod workflow;
