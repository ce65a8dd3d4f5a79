//! What a call's prompt gets.

use moot::context::{ContextSpec, Delivery, Gathered, Patterns, Reason, Rendered, Scope, check};
use moot::model::{RelPath, Selection};

use crate::{scope_at, world_with};

const PATHS: Delivery = Delivery::Paths { lent_tokens: 0 };
const CONTENTS: Delivery = Delivery::Contents { tokens: 2000 };

#[derive(Default)]
struct Request {
    patterns: String,
    task: String,
    selection: Option<Selection>,
}

fn gather(
    scope: &Scope,
    Request {
        patterns,
        task,
        selection,
    }: &Request,
) -> anyhow::Result<Gathered> {
    moot::context::gather(
        scope,
        &ContextSpec {
            patterns: Patterns::parse(patterns),
            selection: selection.clone(),
        },
        task,
    )
}

fn request(patterns: &str, task: &str) -> Request {
    Request {
        patterns: patterns.to_owned(),
        task: task.to_owned(),
        selection: None,
    }
}

fn select(scope: &Scope, path: &str, document: &str, text: &str) -> Request {
    let start = document.find(text).unwrap();
    let file = scope.root.file(RelPath::new(path).unwrap());
    let selection = Selection {
        file,
        document: document.into(),
        range: start..start + text.len(),
    };
    Request {
        selection: Some(selection),
        ..Request::default()
    }
}

fn files(scope: &Scope, request: &Request) -> Vec<String> {
    let list = render(scope, request, PATHS).text;
    list.lines()
        .filter_map(|line| line.strip_prefix("- "))
        .map(str::to_owned)
        .collect()
}

fn render(scope: &Scope, request: &Request, delivery: Delivery) -> Rendered {
    gather(scope, request).unwrap().render(delivery)
}

#[test]
fn a_mention_counts_only_at_the_start_of_a_word_and_if_it_matches() {
    let world = world_with(&["a.rs", "b.example", "v4", "src/c.rs", "src/d.rs", "e.rs"]);
    let scope = scope_at(world.workspace());
    let task = "Mail a@b.example about checkout@v4, @types/node, @Override, @[x and @/ (see `@src/c.rs`). Is @e.rs?";
    let gathered = gather(&scope, &request("@a.rs", task)).unwrap();
    assert_eq!(gathered.misses, [""; 0]);
    let mut found = files(&scope, &request("@a.rs", task));
    found.sort();
    assert_eq!(found, ["a.rs", "e.rs", "src/c.rs"]);
    assert_eq!(
        gather(&scope, &request("@a.rs, @Override", ""))
            .unwrap()
            .misses,
        ["@Override"]
    );
}

#[test]
fn check_refuses_what_would_bring_nothing() {
    let world = world_with(&["a.rs", ".env"]);
    let error = |patterns| {
        check(&scope_at(world.workspace()), &Patterns::parse(patterns))
            .err()
            .map(|error| error.to_string())
    };
    assert_eq!(
        [error(""), error("@*.rs @!gone"), error("Memory: none")],
        [None, None, None]
    );
    for (patterns, message) in [
        ("@a.rs @b.rs", "`@b.rs` matches no"),
        ("@.env", "secret"),
        ("a.rs", "`@a.rs`"),
    ] {
        assert!(error(patterns).unwrap().contains(message), "{patterns}");
    }
}

#[test]
fn unsaved_buffers_replace_their_files_and_need_none() {
    let world = world_with(&["a.rs"]);
    world.write(".gitignore", "*.log\n");
    let mut scope = scope_at(world.workspace());
    let buffers = [
        ("a.rs", "typed"),
        ("new/b.rs", "unborn"),
        (".env", "hidden"),
        ("new/c.log", "hidden"),
    ];
    scope.buffers = buffers
        .into_iter()
        .map(|(path, text)| (world.path(path), text.into()))
        .collect();
    let text = render(&scope, &Request::default(), CONTENTS).text;
    assert!(
        text.contains("typed") && text.contains("unborn") && !text.contains("hidden"),
        "{text}"
    );
    for patterns in ["@new", "@new/*", "@new/b.rs"] {
        assert_eq!(files(&scope, &request(patterns, "")), ["new/b.rs"]);
    }
}

#[test]
fn a_selection_brings_its_surroundings_and_the_instructions_and_no_more() {
    let world = world_with(&["other.rs", "src/AGENTS.md", "docs/AGENTS.md"]);
    world.write("AGENTS.md", "Use tabs.");
    world.write("CLAUDE.md", "Use tabs.");
    let scope = scope_at(world.workspace());
    let document: String = (1..=200_000)
        .map(|line| format!("line {line};\n"))
        .collect();
    let request = select(&scope, "src/big.rs", &document, "line 9000;\nline 9001;");
    for delivery in [PATHS, CONTENTS] {
        let text = render(&scope, &request, delivery).text;
        assert!(
            text.contains(
                "src/big.rs (lines 9000-9001 of 200000)\n```\nline 9000;\nline 9001;\n```"
            ),
            "{text}"
        );
        assert_eq!(text.matches("Use tabs.").count(), 1);
        assert!(
            text.contains("src/AGENTS.md") && !text.contains("docs/") && !text.contains("other.rs")
        );
        assert_eq!(text.contains("line 8900;"), delivery == CONTENTS);
        assert!(text.len() <= 7000);
    }
    assert_eq!(
        render(
            &scope,
            &Request {
                patterns: Patterns::nothing().to_string(),
                ..Request::default()
            },
            CONTENTS
        )
        .text,
        ""
    );
    let error = gather(&scope, &select(&scope, ".env", "KEY=1", "KEY"))
        .err()
        .unwrap();
    assert!(error.to_string().contains("secret"));
}

#[test]
fn files_near_the_selection_come_first() {
    let world = world_with(&["a.c", "lib/net/b.c", "lib/net/x.h", "lib/zip/c.c"]);
    let scope = scope_at(world.workspace());
    let request = Request {
        patterns: "@**/*".to_owned(),
        ..select(&scope, "lib/net/x.c", "1;", "1")
    };
    assert_eq!(
        files(&scope, &request),
        [
            "lib/net/x.c",
            "lib/net/x.h",
            "lib/net/b.c",
            "a.c",
            "lib/zip/c.c"
        ]
    );
}

#[test]
fn an_agent_gets_a_short_ranked_list_and_no_contents() {
    let world = world_with(&["src/parser.rs"]);
    (0..60).for_each(|n| _ = world.write(format!("src/f{n}.rs"), "contents"));
    let scope = scope_at(world.workspace());
    let chosen = render(&scope, &request("@src @!src/f1.rs", "fix parsing"), PATHS).text;
    assert!(
        chosen.starts_with("### Files to read\n- src/parser.rs\n")
            && chosen.contains("of 60 files"),
        "{chosen}"
    );
    assert!(chosen.lines().count() < 45 && !chosen.contains("contents"));
    let unasked = render(&scope, &request("", "fix parsing"), PATHS).text;
    let (map, list) = unasked.split_once("\n\n").unwrap();
    assert!(
        map.starts_with("### Map of the project\n") && map.len() < 400,
        "{map}"
    );
    assert_eq!(
        list,
        "### Files that may bear on the task\n- src/parser.rs\n"
    );
}

#[test]
fn a_named_file_that_is_left_out_is_warned_of() {
    let world = world_with(&["a.rs", ".env"]);
    world.write("big.txt", "x\n".repeat(1 << 20));
    let scope = scope_at(world.workspace());
    let rendered = render(&scope, &request("@a.rs @big.txt", "and @.env"), CONTENTS);
    let warning = rendered.warning.unwrap();
    assert!(
        warning.contains("big.txt is over the limit") && warning.contains(".env is a secret"),
        "{warning}"
    );
    assert_eq!(render(&scope, &Request::default(), CONTENTS).warning, None);
}

#[test]
fn a_path_from_a_model_is_read_only_inside_the_scope() {
    let world = world_with(&["a.rs", "../private.txt", ".env"]);
    std::os::unix::fs::symlink("../private.txt", world.path("link")).unwrap();
    let scope = scope_at(world.workspace());
    let read = |path| {
        scope
            .read(&scope.root.file(RelPath::new(path).unwrap()))
            .map_err(|omission| omission.reason)
    };
    assert_eq!(
        [read("link"), read(".env")],
        [Err(Reason::LinkOutside), Err(Reason::Secret)]
    );
    assert_eq!(
        [scope.locate("../private.txt"), scope.locate("link")],
        [None, None]
    );
    assert_eq!(
        &*scope.read(&scope.locate("./a.rs").unwrap()).unwrap(),
        "a.rs\n"
    );
}

#[test]
fn an_agent_gets_only_the_top_of_a_large_tree() {
    let world = world_with(&["Makefile", ".env", "build/out.o", "net/deep/a.c"]);
    world.write(".gitignore", "build/\n");
    (0..5000).for_each(|n| _ = world.write(format!("fs/f{n}.c"), ""));
    let text = render(&scope_at(world.workspace()), &request("", "fix net"), PATHS).text;
    let expected = "### Map of the project\nThe tree is large, and this is only its top.\n\
        - Files at the top: Makefile, .gitignore\n- Folders: fs/, net/\n\n";
    assert_eq!(text, expected);
}

#[test]
fn an_agent_gets_lent_files_as_text_as_far_as_its_budget_goes() {
    let world = world_with(&["one/a.rs"]);
    for name in ["b", "c"] {
        world.write(
            format!("two/{name}.rs"),
            format!("// {name}\n").repeat(2000),
        );
    }
    let mut scope = scope_at(&world.path("one"));
    scope.lent_dirs.push(world.path("two"));
    let request = request("@a.rs @../two", "");
    let ample = render(
        &scope,
        &request,
        Delivery::Paths {
            lent_tokens: 50_000,
        },
    );
    assert!(ample.text.contains("// b") && ample.text.contains("// c"));
    assert_eq!(
        (ample.given.to_read, ample.omissions.len()),
        (vec!["a.rs".to_owned()], 0)
    );
    let short = render(&scope, &request, Delivery::Paths { lent_tokens: 1000 });
    assert!(short.text.len() < 4000 && !short.omissions.is_empty());
}
