//! `textDocument/codeAction`. Editors ask at every cursor move, so this touches only memory.

use std::ops::Range;

use tower_lsp_server::gen_lsp_types::{self as lsp, CodeActionKind};

use crate::finding::{Mark, edits_in};
use crate::lsp::action::{command_action, text_edits};
use crate::lsp::editor::{Capabilities, Document, Editor, Settings, as_text};
use crate::lsp::findings::{SOURCE, diagnostic};
use crate::lsp::prompt_file::{self, PromptChecker, is_prompt_file};
use crate::lsp::protocol::ActionArgument;
use crate::lsp::question::QuestionDocuments;
use crate::lsp::run::ActiveRuns;
use crate::lsp::{position, uri};
use crate::model::{RunId, Status};
use crate::text::{Encoding, one_line};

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

pub fn actions(
    editor: &Editor,
    prompt_checker: &PromptChecker,
    questions: &QuestionDocuments,
    runs: &ActiveRuns,
    params: &lsp::CodeActionParams,
) -> Vec<lsp::CodeAction> {
    let uri = &params.text_document.uri.0;
    if let Some(answers) = uri::to_path(uri).and_then(|path| questions.answering_actions(&path)) {
        return answers;
    }
    let (documents, capabilities) = (editor.documents.lock(), editor.client.capabilities());
    let Some(document) = documents.get(uri) else {
        return Vec::new();
    };
    // Neither a prompt file nor a run may light a bulb wherever the cursor rests.
    let is_asked_for = params.context.trigger_kind != Some(lsp::CodeActionTriggerKind::Automatic);

    let mut actions = questions.opening_actions();
    for mark in marks_near(document, params.range, capabilities.encoding) {
        actions.extend(on_finding(capabilities, document, mark));
    }
    if is_prompt_file(&document.path) {
        actions.extend(prompt_file::quick_fixes(
            prompt_checker,
            capabilities,
            document,
            params.range,
        ));
        if is_asked_for || params.range.start.line == 0 {
            actions.push(prompt_file::run_action(document));
        }
    }
    actions.extend(on_code(&editor.settings.lock(), document, params));
    if is_asked_for || !actions.is_empty() {
        actions.extend(runs.titles().iter().map(|(run, title)| cancel(run, title)));
    }
    if let Some(only) = &params.context.only {
        actions.retain(|action| action.kind.as_ref().is_some_and(|kind| only.contains(kind)));
    }
    actions
}

/// For other servers' diagnostics, and for the selection.
fn on_code(
    settings: &Settings,
    document: &Document,
    params: &lsp::CodeActionParams,
) -> Vec<lsp::CodeAction> {
    let mut actions = Vec::new();
    if settings.offers_action("diagnose") {
        let foreign = params
            .context
            .diagnostics
            .iter()
            .filter(|it| it.source.as_deref() != Some(SOURCE));
        actions.extend(
            foreign
                .take(MOST_IN_A_MENU)
                .map(|problem| diagnose(document, problem)),
        );
    }
    if params.range.start != params.range.end {
        let argument = ActionArgument::Selection {
            uri: &document.uri,
            range: params.range,
        };
        let offered = ON_A_SELECTION
            .iter()
            .filter(|(name, ..)| settings.offers_action(name));
        actions.extend(offered.map(|(_, title, command)| {
            command_action(
                &format!("moot: {title}"),
                CodeActionKind::Refactor,
                command,
                &argument,
            )
        }));
    }
    actions
}

fn cancel(run_id: &RunId, title: &str) -> lsp::CodeAction {
    let title = format!("moot: Cancel {title}");
    command_action(
        &title,
        CodeActionKind::Refactor,
        "moot.cancel",
        &ActionArgument::Run { run_id },
    )
}

/// The findings on the lines of `range`, since a cursor is seldom exactly on a quote.
fn marks_near(
    document: &Document,
    range: lsp::Range,
    encoding: Encoding,
) -> impl Iterator<Item = &Mark> {
    let mut lines = range;
    lines.start.character = 0;
    if range.end.character > 0 || range.start == range.end {
        lines.end.character = u32::MAX;
    }
    let lines = position::offsets(&document.rope, lines, encoding);
    let near = document.marks.iter().filter(move |mark| {
        mark.present && mark.range.start < lines.end && lines.start < mark.range.end
    });
    near.filter(|mark| mark.finding.stands())
        .take(MOST_IN_A_MENU)
}

fn on_finding(
    capabilities: Capabilities,
    document: &Document,
    mark: &Mark,
) -> Vec<lsp::CodeAction> {
    let finding = &mark.finding;
    let range = position::range(&document.rope, &mark.range, capabilities.encoding);
    let fix = fix_edits(document, mark).map(|edits| {
        let edits = edits.into_iter().map(|(place, new_text)| lsp::TextEdit {
            range: position::range(&document.rope, &place, capabilities.encoding),
            new_text,
        });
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
            edit: Some(text_edits(capabilities, document, edits.collect())),
            ..Default::default()
        }
    });
    let command = |(title, command): &(&str, &str)| {
        let title = format!("moot: {}", title.replace("{}", &finding.id));
        // Only a plugin can ask for a line of text without opening a file.
        let command = match *command {
            "moot.dismiss" if capabilities.is_current_plugin => "moot.dismissWithReason",
            other => other,
        };
        command_action(
            &title,
            CodeActionKind::QuickFix,
            command,
            &ActionArgument::Finding {
                finding: &finding.key(),
            },
        )
    };
    fix.into_iter()
        .chain(ON_A_FINDING.iter().map(command))
        .collect()
}

/// Only a fix of several edits needs the whole text.
fn fix_edits(document: &Document, mark: &Mark) -> Option<Vec<(Range<usize>, String)>> {
    let (rope, finding) = (&document.rope, &mark.finding);
    finding.fix.as_ref()?;
    let mut lines = 0..rope.len_lines();
    if finding.further_edits.is_empty() {
        // The last line has no line end to go by.
        lines = rope.byte_to_line(mark.range.start).saturating_sub(1)
            ..rope.byte_to_line(mark.range.end) + 1;
    }
    let start = rope.line_to_byte(lines.start);
    let text = rope
        .byte_slice(start..rope.line_to_byte(lines.end))
        .to_string();
    let edits = edits_in(
        finding,
        &text,
        mark.range.start - start..mark.range.end - start,
    )?;
    Some(Vec::from_iter(edits.into_iter().map(|(place, new)| {
        (start + place.start..start + place.end, new)
    })))
}

fn diagnose(document: &Document, problem: &lsp::Diagnostic) -> lsp::CodeAction {
    let message = match &problem.message {
        lsp::Message::String(message) => message,
        lsp::Message::MarkupContent(markup) => &markup.value,
    };
    let (source, first) = (
        problem.source.as_deref().unwrap_or("The editor"),
        problem.range.start.line,
    );
    let line_start = |line| lsp::Position { line, character: 0 };
    let argument = ActionArgument::Problem {
        uri: &document.uri,
        range: lsp::Range {
            start: line_start(first),
            end: line_start(problem.range.end.line.saturating_add(1)),
        },
        task: &format!(
            "{source} reports on line {}: {message}",
            u64::from(first) + 1
        ),
    };
    let title = format!("moot: Diagnose \"{}\"", one_line(message, 50));
    command_action(&title, CodeActionKind::QuickFix, "moot.diagnose", &argument)
}
