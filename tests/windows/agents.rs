//! The real gemini and qwen, started as npm installs them on Windows.

use super::*;

/// The lines of npm's shims that matter.
const SHIM: &str = r#"@ECHO off
SET dp0=%~dp0
IF EXIST "%dp0%\node.exe" (
  SET "_prog=%dp0%\node.exe"
) ELSE (
  SET "_prog=node"
)
endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\node_modules\SCRIPT" %*
"#;

/// Wine 8 refuses the socket option behind this, and Node then gives up the connection.
const NO_KEEP_ALIVE: &str =
    "require('net').Socket.prototype.setKeepAlive = function () { return this; };";

fn an_attached_prompt_arrives(agent: Agent, script: &str) {
    let (world, name) = (project(), agent.name());
    let model = world.agent(agent, [Step::text("Yes.")]);
    let npm = world.root().join("My npm");
    world.write(
        npm.join(format!("{name}.cmd")),
        SHIM.replace("SCRIPT", script).replace('\n', "\r\n"),
    );
    let installed = repository()
        .join(".tools/agents")
        .join(name)
        .join("node_modules");
    std::os::unix::fs::symlink(installed, npm.join("node_modules")).unwrap();
    world.set_env("WINEPATH", windows_path(npm));
    let preload = windows_path(world.write(world.root().join("wine.js"), NO_KEEP_ALIVE));
    world.set_env("NODE_OPTIONS", format!("--require {preload:?}"));
    configure(
        &world,
        json!({"tools": {name: {"env": {"USERPROFILE": windows_path(world.home())}}}}),
    );

    let prompt = "Does ann@example.invalid get 100% of \"it\"?";
    world
        .moot(["cli", "--tool", name, "-p", prompt])
        .success()
        .stdout_has("Yes.");

    assert!(model.last_request().text().contains(prompt));
}

#[test]
fn gemini_gets_its_prompt_from_a_temporary_folder_with_a_space() {
    an_attached_prompt_arrives(Agent::Gemini, r"@google\gemini-cli\bundle\gemini.js");
}

#[test]
fn qwen_gets_its_prompt_from_a_temporary_folder_with_a_space() {
    an_attached_prompt_arrives(Agent::Qwen, r"@qwen-code\qwen-code\cli-entry.js");
}
