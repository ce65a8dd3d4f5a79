//! Reads from git what a review is to look at. All of it blocks.
//!
//! Git says which files differ, and hands over their bytes. The lines are compared here, in the decoded
//! text, so no setting, attribute or diff driver has a say in a hunk.

mod base_tree;
mod change;
mod compare;
mod content;
mod file;
mod filters;
mod head;
mod listing;
mod objects;
mod read;
mod renames;
mod revisions;
mod seeds;
mod sides;
mod skip;

pub use change::{
    Change, ChangedFile, FileStatus, Hunk, ReviewedTree, RuleFile, StagedLine, Target,
};
pub use objects::Objects;
pub use read::read;
