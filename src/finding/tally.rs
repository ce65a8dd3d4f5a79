//! What each seat has raised in a workspace, and what became of it. All of it blocks.
//!
//! A stored finding speaks for itself. One that leaves the store is noted here first. A claim that a
//! seat raises again counts once.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::life::{self, Checkout};
use crate::context::Scope;
use crate::history::History;
use crate::model::{Finding, Root, Status, digest};

/// This is stored, so a new field needs a default.
#[derive(Serialize, Deserialize)]
struct TalliedFinding {
    seat: String,
    status: Status,
    fixed: bool,
    dismissed: bool,
}

/// Its JSON form is public.
#[derive(Default, Serialize)]
pub struct SeatTally {
    pub tool: String,
    pub raised: usize,
    /// Also those that were reproduced.
    pub confirmed: usize,
    pub refuted: usize,
    pub fixed: usize,
    pub dismissed: usize,
}

/// Notes findings that leave the store. With a `scope`, those whose text is gone count as fixed.
pub fn retire(
    history: &History,
    root: &Root,
    gone: &[Finding],
    scope: Option<&Scope>,
) -> Result<()> {
    let fixed = scope
        .map(|scope| fixed_among(gone, scope))
        .unwrap_or_default();
    let is_fixed = |it: &Finding| match scope {
        Some(_) => fixed.contains(&it.key()),
        None => it
            .fixing_changes
            .iter()
            .any(|fixing| fixing.replaced.is_some()),
    };
    history.add_to_tally(root, &entries(gone, is_fixed))
}

pub fn count_as_fixed(history: &History, root: &Root, fixed: &[Finding]) -> Result<()> {
    history.add_to_tally(root, &entries(fixed, |_| true))
}

/// The seat that has raised most comes first.
pub fn by_seat(history: &History, scope: &Scope, stored: &[Finding]) -> Result<Vec<SeatTally>> {
    let (mut entries_by_key, fixed) = (history.tally(&scope.root)?, fixed_among(stored, scope));
    entries_by_key.extend(entries(stored, |it| fixed.contains(&it.key())));
    let mut seats = BTreeMap::<String, SeatTally>::new();
    for tallied in entries_by_key
        .values()
        .flat_map(|json| serde_json::from_str::<TalliedFinding>(json))
    {
        let tally = seats.entry(tallied.seat.clone()).or_default();
        tally.tool = tallied.seat;
        tally.raised += 1;
        tally.confirmed += usize::from(tallied.status <= Status::Confirmed);
        tally.refuted += usize::from(tallied.status == Status::Refuted);
        tally.fixed += usize::from(tallied.fixed);
        tally.dismissed += usize::from(tallied.dismissed);
    }
    let mut seats = Vec::from_iter(seats.into_values());
    seats.sort_by_key(|tally| std::cmp::Reverse(tally.raised));
    Ok(seats)
}

/// The keys of those that stood until a change by moot, or until their text went from their own branch.
fn fixed_among(findings: &[Finding], scope: &Scope) -> HashSet<String> {
    let checkout = Checkout::of(&scope.root);
    let here = findings
        .iter()
        .filter(|it| it.stands() && checkout.continues(it.branch()));
    let mut keys: HashSet<_> = here.clone().map(Finding::key).collect();
    let unmended = here.filter(|it| life::applied_fix(it, scope).is_none());
    for open in life::placed(unmended.cloned().collect(), scope) {
        keys.remove(&open.key());
    }
    keys
}

fn entries(findings: &[Finding], is_fixed: impl Fn(&Finding) -> bool) -> Vec<(String, String)> {
    let mut entries = Vec::new();
    for finding in findings {
        let place = finding
            .anchor
            .as_ref()
            .map(|it| (&it.file.rel, &it.text, it.copy));
        let claim = digest(format!("{place:?} {}", finding.title.to_lowercase()).as_bytes());
        for name in &finding.raised_by {
            // "codex #2" is codex in a second seat.
            let seat = name.rsplit_once(" #").map_or(&**name, |(seat, _)| seat);
            let tallied = TalliedFinding {
                seat: seat.to_owned(),
                status: finding.status(),
                fixed: is_fixed(finding),
                dismissed: finding.dismissed,
            };
            entries.extend(
                serde_json::to_string(&tallied).map(|it| (format!("{claim:.20} {seat}"), it)),
            );
        }
    }
    entries
}
