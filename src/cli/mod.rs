//! The command line: arguments, and the terminal as a host for workflows. Only this layer prints.

mod again;
mod analyze;
mod apply;
mod ask;
mod call;
mod context;
mod detach;
mod doctor;
mod estimate;
mod eval;
mod evaluation;
mod exit;
mod findings;
mod flags;
mod generate;
mod hook;
mod init;
mod install;
mod interrupt;
mod mcp;
mod outcome;
mod planning;
mod quick;
mod rules;
mod runs;
mod terminal;
mod trust;
mod undo;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

pub use exit::Exit;
pub use interrupt::block_on;

use crate::model::Mode;

/// Sets your AI coding tools against each other on your code.
#[derive(Parser)]
#[command(name = "moot", version, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Have one tool analyze, and another attack its analysis
    Challenge(analyze::Shorthand),
    /// Have two tools propose, challenge and defend
    Debate(analyze::Shorthand),
    /// Have tools analyze a task, in any of the six modes
    Analyze(analyze::Arguments),
    /// Have a panel review uncommitted work, a branch, commits or files
    Review(analyze::Review),
    /// Analyze a task, decide, and have an agent carry it out
    Quick(quick::Arguments),
    /// Have an analyst, a critic and a synthesizer work out a plan in rounds
    Discuss(planning::DiscussArguments),
    /// Explore the code, plan a task, and execute the plan if you allow it
    Plan(planning::PlanArguments),
    /// Have several tools propose and cross-check solutions, then plan and execute one
    MultiPlan(planning::MultiPlanArguments),
    /// Execute a plan, with its independent tasks at once
    Execute(planning::ExecuteArguments),
    /// List this workspace's findings, or act on one
    Findings(findings::Arguments),
    /// Measure which of your tools find the bugs in this repository's history
    Eval(eval::Arguments),
    /// Ask one more question about the last run
    FollowUp(again::FollowUp),
    /// Run the last workflow again, with the same choices
    Repeat(again::Repeat),
    /// Go on with a run that was cut off, without repeating its finished calls
    Resume(again::Resume),
    /// List this workspace's runs, or show, wait for or cancel one
    Runs(runs::Arguments),
    /// Send one prompt to one tool, or look at such calls
    Cli(Box<call::Arguments>),
    /// Run the language server on stdio
    Lsp {
        /// Accepted because many clients pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Run an MCP server on stdio, through which your coding agent can call moot
    Mcp(mcp::Arguments),
    /// Install or remove a git hook, or a skill for your coding agents
    Install(install::Arguments),
    /// Do the work of a git hook. An installed hook calls this
    Hook(hook::Arguments),
    /// Show the files that @patterns bring into a prompt
    Context(context::Arguments),
    /// Apply a change set that was kept
    Apply(apply::Arguments),
    /// Take back a change set, and keep your later edits
    Undo(undo::Arguments),
    /// List the rules that --rule adds to a prompt, or print one
    Rules(rules::Arguments),
    /// Set up your tools by answering a few questions
    Init(init::Arguments),
    /// Check your tools, config and isolation, and say how to fix each fault
    Doctor(doctor::Arguments),
    /// Approve the commands and addresses in this project's config
    Trust(trust::Arguments),
    /// Print a shell's completion script
    Completions(generate::CompletionsArguments),
    /// Print the man page
    Man(generate::ManArguments),
    /// Print the JSON Schema of the config file, a plan, an execution context or cases for `eval`
    Schema(generate::SchemaArguments),
}

pub fn main() -> ExitCode {
    #[cfg(unix)]
    crate::process::act_as_guard_if_asked();
    #[cfg(target_os = "linux")]
    crate::stage::act_as_helper_if_asked();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    give_back_large_buffers();
    start_logging();
    if let Ok(dirs) = crate::config::Dirs::find() {
        crate::stage::recover(&dirs.state);
    }
    let result = detach::enter().and_then(|words| match words.len() {
        1 if crate::lsp::is_spoken_on_stdin() => dispatch(Command::Lsp { stdio: true }),
        _ => dispatch(Arguments::parse_from(words).command),
    });
    let exit = exit::explain(result);
    detach::keep_exit(exit);
    ExitCode::from(exit as u8)
}

/// Left alone, glibc learns to keep them, and each thread that once held a long reply then holds on to its size.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn give_back_large_buffers() {
    // SAFETY: This only sets a number, and no other thread runs yet.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10) };
}

fn dispatch(command: Command) -> Result<Exit> {
    match command {
        Command::Challenge(arguments) => analyze::run_in(Mode::Challenge, arguments),
        Command::Debate(arguments) => analyze::run_in(Mode::Debate, arguments),
        Command::Analyze(arguments) => analyze::run(arguments),
        Command::Review(arguments) => analyze::review(arguments),
        Command::Quick(arguments) => quick::run(arguments),
        Command::Discuss(arguments) => planning::discuss(arguments),
        Command::Plan(arguments) => planning::plan(arguments),
        Command::MultiPlan(arguments) => planning::multi_plan(arguments),
        Command::Execute(arguments) => planning::execute(arguments),
        Command::Findings(arguments) => findings::run(arguments),
        Command::Eval(arguments) => eval::run(arguments),
        Command::FollowUp(arguments) => again::follow_up(arguments),
        Command::Repeat(arguments) => again::repeat(arguments),
        Command::Resume(arguments) => again::resume(arguments),
        Command::Runs(arguments) => runs::run(arguments),
        Command::Cli(arguments) => call::run(*arguments),
        Command::Lsp { .. } => Ok(if crate::lsp::serve()? {
            Exit::Done
        } else {
            Exit::Failed
        }),
        Command::Mcp(arguments) => mcp::run(arguments),
        Command::Install(arguments) => install::run(arguments),
        Command::Hook(arguments) => hook::run(arguments),
        Command::Context(arguments) => context::run(arguments),
        Command::Apply(arguments) => apply::run(arguments),
        Command::Undo(arguments) => undo::run(arguments),
        Command::Rules(arguments) => rules::run(arguments),
        Command::Init(arguments) => init::run(arguments),
        Command::Doctor(arguments) => doctor::run(arguments),
        Command::Trust(arguments) => trust::run(arguments),
        Command::Completions(arguments) => generate::completions(arguments),
        Command::Man(arguments) => generate::man(arguments),
        Command::Schema(arguments) => generate::schema(arguments),
    }
}

fn start_logging() {
    use tracing_subscriber::{filter::Targets, prelude::*};
    let asked = std::env::var("MOOT_LOG").ok().and_then(|filter| {
        let advice = "MOOT_LOG is ignored. It takes a filter such as moot=debug";
        let parsed = filter.parse::<Targets>();
        parsed.inspect_err(|_| terminal::warn(advice)).ok()
    });
    let filter = asked.unwrap_or_else(|| Targets::new().with_target("moot", tracing::Level::WARN));
    let to_stderr = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    tracing_subscriber::registry()
        .with(to_stderr.with_filter(filter))
        .init();
}
