//! One run on the files of several workspaces.

use super::targets::two_folders;
use super::*;

#[test]
fn a_typed_task_can_name_a_file_of_another_folder() {
    let world = World::new();
    let ann = world.tool("ann").always("Nothing to do.");
    for (task, has_it) in [("Leave it", false), ("Do it like @../two/same.py", true)] {
        let (mut editor, _) = two_folders(&world);
        let argument = json!({"uri": editor.uri("one/same.py")});
        let write = run(&mut editor, "moot.write", argument);
        answer(&editor, "Task", json!({"text": task}));
        ends(&editor, &write, "done");
        assert_eq!(ann.calls().pop().unwrap().prompt.contains("in_two"), has_it);
    }
}

/// One in each folder, with the second folder's first.
fn two_magic_numbers() -> Value {
    reply(&[
        json!({"title": "A magic two", "file": "../two/same.py", "quote": "in_two"}),
        json!({"title": "A magic three", "file": "a [b].py", "quote": "also"}),
    ])
}

fn key_of(editor: &mut LspClient, title: &str) -> Value {
    let listed = editor.request("moot/findings", json!({}));
    let mut listed = listed.as_array().unwrap().iter();
    listed.find(|it| it["title"] == title).unwrap()["key"].clone()
}

fn titles_in(world: &World, folder: &str) -> Vec<Value> {
    let listed = world.moot(["findings", "--format", "json", "--cd", folder]);
    column(&listed.success().json(), "title")
}

#[test]
fn a_finding_of_a_run_on_two_folders_is_fixed_in_the_folder_of_its_file() {
    let world = World::new();
    let ann = world.tool("ann").on("analyze", two_magic_numbers());
    ann.always(Reply::write("same.py", "TWO = 2\nin_two = TWO\n").then("Named."));
    let (mut editor, picked) = two_folders(&world);
    let analysis = run(&mut editor, "moot.analyzeSelection", picked);
    ends(&editor, &analysis, "done");
    editor.execute("moot.showReport", json!({}));
    let report = report(&editor);
    assert!(report.contains("F1") && report.contains("F2"), "{report}");
    assert_eq!(titles_in(&world, "one"), ["A magic three"]);
    assert_eq!(titles_in(&world, "two"), ["A magic two"]);

    let argument = json!({"finding": key_of(&mut editor, "A magic two"), "yes": true});
    let fix = run(&mut editor, "moot.fixFinding", argument);
    assert!(editor.accept_edit().to_string().contains("two/same.py"));
    editor.respond(&editor.wait_for("moot/save"), Value::Null);
    ends(&editor, &fix, "done");
    let open = editor.request("moot/findings", json!({}));
    assert_eq!(column(&open, "title"), ["A magic three"]);
    assert_eq!(world.read("one/same.py"), "in_one = 1\n");
}

#[test]
fn a_finding_is_the_same_one_whether_its_file_is_analyzed_alone_or_with_another_folders() {
    let world = World::new();
    let alone = json!({"title": "A magic two", "file": "same.py", "quote": "in_two"});
    let ann = world.tool("ann").on_prompt("also = 3", two_magic_numbers());
    ann.always(reply(&[alone]));
    let (mut editor, picked) = two_folders(&world);
    let together = |editor: &mut LspClient, task: &str| {
        let argument = json!({"uris": picked["uris"], "task": task});
        let analysis = run(editor, "moot.analyzeSelection", argument);
        ends(editor, &analysis, "done");
        editor.request("moot/findings", json!({}))
    };
    analyze_file(&mut editor, "two/same.py");
    assert_eq!(column(&together(&mut editor, "Look"), "title").len(), 2);

    let argument = json!({"finding": key_of(&mut editor, "A magic two")});
    editor.execute("moot.dismiss", argument);
    let open = together(&mut editor, "Look again");
    assert_eq!(column(&open, "title"), ["A magic three"]);
}

#[test]
fn a_finding_in_a_folder_that_was_only_lent_is_not_called_gone() {
    let world = World::new();
    world.tool("ann").always(two_magic_numbers());
    two_folders(&world);
    let lent = ["--includeDirs", "../two", "--context", "@../two/same.py"];
    let analysis = world.moot(["analyze", "Look", "--cd", "one"]);
    analysis.args(lent).success();
    world
        .moot(["findings", "fix", "F1", "--cd", "one", "-y"])
        .code(2)
        .stderr_has("Have that file analyzed alone");
}

fn make_repositories(world: &World, folders: &[&str]) {
    for folder in folders {
        let commit = "-c user.name=a -c user.email=a@example.invalid commit -qm First";
        let script = format!("cd {folder} && git init -q && git add ./*.py && git {commit}");
        world.shell(&script).success();
    }
}

fn with_folders<'a>(world: &'a World, folders: &[&str]) -> LspClient<'a> {
    let options = LspOptions {
        folders: folders.iter().map(Into::into).collect(),
        ..current_plugin()
    };
    LspClient::start_with(world, options)
}

fn analyze_picks(editor: &mut LspClient, picks: &[&str]) {
    let uris = Vec::from_iter(picks.iter().map(|it| editor.uri(it)));
    let analysis = run(editor, "moot.analyzeSelection", json!({"uris": uris}));
    ends(editor, &analysis, "done");
}

#[test]
fn a_file_of_the_second_folder_is_not_called_by_its_namesakes_name() {
    let world = World::new();
    world.tool("ann").always(two_magic_numbers());
    let bob = world.tool("bob").always(reply(&[]));
    let (mut editor, picked) = two_folders(&world);
    let challenge = run(&mut editor, "moot.challenge", picked);
    ends(&editor, &challenge, "done");
    let (second, prompt) = (world.path("two/same.py"), bob.calls().remove(0).prompt);
    assert!(
        prompt.contains(&format!("In {}, line 1", second.display())),
        "{prompt}"
    );
    assert!(prompt.contains("In a [b].py, line 1"), "{prompt}");
    editor.execute("moot.showReport", json!({}));
    let report = report(&editor);
    assert!(
        report.contains(&format!("{}:1", second.display())),
        "{report}"
    );
    let listed = world.moot(["findings", "--format", "json", "--cd", "two"]);
    assert_eq!(column(&listed.success().json(), "file"), ["same.py"]);
}

#[test]
fn each_workspace_has_the_say_over_its_own_secrets() {
    let world = World::new();
    let ann = world.tool("ann").always(reply(&[]));
    let (mut editor, _) = two_folders(&world);
    for folder in ["one", "two"] {
        world.write(format!("{folder}/sub/private.py"), "hidden = 7\n");
        world.write(
            format!("{folder}/sub/open.py"),
            format!("open_{folder} = 8\n"),
        );
        let config = json!({"secrets": ["sub/private.py"]}).to_string();
        world.write(format!("{folder}/.moot/config.json"), config);
    }
    make_repositories(&world, &["one", "two", "one/sub", "two/sub"]);
    let picks = ["one/same.py", "one/sub", "two/sub"];
    analyze_picks(&mut editor, &picks);
    let prompt = ann.calls().remove(0).prompt;
    assert!(
        prompt.contains("open_one") && prompt.contains("open_two"),
        "{prompt}"
    );
    assert!(!prompt.contains("hidden = 7"), "{prompt}");

    world.write("two/.moot/config.json", "{");
    let analysis = world.moot(["analyze", "See @../two/*.py", "--cd", "one"]);
    let refused = analysis.args(["--includeDirs", "../two"]).code(2);
    refused.stderr_has("two/.moot/config.json");
    assert_eq!(ann.calls().len(), 1);
}

#[test]
fn a_command_that_writes_into_the_second_folder_is_reported() {
    let world = World::new();
    let overwrite = format!(
        "echo 'in_two = 22' >'{}'",
        world.path("two/same.py").display()
    );
    let ann = world
        .tool("ann")
        .always(Reply::shell(overwrite).then("Done."));
    let (mut editor, _) = two_folders(&world);
    let argument = json!({"uri": editor.uri("one/same.py"), "task": "As in @../two/same.py"});
    run(&mut editor, "moot.write", argument);
    editor.wait_for_matching("window/showMessage", |it| {
        it["message"]
            .to_string()
            .contains("two/same.py changed during the call")
    });
    assert!(ann.calls()[0].prompt.contains("Change nothing there."));
}

#[test]
fn picks_in_repositories_under_one_folder_are_read_and_their_findings_listed() {
    for (top, first, second) in [("p", "p/one", "p/two"), ("p", "p/one", "p")] {
        let world = World::new();
        let files = [format!("{first}/a.py"), format!("{second}/b.py")];
        world.write(&files[0], "in_one = 1\n");
        world.write(&files[1], "in_two = 2\n");
        make_repositories(&world, &[first, second]);
        let claim = |title, file, quote| json!({"title": title, "file": file, "quote": quote});
        let two = claim("A magic two", json!(world.path(&files[1])), "in_two");
        let ann = world.tool("ann");
        let ann = ann.always(reply(&[claim("A magic one", json!("a.py"), "in_one"), two]));
        analyze_picks(&mut with_folders(&world, &[top]), &[&files[0], &files[1]]);
        let prompt = ann.calls().remove(0).prompt;
        assert!(
            prompt.contains("in_one") && prompt.contains("in_two"),
            "{prompt}"
        );
        assert_eq!(titles_in(&world, first), ["A magic one"]);
        assert_eq!(titles_in(&world, second), ["A magic two"]);

        let mut reloaded = with_folders(&world, &[top]);
        for file in &files {
            reloaded.wait_for_diagnostics(file, |it| it.len() == 1);
        }
        let runs = reloaded.request("moot/runs", json!({"all": true}));
        assert_eq!(column(&runs["runs"], "state"), ["done"]);
    }
}

#[test]
fn the_next_review_knows_of_a_fix_in_the_second_folder() {
    let world = World::new();
    let two = json!({"title": "A magic two", "file": "../two/same.py", "quote": "in_two"});
    let ann = world.tool("ann");
    let ann = ann.on_prompt("in_one = 11", reply(&[two]));
    ann.always(Reply::write("same.py", "assert True\nin_two = 2\n").then("Guarded."));
    let (mut editor, _) = two_folders(&world);
    make_repositories(&world, &["one", "two"]);
    world.write("one/same.py", "in_one = 11\n");
    let review = |editor: &mut LspClient| {
        let argument = json!({"workspace": editor.uri("one"), "task": "Compare @../two/same.py"});
        let review = run(editor, "moot.review", argument);
        ends(editor, &review, "done")["message"].to_string()
    };
    let first = review(&mut editor);
    assert!(first.contains("1 finding"), "{first}");
    let argument = json!({"finding": key_of(&mut editor, "A magic two"), "yes": true});
    let fix = run(&mut editor, "moot.fixFinding", argument);
    editor.accept_edit();
    editor.respond(&editor.wait_for("moot/save"), Value::Null);
    ends(&editor, &fix, "done");
    world.write("two/same.py", "assert True\nin_two = 2\n");
    let again = review(&mut editor);
    assert!(again.contains("1 fixed"), "{again}");
}

#[test]
fn a_fix_in_the_second_folder_does_not_close_a_finding_on_a_copy_of_that_code() {
    let world = World::new();
    let two = json!({"title": "A magic two", "file": "same.py", "quote": "in_two"});
    let ann = world.tool("ann");
    let guard = Reply::write("same.py", "assert True\nin_two = 2\n").then("Guarded.");
    ann.on("analyze", reply(&[two])).always(guard);
    let (mut editor, _) = two_folders(&world);
    make_repositories(&world, &["one", "two"]);
    analyze_file(&mut editor, "two/same.py");
    let fix = world.moot(["findings", "fix", "F1", "-y", "--cd", "two"]);
    fix.success();
    world.write("one/same.py", "in_two = 2\n");
    let argument = json!({"workspace": editor.uri("one"), "task": "Compare @../two/same.py"});
    let [_, again] = [(); 2].map(|()| {
        let review = run(&mut editor, "moot.review", argument.clone());
        ends(&editor, &review, "done")["message"].to_string()
    });
    assert!(again.contains("1 open"), "{again}");
}

#[test]
fn a_file_of_a_nested_repository_shows_the_findings_of_both_workspaces() {
    let world = World::new();
    world.write("a.py", "");
    world.write("sub/x.py", "inner = 1\nouter = 2\n");
    make_repositories(&world, &[".", "sub"]);
    let claim = |file, quote| reply(&[json!({"title": quote, "file": file, "quote": quote})]);
    let ann = world.tool("ann");
    let ann = ann.on_prompt("From within", claim("x.py", "inner"));
    ann.always(claim("sub/x.py", "outer"));
    world
        .moot(["analyze", "From within", "--cd", "sub"])
        .success();
    world.moot(["analyze", "See @sub/x.py"]).success();
    plugin(&world).wait_for_diagnostics("sub/x.py", |it| it.len() == 2);
}

#[test]
fn undo_and_clear_leave_a_repository_alone_that_is_not_in_view() {
    let world = World::new();
    let ann = world.tool("ann");
    let ann = ann.on("analyze", reply(&[]));
    ann.always(Reply::write("new.txt", "Text.\n").then("Done."));
    world.write("a.py", "");
    world.write("sub/x.py", "");
    make_repositories(&world, &[".", "sub"]);
    world.moot(["analyze", "Look", "--cd", "sub"]).success();
    let write = world.moot(["cli", "--mode", "write", "-p", "Add", "--cd", "sub"]);
    write.success();
    let mut editor = LspClient::start_with(&world, current_plugin());
    let undo = run(
        &mut editor,
        "moot.undo",
        json!({"anyFolder": true, "choose": true}),
    );
    let refused = ends(&editor, &undo, "failed")["message"].to_string();
    assert!(refused.contains("no applied change"), "{refused}");

    world.write("sub/.moot/config.json", "{");
    let argument = json!({"uri": editor.uri("a.py")});
    assert_eq!(editor.execute("moot.clear", argument), Value::Null);
}
