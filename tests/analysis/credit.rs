//! Findings and verdicts name who really answered.

use super::*;

fn raises_and_upholds(world: &World, name: &str) -> Tool {
    let found = reply("Bad.", &[finding("high", "Skips the first item", SKIP)]);
    world.tool(name).always(judging(found, "F1 uphold"))
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn one_model_in_two_seats_does_not_confirm_itself_in_any_mode() {
    for mode in [
        "parallel",
        "sequential",
        "collaborative",
        "debate",
        "challenge",
        "panel",
    ] {
        for order in ["ann,bob", "bob,ann"] {
            let world = cart();
            world.tool("ann").always(Reply::fail(1, "Down."));
            raises_and_upholds(&world, "bob").configure(json!({"primaryModel": "big"}));
            let report = report(analyze(&world, mode).args(["--tools", order]));
            assert_eq!(
                column(&report["findings"], "status"),
                ["unexamined"],
                "{mode} {order}"
            );
            assert_eq!(report["findings"][0]["raisedBy"], json!(["bob"]));
            assert!(
                column(&report["findings"][0]["verdicts"], "seat")
                    .iter()
                    .all(|seat| seat == "bob")
            );
            assert!(
                column(&report["calls"], "answeredBy")
                    .iter()
                    .all(|seat| seat == "bob")
            );
            assert_eq!(
                report["notes"].as_array().unwrap().last().unwrap(),
                "bob:big answered for two seats, so their agreement is one model's"
            );
        }
    }
}

#[test]
fn a_stand_in_is_named_and_does_not_examine_its_own_finding() {
    let world = cart();
    world.tool("ann").always(Reply::fail(1, "Down."));
    let cid = raises_and_upholds(&world, "cid");
    world
        .tool("bob")
        .on("analyze", reply("Fine.", &[]))
        .on("examine", judging(reply("So.", &[]), "F1 uphold"));
    let report = report(analyze(&world, "panel").args(["--tools", "ann,bob"]));
    assert_eq!(column(&report["findings"], "status"), ["confirmed"]);
    assert_eq!(report["findings"][0]["raisedBy"], json!(["cid"]));
    assert_eq!(cid.calls().len(), 1);
    world
        .moot(["findings"])
        .success()
        .stdout_has("raised by cid; upheld by bob");
}

#[test]
fn a_secondary_model_that_stands_in_is_named_with_its_model() {
    let world = cart();
    let ann = raises_and_upholds(&world, "ann").on_model("big", Reply::fail(1, "Down."));
    ann.configure(json!({"primaryModel": "big", "secondaryModel": "small"}));
    for tools in ["ann,ann", "ann,ann:small"] {
        let report = report(analyze(&world, "challenge").args(["--tools", tools]));
        assert_eq!(column(&report["findings"], "status"), ["unexamined"]);
        assert_eq!(report["findings"][0]["raisedBy"], json!(["ann:small"]));
    }
}

#[test]
fn a_stand_in_cannot_refute_away_what_it_raised_from_the_other_seat() {
    for order in ["ann,bob", "bob,ann"] {
        let world = cart();
        let found = reply("Bad.", &[finding("high", "Skips", SKIP)]);
        world
            .tool("ann")
            .on("analyze", found)
            .on("challenge", judging(reply("No.", &[]), "F1 refute"));
        world.tool("bob").always(Reply::fail(1, "Down."));
        analyze(&world, "challenge")
            .args(["--tools", order, "--fail-on", "high"])
            .code(3)
            .stdout_has("unexamined");
    }
}

#[test]
fn a_stand_in_without_a_primary_model_takes_the_model_of_its_seat() {
    for order in ["ann,bob:big", "bob:big,ann"] {
        let world = cart();
        world.tool("ann").always(Reply::fail(1, "Down."));
        let bob = raises_and_upholds(&world, "bob");
        let report = report(analyze(&world, "challenge").args(["--tools", order]));
        assert_eq!(column(&report["findings"], "status"), ["unexamined"]);
        assert_eq!(report["findings"][0]["raisedBy"], json!(["bob:big"]));
        assert_eq!(
            Vec::from_iter(bob.calls().into_iter().map(|it| it.model)),
            ["big", "big"]
        );
    }
}

#[test]
fn when_every_seat_fails_each_is_counted_and_named_as_it_was_asked() {
    let world = cart();
    for name in ["ann", "bob", "cid"] {
        world.tool(name).always(Reply::fail(1, "Down."));
    }
    analyze(&world, "parallel")
        .args(["--tools", "ann,bob"])
        .code(1)
        .stdout_has("incomplete: 2 steps failed")
        .stderr_has("seat ann: ")
        .stderr_has("seat bob: ")
        .stderr_has("✗ Analyze · ann")
        .stderr_has("✗ Analyze · bob");
}
