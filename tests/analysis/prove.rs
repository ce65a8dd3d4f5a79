//! "Prove it" and "fix with an agent". The agent is scripted; the test that it writes really runs.

use super::*;

const DOUBLE: &str = "double() {\n  echo $(($1 + 2))\n}\n";

/// A world with one finding on record, and an agent whose test expects `double INPUT` to print `EXPECTED`.
fn claimed(fix: Option<&str>, input: u32, expected: u32) -> (World, Tool) {
    let world = World::with_git();
    world.write("lib.sh", DOUBLE);
    let claim = json!({"severity": "high", "title": "Adds two", "file": "lib.sh", "quote": "$1 + 2", "fix": fix});
    let test = Reply::write(
        "test.sh",
        &format!(". ./lib.sh\n[ \"$(double {input})\" = {expected} ]\n"),
    );
    let ann = world
        .tool("ann")
        .on("analyze", reply("S.", &[claim]))
        .on("prove", test.then(r#"Done. {"command": "sh test.sh"}"#));
    world.moot(["analyze", "Check @lib.sh"]).success();
    (world, ann)
}

/// A world with one finding on record, whose agent writes its test and its fix with these scripts.
fn with_an_agent(test: &str, command: &str, fix: &str) -> World {
    let world = World::with_git();
    world.write("lib.sh", DOUBLE);
    let claim = json!({"title": "Adds two", "file": "lib.sh", "quote": "$1 + 2"});
    world
        .tool("ann")
        .on("analyze", reply("S.", &[claim]))
        .on(
            "prove",
            Reply::shell(test).then(json!({"command": command})),
        )
        .on("fix", Reply::shell(fix).then("Fixed."));
    world.moot(["analyze", "Check @lib.sh"]).success();
    world
}

fn status(world: &World) -> Value {
    world
        .moot(["findings", "--format", "json"])
        .success()
        .json()[0]["status"]
        .take()
}

#[test]
fn a_test_that_fails_and_then_passes_reproduces_the_finding_and_is_offered_with_the_fix() {
    let (world, _) = claimed(Some("$1 * 2"), 5, 10);
    let before = world.snapshot();
    world
        .moot(["findings", "prove", "F1"])
        .code(2)
        .stdout_has("F1 is reproduced")
        .stderr_has("--yes");
    before.assert_unchanged();
    assert_eq!(status(&world), "reproduced");
    world.moot(["apply"]).success();
    assert_eq!(world.read("lib.sh"), DOUBLE.replace('+', "*"));
    world.shell("sh test.sh").success();
}

#[test]
fn a_test_that_passes_anyway_is_a_verdict_and_one_that_fails_with_the_fix_too_is_none() {
    for (input, expected, why, outcome, then) in [
        (2, 4, "passes without any fix", "not-real", "refuted"),
        (5, 11, "fails with the fix too", "untested", "unexamined"),
    ] {
        let (world, _) = claimed(Some("$1 * 2"), input, expected);
        let before = world.snapshot();
        let output = world
            .moot(["findings", "prove", "F1", "-y", "--format", "json"])
            .success();
        assert_eq!(output.json()["proof"]["outcome"], outcome);
        output.stderr_has("F1 is not reproduced").stderr_has(why);
        assert_eq!(status(&world), then);
        before.assert_unchanged();
    }
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn only_the_test_that_failed_may_be_the_one_that_passes() {
    const ADD: &str = "echo '[ $(double 5) = 10 ]' >>lib.sh";
    const MEND: &str = "sed -i 's/1 + 2/1 * 2/' lib.sh";
    for (test, fix, outcome) in [
        (ADD, MEND, "reproduced"),
        (ADD, "sed -i '$d' lib.sh", "untested"),
        (ADD, "sed -i 's/= 10/= 7/' lib.sh", "untested"),
        (ADD, "echo true >>lib.sh", "untested"),
        (ADD, "sed -i '1i exec true' lib.sh", "untested"),
        (ADD, "true", "untested"),
        (
            "sed -i 's/echo/false;echo >\\&2/' lib.sh; echo '[ -n \"$(double 2)\" ]' >>lib.sh",
            MEND,
            "untested",
        ),
        ("echo 'echo Ran 0 tests' >>lib.sh", MEND, "untested"),
        ("true", MEND, "untested"),
    ] {
        let world = with_an_agent(test, "sh lib.sh", fix);
        let output = world
            .moot(["findings", "prove", "F1", "-y", "--format", "json"])
            .run();
        assert_eq!(
            output.json()["proof"]["outcome"],
            outcome,
            "{test}; {fix}: {output}"
        );
        assert_eq!(world.read("lib.sh") == DOUBLE, outcome == "untested");
    }
}

#[test]
fn without_a_fix_of_its_own_an_agent_makes_one_and_may_not_touch_the_test() {
    let (world, ann) = claimed(None, 5, 10);
    ann.on("fix", Reply::write("test.sh", "true\n").then("Passes now."));
    ann.on(
        "fix",
        Reply::write("lib.sh", &DOUBLE.replace('+', "*")).then("Fixed."),
    );
    world
        .moot(["findings", "prove", "F1", "-y"])
        .code(1)
        .stderr_has("the fix changed the test");
    world
        .moot(["findings", "prove", "F1", "-y"])
        .success()
        .stderr_has("F1 is reproduced");
    world.shell("sh test.sh").success();
}

#[test]
fn no_command_is_run_when_the_config_withholds_the_shell() {
    let (world, ann) = claimed(None, 5, 10);
    world.config(json!({"shell": false}));
    world
        .moot(["findings", "prove", "F1", "-y"])
        .code(2)
        .stderr_has("`shell`");
    assert_eq!(ann.calls().len(), 1);
}

#[test]
fn a_finding_that_an_agent_fixed_is_gone() {
    let (world, ann) = claimed(None, 5, 10);
    ann.on(
        "fix",
        Reply::write("lib.sh", &DOUBLE.replace('+', "*")).then("Fixed."),
    );
    world.moot(["findings", "fix", "F1", "-y"]).success();
    assert!(ann.calls()[1].prompt.contains("F1 (high): Adds two"));
    world
        .moot(["findings"])
        .success()
        .stdout_has("0 open findings");
    world
        .moot(["findings", "fix", "F1", "-y"])
        .code(2)
        .stderr_has("no longer in lib.sh");
}

#[test]
fn a_reproduced_finding_stays_so_when_a_later_run_raises_it_again() {
    let (world, _) = claimed(Some("$1 * 2"), 5, 10);
    world.moot(["findings", "prove", "F1"]).code(2);
    world.moot(["analyze", "Check @lib.sh"]).success();
    assert_eq!(status(&world), "reproduced");
}

#[test]
fn an_edit_of_the_tests_data_or_a_hidden_exit_code_proves_nothing() {
    let test =
        "echo '. ./lib.sh; [ $(double 5) = $(cat case.json) ] || { echo FAILED; false; }' >test.sh";
    for (command, fix) in [
        ("sh test.sh", "echo 7 >case.json"),
        ("sh test.sh | tail", "true"),
    ] {
        let world = with_an_agent(test, command, fix);
        world.write("case.json", "10");
        let proved = report(world.moot(["findings", "prove", "F1", "-y"]));
        assert_eq!(proved["proof"]["outcome"], "untested", "{command}");
        assert_eq!(world.read("case.json"), "10");
    }
}
