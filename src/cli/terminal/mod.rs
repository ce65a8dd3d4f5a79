//! What the commands draw with, and the terminal as a host for workflows.

mod checklist;
mod host;
pub mod markdown;
mod picker;
mod screen;
mod table;
mod transcript;

pub use checklist::Detail;
pub use host::run;
pub use screen::{coloured, warn, warning, width};
pub use table::Table;
pub use transcript::Transcript;
