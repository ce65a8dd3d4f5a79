//! Runs a workflow and prints what it leaves.

use std::io::Write;

use anstyle::Style;
use anyhow::{Result, bail};

use super::Exit;
use super::terminal::{self, markdown};
use crate::finding::{Analysis, Reading, report};
use crate::model::Severity;
use crate::text::{one_line, plain, plain_json};
use crate::workflow::{Ended, Inputs, Request, Workflow};

const BOLD: Style = Style::new().bold();

#[derive(clap::Args, Default)]
pub struct Output {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Exit with 3 if a finding of this severity or a graver one stands
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Markdown,
    Json,
    Sarif,
}

pub fn run(workflow: Workflow, inputs: Inputs) -> Result<Exit> {
    Output::default().run(workflow, inputs)
}

impl Output {
    pub fn run(&self, workflow: Workflow, inputs: Inputs) -> Result<Exit> {
        let Ended { result, report, analysis, .. } = terminal::run(Request { workflow, inputs })?;
        let printed = match (&analysis, report) {
            (Some(analysis), _) => self.render(analysis),
            (None, Some(report)) => markdown::for_stdout(&report.markdown),
            (None, None) => String::new(),
        };
        // The exit code must tell of findings and failures even if the reader has gone.
        if let Err(error) = write!(anstream::stdout(), "{printed}")
            && error.kind() != std::io::ErrorKind::BrokenPipe
        {
            return Err(anyhow::Error::new(error).context("cannot write the result"));
        }
        let message = result?;
        if analysis
            .as_ref()
            .is_none_or(|analysis| self.format != Format::Text || analysis.headline() != message)
        {
            _ = writeln!(anstream::stderr(), "{}", plain(&message));
        }
        if self.fail_on.is_some() && analysis.as_ref().is_some_and(Analysis::is_inconclusive) {
            bail!(
                "--fail-on has nothing to go by: no reply got as far as its findings. Raise the tool's output limit"
            );
        }
        let reached =
            analysis.zip(self.fail_on).is_some_and(|(analysis, severity)| analysis.reaches(severity));
        Ok(if reached { Exit::Findings } else { Exit::Done })
    }

    fn render(&self, analysis: &Analysis) -> String {
        match self.format {
            Format::Text => text(analysis),
            Format::Markdown => report::markdown(analysis),
            Format::Json => plain_json(&report::json(analysis)),
            Format::Sarif => plain_json(&report::sarif(analysis)),
        }
    }
}

fn text(analysis: &Analysis) -> String {
    let (width, heading) = (terminal::width(), BOLD.underline());
    let mut blocks = Vec::new();
    for section in analysis.sections() {
        blocks.push(format!("{heading}{}{heading:#}", section.heading));
        for turn in section.turns {
            let mark = if turn.reading == Reading::Unparsed { " (unparsed)" } else { "" };
            let words = markdown::render(&turn.text, width);
            blocks.push(format!("{BOLD}{}{BOLD:#}{mark}\n{}", plain(&turn.name), words.trim_end()));
        }
        blocks.extend(section.findings.iter().map(|finding| report::snippet(finding, width)));
    }
    // Why the run failed is the command's error, and follows on stderr.
    let told = analysis.gaps().len() - usize::from(analysis.failure.is_some());
    let gaps =
        analysis.gaps().into_iter().take(told).map(|gap| terminal::warning(&one_line(&gap, 1000)) + "\n");
    blocks.push(format!("{}{BOLD}{}{BOLD:#}", gaps.collect::<String>(), analysis.headline()));
    format!("\n{}\n", blocks.join("\n\n"))
}
