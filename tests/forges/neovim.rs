//! Reviews of a pull request and of a branch, asked for in real Neovim.

use super::*;

#[test]
#[ignore = "needs nvim and tmux; run scripts/test.sh"]
fn a_pull_request_and_a_branch_are_reviewed_and_nothing_is_posted() {
    require!("nvim", "tmux");
    let (project, mock) = Project::on(Kind::GitHub, four_findings());
    project.set_env("MOOT_REPOSITORY", repository());
    project.link_program("nvim", pinned("nvim"));
    let neovim = r#"nvim --clean -n -u "$MOOT_REPOSITORY/tests/editors/lua/init.lua" cart.py"#;
    let terminal = Terminal::with_size(&project, neovim, 170, 45);
    terminal.wait_for("attached");

    terminal.type_text(":Moot review --tools ann --pr 1\r");
    terminal.wait_for("moot: 4 findings");
    assert_eq!(mock.writes(), 0);

    terminal.type_text(":Moot review --tools ann --base main~1\r");
    terminal.wait_for("Coverage: 1 file reviewed");
    let prompt = project.ann.calls().pop().unwrap().prompt;
    assert!(prompt.contains("+| later = 1"), "{prompt}");
}
