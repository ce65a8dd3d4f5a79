//! Opens a session with an agent, and sets its mode and model.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::connection::{Connection, IgnoreUpdates};
use crate::model::Permission;
use crate::tool::ToolError;
use crate::tool::event::{items, text};

const PROTOCOL_VERSION: u64 = 1;

/// What an agent says of itself in the handshake.
pub struct Introduction(Value);

pub struct Session {
    pub id: String,
    /// Its modes, models and options.
    state: Value,
}

/// One thing that can be chosen in a session.
struct Choice {
    method: &'static str,
    /// The request that changes it, less the session and the value.
    params: Value,
    value_key: &'static str,
    current: String,
    /// Each value, and its name for people.
    offered: Vec<(String, String)>,
}

impl Introduction {
    pub async fn ask(connection: &mut Connection) -> Result<Introduction, ToolError> {
        // With these off an agent uses its own file tools and shell, and so stays in the stage.
        let files = json!({"readTextFile": false, "writeTextFile": false});
        let params = json!({
            "protocolVersion": PROTOCOL_VERSION,
            "clientCapabilities": {"fs": files, "terminal": false},
            "clientInfo": {"name": "moot", "version": env!("CARGO_PKG_VERSION")},
        });
        let result = connection
            .request("initialize", params, &mut IgnoreUpdates)
            .await?;
        match &result["protocolVersion"] {
            version if *version == PROTOCOL_VERSION => Ok(Introduction(result)),
            version => Err(ToolError::failed(format!(
                "speaks version {version} of ACP, and moot speaks version {PROTOCOL_VERSION}"
            ))),
        }
    }

    pub fn version(&self) -> Option<&str> {
        self.0["agentInfo"]["version"].as_str()
    }

    /// The request that goes on with an earlier session, if the agent has one.
    pub fn way_to_resume(&self) -> Option<&'static str> {
        if self.offers("resume") {
            return Some("session/resume");
        }
        (self.0["agentCapabilities"]["loadSession"] == true).then_some("session/load")
    }

    fn offers(&self, capability: &str) -> bool {
        self.0["agentCapabilities"]["sessionCapabilities"][capability].is_object()
    }
}

impl Session {
    pub async fn open(
        connection: &mut Connection,
        agent: &Introduction,
        cwd: &Path,
        more_folders: &[PathBuf],
        earlier: Option<&str>,
    ) -> Result<Session, ToolError> {
        let mut params = json!({"cwd": cwd.to_string_lossy(), "mcpServers": []});
        if agent.offers("additionalDirectories") && !more_folders.is_empty() {
            let folders = more_folders.iter().map(|folder| folder.to_string_lossy());
            params["additionalDirectories"] = folders.collect();
        }
        let method = match (earlier, agent.way_to_resume()) {
            (None, _) => "session/new",
            (Some(id), Some(method)) => {
                params["sessionId"] = id.into();
                method
            }
            (Some(_), None) => return Err(ToolError::failed("no longer resumes sessions")),
        };
        let state = connection
            .request(method, params, &mut IgnoreUpdates)
            .await?;
        let Some(id) = earlier.or(state["sessionId"].as_str()).map(str::to_owned) else {
            return Err(ToolError::failed("opened a session and gave it no id"));
        };
        Ok(Session { id, state })
    }

    /// Leaves a mode in which the agent would not ask, so that moot gets to answer.
    pub async fn make_it_ask(
        &mut self,
        connection: &mut Connection,
        permission: Permission,
    ) -> Result<(), ToolError> {
        let Some(mode) = self.listed("mode").or_else(|| self.option("mode")) else {
            return Ok(());
        };
        let asking: &[&str] = match permission {
            Permission::Write => &["default"],
            _ if mode.current == "plan" => &[],
            _ => &["read-only", "default"],
        };
        let is_offered = |id: &&&str| mode.offered.iter().any(|(value, _)| value == **id);
        match asking.iter().find(is_offered) {
            Some(id) => self.set(connection, mode, id).await,
            None => Ok(()),
        }
    }

    /// Returns the model in use, if the agent names one.
    pub async fn choose_model(
        &mut self,
        connection: &mut Connection,
        wanted: Option<&str>,
    ) -> Result<Option<String>, ToolError> {
        let model = self.option("model").or_else(|| self.listed("model"));
        match (model, wanted) {
            (model, None) => Ok(model.map(|model| model.name_of_current())),
            (Some(model), Some(wanted)) => {
                // An agent may take more models than it lists.
                let value = model.value_for(wanted).unwrap_or(wanted).to_owned();
                self.set(connection, model, &value).await?;
                Ok(Some(wanted.to_owned()))
            }
            (None, Some(wanted)) => Err(ToolError::failed(format!(
                "offers no choice of model, so it cannot be given `{wanted}`. Name the model in its `command`"
            ))),
        }
    }

    /// As with the agent CLIs, an effort is ignored where there is no such choice.
    pub async fn choose_effort(
        &mut self,
        connection: &mut Connection,
        wanted: Option<&str>,
    ) -> Result<(), ToolError> {
        let (Some(effort), Some(wanted)) = (self.option("thought_level"), wanted) else {
            return Ok(());
        };
        let value = effort.value_for(wanted).unwrap_or(wanted).to_owned();
        self.set(connection, effort, &value).await
    }

    async fn set(
        &mut self,
        connection: &mut Connection,
        mut choice: Choice,
        value: &str,
    ) -> Result<(), ToolError> {
        if choice.current == value {
            return Ok(());
        }
        choice.params["sessionId"] = self.id.as_str().into();
        choice.params[choice.value_key] = value.into();
        let result = connection
            .request(choice.method, choice.params, &mut IgnoreUpdates)
            .await?;
        // Another model may have other options.
        if let (Some(options), Some(state)) =
            (result.get("configOptions"), self.state.as_object_mut())
        {
            state.insert("configOptions".to_owned(), options.clone());
        }
        Ok(())
    }

    fn option(&self, category: &str) -> Option<Choice> {
        let options = items(&self.state["configOptions"]);
        let option = options.iter().find(|it| it["category"] == category)?;
        let ungrouped =
            items(&option["options"])
                .iter()
                .flat_map(|entry| match &entry["options"] {
                    Value::Array(group) => group,
                    _ => std::slice::from_ref(entry),
                });
        Some(Choice {
            method: "session/set_config_option",
            params: json!({"configId": option["id"]}),
            value_key: "value",
            current: text(&option["currentValue"]).to_owned(),
            offered: ungrouped.map(|entry| named(entry, "value")).collect(),
        })
    }

    /// Modes and models had lists of their own before the protocol had options.
    fn listed(&self, what: &str) -> Option<Choice> {
        let (method, value_key, list, id, current) = match what {
            "mode" => (
                "session/set_mode",
                "modeId",
                "/modes/availableModes",
                "id",
                "/modes/currentModeId",
            ),
            _ => (
                "session/set_model",
                "modelId",
                "/models/availableModels",
                "modelId",
                "/models/currentModelId",
            ),
        };
        let list = self.state.pointer(list)?.as_array()?;
        Some(Choice {
            method,
            params: json!({}),
            value_key,
            current: self.state.pointer(current).map_or("", text).to_owned(),
            offered: list.iter().map(|entry| named(entry, id)).collect(),
        })
    }
}

impl Choice {
    fn value_for(&self, wanted: &str) -> Option<&str> {
        let by_value = self.offered.iter().find(|(value, _)| value == wanted);
        let by_name = || {
            self.offered
                .iter()
                .find(|(_, name)| name.eq_ignore_ascii_case(wanted))
        };
        by_value.or_else(by_name).map(|(value, _)| value.as_str())
    }

    fn name_of_current(self) -> String {
        let current = self
            .offered
            .into_iter()
            .find(|(value, _)| *value == self.current);
        current
            .map(|(_, name)| name)
            .filter(|name| !name.is_empty())
            .unwrap_or(self.current)
    }
}

fn named(entry: &Value, id: &str) -> (String, String) {
    (text(&entry[id]).to_owned(), text(&entry["name"]).to_owned())
}
