//! Sets tools up in the user's config file.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indexmap::IndexMap;
use tempfile::NamedTempFile;

use super::entry::{EntryError, filled};
use super::format::{CommandEntry, Layer, ToolEntry, ToolType, VERSION, schema};
use super::source::Source;
use super::{Api, Dirs, create_private_dir, insert, program};
use crate::usage;

const SCHEMA_FILE: &str = "config.schema.json";

pub enum NewTool {
    /// An agent CLI, or a tool imported from ccw, as it is.
    Existing { name: String },
    /// A blank `model` or `key_variable` counts as none.
    Endpoint {
        name: String,
        api: Api,
        base_url: String,
        model: Option<String>,
        key_variable: Option<String>,
        writes: bool,
    },
    /// A program and its arguments, quoted as for a shell.
    Command {
        name: String,
        command_line: String,
        /// A relative path in the line starts here.
        folder: PathBuf,
    },
}

/// Adds these tools, in order, to the end of the user's config file, and returns its path. The
/// file is created if need be; otherwise it keeps all that it has, comments too.
pub fn add_user_tools(dirs: &Dirs, tools: &[NewTool]) -> Result<PathBuf> {
    let file = &dirs.config_file;
    let cannot_write = || format!("cannot write {}", file.display());
    let Some(source) = Source::read(file)? else {
        let layer = Layer {
            schema: Some(format!("./{SCHEMA_FILE}")),
            version: Some(VERSION),
            tools: Some(entries(tools, &IndexMap::new())?),
            ..Layer::default()
        };
        create(file, &layer.to_value()).with_context(cannot_write)?;
        // The schema only helps an editor, and a file of that name may be someone else's.
        _ = create(&file.with_file_name(SCHEMA_FILE), &schema());
        return Ok(file.clone());
    };
    let listed = source.layer()?.0.tools.unwrap_or_default();
    let added = entries(tools, &listed)?;
    if added.is_empty() {
        return Ok(file.clone());
    }
    let addition = Layer {
        tools: Some(added),
        ..Layer::default()
    };
    let old = fs::read(file).with_context(cannot_write)?;
    let new = insert::tools(&old, &addition.to_value()["tools"]).with_context(cannot_write)?;
    replace(file, &new).with_context(cannot_write)?;
    Ok(file.clone())
}

fn entries(
    tools: &[NewTool],
    listed: &IndexMap<String, ToolEntry>,
) -> Result<IndexMap<String, ToolEntry>> {
    let mut entries = IndexMap::new();
    for tool in tools {
        let (name, entry) = tool.entry()?;
        if !listed.contains_key(&name) {
            entries.insert(name, entry);
        } else if !matches!(tool, NewTool::Existing { .. }) {
            return Err(usage!(
                "your config has a tool named `{name}` already. Choose another name"
            ));
        }
    }
    Ok(entries)
}

impl NewTool {
    pub fn name(&self) -> &str {
        let (NewTool::Existing { name }
        | NewTool::Endpoint { name, .. }
        | NewTool::Command { name, .. }) = self;
        name.trim()
    }

    /// Says what is wrong with the tool as a config file would have it.
    pub fn check(&self) -> Result<()> {
        self.entry().map(drop)
    }

    fn entry(&self) -> Result<(String, ToolEntry)> {
        let (name, entry) = match self {
            NewTool::Existing { name } => return Ok((name.clone(), ToolEntry::default())),
            NewTool::Endpoint {
                name,
                api,
                base_url,
                model,
                key_variable,
                writes,
            } => {
                let entry = ToolEntry {
                    kind: Some(ToolType::ApiEndpoint),
                    write: writes.then_some(true),
                    api: Some(*api),
                    base_url: Some(base_url.trim().to_owned()),
                    api_key_env: filled(key_variable),
                    primary_model: filled(model),
                    ..ToolEntry::default()
                };
                (name.trim(), entry)
            }
            NewTool::Command {
                name,
                command_line,
                folder,
            } => {
                let command = Some(CommandEntry::Words(command_words(command_line, folder)?));
                (
                    name.trim(),
                    ToolEntry {
                        kind: Some(ToolType::Command),
                        command,
                        ..ToolEntry::default()
                    },
                )
            }
        };
        entry
            .checked_kind(name)
            .map_err(|EntryError(key, cause)| usage!("{}: {cause}", key.unwrap_or("name")))?;
        Ok((name.to_owned(), entry))
    }
}

/// The user typed a relative path from `folder`, but the file's would start from its own.
fn command_words(line: &str, folder: &Path) -> io::Result<Vec<String>> {
    let mut words = program::split_command(line);
    let is_path =
        |word: &&mut String| word.contains(std::path::is_separator) && !word.starts_with('~');
    if let Some(program) = words.first_mut().filter(is_path) {
        *program = std::path::absolute(folder.join(&program))?
            .display()
            .to_string();
    }
    Ok(words)
}

fn create(file: &Path, json: &serde_json::Value) -> io::Result<()> {
    draft_beside(file, format!("{json:#}\n").as_bytes())?.persist_noclobber(file)?;
    Ok(())
}

/// Keeps the file's mode, and a link that leads to it.
fn replace(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = dunce::canonicalize(file)?;
    let draft = draft_beside(&file, bytes)?;
    draft
        .as_file()
        .set_permissions(fs::metadata(&file)?.permissions())?;
    draft.persist(file)?;
    Ok(())
}

fn draft_beside(file: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = file.parent().unwrap_or(file);
    create_private_dir(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
