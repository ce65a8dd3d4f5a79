//! Documents, code actions and the life of the connection.

use super::*;

fn titles(actions: Vec<Value>) -> Vec<Value> {
    column(&actions.into(), "title")
}

fn caret() -> Value {
    json!({"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}})
}

#[test]
fn opening_a_project_runs_nothing_and_lights_no_bulb() {
    let world = cart();
    world.tool("ann");
    let before = world.snapshot();
    let mut editor = LspClient::start(&world);
    editor.open("cart.py");
    assert!(editor.code_actions("cart.py", &caret()).is_empty());
    editor.shutdown();
    assert!(world.calls().is_empty() && !world.state().join("history.db").exists());
    before.assert_unchanged();
}

#[test]
fn a_setting_chooses_the_actions_on_a_selection() {
    let world = cart();
    let mut editor = LspClient::start(&world);
    editor.open("cart.py");
    let range = editor.range_of("cart.py", SKIP);
    assert_eq!(editor.code_actions("cart.py", &range).len(), 5);
    editor.notify(
        "workspace/didChangeConfiguration",
        json!({"settings": {"moot": {"codeActions": ["debate"]}}}),
    );
    assert_eq!(
        titles(editor.code_actions("cart.py", &range)),
        ["moot: Debate this code"]
    );
}

#[test]
fn editor_settings_win_over_the_config_file() {
    let world = cart();
    let ann = world
        .tool("ann")
        .always(reply(&[]))
        .configure(json!({"primaryModel": "from-file"}));
    let initialization_options = json!({"tools": {"ann": {"primaryModel": "from-editor"}}});
    let mut editor = LspClient::start_with(
        &world,
        LspOptions {
            initialization_options,
            ..LspOptions::plugin()
        },
    );
    let run = start(&mut editor, "moot.analyzeSelection", json!({}));
    ends(&editor, &run, "done");
    assert_eq!(ann.calls()[0].model, "from-editor");
}

#[test]
fn another_servers_diagnostic_can_be_diagnosed() {
    let world = cart();
    let ann = world.tool("ann").always(reply(&[]));
    let mut editor = plugin(&world);
    editor.open("cart.py");
    let problem = json!({"range": editor.range_of("cart.py", "price"), "source": "pyright", "message": "No attribute price"});
    let params = json!({"textDocument": {"uri": editor.uri("cart.py")}, "range": caret(), "context": {"diagnostics": [problem]}});
    let command = editor.request("textDocument/codeAction", params)[0]["command"].take();
    let run = editor.execute(
        command["command"].as_str().unwrap(),
        command["arguments"][0].clone(),
    )["runId"]
        .take();
    ends(&editor, &run, "done");
    let (prompt, rule) = (
        &ann.calls()[0].prompt,
        world
            .moot(["rules", "diagnose-bug-root-cause"])
            .success()
            .stdout,
    );
    assert!(
        prompt.contains("pyright reports on line 4: No attribute price")
            && prompt.contains(rule.trim())
    );
}

#[test]
fn one_uri_escaped_in_three_ways_is_one_document() {
    let world = World::named("My Proj é");
    world.write("[id].py", "saved\n");
    let ann = world
        .tool("ann")
        .always(json!({"findings": [{"title": "Typed", "quote": "one two"}]}));
    let raw = format!("file://{}", world.path("[id].py").display());
    let upper = raw
        .replace(' ', "%20")
        .replace('é', "%C3%A9")
        .replace('[', "%5B")
        .replace(']', "%5D");
    let lower = raw
        .replace(' ', "%20")
        .replace('é', "%c3%a9")
        .replace('[', "%5b")
        .replace(']', "%5d");
    let mut editor = plugin(&world);
    editor.open_uri(&lower, "one\n");
    let at = json!({"line": 0, "character": 3});
    let change = json!({"range": {"start": at, "end": at}, "text": " two"});
    editor.notify(
        "textDocument/didChange",
        json!({"textDocument": {"uri": raw, "version": 2}, "contentChanges": [change]}),
    );
    let run = editor.execute("moot.analyzeSelection", json!({"uri": upper}))["runId"].take();
    ends(&editor, &run, "done");
    assert!(ann.calls()[0].prompt.contains("one two"));
    assert_eq!(
        column(
            &editor.received("textDocument/publishDiagnostics").into(),
            "uri"
        ),
        [json!(lower)]
    );
}

#[test]
fn many_quick_changes_arrive_in_order_in_each_encoding() {
    for encoding in [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32] {
        let world = cart();
        let ann = world
            .tool("ann")
            .always(Reply::shell("cp cart.py \"$TMPDIR/seen\"").then(reply(&[])));
        let mut editor = LspClient::start_with(
            &world,
            LspOptions {
                encodings: vec![encoding],
                ..LspOptions::plugin()
            },
        );
        editor.open("cart.py");
        for step in 0..300 {
            let text = editor.text("cart.py");
            let (start, end) = [step * 37, step * 37 + step % 3]
                .map(|at| text.floor_char_boundary(at % text.len()))
                .into();
            editor.edit(
                "cart.py",
                start..end.max(start),
                ["😀", "\n", "é\u{2028}", "x", ""][step % 5],
            );
        }
        let run = start(&mut editor, "moot.analyzeSelection", json!({}));
        ends(&editor, &run, "done");
        assert_eq!(world.read(world.tmp().join("seen")), editor.text("cart.py"));
        assert_eq!(
            (ann.calls().len(), world.read("cart.py").as_str()),
            (1, CART)
        );
    }
}

#[test]
fn half_a_surrogate_pair_does_not_put_a_document_out_of_step() {
    let world = cart();
    let ann = world.tool("ann").always(reply(&[]));
    let mut editor = plugin(&world);
    editor.open("cart.py");
    let params = json!({"textDocument": {"uri": editor.uri("cart.py"), "version": 9}, "contentChanges": [{"text": "a HALF b"}]});
    let body = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params})
        .to_string()
        .replace("HALF", "\\ud83d");
    editor.send_raw(format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    let run = start(&mut editor, "moot.analyzeSelection", json!({}));
    ends(&editor, &run, "done");
    assert!(ann.calls()[0].prompt.contains("a \u{fffd} b"));
}

#[test]
fn each_workspace_folder_is_its_own_workspace_and_can_lend_files() {
    let world = World::new();
    world.write("one/a.py", "first\n");
    world.write("two/b.py", "second = 2\n");
    let ann = world.tool("ann").always(reply(&[]));
    let mut editor = LspClient::start_with(
        &world,
        LspOptions {
            folders: vec!["two".into(), "one".into()],
            ..LspOptions::plugin()
        },
    );
    let run = editor.execute(
        "moot.analyzeSelection",
        json!({"uri": editor.uri("one/a.py"), "context": "@../two/b.py"}),
    )["runId"]
        .take();
    ends(&editor, &run, "done");
    assert!(ann.calls()[0].prompt.contains("second = 2"));
}

#[test]
fn a_wrong_command_or_argument_is_an_error_and_the_server_goes_on() {
    let world = cart();
    let mut editor = plugin(&world);
    let mut refusal = |command: &str, argument: Value| {
        let error = editor.try_request(
            "workspace/executeCommand",
            json!({"command": command, "arguments": [argument]}),
        );
        error.unwrap_err()["message"].to_string()
    };
    assert!(refusal("moot.nope", json!({})).contains("moot.challenge"));
    assert!(refusal("moot.challenge", json!({"mode": "duel"})).contains("parallel"));
    assert!(refusal("moot.showReport", json!([])).contains("no run to show"));
    let run = editor.execute("moot.challenge", json!({"uri": "git:/cart.py?HEAD"}))["runId"].take();
    assert!(
        ends(&editor, &run, "failed")["message"]
            .as_str()
            .unwrap()
            .contains("not a file on disk")
    );
    editor.shutdown();
}

#[test]
fn a_cancel_right_behind_a_command_finds_its_run() {
    let world = cart();
    world.tool("ann").always(reply(&[]));
    let mut editor = plugin(&world);
    let command =
        |name: &str| json!({"command": name, "arguments": [{"uri": editor.uri("cart.py")}]});
    let (write, cancel) = (command("moot.write"), command("moot.cancel"));
    // With no task the run can only ask for one, so nothing but the cancel ends it.
    let started = editor.send_request("workspace/executeCommand", write);
    editor.request("workspace/executeCommand", cancel);
    ends(
        &editor,
        &editor.wait_for_response(started).unwrap()["runId"],
        "cancelled",
    );
    editor.forget_messages();
}

#[test]
fn the_log_explains_an_edit_and_holds_nobodys_text() {
    let world = cart();
    world.set_env("MOOT_LOG", "moot=debug");
    world
        .tool("ann")
        .always(Reply::shell("echo '# WRITTEN' >>cart.py; echo WRITTEN >new.txt").then("Done."));
    let mut editor = LspClient::start(&world);
    editor.open("cart.py");
    editor.type_after("cart.py", "sum = 0", " # TYPED");
    start(
        &mut editor,
        "moot.write",
        json!({"task": "Do as ASKED", "yes": true}),
    );
    editor.accept_edit();
    editor.wait_for_matching("window/showMessage", |params| {
        params["message"].to_string().contains("Applied")
    });
    let log = editor.shutdown().stderr;
    for said in [
        r#"method="workspace/executeCommand""#,
        r#"command="moot.write""#,
        r#"path="cart.py" route="edited by the editor""#,
        r#"path="new.txt" route="on disk""#,
        r#"outcome="landed""#,
        "state=Done",
    ] {
        assert!(log.contains(said), "the log lacks {said}:\n{log}");
    }
    assert!(
        !["WRITTEN", "TYPED", "ASKED"]
            .iter()
            .any(|text| log.contains(text)),
        "{log}"
    );
}
