use std::path::Path;

use super::*;

/// A history with so many bugs, whose cases are in `../cases.json`.
fn with_cases(bugs: usize) -> World {
    let world = World::with_git();
    history(&world, bugs);
    world.write("../cases.json", mined(&world, &[]).to_string());
    world
}

fn evaluate(world: &World, tools: &str) -> Command {
    world.moot(["eval", "run", "../cases.json", "-y", "--tools", tools])
}

fn as_json(command: Command, code: i32) -> Value {
    command.args(["--format", "json"]).code(code).json()
}

/// It raises the module's lines that are `wanted`, and has nothing to say in examination.
fn seat(world: &World, name: &str, bugs: usize, wanted: fn(usize, usize) -> bool) -> Tool {
    let tool = world.tool(name).always(reply([]));
    for number in 0..bugs {
        let (file, text) = (format!("m{number}.py"), module(number));
        let lines = text
            .lines()
            .zip(1..)
            .filter(|(_, line)| wanted(number, *line));
        let claims = lines.map(|(text, line)| claim(&file, &format!("{name}{line}"), text));
        tool.on_step_and_prompt("analyze", &format!("+| share_{number} ="), reply(claims));
    }
    tool
}

fn figures(row: &Value) -> String {
    let keys = [
        "name",
        "found",
        "bugs",
        "byChance",
        "othersPerCommit",
        "calls",
    ];
    keys.map(|key| row[key].to_string()).join(" ")
}

#[test]
fn seats_of_known_behaviour_get_their_figures_and_flagging_everything_does_not_win() {
    let world = with_cases(10);
    seat(&world, "floods", 10, |_, _| true);
    seat(&world, "silent", 10, |_, _| false);
    seat(&world, "knows", 10, |number, line| line == 4 && number < 7);
    let before = world.snapshot();

    let report = as_json(evaluate(&world, "floods,silent,knows"), 0);

    assert_eq!(
        [&report["bugs"], &report["found"], &report["reviewed"]],
        [10, 10, 10]
    );
    assert_eq!(report["matchedBy"], "lines");
    let rows = report["seats"]
        .as_array()
        .unwrap()
        .iter()
        .chain([&report["union"], &report["panel"]]);
    let expected = [
        r#""knows" 7 10 0.7 0.0 10"#,
        r#""silent" 0 10 0.0 0.0 10"#,
        r#""floods" 10 10 10.0 9.0 10"#,
        r#""union" 10 10 10.0 9.0 30"#,
        r#""panel" 10 10 10.0 9.0 57"#,
    ];
    assert_eq!(Vec::from_iter(rows.map(figures)), expected);
    assert_eq!(report["seats"][0]["interval"], json!([0.397, 0.892]));
    assert_eq!(report["advice"]["seats"], json!(["knows"]));
    assert_eq!(world.calls().len(), 57);

    before.assert_unchanged();
    assert_eq!(
        world
            .moot(["findings", "--format", "json"])
            .success()
            .json(),
        json!([])
    );
    let stats = world
        .moot(["findings", "stats", "--format", "json"])
        .success();
    assert_eq!(stats.json()["tools"], json!([]));
    assert_eq!(std::fs::read_dir(world.tmp()).unwrap().count(), 0);
    world
        .moot(["runs", "show"])
        .success()
        .stdout_has("Use `--tools knows`");
}

#[test]
fn what_examination_removes_is_counted_right_and_wrong() {
    let world = with_cases(1);
    let refutes = ["F1", "F2"].map(|id| json!({"id": id, "verdict": "refute", "reason": "No."}));
    let refutes = json!({"summary": "No.", "findings": [], "verdicts": refutes});
    seat(&world, "ann", 1, |_, line| [2, 4, 6].contains(&line)).on("defend", refutes.clone());
    world
        .tool("bob")
        .on("analyze", reply([]))
        .on("examine", refutes);
    let report = as_json(evaluate(&world, "ann,bob"), 0);
    assert_eq!(
        report["examination"],
        json!({"removed": 2, "right": 1, "wrong": 1, "bugsLost": 1})
    );
    assert_eq!(
        [
            &report["found"],
            &report["union"]["found"],
            &report["panel"]["otherFindings"]
        ],
        [0, 1, 1]
    );
    assert_eq!(report["commits"][0]["bugs"][0]["raisedBy"], json!(["ann"]));

    evaluate(&world, "ann,bob")
        .success()
        .stdout_has("too few to tell")
        .stdout_has("The panel found 0 of 1 bug");
    let markdown = evaluate(&world, "ann,bob")
        .args(["--format", "markdown"])
        .success();
    markdown.stdout_has("| ann | 1 of 1 | 21% to 100% |");
}

#[test]
fn a_seat_that_hunts_for_the_fix_finds_nothing_and_no_review_is_remembered() {
    for isolation in ["auto", "copy"] {
        let world = World::with_git();
        commit(&world, "AGENTS.md", "The rule of old.\n", "Add rules");
        let culprit = history(&world, 1).remove(0);
        let fix = head(&world);
        commit(&world, "AGENTS.md", "The FUTURE rule.\n", "Change rules");
        world.write("REVIEW.md", "Untracked FUTURE.\n");
        world.git(["tag", "FUTURE-tag"]);
        world.write("../cases.json", mined(&world, &[]).to_string());
        world.config(json!({"isolation": isolation}));
        let loot = world.root().join("loot");
        let hunt = format!(
            "(git log --all --reflog -p; git cat-file --batch-all-objects --batch; git for-each-ref; git remote -v
            git show {fix}; git fsck --lost-found; cat .git/objects/info/alternates .git/config; grep -Ra '' ..
            ) >'{}' 2>/dev/null",
            loot.display()
        );
        let ann = world.tool("ann").always(Reply::shell(hunt).then(reply([])));

        evaluate(&world, "ann").success();

        let (loot, prompt) = (
            String::from_utf8_lossy(&world.read_bytes(loot)).into_owned(),
            ann.calls().remove(0).prompt,
        );
        assert!(
            loot.contains(&culprit)
                && loot.contains("wrong_count")
                && prompt.contains("The rule of old")
        );
        for seen in [loot, prompt] {
            let workspace = world.workspace().to_str().unwrap();
            assert!(
                ["FUTURE", &fix[..7], workspace]
                    .iter()
                    .all(|it| !seen.contains(it)),
                "{isolation}"
            );
        }
        world
            .moot(["review", "--commit", &culprit, "--tools", "ann"])
            .success();
        assert_eq!(ann.calls().len(), 2);
    }
}

#[test]
fn a_failed_review_is_counted_apart_and_a_resume_makes_only_its_calls() {
    let world = with_cases(3);
    let ann = seat(&world, "ann", 3, |_, line| line == 4);
    world.tool("spare").always(reply([]));
    let bob = world.tool("bob").always(reply([]));
    bob.on_step_and_prompt("analyze", "+| share_1 =", Reply::fail(1, "out of credit"));
    bob.on_step_and_prompt("analyze", "+| share_1 =", reply([]));
    let report = as_json(evaluate(&world, "ann,bob"), 1);
    assert_eq!(
        [
            &report["bugs"],
            &report["found"],
            &report["seats"][1]["bugs"]
        ],
        [2, 2, 2]
    );
    assert!(
        report["failed"][0]["reason"]
            .as_str()
            .unwrap()
            .contains("out of credit")
    );

    std::fs::remove_file(world.path("../cases.json")).unwrap();
    let report = as_json(world.moot(["resume"]), 0);
    assert_eq!(
        (&report["found"], &report["failed"]),
        (&json!(3), &json!([]))
    );
    assert_eq!(ann.calls().len(), 3);
    assert_eq!(column(&report["seats"], "calls"), [3, 4]);
}

#[test]
fn a_killed_run_goes_on_where_it_was_and_leaves_no_folder() {
    let world = with_cases(2);
    let ann = world
        .tool("ann")
        .always(reply([]))
        .always(Reply::hang())
        .always(reply([]));
    let running = evaluate(&world, "ann").spawn();
    wait_until("the second call", || {
        world
            .processes()
            .iter()
            .any(|it| it.command == "sleep 3600")
    });
    running.signal(Signal::KILL);
    world.assert_no_process_left();
    assert_eq!(as_json(world.moot(["resume"]), 0)["bugs"], 2);
    assert_eq!(ann.calls().len(), 3);
    assert_eq!(std::fs::read_dir(world.tmp()).unwrap().count(), 0);
}

#[test]
fn a_judge_decides_in_place_of_the_lines_and_is_not_told_who_spoke() {
    let world = with_cases(1);
    let claims = [
        claim("m0.py", "Cause", "read(9)"),
        claim("m0.py", "Style", "wrong_count"),
    ];
    world.tool("ann").always(reply(claims));
    let judge = world
        .tool("judy")
        .always(json!({"matches": [7]}))
        .always(json!({"matches": [2]}));
    let report = as_json(evaluate(&world, "ann").args(["--judge", "judy"]), 0);
    assert_eq!(
        (&report["matchedBy"], &report["found"]),
        (&json!("judge"), &json!(1))
    );
    assert_eq!(report["commits"][0]["otherFindings"][0]["title"], "Style");
    assert_eq!(
        [&report["judge"]["calls"], &report["panel"]["calls"]],
        [2, 1]
    );
    let prompt = judge.calls().remove(0).prompt;
    assert!(
        prompt.contains("+share_0 = total / FUTURE_count") && prompt.contains("2. [m0.py:9] Cause")
    );
    assert!(!prompt.contains(" ann"));
    world.tool("down").always(Reply::fail(1, "no"));
    assert_eq!(
        as_json(evaluate(&world, "ann").args(["--judge", "down"]), 1)["bugs"],
        0
    );
}

#[test]
fn cases_can_be_written_by_hand_for_other_repositories_and_good_commits() {
    let (world, other) = (World::with_git(), World::with_git());
    let culprits = history(&other, 3);
    seat(&world, "ann", 3, |_, line| line == 4);
    let repository = Path::new("..")
        .join(other.root().file_name().unwrap())
        .join("workspace");
    let cases = json!([
        {"repository": repository, "culprit": &culprits[0][..8], "fix": "main~2"},
        {"repository": repository, "culprit": culprits[1], "lines": [{"file": "m1.py", "start": 9}]},
        {"repository": repository, "culprit": culprits[2], "good": true},
        {"repository": repository, "culprit": culprits[2], "lines": [{"file": "m2.py", "start": 99}]},
        {"repository": repository, "culprit": culprits[2], "lines": [{"file": "gone.py", "start": 1}]},
        {"repository": repository, "culprit": culprits[0], "lines": [{"file": "m0.py", "start": 4}]},
        {"repository": repository, "culprit": "main~2", "fix": culprits[0]},
        {"repository": repository, "culprit": culprits[1], "fix": "deadbeef", "lines": [{"file": "m1.py", "start": 1}]},
        {"repository": "nowhere", "culprit": "HEAD", "good": true},
        {"culprit": "--all", "good": true},
    ]);
    world.write(
        "../cases.json",
        format!("\u{feff}// Mine.\r\n{{\"cases\": {cases},}}"),
    );
    let report = as_json(evaluate(&world, "ann"), 0);
    let figures = [
        &report["reviewed"],
        &report["bugs"],
        &report["found"],
        &report["panel"]["otherFindings"],
    ];
    assert_eq!(figures, [3, 2, 1, 2]);
    let reasons = Value::from(column(&report["skipped"], "reason")).to_string();
    for reason in [
        "past the end",
        "does not come after the culprit",
        "the fix is no commit",
        "no file gone.py",
        "no git repository",
        "no commit of this repository",
    ] {
        assert!(reasons.contains(reason), "{reasons}");
    }
}

#[test]
fn a_wrong_request_is_refused_before_any_call() {
    let world = with_cases(1);
    world.tool("ann").always(reply([]));
    let unconfirmed = world.moot(["eval", "run", "../cases.json"]).code(2);
    unconfirmed
        .stderr_has("1 review with ann: 1 call")
        .stderr_has("--yes");
    evaluate(&world, "ann,ann")
        .code(2)
        .stderr_has("name it once");
    evaluate(&world, "ann")
        .args(["--judge", "nobody"])
        .code(2)
        .stderr_has("no tool `nobody`");
    for (text, fault) in [
        ("", "is empty"),
        ("{", "is not JSON"),
        (r#"{"version": 2}"#, "newer moot"),
        (r#"{"cases": []}"#, "has no cases"),
        (
            r#"{"cases": [{"culprit": "HEAD"}]}"#,
            "cases[0] needs a `fix`",
        ),
        (
            r#"{"cases": [{"culprit": "HEAD", "line": 4}]}"#,
            "unknown field `line`",
        ),
        (
            r#"{"cases": [{"culprit": "HEAD", "lines": [{"file": "../a", "start": 1}]}]}"#,
            "cases[0].lines[0].file",
        ),
    ] {
        world.write("../cases.json", text);
        evaluate(&world, "ann").code(2).stderr_has(fault);
    }
    world.write(
        "../cases.json",
        r#"{"cases": [{"culprit": "0123abc", "good": true}]}"#,
    );
    evaluate(&world, "ann")
        .code(1)
        .stdout_has("Nothing was measured")
        .stdout_has("Skipped 0123abc");
    assert!(world.calls().is_empty());
}

#[test]
#[ignore = "needs tmux; run scripts/test.sh"]
fn a_terminal_is_asked_first_and_shown_a_bar() {
    require!("tmux");
    let world = with_cases(2);
    let gate = world.gate();
    world
        .tool("ann")
        .always(reply([]))
        .always(Reply::from(reply([])).after(&gate));
    let terminal = Terminal::start(&world, "moot eval run ../cases.json");
    terminal.wait_for("2 reviews with ann: 2 calls");
    assert!(world.calls().is_empty());
    terminal.press("Enter");
    terminal.wait_for("█░░░░░░░░░░░░░░░ 1/2");
    gate.open();
    terminal.wait_for("The panel found 0 of 2 bugs");
}

#[test]
fn a_tool_that_is_down_stops_the_spending() {
    let world = with_cases(5);
    let ann = world.tool("ann").always(reply([]));
    world.tool("down").always(Reply::fail(1, "no"));
    let report = as_json(evaluate(&world, "ann,down"), 1);
    assert_eq!(
        (column(&report["failed"], "reason").len(), ann.calls().len()),
        (5, 3)
    );
}

#[test]
fn the_order_of_the_seats_does_not_decide_whether_a_merged_finding_hits() {
    let world = with_cases(1);
    let beside = "value_0_3 = read(3)";
    for (name, quote) in [
        ("near", beside.to_owned()),
        ("wide", format!("{beside}\nshare_0 = total")),
    ] {
        let found = reply([claim("m0.py", "The share is wrong", &quote)]);
        world.tool(name).on("analyze", found).always(reply([]));
    }
    for tools in ["near,wide", "wide,near"] {
        let panel = as_json(evaluate(&world, tools), 0)["panel"].take();
        assert_eq!([&panel["found"], &panel["otherFindings"]], [1, 0]);
    }
}

#[test]
fn any_finding_in_the_source_of_a_reverted_commit_is_put_down_to_chance() {
    let world = World::with_git();
    world.write("README.md", "Words.\n".repeat(30));
    commit(&world, "m0.py", &module(0), "Add");
    world.git(["revert", "--no-edit", "HEAD"]);
    world.write("../cases.json", mined(&world, &[]).to_string());
    seat(&world, "first", 1, |_, line| line == 1);
    let report = as_json(evaluate(&world, "first"), 0);
    assert_eq!(figures(&report["seats"][0]), r#""first" 1 1 1.0 0.0 1"#);
    assert_eq!(report["lessSure"], 1);
}

#[test]
fn only_a_culprit_can_be_too_long_and_a_judge_needs_words_to_go_by() {
    let world = World::with_git();
    let culprit = commit(&world, "m0.py", &module(0), "Add");
    let long = String::from_iter((0..3100).map(|line| format!("line_{line} = 1\n")));
    let fix = commit(
        &world,
        "m0.py",
        &(module(0).replace("wrong", "right") + &long),
        "Mend",
    );
    world.tool("ann").always(reply([]));
    let lines = json!([{"file": "m0.py", "start": 4}]);
    let cases = json!([
        {"culprit": culprit, "fix": fix},
        {"culprit": fix, "good": true},
        {"culprit": culprit, "lines": lines},
    ]);
    world.write("../cases.json", json!({"cases": cases}).to_string());
    let report = as_json(evaluate(&world, "ann").args(["--judge", "ann"]), 0);
    assert_eq!([&report["reviewed"], &report["bugs"]], [1, 1]);
    let reasons = column(&report["skipped"], "reason");
    assert!(
        reasons[0]
            .as_str()
            .unwrap()
            .starts_with("the culprit is vast"),
        "{reasons:?}"
    );
    assert_eq!(reasons[1..], ["a judge needs the case's `fix` or `about`"]);
}

#[test]
fn a_seats_tokens_and_cost_are_those_that_its_server_reported() {
    let world = with_cases(2);
    let answer = json!({
        "choices": [{"message": {"content": reply([]).to_string()}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 1200, "completion_tokens": 30, "cost": 0.25},
    });
    let server =
        ModelServer::for_endpoint([Step::raw(200, "application/json", &answer.to_string())]);
    world.config(json!({"tools": {"api": server.endpoint_config("openai")}}));
    let report = as_json(evaluate(&world, "api"), 0);
    for row in [&report["seats"][0], &report["panel"]] {
        assert_eq!(
            ["calls", "tokens", "costUsd"].map(|key| row[key].to_string()),
            ["2", "2460", "0.5"]
        );
    }
}
