//! What it costs to work out a review, in a large tree and for a large change.

use moot_test_support::World;

use crate::Row;
use crate::figure::Figure;
use crate::measure::{interleaved, linux_tree, run, yardstick};
use crate::scenery::{add_tool, file_name, project, source};

pub const ROWS: &[Row] = &[("review/linux", linux), ("review/files", files)];

const DRY_RUN: [&str; 4] = ["review", "--dry-run", "--format", "json"];

/// The tree must stay as it is. So it gets a second repository, whose last commit lacks a line in 20 files.
fn linux() -> Vec<Figure> {
    let world = World::new();
    add_tool(&world, "instant", "sh", "echo Yes.");
    let script = r#"set -e
        git clone -q --shared --no-checkout "$TREE" .
        cp "$TREE/.git/index" .git/index
        git config user.name Bench; git config user.email bench@example.com
        for file in $(git ls-files 'fs/ext4/*.c' | xargs -I{} grep -l 'return 0;$' "$TREE/{}" | head -20); do
            id=$(sed '0,/return 0;$/{//d}' "$file" | git hash-object -w --stdin)
            git update-index --cacheinfo "100644,$id,${file#"$TREE"/}"
        done
        git update-ref HEAD "$(git commit-tree -m Before "$(git write-tree)")""#;
    world.shell(script).env("TREE", linux_tree()).success();
    let review = || {
        let command = world.moot(DRY_RUN).current_dir(linux_tree());
        command
            .env("GIT_DIR", world.path(".git"))
            .env("GIT_WORK_TREE", linux_tree())
    };
    assert_eq!(reviewed_files(review()), 20);
    let search = || {
        world
            .command(yardstick("ripgrep", "rg"))
            .args(["-w", "ext4_bread", "."])
    };
    let mut peak = 0;
    let ours = || {
        let finished = run(review());
        peak = finished.peak_memory.max(peak);
        finished.time
    };
    let times = interleaved(21, ours, || run(search().current_dir(linux_tree())).time);
    vec![
        Figure::ratio(
            "`moot review --dry-run` of 20 files in Linux",
            "`rg -w`",
            times,
        )
        .at_most(1.5),
        Figure::memory("Its peak memory", peak).at_most(100.0),
    ]
}

fn files() -> Vec<Figure> {
    let [small, large] = [200, 2_000].map(|count| {
        let world = project(count);
        add_tool(&world, "instant", "sh", "echo Yes.");
        world.config(moot_test_support::json!({"limits": {"reviewCalls": 100_000}}));
        (0..count).for_each(|number| {
            _ = world.write(
                file_name(number),
                source(number * 40..(number + 1) * 40) + "limit = None\n",
            )
        });
        assert_eq!(reviewed_files(world.moot(DRY_RUN)), count);
        world
    });
    let times = interleaved(
        7,
        || run(large.moot(DRY_RUN)).time,
        || run(small.moot(DRY_RUN)).time,
    );
    let [few, many] = [small, large].map(|world| run(world.moot(DRY_RUN)).peak_memory as f64);
    vec![
        Figure::ratio("`moot review --dry-run` of 2,000 files", "200", times).at_most(12.0),
        Figure::amount("Its peak memory, against that for 200", many / few, "×").at_most(12.0),
    ]
}

fn reviewed_files(dry_run: moot_test_support::Command) -> usize {
    let estimate = dry_run.success().json();
    estimate["coverage"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|entry| entry["state"] == "reviewed")
        .count()
}
