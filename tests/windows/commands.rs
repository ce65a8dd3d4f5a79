//! The command line.

use super::*;

#[test]
fn a_challenge_goes_through_cmd_tools_and_places_its_finding() {
    let world = project();
    script(
        &world,
        json!({"analyze": analysis(), "challenge": agreement()}),
    );
    let arguments = [
        "challenge",
        "Is 100% of it \"right\"?",
        "--context",
        r"@My Src\stats.py",
        "--format",
        "json",
    ];
    let report = world.moot(arguments).success().json();
    let finding = &report["findings"][0];
    assert_eq!(
        (&finding["file"], &finding["status"]),
        (&json!("My Src/stats.py"), &json!("confirmed")),
        "{report:#}"
    );
    let first = &calls(&world)[0];
    assert_eq!(first["words"], json!(["two words", "a&b"]));
    let prompt = first["prompt"].as_str().unwrap();
    assert!(prompt.contains("Is 100% of it \"right\"?") && prompt.contains(QUOTE));

    world.moot(["findings", "apply", "F1"]).success();
    assert_eq!(world.read("My Src/stats.py"), STATS.replace(QUOTE, FIX));
}

#[test]
fn a_review_reads_the_work_the_index_and_a_commit_and_remembers() {
    let world = project();
    world.git(["config", "core.autocrlf", "true"]);
    world.git(["add", "--renormalize", "."]);
    world.commit("Normalize");
    world.write("My Src/stats.py", format!("{STATS}LIMIT = 1\r\n"));
    script(&world, json!({"analyze": analysis()}));
    let review = |target: &[&str]| {
        let report = world
            .moot(["review", "--tools", "ann", "--format", "json"])
            .args(target)
            .success()
            .json();
        assert_eq!(
            (&report["complete"], &report["findings"][0]["file"]),
            (&json!(true), &json!("My Src/stats.py"))
        );
        calls(&world).len()
    };
    assert_eq!((review(&[]), review(&[])), (1, 1));
    let prompt = calls(&world)[0]["prompt"].as_str().unwrap().to_owned();
    assert!(
        prompt.contains("+| LIMIT = 1") && !prompt.contains("+| def mean"),
        "{prompt}"
    );
    world.git(["add", "."]);
    assert_eq!(review(&["--staged", "--full"]), 2);
    world.commit("Add a limit");
    world.write("later.py", "LATER = 1\r\n");
    assert_eq!(review(&["--commit", "HEAD", "--full"]), 3);
}

#[test]
fn a_write_is_verified_by_a_quoted_command_keeps_crlf_and_is_undone() {
    let world = project();
    let check = r"process.exit(require('fs').readFileSync(process.argv[2], 'utf8').includes('max(') ? 0 : 3)";
    let check = windows_path(world.write(world.root().join("the check.js"), check));
    let verify = format!(r#""C:\Program Files\moot\node.exe" "{check}" "My Src\stats.py""#);
    configure(&world, json!({"verify": verify}));
    let write = || {
        world
            .moot(["cli", "--mode", "write", "-p", "Guard it"])
            .run()
    };

    script(
        &world,
        json!({"call": {"say": "Done.", "write": {"b.txt": "b"}}, "repair": {"say": "No."}}),
    );
    write().code(1).stderr_has("exit code 3");
    assert_eq!(world.git(["status", "--porcelain"]), "");

    script(&world, json!({"call": repair()}));
    write().success();
    assert_eq!(world.read("My Src/stats.py"), STATS.replace(QUOTE, FIX));
    assert_eq!(world.read("New Dir/a b.txt"), "New.\n");
    world.moot(["undo"]).success();
    assert_eq!(world.git(["status", "--porcelain"]), "");
}

/// To run the case, git would need the `sh` that comes with Git for Windows.
#[test]
fn a_case_is_mined_from_the_history() {
    let world = project();
    let culprit = world.git(["rev-parse", "HEAD"]);
    world.write("My Src/stats.py", STATS.replace(QUOTE, FIX));
    world.commit(&format!("Guard it\n\nFixes: {culprit}"));
    let cases = world.moot(["eval", "mine"]).success().json()["cases"].take();
    let lines = json!([{"file": "My Src/stats.py", "start": 2, "end": 2}]);
    assert_eq!(column(&cases, "lines"), [lines]);
}

#[test]
fn a_killed_moot_leaves_no_process() {
    let world = project();
    script(&world, json!({"call": {"hang": true}}));
    let moot = world.moot(["cli", "-p", "Wait"]).spawn();
    wait_until("the tool's child", || {
        world
            .processes()
            .iter()
            .any(|it| it.command.contains("setInterval"))
    });
    moot.signal(Signal::KILL);
    world.assert_no_process_matching("node");
}
