//! The user decides what becomes of a change set. Whatever they decide, it stays on record.

use anyhow::{Context, Result, bail};

use super::account;
use super::land::{Delivered, Rerun, land};
use super::produce::produce;
use super::revise::{can_revise, revise, take_left_out};
use super::work::{CheckResult, Work, keep};
use crate::model::{ChangeSet, Fault, Root};
use crate::process::{blocking, dispose};
use crate::run::{Choice, PickMany, PickOne, Run};
use crate::stage::{self, Direction};
use crate::text::{name_some, one_line};

#[derive(Clone, Copy, PartialEq)]
enum Decision {
    Apply,
    SeeTheDiff,
    PickFiles,
    TakeLeftOut,
    Revise,
    Discard,
}

enum Answered {
    Accepted(ChangeSet),
    TakeLeftOut,
    Revise,
    Discarded,
}

const DOUBTFUL: &str = "The checks may not have run the changed code.";
const CUT_OFF: &str = "the tool ran out of tokens, so its change may be incomplete";

/// Offers the work, and applies what the user accepts. `yes` accepts it, unless it failed its check or
/// was cut off.
pub async fn deliver(run: &Run, work: Work) -> Result<Delivered> {
    Ok(deliver_as_revised(run, work).await?.0)
}

/// [`deliver`], which also gives the change as it was last offered.
pub async fn deliver_as_revised(run: &Run, mut work: Work) -> Result<(Delivered, ChangeSet)> {
    let delivered = loop {
        if work.changes.is_empty() {
            dispose(work.stage.take()).await;
            anyhow::ensure!(
                !work.cut_off,
                "the tool ran out of tokens before it changed any file"
            );
            break Delivered {
                applied: None,
                message: nothing_changed(&work),
            };
        }
        if work.changes.title.is_none() {
            work.changes.title = Some(title_of(run, &work));
        }
        keep(run, &work.changes).await?;
        let id = work.changes.id.clone();
        let answered = offer(run, &work).await;
        let goes_on = matches!(answered, Ok(Answered::Revise | Answered::TakeLeftOut));
        dispose(work.stage.take_if(|_| !goes_on)).await;
        let accepted = match answered {
            Err(error) if Fault::of(&error) != Fault::Cancelled => {
                return Err(error).with_context(|| {
                    format!("nothing was changed, and {id} is kept for `moot apply {id}`")
                });
            }
            accepted => accepted?,
        };
        let accepted = match accepted {
            Answered::Accepted(accepted) => accepted,
            Answered::TakeLeftOut => {
                work = Box::pin(take_left_out(run, work)).await?;
                continue;
            }
            Answered::Revise => {
                work = Box::pin(revise(run, work)).await?;
                continue;
            }
            Answered::Discarded => {
                let message = match Root::is_scratch(run.root().path()) {
                    true => "Nothing was changed. The change is kept while the document is open."
                        .to_owned(),
                    false => {
                        format!("Nothing was changed. `moot apply {id}` still has the change.")
                    }
                };
                break Delivered {
                    applied: None,
                    message,
                };
            }
        };
        let rerun = if work.recipe.is_some() {
            Rerun::Offered
        } else {
            Rerun::Impossible
        };
        match (
            land(run, &accepted, Direction::Apply, rerun).await?,
            work.recipe.take(),
        ) {
            (Some(delivered), _) => break conclude(run, &work, &accepted, delivered).await?,
            (None, recipe) => {
                let (label, mut request) = *recipe.context("there is no call to run again")?;
                request.prompt += "The user has edited the files since this was written. Read them as they are now.\n";
                work = produce(run, &label, request).await?;
            }
        }
    };
    Ok((delivered, work.changes))
}

/// Two changes to one file differ by what was asked for, and by what their authors said.
fn title_of(run: &Run, work: &Work) -> String {
    let said = work.author.as_ref().map(|it| one_line(&it.answer, 80));
    let title = run.title();
    let asked = run
        .stated_task()
        .filter(|it| title.subject != Some(one_line(it, 72)));
    let asked = asked.map(|it| one_line(&it, 40));
    let parts = [title.to_string()].into_iter().chain(asked).chain(said);
    let parts = parts.filter(|it| !it.is_empty());
    let redactor = &run.workspace().redactor;
    Vec::from_iter(parts.map(|it| redactor.clean_shortened(&it))).join(" · ")
}

fn nothing_changed(work: &Work) -> String {
    let nothing = match &work.author {
        Some(author) => format!(
            "{} changed no file: {}",
            author.seat,
            one_line(&author.answer, 400)
        ),
        None => "There is nothing to change.".to_owned(),
    };
    [nothing]
        .into_iter()
        .chain(account::remarks(work))
        .collect::<Vec<_>>()
        .join(" ")
}

async fn offer(run: &Run, work: &Work) -> Result<Answered> {
    let changes = &work.changes;
    if let CheckResult::Failed(failure) = &work.check {
        run.show_on_top(failure.report()).await?;
        if !run.is_attended() {
            bail!("{}", failure.summary());
        }
    }
    if work.cut_off && !run.is_attended() {
        bail!("{CUT_OFF}, and is not applied");
    }
    if run.is_attended() {
        account::show(run, work).await?;
    }
    let question = question(work, can_revise(run, work));
    loop {
        match run.ask_afresh(question.clone()).await? {
            Decision::Apply => return Ok(Answered::Accepted(changes.clone())),
            Decision::SeeTheDiff => {
                run.host()
                    .show_diff(
                        &stage::headline(changes),
                        &as_it_would_land(run, changes).await?,
                    )
                    .await?
            }
            Decision::PickFiles => {
                if let picked = pick(run, changes).await?
                    && !picked.is_empty()
                {
                    return Ok(Answered::Accepted(picked));
                }
            }
            Decision::TakeLeftOut => return Ok(Answered::TakeLeftOut),
            Decision::Revise => return Ok(Answered::Revise),
            Decision::Discard => return Ok(Answered::Discarded),
        }
    }
}

fn question(work: &Work, can_revise: bool) -> PickOne<Decision> {
    let (what, files) = (
        stage::headline(&work.changes),
        name_some(work.changes.paths()),
    );
    let whose = work
        .author
        .as_ref()
        .map_or_else(|| "the".to_owned(), |author| format!("{}'s", author.seat));
    let (check, apply) = match &work.check {
        CheckResult::Unchecked | CheckResult::Passed | CheckResult::Doubtful if work.cut_off => {
            (format!("Careful: {CUT_OFF}. "), "Apply anyway")
        }
        CheckResult::Unchecked => (String::new(), "Apply"),
        CheckResult::Passed => ("The checks pass. ".to_owned(), "Apply"),
        CheckResult::Doubtful => (format!("{DOUBTFUL} "), "Apply"),
        CheckResult::Failed(failure) => (format!("{}. ", failure.summary()), "Apply anyway"),
    };
    let set_aside = work
        .changes
        .remarks
        .iter()
        .filter(|remark| remark.set_aside.is_some());
    let set_aside = set_aside
        .map(|remark| remark.text.as_str())
        .collect::<Vec<_>>()
        .join("; ");
    let left_out = if set_aside.is_empty() {
        ""
    } else {
        "Some of the work is left out. "
    };
    let about = [
        account::quote(work, account::SHORT),
        Some(one_line(&files, 200)),
    ]
    .into_iter()
    .flatten();
    let is_doubtful = work.cut_off || work.failed_its_check();
    PickOne::new(
        "Change",
        one_line(
            &format!("{check}{left_out}Apply {whose} change to {what}?"),
            400,
        ),
    )
    .option(
        Decision::Apply,
        "apply",
        apply,
        about.collect::<Vec<_>>().join(" · "),
    )
    .option(
        Decision::SeeTheDiff,
        "diff",
        "See the diff",
        "Nothing is changed yet",
    )
    .option(Decision::PickFiles, "pick", "Pick files", "Apply only some")
    .option(
        Decision::TakeLeftOut,
        "left-out",
        "Add what was left out",
        one_line(&format!("The tool {set_aside}"), 200),
    )
    .option(
        Decision::Revise,
        "revise",
        "Revise",
        "Say what should be different",
    )
    .option(
        Decision::Discard,
        "discard",
        "Discard",
        "Leave your files as they are",
    )
    .only(|decision| *decision != Decision::PickFiles || work.changes.files.len() > 1)
    .only(|decision| *decision != Decision::TakeLeftOut || !set_aside.is_empty())
    .only(|decision| *decision != Decision::Revise || can_revise)
    .recommending(|decision| is_doubtful && *decision == Decision::SeeTheDiff)
}

async fn pick(run: &Run, changes: &ChangeSet) -> Result<ChangeSet> {
    let options = changes.files.iter().map(|file| {
        let (path, description) = (file.path.as_str(), one_line(&stage::describe(file), 100));
        (
            file,
            Choice::new(path, one_line(path, 200), description).picked(true),
        )
    });
    let question = PickMany::new("Files", "Which files should change?", options);
    Ok(changes.with_files(run.ask_afresh(question).await?.into_iter().cloned()))
}

/// Merged with the user's own edits. A file in conflict is shown as the tool left it.
async fn as_it_would_land(run: &Run, changes: &ChangeSet) -> Result<ChangeSet> {
    let (changes, buffers) = (changes.clone(), run.host().buffers().await);
    blocking(move || {
        let rebased = stage::rebase_on(&changes, &buffers)?;
        let conflicting = rebased
            .conflicts
            .iter()
            .filter_map(|conflict| changes.file(&conflict.path));
        Ok(changes.with_files(rebased.clean.files.iter().chain(conflicting).cloned()))
    })
    .await
}

/// Keeps the files that were not picked, and tells what an offer would have shown.
async fn conclude(
    run: &Run,
    work: &Work,
    accepted: &ChangeSet,
    mut delivered: Delivered,
) -> Result<Delivered> {
    let passed_over = work
        .changes
        .files
        .iter()
        .filter(|file| accepted.file(&file.path).is_none());
    let mut rest = ChangeSet::new(run.root(), passed_over.cloned());
    rest.title.clone_from(&work.changes.title);
    if !rest.is_empty() {
        keep(run, &rest).await?;
        delivered.message += &format!(" The rest is kept as {}.", rest.id);
        if matches!(work.check, CheckResult::Passed) {
            delivered.message += " The checks have not run without it.";
        }
    }
    if !run.is_attended() {
        if matches!(work.check, CheckResult::Doubtful) {
            delivered.message += &format!(" {DOUBTFUL}");
        }
        delivered.message += &account::for_a_message(work);
    }
    Ok(delivered)
}
