//! The workflows. Each is one piece of code for editor and terminal, and knows them only as a [`Host`].

mod agents;
mod analysis;
mod checklist;
mod classify;
mod conversation;
pub mod findings;
mod host;
mod journal;
mod narration;
mod planning;
mod prompt;
mod prompt_file;
mod question;
mod quick;
mod recover;
mod remedy;
mod request;
mod review;
mod run;
mod seats;
mod setup;
mod start;
mod step;
mod structured;
mod trigger;
pub mod write;

pub use checklist::{Step, StepState};
pub use conversation::find_report;
pub use host::{Document, Host, Words};
pub use planning::{execution_context_schema, plan_schema};
pub use question::{Answer, Choice, Kind, Question};
pub use request::{Inputs, Request, Workflow};
pub use run::Run;
pub use start::{Ended, Start, start};
pub use step::Called;
