//! No process outlives its call, and no tool can jam moot.

use moot_test_support::*;

use crate::cli;

/// Leaves a child in its own session, an orphan, and one that ignores SIGTERM.
const SCATTER: &str =
    "setsid sleep 3601 & (setsid sh -c 'sleep 3602 &' &); (trap '' TERM; sleep 3603) &";

fn start_scattering(world: &World, then: Reply) -> Running {
    world.tool("ann").always(Reply::shell(SCATTER).then(then));
    let call = cli(world, "-p Well?").spawn();
    let sleepers = || {
        world
            .processes()
            .iter()
            .filter(|process| process.command.starts_with("sleep 360"))
            .count()
    };
    wait_until("the grandchildren", || sleepers() >= 3);
    call
}

#[test]
fn nothing_is_left_after_a_signal_to_moot() {
    for (isolation, signal) in [
        ("auto", Signal::INT),
        ("copy", Signal::TERM),
        ("auto", Signal::KILL),
        ("copy", Signal::KILL),
    ] {
        let world = World::new();
        world.config(json!({"isolation": isolation}));
        let call = start_scattering(&world, Reply::shell("trap '' TERM").then(Reply::hang()));
        call.signal(signal);
        assert_eq!(
            call.wait().status.code(),
            (signal != Signal::KILL).then_some(130)
        );
        world.assert_no_process_left();
    }
}

#[test]
fn nothing_is_left_after_an_answer_though_it_holds_the_pipes() {
    let world = World::new();
    let gate = world.gate();
    let call = start_scattering(&world, Reply::text("Yes.").after(&gate));
    gate.open();
    call.wait().success().stdout_has("Yes.");
    world.assert_no_process_left();
}

#[test]
fn nothing_is_left_after_a_timeout() {
    let world = World::new();
    let scattered = world.root().join("scattered");
    let note = Reply::shell(format!("touch '{}'", scattered.display()));
    world
        .tool("ann")
        .always(Reply::shell(SCATTER).then(note).then(Reply::hang()));
    // On a slow machine, a short time may be up before there is anything to leave behind.
    let had_children = [0.5, 4.0, 32.0].into_iter().any(|seconds| {
        cli(&world, &format!("--timeout {seconds} -p Well?"))
            .code(1)
            .stderr_has(&format!("timed out after {seconds} s"));
        world.assert_no_process_left();
        scattered.exists()
    });
    assert!(had_children);
}

#[test]
fn a_tool_may_flood_stderr_ignore_stdin_or_echo_it() {
    for (script, answer_end) in [
        ("head -c 20000000 /dev/zero >&2; tail -n 1", "last"),
        ("exec <&-; echo Early.", "Early."),
        ("cat", "a line\nlast"),
    ] {
        let world = World::new();
        world
            .config(json!({"tools": {"sh": {"type": "command", "command": ["sh", "-c", script]}}}));
        let output = cli(&world, "")
            .stdin("a line\n".repeat(50_000) + "last")
            .success();
        assert!(output.stdout.trim_end().ends_with(answer_end), "{script}");
        assert!(output.stderr.len() < 1000);
    }
}

#[test]
fn a_program_that_cannot_start_is_named() {
    let world = World::new();
    let program = world.add_program("broken", "");
    world.write(&program, "#!/no/such/interpreter\n");
    world.config(json!({"tools": {"ann": {"type": "command", "command": ["broken"]}}}));
    cli(&world, "-p Well?")
        .code(1)
        .stderr_has("broken")
        .stderr_has("No such file");
}

#[test]
fn a_call_goes_on_after_moot_is_replaced_on_disk() {
    let world = World::new();
    let gate = world.gate();
    world.tool("ann").always(Reply::fail(1, "No.").after(&gate));
    world.tool("bob").always("Yes.");
    let copy = world.root().join("old-moot");
    world.command("cp").args([&moot_binary(), &copy]).success();
    let call = world.command(&copy).args(["cli", "-p", "Well?"]).spawn();
    gate.wait_until_reached();
    std::fs::remove_file(&copy).unwrap();
    gate.open();
    call.wait().success().stdout_has("Yes.");
}

#[test]
fn nothing_is_left_when_the_editor_dies_and_no_noise_reaches_it() {
    let world = World::new();
    let gate = world.gate();
    world.write("a.py", "print(1)\n");
    let noise = Reply::shell(format!("{SCATTER} cat; head -c 2000000 /dev/zero >&2"));
    world
        .tool("ann")
        .always(noise.then(Reply::hang().after(&gate)));
    let mut editor = LspClient::start(&world);
    editor.open("a.py");
    editor.execute(
        "moot.analyzeSelection",
        json!({"uri": editor.uri("a.py"), "tools": ["ann"], "yes": true}),
    );
    gate.wait_until_reached();
    // The client fails on anything but LSP frames.
    editor.disconnect();
    world.assert_no_process_left();
    assert_eq!(
        cli(&world, "show --format json").success().json()["calls"][0]["status"],
        "cancelled"
    );
}
