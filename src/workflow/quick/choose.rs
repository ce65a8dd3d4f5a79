//! The three choices of `quick`, and their confirmation.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::model::{Mode, Seat};
use crate::text::count;
use crate::usage;
use crate::workflow::agents::{self, Agent};
use crate::workflow::analysis::call_count;
use crate::workflow::classify::Class;
use crate::workflow::{Choice, Inputs, Question, Run, seats};

pub struct Choices {
    pub tools: Vec<Seat>,
    pub mode: Mode,
    pub agent: Agent,
}

#[derive(Serialize, Deserialize)]
struct Remembered {
    tools: Vec<Seat>,
    mode: Mode,
    agent: String,
}

const REMEMBERED_AS: &str = "quick";
const MOST_TOOLS: usize = 3;
const MOST_QUESTIONS: usize = 20;

impl Choices {
    /// Asks for what `inputs` leaves open. If it leaves nothing open, there is nothing to confirm either.
    pub async fn ask(run: &Run, inputs: &Inputs, task: &str, class: &Class) -> Result<Choices> {
        let mut choices = Choices::recommended(run, task, class)?;
        if let Some(name) = &inputs.agent {
            choices.agent = agents::find(run, name)?;
        }
        if inputs.tools.len() > MOST_TOOLS {
            return Err(usage!("quick takes 1 to {MOST_TOOLS} tools; use `moot analyze` for more"));
        }
        if !inputs.tools.is_empty() {
            choices.tools = seats::fill(run, &inputs.tools, inputs.mode.unwrap_or(Mode::Parallel))?;
        } else if let Some(mode) = inputs.mode {
            if !seats::allowed(mode).contains(&choices.tools.len()) {
                choices.tools = seats::topmost(run.config(), 2)?;
            }
            choices.ask_tools(run, task, class, seats::allowed(mode)).await?;
        } else {
            choices.ask_tools(run, task, class, 1..=MOST_TOOLS).await?;
        }
        match inputs.mode {
            Some(mode) => choices.mode = mode,
            None => choices.ask_mode(run).await?,
        }
        if inputs.agent.is_none() {
            choices.ask_agent(run).await?;
        } else if !inputs.tools.is_empty() && inputs.mode.is_some() {
            return Ok(choices);
        }
        choices.confirm(run, task, class).await
    }

    pub async fn ask_again(mut self, run: &Run, task: &str, class: &Class) -> Result<Choices> {
        self.ask_tools(run, task, class, 1..=MOST_TOOLS).await?;
        self.ask_mode(run).await?;
        self.ask_agent(run).await?;
        self.confirm(run, task, class).await
    }

    pub fn fill(&self, inputs: Inputs) -> Inputs {
        Inputs {
            tools: self.tools.clone(),
            mode: Some(self.mode),
            agent: Some(self.agent.name.clone()),
            ..inputs
        }
    }

    /// The last choices here if they still exist; else what suits the task; else the first tool and the default agent.
    fn recommended(run: &Run, task: &str, class: &Class) -> Result<Choices> {
        if let Some(Remembered { tools, mode, agent }) = run.last_choice(REMEMBERED_AS)
            && let (Ok(tools), Ok(agent)) = (seats::fill(run, &tools, mode), agents::find(run, &agent))
        {
            return Ok(Choices { tools, mode, agent });
        }
        let mut ranked: Vec<_> =
            run.config().usable().map(|tool| (class.fit(task, &tool.tags), &tool.name)).collect();
        ranked.sort_by_key(|(fit, _)| std::cmp::Reverse(*fit));
        let wanted = ranked.iter().filter(|(fit, _)| *fit > 0).count().max(if class.complexity == "low" {
            1
        } else {
            2
        });
        let tools: Vec<Seat> =
            ranked.iter().take(wanted.min(MOST_TOOLS)).map(|(_, name)| name.as_str().into()).collect();
        let (mode, agent) = match (class.kind.map(|kind| kind.name), class.needs_writing) {
            (Some("test"), true) => (Mode::Challenge, "test-fix-agent"),
            (Some("bug"), true) => (Mode::Challenge, agents::DEFAULT),
            (Some("bug"), false) => (Mode::Challenge, "debug-explore-agent"),
            (Some("analysis"), false) => (Mode::Parallel, "cli-explore-agent"),
            (Some("feature" | "refactor"), _) => (Mode::Debate, agents::DEFAULT),
            _ => (Mode::Parallel, agents::DEFAULT),
        };
        Ok(Choices { tools, mode, agent: agents::find(run, agent)? })
    }

    async fn ask_tools(
        &mut self,
        run: &Run,
        task: &str,
        class: &Class,
        allowed: std::ops::RangeInclusive<usize>,
    ) -> Result<()> {
        let allowed = *allowed.start()..=MOST_TOOLS.min(*allowed.end());
        let mut options: Vec<_> =
            run.config().usable().map(|tool| (class.fit(task, &tool.tags), seats::choice(tool))).collect();
        options.sort_by_key(|(fit, _)| std::cmp::Reverse(*fit));
        // The seats keep their order, which is the order of speaking. A lone tool can take a second seat.
        let mut offered = self.tools.clone();
        offered.extend(
            seats::topmost(run.config(), 2)?.into_iter().skip(offered.len()).filter(|_| options.len() == 1),
        );
        let option = |(name, seat): (String, &Seat)| {
            let description =
                run.config().tool(&seat.tool).map(|tool| seats::choice(tool).description).unwrap_or_default();
            Choice::new(&name, &name, description)
        };
        let mut all: Vec<_> = seats::names(&offered).into_iter().zip(&offered).map(option).collect();
        all.iter_mut().take(self.tools.len()).for_each(|option| option.picked = true);
        all.extend(
            options
                .into_iter()
                .map(|(_, option)| option)
                .filter(|option| !offered.contains(&option.id.as_str().into())),
        );
        let how_many = match (*allowed.start(), all.len().min(*allowed.end())) {
            (least, most) if least >= most => least.to_string(),
            (least, most) => format!("{least} to {most}"),
        };
        let mut question = format!("Which tools should analyze it? Pick {how_many}");
        for _ in 0..MOST_QUESTIONS {
            let picked = run.ask(Question::many("Tools", &question, all.clone())).await?.into_ids();
            if allowed.contains(&picked.len()) {
                self.tools =
                    picked.iter().map(|name| name.split(" #").next().unwrap_or(name).into()).collect();
                return Ok(());
            }
            question = format!("You picked {}. Pick {how_many}", count(picked.len(), "tool"));
        }
        bail!("no valid choice of tools after {MOST_QUESTIONS} tries")
    }

    async fn ask_mode(&mut self, run: &Run) -> Result<()> {
        let seats = self.tools.len();
        let option = |mode: &Mode| {
            Choice::new(
                mode.as_str(),
                mode.as_str(),
                format!("{} · {}", describe(*mode), calls(*mode, seats)),
            )
        };
        let options: Vec<_> =
            Mode::ALL.iter().filter(|mode| seats::allowed(**mode).contains(&seats)).map(option).collect();
        let id = match &options[..] {
            [only] => only.id.clone(),
            _ => run
                .ask(
                    Question::one("Mode", "How should they work together?", options)
                        .recommending(self.mode.as_str()),
                )
                .await?
                .into_string(),
        };
        self.mode = Mode::ALL.iter().copied().find(|mode| mode.as_str() == id).unwrap_or(Mode::Parallel);
        Ok(())
    }

    async fn ask_agent(&mut self, run: &Run) -> Result<()> {
        let option = |agent: &Agent| {
            Choice::new(
                &agent.name,
                &agent.name,
                format!("{}{}", agent.description, if agent.writes { "" } else { " · reads only" }),
            )
        };
        let question = Question::one(
            "Agent",
            "Which agent should take it on?",
            agents::list(run).iter().map(option).collect(),
        );
        self.agent =
            agents::find(run, &run.ask(question.recommending(&self.agent.name)).await?.into_string())?;
        Ok(())
    }

    async fn confirm(mut self, run: &Run, task: &str, class: &Class) -> Result<Choices> {
        for _ in 0..MOST_QUESTIONS {
            let (tools, mode, agent) =
                (seats::names(&self.tools).join(", "), self.mode, self.agent.name.clone());
            let options = vec![
                Choice::new("start", "Start", "Nothing is changed yet"),
                Choice::new("tools", "Choose other tools", &tools),
                Choice::new("mode", "Choose another mode", mode.as_str()),
                Choice::new("agent", "Choose another agent", &agent),
            ];
            let question = format!("{tools} · {mode} · {agent}: {}. Start?", calls(mode, self.tools.len()));
            match run.choose("Confirm", question, options).await?.as_str() {
                "tools" => {
                    self.ask_tools(run, task, class, 1..=MOST_TOOLS).await?;
                    if !seats::allowed(self.mode).contains(&self.tools.len()) {
                        self.ask_mode(run).await?;
                    }
                }
                "mode" => self.ask_mode(run).await?,
                "agent" => self.ask_agent(run).await?,
                _ => {
                    return run
                        .keep_choice(REMEMBERED_AS, &Remembered { tools: self.tools.clone(), mode, agent })
                        .map(|()| self);
                }
            }
        }
        bail!("the choices were not confirmed after {MOST_QUESTIONS} changes")
    }
}

fn calls(mode: Mode, seats: usize) -> String {
    format!(
        "{}{}",
        if mode == Mode::Panel { "up to " } else { "" },
        count(call_count(mode, seats, None), "call")
    )
}

fn describe(mode: Mode) -> &'static str {
    match mode {
        Mode::Parallel => "All at once, blind to each other",
        Mode::Sequential => "Each builds on the one before",
        Mode::Collaborative => "They refine one analysis in rounds",
        Mode::Debate => "Propose, challenge, defend",
        Mode::Challenge => "One analyzes, the other attacks",
        Mode::Panel => "All review, then examine each other's findings",
    }
}
