//! Allow, Modify or Cancel. What the user allows is the plan that they were last shown.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::plan_file::{NAME, PlanFile};
use super::{Groundwork, draft};
use crate::text::{count, one_line};
use crate::usage;
use crate::workflow::planning::format::Plan;
use crate::workflow::planning::reply::phase;
use crate::workflow::planning::staff::Staff;
use crate::workflow::{Choice, Question, Run};

#[derive(Serialize, Deserialize)]
enum Decision {
    Allow,
    Revise(String),
    Cancel,
}

/// `None` if the user cancels.
pub async fn confirm(staff: &Staff<'_>, ground: &Groundwork, mut file: PlanFile) -> Result<Option<Plan>> {
    let (run, mut feedback) = (staff.run, Vec::new());
    loop {
        let decision;
        (decision, file) =
            run.once("decision", async move { Ok((decide(staff, &mut file).await?, file)) }).await?;
        match decision {
            Decision::Allow => return Ok(Some(file.plan)),
            Decision::Cancel => return Ok(None),
            Decision::Revise(words) => feedback.push(words),
        }
        let revise = async {
            let plan = draft::revise(staff, ground, &file.plan, &feedback).await?;
            file.replace(run, plan).await.map(|()| file)
        };
        file = phase(run, "Revise the plan", revise).await?;
    }
}

async fn decide(staff: &Staff<'_>, file: &mut PlanFile) -> Result<Decision> {
    let (run, mut is_told_of_edit) = (staff.run, false);
    loop {
        if !mend(staff, file).await? {
            return Ok(Decision::Cancel);
        }
        file.report(run)?;
        run.show_report().await;
        let options = vec![
            Choice::new("allow", "Allow", "Execute it; you see the change before it is applied"),
            Choice::new("modify", "Modify", "By feedback, or by editing it"),
            Choice::new("cancel", "Cancel", "Keep the plan, and execute nothing"),
        ];
        let question = format!("Execute this plan of {}?", count(file.plan.tasks.len(), "task"));
        match choose(run, "Plan", question, options).await?.as_str() {
            "allow" if !is_told_of_edit && file.edited_readable().is_some() => {
                is_told_of_edit = true;
                run.warn(&format!("Your edits to {} do not change the plan; edit {NAME}", file.readable));
            }
            "allow" if matches!(file.reload(run).await, Ok(false)) => return Ok(Decision::Allow),
            "allow" => run.note(&format!("{NAME} changed after it was shown")),
            "modify" => match modify(run, file).await? {
                Some(feedback) if mend(staff, file).await? => return Ok(Decision::Revise(feedback)),
                Some(_) => return Ok(Decision::Cancel),
                None => {}
            },
            _ => return Ok(Decision::Cancel),
        }
    }
}

/// Returns the feedback, if the user gave any.
async fn modify(run: &Run, file: &PlanFile) -> Result<Option<String>> {
    let options = vec![
        Choice::new("feedback", "Give feedback", "The planner writes it again"),
        Choice::new("edit", "Edit the plan", format!("Open {NAME}")),
    ];
    if choose(run, "Modify", "How should the plan be changed?".to_owned(), options).await? == "edit" {
        return edit(run, file).await.map(|()| None);
    }
    let feedback =
        run.ask_afresh(Question::text("Feedback", "What should be different in the plan?")).await?;
    Ok(Some(feedback.into_string()).filter(|feedback| !feedback.is_empty()))
}

async fn edit(run: &Run, file: &PlanFile) -> Result<()> {
    let before = file.text(run).await.ok();
    if let Err(error) = run.host.edit(&file.path()).await {
        run.warn(&format!("{error:#}. The plan is {}", file.path().display()));
    }
    // A terminal's editor has ended by now. In an editor, the user has yet to begin.
    if file.text(run).await.ok() == before {
        let done = vec![Choice::new("done", "Done", "Check the plan and show it")];
        choose(run, "Edit", format!("Edit {NAME}, then choose Done"), done).await?;
    }
    Ok(())
}

/// Reads the file until it holds a plan that can run. False if the user gives up.
async fn mend(staff: &Staff<'_>, file: &mut PlanFile) -> Result<bool> {
    let run = staff.run;
    loop {
        let mut edited = file.clone();
        let Err(fault) = edited.reload(run).await.and_then(|_| staff.check_executors(&edited.plan)) else {
            *file = edited;
            return Ok(true);
        };
        if run.yes || !run.host.can_ask() {
            return Err(usage!("{}: {fault:#}", file.path().display()));
        }
        let options = vec![
            Choice::new("edit", "Edit it again", ""),
            Choice::new("restore", "Go back", "To the last plan that was valid"),
            Choice::new("cancel", "Cancel", "Execute nothing"),
        ];
        match choose(run, "Invalid plan", one_line(&format!("{NAME}: {fault:#}"), 400), options)
            .await?
            .as_str()
        {
            "edit" => edit(run, file).await?,
            "restore" => file.replace(run, file.plan.clone()).await?,
            _ => return Ok(false),
        }
    }
}

async fn choose(run: &Run, header: &str, question: String, options: Vec<Choice>) -> Result<String> {
    Ok(run.ask_afresh(Question::one(header, question, options)).await?.into_string())
}
