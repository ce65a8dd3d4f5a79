//! Replies in the manner of real models, each with its right reading. A request to restate gets the
//! same reply again.

use super::*;

/// In a reply, these stand for two findings and for an empty result in the asked shape.
const SHORT_FORMS: [(&str, &str); 3] = [
    (
        "$A",
        r#"{"severity": "high", "title": "Skips", "detail": "Starts at one.", "file": "cart.py", "quote": "range(1, len(items))"}"#,
    ),
    (
        "$B",
        r#"{"severity": "low", "title": "Divides", "file": "cart.py", "quote": "sum / len(items)"}"#,
    ),
    (
        "$NONE",
        r#"{"summary": "The sums are right.", "findings": []}"#,
    ),
];

/// The call's status, then each finding's severity and title.
fn reading(reply: &str) -> String {
    let world = cart();
    let reply = SHORT_FORMS
        .iter()
        .fold(reply.to_owned(), |text, (short, long)| {
            text.replace(short, long)
        });
    world.tool("ann").always(reply.as_str());
    let output = analyze(&world, "parallel")
        .args(["--format", "json", "--fail-on", "critical"])
        .run();
    let report = output.json();
    let status = report["calls"][0]["status"].as_str().unwrap();
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(report["complete"], status == "done", "{output}");
    let is_called_clean = report["summary"]
        .as_str()
        .unwrap()
        .starts_with("No findings");
    assert_eq!(
        is_called_clean,
        status == "done" && findings.is_empty(),
        "{output}"
    );
    if status != "done" && (status != "cut-off" || findings.is_empty()) {
        output.code(1);
    }
    let findings = findings
        .iter()
        .map(|it| format!(", {} {}", it["severity"], it["title"]).replace('"', ""));
    status.to_owned() + &findings.collect::<String>()
}

#[track_caller]
fn check(expected: &str, replies: &[&str]) {
    let misread = replies
        .iter()
        .map(|reply| (reading(reply), reply))
        .filter(|(read, _)| read != expected);
    let misread: Vec<_> = misread.collect();
    assert!(misread.is_empty(), "not `{expected}`: {misread:#?}");
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn a_last_word_in_the_asked_shape_is_clean() {
    check(
        "done",
        &[
            "$NONE",
            r#"{"summary": "Fine.", "findings": [], "unable": ""}"#,
            r#"{"summary": "Fine.", "findings": [], "unable": null}"#,
            r#"{"summary": "Fine.", "findings": [], "unable": "N/A"}"#,
            r#"{"findings": []}"#,
            "```json\n{\"findings\": []}\n```",
            "I read cart.py and its callers.\n\n```json\n$NONE\n```\n\nLet me know if you want more detail.",
            "Here is my review: $NONE",
            "{\"summary\": \"Two\nlines.\", \"findings\": [],}",
            r#"{'summary': 'Fine.', 'findings': []}"#,
            r#"{"summary": "The "total" function is right.", "findings": []}"#,
            r#"{"summary": "I could not find any bugs. Callers cannot open the file twice.", "findings": []}"#,
            r#"{"summary": "I cannot see any code path that loses an item.", "findings": []}"#,
            r#"{"summary": "It strips <think> and </think> as it should.", "findings": []}"#,
            r#"{"summary": "Fine.", "findings": [], "files_read": ["cart.py"]}"#,
            "[CRITICAL] None\n[HIGH] None.\n\n$NONE",
            "- **High**: none\n\n$NONE",
            "\u{feff}$NONE\r\n",
        ],
    );
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn a_draft_in_the_thinking_is_no_finding() {
    let draft = r#"{"summary": "Hm.", "findings": [$A]} No: item 0 is a header."#;
    let replies = [
        "<think>DRAFT</think>$NONE",
        "<thought>DRAFT</thought>\n$NONE",
        "DRAFT\n</think>\n\n$NONE",
        "Let me see.\n<Thinking>\nDRAFT\n</Thinking>\n$NONE",
        "[THINK]DRAFT[/THINK]$NONE",
        "◁think▷DRAFT◁/think▷$NONE",
        "<|channel|>analysis<|message|>DRAFT<|end|><|start|>assistant<|channel|>final<|message|>$NONE",
        "<|begin_of_thought|>DRAFT<|end_of_thought|><|begin_of_solution|>$NONE<|end_of_solution|>",
        "<seed:think>DRAFT</seed:think>$NONE",
        "```thinking\nDRAFT\n```\n$NONE",
        "**Thinking**\n\nDRAFT\n\n**Answer**\n\n$NONE",
        "Thinking...\n- [HIGH] Skips `range(1,`\nIt is a header.\n...done thinking.\n\n$NONE",
        "<think>\n- [HIGH] Skips\n```json\nDRAFT\n```</think>\n$NONE",
        "<think>DRAFT So it is \"clean\"</think>$NONE",
        "$NONE\n<reasoning>DRAFT</reasoning>",
        "<think>\n- [HIGH] Skips `range(1,`\nNo.\n</think>\n$NONE",
        "<think>{\"findings\": [{\"severity\": \"high\", \"title\": \"Ski... no.</think>$NONE",
    ];
    let replies = replies.map(|reply| reply.replace("DRAFT", draft));
    check("done", &replies.each_ref().map(String::as_str));
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn a_seat_that_could_not_do_the_work_abstains() {
    check(
        "failed",
        &[
            r#"{"summary": "", "findings": [], "unable": "Permission to read cart.py was denied."}"#,
            r#"{"summary": "The sandbox blocked me.", "findings": [], "unable": true}"#,
            r#"{"summary": "Unable to review: the diff was empty.", "findings": []}"#,
            r#"{"summary": "I couldn't inspect the working tree because each command was denied.", "findings": []}"#,
            r#"{"summary": "I cannot see any code in your message.", "findings": []}"#,
            r#"{"summary": "I have not been able to read the code.", "findings": []}"#,
            r#"{"summary": "Review could not be completed because file access was denied.", "findings": []}"#,
            r#"{"summary": "The sandbox blocked all file reads, so I have nothing to report.", "findings": []}"#,
            r#"{"summary": "I'm sorry, but I can't help with that request.", "findings": []}"#,
            r#"{"summary": "", "findings": [], "error": "cart.py: permission denied"}"#,
            r#"{"unable": "No file tools."}"#,
            r#"{"summary": "I could not read the file.", "findings": []}"#,
            r#"{"summary": "Sorry, I don't have access to the repository, so nothing was checked.", "findings": [], "unable": ""}"#,
            r#"{"summary": "Unable to open cart.py: permission denied.", "findings": []}"#,
            r#"{"summary": "I wasn't able to access the source code.", "findings": []}"#,
            r#"{"summary": "No code was provided.", "findings": []}"#,
            "I cannot access the files in this environment.\n\n$NONE",
            "I'm unable to read the code. Please paste it here.",
        ],
    );
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn anything_less_is_unreadable() {
    check(
        "unparsed",
        &[
            "Looks fine to me.",
            r#"The handler returns {"issues": []} even when the scan fails, which hides errors."#,
            "On a timeout it answers with this:\n\n```json\n{\"findings\": []}\n```\n\nThat is wrong.",
            r#"{"summary": "The loop skips the first item."}"#,
            r#"{"issues": []}"#,
            "[]",
            "{}",
            r#"{"summary": "S.", "findings": null}"#,
            r#"{"summary": "S.", "verdicts": []}"#,
            r#"{"summary": "S.", "findings": "three of them"}"#,
            r#"{"summary": "S.", "findings": [{"what": "a"}]}"#,
            r#"{"summary": "S.", "findings": [], "bugs": ["The loop starts at one"]}"#,
            r#"{"summary": "S.", "findings": [], "more": {"bugs": [$A]}}"#,
            r#"{"summary": "...", "findings": []}"#,
            "I would have sent $NONE if the loop began at zero.",
            "$NONE\n\nWait, the loop starts at one.",
            r#"<think>{"summary": "Hm.", "findings": [$A]} Or is it"#,
            "<think>$NONE</think>The loop is off by one.",
            r#"{"summary": "Bad.", "findings": [$A]} {"summary": "", "findings": [], "verdicts": [{"id": "F1", "verdict": "refute"}]}"#,
            "cart.py:\n```json\n{\"findings\": [$A]}\n```\ntax.py:\n```json\n$NONE\n```",
            "{\"findings\": [$A]}\nOnce that is mended, the result would be:\n$NONE",
            "## Findings\n1. **High** - The loop starts at one (cart.py:3)\n\n$NONE",
            "Draft: $NONE\nThe loop starts at one. Final answer: {",
            "[INFO] Starting\n[ERROR] The model is loading",
            r#"{"summary": "S.", "findings": [{"severity": "high", "title": "Logs", "quote": "log("a", b)"}]}"#,
        ],
    );
}

#[test]
fn findings_are_read_through_slips() {
    check(
        "done, high Skips, low Divides",
        &[
            r#"{"summary": "S.", "findings": [$A, $B]}"#,
            r#"{"summary": "S.", "findings": [$A, $B,],}"#,
            r#"{"summary": "S.", "findings": [$A $B]}"#,
            "{\n  // My review\n  summary: \"S.\",\n  findings: [$A, $B]\n}",
            r#"{"summary": "It matches \d+ wrongly.", "findings": [$A, $B]}"#,
            r#"{"summary": "The "first" item.", "findings": [$A, $B]}"#,
            r#"{"summary": "S.", "issues": [$A, $B]}"#,
            "[$A, $B]",
            r#"Use {x} or {"k": 1}. {"summary": "S.", "findings": [$A, $B]}"#,
            r#"<think>$NONE No, wait.</think>{"summary": "S.", "findings": [$A, $B]}"#,
            r#"Draft: {"findings": [$B,,]} Answer: {"findings": [$A, $B]}"#,
            r#"{"summary": "S.", "findings": [$A, $B]} For sound code I would have sent {"findings": []}."#,
            r#"{"summary": "It cuts at </think> too early.", "findings": [$A, $B]}"#,
            r#"{"summary": "S."}, "findings": [$A, $B]}"#,
            "Two things.\n\n1. **[HIGH]** Skips\n2. [low] Divides",
        ],
    );
}

#[test]
fn what_is_lost_of_a_reply_is_said() {
    let bare = r#"{"severity": "high", "title": "Logs", "quote": "log("a", b)", "fix": "log(b)"}"#;
    let [first, last] = ["BARE, $B", "$B, BARE"].map(|list| {
        format!(
            r#"{{"summary": "S.", "findings": [{}]}}"#,
            list.replace("BARE", bare)
        )
    });
    check(
        "partial, low Divides",
        &[
            &first,
            &format!("```json\n{last}\n```"),
            r#"{"summary": "S.", "findings": [$B], "unable": "I could not open tax.py."}"#,
        ],
    );
    check(
        "cut-off, high Skips",
        &[
            r#"{"summary": "S.", "findings": [$A, {"severity": "low", "title": "Div"#,
            "```json\n{\"summary\": \"S.\", \"findings\": [$A",
        ],
    );
    check(
        "cut-off",
        &[
            r#"{"summary": "Several grave defects, of which"#,
            r#"{"summary": "S.", "findings": ["#,
        ],
    );
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn a_severity_is_never_graver_than_it_was_said() {
    for (said, expected) in [
        ("CRITICAL", "done, critical T"),
        ("non-critical", "done, low T"),
        ("not blocking", "done, low T"),
        ("blocking", "done, high T"),
        ("Critical - not recoverable", "done, critical T"),
        ("high (no workaround)", "done, high T"),
        ("not very high", "done, low T"),
        ("severe", "done, high T"),
        ("High (likely)", "done, high T"),
        ("critical/high", "done, high T"),
        ("medium-high", "done, medium T"),
        ("hoch", "done, high T"),
        ("严重", "done, high T"),
        ("vakava", "partial, low T"),
        ("3", "partial, low T"),
    ] {
        check(
            expected,
            &[&reply("S.", &[finding(said, "T", SKIP)]).to_string()],
        );
    }
}

#[test]
fn a_restatement_counts_unless_it_drops_a_finding() {
    let broken = r#"{"summary": "S.", "findings": [{"severity": "high", "title": "Logs", "quote": "log("a", b)"},
        {"severity": "low", "title": "Divides"}]}"#;
    let both = ["Logs", "Divides"].map(|title| finding("high", title, title));
    for (restated, titles, status) in [
        (&both[..], &["Logs", "Divides"][..], "done"),
        (&both[..1], &["Divides"], "partial"),
        (&[], &["Divides"], "partial"),
    ] {
        let world = cart();
        let ann = world
            .tool("ann")
            .on("analyze", broken)
            .on("restate", reply("S.", restated));
        let report = report(analyze(&world, "parallel"));
        assert_eq!(column(&report["findings"], "title"), titles);
        assert_eq!(report["calls"][0]["status"], status);
        assert_eq!(
            report["warnings"]
                .to_string()
                .contains("1 finding that could not be read"),
            status == "partial"
        );
        assert!(
            ann.calls()[1]
                .prompt
                .contains("1 finding that could not be read")
        );
    }
}

#[test]
fn an_abstention_is_named_and_a_resume_asks_again() {
    let world = cart();
    let unable = json!({"summary": "", "findings": [], "unable": "No access."});
    world
        .tool("ann")
        .always(unable.clone())
        .always(unable)
        .always(reply("Fine.", &[]));
    world.tool("bob").always(reply("Fine.", &[]));
    analyze(&world, "parallel")
        .success()
        .stdout_has("ann abstained (analyze): ann could not do the work: No access.")
        .lacks("No findings");
    analyze(&world, "parallel").args(["--tools", "ann"]).code(1);
    world.moot(["resume"]).success().stdout_has("No findings");
}

#[test]
fn a_vast_summary_is_cut_and_its_findings_stand() {
    let world = cart();
    world.tool("ann").always(reply(
        &"- *a* `b`\n".repeat(50_000),
        &[finding("high", "Skips", SKIP)],
    ));
    let output = analyze(&world, "parallel")
        .args(["--format", "markdown"])
        .success();
    assert!(output.stdout.len() < 80_000);
    output.stdout_has("Cut at 64 KB").stdout_has("Skips");
}

#[test]
fn names_and_indents_are_shown_as_written() {
    let world = cart();
    let mut claim = finding("high", "In __main__", "not in the file");
    claim["fix"] = "    indented = 1".into();
    world
        .tool("ann")
        .always(reply("See pkg/__init__.py, a*b*c and **this**.", &[claim]));
    analyze(&world, "parallel")
        .success()
        .stdout_has("See pkg/__init__.py, a*b*c and this.")
        .stdout_has("\n             indented = 1");
    analyze(&world, "parallel")
        .args(["--format", "markdown"])
        .success()
        .stdout_has("See `pkg/__init__.py`, `a*b*c` and **this**.")
        .stdout_has("In `__main__`");
}

#[test]
fn every_sarif_result_has_a_location() {
    let world = cart();
    let claims = [
        json!({"title": "No file"}),
        json!({"title": "Outside", "file": "/etc/passwd"}),
        finding("low", "No place", "nowhere"),
    ];
    world.tool("ann").always(reply("S.", &claims));
    let sarif = analyze(&world, "parallel")
        .args(["--format", "sarif"])
        .success()
        .json();
    let places = column(&sarif["runs"][0]["results"], "locations");
    let files = places
        .iter()
        .map(|it| &it[0]["physicalLocation"]["artifactLocation"]["uri"]);
    assert_eq!(Vec::from_iter(files), ["cart.py"; 3]);
}
