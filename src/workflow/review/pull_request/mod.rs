//! The review of a pull request: that of its commits, under a config that it has no say in, and then posted.

mod agent_files;
mod config;

use anyhow::{Result, anyhow};

use super::change::{ChangeReview, Proposal};
use super::estimate::Estimate;
use super::memory::Memory;
use super::request::{OnPullRequest, Review};
use crate::context::mask_private_keys;
use crate::diff::Target;
use crate::finding::Analysis;
use crate::forge::{self, Earlier, Fetched, Forge, PullRequest, Round, Site};
use crate::model::Cancelled;
use crate::process::{Git, blocking};
use crate::run::{Failure, Run};
use crate::usage;

struct Opened {
    site: Site,
    forge: Box<dyn Forge>,
    pull: PullRequest,
    /// Why the forge did not describe it. What was put together without the forge is never posted.
    unanswered: Option<anyhow::Error>,
    fork_point: String,
}

pub async fn estimate(run: &mut Run, request: &Review, asked: OnPullRequest) -> Result<Estimate> {
    let (opened, proposal) = open(run, request, asked).await?;
    let review =
        ChangeReview::prepare(run, request, &opened.target(), Some(proposal), true).await?;
    review.estimate().await
}

pub async fn review(
    run: &mut Run,
    request: &Review,
    asked: OnPullRequest,
) -> Result<Analysis, Failure<Analysis>> {
    let (opened, proposal) = open(run, request, asked).await?;
    let review =
        ChangeReview::prepare(run, request, &opened.target(), Some(proposal), false).await?;
    let (change, setting, keys) = (review.change.clone(), review.setting.clone(), review.keys());
    let mut analysis = review.run().await.inspect_err(|_| {
        if asked.post {
            run.warn("Nothing is posted, since the review did not come to its end");
        }
    })?;
    if !asked.post {
        return Ok(analysis);
    }
    let Opened {
        site,
        forge,
        pull,
        unanswered,
        ..
    } = opened;
    let post = async {
        unanswered.map_or(Ok(()), Err)?;
        let memory = run.blocking(move |workspace| {
            let memory = Memory::load(workspace, &setting)?.only_of(&keys);
            Ok((setting, serde_json::to_value(memory)?))
        });
        let round = Round {
            site: &site,
            forge: &*forge,
            pull: &pull,
            root: run.root(),
            redactor: &run.workspace().redactor,
            change: &change,
            analysis: &analysis,
            memory: memory.await?,
        };
        round.post().await
    };
    match step(run, "Post the review", post).await {
        Ok(told) => {
            run.note(&told);
            analysis.notes.push(told);
            Ok(analysis)
        }
        Err(error) => {
            analysis.notes.push(format!("Posting failed: {error:#}"));
            let error = error.context("the review is done, but posting it failed");
            Err(Failure::with(error, analysis))
        }
    }
}

impl Opened {
    fn target(&self) -> Target {
        Target::Range(format!("{}..{}", self.fork_point, self.pull.head))
    }
}

async fn open(run: &mut Run, request: &Review, asked: OnPullRequest) -> Result<(Opened, Proposal)> {
    let (opened, proposal) = step(run, "Read the pull request", read(run, asked)).await?;
    config::settle(
        run,
        &opened.site,
        &opened.pull.base,
        &request.assignment.tools,
    )
    .await?;
    Ok((opened, proposal))
}

async fn read(run: &Run, asked: OnPullRequest) -> Result<(Opened, Proposal)> {
    let number = blocking(move || Ok(asked.number.or_else(forge::number_in_ci))).await?;
    let number = number
        .ok_or_else(|| usage!("this is no CI job for a pull request, so --pr needs its number"))?;
    let site = forge::locate(run.root()).await?;
    let (forge, mut notes) = (site.pull_request(number)?, Vec::new());
    let (pull, unanswered) = match forge.pull_request().await {
        Ok(pull) => (pull, None),
        Err(error) => {
            let (pull, how) = match blocking(move || Ok(forge::from_ci(number))).await? {
                Some(pull) => (Some(pull), "as CI describes it"),
                None => (
                    forge::pull_by_git(&site, number, run.root(), run.cancel()).await?,
                    "against the default branch, without its title and text",
                ),
            };
            notes.push(format!(
                "The pull request is reviewed {how}, since {error:#}"
            ));
            (pull.ok_or_else(|| anyhow!("{error:#}"))?, Some(error))
        }
    };
    notes.extend(
        pull.ended
            .map(|ended| format!("Pull request {number} is {ended}")),
    );
    let Fetched {
        fork_point,
        notes: on_fetching,
    } = forge::fetch(&site, &pull, run.root(), run.cancel()).await?;
    if unanswered.is_some() && fork_point == pull.head {
        return Err(anyhow!(
            "{}. But that leaves it no change of its own",
            notes[0]
        ));
    }
    notes.extend(on_fetching);

    let earlier = match unanswered {
        None => Earlier::read(&site, &*forge, run.root()).await,
        Some(_) => Ok(Earlier::default()),
    };
    let earlier = earlier.unwrap_or_else(|error| {
        notes.push(format!(
            "Its earlier reviews cannot be read, since {error:#}"
        ));
        Earlier::default()
    });
    if let Some(last) = earlier.head()
        && is_rewritten(run, last.clone(), pull.head.clone()).await?
    {
        notes.push(format!("It was force-pushed after the review of {last:.12}. Only what differs is reviewed again"));
    }
    let words = format!("{}\n\n{}", pull.title, pull.text).trim().to_owned();
    let memory = earlier.into_memory();
    let (start, head) = (fork_point.clone(), pull.head.clone());
    let agent_files = run.blocking(move |it| agent_files::as_before(&it.root, &start, &head));
    let proposal = Proposal {
        agent_files: agent_files.await?,
        name: format!("pull request {number}"),
        words: Some(mask_private_keys(&words).unwrap_or(words)).filter(|it| !it.is_empty()),
        notes,
        memory: memory.and_then(|(name, json)| Some((name, serde_json::from_value(json).ok()?))),
    };
    Ok((
        Opened {
            site,
            forge,
            pull,
            unanswered,
            fork_point,
        },
        proposal,
    ))
}

async fn is_rewritten(run: &Run, last: String, head: String) -> Result<bool> {
    run.blocking(move |workspace| {
        let git = Git::at(workspace.root.path())?;
        Ok(git
            .run(&["merge-base", "--is-ancestor", &last, &head])
            .is_err())
    })
    .await
}

/// A step that a cancel stops in the middle of a request.
async fn step<T>(run: &Run, label: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
    let work = async {
        run.cancel()
            .run_until_cancelled(work)
            .await
            .ok_or(Cancelled)?
    };
    run.step(label, work).await
}
