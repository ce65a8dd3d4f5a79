//! A change set in the editor: its preview, and its way into the buffers.

mod confirm;
mod half_undone;
mod land;
mod preview;
mod route;
mod send;
mod text_log;

pub use self::land::land;
pub use self::preview::show_diff;
pub use self::text_log::TextLog;
