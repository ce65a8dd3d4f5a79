//! `moot cli output` and `detail`: what is on record about one call.

use std::io::{self, BufWriter, Write};

use anyhow::{Result, bail};

use super::list::time_taken;
use super::print::{exit_for_cut_off, for_stdout, missing_line_end, print_answer, print_json};
use crate::cli::Exit;
use crate::cli::flags::Format;
use crate::history::{CallRecord, CallStatus, History, LogKind};
use crate::text::figures::{describe_usage, local_time};
use crate::text::plain;

pub fn answer(history: &History, call: &CallRecord) -> Result<Exit> {
    print_answer(
        &history
            .call_text(call.key, LogKind::Answer)?
            .unwrap_or_default(),
    )?;
    require_answer(call)
}

/// Says why a call has no whole answer, if it has none.
pub fn require_answer(call: &CallRecord) -> Result<Exit> {
    let id = &call.id;
    match call.status {
        CallStatus::Done if call.cut_off => Ok(exit_for_cut_off()),
        CallStatus::Done => Ok(Exit::Done),
        CallStatus::Running => bail!("{id} is still running; `moot cli watch {id}` follows it"),
        CallStatus::Failed => bail!("{}", call.error.as_deref().unwrap_or("the call failed")),
        CallStatus::Cancelled => {
            bail!("{id} was cancelled; `moot cli detail {id}` shows how far it got")
        }
        CallStatus::Interrupted => {
            bail!(
                "{id} was interrupted when its process died; `moot cli detail {id}` shows how far it got"
            )
        }
    }
}

pub fn answer_as_json(history: &History, call: &CallRecord) -> Result<Exit> {
    print_json(&as_json(history, call)?)?;
    require_answer(call)
}

/// Of the last attempt. A command's stdout is on record only as its text.
pub fn raw(history: &History, call: &CallRecord) -> Result<Exit> {
    let start = history.last_attempt_position(call.key)?;
    let mut out = BufWriter::new(io::stdout().lock());
    for kind in [LogKind::Raw, LogKind::Text] {
        let mut found = false;
        history.read_call_log(call.key, start, |entry| {
            if entry.kind == kind {
                found = true;
                out.write_all(for_stdout(&entry.text).as_bytes())?;
            }
            Ok(())
        })?;
        if found {
            break;
        }
    }
    out.flush()?;
    Ok(Exit::Done)
}

pub fn detail(history: &History, call: &CallRecord, format: Format) -> Result<Exit> {
    let mut out = BufWriter::new(io::stdout().lock());
    match format {
        Format::Text => {
            write_facts(&mut out, call)?;
            write_log(&mut out, history, call)?;
        }
        Format::Json => {
            let (mut json, mut log) = (as_json(history, call)?, Vec::new());
            history.read_call_log(call.key, 0, |entry| {
                log.extend((entry.kind != LogKind::Raw).then_some(entry));
                Ok(())
            })?;
            json["log"] = serde_json::to_value(log)?;
            print_json(&json)?;
        }
    }
    out.flush()?;
    Ok(Exit::Done)
}

fn as_json(history: &History, call: &CallRecord) -> Result<serde_json::Value> {
    let mut json = serde_json::to_value(call)?;
    json["answer"] = history.call_text(call.key, LogKind::Answer)?.into();
    Ok(json)
}

fn write_facts(out: &mut impl Write, call: &CallRecord) -> io::Result<()> {
    let resumes = call
        .resumes
        .iter()
        .map(|id| id.as_str())
        .collect::<Vec<_>>()
        .join(", ");
    let facts = [
        ("Call", Some(call.id.to_string())),
        (
            "Status",
            Some(format!(
                "{}{}",
                call.status.as_str(),
                if call.cut_off { ", cut off" } else { "" }
            )),
        ),
        ("Tool", Some(call.seat().to_string())),
        ("Mode", Some(call.mode.as_str().to_owned())),
        ("Workspace", Some(call.workspace.clone())),
        (
            "Run",
            call.run
                .as_ref()
                .map(|run| format!("{run}, step {}", call.step)),
        ),
        ("Resumes", Some(resumes).filter(|ids| !ids.is_empty())),
        ("Started", Some(local_time(call.started_at, "%F %T"))),
        ("Time", time_taken(call)),
        ("Used", describe_usage(call.usage)),
        ("Error", call.error.clone()),
    ];
    for (name, value) in facts {
        value
            .map(|value| writeln!(out, "{name:<10}{}", plain(&value)))
            .transpose()?;
    }
    Ok(())
}

fn write_log(out: &mut impl Write, history: &History, call: &CallRecord) -> Result<()> {
    let (mut section, mut line_end) = (None, "");
    history.read_call_log(call.key, 0, |entry| {
        let Some(heading) = heading(entry.kind) else {
            return Ok(());
        };
        let goes_on = section.replace(entry.kind) == Some(entry.kind);
        if !(goes_on && entry.kind == LogKind::Text) {
            write!(out, "{line_end}")?;
        }
        if !goes_on {
            writeln!(out, "\n── {heading} ──")?;
        }
        line_end = missing_line_end(&entry.text);
        Ok(write!(out, "{}", plain(&entry.text))?)
    })?;
    Ok(write!(out, "{line_end}")?)
}

fn heading(kind: LogKind) -> Option<&'static str> {
    Some(match kind {
        LogKind::Prompt => "Prompt",
        LogKind::Attempt => "Attempt",
        LogKind::Sent => "Sent to the tool",
        LogKind::Omission => "Left out of the context",
        LogKind::Text => "Said",
        LogKind::Activity => "Did",
        LogKind::Warning => "Warning",
        LogKind::Stderr => "stderr",
        LogKind::Fallback => "Fallback",
        LogKind::Answer => "Answer",
        LogKind::Raw => return None,
    })
}
