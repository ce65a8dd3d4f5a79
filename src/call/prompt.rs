//! Puts a prompt together: the protocol, the earlier turns, the context, the request, the rule.

use std::sync::Arc;

use anyhow::Result;

use super::request::{CallContext, CallRequest, CallSettings};
use super::rules;
use super::workspace::Workspace;
use crate::config::{Tool, ToolKind};
use crate::context::{Delivery, Rendered, Scope, Snapshot, tokens_in};
use crate::model::{Permission, Selection};
use crate::usage;

/// The parts that are the same for every seat.
pub struct Prompt {
    protocol: String,
    request: String,
    rule: String,
    context: Option<Arc<Snapshot>>,
    context_tokens: usize,
    limit_bytes: u64,
}

/// The prompt for one tool.
pub struct Assembled {
    pub text: String,
    /// Says what was left out.
    pub context: Arc<Rendered>,
}

impl Prompt {
    pub fn gather(
        workspace: &Workspace,
        request: &CallRequest,
        settings: &CallSettings,
    ) -> Result<Prompt> {
        let Workspace { config, root, .. } = workspace;
        let limit_bytes = config.limits.prompt_bytes;
        check_size(request.prompt.len(), limit_bytes)?;
        let rule = request
            .rule
            .as_ref()
            .map(|name| rules::find(config, root, name))
            .transpose()?;
        let context = match &request.context {
            // A review finds its own files.
            _ if request.permission == Permission::Review => None,
            CallContext::Nothing => None,
            CallContext::Shared(snapshot) => Some(snapshot.clone()),
            CallContext::Fresh { spec, task } => {
                let scope = scope_of(workspace, settings);
                Some(Arc::new(Snapshot::take(scope, &request.seeds, spec, task)?))
            }
        };
        Ok(Prompt {
            protocol: rules::protocol(config, root, request.permission)?,
            request: request.prompt.clone(),
            rule: rule.map(|rule| rule.text).unwrap_or_default(),
            context,
            context_tokens: config.context_tokens,
            limit_bytes,
        })
    }

    pub fn snapshot(&self) -> Option<Arc<Snapshot>> {
        self.context.clone()
    }

    /// The patterns that match nothing.
    pub fn misses(&self) -> &[String] {
        self.context
            .as_ref()
            .map_or(&[], |context| context.misses())
    }

    pub fn assemble(&self, tool: &Tool, replay: &str) -> Result<Assembled> {
        let fixed_bytes = self.protocol.len() + replay.len() + self.request.len() + self.rule.len();
        check_size(fixed_bytes, self.limit_bytes)?;
        let room = usize::try_from(self.limit_bytes).unwrap_or(usize::MAX) - fixed_bytes;
        let delivery = delivery(tool, self.context_tokens, room);
        let context = self
            .context
            .as_ref()
            .map(|context| context.render(delivery))
            .unwrap_or_default();
        // An agent would run a leading `/init` as its own command.
        let needs_heading = !replay.is_empty()
            || !context.text.is_empty()
            || self.request.trim_start().starts_with('/');
        let heading = if needs_heading { "## Request" } else { "" };
        let parts = [
            &self.protocol,
            replay,
            context.text.trim_end(),
            heading,
            &self.request,
            &self.rule,
        ];
        let text = parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n");
        check_size(text.len(), self.limit_bytes)?;
        Ok(Assembled { text, context })
    }
}

/// What a call may read. Blocks.
pub fn scope_of(workspace: &Workspace, settings: &CallSettings) -> Scope {
    Scope {
        include_dirs: settings.include_dirs.clone(),
        lent_dirs: settings.lent_dirs.clone(),
        buffers: settings.buffers.clone(),
        ..Scope::new(&workspace.config, &workspace.root, &workspace.cwd)
    }
}

/// How `tool` gets its files, in a prompt that has `room` bytes left for them.
pub fn delivery(tool: &Tool, usual_tokens: usize, room: usize) -> Delivery {
    let tokens = tool
        .context_tokens
        .unwrap_or(usual_tokens)
        .min(tokens_in((room / 10 * 9).min(usize::MAX / 2)));
    match tool.kind {
        ToolKind::Agent { .. } | ToolKind::Acp { .. } => Delivery::Paths {
            lent_tokens: tokens,
        },
        _ => Delivery::Contents { tokens },
    }
}

/// The request as a later call replays it. Files can be read again, but a selection cannot.
pub fn for_the_record(request: &CallRequest) -> String {
    let selection: Option<&Selection> = match &request.context {
        CallContext::Nothing => None,
        CallContext::Fresh { spec, .. } => spec.selection.as_ref(),
        CallContext::Shared(snapshot) => snapshot.selection(),
    };
    match (&request.review, selection) {
        (Some(target), _) => super::review::describe(target),
        (None, Some(selection)) => {
            format!(
                "{}\n\n<selection file=\"{}\">\n{}\n</selection>",
                request.prompt,
                selection.file.rel,
                selection.text()
            )
        }
        (None, None) => request.prompt.clone(),
    }
}

fn check_size(bytes: usize, limit: u64) -> Result<()> {
    if bytes as u64 <= limit {
        return Ok(());
    }
    Err(usage!(
        "the prompt, with its context and earlier turns, is over the limit of {limit} bytes. \
         Shorten it, or raise `limits.promptBytes`"
    ))
}
