//! The language server, under the URIs that editors on Windows send.

use super::*;

/// VS Code's spelling, Neovim's, and the two in between.
const DRIVES: [&str; 4] = ["c%3A", "C:", "C%3a", "c:"];

fn uri(drive: &str, path: impl AsRef<Path>) -> String {
    let rest = Path::new("/").join(path.as_ref().strip_prefix(drive_c()).unwrap());
    file_uri(rest).replacen("file://", &format!("file:///{drive}"), 1)
}

fn editor<'a>(world: &'a World, drive: &str) -> LspClient<'a> {
    let (options, folder) = (LspOptions::plugin(), uri(drive, world.workspace()));
    let mut params = options.initialize_params(world);
    params["workspaceFolders"][0]["uri"] = folder.clone().into();
    params["rootUri"] = folder.into();
    let mut editor = LspClient::uninitialized(world, &options);
    editor.initialize_result = editor.request("initialize", params);
    editor.notify("initialized", json!({}));
    editor
}

fn ends(editor: &LspClient, state: &str) -> Value {
    let last =
        editor.wait_for_matching("moot/run", |it| it["message"].is_string())["params"].take();
    assert_eq!(last["state"], state, "{last:#}");
    last
}

#[test]
fn unsaved_text_is_challenged_and_squiggled_under_each_spelling_of_the_drive() {
    for (folder_drive, drive) in DRIVES.into_iter().zip(DRIVES.into_iter().rev()) {
        let world = project();
        script(
            &world,
            json!({"analyze": analysis(), "challenge": agreement()}),
        );
        let (mut editor, file) = (
            editor(&world, folder_drive),
            uri(drive, world.path("My Src/stats.py")),
        );
        let document = editor.open_uri(&file, &format!("# unsaved\r\n{STATS}"));
        editor.execute("moot.challenge", json!({"uri": file}));
        let report = ends(&editor, "done")["report"].take();
        assert!(
            report
                .as_str()
                .unwrap()
                .starts_with("file:///C:/Ann%20Lee/"),
            "{report}"
        );
        let published = editor.received("textDocument/publishDiagnostics");
        assert!(
            published.iter().all(|it| it["uri"] == file),
            "{published:#?}"
        );
        let range = &published.last().unwrap()["diagnostics"][0]["range"];
        assert_eq!(editor.text_in(&document, range), QUOTE);
        assert!(
            calls(&world)[0]["prompt"]
                .as_str()
                .unwrap()
                .contains("# unsaved")
        );
    }
}

#[test]
fn a_write_lands_in_the_open_buffer_with_its_line_ends() {
    let world = project();
    let mended = STATS.replace(QUOTE, FIX);
    script(
        &world,
        json!({"write": {"say": "Done.", "write": {"My Src/stats.py": mended.replace('\r', "")}}}),
    );
    let (mut editor, file) = (
        editor(&world, "c%3A"),
        uri("c%3A", world.path("My Src/stats.py")),
    );
    let document = editor.open_uri(&file, &format!("{STATS}\r\n\r\n# mine\r\n"));
    editor.execute(
        "moot.write",
        json!({"uri": file, "task": "Guard it", "yes": true}),
    );
    editor.accept_edit();
    ends(&editor, "done");
    assert!(
        editor.text(&document).starts_with(&mended),
        "{:?}",
        editor.text(&document)
    );
    assert_eq!(world.read("My Src/stats.py"), STATS);
}

#[test]
fn an_untitled_document_is_sent_alone() {
    let world = project();
    script(&world, json!({"analyze": agreement()}));
    let mut editor = editor(&world, "c%3A");
    editor.open_uri("untitled:Untitled-1", "print(1 / 0)\r\n");
    editor.execute(
        "moot.analyzeSelection",
        json!({"uri": "untitled:Untitled-1", "tools": ["ann"]}),
    );
    ends(&editor, "done");
    let prompt = calls(&world)[0]["prompt"].to_string();
    assert!(prompt.contains("print(1 / 0)") && !prompt.contains("stats.py"));
}

#[test]
fn a_cancel_leaves_no_process() {
    let world = project();
    script(&world, json!({"analyze": {"hang": true}}));
    let mut editor = editor(&world, "c%3A");
    editor.execute(
        "moot.challenge",
        json!({"uri": uri("c%3A", world.path("My Src/stats.py"))}),
    );
    wait_until("the tool's child", || {
        world
            .processes()
            .iter()
            .any(|it| it.command.contains("setInterval"))
    });
    editor.execute("moot.cancel", json!({}));
    ends(&editor, "cancelled");
    world.assert_no_process_matching("node");
    world.assert_no_process_matching("cmd.exe");
}
