//! The whole loop of a review, until only what nobody dealt with is left.

use moot_test_support::shop::{LEFT, shop};
use moot_test_support::{Terminal, wait_until};

use super::keys::{answer, take_action};
use super::{edit_file, on_both_versions};
use crate::command;

on_both_versions!(the_next_review_lists_only_what_is_left);

fn wait_for_squiggles(terminal: &Terminal, count: usize) -> String {
    terminal.wait_until(&format!("{count} squiggles"), |screen| {
        screen.matches('■').count() == count
    })
}

fn the_next_review_lists_only_what_is_left(program: &str) {
    let world = shop();
    let terminal = edit_file(&world, program, "shop.py");
    command(&terminal, "Moot review --base main");
    terminal.wait_for("moot: 5 findings");
    wait_for_squiggles(&terminal, 5);

    terminal.type_text("/total \\/ len\r");
    take_action(&terminal, "Fix F2 with an agent");
    answer(&terminal, "Change", "Apply");
    terminal.wait_for("moot: Applied");
    assert!(wait_for_squiggles(&terminal, 4).contains("if not items:"));
    command(&terminal, r"%s/items\[1]/next(iter(items))/");
    wait_for_squiggles(&terminal, 3);
    terminal.type_text("/math.floor\r");
    take_action(&terminal, "Dismiss F3");
    terminal.wait_for("Why dismiss F3");
    terminal.type_text("It is meant to.\r");
    wait_for_squiggles(&terminal, 2);
    command(&terminal, "wqall");
    assert_eq!(terminal.wait_for_exit(), 0);
    wait_until("the server to end", || {
        let is_server = |it: &moot_test_support::Process| it.command.ends_with("moot lsp");
        !world.processes().iter().any(is_server)
    });
    drop(terminal);

    world.commit("Add a shop");
    world.git(["mv", "shop.py", "store.py"]);
    world.commit("Rename it");
    let terminal = edit_file(&world, program, "store.py");
    wait_for_squiggles(&terminal, 2);
    command(&terminal, "Moot review --base main");
    terminal.wait_for("moot: 2 findings");
    let screen = wait_for_squiggles(&terminal, 2);
    eprintln!("{screen}");
    for title in LEFT {
        assert!(screen.contains(&format!("■ {title}")), "{screen}");
    }
}
