//! Measures moot beside a yardstick in the same run. Start it with `scripts/bench.sh`.
//!
//! To add rows, write a file with a `ROWS` constant like `context.rs`, and list it in `GROUPS`.

mod call;
mod commits;
mod completion;
mod context;
mod figure;
mod issues;
mod measure;
mod merging;
mod mining;
mod modes;
mod plan;
mod ranking;
mod review;
mod review_scale;
mod scale;
mod scenery;
mod server;
mod stage;

use std::process::ExitCode;

use figure::Figure;

/// A name of the form `group/what`, and the function that measures it.
type Row = (&'static str, fn() -> Vec<Figure>);

const GROUPS: &[&[Row]] = &[
    call::ROWS,
    context::ROWS,
    completion::ROWS,
    stage::ROWS,
    plan::ROWS,
    server::ROWS,
    modes::ROWS,
    review::ROWS,
    scale::ROWS,
    review_scale::ROWS,
    mining::ROWS,
    ranking::ROWS,
    issues::ROWS,
    merging::ROWS,
];

fn main() -> ExitCode {
    let (flags, wanted): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .partition(|word| word.starts_with("--"));
    let has_flag = |flag: &str| flags.iter().any(|given| given == flag);
    let rows = GROUPS.concat();
    // `cargo test --all-targets` starts this too, without `--bench`.
    if has_flag("--list") || !has_flag("--bench") {
        rows.iter().for_each(|(name, _)| println!("{name}"));
        return ExitCode::SUCCESS;
    }
    if let Some(unknown) = wanted
        .iter()
        .find(|start| !rows.iter().any(|(name, _)| name.starts_with(*start)))
    {
        eprintln!("error: no row starts with `{unknown}`. See scripts/bench.sh --list.");
        return ExitCode::from(2);
    }
    println!("{}", Figure::HEADING);
    let mut failures = 0;
    for (name, measure) in rows {
        if wanted.is_empty() || wanted.iter().any(|start| name.starts_with(start)) {
            // The panic has printed its reason, and the other rows are still worth having.
            let figures =
                std::panic::catch_unwind(measure).unwrap_or_else(|_| vec![Figure::failure()]);
            figures
                .iter()
                .for_each(|figure| println!("{}", figure.table_row(name)));
            failures += figures.iter().filter(|figure| !figure.passes()).count();
        }
    }
    if failures == 0 {
        return ExitCode::SUCCESS;
    }
    eprintln!("Figures that failed or are over their limit: {failures}");
    ExitCode::FAILURE
}
