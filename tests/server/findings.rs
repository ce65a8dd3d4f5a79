//! A finding's life in the editor.

use super::*;

fn both() -> [Value; 2] {
    [
        finding("Skips the first", SKIP, "range(\n        len(items)\n    )"),
        finding("Divides by zero", DIVIDE, "sum"),
    ]
}

#[track_caller]
fn apply_fix(editor: &mut LspClient, quote: &str) {
    let actions = editor.code_actions("cart.py", &editor.range_of("cart.py", quote));
    let fix = actions
        .iter()
        .find(|action| action["edit"].is_object())
        .unwrap();
    assert_eq!(
        fix["edit"]["documentChanges"][0]["textDocument"]["version"],
        editor.version("cart.py")
    );
    editor.apply_workspace_edit(&fix["edit"]).unwrap();
}

#[test]
fn findings_stream_in_as_each_step_ends_and_a_withdrawn_one_goes() {
    let world = cart();
    let (gate, verdict) = (
        world.gate(),
        |word: &str| json!({"verdicts": [{"id": "F1", "verdict": word, "reason": "Item 0 is a header."}]}),
    );
    let last_gate = world.gate();
    world
        .tool("ann")
        .on("propose", reply(&both()[..1]))
        .on("defend", Reply::from(verdict("refute")).after(&last_gate));
    world
        .tool("bob")
        .always(Reply::from(verdict("refute")).after(&gate));
    let mut editor = plugin(&world);
    editor.open("cart.py");
    let run = start(&mut editor, "moot.debate", json!({}));
    squiggles(&editor, &[SKIP]);
    gate.open();
    let disputed = editor
        .wait_for_diagnostics("cart.py", |list| list[0]["data"]["status"] == "disputed")
        .remove(0);
    assert_eq!(
        disputed["message"],
        "Skips the first (disputed: raised by ann; refuted by bob)"
    );
    assert_eq!(
        (
            &disputed["source"],
            &disputed["severity"],
            &disputed["code"]
        ),
        (&json!("moot"), &json!(2), &json!("F1"))
    );
    let at = json!({"textDocument": {"uri": editor.uri("cart.py")}, "position": disputed["range"]["start"]});
    let hover = editor.request("textDocument/hover", at)["contents"]["value"].to_string();
    assert!(
        hover.contains("**ann** raised it: It costs money.")
            && hover.contains("**bob** refutes it: Item 0 is a header.")
    );
    last_gate.open();
    ends(&editor, &run, "done");
    assert!(editor.diagnostics("cart.py").is_empty());
    assert_eq!(
        column(&editor.request("moot/findings", json!({})), "status"),
        ["refuted"]
    );
    editor.shutdown();
}

#[test]
fn severities_map_to_the_four_levels() {
    let world = cart();
    let quotes = ["def total", "sum = 0", SKIP, DIVIDE];
    let claim =
        |(severity, quote)| json!({"severity": severity, "title": severity, "quote": quote});
    let claims: Vec<_> = ["critical", "high", "medium", "low"]
        .into_iter()
        .zip(quotes)
        .map(claim)
        .collect();
    let editor = analyzed(&world, LspOptions::default(), &claims);
    assert_eq!(
        column(&editor.diagnostics("cart.py").into(), "severity"),
        [1, 2, 3, 4]
    );
}

#[test]
fn a_quote_to_the_right_of_an_emoji_is_exact_in_each_encoding() {
    for (encoding, column) in [
        (Encoding::Utf8, 14),
        (Encoding::Utf16, 11),
        (Encoding::Utf32, 10),
    ] {
        let world = World::new();
        world.write("cart.py", "a = '😀é'; b = 0\n");
        let mut editor = analyzed(
            &world,
            LspOptions {
                encodings: vec![encoding],
                ..Default::default()
            },
            &[finding("Zero", "b = 0", "b = 1")],
        );
        assert_eq!(
            editor.diagnostics("cart.py")[0]["range"]["start"]["character"],
            column
        );
        editor.type_after("cart.py", "é", "🎉");
        squiggles(&editor, &["b = 0"]);
        apply_fix(&mut editor, "b = 0");
        assert_eq!(editor.text("cart.py"), "a = '😀é🎉'; b = 1\n");
    }
}

#[test]
fn a_two_line_quote_anchors_in_a_crlf_file_and_its_fix_keeps_crlf() {
    let world = World::new();
    world.write("cart.py", CART.replace('\n', "\r\n"));
    let claim = finding(
        "Skips",
        "    sum = 0\n    for i in range(1,",
        "    sum = 0.0\n    # All of them.\n    for i in range(0,",
    );
    let mut editor = analyzed(&world, LspOptions::default(), &[claim]);
    squiggles(&editor, &["sum = 0\r\n    for i in range(1,"]);
    apply_fix(&mut editor, "sum = 0");
    let expected = CART.replace(
        "0\n    for i in range(1",
        "0.0\n    # All of them.\n    for i in range(0",
    );
    assert_eq!(editor.text("cart.py"), expected.replace('\n', "\r\n"));
}

#[test]
fn after_an_upper_fix_adds_lines_the_lower_one_lands_on_its_own_text() {
    let world = cart();
    let mut editor = analyzed(&world, LspOptions::default(), &both());
    apply_fix(&mut editor, SKIP);
    apply_fix(&mut editor, DIVIDE);
    assert_eq!(
        editor.text("cart.py"),
        CART.replace(SKIP, "range(\n        len(items)\n    )")
            .replace(DIVIDE, "sum")
    );
    squiggles(&editor, &[]);
}

#[test]
fn a_fix_that_keeps_the_quoted_text_still_ends_the_finding_until_it_is_undone() {
    let world = cart();
    let (quote, guard) = (
        format!("return {DIVIDE}"),
        "if not items:\n        return 0\n    ",
    );
    let mut editor = analyzed(
        &world,
        LspOptions::default(),
        &[finding("Divides", &quote, &format!("{guard}{quote}"))],
    );
    apply_fix(&mut editor, DIVIDE);
    squiggles(&editor, &[]);
    editor.replace("cart.py", guard, "");
    squiggles(&editor, &[&quote]);
}

#[test]
fn a_finding_follows_typing_goes_with_its_text_and_comes_back_with_it() {
    let world = cart();
    let mut editor = analyzed(&world, LspOptions::default(), &both());
    editor.edit("cart.py", 0..0, "import os\n\n");
    editor.type_after("cart.py", "for i", "ndex");
    squiggles(&editor, &[SKIP, DIVIDE]);
    editor.replace("cart.py", "range(1,", "range(0,");
    squiggles(&editor, &[DIVIDE]);
    editor.replace("cart.py", "range(0,", "range(1,");
    squiggles(&editor, &[SKIP, DIVIDE]);
    let line = format!("    return {DIVIDE}\n");
    editor.replace("cart.py", &line, "");
    squiggles(&editor, &[SKIP]);
    editor.edit("cart.py", 0..0, &line);
    squiggles(&editor, &[DIVIDE, SKIP]);
    let formatted = editor
        .text("cart.py")
        .replace("    ", "\t")
        .replace(" / ", "/");
    editor.edit("cart.py", 0..editor.text("cart.py").len(), &formatted);
    squiggles(&editor, &["sum/len(items)", SKIP]);
}

#[test]
fn a_finding_never_jumps_to_a_twin_of_its_text() {
    let world = World::new();
    world.write("cart.py", "open(a)\nclose()\nopen(b)\nclose()\nend\n");
    let mut editor = analyzed(
        &world,
        LspOptions::default(),
        &[json!({"title": "Early", "quote": "close()", "line": 2})],
    );
    assert_eq!(
        editor.diagnostics("cart.py")[0]["range"]["start"]["line"],
        1
    );
    editor.edit("cart.py", 8..16, "");
    squiggles(&editor, &[]);
    editor.save("cart.py");
    editor.close("cart.py");
    editor.shutdown();
    world
        .moot(["findings"])
        .success()
        .stdout_has("0 open findings");
}

const CHECK: &str = "if err != nil {\n\treturn nil\n}\n";

/// The lines on which moot has its findings now.
fn lines(editor: &mut LspClient) -> Vec<Value> {
    let listed = editor.request("moot/findings", json!({}));
    column(&listed, "range")
        .iter()
        .map(|range| range["start"]["line"].clone())
        .collect()
}

fn lines_on_disk(world: &World) -> Vec<Value> {
    let listed = world
        .moot(["findings", "--format", "json"])
        .success()
        .json();
    column(&listed, "range")
        .iter()
        .map(|range| range["start"]["line"].clone())
        .collect()
}

#[test]
fn a_finding_keeps_to_its_own_copy_of_a_block_that_is_repeated_line_for_line() {
    let world = World::new();
    let text = format!("a()\n{CHECK}b()\n{CHECK}c()\n{CHECK}");
    world.write("cart.py", &text);
    let claim =
        json!({"title": "Swallows it", "quote": "return nil", "line": 7, "fix": "return err"});
    let mut editor = analyzed(&world, LspOptions::default(), &[claim]);
    let formatted = format!(
        "// The whole file, as a formatter sends it.\n{}",
        text.replace('\t', "  ")
    );
    editor.edit("cart.py", 0..text.len(), &formatted);
    assert_eq!(lines(&mut editor), [7]);
    editor.save("cart.py");
    assert_eq!(lines_on_disk(&world), [8]);
    editor.replace("cart.py", "nil\n}\nc()", "err\n}\nc()");
    editor.save("cart.py");
    assert!(lines_on_disk(&world).is_empty());
    editor.edit("cart.py", 0..0, CHECK);
    assert!(lines(&mut editor).is_empty());
}

#[test]
fn a_fixed_finding_does_not_come_back_on_the_same_few_words_elsewhere() {
    let world = cart();
    let mut editor = analyzed(
        &world,
        LspOptions::default(),
        &[finding("An integer", "sum = 0", "")],
    );
    editor.replace("cart.py", "sum = 0", "sum = Decimal()");
    editor.edit(
        "cart.py",
        0..0,
        "def count():\n    sum = 0\n    return sum\n",
    );
    assert!(lines(&mut editor).is_empty());
    editor.save("cart.py");
    assert!(lines_on_disk(&world).is_empty());
}

#[test]
fn a_fix_follows_a_change_of_indentation_and_one_of_white_space_alone_ends_its_finding() {
    let world = World::new();
    world.write("cart.py", "def f():\n  go()\n  say('ab')\n");
    let claims = [
        finding("Unready", "go()", "ready()\n  run()"),
        finding("No space", "say('ab')", "say('a b')"),
    ];
    let mut editor = analyzed(&world, LspOptions::default(), &claims);
    editor.replace("cart.py", "  go()\n  say", "    go()\n    say");
    apply_fix(&mut editor, "go()");
    apply_fix(&mut editor, "say('ab')");
    assert_eq!(
        editor.text("cart.py"),
        "def f():\n    ready()\n    run()\n    say('a b')\n"
    );
    assert!(lines(&mut editor).is_empty());
}

#[test]
fn of_several_copies_the_selected_one_beats_one_that_is_nearer_to_a_miscounted_line() {
    let world = World::new();
    world.write("cart.py", "a()\nclose()\nb()\nc()\nclose()\n");
    world.tool("ann").always(reply(&[
        json!({"title": "Early", "quote": "close()", "line": 1}),
    ]));
    let mut editor = plugin(&world);
    editor.open("cart.py");
    let range = editor.range_of("cart.py", "c()\nclose()");
    let run = start(
        &mut editor,
        "moot.analyzeSelection",
        json!({"range": range}),
    );
    ends(&editor, &run, "done");
    assert_eq!(lines(&mut editor), [4]);
}

#[test]
fn findings_survive_a_restart_and_an_edit_made_meanwhile() {
    let world = cart();
    analyzed(&world, LspOptions::default(), &both()).shutdown();
    world.write(
        "cart.py",
        format!("# Totals.\n{}", CART.replace(DIVIDE, "sum")),
    );
    let mut editor = plugin(&world);
    let closed = editor.wait_for_diagnostics("cart.py", |list| !list.is_empty());
    assert_eq!(column(&closed.into(), "code"), ["F1"]);
    editor.open("cart.py");
    editor.edit("cart.py", 0..0, "\n");
    squiggles(&editor, &[SKIP]);
}

#[test]
fn a_terminal_run_reaches_the_editor_and_a_second_run_does_not_double_it() {
    let world = cart();
    world
        .tool("ann")
        .always(reply(&both()[..1]))
        .always(reply(&both()));
    let mut editor = plugin(&world);
    editor.open("cart.py");
    editor.request("moot/findings", json!({}));
    world.moot(["analyze", "Check @cart.py"]).success();
    squiggles(&editor, &[SKIP]);
    editor.wait_for("moot/findingsChanged");
    world.moot(["analyze", "Check @cart.py"]).success();
    squiggles(&editor, &[SKIP, DIVIDE]);
}

#[test]
fn a_dismissed_finding_stays_away_and_a_cleared_one_can_return() {
    let world = cart();
    let mut editor = analyzed(&world, LspOptions::default(), &both());
    editor.take_action("cart.py", &editor.range_of("cart.py", SKIP), "Dismiss F1");
    squiggles(&editor, &[DIVIDE]);
    editor.execute("moot.clear", json!({}));
    squiggles(&editor, &[]);
    let run = start(&mut editor, "moot.repeat", json!({}));
    assert!(
        ends(&editor, &run, "done")["message"]
            .as_str()
            .unwrap()
            .contains("1 dismissed")
    );
    squiggles(&editor, &[DIVIDE]);
}

#[test]
fn an_agents_fix_arrives_as_an_edit() {
    let world = cart();
    let fixed = CART.replace(SKIP, "range(len(items))");
    let mut editor = analyzed(&world, LspOptions::default(), &both());
    world
        .tool("bob")
        .on("fix", Reply::write("cart.py", &fixed).then("Done."));
    let run = editor.take_action(
        "cart.py",
        &editor.range_of("cart.py", SKIP),
        "Fix F1 with an agent",
    )["runId"]
        .take();
    // The first tool is scripted to change nothing.
    ends(&editor, &run, "done");
    let key = editor.diagnostics("cart.py")[0]["data"]["key"].clone();
    editor.execute(
        "moot.fixFinding",
        json!({"finding": key, "tools": ["bob"], "yes": true}),
    );
    editor.accept_edit();
    editor.respond(&editor.wait_for("moot/save"), Value::Null);
    assert_eq!(editor.text("cart.py"), fixed);
    squiggles(&editor, &[DIVIDE]);
}

#[test]
fn a_history_that_cannot_be_read_does_not_look_like_no_findings() {
    let world = cart();
    world.write(
        world.state().join("history.db"),
        "This is no database. ".repeat(50),
    );
    let warning = plugin(&world).wait_for("window/showMessage")["params"]["message"].to_string();
    assert!(
        warning.contains("findings cannot be read") && warning.contains("history.db"),
        "{warning}"
    );
}
