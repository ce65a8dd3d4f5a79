//! The questions of the planning workflows, answered over LSP.

use super::discuss::synthesis;
use super::multi_plan::{chair, prefers, solutions};
use super::*;

fn planner(world: &World) -> Tool {
    world
        .tool("ann")
        .on("explore", exploration(json!([])))
        .on("plan", two_tasks())
        .writes(&["T1", "T2"])
}

/// Starts a lite plan, and returns at its first question.
fn planning(world: &World) -> LspClient<'_> {
    let mut editor = editor(world);
    editor.execute("moot.litePlan", json!({"task": "Add a discount"}));
    editor
}

fn execute_and_discard(editor: &LspClient<'_>) {
    editor.choose("Plan", "allow");
    editor.choose("Execution", "Auto");
    editor.choose("Review", "Skip");
    editor.choose("Change", "discard");
    editor.ending("done");
}

#[test]
fn the_code_action_plans_from_a_selection_and_cancel_executes_nothing() {
    let world = project();
    planner(&world);
    let (before, mut editor) = (world.snapshot(), editor(&world));
    editor.open("app.py");
    editor.replace("app.py", "sum(items)", "sum(unsaved)");

    editor.take_action("app.py", &editor.range_of("app.py", "sum(unsaved)"), "Plan");
    editor.say("Task", "Add a discount");
    assert_eq!(
        option_ids(&editor.choose("Plan", "cancel")),
        ["allow", "modify", "cancel"]
    );

    assert!(editor.ending("done").starts_with("Nothing was executed."));
    assert_eq!(world.call_order(), ["ann explore", "ann plan"]);
    assert!(
        world
            .calls()
            .iter()
            .all(|call| call.prompt.contains("sum(unsaved)"))
    );
    assert_only_workflow_changed(&before);
    assert!(!world.exists(format!("{}/execution-context.json", lite_folder(&world))));
}

#[test]
fn pooled_questions_are_asked_once_and_critical_ones_first() {
    let world = project();
    let ask = |question: &str, critical| json!({"question": question, "options": ["Yes: safe", "No"], "critical": critical});
    let ann = world
        .tool("ann")
        .on("plan", two_tasks())
        .on("pool", json!({"same": [[3, 1]]}));
    ann.on_prompt(
        "Your angle is security",
        exploration(json!([
            ask("Log attempts?", false),
            ask("Lock the account?", false)
        ])),
    );
    ann.on_prompt(
        "Your angle is validation",
        exploration(json!([ask("lock an account", true)])),
    );
    ann.on_prompt(
        "Your angle is dataflow",
        exploration(json!([ask("Record each try?", false)])),
    );
    let mut editor = editor(&world);
    editor.execute(
        "moot.litePlan",
        json!({"task": "Check the password on login"}),
    );

    assert_eq!(
        editor.choose("Question", "1")["question"],
        "Lock the account?"
    );
    assert_eq!(
        editor.choose("Question", "other")["question"],
        "Log attempts?"
    );
    editor.say("Question", "Only failed ones");
    editor.choose("Plan", "cancel");

    editor.ending("done");
    let prompt = &calls_in(&world, "plan")[0].prompt;
    assert!(
        prompt.contains("Lock the account? Yes: safe\n- Log attempts? Only failed ones\n"),
        "{prompt}"
    );
}

#[test]
fn an_unsaved_edit_counts_and_its_fault_is_named() {
    let world = project();
    planner(&world);
    let mut editor = planning(&world);
    editor.choose("Plan", "modify");
    editor.choose("Modify", "edit");
    let (editing, file) = (
        editor.question("Edit"),
        format!("{}/plan.json", lite_folder(&world)),
    );
    editor.wait_for_matching("moot/show", |shown| shown["purpose"] == "edit");
    editor.open(&file);
    editor.replace(&file, r#""id": "T1""#, r#""id": "T7""#);
    editor.respond(&editing, json!({"ids": ["done"]}));

    let fault = editor.choose("Invalid plan", "edit");
    assert!(
        fault["question"]
            .as_str()
            .unwrap()
            .contains("`tasks[1].depends_on`: there is no task `T1`")
    );
    let editing = editor.question("Edit");
    editor.replace(&file, r#""id": "T7""#, "// mended\n\"id\": \"T1\"");
    editor.replace(&file, "T2 holds", "It is my criterion");
    editor.respond(&editing, json!({"ids": ["done"]}));
    execute_and_discard(&editor);

    assert!(
        runs_of(&world, "T2")[0]
            .prompt
            .contains("It is my criterion")
    );
    assert!(
        world
            .read(file.replace(".json", ".md"))
            .contains("It is my criterion")
    );
}

#[test]
fn a_plan_that_changed_after_it_was_shown_needs_a_new_allow() {
    let world = project();
    planner(&world);
    let editor = planning(&world);
    let (question, file) = (
        editor.question("Plan"),
        format!("{}/plan.json", lite_folder(&world)),
    );
    world.write(&file, plan([task("T2", &[])]).to_string());
    editor.respond(&question, json!({"ids": ["allow"]}));

    execute_and_discard(&editor);

    assert_eq!(["T1", "T2"].map(|id| runs_of(&world, id).len()), [0, 1]);
}

#[test]
fn feedback_revises_the_plan_as_edited_and_overtakes_the_stale_buffer() {
    let world = project();
    planner(&world).on("revise", plan([task("T1", &[])]));
    let mut editor = planning(&world);
    let (question, file) = (
        editor.question("Plan"),
        format!("{}/plan.json", lite_folder(&world)),
    );
    editor.open(&file);
    editor.replace(&file, "T1 holds", "It is my criterion");
    editor.respond(&question, json!({"ids": ["modify"]}));
    editor.choose("Modify", "feedback");
    editor.say("Feedback", "Drop the second task");
    execute_and_discard(&editor);

    let revision = &calls_in(&world, "revise")[0].prompt;
    assert!(revision.contains("Drop the second task") && revision.contains("It is my criterion"));
    assert_eq!(["T1", "T2"].map(|id| runs_of(&world, id).len()), [1, 0]);
    assert_eq!(
        json_in(&world, &file.replace("plan.json", "plan-earlier.json"))["tasks"][1]["id"],
        "T2"
    );
}

#[test]
fn a_plan_that_stays_invalid_offers_a_retry() {
    let world = project();
    world
        .tool("ann")
        .on("explore", exploration(json!([])))
        .on("plan", "No.")
        .on("plan", two_tasks())
        .on("repair", "No.");
    let mut editor = planning(&world);
    editor.choose("Failed step", "retry");
    editor.respond(&editor.question("Plan"), Value::Null);
    editor.ending("cancelled");

    editor.execute("moot.resume", json!({}));
    editor.choose("Plan", "cancel");

    editor.ending("done");
    assert_eq!(
        world.call_order(),
        ["ann explore", "ann plan", "ann repair", "ann plan"]
    );
}

#[test]
fn execute_offers_recent_plans_and_remembers_the_choices_except_under_yes() {
    let world = project();
    planner(&world);
    world.tool("codex").writes(&["T1", "T2"]);
    world
        .moot(["plan", "Add a discount", "--plan-only"])
        .success();
    let (mut editor, folder) = (editor(&world), lite_folder(&world));

    editor.execute("moot.execute", json!({"uri": editor.uri("app.py")}));
    editor.choose("Plan", &folder);
    assert_eq!(
        option_ids(&editor.choose("Execution", "Codex")),
        ["Auto", "Agent", "ann", "Codex"]
    );
    assert_eq!(
        option_ids(&editor.choose("Review", "Skip")),
        ["Skip", "ann", "Codex Review", "Agent Review"]
    );
    editor.choose("Change", "discard");
    editor.ending("done");

    editor.execute("moot.execute", json!({"uri": editor.uri(&folder)}));
    let question = editor.question("Execution");
    assert_eq!(option_ids(&question["params"])[0], "Codex");
    editor.respond(&question, Value::Null);
    editor.ending("cancelled");

    world.moot(["execute", &folder, "-y"]).success();
    assert_eq!(
        runs_of(&world, "T1")
            .iter()
            .map(|call| &call.tool)
            .collect::<Vec<_>>(),
        ["codex", "ann"]
    );
}

#[test]
fn steering_reaches_every_role_and_agreement_recommends_concluding() {
    let world = project();
    let ann = world
        .tool("ann")
        .on("synthesize", synthesis("One", &["Expiry"]))
        .on("synthesize", synthesis("Two", &[]));
    ann.always("Words.");
    let mut editor = editor(&world);
    editor.execute("moot.discuss", json!({"task": "Caching"}));

    editor.say("Open question", "");
    assert_eq!(
        option_ids(&editor.choose("Discussion", "steer"))[0],
        "continue"
    );
    editor.say("Steering", "Mind the memory");
    assert_eq!(
        option_ids(&editor.choose("Discussion", "conclude"))[0],
        "conclude"
    );

    assert!(
        editor
            .ending("done")
            .ends_with(".workflow/.scratchpad/plan-caching.md")
    );
    assert!(
        ann.calls()[3..6]
            .iter()
            .all(|call| call.prompt.contains("Mind the memory"))
    );
}

#[test]
fn an_open_question_is_asked_once_and_its_answer_reaches_every_role_and_the_plan() {
    let world = project();
    let ann = world
        .tool("ann")
        .on("synthesize", synthesis("One", &[]))
        .always("Words.");
    let mut editor = editor(&world);
    editor.execute("moot.discuss", json!({"task": "Caching"}));

    let asked = editor.say("Open question", "A gigabyte");
    assert!(asked["question"].as_str().unwrap().starts_with("How big?"));
    assert_eq!(
        option_ids(&editor.choose("Discussion", "continue"))[0],
        "continue"
    );
    editor.choose("Discussion", "conclude");

    editor.ending("done");
    let decision = "How big? Answer: A gigabyte";
    assert!(
        ann.calls()[3..6]
            .iter()
            .all(|call| call.prompt.contains(decision))
    );
    let plan = world.read(".workflow/.scratchpad/plan-caching.md");
    assert!(
        plan.contains(decision) && !plan.contains("Open questions"),
        "{plan}"
    );
}

#[test]
fn a_multi_plan_takes_another_round_and_the_users_pick() {
    let world = project();
    chair(&world).on("cross-check", prefers("S1"));
    world
        .tool("bob")
        .on("propose", solutions(&["table"]))
        .on("cross-check", prefers("S1"));
    let mut editor = editor(&world);
    editor.execute("moot.multiPlan", json!({"task": "Cache totals"}));

    assert_eq!(
        option_ids(&editor.choose("Solution", "round")),
        ["S1", "S2", "round", "cancel"]
    );
    editor.say("Feedback", "It must survive a restart");
    editor.choose("Solution", "S2");
    editor.choose("Plan", "cancel");

    editor.ending("done");
    assert!(
        world.calls()[5..]
            .iter()
            .all(|call| call.prompt.contains("It must survive a restart"))
    );
    assert!(
        calls_in(&world, "plan")[0]
            .prompt
            .contains("Keep it in a table.")
    );
}

#[test]
fn an_edit_to_the_readable_plan_is_neither_passed_over_in_silence_nor_lost() {
    let world = project();
    planner(&world).on("revise", plan([task("T1", &[])]));
    let editor = planning(&world);
    let (question, folder) = (editor.question("Plan"), lite_folder(&world));
    world.write(format!("{folder}/plan.md"), "My notes\n");
    editor.respond(&question, json!({"ids": ["allow"]}));

    editor.wait_for_matching("window/showMessage", |it| {
        it["message"].to_string().contains("edits to plan.md")
    });
    editor.choose("Plan", "modify");
    editor.choose("Modify", "feedback");
    editor.say("Feedback", "Drop the second task");
    execute_and_discard(&editor);

    assert_eq!(
        world.read(format!("{folder}/plan-earlier.md")),
        "My notes\n"
    );
}
