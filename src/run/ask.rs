//! Puts questions to the user, one at a time.

use anyhow::{Context, Result};

use super::format1::Name;
use super::host::Host;
use super::question::{Answer, Question};
use super::state::Run;
use super::typed::{FreeText, TypedQuestion};
use crate::context::Pattern;
use crate::model::{Cancelled, UsageError};
use crate::process::blocking;
use crate::text::one_line;
use crate::usage;

impl Run {
    /// Asks, or under `yes` takes the recommended answer. A resumed run gets the answer that it had
    /// for the step `name`.
    pub async fn ask<Q: TypedQuestion>(&self, name: &str, typed: Q) -> Result<Q::Value> {
        let answer = self
            .recall_or(
                name,
                typed.question(),
                self.answer_or_recommended(typed.question()),
            )
            .await?;
        read(typed, answer)
    }

    async fn recall_or(
        &self,
        name: &str,
        question: &Question,
        ask: impl Future<Output = Result<Answer>>,
    ) -> Result<Answer> {
        let entry = self.journal.entry(
            self.next_id(name),
            Name::Question {
                header: &question.header,
            },
        );
        if let Some(answer) = self
            .journal
            .recall(&entry)
            .filter(|answer| question.admits(answer))
        {
            return Ok(answer);
        }
        let answer = ask.await?;
        self.journal
            .record_answer(&entry, &answer)
            .await
            .map(|()| answer)
    }

    /// Like [`Run::ask`], but a resumed run asks again: for consent, and for what depends on the moment.
    pub async fn ask_afresh<Q: TypedQuestion>(&self, typed: Q) -> Result<Q::Value> {
        let answer = self.answer_or_recommended(typed.question()).await?;
        read(typed, answer)
    }

    /// For the questions that `yes` does not cover. Check [`Host::can_ask`] first to avoid an error.
    pub async fn ask_despite_yes<Q: TypedQuestion>(&self, typed: Q) -> Result<Q::Value> {
        let answer = self.answer(typed.question()).await?;
        read(typed, answer)
    }

    /// The task that was given, or else the user's answer to `question`.
    pub async fn task(&self, given: Option<&str>, question: &str) -> Result<String> {
        let task = match given.map(str::trim).filter(|task| !task.is_empty()) {
            Some(task) => task.to_owned(),
            None => {
                let typed = FreeText::new(Question::TASK, question);
                let ask = async {
                    anyhow::ensure!(
                        self.is_attended(),
                        UsageError(format!("no task was given. {question}"))
                    );
                    self.answer(typed.question()).await
                };
                let answer = self.recall_or("task", typed.question(), ask).await?;
                let task = read(typed, answer)?;
                self.admit(Vec::from_iter(Pattern::in_text(&task))).await?;
                task
            }
        };
        if task.is_empty() {
            return Err(Cancelled.into());
        }
        *self.stated_task.lock() = Some(task.clone());
        let mut title = self.title.lock();
        if title.subject.is_none() {
            title.subject = Some(one_line(&task, 72));
            self.host.show_title(&title.to_string());
        }
        Ok(task)
    }

    /// What [`Run::task`] has returned.
    pub fn stated_task(&self) -> Option<String> {
        self.stated_task.lock().clone()
    }

    /// Does for the patterns of a typed task what a face does for those of a request.
    async fn admit(&self, patterns: Vec<Pattern>) -> Result<()> {
        let options = self.options.clone();
        options.warning_about(&patterns).inspect(|it| self.warn(it));
        let named = blocking(move || Ok(options.folders_named_by(&patterns))).await?;
        self.lent_dirs.lock().extend(named);
        Ok(())
    }

    /// If an answer ended the run, a resume must ask again and not end the same way.
    pub async fn forget_last_answer(&self) -> Result<()> {
        self.journal.forget_last_answer().await
    }

    async fn answer_or_recommended(&self, question: &Question) -> Result<Answer> {
        if !self.yes() {
            return self.answer(question).await;
        }
        tracing::debug!(header = question.header, "took the recommended answer");
        Ok(question.recommended())
    }

    async fn answer(&self, question: &Question) -> Result<Answer> {
        let turn = async {
            let _turn = self.asking.lock().await;
            put(&*self.host, question).await
        };
        self.cancel
            .run_until_cancelled(turn)
            .await
            .unwrap_or(Err(Cancelled.into()))
    }
}

/// For what must be asked before there is a run.
pub async fn ask_host<Q: TypedQuestion>(host: &dyn Host, typed: Q) -> Result<Q::Value> {
    let answer = put(host, typed.question()).await?;
    read(typed, answer)
}

async fn put(host: &dyn Host, question: &Question) -> Result<Answer> {
    let text = &question.question;
    if !host.can_ask() {
        return Err(usage!(
            "there is no terminal to ask \"{text}\"; pass --yes to take the recommended answers"
        ));
    }
    tracing::debug!(header = question.header, "asking the user");
    let answer = host.ask(question).await?;
    anyhow::ensure!(
        question.admits(&answer),
        "the editor's answer to \"{text}\" was not one of the choices"
    );
    Ok(answer)
}

fn read<Q: TypedQuestion>(typed: Q, answer: Answer) -> Result<Q::Value> {
    let text = typed.question().question.clone();
    typed
        .read(answer)
        .with_context(|| format!("there was nothing to choose for \"{text}\""))
}
