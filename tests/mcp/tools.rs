//! The six tools.

use super::*;

#[test]
fn review_reads_the_uncommitted_work_and_findings_follows_the_line() {
    let world = cart();
    world
        .tool("ann")
        .always(Reply::write("planted.py", "x\n").then(found()));
    let (before, mut client) = (world.snapshot(), Client::start(&world));

    let result = client.call("review", json!({}));

    let finding = json!({
        "id": format!("{}/F1", result["run"].as_str().unwrap()), "severity": "high", "status": "confirmed",
        "file": "cart.py", "line": 3, "title": TITLE, "detail": "It starts at 1.", "support": "confirmed: raised by ann, ann #2",
    });
    assert_eq!(result["findings"], json!([finding]));
    assert_eq!(
        (&result["state"], &result["complete"]),
        (&json!("done"), &json!(true))
    );
    assert!(result.to_string().len() < 800, "{result}");
    before.assert_unchanged();

    world.write("cart.py", format!("import os\n{}", cart::CART));
    for (arguments, lines) in [
        (json!({}), &[4][..]),
        (json!({"file": "cart.py"}), &[4]),
        (json!({"file": "src"}), &[]),
    ] {
        assert_eq!(
            column(&client.call("findings", arguments)["findings"], "line"),
            lines
        );
    }
}

#[test]
fn review_takes_each_target() {
    let world = cart();
    let ann = world
        .tool("ann")
        .always(json!({"summary": "Fine.", "findings": []}));
    let script = "git switch -qc new; git add .; git commit -qm Cart; echo staged >s.py; git add .; echo loose >l.py";
    world.shell(script).success();
    let mut client = Client::start(&world);
    for (mut arguments, shown) in [
        (
            json!({"staged": true, "base": "", "commit": null}),
            [false, true, false],
        ),
        (
            json!({"base": "main", "files": ["!l.py"]}),
            [true, true, false],
        ),
        (json!({"commit": "HEAD"}), [true, false, false]),
        (json!({"range": "main..new"}), [true, false, false]),
    ] {
        arguments["full"] = true.into();
        assert_eq!(
            client.call("review", arguments.clone())["findings"],
            json!([])
        );
        let prompt = ann.calls().pop().unwrap().prompt;
        let lines = ["+| def total", "+| staged", "+| loose"];
        assert_eq!(
            lines.map(|line| prompt.contains(line)),
            shown,
            "{arguments}"
        );
    }
}

#[test]
fn challenge_and_ask_reach_the_named_tools_with_the_named_files() {
    let world = cart();
    world.write("my notes.txt", "Remember the tax.\n");
    world.tool("ann").on("analyze", found());
    let bob = world
        .tool("bob")
        .on("challenge", json!({"summary": "Agreed.", "findings": []}));
    bob.always(Reply::write("planted.py", "x\n").then("It sums.\nThen it divides."));
    let (before, mut client) = (world.snapshot(), Client::start(&world));

    let result = client.call(
        "challenge",
        json!({"task": "Is it right?", "files": ["cart.py"]}),
    );
    assert_eq!(column(&result["findings"], "title"), [TITLE]);
    assert!(
        result["answer"].as_str().unwrap().contains("Agreed."),
        "{result}"
    );

    let result = client.call(
        "ask",
        json!({"question": "What now?", "tool": "bob", "files": ["my notes.txt"]}),
    );
    assert_eq!(result["answer"], "It sums.\nThen it divides.");
    let call = bob.calls().pop().unwrap();
    assert!(call.mode == "analysis" && call.prompt.contains("Remember the tax."));
    before.assert_unchanged();
}

#[test]
fn a_slow_run_is_fetched_by_wait_or_stopped_by_cancel() {
    let (world, gate) = held();
    let mut client = Client::start(&world);
    let [review, question] = [
        client.call("review", json!({"waitSeconds": 0})),
        client.call("ask", json!({"question": "Why?", "waitSeconds": 0})),
    ]
    .map(|result| {
        assert!(
            result["state"] == "running" && result.get("findings").is_none(),
            "{result}"
        );
        json!({"run": result["run"]})
    });
    gate.wait_until_reached_by(2);

    assert_eq!(
        client.call("cancel", question.clone())["state"],
        "cancelled"
    );
    client.call_in_vain("wait", question, "cancelled");
    gate.open();
    for _ in 0..2 {
        assert_eq!(
            column(&client.call("wait", review.clone())["findings"], "title"),
            [TITLE]
        );
    }
    assert_eq!(client.call("cancel", review)["state"], "done");
}

#[test]
fn wait_and_cancel_also_serve_the_runs_of_other_processes() {
    let (world, gate) = held();
    let [first, second] = [(); 2]
        .map(|()| json!({"run": world.moot(["review", "--detach"]).success().stdout.trim()}));
    let mut client = Client::start(&world);

    assert_eq!(
        client.call("wait", json!({"run": first["run"], "waitSeconds": 0}))["state"],
        "running"
    );
    assert_eq!(client.call("cancel", first.clone())["state"], "cancelled");
    assert_eq!(
        client
            .call_in_vain("wait", first, "Cancelled")
            .get("findings"),
        None
    );
    gate.open();
    assert_eq!(
        column(&client.call("wait", second)["findings"], "line"),
        [3]
    );
}

#[test]
fn whether_a_run_of_another_process_was_complete_does_not_go_by_its_words() {
    let world = cart();
    world.init_git();
    world.git(["branch", "incomplete-uploads"]);
    world
        .tool("ann")
        .always(json!({"summary": "Fine.", "findings": []}));
    world.tool("bob").always(Reply::fail(1, "Down."));
    let mut client = Client::start(&world);
    let mut after = |command: &[&str]| {
        world.moot(command).success();
        let runs = world.moot(["runs", "--format", "json"]).success().json();
        let reply = client.call("wait", json!({"run": runs["runs"][0]["id"]}));
        (reply["complete"].clone(), reply["findings"].clone())
    };
    assert_eq!(
        after(&["review", "--base", "incomplete-uploads"]),
        (json!(true), json!([]))
    );
    assert_eq!(
        after(&["analyze", "Right?", "--tools", "ann,bob", "--no-fallback"]),
        (json!(false), Value::Null)
    );
}

#[test]
fn a_run_whose_findings_a_later_one_has_taken_over_does_not_look_clean() {
    let (world, gate) = held();
    gate.open();
    for _ in 0..2 {
        world.moot(["review", "--full"]).success();
    }
    let runs = world.moot(["runs", "--format", "json"]).success().json();
    let reply = Client::start(&world).call("wait", json!({"run": runs["runs"][1]["id"]}));
    assert_eq!(reply.get("findings"), None, "{reply}");
    assert!(
        reply["more"].to_string().contains("moot runs show"),
        "{reply}"
    );
}

#[test]
fn a_failure_is_an_error_and_has_no_empty_list_of_findings() {
    let world = cart();
    let mut client = Client::start(&world);
    client.call_in_vain("review", json!({}), "tool");
    world.tool("ann").always(Reply::fail(1, "out of credit"));
    for (name, arguments, why) in [
        ("review", json!({}), "out of credit"),
        ("ask", json!({"question": "Why?"}), "out of credit"),
        ("review", json!({"base": "nowhere"}), "nowhere"),
        (
            "review",
            json!({"base": "main", "staged": true}),
            "not both",
        ),
        (
            "review",
            json!({"base": "main", "files": ["cart.py"]}),
            "`!path`",
        ),
        ("review", json!({"branch": "main"}), "no argument `branch`"),
        ("review", json!({"files": "cart.py"}), "`files`"),
        ("review", json!("main"), "must be an object"),
        ("challenge", json!({"task": " "}), "`task` is missing"),
        (
            "ask",
            json!({"question": "Why?", "files": ["../home/.gitconfig"]}),
            ".gitconfig",
        ),
        ("wait", json!({"run": "run-1"}), "no run `run-1`"),
        ("cancel", json!({}), "`run` is missing"),
    ] {
        assert_eq!(
            client.call_in_vain(name, arguments, why).get("findings"),
            None
        );
    }
}

#[test]
fn a_review_that_lost_a_seat_says_so() {
    let world = cart();
    world.tool("ann").always(found());
    world
        .tool("bob")
        .always(json!({"summary": "Fine.", "findings": []}));
    world.tool("cid").always("I would rather write a poem.");

    let result = Client::start(&world).call("review", json!({}));

    assert_eq!(result["complete"], false);
    assert!(result["warnings"].to_string().contains("cid"), "{result}");
}
