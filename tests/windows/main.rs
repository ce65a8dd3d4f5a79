//! The Windows build under Wine, with git and Node for Windows. Every path has a space in it, and the
//! models are scripted. Run it with `scripts/test.sh windows`.

mod agents;
mod commands;
mod server;

use std::path::{Path, PathBuf};

use moot_test_support::*;

const STATS: &str = "def mean(values):\r\n    return sum(values) / len(values)\r\n";
const QUOTE: &str = "sum(values) / len(values)";
const FIX: &str = "sum(values) / max(len(values), 1)";

fn drive_c() -> PathBuf {
    let prefix = std::env::var_os("WINEPREFIX").expect("run this with scripts/test.sh windows");
    Path::new(&prefix).join("drive_c")
}

fn windows_path(path: impl AsRef<Path>) -> String {
    let rest = path.as_ref().strip_prefix(drive_c()).unwrap();
    format!(r"C:\{}", rest.display()).replace('/', r"\")
}

/// A repository with `My Src/stats.py` in CRLF, and the tools ann and bob.
fn project() -> World {
    let world = World::inside(&drive_c().join("Ann Lee"), "My Proj é");
    world.write("My Src/stats.py", STATS);
    world.init_git();
    let script = windows_path(world.write(world.root().join("tool.js"), include_str!("tool.js")));
    let tool = |name: &str| {
        let file = world.root().join(format!("My Tools/{name}.cmd"));
        let file = world.write(
            file,
            format!("@echo off\r\nnode \"{script}\" {name} %*\r\n"),
        );
        json!({"type": "command", "command": [windows_path(file), "two words", "a&b"]})
    };
    configure(
        &world,
        json!({"tools": {"ann": tool("ann"), "bob": tool("bob")}, "fallback": "off"}),
    );
    world.set_env("MOOT_STATE_DIR", windows_path(world.state()));
    world
}

fn configure(world: &World, settings: Value) {
    world.config(settings);
    world.set_env("MOOT_CONFIG", windows_path(world.config_path()));
}

/// What the tools do in each step, as `tool.js` reads it.
fn script(world: &World, steps: Value) {
    world.write(world.root().join("steps.json"), steps.to_string());
}

/// Each call's tool, step, arguments and prompt.
fn calls(world: &World) -> Vec<Value> {
    let log = std::fs::read_to_string(world.root().join("calls.jsonl")).unwrap_or_default();
    log.lines().flat_map(serde_json::from_str).collect()
}

fn analysis() -> Value {
    let finding = json!({"severity": "high", "title": "Divides by zero", "file": "My Src/stats.py", "quote": QUOTE, "fix": FIX});
    json!({"say": {"summary": "One fault.", "findings": [finding]}})
}

fn agreement() -> Value {
    json!({"say": {"summary": "It holds.", "findings": [], "verdicts": [{"id": "F1", "verdict": "uphold"}]}})
}

/// Mends the file with Unix line ends, as agents do, and adds one.
fn repair() -> Value {
    let mended = STATS.replace(QUOTE, FIX).replace('\r', "");
    json!({"say": "Guarded it.", "write": {"My Src/stats.py": mended, "New Dir/a b.txt": "New.\n"}})
}
