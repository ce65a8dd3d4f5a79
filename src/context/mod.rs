//! Turns `@patterns`, a task and a selection into the files of a prompt.
//!
//! The steps are: `pattern` finds the patterns in a text, `target` ties each to a place on disk,
//! `resolve` walks to the files, `rank` orders them, and `pack` fits them to a budget. A
//! [`Snapshot`] holds the result for a discussion, and says what its seats did not get. All of it blocks.

mod browser;
pub mod bulk;
mod coverage;
mod definition;
mod excerpt;
mod exclusion;
mod gather;
mod given;
mod glob;
mod glob_filter;
mod ignores;
mod index;
mod matches;
mod omission;
mod pack;
mod pattern;
mod private_key;
mod problem;
mod prompt_file;
mod query;
mod rank;
mod read;
mod reference;
mod relevance;
mod render;
mod resolve;
mod role;
mod scan;
mod scope;
mod snapshot;
mod spec;
mod target;
mod tree_map;
mod walk;

pub use browser::Browser;
pub use coverage::{Coverage, CoverageState, FileCoverage, NO_READER};
pub use exclusion::excluded_among;
pub use gather::{Gathered, check, gather};
pub use given::Given;
pub use ignores::is_ignored_by_git;
pub use index::FileIndex;
pub use matches::{Match, Resolved};
pub use omission::{Omission, Reason};
pub use pack::{Piece, bytes_in, pack, tokens_in};
pub use pattern::{Lines, Pattern};
pub use private_key::mask_private_keys;
pub use problem::Problem;
pub use prompt_file::{FieldName, PromptFile};
pub use query::Query;
pub use rank::rank;
pub use read::{is_private_key, is_source, text_of};
pub use render::{Delivery, Rendered};
pub use resolve::Resolver;
pub use role::Role;
pub use scan::FileList;
pub use scope::Scope;
pub use snapshot::Snapshot;
pub use spec::{ContextSpec, Patterns};
