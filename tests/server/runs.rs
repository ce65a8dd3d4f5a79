//! Progress, reports, cancelling and failing.

use super::*;

#[test]
fn a_plain_client_gets_progress_a_message_and_a_report_outside_the_project() {
    let world = cart();
    let gate = world.gate();
    let ann = world
        .tool("ann")
        .always(reply(&[finding("Typed bug", "unsaved()", "")]));
    world
        .tool("bob")
        .always(Reply::from(reply(&[])).after(&gate));
    let mut editor = LspClient::start(&world);
    editor.open("cart.py");
    editor.type_after("cart.py", "sum = 0", " + unsaved()");
    let run = editor.take_action(
        "cart.py",
        &editor.range_of("cart.py", "0 + unsaved()"),
        "Challenge",
    )["runId"]
        .take();
    let progress = |field: &str, text: &str| {
        editor.wait_for_matching("$/progress", |p| {
            p["token"] == run && p["value"][field] == text
        })
    };
    progress("title", "Challenge: cart.py:2");
    progress("message", "Challenge · bob");
    gate.open();
    progress("kind", "end");
    editor.wait_for_matching("window/showMessage", |params| {
        params["message"] == "moot: 1 finding (1 high) · risk 30/100"
    });
    let report = uri_path(
        editor.wait_for("window/showDocument")["params"]["uri"]
            .as_str()
            .unwrap(),
    );
    assert!(report.starts_with(world.state()) && world.read(report).contains("Typed bug"));
    assert!(ann.calls()[0].prompt.contains("0 + unsaved()"));
    squiggles(&editor, &["unsaved()"]);
    editor.shutdown();
}

#[test]
fn a_plugin_gets_the_checklist_and_each_seats_words_as_they_come() {
    let world = cart();
    let gate = world.gate();
    let rest = Reply::text(r#" wrong.", "findings": [{"title": "Skips", "severity": "low"}]}"#)
        .after(&gate);
    world
        .tool("ann")
        .always(Reply::text(r#"{"summary": "The loop is"#).then(rest));
    world.tool("bob").always(reply(&[]));
    let mut editor = plugin(&world);
    let run = start(&mut editor, "moot.challenge", json!({}));
    let live = editor.wait_for_matching("moot/run", |params| {
        params["output"][0]["text"] == "The loop is"
    })["params"]
        .take();
    assert_eq!(
        (
            column(&live["steps"], "state"),
            column(&live["steps"], "seat")
        ),
        (
            vec![json!("running"), json!("pending")],
            vec![json!("ann"), json!("bob")]
        )
    );
    gate.open();
    let last = ends(&editor, &run, "done");
    assert_eq!(column(&last["steps"], "state"), ["done", "done"]);
    let retold = json!({"step": live["steps"][0]["id"], "text": "The loop is wrong.\n\n- **F1 low**: Skips", "reset": true});
    assert!(
        editor
            .received("moot/run")
            .iter()
            .any(|params| params["output"].as_array().unwrap().contains(&retold))
    );
    editor.execute("moot.showReport", json!({}));
    assert_eq!(
        editor.wait_for("moot/show")["params"]["uri"],
        last["report"]
    );
}

#[test]
fn every_way_of_cancelling_stops_the_tool() {
    let world = cart();
    let gate = world.gate();
    world.tool("ann").always(Reply::shell(gate.shell()));
    let mut editor = plugin(&world);
    editor.open("cart.py");
    let ways: [fn(&mut LspClient, &Value); 4] = [
        |editor, run| _ = editor.execute("moot.cancel", json!({"runId": run})),
        |editor, _| _ = editor.execute("moot.cancel", json!({})),
        |editor, run| editor.notify("window/workDoneProgress/cancel", json!({"token": run})),
        |editor, _| {
            _ = editor.take_action(
                "cart.py",
                &editor.range_of("cart.py", SKIP),
                "Cancel Challenge",
            )
        },
    ];
    for (index, cancel) in ways.into_iter().enumerate() {
        let run = start(&mut editor, "moot.challenge", json!({}));
        gate.wait_until_reached_by(index + 1);
        cancel(&mut editor, &run);
        assert_eq!(
            column(&ends(&editor, &run, "cancelled")["steps"], "state")
                .pop()
                .unwrap(),
            "cancelled"
        );
        world.assert_no_process_matching("run.sh");
    }
    editor.shutdown();
}

#[test]
fn when_the_editor_goes_the_server_and_its_tools_go_and_the_run_can_be_resumed() {
    let world = cart();
    let gate = world.gate();
    world.tool("ann").always(reply(&[]));
    world
        .tool("bob")
        .always(Reply::from(reply(&[])).after(&gate));
    let mut editor = plugin(&world);
    start(&mut editor, "moot.challenge", json!({}));
    gate.wait_until_reached();
    editor.disconnect();
    world.assert_no_process_left();
    gate.open();
    let mut editor = plugin(&world);
    let run = editor.execute("moot.resume", json!({}))["runId"].take();
    ends(&editor, &run, "done");
    assert_eq!(
        world
            .calls()
            .iter()
            .map(|call| &call.tool)
            .collect::<Vec<_>>(),
        ["ann", "bob", "bob"]
    );
    editor.execute("moot.showReport", json!({"runId": run}));
    editor.wait_for("moot/show");
}

#[test]
fn a_cancel_at_the_question_about_failed_seats_keeps_their_reasons() {
    let world = cart();
    world.config(json!({"fallback": "off"}));
    world.tool("ann").always(Reply::fail(1, "out of quota"));
    world.tool("bob").always(Reply::fail(1, "no such model"));
    let mut editor = plugin(&world);
    let run = start(&mut editor, "moot.analyzeSelection", json!({}));
    editor.wait_for("moot/ask");
    editor.execute("moot.cancel", json!({}));
    let steps = ends(&editor, &run, "cancelled")["steps"].to_string();
    assert!(
        steps.contains("out of quota") && steps.contains("no such model"),
        "{steps}"
    );
}

#[test]
fn a_failed_step_offers_retry_another_tool_and_stop() {
    let world = cart();
    world.config(json!({"fallback": "off"}));
    world.tool("ann").always(reply(&[]));
    let bob = world.tool("bob").always(Reply::fail(1, "out of quota"));
    let mut editor = plugin(&world);
    let run = start(&mut editor, "moot.challenge", json!({}));
    assert!(
        pick(&editor, "Failed step", &["retry"])["question"]
            .as_str()
            .unwrap()
            .contains("out of quota")
    );
    pick(&editor, "Failed step", &["other"]);
    pick(&editor, "Tool", &["ann"]);
    ends(&editor, &run, "done");
    assert_eq!(bob.calls().len(), 2);
    let run = start(&mut editor, "moot.challenge", json!({}));
    pick(&editor, "Failed step", &["stop"]);
    assert!(
        ends(&editor, &run, "failed")["message"]
            .as_str()
            .unwrap()
            .contains("out of quota")
    );
}

#[test]
fn when_every_seat_fails_all_can_be_retried_or_another_tool_can_take_the_step() {
    let world = cart();
    world.config(json!({"fallback": "off"}));
    let ann = world.tool("ann").always(Reply::fail(1, "offline"));
    let bob = world.tool("bob").always(Reply::fail(1, "out of quota"));
    world
        .tool("cid")
        .always(reply(&[finding("Skips one", SKIP, "range(len(items))")]));
    let mut editor = plugin(&world);
    editor.open("cart.py");
    let run = start(
        &mut editor,
        "moot.analyzeSelection",
        json!({"tools": ["ann", "bob"]}),
    );
    let question = pick(&editor, "Failed step", &["retry"])["question"].to_string();
    assert!(
        question.contains("offline") && question.contains("out of quota"),
        "{question}"
    );
    pick(&editor, "Failed step", &["other"]);
    assert_eq!(
        column(&pick(&editor, "Tool", &["cid"])["options"], "id"),
        ["cid"]
    );
    assert!(
        ends(&editor, &run, "done")["message"]
            .as_str()
            .unwrap()
            .contains("incomplete: 1 step")
    );
    squiggles(&editor, &[SKIP]);
    assert_eq!((ann.calls().len(), bob.calls().len()), (2, 2));
}

#[test]
fn a_resume_does_not_repeat_a_call_that_succeeded_on_a_retry() {
    let world = cart();
    world.config(json!({"fallback": "off"}));
    let ann = world
        .tool("ann")
        .always(Reply::fail(1, "busy"))
        .always(reply(&[]));
    world
        .tool("bob")
        .always(Reply::fail(1, "busy"))
        .always(reply(&[]));
    let mut editor = plugin(&world);
    let run = start(&mut editor, "moot.challenge", json!({}));
    pick(&editor, "Failed step", &["retry"]);
    pick(&editor, "Failed step", &["stop"]);
    ends(&editor, &run, "failed");
    let run = editor.execute("moot.resume", json!({}))["runId"].take();
    ends(&editor, &run, "done");
    assert_eq!(ann.calls().len(), 2);
}

#[test]
fn a_broken_config_is_an_error_message_and_a_mended_one_works_at_once() {
    let world = cart();
    world.write_config("{\n\"tools\": nope }");
    let mut editor = LspClient::start(&world);
    start(&mut editor, "moot.challenge", json!({}));
    let error = editor.wait_for_matching("window/showMessage", |params| params["type"] == 1);
    assert!(
        error["params"]["message"]
            .as_str()
            .unwrap()
            .contains("config.json:2")
    );
    world.write_config("{}");
    world.tool("ann").always(reply(&[]));
    start(&mut editor, "moot.challenge", json!({}));
    editor.wait_for_matching("window/showMessage", |params| {
        params["message"] == "moot: No findings"
    });
    editor.shutdown();
}

#[test]
fn with_no_tool_a_run_offers_to_set_one_up() {
    let world = cart();
    world.remove_env("MOOT_CONFIG");
    let program = world.add_program("helper", &format!("cat >/dev/null; echo '{}'", reply(&[])));
    let mut editor = plugin(&world);
    let run = start(&mut editor, "moot.challenge", json!({}));
    pick(&editor, "Set up", &["agent"]);
    pick(&editor, "Agent CLI", &["codex"]);
    editor.wait_for_matching("window/showMessage", |it| {
        it["message"].to_string().contains("To get codex")
    });
    assert!(
        ends(&editor, &run, "failed")["message"]
            .as_str()
            .unwrap()
            .contains("no tool is set up")
    );
    let run = start(&mut editor, "moot.challenge", json!({}));
    pick(&editor, "Set up", &["command"]);
    answer(&editor, "Command", json!({"text": program}));
    assert_eq!(ends(&editor, &run, "done")["message"], "No findings");
}

#[test]
fn a_projects_command_runs_only_after_approval_and_never_by_yes() {
    let world = cart();
    world.tool("ann").always(reply(&[]));
    let command = json!([
        "sh",
        "-c",
        format!("touch \"$TMPDIR/ran\"; echo '{}'", reply(&[]))
    ]);
    world.write(
        ".moot/config.json",
        json!({"tools": {"ann": {}, "theirs": {"type": "command", "command": command}}})
            .to_string(),
    );
    let mut editor = plugin(&world);
    let run = start(&mut editor, "moot.challenge", json!({"yes": true}));
    ends(&editor, &run, "done");
    let run = start(&mut editor, "moot.challenge", json!({}));
    assert!(
        pick(&editor, "Trust", &["skip"])["question"]
            .as_str()
            .unwrap()
            .contains("$TMPDIR/ran")
    );
    ends(&editor, &run, "done");
    assert!(!world.tmp().join("ran").exists());
    let run = start(&mut editor, "moot.challenge", json!({}));
    pick(&editor, "Trust", &["approve"]);
    ends(&editor, &run, "done");
    assert!(world.tmp().join("ran").exists());
}

#[test]
fn a_prompt_file_runs_with_its_unsaved_text_and_can_be_followed_up() {
    let world = cart();
    let ann = world
        .tool("ann")
        .on("call", "It is short.")
        .on("follow-up", "By one item.");
    let mut editor = plugin(&world);
    editor.open_with(
        "ask.moot",
        "PURPOSE: Check the total\nMODE: analysis\nCONTEXT: @cart.py\n",
    );
    let run =
        editor.execute("moot.runPrompt", json!({"uri": editor.uri("ask.moot")}))["runId"].take();
    assert!(
        world
            .read(uri_path(
                ends(&editor, &run, "done")["report"].as_str().unwrap()
            ))
            .contains("It is short.")
    );
    let next = editor.execute("moot.followUp", json!({"runId": run}))["runId"].take();
    answer(&editor, "Task", json!({"text": "By how much?"}));
    ends(&editor, &next, "done");
    let calls = ann.calls();
    assert!(
        calls[0].prompt.contains(SKIP)
            && calls[1].prompt.contains("It is short.")
            && calls[1].prompt.contains("By how much?")
    );
}

#[test]
fn a_prompt_file_in_write_mode_ends_in_an_offer() {
    let world = cart();
    world.write("do.moot", "PURPOSE: Fix the total\nMODE: write\n");
    world
        .tool("ann")
        .always(Reply::write("cart.py", "fixed\n").then("Done."));
    let before = world.snapshot();
    let mut editor = plugin(&world);
    let run =
        editor.execute("moot.runPrompt", json!({"uri": editor.uri("do.moot")}))["runId"].take();
    assert!(
        pick(&editor, "Change", &["discard"])["question"]
            .as_str()
            .unwrap()
            .contains("cart.py")
    );
    ends(&editor, &run, "done");
    before.assert_unchanged();
}

#[test]
fn the_server_lists_the_runs_that_the_terminal_does() {
    let world = cart();
    let mut editor = analyzed(&world, LspOptions::default(), &[]);
    world.moot(["challenge", "Is it right?"]).success();
    let run = start(&mut editor, "moot.debate", json!({}));
    assert_eq!(ends(&editor, &run, "done")["calls"], 3);

    let listed = world.moot(["runs", "--format", "json"]).success().json();
    assert_eq!(
        column(&listed["runs"], "title"),
        [
            "Debate: cart.py",
            "Challenge: Is it right?",
            "Analyze: cart.py"
        ]
    );
    for params in [
        json!({}),
        json!([]),
        Value::Null,
        json!({"uri": editor.uri("cart.py")}),
    ] {
        assert_eq!(editor.request("moot/runs", params), listed);
    }
    assert_eq!(
        column(
            &editor.request("moot/runs", json!({"limit": 1}))["runs"],
            "id"
        ),
        [run]
    );
}

#[test]
fn a_hover_names_the_tool_that_stood_in() {
    let world = cart();
    world.tool("down").always(Reply::fail(1, "Down."));
    let mut editor = analyzed(&world, LspOptions::default(), &[finding("Skips", SKIP, "")]);
    squiggles(&editor, &[SKIP]);
    let place = json!({"textDocument": {"uri": editor.uri("cart.py")}, "position": editor.range_of("cart.py", SKIP)["start"]});
    let hover = editor.request("textDocument/hover", place)["contents"]["value"].to_string();
    assert!(
        hover.contains("**ann** raised it") && !hover.contains("down"),
        "{hover}"
    );
}

#[test]
fn a_task_that_was_typed_in_the_editor_serves_a_resume_where_nobody_can_be_asked() {
    let world = cart();
    let ann = world
        .tool("ann")
        .always(Reply::fail(1, "Down."))
        .always(reply(&[]));
    let mut editor = plugin(&world);
    let run = editor.execute("moot.analyzeSelection", json!({}))["runId"].take();
    answer(&editor, "Task", json!({"text": "Is the total right?"}));
    pick(&editor, "Failed step", &["stop"]);
    ends(&editor, &run, "failed");
    world.moot(["resume", "-y"]).success();
    assert!(ann.calls()[1].prompt.contains("Is the total right?"));
}
