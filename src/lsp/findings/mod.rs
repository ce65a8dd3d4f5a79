//! The stored findings, placed in the text that the editor has.

mod diagnostic;
mod load;
mod placed;
mod watching;

pub use self::diagnostic::{SOURCE, diagnostic};
pub use self::load::load;
pub use self::placed::{Findings, PlacedFinding, in_document};
pub use self::watching::{Changed, Watching};
