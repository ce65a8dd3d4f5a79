//! The history file: shared, private, and never overwritten.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use moot_test_support::World;
use rusqlite::Connection;
use serde_json::json;

fn world_and_file() -> (World, PathBuf) {
    let world = World::new();
    world.config(json!({"tools": {"echo": {"command": ["cat"]}}, "isolation": "copy"}));
    let file = world.state().join("history.db");
    (world, file)
}

#[track_caller]
fn check_refused(world: &World, file: &Path, message: &str) {
    let before = fs::read(file).unwrap();
    world
        .moot(["doctor"])
        .code(1)
        .stdout_has(message)
        .stdout_has(file.to_str().unwrap());
    assert!(fs::read(file).unwrap() == before, "the file changed");
}

#[test]
fn twenty_processes_create_it_at_once() {
    let (world, _) = world_and_file();
    for round in 0..3 {
        world.set_env("MOOT_STATE_DIR", world.state().join(format!("new/{round}")));
        let all: Vec<_> = (0..20).map(|_| world.moot(["doctor"]).spawn()).collect();
        for process in all {
            process.wait().success();
        }
    }
}

#[test]
fn only_the_user_can_read_it() {
    let (world, _) = world_and_file();
    let state = world.state().join("new");
    world
        .shell("umask 0; moot doctor")
        .env("MOOT_STATE_DIR", &state)
        .success();
    let mode = |name: &str| fs::metadata(state.join(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!(
        ["", "history.db", "history.db-wal", "history.db-shm"].map(mode),
        [0o700, 0o600, 0o600, 0o600]
    );
}

#[test]
fn a_file_that_is_no_database_is_left_alone() {
    let (world, file) = world_and_file();
    world.write(&file, "notes, not a database\n".repeat(100));
    check_refused(&world, &file, "is damaged");
}

#[test]
fn a_truncated_file_is_left_alone() {
    let (world, file) = world_and_file();
    world.moot(["doctor"]).success();
    Connection::open(&file)
        .unwrap()
        .execute_batch("CREATE TABLE more AS SELECT zeroblob(50000)")
        .unwrap();
    world.write(&file, &fs::read(&file).unwrap()[..6000]);
    check_refused(&world, &file, "is damaged");
}

#[test]
fn a_newer_file_is_left_alone() {
    let (world, file) = world_and_file();
    world.moot(["doctor"]).success();
    Connection::open(&file)
        .unwrap()
        .execute_batch("PRAGMA user_version = 99")
        .unwrap();
    check_refused(&world, &file, "is from a newer moot (format 99");
}

#[test]
fn another_programs_database_is_left_alone() {
    let (world, file) = world_and_file();
    Connection::open(&file)
        .unwrap()
        .execute_batch("CREATE TABLE recipes (name)")
        .unwrap();
    check_refused(&world, &file, "another program's data");
}

#[test]
fn twenty_calls_at_once_are_all_on_record() {
    let (world, file) = world_and_file();
    let ids: Vec<String> = (10..30).map(|number| format!("call-{number}")).collect();
    let calls: Vec<_> = ids
        .iter()
        .map(|id| world.moot(["cli", "Hi", "--id", id]).spawn())
        .collect();
    for call in calls {
        call.wait().success();
    }
    let listing = world.moot(["cli", "show", "--all"]).success();
    assert!(
        ids.iter().all(|id| listing.stdout.contains(id)),
        "{listing}"
    );
    let log = fs::metadata(file.with_extension("db-wal")).unwrap().len();
    assert!(log < 2 << 20, "the log has grown to {log} bytes");
}

#[test]
fn the_log_is_folded_into_the_file_while_a_tool_works() {
    let (world, file) = world_and_file();
    let wait = r#"until grep -q Needle "$0"; do sleep 0.05; done; echo Folded."#;
    world.config(json!({"tools": {"slow": {"command": ["sh", "-c", wait, file]}}}));
    let prompt = "Needle ".repeat(15_000);
    world
        .moot(["cli", &prompt, "--tool", "slow"])
        .success()
        .stdout_has("Folded.");
}

#[test]
fn a_call_refuses_a_damaged_file() {
    let (world, file) = world_and_file();
    let notes = "notes, not a database\n".repeat(100);
    world.write(&file, &notes);
    world
        .moot(["cli", "Hi"])
        .code(1)
        .stderr_has("is damaged")
        .stderr_has("move history.db*");
    assert_eq!(world.read(&file), notes);
}
