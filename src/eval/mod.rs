//! Measures reviews against bugs that a repository's history knows of. It calls no tool, and all of it blocks.
//!
//! history → cases → trials → what each review raised → figures → advice

mod advice;
mod blame;
mod cases;
mod commits;
mod lines;
mod mentions;
mod mine;
mod odds;
mod past;
mod report;
mod score;
mod trial;

pub use cases::{Case, Cases, Skipped, Span};
pub use mine::{Mining, mine};
pub use past::{Past, fix_as_patch};
pub use report::HEADINGS;
pub use score::{Evaluation, Observed, Raised, Spending, Spent};
pub use trial::{Bug, Trial, trials};
