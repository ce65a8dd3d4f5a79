use super::*;

fn stats(world: &World) -> Vec<String> {
    let stats = world
        .moot(["findings", "stats", "--format", "json"])
        .success()
        .json();
    let keys = [
        "tool",
        "raised",
        "confirmed",
        "refuted",
        "fixed",
        "dismissed",
    ];
    let line = |tool: &Value| keys.map(|key| tool[key].to_string()).join(" ");
    stats["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[test]
fn each_claim_counts_once_and_outlives_its_finding() {
    let world = World::with_git();
    world
        .moot(["findings", "stats"])
        .success()
        .stderr_has("No tool has raised");
    world.write("a.py", module(0));
    let claims = ["Leak", "Race", "Overflow", "Typo"].iter().zip(5..);
    let claims = claims.map(|(title, line)| claim("a.py", title, &format!("read({line})")));
    let verdicts = |all: &[(&str, &str)]| {
        let verdicts = all
            .iter()
            .map(|(id, verdict)| json!({"id": id, "verdict": verdict}));
        json!({"summary": "So.", "findings": [], "verdicts": Vec::from_iter(verdicts)})
    };
    let ann = world
        .tool("ann")
        .on("analyze", reply(claims))
        .on("examine", reply([]));
    ann.on("defend", verdicts(&[("F2", "refute")]));
    let bob = world.tool("bob").on(
        "analyze",
        reply([claim("a.py", "Wrong divisor", "wrong_count")]),
    );
    bob.on("examine", verdicts(&[("F1", "uphold"), ("F2", "refute")]));
    for _ in 0..2 {
        world.moot(["review"]).success();
        assert_eq!(stats(&world), [r#""ann" 4 1 1 0 0"#, r#""bob" 1 0 0 0 0"#]);
    }

    world.moot(["findings", "dismiss", "F4"]).success();
    world.write("a.py", module(0).replace("read(5)", "closing(five)"));
    let expected = [r#""ann" 4 1 1 1 1"#, r#""bob" 1 0 0 0 0"#];
    assert_eq!(stats(&world), expected);
    world.moot(["findings", "clear"]).success();
    assert_eq!(stats(&world), expected);
    world
        .moot(["findings", "stats"])
        .success()
        .stdout_has("ann   4       1 (25%)");
}
