//! `moot findings`: what an editor offers on a diagnostic, in the terminal.

mod apply;
mod record;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use self::record::Record;
use super::Exit;
use super::flags::{Common, Format, Place};
use super::outcome::Output;
use crate::finding::{report, store};
use crate::model::Finding;
use crate::text::{count, plain, plain_json};
use crate::workflow::{AboutFinding, Fixes, Request};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// List the dismissed findings instead
    #[arg(long)]
    dismissed: bool,
    #[command(flatten)]
    plain: RecordFlags,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show one finding, with all that was said of it
    Show {
        /// `RUN/F2`, or `F2` for the newest finding of that number
        finding: String,
        #[command(flatten)]
        plain: RecordFlags,
    },
    /// Apply the findings' own fixes. `moot undo` takes them back
    Apply {
        #[command(flatten)]
        chosen: Chosen,
        #[command(flatten)]
        plain: RecordFlags,
    },
    /// Have an agent fix findings, one after the other
    Fix {
        #[command(flatten)]
        chosen: Chosen,
        #[command(flatten)]
        calling: ToolFlags,
    },
    /// Have an agent write a test for a finding, and run it without and with the fix
    Prove(Named),
    /// Have two tools settle a finding
    Debate(Named),
    /// Hide findings, also when a later run raises them again
    Dismiss {
        #[arg(required = true, value_name = "FINDING", value_delimiter = ',')]
        findings: Vec<String>,
        /// Why. Later reviews of that code are told
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
        #[command(flatten)]
        plain: RecordFlags,
    },
    /// Bring back dismissed findings
    #[command(visible_aliases = ["undismiss", "reopen"])]
    Restore {
        #[arg(required = true, value_name = "FINDING", value_delimiter = ',')]
        findings: Vec<String>,
        #[command(flatten)]
        plain: RecordFlags,
    },
    /// Count what each tool has raised here, and how much was confirmed, refuted, fixed and dismissed
    Stats(RecordFlags),
    /// Remove findings. A later run may raise them again
    Clear {
        /// Only in this file or folder
        path: Option<PathBuf>,
        /// Forget dismissals instead
        #[arg(long)]
        dismissed: bool,
        #[command(flatten)]
        plain: RecordFlags,
    },
}

#[derive(clap::Args)]
struct Chosen {
    /// Each `RUN/F2`, or `F2` for the newest finding of that number
    #[arg(
        required_unless_present = "all",
        value_name = "FINDING",
        value_delimiter = ','
    )]
    findings: Vec<String>,
    /// Every open finding
    #[arg(long, conflicts_with = "findings")]
    all: bool,
}

#[derive(clap::Args)]
struct Named {
    /// `RUN/F2`, or `F2` for the newest finding of that number
    finding: String,
    #[command(flatten)]
    calling: ToolFlags,
}

/// The flags of an action that calls no tool.
#[derive(clap::Args)]
struct RecordFlags {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
struct ToolFlags {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    common: Common,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let open = |RecordFlags { format, place }| {
        anyhow::Ok((Record::open(&place.options()?.folder)?, format))
    };
    match arguments.action {
        None => {
            let (record, format) = open(arguments.plain)?;
            record.list(arguments.dismissed, format)
        }
        Some(Action::Show { finding, plain }) => {
            let (record, format) = open(plain)?;
            record.show(&finding, format)
        }
        Some(Action::Stats(plain)) => {
            let (record, format) = open(plain)?;
            record.stats(format)
        }
        Some(Action::Apply { chosen, plain }) => {
            let (record, format) = open(plain)?;
            apply::run(&record, &chosen.findings, format)
        }
        Some(Action::Fix { chosen, calling }) => {
            call(Request::FixFinding, chosen.findings, calling)
        }
        Some(Action::Prove(it)) => call(Request::ProveFinding, vec![it.finding], it.calling),
        Some(Action::Debate(it)) => call(Request::DebateFinding, vec![it.finding], it.calling),
        Some(Action::Dismiss {
            findings,
            reason,
            plain,
        }) => {
            let (Record { config, scope, .. }, format) = open(plain)?;
            let dismissed = store::dismiss(&config, &scope.root, &findings, reason.as_deref())?;
            tell_of(
                "Dismissed",
                &dismissed,
                "`moot findings restore` brings a finding back.\n",
                format,
            )
        }
        Some(Action::Restore { findings, plain }) => {
            let (Record { config, scope, .. }, format) = open(plain)?;
            tell_of(
                "Restored",
                &store::restore(&config, &scope.root, &findings)?,
                "",
                format,
            )
        }
        Some(Action::Clear {
            path,
            dismissed,
            plain,
        }) => {
            let (Record { config, scope, .. }, format) = open(plain)?;
            let path = path.map_or(scope.root.path().to_owned(), |path| scope.cwd.join(path));
            let path = dunce::canonicalize(&path).unwrap_or(path);
            let cleared =
                store::clear(&config, &scope.root, &path, |it| it.dismissed == dismissed)?;
            let cleared_what = count(cleared, if dismissed { "dismissal" } else { "finding" });
            tell(
                &format!("Cleared {cleared_what}\n"),
                &json!({ "cleared": cleared }),
                format,
            )
        }
    }
}

/// Without `names`, it is for every open finding.
fn call(
    request: fn(AboutFinding) -> Request,
    mut names: Vec<String>,
    calling: ToolFlags,
) -> Result<Exit> {
    let (options, assignment) = calling.common.parse(&[])?;
    if names.is_empty() {
        names.extend(
            Record::open(&options.folder)?
                .open_findings()
                .iter()
                .map(Finding::key),
        );
    }
    if names.is_empty() {
        return tell(
            "There is no open finding to fix.\n",
            &Fixes::default(),
            calling.format,
        );
    }
    let about = AboutFinding {
        finding: names.remove(0),
        others: names,
        assignment,
        agent: None,
    };
    Output::in_format(calling.format).run(options, request(about).into())
}

fn tell_of(verb: &str, findings: &[Finding], hint: &str, format: Format) -> Result<Exit> {
    let lines = findings
        .iter()
        .map(|it| format!("{verb} {}: {}\n", it.id, it.title));
    let listed = Vec::from_iter(findings.iter().map(report::finding_json));
    tell(
        &(lines.collect::<String>() + hint),
        &json!({ "findings": listed }),
        format,
    )
}

fn tell(message: &str, result: &impl Serialize, format: Format) -> Result<Exit> {
    write!(std::io::stderr(), "{}", plain(message))?;
    if format == Format::Json {
        write!(std::io::stdout(), "{}", plain_json(result))?;
    }
    Ok(Exit::Done)
}
