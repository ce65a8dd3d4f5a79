//! One entry for each thing that a user can ask for. Each takes its own request, and returns its result.

mod analyze;
mod answer;
mod apply;
mod call;
mod control;
mod earlier;
mod eval;
mod finding;
mod fix;
mod format1;
mod outcome;
mod prompt_file;
mod prove;
mod quick;
mod request;
mod review;
mod runs;
mod setup;
mod start;
mod write;

pub use analyze::{Analyze, Diagnose};
pub use answer::FollowUp;
pub use apply::AboutChangeSet;
pub use call::{Call, CallResult, Changes};
pub use control::{Followed, run_folder};
pub use eval::Evaluate;
pub use finding::AboutFinding;
pub use fix::{FixState, Fixes, Fixing};
pub use outcome::Outcome;
pub use prompt_file::{RunPrompt, request_from};
pub use quick::Quick;
pub use request::Request;
pub use review::{Estimate, OnPullRequest, Review, TargetFlags};
pub use runs::{RunList, RunSummary, find_report, find_run, list_runs};
pub use start::{Ended, Intent, Launch, Setup, start};
pub use write::Write;
