//! The user decides what becomes of a change set. Whatever they decide, it stays on record.

use anyhow::{Context, Result, bail};

use super::land::{Landed, land};
use super::{Verdict, Work, keep, produce};
use crate::model::{ChangeSet, Fault, RelPath};
use crate::process::blocking;
use crate::stage::{self, Direction};
use crate::text::{name_some, one_line};
use crate::workflow::{Choice, Question, Run};

pub struct Delivered {
    /// What is now in the user's files, if anything.
    pub applied: Option<ChangeSet>,
    /// For the end of the run.
    pub message: String,
}

const CUT_OFF: &str = "the tool ran out of tokens, so its change may be incomplete";

/// Offers the work, and applies what the user accepts. `yes` accepts it, unless it failed its check or
/// was cut off.
pub async fn deliver(run: &Run, mut work: Work) -> Result<Delivered> {
    loop {
        if work.changes.is_empty() {
            anyhow::ensure!(!work.cut_off, "the tool ran out of tokens before it changed any file");
            return Ok(Delivered { applied: None, message: nothing_changed(&work) });
        }
        keep(&run.caller, &work.changes).await?;
        let id = work.changes.id.clone();
        let accepted = match offer(run, &work).await {
            Err(error) if Fault::of(&error) != Fault::Cancelled => {
                return Err(error)
                    .with_context(|| format!("nothing was changed, and {id} is kept for `moot apply {id}`"));
            }
            accepted => accepted?,
        };
        let Some(accepted) = accepted else {
            let message = format!("Nothing was changed. `moot apply {id}` still has the change.");
            return Ok(Delivered { applied: None, message });
        };
        let rerun =
            work.recipe.as_ref().map(|_| Choice::new("rerun", "Run it again", "On the text as it is now"));
        match (land(run, &accepted, Direction::Apply, rerun).await?, work.recipe.take()) {
            (Some(landed), _) => return conclude(run, &work, &accepted, landed).await,
            (None, recipe) => {
                let (label, mut request) = *recipe.context("there is no call to run again")?;
                request.prompt +=
                    "The user has edited the files since this was written. Read them as they are now.\n";
                work = produce(run, &label, request).await?;
            }
        }
    }
}

fn nothing_changed(work: &Work) -> String {
    match &work.author {
        Some(author) => format!("{} changed no file: {}", author.seat, one_line(&author.answer, 400)),
        None => "There is nothing to change.".to_owned(),
    }
}

/// The part of the work that the user wants.
async fn offer(run: &Run, work: &Work) -> Result<Option<ChangeSet>> {
    let changes = &work.changes;
    if let Verdict::Failed(failure) = &work.verdict {
        run.report("The check failed", &format!("# The check failed\n\n{}", failure.markdown()))?;
        run.show_report().await;
        if run.yes || !run.host.can_ask() {
            bail!("{}", failure.summary());
        }
    }
    if work.cut_off && (run.yes || !run.host.can_ask()) {
        bail!(CUT_OFF);
    }
    let question = question(work);
    loop {
        match run.ask_afresh(question.clone()).await?.into_string().as_str() {
            "apply" => return Ok(Some(changes.clone())),
            "diff" => {
                run.host.show_diff(&stage::headline(changes), &as_it_would_land(run, changes).await?).await?
            }
            "pick" => {
                if let picked = pick(run, changes).await?
                    && !picked.is_empty()
                {
                    return Ok(Some(picked));
                }
            }
            _ => return Ok(None),
        }
    }
}

fn question(work: &Work) -> Question {
    let (what, files) = (stage::headline(&work.changes), name_some(work.changes.paths()));
    let whose = work.author.as_ref().map_or_else(|| "the".to_owned(), |author| format!("{}'s", author.seat));
    let (check, apply) = match &work.verdict {
        Verdict::Unchecked | Verdict::Passed if work.cut_off => {
            (format!("Careful: {CUT_OFF}. "), "Apply anyway")
        }
        Verdict::Unchecked => (String::new(), "Apply"),
        Verdict::Passed => ("The checks pass. ".to_owned(), "Apply"),
        Verdict::Failed(failure) => (format!("{}. ", failure.summary()), "Apply anyway"),
    };
    let mut options = vec![
        Choice::new("apply", apply, one_line(&files, 200)),
        Choice::new("diff", "See the diff", "Nothing is changed yet"),
    ];
    options
        .extend((work.changes.files.len() > 1).then(|| Choice::new("pick", "Pick files", "Apply only some")));
    options.push(Choice::new("discard", "Discard", "Leave your files as they are"));
    let question =
        Question::one("Change", one_line(&format!("{check}Apply {whose} change to {what}?"), 400), options);
    if work.cut_off || matches!(work.verdict, Verdict::Failed(_)) {
        question.recommending("diff")
    } else {
        question
    }
}

async fn pick(run: &Run, changes: &ChangeSet) -> Result<ChangeSet> {
    let options = changes.files.iter().map(|file| {
        Choice::new(
            file.path.as_str(),
            one_line(file.path.as_str(), 200),
            one_line(&stage::describe(file), 100),
        )
        .picked(true)
    });
    let picked = run
        .ask_afresh(Question::many("Files", "Which files should change?", options.collect()))
        .await?
        .into_ids();
    let picked = picked.iter().filter_map(|path| changes.file(&RelPath::new(path)?));
    Ok(changes.with_files(picked.cloned()))
}

/// Merged with the user's own edits. A file in conflict is shown as the tool left it.
async fn as_it_would_land(run: &Run, changes: &ChangeSet) -> Result<ChangeSet> {
    let (changes, buffers) = (changes.clone(), run.host.buffers().await);
    blocking(move || {
        let rebased = stage::rebase_on(&changes, &buffers)?;
        let conflicting = rebased.conflicts.iter().filter_map(|conflict| changes.file(&conflict.path));
        Ok(changes.with_files(rebased.clean.files.iter().chain(conflicting).cloned()))
    })
    .await
}

async fn conclude(run: &Run, work: &Work, accepted: &ChangeSet, landed: Landed) -> Result<Delivered> {
    let mut message = landed.message(Direction::Apply);
    let passed_over = work.changes.files.iter().filter(|file| accepted.file(&file.path).is_none());
    let rest = ChangeSet::new(run.root(), passed_over.cloned());
    if !rest.is_empty() {
        keep(&run.caller, &rest).await?;
        message += &format!(" The rest is kept as {}.", rest.id);
    }
    Ok(Delivered { applied: Some(landed.applied.changes), message })
}
