//! All that can be settled, and refused, before a call is opened.

use std::sync::Arc;

use anyhow::Result;

use super::conversation::Conversation;
use super::prompt::{Prompt, scope_of};
use super::redact::Redactor;
use super::request::{CallContext, CallRequest, CallSettings};
use super::workspace::Workspace;
use super::{review, seats};
use crate::context::{Browser, ContextSpec, Snapshot};
use crate::model::{Buffers, CallId, Root, Seat};
use crate::stage::StageFiles;
use crate::tool::Workbench;
use crate::usage;

pub struct PreparedCall {
    pub workspace: Workspace,
    pub request: CallRequest,
    /// With its included folders made absolute.
    pub settings: CallSettings,
    /// In the order of fallback. There is at least one.
    pub seats: Vec<Seat>,
    pub conversation: Conversation,
    pub prompt: Prompt,
    /// Made for each call, since a tool's `envFile` is read for each call too.
    pub redactor: Redactor,
}

impl PreparedCall {
    /// Blocks.
    pub fn new(
        workspace: Workspace,
        request: CallRequest,
        mut settings: CallSettings,
    ) -> Result<PreparedCall> {
        request.id.iter().try_for_each(check_id)?;
        let conversation = Conversation::load(&workspace.history, &request.resume)?;
        let seats = seats::in_order(&workspace.config, &request, conversation.last_tool())?;
        for folder in &mut settings.include_dirs {
            *folder = Root::at(&workspace.cwd.join(&folder))?.path().to_owned();
        }
        request
            .review
            .iter()
            .try_for_each(|target| review::check(target, &workspace.cwd))?;
        let prompt = Prompt::gather(&workspace, &request, &settings)?;
        let redactor = Redactor::new(&workspace.config);
        Ok(PreparedCall {
            workspace,
            request,
            settings,
            seats,
            conversation,
            prompt,
            redactor,
        })
    }

    /// What an endpoint's functions work on, if the call is about files at all. Blocks.
    pub fn workbench(&self, stage: Option<StageFiles>) -> Result<Option<Workbench>> {
        let (request, settings) = (&self.request, &self.settings);
        let snapshot = match self.prompt.snapshot() {
            Some(snapshot) => snapshot,
            // Such a call only puts earlier words into a form.
            None if request.schema.is_some() && stage.is_none() => return Ok(None),
            None => Arc::new(Snapshot::take(
                scope_of(&self.workspace, settings),
                &request.seeds,
                &ContextSpec::default(),
                "",
            )?),
        };
        Ok(Some(Workbench {
            browser: Browser::new(snapshot, &request.seeds, &settings.exclusions),
            stage,
            file_bytes: self.workspace.config.limits.file_bytes,
        }))
    }

    /// The text that the tool is to find in place of the disk's. Blocks.
    pub fn stage_buffers(&self) -> Buffers {
        match &self.request.context {
            CallContext::Shared(snapshot) => snapshot.stage_buffers(),
            CallContext::Nothing | CallContext::Fresh { .. } => self.settings.buffers.clone(),
        }
    }
}

/// An id has to survive a comma-separated list and a command line.
fn check_id(CallId(id): &CallId) -> Result<()> {
    let is_fit = |c: char| c != ',' && !c.is_whitespace() && !c.is_control();
    if (1..=128).contains(&id.len()) && !id.starts_with('-') && id.chars().all(is_fit) {
        return Ok(());
    }
    Err(usage!(
        "`{id}` cannot be an id: use up to 128 characters, with no comma, space or leading dash"
    ))
}
