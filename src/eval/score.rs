//! From what the reviews raised to the figures. The JSON form of [`Evaluation`] is public.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::advice::{Advice, Contender};
use super::cases::{Skipped, Span};
use super::odds;
use super::trial::{Bug, Trial};
use crate::context::Role;
use crate::model::{RelPath, Seat, Usage};

/// What one whole review did. A run's journal stores this, so a new field needs a default.
#[derive(Serialize, Deserialize)]
pub struct Observed {
    /// For each seat, what it raised before it saw the others' findings.
    pub alone: Vec<Vec<Raised>>,
    pub standing: Vec<Raised>,
    pub removed: Vec<Raised>,
    pub spending: Spending,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Raised {
    pub title: String,
    pub place: Option<Span>,
    /// Those of the trial's bugs that it counts for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bugs: Vec<usize>,
    /// Those of the claims that were merged into it. Which one it keeps depends on the order of the seats.
    #[serde(skip)]
    pub merged_places: Vec<Span>,
    #[serde(skip)]
    pub detail: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Spending {
    /// For each seat, on its first look.
    pub alone: Vec<Spent>,
    pub union: Spent,
    pub panel: Spent,
    pub judge: Spent,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Spent {
    pub calls: usize,
    #[serde(flatten)]
    pub usage: Usage,
    /// While at least one of the calls was running.
    pub seconds: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluation {
    /// In the commits whose reviews were whole.
    pub bugs: usize,
    /// Of those, the ones whose cases are not `sure`.
    pub less_sure: usize,
    /// By the panel.
    pub found: usize,
    /// How many commits those are.
    pub reviewed: usize,
    /// `lines` or `judge`.
    pub matched_by: &'static str,
    pub judge: Option<Judge>,
    /// The best comes first.
    pub seats: Vec<Row>,
    pub union: Row,
    pub panel: Row,
    pub examination: Examination,
    pub advice: Advice,
    pub commits: Vec<CommitResult>,
    pub failed: Vec<Skipped>,
    pub skipped: Vec<Skipped>,
}

#[derive(Serialize)]
pub struct Judge {
    pub seat: Seat,
    #[serde(flatten)]
    pub spent: Spent,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub name: String,
    pub bugs: usize,
    pub found: usize,
    /// Of `found / bugs`, at 95%.
    pub interval: [f64; 2],
    /// How many bugs the same number of flagged lines would hit if they were picked blindly. A judge leaves none to chance.
    pub by_chance: f64,
    pub other_findings: usize,
    pub others_per_commit: f64,
    pub tokens: u64,
    #[serde(flatten)]
    pub spent: Spent,
    /// For each bug.
    #[serde(skip)]
    hits: Vec<bool>,
    #[serde(skip)]
    chances: Vec<f64>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Examination {
    pub removed: usize,
    /// Of those, the findings that were on no known bug.
    pub right: usize,
    pub wrong: usize,
    /// Bugs that a seat raised, and the panel does not report.
    pub bugs_lost: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CommitResult {
    pub culprit: String,
    pub subject: String,
    pub bugs: Vec<BugResult>,
    /// Those that stand.
    pub other_findings: Vec<Raised>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BugResult {
    #[serde(flatten)]
    pub bug: Bug,
    pub found: bool,
    pub raised_by: Vec<String>,
}

impl Observed {
    pub fn all_raised(&mut self) -> impl Iterator<Item = &mut Raised> {
        let alone = self.alone.iter_mut().flatten();
        alone.chain(&mut self.standing).chain(&mut self.removed)
    }

    pub fn match_by_lines(&mut self, bugs: &[Bug]) {
        for Raised {
            place,
            merged_places,
            bugs: hit,
            ..
        } in self.all_raised()
        {
            let lies_at = |span| {
                place
                    .iter()
                    .chain(&*merged_places)
                    .any(|it| it.overlaps(span))
            };
            hit.extend((0..bugs.len()).filter(|&bug| bugs[bug].lines.iter().any(lies_at)));
        }
    }

    /// What several seats raised on the same lines counts once.
    fn union(&self) -> Vec<&Raised> {
        let (mut union, mut seen) = (Vec::new(), HashSet::new());
        for own in &self.alone {
            union.extend(
                own.iter()
                    .filter(|it| it.place.is_none() || !seen.contains(&(&it.place, &it.bugs))),
            );
            seen.extend(own.iter().map(|it| (&it.place, &it.bugs)));
        }
        union
    }
}

impl Evaluation {
    pub fn new(
        seats: &[String],
        judge: Option<Seat>,
        reviews: &[(&Trial, Observed)],
        failed: Vec<Skipped>,
        skipped: Vec<Skipped>,
    ) -> Evaluation {
        let by_lines = judge.is_none();
        let alone = |(seat, name): (usize, &String)| {
            Row::new(name, reviews, by_lines, |it| {
                (Vec::from_iter(&it.alone[seat]), it.spending.alone[seat])
            })
        };
        let mut rows = Vec::from_iter(seats.iter().enumerate().map(alone));
        rows.sort_by(|a, b| {
            b.merit()
                .partial_cmp(&a.merit())
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        let union = Row::new("union", reviews, by_lines, |it| {
            (it.union(), it.spending.union)
        });
        let panel = Row::new("panel", reviews, by_lines, |it| {
            (Vec::from_iter(&it.standing), it.spending.panel)
        });
        let removed = Vec::from_iter(reviews.iter().flat_map(|(_, it)| &it.removed));
        let right = removed.iter().filter(|it| it.bugs.is_empty()).count();
        let lost = union.hits.iter().zip(&panel.hits);
        let contenders = rows.iter().map(|row| Contender {
            name: &row.name,
            hits: &row.hits,
            chances: &row.chances,
        });
        Evaluation {
            bugs: panel.bugs,
            less_sure: reviews
                .iter()
                .flat_map(|(it, _)| &it.bugs)
                .filter(|it| !it.sure)
                .count(),
            found: panel.found,
            reviewed: reviews.len(),
            matched_by: if judge.is_some() { "judge" } else { "lines" },
            judge: judge.map(|seat| Judge {
                seat,
                spent: reviews.iter().map(|(_, it)| it.spending.judge).sum(),
            }),
            examination: Examination {
                removed: removed.len(),
                right,
                wrong: removed.len() - right,
                bugs_lost: lost.filter(|&(&raised, &stands)| raised && !stands).count(),
            },
            advice: Advice::on(&Vec::from_iter(contenders), panel.bugs),
            commits: reviews
                .iter()
                .map(|(trial, it)| result(seats, trial, it))
                .collect(),
            seats: rows,
            union,
            panel,
            failed,
            skipped,
        }
    }
}

fn hits<'a>(raised: impl IntoIterator<Item = &'a Raised>, bug: usize) -> bool {
    raised.into_iter().any(|it| it.bugs.contains(&bug))
}

fn result(seats: &[String], trial: &Trial, observed: &Observed) -> CommitResult {
    let bug = |(index, bug): (usize, &Bug)| {
        let raisers = seats
            .iter()
            .zip(&observed.alone)
            .filter(|(_, own)| hits(*own, index));
        BugResult {
            bug: bug.clone(),
            found: hits(&observed.standing, index),
            raised_by: raisers.map(|(seat, _)| seat.clone()).collect(),
        }
    };
    let others = observed.standing.iter().filter(|it| it.bugs.is_empty());
    CommitResult {
        culprit: trial.culprit.clone(),
        subject: trial.subject.clone(),
        bugs: trial.bugs.iter().enumerate().map(bug).collect(),
        other_findings: others.cloned().collect(),
    }
}

impl Row {
    fn new<'a>(
        name: &str,
        reviews: &'a [(&Trial, Observed)],
        by_lines: bool,
        part: impl Fn(&'a Observed) -> (Vec<&'a Raised>, Spent),
    ) -> Row {
        let (mut bugs, mut chances, mut others, mut spent) =
            (Vec::new(), Vec::new(), 0, Vec::new());
        for (trial, observed) in reviews {
            let (raised, cost) = part(observed);
            let flagged = lines_in(raised.iter().flat_map(|it| &it.place));
            for (index, bug) in trial.bugs.iter().enumerate() {
                chances.push(if by_lines {
                    blind_chance(trial, bug, &flagged)
                } else {
                    0.0
                });
                bugs.push(hits(raised.iter().copied(), index));
            }
            others += raised.iter().filter(|it| it.bugs.is_empty()).count();
            spent.push(cost);
        }
        let (found, spent) = (
            bugs.iter().filter(|&&hit| hit).count(),
            spent.into_iter().sum::<Spent>(),
        );
        Row {
            name: name.to_owned(),
            bugs: bugs.len(),
            found,
            interval: odds::interval(found, bugs.len()).map(rounded),
            by_chance: rounded(chances.iter().fold(0.0, |sum, it| sum + it)),
            other_findings: others,
            others_per_commit: rounded(others as f64 / reviews.len().max(1) as f64),
            tokens: spent.usage.tokens(),
            spent,
            hits: bugs,
            chances,
        }
    }

    /// To flag more lines finds more bugs, so only what was found beyond chance counts.
    fn merit(&self) -> impl PartialOrd {
        (
            self.found as f64 - self.by_chance,
            std::cmp::Reverse(self.other_findings),
            self.found,
        )
    }
}

/// It takes no insight to prefer source to tests and prose, so only files of the bug's own kind count.
fn blind_chance(trial: &Trial, bug: &Bug, flagged: &HashSet<(&RelPath, usize)>) -> f64 {
    let role = |span: &Span| Role::of(span.file.as_str());
    let roles = Vec::from_iter(bug.lines.iter().map(role));
    let alike = trial.written.iter().filter(|it| roles.contains(&role(it)));
    let lines = lines_in(alike.chain(&bug.lines));
    let flagged = lines.intersection(flagged).count();
    odds::of_a_blind_hit(lines.len(), lines_in(&bug.lines).len(), flagged)
}

fn lines_in<'a>(spans: impl IntoIterator<Item = &'a Span>) -> HashSet<(&'a RelPath, usize)> {
    let lines = |span: &'a Span| span.lines().map(|line| (&span.file, line));
    spans.into_iter().flat_map(lines).collect()
}

fn rounded(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0
}

impl std::iter::Sum for Spent {
    fn sum<I: Iterator<Item = Spent>>(parts: I) -> Spent {
        parts.fold(Spent::default(), |mut sum, part| {
            sum.calls += part.calls;
            sum.usage += part.usage;
            sum.seconds = rounded(sum.seconds + part.seconds);
            sum
        })
    }
}
