//! What the user asked for. It is stored with the run, for resume and repeat, so new fields need defaults.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::model::{ChangeSetId, Mode, RunId, Seat, Selection};
use crate::text::one_line;
use crate::{context, usage};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    pub workflow: Workflow,
    pub inputs: Inputs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Workflow {
    Analyze,
    Review,
    Diagnose,
    Write,
    Apply,
    Undo,
    RunPrompt,
    FollowUp,
    Repeat,
    Resume,
    Quick,
    Discuss,
    LitePlan,
    MultiPlan,
    Execute,
    DebateFinding,
    FixFinding,
    ProveFinding,
}

/// A workflow takes what it understands, and asks for what it lacks.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Inputs {
    /// The working folder, which decides the workspace.
    pub folder: PathBuf,
    pub task: Option<String>,
    /// `@patterns`.
    pub context: String,
    pub selection: Option<Selection>,
    /// The file or folder that an editor command was given. For a file that is open, `selection` is set too.
    pub path: Option<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
    pub tools: Vec<Seat>,
    pub mode: Option<Mode>,
    pub rounds: Option<u32>,
    pub rule: Option<String>,
    pub agent: Option<String>,
    pub timeout_seconds: Option<u32>,
    pub no_fallback: bool,
    pub yes: bool,
    pub uncommitted: bool,
    pub base: Option<String>,
    pub commit: Option<String>,
    pub run: Option<RunId>,
    pub finding: Option<String>,
    pub change_set: Option<ChangeSetId>,
    /// The task came as several arguments, so it names no file.
    pub task_is_words: bool,
    /// A task of the active `.workflow` session.
    pub task_id: Option<String>,
    pub explore: bool,
    pub plan_only: bool,
    /// Answers to a plan's two questions: who executes, and who reviews.
    pub executor: Option<String>,
    pub reviewer: Option<String>,
}

pub const MOST_ROUNDS: u32 = 10;

impl Inputs {
    pub fn check_rounds(&self) -> anyhow::Result<()> {
        match self.rounds {
            None | Some(1..=MOST_ROUNDS) => Ok(()),
            Some(_) => Err(usage!("--rounds must be between 1 and {MOST_ROUNDS}")),
        }
    }

    /// The context for a call about `task`: the user's patterns and selection.
    pub fn context_for(&self, task: &str) -> context::Request {
        context::Request {
            patterns: self.context.clone(),
            task: task.to_owned(),
            selection: self.selection.clone(),
        }
    }

    /// What the run is about, in a few words.
    pub fn subject(&self) -> Option<String> {
        let selected = self.selection.as_ref().map(|Selection { file, document, range }| {
            let line = |offset: usize| document[..offset].matches('\n').count() + 1;
            match (line(range.start), line(document[..range.end].trim_end().len().max(range.start))) {
                _ if range.len() == document.len() => file.rel.to_string(),
                (first, last) if first == last => format!("{}:{first}", file.rel),
                (first, last) => format!("{}:{first}-{last}", file.rel),
            }
        });
        let context = Some(self.context.clone()).filter(|context| !context.is_empty());
        let finding = self.finding.as_ref().and_then(|key| Some(key.rsplit('/').next()?.to_owned()));
        selected.or(self.task.clone()).or(context).or(finding).map(|subject| one_line(&subject, 72))
    }
}

impl Request {
    /// "Challenge: src/a.rs:10-14".
    pub fn title(&self) -> String {
        let name = match (self.workflow, self.inputs.mode) {
            (Workflow::Analyze, Some(Mode::Challenge)) => "Challenge",
            (Workflow::Analyze, Some(Mode::Debate)) | (Workflow::DebateFinding, _) => "Debate",
            (Workflow::Analyze, _) => "Analyze",
            (Workflow::Quick, _) => "Quick",
            (Workflow::Discuss, _) => "Discuss",
            (Workflow::LitePlan, _) => "Plan",
            (Workflow::MultiPlan, _) => "Multi-plan",
            (Workflow::Execute, _) => "Execute",
            (Workflow::FixFinding, _) => "Fix",
            (Workflow::ProveFinding, _) => "Prove",
            (Workflow::Review, _) => "Review",
            (Workflow::Diagnose, _) => "Diagnose",
            (Workflow::Write, _) => "Write",
            (Workflow::Apply, _) => "Apply",
            (Workflow::Undo, _) => "Undo",
            (Workflow::RunPrompt, _) => "Prompt",
            (Workflow::FollowUp, _) => "Follow up",
            (Workflow::Repeat, _) => "Repeat",
            (Workflow::Resume, _) => "Resume",
        };
        self.inputs.subject().map_or_else(|| name.to_owned(), |subject| format!("{name}: {subject}"))
    }

    pub fn needs_a_tool(&self) -> bool {
        !matches!(self.workflow, Workflow::Apply | Workflow::Undo)
    }

    /// Whether it makes sense to do again on other code.
    pub fn is_repeatable(&self) -> bool {
        let about_one_thing = self.inputs.finding.is_some() || self.inputs.change_set.is_some();
        !about_one_thing
            && !matches!(
                self.workflow,
                Workflow::FollowUp | Workflow::Diagnose | Workflow::Apply | Workflow::Undo
            )
    }
}
