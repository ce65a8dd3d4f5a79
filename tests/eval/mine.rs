use super::*;

fn spans(case: &Value) -> Vec<String> {
    let span = |it: &Value| {
        format!(
            "{}:{}-{}",
            it["file"].as_str().unwrap(),
            it["start"],
            it["end"]
        )
    };
    case["lines"].as_array().unwrap().iter().map(span).collect()
}

#[test]
fn a_fix_names_its_culprit_in_many_ways_and_no_tool_is_called() {
    let world = World::with_git();
    let ann = world.tool("ann").always("No.");
    let ways = [
        ("Fixes: ID (\"Add\")", "fixes", true),
        ("fixes commit ID.", "fixes", true),
        ("The crash was introduced\nin `ID`.", "introduced", true),
        (
            "A regression from https://example.invalid/a/b/commit/ID",
            "introduced",
            true,
        ),
        ("Use the helper introduced by ID", "introduced", false),
        ("This reverts commit ID.", "revert", false),
        ("This reverts commit ID, which breaks.", "revert", true),
    ];
    let mut expected = Vec::new();
    for (number, (words, source, sure)) in ways.into_iter().enumerate() {
        let file = format!("é {number}.py");
        let culprit = commit(&world, &file, &module(number), "Add");
        let message = format!(
            "Mend\n\n{}\nFixes: 1234567",
            words.replace("ID", &culprit[..9].to_uppercase())
        );
        let message = message.replace(
            "\nFixes: 1234567",
            if sure { "\nFixes: 1234567" } else { "" },
        );
        let fix = commit(
            &world,
            &file,
            &module(number).replace("wrong", "right"),
            &message,
        );
        let lines = json!([{"file": file, "start": 4, "end": 4}]);
        expected.insert(0, json!({"culprit": culprit, "fix": fix, "lines": lines, "about": "Mend", "source": source, "sure": sure}));
    }
    world.git(["config", "diff.noprefix", "true"]);
    world.git(["config", "log.showSignature", "true"]);
    assert_eq!(
        mined(&world, &[]),
        json!({"version": 1, "cases": expected, "skipped": []})
    );
    assert_eq!(
        mined(&world, &["--limit", "2"])["cases"],
        json!(expected[..2])
    );
    assert!(ann.calls().is_empty());
}

#[test]
fn the_lines_are_the_culprits_own_whatever_happened_in_between() {
    let world = World::with_git();
    commit(&world, "a.py", "old = 1\nguard()\nuse()\n", "Base");
    world.write("tests/test_a.py", "assert one\n");
    let culprit = commit(
        &world,
        "a.py",
        &format!("old = 1\nuse()\n{}", module(0)),
        "Add",
    );
    let indented: String = world
        .read("a.py")
        .lines()
        .map(|it| format!("  {it}\r\n"))
        .collect();
    world.git(["rm", "-q", "a.py"]);
    commit(
        &world,
        "src/a.py",
        &format!("import b\r\n{indented}"),
        "Move, indent and add a line",
    );
    let mend = |old: &str, new: &str| {
        world.write("tests/test_a.py", format!("assert {new:?}\n"));
        commit(
            &world,
            "src/a.py",
            &world.read("src/a.py").replace(old, new),
            &format!("Mend\n\nFixes: {culprit}"),
        );
        spans(&mined(&world, &[])["cases"][0])
    };
    assert_eq!(mend("wrong_count", "count"), ["a.py:6-6"]);
    // What was forgotten, or removed, lies between two lines.
    assert_eq!(
        mend("read(8)\r\n", "read(8)\r\n  check()\r\n"),
        ["a.py:10-11"]
    );
    assert_eq!(mend("use()", "guard()\r\n  use()"), ["a.py:1-2"]);
}

#[test]
fn what_cannot_be_a_case_is_skipped_with_its_reason() {
    let world = World::with_git();
    let mend = |culprit: &str| {
        let text = format!(
            "{}x\n",
            if world.exists("other.py") {
                world.read("other.py")
            } else {
                String::new()
            }
        );
        commit(
            &world,
            "other.py",
            &text,
            &format!("Mend\n\nFixes: {culprit}"),
        );
    };
    mend("abcdef0123");
    mend(&commit(&world, "a.py", "a\n", "Add"));
    mend(&commit(&world, "long.py", &"line\n".repeat(3001), "Add"));
    world
        .shell("for i in $(seq 101); do echo $i >f$i.py; done")
        .success();
    mend(&commit(&world, "b.py", "b\n", "Add"));
    world.shell("git switch -qc side HEAD~1 && git commit -q --allow-empty -m Side && git switch -q main && git merge -q --no-edit side").success();
    mend(&head(&world));
    let found = mined(&world, &[]);
    let reasons = [
        "the culprit is a merge",
        "the culprit is vast: it changes 102 files, and the most is 100",
        "the culprit is vast: it changes 3001 lines, and the most is 3000",
        "the fix changes no line that the culprit wrote",
        "the culprit is no commit of this repository",
    ];
    assert_eq!(column(&found["skipped"], "reason"), reasons);
    assert_eq!(found["cases"], json!([]));
}

#[test]
fn a_shallow_clone_says_what_it_lacks() {
    let world = World::with_git();
    history(&world, 3);
    let url = format!("file://{}", world.workspace().display());
    world.git(["clone", "-q", "--depth=5", &url, "../shallow"]);
    let found = mined(&world, &["--cd", "../shallow"]);
    assert_eq!(found["cases"].as_array().unwrap().len(), 1);
    let reasons = [
        "the culprit has no parent in this shallow clone; `git fetch --unshallow` gets it",
        "the culprit is not in this shallow clone; `git fetch --unshallow` gets it",
    ];
    assert_eq!(column(&found["skipped"], "reason"), reasons);
}

#[test]
fn blame_is_used_on_request_and_is_less_sure() {
    let world = World::with_git();
    let culprit = commit(&world, "a.py", &module(0), "Add");
    commit(
        &world,
        "a.py",
        &module(0).replace("read(9)", "read(nine)"),
        "Fix a typo",
    );
    commit(
        &world,
        "a.py",
        &world.read("a.py").replace("wrong_", ""),
        "Fix a crash on empty input",
    );
    let output = world
        .moot(["eval", "mine"])
        .success()
        .stderr_has("0 cases: no commit names a culprit");
    assert_eq!(output.json()["cases"], json!([]));
    let cases = mined(&world, &["--blame"])["cases"].take();
    assert_eq!(column(&cases, "culprit"), [culprit]);
    assert_eq!(
        (&cases[0]["source"], &cases[0]["sure"]),
        (&json!("blame"), &json!(false))
    );
    assert_eq!(spans(&cases[0]), ["a.py:4-4"]);
}

#[test]
fn without_a_history_there_is_a_clear_answer() {
    let world = World::new();
    world
        .moot(["eval", "mine"])
        .code(2)
        .stderr_has("git's history");
    world.git(["init", "-q"]);
    assert_eq!(mined(&world, &[])["cases"], json!([]));
    world
        .moot(["eval", "mine", "nowhere"])
        .code(2)
        .stderr_has("no commit `nowhere`");
}

#[test]
fn the_shipped_schema_is_the_programs() {
    let printed = World::new().moot(["schema", "cases"]).success().stdout;
    assert_eq!(printed, include_str!("../../schemas/cases.schema.json"));
}

#[test]
fn a_revert_that_was_taken_back_is_no_case() {
    let world = World::with_git();
    commit(&world, "a.py", &module(0), "Fix a crash");
    world.git(["revert", "--no-edit", "HEAD"]);
    assert_eq!(column(&mined(&world, &[])["cases"], "sure"), [false]);
    world.git(["revert", "--no-edit", "HEAD"]);
    assert_eq!(mined(&world, &[])["cases"], json!([]));
}
