//! Sets a review against what is on the pull request, and posts the difference.

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::api::Forge;
use super::marker::{self, State};
use super::patch::Diff;
use super::pull::{Comment, Note, PullRequest, commit_id};
use super::site::Site;
use super::wording::{self, Overview, Suggestion};
use crate::call::Redactor;
use crate::context::CoverageState;
use crate::diff::{Change, ChangedFile, FileStatus};
use crate::finding::{Analysis, refresh_by_quote, same_claim};
use crate::model::{Finding, Root, digest};
use crate::text::{count, one_line};

/// A forge takes more at once for abuse. The rest go into the summary.
const MOST_COMMENTS: usize = 30;
/// GitHub's limit is 65,536 characters.
const LONGEST_SUMMARY: usize = 65_000;

/// What moot's earlier reviews left on a pull request.
#[derive(Default)]
pub struct Earlier {
    state: State,
    /// The findings that were posted and are not marked as fixed, each with its comment if it has one.
    open: Vec<(Finding, Option<Note>)>,
}

impl Earlier {
    pub async fn read(site: &Site, forge: &dyn Forge, root: &Root) -> Result<Earlier> {
        let mut earlier = Earlier::default();
        if site.token.is_none() {
            return Ok(earlier);
        }
        for note in forge.own_notes().await? {
            if let Some(state) = marker::read(marker::REVIEW, &note.body, root) {
                earlier.state = state;
            } else if let Some(finding) = marker::read(marker::FINDING, &note.body, root) {
                earlier.open.push((finding, Some(note)));
            }
        }
        let summarized = earlier.state.summarized.drain(..);
        earlier
            .open
            .extend(summarized.map(|finding| (finding, None)));
        Ok(earlier)
    }

    /// The commit that was reviewed last.
    pub fn head(&self) -> Option<String> {
        commit_id(&self.state.head.as_str().into())
    }

    pub fn into_memory(self) -> Option<(String, Value)> {
        self.state.memory
    }
}

/// A finished review of a pull request.
pub struct Round<'a> {
    pub site: &'a Site,
    pub forge: &'a dyn Forge,
    pub pull: &'a PullRequest,
    pub root: &'a Root,
    pub redactor: &'a Redactor,
    pub change: &'a Change,
    pub analysis: &'a Analysis,
    /// The name of the review's memory, and that memory.
    pub memory: (String, Value),
}

/// The findings that stand, and those that were posted, set against each other.
#[derive(Default)]
struct Difference<'a> {
    new: Vec<&'a Finding>,
    open: Vec<&'a Finding>,
    fixed: Vec<&'a (Finding, Option<Note>)>,
    /// The comments that tell another status than their findings now have.
    judged_anew: Vec<(&'a Note, &'a Finding)>,
    /// Those of earlier summaries that the next round must know.
    summarized: Vec<&'a Finding>,
}

/// Compares a posted finding, that finding at its place in the head if it has one, and a finding of this review.
type Likeness = fn(&Finding, Option<&Finding>, &Finding) -> bool;

impl Round<'_> {
    /// Says what it did. The pull request is read again, since a review takes minutes.
    pub async fn post(&self) -> Result<String> {
        let Round {
            site,
            forge,
            pull,
            analysis,
            ..
        } = *self;
        if site.token.is_none() {
            bail!(
                "there is no token for {}; {}",
                site.forge(),
                site.token_advice
            );
        }
        let now = forge.pull_request().await?;
        if let Some(ended) = now.ended {
            bail!("pull request {} is {ended}", pull.number);
        }
        if now.head != pull.head {
            bail!(
                "the head of pull request {} has moved from {:.12} to {:.12}, by a push or a force-push. \
                 Run the review again; it pays only for what differs",
                pull.number,
                pull.head,
                now.head
            );
        }
        let earlier = Earlier::read(site, forge, self.root).await?;
        let difference = self.compare(&earlier);
        let counts = (
            analysis.standing_as_reviewed().count(),
            analysis.missed_files(),
            analysis.gaps().len(),
        );
        let result = digest(format!("{} {} {counts:?}", pull.head, self.memory.0).as_bytes());
        let (Difference { new, fixed, .. }, number) = (&difference, pull.number);
        let has_news = !new.is_empty()
            || !difference.judged_anew.is_empty()
            || result != earlier.state.result
            || fixed.iter().any(|(_, note)| note.is_none());
        let mut told = format!("Pull request {number} has this review already");
        if has_news {
            self.post_review(&now, &difference, &result).await?;
            told = format!(
                "Posted on pull request {number}: {}, {} fixed",
                count(new.len(), "new finding"),
                fixed.len()
            );
        }
        for note in fixed.iter().filter_map(|(_, note)| note.as_ref()) {
            let words = wording::fixed(marker::words_of(&note.body), &pull.head);
            let marked = async {
                forge
                    .rewrite(note, format!("{}\n\n{words}", marker::FIXED))
                    .await?;
                forge.resolve(note).await
            };
            marked
                .await
                .context("the summary is there, but a comment could not be marked as fixed")?;
        }
        for (note, finding) in &difference.judged_anew {
            let words = wording::comment(finding, None);
            let rewritten = forge.rewrite(note, self.with_marker(finding, words)).await;
            rewritten
                .context("the summary is there, but a comment could not be given its new status")?;
        }
        Ok(told)
    }

    fn compare<'a>(&'a self, earlier: &'a Earlier) -> Difference<'a> {
        let mut posted = Vec::from_iter(earlier.open.iter().map(|old| (old, self.at_head(&old.0))));
        let mut difference = Difference {
            new: self.analysis.standing_as_reviewed().collect(),
            ..Difference::default()
        };
        // The surest likeness goes first, and one comment stands for one finding.
        let likenesses: [Likeness; 3] = [
            |old, placed, new| old.title == new.title && same_claim(placed.unwrap_or(old), new),
            |old, placed, new| same_claim(placed.unwrap_or(old), new),
            |old, placed, new| {
                let has_no_place = placed.is_none() || new.anchor.is_none();
                has_no_place
                    && old.claimed_file == new.claimed_file
                    && old.title.eq_ignore_ascii_case(&new.title)
            },
        ];
        let is_fixed = |old: &Finding| self.analysis.fixed.iter().any(|it| same_claim(it, old));
        for is_like in likenesses {
            difference.new.retain(|&new| {
                let Some(at) = posted.iter().position(|(old, placed)| {
                    is_like(&old.0, placed.as_ref(), new)
                        && (new.anchor.is_some() || !is_fixed(&old.0))
                }) else {
                    return true;
                };
                let ((_, note), _) = posted.remove(at);
                difference.summarized.extend(note.is_none().then_some(new));
                difference.open.push(new);
                let outdated = note
                    .as_ref()
                    .filter(|it| !wording::tells_the_status(&it.body, new));
                difference
                    .judged_anew
                    .extend(outdated.map(|note| (note, new)));
                false
            });
        }
        // A finding that this review merely lacks is not called fixed.
        for (old, placed) in posted {
            let named = |it: &Finding| {
                same_claim(it, &old.0)
                    || placed.as_ref().is_some_and(|placed| same_claim(it, placed))
            };
            let mut refuted = self
                .analysis
                .findings
                .iter()
                .filter(|it| !it.stands() && !it.dismissed);
            if let Some((note, now)) = old.1.as_ref().zip(refuted.find(|it| named(it)))
                && !wording::tells_the_status(&note.body, now)
            {
                difference.judged_anew.push((note, now));
                continue;
            }
            let is_gone = placed.is_none() && self.was_read(&old.0);
            match is_gone || self.analysis.fixed.iter().any(named) {
                true => difference.fixed.push(old),
                false => difference
                    .summarized
                    .extend(old.1.is_none().then_some(&old.0)),
            }
        }
        difference.new.sort_by_key(|it| (it.severity, it.status()));
        difference
    }

    /// The changed file that a finding lies in, under the name that it has now or had in the base.
    fn file_of(&self, finding: &Finding) -> Option<&ChangedFile> {
        let anchor = finding
            .anchor
            .as_ref()
            .filter(|it| it.file.root == *self.root)?;
        let (path, files) = (&anchor.file.rel, &self.change.files);
        let renamed = FileStatus::Renamed { from: path.clone() };
        let same = files.iter().find(|it| it.path == *path);
        same.or_else(|| files.iter().find(|it| it.status == renamed))
    }

    fn at_head(&self, finding: &Finding) -> Option<Finding> {
        let (file, mut finding) = (self.file_of(finding)?, finding.clone());
        finding.anchor.as_mut()?.file.rel = file.path.clone();
        refresh_by_quote(&mut finding, &file.after).then_some(finding)
    }

    fn was_read(&self, finding: &Finding) -> bool {
        let mut missed = self.analysis.coverage.in_state(CoverageState::Missed);
        self.file_of(finding)
            .is_some_and(|file| missed.all(|it| it.file != file.path.as_str()))
    }

    async fn post_review(
        &self,
        pull: &PullRequest,
        difference: &Difference<'_>,
        result: &str,
    ) -> Result<()> {
        let diff = match difference.new.is_empty() {
            true => Diff::default(),
            false => self.forge.diff(self.change).await?,
        };
        let (mut placed, mut comments, mut unplaced) = (Vec::new(), Vec::new(), Vec::new());
        for &finding in &difference.new {
            match self
                .comment(finding, &diff)
                .filter(|_| comments.len() < MOST_COMMENTS)
            {
                Some(comment) => {
                    placed.push(finding);
                    comments.push(comment);
                }
                None => unplaced.push(finding),
            }
        }
        let summary = |refused: &[usize]| {
            let refused = refused.iter().map(|&index| placed[index]);
            self.summary(
                difference,
                refused.chain(unplaced.iter().copied()).collect(),
                result,
            )
        };
        self.forge.post(pull, &comments, &summary).await
    }

    fn comment(&self, finding: &Finding, diff: &Diff) -> Option<Comment> {
        let (anchor, file) = (finding.anchor.as_ref()?, self.file_of(finding)?);
        let spot = diff.spot(
            anchor.file.rel.as_str(),
            &(anchor.start.line..=anchor.end.line),
        )?;
        let suggestion = Suggestion::of(finding, &file.after).filter(|it| {
            it.lines == (spot.first.new..=spot.last.new)
                && self.redactor.clean(it.text()) == it.text()
        });
        let opener = self.forge.suggestion(spot.last.new - spot.first.new + 1);
        let words = wording::comment(finding, opener.zip(suggestion));
        let body = self.with_marker(finding, words);
        Some(Comment { spot, body })
    }

    fn with_marker(&self, finding: &Finding, words: String) -> String {
        let marker = marker::write(marker::FINDING, &self.gist(finding), self.root);
        format!("{marker}\n\n{}", self.redactor.clean(words))
    }

    fn summary(
        &self,
        difference: &Difference<'_>,
        unplaced: Vec<&Finding>,
        result: &str,
    ) -> String {
        let summarized = difference.summarized.iter().chain(&unplaced);
        let mut state = State {
            head: self.pull.head.clone(),
            result: result.to_owned(),
            summarized: summarized.map(|it| self.gist(it)).collect(),
            memory: Some(self.memory.clone()),
        };
        let overview = Overview {
            analysis: self.analysis,
            head: &self.pull.head,
            unplaced,
            open: &difference.open,
            fixed: &Vec::from_iter(difference.fixed.iter().map(|(finding, _)| finding)),
        };
        let mut words = self.redactor.clean(overview.text()).into_owned();
        loop {
            let body = format!(
                "{}\n\n{words}",
                marker::write(marker::REVIEW, &state, self.root)
            );
            if body.len() <= LONGEST_SUMMARY
                || (state.memory.is_none() && state.summarized.is_empty())
            {
                return body;
            }
            match state.memory.take() {
                Some(_) => {
                    words += "\n\nThis review is too large to be remembered here, so a fresh runner will pay for all of it again."
                }
                None => state.summarized.truncate(state.summarized.len() * 3 / 4),
            }
        }
    }

    /// As much of a finding as it takes to know it again.
    fn gist(&self, finding: &Finding) -> Finding {
        let mut gist = Finding {
            detail: one_line(&finding.detail, 1000),
            quote: None,
            fix: None,
            further_edits: Vec::new(),
            other_wordings: Vec::new(),
            verdicts: Vec::new(),
            proof: None,
            origin: None,
            fixing_changes: Vec::new(),
            ..finding.clone()
        };
        gist.anchor.take_if(|it| it.file.root != *self.root);
        if let Some(anchor) = &mut gist.anchor {
            (anchor.before, anchor.after) = (
                self.redactor.mask(&anchor.before),
                self.redactor.mask(&anchor.after),
            );
        }
        gist
    }
}
