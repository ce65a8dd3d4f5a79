//! A workspace's stored findings, and how they are listed and shown.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::cli::Exit;
use crate::cli::flags::Format;
use crate::cli::terminal::{self, Table};
use crate::config::Config;
use crate::context::Scope;
use crate::finding::life::{self, RenameSearch};
use crate::finding::{report, store, tally};
use crate::history::History;
use crate::model::{Finding, ReviewState, Root};
use crate::text::{count, plain_json};

pub struct Record {
    pub config: Config,
    pub scope: Scope,
    pub history: History,
    /// Oldest first.
    pub stored: Vec<Finding>,
}

impl Record {
    pub fn open(folder: &Path) -> Result<Record> {
        let root = Root::around(folder)?;
        let config = Config::load(&root, None)?;
        let (scope, history) = (Scope::new(&config, &root, folder), History::open(&config)?);
        let stored = life::stored(&history, &scope, &RenameSearch::default())?;
        Ok(Record {
            config,
            scope,
            history,
            stored,
        })
    }

    pub fn open_findings(&self) -> Vec<Finding> {
        let standing = self.stored.iter().filter(|it| it.stands()).cloned();
        store::current(&self.config, &self.scope, standing.collect())
    }

    /// The finding at its present place, or why it has none.
    pub fn placed(&self, finding: &Finding) -> Result<Finding, String> {
        if let Some(change) = life::applied_fix(finding, &self.scope) {
            return Err(format!(
                "it is fixed by {change}, and `moot undo {change}` opens it again"
            ));
        }
        let placed = store::current(&self.config, &self.scope, vec![finding.clone()]).pop();
        let checkout = life::Checkout::of(&self.scope.root);
        placed.ok_or_else(
            || match finding.branch().filter(|it| !checkout.continues(Some(it))) {
                Some(branch) => format!("it belongs to the code on the branch {branch}"),
                None => "the text that it quotes has changed or is gone".to_owned(),
            },
        )
    }

    pub fn list(mut self, dismissed: bool, format: Format) -> Result<Exit> {
        let short_name = store::short_names(&self.stored);
        self.stored.retain(|it| it.dismissed == dismissed);
        let mut findings = store::current(&self.config, &self.scope, self.stored);
        let mut out = anstream::stdout().lock();
        if format == Format::Json {
            let listed = Vec::from_iter(findings.iter().map(report::finding_json));
            write!(out, "{}", plain_json(&listed))?;
            return Ok(Exit::Done);
        }
        findings.retain(|finding| dismissed || finding.stands());
        let width = terminal::width();
        for finding in &mut findings {
            finding.id = short_name(finding);
            writeln!(out, "{}\n", report::snippet(finding, width))?;
        }
        let kind = if dismissed {
            "dismissed finding"
        } else {
            "open finding"
        };
        writeln!(
            out,
            "{} on record in this workspace",
            count(findings.len(), kind)
        )?;
        Ok(Exit::Done)
    }

    pub fn stats(&self, format: Format) -> Result<Exit> {
        let tools = tally::by_seat(&self.history, &self.scope, &self.stored)?;
        if format == Format::Json {
            write!(
                std::io::stdout(),
                "{}",
                plain_json(&json!({ "tools": tools }))
            )?;
        } else if tools.is_empty() {
            writeln!(
                std::io::stderr(),
                "No tool has raised a finding in this workspace yet."
            )?;
        } else {
            let headings = [
                "TOOL",
                "RAISED",
                "CONFIRMED",
                "REFUTED",
                "FIXED",
                "DISMISSED",
            ];
            Table::new(headings).print(tools.into_iter().map(|it| {
                let share =
                    |part: usize| format!("{part} ({}%)", (part * 200 / it.raised).div_ceil(2));
                let [confirmed, refuted, fixed, dismissed] =
                    [it.confirmed, it.refuted, it.fixed, it.dismissed].map(share);
                [
                    it.tool,
                    it.raised.to_string(),
                    confirmed,
                    refuted,
                    fixed,
                    dismissed,
                ]
            }))?;
            writeln!(
                std::io::stderr(),
                "A finding counts as fixed if a fix for it was applied, or if its text is gone for whatever reason."
            )?;
        }
        Ok(Exit::Done)
    }

    pub fn show(&self, name: &str, format: Format) -> Result<Exit> {
        let stored = store::find(&self.stored, name)?;
        let placed = self.placed(stored);
        let fixed_by = life::applied_fix(stored, &self.scope);
        let mut finding = placed.clone().unwrap_or_else(|_| stored.clone());
        let mut out = anstream::stdout().lock();
        if format == Format::Json {
            finding.state = fixed_by.map(|_| ReviewState::Fixed).or(finding.state);
            let mut json = report::finding_json(&finding);
            json["present"] = placed.is_ok().into();
            json["fixedBy"] = serde_json::to_value(fixed_by)?;
            write!(out, "{}", plain_json(&json))?;
            return Ok(Exit::Done);
        }
        let (key, name) = (finding.key(), store::short_names(&self.stored)(&finding));
        writeln!(out, "{}\n", report::snippet(&finding, terminal::width()))?;
        let next = match placed {
            Err(why) => format!("This is {key} as it was raised: {why}."),
            Ok(_) if finding.dismissed => format!("`moot findings restore {name}` brings it back."),
            Ok(_) if finding.fix.is_some() => {
                format!("`moot findings apply {name}` applies this fix.")
            }
            Ok(_) => format!("`moot findings fix {name}` has an agent fix it."),
        };
        writeln!(out, "{}", crate::text::plain(&next))?;
        Ok(Exit::Done)
    }
}
