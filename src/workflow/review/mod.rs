//! `moot review`: a panel on files, or on a change. A change goes this way:
//!
//! hunks → passages → those that memory lacks → shards → a panel on each → one list

mod change;
mod estimate;
mod files;
mod format1;
mod material;
mod memory;
mod merge;
mod pull_request;
mod request;
mod result;
mod shards;

pub use self::estimate::Estimate;
pub use self::request::{OnPullRequest, Review, TargetFlags};
use crate::finding::Analysis;
use crate::run::{Failure, Run};

pub async fn review(run: &mut Run, request: &Review) -> Result<Analysis, Failure<Analysis>> {
    if let Some(asked) = request.pull_request {
        return pull_request::review(run, request, asked).await;
    }
    match (&request.change, run.format1_value("change")) {
        (None, _) => files::review(run, request).await,
        (Some(_), Some(begun)) => format1::resume(run, request, begun).await,
        (Some(target), None) => {
            change::ChangeReview::prepare(run, request, target, None, false)
                .await?
                .run()
                .await
        }
    }
}

/// `--dry-run`: what the review would do. It calls no tool.
pub async fn estimate(run: &mut Run, request: &Review) -> anyhow::Result<Estimate> {
    if let Some(asked) = request.pull_request {
        return pull_request::estimate(run, request, asked).await;
    }
    match &request.change {
        None => files::estimate(run, request).await,
        Some(target) => {
            change::ChangeReview::prepare(run, request, target, None, true)
                .await?
                .estimate()
                .await
        }
    }
}
