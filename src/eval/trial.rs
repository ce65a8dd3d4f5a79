//! Makes of the cases a list of reviews to hold, before any of them is paid for.

use std::path::{Path, PathBuf};

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::cases::{Case, Skipped, Span};
use super::commits::Commits;
use super::lines;
use crate::context::text_of;
use crate::diff::Objects;
use crate::model::Root;
use crate::process::Git;

/// One commit to review.
#[derive(Clone, Serialize, Deserialize)]
pub struct Trial {
    pub repository: PathBuf,
    pub culprit: String,
    pub subject: String,
    /// The lines that it wrote.
    pub written: Vec<Span>,
    /// None for a good commit.
    pub bugs: Vec<Bug>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Bug {
    pub fix: Option<String>,
    pub about: Option<String>,
    pub lines: Vec<Span>,
    pub sure: bool,
}

impl Bug {
    fn is_same_as(&self, other: &Bug) -> bool {
        let places =
            |bug: &Bug| Vec::from_iter(bug.lines.iter().map(|it| (it.file.clone(), it.lines())));
        places(self) == places(other)
    }
}

/// Only a culprit is reviewed, so only that may be too long.
struct CaseCommits {
    culprits: Commits,
    fixes: Commits,
}

/// `root` is the repository of the cases that name none.
pub fn trials(
    root: &Root,
    cases: &[Case],
    has_a_judge: bool,
) -> Result<(Vec<Trial>, Vec<Skipped>)> {
    let mut by_repository = IndexMap::<&Path, Vec<&Case>>::new();
    for case in cases {
        let repository = case.repository.as_deref().unwrap_or(root.path());
        by_repository.entry(repository).or_default().push(case);
    }
    let (mut trials, mut skipped) = (IndexMap::<String, Trial>::new(), Vec::new());
    for (repository, cases) in by_repository {
        let Ok(mut git) = Git::at(repository) else {
            let reason = format!("{} is no git repository", repository.display());
            skipped.extend(cases.iter().map(|case| case.skipped(reason.clone())));
            continue;
        };
        git.fetch_aside()?;
        let culprits = cases.iter().map(|it| it.culprit.as_str());
        let commits = CaseCommits {
            culprits: Commits::read(&git, culprits)?.without_long_ones(&git)?,
            fixes: Commits::read(&git, cases.iter().filter_map(|it| it.fix.as_deref()))?,
        };
        let mut objects = Objects::new(&git);
        for case in cases {
            let trial = check(case, &git, &commits, has_a_judge)
                .and_then(|()| trial_of(case, repository, &commits, &mut objects));
            match trial {
                Ok(mut trial) => {
                    let bug = trial.bugs.pop();
                    let bugs = &mut trials.entry(trial.culprit.clone()).or_insert(trial).bugs;
                    let is_new = |bug: &Bug| bugs.iter().all(|known| !known.is_same_as(bug));
                    let bug = bug.filter(is_new);
                    bugs.extend(bug);
                }
                Err(reason) => skipped.push(case.skipped(reason)),
            }
        }
    }
    Ok((trials.into_values().collect(), skipped))
}

/// A case that no seat could pass must not count as not found.
fn check(
    case: &Case,
    git: &Git<'_>,
    commits: &CaseCommits,
    has_a_judge: bool,
) -> Result<(), String> {
    let culprit = &commits.culprits.get("culprit", &case.culprit)?.id;
    let Some(name) = &case.fix else {
        return match has_a_judge && !case.good && case.about.is_none() {
            true => Err("a judge needs the case's `fix` or `about`".to_owned()),
            false => Ok(()),
        };
    };
    let Some(fix) = commits.fixes.full_id(name) else {
        return commits.fixes.get("fix", name).map(drop);
    };
    match git.run(&["merge-base", "--is-ancestor", fix, culprit]) {
        Ok(_) => Err("the fix does not come after the culprit".to_owned()),
        Err(_) => Ok(()),
    }
}

fn trial_of(
    case: &Case,
    repository: &Path,
    commits: &CaseCommits,
    objects: &mut Objects<'_>,
) -> Result<Trial, String> {
    let culprit = commits.culprits.get("culprit", &case.culprit)?;
    let written = lines::written_by(objects, culprit)?;
    if written.is_empty() {
        return Err("the culprit changes no line of text".to_owned());
    }
    let lines = match &case.fix {
        Some(fix) if case.lines.is_empty() => {
            lines::changed_by_fix(objects, culprit, commits.fixes.get("fix", fix)?)?
        }
        _ => case.lines.clone(),
    };
    for span in &case.lines {
        let blob = format!("{}:{}", culprit.id, span.file).replace(char::is_control, "?");
        let text = objects.read(&blob, u64::MAX).ok();
        let text = text.and_then(|(bytes, _)| text_of(span.file.as_str(), &bytes).ok());
        let text = text.ok_or_else(|| format!("the culprit has no file {}", span.file))?;
        if *span.lines().end() > text.lines().count() {
            return Err(format!("{span} is past the end of the culprit's file"));
        }
    }
    let bug = Bug {
        fix: case
            .fix
            .as_ref()
            .and_then(|it| commits.fixes.full_id(it))
            .cloned(),
        about: case.about.clone(),
        lines,
        sure: case.sure != Some(false),
    };
    Ok(Trial {
        repository: repository.to_owned(),
        culprit: culprit.id.clone(),
        subject: culprit.subject.clone(),
        written,
        bugs: Vec::from_iter((!case.good).then_some(bug)),
    })
}
