//! Text as editors and models hand it over: positions, encodings and what is safe to display.

mod decode;
mod diff;
mod edit;
pub mod figures;
mod form;
pub mod markdown;
mod merge;
mod phrase;
mod plain;
mod position;
mod wrap;

pub use decode::{decode, decode_keeping_line_ends, encode_like, read_text};
pub use diff::{count_changed_lines, hunks};
pub use edit::{Edit, edits};
pub use form::{as_in_editor, has_mixed_line_ends, in_form_of, same_but_for_form, with_line_feeds};
pub use merge::{merge, side_by_side};
pub use phrase::{count, name_some};
pub use plain::{one_line, plain, plain_json, plain_name};
pub use position::{Encoding, Position};
pub use wrap::wrap;

/// Stands where a secret was.
pub const REDACTED: &str = "[redacted]";
