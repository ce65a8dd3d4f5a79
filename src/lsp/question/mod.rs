//! A run's questions to the user.

mod ask;
mod document;
mod wording;

pub use self::ask::{ask, ask_for_secret};
pub use self::document::QuestionDocuments;
