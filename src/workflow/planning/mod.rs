//! The planning workflows. `discuss`, `lite` and `multi` only read; `execute` alone writes, and
//! starts from nothing but an [`format::ExecutionContext`].

mod brief;
mod discuss;
mod execute;
mod folder;
mod format;
mod lite;
mod multi;
mod reply;
mod staff;
mod wording;

use crate::finding::shape;

pub use discuss::discuss;
pub use execute::execute;
pub use format::{execution_context_schema, plan_schema};
pub use lite::lite_plan;
pub use multi::multi_plan;

use super::request::MOST_ROUNDS;

/// Where rounds end if nobody is asked and the user set no number.
const USUAL_ROUNDS: u32 = 3;

/// A Markdown list under a line of its own, or nothing if there are no items.
fn listed<T: AsRef<str>>(heading: &str, items: impl IntoIterator<Item = T>) -> String {
    let item = |text: T| format!("- {}\n", text.as_ref().trim().replace('\n', "\n  "));
    let list: String = items.into_iter().map(item).collect();
    if list.is_empty() { list } else { format!("{heading}\n\n{list}\n") }
}
