//! The way of asking that every editor has: a small document, answered by its code actions.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tower_lsp_server::gen_lsp_types as lsp;

use super::client::Level;
use super::code_action::command_action;
use super::session::Session;
use super::show::{Purpose, show_file};
use super::{ask, uri};
use crate::config::{Dirs, create_private_dir};
use crate::model::{Cancelled, RunId, real_path};
use crate::text::markdown::inert;
use crate::workflow::{Answer, Kind, Question};

#[derive(Default)]
pub struct Sheets {
    /// By their document's real path.
    open: Mutex<HashMap<PathBuf, Sheet>>,
    /// The user has typed since their last command, so a document that took the focus would get their next keys.
    pub user_is_editing: AtomicBool,
}

struct Sheet {
    question: Question,
    answer: oneshot::Sender<Option<Answer>>,
}

const RULE: &str = "--- Type your answer below this line ---";

impl Sheets {
    pub async fn ask(&self, session: &Session, run: &RunId, question: &Question) -> Result<Answer> {
        let folder = Dirs::find()?.state.join("questions");
        create_private_dir(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        // A new name each time, because an editor does not reload a file that it has open.
        let file = tempfile::Builder::new()
            .prefix(&format!("{run}-"))
            .suffix(".md")
            .rand_bytes(4)
            .tempfile_in(&folder)?
            .into_temp_path();
        std::fs::write(&file, text(question))?;
        let path = real_path(&file);
        let (answer, answered) = oneshot::channel();
        self.open.lock().retain(|_, sheet| !sheet.answer.is_closed());
        self.open.lock().insert(path.clone(), Sheet { question: question.clone(), answer });
        if self.user_is_editing.load(Ordering::Relaxed) {
            let message =
                format!("A question is waiting ({}). Open it by a code action in any file", question.header);
            session.client.show_message(Level::Info, &message);
        } else {
            show_file(session, Some(run), "A question", &path, Purpose::Edit).await;
        }
        answered.await.ok().flatten().ok_or(Cancelled.into())
    }

    /// For other documents: an action that opens each waiting question.
    pub fn openers(&self) -> Vec<lsp::CodeAction> {
        let opener = |(path, sheet): (&PathBuf, &Sheet)| {
            let title = format!("moot: Answer the question ({})", sheet.question.header);
            let argument = json!({ "uri": uri::from_path(path), "open": true });
            command_action(&title, lsp::CodeActionKind::QuickFix, "moot.answer", argument)
        };
        self.open.lock().iter().filter(|(_, sheet)| !sheet.answer.is_closed()).map(opener).collect()
    }

    /// `None` if `path` is no open question.
    pub fn actions(&self, path: &Path) -> Option<Vec<lsp::CodeAction>> {
        let sheets = self.open.lock();
        let question = &sheets.get(path).filter(|sheet| !sheet.answer.is_closed())?.question;
        let action = |title: &str, mut argument: Value| {
            argument["uri"] = uri::from_path(path).into();
            command_action(title, lsp::CodeActionKind::QuickFix, "moot.answer", argument)
        };
        let (send, lead) = match question.kind {
            Kind::One => (None, ""),
            Kind::Many => (Some("Send the ticked options"), "Only "),
            Kind::Text => (Some("Send the answer"), ""),
        };
        let options = question
            .options
            .iter()
            .map(|option| action(&format!("{lead}{}", ask::title(option)), json!({ "ids": [option.id] })));
        let cancel = action("Cancel the run", json!({ "cancel": true }));
        Some(send.map(|title| action(title, json!({}))).into_iter().chain(options).chain([cancel]).collect())
    }

    /// `moot.answer`. An answer to a question that has been withdrawn is ignored.
    pub fn answer(&self, session: &Arc<Session>, argument: &Value) -> Result<()> {
        let path = argument["uri"]
            .as_str()
            .and_then(uri::to_path)
            .context("moot.answer needs the question's `uri`")?;
        if argument["open"] == true {
            let session = session.clone();
            tokio::spawn(async move { show_file(&session, None, "A question", &path, Purpose::Edit).await });
            return Ok(());
        }
        let Some(Sheet { question, answer }) = self.open.lock().remove(&path) else { return Ok(()) };
        let open = session.documents.lock().at(&path).map(|document| document.rope.to_string());
        let typed = open.or_else(|| crate::text::read_text(&path).ok()).unwrap_or_default();
        _ = answer.send(match serde_json::from_value(argument["ids"].clone()) {
            _ if argument["cancel"] == true => None,
            Ok(ids) => Some(Answer::Ids(ids)),
            Err(_) => Some(read(&question, &typed)),
        });
        Ok(())
    }
}

fn text(question: &Question) -> String {
    let row = |(index, option): (usize, &crate::workflow::Choice)| match question.kind {
        Kind::Many => {
            format!("- [{}] {}. {}\n", if option.picked { 'x' } else { ' ' }, index + 1, ask::title(option))
        }
        Kind::One | Kind::Text => format!("- {}\n", ask::title(option)),
    };
    let options: String = question.options.iter().enumerate().map(row).collect();
    let how = match question.kind {
        Kind::One => format!("{options}\nAnswer with a code action in this file.\n"),
        Kind::Many => {
            format!("{options}\nPut an x in the boxes you want, then send them with a code action.\n")
        }
        Kind::Text => format!("Send your answer with a code action. There is no need to save.\n\n{RULE}\n\n"),
    };
    inert(&format!("# moot: {}\n\n{}\n\n{how}", question.header, question.question))
}

fn read(question: &Question, typed: &str) -> Answer {
    if question.kind == Kind::Text {
        return Answer::Text(typed.split_once(RULE).map_or(typed, |(_, answer)| answer).trim().to_owned());
    }
    let ticked = |line: &str| {
        let (tick, rest) = line.trim().strip_prefix("- [")?.split_once(']')?;
        let number: usize = rest.split_once('.')?.0.trim().parse().ok()?;
        question
            .options
            .get(number.checked_sub(1)?)
            .filter(|_| !tick.trim().is_empty())
            .map(|option| option.id.clone())
    };
    Answer::Ids(typed.lines().filter_map(ticked).collect())
}
