//! How a change is cut into passages and shards.

use super::*;
use crate::evidence::*;

#[test]
fn a_hunk_is_shown_in_its_function_and_no_other() {
    let languages = [
        (
            "a.rs",
            "impl Cart {\n",
            "    fn NAME() {\n",
            "    }\n",
            "}\n",
        ),
        ("a.py", "class Cart:\n", "    def NAME(self):\n", "", ""),
        ("a.js", "", "const NAME = () => {\n", "}\n", ""),
        (
            "a.ts",
            "class Cart {\n",
            "    NAME(): void {\n",
            "    }\n",
            "}\n",
        ),
        ("a.tsx", "", "function NAME() {\n", "return <p/>\n}\n", ""),
        (
            "a.go",
            "package a\n",
            "func (c *Cart) NAME() {\n",
            "}\n",
            "",
        ),
        ("a.c", "", "static int *\nNAME(void)\n{\n", "}\n", ""),
        (
            "a.cpp",
            "namespace shop {\n",
            "void Cart::NAME() {\n",
            "}\n",
            "}\n",
        ),
        (
            "a.java",
            "class Cart {\n",
            "    void NAME() {\n",
            "    }\n",
            "}\n",
        ),
        (
            "no_grammar.rb",
            "class Cart\n",
            "  def NAME\n",
            "  end\n",
            "end\n",
        ),
        (
            "broken.c",
            "",
            "int NAME(void)\n{\n#if A\n\tif (a) {\n#else\n\tif (b) {\n#endif\n",
            "\t}\n}\n",
            "",
        ),
    ];
    for (path, top, head, tail, bottom) in languages {
        let steps = "\t\tstep();\n"
            .repeat(9)
            .replace('\t', if path == "broken.c" { "\t" } else { "    " });
        let function = |name, last| {
            head.replace("NAME", name) + &steps + &steps[..steps.find('s').unwrap()] + last + tail
        };
        let text = |last| {
            [
                top,
                &function("above", "a();\n"),
                &function("total", last),
                &function("below", "b();\n"),
                bottom,
            ]
            .concat()
        };
        let all = passages(
            &[changed(path, &text("old();\n"), &text("fresh();\n"))],
            9000,
        );
        let [Passage { text, .. }] = &all[..] else {
            panic!("{path}: {} passages", all.len())
        };
        assert!(text.lines().next().unwrap().ends_with("total"), "{text}");
        assert_eq!(text.matches("step();").count(), 9, "{text}");
        assert!(
            text.contains("old();") && !text.contains("above") && !text.contains("below"),
            "{text}"
        );
    }
}

#[test]
fn a_long_function_gets_its_head_and_a_window_and_prose_its_hunk() {
    let text = |word| {
        format!(
            "def run():\n{0}    {word}()\n{0}",
            "    step()\n".repeat(300)
        )
    };
    let all = passages(
        &["a.py", "CHANGES.rst"].map(|path| changed(path, &text("old"), &text("new"))),
        9000,
    );
    assert!(
        all[0].text.contains("  1 | def run():\n...\n262 |"),
        "{}",
        all[0].text
    );
    assert_eq!((all[0].lines.end, &all[1].lines), (342, &(298..305)));
}

#[test]
fn a_digest_survives_edits_elsewhere() {
    let text = |top: &str, value| format!("{top}def total():\n    return {value}\n");
    let digest = |top, value| {
        passages(&[changed("a.py", &text("", 1), &text(top, value))], 9000)
            .pop()
            .unwrap()
            .digest
    };
    assert_eq!(
        digest("", 2),
        digest("import os\n\ndef other():\n    pass\n", 2)
    );
    assert_ne!(digest("", 2), digest("", 3));
}

#[test]
fn a_bare_rename_has_a_passage() {
    let status = FileStatus::Renamed {
        from: RelPath::new("a.py").unwrap(),
    };
    let file = ChangedFile {
        status,
        remark: Some("now executable".into()),
        ..changed("b.py", "x\n", "x\n")
    };
    assert_eq!(
        passages(&[file], 9000)[0].text,
        "### b.py (renamed from a.py; now executable)\n"
    );
}

#[test]
fn source_comes_first_with_its_test_and_bulk_last() {
    let bulk = "x = 1\n".repeat(900);
    let files = [
        ("README.md", "a\n"),
        ("a.py", &bulk),
        ("src/b.py", "b\n"),
        ("src/c.py", "c\n"),
        ("tests/test_b.py", "t\n"),
    ];
    let all = || passages(&files.map(|(path, text)| changed(path, "", text)), 500);
    let dealt = shards(all(), 1000);
    let order: Vec<&str> = dealt
        .iter()
        .flatten()
        .take(5)
        .map(|passage| passage.file.as_str())
        .collect();
    assert_eq!(
        order,
        [
            "src/b.py",
            "tests/test_b.py",
            "src/c.py",
            "README.md",
            "a.py"
        ]
    );
    assert!(dealt.iter().all(|shard| {
        shard
            .iter()
            .map(|passage| passage.text.len())
            .sum::<usize>()
            <= 1000
    }));
    assert_eq!(
        shards(all(), all().iter().map(|passage| passage.text.len()).sum()).len(),
        1
    );
}
