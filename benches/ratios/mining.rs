//! `moot eval mine` on a long history: a generated one, or the clone that `MOOT_BENCH_MINED` names.

use std::fmt::Write;
use std::path::PathBuf;

use moot_test_support::World;

use crate::Row;
use crate::figure::Figure;
use crate::measure::{interleaved, run};
use crate::scenery::source;

pub const ROWS: &[Row] = &[("eval/mine", mine)];

const ROUNDS: usize = 100;
const COMMITS_IN_A_ROUND: usize = 500;
const FIXES_IN_A_ROUND: usize = 5;

fn mine() -> Vec<Figure> {
    let world = World::with_git();
    let folder =
        std::env::var_os("MOOT_BENCH_MINED").map_or_else(|| generate(&world), PathBuf::from);
    let mining = || world.moot(["eval", "mine"]).current_dir(&folder);
    let git = |arguments: &[&str]| world.command("git").args(arguments).current_dir(&folder);
    let cases = mining().success().json()["cases"].as_array().unwrap().len();
    assert!(cases > 0);
    let commits = git(&["rev-list", "--count", "HEAD"]).success().stdout;
    let times = interleaved(5, || run(mining()).time, || run(git(&["log"])).time);
    let work = format!(
        "`moot eval mine` finds {cases} cases in {} commits",
        commits.trim()
    );
    vec![Figure::ratio(&work, "`git log`", times).at_most(3.0)]
}

/// Each commit rewrites the last line of a file. The first few of a round name the last round's commit to their file.
fn generate(world: &World) -> PathBuf {
    let mut culprits = Vec::<String>::new();
    for round in 0..ROUNDS {
        let mut stream = String::new();
        for file in 0..COMMITS_IN_A_ROUND {
            let number = round * COMMITS_IN_A_ROUND + file;
            let mut message = format!(
                "Set the limit of part {file}\n\n{}",
                "The old one no longer fits the way it is used.\n".repeat(6)
            );
            message.extend(culprits.get(file).map(|id| format!("\nFixes: {id:.12}\n")));
            let parent = if file == 0 {
                "from refs/heads/main^0\n"
            } else {
                ""
            };
            let text = format!("{}limit = {number}\n", source(0..40));
            _ = write!(
                stream,
                "commit refs/heads/main\ncommitter Bench <bench@example.com> {} +0000\ndata <<END\n{message}END\n{parent}\
                 M 644 inline part{}/file{file}.py\ndata <<END\n{text}END\n",
                1_710_000_000 + number,
                file % 20,
            );
        }
        world
            .command("git")
            .args(["fast-import", "--quiet"])
            .stdin(stream)
            .success();
        let ids = world.git([
            "rev-list",
            "--reverse",
            "-n",
            &COMMITS_IN_A_ROUND.to_string(),
            "HEAD",
        ]);
        culprits = ids
            .lines()
            .take(FIXES_IN_A_ROUND)
            .map(str::to_owned)
            .collect();
    }
    world.git(["repack", "-adq"]);
    world.workspace().to_owned()
}
