//! From a model's reply to findings: read it, find its quotes, merge like claims, score and render.

mod analysis;
mod anchor;
mod decoration;
mod describe;
mod fix;
mod json_scan;
mod ledger;
mod likeness;
mod neighbours;
mod replacement;
mod reply;
pub mod report;
mod schema;
mod score;
mod search;
pub mod shape;
mod sources;
mod tagged_list;
mod tracking;

pub use analysis::{Act, Analysis, Reading, Turn};
pub use anchor::{refresh, refresh_all};
pub use describe::{attribution, exchange, location};
pub use fix::{reindented, with_line_ends_of};
pub use json_scan::find_json;
pub use ledger::Ledger;
pub use likeness::{overlap, same_claim};
pub use neighbours::Neighbours;
pub use reply::{Claim, Judgement, Reply};
pub use schema::reply_schema;
pub use sources::Sources;
pub use tracking::{Mark, follow_edit};
