//! `moot discuss`: an analyst, a critic and a synthesizer work out a plan in rounds.

mod log;
mod session;
mod synthesis;

use anyhow::Result;

use self::log::Log;
use self::session::Setting;
use self::synthesis::{Progress, Synthesis};
use super::brief::{Brief, Instructions};
use super::reply::{Readable, Replied, phase};
use super::{MOST_ROUNDS, USUAL_ROUNDS};
use crate::call::CallRequest;
use crate::model::{CallId, Permission, Seat};
use crate::text::count;
use crate::text::markdown::nested;
use crate::workflow::{Choice, Inputs, Question, Run, seats};
use crate::{context, usage};

const ROLES: [(&str, &str); 3] = [("analyst", "gemini"), ("critic", "codex"), ("synthesizer", "claude")];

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
    syntheses: Vec<Synthesis>,
}

pub async fn discuss(run: &Run, inputs: &Inputs) -> Result<String> {
    inputs.check_rounds()?;
    let seats = cast(run, &inputs.tools)?;
    let setting = run.once("setting", Setting::find(run, inputs)).await?;
    let brief = Brief::new(run, inputs, setting.topic.clone()).await?;
    let log = run.once("log", async { Log::begin(&setting, &brief.title()) }).await?;
    let mut discussion = Discussion {
        run,
        brief,
        background: setting.background(),
        seats,
        log,
        critic_call: None,
        steering: Vec::new(),
        syntheses: Vec::new(),
    };
    let mut round = 1;
    let (synthesis, progress) = loop {
        let synthesis = discussion.hold(round).await?;
        let progress = synthesis.progress_from(&discussion.syntheses);
        if !discussion.goes_on(round, &synthesis, progress, inputs.rounds).await? {
            break (synthesis, progress);
        }
        discussion.syntheses.push(synthesis);
        round += 1;
    };
    let ending = format!("Concluded after {}: {progress}.", count(round as usize, "round"));
    let plan = format!("# Plan: {}\n\n{}", discussion.brief.title(), synthesis.final_plan());
    let saved = discussion.log.conclude(&ending, &plan)?;
    run.report(&discussion.brief.title(), &plan)?;
    Ok(format!("{ending} The plan is in {saved}"))
}

impl Discussion<'_> {
    async fn hold(&mut self, round: u32) -> Result<Synthesis> {
        let (run, [analyst, critic, synthesizer]) = (self.run, self.seats.clone());
        let labels = ["Draft", "Critique", "Synthesize"].map(|act| format!("{act}, round {round}"));
        for (label, seat) in labels.iter().zip(&self.seats) {
            run.checklist.expect(label, Some(seat.to_string()));
        }
        self.log.add(&format!("## Round {round}"))?;
        let steering = super::listed("## The developer's steering, newest last", &self.steering);
        let last = self.syntheses.last().map(|last| format!("## The last synthesis\n\n{}", last.markdown()));
        let known = format!("{}{}{steering}", self.background, last.unwrap_or_default());

        let request = self.request(&analyst, "draft", include_str!("../prompts/draft.md"), known.clone());
        let request = CallRequest { rule: self.brief.rule.clone(), ..request };
        let draft = phase(run, &labels[0], speak(run, &labels[0], request, Prose)).await?;
        self.log.add_turn("Analyst", &draft)?;
        let draft = format!("## The analyst's draft, round {round}\n\n{}\n\n", draft.value.markdown());

        let input = if round == 1 { format!("{known}{draft}") } else { format!("{steering}{draft}") };
        let mut request = self.request(&critic, "critique", include_str!("../prompts/critique.md"), input);
        request.resume.extend(self.critic_call.clone());
        let critique = phase(run, &labels[1], speak(run, &labels[1], request, Prose)).await?;
        self.log.add_turn("Critic", &critique)?;
        self.critic_call = Some(critique.call);

        let input = format!("{known}{draft}## The critique\n\n{}", critique.value.markdown());
        let mut request =
            self.request(&synthesizer, "synthesize", include_str!("../prompts/synthesize.md"), input);
        (request.schema, request.context) = (Some(Synthesis::schema()), context::Request::none());
        let synthesis = phase(run, &labels[2], speak(run, &labels[2], request, Synthesis::read)).await?;
        self.log.add_turn("Synthesizer", &synthesis)?;
        run.checklist.drop_pending();
        Ok(synthesis.value)
    }

    async fn goes_on(
        &mut self,
        round: u32,
        last: &Synthesis,
        progress: Progress,
        cap: Option<u32>,
    ) -> Result<bool> {
        let is_open = matches!(progress, Progress::Open { .. });
        let ask = async {
            if cap.is_some() || self.run.yes {
                return Ok((is_open && round < cap.unwrap_or(USUAL_ROUNDS)).then(String::new));
            }
            if round == MOST_ROUNDS {
                return Ok(None);
            }
            self.run.report(&format!("Round {round}"), &format!("# Round {round}\n\n{}", last.markdown()))?;
            self.run.show_report().await;
            let options = vec![
                Choice::new("continue", "Continue", "Another round, of three calls"),
                Choice::new("steer", "Steer", "Another round, in a direction that you give"),
                Choice::new("conclude", "Conclude", "Save this as the final plan"),
            ];
            let question =
                Question::one("Discussion", format!("After round {round}, {progress}. Go on?"), options);
            let question = if is_open { question } else { question.recommending("conclude") };
            Ok(match self.run.ask_afresh(question).await?.into_string().as_str() {
                "continue" => Some(String::new()),
                "steer" => {
                    let question = Question::text("Steering", "What should the next round attend to?");
                    Some(self.run.ask_afresh(question).await?.into_string())
                }
                _ => None,
            })
        };
        let Some(steering) = self.run.once("steering", ask).await? else { return Ok(false) };
        if !steering.is_empty() {
            self.log.add(&format!("### Steering\n\n{}", nested(&steering)))?;
            self.steering.push(steering);
        }
        Ok(true)
    }

    fn request(&self, seat: &Seat, step: &str, template: &str, input: String) -> CallRequest {
        self.brief.request(seat, Instructions { step, template, input, ..Instructions::default() })
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Prose(String);

impl Readable for Prose {
    fn markdown(&self) -> String {
        nested(&self.0)
    }
}

async fn speak<T: Readable>(
    run: &Run,
    label: &str,
    request: CallRequest,
    read: fn(String) -> T,
) -> Result<Replied<T>> {
    let called = run.call_needed(label, request).await?;
    let mut words = called.outcome.answer.clone();
    if called.outcome.cut_off {
        run.warn(&format!("{label}: {}'s reply was cut off", called.outcome.seat));
        words = format!("(This reply was cut off before its end.)\n\n{words}");
    }
    Ok(Replied::new(run, read(words), called))
}

/// The seats for [`ROLES`]. A role whose tool is missing goes to the seat that has the fewest.
fn cast(run: &Run, asked: &[Seat]) -> Result<[Seat; 3]> {
    asked.iter().try_for_each(|seat| run.caller.check(seat, Permission::Analysis))?;
    if asked.len() > ROLES.len() {
        return Err(usage!(
            "--tools takes the analyst, the critic and the synthesizer, not {} seats",
            asked.len()
        ));
    }
    if !asked.is_empty() {
        return Ok(std::array::from_fn(|role| asked[role % asked.len()].clone()));
    }
    let candidates = seats::topmost(run.config(), run.config().usable().count().max(ROLES.len()))?;
    let mut seats = ROLES.map(|(_, tool)| run.config().tool(tool).ok().map(|_| Seat::from(tool)));
    let mut replaced = Vec::new();
    for (index, (role, _)) in ROLES.iter().enumerate() {
        if seats[index].is_none() {
            let roles_of =
                |candidate: &&Seat| seats.iter().flatten().filter(|seat| seat == candidate).count();
            // The critic must not be its own opponent while there is anybody else.
            let opponent = seats.get(1usize.wrapping_sub(index)).and_then(Option::as_ref);
            let seat =
                candidates.iter().min_by_key(|seat| (Some(*seat) == opponent, roles_of(seat))).cloned();
            replaced.extend(seat.iter().map(|seat| format!("{seat} is the {role}")));
            seats[index] = seat;
        }
    }
    if !replaced.is_empty() {
        run.note(&format!("In place of missing tools, {}", replaced.join(", ")));
    }
    Ok(seats.map(|seat| seat.unwrap_or_else(|| candidates[0].clone())))
}
