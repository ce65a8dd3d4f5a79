//! Resume, repeat, follow-up, and `quick` with no terminal.

use super::*;

#[test]
fn a_killed_run_resumes_without_repeating_finished_calls() {
    let world = cart();
    let gate = world.gate();
    world
        .tool("ann")
        .on("propose", reply("P.", &[finding("high", "Skips", SKIP)]))
        .on("defend", reply("D.", &[]));
    world
        .tool("bob")
        .always(Reply::from(judging(reply("C.", &[]), "F1 uphold")).after(&gate));
    let run = analyze(&world, "debate").spawn();
    gate.wait_until_reached();
    world
        .moot(["resume"])
        .code(2)
        .stderr_has("no run to resume");
    run.signal(Signal::KILL);
    run.wait();
    world.assert_no_process_left();
    gate.open();
    assert_eq!(
        column(&report(world.moot(["resume"]))["findings"], "status"),
        ["confirmed"]
    );
    let steps: Vec<_> = world.calls().into_iter().map(|call| call.step).collect();
    assert_eq!(steps, ["propose", "challenge", "challenge", "defend"]);
    world
        .moot(["resume"])
        .code(2)
        .stderr_has("no run to resume");
    world
        .moot(["resume", "run-0"])
        .code(2)
        .stderr_has("no run `run-0`");
}

#[test]
fn repeat_runs_the_last_request_on_the_present_text() {
    let world = cart();
    let ann = world.tool("ann").always(reply("Fine.", &[]));
    world
        .moot(["repeat"])
        .code(2)
        .stderr_has("nothing to repeat");
    analyze(&world, "debate").success();
    world.write("cart.py", "rewritten = True\n");
    assert_eq!(report(world.moot(["repeat"]))["mode"], "debate");
    assert!(ann.calls()[3].prompt.contains("rewritten = True"));
}

#[test]
fn a_follow_up_continues_the_conversations_of_the_last_run() {
    let world = cart();
    let seats = ["ann", "bob"].map(|name| {
        world
            .tool(name)
            .on("analyze", reply(&format!("View of {name}."), &[]))
            .on("follow-up", "Because.")
    });
    world
        .moot(["follow-up", "Why?"])
        .code(2)
        .stderr_has("no run to follow up");
    analyze(&world, "parallel").success();
    world
        .moot(["follow-up", "Why?", "--tool", "ann"])
        .success()
        .stdout_has("Because.");
    let prompt = &seats[0].calls()[1].prompt;
    assert!(
        prompt.contains("View of ann.")
            && prompt.contains("View of bob.")
            && prompt.contains("Why?")
    );
}

#[test]
fn quick_under_yes_executes_a_change_and_only_answers_a_question() {
    let world = cart();
    world
        .tool("ann")
        .on("analyze", reply("Start at zero.", &[]))
        .on("execute", Reply::write("cart.py", "fixed\n").then("Done."));
    let before = world.snapshot();
    world
        .moot(["quick", "Explain how the total is worked out", "-y"])
        .success()
        .stdout_has("Start at zero.");
    before.assert_unchanged();
    world
        .moot(["quick", "Fix the total of the cart", "-y"])
        .success();
    assert_eq!(
        (world.read("cart.py").as_str(), before.changes().len()),
        ("fixed\n", 1)
    );
}

#[test]
fn a_project_adds_agents_and_one_that_only_reads_leaves_the_writing_to_a_tool() {
    let world = cart();
    world.write(".claude/agents/a.md", "\u{feff}---\r\nname: auditor\r\ndescription: Use when: money\r\ntools: Read, Grep\r\n---\r\nYou audit sums.\r\n");
    world.write(
        ".moot/agents/mason.md",
        "---\ndescription: Builds\n---\nYou lay bricks.\n",
    );
    let server = ModelServer::for_endpoint([Step::text(reply("Fine.", &[]))]);
    world.config(json!({"tools": {"api": server.endpoint_config("openai")}}));
    let ann = world
        .tool("ann")
        .always(Reply::shell("echo x >>cart.py").then("Done."));
    let quick = |agent| {
        world.moot([
            "quick",
            "Fix the total in @cart.py",
            "-y",
            "--tools",
            "api",
            "--agent",
            agent,
        ])
    };
    quick("auditor").success();
    assert!(
        server.last_request().text().contains("You audit sums.")
            && !ann.calls()[0].prompt.contains("You audit")
    );
    quick("mason").success();
    assert!(ann.calls()[1].prompt.contains("You lay bricks."));
    quick("nobody")
        .code(2)
        .stderr_has("code-developer, test-fix-agent, universal-executor, Explore")
        .stderr_has("mason");
}

#[test]
fn a_resume_does_not_replay_a_verdict_on_a_finding_that_has_taken_its_number() {
    let world = cart();
    let gate = world.gate();
    world.config(json!({"fallback": "off"}));
    let silent = || reply("", &[]);
    world
        .tool("ann")
        .on("analyze", Reply::fail(1, "down"))
        .on(
            "analyze",
            reply("", &[finding("high", "Divides by zero", DIVIDE)]),
        )
        .always(silent());
    world
        .tool("bob")
        .on("analyze", reply("", &[finding("high", "Skips", SKIP)]))
        .on("defend", Reply::from(silent()).after(&gate))
        .always(silent());
    world
        .tool("cat")
        .on("examine", judging(silent(), "F1 refute"))
        .on("examine", silent())
        .always(silent());
    let run = analyze(&world, "panel").spawn();
    gate.wait_until_reached();
    run.signal(Signal::INT);
    run.wait().code(130);
    gate.open();
    let findings = report(world.moot(["resume"]))["findings"].take();
    assert_eq!(column(&findings, "title"), ["Divides by zero", "Skips"]);
    assert_eq!(findings[0]["status"], "unexamined");
}

#[test]
fn a_resume_asks_again_for_a_reply_that_could_not_be_read() {
    let world = cart();
    world
        .tool("ann")
        .on("analyze", "Hm.")
        .on("restate", "Hm.")
        .on("analyze", reply("Fine.", &[]));
    analyze(&world, "parallel").code(1);
    world.moot(["resume"]).success().stdout_has("No findings");
}

#[test]
fn quick_under_yes_changes_nothing_for_a_question_about_a_failure() {
    let world = cart();
    world.tool("ann").always(reply("It starts at one.", &[]));
    for task in [
        "Why does the build of the cart test fail",
        "The cart total looks wrong, no?",
    ] {
        world
            .moot(["quick", task, "-y"])
            .success()
            .stderr_has("reading only");
    }
    assert_eq!(world.call_order(), ["ann analyze"; 2]);
}

#[test]
fn the_list_names_a_finding_so_that_a_command_finds_the_same_one() {
    let world = cart();
    world.write("other.py", "x = 1 / 0\n");
    let other = json!({"title": "Zero", "file": "other.py", "quote": "1 / 0"});
    world
        .tool("ann")
        .always(reply("", &[finding("high", "Skips", SKIP)]))
        .always(reply("", &[other]));
    let first = report(analyze(&world, "parallel"))["findings"][0]["key"].take();
    analyze(&world, "parallel").success();
    world.write("other.py", "x = 1\n");
    world
        .moot(["findings"])
        .success()
        .stdout_has(&format!("[{}]", first.as_str().unwrap()));
}

#[test]
fn a_follow_up_that_is_cut_off_fails() {
    let world = cart();
    let server =
        ModelServer::for_endpoint([Step::text(reply("Fine.", &[])), Step::cut_off("Half")]);
    world.config(json!({"tools": {"api": server.endpoint_config("openai")}}));
    analyze(&world, "parallel")
        .args(["--tools", "api"])
        .success();
    world
        .moot(["follow-up", "Why?"])
        .code(1)
        .stdout_has("Half")
        .stderr_has("cut off");
}

#[test]
fn a_run_of_another_workspace_is_said_to_be_there() {
    let world = World::new();
    world.tool("ann").always(reply("Fine.", &[]));
    world.write("one/a.py", "a = 1\n");
    world.write("two/b.py", "b = 2\n");
    let report = report(world.moot(["challenge", "Right?", "--cd", "one"]));
    world
        .moot([
            "runs",
            "show",
            report["run"].as_str().unwrap(),
            "--cd",
            "two",
        ])
        .code(2)
        .stderr_has(&format!("show it in {}", world.path("one").display()));
}

#[test]
fn a_wrong_log_filter_is_named() {
    World::new()
        .moot(["runs"])
        .env("MOOT_LOG", "moot=dbug")
        .success()
        .stderr_has("MOOT_LOG is ignored");
}
