//! The plain types that every layer shares.

mod buffers;
mod call;
mod change;
mod error;
mod finding;
mod id;
mod path;
mod repository;
mod standing;

pub use buffers::{Buffers, Selection};
pub use call::{CallEvent, EventSink, Permission, Seat, Usage};
pub use change::{ChangeSet, Content, FileChange, FileKind, Remark};
pub use error::{Cancelled, Fault, UsageError};
pub use finding::{
    Anchor, Confidence, Finding, FixingChange, FurtherEdit, Mode, Origin, Point, Proof,
    ProofOutcome, Rank, Replaced, ReviewState, Severity, Stance, Status, Verdict, Wording,
};
pub use id::{CallId, ChangeSetId, RunId, digest};
pub use path::{FilePath, RelPath, Root, file_name, folders_above, real_path, slashed};
pub use repository::{Head, Repository};
