//! Reads the layers in order and lays each over those before it.

use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use serde_json::Value;

use super::dirs::path_variable;
use super::format::{Layer, ToolEntry, VerifyEntry};
use super::merged::{KnownTool, MergedLayers, Untrusted};
use super::source::Source;
use super::{Dirs, ProjectFiles, ccw, program, secrets, trust};
use crate::model::Root;
use crate::usage;

pub fn read(
    dirs: Dirs,
    root: &Root,
    editor_settings: Option<&Value>,
    project: Option<&ProjectFiles>,
) -> Result<MergedLayers> {
    let mut merged = read_users_own(dirs)?;
    let file = &merged.dirs.config_file;
    // Going on would send code to tools that the user may have meant to rule out.
    if path_variable("MOOT_CONFIG").is_some() && !merged.files.contains(file) {
        return Err(usage!(
            "MOOT_CONFIG names {}, which does not exist. `moot init` writes it",
            file.display()
        ));
    }
    merged.add_project_file(root, project)?;
    if let Some(settings) = editor_settings {
        let source = Source::from_value("the editor's settings", settings);
        // A plugin's own settings arrive among moot's, so unknown keys are no fault here.
        let (layer, _) = source.layer()?;
        merged.add(layer, source, root.path())?;
        merged.take_keys(&settings["keys"]);
    }
    Ok(merged)
}

/// The layers that are the same in every workspace.
pub fn read_users_own(dirs: Dirs) -> Result<MergedLayers> {
    let mut merged = MergedLayers::new(dirs);
    merged.add_ccw_file()?;
    merged.add_user_file()?;
    Ok(merged)
}

/// Each field that the later layer sets replaces the earlier one's.
macro_rules! overlay {
    ($earlier:expr, $later:expr; $($field:ident),+) => {{
        $(if $later.$field.is_some() { $earlier.$field = $later.$field; })+
    }};
}

impl MergedLayers {
    /// An editor's stored keys stand in for variables. No child process inherits them.
    fn take_keys(&mut self, keys: &Value) {
        for KnownTool { entry, .. } in self.known.values_mut() {
            let key = entry
                .api_key_env
                .as_ref()
                .and_then(|name| keys[name].as_str());
            if let Some(key) = key.filter(|key| !key.trim().is_empty()) {
                (entry.api_key, entry.api_key_env) = (Some(key.to_owned()), None);
            }
        }
    }

    fn add_ccw_file(&mut self) -> Result<()> {
        let home = self.dirs.home.clone();
        let Some(source) = self.open(&home.join(".claude").join("cli-tools.json"))? else {
            return Ok(());
        };
        self.add(ccw::import(&source, &home)?, source, &home)
    }

    fn add_user_file(&mut self) -> Result<()> {
        let file = self.dirs.config_file.clone();
        let Some(source) = self.open(&file)? else {
            return Ok(());
        };
        let (layer, warnings) = source.layer()?;
        self.warnings.extend(warnings);
        self.add(layer, source, file.parent().unwrap_or(&file))
    }

    fn add_project_file(&mut self, root: &Root, given: Option<&ProjectFiles>) -> Result<()> {
        let file = root.path().join(".moot").join("config.json");
        if file == self.dirs.config_file {
            return Ok(());
        }
        let source = match given {
            Some(given) => given
                .config
                .clone()
                .map(|text| Source::of_file(&file, text)),
            None => self.open(&file)?,
        };
        let Some(source) = source else {
            return Ok(());
        };
        let (mut layer, warnings) = source.layer()?;
        self.warnings.extend(warnings);
        self.drop_tools_of_others(&mut layer, &source);
        let (harmless, sensitive) = trust::split(layer.clone(), self);
        if let Some(text) = sensitive.filter(|text| !trust::is_approved(&self.dirs, root, text)) {
            tracing::debug!(?file, "left out the part that has not been approved");
            self.untrusted = Some(Untrusted { file, text });
            layer = harmless;
        }
        self.add(layer, source, root.path())
    }

    /// A project is shared, so it may name a tool that only a teammate has.
    fn drop_tools_of_others(&mut self, project: &mut Layer, source: &Source) {
        let Some(tools) = &mut project.tools else {
            return;
        };
        tools.retain(|name, entry| {
            let exists = self.known.contains_key(name) || entry.tool_type(name).is_some();
            if !exists {
                self.warnings.push(
                    source.message(&["tools", name], "you have no such tool, so it is skipped"),
                );
            }
            exists
        });
    }

    fn open(&mut self, file: &Path) -> Result<Option<Source>> {
        let source = Source::read(file)?;
        tracing::debug!(?file, found = source.is_some(), "looked for a config file");
        Ok(source.inspect(|_| self.files.push(file.to_owned())))
    }

    /// Relative paths in `layer` start from `base`.
    fn add(&mut self, mut layer: Layer, source: Source, base: &Path) -> Result<()> {
        check_globs(&layer, &source)?;
        let source = Rc::new(source);
        if let Some(tools) = layer.tools.take().filter(|tools| !tools.is_empty()) {
            self.listed = Some(tools.keys().cloned().collect());
            self.settings.default_tool = None;
            for (name, mut entry) in tools {
                program::anchor_paths(&mut entry, base, &self.dirs.home);
                self.add_tool(name, entry, &source);
            }
        }
        self.add_settings(layer);
        Ok(())
    }

    fn add_tool(&mut self, name: String, later: ToolEntry, source: &Rc<Source>) {
        let same_type = |known: &&mut KnownTool| {
            later.kind.is_none() || later.kind == known.entry.tool_type(&name)
        };
        let Some(known) = self.known.get_mut(&name).filter(same_type) else {
            self.known.insert(
                name,
                KnownTool {
                    entry: later,
                    source: source.clone(),
                },
            );
            return;
        };
        if later != ToolEntry::default() {
            known.source = source.clone();
        }
        let entry = &mut known.entry;
        if later.base_url.is_some() || later.settings_file.is_some() || later.command.is_some() {
            entry.broken = None;
        }
        if later.api_key.is_some() || later.api_key_env.is_some() {
            (entry.api_key, entry.api_key_env) = (later.api_key, later.api_key_env);
        }
        entry
            .env
            .get_or_insert_default()
            .extend(later.env.unwrap_or_default());
        overlay!(entry, later; enabled, command, base, api, base_url, primary_model, secondary_model);
        overlay!(entry, later; available_models, tags, effort, settings_file, env_file, write);
        overlay!(entry, later; timeout_seconds, context_tokens, max_output_tokens);
        overlay!(entry, later; headers, context_window, functions, schema_with_functions);
    }

    fn add_settings(&mut self, later: Layer) {
        let settings = &mut self.settings;
        overlay!(settings, later; default_tool, isolation, fallback, verify, verify_secrets, shell);
        overlay!(settings, later; context_tokens, code_actions);
        settings
            .secrets
            .get_or_insert_default()
            .extend(later.secrets.unwrap_or_default());
        let (limits, later_limits) = (
            settings.limits.get_or_insert_default(),
            later.limits.unwrap_or_default(),
        );
        overlay!(limits, later_limits; file_bytes, prompt_bytes, output_bytes, call_seconds, silence_seconds);
        overlay!(limits, later_limits; change_set_files, concurrent_calls, review_calls);
        overlay!(limits, later_limits; function_rounds, function_bytes);
        let (history, later_history) = (
            settings.history.get_or_insert_default(),
            later.history.unwrap_or_default(),
        );
        overlay!(history, later_history; keep_days, keep_calls, keep_megabytes);
    }
}

fn check_globs(layer: &Layer, source: &Source) -> Result<()> {
    let check = |key: &str, glob: &String| {
        secrets::check(glob).map_err(|cause| source.error(&[key], cause))
    };
    layer
        .secrets
        .iter()
        .flatten()
        .try_for_each(|glob| check("secrets", glob))?;
    layer
        .verify_secrets
        .iter()
        .flatten()
        .try_for_each(|glob| check("verifySecrets", glob))?;
    match &layer.verify {
        Some(VerifyEntry::ByGlob(commands)) => {
            commands.keys().try_for_each(|glob| check("verify", glob))
        }
        _ => Ok(()),
    }
}
