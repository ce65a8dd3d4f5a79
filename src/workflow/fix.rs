//! `moot findings fix`: has an agent fix one or more findings.

use anyhow::{Result, anyhow};
use indexmap::IndexMap;
use serde::Serialize;

use super::finding::{AboutFinding, look_up};
use crate::call::CallRequest;
use crate::delivery::{Delivered, Work, deliver, note_landing, produce};
use crate::discussion::{describe, verdict_word};
use crate::finding::life;
use crate::model::{ChangeSet, ChangeSetId, Fault, Finding, Permission, RelPath};
use crate::run::{Failure, Run};
use crate::stage::Direction;
use crate::task::agents::{self, Agents};
use crate::task::{Assignment, Prompt, seats};

const FIX: &str = "Check the finding under INPUT against the code. If it is real, remove its cause with the smallest change that \
    does so; its proposed replacement is only a suggestion. If it is not real, change nothing and say why.";

/// What came of each finding.
#[derive(Default, Serialize)]
pub struct Fixes {
    pub findings: Vec<Fixing>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fixing {
    pub id: String,
    pub key: String,
    pub title: String,
    pub state: FixState,
    pub change_set: Option<ChangeSetId>,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FixState {
    Fixed,
    /// The change is on record, and is not applied.
    Kept,
    /// The agent changed no file, or only prose for a finding in code.
    Unchanged,
    /// Its text was gone by its turn.
    Gone,
    Failed,
}

impl Fixing {
    pub fn new(finding: &Finding, state: FixState) -> Fixing {
        Fixing {
            id: finding.id.clone(),
            key: finding.key(),
            title: finding.title.clone(),
            state,
            change_set: None,
            message: String::new(),
        }
    }
}

impl Fixes {
    pub fn message(&self) -> String {
        match &self.findings[..] {
            [only] => only.message.clone(),
            all => {
                Vec::from_iter(all.iter().map(|it| format!("{}: {}", it.id, it.message))).join("\n")
            }
        }
    }

    /// Whether the agent gave up on one of them, or there was none left to fix.
    pub fn has_failed(&self) -> bool {
        let has_failed = |it: &Fixing| matches!(it.state, FixState::Unchanged | FixState::Failed);
        let is_gone = |it: &Fixing| it.state == FixState::Gone;
        self.findings.iter().any(has_failed)
            || (!self.findings.is_empty() && self.findings.iter().all(is_gone))
    }
}

/// Each finding gets a call and a change of its own. One change for all could not say which of them
/// it fixes, and could not be undone for one.
pub async fn fix(run: &Run, request: &AboutFinding) -> Result<Fixes, Failure<Fixes>> {
    let request = &request
        .or_several(run, "Which findings should be fixed?")
        .await?;
    if request.others.is_empty() {
        let (finding, request) = request.resolve(run).await?;
        let mut fixing = Fixing::new(&finding, FixState::Failed);
        let result = fix_one(run, &request, &finding, &mut fixing).await;
        let fixes = Fixes {
            findings: vec![fixing],
        };
        return match result {
            Ok(()) => Ok(fixes),
            Err(error) => Err(Failure::with(error, fixes)),
        };
    }
    let named = look_up(run, request.names().cloned().collect());
    let named: Vec<Finding> = run.once("findings", named).await?;
    let named: IndexMap<_, _> = named.into_iter().map(|it| (it.key(), it)).collect();
    let mut fixes = Fixes::default();
    for (key, finding) in named {
        let mut fixing = Fixing::new(&finding, FixState::Gone);
        let one = AboutFinding {
            finding: key.clone(),
            others: Vec::new(),
            ..request.clone()
        };
        let result = run.within(&key, async {
            match one.resolve(run).await {
                Ok((finding, one)) => fix_one(run, &one, &finding, &mut fixing).await,
                Err(error) if Fault::of(&error) == Fault::Usage => {
                    fixing.message = format!("{error:#}");
                    Ok(())
                }
                Err(error) => Err(error),
            }
        });
        let result = result.await;
        fixes.findings.push(fixing);
        // A cancel, or an offer that nobody can answer, would meet the next one too.
        if let Some(error) = result
            .err()
            .filter(|error| Fault::of(error) != Fault::Failed)
        {
            return Err(Failure::with(error, fixes));
        }
    }
    match fixes.findings.iter().any(|it| it.state == FixState::Failed) {
        true => Err(Failure::with(
            anyhow!("not every fix was made.\n{}", fixes.message()),
            fixes,
        )),
        false => Ok(fixes),
    }
}

/// Tells in `fixing` how far it got, also if it fails.
async fn fix_one(
    run: &Run,
    request: &AboutFinding,
    finding: &Finding,
    fixing: &mut Fixing,
) -> Result<()> {
    fixing.state = FixState::Failed;
    let delivered = async {
        let work = produce(run, "Fix", fix_call(run, request, finding).await?).await?;
        fixing.change_set = Some(work.changes.id.clone()).filter(|_| !work.changes.is_empty());
        deliver_fix(run, finding, work).await
    };
    let delivered = delivered.await.inspect_err(|error| {
        fixing.message = format!("{error:#}");
        if fixing.change_set.is_some() && Fault::of(error) != Fault::Failed {
            fixing.state = FixState::Kept;
        }
    })?;
    fixing.message = delivered.message;
    fixing.state = match delivered.applied {
        Some(applied) => {
            let is_fixed = may_fix(&applied.changes, finding);
            fixing.change_set = Some(applied.changes.id);
            if is_fixed {
                FixState::Fixed
            } else {
                fixing.message += &format!(" It changes no code, so {} stays open.", finding.id);
                FixState::Unchanged
            }
        }
        None if fixing.change_set.is_some() => FixState::Kept,
        None => FixState::Unchanged,
    };
    Ok(())
}

/// A note in a text file mends no code.
fn may_fix(change: &ChangeSet, finding: &Finding) -> bool {
    let is_prose = |path: &RelPath| {
        [".md", ".rst", ".adoc"]
            .iter()
            .any(|it| path.as_str().ends_with(it))
    };
    let lies_in_prose = finding
        .anchor
        .as_ref()
        .is_none_or(|it| is_prose(&it.file.rel));
    change
        .files
        .iter()
        .any(|it| lies_in_prose || !is_prose(&it.path))
}

/// Offers `work`, which closes `finding` whenever it is applied.
pub async fn deliver_fix(run: &Run, finding: &Finding, work: Work) -> Result<Delivered> {
    let link = async |change: ChangeSetId| {
        let key = finding.key();
        run.blocking(move |it| life::link_fix(&it.history, &it.root, &key, &change))
            .await
    };
    let offered = work.changes.id.clone();
    if may_fix(&work.changes, finding) {
        link(offered.clone()).await?;
    }
    let delivered = deliver(run, work).await?;
    // After a conflict, the user may have had the change made anew.
    if let Some(applied) = delivered
        .applied
        .as_ref()
        .filter(|it| it.changes.id != offered && may_fix(&it.changes, finding))
    {
        link(applied.changes.id.clone()).await?;
        note_landing(run, &applied.changes, Direction::Apply).await;
    }
    Ok(delivered)
}

pub async fn fix_call(run: &Run, request: &AboutFinding, finding: &Finding) -> Result<CallRequest> {
    let role = Agents::load(run)
        .await?
        .find(request.agent.as_deref().unwrap_or(agents::DEFAULT))?
        .role;
    let prompt = Prompt {
        purpose: format!("Fix this defect: {}", finding.title),
        task: format!("{role}\n\n{FIX}"),
        expected: "The edited files, and a few sentences on what you changed.".to_owned(),
        constraints: "Do not weaken or remove a test.".to_owned(),
        ..Prompt::default()
    };
    write_call(run, &request.assignment, finding, "fix", prompt)
}

/// Completes `prompt` with the finding and its verdicts.
pub fn write_call(
    run: &Run,
    assignment: &Assignment,
    finding: &Finding,
    step: &str,
    prompt: Prompt,
) -> Result<CallRequest> {
    run.workspace()
        .check(&assignment.tools, Permission::Write)?;
    let verdicts: String = finding
        .verdicts
        .iter()
        .map(|verdict| {
            format!(
                "A reviewer's verdict: {}. {}\n",
                verdict_word(finding, verdict),
                verdict.reason
            )
        })
        .collect();
    let prompt = Prompt {
        mode: Permission::Write,
        context: assignment.context.patterns.to_string(),
        input: describe(finding) + &verdicts,
        ..prompt
    };
    Ok(CallRequest {
        seat: Some(seats::writer(run.config(), &assignment.tools)?),
        step: step.to_owned(),
        prompt: prompt.to_string(),
        rule: assignment.rule.clone(),
        context: assignment.context_for(&finding.title),
        ..CallRequest::default()
    })
}
