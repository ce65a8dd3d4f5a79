//! The three ways of asking, and what editors do to a question.

use super::*;

const METHOD_NOT_FOUND: i32 = -32601;
const WARNING: i32 = 2;

/// Starts `quick` with a task so short that its first question is a single choice.
fn asking(world: &World, options: LspOptions) -> (LspClient<'_>, Value) {
    world.tool("ann").always(reply(&[]));
    world.tool("bob").always(reply(&[]));
    let mut editor = LspClient::start_with(world, options);
    let run = start(&mut editor, "moot.quick", json!({"task": "fix it"}));
    (editor, run)
}

fn open_question(editor: &mut LspClient) -> std::path::PathBuf {
    let path = uri_path(
        editor.wait_for("window/showDocument")["params"]["uri"]
            .as_str()
            .unwrap(),
    );
    editor.open(&path);
    path
}

fn act(editor: &mut LspClient, document: &std::path::Path, title: &str) {
    editor.take_action(document, &editor.range_of(document, "# moot"), title);
}

#[test]
fn a_plain_client_is_asked_by_message_and_by_document() {
    let world = cart();
    let (mut editor, _) = asking(&world, LspOptions::default());
    let request = editor.wait_for("window/showMessageRequest");
    editor.respond(&request, request["params"]["actions"][0].clone());

    let document = open_question(&mut editor);
    editor.type_after(&document, "this line ---\n", "It is short\nby one item");
    act(&mut editor, &document, "Send the answer");

    let document = open_question(&mut editor);
    editor.replace(&document, "[x] 1. ann", "[ ] 1. ann");
    editor.replace(&document, "[ ] 2. bob", "[X] 2. bob");
    act(&mut editor, &document, "Send the ticked options");

    for _agent_and_confirmation in 0..2 {
        let request = editor.wait_for("window/showMessageRequest");
        editor.respond(&request, request["params"]["actions"][0].clone());
    }
    let next = editor.wait_for("window/showMessageRequest");
    let calls = world.calls();
    assert!(
        calls.len() == 1
            && calls[0].tool == "bob"
            && calls[0].prompt.contains("It is short\nby one item")
    );
    assert!(!document.exists());
    editor.respond(&next, Value::Null);
    editor.wait_for_matching("window/showMessage", |params| {
        params["message"] == "moot: Cancelled"
    });
    editor.shutdown();
}

#[test]
fn method_not_found_leads_to_the_next_way_of_asking() {
    let world = cart();
    let (mut editor, run) = asking(&world, LspOptions::plugin());
    for method in ["moot/ask", "window/showMessageRequest"] {
        editor.respond_with_error(
            &editor.wait_for(method),
            METHOD_NOT_FOUND,
            "Method not found",
        );
    }
    let document = uri_path(
        editor.wait_for("moot/show")["params"]["uri"]
            .as_str()
            .unwrap(),
    );
    editor.open(&document);
    act(&mut editor, &document, "Let the tools explore");
    answer(&editor, "Tools", Value::Null);
    ends(&editor, &run, "cancelled");
    editor.shutdown();
}

#[test]
fn a_question_never_answered_can_be_cancelled_and_a_late_answer_is_ignored() {
    let world = cart();
    let (mut editor, run) = asking(&world, LspOptions::plugin());
    let question = editor.wait_for("moot/ask");
    assert_eq!(
        editor.received("moot/run").pop().unwrap()["state"],
        "waiting"
    );
    editor.execute("moot.cancel", json!({"runId": run}));
    ends(&editor, &run, "cancelled");
    assert_eq!(
        editor.wait_for("$/cancelRequest")["params"]["id"],
        question["id"]
    );
    editor.respond(&question, json!({"ids": ["explore"]}));
    let run = start(&mut editor, "moot.challenge", json!({}));
    ends(&editor, &run, "done");
    editor.shutdown();
}

#[test]
fn an_answer_that_is_no_choice_fails_the_run() {
    let world = cart();
    let (editor, run) = asking(&world, LspOptions::plugin());
    pick(&editor, "Clarify", &["something else"]);
    assert!(
        ends(&editor, &run, "failed")["message"]
            .as_str()
            .unwrap()
            .contains("not one of the choices")
    );
}

#[test]
fn a_question_document_does_not_take_the_focus_from_someone_who_is_typing() {
    let world = cart();
    let (mut editor, _) = asking(&world, LspOptions::default());
    let request = editor.wait_for("window/showMessageRequest");
    editor.open("cart.py");
    editor.type_after("cart.py", "sum = 0", ".0");
    editor.respond_with_error(&request, METHOD_NOT_FOUND, "Method not found");
    editor.wait_for_matching("window/showMessage", |params| {
        params["message"].to_string().contains("is waiting")
    });
    assert!(editor.received("window/showDocument").is_empty());
    editor.take_action(
        "cart.py",
        &editor.range_of("cart.py", SKIP),
        "Answer the question (Clarify)",
    );
    let document = open_question(&mut editor);
    act(&mut editor, &document, "Cancel the run");
    editor.wait_for_matching("window/showMessage", |params| {
        params["message"] == "moot: Cancelled"
    });
}

#[test]
fn a_question_document_is_read_from_disk_if_it_is_not_open_and_is_never_left_behind() {
    let world = cart();
    let ann = world.tool("ann").always("Nothing to do.");
    let mut editor = LspClient::start(&world);
    let ask_for_a_task = |editor: &mut LspClient| {
        start(editor, "moot.write", json!({}));
        let document = uri_path(
            editor.wait_for("window/showDocument")["params"]["uri"]
                .as_str()
                .unwrap(),
        );
        assert!(document.exists());
        document
    };

    let document = ask_for_a_task(&mut editor);
    editor.execute("moot.cancel", json!({}));
    editor.wait_for_matching("window/showMessage", |params| {
        params["message"] == "moot: Cancelled"
    });
    assert!(!document.exists());

    let document = ask_for_a_task(&mut editor);
    world.write(&document, world.read(&document) + "Count the last item too");
    editor.execute("moot.answer", json!({"uri": file_uri(&document)}));
    let end = editor.wait_for_matching("window/showMessage", |params| params["type"] != WARNING);
    assert!(
        ann.calls()
            .iter()
            .any(|call| call.prompt.contains("Count the last item too")),
        "{end}"
    );
    assert!(!document.exists());
}

#[test]
fn an_open_question_that_a_synthesis_lists_twice_is_asked_once() {
    let world = cart();
    let questions = ["How big?", "How big?", "For whom?"];
    let synthesis = json!({"contentions": [], "plan": "Cache it.", "open_questions": questions});
    let ann = world.tool("ann").on("synthesize", synthesis);
    ann.always("Words.");
    let mut editor = plugin(&world);
    let run = start(&mut editor, "moot.discuss", json!({"task": "Cache it"}));
    for expected in ["How big?", "For whom?"] {
        let asked = answer(&editor, "Open question", json!({"text": ""}));
        assert!(asked["question"].to_string().contains(expected), "{asked}");
    }
    pick(&editor, "Discussion", &["conclude"]);
    ends(&editor, &run, "done");
}
