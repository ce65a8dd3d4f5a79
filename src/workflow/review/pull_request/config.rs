//! The config that a pull request is reviewed under. The checkout may hold the pull request's own, as it does in CI.

use anyhow::Result;

use crate::call::{Redactor, Workspace};
use crate::config::{Config, ProjectFiles, Tool, ToolKind, Unavailable};
use crate::forge::Site;
use crate::model::{Cancelled, Root, Seat, file_name};
use crate::process::Git;
use crate::run::{Choice, PickMany, Run};
use crate::text::{name_some, read_text};
use crate::usage;

const CONFIG: &str = ".moot/config.json";
const WHY: &str = "a pull request is a stranger's text, and could steer a program on this machine";

/// Gives the run the `base`'s config and rules, and no local program but those that the user names.
pub async fn settle(run: &mut Run, site: &Site, base: &str, named: &[Seat]) -> Result<()> {
    let (base, tokens) = (base.to_owned(), site.variables_with_tokens());
    let load = move |Workspace { config, root, .. }: &Workspace| {
        let project = project_files(root, &base)?;
        let config = Config::load_with(root, config.editor_settings.as_ref(), Some(project))?;
        Ok((Redactor::new(&config), config))
    };
    let (redactor, mut config) = run.blocking(load).await?;
    let untrusted = config.untrusted.iter().map(ToString::to_string);
    untrusted
        .chain(config.warnings.clone())
        .for_each(|it| run.warn(&it));

    let mut allowed = Vec::from_iter(named.iter().map(|seat| seat.tool.clone()));
    let has_only_programs = config.usable().next().is_some() && config.usable().all(is_a_program);
    if allowed.is_empty() && has_only_programs && run.is_attended() {
        allowed = run.ask("programs", which_may_read(&config)).await?;
        anyhow::ensure!(!allowed.is_empty(), Cancelled);
    }
    let mut held_back = Vec::new();
    for tool in config.tools.iter_mut().filter(|it| it.is_usable()) {
        tool.withheld_env.clone_from(&tokens);
        // Being unavailable also keeps it from standing in for a seat that fails.
        if is_a_program(tool) && !allowed.contains(&tool.name) {
            let reason = "it is a local program, and was not named in --tools";
            tool.unavailable = Some(Unavailable::Other(reason.to_owned()));
            held_back.push(tool.name.clone());
        }
    }
    if let (Some(first), []) = (held_back.first(), &allowed[..]) {
        let names = name_some(&held_back);
        if config.usable().next().is_none() {
            return Err(usage!(
                "{WHY}. To let one review it, name it, as in `--tools {first}` (you have {names}). Or add an API endpoint with `moot init`"
            ));
        }
        run.note(&format!(
            "Left out unless --tools names them: {names}, since {WHY}"
        ));
    }
    run.reconfigure(config, redactor);
    Ok(())
}

fn is_a_program(tool: &Tool) -> bool {
    !matches!(tool.kind, ToolKind::Endpoint(_))
}

/// None starts ticked.
fn which_may_read(config: &Config) -> PickMany<String> {
    let option = |Tool { name, .. }: &Tool| {
        (
            name.clone(),
            Choice::new(name, name, "It runs with your rights"),
        )
    };
    let question = format!("Tick the tools that may review it. Mind that {WHY}.");
    PickMany::new("Tools", question, config.usable().map(option))
}

/// A config that git does not track is the user's own.
fn project_files(root: &Root, base: &str) -> Result<ProjectFiles> {
    let mut git = Git::at(root.path())?;
    git.fetch_aside()?;
    let mut project = ProjectFiles::default();
    let listing = git.run(&["ls-tree", "-z", base, "--", CONFIG, ".moot/rules/"])?;
    // A link could lead to a secret.
    for entry in listing.split('\0').filter(|it| it.starts_with("100")) {
        let Some((facts, path)) = entry.split_once('\t') else {
            continue;
        };
        let id = facts.rsplit(' ').next().unwrap_or_default();
        let text = git
            .run(&["cat-file", "blob", id])?
            .trim_start_matches('\u{feff}')
            .to_owned();
        match path {
            CONFIG => project.config = Some(text),
            _ => project.rules.push((file_name(path).to_owned(), text)),
        }
    }
    let file = root.path().join(CONFIG);
    // On a file system that ignores case, or through a link, a tracked file could pass for it.
    let tracked = git.run(&["ls-files", "-z"])?.to_lowercase();
    let is_tracked = tracked.split('\0').any(|it| it == CONFIG || it == ".moot");
    if !is_tracked && file.is_file() {
        project.config = Some(read_text(&file)?);
    }
    Ok(project)
}
