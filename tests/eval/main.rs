//! `moot eval` and `moot findings stats`, with scripted seats whose behaviour is known.

mod mine;
mod run;
mod stats;

use moot_test_support::*;

const LINES: usize = 10;

/// Line 4 has the bug. No two lines of any two modules are alike.
fn module(number: usize) -> String {
    let line = |line| match line {
        4 => format!("share_{number} = total / wrong_count\n"),
        _ => format!("value_{number}_{line} = read({line})\n"),
    };
    (1..=LINES).map(line).collect()
}

fn head(world: &World) -> String {
    world.git(["rev-parse", "HEAD"]).trim().to_owned()
}

fn commit(world: &World, file: &str, text: &str, message: &str) -> String {
    world.write(file, text);
    world.commit(message);
    head(world)
}

/// So many culprits, each a new module, and after them their fixes. Returns the culprits' ids.
fn history(world: &World, bugs: usize) -> Vec<String> {
    let add = |number| {
        commit(
            world,
            &format!("m{number}.py"),
            &module(number),
            &format!("Add module {number}"),
        )
    };
    let culprits = Vec::from_iter((0..bugs).map(add));
    for (number, culprit) in culprits.iter().enumerate() {
        let mended = module(number).replace("wrong_count", "FUTURE_count");
        let message = format!("Mend the FUTURE share {number}\n\nFixes: {culprit:.12} (\"Add\")");
        commit(world, &format!("m{number}.py"), &mended, &message);
    }
    culprits
}

fn mined(world: &World, flags: &[&str]) -> Value {
    world.moot(["eval", "mine"]).args(flags).success().json()
}

fn claim(file: &str, title: &str, quote: &str) -> Value {
    json!({"severity": "high", "title": title, "detail": title, "file": file, "quote": quote})
}

fn reply(findings: impl IntoIterator<Item = Value>) -> Value {
    json!({"summary": "Read it.", "findings": Vec::from_iter(findings)})
}
