//! What a user does, by real keys in a real terminal.

use moot_test_support::{Reply, Signal, json, wait_until};

use super::keys::{answer, leave_insert_mode, take_action};
use super::{edit, on_both_versions};
use crate::{FIX, NEW_TEST, QUOTE, STATS, TITLE, agreement, analysis, command, project, repair};

on_both_versions!(
    a_debate_streams_and_its_fix_applies,
    quick_leads_to_a_diff_an_edit_and_undo,
    a_plan_is_edited_and_executed,
    staged_work_and_commits_are_reviewed_and_a_large_review_asks,
    a_question_waits_for_someone_who_is_typing,
    a_run_is_cancelled_or_left_behind,
    a_crash_fails_the_run_and_restarts_the_server,
    a_missing_executable_is_explained,
);

fn a_debate_streams_and_its_fix_applies(program: &str) {
    let world = project();
    let gate = world.gate();
    let objection = agreement().to_string();
    let (first_words, rest) = objection.split_at(objection.find("holds").unwrap() + "holds".len());
    world
        .tool("ann")
        .on("propose", analysis())
        .on("defend", json!({"summary": "Agreed.", "findings": []}));
    world.tool("bob").on(
        "challenge",
        Reply::text(first_words).then(Reply::text(rest).after(&gate)),
    );
    let terminal = edit(&world, program);

    terminal.type_text("Vj");
    take_action(&terminal, "Debate this code");
    let screen = terminal.wait_for("That holds");
    assert!(
        screen.contains("✓ Propose") && screen.contains("● Challenge"),
        "{screen}"
    );
    terminal.wait_for("moot: Challenge 2/3");
    terminal.wait_for(&format!("■ {TITLE}"));
    gate.open();
    terminal.wait_for("moot: 1 finding");

    terminal.type_text("gg]dK");
    terminal.wait_for("An empty list raises.");
    take_action(&terminal, "Apply the fix");
    terminal.wait_until("the fix, and no squiggle", |screen| {
        screen.contains(FIX) && !screen.contains('■')
    });
    terminal.type_text("u");
    terminal.wait_for(&format!("return {QUOTE}"));
    assert_eq!(
        world.call_order(),
        ["ann propose", "bob challenge", "ann defend"]
    );
}

fn quick_leads_to_a_diff_an_edit_and_undo(program: &str) {
    let world = project();
    world
        .tool("ann")
        .on("analyze", analysis())
        .on("execute", repair());
    world.tool("bob").on("challenge", agreement());
    let terminal = edit(&world, program);

    command(&terminal, "Moot quick");
    terminal.wait_for("What do you want done?");
    terminal.type_text("Fix the empty list in @sta\t");
    terminal.wait_for("in @stats.py");
    terminal.press("Enter");
    terminal.wait_for("[ ] bob");
    terminal.press("j Space");
    terminal.wait_for("[x] bob");
    terminal.press("Enter");
    answer(&terminal, "Mode", "challenge");
    answer(&terminal, "Agent", "code-developer");
    answer(&terminal, "Confirm", "Start");
    answer(&terminal, "Next", "Execute");
    answer(&terminal, "Change", "See the diff");
    let screen = terminal.wait_for("stats.py (1/2)");
    assert!(screen.contains(QUOTE) && screen.contains(FIX), "{screen}");
    terminal.press("Tab");
    terminal.wait_for(NEW_TEST.trim());
    assert_eq!(world.git(["status", "--porcelain"]), "");

    terminal.press("q");
    answer(&terminal, "Change", "Apply");
    terminal.wait_for("moot: Applied");
    assert_eq!(world.read("stats.py"), STATS.replace(QUOTE, FIX));
    assert_eq!(world.read("tests/test_stats.py"), NEW_TEST);

    command(&terminal, "Moot undo");
    answer(&terminal, "Undo", "Quick: Fix the empty list");
    terminal.wait_for("moot: Took back");
    assert_eq!(world.git(["status", "--porcelain"]), "");
    assert_eq!(
        world.call_order(),
        ["ann analyze", "bob challenge", "ann execute"]
    );
}

fn a_plan_is_edited_and_executed(program: &str) {
    let world = project();
    let question =
        json!({"question": "What is the mean of nothing?", "options": ["Zero", "An error"]});
    let tasks = json!([
        {"id": "T1", "title": "Guard the division", "acceptance": ["No exception"]},
        {"id": "T2", "title": "Write it down", "acceptance": ["Documented"], "depends_on": ["T1"]},
    ]);
    let ann = world
        .tool("ann")
        .on(
            "explore",
            json!({"relevant_files": [], "questions": [question]}),
        )
        .on(
            "plan",
            json!({"summary": "Handle the empty list", "complexity": "Low", "tasks": tasks}),
        )
        .on_prompt("Your task is T1", repair())
        .on_prompt(
            "Your task is T2: Write a note",
            Reply::write("NOTES", "Zero.\n").then("Noted."),
        );
    let terminal = edit(&world, program);

    command(
        &terminal,
        "Moot plan --explore Handle an empty list in stats.py",
    );
    answer(&terminal, "Question", "Zero");
    terminal.wait_for("Guard the division");
    answer(&terminal, "Plan", "Modify");
    answer(&terminal, "Modify", "Edit the plan");
    terminal.wait_for("waiting for :Moot answer");
    command(&terminal, "%s/Write it down/Write a note/ | write | close");
    command(&terminal, "Moot answer");
    answer(&terminal, "Edit", "Done");
    answer(&terminal, "Plan", "Allow");
    answer(&terminal, "Execution", "Auto");
    answer(&terminal, "Review", "Skip");
    answer(&terminal, "Change", "Apply");
    terminal.wait_for("Applied");

    assert_eq!(
        (world.read("stats.py"), world.read("NOTES")),
        (STATS.replace(QUOTE, FIX), "Zero.\n".into())
    );
    assert!(
        ann.calls()
            .iter()
            .any(|call| call.step == "plan" && call.prompt.contains("Zero"))
    );
}

fn staged_work_and_commits_are_reviewed_and_a_large_review_asks(program: &str) {
    let world = project();
    let history = "git rm -q --cached stats.py; git commit -qm Without; git add .; git commit -qm 'Add the mean'
        echo 'staged = 1' > s.py; git add .; echo 'loose = 1' > l.py";
    world.shell(history).success();
    let ann = world
        .tool("ann")
        .configure(json!({"contextTokens": 4000}))
        .on_prompt("Add the mean", analysis())
        .always(json!({"summary": "Fine.", "findings": []}));
    let terminal = edit(&world, program);
    let review = |flags: &str| {
        command(&terminal, "echo 'Next'");
        terminal.wait_for("Next");
        command(&terminal, &format!("Moot review --tools ann {flags}"));
    };
    let prompt = |call: usize| ann.calls().remove(call).prompt;

    review("--staged");
    terminal.wait_for("moot: No findings");
    assert!(prompt(0).contains("staged = 1") && !prompt(0).contains("loose"));
    review("--staged");
    terminal.wait_for("moot: No findings");
    assert_eq!(ann.calls().len(), 1);
    review("--staged --full");
    terminal.wait_for("moot: No findings");
    assert_eq!(prompt(1), prompt(0));

    review("--commits HEAD~1..HEAD");
    terminal.wait_for(&format!("■ {TITLE}"));
    terminal.wait_for("moot: 1 finding");
    assert!(prompt(2).contains(QUOTE) && !prompt(2).contains("staged = 1"));

    for file in 0..14 {
        let lines = (0..200).map(|line| format!("value_{file}_{line} = {line}\n"));
        world.write(format!("f{file}.py"), String::from_iter(lines));
    }
    review("");
    let screen = terminal.wait_for("Start?");
    eprintln!("{screen}");
    // The staged file has been read already.
    assert!(
        screen.contains("15 files in") && ann.calls().len() == 3,
        "{screen}"
    );
    answer(&terminal, "Large review", "Start");
    terminal.wait_for("moot: No findings");
    assert!(ann.calls().len() > 3 + 12);
}

fn a_question_waits_for_someone_who_is_typing(program: &str) {
    let world = project();
    let gate = world.gate();
    let ann = world.tool("ann").always(repair().after(&gate));
    let terminal = edit(&world, program);

    terminal.type_text("jwwvegm");
    terminal.wait_for("How should stats.py:2 change?");
    terminal.type_text("Guard it\r");
    gate.wait_until_reached();
    terminal.type_text("ggO# one");
    terminal.wait_for("# one");
    leave_insert_mode(&terminal);
    gate.open();
    // Normal mode and a pause: the moment at which a question would turn commands into answers.
    terminal.wait_for("waiting for :Moot answer");
    terminal.type_text("A 1 two");
    terminal.wait_for("# one 1 two");
    leave_insert_mode(&terminal);

    command(&terminal, "Moot answer");
    terminal.wait_for("moot · Change");
    terminal.press("q");
    terminal.wait_until("the question to go", |screen| {
        !screen.contains("moot · Change")
    });
    command(&terminal, "Moot");
    answer(&terminal, "Change", "Apply");
    let screen = terminal.wait_for("moot: Applied");
    assert!(
        screen.contains("# one 1 two") && screen.contains(FIX),
        "{screen}"
    );
    assert_eq!(world.read("stats.py"), STATS);

    terminal.type_text("u");
    assert!(terminal.wait_for(QUOTE).contains("# one 1 two"));
    assert_eq!(ann.calls().len(), 1);
}

fn a_run_is_cancelled_or_left_behind(program: &str) {
    let world = project();
    let ann = world.tool("ann").always(Reply::hang());
    let terminal = edit(&world, program);

    command(&terminal, "Moot analyze");
    wait_until("the call", || ann.calls().len() == 1);
    command(&terminal, "Moot cancel");
    terminal.wait_for("moot: Cancelled");
    world.assert_no_process_matching("sleep 3600");

    command(&terminal, "Moot analyze");
    wait_until("the second call", || ann.calls().len() == 2);
    command(&terminal, "quit");
    assert_eq!(terminal.wait_for_exit(), 0);
    world.assert_no_process_left();
}

fn a_crash_fails_the_run_and_restarts_the_server(program: &str) {
    let world = project();
    let ann = world.tool("ann").always(Reply::hang()).always(analysis());
    let terminal = edit(&world, program);

    command(&terminal, "Moot analyze");
    wait_until("the call", || {
        world
            .processes()
            .iter()
            .any(|process| process.command == "sleep 3600")
    });
    terminal.wait_for("Analyze  ann");
    world
        .processes()
        .iter()
        .find(|process| process.command.ends_with("moot lsp"))
        .unwrap()
        .signal(Signal::KILL);
    let screen = terminal.wait_for("was restarted");
    assert!(
        screen.contains("✗ Analyze") && !screen.contains("Press ENTER"),
        "{screen}"
    );

    command(&terminal, "Moot resume");
    answer(&terminal, "Resume", "Analyze: stats.py");
    terminal.wait_for(&format!("■ {TITLE}"));
    assert_eq!(ann.calls().len(), 2);
}

fn a_missing_executable_is_explained(program: &str) {
    let world = project();
    let terminal = edit(&world, program);

    command(
        &terminal,
        "lua require('moot').setup({ binary = '/no/moot' })",
    );
    command(&terminal, "Moot challenge");
    terminal.wait_for("/no/moot, which is not an executable");
}
