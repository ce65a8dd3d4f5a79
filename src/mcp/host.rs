//! An agent as a [`Host`]. It cannot be asked, and no change lands through it.

use std::path::Path;

use anyhow::{Result, bail};
use async_trait::async_trait;
use parking_lot::Mutex;

use crate::run::{Answer, Host, Landed, Question, Step, StepState};
use crate::stage::Landing;

#[derive(Default)]
pub struct AgentHost {
    /// The headings of the steps that are running.
    pub running: Mutex<Vec<String>>,
    pub warnings: Mutex<Vec<String>>,
}

#[async_trait]
impl Host for AgentHost {
    fn can_ask(&self) -> bool {
        false
    }

    async fn ask(&self, question: &Question) -> Result<Answer> {
        bail!("nobody can be asked \"{}\"", question.question)
    }

    fn show_steps(&self, steps: &[Step]) {
        let running = steps.iter().filter(|step| step.state == StepState::Running);
        *self.running.lock() = running.map(Step::heading).collect();
    }

    fn warn(&self, message: &str) {
        self.warnings.lock().push(message.to_owned());
    }

    async fn edit(&self, path: &Path) -> Result<()> {
        bail!("there is no editor to open {} in", path.display())
    }

    async fn land(&self, _: Landing) -> Result<Landed> {
        bail!("moot's MCP server changes no file")
    }
}
