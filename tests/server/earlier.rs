//! Earlier runs, changes and findings: what is listed, and what a choice from a list does.

use super::*;

fn labels(question: &Value) -> Vec<Value> {
    column(&question["options"], "label")
}

fn land(editor: &mut LspClient) {
    editor.accept_edit();
    let save = editor.wait_for("moot/save");
    for uri in save["params"]["uris"].as_array().unwrap() {
        editor.save(uri_path(uri.as_str().unwrap()));
    }
    editor.respond(&save, Value::Null);
}

#[test]
fn a_terminals_run_is_announced_with_its_transcript_and_report() {
    let world = cart();
    world.tool("ann").always(reply(&[finding(
        "Skips <b>one</b>",
        "range(1,",
        "range(0,",
    )]));
    world.tool("bob").always(Reply::fail(1, "out of credit"));
    world.config(json!({"fallback": "off"}));
    let mut editor = LspClient::start_with(&world, current_plugin());
    // Its diagnostics show that the server watches by now.
    editor.open("cart.py");
    world.moot(["challenge", "Is it right?"]).run();
    squiggles(&editor, &["range(1,"]);
    world
        .moot(["analyze", "And now?", "--tools", "ann"])
        .success();
    editor.wait_for("moot/runsChanged");

    let runs = editor.request("moot/runs", json!({"all": true}))["runs"].take();
    assert_eq!(
        column(&runs, "title"),
        ["Analyze: And now?", "Challenge: Is it right?"]
    );
    let transcript = editor.request("moot/transcript", json!({"runId": runs[1]["id"]}));
    assert_eq!(column(&transcript["steps"], "state"), ["done", "failed"]);
    assert!(
        transcript["steps"][1]["activity"]
            .as_str()
            .unwrap()
            .contains("out of credit")
    );
    let words = transcript["output"][0]["text"].as_str().unwrap();
    assert!(
        words.starts_with("My view.") && words.contains("Skips") && !words.contains(" <b>"),
        "{words}"
    );
    assert!(
        editor
            .try_request("moot/transcript", json!({"runId": "run-0"}))
            .is_err()
    );
}

#[test]
fn resume_means_the_failed_run_and_not_one_that_was_escaped() {
    let world = cart();
    world.config(json!({"fallback": "off"}));
    let failure = Reply::fail(1, "out of credit");
    world
        .tool("ann")
        .always(failure.clone())
        .always(failure)
        .always(reply(&[]));
    let mut editor = LspClient::start_with(&world, current_plugin());
    let failed = start(&mut editor, "moot.analyzeSelection", json!({"yes": true}));
    let ended = ends(&editor, &failed, "failed");
    assert_eq!(
        ended["action"],
        json!({"title": "Resume", "command": "moot.resume", "arguments": [{"runId": failed}]})
    );
    let escaped = start(&mut editor, "moot.write", json!({}));
    answer(&editor, "Task", Value::Null);
    ends(&editor, &escaped, "cancelled");
    assert_eq!(
        column(
            &editor.request("moot/runs", json!({"all": true}))["runs"],
            "id"
        ),
        std::slice::from_ref(&failed)
    );

    let bare = run(&mut editor, "moot.resume", json!({}));
    assert_eq!(ends(&editor, &bare, "failed")["resumed"], failed);
    let chosen = run(&mut editor, "moot.resume", json!({"choose": true}));
    let question = pick_first(&editor, "Resume");
    assert_eq!(labels(&question), ["Analyze: cart.py"]);
    assert!(
        question["options"][0]["description"]
            .as_str()
            .unwrap()
            .contains("out of credit")
    );
    ends(&editor, &chosen, "done");
}

#[test]
fn a_second_undo_says_what_it_would_take_back_and_asks() {
    let world = cart();
    let ann = world.tool("ann");
    for name in ["old", "new"] {
        ann.on_prompt(
            &format!("Add {name}"),
            Reply::write(&format!("{name}.txt"), "Text.\n").then("Done."),
        );
    }
    let mut editor = LspClient::start_with(&world, current_plugin());
    for name in ["old", "new"] {
        world.commit("So far");
        let write = run(
            &mut editor,
            "moot.write",
            json!({"task": format!("Add {name}"), "yes": true}),
        );
        land(&mut editor);
        ends(&editor, &write, "done");
    }
    let first = run(&mut editor, "moot.undo", json!({}));
    editor.accept_edit();
    ends(&editor, &first, "done");

    let second = run(&mut editor, "moot.undo", json!({}));
    let question = answer(&editor, "Undo", Value::Null);
    assert_eq!(labels(&question), ["Write: Add old · Done."]);
    assert!(
        question["options"][0]["description"]
            .as_str()
            .unwrap()
            .starts_with("old.txt (new, +1) · committed")
    );
    ends(&editor, &second, "cancelled");
    assert!(world.exists("old.txt") && !world.exists("new.txt"));

    let apply = run(&mut editor, "moot.apply", json!({"choose": true}));
    assert_eq!(
        labels(&pick_first(&editor, "Kept changes")),
        ["Write: Add new · Done."]
    );
    pick(&editor, "Change", &["discard"]);
    ends(&editor, &apply, "done");
}

#[test]
fn an_editors_undo_in_one_file_is_told_what_is_left() {
    let world = cart();
    let change = Reply::shell("sed -i 's/range(1,/range(0,/' cart.py")
        .then(Reply::write("test_cart.py", "assert 1\n"));
    world.tool("ann").always(change.then("Done."));
    let mut editor = LspClient::start_with(&world, current_plugin());
    editor.open("cart.py");
    let write = start(
        &mut editor,
        "moot.write",
        json!({"task": "Mend it", "yes": true}),
    );
    land(&mut editor);
    ends(&editor, &write, "done");

    editor.replace("cart.py", "range(0,", "range(1,");
    editor.wait_for_matching("window/showMessage", |it| {
        it["message"]
            .as_str()
            .unwrap()
            .contains("still in test_cart.py")
    });
    let undo = run(&mut editor, "moot.undo", json!({}));
    editor.accept_edit();
    ends(&editor, &undo, "done");
    assert!(!world.exists("test_cart.py") && editor.text("cart.py").contains("range(1,"));
}

#[test]
fn findings_are_walked_dismissed_with_a_reason_restored_and_fixed_together() {
    let world = cart();
    let claims = [
        finding("Skips one", "range(1,", ""),
        finding("Divides by zero", "sum / len(items)", ""),
    ];
    let mut editor = analyzed(&world, current_plugin(), &claims);
    world
        .tool("bob")
        .always(Reply::shell("sed -i 's/range(1,/range(0,/' cart.py").then("Done."));
    let mut next = |line: u32, backwards: bool| {
        let from = json!({"uri": editor.uri("cart.py"), "position": {"line": line, "character": 0}, "backwards": backwards});
        editor.request("moot/nextFinding", from)["id"].take()
    };
    assert_eq!(
        [
            next(0, false),
            next(3, false),
            next(9, false),
            next(3, true),
            next(0, true)
        ],
        ["F1", "F2", "F1", "F1", "F2"]
    );

    let dismissal = run(
        &mut editor,
        "moot.dismissWithReason",
        json!({"finding": "F2"}),
    );
    answer(&editor, "Reason", json!({"text": "Never empty"}));
    let ended = ends(&editor, &dismissal, "done");
    squiggles(&editor, &["range(1,"]);
    editor.execute(
        ended["action"]["command"].as_str().unwrap(),
        ended["action"]["arguments"][0].clone(),
    );
    squiggles(&editor, &["range(1,", "sum / len(items)"]);
    editor.execute(
        "moot.dismiss",
        json!({"findings": ["F2"], "reason": "Never empty"}),
    );
    let restoring = run(&mut editor, "moot.restore", json!({}));
    let question = pick_first(&editor, "Restore");
    assert_eq!(
        question["options"][0]["description"],
        "high · cart.py:5 · Never empty"
    );
    assert_eq!(ends(&editor, &restoring, "done")["transient"], true);

    let fix = run(&mut editor, "moot.fixFinding", json!({"tools": ["bob"]}));
    assert_eq!(
        labels(&pick_first(&editor, "Findings")),
        ["F1 Skips one", "F2 Divides by zero"]
    );
    pick(&editor, "Change", &["apply"]);
    land(&mut editor);
    ends(&editor, &fix, "done");
    let listed = editor.request("moot/findings", json!({"fixed": true}));
    assert_eq!(
        (column(&listed, "id"), &listed[1]["state"]),
        (vec![json!("F2"), json!("F1")], &json!("fixed"))
    );
    assert_eq!(
        column(&editor.request("moot/findings", json!({})), "id"),
        ["F2"]
    );
}

#[test]
fn undo_asks_about_a_change_that_was_committed_with_more_work() {
    let world = cart();
    world.init_git();
    world
        .tool("ann")
        .always(Reply::shell("echo '# theirs' >>cart.py").then("Done."));
    world
        .moot(["cli", "--mode", "write", "-p", "Add"])
        .success();
    world.shell("echo '# mine' >>cart.py").success();
    world.commit("Both");
    let mut editor = LspClient::start_with(&world, current_plugin());
    run(&mut editor, "moot.undo", json!({}));
    let question = answer(&editor, "Undo", Value::Null);
    assert!(
        question["options"][0]["description"]
            .as_str()
            .unwrap()
            .contains("committed")
    );
}

#[test]
fn undo_asks_about_any_kind_of_committed_change_and_about_no_other() {
    for change in [
        "sed -i '2s/^ */  /' cart.py",
        "sed -i 2p cart.py",
        "sed -i '2{h;d};3G' cart.py",
        "sed -i 2G cart.py",
        "rm cart.py",
    ] {
        for is_committed in [true, false] {
            let world = cart();
            world.init_git();
            world.tool("ann").always(Reply::shell(change).then("Done."));
            world
                .moot(["cli", "--mode", "write", "-p", "Do it"])
                .success();
            if is_committed {
                world.commit("It");
            }
            let mut editor = LspClient::start_with(&world, current_plugin());
            run(&mut editor, "moot.undo", json!({"choose": true}));
            let about =
                answer(&editor, "Undo", Value::Null)["options"][0]["description"].to_string();
            assert_eq!(
                about.contains("committed"),
                is_committed,
                "{change}: {about}"
            );
        }
    }
}

#[test]
fn kept_changes_differ_by_their_instruction_and_their_revision() {
    let world = cart();
    let edit = Reply::shell("echo '# more' >>cart.py").then("Done.");
    world.tool("ann").always(edit);
    let mut editor = LspClient::start_with(&world, current_plugin());
    let write = start(&mut editor, "moot.write", json!({"task": "Comment it"}));
    pick(&editor, "Change", &["revise"]);
    answer(&editor, "Revise", json!({"text": "Say more"}));
    pick(&editor, "Change", &["discard"]);
    ends(&editor, &write, "done");
    run(&mut editor, "moot.apply", json!({"choose": true}));
    let first = "Write: cart.py · Comment it · Done.";
    assert_eq!(
        labels(&answer(&editor, "Kept changes", Value::Null)),
        [&format!("Revised: Say more · {first}"), first]
    );
}

#[test]
fn an_older_commit_does_not_make_a_change_committed() {
    for (before, change) in [
        (
            "sed -i 2d cart.py",
            "git show HEAD:cart.py | sed -n 2p >>cart.py",
        ),
        (
            "git rm -q --cached cart.py; git commit -qm Untrack",
            "rm cart.py",
        ),
    ] {
        let world = cart();
        world.init_git();
        world
            .shell(&format!("{before}; touch -t 200101011200 .git/logs/HEAD"))
            .success();
        world.tool("ann").always(Reply::shell(change).then("Done."));
        world
            .moot(["cli", "--mode", "write", "-p", "Do it"])
            .success();
        let mut editor = LspClient::start_with(&world, current_plugin());
        run(&mut editor, "moot.undo", json!({"choose": true}));
        let about = answer(&editor, "Undo", Value::Null)["options"][0]["description"].to_string();
        assert!(!about.contains("committed"), "{before}: {about}");
    }
}
