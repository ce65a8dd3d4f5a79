//! A first start, an unnamed buffer, earlier runs, and work on findings.

use moot_test_support::{Reply, Terminal, World, json, wait_until};

use super::keys::answer;
use super::{edit, on_both_versions};
use crate::{FIX, QUOTE, STATS, TITLE, agreement, analysis, command, finding, project, repair};

on_both_versions!(
    a_tool_is_set_up_from_nothing,
    an_unnamed_buffer_is_sent_alone_and_edited,
    a_scratch_buffer_in_a_split_is_what_is_sent,
    a_terminals_run_is_read_in_the_panel,
    findings_are_walked_dismissed_restored_and_fixed_together,
    a_change_is_revised_and_a_half_undo_is_told,
    discuss_asks_its_open_questions_and_multi_plan_keeps_its_solutions,
);

/// Keeps the screen, with its colours, if `MOOT_TEST_SCREENS` names a folder.
fn keep_screen(terminal: &Terminal, name: &str) {
    if let Some(folder) = std::env::var_os("MOOT_TEST_SCREENS") {
        let file = std::path::Path::new(&folder).join(format!("{name}.txt"));
        std::fs::write(file, terminal.screen_with_colors()).unwrap();
    }
}

fn a_tool_is_set_up_from_nothing(program: &str) {
    let world = project();
    let helper = world.add_program("helper", &format!("cat >/dev/null; echo '{}'", analysis()));
    let terminal = edit(&world, program);
    command(&terminal, "Moot setup");
    terminal.wait_for("moot found none of gemini");
    terminal.wait_for("Add a local model");
    keep_screen(&terminal, "setup");
    answer(&terminal, "Setup", "Add a program");
    terminal.wait_for("The program and its arguments");
    terminal.type_text(&format!("{}\r", helper.display()));
    terminal.wait_for("mine is ready");
    answer(&terminal, "Setup", "Done");
    terminal.wait_for("moot: 1 tool is ready");
    command(&terminal, "Moot analyze");
    terminal.wait_for(&format!("■ {TITLE}"));
}

fn an_unnamed_buffer_is_sent_alone_and_edited(program: &str) {
    let world = project();
    let claim = json!({"severity": "high", "title": TITLE, "file": "Untitled-2", "quote": "1 / 0"});
    let ann = world
        .tool("ann")
        .on("analyze", json!({"summary": "So.", "findings": [claim]}));
    ann.on(
        "write",
        Reply::shell("sed -i 's|/ 0|/ 2|' Untitled-*").then("Halved."),
    );
    let terminal = edit(&world, program);
    command(
        &terminal,
        "enew | call setline(1, ['é = 1 / 0', 'print(é)'])",
    );
    command(&terminal, "1Moot analyze");
    terminal.wait_for(&format!("■ {TITLE}"));
    keep_screen(&terminal, "unnamed");
    let prompt = ann.calls().remove(0).prompt;
    assert!(
        prompt.contains("é = 1 / 0") && !prompt.contains("stats.py"),
        "{prompt}"
    );

    command(&terminal, "Moot write --yes Halve it");
    terminal.wait_until("the edit", |it| {
        it.contains("é = 1 / 2") && it.contains("moot: Applied") && !it.contains('■')
    });
    assert_eq!(world.git(["status", "--porcelain"]), "");

    ann.on_step_and_prompt(
        "write",
        "Triple it",
        Reply::shell("sed -i 's|= 1|= 3|' new.py").then("Tripled."),
    );
    command(&terminal, "write new.py");
    terminal.wait_for("attached new.py");
    command(&terminal, "Moot write --yes Triple it");
    wait_until("the saved edit", || {
        world.read("new.py").contains("é = 3 / 2")
    });
}

fn a_scratch_buffer_in_a_split_is_what_is_sent(program: &str) {
    let world = project();
    let claim = json!({"severity": "high", "title": TITLE, "file": "Untitled-2", "quote": "1 / 0"});
    let ann = world
        .tool("ann")
        .always(json!({"summary": "So.", "findings": [claim]}));
    let terminal = edit(&world, program);
    command(
        &terminal,
        "new | setlocal buftype=nofile | call setline(1, 'share = 1 / 0')",
    );
    command(&terminal, "Moot analyze");
    terminal.wait_for(&format!("■ {TITLE}"));
    let prompt = ann.calls().remove(0).prompt;
    assert!(
        prompt.contains("share = 1 / 0") && !prompt.contains("stats.py"),
        "{prompt}"
    );

    command(&terminal, "Moot restart");
    terminal.wait_until("the squiggle to go with its server", |it| !it.contains('■'));
}

fn a_terminals_run_is_read_in_the_panel(program: &str) {
    let world = project();
    world.tool("ann").always(analysis());
    world.tool("bob").always(agreement());
    world.moot(["challenge", "Before the editor"]).success();
    let terminal = edit(&world, program);
    command(&terminal, "Moot panel");
    terminal.wait_for("Upholds F1: Callers pass empty lists.");
    keep_screen(&terminal, "earlier run");

    world
        .moot(["analyze", "Beside the editor", "--tools", "ann"])
        .success();
    command(&terminal, "Moot runs");
    answer(&terminal, "Runs", "Analyze: Beside the editor");
    terminal.wait_until("its steps", |it| {
        it.contains("✓ Analyze") && !it.contains("✓ Challenge")
    });
    terminal.press("C-w l r");
    terminal.wait_for("Divergences");
}

fn with_two_findings() -> World {
    let world = project();
    world.write("more.py", "LIMIT = -1\n");
    let mut other = finding("Negative limit", "-1", "1");
    other["file"] = "more.py".into();
    let ann = world.tool("ann");
    ann.on(
        "analyze",
        json!({"summary": "Two.", "findings": [finding(TITLE, QUOTE, FIX), other]}),
    );
    ann.on_prompt(
        "defect: Negative",
        Reply::write("more.py", "LIMIT = 1\n").then("Done."),
    );
    ann.on_prompt("defect: Divides", repair());
    world
}

fn findings_are_walked_dismissed_restored_and_fixed_together(program: &str) {
    let world = with_two_findings();
    let terminal = edit(&world, program);
    command(&terminal, "Moot review --tools ann");
    terminal.wait_for("Coverage: 1 file reviewed");
    terminal.wait_for("moot: 2 findings");
    command(&terminal, "Moot next");
    terminal.wait_for("moot: F1 Divides by zero (new, unexamined");
    command(&terminal, "Moot next");
    terminal.wait_for("attached more.py");

    command(&terminal, "Moot dismiss F2");
    terminal.wait_for("Why dismiss F2");
    terminal.type_text("It means none.\r");
    terminal.wait_for("Dismissed F2.  Undo: `:Moot restore`");
    command(&terminal, "Moot restore");
    terminal.wait_for("It means none.");
    answer(&terminal, "Restore", "F2 Negative limit");
    terminal.wait_for("■ Negative limit");

    command(&terminal, "Moot fix");
    terminal.wait_for("[ ] F2");
    terminal.press("1 2");
    terminal.wait_for("[x] F2");
    keep_screen(&terminal, "fix several");
    terminal.press("Enter");
    answer(&terminal, "Change", "Apply");
    terminal.wait_for("change to more.py");
    answer(&terminal, "Change", "Apply");
    terminal.wait_for("moot: F1: Applied");
    command(&terminal, "Moot findings");
    terminal.wait_until("both as fixed", |it| it.matches("(fixed, ").count() == 2);
    keep_screen(&terminal, "fixed");
}

fn a_change_is_revised_and_a_half_undo_is_told(program: &str) {
    let world = project();
    let account =
        " The mean of nothing is zero now, and a new test says so. Nothing else has changed.";
    let ann = world.tool("ann").on("write", repair().then(account));
    ann.on_prompt("Say why", Reply::write("WHY", "Because.\n").then("Said."));
    let terminal = edit(&world, program);
    command(&terminal, "Moot write Guard it");
    terminal.wait_for("ann's report");
    terminal.wait_for("moot · Change");
    keep_screen(&terminal, "writer's report");
    answer(&terminal, "Change", "Revise");
    terminal.wait_for("different?");
    terminal.type_text("Say why\r");
    terminal.wait_for("3 files");
    answer(&terminal, "Change", "Apply");
    terminal.wait_for("moot: Applied");

    terminal.type_text("u");
    terminal.wait_for("still in WHY, tests/test_stats.py");
    command(&terminal, "write | Moot undo");
    answer(&terminal, "Undo", "Revised: ");
    terminal.wait_for("moot: Took back");
    assert_eq!(
        (world.read("stats.py"), world.exists("WHY")),
        (STATS.into(), false)
    );
}

fn discuss_asks_its_open_questions_and_multi_plan_keeps_its_solutions(program: &str) {
    let world = project();
    let synthesis =
        json!({"contentions": [], "plan": "Return zero.", "open_questions": ["May it raise?"]});
    let solution = json!({"name": "Guard the division", "approach": "Use max."});
    let tasks = json!([
        {"id": "T1", "title": "Edit stats.py", "acceptance": ["No exception"]},
        {"id": "T2", "title": "Write it down", "acceptance": ["Documented"]},
    ]);
    for name in ["ann", "bob"] {
        let tool = world.tool(name).on("synthesize", synthesis.clone());
        tool.on("draft", "A draft.").on("critique", "A critique.");
        tool.on(
            "plan",
            json!({"summary": "Handle the empty list", "complexity": "Low", "tasks": tasks}),
        );
        tool.always(json!({"solutions": [solution], "preferred": "S1"}));
    }
    let terminal = edit(&world, program);
    command(&terminal, "Moot discuss Handle an empty list");
    terminal.wait_for("May it raise? (Leave");
    keep_screen(&terminal, "open question");
    terminal.type_text("Never\r");
    answer(&terminal, "Discussion", "Continue");
    wait_until("round two", || world.calls().len() == 6);
    assert!(
        world.calls()[3]
            .prompt
            .contains("May it raise? Answer: Never")
    );
    answer(&terminal, "Discussion", "Conclude");
    terminal.wait_for("moot: Concluded");

    command(
        &terminal,
        "Moot multi-plan --plan-only --rounds 1 Handle an empty list",
    );
    answer(&terminal, "Solution", "Guard the division");
    terminal.wait_until("the run's end", |it| it.contains("done · "));
    command(&terminal, "Moot report");
    terminal.wait_until("both reports", |it| {
        it.contains("Edit stats.py") && it.contains("Use max.")
    });
    keep_screen(&terminal, "multi-plan");
}
