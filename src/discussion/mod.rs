//! Sets seats against each other on one topic. A mode is a value in `modes.rs`, and `player.rs` plays
//! any of them.

mod material;
mod modes;
mod player;
mod prompts;
mod publisher;
mod seating;
mod spec;
mod start;
mod topic;
mod turn;

pub use material::{Material, ShownCode};
pub use modes::{CHANGE_REVIEW, spec_for_a_change, spec_for_files, spec_of};
pub use prompts::{describe, verdict_word};
pub use publisher::{Publisher, ToHistory};
pub use spec::ModeSpec;
pub use start::{Forum, analyze, prompt_budget, report_on, require_readable, without_calls};
pub use topic::Topic;
