//! Each limit is passed at its default value, by a moot that has little memory. Only the times are shortened.

use std::fs::File;

use moot_test_support::*;

use crate::*;

const MEMORY_KILOBYTES: usize = 256 << 10;
const MORE_THAN_MEMORY: u64 = 300 << 20;

fn capped(world: &World, arguments: &str) -> Command {
    world.shell(&format!(
        "ulimit -d {MEMORY_KILOBYTES} && exec moot {arguments}"
    ))
}

#[test]
fn the_cap_is_in_force() {
    let world = project();
    world.tool("ann").always(Reply::shell(format!(
        "dd if=/dev/zero of=/dev/null count=1 bs={MORE_THAN_MEMORY}"
    )));
    capped(&world, "cli -p Well?")
        .code(1)
        .stderr_has("memory exhausted");
}

#[test]
fn a_huge_file_is_left_out() {
    let world = project();
    world.tool("ann").always(reply());
    world.write("a.py", format!("{SOURCE}# changed\n"));
    let huge = File::options()
        .write(true)
        .open(world.write("huge.txt", "text\n".repeat(10_000)))
        .unwrap();
    huge.set_len(MORE_THAN_MEMORY).unwrap();
    capped(&world, "context @huge.txt --pack")
        .code(1)
        .stderr_has("limits.fileBytes");
    capped(&world, "cli -p 'Read @huge.txt'")
        .success()
        .stderr_has("limits.fileBytes");
    capped(&world, "review --uncommitted")
        .success()
        .stdout_has("divides by zero");
    assert!(world.calls().iter().all(|call| call.prompt.len() < 20_000));
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn a_claim_that_is_made_thousands_of_times_is_one_finding() {
    let world = project();
    let mut looping = reply();
    looping["findings"] = vec![looping["findings"][0].clone(); 5000].into();
    world.tool("ann").always(looping);
    let report = capped(&world, "analyze Well? --context @a.py --format json")
        .success()
        .json();
    assert_eq!(
        column(&report["findings"], "title"),
        ["An empty list divides by zero"]
    );
}

#[test]
fn a_prompt_without_end_is_refused() {
    let world = project();
    world.tool("ann").always("Yes.");
    capped(&world, "cli </dev/zero")
        .code(2)
        .stderr_has("limits.promptBytes");
    world.write("big.txt", "x".repeat((4 << 20) + 1));
    capped(&world, "cli -f big.txt")
        .code(2)
        .stderr_has("limits.promptBytes");
    assert!(world.calls().is_empty());
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn output_without_end_is_stopped() {
    let world = project();
    world.tool("words").always(Reply::shell("yes 'and so on'"));
    world.add_program("codex", "exec cat /dev/zero");
    let server =
        ModelServer::for_endpoint([Step::raw(200, "application/json", &" ".repeat(65 << 20))]);
    world.config(
        json!({"tools": {"codex": {}, "api": server.endpoint_config("openai")}, "fallback": "off"}),
    );
    for tool in ["words", "codex", "api"] {
        capped(&world, &format!("cli --tool {tool} -p Well?"))
            .code(1)
            .stderr_has("limits.outputBytes");
    }
    capped(&world, "analyze Well? --tools words")
        .code(1)
        .stderr_has("limits.outputBytes");
    world.assert_no_process_left();
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn the_largest_answer_fits_in_memory() {
    let world = project();
    world.tool("ann").always(Reply::shell(format!(
        "yes 'and so on' | head -c {}",
        64 << 20
    )));
    capped(&world, "cli --id it -p Well? >answer").success();
    let answer = world.read("answer");
    assert!(answer.len() == (64 << 20) + 1 && answer.ends_with("and so on\nand \n"));
    assert!(capped(&world, "cli output it").success().stdout == answer);
}

#[test]
fn a_call_that_floods_stderr_or_falls_silent_is_ended() {
    let world = project();
    world
        .tool("flood")
        .always(Reply::shell("cat /dev/zero >&2"));
    world.tool("mute").always(Reply::hang());
    world.config(json!({"fallback": "off", "limits": {"callSeconds": 0.5}}));
    capped(&world, "cli --tool flood -p Well?")
        .code(1)
        .stderr_has("limits.callSeconds");
    world.config(json!({"limits": {"callSeconds": 1800, "silenceSeconds": 0.2}}));
    capped(&world, "cli --tool mute -p Well?")
        .code(1)
        .stderr_has("limits.silenceSeconds");
    world.assert_no_process_left();
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn a_change_of_too_many_files_or_bytes_is_refused() {
    let world = project();
    world.tool("many").always(Reply::shell(
        "mkdir new; cd new; seq 10001 | xargs touch; echo Done.",
    ));
    world.tool("huge").always(Reply::shell(format!(
        "truncate -s {MORE_THAN_MEMORY} a.py; echo Done."
    )));
    let before = world.snapshot();
    for isolation in ["auto", "copy"] {
        world.config(json!({"isolation": isolation}));
        capped(&world, "cli --tool many --mode write -p Go.")
            .code(1)
            .stderr_has("limits.changeSetFiles");
        capped(&world, "cli --tool huge --mode write -p Go.")
            .code(1)
            .stderr_has("limits.outputBytes");
    }
    before.assert_unchanged();
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn a_huge_file_is_never_held_in_memory_by_a_write() {
    let world = project();
    File::create(world.path("huge.bin"))
        .unwrap()
        .set_len(MORE_THAN_MEMORY)
        .unwrap();
    world
        .tool("near")
        .always(Reply::shell("echo '# more' >>a.py; echo Done."));
    world
        .tool("on")
        .always(Reply::shell("echo small >huge.bin; echo Done."));
    for isolation in ["auto", "copy"] {
        world.config(json!({"isolation": isolation}));
        capped(&world, "cli --tool near --mode write -p Go.").success();
        capped(&world, "cli --tool on --mode write -p Go.")
            .code(1)
            .stderr_has("limits.outputBytes");
        capped(&world, "cli --tool on -p Look.")
            .success()
            .stderr_has("huge.bin");
    }
    assert_eq!(
        world.path("huge.bin").metadata().unwrap().len(),
        MORE_THAN_MEMORY
    );
}

#[test]
fn calls_past_the_eighth_wait_their_turn() {
    let (world, seats) = (project(), ["ann"; 12].join(","));
    let gate = world.gate();
    world.tool("ann").always(Reply::from(reply()).after(&gate));
    let run = capped(
        &world,
        &format!("analyze Well? --mode parallel --tools {seats}"),
    )
    .spawn();
    gate.wait_until_reached_by(8);
    wait_until("all calls to be opened", || {
        calls_on_record(&world).len() == 12
    });
    gate.open();
    run.wait().success();
    let calls = world.calls();
    let running_at = |moment| {
        calls
            .iter()
            .filter(|call| call.started <= moment && call.ended > Some(moment))
            .count()
    };
    assert_eq!(
        (
            calls.len(),
            calls.iter().map(|call| running_at(call.started)).max()
        ),
        (12, Some(8))
    );
}

#[test]
fn the_server_takes_no_memory_for_a_length_that_is_only_claimed() {
    let world = project();
    let frames = format!(
        "Content-Length: {}\r\n\r\nContent-Length: {}\r\n\r\n{{}}",
        u64::MAX,
        255 << 20
    );
    capped(&world, "lsp")
        .stdin(frames)
        .code(1)
        .stdout_has("over the limit")
        .lacks("allocation");
}
