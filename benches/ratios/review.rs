//! What the seats of a review are sent, on the history of the clones in `MOOT_BENCH_CLONES`.
//!
//! `MOOT_BENCH_RELEASED` names an earlier binary to set the bytes against.

use std::path::{Path, PathBuf};
use std::{env, fs};

use moot_test_support::{World, json};

use crate::Row;
use crate::commits::{Commit, history};
use crate::figure::Figure;
use crate::scenery::{add_tool, printing};

pub const ROWS: &[Row] = &[
    ("review/functions", || on_each_clone(functions)),
    ("review/callers", callers),
    ("review/panel", || on_each_clone(panel)),
    ("review/again", || on_each_clone(again)),
];

const COMMITS: usize = 10;
const SEATS: [&str; 3] = ["ann", "bob", "cat"];
const TITLES: [&str; 3] = [
    "The count overflows",
    "A lock is never released",
    "Input goes unescaped",
];

fn on_each_clone(mut measure: impl FnMut(&World, &[Commit], &str) -> Vec<Figure>) -> Vec<Figure> {
    let Some(clones) = env::var_os("MOOT_BENCH_CLONES") else {
        return skipped("MOOT_BENCH_CLONES");
    };
    let figures = env::split_paths(&clones).flat_map(|clone| {
        let (world, commits) = history(&clone);
        SEATS.iter().for_each(|seat| recording(&world, seat, None));
        measure(
            &world,
            &commits,
            &clone.file_name().unwrap().to_string_lossy(),
        )
    });
    figures.collect()
}

fn skipped(variable: &str) -> Vec<Figure> {
    eprintln!(
        "Skipped a row of `review`, because {variable} is not set. See docs/review-evidence.md."
    );
    Vec::new()
}

fn recording(world: &World, seat: &str, finding: Option<moot_test_support::Value>) {
    let uphold = |id| json!({"id": id, "verdict": "uphold", "reason": "It can happen."});
    let verdicts = finding
        .as_ref()
        .map_or(Vec::new(), |_| ["F1", "F2", "F3"].map(uphold).to_vec());
    let reply =
        json!({"summary": "Read.", "findings": Vec::from_iter(finding), "verdicts": verdicts});
    let keep = format!(
        "cat > \"$(mktemp '{}/XXXXXX')\"",
        world.root().join("prompts").display()
    );
    add_tool(
        world,
        seat,
        "sh",
        &format!("{keep}; {}", printing(world, seat, &reply)),
    );
}

/// All prompts of one review.
fn review(world: &World, binary: Option<&Path>, flags: &[&str]) -> Vec<String> {
    let folder = world.root().join("prompts");
    fs::create_dir(&folder).unwrap();
    let command = binary.map_or_else(
        || world.moot(["review"]),
        |binary| world.command(binary).arg("review"),
    );
    command.args(flags).success();
    let prompts: Vec<String> = fs::read_dir(&folder)
        .unwrap()
        .map(|file| world.read(file.unwrap().path()))
        .collect();
    fs::remove_dir_all(folder).unwrap();
    prompts
}

fn first_prompts(world: &World) -> Vec<String> {
    review(world, None, &["--full", "--tools", SEATS[0]])
}

fn bytes(prompts: &[String]) -> f64 {
    prompts.iter().map(String::len).sum::<usize>() as f64
}

fn percent(part: usize, all: usize) -> f64 {
    100.0 * part as f64 / all as f64
}

fn functions(world: &World, commits: &[Commit], name: &str) -> Vec<Figure> {
    let (mut all, mut cut, mut sizes) = (0, 0, Vec::new());
    for commit in commits.iter().take(COMMITS) {
        commit.redo(world);
        let prompts = first_prompts(world);
        sizes.push(prompts.iter().map(String::len).max().unwrap_or(0));
        let prompts = prompts.concat();
        for hunk in &commit.hunks {
            if let Some(lines) = hunk.function(&world.read(&hunk.file)) {
                all += 1;
                if !lines.iter().all(|line| prompts.contains(line.trim())) {
                    cut += 1;
                    eprintln!(
                        "{name} {:.8}: {}:{} is cut from {} lines",
                        commit.id,
                        hunk.file,
                        hunk.line,
                        lines.len()
                    );
                }
            }
        }
    }
    sizes.sort_unstable();
    vec![
        Figure::amount(
            &format!("{name}: hunks without their function, {cut} of {all}"),
            percent(cut, all),
            "%",
        )
        .at_most(5.0),
        Figure::amount(
            &format!("{name}: median first prompt"),
            sizes[sizes.len() / 2] as f64 / 1e3,
            " KB",
        )
        .at_most(40.0),
    ]
}

/// The limit is on the sum, since one clone's ten cases are too few, and some pair a call with a namesake.
fn callers() -> Vec<Figure> {
    let figure = |name: &str, unseen, all| {
        let work = format!("{name}: forgotten callers not shown, {unseen} of {all}");
        Figure::amount(&work, percent(unseen, all), "%")
    };
    let (mut unseen, mut all) = (0, 0);
    let mut figures = on_each_clone(|world, commits, name| {
        let counts = unseen_callers(world, commits, name);
        (unseen, all) = (unseen + counts.0, all + counts.1);
        vec![figure(name, counts.0, counts.1)]
    });
    figures.extend((all > 0).then(|| figure("All clones", unseen, all).at_most(15.0)));
    figures
}

/// And how many there are in all.
fn unseen_callers(world: &World, commits: &[Commit], name: &str) -> (usize, usize) {
    let (mut all, mut unseen) = (0, 0);
    for (commit, (file, line)) in commits
        .iter()
        .filter_map(|it| Some((it, it.mended_caller()?)))
        .take(COMMITS)
    {
        commit.redo(world);
        world.git(["checkout", "--quiet", "HEAD", "--", file]);
        let prompts = first_prompts(world).concat();
        all += 1;
        if !prompts
            .split("\n### ")
            .any(|excerpt| excerpt.starts_with(file) && excerpt.contains(line.trim()))
        {
            unseen += 1;
            eprintln!(
                "{name} {:.8}: not shown: {file}: {}",
                commit.id,
                line.trim()
            );
        }
    }
    (unseen, all)
}

fn panel(world: &World, commits: &[Commit], name: &str) -> Vec<Figure> {
    let Some(released) = env::var_os("MOOT_BENCH_RELEASED").map(PathBuf::from) else {
        return skipped("MOOT_BENCH_RELEASED");
    };
    let (mut ours, mut theirs, tools) = (0.0, 0.0, SEATS.join(","));
    for commit in commits.iter().take(COMMITS) {
        commit.redo(world);
        for (place, (seat, title)) in SEATS.iter().zip(TITLES).enumerate() {
            let hunk = &commit.hunks[place * commit.hunks.len() / SEATS.len()];
            let text = world.read(&hunk.file);
            let above = text
                .lines()
                .take(hunk.line.max(1))
                .filter(|line| !line.trim().is_empty());
            let quote = above.last().unwrap_or_default().trim();
            let finding = json!({
                "severity": "high", "title": title, "detail": title, "confidence": "high",
                "file": hunk.file, "quote": quote, "line": hunk.line,
            });
            recording(world, seat, Some(finding));
        }
        // An earlier release refuses a later history, so each review starts without one.
        for (sum, binary) in [(&mut ours, None), (&mut theirs, Some(&*released))] {
            _ = fs::remove_dir_all(world.state());
            *sum += bytes(&review(world, binary, &["--tools", &tools]));
        }
    }
    let work = format!(
        "{name}: a panel's {:.0} KB against the released {:.0} KB",
        ours / 1e3,
        theirs / 1e3
    );
    vec![Figure::amount(&work, ours / theirs, "×").at_most(0.333)]
}

/// The change is the newest stretch of history that touches 20 files.
fn again(world: &World, commits: &[Commit], name: &str) -> Vec<Figure> {
    let files = |base: &str| {
        world
            .git(["diff", "--name-only", base, "HEAD"])
            .lines()
            .count()
    };
    let base = (1..)
        .map(|back| format!("HEAD~{back}"))
        .find(|base| files(base) >= 20)
        .unwrap();
    let work = format!(
        "{name}: a second review after a one-line fix in {} files",
        files(&base)
    );
    world.git(["reset", "--quiet", "--soft", &base]);
    let flags = ["--tools", SEATS[0]];
    let first = bytes(&review(world, None, &flags));
    let hunk = &commits[0].hunks[0];
    let text = world.read(&hunk.file);
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let comment = if hunk.file.ends_with(".py") {
        "# Mended.\n"
    } else {
        "// Mended.\n"
    };
    lines.insert(hunk.line.min(lines.len()), comment);
    world.write(&hunk.file, lines.concat());
    let second = review(world, None, &flags);
    assert!(
        second.concat().contains(comment),
        "the fix was not reviewed"
    );
    vec![Figure::amount(&work, bytes(&second) / first, "×").at_most(0.1)]
}
