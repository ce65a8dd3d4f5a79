//! Zed starts only the language servers that an extension names.

use zed_extension_api::{Command, Extension, LanguageServerId, Result, Worktree, register_extension};

struct Moot;

impl Extension for Moot {
    fn new() -> Self {
        Moot
    }

    fn language_server_command(&mut self, _: &LanguageServerId, worktree: &Worktree) -> Result<Command> {
        let command =
            worktree.which("moot").ok_or("moot is not on PATH. Install it, or set lsp.moot.binary.path.")?;
        Ok(Command { command, args: vec!["lsp".into()], env: worktree.shell_env() })
    }
}

register_extension!(Moot);
