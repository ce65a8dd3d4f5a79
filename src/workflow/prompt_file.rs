//! Runs a `*.moot` prompt file from the editor.

use anyhow::{Context, Result};

use super::{Inputs, Run, conversation, seats, write};
use crate::call::CallRequest;
use crate::context::{FieldName, PromptFile};
use crate::model::Permission;
use crate::text::read_text;
use crate::usage;

pub async fn run_prompt(run: &Run, inputs: &Inputs) -> Result<String> {
    let path = inputs.path.as_ref().ok_or_else(|| usage!("open a .moot prompt file to run it"))?;
    let text = match run.host.buffers().await.get(path) {
        Some(unsaved) => unsaved.to_string(),
        None => read_text(path).with_context(|| format!("cannot read {}", path.display()))?,
    };
    if text.trim().is_empty() {
        return Err(usage!("{} is empty; start with a line `PURPOSE: …`", path.display()));
    }
    let file = PromptFile::parse(&text);
    let purpose = file.field(FieldName::Purpose).map_or(text.as_str(), |field| file.value(field)).to_owned();
    let request =
        CallRequest { seat: inputs.tools.first().cloned(), ..CallRequest::of_prompt(&run.caller, &file) };
    if file.mode() != Some(Permission::Write) {
        return conversation::answer(run, &purpose, request).await;
    }
    // `MODE: write` only lets the tool work in its stage. The offer is the consent.
    let request = CallRequest { seat: Some(seats::writer(run.config(), &inputs.tools)?), ..request };
    Ok(write::deliver(run, write::produce(run, "Write", request).await?).await?.message)
}
