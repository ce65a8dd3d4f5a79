//! Turns the flags of `moot cli` into a request.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::arguments::CallFlags;
use crate::call::{CallRequest, ReviewTarget, ReviewedChange, Workspace};
use crate::cli::terminal::warn;
use crate::context::PromptFile;
use crate::model::{CallId, Permission, Seat};
use crate::run::RunOptions;
use crate::text::{decode_keeping_line_ends, with_line_feeds};
use crate::usage;
use crate::workflow::request_from;

pub fn from_flags(flags: &CallFlags, workspace: &Workspace) -> Result<CallRequest> {
    check_mode(flags)?;
    let seat = seat(flags)?;
    // Both before waiting for a prompt on stdin.
    let resume = resumed(flags, workspace)?;
    if flags.tool.is_some() {
        workspace.resolve(&seat, flags.mode)?;
    }
    let review = review_target(flags);
    let prompt = if review.is_some() {
        String::new()
    } else {
        prompt(flags, workspace.config.limits.prompt_bytes)?
    };
    let fields = PromptFile::parse(&prompt);
    if let Some(hint) = fields.mode().filter(|&hint| hint != flags.mode) {
        let (hint, mode) = (hint.as_str(), flags.mode.as_str());
        warn(&format!(
            "the prompt says `MODE: {hint}`, but this call runs in {mode} mode; only `--mode {hint}` changes that"
        ));
    }
    let written = request_from(workspace, &fields);
    Ok(CallRequest {
        seat: Some(seat),
        permission: flags.mode,
        rule: flags.rule.clone().or(written.rule),
        resume,
        id: flags.id.clone().map(CallId),
        review,
        ..written
    })
}

pub fn options(flags: &CallFlags, workspace: &Workspace) -> RunOptions {
    RunOptions {
        open_folders: Vec::new(),
        lent_dirs: Vec::new(),
        folder: workspace.cwd.clone(),
        yes: true,
        timeout: flags.timeout,
        no_fallback: flags.no_fallback,
        include_dirs: list(&flags.include_dirs).map(PathBuf::from).collect(),
        effort: flags.effort.clone(),
        no_native: flags.no_native,
    }
}

fn check_mode(flags: &CallFlags) -> Result<()> {
    let needs = [
        ("--uncommitted", flags.uncommitted, Permission::Review),
        ("--base", flags.base.is_some(), Permission::Review),
        ("--commit", flags.commit.is_some(), Permission::Review),
        ("--title", flags.title.is_some(), Permission::Review),
        ("--diff", flags.diff, Permission::Write),
    ];
    if let Some((flag, _, mode)) = needs
        .iter()
        .find(|&&(_, is_given, mode)| is_given && mode != flags.mode)
    {
        return Err(usage!("`{flag}` needs `--mode {}`", mode.as_str()));
    }
    if flags.mode == Permission::Review && flags.resume.is_some() {
        return Err(usage!(
            "a review starts afresh; use `--resume` with `--mode analysis` or `--mode write`"
        ));
    }
    if flags.rule.is_some() && review_target(flags).is_some() {
        return Err(usage!(
            "a review takes `--rule` only together with a prompt"
        ));
    }
    Ok(())
}

/// A seat with no tool stands for the default one.
fn seat(flags: &CallFlags) -> Result<Seat> {
    let seat = Seat::from(flags.tool.as_deref().unwrap_or_default());
    match (
        &seat.model,
        flags.model.clone().filter(|model| !model.is_empty()),
    ) {
        (Some(_), Some(_)) => Err(usage!(
            "`--tool {seat}` names a model already; leave out `--model`"
        )),
        (_, model) => Ok(Seat {
            model: model.or(seat.model),
            ..seat
        }),
    }
}

fn review_target(flags: &CallFlags) -> Option<ReviewTarget> {
    let has_prompt = flags.prompt.is_some() || flags.text.is_some() || flags.file.is_some();
    let named = flags
        .base
        .clone()
        .map(ReviewedChange::Base)
        .or(flags.commit.clone().map(ReviewedChange::Commit));
    let target = ReviewTarget {
        change: named.unwrap_or(ReviewedChange::Uncommitted),
        title: flags.title.clone(),
    };
    (flags.mode == Permission::Review && !has_prompt).then_some(target)
}

fn resumed(flags: &CallFlags, workspace: &Workspace) -> Result<Vec<CallId>> {
    match flags.resume.as_deref() {
        None => Ok(Vec::new()),
        Some([]) => match workspace.history.last_answered_call(&workspace.root)? {
            Some(call) => Ok(vec![call.id]),
            None => Err(usage!(
                "there is no call to resume in {}; `moot cli show` lists all calls",
                workspace.root
            )),
        },
        // An unset shell variable must not quietly start a new conversation.
        Some(ids) if list(ids).next().is_none() => Err(usage!("`--resume` was given an empty id")),
        Some(ids) if list(ids).any(|id| id.contains(' ')) => Err(usage!(
            "the word after `--resume` is a call's id; give the prompt with `-p PROMPT`"
        )),
        Some(ids) => list(ids)
            .map(|id| Ok(workspace.history.call(&CallId(id.to_owned()))?.id))
            .collect(),
    }
}

fn list(items: &[String]) -> impl Iterator<Item = &str> {
    items
        .iter()
        .map(|item| item.trim())
        .filter(|item| !item.is_empty())
}

fn prompt(flags: &CallFlags, limit: u64) -> Result<String> {
    let prompt = match (flags.prompt.as_ref().or(flags.text.as_ref()), &flags.file) {
        (Some(text), _) if text != "-" => text.clone(),
        (_, Some(path)) if path != Path::new("-") => File::open(path)
            .and_then(|file| read(file, limit))
            .map_err(|error| usage!("cannot read the prompt from {}: {error}", path.display()))?,
        (None, None) if io::stdin().is_terminal() => String::new(),
        _ => read(io::stdin(), limit)
            .map_err(|error| usage!("cannot read the prompt from stdin: {error}"))?,
    };
    if prompt.trim().is_empty() {
        return Err(usage!(
            "there is no prompt; give one with `-p PROMPT`, with `-f FILE`, or on stdin"
        ));
    }
    Ok(prompt)
}

/// Stops at the limit, since the source may have no end. UTF-8 keeps its line ends: it may hold a diff.
fn read(source: impl Read, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    if source
        .take(limit.saturating_add(1))
        .read_to_end(&mut bytes)? as u64
        > limit
    {
        let advice = "shorten it, or raise `limits.promptBytes`";
        return Err(io::Error::other(format!(
            "it is over the limit of {limit} bytes; {advice}"
        )));
    }
    Ok(match decode_keeping_line_ends(&bytes) {
        Cow::Borrowed(utf8) => utf8.to_owned(),
        Cow::Owned(converted) => with_line_feeds(&converted),
    })
}
