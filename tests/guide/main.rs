//! Runs each command of `docs/first-day.md`, and compares what it prints. The models are scripted.

use std::fs;

use moot_test_support::*;

/// The guide's reader says yes when these ask.
const ASKING: [&str; 2] = ["moot findings fix", "moot findings prove"];

const TEST: &str =
    "from checkout import *\nassert subtotal_cents([Item('pen', 19.99, 1)]) == 1999\n";

struct Example {
    command: String,
    output: Vec<String>,
}

fn examples() -> Vec<Example> {
    let guide = fs::read_to_string(repository().join("docs/first-day.md")).unwrap();
    let blocks = guide.split("```console\n").skip(1);
    let mut examples = Vec::<Example>::new();
    for line in blocks.flat_map(|block| block.split("```").next().unwrap().lines()) {
        match line.strip_prefix("$ ") {
            Some(command) => examples.push(Example {
                command: command.to_owned(),
                output: Vec::new(),
            }),
            None => examples.last_mut().unwrap().output.push(line.to_owned()),
        }
    }
    examples
}

/// A `…` stands for any text.
fn is_shown_as(line: &str, shown: &str) -> bool {
    match shown.split_once('…') {
        None => line == shown,
        Some((start, rest)) => line.strip_prefix(start).is_some_and(|line| {
            let mut cuts = (0..=line.len()).filter_map(|at| line.get(at..));
            cuts.any(|tail| is_shown_as(tail, rest))
        }),
    }
}

fn shop() -> World {
    let world = World::with_git();
    let example = fs::read(repository().join("examples/checkout.py")).unwrap();
    world.write("checkout.py", example);
    let review: Value = serde_json::from_str(include_str!("review.json")).unwrap();
    let edit = |script: &str| {
        Reply::shell(format!(
            "sed '{script}' checkout.py >new; mv new checkout.py"
        ))
    };
    for name in ["codex", "claude"] {
        let tool = world.tool(name);
        for (step, reply) in review[name].as_object().unwrap() {
            tool.on(step, reply.clone());
        }
        let proof = Reply::write("test_prices.py", TEST);
        tool.on(
            "analyze",
            json!({"summary": "The new lines are sound.", "findings": []}),
        )
        .on(
            "fix",
            edit("s/> date.today/< date.today/").then("A coupon now holds until its date."),
        )
        .on(
            "prove",
            proof.then(json!({"command": "python3 -B test_prices.py"})),
        )
        .always(edit("s/= 495/= 595/").then("Shipping costs 5.95 now."));
    }
    world
}

#[test]
#[ignore = "needs Python; run scripts/test.sh"]
fn every_command_prints_what_the_guide_shows() {
    require!("python3.11");
    let (world, examples) = (shop(), examples());
    world.link_program("python3", pinned("python3.11"));
    let mut failed = Vec::new();
    for Example { command, output } in &examples {
        let asks = ASKING.iter().any(|it| command.starts_with(it));
        let answer = if asks { "--yes" } else { "" };
        let printed = world.shell(&format!("{command} {answer} 2>&1")).run();
        let mut lines = printed.stdout.lines();
        for shown in output.iter().filter(|it| !["", "…"].contains(&it.as_str())) {
            assert!(
                lines.any(|line| is_shown_as(line, shown)),
                "`{command}` did not print {shown:?} in its place:\n{}",
                printed.stdout
            );
        }
        failed.extend((!printed.status.success()).then_some(command.as_str()));
    }
    assert_eq!(failed, [r#"git commit -m "Add the checkout""#]);
    let committed = world.git(["show", "HEAD:checkout.py"]);
    for mended in ["code = ?", "< date.today", "round(", "= 495"] {
        assert!(committed.contains(mended), "{committed}");
    }
}
