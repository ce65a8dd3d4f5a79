//! Earlier work in a window with several folders.

use super::targets::two_folders;
use super::*;

fn dismissed_in(world: &World, folder: &str) -> Vec<Value> {
    let listed = world.moot([
        "findings",
        "--dismissed",
        "--format",
        "json",
        "--cd",
        folder,
    ]);
    column(&listed.success().json(), "id")
}

/// As VS Code sends a command while a file of the first folder is on screen.
fn from_the_first(editor: &mut LspClient, command: &str, mut argument: Value) -> Value {
    argument["workspace"] = editor.uri("one/same.py").into();
    argument["anyFolder"] = true.into();
    run(editor, command, argument)
}

fn magic_number() -> Value {
    reply(&[json!({"title": "A magic number", "file": "same.py", "quote": "in_"})])
}

#[test]
fn findings_of_two_folders_are_dismissed_and_restored_together() {
    let world = World::new();
    world.tool("ann").always(magic_number());
    let (mut editor, _) = two_folders(&world);
    for file in ["one/same.py", "two/same.py"] {
        analyze_file(&mut editor, file);
    }
    let keys = column(&editor.request("moot/findings", json!({})), "key");
    assert_eq!(keys.len(), 2);
    editor.execute("moot.dismiss", json!({"findings": keys}));
    for folder in ["one", "two"] {
        assert_eq!(dismissed_in(&world, folder), ["F1"]);
    }
    wait_until("the findings to be hidden", || {
        editor.request("moot/findings", json!({})) == json!([])
    });
    editor.execute("moot.restore", json!({"findings": keys}));
    for folder in ["one", "two"] {
        assert!(dismissed_in(&world, folder).is_empty());
    }
}

#[test]
fn a_follow_up_goes_on_with_the_last_run_of_any_folder() {
    let world = World::new();
    let ann = world.tool("ann").always(reply(&[]));
    let ann = ann.on_step_and_prompt(
        "analyze",
        "in_two",
        json!({"summary": "Of the second.", "findings": []}),
    );
    let (mut editor, _) = two_folders(&world);
    analyze_file(&mut editor, "one/same.py");
    analyze_file(&mut editor, "two/same.py");

    let asked = from_the_first(&mut editor, "moot.followUp", json!({"task": "Why?"}));
    ends(&editor, &asked, "done");
    assert!(ann.calls().pop().unwrap().prompt.contains("Of the second."));

    let argument = json!({"task": "Why not?", "workspace": editor.uri("one")});
    let asked = run(&mut editor, "moot.followUp", argument);
    ends(&editor, &asked, "done");
    assert!(!ann.calls().pop().unwrap().prompt.contains("Of the second."));
}

#[test]
fn a_list_is_that_of_the_folder_with_entries_and_of_two_the_user_picks() {
    let world = World::new();
    world.tool("ann").always(magic_number());
    let (mut editor, _) = two_folders(&world);
    let dismissed = |folder| dismissed_in(&world, folder).len();
    analyze_file(&mut editor, "two/same.py");
    let dismissal = from_the_first(&mut editor, "moot.dismissWithReason", json!({}));
    pick_first(&editor, "Findings");
    answer(&editor, "Reason", json!({"text": ""}));
    ends(&editor, &dismissal, "done");
    assert_eq!([dismissed("one"), dismissed("two")], [0, 1]);

    analyze_file(&mut editor, "one/same.py");
    world
        .moot(["findings", "dismiss", "F1", "--cd", "one"])
        .success();
    let restoring = from_the_first(&mut editor, "moot.restore", json!({}));
    let second = world.path("two").display().to_string();
    let question = pick(&editor, "Folder", &[&second]);
    assert_eq!(column(&question["options"], "label"), ["one", "two"]);
    pick_first(&editor, "Restore");
    ends(&editor, &restoring, "done");
    assert_eq!([dismissed("one"), dismissed("two")], [1, 0]);
}

#[test]
fn a_run_that_failed_in_another_folder_is_resumed() {
    let world = World::new();
    world.tool("ann").always(Reply::fail(1, "Down."));
    let (mut editor, _) = two_folders(&world);
    let argument = json!({"uri": editor.uri("two/same.py"), "yes": true});
    let analysis = run(&mut editor, "moot.analyzeSelection", argument);
    ends(&editor, &analysis, "failed");
    from_the_first(&mut editor, "moot.resume", json!({"choose": true}));
    let question = answer(&editor, "Resume", Value::Null);
    assert_eq!(column(&question["options"], "id"), [analysis]);
}

#[test]
fn a_change_is_found_by_its_age_or_its_id_and_its_undo_is_not_the_last_run() {
    let world = World::new();
    let ann = world
        .tool("ann")
        .on("analyze", json!({"summary": "Analyzed.", "findings": []}));
    let ann = ann.always(Reply::write("new.txt", "Text.\n").then("Done."));
    for folder in ["one", "two"] {
        world.write(format!("{folder}/same.py"), "");
        world
            .moot(["cli", "--mode", "write", "-p", "Add", "--cd", folder])
            .success();
    }
    let (mut editor, _) = two_folders(&world);
    analyze_file(&mut editor, "one/same.py");

    let undo = from_the_first(&mut editor, "moot.undo", json!({"yes": true}));
    editor.accept_edit();
    let message = ends(&editor, &undo, "done")["message"].take();
    assert!(world.exists("one/new.txt") && !world.exists("two/new.txt"));

    let asked = from_the_first(&mut editor, "moot.followUp", json!({"task": "Why?"}));
    ends(&editor, &asked, "done");
    assert!(ann.calls().pop().unwrap().prompt.contains("Analyzed."));

    let id = message
        .as_str()
        .unwrap()
        .split(' ')
        .find(|it| it.starts_with("chg-"));
    from_the_first(&mut editor, "moot.apply", json!({"id": id.unwrap()}));
    answer(&editor, "Change", Value::Null);
}
