//! A question as a host shows it: single choice, multiple choice or free text.

use serde::{Deserialize, Serialize};

use crate::config::Tool;

#[derive(Debug, Clone, Serialize)]
pub struct Question {
    /// A word or two, such as "Tools".
    pub header: String,
    pub question: String,
    pub kind: Kind,
    /// For a single choice, the recommended answer is first.
    pub options: Vec<Choice>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    One,
    Many,
    Text,
}

#[derive(Debug, Clone, Serialize)]
pub struct Choice {
    pub id: String,
    pub label: String,
    pub description: String,
    pub picked: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Ids(Vec<String>),
    Text(String),
}

impl Choice {
    pub fn new(
        id: impl Into<String>,
        label: impl Into<String>,
        description: impl Into<String>,
    ) -> Choice {
        Choice {
            id: id.into(),
            label: label.into(),
            description: description.into(),
            picked: false,
        }
    }

    pub fn of_tool(tool: &Tool) -> Choice {
        let facts = [
            tool.primary_model.clone().unwrap_or_default(),
            tool.tags.join(", "),
        ];
        let facts: Vec<_> = facts.into_iter().filter(|fact| !fact.is_empty()).collect();
        Choice::new(&tool.name, &tool.name, facts.join(" · "))
    }

    pub fn picked(self, picked: bool) -> Choice {
        Choice { picked, ..self }
    }
}

impl Question {
    pub(super) const TASK: &str = "Task";

    pub fn is_for_the_task(&self) -> bool {
        self.header == Question::TASK
    }

    pub(super) fn new(kind: Kind, header: &str, question: String) -> Question {
        Question {
            header: header.to_owned(),
            question,
            kind,
            options: Vec::new(),
        }
    }

    pub(super) fn recommended(&self) -> Answer {
        let ids = |wanted: &dyn Fn(usize, &Choice) -> bool| {
            let options = self
                .options
                .iter()
                .enumerate()
                .filter(|(index, option)| wanted(*index, option));
            Answer::Ids(options.map(|(_, option)| option.id.clone()).collect())
        };
        match self.kind {
            Kind::One => ids(&|index, _| index == 0),
            Kind::Many => ids(&|_, option| option.picked),
            Kind::Text => Answer::Text(String::new()),
        }
    }

    pub(super) fn admits(&self, answer: &Answer) -> bool {
        let known = |ids: &[String]| {
            ids.iter()
                .all(|id| self.options.iter().any(|option| option.id == *id))
        };
        match (self.kind, answer) {
            (Kind::One, Answer::Ids(ids)) => ids.len() == 1 && known(ids),
            (Kind::Many, Answer::Ids(ids)) => known(ids),
            (kind, answer) => kind == Kind::Text && matches!(answer, Answer::Text(_)),
        }
    }
}
