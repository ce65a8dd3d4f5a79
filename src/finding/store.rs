//! A finding's life after its reply: stored, superseded, listed, dismissed or cleared. All of it blocks.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use indexmap::IndexSet;

use super::anchor::moved_to;
use super::life::{self, Checkout};
use super::likeness::{is_dismissed_with, same_claim};
use super::neighbours::Neighbours;
use super::search::Haystack;
use super::tally;
use super::tracking::Mark;
use crate::call::{Redactor, Workspace};
use crate::config::Config;
use crate::context::Scope;
use crate::history::{History, signal_findings_changed};
use crate::model::{Finding, ReviewState, Root, RunId, Status};
use crate::text::one_line;
use crate::usage;

/// Beyond this many in a workspace, the oldest findings that were not dismissed go.
const MOST_KEPT: usize = 5000;

/// Stores this run's findings in place of its earlier ones, and of older runs' like claims.
/// Those that were dismissed or reproduced before stay so.
///
/// A finding in a file of one of the `others` is stored with that workspace, since only there can it be fixed.
pub fn publish(
    workspace: &Workspace,
    others: &[Root],
    run: &RunId,
    findings: &mut Vec<Finding>,
) -> Result<()> {
    let Some((other, rest)) = others.split_first() else {
        return publish_in(workspace, &workspace.root, run, findings);
    };
    let lies_there = |it: &Finding| it.anchor.as_ref().is_some_and(|it| it.file.root == *other);
    let places = Vec::from_iter((0..findings.len()).filter(|&at| lies_there(&findings[at])));
    let mut there = Vec::from_iter(findings.extract_if(.., |it| lies_there(it)));
    let published = publish_in(workspace, other, run, &mut there)
        .and_then(|()| publish(workspace, rest, run, findings));
    for (at, finding) in places.into_iter().zip(there) {
        findings.insert(at, finding);
    }
    published
}

fn publish_in(
    workspace: &Workspace,
    root: &Root,
    run: &RunId,
    findings: &mut [Finding],
) -> Result<()> {
    mask_neighbours(&workspace.redactor, findings);
    let checkout = Checkout::of(root);
    findings
        .iter_mut()
        .for_each(|it| it.origin.clone_from(&checkout.origin));
    let nearby = |finding: &Finding| finding.anchor.as_ref().map(|it| it.nearby.clone());
    let retired = workspace.history.change_findings(root, |stored| {
        let neighbours = Neighbours::new(stored, findings);
        let (mut superseded, mut retired) = (HashSet::new(), Vec::new());
        for (at, finding) in findings.iter_mut().enumerate() {
            let like = neighbours
                .of(at)
                .into_iter()
                .map(|position| &stored[position])
                .filter(|old| same_claim(old, finding));
            let mut like: Vec<_> = like.collect();
            // What an earlier reply listed apart stays apart.
            let namesakes = like.iter().filter(|old| old.title == finding.title);
            let its_runs: HashSet<_> = namesakes.map(|old| &old.run).collect();
            like.retain(|old| old.title == finding.title || !its_runs.contains(&old.run));
            like.retain(|old| !old.dismissed || is_dismissed_with(old, finding));
            finding.dismissed = like.iter().any(|old| old.dismissed);
            finding.dismissal_reason = like.iter().find_map(|old| old.dismissal_reason.clone());
            let proved = like
                .iter()
                .find(|old| old.status() == Status::Reproduced && is_unchanged_since(old, finding));
            proved.inspect(|old| finding.proof.clone_from(&old.proof));
            // A review of other text than the present carries over a finding that is fixed here.
            let is_carried = finding.state == Some(ReviewState::Open);
            if let Some(old) = like
                .iter()
                .rfind(|old| is_carried && !old.fixing_changes.is_empty())
            {
                finding.fixing_changes.clone_from(&old.fixing_changes);
            }
            // Another branch keeps the finding on its own code.
            let is_here = |old: &&&Finding| {
                nearby(old) == nearby(finding) || checkout.continues(old.branch())
            };
            for &old in like.iter().filter(is_here) {
                superseded.insert(old.key());
                // An author that has not raised it again keeps its credit.
                let mut authors = old.raised_by.iter();
                if old.run != *run && !authors.all(|seat| finding.was_raised_by(seat)) {
                    retired.push(old.clone());
                }
            }
        }
        // What has no place in the code, or fell, is of interest only until the next run's findings.
        let lasts = |old: &Finding| {
            findings.is_empty() || old.dismissed || (old.stands() && old.anchor.is_some())
        };
        stored.retain(|old| old.run != *run && !superseded.contains(&old.key()));
        retired.extend(stored.extract_if(.., |old| !lasts(old)));
        let excess = (stored.len() + findings.len()).saturating_sub(MOST_KEPT);
        let oldest = stored.extract_if(.., |old| !old.dismissed).take(excess);
        retired.extend(oldest);
        stored.extend(findings.iter().cloned());
        retired
    })?;
    tally::retire(&workspace.history, root, &retired, None)
}

/// Whether the lines that `new` quotes were there when `old` was raised.
fn is_unchanged_since(old: &Finding, new: &Finding) -> bool {
    let lines = |finding: &Finding| {
        finding
            .anchor
            .as_ref()
            .map(|a| format!("{}{}{}", a.before, a.text, a.after))
    };
    lines(old) == lines(new)
}

/// Gives the shortest name by which the commands find one of `all`: its id, unless a newer finding has that too.
pub fn short_names(all: &[Finding]) -> impl Fn(&Finding) -> String + use<> {
    let newest: HashMap<_, _> = all
        .iter()
        .map(|finding| (finding.id.clone(), finding.run.clone()))
        .collect();
    move |finding| {
        if newest.get(&finding.id) == Some(&finding.run) {
            finding.id.clone()
        } else {
            finding.key()
        }
    }
}

/// Stores the proof, and the verdict that came of it, with the finding. A finding that was reproduced stays so.
pub fn record_proof(workspace: &Workspace, proved: &Finding) -> Result<()> {
    workspace
        .history
        .change_findings(&workspace.root, |stored| {
            let same = stored.iter_mut().filter(|finding| {
                finding.key() == proved.key() && finding.status() != Status::Reproduced
            });
            for finding in same {
                finding.proof.clone_from(&proved.proof);
                finding.verdicts.clone_from(&proved.verdicts);
            }
        })
}

/// Of the `stored` findings, those of the present code, each at its present place, gravest first.
pub fn current(config: &Config, scope: &Scope, mut stored: Vec<Finding>) -> Vec<Finding> {
    life::retain_present(&mut stored, scope);
    let mut findings = life::placed(stored, scope);
    mask_neighbours(&Redactor::new(config), &mut findings);
    findings.sort_by_key(|finding| (finding.severity, finding.status()));
    findings
}

/// Stores where an editor has followed findings to, so that many small edits do not add up to a loss.
pub fn keep_places(
    config: &Config,
    history: &History,
    root: &Root,
    marks: &[Mark],
    text: &str,
) -> Result<()> {
    let haystack = std::cell::LazyCell::new(|| Haystack::new(text));
    let has_drifted = |mark: &&Mark| {
        let anchor = mark.finding.anchor.as_ref().filter(|_| mark.present);
        anchor.is_some_and(|it| it.nearby != super::nearby::nearby(text, &mark.range))
    };
    let moved = |mark: &Mark| {
        moved_to(
            (*mark.finding).clone(),
            text,
            mark.range.clone(),
            Some(&haystack),
        )
    };
    let mut moved = Vec::from_iter(marks.iter().filter(has_drifted).map(moved));
    if moved.is_empty() {
        return Ok(());
    }
    mask_neighbours(&Redactor::new(config), &mut moved);
    let mut moved: HashMap<_, _> = moved.into_iter().map(|it| (it.key(), it)).collect();
    history.change_findings(root, |stored| {
        for finding in stored {
            // A run that is still going may have given the key to another finding.
            let same = moved
                .remove(&finding.key())
                .filter(|it| it.title == finding.title);
            if let Some(moved) = same {
                (finding.anchor, finding.fix, finding.further_edits) =
                    (moved.anchor, moved.fix, moved.further_edits);
            }
        }
    })
}

/// The lines round a quote come from the file, and not by way of a call.
fn mask_neighbours(redactor: &Redactor, findings: &mut [Finding]) {
    let anchors = findings.iter_mut().flat_map(|finding| {
        let further = finding
            .further_edits
            .iter_mut()
            .map(|edit| &mut edit.anchor);
        finding.anchor.iter_mut().chain(further)
    });
    for anchor in anchors {
        (anchor.before, anchor.after) =
            (redactor.mask(&anchor.before), redactor.mask(&anchor.after));
    }
}

/// Hides the named findings, and their like claims from now on. If one is unknown, none is hidden.
pub fn dismiss(
    config: &Config,
    root: &Root,
    names: &[String],
    reason: Option<&str>,
) -> Result<Vec<Finding>> {
    let reason = reason.map(|reason| one_line(&Redactor::new(config).mask(reason), 500));
    let reason = reason.filter(|reason| !reason.is_empty());
    change_named(
        config,
        root,
        names,
        |_| true,
        |finding| {
            (finding.dismissed, finding.dismissal_reason) = (true, reason.clone());
        },
    )
}

/// Takes back the dismissal of the named findings.
pub fn restore(config: &Config, root: &Root, names: &[String]) -> Result<Vec<Finding>> {
    change_named(
        config,
        root,
        names,
        |it| it.dismissed,
        |finding| {
            (finding.dismissed, finding.dismissal_reason) = (false, None);
        },
    )
}

/// Of several findings with one id, the newest that is `preferred` is meant.
fn change_named(
    config: &Config,
    root: &Root,
    names: &[String],
    preferred: fn(&Finding) -> bool,
    change: impl Fn(&mut Finding),
) -> Result<Vec<Finding>> {
    let changed = History::open(config)?.change_findings(root, |stored| {
        let place = |name: &String| {
            let first_choice = stored
                .iter()
                .rposition(|it| is_named(it, name) && preferred(it));
            let any = || stored.iter().rposition(|it| is_named(it, name));
            first_choice.or_else(any).ok_or_else(|| unknown(name))
        };
        let places: IndexSet<usize> = names.iter().map(place).collect::<Result<_>>()?;
        places.iter().for_each(|&place| change(&mut stored[place]));
        Ok(places
            .into_iter()
            .map(|place| stored[place].clone())
            .collect())
    })?;
    signal_findings_changed(&config.dirs.state);
    changed
}

/// Removes the findings at or under `path` that are `wanted`, and says how many there were.
pub fn clear(
    config: &Config,
    root: &Root,
    path: &Path,
    wanted: impl Fn(&Finding) -> bool,
) -> Result<usize> {
    let lies_under = |finding: &Finding| {
        finding
            .anchor
            .as_ref()
            .map_or(root.path().to_owned(), |anchor| anchor.file.absolute())
            .starts_with(path)
    };
    let history = History::open(config)?;
    let cleared = history.change_findings(root, |stored| {
        Vec::from_iter(stored.extract_if(.., |finding| wanted(finding) && lies_under(finding)))
    })?;
    signal_findings_changed(&config.dirs.state);
    let scope = Scope::in_its_root(config, root);
    tally::retire(&history, root, &cleared, Some(&scope)).map(|()| cleared.len())
}

/// The finding with this key, or the newest with this id.
pub fn find<'a>(stored: &'a [Finding], name: &str) -> Result<&'a Finding> {
    let named = stored.iter().rfind(|finding| is_named(finding, name));
    named.ok_or_else(|| unknown(name))
}

fn is_named(finding: &Finding, name: &str) -> bool {
    finding.key() == name || finding.id.eq_ignore_ascii_case(name)
}

fn unknown(name: &str) -> anyhow::Error {
    usage!("this workspace has no finding `{name}`; `moot findings` lists them")
}
