//! What a tool call returns. It goes into an agent's context, so it is short.

use serde::Serialize;
use serde_json::{Value, json};

use crate::finding::{Analysis, as_fixed, attribution, location};
use crate::history::{RunRecord, RunResult, RunState};
use crate::model::{Fault, Finding, RunId, Severity, Status};
use crate::text::{count, one_line};
use crate::workflow::{Ended, Outcome};

const MOST_FINDINGS: usize = 30;
const LONGEST_TEXT: usize = 600;
const LONGEST_CONCLUSION: usize = 3000;

/// An empty field is left out.
#[derive(Clone, Default, Serialize)]
pub struct Reply {
    run: Option<RunId>,
    state: Option<RunState>,
    error: Option<String>,
    summary: Option<String>,
    complete: Option<bool>,
    /// Null if nothing was read, since an empty list would pass for a clean result.
    findings: Option<Vec<Listed>>,
    more: Option<String>,
    fixed: Option<Vec<String>>,
    answer: Option<String>,
    coverage: Option<String>,
    warnings: Option<Vec<String>>,
}

#[derive(Clone, Serialize)]
struct Listed {
    id: String,
    severity: Severity,
    status: Status,
    file: Option<String>,
    line: Option<usize>,
    /// Set if `line` is not one of the present file.
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<String>,
    title: String,
    detail: String,
    support: String,
}

/// What `ask` was told.
pub struct Said {
    pub seat: String,
    pub text: String,
    pub cut_off: bool,
}

impl From<anyhow::Error> for Reply {
    fn from(error: anyhow::Error) -> Reply {
        Reply {
            error: Some(one_line(&format!("{error:#}"), LONGEST_CONCLUSION)),
            ..Reply::default()
        }
    }
}

impl Reply {
    pub fn running(run: &RunId, steps: &[String]) -> Reply {
        let steps = match steps {
            [] => String::new(),
            steps => format!(" ({})", one_line(&steps.join(", "), 200)),
        };
        Reply {
            run: Some(run.clone()),
            state: Some(RunState::Running),
            summary: Some(format!(
                "There is no result yet{steps}. Call `wait` with this `run`."
            )),
            ..Reply::default()
        }
    }

    pub fn ended(ended: Ended, said: Option<Said>, mut warnings: Vec<String>) -> Reply {
        let mut reply = match (ended.outcome(), said) {
            (Some(Outcome::Analysis(analysis)), _) => {
                warnings.extend(
                    analysis
                        .warnings()
                        .into_iter()
                        .chain(analysis.notes.clone()),
                );
                Reply::of_analysis(analysis)
            }
            (_, Some(said)) => Reply {
                summary: Some(match said.cut_off {
                    true => format!("{} answered, but was cut off", said.seat),
                    false => format!("{} answered", said.seat),
                }),
                complete: Some(!said.cut_off),
                answer: Some(said.text),
                ..Reply::default()
            },
            _ => Reply::default(),
        };
        let warnings = indexmap::IndexSet::<_>::from_iter(warnings);
        let warnings = warnings.iter().map(|it| one_line(it, LONGEST_TEXT));
        reply.warnings = unless_empty(warnings.take(MOST_FINDINGS).collect());
        (reply.run, reply.state) = (Some(ended.id), Some(RunState::Done));
        if let Err(failure) = ended.result {
            reply.state = Some(match Fault::of(&failure.error) {
                Fault::Cancelled => RunState::Cancelled,
                Fault::Usage => RunState::Refused,
                Fault::Failed => RunState::Failed,
            });
            (reply.complete, reply.error) = (Some(false), Reply::from(failure.error).error);
        }
        reply
    }

    /// For the run of another process. `open` are those of its findings that still stand.
    pub fn recorded(record: RunRecord, result: Option<RunResult>, open: Vec<Finding>) -> Reply {
        let reply = match record.state {
            RunState::Running => return Reply::running(&record.id, &[]),
            RunState::Done => {
                let is_clean = result.is_some_and(|it| it.findings == Some(0) && it.is_complete);
                let found = result.and_then(|it| it.findings).unwrap_or(0);
                // The rest are fixed, dismissed, raised again since, or in another workspace.
                let is_partial = open.len() < found || (open.is_empty() && !is_clean);
                let listing = match open.is_empty() && !is_clean {
                    true => Reply::default(),
                    false => Reply::listing(open),
                };
                let pointer =
                    is_partial.then(|| format!("`moot runs show {}` says more", record.id));
                Reply {
                    more: listing.more.or(pointer),
                    complete: result.map(|it| it.is_complete),
                    summary: record.message,
                    ..listing
                }
            }
            _ => Reply {
                error: record.message.or(Some("its process died".to_owned())),
                complete: Some(false),
                ..unless_empty(open).map(Reply::listing).unwrap_or_default()
            },
        };
        Reply {
            run: Some(record.id),
            state: Some(record.state),
            ..reply
        }
    }

    pub fn open_findings(findings: Vec<Finding>) -> Reply {
        Reply {
            summary: Some(format!(
                "{} on record. This is no review",
                count(findings.len(), "open finding")
            )),
            ..Reply::listing(findings)
        }
    }

    /// For `cancel`, to which a cancelled run is no error.
    pub fn state_alone(self) -> Reply {
        Reply {
            run: self.run,
            state: self.state,
            ..Reply::default()
        }
    }

    pub fn into_result(self) -> Value {
        let mut fields = json!(self);
        if let Value::Object(fields) = &mut fields {
            fields.retain(|_, value| !value.is_null());
        }
        json!({
            "content": [{"type": "text", "text": fields.to_string()}],
            "structuredContent": fields,
            "isError": self.error.is_some(),
        })
    }

    fn of_analysis(analysis: &Analysis) -> Reply {
        let standing = analysis.findings.iter().filter(|it| it.stands());
        let listing = match Vec::from_iter(standing.cloned()) {
            standing if standing.is_empty() && !analysis.is_complete() => Reply::default(),
            standing => Reply::listing(standing),
        };
        let conclusion = one_line(&analysis.conclusion(), LONGEST_CONCLUSION);
        Reply {
            summary: Some(analysis.headline()),
            complete: Some(analysis.is_complete()),
            fixed: unless_empty(analysis.fixed.iter().map(as_fixed).collect()),
            answer: Some(conclusion).filter(|it| !it.is_empty()),
            coverage: Some(analysis.coverage_line()),
            ..listing
        }
    }

    /// The gravest come first.
    fn listing(mut findings: Vec<Finding>) -> Reply {
        findings.sort_by_key(|finding| (finding.severity, finding.status()));
        let left_out = findings.len().saturating_sub(MOST_FINDINGS);
        Reply {
            findings: Some(findings.iter().take(MOST_FINDINGS).map(listed).collect()),
            more: (left_out > 0)
                .then(|| format!("{left_out} more are left out. Call `findings` with a `file`")),
            ..Reply::default()
        }
    }
}

fn listed(finding: &Finding) -> Listed {
    let anchor = finding.anchor.as_ref();
    let claimed = || finding.claimed_file.as_deref().map(|it| one_line(it, 200));
    Listed {
        id: finding.key(),
        severity: finding.severity,
        status: finding.status(),
        file: anchor
            .map(|it| finding.path_of(&it.file).into_owned())
            .or_else(claimed),
        line: anchor.map(|it| it.start.line),
        place: (anchor.is_none() || finding.tree.is_some()).then(|| location(finding)),
        title: one_line(&finding.title, 200),
        detail: one_line(&finding.detail, LONGEST_TEXT),
        support: attribution(finding),
    }
}

fn unless_empty<T>(list: Vec<T>) -> Option<Vec<T>> {
    (!list.is_empty()).then_some(list)
}
