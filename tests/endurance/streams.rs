//! Damaged event streams and replies end in an answer or a failure, and never in a crash or a misplaced finding.

use fastrand::Rng;
use moot_test_support::*;

use crate::damage::{damage_text, damaged};
use crate::*;

const EVENTS_PER_STREAM: usize = 400;

#[test]
fn an_agents_damaged_events_do_not_hide_the_answer_after_them() {
    let (world, mut random) = (project(), seeded());
    let file = world.root().join("events");
    for (name, events) in agent_events() {
        world.add_program(name, &format!("cat '{0}'; cat '{0}' >&2", file.display()));
        for _ in 0..rounds(1) {
            world.write(
                &file,
                stream(&mut random, &events, |event| format!("{event}\n")),
            );
            check_call(&world, name);
        }
    }
}

#[test]
fn an_endpoints_damaged_events_do_not_hide_the_answer_after_them() {
    let (world, mut random) = (project(), seeded());
    for (api, events) in endpoint_events() {
        for _ in 0..rounds(1) {
            let body = stream(&mut random, &events, |event| format!("data: {event}\n\n"));
            let server = ModelServer::for_endpoint([Step::raw(200, "text/event-stream", &body)]);
            world.config(json!({"tools": {api: server.endpoint_config(api)}}));
            check_call(&world, api);
        }
    }
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn a_finding_from_a_damaged_reply_sits_on_real_text() {
    let (world, mut random) = (project(), seeded());
    let file = world.root().join("reply");
    world
        .tool("ann")
        .always(Reply::shell(format!("cat '{}'", file.display())));
    let mut placed = 0;
    for _ in 0..rounds(6) {
        world.write(&file, damaged_reply(&mut random));
        let output = world
            .moot(["analyze", "Well?", "--format", "json"])
            .run()
            .lacks("panicked");
        assert!(matches!(output.status.code(), Some(0 | 1)), "{output}");
        for finding in output.json()["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| !it["range"].is_null())
        {
            let [start, end] = ["start", "end"].map(|side| offset(&finding["range"][side]));
            assert_eq!(finding["quote"], SOURCE[start..end]);
            placed += 1;
        }
        world.moot(["findings"]).success();
    }
    assert!(placed > 0);
}

/// Damaged events, and then the whole ones.
fn stream(random: &mut Rng, events: &Value, line: impl Fn(&str) -> String) -> String {
    let events = events.as_array().unwrap();
    let damaged = (0..EVENTS_PER_STREAM).map(|at| damaged(random, &events[at % events.len()]));
    damaged
        .chain(events.iter().map(Value::to_string))
        .map(|event| line(&event))
        .collect()
}

/// Damage can turn an event into the report of a failure, which then counts.
fn check_call(world: &World, tool: &str) {
    let output = world
        .moot([
            "cli",
            "--no-fallback",
            "--stream",
            "--tool",
            tool,
            "-p",
            "Well?",
        ])
        .run();
    assert!(
        matches!(output.status.code(), Some(0 | 1)) && !output.stderr.contains('\u{1b}'),
        "{output}"
    );
    assert!(output.stderr.contains("The answer."), "{output}");
    let id = calls_on_record(world)[0]["id"].take();
    world
        .moot(["cli", "detail", id.as_str().unwrap()])
        .success()
        .lacks("panicked");
}

fn damaged_reply(random: &mut Rng) -> String {
    let finding = &reply()["findings"][0];
    let mut variant = |number: usize| {
        let mut finding = finding.clone();
        let start = random.usize(..SOURCE.len());
        finding["quote"] = SOURCE[start..random.usize(start..=SOURCE.len())].into();
        finding["title"] = format!("Claim{number}").into();
        let key = random
            .choice(["file", "line", "fix", "quote", "severity", "detail"])
            .unwrap();
        crate::damage::damage_value(random, &mut finding[key]);
        finding
    };
    let text =
        json!({"summary": "Many.", "findings": (0..60).map(&mut variant).collect::<Vec<_>>()})
            .to_string();
    if random.u8(..3) == 0 {
        damage_text(random, &text)
    } else {
        text
    }
}

fn offset(point: &Value) -> usize {
    let [line, column] = ["line", "column"].map(|key| point[key].as_u64().unwrap() as usize - 1);
    SOURCE
        .split_inclusive('\n')
        .take(line)
        .map(str::len)
        .sum::<usize>()
        + column
}

fn agent_events() -> [(&'static str, Value); 5] {
    let (input, tokens) = (
        json!({"command": "ls"}),
        json!({"input_tokens": 5, "output_tokens": 2}),
    );
    let claude = json!([
        {"type": "system", "subtype": "init", "session_id": "s", "model": "m"},
        {"type": "system", "subtype": "api_retry", "error_status": 529, "retry_delay_ms": 500, "error": "busy"},
        {"type": "assistant", "message": {"content": [{"type": "tool_use", "name": "Bash", "input": input}]}},
        {"type": "stream_event", "event": {"delta": {"type": "text_delta", "text": "The answer."}}},
        {"type": "result", "subtype": "success", "result": "The answer.", "usage": tokens, "total_cost_usd": 0.1},
    ]);
    let codex = json!([
        {"type": "thread.started", "thread_id": "t"},
        {"type": "error", "message": "Reconnecting... 1/5 (busy)"},
        {"type": "item.started", "item": {"type": "command_execution", "command": "bash -lc 'ls'"}},
        {"type": "item.started", "item": {"type": "file_change", "changes": [{"path": "a.py"}]}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": "The answer."}},
        {"type": "turn.completed", "usage": tokens},
    ]);
    let gemini = json!([
        {"type": "init", "session_id": "s", "model": "m"},
        {"type": "tool_use", "tool_name": "shell", "parameters": input},
        {"type": "message", "role": "assistant", "content": "The answer."},
        {"type": "result", "status": "success", "stats": tokens},
    ]);
    let opencode = json!([
        {"type": "tool_use", "sessionID": "s", "part": {"tool": "bash", "state": {"input": input}}},
        {"type": "text", "part": {"text": "The answer."}},
        {"type": "step_finish", "part": {"reason": "stop", "cost": 0.1, "tokens": {"input": 5, "output": 2}}},
    ]);
    [
        ("qwen", claude.clone()),
        ("claude", claude),
        ("codex", codex),
        ("gemini", gemini),
        ("opencode", opencode),
    ]
}

fn endpoint_events() -> [(&'static str, Value); 3] {
    let openai = json!([
        {"model": "m", "choices": [{"delta": {"reasoning": "Hm.", "content": "The answer."}}]},
        {"choices": [{"finish_reason": "stop"}], "usage": {"prompt_tokens": 5, "completion_tokens": 2, "cost": 0.1}},
    ]);
    let anthropic = json!([
        {"type": "message_start", "message": {"model": "m", "usage": {"input_tokens": 5}}},
        {"type": "content_block_delta", "delta": {"type": "text_delta", "text": "The answer."}},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 2}},
    ]);
    let gemini = json!([
        {"modelVersion": "m", "candidates": [{"content": {"parts": [{"text": "The answer."}]}}]},
        {"candidates": [{"finishReason": "STOP"}], "usageMetadata": {"promptTokenCount": 5, "candidatesTokenCount": 2}},
    ]);
    [
        ("openai", openai),
        ("anthropic", anthropic),
        ("gemini", gemini),
    ]
}
