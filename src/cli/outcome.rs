//! Runs a workflow and prints what it leaves.

use std::io::{ErrorKind, Write};

use anstyle::Style;
use anyhow::{Context, Result, bail};

use super::estimate::{self, Prompts};
use super::exit::{self, Exit};
use super::flags;
use super::terminal::{self, Detail, markdown};
use crate::context::{CoverageState, FileCoverage};
use crate::finding::{Analysis, Reading, Reply, as_fixed, report};
use crate::model::{Severity, Status};
use crate::run::RunOptions;
use crate::text::figures::describe_spending;
use crate::text::{count, one_line, plain, plain_json};
use crate::usage;
use crate::workflow::{Ended, Intent, Outcome, Request, Review, Setup};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

#[derive(clap::Args, Default)]
pub struct Output {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Exit with 3 if a finding of this severity or a graver one stands
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
    /// With --fail-on, count only findings that are at least this well supported [default: disputed]
    #[arg(long, value_name = "STATUS")]
    min_status: Option<Status>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Markdown,
    Json,
    Sarif,
    Rdjson,
    Codequality,
    Github,
}

/// The formats of a result that has no findings.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Prose {
    #[default]
    Text,
    Markdown,
    Json,
}

pub fn run(options: RunOptions, request: Request) -> Result<Exit> {
    Output::default().run(options, request.into())
}

/// The exit code must tell of findings and failures even if the reader has gone.
fn print(text: &str) -> Result<()> {
    match write!(anstream::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the result")
        }
        _ => Ok(()),
    }
}

impl Output {
    pub fn in_format(format: flags::Format) -> Output {
        Output::in_prose(match format {
            flags::Format::Text => Prose::Text,
            flags::Format::Json => Prose::Json,
        })
    }

    pub fn in_prose(format: Prose) -> Output {
        let format = match format {
            Prose::Text => Format::Text,
            Prose::Markdown => Format::Markdown,
            Prose::Json => Format::Json,
        };
        Output {
            format,
            ..Output::default()
        }
    }

    pub fn run(&self, options: RunOptions, intent: Intent) -> Result<Exit> {
        // The other cores are idle while the run is set up.
        _ = std::thread::Builder::new().spawn(Reply::prepare_to_read);
        let ended = terminal::run(Setup::Load(None), options, intent, Detail::Steps)?;
        let spent = ended
            .record
            .as_ref()
            .filter(|record| record.calls > 0)
            .map(|record| {
                format!(
                    "{} · {}",
                    record.id,
                    describe_spending(record.calls, record.usage)
                )
            });
        let exit = exit::explain(self.conclude(ended));
        spent.inspect(|spent| _ = writeln!(anstream::stderr(), "{DIM}{spent}{DIM:#}"));
        Ok(exit)
    }

    pub fn estimate(&self, options: RunOptions, review: Review, prompts: Prompts) -> Result<Exit> {
        if !matches!(self.format, Format::Text | Format::Markdown | Format::Json) {
            return Err(usage!(
                "a dry run has no findings to put in SARIF or a format like it; use `--format json`"
            ));
        }
        let ended = terminal::run(
            Setup::Load(None),
            options,
            Request::EstimateReview(review).into(),
            Detail::Steps,
        )?;
        let Outcome::Estimate(mut estimate) = ended.result.map_err(|failure| failure.error)? else {
            unreachable!("the request was for an estimate")
        };
        if prompts == Prompts::Hidden {
            estimate
                .shards
                .iter_mut()
                .for_each(|shard| shard.prompts.clear());
        }
        print(&match (self.format, ended.report) {
            (Format::Json, _) => plain_json(&estimate),
            (Format::Markdown, Some(report)) if prompts == Prompts::Hidden => report.markdown,
            _ => estimate::text(&estimate),
        })?;
        Ok(Exit::Done)
    }

    fn conclude(&self, ended: Ended) -> Result<Exit> {
        match (ended.outcome(), &ended.report) {
            (Some(Outcome::Analysis(analysis)), _) => {
                super::detach::keep_result(analysis)?;
                print(&self.render(analysis))?
            }
            (Some(Outcome::Evaluation(evaluation)), report) => match (self.format, report) {
                (Format::Json, _) => print(&plain_json(evaluation))?,
                (Format::Markdown, Some(report)) => print(&report.markdown)?,
                _ => print(&super::evaluation::text(evaluation))?,
            },
            (Some(Outcome::Fixes(fixes)), _) if self.format == Format::Json => {
                print(&plain_json(fixes))?
            }
            (Some(Outcome::Proof(proved)), _) if self.format == Format::Json => {
                print(&plain_json(&report::finding_json(&proved.finding)))?
            }
            (_, Some(report)) => print(&markdown::for_stdout(&report.markdown))?,
            (_, None) => {}
        }
        let outcome = ended.result.map_err(|failure| failure.error)?;
        if self.format != Format::Text
            || !matches!(outcome, Outcome::Analysis(_) | Outcome::Evaluation(_))
        {
            _ = writeln!(anstream::stderr(), "{}", plain(&outcome.message()));
        }
        match (outcome, self.fail_on) {
            (Outcome::Analysis(analysis), Some(severity)) => gate(
                &analysis,
                severity,
                self.min_status.unwrap_or(Status::Disputed),
            ),
            (Outcome::Fixes(fixes), _) if fixes.has_failed() => Ok(Exit::Failed),
            (Outcome::Answer(answer), _) if answer.cut_off => Ok(Exit::Failed),
            _ => Ok(Exit::Done),
        }
    }

    fn render(&self, analysis: &Analysis) -> String {
        match self.format {
            Format::Text => text(analysis),
            Format::Markdown => report::markdown(analysis),
            Format::Json => plain_json(&report::json(analysis)),
            Format::Sarif => plain_json(&report::sarif(analysis)),
            Format::Rdjson => plain_json(&report::rdjson(analysis)),
            Format::Codequality => plain_json(&report::code_quality(analysis)),
            Format::Github => report::github_annotations(analysis),
        }
    }
}

/// The exit code under `--fail-on`.
fn gate(analysis: &Analysis, severity: Severity, status: Status) -> Result<Exit> {
    if analysis.is_inconclusive() {
        bail!(
            "--fail-on has nothing to go by: no reply got as far as its findings. Raise the tool's output limit"
        );
    }
    if analysis.reaches(severity, status) {
        return Ok(Exit::Findings);
    }
    if let Some(flaw) = analysis.partial_reply() {
        bail!("--fail-on cannot pass, since {flaw}. Run it again, or with another tool");
    }
    if let Some(first) = analysis.coverage.in_state(CoverageState::Missed).next() {
        let (missed, FileCoverage { file, reason, .. }) =
            (count(analysis.missed_files(), "file"), first);
        bail!(
            "--fail-on cannot pass with {missed} missed: {file} {reason}. `@!pattern` leaves a file out on purpose"
        );
    }
    Ok(Exit::Done)
}

fn text(analysis: &Analysis) -> String {
    let (width, heading) = (terminal::width(), BOLD.underline());
    let mut blocks = Vec::new();
    for section in analysis.sections() {
        blocks.push(format!("{heading}{}{heading:#}", section.heading));
        for turn in section.turns {
            let mark = if turn.reading == Reading::Unparsed {
                " (unparsed)"
            } else {
                ""
            };
            let words = markdown::render(&turn.text, width);
            blocks.push(format!(
                "{BOLD}{}{BOLD:#}{mark}\n{}",
                plain(&turn.speaker),
                words.trim_end()
            ));
        }
        blocks.extend(
            section
                .findings
                .iter()
                .map(|finding| report::snippet(finding, width)),
        );
    }
    let fixed: Vec<_> = analysis.fixed.iter().map(as_fixed).collect();
    blocks.extend((!fixed.is_empty()).then(|| fixed.join("\n")));
    // Why the run failed is the command's error, and follows on stderr.
    let told = analysis.gaps().len() - usize::from(analysis.failure.is_some());
    let gaps = analysis
        .gaps()
        .into_iter()
        .take(told)
        .map(|gap| terminal::warning(&one_line(&gap, 1000)) + "\n");
    let (gaps, coverage) = (gaps.collect::<String>(), analysis.coverage_line());
    blocks.push(format!(
        "{gaps}{coverage}\n{BOLD}{}{BOLD:#}",
        analysis.headline()
    ));
    format!("\n{}\n", blocks.join("\n\n"))
}
