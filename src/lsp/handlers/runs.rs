//! `moot/runs` and `moot/transcript`.

use tower_lsp_server::jsonrpc::Result;

use super::error::internal;
use crate::config::Dirs;
use crate::history::{CallStatus, RunState};
use crate::lsp::editor::Snapshot;
use crate::lsp::protocol::{Argument, RunStep, RunStepState, RunsParams, StepOutput, Transcript};
use crate::lsp::run::Invocation;
use crate::model::{Root, RunId};
use crate::process::blocking;
use crate::text::{one_line, plain};
use crate::workflow::{self, EarlierWork, RunList, Spoken, list_runs};

pub async fn list(snapshot: Snapshot, params: RunsParams) -> Result<RunList> {
    let RunsParams {
        uri,
        workspace,
        limit,
        all,
    } = params;
    let invocation = invocation(
        snapshot,
        Argument {
            uri,
            workspace,
            ..Argument::default()
        },
    );
    let listed = blocking(move || {
        let (state, most) = (Dirs::find()?.state, limit.unwrap_or(usize::MAX));
        let roots = match all {
            true => invocation.snapshot.roots()?,
            false => Vec::from_iter(
                invocation
                    .folder_if_any()?
                    .map(|it| Root::around(&it))
                    .transpose()?,
            ),
        };
        let mut runs = Vec::new();
        for root in roots {
            runs.extend(list_runs(&state, &root, most)?.runs);
        }
        runs.retain(|run| {
            !all || run.calls > 0 || !matches!(run.state, RunState::Cancelled | RunState::Refused)
        });
        runs.sort_by_key(|run| std::cmp::Reverse(run.started_at));
        runs.truncate(most);
        Ok(RunList { runs })
    });
    listed.await.map_err(internal)
}

pub async fn transcript(snapshot: Snapshot, run: RunId) -> Result<Transcript> {
    let run_id = Some(run.clone());
    let invocation = invocation(
        snapshot,
        Argument {
            run_id,
            ..Argument::default()
        },
    );
    let spoken = blocking(move || {
        let (state, root) = (
            Dirs::find()?.state,
            Root::around(&invocation.working_folder()?)?,
        );
        workflow::find_run(&state, &root, Some(&run))?;
        workflow::transcript(&state, &root, &run)
    });
    let (steps, output) = spoken
        .await
        .map_err(internal)?
        .into_iter()
        .map(as_a_step)
        .unzip();
    Ok(Transcript { steps, output })
}

fn invocation(snapshot: Snapshot, argument: Argument) -> Invocation {
    Invocation {
        argument,
        snapshot,
        finding_root: None,
        earlier: Some(EarlierWork::Run),
    }
}

fn as_a_step(Spoken { call, words }: Spoken) -> (RunStep, StepOutput) {
    let (initial, rest) = call.step.split_at(call.step.ceil_char_boundary(1));
    let took = call
        .ended_at
        .unwrap_or_else(jiff::Timestamp::now)
        .duration_since(call.started_at);
    let step = RunStep {
        id: call.id.to_string(),
        label: initial.to_uppercase() + rest,
        state: match call.status {
            CallStatus::Running => RunStepState::Running,
            CallStatus::Done => RunStepState::Done,
            CallStatus::Failed | CallStatus::Interrupted => RunStepState::Failed,
            CallStatus::Cancelled => RunStepState::Cancelled,
        },
        seat: Some(call.seat().to_string()),
        activity: call.error.as_ref().map(|error| one_line(error, 200)),
        tokens: call.usage.tokens(),
        elapsed_ms: took.as_millis().try_into().unwrap_or(0),
    };
    let output = StepOutput {
        step: step.id.clone(),
        text: plain(&words).into_owned(),
        reset: false,
    };
    (step, output)
}
