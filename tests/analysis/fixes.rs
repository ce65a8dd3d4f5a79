//! Which of a model's fixes are offered as edits.

use super::*;

/// `text` after `moot findings apply`, or `None` if the fix is only shown.
fn applied(file: &str, text: &str, mut claim: Value) -> Option<String> {
    let world = World::with_git();
    world.write(file, text);
    (claim["title"], claim["file"]) = ("T".into(), file.into());
    world.tool("ann").always(reply("S.", &[claim]));
    let finding = report(world.moot(["analyze", "Check it"]))["findings"][0].take();
    assert!(finding["range"].is_object(), "{finding}");
    let is_offered = finding["edits"] != json!([]);
    world
        .moot(["findings", "apply", "F1"])
        .code(if is_offered { 0 } else { 1 });
    if !is_offered {
        assert!(
            finding["detail"].as_str().unwrap().contains("```"),
            "{finding}"
        );
        assert_eq!(world.read(file), text);
    }
    is_offered.then(|| world.read(file))
}

fn in_the_cart(quote: &str, fix: &str) -> Option<String> {
    applied("cart.py", CART, json!({"quote": quote, "fix": fix}))
}

const RETURN: &str = "return sum / len(items)";

#[test]
fn what_is_certain_is_repaired() {
    let guarded = CART.replace(
        RETURN,
        &format!("if not items:\n        return 0\n    {RETURN}"),
    );
    for fix in [
        "if not items:\\n    return 0\\nreturn sum / len(items)",
        "+if not items:\n+    return 0\n+return sum / len(items)",
        "+    if not items:\n+        return 0\n     return sum / len(items)",
        "@@ -5 +5,3 @@\n-    return sum / len(items)\n+    if not items:\n+        return 0\n+    return sum / len(items)",
        "```python\\nif not items:\\n    return 0\\nreturn sum / len(items)\\n```",
    ] {
        assert_eq!(in_the_cart(RETURN, fix).as_ref(), Some(&guarded), "{fix}");
    }
    assert_eq!(
        in_the_cart("sum = 0", r#"sum = Decimal(\"0\")"#),
        Some(CART.replace("= 0", "= Decimal(\"0\")"))
    );
}

#[test]
fn code_that_only_looks_damaged_is_kept() {
    for (file, text, quote, fix) in [
        ("a.py", "say(a)\n", "say(a)", r#"say("...\n" + a)"#),
        ("a.py", "x = y\n", "y", "-y"),
        ("a.py", "def f(a=[]):\n    pass\n", "[]", "None"),
        ("a.py", "x = a + b\n", "+ b", "- b"),
        (
            "a.js",
            "f(s.split(' '));\n",
            "s.split(' ')",
            r"s.split(/\n/)",
        ),
        ("a.js", "f(list);\n", "f(list)", "f(...list)"),
        ("a.js", "say('a ' + b);\n", "'a ' + b", "`a ${b}`"),
        (
            "a.go",
            "package a\n\nfunc f() {\n\tg(list)\n}\n",
            "g(list)",
            "g(list...)",
        ),
        (
            "a.rs",
            "fn f(a: &str) {}\n",
            "fn f(a: &str) {}",
            "fn f<'a>(a: &'a str) {} // The caller keeps it.",
        ),
        (
            "a.md",
            "It is allways so.\n",
            "It is allways so.",
            "It is always so.",
        ),
    ] {
        let expected = text.replace(quote, fix);
        assert_eq!(
            applied(file, text, json!({"quote": quote, "fix": fix})),
            Some(expected),
            "{fix}"
        );
    }
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn a_fix_that_would_damage_the_code_is_only_shown() {
    for fix in [
        "if not items:\n    return 0\n# ... existing checks unchanged ...",
        "if not items:\n    return 0\n...",
        "return safe_divide(...)",
        "return sum / <your default here>",
        "return 0  # rest of the function as before",
        "# Remove this line",
        "return [redacted]",
        "print(\"a\\nb\")\\nreturn 0",
        "+if not items:\n+    abort()",
        "if not items:\n+    return 0\nreturn sum",
        "- return sum / len(items)",
        "return (sum / len(items)",
        "if not items:\nreturn 0",
        "check(items)\n        return sum",
        "Guard against an empty list.",
        "+    if not items:\n+        return 0",
        "    - return sum / len(items)\n    + safe(sum)",
        "if not items:\n    return 0\n# existing division stays",
        "None",
        "n/a",
        "`return sum`",
        "    sum += items[i].price\nreturn sum",
    ] {
        assert_eq!(in_the_cart(RETURN, fix), None, "{fix}");
    }
    for (file, text, fix) in [
        ("a.rs", "fn f() {\n    go(1);\n}\n", "if ready {\n    go(2)"),
        (
            "a.ts",
            "function f() {\n  go(1);\n}\n",
            "go(1, /* ...other arguments */)",
        ),
        (
            "a.java",
            "class A {\n  void f() {\n    go(1);\n  }\n}\n",
            "go(2) and then stop",
        ),
        ("a.rb", "def f\n  go(1)\nend\n", "go((2)"),
        ("a.rb", "def f\n  go(1)\nend\n", "use JSON.parse instead"),
    ] {
        assert_eq!(
            applied(file, text, json!({"quote": "go(1)", "fix": fix})),
            None,
            "{fix}"
        );
    }
}

#[test]
fn a_fix_of_several_edits_is_applied_whole_or_not_at_all() {
    let claim = |find: &str| json!({"quote": "sum = 0", "fix": "sum = Decimal()", "edits": [{"find": find, "replace": format!("from decimal import Decimal\n\n{find}")}]});
    let expected = format!(
        "from decimal import Decimal\n\n{}",
        CART.replace("= 0", "= Decimal()")
    );
    assert_eq!(
        applied("cart.py", CART, claim("def total(items):")),
        Some(expected.clone())
    );
    let crlf = |text: &str| text.replace('\n', "\r\n");
    assert_eq!(
        applied("cart.py", &crlf(CART), claim("def total(items):")),
        Some(crlf(&expected))
    );
    assert_eq!(applied("cart.py", CART, claim("import os")), None);
}

#[test]
fn a_fix_keeps_its_files_encoding() {
    let world = World::with_git();
    world.write(
        "cart.py",
        [b"# caf\xe9 au lait\n", CART.as_bytes()].concat(),
    );
    let claim = json!({"title": "T", "file": "cart.py", "quote": "sum = 0", "fix": "sum = 1"});
    world.tool("ann").always(reply("S.", &[claim]));
    analyze(&world, "parallel").success();
    world.moot(["findings", "apply", "F1"]).success();
    assert!(
        world
            .read_bytes("cart.py")
            .starts_with(b"# caf\xe9 au lait\ndef total(items):\n    sum = 1")
    );
}

#[test]
fn a_masked_key_is_never_written_and_a_plain_name_is_not_masked() {
    const QUOTED: &str = "pass\"word-0123456789";
    for (name, value, is_offered) in [
        ("CACHE_KEY", "user_session_id", true),
        ("API_KEY", "user_session_id", false),
        ("DB_PASSWORD", QUOTED, false),
    ] {
        let world = cart();
        world.set_env(name, value);
        let fix = format!("sum = get('{value}')");
        let claim = json!({"title": "T", "file": "cart.py", "quote": "sum = 0", "fix": fix});
        world.tool("ann").always(reply("S.", &[claim]));
        let finding = report(analyze(&world, "parallel"))["findings"][0].take();
        assert_eq!(finding["fix"], json!(is_offered.then_some(fix)), "{name}");
        assert_eq!(
            Snapshot::of(world.state()).files_containing("word-0123456789"),
            [""; 0]
        );
    }
}
