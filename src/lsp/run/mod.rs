//! A workflow that the editor asked for: from a command's argument to its last message.

mod active;
mod ending;
mod host;
mod invocation;
mod launcher;
mod reporter;
mod request;
mod target;

pub use self::active::ActiveRuns;
pub use self::invocation::Invocation;
pub use self::launcher::Launcher;
pub use self::request::RunCommand;
