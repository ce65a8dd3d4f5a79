//! Puts a question to the user, in the best of three ways that the editor turns out to have.

use anyhow::{Context, Result};
use tower_lsp_server::gen_lsp_types as lsp;

use super::document::QuestionDocuments;
use super::wording::option_title;
use crate::lsp::editor::{Client, Editor, Refusal, Reply, as_text};
use crate::lsp::protocol::{AskKind, AskOption, AskParams, AskRequest};
use crate::model::{Cancelled, RunId};
use crate::run::{Answer, Choice, Kind, Question};

const REQUEST_CANCELLED: i64 = -32800;

pub async fn ask(
    editor: &Editor,
    documents: &QuestionDocuments,
    run: &RunId,
    question: &Question,
) -> Result<Answer> {
    let client = &editor.client;
    if client.capabilities().extended
        && let Some(answer) = ask_plugin(client, run, question).await?
    {
        return Ok(answer);
    }
    if question.kind == Kind::One
        && let Some(answer) = ask_by_message(client, question).await?
    {
        return Ok(answer);
    }
    documents.ask(editor, run, question).await
}

/// The editor keeps the text under `name`, and has sent it among its settings by the time that it answers.
pub async fn ask_for_secret(
    client: &Client,
    run: &RunId,
    name: &str,
    question: &str,
) -> Result<()> {
    let params = AskParams {
        run_id: run.clone(),
        header: "Key".to_owned(),
        question: question.to_owned(),
        kind: AskKind::Text,
        options: Vec::new(),
        secret: Some(name.to_owned()),
    };
    unless_dismissed(client.request::<AskRequest>(params).await)??;
    Ok(())
}

/// `None` if the editor cannot ask this way.
async fn ask_plugin(client: &Client, run: &RunId, question: &Question) -> Result<Option<Answer>> {
    let option = |choice: &Choice| AskOption {
        id: choice.id.clone(),
        label: choice.label.clone(),
        description: choice.description.clone(),
        picked: choice.picked,
    };
    let params = AskParams {
        run_id: run.clone(),
        header: question.header.clone(),
        question: question.question.clone(),
        kind: match question.kind {
            Kind::One => AskKind::One,
            Kind::Many => AskKind::Many,
            Kind::Text => AskKind::Text,
        },
        options: question.options.iter().map(option).collect(),
        secret: None,
    };
    let Ok(result) = unless_dismissed(client.request::<AskRequest>(params).await)? else {
        return Ok(None);
    };
    let answer = result.and_then(|result| match question.kind {
        Kind::Text => result.text.map(Answer::Text),
        Kind::One | Kind::Many => result.ids.map(Answer::Ids),
    });
    answer
        .context("the editor's answer has neither `ids` nor `text`")
        .map(Some)
}

/// `None` if the editor cannot ask this way.
async fn ask_by_message(client: &Client, question: &Question) -> Result<Option<Answer>> {
    let action = |option| lsp::MessageActionItem {
        title: option_title(option),
        ..Default::default()
    };
    let reply = client.request::<lsp::ShowMessageRequest>(lsp::ShowMessageRequestParams {
        kind: lsp::MessageType::Info,
        message: as_text(&format!("moot: {}", question.question)),
        actions: Some(question.options.iter().map(action).collect()),
    });
    let Ok(action) = unless_dismissed(reply.await)? else {
        return Ok(None);
    };
    let chosen = action.and_then(|action| {
        question
            .options
            .iter()
            .find(|it| option_title(it) == action.title)
    });
    Ok(Some(Answer::Ids(
        chosen.map(|option| option.id.clone()).into_iter().collect(),
    )))
}

/// Null is how an editor says that the user closed the question.
fn unless_dismissed<T>(reply: Reply<Option<T>>) -> Result<Reply<T>, Cancelled> {
    match reply {
        Ok(Some(None))
        | Err(Refusal {
            code: REQUEST_CANCELLED,
            ..
        }) => Err(Cancelled),
        reply => Ok(reply.map(Option::flatten)),
    }
}
