//! `moot multi-plan`: tools propose and cross-check solutions, and the one that the user picks is planned and executed.

mod round;
mod solution;

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use self::round::{Round, Table};
use super::brief::Brief;
use super::folder::{Folder, slug};
use super::lite::{Groundwork, plan_and_execute};
use super::reply::{Readable, phase};
use super::staff::Staff;
use super::{MOST_ROUNDS, USUAL_ROUNDS, listed};
use crate::model::{Mode, Seat};
use crate::text::one_line;
use crate::usage;
use crate::workflow::{Choice, Inputs, Question, Run, seats};

pub const PLANS: &str = ".workflow/.multi-cli-plan";

#[derive(Serialize, Deserialize)]
enum Decision {
    /// By its place in the round's ranking.
    Pick(usize),
    /// With the user's feedback, which may be empty.
    AnotherRound(String),
    Cancel,
}

pub async fn multi_plan(run: &Run, inputs: &Inputs) -> Result<String> {
    let staff = Staff { run, inputs };
    staff.check_flags()?;
    staff.check_for_writer()?;
    inputs.check_rounds()?;
    let seats = fill_seats(run, &inputs.tools)?;
    let brief = Brief::of_task(run, inputs, "What should the tools find a solution for?").await?;
    let name = format!("MCP-{}", slug(&brief.title()));
    let folder =
        run.once("folder", async { Folder::new(run.root(), PLANS).claim_dated_folder(&name) }).await?;

    let mut table = Table { run, brief: &brief, seats, last: None, feedback: Vec::new() };
    let guidance = loop {
        let number = table.last.as_ref().map_or(1, |last| last.round + 1);
        let round = phase(run, &format!("Round {number}"), table.hold(number)).await?;
        folder.child(&format!("rounds/{number}")).save_json("synthesis.json", &round)?;
        if round.converged || number >= inputs.rounds.unwrap_or(USUAL_ROUNDS) || !table.feedback.is_empty() {
            match run.once("solution", decide(run, &round)).await? {
                Decision::Pick(place) => break round.solutions[place].markdown(),
                Decision::AnotherRound(feedback) => table.feedback.push(feedback),
                Decision::Cancel => {
                    return Ok(format!("Nothing was planned. The rounds are in {}", folder.path));
                }
            }
        }
        table.last = Some(round);
    };
    let guidance = format!(
        "## The solution that the developer chose\n\nPlan this one, and answer its objections.\n\n{guidance}{}",
        listed(
            "## The developer's feedback on the solutions",
            table.feedback.iter().filter(|it| !it.is_empty())
        ),
    );
    let (explorations, answers) = (IndexMap::new(), IndexMap::new());
    plan_and_execute(
        &staff,
        Groundwork { brief, folder, readable: "IMPL_PLAN.md", guidance, explorations, answers },
    )
    .await
}

async fn decide(run: &Run, round: &Round) -> Result<Decision> {
    run.report("Solutions", &round.markdown())?;
    run.show_report().await;
    let option = |ranked: &solution::Ranked| {
        Choice::new(&ranked.id, one_line(&ranked.solution.name, 100), ranked.standing())
    };
    let mut options: Vec<_> = round.solutions.iter().map(option).collect();
    if round.round < MOST_ROUNDS {
        options.push(Choice::new("round", "Another round", "With your feedback, if you have any"));
    }
    options.push(Choice::new("cancel", "Cancel", "Plan nothing"));
    let question =
        Question::one("Solution", format!("{} Which solution should be planned?", round.outcome()), options);
    let chosen = run.ask_afresh(question).await?.into_string();
    if chosen == "round" {
        let feedback =
            run.ask_afresh(Question::text("Feedback", "What should the next round attend to?")).await?;
        return Ok(Decision::AnotherRound(feedback.into_string()));
    }
    Ok(round.solutions.iter().position(|ranked| ranked.id == chosen).map_or(Decision::Cancel, Decision::Pick))
}

fn fill_seats(run: &Run, asked: &[Seat]) -> Result<Vec<Seat>> {
    if let [only] = asked {
        return Err(usage!("a multi-plan needs two or more seats; with {only} alone, use `moot plan`"));
    }
    let seats = seats::fill(run, asked, Mode::Panel)?;
    if asked.is_empty() && seats[0].tool == seats[1].tool {
        run.note(&format!("{} is the only tool, so it takes both seats", seats[0].tool));
    }
    Ok(seats)
}
