//! A review of files as they are, with or without git.

use anyhow::Result;

use super::estimate::{Estimate, ShardEstimate};
use super::request::Review;
use crate::call::given_to;
use crate::context::CoverageState;
use crate::discussion::{self, Forum, Topic, spec_for_files};
use crate::finding::Analysis;
use crate::run::{Failure, Run};
use crate::workflow::analyze::{Analyze, topic_of};

pub async fn review(run: &Run, request: &Review) -> Result<Analysis, Failure<Analysis>> {
    discussion::require_readable(discussion::analyze(run, topic(run, request).await?).await?)
}

pub async fn estimate(run: &Run, request: &Review) -> Result<Estimate> {
    let mut topic = topic(run, request).await?;
    let forum = Forum::open(run, &mut topic).await?;
    let (seats, snapshot) = (forum.seats().to_vec(), forum.snapshot());
    let coverage = run.blocking(move |workspace| {
        let given: Vec<_> = seats
            .iter()
            .map(|seat| given_to(workspace, seat, &snapshot))
            .collect();
        Ok(snapshot.coverage(&Vec::from_iter(&given)))
    });
    let coverage = coverage.await?;
    let files = coverage
        .in_state(CoverageState::Reviewed)
        .map(|entry| entry.file.clone())
        .collect();
    let shard = ShardEstimate::of(run, &forum, topic.clone(), files).await?;
    Ok(Estimate::new(&topic, forum.seats(), vec![shard], coverage))
}

async fn topic(run: &Run, request: &Review) -> Result<Topic> {
    let Review {
        assignment,
        mode,
        rounds,
        ..
    } = request.clone();
    let topic = topic_of(
        run,
        Analyze {
            assignment,
            mode,
            rounds,
        },
    )
    .await?;
    Ok(Topic {
        spec: spec_for_files(mode),
        ..topic
    })
}
