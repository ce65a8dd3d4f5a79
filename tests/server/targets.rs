//! What a command is about: an untitled document, several picked files, or nothing.

use super::*;

const UNTITLED: &str = "untitled:Untitled-1";
const SNIPPET: &str = "share = total(items) / 0\n";

fn without_a_folder() -> LspOptions {
    LspOptions {
        folders: Vec::new(),
        ..current_plugin()
    }
}

#[test]
fn an_untitled_document_is_sent_alone_squiggled_and_edited() {
    for options in [current_plugin(), without_a_folder()] {
        let world = cart();
        world.write("AGENTS.md", "The project's rules.\n");
        // The state folder lies in a repository, as it does for those who keep their home in git.
        world
            .shell("cd .. && git init -q && echo private >diary.txt")
            .success();
        let claim = json!({"title": "Divides by zero", "severity": "high", "file": "Untitled-1", "quote": "/ 0"});
        let ann = world.tool("ann").on("analyze", reply(&[claim]));
        ann.on(
            "write",
            Reply::shell("sed -i 's|/ 0|/ 2|' Untitled-1").then("Done."),
        );
        let mut editor = LspClient::start_with(&world, options);
        editor.open_uri("untitled:Untitled-2", "Another private note.\n");
        let document = editor.open_uri(UNTITLED, "");
        editor.edit(&document, 0..0, SNIPPET);

        let range = editor.range_of(&document, SNIPPET.trim());
        editor.take_action(&document, &range, "Analyze this code");
        let ended =
            editor.wait_for_matching("moot/run", |it| it["message"].is_string())["params"].take();
        assert_eq!(ended["state"], "done", "{ended:#}");
        let prompt = ann.calls().remove(0).prompt;
        assert!(prompt.contains(SNIPPET.trim()));
        for other in ["cart.py", "project's rules", "private", "diary"] {
            assert!(!prompt.contains(other), "{prompt}");
        }
        let squiggles = editor.wait_for_diagnostics(&document, |list| list.len() == 1);
        assert_eq!(editor.text_in(&document, &squiggles[0]["range"]), "/ 0");

        editor.execute("moot.showReport", json!({"workspace": UNTITLED}));
        assert_eq!(
            editor.wait_for("moot/show")["params"]["uri"],
            ended["report"]
        );
        let write = run(
            &mut editor,
            "moot.write",
            json!({"uri": UNTITLED, "task": "Halve it", "yes": true}),
        );
        editor.accept_edit();
        ends(&editor, &write, "done");
        assert_eq!(editor.text(&document), SNIPPET.replace('0', "2"));
        assert!(!world.exists("Untitled-1"));
    }
}

#[test]
fn without_a_folder_the_servers_own_is_never_used() {
    let world = cart();
    let ann = world.tool("ann").always(reply(&[]));
    let mut editor = LspClient::start_with(&world, without_a_folder());
    for command in ["moot.challenge", "moot.review", "moot.quick", "moot.undo"] {
        let refused = run(&mut editor, command, json!({"task": "Look", "yes": true}));
        assert!(
            ends(&editor, &refused, "failed")["cause"]
                .as_str()
                .unwrap()
                .starts_with("no folder is open")
        );
    }
    assert_eq!(
        editor.request("moot/complete", json!({"prefix": "car"})),
        json!([])
    );
    assert_eq!(editor.request("moot/runs", json!({})), json!({"runs": []}));
    assert!(ann.calls().is_empty());
}

/// Both have a `same.py`.
pub fn two_folders(world: &World) -> (LspClient<'_>, Value) {
    for (file, text) in [
        ("one/same.py", "in_one = 1\n"),
        ("two/same.py", "in_two = 2\n"),
        ("one/a [b].py", "also = 3\n"),
    ] {
        world.write(file, text);
    }
    world.write("one/logo.png", b"\x89PNG\0\0");
    let options = LspOptions {
        folders: vec!["one".into(), "two".into()],
        ..current_plugin()
    };
    let editor = LspClient::start_with(world, options);
    let picked = ["one/logo.png", "one/a [b].py", "two/same.py"].map(|it| editor.uri(it));
    (editor, json!({"uris": picked}))
}

#[test]
fn files_picked_in_two_folders_are_each_the_right_one_and_a_binary_is_skipped() {
    for command in ["moot.analyzeSelection", "moot.review", "moot.challenge"] {
        let world = World::new();
        let ann = world.tool("ann").always(reply(&[]));
        let (mut editor, picked) = two_folders(&world);
        let analysis = run(&mut editor, command, picked);
        ends(&editor, &analysis, "done");
        let prompt = ann.calls().remove(0).prompt;
        assert!(
            prompt.contains("in_two") && prompt.contains("also = 3") && !prompt.contains("in_one"),
            "{prompt}"
        );
        assert!(
            editor.wait_for("window/showMessage")["params"]["message"]
                .as_str()
                .unwrap()
                .contains("Skipped: logo.png")
        );
    }
}

#[test]
fn an_edit_of_files_in_two_folders_asks_once_and_changes_each() {
    let world = World::new();
    let edit = |file: &str| Reply::shell(format!("echo '# checked' >>'{file}'")).then("Done.");
    world
        .tool("ann")
        .on_prompt("in_two", edit("same.py"))
        .on_prompt("also = 3", edit("a [b].py"));
    let (mut editor, picked) = two_folders(&world);
    editor.execute("moot.write", picked);
    answer(&editor, "Task", json!({"text": "Mark them"}));
    let (mut asked, mut edited) = (Vec::new(), Vec::new());
    for _ in 0..2 {
        asked.push(pick(&editor, "Change", &["apply"])["question"].to_string());
        edited.push(editor.accept_edit().to_string());
        editor.respond(&editor.wait_for("moot/save"), Value::Null);
        editor.wait_for_matching("moot/run", |it| it["state"] == "done");
    }
    asked.sort();
    assert!(
        asked[0].contains("In one: ") && asked[1].contains("In two: "),
        "{asked:?}"
    );
    let edited = edited.concat();
    assert!(
        edited.contains("two/same.py")
            && edited.contains("one/a%20%5Bb%5D.py")
            && !edited.contains("one/same")
    );
}

#[test]
fn a_double_click_starts_one_run() {
    let world = cart();
    let gate = world.gate();
    world
        .tool("ann")
        .always(Reply::from(reply(&[])).after(&gate));
    let mut editor = LspClient::start_with(&world, current_plugin());
    let click =
        json!({"command": "moot.analyzeSelection", "arguments": [{"uri": editor.uri("cart.py")}]});
    let clicks = [(); 2].map(|()| editor.send_request("workspace/executeCommand", click.clone()));
    let [first, second] = clicks.map(|id| editor.wait_for_response(id).unwrap());
    assert_eq!(first, second);
    gate.open();
    ends(&editor, &first["runId"], "done");
    assert_eq!(world.calls().len(), 1);
}

#[test]
fn started_without_arguments_as_zed_does_it_is_the_server() {
    let world = World::new();
    let body =
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}})
            .to_string();
    let bare = || world.moot([""; 0]);
    bare()
        .stdin(format!("Content-Length: {}\r\n\r\n{body}", body.len()))
        .run()
        .stdout_has("moot.challenge");
    bare().stdin("Hello").code(2).stderr_has("Usage");
    bare().code(2).stderr_has("Usage");
}

#[test]
fn a_new_document_of_the_same_name_inherits_nothing_but_a_reopened_one_does() {
    let world = cart();
    let claim = json!({"title": "Divides by zero", "file": "Untitled-1", "quote": "/ 0"});
    world.tool("ann").always(reply(&[claim]));
    let mut editor = LspClient::start_with(&world, current_plugin());
    let document = editor.open_uri(UNTITLED, SNIPPET);
    analyze(&mut editor, UNTITLED);
    for (text, runs) in [(SNIPPET, 1), ("other = 1 / 0\n", 0)] {
        editor.close(&document);
        editor.open_uri(UNTITLED, text);
        let listed = editor.request("moot/runs", json!({"uri": UNTITLED}));
        assert_eq!(column(&listed["runs"], "id").len(), runs);
    }
}

#[test]
fn from_an_untitled_document_a_finding_is_its_own_and_a_review_is_the_projects() {
    let world = cart();
    world.init_git();
    world.write("new.py", "rate = 1 / 0\n");
    let claim = |file| reply(&[json!({"title": "Divides by zero", "file": file, "quote": "/ 0"})]);
    let ann = world.tool("ann").on_prompt("share =", claim("Untitled-1"));
    ann.on_prompt("rate =", claim("new.py"));
    ann.on_step_and_prompt(
        "write",
        "share =",
        Reply::write("more.py", "x\n").then("Done."),
    );
    let mut editor = LspClient::start_with(&world, current_plugin());
    editor.open_uri(UNTITLED, SNIPPET);
    for (command, field) in [
        ("moot.analyzeSelection", "uri"),
        ("moot.review", "workspace"),
    ] {
        let started = run(&mut editor, command, json!({field: UNTITLED}));
        ends(&editor, &started, "done");
    }
    editor.execute(
        "moot.dismiss",
        json!({"finding": "F1", "workspace": UNTITLED}),
    );
    let left = world
        .moot(["findings", "--format", "json"])
        .success()
        .json();
    assert_eq!(column(&left, "file"), ["new.py"]);

    editor.execute(
        "moot.write",
        json!({"uri": UNTITLED, "task": "Add", "yes": true}),
    );
    editor.accept_edit();
    editor.respond(&editor.wait_for("moot/save"), Value::Null);
    editor.wait_for_matching("window/showMessage", |it| {
        it["message"]
            .as_str()
            .unwrap()
            .contains("the files made for it are in")
    });
}

#[test]
fn an_edit_skips_a_binary_file_that_is_alone_in_its_folder() {
    let world = World::new();
    world.tool("ann").always("Nothing to do.");
    let (mut editor, _) = two_folders(&world);
    let picked = ["one/logo.png", "two/same.py"].map(|it| editor.uri(it));
    let write = run(
        &mut editor,
        "moot.write",
        json!({"uris": picked, "task": "Look"}),
    );
    ends(&editor, &write, "done");
    let warning = editor.wait_for("window/showMessage")["params"]["message"].take();
    assert!(
        warning.as_str().unwrap().contains("Skipped: logo.png"),
        "{warning}"
    );
}

#[test]
fn without_a_folder_a_selection_in_a_file_is_sent_without_its_neighbours() {
    let world = cart();
    world.write("diary.txt", "The total of my private cart.\n");
    let ann = world.tool("ann").always(reply(&[]));
    let mut editor = LspClient::start_with(&world, without_a_folder());
    editor.open("cart.py");
    let argument = json!({"uri": editor.uri("cart.py"), "range": editor.range_of("cart.py", SKIP)});
    let analysis = run(&mut editor, "moot.analyzeSelection", argument);
    ends(&editor, &analysis, "done");
    let prompt = ann.calls().remove(0).prompt;
    assert!(
        prompt.contains(SKIP) && !prompt.contains("diary"),
        "{prompt}"
    );
}

#[test]
fn a_document_that_was_emptied_and_closed_leaves_nothing_to_the_next() {
    let world = cart();
    world.tool("ann").always(reply(&[]));
    let mut editor = LspClient::start_with(&world, current_plugin());
    let document = editor.open_uri(UNTITLED, SNIPPET);
    analyze(&mut editor, UNTITLED);
    editor.edit(&document, 0..SNIPPET.len(), "");
    editor.close(&document);
    editor.open_uri(UNTITLED, "");
    assert_eq!(
        editor.request("moot/runs", json!({"uri": UNTITLED})),
        json!({"runs": []})
    );
}

#[test]
fn an_edit_of_an_empty_untitled_document_does_not_have_it_saved() {
    let world = cart();
    world
        .tool("ann")
        .always(Reply::write("Untitled-1", SNIPPET).then("Done."));
    let mut editor = LspClient::start_with(&world, current_plugin());
    let document = editor.open_uri(UNTITLED, "");
    let write = run(
        &mut editor,
        "moot.write",
        json!({"uri": UNTITLED, "task": "Start", "yes": true}),
    );
    editor.accept_edit();
    let next = editor.wait_for_message("the end of the run", |it| {
        it["method"] == "moot/save"
            || (it["method"] == "moot/run" && it["params"]["message"].is_string())
    });
    assert_eq!(
        [&next["params"]["runId"], &next["params"]["state"]],
        [&write, &json!("done")]
    );
    assert_eq!(editor.text(&document), SNIPPET);
}

#[test]
fn a_change_to_a_document_that_was_saved_meanwhile_is_shown() {
    let world = cart();
    let gate = world.gate();
    let edit = Reply::shell("sed -i 's|/ 0|/ 2|' Untitled-1").then("Done.");
    world.tool("ann").always(edit.after(&gate));
    let mut editor = LspClient::start_with(&world, current_plugin());
    let document = editor.open_uri(UNTITLED, SNIPPET);
    let write = run(
        &mut editor,
        "moot.write",
        json!({"uri": UNTITLED, "task": "Halve", "yes": true}),
    );
    gate.wait_until_reached();
    editor.close(&document);
    editor.request("moot/findings", json!({}));
    gate.open();
    let shown = report(&editor);
    assert!(shown.contains("+share = total(items) / 2"), "{shown}");
    let message = ends(&editor, &write, "failed")["message"].to_string();
    assert!(
        message.contains("saved or closed") && !message.contains("moot apply"),
        "{message}"
    );
}

#[test]
fn a_pattern_typed_for_an_untitled_document_is_said_to_name_nothing() {
    let world = cart();
    world.tool("ann").always("Nothing to do.");
    let mut editor = LspClient::start_with(&world, current_plugin());
    editor.open_uri(UNTITLED, SNIPPET);
    run(&mut editor, "moot.write", json!({"uri": UNTITLED}));
    answer(&editor, "Task", json!({"text": "Do it like @cart.py"}));
    editor.wait_for_matching("window/showMessage", |it| {
        it["message"].to_string().contains("is sent alone")
    });
}

#[test]
fn old_scratch_workspaces_go_unless_a_tool_left_a_file_there() {
    let world = cart();
    world.tool("ann").always(reply(&[]));
    let folder = world.state().join("untitled");
    let make = r#"mkdir -p "$U" && cd "$U" && mkdir empty used new && touch used/made.py && touch -t 200001010000 empty used"#;
    world.shell(make).env("U", &folder).success();
    let mut editor = LspClient::start_with(&world, current_plugin());
    editor.open_uri(UNTITLED, SNIPPET);
    analyze(&mut editor, UNTITLED);
    assert_eq!(
        ["empty", "used", "new"].map(|it| folder.join(it).exists()),
        [false, true, true]
    );
}
