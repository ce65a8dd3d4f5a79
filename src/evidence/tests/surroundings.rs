//! The uses, tests and definitions that go with a change.

use super::*;
use crate::config::Secrets;
use crate::context::{FileList, Scope};
use crate::evidence::*;
use crate::model::{Root, Selection};

fn related(scope: &Scope, shards: &[Vec<Passage>], most_bytes: usize) -> Vec<Vec<Excerpt>> {
    crate::evidence::related(scope, &FileList::of(&scope.root), shards, most_bytes)
}

/// For a change of one shard, in a tree of `files`.
fn related_to(change: &[ChangedFile], files: &[(&str, &str)], most_bytes: usize) -> Vec<Excerpt> {
    let (folder, shards) = (tempfile::tempdir().unwrap(), [passages(change, 9000)]);
    related(&scope(&folder, files, &[]), &shards, most_bytes).remove(0)
}

fn scope(folder: &tempfile::TempDir, files: &[(&str, &str)], buffers: &[(&str, &str)]) -> Scope {
    let root = Root::at(folder.path()).unwrap();
    files.iter().for_each(|(path, text)| {
        let path = root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    });
    let buffers = buffers
        .iter()
        .map(|&(path, text)| (root.path().join(path), text.into()))
        .collect();
    let (cwd, secrets) = (
        root.path().to_owned(),
        Secrets::new(&["hidden.py".into()]).unwrap(),
    );
    Scope {
        root,
        cwd,
        include_dirs: Vec::new(),
        lent_dirs: Vec::new(),
        other_secrets: Default::default(),
        buffers,
        secrets,
        file_bytes: 1 << 20,
    }
}

const BEFORE: &str = "def net_total(items):\n    return sum(items)\n";
const AFTER: &str = "def net_total(items, rate):\n    return add_tax(sum(items), rate)\n";
const USE: &str = "def pay(items):\n    return net_total(items)\n";

#[test]
fn uses_and_definitions_come_from_the_reviewed_tree_alone() {
    let key = format!(
        "{USE}    KEY = '''-----BEGIN PRIVATE KEY-----\n    {}\n    -----END PRIVATE KEY-----'''\n",
        "MIIEv4".repeat(11)
    );
    let generated = format!("# DO NOT EDIT\n{USE}");
    let mut files = vec![
        ("cart.py", AFTER),
        ("tax.py", "def add_tax(sum, rate):\n    return sum\n"),
    ];
    files.extend(
        ["pay.py", "gone.py", "ignored.py", "hidden.py", "CHANGES.md"].map(|path| (path, USE)),
    );
    files.extend([
        (".gitignore", "ignored.py\n"),
        ("key.py", &key),
        ("made.py", &generated),
        ("b.py", "net_totals()\n"),
    ]);
    let folder = tempfile::tempdir().unwrap();
    let scope = scope(&folder, &files, &[("gone.py", ""), ("unsaved.py", USE)]);
    let shards = [passages(&[changed("cart.py", BEFORE, AFTER)], 9000)];
    let excerpts = related(&scope, &shards, 9000).remove(0);
    assert!(
        excerpts
            .iter()
            .all(|excerpt| !excerpt.text.contains("MIIE") && excerpt.passages == [0])
    );
    let headings: Vec<&str> = excerpts
        .iter()
        .filter_map(|excerpt| excerpt.text.lines().next())
        .collect();
    let expected = [
        "### key.py, in pay: uses `net_total`",
        "### pay.py, in pay: uses `net_total`",
        "### unsaved.py, in pay: uses `net_total`",
        "### tax.py, in add_tax: defines `add_tax`",
    ];
    assert_eq!(headings, expected);
    assert_eq!(related(&scope, &shards, excerpts[0].text.len())[0].len(), 1);
}

#[test]
fn a_common_name_gets_a_sample_and_the_count() {
    let folder = tempfile::tempdir().unwrap();
    let scope = scope(&folder, &[("pay.py", &USE.repeat(300))], &[]);
    let excerpts = related(
        &scope,
        &[passages(&[changed("cart.py", BEFORE, AFTER)], 9000)],
        90_000,
    )
    .remove(0);
    assert!(
        excerpts.len() < 30 && excerpts[0].text.contains("a sample of 300 uses"),
        "{}",
        excerpts[0].text
    );
}

#[test]
fn the_tests_of_an_everyday_name_are_shown_only_if_it_is_distinct() {
    for (name, has_tests) in [("build", false), ("build_cart", true)] {
        let own = |body| format!("def {name}(items):\n    return {body}\n");
        let call = format!("def pay(items):\n    return {name}(items)\n");
        let many = call.repeat(150);
        let files = [("pay.py", &*many), ("test_pay.py", &*call)];
        let excerpts = related_to(&[changed("cart.py", &own(1), &own(2))], &files, 9000);
        let shows = |file| excerpts.iter().any(|it| it.text.contains(file));
        assert!(shows("### pay.py"));
        assert_eq!(shows("### test_pay.py"), has_tests, "{name}");
    }
}

#[test]
fn a_private_name_is_looked_for_as_far_as_it_reaches() {
    let own = |parameter| format!("fn net_total({parameter}) {{\n}}\n");
    let user = "fn pay() {\n    net_total();\n}\n";
    let files = ["shop/a.rs", "shop/deep/b.rs", "shopping/c.rs", "d.rs"].map(|path| (path, user));
    let folder = tempfile::tempdir().unwrap();
    let shards = [passages(
        &[changed("shop/mod.rs", &own(""), &own("rate: u8"))],
        9000,
    )];
    let excerpts = related(&scope(&folder, &files, &[]), &shards, 9000).remove(0);
    let found = Vec::from_iter(excerpts.iter().map(|excerpt| excerpt.file.as_str()));
    assert_eq!(found, ["shop/a.rs", "shop/deep/b.rs"]);
}

#[test]
fn a_file_is_searched_to_its_end_if_it_is_within_the_limit() {
    let sized = |bytes: usize| "\n".repeat(bytes - USE.len()) + USE;
    let texts = [128 << 10, 300_000, 1 << 20, (1 << 20) + 1].map(sized);
    let names = ["a.py", "b.py", "c.py", "over.py"];
    let files = Vec::from_iter(names.into_iter().zip(texts.iter().map(String::as_str)));
    let folder = tempfile::tempdir().unwrap();
    let (scope, change) = (
        scope(&folder, &files, &[]),
        changed("cart.py", BEFORE, AFTER),
    );
    let passages = passages(&[change], 9000);
    let uses = outside_uses(&scope, &FileList::of(&scope.root), &passages).concat();
    let files = uses.iter().filter_map(|label| label.split(' ').nth(2));
    assert_eq!(Vec::from_iter(files), names[..3]);
}

#[test]
fn a_new_method_has_no_users_but_a_new_constructor_has() {
    let before =
        "class Bag:\n    def net_total(self):\n        return 1\n\nclass Cart:\n    size = 1\n";
    let folder = tempfile::tempdir().unwrap();
    let files = [("a.py", "bag.net_total()\n"), ("b.py", "cart = Cart()\n")];
    let scope = scope(&folder, &files, &[]);
    let users = |method: &str| {
        let after = format!("{before}    def {method}(self, rate):\n        pass\n");
        let shards = [passages(&[changed("cart.py", before, &after)], 9000)];
        let excerpts = related(&scope, &shards, 9000).remove(0);
        Vec::from_iter(excerpts.iter().map(|excerpt| excerpt.file.to_string()))
    };
    assert_eq!(users("net_total"), [""; 0]);
    assert_eq!(users("__init__"), ["b.py"]);
}

#[test]
fn a_function_that_is_public_in_its_crate_is_a_definition() {
    let folder = tempfile::tempdir().unwrap();
    let scope = scope(
        &folder,
        &[("tax.rs", "pub(crate) fn add_tax() {\n}\n")],
        &[],
    );
    let change = changed("cart.rs", "fn a() {\n}\n", "fn a() {\n    add_tax();\n}\n");
    let excerpts = related(&scope, &[passages(&[change], 9000)], 9000).remove(0);
    assert!(
        excerpts[0]
            .text
            .starts_with("### tax.rs, in add_tax: defines `add_tax`")
    );
}

#[test]
fn a_method_of_another_type_is_no_use() {
    let cart = |parameter| format!("impl Cart {{\n    pub fn new({parameter}) {{\n    }}\n}}\n");
    let files = [
        ("a.rs", "fn a() {\n    Cart::new();\n}\n"),
        ("b.rs", "fn new() {\n    Vec::new();\n}\n"),
    ];
    let excerpts = related_to(
        &[changed("cart.rs", &cart(""), &cart("size: u8"))],
        &files,
        9000,
    );
    assert_eq!(
        Vec::from_iter(excerpts.iter().map(|excerpt| excerpt.file.as_str())),
        ["a.rs"]
    );
}

#[test]
fn a_use_that_names_the_type_comes_before_those_that_may_be_any_types() {
    let error = |method| format!("impl Error {{\n    pub fn {method}() {{\n    }}\n}}\n");
    let files = [
        ("a.rs", "fn a() -> Error {\n    items.any(is_bad);\n}\n"),
        ("b.rs", "fn b() -> Error {\n    Error::any();\n}\n"),
    ];
    let excerpts = related_to(
        &[changed("error.rs", &error("any"), &error("other"))],
        &files,
        150,
    );
    assert_eq!(
        Vec::from_iter(excerpts.iter().map(|it| it.file.as_str())),
        ["b.rs"]
    );
}

#[test]
fn a_method_that_the_language_calls_has_no_uses() {
    for (head, uses) in [("impl Display for Cart", 0), ("impl Cart", 1)] {
        let cart = |body| format!("{head} {{\n    fn fmt(&self) {{\n        {body}\n    }}\n}}\n");
        let files = [("a.rs", "fn a(cart: Cart) {\n    error.fmt(out);\n}\n")];
        let excerpts = related_to(
            &[changed("cart.rs", &cart("old;"), &cart("new;"))],
            &files,
            9000,
        );
        assert_eq!(excerpts.len(), uses, "{head}");
    }
}

#[test]
fn a_call_of_the_standard_library_brings_no_definition_of_a_namesake() {
    let body = "if item.is_none() { return Err(item.is_sold()); }";
    let cart = |body| format!("fn total(item: Item) {{\n    {body}\n}}\n");
    let other = "impl Item {\n    type Err = ();\n\n    fn is_none() {\n    }\n\n    fn is_sold() {\n    }\n}\n";
    let excerpts = related_to(
        &[changed("cart.rs", &cart("old;"), &cart(body))],
        &[("item.rs", other)],
        9000,
    );
    let headings = Vec::from_iter(excerpts.iter().filter_map(|it| it.text.lines().next()));
    assert_eq!(
        headings,
        ["### item.rs, in Item > is_sold: defines `is_sold`"]
    );
}

#[test]
fn a_file_stands_for_its_folder_only_where_its_language_says_so() {
    let files = [
        "shop/index.ts",
        "shop/mod.rs",
        "shop/__init__.py",
        "shop/index.rs",
        "shop/mod.py",
    ];
    assert_eq!(
        files.map(role::module),
        ["shop", "shop", "shop", "index", "mod"]
    );
}

#[test]
fn a_file_that_became_a_folder_is_not_called_removed() {
    for (new, uses) in [("cart/__init__.py", 0), ("basket/__init__.py", 1)] {
        let deleted = ChangedFile {
            status: FileStatus::Deleted,
            ..changed("cart.py", "# To do.\n", "")
        };
        let change = [deleted, changed(new, "", "# Later.\n")];
        let excerpts = related_to(&change, &[("main.py", "import cart\n")], 9000);
        assert_eq!(excerpts.len(), uses, "{new}");
    }
}

#[test]
fn a_selection_gets_its_function_its_callers_and_its_tests() {
    let folder = tempfile::tempdir().unwrap();
    let scope = scope(&folder, &[("pay.py", USE), ("test_cart.py", USE)], &[]);
    let evidence = |path, document: &str, start| {
        let (file, range) = (
            scope.root.file(RelPath::new(path).unwrap()),
            start..document.len(),
        );
        for_selection(
            &scope,
            &Selection {
                file,
                document: document.into(),
                range,
            },
            9000,
        )
    };
    let text = evidence("cart.py", AFTER, AFTER.find("return").unwrap());
    for part in [
        "1 | def net_total(items, rate):",
        "pay.py, in pay: uses",
        "test_cart.py, in pay: tests",
    ] {
        assert!(text.contains(part), "{text}");
    }
    assert_eq!(evidence("lone.py", "def lone():\n    pass\n", 0), "");
    assert_eq!(evidence("hidden.py", AFTER, 30), "");
}
