//! From a command and its argument to a workflow's request.

use std::path::PathBuf;

use anyhow::Result;

use super::invocation::Invocation;
use super::target::Target;
use crate::lsp::protocol::Argument;
use crate::model::Mode;
use crate::planning::{Discuss, Execute, Goal, LitePlan, MultiPlan};
use crate::run::RunOptions;
use crate::task::{Assignment, Rounds};
use crate::usage;
use crate::workflow::{
    AboutChangeSet, AboutFinding, Analyze, Diagnose, EarlierWork, FollowUp, Intent, OnPullRequest,
    Quick, Request, Review, RunPrompt, TargetFlags, Write,
};

/// A command that starts a run.
#[derive(Clone, Copy)]
pub enum RunCommand {
    /// In this mode, or else in the argument's.
    Analyze(Option<Mode>),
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
    /// A run for each finding.
    OnOneFinding(fn(AboutFinding) -> Request),
    /// One run for all the findings of a workspace.
    OnFindings(fn(AboutFinding) -> Request),
    CheckSetup,
    /// `moot.restore` without a finding.
    ChooseToRestore,
}

const COMMANDS: &[(&str, RunCommand)] = &[
    ("moot.analyzeSelection", RunCommand::Analyze(None)),
    ("moot.challenge", RunCommand::Analyze(Some(Mode::Challenge))),
    ("moot.debate", RunCommand::Analyze(Some(Mode::Debate))),
    ("moot.review", RunCommand::Review),
    ("moot.diagnose", RunCommand::Diagnose),
    ("moot.write", RunCommand::Write),
    ("moot.apply", RunCommand::Apply),
    ("moot.undo", RunCommand::Undo),
    ("moot.runPrompt", RunCommand::RunPrompt),
    ("moot.followUp", RunCommand::FollowUp),
    ("moot.repeat", RunCommand::Repeat),
    ("moot.resume", RunCommand::Resume),
    ("moot.quick", RunCommand::Quick),
    ("moot.discuss", RunCommand::Discuss),
    ("moot.litePlan", RunCommand::LitePlan),
    ("moot.multiPlan", RunCommand::MultiPlan),
    ("moot.execute", RunCommand::Execute),
    (
        "moot.fixFinding",
        RunCommand::OnFindings(Request::FixFinding),
    ),
    (
        "moot.proveFinding",
        RunCommand::OnOneFinding(Request::ProveFinding),
    ),
    (
        "moot.debateFinding",
        RunCommand::OnOneFinding(Request::DebateFinding),
    ),
    (
        "moot.dismissWithReason",
        RunCommand::OnFindings(Request::Dismiss),
    ),
    ("moot.checkSetup", RunCommand::CheckSetup),
];

pub(super) struct Requested {
    pub options: RunOptions,
    pub intent: Intent,
    pub warnings: Vec<String>,
    /// Further folders that the user may have meant.
    pub alternatives: Vec<PathBuf>,
}

impl RunCommand {
    pub fn names() -> impl Iterator<Item = &'static str> {
        COMMANDS.iter().map(|(name, _)| *name)
    }

    pub fn named(name: &str) -> Option<RunCommand> {
        COMMANDS
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, command)| *command)
    }

    /// What it refers to. `None` if it starts new work.
    pub fn earlier(self) -> Option<EarlierWork> {
        use RunCommand::*;
        Some(match self {
            Analyze(_) | Review | Diagnose | Write | RunPrompt | Quick | Discuss | LitePlan
            | MultiPlan | Execute | CheckSetup => return None,
            FollowUp => EarlierWork::Conversation,
            Repeat => EarlierWork::RepeatableRun,
            Resume => EarlierWork::CutOffRun,
            Apply => EarlierWork::KeptChange,
            Undo => EarlierWork::AppliedChange,
            OnOneFinding(_) | OnFindings(_) => EarlierWork::OpenFinding,
            ChooseToRestore => EarlierWork::DismissedFinding,
        })
    }

    /// A change belongs to one workspace, so such a command takes a run for each.
    pub(super) fn changes_files(self) -> bool {
        use RunCommand::*;
        matches!(self, Write | Quick | LitePlan | MultiPlan | Execute)
    }

    /// Blocks.
    pub(super) fn request(self, invocation: Invocation) -> Result<Requested> {
        let mut folders = invocation.folders()?.into_iter();
        let folder = match (self, folders.next()) {
            (_, Some(folder)) => folder,
            (RunCommand::CheckSetup, None) => {
                invocation.snapshot.folders.first_or_an_empty_one()?
            }
            (_, None) => invocation.working_folder()?,
        };
        let Target {
            options,
            assignment,
            warnings,
        } = Target::of(&invocation, folder)?;
        let intent = self.intent(assignment, invocation.path()?, invocation.argument)?;
        Ok(Requested {
            options,
            intent,
            warnings,
            alternatives: folders.collect(),
        })
    }

    /// Each command takes the fields of the argument that it understands.
    fn intent(
        self,
        assignment: Assignment,
        path: Option<PathBuf>,
        argument: Argument,
    ) -> Result<Intent> {
        let (mut findings, choose) = (
            argument.named_findings().into_iter(),
            argument.choose == Some(true),
        );
        let Argument {
            mode,
            agent,
            run_id,
            id,
            task_id,
            executor,
            review: reviewer,
            ..
        } = argument;
        let (rounds, plan_only) = (
            Rounds::checked(argument.rounds),
            argument.plan_only == Some(true),
        );
        let goal = |assignment| Goal {
            assignment,
            task_is_words: false,
            executor,
            reviewer,
        };
        let request = match self {
            RunCommand::Repeat => return Ok(Intent::Repeat(assignment.context.selection)),
            RunCommand::Resume if choose && run_id.is_none() => return Ok(Intent::ResumeChosen),
            RunCommand::CheckSetup => Request::CheckSetup,
            RunCommand::ChooseToRestore => Request::Restore,
            RunCommand::Resume => return Ok(Intent::Resume(run_id)),
            RunCommand::Analyze(fixed) => {
                let mode = fixed.or(mode).unwrap_or(Mode::Parallel);
                Request::Analyze(Analyze {
                    assignment,
                    mode,
                    rounds: rounds?,
                })
            }
            RunCommand::Review => {
                let flags = TargetFlags {
                    uncommitted: argument.uncommitted == Some(true),
                    staged: argument.staged == Some(true),
                    base: argument.base,
                    commit: argument.commit,
                    range: argument.commits,
                };
                let change = flags.target()?;
                if let (Some(change), Some(_)) = (&change, argument.pr) {
                    return Err(usage!(
                        "review either the {change} or the pull request, not both"
                    ));
                }
                let mut review = Review::new(assignment, change, mode, rounds?);
                if let number @ Some(_) = argument.pr {
                    review = review.on(OnPullRequest {
                        number,
                        post: false,
                    });
                }
                review.full = argument.full == Some(true);
                let review = if path.is_some() {
                    review.only_in_that_workspace()
                } else {
                    review
                };
                if argument.dry_run == Some(true) {
                    Request::EstimateReview(review)
                } else {
                    Request::Review(review)
                }
            }
            RunCommand::Diagnose => Request::Diagnose(Diagnose {
                assignment,
                mode,
                rounds: rounds?,
            }),
            RunCommand::Write => Request::Write(Write { assignment }),
            RunCommand::Apply => Request::Apply(AboutChangeSet { id, choose }),
            RunCommand::Undo => Request::Undo(AboutChangeSet { id, choose }),
            RunCommand::RunPrompt => {
                let path = path.ok_or_else(|| usage!("open a .moot prompt file to run it"))?;
                Request::RunPrompt(RunPrompt {
                    path,
                    tools: assignment.tools,
                })
            }
            RunCommand::FollowUp => Request::FollowUp(FollowUp {
                assignment,
                run: run_id,
            }),
            RunCommand::Quick => Request::Quick(Quick {
                assignment,
                mode,
                agent,
                rounds: rounds?,
            }),
            RunCommand::Discuss => Request::Discuss(Discuss {
                assignment,
                task_id,
                rounds: rounds?,
            }),
            RunCommand::LitePlan => {
                let explore = argument.explore == Some(true);
                Request::LitePlan(LitePlan {
                    goal: goal(assignment),
                    plan_only,
                    explore,
                })
            }
            RunCommand::MultiPlan => Request::MultiPlan(MultiPlan {
                goal: goal(assignment),
                plan_only,
                rounds: rounds?,
            }),
            RunCommand::Execute => Request::Execute(Execute {
                goal: goal(assignment),
                open_path: path,
            }),
            RunCommand::OnOneFinding(request) | RunCommand::OnFindings(request) => {
                request(AboutFinding {
                    finding: findings.next().unwrap_or_default(),
                    others: findings.collect(),
                    assignment,
                    agent,
                })
            }
        };
        Ok(request.into())
    }
}
