//! Sets what the shards found against what earlier reviews did.

use std::collections::HashSet;

use super::memory::{Remembered, Update};
use super::merge::OneList;
use super::shards::{Divided, Shard};
use crate::context::CoverageState::{Missed, Reviewed, Skipped};
use crate::context::{Coverage, FileCoverage, NO_READER};
use crate::evidence::Passage;
use crate::finding::{Analysis, same_claim};
use crate::model::{Finding, ReviewState, Stance};
use crate::run::Run;

/// A shard, with its discussion as far as that got.
pub struct Discussed<'a> {
    pub shard: &'a Shard,
    pub analysis: Option<&'a Analysis>,
}

impl Discussed<'_> {
    fn was_read(&self) -> bool {
        self.analysis.is_some_and(Analysis::has_readable_reply)
    }

    /// Every seat answered for itself. After anything less, the next review reads the shard again.
    fn is_whole(&self) -> bool {
        self.analysis.is_some_and(|it| {
            it.gaps().is_empty() && it.turns.iter().all(|turn| turn.speaker == turn.name)
        })
    }

    /// Its findings, and the earlier ones that the seats say are fixed.
    fn findings(&self) -> (Vec<Finding>, Vec<Finding>) {
        let Some(analysis) = self.analysis else {
            return (self.shard.doubtful.clone(), Vec::new());
        };
        let (mut findings, mut fixed) = (analysis.findings.clone(), Vec::new());
        for (index, earlier) in self.shard.doubtful.iter().enumerate() {
            let id = format!("F{}", index + 1);
            let Some(place) = findings.iter().position(|finding| finding.id == id) else {
                continue;
            };
            let now = &mut findings[place];
            let is_upheld =
                !now.seats_that(Stance::Uphold).is_empty() || now.raised_by != earlier.raised_by;
            // No one seat has a veto over another's finding.
            let refuters = now.seats_that(Stance::Refute);
            if !is_upheld
                && (refuters.len() > 1 || refuters.iter().any(|seat| now.was_raised_by(seat)))
            {
                findings.remove(place);
                fixed.push(earlier.clone());
            } else {
                // A seat that says nothing now is taken at its earlier word.
                let is_silent =
                    |seat: &str| now.verdicts.iter().all(|verdict| verdict.seat != seat);
                let kept: Vec<_> = earlier
                    .verdicts
                    .iter()
                    .filter(|it| is_silent(&it.seat))
                    .cloned()
                    .collect();
                now.verdicts.splice(..0, kept);
                now.weigh(now.severity_as_raised());
            }
        }
        (findings, fixed)
    }
}

pub fn coverage(divided: &Divided, discussed: &[Discussed<'_>]) -> Coverage {
    let of_shards = |were_read: bool, state, reason: &'static str| {
        let shards = discussed
            .iter()
            .filter(move |it| it.was_read() == were_read);
        shards
            .flat_map(|it| &it.shard.passages)
            .map(move |it| FileCoverage::new(it.file.as_str(), state, reason))
    };
    let background = discussed
        .iter()
        .find(|it| it.was_read())
        .and_then(|it| it.analysis);
    let background = background.map_or(&[][..], |analysis| analysis.coverage.entries());
    // The first entry for a file counts.
    let missed = divided
        .left_out
        .iter()
        .cloned()
        .chain(of_shards(false, Missed, NO_READER));
    let seen = of_shards(true, Reviewed, "had all its new hunks read")
        .chain(divided.unchanged.iter().cloned());
    // The review is of the change, and is whole without its background.
    let background = background.iter().map(|entry| match entry.state {
        Missed => FileCoverage::new(
            &entry.file,
            Skipped,
            format!("is only background, and {}", entry.reason),
        ),
        _ => entry.clone(),
    });
    missed.chain(seen).chain(background).collect()
}

/// Publishes the review's one list, and fills `analysis` with it. Returns what there is to remember.
pub async fn settle(
    run: &Run,
    analysis: &mut Analysis,
    list: &OneList,
    divided: &Divided,
    discussed: &[Discussed<'_>],
    branch: Option<&str>,
) -> anyhow::Result<Update> {
    analysis.coverage = coverage(divided, discussed);
    let missed: HashSet<_> = analysis
        .coverage
        .in_state(Missed)
        .map(|entry| entry.file.as_str())
        .collect();
    let was_missed = |old: &&Finding| {
        old.anchor
            .as_ref()
            .is_some_and(|it| missed.contains(it.file.rel.as_str()))
    };
    let mut gone: Vec<_> = divided
        .gone
        .iter()
        .filter(|old| !was_missed(old))
        .cloned()
        .collect();
    let mut update = Update {
        current: divided.keys.clone(),
        reopened: divided
            .carried
            .iter()
            .filter(|it| it.stands())
            .map(Finding::key)
            .collect(),
        closed: divided.repeats.iter().cloned().collect(),
        ..Update::default()
    };
    let (mut parts, mut fixed) = (Vec::new(), Vec::new());
    for (index, shard) in discussed.iter().enumerate() {
        let (mut findings, judged_fixed) = shard.findings();
        for finding in &mut findings {
            let again: Vec<_> = gone
                .extract_if(.., |old| is_raised_again(old, finding))
                .collect();
            for old in again {
                update.closed.insert(old.key());
                finding.state = Some(ReviewState::Open);
            }
        }
        update.closed.extend(judged_fixed.iter().map(Finding::key));
        let Shard {
            passages, doubtful, ..
        } = shard.shard;
        for passage in passages.iter().filter(|_| shard.is_whole()) {
            let Passage { digest, place, .. } = passage;
            update
                .marks
                .extend(passage.marks().map(|marks| (place.clone(), marks)));
            update.reviewed.extend(
                divided
                    .uses
                    .get(digest)
                    .into_iter()
                    .flatten()
                    .chain([digest])
                    .cloned(),
            );
        }
        if shard.was_read() {
            update.closed.extend(doubtful.iter().map(Finding::key));
            for finding in list.mark_absent(run, findings.clone()).await? {
                // Every shard numbers from F1, and the memory tells findings apart by their keys.
                let finding = Finding {
                    id: format!("{}.{}", finding.id, index + 1),
                    ..finding
                };
                update.raised.push(Remembered::new(
                    finding,
                    passages,
                    branch.map(str::to_owned),
                ));
            }
        }
        fixed.extend(judged_fixed);
        parts.push(findings);
    }
    analysis.findings = list.conclude(run, parts).await?;
    analysis.in_reviewed_tree = list.in_reviewed_tree(run, &analysis.findings).await;
    update.gone = gone.iter().map(Finding::key).collect();
    for finding in fixed.into_iter().chain(gone) {
        // Two shards may have raised it, and then it is remembered twice.
        if !analysis
            .fixed
            .iter()
            .any(|listed| same_claim(listed, &finding))
        {
            let id = finding.id.split('.').next().unwrap_or_default().to_owned();
            analysis.fixed.push(Finding {
                id,
                state: Some(ReviewState::Fixed),
                ..finding.seen_from(run.root())
            });
        }
    }
    Ok(update)
}

/// The quote of `old` is gone, so the words may be all that the two have in common.
fn is_raised_again(old: &Finding, new: &Finding) -> bool {
    let file = |finding: &Finding| finding.anchor.as_ref().map(|anchor| anchor.file.clone());
    same_claim(old, new) || (file(old) == file(new) && old.title.eq_ignore_ascii_case(&new.title))
}
