//! `moot discuss`: an analyst, a critic and a synthesizer work out a plan in rounds.

mod log;
mod session;
mod synthesis;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::log::Log;
use self::session::Setting;
use self::synthesis::{Agreement, Synthesis, answers_under};
use super::brief::{Brief, Instructions};
use super::markdown::{Readable, listed};
use super::planned::Planned;
use super::reply::Replied;
use crate::call::{CallContext, CallRequest};
use crate::model::{CallId, Permission, Seat};
use crate::process::blocking;
use crate::run::{FreeText, PickOne, Report, Run};
use crate::task::{Assignment, Rounds, seats};
use crate::text::markdown::nested;
use crate::text::{count, one_line};
use crate::usage;

const ROLES: [(&str, &str); 3] = [
    ("analyst", "gemini"),
    ("critic", "codex"),
    ("synthesizer", "claude"),
];

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Discuss {
    /// Its task is the topic, or the id of a task. Its tools take the roles in order.
    pub assignment: Assignment,
    /// A task of the active `.workflow` session.
    pub task_id: Option<String>,
    /// Hold at most so many, without asking.
    pub rounds: Option<Rounds>,
}

enum Next {
    Continue,
    Steer,
    Conclude,
}

struct Discussion<'a> {
    run: &'a Run,
    brief: Brief,
    /// The task file that the discussion is about, as Markdown.
    background: String,
    /// As in [`ROLES`].
    seats: [Seat; 3],
    log: Log,
    /// The critic's last call, which its next one resumes.
    critic_call: Option<CallId>,
    steering: Vec<String>,
    /// Each open question that was put to the user, with their answer, which may be empty.
    answers: Vec<(String, String)>,
    syntheses: Vec<Synthesis>,
}

pub async fn discuss(
    run: &Run,
    Discuss {
        assignment,
        task_id,
        rounds,
    }: &Discuss,
) -> Result<Planned> {
    let seats = cast(run, &assignment.tools)?;
    let setting = run
        .once(
            "setting",
            Setting::find(run, assignment.task.as_deref(), task_id.as_deref()),
        )
        .await?;
    let brief = Brief::new(run, assignment, setting.topic.clone()).await?;
    let (begun_in, title) = (setting.clone(), brief.title());
    let log = run
        .once("log", blocking(move || Log::begin(&begun_in, &title)))
        .await?;
    let mut discussion = Discussion {
        run,
        brief,
        background: setting.background(),
        seats,
        log,
        critic_call: None,
        steering: Vec::new(),
        answers: Vec::new(),
        syntheses: Vec::new(),
    };
    let mut round = 1;
    let (synthesis, agreement) = loop {
        let synthesis = run.within("round", discussion.play_round(round)).await?;
        let agreement = synthesis.agreement_after(&discussion.syntheses);
        if !discussion
            .goes_on(round, &synthesis, agreement, rounds.map(Rounds::get))
            .await?
        {
            break (synthesis, agreement);
        }
        discussion.syntheses.push(synthesis);
        round += 1;
    };
    let ending = format!(
        "Concluded after {}: {agreement}.",
        count(round as usize, "round")
    );
    let plan = format!(
        "# Plan: {}\n\n{}",
        discussion.brief.title(),
        synthesis.final_plan(&discussion.answers)
    );
    let report = Some(Report::new(discussion.brief.title(), &plan));
    let conclude = move || {
        Ok(format!(
            "{ending} The plan is in {}",
            discussion.log.conclude(&ending, &plan)?
        ))
    };
    Ok(Planned {
        message: blocking(conclude).await?,
        report,
    })
}

impl Discussion<'_> {
    async fn play_round(&mut self, round: u32) -> Result<Synthesis> {
        let (run, [analyst, critic, synthesizer]) = (self.run, self.seats.clone());
        let labels = ["Draft", "Critique", "Synthesize"].map(|act| format!("{act}, round {round}"));
        for (label, seat) in labels.iter().zip(&self.seats) {
            run.expect(label, seat);
        }
        self.log.add(format!("## Round {round}")).await?;
        let steering = answers_under(
            "## The developer's answers, which settle these questions",
            &self.answers,
        ) + &listed("## The developer's steering, newest last", &self.steering);
        let last = self
            .syntheses
            .last()
            .map(|last| format!("## The last synthesis\n\n{}", last.markdown()));
        let known = format!("{}{}{steering}", self.background, last.unwrap_or_default());

        let request = self.request(
            &analyst,
            "draft",
            include_str!("../prompts/draft.md"),
            known.clone(),
        );
        let request = CallRequest {
            rule: self.brief.rule.clone(),
            ..request
        };
        let draft = speak(run, &labels[0], request, Prose).await?;
        self.log.add_turn("Analyst", &draft).await?;
        let draft = format!(
            "## The analyst's draft, round {round}\n\n{}\n\n",
            draft.value.markdown()
        );

        let input = if round == 1 {
            format!("{known}{draft}")
        } else {
            format!("{steering}{draft}")
        };
        let mut request = self.request(
            &critic,
            "critique",
            include_str!("../prompts/critique.md"),
            input,
        );
        request.resume.extend(self.critic_call.clone());
        let critique = speak(run, &labels[1], request, Prose).await?;
        self.log.add_turn("Critic", &critique).await?;
        self.critic_call = Some(critique.call);

        let input = format!(
            "{known}{draft}## The critique\n\n{}",
            critique.value.markdown()
        );
        let mut request = self.request(
            &synthesizer,
            "synthesize",
            include_str!("../prompts/synthesize.md"),
            input,
        );
        (request.schema, request.context) = (Some(Synthesis::schema()), CallContext::Nothing);
        let synthesis = speak(run, &labels[2], request, Synthesis::read).await?;
        self.log.add_turn("Synthesizer", &synthesis).await?;
        run.drop_expected();
        Ok(synthesis.value)
    }

    async fn goes_on(
        &mut self,
        round: u32,
        last: &Synthesis,
        agreement: Agreement,
        cap: Option<u32>,
    ) -> Result<bool> {
        let is_open = matches!(agreement, Agreement::Open { .. });
        let asks = cap.is_none() && !self.run.yes() && round < Rounds::MOST;
        let has_answered = asks && self.put_open_questions(round, last).await?;
        let ask = async {
            if !asks {
                let most = cap.unwrap_or(Rounds::USUAL_IN_PLANNING);
                return Ok((is_open && round < most).then(String::new));
            }
            let question = PickOne::new(
                "Discussion",
                format!("After round {round}, {agreement}. Go on?"),
            )
            .option(
                Next::Continue,
                "continue",
                "Continue",
                "Another round, of three calls",
            )
            .option(
                Next::Steer,
                "steer",
                "Steer",
                "Another round, in a direction that you give",
            )
            .option(
                Next::Conclude,
                "conclude",
                "Conclude",
                "Save this as the final plan",
            )
            .recommending(|next| !is_open && !has_answered && matches!(next, Next::Conclude));
            Ok(match self.run.ask_afresh(question).await? {
                Next::Continue => Some(String::new()),
                Next::Steer => {
                    let question =
                        FreeText::new("Steering", "What should the next round attend to?");
                    Some(self.run.ask_afresh(question).await?)
                }
                Next::Conclude => None,
            })
        };
        let Some(steering) = self.run.once("steering", ask).await? else {
            return Ok(false);
        };
        if !steering.is_empty() {
            self.log
                .add(format!("### Steering\n\n{}", nested(&steering)))
                .await?;
            self.steering.push(steering);
        }
        Ok(true)
    }

    /// Shows the synthesis, and asks what it leaves to the user. Says whether they answered any.
    async fn put_open_questions(&mut self, round: u32, last: &Synthesis) -> Result<bool> {
        let (run, title) = (self.run, format!("Round {round}"));
        // One word, such as the name of a table, can make it another question.
        let is_new = |it: &&String| {
            self.answers
                .iter()
                .all(|(old, _)| !old.eq_ignore_ascii_case(it))
        };
        let questions = Vec::from_iter(last.open_questions.iter().filter(is_new));
        let ask = async {
            run.show(Report::new(
                &title,
                format!("# {title}\n\n{}", last.markdown()),
            ))
            .await?;
            let mut answers = Vec::new();
            for question in questions.into_iter().filter(|_| run.is_attended()) {
                let text = format!(
                    "{} (Leave it empty to keep it open.)",
                    one_line(question, 400)
                );
                let answer = run
                    .ask("open question", FreeText::new("Open question", text))
                    .await?;
                answers.push((question.clone(), answer));
            }
            Ok(answers)
        };
        let answers: Vec<(String, String)> = run.once("answers", ask).await?;
        let noted = answers_under("### The developer's answers", &answers);
        self.answers.extend(answers);
        if !noted.is_empty() {
            self.log.add(noted.trim_end().to_owned()).await?;
        }
        Ok(!noted.is_empty())
    }

    fn request(&self, seat: &Seat, step: &str, template: &str, input: String) -> CallRequest {
        self.brief.request(
            seat,
            Instructions {
                step,
                template,
                input,
                ..Instructions::default()
            },
        )
    }
}

#[derive(Serialize, Deserialize)]
struct Prose(String);

impl Readable for Prose {
    fn markdown(&self) -> String {
        nested(&self.0)
    }
}

async fn speak<T: Readable + Serialize + DeserializeOwned + Send>(
    run: &Run,
    label: &str,
    request: CallRequest,
    read: fn(String) -> T,
) -> Result<Replied<T>> {
    let name = request.step.clone();
    let spoken = async {
        let called = run.call("call", label, request).needed().await?;
        let mut words = called.outcome.answer.clone();
        if called.outcome.cut_off {
            run.warn(&format!(
                "{label}: {}'s reply was cut off",
                called.outcome.seat
            ));
            words = format!("(This reply was cut off before its end.)\n\n{words}");
        }
        Ok(Replied::new(run, read(words), called))
    };
    run.phase(&name, label, spoken).await
}

/// The seats for [`ROLES`]. A role whose tool is missing goes to the seat that has the fewest.
fn cast(run: &Run, asked: &[Seat]) -> Result<[Seat; 3]> {
    run.workspace().check(asked, Permission::Analysis)?;
    if asked.len() > ROLES.len() {
        return Err(usage!(
            "--tools takes the analyst, the critic and the synthesizer, not {} seats",
            asked.len()
        ));
    }
    if !asked.is_empty() {
        return Ok(std::array::from_fn(|role| {
            asked[role % asked.len()].clone()
        }));
    }
    let candidates = seats::topmost(run.config(), run.config().usable().count().max(ROLES.len()))?;
    let mut seats = ROLES.map(|(_, tool)| run.config().tool(tool).ok().map(|_| Seat::from(tool)));
    let mut replaced = Vec::new();
    for (index, (role, _)) in ROLES.iter().enumerate() {
        if seats[index].is_none() {
            let roles_of = |candidate: &&Seat| {
                seats
                    .iter()
                    .flatten()
                    .filter(|seat| seat == candidate)
                    .count()
            };
            // The critic must not be its own opponent while there is anybody else.
            let opponent = seats
                .get(1usize.wrapping_sub(index))
                .and_then(Option::as_ref);
            let seat = candidates
                .iter()
                .min_by_key(|seat| (Some(*seat) == opponent, roles_of(seat)))
                .cloned();
            replaced.extend(seat.iter().map(|seat| format!("{seat} is the {role}")));
            seats[index] = seat;
        }
    }
    if !replaced.is_empty() {
        run.note(&format!(
            "In place of missing tools, {}",
            replaced.join(", ")
        ));
    }
    Ok(seats.map(|seat| seat.unwrap_or_else(|| candidates[0].clone())))
}
