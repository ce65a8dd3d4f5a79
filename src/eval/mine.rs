//! Finds cases in the history of a repository.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use super::cases::{Case, Cases, Skipped, Source};
use super::commits::Commits;
use super::mentions::{Reader, reapplies};
use super::{blame, lines};
use crate::context::mask_private_keys;
use crate::diff::Objects;
use crate::model::Root;
use crate::process::{Git, parallel};
use crate::text::one_line;
use crate::usage;

/// So many fixes are traced together, and a limit is looked at in between.
const BATCH: usize = 2000;
const BATCH_FOR_EACH_WANTED: usize = 4;
/// A batch is traced in so many parts side by side. Each takes a dozen git processes.
const PARTS: usize = 8;

pub struct Mining {
    /// The commit whose history is read.
    pub revision: String,
    pub with_blame: bool,
    pub most: usize,
}

/// A fix, with the culprit that it names.
struct Lead {
    fix: String,
    culprit: Option<String>,
    source: Source,
    is_sure: bool,
}

/// The newest fix comes first.
pub fn mine(root: &Root, mining: &Mining) -> Result<Cases> {
    let mut git = Git::at(root.path())
        .map_err(|error| usage!("cases come from git's history, and {root} has none: {error:#}"))?;
    git.fetch_aside()?;
    let leads = match git.commit(&mining.revision) {
        Some(tip) => leads(&git, &tip, mining.with_blame)?,
        None if mining.revision == "HEAD" => Vec::new(),
        None => return Err(usage!("git knows no commit `{}`", mining.revision)),
    };
    let (mut cases, mut skipped, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let batch = mining.most.saturating_mul(BATCH_FOR_EACH_WANTED);
    for leads in leads.chunks(batch.clamp(1, BATCH)) {
        let parts = Vec::from_iter(leads.chunks(leads.len().div_ceil(PARTS)));
        let parts: Result<Vec<_>> = parallel::map_slow(&parts, |part| trace(&git, part))
            .into_iter()
            .collect();
        for traced in parts?.into_iter().flatten() {
            match traced {
                _ if cases.len() == mining.most => return Ok(Cases::new(cases, skipped)),
                // A fix that was picked onto two branches is one bug.
                Ok(case) if !seen.insert((case.culprit.clone(), case.lines.clone())) => {}
                Ok(case) => cases.push(case),
                Err(reason) => skipped.push(reason),
            }
        }
    }
    Ok(Cases::new(cases, skipped))
}

/// A long history's messages are never all in memory.
fn leads(git: &Git<'_>, tip: &str, with_blame: bool) -> Result<Vec<Lead>> {
    let mut listing = git
        .command(&["rev-list", "--format=%B%x00", "--encoding=UTF-8", tip, "--"])
        .env("GIT_FLUSH", "0")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot run git")?;
    let output = BufReader::new(listing.stdout.take().context("cannot read from git")?);
    let (reader, mut leads, mut taken_back) = (Reader::new(), Vec::new(), HashSet::new());
    for record in output.split(0) {
        let record = record?;
        let record = String::from_utf8_lossy(&record);
        let commit = record.trim_start().strip_prefix("commit ");
        let Some((fix, message)) = commit.and_then(|it| it.split_once('\n')) else {
            continue;
        };
        let (mentions, subject) = (reader.mentions(message), message.lines().next());
        if reapplies(message) {
            taken_back.extend(mentions.into_iter().map(|it| it.culprit));
            continue;
        }
        if with_blame && mentions.is_empty() && subject.is_some_and(|it| reader.is_a_fix(it)) {
            leads.push(Lead {
                fix: fix.to_owned(),
                culprit: None,
                source: Source::Blame,
                is_sure: false,
            });
        }
        leads.extend(mentions.into_iter().map(|mention| Lead {
            fix: fix.to_owned(),
            culprit: Some(mention.culprit),
            source: mention.source,
            is_sure: mention.is_sure,
        }));
    }
    ensure!(
        listing.wait()?.success(),
        "git cannot read the history; `git fsck` says more"
    );
    leads.retain(|lead| !taken_back.contains(&lead.fix));
    Ok(leads)
}

fn trace(git: &Git<'_>, leads: &[Lead]) -> Result<Vec<Result<Case, Skipped>>> {
    let fixes = Commits::read(git, leads.iter().map(|lead| lead.fix.as_str()))?;
    let names = Vec::from_iter(leads.iter().map(|lead| match &lead.culprit {
        Some(name) => Ok(name.clone()),
        None => blame::culprit_of(git, fixes.get("fix", &lead.fix)?),
    }));
    let culprits =
        Commits::read(git, names.iter().flatten().map(String::as_str))?.without_long_ones(git)?;
    let mut objects = Objects::new(git);
    let mut traced = Vec::new();
    for (lead, name) in leads.iter().zip(names) {
        let id = name.as_ref().ok().and_then(|name| culprits.full_id(name));
        if id.is_none() && name.as_ref().is_ok_and(|it| it.parse::<u64>().is_ok()) {
            // The number of a ticket.
            continue;
        }
        let case = name.clone().and_then(|name| {
            let (culprit, fix) = (
                culprits.get("culprit", &name)?,
                fixes.get("fix", &lead.fix)?,
            );
            let subject = mask_private_keys(&fix.subject).unwrap_or_else(|| fix.subject.clone());
            Ok(Case {
                culprit: culprit.id.clone(),
                fix: Some(fix.id.clone()),
                lines: lines::changed_by_fix(&mut objects, culprit, fix)?,
                about: Some(one_line(&subject, 200)),
                source: Some(lead.source),
                sure: Some(lead.is_sure),
                ..Case::default()
            })
        });
        traced.push(case.map_err(|reason| Skipped {
            culprit: id.cloned().or(name.ok()),
            fix: Some(lead.fix.clone()),
            reason,
        }));
    }
    Ok(traced)
}
