//! A question that one call answers: a follow-up on an earlier run, or a prompt file.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::call::{CallContext, CallOutcome, CallRequest, Workspace};
use crate::history::RunRecord;
use crate::model::{RunId, Seat};
use crate::run::{Report, Run};
use crate::task::Assignment;
use crate::text::markdown::nested;
use crate::text::one_line;

#[derive(Clone, Serialize, Deserialize)]
pub struct FollowUp {
    /// Its task is the question.
    pub assignment: Assignment,
    /// By default the last that made a call.
    pub run: Option<RunId>,
}

pub struct Answer {
    question: String,
    seat: Seat,
    text: String,
    pub cut_off: bool,
}

pub async fn follow_up(
    run: &Run,
    FollowUp {
        assignment,
        run: earlier,
    }: &FollowUp,
) -> Result<Answer> {
    let earlier = earlier.clone();
    let find = run.blocking(move |Workspace { history, root, .. }| {
        let id = earlier.as_ref();
        let record = history.run_to("follow up", root, id, RunRecord::has_a_conversation)?;
        Ok(record.conversation)
    });
    let resume = run.once("conversation", find).await?;
    let question = run
        .task(assignment.task.as_deref(), "What do you want to ask?")
        .await?;
    run.check_context(&assignment.context.patterns).await?;
    let brings_files = !assignment.context.is_empty() || question.contains('@');
    let request = CallRequest {
        seat: assignment.tools.first().cloned(),
        step: "follow-up".to_owned(),
        prompt: format!(
            "The developer has a question about this. Answer it in Markdown, not in JSON.\n\n{question}"
        ),
        context: if brings_files {
            assignment.context_for(&question)
        } else {
            CallContext::Nothing
        },
        resume,
        ..CallRequest::default()
    };
    answer(run, &question, request).await
}

pub async fn answer(run: &Run, question: &str, request: CallRequest) -> Result<Answer> {
    let CallOutcome {
        seat,
        answer,
        cut_off,
        ..
    } = run
        .call("answer", "Answer", request)
        .needed()
        .await?
        .outcome;
    Ok(Answer {
        question: one_line(question, 100),
        seat,
        text: answer,
        cut_off,
    })
}

impl Answer {
    pub(super) fn message(&self) -> String {
        format!("{} {}", self.seat, self.verb())
    }

    pub(super) fn report(&self) -> Report {
        let Answer {
            question,
            seat,
            text,
            ..
        } = self;
        Report::new(
            question,
            format!(
                "# {question}\n\n**{seat}** {}:\n\n{}\n",
                self.verb(),
                nested(text)
            ),
        )
    }

    fn verb(&self) -> &'static str {
        if self.cut_off {
            "answered, but was cut off"
        } else {
            "answered"
        }
    }
}
