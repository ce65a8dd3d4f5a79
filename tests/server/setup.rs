//! Check Setup.

use super::*;

const KEY: &str = "sk-test-0123456789abcdefghij";

#[test]
fn it_shows_the_editors_own_tools_and_needs_no_folder() {
    let world = World::new();
    let initialization_options =
        json!({"tools": {"mine": {"type": "command", "command": ["cat"]}}});
    let options = LspOptions {
        folders: Vec::new(),
        initialization_options,
        ..current_plugin()
    };
    let mut editor = LspClient::start_with(&world, options);
    let check = run(&mut editor, "moot.checkSetup", json!({}));
    let report = report(&editor);
    assert!(
        report.contains("**mine** is ready") && report.contains("No folder is open"),
        "{report}"
    );
    pick(&editor, "Setup", &["command"]);
    answer(&editor, "Command", json!({"text": "cat"}));
    let warning = editor.wait_for("window/showMessage")["params"]["message"].take();
    assert!(
        warning
            .as_str()
            .unwrap()
            .contains(r#"Add "mine2": {} there"#),
        "{warning}"
    );
    pick(&editor, "Setup", &["command"]);
    answer(&editor, "Command", json!({"text": "tac"}));
    pick(&editor, "Setup", &["done"]);
    ends(&editor, &check, "done");
    assert!(world.read(world.config_path()).contains("mine3"));
}

#[test]
fn a_local_model_is_picked_from_its_servers_list_and_found_clis_stay() {
    let world = World::new();
    world.add_program("codex", "echo 9.9.9");
    let server = JsonServer::start(|_| {
        Response::new(200, json!({"data": [{"id": "small"}, {"id": "large"}]}))
    });
    let mut editor = LspClient::start_with(&world, current_plugin());
    let check = run(&mut editor, "moot.checkSetup", json!({}));
    pick(&editor, "Setup", &["local"]);
    pick(&editor, "Service", &["lmstudio"]);
    answer(&editor, "URL", json!({"text": server.url()}));
    pick(&editor, "Model", &["large"]);
    let next = editor.wait_for("moot/ask");
    world.add_program("qwen", "echo 9.9.9");
    editor.respond(&next, json!({"ids": ["agent"]}));
    assert_eq!(
        pick(&editor, "Agent CLI", &["qwen"])["options"][0]["description"],
        "Installed"
    );
    pick(&editor, "Setup", &["done"]);
    assert_eq!(
        ends(&editor, &check, "done")["message"],
        "3 tools are ready."
    );
    let tools = world.moot(["doctor", "--format", "json"]).success().json()["tools"].take();
    let tool = |name: &str| {
        tools
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["name"] == name)
            .unwrap()
    };
    assert_eq!(tool("lmstudio")["primaryModel"], "large");
    assert_eq!(
        [&tool("codex")["state"], &tool("qwen")["state"]],
        ["ready", "ready"]
    );
}

#[test]
fn a_stored_key_reaches_its_server_and_no_file_or_other_tool() {
    let world = cart();
    let model = ModelServer::for_endpoint([Step::text(reply(&[]))]);
    world.write_config(json!({"tools": {"api": {"type": "api-endpoint", "baseUrl": model.url(), "apiKeyEnv": "MY_KEY"}}}).to_string());
    let mut editor = LspClient::start_with(&world, current_plugin());
    let refused = start(&mut editor, "moot.analyzeSelection", json!({}));
    assert_eq!(
        ends(&editor, &refused, "failed")["action"]["command"],
        "moot.checkSetup"
    );

    let check = run(&mut editor, "moot.checkSetup", json!({}));
    pick(&editor, "Setup", &["key api"]);
    let request = editor.wait_for("moot/ask");
    assert_eq!(request["params"]["secret"], "MY_KEY");
    editor.notify(
        "workspace/didChangeConfiguration",
        json!({"settings": {"moot": {"keys": {"MY_KEY": KEY}}}}),
    );
    editor.respond(&request, json!({"text": ""}));
    assert!(
        pick(&editor, "Setup", &["done"])["question"]
            .as_str()
            .unwrap()
            .starts_with("1 tool is ready")
    );
    ends(&editor, &check, "done");

    world
        .tool("ann")
        .always(Reply::shell("env >\"$TMPDIR/env\"").then(reply(&[])));
    let analysis = start(&mut editor, "moot.analyzeSelection", json!({}));
    ends(&editor, &analysis, "done");
    assert_eq!(
        model.last_request().header("authorization"),
        Some(&*format!("Bearer {KEY}"))
    );
    assert!(world.tmp().join("env").exists());
    world
        .command("grep")
        .args(["-rl", KEY])
        .arg(world.root())
        .code(1);
}

#[test]
fn a_broken_config_is_opened() {
    let world = World::new();
    world.write_config("{ broken");
    let mut editor = LspClient::start_with(&world, current_plugin());
    let check = run(&mut editor, "moot.checkSetup", json!({}));
    assert_eq!(report(&editor), "{ broken");
    ends(&editor, &check, "failed");
}

#[test]
fn a_programs_relative_path_starts_in_the_workspace() {
    let world = World::new();
    world.write("project/a.txt", "");
    let options = LspOptions {
        folders: vec!["project".into()],
        ..current_plugin()
    };
    let mut editor = LspClient::start_with(&world, options);
    run(&mut editor, "moot.checkSetup", json!({}));
    pick(&editor, "Setup", &["command"]);
    answer(&editor, "Command", json!({"text": "./tool.sh"}));
    pick(&editor, "Setup", &["done"]);
    assert!(world.read(world.config_path()).contains("/project/tool.sh"));
}

#[test]
fn a_wrong_setting_does_not_open_the_projects_good_config() {
    let world = World::new();
    world.write(".moot/config.json", "{}");
    let options = LspOptions {
        initialization_options: json!({"tools": 3}),
        ..current_plugin()
    };
    let mut editor = LspClient::start_with(&world, options);
    run(&mut editor, "moot.checkSetup", json!({}));
    let next = editor.wait_for_message("the end of the run", |it| {
        it["method"] == "moot/show"
            || (it["method"] == "moot/run" && it["params"]["message"].is_string())
    });
    assert_eq!(next["params"]["state"], "failed", "{next:#}");
}
