//! SIGKILL at a random moment, for moot, a tool or the editor.

use std::process::Stdio;
use std::time::{Duration, Instant};

use moot_test_support::*;

use crate::*;

#[test]
fn each_victim_is_killed_twice() {
    kill_each_victim(2);
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn each_victim_is_killed_thirty_times() {
    kill_each_victim(rounds(30));
}

const FILES: usize = 20;
/// It leaves a process behind, and adds a line to every file.
const WRITER: &str =
    r#"setsid sleep 3600 & for file in files/*; do echo line >>"$file"; done; echo Done."#;

/// Does some work, and kills a part of it after that time unless it has ended.
type Victim = fn(&World, Duration);

fn kill_each_victim(times: usize) {
    let (world, mut random) = (project(), seeded());
    (0..FILES).for_each(|number| _ = world.write(format!("files/{number}"), ""));
    world.tool("writer").always(Reply::shell(WRITER));
    world.tool("ann").always(reply());
    world.config(json!({"fallback": "off"}));
    let started = Instant::now();
    write(&world).success();
    let whole = started.elapsed();
    let victims: [Victim; 5] = [a_write, a_debate, the_tool, the_editor, the_server];
    for (round, victim) in victims
        .iter()
        .cycle()
        .take(victims.len() * times)
        .enumerate()
    {
        world.config(json!({"isolation": if random.bool() { "auto" } else { "copy" }}));
        eprintln!("round {round}");
        victim(&world, whole.mul_f64(random.f64() * 1.2));
        world.assert_no_process_left();
        // This starts moot again, which finishes or takes back an interrupted change.
        assert_history_is_whole(&world);
        lines_in_each_file(&world);
    }
    world.config(json!({"isolation": "auto"}));
    let before = lines_in_each_file(&world);
    write(&world).success();
    assert_eq!(lines_in_each_file(&world), before + 1);
    assert_no_stage_left(&world);
    assert_eq!(world.git(["status", "--porcelain"]), "?? files/\n");
}

fn a_write(world: &World, after: Duration) {
    kill_after(write(world).spawn(), after);
}

/// What was cut off can be resumed.
fn a_debate(world: &World, after: Duration) {
    let earlier = calls_on_record(world).len();
    kill_after(
        world
            .moot(["debate", "Is it right?", "--tools", "ann,ann"])
            .spawn(),
        after * 2,
    );
    let calls = calls_on_record(world);
    if calls.len() == earlier {
        // It was killed before its first call, and perhaps before it was on record.
        let resumed = world.moot(["resume", "--yes"]).run();
        return assert!(
            resumed.status.success() || resumed.stderr.contains("no run to resume"),
            "{resumed}"
        );
    }
    let run = calls[0]["run"].as_str().unwrap();
    // Only a call that ended just before the kill, so that no other began, may have missed the journal.
    let may_repeat = Some(&calls[0]).filter(|last| last["status"] == "done");
    let resumed = world.moot(["resume", run]).run();
    assert!(
        resumed.status.success() || resumed.stderr.contains("it is done"),
        "{resumed}"
    );
    let answered = calls_on_record(world)
        .into_iter()
        .filter(|call| call["run"] == run && call["status"] == "done");
    let mut steps = column(&answered.collect(), "step");
    if let (4, Some(last)) = (steps.len(), may_repeat) {
        steps.remove(steps.iter().position(|it| *it == last["step"]).unwrap());
    }
    assert_eq!(steps, ["defend", "challenge", "propose"]);
}

/// The call then fails and changes nothing, unless the tool had finished.
fn the_tool(world: &World, after: Duration) {
    let (before, mut call) = (lines_in_each_file(world), write(world).spawn());
    let is_tool = |process: &Process| process.command.starts_with("/bin/sh");
    wait_until("the tool", || {
        world.processes().iter().any(is_tool) || !call.is_running()
    });
    std::thread::sleep(after / 20);
    world
        .processes()
        .into_iter()
        .filter(is_tool)
        .for_each(|tool| tool.signal(Signal::KILL));
    let output = call.wait();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output}");
    assert_eq!(
        lines_in_each_file(world),
        before + usize::from(output.status.success()),
        "{output}"
    );
}

fn the_editor(world: &World, after: Duration) {
    let [mut editor, mut server] = write_from_an_editor(world);
    std::thread::sleep(after);
    editor.kill().and_then(|()| editor.wait()).unwrap();
    assert_eq!(
        wait_for("the server to end", || server.try_wait().unwrap()).code(),
        Some(1)
    );
}

fn the_server(world: &World, after: Duration) {
    let [mut editor, mut server] = write_from_an_editor(world);
    std::thread::sleep(after);
    server
        .kill()
        .and_then(|()| server.wait())
        .and_then(|_| editor.wait())
        .unwrap();
}

fn write(world: &World) -> Command {
    world.moot([
        "cli",
        "--tool",
        "writer",
        "--mode",
        "write",
        "-p",
        "Add a line.",
    ])
}

fn kill_after(moot: Running, after: Duration) {
    std::thread::sleep(after);
    moot.signal(Signal::KILL);
    moot.wait().lacks("panicked");
}

/// The editor is a process of its own, and so plain that moot has to write the files on disk.
fn write_from_an_editor(world: &World) -> [std::process::Child; 2] {
    let argument = json!({"task": "Add a line.", "tools": ["writer"], "yes": true});
    let messages = [
        json!({"id": 1, "method": "initialize", "params": {"capabilities": {}, "rootUri": file_uri(world.workspace())}}),
        json!({"method": "initialized", "params": {}}),
        json!({"id": 2, "method": "workspace/executeCommand", "params": {"command": "moot.write", "arguments": [argument]}}),
    ];
    let frames: String = messages
        .map(|mut message| {
            message["jsonrpc"] = "2.0".into();
            frame(&message.to_string())
        })
        .concat();
    let mut server = world
        .moot(["lsp"])
        .into_std()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut editor = world
        .shell(r#"printf %s "$0"; exec cat 3>&1 >/dev/null"#)
        .arg(frames)
        .into_std();
    editor
        .stdin(server.stdout.take().unwrap())
        .stdout(server.stdin.take().unwrap());
    [editor.spawn().unwrap(), server]
}

#[track_caller]
fn lines_in_each_file(world: &World) -> usize {
    let counts: Vec<_> = (0..FILES)
        .map(|number| world.read(format!("files/{number}")).lines().count())
        .collect();
    assert_eq!(counts, [counts[0]; FILES], "a change is half applied");
    assert_eq!(world.path("files").read_dir().unwrap().count(), FILES);
    counts[0]
}
