//! The engine that every workflow runs on: it makes calls, asks questions, keeps the checklist, and
//! journals what is finished. It knows the editor or terminal only as a [`Host`].

mod ask;
mod call;
mod checklist;
mod failure;
mod format1;
mod host;
mod journal;
mod json;
mod narration;
mod options;
mod question;
mod recover;
mod report;
mod state;
mod step;
mod step_id;
mod steps;
mod trial;
mod typed;
mod warnings;

pub use ask::ask_host;
pub use call::{CallStep, Called};
pub use failure::Failure;
pub use host::{Document, Host, Landed, Words};
pub use options::RunOptions;
pub use question::{Answer, Choice, Kind, Question};
pub use recover::Recovery;
pub use report::{Report, report_path};
pub use state::{Record, Run, Title};
pub use step::{Step, StepState};
pub use steps::Checkpoint;
pub use typed::{FreeText, PickMany, PickOne};
