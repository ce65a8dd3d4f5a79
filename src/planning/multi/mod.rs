//! `moot multi-plan`: tools propose and cross-check solutions, and the one that the user picks is planned and executed.

mod round;
mod solution;

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use self::round::{Proposers, Round};
use super::brief::Brief;
use super::folder::{Folder, MULTI_PLANS, slug};
use super::goal::Goal;
use super::lite::{Groundwork, plan_and_execute};
use super::markdown::{Readable, listed};
use super::planned::Planned;
use super::roles::Roles;
use crate::discussion::spec_of;
use crate::model::{Mode, Seat};
use crate::run::{Choice, Failure, FreeText, PickOne, Report, Run};
use crate::task::Rounds;
use crate::text::one_line;
use crate::usage;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MultiPlan {
    pub goal: Goal,
    /// Write the plan and stop.
    pub plan_only: bool,
    /// Hold at most so many before the user chooses.
    pub rounds: Option<Rounds>,
}

#[derive(Serialize, Deserialize)]
enum Decision {
    /// By its place in the round's ranking.
    Pick(usize),
    /// With the user's feedback, which may be empty.
    AnotherRound(String),
    Cancel,
}

pub async fn multi_plan(run: &Run, request: &MultiPlan) -> Result<Planned, Failure<Planned>> {
    let roles = Roles::new(run, &request.goal).await?;
    let executes = !request.plan_only && roles.can_execute()?;
    let seats = fill_seats(run, &request.goal.assignment.tools)?;
    let brief = Brief::of_goal(
        run,
        &request.goal,
        "What should the tools find a solution for?",
    )
    .await?;
    let (plans, name) = (
        Folder::new(run.root(), MULTI_PLANS),
        format!("MCP-{}", slug(&brief.title())),
    );
    let folder = run
        .once(
            "folder",
            plans.blocking(move |plans| plans.claim_dated_folder(&name)),
        )
        .await?;

    let most_rounds = request
        .rounds
        .map_or(Rounds::USUAL_IN_PLANNING, Rounds::get);
    let mut proposers = Proposers {
        run,
        brief: &brief,
        seats,
        last: None,
        feedback: Vec::new(),
    };
    let guidance = loop {
        let number = proposers.last.as_ref().map_or(1, |last| last.round + 1);
        let round = run
            .phase(
                "round",
                &format!("Round {number}"),
                proposers.play_round(number),
            )
            .await?;
        let save =
            move |folder: &Folder| folder.save_json("synthesis.json", &round).map(|()| round);
        let round = folder
            .child(&format!("rounds/{number}"))
            .blocking(save)
            .await?;
        if round.converged || number >= most_rounds || !proposers.feedback.is_empty() {
            match run.once("solution", decide(run, &round)).await? {
                Decision::Pick(place) => {
                    run.keep_report(&round.markdown());
                    break round.solutions[place].markdown();
                }
                Decision::AnotherRound(feedback) => proposers.feedback.push(feedback),
                Decision::Cancel => {
                    return Ok(Planned::saying(format!(
                        "Nothing was planned. The rounds are in {}",
                        folder.path
                    )));
                }
            }
        }
        proposers.last = Some(round);
    };
    let guidance = format!(
        "## The solution that the developer chose\n\nPlan this one, and answer its objections.\n\n{guidance}{}",
        listed(
            "## The developer's feedback on the solutions",
            proposers.feedback.iter().filter(|it| !it.is_empty())
        ),
    );
    let (explorations, answers) = (IndexMap::new(), IndexMap::new());
    let ground = Groundwork {
        brief,
        folder,
        readable: "IMPL_PLAN.md",
        guidance,
        explorations,
        answers,
        executes,
    };
    plan_and_execute(&roles, ground).await
}

async fn decide(run: &Run, round: &Round) -> Result<Decision> {
    run.show(Report::new("Solutions", round.markdown())).await?;
    let solutions = round.solutions.iter().enumerate().map(|(place, ranked)| {
        (
            Decision::Pick(place),
            Choice::new(
                &ranked.id,
                one_line(&ranked.solution.name, 100),
                ranked.standing(),
            ),
        )
    });
    let question = PickOne::new(
        "Solution",
        format!("{} Which solution should be planned?", round.outcome()),
    )
    .options(solutions)
    .option(
        Decision::AnotherRound(String::new()),
        "round",
        "Another round",
        "With your feedback, if you have any",
    )
    .option(Decision::Cancel, "cancel", "Cancel", "Plan nothing")
    .only(|decision| round.round < Rounds::MOST || !matches!(decision, Decision::AnotherRound(_)));
    match run.ask_afresh(question).await? {
        Decision::AnotherRound(_) => {
            let feedback = FreeText::new("Feedback", "What should the next round attend to?");
            run.ask_afresh(feedback).await.map(Decision::AnotherRound)
        }
        decision => Ok(decision),
    }
}

fn fill_seats(run: &Run, asked: &[Seat]) -> Result<Vec<Seat>> {
    if let [only] = asked {
        return Err(usage!(
            "a multi-plan needs two or more seats; with {only} alone, use `moot plan`"
        ));
    }
    let seats = spec_of(Mode::Panel).fill_seats(run.workspace(), asked)?;
    if asked.is_empty() && seats[0].tool == seats[1].tool {
        run.note(&format!(
            "{} is the only tool, so it takes both seats",
            seats[0].tool
        ));
    }
    Ok(seats)
}
