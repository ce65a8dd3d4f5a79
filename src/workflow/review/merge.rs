//! Makes one list of the findings of all shards, and keeps the editors up to date with it.

use anyhow::Result;
use async_trait::async_trait;
use tokio::sync::Mutex;

use crate::context::Scope;
use crate::discussion::{Publisher, ToHistory};
use crate::finding::{Ledger, refresh};
use crate::model::{Finding, ReviewState};
use crate::run::Run;

pub struct OneList {
    /// The reviewed tree, unless that is the present text.
    tree: Option<String>,
    /// Those of earlier reviews, then those of each shard. It is held while they are published, so
    /// that an older list never overtakes a newer one.
    parts: Mutex<Vec<Vec<Finding>>>,
}

/// Where one shard's discussion publishes.
pub struct ShardPublisher<'a>(&'a OneList, usize);

impl OneList {
    pub fn new(tree: Option<String>, earlier: Vec<Finding>, shards: usize) -> OneList {
        let parts = [earlier]
            .into_iter()
            .chain(vec![Vec::new(); shards])
            .collect();
        OneList {
            tree,
            parts: Mutex::new(parts),
        }
    }

    pub fn publisher(&self, shard: usize) -> ShardPublisher<'_> {
        ShardPublisher(self, shard)
    }

    /// Publishes the last word of every shard.
    pub async fn conclude(&self, run: &Run, shards: Vec<Vec<Finding>>) -> Result<Vec<Finding>> {
        let mut parts = self.parts.lock().await;
        parts.splice(1.., shards);
        self.publish(run, &parts).await
    }

    /// The `concluded` findings at their places in the reviewed tree, if that is not the present text.
    pub async fn in_reviewed_tree(&self, run: &Run, concluded: &[Finding]) -> Option<Vec<Finding>> {
        self.tree.as_ref()?;
        let placed = |(raised, concluded): (Finding, &Finding)| Finding {
            anchor: raised.anchor,
            fix: raised.fix,
            further_edits: raised.further_edits,
            tree: None,
            ..concluded.clone()
        };
        let raised = merged(run, &self.parts.lock().await);
        Some(raised.into_iter().zip(concluded).map(placed).collect())
    }

    /// Marks the findings whose quotes are not in the present text, and leaves every anchor as it is.
    pub async fn mark_absent(&self, run: &Run, mut findings: Vec<Finding>) -> Result<Vec<Finding>> {
        let placed = self.in_present_text(run, findings.clone()).await?;
        findings
            .iter_mut()
            .zip(placed)
            .for_each(|(finding, placed)| finding.tree = placed.tree);
        Ok(findings)
    }

    async fn publish(&self, run: &Run, parts: &[Vec<Finding>]) -> Result<Vec<Finding>> {
        let mut findings = self.in_present_text(run, merged(run, parts)).await?;
        ToHistory
            .publish(run, &mut findings)
            .await
            .map(|()| findings)
    }

    async fn in_present_text(&self, run: &Run, mut findings: Vec<Finding>) -> Result<Vec<Finding>> {
        let Some(tree) = self.tree.clone() else {
            return Ok(findings);
        };
        run.read(move |scope: &Scope| {
            for finding in &mut findings {
                let Some(anchor) = &finding.anchor else {
                    continue;
                };
                if !scope
                    .read(&anchor.file)
                    .is_ok_and(|text| refresh(finding, &text))
                {
                    finding.tree = Some(tree.clone());
                }
            }
            Ok(findings)
        })
        .await
    }
}

fn merged(run: &Run, parts: &[Vec<Finding>]) -> Vec<Finding> {
    let mut ledger = Ledger::new(run.id().clone(), run.root().clone());
    parts.iter().for_each(|part| ledger.take_over(part));
    ledger
        .findings
        .iter_mut()
        .for_each(|finding| _ = finding.state.get_or_insert(ReviewState::New));
    ledger.findings
}

#[async_trait]
impl Publisher for ShardPublisher<'_> {
    async fn publish(&self, run: &Run, findings: &mut Vec<Finding>) -> Result<()> {
        let ShardPublisher(list, shard) = *self;
        let mut parts = list.parts.lock().await;
        if parts[shard + 1] != *findings {
            parts[shard + 1].clone_from(findings);
            list.publish(run, &parts).await?;
        }
        Ok(())
    }
}
