//! The review of a change, from its target to its analysis.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use futures_util::{FutureExt, StreamExt, stream};
use indexmap::IndexSet;

use super::estimate::{Estimate, ShardEstimate};
use super::material::Budget;
use super::memory::Memory;
use super::merge::OneList;
use super::request::Review;
use super::result::{self, Discussed};
use super::shards::{Divided, Divider, Shard};
use crate::call::Workspace;
use crate::config::Secrets;
use crate::context::CoverageState::{Missed, Reviewed};
use crate::context::{Coverage, FileCoverage, FileList, Reason, Scope, tokens_in};
use crate::diff::{self, Change, FileStatus, Target};
use crate::discussion::{self, Forum, Topic};
use crate::finding::life::{self, RenameSearch};
use crate::finding::{Analysis, Turn, tally};
use crate::model::{Cancelled, ChangeSet, Fault, Finding, Permission, Seat, digest};
use crate::process::{Git, blocking_until, in_background};
use crate::run::{Failure, PickOne, Run};
use crate::text::{count, name_some};
use crate::usage;

const TASK: &str = "Review a change before it is merged. Find the defects that it brings in or lays open. \
    A fault that was there before, and that the change does not touch, is out of scope.";

/// A review whose first calls come to more than either of these is confirmed first.
const LARGE_CALLS: usize = 12;
const LARGE_TOKENS: usize = 150_000;

pub struct ChangeReview<'a> {
    run: &'a Run,
    forum: Forum<'a>,
    /// What all shards share.
    topic: Topic,
    divided: Divided,
    /// The name of the memory for this task, rule and these seats.
    pub setting: String,
    pub change: Arc<Change>,
    tree: Option<String>,
    branch: Option<String>,
}

/// What a pull request adds to the review of its commits.
pub struct Proposal {
    /// Tells its memory from that of other reviews.
    pub name: String,
    /// Its title and text.
    pub words: Option<String>,
    pub notes: Vec<String>,
    /// Laid over its tree, so that no agent takes settings or orders from it.
    pub agent_files: Option<ChangeSet>,
    /// The memory that its last review left on the forge, with the name of that memory.
    pub memory: Option<(String, Memory)>,
}

impl<'a> ChangeReview<'a> {
    pub async fn prepare(
        run: &'a Run,
        request: &Review,
        target: &Target,
        proposal: Option<Proposal>,
        is_dry_run: bool,
    ) -> Result<ChangeReview<'a>> {
        let mut topic = Topic::new(
            TASK.to_owned(),
            request.assignment.clone(),
            request.mode,
            request.rounds,
        );
        topic.subject = request.subject().unwrap_or_default();
        topic.spec = discussion::spec_for_a_change(request.mode);
        let (present, target) = (run.scope().await, pinned(run, target).await?);
        let mut exclusions = topic.assignment.context.patterns.as_slice().to_vec();
        exclusions.retain(|pattern| pattern.excludes);
        let (scope, excluded) = (present.clone(), exclusions.clone());
        let root = present.root.clone();
        // Git works on one core for much of its time, so the list costs little beside it.
        let (mut change, files) = tokio::try_join!(
            blocking_until(run.cancel(), move || {
                diff::read(&scope, &target, &excluded).and_then(doubt_new_secrets)
            }),
            blocking_until(run.cancel(), move || Ok(FileList::of(&root))),
        )?;
        if let Some(proposal) = &proposal {
            // Which branch is checked out means nothing to it.
            (change.description, change.branch) = (proposal.words.clone(), None);
            change.notes.extend(proposal.notes.iter().cloned());
        }
        let change = Arc::new(change);
        topic.seeds.clone_from(&change.tree.seeds);
        if let Some(over) = proposal.as_ref().and_then(|it| it.agent_files.as_ref()) {
            let own = topic.seeds.iter().flat_map(|seed| &seed.files);
            let files = own
                .filter(|it| over.file(&it.path).is_none())
                .chain(&over.files);
            topic.seeds = vec![over.with_files(files.cloned())];
        }
        topic.head.clone_from(&change.tree.head);
        topic.notes.clone_from(&change.notes);
        let unread = change.left_out.iter().filter(|entry| entry.state == Missed);
        let unread = name_some(unread.map(|entry| format!("{} {}", entry.file, entry.reason)));
        topic.notes.splice(
            ..0,
            (!unread.is_empty()).then(|| format!("Not reviewed: {unread}")),
        );

        let shown = change
            .files
            .iter()
            .filter(|file| file.status != FileStatus::Deleted);
        let shown: Vec<_> = shown
            .map(|file| (run.root().file(file.path.clone()), file.after.clone()))
            .collect();
        let scope = Scope {
            buffers: change.tree.buffers.clone(),
            ..present.clone()
        };
        let forum =
            Forum::open_on(run, &mut topic, scope, |snapshot| snapshot.behind(shown)).await?;

        let mut setting = setting(run, &topic, forum.seats())?;
        let ignores_checkout = proposal.is_some();
        if let Some(Proposal { name, memory, .. }) = proposal {
            setting = digest(format!("{setting} {name}").as_bytes());
            if let Some((name, memory)) = memory.filter(|(name, _)| *name == setting) {
                run.blocking(move |it| memory.adopt(it, &name)).await?;
            }
        }
        let (name, is_full) = (setting.clone(), request.full);
        let load = run.blocking(move |it| {
            if is_full {
                Ok(Memory::default())
            } else {
                Memory::load(it, &name)
            }
        });
        // A resumed run must divide the change as it did before, though it has added to the memory since.
        let memory = run.once("memory", load).await?;
        let budget = Budget::of(discussion::prompt_budget(run.workspace(), forum.seats()));
        let most_shards = most_shards(run, &topic, forum.seats())?;
        let (workspace, task, read) = (
            run.workspace().clone(),
            topic.assignment.task.clone(),
            change.clone(),
        );
        let others = run.other_workspaces().await?;
        let divided = blocking_until(run.cancel(), move || {
            let mut stored = life::stored(&workspace.history, &present, &RenameSearch::default())?;
            for other in &others {
                let there = workspace.history.findings(other)?.into_iter();
                stored.extend(there.map(|it| it.seen_from(&present.root)));
            }
            stored.retain(|finding| finding.dismissed || !finding.fixing_changes.is_empty());
            let (dismissed, with_fixes): (Vec<_>, Vec<_>) =
                stored.into_iter().partition(|it| it.dismissed);
            let (present, change, task, dismissed) =
                (&present, &*read, task.as_deref(), &dismissed);
            let divided = Divider {
                present,
                files: &files,
                change,
                task,
                dismissed,
                with_fixes: &with_fixes,
                exclusions: &exclusions,
                budget,
                most_shards,
                is_dry_run,
                ignores_checkout,
            }
            .divide(&memory);
            // It takes a while to free a large tree's list.
            in_background(move || drop(files));
            Ok(divided)
        })
        .await?;
        divided.notes.iter().for_each(|note| run.note(note));
        topic.notes.extend(divided.notes.iter().cloned());
        tracing::debug!(
            files = change.files.len(),
            passages = divided.keys.len(),
            shards = divided.shards.len(),
            "divided"
        );

        let only_staged = (!change.tree.seeds.is_empty()).then(|| "index".to_owned());
        let (tree, branch) = (
            change.tree.name.clone().or(only_staged),
            change.branch.clone(),
        );
        Ok(ChangeReview {
            run,
            forum,
            topic,
            divided,
            setting,
            change,
            tree,
            branch,
        })
    }

    /// The keys by which the memory knows the change's passages.
    pub fn keys(&self) -> Vec<String> {
        self.divided.keys.clone()
    }

    pub async fn estimate(&self) -> Result<Estimate> {
        let Divided {
            shards,
            left_out,
            unchanged,
            ..
        } = &self.divided;
        let mut estimates = Vec::new();
        for (index, shard) in shards.iter().enumerate() {
            let files: IndexSet<_> = shard
                .passages
                .iter()
                .map(|passage| passage.file.to_string())
                .collect();
            let topic = self.topic_of(index, shard);
            estimates.push(
                ShardEstimate::of(self.run, &self.forum, topic, files.into_iter().collect())
                    .await?,
            );
        }
        let due = estimates
            .iter()
            .flat_map(|shard| &shard.files)
            .map(|it| FileCoverage::new(it, Reviewed, "is in a shard"));
        let coverage: Coverage = left_out
            .iter()
            .cloned()
            .chain(due)
            .chain(unchanged.iter().cloned())
            .collect();
        Ok(Estimate::new(
            &self.topic,
            self.forum.seats(),
            estimates,
            coverage,
        ))
    }

    pub async fn run(self) -> Result<Analysis, Failure<Analysis>> {
        let ChangeReview { run, divided, .. } = &self;
        self.confirm_if_large().await?;
        let earlier = [&divided.carried[..], &divided.unasked].concat();
        let list = OneList::new(self.tree.clone(), earlier, divided.shards.len());
        let results = self.discuss_shards(&list).await;

        let mut analysis = discussion::without_calls(run, self.topic.clone());
        let discussed = divided.shards.iter().zip(&results);
        let discussed: Vec<_> = discussed
            .map(|(shard, it)| Discussed {
                shard,
                analysis: Failure::value_of(it),
            })
            .collect();
        // The run has one error. A cancel or a usage error says more than the failures beside it.
        let errors = results.iter().enumerate();
        let errors = errors.filter_map(|(shard, it)| Some((shard, &it.as_ref().err()?.error)));
        let stopper = errors.min_by_key(|(_, error)| Fault::of(error) == Fault::Failed);
        let stopper = stopper.map(|(shard, _)| shard);
        for (shard, part) in discussed.iter().enumerate() {
            let Some(part) = part.analysis else { continue };
            analysis.turns.extend(part.turns.iter().map(|turn| Turn {
                stopped_the_run: turn.stopped_the_run && stopper == Some(shard),
                ..turn.clone()
            }));
            let notes: IndexSet<_> = analysis.notes.iter().chain(&part.notes).cloned().collect();
            analysis.notes = notes.into_iter().collect();
        }
        let update = result::settle(
            run,
            &mut analysis,
            &list,
            divided,
            &discussed,
            self.branch.as_deref(),
        )
        .await?;
        let (setting, fixed) = (self.setting.clone(), analysis.fixed.clone());
        let remember = move |workspace: &Workspace| {
            Memory::update(workspace, &setting, update)?;
            tally::count_as_fixed(&workspace.history, &workspace.root, &fixed)
        };
        if !run.is_a_trial()
            && let Err(error) = run.blocking(remember).await
        {
            run.warn(&format!(
                "This review is not remembered, so the next one will pay for it again: {error:#}"
            ));
        }

        let error = stopper
            .and_then(|shard| results.into_iter().nth(shard)?.err())
            .map(|failure| failure.error)
            .or_else(|| {
                let has_seen_nothing = divided.keys.is_empty() && analysis.missed_files() > 0;
                has_seen_nothing.then(|| {
                    anyhow!(
                        "no part of the change could be shown to the tools. {}",
                        analysis.notes.join(". ")
                    )
                })
            });
        match error {
            None => discussion::require_readable(analysis),
            Some(error) if Fault::of(&error) != Fault::Failed && !analysis.has_readable_reply() => {
                Err(error.into())
            }
            Some(error) => {
                analysis.failure = Some(format!("{error:#}"));
                Err(Failure::with(error, analysis))
            }
        }
    }

    async fn confirm_if_large(&self) -> Result<()> {
        let calls = *self
            .topic
            .spec
            .call_count(self.forum.seats().len(), self.topic.rounds)
            .start();
        let bytes: usize = self
            .divided
            .shards
            .iter()
            .map(|shard| shard.material.text.len())
            .sum();
        let is_large = calls * self.divided.shards.len() > LARGE_CALLS
            || calls * tokens_in(bytes) > LARGE_TOKENS;
        if !is_large || !self.run.is_attended() {
            return Ok(());
        }
        let estimate = self.estimate().await?;
        let files = count(estimate.coverage.in_state(Reviewed).count(), "file");
        let question = PickOne::new(
            "Large review",
            format!("{files} in {}. Start?", estimate.summary()),
        )
        .option(
            true,
            "start",
            "Start",
            "What is reviewed is remembered, and not paid for again",
        )
        .option(false, "cancel", "Cancel", "No call has been made");
        if self.run.ask("confirm", question).await? {
            Ok(())
        } else {
            Err(Cancelled.into())
        }
    }

    /// In the order of the shards.
    async fn discuss_shards(&self, list: &OneList) -> Vec<Result<Analysis, Failure<Analysis>>> {
        let mut discussions = Vec::new();
        for (index, shard) in self.divided.shards.iter().enumerate() {
            // If the files change before a resume, a recorded reply must not pass for one on the new text.
            let keys: String = shard
                .passages
                .iter()
                .map(|passage| passage.digest.as_str())
                .collect();
            let name = format!("shard {:.16}", digest(keys.as_bytes()));
            let discussion = async move {
                self.forum
                    .discuss(self.topic_of(index, shard), &list.publisher(index))
                    .await
            };
            discussions.push(
                self.run
                    .within(&name, discussion)
                    .map(move |result| (index, result))
                    .boxed(),
            );
        }
        let at_once = self.run.config().limits.concurrent_calls;
        let mut results: Vec<_> = stream::iter(discussions)
            .buffer_unordered(at_once)
            .collect()
            .await;
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn topic_of(&self, index: usize, shard: &Shard) -> Topic {
        let shards = self.divided.shards.len();
        // The seats judge them afresh.
        let unjudged = |finding: &Finding| Finding {
            severity: finding.severity_as_raised(),
            claimed_severity: None,
            verdicts: Vec::new(),
            proof: None,
            ..finding.clone()
        };
        Topic {
            material: shard.material.clone(),
            findings: shard.doubtful.iter().map(unjudged).collect(),
            part: (shards > 1).then(|| format!("shard {} of {shards}", index + 1)),
            ..self.topic.clone()
        }
    }
}

/// The target as it was meant when the run began. The user may have committed before a resume.
async fn pinned(run: &Run, target: &Target) -> Result<Target> {
    let name = if let Target::Commit(name) = target {
        name.clone()
    } else {
        "HEAD".to_owned()
    };
    let now = run
        .blocking(move |it| {
            Ok(Git::at(it.root.path())
                .ok()
                .and_then(|git| git.commit(&name)))
        })
        .await?;
    let then = run.once("commit", async { Ok(now.clone()) }).await?;
    Ok(
        match (target, then.filter(|then| Some(then) != now.as_ref())) {
            (Target::Uncommitted, Some(then)) => Target::Base(then),
            (Target::Staged, Some(then)) => Target::Range(format!("{then}..HEAD")),
            (Target::Commit(_), Some(then)) => Target::Commit(then),
            _ => target.clone(),
        },
    )
}

/// A project's config can call any file secret, and a change must not hide its own files that way.
fn doubt_new_secrets(mut change: Change) -> Result<Change> {
    if change
        .files
        .iter()
        .any(|file| file.path.as_str() == ".moot/config.json")
    {
        let (usual, secret) = (Secrets::new(&[])?, Reason::Secret.to_string());
        for entry in change
            .left_out
            .iter_mut()
            .filter(|it| it.reason.starts_with(&secret) && !usual.matches(&it.file))
        {
            (entry.state, entry.reason) = (
                Missed,
                "is secret only by a list that this change may have edited".into(),
            );
        }
    }
    Ok(change)
}

/// A digest of all that makes one review of a passage differ from another, but for the project's rules.
fn setting(run: &Run, topic: &Topic, seats: &[Seat]) -> Result<String> {
    let seats = seats
        .iter()
        .map(|seat| run.workspace().resolve(seat, Permission::Analysis));
    let mut seats: Vec<String> = seats
        .map(|seat| Ok(seat?.to_string()))
        .collect::<Result<_>>()?;
    seats.sort();
    let Topic {
        assignment,
        spec,
        rounds,
        ..
    } = topic;
    let background = assignment
        .context
        .patterns
        .as_slice()
        .iter()
        .filter(|pattern| !pattern.excludes);
    let background: Vec<_> = background.map(ToString::to_string).collect();
    let version = env!("CARGO_PKG_VERSION");
    Ok(digest(&serde_json::to_vec(&(
        version,
        seats,
        spec.mode,
        rounds,
        &assignment.task,
        &assignment.rule,
        background,
    ))?))
}

fn most_shards(run: &Run, topic: &Topic, seats: &[Seat]) -> Result<usize> {
    let (cap, each) = (
        run.config().limits.review_calls,
        *topic.spec.call_count(seats.len(), topic.rounds).end(),
    );
    match cap / each {
        0 => Err(usage!(
            "these seats may take {each} calls for one shard, and `limits.reviewCalls` is {cap}; raise it, or name fewer tools"
        )),
        shards => Ok(shards),
    }
}
