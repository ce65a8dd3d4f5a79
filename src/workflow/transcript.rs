//! What the seats said in a run that is on record, wherever it was started. It blocks.

use std::path::Path;

use anyhow::Result;

use crate::finding::Reply;
use crate::history::{CallRecord, History, LogKind};
use crate::model::{Root, RunId, Stance};
use crate::text::markdown::{inert, nested};
use crate::text::one_line;

const MOST_CALLS: usize = 300;
const MOST_BYTES_OF_A_CALL: usize = 64 << 10;

pub struct Spoken {
    pub call: CallRecord,
    /// Markdown that is safe to render.
    pub words: String,
}

pub fn transcript(state_dir: &Path, root: &Root, run: &RunId) -> Result<Vec<Spoken>> {
    let history = History::open_in(state_dir)?;
    let spoken = |call: CallRecord| {
        let answer = match history.call_text(call.key, LogKind::Answer)? {
            Some(answer) => answer,
            None => history
                .call_text(call.key, LogKind::Text)?
                .unwrap_or_default(),
        };
        let words = Reply::read(&answer).map_or(answer, |reply| retold(&reply));
        let words = nested(&words[..words.floor_char_boundary(MOST_BYTES_OF_A_CALL)]);
        Ok(Spoken {
            call,
            words: inert(&words),
        })
    };
    history
        .calls_for(root, run)?
        .into_iter()
        .take(MOST_CALLS)
        .map(spoken)
        .collect()
}

/// The ids that its claims got are not on record with the call.
fn retold(reply: &Reply) -> String {
    let verdicts = reply.judgements.iter().map(|it| {
        let verb = match it.stance {
            Stance::Uphold => "Upholds",
            Stance::Refute => "Refutes",
            Stance::Unsure => "Is unsure of",
        };
        format!(
            "- **{verb} {}**: {}\n",
            one_line(&it.id, 20),
            one_line(&it.reason, 400)
        )
    });
    let claims = reply
        .claims
        .iter()
        .map(|it| format!("- **{}**: {}\n", it.severity, it.title));
    format!(
        "{}\n\n{}",
        reply.summary,
        String::from_iter(verdicts.chain(claims))
    )
}
