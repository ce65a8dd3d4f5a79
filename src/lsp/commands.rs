//! `workspace/executeCommand`: starts a run, or acts at once.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};

use super::argument::{Argument, folder, inputs, path_of};
use super::editor::start_run;
use super::session::Session;
use super::show::{Purpose, show_file};
use crate::model::{Mode, Root};
use crate::process::blocking;
use crate::workflow::{Inputs, Request, Workflow, find_report, findings};

/// The commands that start a run, and the mode that each fixes.
const WORKFLOWS: &[(&str, Workflow, Option<Mode>)] = &[
    ("moot.analyzeSelection", Workflow::Analyze, None),
    ("moot.challenge", Workflow::Analyze, Some(Mode::Challenge)),
    ("moot.debate", Workflow::Analyze, Some(Mode::Debate)),
    ("moot.review", Workflow::Review, None),
    ("moot.diagnose", Workflow::Diagnose, None),
    ("moot.write", Workflow::Write, None),
    ("moot.apply", Workflow::Apply, None),
    ("moot.undo", Workflow::Undo, None),
    ("moot.runPrompt", Workflow::RunPrompt, None),
    ("moot.followUp", Workflow::FollowUp, None),
    ("moot.repeat", Workflow::Repeat, None),
    ("moot.resume", Workflow::Resume, None),
    ("moot.quick", Workflow::Quick, None),
    ("moot.discuss", Workflow::Discuss, None),
    ("moot.litePlan", Workflow::LitePlan, None),
    ("moot.multiPlan", Workflow::MultiPlan, None),
    ("moot.execute", Workflow::Execute, None),
    ("moot.fixFinding", Workflow::FixFinding, None),
    ("moot.proveFinding", Workflow::ProveFinding, None),
    ("moot.debateFinding", Workflow::DebateFinding, None),
];
const IMMEDIATE: [&str; 5] = ["moot.cancel", "moot.clear", "moot.dismiss", "moot.showReport", "moot.answer"];

pub fn names() -> impl Iterator<Item = &'static str> {
    WORKFLOWS.iter().map(|(name, ..)| *name).chain(IMMEDIATE)
}

pub async fn execute(session: &Arc<Session>, command: &str, value: Option<Value>) -> Result<Option<Value>> {
    // Lua has no way to tell an empty object from an empty list.
    let value = value.filter(|value| !value.is_null() && *value != json!([])).unwrap_or(json!({}));
    let mut argument =
        Argument::deserialize(&value).with_context(|| format!("the argument of {command} is wrong"))?;
    argument.run_id = argument.run_id.map(|id| session.resumed.lock().get(&id).cloned().unwrap_or(id));
    if let Some(&(_, workflow, mode)) = WORKFLOWS.iter().find(|(name, ..)| *name == command) {
        let request = inputs(session, argument)
            .map(|inputs| Request { workflow, inputs: Inputs { mode: mode.or(inputs.mode), ..inputs } });
        return Ok(Some(json!({ "runId": start_run(session, request) })));
    }
    match command {
        "moot.cancel" => session.cancel(argument.run_id.as_ref()),
        "moot.answer" => session.sheets.answer(session, &value)?,
        "moot.clear" | "moot.dismiss" => {
            let (session, command) = (session.clone(), command.to_owned());
            blocking(move || remove_findings(&session, &command, &argument)).await?;
        }
        "moot.showReport" => {
            let root = Root::around(&folder(session, &argument)?)?;
            let (path, session) =
                (find_report(&session.config(&root)?, &root, argument.run_id.as_ref())?, session.clone());
            tokio::spawn(async move { show_file(&session, None, "Report", &path, Purpose::Read).await });
        }
        _ => bail!("moot has no command `{command}`; it has {}", names().collect::<Vec<_>>().join(", ")),
    }
    Ok(None)
}

fn remove_findings(session: &Session, command: &str, argument: &Argument) -> Result<()> {
    if command == "moot.dismiss" {
        let root = Root::around(&folder(session, argument)?)?;
        let name = argument.finding.as_deref().context("moot.dismiss needs `finding`")?;
        findings::dismiss(&session.config(&root)?, &root, name)?;
    } else {
        let path = argument.uri.as_deref().map(path_of).transpose()?;
        for root in session.roots() {
            findings::clear(&session.config(&root)?, &root, path.as_deref().unwrap_or(root.path()), |f| {
                !f.dismissed
            })?;
        }
    }
    session.board.reload();
    Ok(())
}
