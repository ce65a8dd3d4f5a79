//! The two ways in which the user has an offered change altered: by its author, or with what was left out.

use anyhow::Result;

use super::verify::{description, go_on, verify};
use super::work::{Author, CheckResult, Work};
use crate::call::CallRequest;
use crate::model::{ChangeSet, ChangeSetId, Fault, Permission};
use crate::process::blocking;
use crate::run::{Choice, FreeText, PickMany, Run};
use crate::stage;
use crate::task::Prompt;
use crate::text::{name_some, one_line};

/// Whether anybody could revise the work.
pub fn can_revise(run: &Run, work: &Work) -> bool {
    work.author.is_some()
        || run
            .config()
            .usable()
            .any(|tool| tool.can(Permission::Write))
}

/// Goes on with the author's conversation, in its stage. If that fails, the change is as it was.
pub async fn revise(run: &Run, mut work: Work) -> Result<Work> {
    let wish = match run
        .ask_afresh(FreeText::new("Revise", "What should be different?"))
        .await
    {
        Err(error) if Fault::of(&error) == Fault::Cancelled && !run.cancel().is_cancelled() => {
            String::new()
        }
        wish => wish?,
    };
    if wish.trim().is_empty() {
        return Ok(work);
    }
    let (seat, earlier, input) = match (&work.author, work.reviser.clone().unzip()) {
        (Some(author), _) => (
            Some(author.seat.clone()),
            Some(author.call.clone()),
            String::new(),
        ),
        (None, (seat, call)) => (seat, call.flatten(), description(&work)),
    };
    let prompt = Prompt {
        purpose: "The user has read your change, and wants it revised before they accept it."
            .to_owned(),
        task: wish.clone(),
        mode: Permission::Write,
        expected: "The edited files, and a few sentences on what you changed this time.".to_owned(),
        constraints: "Your change is in the files. Keep all of it that the user does not mention."
            .to_owned(),
        input,
        ..Prompt::default()
    };
    let request = CallRequest {
        seat,
        step: "revise".to_owned(),
        permission: Permission::Write,
        prompt: prompt.to_string(),
        resume: earlier.iter().cloned().collect(),
        seeds: work.all_changes(),
        ..CallRequest::default()
    };
    // A resumed run asks again, and must not find the answer to another wish in its journal.
    let fact = match &earlier {
        Some(call) => format!("revision of {call}"),
        None => format!("revision of {}", work.changes.id),
    };
    run.given(&format!("{fact}: {wish}"), async {
        let Some(outcome) = go_on(run, "Revise", request, &mut work).await? else {
            run.warn("The revision failed, so the change is as it was.");
            return Ok(work);
        };
        work.cut_off = outcome.cut_off;
        work.author.get_or_insert_with(|| Author {
            seat: outcome.seat.clone(),
            call: outcome.id.clone(),
            answer: String::new(),
        });
        let earlier = work.changes.title.clone().unwrap_or_default();
        work.continue_with(outcome);
        let wish_in_short = run
            .workspace()
            .redactor
            .clean_shortened(&one_line(&wish, 40));
        work.changes.title = Some(one_line(
            &format!("Revised: {wish_in_short} · {earlier}"),
            200,
        ));
        if let Some((_, request)) = work.recipe.as_deref_mut() {
            request.prompt += &format!("The user has since added: {wish}\n");
        }
        check_anew(run, work).await
    })
    .await
}

/// Adds the change sets that the user picks from those that were set aside.
pub async fn take_left_out(run: &Run, mut work: Work) -> Result<Work> {
    let options = work.changes.remarks.iter().filter_map(|remark| {
        let id = remark.set_aside.clone()?;
        Some((
            id.clone(),
            Choice::new(id.as_str(), one_line(&remark.text, 200), ""),
        ))
    });
    let picked = run
        .ask_afresh(PickMany::new(
            "Left out",
            "What should be part of the change?",
            options,
        ))
        .await?;
    if picked.is_empty() {
        return Ok(work);
    }
    let mut added = Vec::new();
    for id in &picked {
        let wanted = id.clone();
        let aside = run
            .blocking(move |workspace| workspace.store().to_apply(Some(wanted.as_str())))
            .await?;
        match stage::combine(&work.changes, &aside) {
            Ok(both) => {
                work.changes = both;
                work.changes
                    .remarks
                    .retain(|remark| remark.set_aside.as_ref() != Some(id));
                added.push(aside);
            }
            Err(paths) => run.warn(&format!(
                "{id} collides with the change in {}, so it stays out",
                name_some(paths)
            )),
        }
    }
    let (stage, whole) = (work.stage.take(), work.changes.clone());
    work.stage = blocking(move || Ok(stage.and_then(|it| it.add(&added, &whole).ok()))).await?;
    let fact = picked
        .iter()
        .map(ChangeSetId::as_str)
        .collect::<Vec<_>>()
        .join(" ");
    run.given(&fact, check_anew(run, work)).await
}

/// The new id leaves the earlier version on record.
async fn check_anew(run: &Run, work: Work) -> Result<Work> {
    let changes = ChangeSet {
        id: ChangeSetId::generate("chg"),
        ..work.changes
    };
    verify(
        run,
        Work {
            changes,
            check: CheckResult::Unchecked,
            ..work
        },
    )
    .await
}
