//! One seat's try at the prompt, in a stage of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use futures_util::future::join;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::answered::Answered;
use super::conversation::Session;
use super::prepared::PreparedCall;
use super::prompt::Assembled;
use super::recorder::Recorder;
use crate::config::{AgentCli, Config, Isolation, Tool, ToolKind};
use crate::context::Given;
use crate::history::LogKind;
use crate::model::{Cancelled, Permission, Seat};
use crate::process::{Bounds, blocking_until, dispose};
use crate::stage::{Stage, StageOptions};
use crate::text::name_some;
use crate::tool::{self, Invocation, Reply, ToolError, ToolOutput, Workbench};

pub struct Attempt<'a> {
    pub prepared: &'a Arc<PreparedCall>,
    pub recorder: &'a Recorder,
    pub cancel: &'a CancellationToken,
    pub seat: &'a Seat,
    pub has_fallback: bool,
}

pub enum Tried {
    Answered(Box<Answered>),
    /// The tool's own failure, which another seat may not share.
    Failed(String),
}

/// How the tool learns of the calls that this one resumes.
enum Earlier {
    InSession,
    Replayed,
}

const LONG_REPLAY_BYTES: usize = 32 * 1024;

impl Attempt<'_> {
    /// An error is moot's own or the user's, and ends the whole call.
    pub async fn run(&self) -> Result<Tried> {
        self.recorder.attempt(self.seat);
        let PreparedCall {
            request,
            settings,
            conversation,
            ..
        } = &**self.prepared;
        let may_resume = !settings.no_native && request.permission != Permission::Review;
        let session = conversation
            .session_of(&self.seat.tool)
            .filter(|_| may_resume);
        let opening = self.open_stage(session.as_ref());
        let assembling = self.assemble(if session.is_some() {
            Earlier::InSession
        } else {
            Earlier::Replayed
        });
        let (stage, prompt) = match request.permission {
            // A tool that writes from text older than its stage would take back what the user saved in between.
            Permission::Write => (opening.await, assembling.await),
            Permission::Analysis | Permission::Review => join(opening, assembling).await,
        };
        let (stage, mut prompt) = (stage?, prompt?);
        self.warn_if_shell_stays()?;
        if let Some(session) = session {
            if let Some(tried) = self.resume(session, prompt, stage.as_ref()).await? {
                return self.inspect(stage, tried).await;
            }
            prompt = self.assemble(Earlier::Replayed).await?;
        }
        let (tried, _) = self.ask(prompt, stage.as_ref(), None).await?;
        self.inspect(stage, tried).await
    }

    fn tool(&self) -> Result<&Tool> {
        self.prepared.workspace.config.tool(&self.seat.tool)
    }

    async fn open_stage(&self, session: Option<&Session>) -> Result<Option<Stage>> {
        let only_reads = self.prepared.request.permission != Permission::Write;
        if only_reads && matches!(self.tool()?.kind, ToolKind::Endpoint(_)) {
            return Ok(None);
        }
        let prepared = self.prepared.clone();
        let place = session
            .and_then(|session| session.place.lines().next())
            .map(str::to_owned);
        let config = self.config_for_stage()?;
        blocking_until(self.cancel, move || {
            match prepared.request.stage.take().map(Stage::go_on) {
                Some(Ok(stage)) => return Ok(Some(stage)),
                Some(Err(error)) => tracing::debug!("opening a new stage: {error:#}"),
                None => {}
            }
            let options = StageOptions {
                buffers: prepared.stage_buffers(),
                seeds: prepared.request.seeds.clone(),
                head: prepared.request.head.clone(),
                place,
                permission: prepared.request.permission,
                ..StageOptions::default()
            };
            Stage::open(&config, &prepared.workspace.root, &options).map(Some)
        })
        .await
    }

    async fn workbench(&self, stage: Option<&Stage>) -> Result<Option<Arc<Mutex<Workbench>>>> {
        if !matches!(&self.tool()?.kind, ToolKind::Endpoint(it) if it.functions) {
            return Ok(None);
        }
        let (prepared, files) = (self.prepared.clone(), stage.map(Stage::files));
        let bench = blocking_until(self.cancel, move || prepared.workbench(files)).await?;
        Ok(bench.map(|bench| Arc::new(Mutex::new(bench))))
    }

    fn config_for_stage(&self) -> Result<Arc<Config>> {
        let mut config = self.prepared.workspace.config.clone();
        if tool::needs_true_owners(self.tool()?) {
            match config.isolation {
                Isolation::Overlay => self.recorder.warn(
                    r#"in an overlay gemini skips its system settings; set "isolation" to "auto""#,
                ),
                _ => Arc::make_mut(&mut config).isolation = Isolation::Copy,
            }
        }
        Ok(config)
    }

    fn warn_if_shell_stays(&self) -> Result<()> {
        let is_codex = matches!(
            self.tool()?.kind,
            ToolKind::Agent {
                cli: AgentCli::Codex,
                ..
            }
        );
        if is_codex
            && self.prepared.request.permission == Permission::Write
            && !self.prepared.workspace.config.shell
        {
            self.recorder.warn(
                "codex reads files through its shell, so it keeps it in spite of `shell: false`",
            );
        }
        Ok(())
    }

    /// Agents find a session by the folder that it began in.
    fn place(&self, stage: &Stage) -> String {
        format!("{}\n{}", stage.place(), self.folder_in(stage).display())
    }

    fn folder_in(&self, stage: &Stage) -> PathBuf {
        let below_root = self
            .prepared
            .workspace
            .cwd
            .strip_prefix(self.prepared.workspace.root.path());
        stage
            .path()
            .components()
            .chain(below_root.unwrap_or(Path::new("")).components())
            .collect()
    }

    /// `None` if the session began in another place, has gone on without this call, or is lost to the tool.
    async fn resume(
        &self,
        session: Session,
        prompt: Assembled,
        stage: Option<&Stage>,
    ) -> Result<Option<Tried>> {
        let history = self.prepared.workspace.history.clone();
        let is_here = stage.is_some_and(|stage| self.place(stage) == session.place);
        if !is_here
            || !blocking_until(self.cancel, move || history.claim_session(session.call)).await?
        {
            return Ok(None);
        }
        match self.ask(prompt, stage, Some(&session.id)).await? {
            (Tried::Failed(reason), false) => {
                let seat = self.seat;
                self.recorder.warn(&format!(
                    "{seat} could not resume its own session ({reason}), so moot replays it"
                ));
                Ok(None)
            }
            (tried, _) => Ok(Some(tried)),
        }
    }

    /// Also returns whether the tool got as far as opening a session.
    async fn ask(
        &self,
        prompt: Assembled,
        stage: Option<&Stage>,
        session: Option<&str>,
    ) -> Result<(Tried, bool)> {
        let PreparedCall {
            workspace,
            request,
            settings,
            redactor,
            ..
        } = &**self.prepared;
        let (tool, limits) = (self.tool()?, workspace.config.limits);
        let given = prompt.context.given.clone();
        let workbench = self.workbench(stage).await?;
        // The functions take the workspace's own paths, whatever the stage's are.
        let prompt = self.put_on_record(prompt, stage.filter(|_| workbench.is_none()));
        tracing::debug!(
            prompt_bytes = prompt.len(),
            resumes = session.is_some(),
            "asking"
        );
        let cwd = stage.map_or_else(|| workspace.cwd.clone(), |stage| self.folder_in(stage));
        // The stage has the workspace's own folders, and the real ones are not for the tool.
        let mut include_dirs = settings.include_dirs.clone();
        include_dirs.retain(|folder| !folder.starts_with(workspace.root.path()));
        let whole = settings.timeout.or(tool.timeout).unwrap_or(limits.call);
        let invocation = Invocation {
            tool,
            model: self.seat.model.as_deref(),
            permission: request.permission,
            prompt: &prompt,
            step: request.step(),
            stage,
            workbench: workbench.as_ref(),
            limits,
            state: &workspace.config.dirs.state,
            workspace: workspace.root.path(),
            cwd: &cwd,
            include_dirs: &include_dirs,
            schema: request.schema.as_ref(),
            session,
            effort: settings.effort.as_deref(),
            review: request.review.as_ref(),
            shell: workspace.config.shell,
            has_fallback: self.has_fallback,
            bounds: Bounds {
                whole,
                silence: limits.silence,
                output_bytes: limits.output_bytes,
            },
        };
        let top = stage.map_or(workspace.root.path(), Stage::path).join("");
        let mut observer = |progress: ToolOutput<'_>| match progress {
            ToolOutput::Activity(activity) => {
                self.recorder.progress(ToolOutput::Activity(
                    &activity.replace(&*top.to_string_lossy(), ""),
                ));
            }
            ToolOutput::Warning(warning) => self.recorder.warn(&format!("{} {warning}", self.seat)),
            other => self.recorder.progress(other),
        };
        let mut reply = Reply::new(&mut observer);
        let answer = tool::run(&invocation, &mut reply, self.cancel).await;
        self.recorder.end_attempt(reply.usage);
        let has_session = reply.session.is_some();
        let tried = match answer {
            Ok(answer) => Tried::Answered(Box::new(Answered {
                seat: self.seat.clone(),
                answer: self.with_users_paths(redactor.clean(answer).into_owned(), stage),
                cut_off: reply.cut_off,
                given: Given {
                    opened: reply.opened,
                    ..given
                },
                model: reply.model,
                session: reply
                    .session
                    .zip(stage.map(|stage| self.place(stage)))
                    .filter(|_| request.review.is_none()),
                changes: None,
                stage: None,
            })),
            Err(ToolError::Cancelled) => return Err(Cancelled.into()),
            Err(error) => Tried::Failed(self.recorder.reason(&error.into())),
        };
        Ok((tried, has_session))
    }

    /// A path in a mirror means nothing to the reader.
    fn with_users_paths(&self, text: String, stage: Option<&Stage>) -> String {
        let root = &self.prepared.workspace.root;
        let mirror = stage
            .map(Stage::path)
            .filter(|path| *path != root.path())
            .map(Path::to_string_lossy);
        match mirror.filter(|mirror| text.contains(&**mirror)) {
            Some(mirror) => text.replace(&*mirror, &root.to_string()),
            None => text,
        }
    }

    async fn replay(&self) -> Result<String> {
        if self.prepared.request.resume.is_empty() {
            return Ok(String::new());
        }
        for id in &self.prepared.conversation.lost {
            self.recorder.warn(&format!(
                "the earlier call {id} has been pruned, and is missing from the conversation"
            ));
        }
        let prepared = self.prepared.clone();
        let replay = blocking_until(self.cancel, move || {
            prepared.conversation.replay(&prepared.workspace.history)
        })
        .await?;
        if replay.len() > LONG_REPLAY_BYTES {
            self.recorder.warn(&format!(
                "the replayed conversation is {} KB, over 32 KB; a new call with a summary would cost less",
                replay.len().div_ceil(1024)
            ));
        }
        Ok(replay)
    }

    async fn assemble(&self, earlier: Earlier) -> Result<Assembled> {
        let replay = match earlier {
            Earlier::InSession => String::new(),
            Earlier::Replayed => self.replay().await?,
        };
        let (prepared, tool) = (self.prepared.clone(), self.tool()?.clone());
        blocking_until(self.cancel, move || {
            prepared.prompt.assemble(&tool, &replay)
        })
        .await
    }

    /// Returns the text to send.
    fn put_on_record(
        &self,
        Assembled {
            text: prompt,
            context,
        }: Assembled,
        stage: Option<&Stage>,
    ) -> String {
        let directions = stage.and_then(|stage| stage.directions_for(&prompt));
        let prompt = prompt + &directions.unwrap_or_default();
        if self.prepared.request.review.is_none() {
            self.recorder.note(LogKind::Sent, &prompt);
        }
        let mut omissions: Vec<String> =
            context.omissions.iter().map(ToString::to_string).collect();
        omissions.extend(
            (context.further_omissions > 0)
                .then(|| format!("and {} more", context.further_omissions)),
        );
        self.recorder.note(LogKind::Omission, &omissions.join("\n"));
        context
            .warning
            .iter()
            .for_each(|warning| self.recorder.warn(warning));
        prompt
    }

    /// No stage covers a file outside the workspace, and a command can reach it.
    async fn warn_of_changes_outside(&self) -> Result<()> {
        let Some(snapshot) = self.prepared.prompt.snapshot() else {
            return Ok(());
        };
        let changed = blocking_until(self.cancel, move || Ok(snapshot.changed_outside())).await?;
        if !changed.is_empty() {
            self.recorder.warn(&format!(
                "outside the workspace, {} changed during the call. If {} wrote there, moot cannot take that back",
                name_some(changed.iter().map(|it| it.display())),
                self.seat
            ));
        }
        Ok(())
    }

    /// Finds what the tool wrote. An answer takes its stage along, and a failure's is closed.
    async fn inspect(&self, stage: Option<Stage>, mut tried: Tried) -> Result<Tried> {
        let Some(mut stage) = stage else {
            return Ok(tried);
        };
        if self.prepared.request.permission == Permission::Write {
            self.warn_of_changes_outside().await?;
        }
        match (self.prepared.request.permission, &mut tried) {
            (Permission::Write, Tried::Answered(answered)) => {
                let changes;
                (changes, stage) =
                    blocking_until(self.cancel, move || Ok((stage.changes()?, stage))).await?;
                for remark in &changes.remarks {
                    self.recorder.warn(&format!("{} {remark}", self.seat));
                }
                answered.changes = Some(changes);
            }
            (Permission::Write, Tried::Failed(_)) => {}
            (Permission::Analysis | Permission::Review, _) => {
                let dropped;
                (dropped, stage) =
                    blocking_until(self.cancel, move || Ok((stage.dropped_writes(), stage)))
                        .await?;
                match dropped {
                    Ok(None) => {}
                    Ok(Some(dropped)) => self.recorder.warn(&format!("{} {dropped}", self.seat)),
                    Err(error) => self.recorder.warn(&format!(
                        "cannot tell if {} tried to write: {error:#}",
                        self.seat
                    )),
                }
            }
        }
        match &mut tried {
            Tried::Answered(answered) => answered.stage = Some(stage),
            Tried::Failed(_) => dispose(Some(stage)).await,
        }
        Ok(tried)
    }
}
