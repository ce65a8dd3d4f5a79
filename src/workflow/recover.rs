//! What becomes of a step that failed: retry, another tool or stop.

use anyhow::Result;

use super::{Answer, Choice, Question, Run, seats};
use crate::call::CallRequest;
use crate::config::Tool;
use crate::model::{Cancelled, Fault, Seat};
use crate::text::one_line;

pub enum WayOn {
    Retry,
    HandOver(Seat),
}

impl Run {
    /// `Ok` means to try `request` again, which may have another seat by then.
    pub async fn recover(&self, label: &str, error: anyhow::Error, request: &mut CallRequest) -> Result<()> {
        if let WayOn::HandOver(seat) = self.ask_for_way_on(label, error, &[request]).await? {
            request.seat = Some(seat);
        }
        Ok(())
    }

    /// `failed` are the step's requests. Gives `error` back if the user stops, or cannot be asked.
    pub async fn ask_for_way_on(
        &self,
        label: &str,
        error: anyhow::Error,
        failed: &[&CallRequest],
    ) -> Result<WayOn> {
        if self.yes || !self.host.can_ask() || Fault::of(&error) != Fault::Failed {
            return Err(error);
        }
        let could_take = |tool: &Tool, request: &CallRequest| {
            tool.can(request.permission) && request.seat.as_ref().is_none_or(|seat| seat.tool != tool.name)
        };
        let others =
            self.config().usable().filter(|tool| failed.iter().all(|request| could_take(tool, request)));
        let others: Vec<_> = others.map(seats::choice).collect();
        let again = if failed.len() == 1 { "Ask the same tool again" } else { "Ask the same tools again" };
        let mut options = vec![Choice::new("retry", "Retry", again)];
        options.extend(
            (!others.is_empty()).then(|| Choice::new("other", "Another tool", "Choose who takes this step")),
        );
        options.push(Choice::new("stop", "Stop", "Keep what is done; the run can be resumed"));
        let question = format!("{label} did not finish. {}", one_line(&format!("{error:#}"), 300));
        let choice = self.ask_afresh(Question::one("Failed step", question, options)).await;
        match choice.map(Answer::into_string).as_deref() {
            Ok("retry") => Ok(WayOn::Retry),
            Ok("other") => {
                let tool =
                    self.ask_afresh(Question::one("Tool", format!("Who takes over: {label}?"), others));
                Ok(WayOn::HandOver(tool.await?.into_string().into()))
            }
            _ if self.cancel.is_cancelled() => Err(Cancelled.into()),
            _ => Err(error),
        }
    }
}
