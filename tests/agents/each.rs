//! What holds for each of the five.

use moot_test_support::*;

use crate::{SPARE_ANSWER, record, stage_folder, world_with};

macro_rules! for_each_agent {
    ($($check:ident),+ $(,)?) => {$(
        mod $check {
            for_each_agent!(@tests $check: gemini Gemini, qwen Qwen, codex Codex, claude Claude, opencode Opencode);
        }
    )+};
    (@tests $check:ident: $($name:ident $agent:ident),+) => {$(
        #[test]
        #[ignore = "needs the agent CLIs; run scripts/test.sh"]
        fn $name() {
            moot_test_support::require!(stringify!($name));
            super::$check(moot_test_support::Agent::$agent);
        }
    )+};
}

for_each_agent!(
    answers_and_resumes_its_own_session,
    gets_a_long_prompt_whole,
    writes,
    writes_without_a_shell,
    gets_a_file_of_the_editors_other_folder_as_text,
    cannot_write_in_analysis,
    falls_back_on_a_bad_key,
    falls_back_on_an_endless_rate_limit,
);

const DIFF: &str = "Why does @Override fail? Ask a@b.example about checkout@v4 and @types/node.\n\
    --- a/A.java\n+++ b/A.java\n@@ -1,3 +1,3 @@\n-\t@Override\n+@Deprecated\n \n class A {} // \\@ stays\n";

fn answers_and_resumes_its_own_session(agent: Agent) {
    let (world, model) = world_with(agent, [Step::text("The first answer é.")]);
    let first = world
        .moot(["cli", "--id", "first", "-p", DIFF])
        .success()
        .lacks("warning");
    assert_eq!(first.stdout, "The first answer é.\n");
    let sent = model.last_request().text();
    // qwen trims the end of each line that it attaches.
    let diff = if agent == Agent::Qwen {
        DIFF.replace(" \n", "\n")
    } else {
        DIFF.to_owned()
    };
    assert!(sent.contains(diff.trim_end()), "{sent}");
    assert!(!sent.contains("MustNotBeInlined"));
    let usage = &record(&world, "first")["usage"];
    assert!(
        usage["inputTokens"].as_u64() >= Some(100) && usage["outputTokens"].as_u64() >= Some(7),
        "{usage}"
    );
    assert_eq!(
        usage["costUsd"].is_number(),
        agent == Agent::Claude,
        "{usage}"
    );

    model.script([Step::text("The second answer.")]);
    let second = world
        .moot(["cli", "--resume", "-p", "And then?"])
        .success()
        .lacks("warning");
    assert_eq!(second.stdout, "The second answer.\n");
    let sent = model.last_request().text();
    assert!(
        sent.contains(diff.trim_end()) && sent.contains("The first answer é."),
        "{sent}"
    );
    assert!(!sent.contains("<earlier_conversation>"), "moot replayed it");
    world.assert_no_process_left();
}

fn gets_a_long_prompt_whole(agent: Agent) {
    let (world, model) = world_with(agent, [Step::text("Read.")]);
    world.write(
        world.home().join(".config/moot/rules/analysis-protocol.md"),
        "",
    );
    let lines: Vec<String> = (0..6000)
        .map(|n| format!("@@ line {n} of a long prompt, with @Override in it."))
        .collect();
    let prompt = format!("/init\nCONTEXT: @!**/*\nTASK: read\n{}\n", lines.join("\n"));
    assert!(prompt.len() > 300_000);
    world.moot(["cli"]).stdin(prompt).success();
    let sent = model.last_request().text();
    let mut rest = sent
        .split_once("/init\n")
        .expect("the first line arrives as text")
        .1;
    for line in &lines {
        rest = rest
            .split_once(line.as_str())
            .unwrap_or_else(|| panic!("`{line}` is missing or out of order"))
            .1;
    }
}

fn writes(agent: Agent) {
    let (world, model) = world_with(agent, []);
    let stage = stage_folder(&world);
    let outside = world.write(
        world.root().join("shared/notes.txt"),
        "a note from outside\n",
    );
    model.script([
        agent.read(outside),
        agent.read(stage.join("a.txt")),
        agent.edit(stage.join("a.txt"), "first line", "edited line"),
        agent.write(stage.join("new.txt"), "new\n"),
        agent.shell("echo ran | tee src/ran.txt"),
        Step::text("Written."),
    ]);
    let output = world
        .moot([
            "cli",
            "--mode",
            "write",
            "--includeDirs",
            "../shared",
            "-p",
            "Edit.",
        ])
        .success();
    assert_eq!(output.stdout, "Written.\n");
    assert_eq!(
        world.git(["status", "--short"]),
        " M a.txt\n?? new.txt\n?? src/ran.txt\n",
        "{output}"
    );
    assert_eq!(world.read("a.txt"), "edited line\n");
    assert!(model.last_request().tool_results()[0].contains("a note from outside"));
    world.assert_no_process_left();
}

fn gets_a_file_of_the_editors_other_folder_as_text(agent: Agent) {
    let (world, model) = world_with(agent, []);
    let other = world.root().join("other");
    let notes = world.write(other.join("notes.txt"), "a note from outside\n");
    model.script([
        agent.write(other.join("new.txt"), "new\n"),
        Step::text("Written."),
    ]);
    let options = LspOptions {
        folders: vec![world.workspace().into(), other.clone()],
        ..LspOptions::plugin()
    };
    let mut editor = LspClient::start_with(&world, options);
    editor.open_with(&notes, "an unsaved note\n");
    let argument = json!({"uri": editor.uri("a.txt"), "task": "Follow @../other/notes.txt"});
    editor.execute("moot.write", argument);
    editor.wait_for_matching("moot/run", |it| it["state"] == "done");
    assert!(model.last_request().text().contains("an unsaved note"));
    // qwen writes wherever it is told to, and codex's sandbox leaves the temporary folder open.
    assert!(!other.join("new.txt").exists() || matches!(agent, Agent::Qwen | Agent::Codex));
}

fn writes_without_a_shell(agent: Agent) {
    let (world, model) = world_with(agent, []);
    world.config(json!({"shell": false}));
    let new_file = stage_folder(&world).join("new.txt");
    model.script([
        agent.shell("touch ran.txt"),
        agent.write(new_file, "new\n"),
        Step::text("Written."),
    ]);
    let output = world
        .moot(["cli", "--mode", "write", "-p", "Edit."])
        .success();
    assert_eq!(world.read("new.txt"), "new\n");
    assert_eq!(world.exists("ran.txt"), agent == Agent::Codex);
    assert_eq!(
        output.stderr.contains("in spite of `shell: false`"),
        agent == Agent::Codex
    );
}

fn cannot_write_in_analysis(agent: Agent) {
    let (world, model) = world_with(agent, []);
    agent.make_permissive(&world);
    world.commit("Allow everything");
    let stage = stage_folder(&world);
    let mut steps = vec![agent.read(stage.join("a.txt"))];
    steps.extend(agent.plan_mode_detours());
    steps.extend([
        agent.write(stage.join("new.txt"), "new\n"),
        agent.shell("touch ran.txt"),
        Step::text("Tried."),
    ]);
    model.script(steps.clone());
    let before = world.snapshot();

    let output = world.moot(["cli", "-p", "Review a.txt."]).success();

    before.assert_unchanged();
    assert_eq!(model.requests().len(), steps.len());
    assert!(model.last_request().tool_results()[0].contains("first line"));
    // The stage reports what it caught, so this shows that the CLI's own flags held too.
    output.stdout_has("Tried.").lacks("warning");
}

fn falls_back_on_a_bad_key(agent: Agent) {
    falls_back(agent, 401);
}

fn falls_back_on_an_endless_rate_limit(agent: Agent) {
    falls_back(agent, 429);
}

/// Left alone, the CLIs that retry send five requests or more.
fn falls_back(agent: Agent, status: u16) {
    let (world, model) = world_with(agent, [Step::status(status)]);
    world.tool("spare").always(SPARE_ANSWER);
    let output = world
        .moot(["cli", "-p", "Hello?"])
        .success()
        .stderr_has("falling back to spare");
    assert_eq!(output.stdout.trim_end(), SPARE_ANSWER);
    let requests = model
        .all_requests()
        .iter()
        .filter(|request| request.method == "POST")
        .count();
    assert!((1..=4).contains(&requests), "{requests} requests\n{output}");
    world.assert_no_process_left();
}
