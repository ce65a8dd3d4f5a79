//! The questions by which a run adds a tool: an agent CLI, an API, a local model or a program.

use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use crate::config::{AgentCli, Config, NewTool, SERVICES, Service};
use crate::model::{Cancelled, Root};
use crate::process::blocking;
use crate::run::{Choice, FreeText, Host, PickOne, ask_host};
use crate::tool::http_client;
use crate::workflow::health::install;

const LOCAL_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub enum Kind {
    Agent,
    Api,
    Local,
    Endpoint,
    Command,
}

#[rustfmt::skip]
pub fn kinds() -> [(Kind, Choice); 5] {
    [
        (Kind::Agent, Choice::new("agent", "Add an agent CLI", "gemini, qwen, codex, claude or opencode")),
        (Kind::Api, Choice::new("api", "Add an API key", "OpenAI, Anthropic, Gemini or OpenRouter")),
        (Kind::Local, Choice::new("local", "Add a local model", "Ollama, LM Studio or llama.cpp")),
        (Kind::Endpoint, Choice::new("endpoint", "Add another server", "Any that is OpenAI-compatible")),
        (Kind::Command, Choice::new("command", "Add a program", "It reads a prompt on stdin and prints the answer")),
    ]
}

/// `None` if the user wants none, or will install a CLI.
pub async fn offer_the_first(
    host: &dyn Host,
    config: &Config,
    root: &Root,
) -> Result<Option<NewTool>> {
    let question = PickOne::new("Set up", "No tool is set up. Set one up now?").options(kinds());
    match ask_host(host, question).await {
        Err(error) if error.is::<Cancelled>() => Ok(None),
        kind => ask_for(host, config, root, kind?).await,
    }
}

/// `None` if the user has been told what to do first.
pub async fn ask_for(
    host: &dyn Host,
    config: &Config,
    root: &Root,
    kind: Kind,
) -> Result<Option<NewTool>> {
    let text = |header: &str, question: &str| ask_host(host, FreeText::new(header, question));
    let (service, base_url, model, variable) = match kind {
        Kind::Agent => return agent(host, config).await,
        Kind::Command => {
            return Ok(Some(NewTool::Command {
                name: free_name(config, "mine").await?,
                command_line: text("Command", "The program and its arguments").await?,
                folder: root.path().to_owned(),
            }));
        }
        Kind::Endpoint => (
            &SERVICES[SERVICES.len() - 1],
            text(
                "URL",
                "The server's base URL, such as http://localhost:11434/v1",
            )
            .await?,
            text("Model", "The model's name").await?,
            text(
                "Key",
                "The environment variable that holds the API key, if one is needed",
            )
            .await?,
        ),
        Kind::Api => {
            let service = service(host, |it| !it.key_variable.is_empty()).await?;
            let model = model_of(host, service, Vec::new()).await?;
            store_key(host, service.key_variable, service.label).await?;
            (
                service,
                service.url.to_owned(),
                model,
                service.key_variable.to_owned(),
            )
        }
        Kind::Local => {
            let service = service(host, Service::is_local).await?;
            let (mut url, label) = (service.url.to_owned(), service.label);
            let mut models = models_at(&url).await;
            if models.is_none() {
                let question = format!(
                    "{label} does not answer at {url}. Give its address, or nothing to keep that one"
                );
                url = Some(text("URL", &question).await?)
                    .filter(|it| !it.is_empty())
                    .unwrap_or(url);
                models = models_at(&url).await;
            }
            let model = model_of(host, service, models.unwrap_or_default()).await?;
            (service, url, model, String::new())
        }
    };
    let name = if service.url.is_empty() {
        "api"
    } else {
        service.name
    };
    let has_a_writer = config
        .usable()
        .any(|it| it.can(crate::model::Permission::Write));
    Ok(Some(NewTool::Endpoint {
        name: free_name(config, name).await?,
        api: service.api,
        writes: !has_a_writer && !service.url.is_empty() && may_write(host).await?,
        base_url,
        model: Some(model),
        key_variable: Some(variable),
    }))
}

/// Where the editor has no store for keys, the user is told which variable to set.
pub async fn store_key(host: &dyn Host, variable: &str, whose: &str) -> Result<()> {
    let is_set = std::env::var_os(variable).is_some_and(|key| !key.is_empty());
    if !host
        .store_key(variable, &format!("Your key for {whose}"))
        .await?
        && !is_set
    {
        host.warn(&format!(
            "Set {variable} to your key for {whose}, and start the editor again"
        ));
    }
    Ok(())
}

async fn agent(host: &dyn Host, config: &Config) -> Result<Option<NewTool>> {
    let known = config.clone();
    let unlisted = blocking(move || Ok(known.unlisted_clis())).await?;
    let option = |cli: AgentCli| {
        let state = match config.tool(cli.name()) {
            Ok(_) => "In use already",
            Err(_) if unlisted.contains(&cli.name()) => "Installed",
            Err(_) => "Not on the editor's PATH",
        };
        (cli, Choice::new(cli.name(), cli.name(), state))
    };
    let question = PickOne::new("Agent CLI", "Which one?").options(AgentCli::ALL.map(option));
    let cli = ask_host(
        host,
        question.recommending(|it| unlisted.contains(&it.name())),
    )
    .await?;
    let name = cli.name().to_owned();
    if unlisted.contains(&cli.name()) {
        return Ok(Some(NewTool::Existing { name }));
    }
    if config.tool(&name).is_err() {
        host.warn(&format!(
            "To get {name}, {} in a terminal. Start it once to sign in, and then check again",
            install(cli)
        ));
    }
    Ok(None)
}

async fn service(host: &dyn Host, wanted: fn(&Service) -> bool) -> Result<&'static Service> {
    let services = SERVICES.iter().filter(|it| wanted(it));
    let options = Vec::from_iter(services.map(|it| (it, Choice::new(it.name, it.label, it.url))));
    ask_host(host, PickOne::new("Service", "Which one?").options(options)).await
}

async fn model_of(host: &dyn Host, service: &Service, served: Vec<String>) -> Result<String> {
    if !served.is_empty() {
        let options = Vec::from_iter(
            served
                .iter()
                .map(|it| (it.clone(), Choice::new(it, it, ""))),
        );
        return ask_host(host, PickOne::new("Model", "Which model?").options(options)).await;
    }
    let question = format!("The name of the model, as {} spells it", service.label);
    match ask_host(host, FreeText::new("Model", question)).await? {
        model if model.is_empty() && service.needs_a_model() => Err(Cancelled.into()),
        model => Ok(model),
    }
}

/// `None` if the server does not answer with a list.
async fn models_at(base_url: &str) -> Option<Vec<String>> {
    let url = reqwest::Url::parse(&format!("{}/models", base_url.trim_end_matches('/'))).ok()?;
    let request = http_client(&url).ok()?.get(url).timeout(LOCAL_PATIENCE);
    let listing: Value =
        serde_json::from_slice(&request.send().await.ok()?.bytes().await.ok()?).ok()?;
    let ids = listing["data"]
        .as_array()?
        .iter()
        .filter_map(|it| it["id"].as_str());
    Some(ids.map(str::to_owned).collect())
}

async fn may_write(host: &dyn Host) -> Result<bool> {
    let question = PickOne::new("Changes", "May it propose changes to your files?")
        .option(
            true,
            "yes",
            "Yes",
            "It edits a private copy, and you see the diff first",
        )
        .option(false, "no", "No", "It only reviews");
    ask_host(host, question).await
}

/// The editor's settings may hide the tools of the user's file, to which the new one is added.
async fn free_name(config: &Config, wanted: &str) -> Result<String> {
    let own = blocking(Config::load_users_own).await?;
    let numbered = (2..).map(|number| format!("{wanted}{number}"));
    let mut names = [wanted.to_owned()].into_iter().chain(numbered);
    let tools = || config.tools.iter().chain(&own.tools);
    let is_free = |name: &String| tools().all(|tool| tool.name != *name);
    Ok(names.find(is_free).unwrap_or_default())
}
