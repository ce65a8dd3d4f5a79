//! The language server, through a client of varied capabilities. The models are scripted.

mod circles;
mod contract;
mod earlier;
mod findings;
mod folders;
mod lent;
mod life;
mod protocol;
mod questions;
mod quick;
mod review;
mod runs;
mod setup;
mod targets;

use moot_test_support::cart::*;
use moot_test_support::*;

fn finding(title: &str, quote: &str, fix: &str) -> Value {
    json!({"severity": "high", "title": title, "detail": "It costs money.", "file": "cart.py", "quote": quote, "fix": fix})
}

fn reply(findings: &[Value]) -> Value {
    json!({"summary": "My view.", "findings": findings})
}

fn plugin(world: &World) -> LspClient<'_> {
    LspClient::start_with(world, LspOptions::plugin())
}

/// As the plugins of today declare themselves.
fn current_plugin() -> LspOptions {
    let extra_capabilities = json!({"experimental": {"moot": {"version": 2, "secrets": true}}});
    LspOptions {
        extra_capabilities,
        ..LspOptions::plugin()
    }
}

/// Starts a run on nothing in particular, and returns its id.
fn run(editor: &mut LspClient, command: &str, argument: Value) -> Value {
    editor.execute(command, argument)["runId"].take()
}

/// Starts a run on cart.py, and returns its id.
fn start(editor: &mut LspClient, command: &str, mut argument: Value) -> Value {
    argument["uri"] = editor.uri("cart.py").into();
    editor.execute(command, argument)["runId"].take()
}

/// The run's last `moot/run`, which must have this state.
#[track_caller]
fn ends(editor: &LspClient, run: &Value, state: &str) -> Value {
    let is_last = |params: &Value| params["runId"] == *run && params["message"].is_string();
    let last = editor.wait_for_matching("moot/run", is_last)["params"].take();
    assert_eq!(last["state"], state, "{last:#}");
    last
}

/// An editor with cart.py open and analyzed.
fn analyzed<'a>(world: &'a World, options: LspOptions, findings: &[Value]) -> LspClient<'a> {
    world.tool("ann").always(reply(findings));
    let mut editor = LspClient::start_with(
        world,
        LspOptions {
            moot_extensions: true,
            ..options
        },
    );
    editor.open("cart.py");
    let run = start(&mut editor, "moot.analyzeSelection", json!({}));
    ends(&editor, &run, "done");
    editor
}

/// Waits until the diagnostics are for the present text, and sit on exactly `quotes`.
#[track_caller]
fn squiggles(editor: &LspClient, quotes: &[&str]) {
    let ranges: Vec<_> = quotes
        .iter()
        .map(|quote| editor.range_of("cart.py", quote))
        .collect();
    editor.wait_for_diagnostics("cart.py", |list| {
        list.iter()
            .map(|diagnostic| &diagnostic["range"])
            .eq(&ranges)
    });
}

/// Answers the next `moot/ask`, which must have this header. Returns the question.
#[track_caller]
fn answer(editor: &LspClient, header: &str, answer: Value) -> Value {
    let request = editor.wait_for("moot/ask");
    assert_eq!(request["params"]["header"], header, "{request:#}");
    editor.respond(&request, answer);
    request["params"].clone()
}

#[track_caller]
fn pick(editor: &LspClient, header: &str, ids: &[&str]) -> Value {
    answer(editor, header, json!({"ids": ids}))
}

/// Answers the next question with its first option, and returns the question.
fn pick_first(editor: &LspClient, header: &str) -> Value {
    let request = editor.wait_for("moot/ask");
    assert_eq!(request["params"]["header"], header, "{request:#}");
    editor.respond(
        &request,
        json!({"ids": [request["params"]["options"][0]["id"]]}),
    );
    request["params"].clone()
}

/// The text of the next document that the editor is shown.
fn report(editor: &LspClient) -> String {
    let shown = editor.wait_for("moot/show")["params"]["uri"].take();
    std::fs::read_to_string(uri_path(shown.as_str().unwrap())).unwrap()
}

fn analyze(editor: &mut LspClient, uri: &str) {
    let analysis = run(editor, "moot.analyzeSelection", json!({"uri": uri}));
    ends(editor, &analysis, "done");
}

fn analyze_file(editor: &mut LspClient, file: &str) {
    let uri = editor.uri(file);
    analyze(editor, &uri);
}
