//! `textDocument/codeAction`. Editors ask at every cursor move, so this touches only memory.

use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{self as lsp, CodeActionKind};

use super::client::as_text;
use super::diagnostic::{SOURCE, diagnostic};
use super::documents::Document;
use super::session::Session;
use super::{position, prompt_file};
use crate::finding::{Mark, reindented, with_line_ends_of};
use crate::model::Status;
use crate::text::one_line;

/// The name in the `codeActions` setting, the title, and the command.
const ON_A_SELECTION: &[(&str, &str, &str)] = &[
    ("challenge", "Challenge this code", "moot.challenge"),
    ("debate", "Debate this code", "moot.debate"),
    ("analyze", "Analyze this code", "moot.analyzeSelection"),
    ("plan", "Plan a change to this code", "moot.litePlan"),
    ("write", "Edit with an instruction", "moot.write"),
];
/// The title, with `{}` for the finding's id, and the command.
const ON_A_FINDING: &[(&str, &str)] = &[
    ("Fix {} with an agent", "moot.fixFinding"),
    ("Prove {} with a test", "moot.proveFinding"),
    ("Debate {}", "moot.debateFinding"),
    ("Dismiss {}", "moot.dismiss"),
];
/// A large selection holds more findings or errors than a menu can show.
const MOST_IN_A_MENU: usize = 4;

pub fn actions(session: &Session, params: &lsp::CodeActionParams) -> Vec<lsp::CodeAction> {
    let documents = session.documents.lock();
    let Some(document) = documents.get(&params.text_document.uri.0) else { return Vec::new() };
    let mut actions: Vec<_> = marks_near(session, document, params.range)
        .flat_map(|mark| on_finding(session, document, mark))
        .collect();
    actions.extend(prompt_file::fixes(session, document, params.range));
    actions.extend(prompt_file::run_action(document, params));
    let foreign =
        params.context.diagnostics.iter().filter(|diagnostic| diagnostic.source.as_deref() != Some(SOURCE));
    actions.extend(
        foreign
            .filter(|_| is_enabled(session, "diagnose"))
            .take(MOST_IN_A_MENU)
            .map(|problem| diagnose(document, problem)),
    );
    if params.range.start != params.range.end {
        let argument = json!({ "uri": document.uri, "range": params.range });
        let enabled = ON_A_SELECTION.iter().filter(|(name, ..)| is_enabled(session, name));
        actions.extend(enabled.map(|(_, title, command)| {
            command_action(&format!("moot: {title}"), CodeActionKind::Refactor, command, argument.clone())
        }));
    }
    actions.splice(..0, session.sheets.openers());
    // A run must not light a bulb wherever the cursor rests.
    if !actions.is_empty() || params.context.trigger_kind != Some(lsp::CodeActionTriggerKind::Automatic) {
        let cancel = |(id, title): (_, &str)| {
            command_action(
                &format!("moot: Cancel {title}"),
                CodeActionKind::Refactor,
                "moot.cancel",
                json!({ "runId": id }),
            )
        };
        actions.extend(session.runs.lock().iter().map(|(id, run)| cancel((id, &run.title))));
    }
    if let Some(only) = &params.context.only {
        actions.retain(|action| action.kind.as_ref().is_some_and(|kind| only.contains(kind)));
    }
    actions
}

pub fn command_action(title: &str, kind: CodeActionKind, command: &str, argument: Value) -> lsp::CodeAction {
    let title = as_text(title);
    let command = lsp::Command {
        title: title.clone(),
        command: command.to_owned(),
        arguments: Some(vec![argument]),
        tooltip: None,
    };
    lsp::CodeAction { title, kind: Some(kind), command: Some(command), ..Default::default() }
}

pub fn edit_of(
    session: &Session,
    document: &Document,
    range: lsp::Range,
    text: &str,
) -> Option<lsp::WorkspaceEdit> {
    let edits = json!([{ "range": range, "newText": text }]);
    let target = json!({ "uri": document.uri, "version": document.version });
    let edit = match session.abilities().versioned_edits {
        true => json!({ "documentChanges": [{ "textDocument": target, "edits": edits }] }),
        false => json!({ "changes": { &document.uri: edits } }),
    };
    serde_json::from_value(edit).ok()
}

/// The findings on the lines of `range`, since a cursor is seldom exactly on a quote.
fn marks_near<'a>(
    session: &Session,
    document: &'a Document,
    range: lsp::Range,
) -> impl Iterator<Item = &'a Mark> {
    let (mut lines, encoding) = (range, session.abilities().encoding);
    lines.start.character = 0;
    if range.end.character > 0 || range.start == range.end {
        lines.end.character = u32::MAX;
    }
    let lines = position::offsets(&document.rope, lines, encoding);
    let near = document
        .marks
        .iter()
        .filter(move |mark| mark.present && mark.range.start < lines.end && lines.start < mark.range.end);
    near.filter(|mark| mark.finding.stands()).take(MOST_IN_A_MENU)
}

fn on_finding(session: &Session, document: &Document, mark: &Mark) -> Vec<lsp::CodeAction> {
    let finding = &mark.finding;
    let range = position::range(&document.rope, &mark.range, session.abilities().encoding);
    let fix = finding.fix.as_ref().zip(finding.anchor.as_ref()).map(|(fix, anchor)| {
        let line = |number| document.rope.line(number).to_string();
        let own = document.rope.byte_to_line(mark.range.start);
        // The last line has no line end to go by.
        let ended = own.min(document.rope.len_lines().saturating_sub(2));
        let text = with_line_ends_of(&reindented(fix, anchor, &line(own)), &line(ended));
        lsp::CodeAction {
            title: as_text(&format!(
                "moot: Apply the fix for {}: {}",
                finding.id,
                one_line(&finding.title, 60)
            )),
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![diagnostic(finding, range)]),
            // Editors apply a preferred fix on one key, without showing it.
            is_preferred: Some(finding.status() <= Status::Confirmed),
            edit: edit_of(session, document, range, &text),
            ..Default::default()
        }
    });
    let command = |(title, command): &(&str, &str)| {
        let title = format!("moot: {}", title.replace("{}", &finding.id));
        command_action(&title, CodeActionKind::QuickFix, command, json!({ "finding": finding.key() }))
    };
    fix.into_iter().chain(ON_A_FINDING.iter().map(command)).collect()
}

fn diagnose(document: &Document, problem: &lsp::Diagnostic) -> lsp::CodeAction {
    let message = match &problem.message {
        lsp::Message::String(message) => message,
        lsp::Message::MarkupContent(markup) => &markup.value,
    };
    let (source, first) = (problem.source.as_deref().unwrap_or("The editor"), problem.range.start.line);
    let lines = json!({ "start": { "line": first, "character": 0 }, "end": { "line": problem.range.end.line.saturating_add(1), "character": 0 } });
    let argument = json!({ "uri": document.uri, "range": lines, "task": format!("{source} reports on line {}: {message}", u64::from(first) + 1) });
    command_action(
        &format!("moot: Diagnose \"{}\"", one_line(message, 50)),
        CodeActionKind::QuickFix,
        "moot.diagnose",
        argument,
    )
}

fn is_enabled(session: &Session, name: &str) -> bool {
    if let Some(listed) =
        session.settings.lock().as_ref().and_then(|settings| settings["codeActions"].as_array())
    {
        return listed.iter().any(|listed| listed == name);
    }
    session.board.code_actions.lock().as_ref().is_none_or(|listed| listed.iter().any(|listed| listed == name))
}
