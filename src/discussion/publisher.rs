//! Where a discussion's findings go while it is still under way.

use anyhow::Result;
use async_trait::async_trait;

use crate::finding::store;
use crate::model::Finding;
use crate::run::Run;

/// Every discussion numbers its findings from F1. So those that run at once need a publisher that
/// tells them apart.
#[async_trait]
pub trait Publisher: Sync {
    /// Gets all the findings after each reply, and adds what is known of them from earlier runs.
    async fn publish(&self, run: &Run, findings: &mut Vec<Finding>) -> Result<()>;
}

/// Stores them as all the findings of the run, where every editor sees them.
pub struct ToHistory;

#[async_trait]
impl Publisher for ToHistory {
    async fn publish(&self, run: &Run, findings: &mut Vec<Finding>) -> Result<()> {
        if run.is_a_trial() {
            return Ok(());
        }
        let others = run.other_workspaces().await?;
        let (id, mut taken) = (run.id().clone(), std::mem::take(findings));
        let stored = run.blocking(move |workspace| {
            Ok((store::publish(workspace, &others, &id, &mut taken), taken))
        });
        let result;
        (result, *findings) = stored.await?;
        result?;
        run.announce_findings().await
    }
}
