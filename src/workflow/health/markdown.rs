//! The health of a set-up, as an editor shows it.

use super::{Health, ToolReport, ToolState};
use crate::config::Isolation;
use crate::model::Root;
use crate::text::{count, one_line};

impl Health {
    pub fn headline(&self) -> String {
        match (self.usable, self.errors.first()) {
            (0, _) => "No tool is ready yet.".to_owned(),
            (_, Some(error)) => format!("moot cannot work: {error}."),
            (1, None) => "1 tool is ready. A second one would check its findings.".to_owned(),
            (usable, None) => format!("{} are ready.", count(usable, "tool")),
        }
    }

    pub fn markdown(&self, has_editor_settings: bool) -> String {
        let list = |items: Vec<String>| {
            Vec::from_iter(items.iter().map(|it| format!("- {it}"))).join("\n")
        };
        let mut blocks = vec!["# Setup".to_owned(), format!("**{}**", self.headline())];
        let errors = self.errors.iter().skip(usize::from(self.usable == 0));
        blocks.extend(
            errors
                .chain(&self.warnings)
                .map(|it| format!("> {}", one_line(it, 1000))),
        );
        blocks.push("## Tools".to_owned());
        blocks.push(match self.tools.is_empty() {
            true => "moot found none of gemini, qwen, codex, claude and opencode on the editor's `PATH`.".to_owned(),
            false => list(self.tools.iter().map(describe).collect()),
        });
        let mut layers = Vec::from_iter(self.config_files.iter().map(|it| format!("`{it}`")));
        layers.extend(has_editor_settings.then(|| "The editor's settings".to_owned()));
        blocks.push("## Settings".to_owned());
        blocks.push(match layers.is_empty() {
            true => format!(
                "There is no config file yet. To add a tool makes `{}`.",
                self.user_config
            ),
            false => format!("These are read, and a later one wins.\n\n{}", list(layers)),
        });
        let isolation = match self.isolation.kind {
            Some(Isolation::Overlay) => "an overlay",
            Some(_) => "a copy",
            None => "nothing",
        };
        let workspace = match Root::is_scratch(self.workspace.as_ref()) {
            true => "No folder is open.".to_owned(),
            false => format!("The workspace is `{}`.", self.workspace),
        };
        blocks.push(format!(
            "## This machine\n\n{workspace} Tools work in {isolation} ({}). moot {} keeps its history in `{}`.",
            self.isolation.reason, self.version, self.state
        ));
        blocks.join("\n\n") + "\n"
    }
}

fn describe(tool: &ToolReport) -> String {
    let state = match tool.state {
        ToolState::Ready => "is ready",
        ToolState::Disabled => "is disabled",
        ToolState::Unavailable => "cannot be used",
    };
    let facts = [tool.version.as_ref(), tool.primary_model.as_ref()]
        .into_iter()
        .flatten();
    let facts: String = facts.map(|fact| format!(", {fact}")).collect();
    let line = format!(
        "**{}** {state}: `{}`{facts}, from {}",
        tool.name, tool.path, tool.origin
    );
    let problems = tool
        .problems
        .iter()
        .map(|it| format!("{}. To fix that, {}.", it.cause, it.fix));
    let lines = [line]
        .into_iter()
        .chain(problems)
        .map(|it| one_line(&it, 1000));
    Vec::from_iter(lines).join("\n  - ")
}
