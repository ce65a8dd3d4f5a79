//! The report as a person reads it.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::config::Isolation;
use crate::text::plain;
use crate::workflow::{Health, ToolReport, ToolState};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const RED: Style = AnsiColor::Red.on_default();

pub fn print(out: &mut impl Write, report: &Health) -> io::Result<()> {
    writeln!(
        out,
        "{BOLD}moot {}{BOLD:#} in {}",
        report.version,
        plain(&report.workspace)
    )?;
    writeln!(out, "\n{BOLD}Tools{BOLD:#} ({} usable)", report.usable)?;
    let name_width = report
        .tools
        .iter()
        .map(|tool| tool.name.chars().count())
        .max()
        .unwrap_or_default();
    for tool in &report.tools {
        print_tool(out, tool, name_width)?;
    }
    let kind = match report.isolation.kind {
        Some(Isolation::Overlay) => "overlay",
        Some(_) => "copy",
        None => "none",
    };
    writeln!(
        out,
        "\n{BOLD}Isolation{BOLD:#}\n  {kind} ({})",
        plain(&report.isolation.reason)
    )?;
    writeln!(out, "\n{BOLD}Config{BOLD:#} (later files win)")?;
    for file in &report.config_files {
        writeln!(out, "  {}", plain(file))?;
    }
    if !report.config_files.contains(&report.user_config) {
        writeln!(
            out,
            "  {DIM}{} does not exist; `moot init` writes it{DIM:#}",
            plain(&report.user_config)
        )?;
    }
    writeln!(out, "\n{BOLD}State{BOLD:#}\n  {}", plain(&report.state))?;
    for warning in &report.warnings {
        writeln!(out, "\n{YELLOW}warning{YELLOW:#}: {}", plain(warning))?;
    }
    for error in &report.errors {
        writeln!(out, "\n{RED}error{RED:#}: {}", plain(error))?;
    }
    Ok(())
}

fn print_tool(out: &mut impl Write, tool: &ToolReport, name_width: usize) -> io::Result<()> {
    let (style, state) = match tool.state {
        ToolState::Ready if tool.problems.is_empty() => (GREEN, "ready"),
        ToolState::Ready => (YELLOW, "ready"),
        ToolState::Disabled => (DIM, "disabled"),
        ToolState::Unavailable => (RED, "skipped"),
    };
    let path = Some(&tool.path).filter(|_| tool.state == ToolState::Ready);
    let facts = [tool.version.as_ref(), path, tool.primary_model.as_ref()];
    let facts: String = facts
        .into_iter()
        .flatten()
        .map(|fact| format!("  {}", plain(fact)))
        .collect();
    let line = format!(
        "{:name_width$}  {:12}{facts}",
        plain(&tool.name),
        tool.type_name
    );
    writeln!(out, "  {style}{state:8}{style:#}  {}", line.trim_end())?;
    for problem in &tool.problems {
        writeln!(out, "{:12}{}", "", plain(&problem.cause))?;
        writeln!(out, "{:12}{DIM}fix:{DIM:#} {}", "", plain(&problem.fix))?;
    }
    Ok(())
}
