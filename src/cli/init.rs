//! `moot init`: write the user's config by asking, or add a tool to it.

use std::io::{self, Write};

use anyhow::Result;
use inquire::validator::Validation;
use inquire::{Confirm, MultiSelect, Select, Text};

use super::Exit;
use super::ask::{answer, require_terminal};
use crate::config::{Config, NewTool, SERVICES, Service, add_user_tools};
use crate::model::Permission;
use crate::text::plain;

#[derive(clap::Args)]
pub struct Arguments {
    /// Ask nothing, and list the tools that moot finds
    #[arg(short, long)]
    yes: bool,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let config = Config::load_users_own()?;
    let mut found: Vec<String> = config.usable().map(|tool| tool.name.clone()).collect();
    let mut added = Vec::new();
    if !arguments.yes {
        require_terminal("list the tools that moot finds")?;
        if !found.is_empty() && !config.files.contains(&config.dirs.config_file) {
            found = answer(
                MultiSelect::new("Which tools should moot use?", found)
                    .with_all_selected_by_default()
                    .prompt(),
            )?;
        }
        added = ask_for_more(&config, &found)?;
    }
    let tools: Vec<NewTool> = found
        .into_iter()
        .map(|name| NewTool::Existing { name })
        .chain(added)
        .collect();
    if tools.is_empty() {
        return Err(config.no_tool_error());
    }
    let file = add_user_tools(&config.dirs, &tools)?;
    let mut out = io::stdout();
    writeln!(out, "Your tools are in {}", file.display())?;
    for tool in Config::load_users_own()?
        .tools
        .iter()
        .filter(|tool| tool.enabled)
    {
        if let Some(reason) = &tool.unavailable {
            writeln!(
                out,
                "{}",
                plain(&format!("{} cannot be used yet: {reason}", tool.name))
            )?;
        }
    }
    writeln!(out, "Try it: moot cli -p \"What does this project do?\"")?;
    Ok(Exit::Done)
}

const COMMAND: &str = "A program that reads a prompt on stdin";
const DONE: &str = "No, that is all";

fn ask_for_more(config: &Config, found: &[String]) -> Result<Vec<NewTool>> {
    let mut taken: Vec<String> = config.tools.iter().map(|tool| tool.name.clone()).collect();
    let (mut added, clis) = (Vec::new(), config.unlisted_clis());
    let writes = |name: &String| config.tool(name).is_ok_and(|it| it.can(Permission::Write));
    loop {
        let may_stop = !found.is_empty() || !added.is_empty();
        let question = if may_stop {
            "Add another tool?"
        } else {
            "Which tool should moot use?"
        };
        let services = SERVICES.iter().map(|service| service.label);
        let free = clis
            .iter()
            .copied()
            .filter(|cli| !taken.iter().any(|name| name == cli));
        let choices = may_stop
            .then_some(DONE)
            .into_iter()
            .chain(free)
            .chain(services)
            .chain([COMMAND])
            .collect();
        let choice = answer(Select::new(question, choices).with_page_size(14).prompt())?;
        if choice == DONE {
            return Ok(added);
        }
        if clis.contains(&choice) {
            taken.push(choice.to_owned());
            added.push(NewTool::Existing {
                name: choice.to_owned(),
            });
            continue;
        }
        let service = SERVICES.iter().find(|service| service.label == choice);
        let name = ask_name(service.map_or("mine", |service| service.name), &taken)?;
        taken.push(name.clone());
        let only_reads = |tool: &NewTool| matches!(tool, NewTool::Endpoint { writes: false, .. });
        let lacks_a_writer = !found.iter().any(writes) && added.iter().all(only_reads);
        added.push(match service {
            Some(service) => ask_endpoint(name, service, lacks_a_writer)?,
            None => ask_command(name)?,
        });
    }
}

fn ask_name(suggestion: &str, taken: &[String]) -> Result<String> {
    let taken = taken.to_vec();
    ask(Text::new("Name:").with_default(suggestion), move |name| {
        anyhow::ensure!(
            !taken.iter().any(|other| other == name),
            "you have a tool of that name"
        );
        NewTool::Command {
            folder: ".".into(),
            name: name.to_owned(),
            command_line: "any".to_owned(),
        }
        .check()
    })
}

/// Each answer is checked as part of an endpoint whose other answers are known to be good.
fn ask_endpoint(name: String, service: &Service, offers_writing: bool) -> Result<NewTool> {
    let api = service.api;
    let endpoint = move |name: &str, url: &str, model: &str, variable: &str| NewTool::Endpoint {
        name: name.to_owned(),
        api,
        base_url: url.to_owned(),
        model: Some(model.to_owned()),
        key_variable: Some(variable.to_owned()),
        writes: false,
    };
    let any_url = SERVICES[0].url;
    let question = Text::new("Address:").with_initial_value(service.url);
    let url = ask(question, move |url| endpoint("any", url, "any", "").check())?;
    let needs_model = service.needs_a_model();
    let model = ask(Text::new("Model:"), move |model| {
        anyhow::ensure!(
            !needs_model || !model.is_empty(),
            "this service needs the name of a model"
        );
        endpoint("any", any_url, model, "").check()
    })?;
    let question = Text::new("Variable that holds the key:")
        .with_initial_value(service.key_variable)
        .with_help_message("Its name, not the key. Leave it empty if no key is needed");
    let variable = ask(question, move |variable| {
        endpoint("any", any_url, "any", variable).check()
    })?;
    let mut tool = endpoint(&name, &url, &model, &variable);
    if let (NewTool::Endpoint { writes, .. }, true) = (&mut tool, offers_writing) {
        let question = Confirm::new("May it propose changes to your files?")
            .with_default(true)
            .with_help_message(
                "quick, plan and fix need that. It edits a private copy, and runs nothing",
            );
        *writes = answer(question.prompt())?;
    }
    Ok(tool)
}

fn ask_command(name: String) -> Result<NewTool> {
    let command = move |line: &str| NewTool::Command {
        folder: ".".into(),
        name: name.clone(),
        command_line: line.to_owned(),
    };
    let check = command.clone();
    let question = Text::new("Command:")
        .with_help_message("It gets the prompt on stdin and answers on stdout");
    Ok(command(&ask(question, move |line| check(line).check())?))
}

/// Asks until `check` accepts the answer.
fn ask(question: Text, check: impl Fn(&str) -> Result<()> + Clone + 'static) -> Result<String> {
    let validator = move |text: &str| {
        Ok(check(text.trim()).map_or_else(
            |error| Validation::Invalid(error.into()),
            |()| Validation::Valid,
        ))
    };
    answer(question.with_validator(validator).prompt()).map(|text| text.trim().to_owned())
}
