//! What a round comes to, and whether another is worth its calls.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::finding::{find_json, shape};
use crate::planning::markdown::{Readable, listed};
use crate::planning::wording;
use crate::text::count;
use crate::text::markdown::nested;

#[derive(Default, Serialize, Deserialize)]
pub struct Synthesis {
    #[serde(default)]
    agreements: Vec<String>,
    /// `None` if the synthesizer did not say, which is no sign of agreement.
    contentions: Option<Vec<String>>,
    plan: String,
    #[serde(default)]
    pub open_questions: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Agreement {
    Reached,
    Repeating,
    Open { contentions: Option<usize> },
}

impl Synthesis {
    pub fn schema() -> Value {
        shape::object(json!({
            "agreements": shape::texts(12), "contentions": shape::texts(12),
            "plan": shape::text(), "open_questions": shape::texts(8),
        }))
    }

    /// Only people act on a synthesis, so one in prose serves as the plan.
    pub fn read(answer: String) -> Synthesis {
        let typed = |value: &Value| {
            Synthesis::deserialize(value)
                .ok()
                .filter(|read| !read.plan.trim().is_empty())
        };
        let found =
            find_json(&answer, |value| typed(value).is_some()).filter(|found| !found.cut_off);
        let mut synthesis = match found.and_then(|found| typed(&found.value)) {
            Some(synthesis) => synthesis,
            None => Synthesis {
                plan: answer,
                ..Synthesis::default()
            },
        };
        let says_something =
            |point: &String| !matches!(point.to_lowercase().trim_matches([' ', '.']), "" | "none");
        synthesis
            .contentions
            .iter_mut()
            .for_each(|points| points.retain(says_something));
        let mut asked = std::collections::HashSet::new();
        (synthesis.open_questions).retain(|it| says_something(it) && asked.insert(it.clone()));
        synthesis
    }

    pub fn agreement_after(&self, earlier: &[Synthesis]) -> Agreement {
        match &self.contentions {
            Some(points) if points.is_empty() => Agreement::Reached,
            _ if earlier.iter().any(|earlier| self.repeats(earlier)) => Agreement::Repeating,
            points => Agreement::Open {
                contentions: points.as_ref().map(Vec::len),
            },
        }
    }

    /// The same points are in dispute, and none was settled.
    fn repeats(&self, earlier: &Synthesis) -> bool {
        match (&self.contentions, &earlier.contentions) {
            (Some(now), Some(then)) => {
                now.len() >= then.len()
                    && now
                        .iter()
                        .all(|point| then.iter().any(|old| wording::alike(old, point)))
            }
            _ => wording::alike(&self.plan, &earlier.plan),
        }
    }

    pub fn final_plan(&self, answers: &[(String, String)]) -> String {
        let is_open = |question: &&String| {
            let mut answered = answers.iter().filter(|(_, answer)| !answer.is_empty());
            !answered.any(|(asked, _)| asked.eq_ignore_ascii_case(question))
        };
        let contentions = listed("## Still in dispute", self.contentions.iter().flatten());
        let (questions, agreed) = (
            answers_under("## Decided", answers)
                + &listed(
                    "## Open questions",
                    self.open_questions.iter().filter(is_open),
                ),
            listed("## Agreed", &self.agreements),
        );
        format!("{}\n\n{contentions}{questions}{agreed}", nested(&self.plan))
    }
}

/// The questions that have an answer.
pub fn answers_under(heading: &str, answers: &[(String, String)]) -> String {
    let given = answers.iter().filter(|(_, answer)| !answer.is_empty());
    listed(
        heading,
        given.map(|(question, answer)| format!("{question} Answer: {answer}")),
    )
}

impl Readable for Synthesis {
    fn markdown(&self) -> String {
        format!(
            "{}{}#### Consolidated plan\n\n{}\n\n{}",
            listed("#### Agreements", &self.agreements),
            listed("#### Contentions", self.contentions.iter().flatten()),
            nested(&self.plan),
            listed("#### Open questions", &self.open_questions),
        )
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Agreement::Reached => f.write_str("the analyst and the critic agree"),
            Agreement::Repeating => f.write_str("the discussion is repeating itself"),
            Agreement::Open {
                contentions: Some(1),
            } => f.write_str("1 point is in dispute"),
            Agreement::Open {
                contentions: Some(points),
            } => {
                write!(f, "{} are in dispute", count(*points, "point"))
            }
            Agreement::Open { contentions: None } => {
                f.write_str("the synthesis does not say what is in dispute")
            }
        }
    }
}
