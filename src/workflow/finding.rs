//! A request about one stored finding, and `moot.debateFinding`.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::call::Workspace;
use crate::discussion::{self, Topic};
use crate::finding::life::{self, RenameSearch};
use crate::finding::{Analysis, refresh, store};
use crate::model::{Cancelled, Finding, Mode, Selection};
use crate::run::{Choice, Failure, PickMany, PickOne, Run};
use crate::task::Assignment;
use crate::text::one_line;
use crate::usage;

#[derive(Clone, Serialize, Deserialize)]
pub struct AboutFinding {
    /// Its key, or the id of the newest that has it. If it is empty, the user picks from a list.
    pub finding: String,
    /// Further findings to fix, one after the other.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<String>,
    pub assignment: Assignment,
    /// Whose role a fix is made in.
    pub agent: Option<String>,
}

impl AboutFinding {
    pub(super) fn subject(&self) -> Option<String> {
        let ids = self.names().filter_map(|name| name.rsplit('/').next());
        let ids = Some(one_line(&Vec::from_iter(ids).join(", "), 72));
        self.assignment
            .subject()
            .or(ids.filter(|it| !it.is_empty()))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        [&self.finding].into_iter().chain(&self.others)
    }

    /// With the findings that the user picks, if it names none.
    pub(super) async fn or_several(&self, run: &Run, question: &str) -> Result<AboutFinding> {
        if !self.finding.is_empty() {
            return Ok(self.clone());
        }
        let question = PickMany::new("Findings", question, open_findings(run).await?);
        let mut keys = run.ask("which", question).await?.into_iter();
        Ok(AboutFinding {
            finding: keys.next().ok_or(Cancelled)?,
            others: keys.collect(),
            ..self.clone()
        })
    }

    /// The finding at its present place, and this request with that place as its selection.
    pub(super) async fn resolve(&self, run: &Run) -> Result<(Finding, AboutFinding)> {
        let mut request = self.clone();
        if request.finding.is_empty() {
            let question =
                PickOne::new("Finding", "Which finding?").options(open_findings(run).await?);
            request.finding = run.ask("which", question).await?;
        }
        let stored = async { Ok(look_up(run, vec![request.finding.clone()]).await?.remove(0)) };
        let mut finding: Finding = run.once("finding", stored).await?;
        request.assignment.context.selection = None;
        let Some(file) = finding.anchor.as_ref().map(|anchor| anchor.file.clone()) else {
            return Ok((finding, request));
        };
        run.read(move |scope| {
            let document = match scope.read(&file) {
                Ok(text) => Some(text).filter(|text| refresh(&mut finding, text)),
                Err(_) if !file.absolute().exists() => None,
                Err(_) if file.root != scope.root => {
                    return Err(usage!(
                        "{} lies in {}, but was raised in a run of {}. Have that file analyzed alone, and then try again",
                        finding.id,
                        file.absolute().display(),
                        scope.root
                    ));
                }
                Err(omission) => return Err(usage!("{omission}")),
            };
            let fixed_by = life::applied_fix(&finding, scope);
            if let Some(change) = fixed_by.filter(|_| document.is_some()) {
                let id = &finding.id;
                return Err(usage!(
                    "{id} is fixed by {change}; `moot undo {change}` opens it again"
                ));
            }
            let document = document.ok_or_else(|| {
                usage!(
                    "the text that {} quotes is no longer in {}",
                    finding.id,
                    file.rel
                )
            })?;
            let range = finding
                .anchor
                .as_ref()
                .map_or(0..0, |anchor| anchor.range.clone());
            request.assignment.context.selection = Some(Selection {
                file,
                document,
                range,
            });
            Ok((finding, request))
        })
        .await
    }
}

async fn open_findings(run: &Run) -> Result<Vec<(String, Choice)>> {
    let Workspace {
        config, history, ..
    } = run.workspace().clone();
    run.read(move |scope| {
        let mut stored = life::stored(&history, scope, &RenameSearch::default())?;
        stored.retain(Finding::stands);
        match &store::current(&config, scope, stored)[..] {
            [] => Err(usage!("this workspace has no open finding")),
            open => Ok(open.iter().map(as_choice).collect()),
        }
    })
    .await
}

/// Its value is the finding's key.
pub(super) fn as_choice(finding: &Finding) -> (String, Choice) {
    let place = finding
        .anchor
        .as_ref()
        .map(|it| format!("{}:{}", it.file.rel, it.start.line));
    let facts = [
        Some(finding.severity.to_string()),
        place,
        finding.dismissal_reason.clone(),
    ];
    let facts = Vec::from_iter(facts.into_iter().flatten()).join(" · ");
    let label = one_line(&format!("{} {}", finding.id, finding.title), 80);
    (
        finding.key(),
        Choice::new(finding.key(), label, one_line(&facts, 200)),
    )
}

/// The stored findings with these names.
pub(super) async fn look_up(run: &Run, names: Vec<String>) -> Result<Vec<Finding>> {
    let history = run.workspace().history.clone();
    run.read(move |scope| {
        let stored = life::stored(&history, scope, &RenameSearch::default())?;
        names
            .iter()
            .map(|name| store::find(&stored, name).cloned())
            .collect()
    })
    .await
}

/// The debate's result takes the finding's place.
pub async fn debate(run: &Run, request: &AboutFinding) -> Result<Analysis, Failure<Analysis>> {
    let (finding, request) = request.resolve(run).await?;
    let task = format!(
        "Settle whether finding F1 is a real defect and, if so, what the right fix is: {}",
        finding.title
    );
    let subject = request.subject().unwrap_or_default();
    let topic = Topic::new(task, request.assignment, Mode::Debate, None);
    discussion::require_readable(
        discussion::analyze(
            run,
            Topic {
                subject,
                findings: vec![Finding {
                    state: None,
                    ..finding
                }],
                ..topic
            },
        )
        .await?,
    )
}
