//! `@patterns`, ranking, packing and prompt files.

mod hard_inputs;
mod index;
mod packing;
mod parsers;
mod patterns;
mod prompt_files;
mod prompts;
mod ranking;
mod resolver_property;

use std::path::Path;

use moot::context::Scope;
use moot::model::{Buffers, Root};
use moot_test_support::World;
use proptest::test_runner::{Config, RngSeed};

/// Each file holds its own path.
fn world_with(paths: &[&str]) -> World {
    let world = World::new();
    paths
        .iter()
        .for_each(|path| _ = world.write(path, format!("{path}\n")));
    world
}

fn scope_at(folder: &Path) -> Scope {
    let root = Root::at(folder).unwrap();
    Scope {
        cwd: root.path().to_owned(),
        root,
        include_dirs: Vec::new(),
        lent_dirs: Vec::new(),
        other_secrets: Default::default(),
        buffers: Buffers::default(),
        secrets: moot::config::Secrets::new(&[]).unwrap(),
        file_bytes: 1 << 20,
    }
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or another run.
fn seeded(cases: u32) -> Config {
    let is_set = |name| std::env::var_os(name).is_some();
    let asked = Config::default();
    Config {
        cases: if is_set("PROPTEST_CASES") {
            asked.cases
        } else {
            cases
        },
        rng_seed: if is_set("PROPTEST_RNG_SEED") {
            asked.rng_seed
        } else {
            RngSeed::Fixed(1)
        },
        failure_persistence: None,
        ..asked
    }
}
