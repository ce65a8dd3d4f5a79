//! A large change: its shards, their cap, the estimate, and who is sent what.

use super::*;

fn source(number: usize) -> String {
    let body: String = (0..70)
        .map(|line| format!("    value = value + {number} * {line}\n"))
        .collect();
    format!("def step_{number}(value):\n{body}    return marker_{number}(value)\n")
}

/// 120 new files of 2 KB.
fn large() -> World {
    let world = World::with_git();
    (0..120).for_each(|number| _ = world.write(format!("src/f{number:03}.py"), source(number)));
    world
}

fn raising(number: usize) -> Value {
    let (file, quote) = (
        format!("src/f{number:03}.py"),
        format!("marker_{number}(value)"),
    );
    reply(
        "Bad.",
        &[
            json!({"severity": "high", "title": format!("Fault {number}"), "file": file, "quote": quote}),
        ],
    )
}

fn states(report: &Value, state: &str) -> usize {
    column(&report["coverage"], "state")
        .iter()
        .filter(|it| *it == state)
        .count()
}

#[test]
fn every_file_is_seen_by_shards_that_run_at_once_and_end_in_one_list() {
    let world = large();
    let gate = world.gate();
    let ann = world
        .tool("ann")
        .always(Reply::from(reply("Fine.", &[])).after(&gate));
    [3, 117].iter().for_each(|&n| {
        _ = ann.on_prompt(
            &format!("return marker_{n}("),
            Reply::from(raising(n)).after(&gate),
        )
    });
    let estimate = report(world.moot(["review", "--tools", "ann", "--dry-run", "--verbose"]));
    assert!(ann.calls().is_empty());

    let run = world
        .moot(["review", "--tools", "ann", "--format", "json"])
        .spawn();
    gate.wait_until_reached_by(3);
    gate.open();
    let result = run.wait().success().json();
    assert_eq!(
        (states(&result, "reviewed"), &result["complete"]),
        (120, &json!(true))
    );
    assert_eq!(column(&result["findings"], "id"), ["F1", "F2"]);
    world
        .moot(["findings"])
        .success()
        .stdout_has("Fault 3")
        .stdout_has("Fault 117");
    let mut sent: Vec<_> = ann.calls().into_iter().map(|call| call.prompt).collect();
    for number in 0..120 {
        assert_eq!(
            sent.iter()
                .filter(|prompt| prompt.contains(&format!("return marker_{number}(")))
                .count(),
            1
        );
    }
    let shards = estimate["shards"].as_array().unwrap();
    let mut foreseen: Vec<_> = shards
        .iter()
        .map(|shard| shard["prompts"][0]["text"].as_str().unwrap())
        .collect();
    foreseen.sort();
    sent.sort();
    assert_eq!(
        (&estimate["calls"], foreseen),
        (
            &json!(sent.len()),
            Vec::from_iter(sent.iter().map(String::as_str))
        )
    );
}

#[test]
fn what_is_past_the_cap_is_missed_and_the_next_review_goes_on() {
    let world = large();
    world.config(json!({"limits": {"reviewCalls": 5}}));
    let ann = world.tool("ann").always(reply("Fine.", &[]));
    let gate = |tools| {
        world.moot([
            "review",
            "--tools",
            tools,
            "--fail-on",
            "high",
            "--format",
            "json",
        ])
    };
    gate("ann,ann")
        .code(2)
        .stderr_has("`limits.reviewCalls` is 5");
    let first = gate("ann")
        .code(1)
        .stderr_has("limits.reviewCalls")
        .lacks("No findings")
        .json();
    assert_eq!((ann.calls().len(), &first["complete"]), (5, &json!(false)));
    let second = gate("ann").success().json();
    assert_eq!(states(&second, "reviewed"), states(&first, "missed"));
}

#[test]
fn a_failed_shard_is_missed_and_a_resume_calls_only_that() {
    let world = large();
    let ann = world.tool("ann").always(reply("Fine.", &[]));
    ann.on_prompt("return marker_60(", Reply::fail(1, "Down."))
        .on_prompt("return marker_60(", raising(60));
    let failed = world
        .moot(["review", "--tools", "ann", "--format", "json"])
        .code(1)
        .json();
    assert!(
        (1..40).contains(&states(&failed, "missed")),
        "{}",
        failed["summary"]
    );
    let calls = ann.calls().len();
    let resumed = report(world.moot(["resume"]));
    assert_eq!(
        (states(&resumed, "reviewed"), ann.calls().len()),
        (120, calls + 1)
    );
    assert_eq!(column(&resumed["findings"], "title"), ["Fault 60"]);
}

#[test]
fn finders_differ_only_in_their_lens_and_examiners_get_only_what_they_judge() {
    let world = World::with_git();
    (0..10).for_each(|number| _ = world.write(format!("src/f{number:03}.py"), source(number)));
    let ann = world
        .tool("ann")
        .on("analyze", raising(3))
        .on("defend", judging(reply("D.", &[]), "F1 uphold"));
    let bob = world
        .tool("bob")
        .on("analyze", reply("Fine.", &[]))
        .on("examine", judging(reply("E.", &[]), "F1 refute"));
    let gate = |status| world.moot(["review", "--fail-on", "high", "--min-status", status]);
    gate("disputed").code(3);
    gate("confirmed").success().stdout_has("Fault 3");

    let (anns, bobs) = (ann.calls(), bob.calls());
    let [first, second] =
        [&anns, &bobs].map(|calls| calls[0].prompt.split_once("## Your lens").unwrap());
    assert!(first.0 == second.0 && first.1 != second.1);
    for judge in [&anns[1].prompt, &bobs[1].prompt] {
        assert!(
            judge.contains("def step_3(") && !judge.contains("def step_4("),
            "{judge}"
        );
    }
}

#[test]
fn a_dry_run_prints_its_figures_and_leaves_nothing_to_remember() {
    let world = cart();
    world.write("package-lock.json", "{}\n");
    let ann = world.tool("ann").always(reply("Fine.", &[]));
    let dry = world
        .moot(["review", "--dry-run"])
        .success()
        .lacks("PURPOSE");
    dry.stdout_has("Shard 1: 1 file")
        .stdout_has("Skipped: package-lock.json")
        .stdout_has("2 calls, and up to 6");
    world
        .moot(["review", "--dry-run", "--verbose"])
        .success()
        .stdout_has(SKIP);
    world
        .moot(["review", "@cart.py", "--dry-run", "--tools", "ann"])
        .success()
        .stdout_has("1 shard · 1 call · about");
    assert_eq!(
        (
            report(world.moot(["runs"]))["runs"].take(),
            ann.calls().len()
        ),
        (json!([]), 0)
    );
    assert_eq!(states(&report(world.moot(["review"])), "reviewed"), 1);
    world
        .moot(["review", "--dry-run"])
        .success()
        .stdout_has("0 shards · 0 calls");
}

#[test]
fn an_editor_is_asked_before_a_large_review_unless_it_says_yes() {
    let world = large();
    let ann = world.tool("ann").always(reply("Fine.", &[]));
    let mut editor = LspClient::start_with(&world, LspOptions::plugin());
    let ends = |editor: &LspClient, run: Value, state: &str| {
        editor.wait_for_matching("moot/run", |it| {
            it["runId"] == run["runId"] && it["state"] == state
        })["params"]
            .take()
    };
    let run = editor.execute("moot.review", json!({"dryRun": true}));
    assert!(
        world
            .read(uri_path(
                ends(&editor, run, "done")["report"].as_str().unwrap()
            ))
            .contains("src/f119.py")
    );

    let run = editor.execute("moot.review", json!({}));
    let question = editor.wait_for("moot/ask");
    let words = question["params"]["question"].as_str().unwrap();
    assert!(
        words.starts_with("120 files in ") && words.contains(" calls") && words.contains(" tokens"),
        "{words}"
    );
    editor.respond(&question, json!({"ids": ["cancel"]}));
    ends(&editor, run, "cancelled");
    assert!(ann.calls().is_empty());
    let run = editor.execute("moot.review", json!({"yes": true}));
    assert_eq!(ends(&editor, run, "done")["message"], "No findings");
}

#[test]
fn a_selection_gets_the_rules_and_its_callers() {
    let world = cart();
    world.write("REVIEW.md", "Money is never a float.\n");
    world.write(
        "shop.py",
        "def bill(order):\n    return total(order.items)\n",
    );
    let ann = world.tool("ann").always(reply("Fine.", &[]));
    let mut editor = LspClient::start_with(&world, LspOptions::plugin());
    editor.open("cart.py");
    let argument =
        json!({"uri": editor.uri("cart.py"), "range": editor.range_of("cart.py", DIVIDE)});
    editor.execute("moot.challenge", argument);
    editor.wait_for_matching("moot/run", |params| params["state"] == "done");
    let has_both = |call: &Call| {
        call.prompt.contains("never a float") && call.prompt.contains("total(order.items)")
    };
    assert_eq!(ann.calls().iter().filter(|call| has_both(call)).count(), 2);
}

#[test]
fn a_quote_that_takes_the_gutter_along_is_still_placed() {
    let world = cart();
    let quote = "2+|     sum = 0\n -|     gone()\n3 |     for i in";
    world
        .tool("ann")
        .always(reply("Bad.", &[finding("high", "Skips", quote)]));
    let report = report(world.moot(["review", "--tools", "ann"]));
    assert_eq!(report["findings"][0]["quote"], "sum = 0\n    for i in");
}

#[test]
fn a_staged_move_with_a_later_edit_is_a_rename() {
    let world = World::with_git();
    world.write("old.py", source(1) + &source(2));
    world.commit("Start");
    world.git(["mv", "old.py", "new.py"]);
    world.write(
        "new.py",
        source(1) + &source(2).replace("marker_2", "edited"),
    );
    let ann = world.tool("ann").always(reply("Fine.", &[]));
    assert_eq!(
        report(world.moot(["review", "--tools", "ann"]))["notes"],
        json!([])
    );
    let prompt = &ann.calls()[0].prompt;
    assert!(
        prompt.contains("new.py (was old.py)") && !prompt.contains("def step_1"),
        "{prompt}"
    );
}

#[test]
fn each_shard_that_fails_has_its_reason_in_the_result() {
    let world = large();
    world
        .tool("ann")
        .on_prompt("return marker_3(", Reply::fail(1, "The disk is full."))
        .on_prompt("return marker_117(", Reply::fail(1, "The moon is wrong."))
        .always(reply("Fine.", &[]));
    let review = world.moot(["review", "--tools", "ann", "--format", "json"]);
    let warnings = review.code(1).json()["warnings"].to_string();
    for reason in ["The disk is full.", "The moon is wrong."] {
        assert_eq!(warnings.matches(reason).count(), 1, "{warnings}");
    }
}
