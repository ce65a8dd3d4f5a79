//! Decides what the seats must read of a change, and in which shards. All of it blocks.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexSet;

use super::material::{self, Budget, Earlier};
use super::memory::{Code, Memory, Recalled, Remembered, UseKeys};
use crate::context::CoverageState::{Missed, Unchanged};
use crate::context::{FileCoverage, FileList, Pattern, Scope, excluded_among};
use crate::diff::{Change, ChangedFile, FileStatus};
use crate::discussion::Material;
use crate::evidence::{self, Passage};
use crate::finding::life::{self, Checkout, applied_fix};
use crate::finding::{is_dismissed_with, refresh, refresh_by_quote, same_claim};
use crate::model::{Finding, RelPath, digest};
use crate::text::name_some;

pub struct Shard {
    pub passages: Vec<Passage>,
    pub material: Material,
    /// Open findings to ask about again.
    pub doubtful: Vec<Finding>,
}

/// A change, divided into what is to be reviewed and what is settled without a call.
pub struct Divided {
    pub shards: Vec<Shard>,
    /// The keys of all its passages, and of their `uses`.
    pub keys: Vec<String>,
    pub uses: UseKeys,
    /// The keys of earlier findings that only repeat another.
    pub repeats: Vec<String>,
    /// Earlier findings that hold as they are.
    pub carried: Vec<Finding>,
    /// Open findings that the cap left no call for.
    pub unasked: Vec<Finding>,
    /// Open findings whose quotes are gone.
    pub gone: Vec<Finding>,
    /// The files that are left out, or that have a passage past the cap.
    pub left_out: Vec<FileCoverage>,
    /// Every file that a reviewer may see. It is unchanged unless it is in a shard or left out.
    pub unchanged: Vec<FileCoverage>,
    pub notes: Vec<String>,
}

pub struct Divider<'a> {
    /// The workspace as the user sees it.
    pub present: &'a Scope,
    pub files: &'a FileList,
    pub change: &'a Change,
    pub task: Option<&'a str>,
    pub dismissed: &'a [Finding],
    /// The stored findings for which moot has made a change.
    pub with_fixes: &'a [Finding],
    pub exclusions: &'a [Pattern],
    pub budget: Budget,
    pub most_shards: usize,
    /// Nothing will be remembered.
    pub is_dry_run: bool,
    /// The reviewed tree alone says whether a finding is fixed.
    pub ignores_checkout: bool,
}

impl Divider<'_> {
    pub fn divide(&self, memory: &Memory) -> Divided {
        let Divider {
            present,
            change,
            budget,
            ..
        } = *self;
        let reviewed = Scope {
            buffers: change.tree.texts(),
            ..present.clone()
        };
        let passages = self.passages();
        let uses = if self.is_dry_run && memory.is_empty() {
            UseKeys::new()
        } else {
            use_keys(&reviewed, self.files, &passages)
        };
        let keys = passages
            .iter()
            .map(|it| &it.digest)
            .chain(uses.values().flatten())
            .cloned()
            .collect();
        let Recalled {
            due,
            carried,
            mut doubtful,
            mut gone,
            repeats,
        } = memory.recall(&passages, &uses, &Trees::new(self, &reviewed));
        let is_dismissed = |finding: &Finding| {
            self.dismissed
                .iter()
                .any(|old| is_dismissed_with(old, finding))
        };
        doubtful.retain(|(_, finding)| !is_dismissed(finding));
        gone.retain(|finding| !is_dismissed(finding));

        // After a small edit most of the related code has been seen, unless the edit may break its users.
        let may_break = |key: &String| {
            uses.get(key)
                .into_iter()
                .flatten()
                .any(|it| !memory.has_reviewed(it))
        };
        let is_touch_up = due.len() * 4 <= passages.len() && !due.iter().any(may_break);
        let related_bytes = if is_touch_up {
            budget.related / 16
        } else {
            budget.related
        };
        let due = passages
            .into_iter()
            .filter(|passage| due.contains(&passage.digest))
            .collect();
        let mut groups = evidence::shards(due, budget.passages);
        let past_the_cap = groups.split_off(self.most_shards.min(groups.len()));
        let mut related = evidence::related(&reviewed, self.files, &groups, related_bytes);
        let paths = Vec::from_iter(
            related
                .iter()
                .flatten()
                .map(|excerpt| excerpt.file.as_str()),
        );
        let excluded = excluded_among(present, self.exclusions, &paths).unwrap_or_default();
        let excluded: HashSet<String> = excluded.into_iter().map(str::to_owned).collect();
        related
            .iter_mut()
            .for_each(|shard| shard.retain(|it| !excluded.contains(it.file.as_str())));
        let (overview, mut cut_rules) = (
            material::overview(self.task, change, budget),
            IndexSet::new(),
        );
        // To judge a finding, a seat needs all of its function.
        let in_doubt: HashSet<_> = doubtful.iter().map(|(key, _)| key.clone()).collect();
        let text_of = |passage: &Passage| {
            let is_edit = is_touch_up && !in_doubt.contains(&passage.digest);
            let edits = is_edit.then(|| memory.edits_in(passage)).flatten();
            edits.unwrap_or_else(|| passage.text.clone())
        };
        let mut shards = Vec::new();
        for (passages, excerpts) in groups.into_iter().zip(related) {
            let asked =
                doubtful.extract_if(.., |(key, _)| passages.iter().any(|it| it.digest == *key));
            let asked: Vec<_> = asked.map(|(_, finding)| finding).collect();
            let earlier = Earlier {
                dismissed: self.dismissed,
                gone: &gone,
                has_doubtful: !asked.is_empty(),
                texts: passages.iter().map(text_of).collect(),
            };
            let (material, cut) =
                material::of_shard(&overview, change, &passages, excerpts, earlier, budget);
            cut_rules.extend(cut);
            shards.push(Shard {
                passages,
                material,
                doubtful: asked,
            });
        }

        let capped = past_the_cap.iter().flatten().map(|passage| {
            let reason =
                "is past the cap on a review's calls; review again to go on, or raise `limits.reviewCalls`";
            FileCoverage::new(passage.file.as_str(), Missed, reason)
        });
        let unchanged = |file: &ChangedFile| {
            FileCoverage::new(
                file.path.as_str(),
                Unchanged,
                "was reviewed before, and has not changed",
            )
        };
        let cut_rules = (!cut_rules.is_empty()).then(|| {
            format!(
                "The seats get only the start of {}; a larger `contextTokens` gives more",
                name_some(cut_rules)
            )
        });
        Divided {
            shards,
            keys,
            uses,
            repeats,
            carried,
            unasked: doubtful.into_iter().map(|(_, finding)| finding).collect(),
            gone,
            left_out: change.left_out.iter().cloned().chain(capped).collect(),
            unchanged: change.files.iter().map(unchanged).collect(),
            notes: cut_rules.into_iter().collect(),
        }
    }

    /// Each with a digest and a place that also cover the rules for its file.
    fn passages(&self) -> Vec<Passage> {
        let rules: Vec<_> = self
            .change
            .rules
            .iter()
            .map(|rule| (rule, digest(rule.text.as_bytes())))
            .collect();
        let mut passages = evidence::passages(&self.change.files, self.budget.passages / 2);
        let mut places = HashMap::<String, usize>::new();
        for passage in &passages {
            *places.entry(passage.place.clone()).or_default() += 1;
        }
        for passage in &mut passages {
            let governing = rules
                .iter()
                .filter(|(rule, _)| material::governs(rule, &passage.file));
            let rules = String::from_iter(governing.map(|(_, digest)| digest.as_str()));
            passage.digest = key_of(&format!("{}{rules}", passage.digest));
            // An overload must not pass for an earlier state of its namesake.
            passage.place = match places[&passage.place] {
                1 => key_of(&format!("{}{rules}", passage.place)),
                _ => passage.digest.clone(),
            };
        }
        passages
    }
}

fn use_keys(reviewed: &Scope, files: &FileList, passages: &[Passage]) -> UseKeys {
    let keyed = |(passage, labels): (&Passage, Vec<String>)| {
        let keys = labels.iter().map(|label| key_of(label));
        (passage.digest.clone(), keys.collect())
    };
    passages
        .iter()
        .zip(evidence::outside_uses(reviewed, files, passages))
        .map(keyed)
        .collect()
}

fn key_of(text: &str) -> String {
    digest(text.as_bytes())[..24].to_owned()
}

struct Trees<'a> {
    present: &'a Scope,
    reviewed: &'a Scope,
    branch: &'a Option<String>,
    ignores_checkout: bool,
    checkout: Checkout,
    /// Those that a change by moot has fixed in the reviewed tree.
    fixed: Vec<&'a Finding>,
    texts: HashMap<&'a RelPath, &'a Arc<str>>,
    added: Vec<&'a ChangedFile>,
    /// By the old path.
    renamed: HashMap<&'a RelPath, &'a RelPath>,
}

impl<'a> Trees<'a> {
    fn new(divider: &Divider<'a>, reviewed: &'a Scope) -> Trees<'a> {
        let Divider {
            present, change, ..
        } = *divider;
        let paths: HashSet<_> = change.files.iter().map(|file| &file.path).collect();
        let renamed = change.files.iter().filter_map(|file| match &file.status {
            FileStatus::Renamed { from } if !paths.contains(from) => Some((from, &file.path)),
            _ => None,
        });
        let added = change
            .files
            .iter()
            .filter(|file| matches!(file.status, FileStatus::Added | FileStatus::Renamed { .. }))
            .collect();
        let texts = change
            .files
            .iter()
            .rev()
            .map(|file| (&file.path, &file.after))
            .collect();
        Trees {
            present,
            reviewed,
            branch: &change.branch,
            ignores_checkout: divider.ignores_checkout,
            checkout: Checkout::of(&present.root),
            fixed: Vec::from_iter(
                divider
                    .with_fixes
                    .iter()
                    .filter(|it| applied_fix(it, reviewed).is_some()),
            ),
            texts,
            added,
            renamed: renamed.collect(),
        }
    }
}

impl Trees<'_> {
    fn is_fixed(&self, finding: &Finding) -> bool {
        // Its file may have been renamed since.
        let quote = |finding: &Finding| {
            finding
                .anchor
                .as_ref()
                .map(|it| (it.text.clone(), it.nearby.clone()))
        };
        let is_it = |fixed: &&Finding| {
            same_claim(fixed, &life::under_the_name_of(fixed, finding))
                || (fixed.title == finding.title && quote(fixed) == quote(finding))
        };
        let root = |finding: &Finding| finding.anchor.as_ref().map(|it| it.file.root.clone());
        (self.fixed.iter()).any(|fixed| root(fixed) == root(finding) && is_it(fixed))
    }

    fn find(&self, finding: &Finding) -> Option<Finding> {
        let mut finding = finding.clone();
        let Some(anchor) = &mut finding.anchor else {
            return Some(finding);
        };
        if let Some(&path) = self.renamed.get(&anchor.file.rel) {
            anchor.file.rel = path.clone();
        }
        let changed = self
            .texts
            .get(&anchor.file.rel)
            .filter(|_| anchor.file.root == self.reviewed.root);
        let text = changed
            .map(|&text| text.clone())
            .or_else(|| self.reviewed.read(&anchor.file).ok());
        if let Some(text) = text.filter(|text| !text.is_empty()) {
            return refresh_by_quote(&mut finding, &text).then_some(finding);
        }
        // Against the base, a file that is new on the branch is just as new under another name.
        self.added.iter().find_map(|file| {
            let mut moved = finding.clone();
            moved.anchor.as_mut()?.file.rel = file.path.clone();
            refresh(&mut moved, &file.after).then_some(moved)
        })
    }
}

impl Code for Trees<'_> {
    fn place(
        &self,
        Remembered {
            finding, branch, ..
        }: &Remembered,
    ) -> Option<Finding> {
        let placed = self.find(finding).filter(|_| !self.is_fixed(finding))?;
        let nearby = |finding: &Finding| finding.anchor.as_ref().map(|it| it.nearby.clone());
        let is_here =
            nearby(&placed) == nearby(finding) || self.checkout.continues(branch.as_deref());
        is_here.then_some(placed)
    }

    fn has_lost(
        &self,
        Remembered {
            finding, branch, ..
        }: &Remembered,
    ) -> bool {
        if self.ignores_checkout {
            return true;
        }
        let text = finding
            .anchor
            .as_ref()
            .and_then(|anchor| self.present.read(&anchor.file).ok());
        let is_of_the_past = finding.tree.as_ref().is_some_and(|tree| tree != "index");
        branch == self.branch
            && !is_of_the_past
            && (self.is_fixed(finding)
                || !text.is_some_and(|text| refresh(&mut finding.clone(), &text)))
    }
}
