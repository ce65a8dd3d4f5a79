//! The plugin, on the oldest and the newest Neovim that it supports.

mod daily;
mod findings;
mod journeys;
mod keys;
mod scripts;

use moot_test_support::{Terminal, World, pinned, repository};

/// Makes a test for each Neovim from each function, which takes the program's name.
macro_rules! on_both_versions {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            #[ignore = "needs nvim and tmux; run scripts/test.sh"]
            fn newest() {
                moot_test_support::require!("nvim", "tmux");
                super::$test("nvim");
            }

            #[test]
            #[ignore = "needs nvim-0.11 and tmux; run scripts/test.sh"]
            fn oldest() {
                moot_test_support::require!("nvim-0.11", "tmux");
                super::$test("nvim-0.11");
            }
        }
    )+};
}
use on_both_versions;

/// Neovim on `stats.py`, once moot has attached.
fn edit<'world>(world: &'world World, program: &str) -> Terminal<'world> {
    edit_file(world, program, "stats.py")
}

fn edit_file<'world>(world: &'world World, program: &str, file: &str) -> Terminal<'world> {
    world.set_env("MOOT_REPOSITORY", repository());
    world.link_program("nvim", pinned(program));
    let command_line =
        format!(r#"nvim --clean -n -u "$MOOT_REPOSITORY/tests/editors/lua/init.lua" {file}"#);
    let terminal = Terminal::with_size(world, &command_line, 170, 45);
    terminal.wait_for("attached");
    terminal
}
