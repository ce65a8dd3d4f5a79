//! The findings of one run: numbered as they are raised, with like claims made one.

use std::collections::{HashMap, HashSet};

use super::likeness::{may_be_the_same, same_claim};
use super::neighbours::Neighbours;
use super::{Claim, Judgement};
use crate::model::{Finding, Root, RunId, Stance, Verdict, Wording};

#[derive(Debug, Clone)]
pub struct Ledger {
    run: RunId,
    root: Root,
    raised: usize,
    /// The finding that each united one became. Other examiners still know it by its own id.
    became: HashMap<String, String>,
    pub findings: Vec<Finding>,
}

impl Ledger {
    pub fn new(run: RunId, root: Root) -> Ledger {
        Ledger {
            run,
            root,
            raised: 0,
            became: HashMap::new(),
            findings: Vec::new(),
        }
    }

    /// Takes over a finding of an earlier run, with its history.
    pub fn adopt(&mut self, finding: Finding) -> String {
        self.raised += 1;
        let id = format!("F{}", self.raised);
        self.findings.push(Finding {
            run: self.run.clone(),
            id: id.clone(),
            ..finding.seen_from(&self.root)
        });
        id
    }

    /// Returns for each claim the id of its new finding, or of the one that already made it.
    pub fn raise(&mut self, seat: &str, claims: &[Claim]) -> Vec<String> {
        let raised: Vec<_> = claims
            .iter()
            .map(|claim| self.unnumbered(seat, claim.clone()))
            .collect();
        let mut neighbours = Neighbours::new(&self.findings, &raised);
        let mut listed = HashSet::new();
        let raise = |(at, new): (usize, Finding)| {
            let joins = |index: &usize| {
                let old = &self.findings[*index];
                // What one reply lists apart stays apart, unless it is a plain repeat. And a seat that
                // refutes a finding often words its own objection much like it.
                (!listed.contains(index) || old.title == new.title)
                    && same_claim(old, &new)
                    && !old.seats_that(Stance::Refute).contains(&seat)
            };
            let joined = neighbours.of(at).into_iter().find(joins);
            let place = joined.unwrap_or(self.findings.len());
            listed.insert(place);
            neighbours.file(at, place);
            let Some(index) = joined else {
                return self.adopt(new);
            };
            merge(&mut self.findings[index], new);
            self.findings[index].id.clone()
        };
        raised.into_iter().enumerate().map(raise).collect()
    }

    /// Takes over the findings of another discussion. Those that make a claim that is here already
    /// join it.
    pub fn take_over(&mut self, findings: &[Finding]) {
        let neighbours = Neighbours::new(&self.findings, findings);
        for (at, finding) in findings.iter().enumerate() {
            match neighbours
                .of(at)
                .into_iter()
                .find(|&index| same_claim(&self.findings[index], finding))
            {
                Some(index) => merge(&mut self.findings[index], finding.clone()),
                None => _ = self.adopt(finding.clone()),
            }
        }
    }

    fn unnumbered(&self, seat: &str, claim: Claim) -> Finding {
        Finding {
            run: self.run.clone(),
            id: String::new(),
            severity: claim.severity,
            claimed_severity: None,
            confidence: claim.confidence,
            title: claim.title,
            detail: claim.detail,
            claimed_file: claim.file,
            quote: claim.quote,
            anchor: claim.anchor,
            fix: claim.fix,
            further_edits: claim.further_edits,
            raised_by: vec![seat.to_owned()],
            other_wordings: Vec::new(),
            verdicts: Vec::new(),
            proof: None,
            dismissed: false,
            dismissal_reason: None,
            state: None,
            tree: None,
            origin: None,
            fixing_changes: Vec::new(),
            lies_elsewhere: false,
        }
    }

    pub fn judge(&mut self, seat: &str, judgement: &Judgement) {
        if let Some(index) = self.index_of(&judgement.id) {
            let finding = &mut self.findings[index];
            finding.verdicts.push(Verdict {
                severity: judgement.severity,
                intended: judgement.intended,
                preexisting: judgement.preexisting,
                ..Verdict::new(seat, judgement.stance, judgement.reason.clone())
            });
            finding.weigh(finding.severity_as_raised());
        }
    }

    /// Makes two findings one on the word of `seat`, if that is plausible. The earlier id stays.
    pub fn unite(&mut self, seat: &str, a: &str, b: &str) {
        let Some((a, b)) = self
            .index_of(a)
            .zip(self.index_of(b))
            .filter(|(a, b)| a != b)
        else {
            return;
        };
        if may_be_the_same(seat, &self.findings[a], &self.findings[b]) {
            let later = self.findings.remove(a.max(b));
            self.became
                .insert(later.id.clone(), self.findings[a.min(b)].id.clone());
            merge(&mut self.findings[a.min(b)], later);
        }
    }

    fn index_of(&self, id: &str) -> Option<usize> {
        match self.became.get(id) {
            Some(kept) => self.index_of(kept),
            None => self.findings.iter().position(|finding| finding.id == id),
        }
    }
}

fn merge(kept: &mut Finding, other: Finding) {
    let claimed = kept.severity_as_raised().min(other.severity_as_raised());
    if let Some(seat) = other
        .raised_by
        .first()
        .filter(|_| other.title != kept.title)
    {
        kept.other_wordings.push(Wording {
            seat: seat.clone(),
            title: other.title,
            detail: other.detail,
        });
    }
    kept.other_wordings.extend(other.other_wordings);
    let mut seen = HashSet::new();
    kept.other_wordings
        .retain(|it| seen.insert(it.title.clone()));
    // A fix belongs to the exact text that its author quoted.
    if (kept.fix.is_none() && other.fix.is_some())
        || (kept.anchor.is_none() && other.anchor.is_some())
    {
        (kept.fix, kept.anchor, kept.quote) = (other.fix, other.anchor, other.quote);
        (kept.further_edits, kept.tree) = (other.further_edits, other.tree);
    }
    let new_authors: Vec<_> = other
        .raised_by
        .into_iter()
        .filter(|seat| !kept.was_raised_by(seat))
        .collect();
    kept.raised_by.extend(new_authors);
    kept.verdicts.extend(other.verdicts);
    kept.weigh(claimed);
}
