//! What a call asks of this module, and what it gets.

use std::sync::Arc;

use anyhow::Result;

use super::matches::{Match, Resolved};
use super::omission::{Omission, Reason};
use super::pattern::Pattern;
use super::problem::Problem;
use super::query::Query;
use super::rank::rank;
use super::read::is_private_key;
use super::resolve::Resolver;
use super::scope::Scope;
use super::spec::{ContextSpec, Patterns};
use crate::model::Selection;
use crate::usage;

/// A pasted log or diff may be full of `@words`, and each costs a look at the disk.
const MOST_MENTIONS: usize = 200;
/// Up to this many files are all read in order to rank them.
const MOST_READ_WHOLLY: usize = 8000;
/// In a larger tree the paths have to narrow it down, or every call would start with a long wait.
const READ_OF_MORE: usize = 400;

#[derive(Clone)]
pub struct Gathered {
    /// The patterns of the `CONTEXT` field that match nothing.
    pub misses: Vec<String>,
    pub(super) scope: Scope,
    pub(super) query: Query,
    pub(super) selection: Option<Selection>,
    pub(super) wanted: Wanted,
    pub(super) has_instructions: bool,
}

#[derive(Clone)]
pub(super) enum Wanted {
    Nothing,
    Files(Arc<Resolved>),
    /// The default scope, less these exclusions. It is walked only when, and as far as, it is needed.
    Everything(Vec<Pattern>),
}

/// A bad glob, an outside folder and a selection in a secret file are usage errors.
/// The `@words` of `task` count if they match, and its words steer the ranking.
pub fn gather(scope: &Scope, spec: &ContextSpec, task: &str) -> Result<Gathered> {
    let (selection, query) = (
        spec.selection.clone(),
        Query::new(task, spec.selected_text()),
    );
    let mut gathered = Gathered {
        misses: Vec::new(),
        scope: scope.clone(),
        query,
        selection,
        wanted: Wanted::Nothing,
        has_instructions: true,
    };
    if let Some(selection) = &spec.selection {
        refuse_secret(scope, selection)?;
    } else if spec.patterns.excludes_everything() {
        return Ok(gathered);
    }
    scope.check_other_configs()?;
    let mut resolver = Resolver::new(scope);
    let field = spec.patterns.as_slice();
    for pattern in field {
        match resolver.add(pattern) {
            Err(problem) if problem.is_usage() => {
                return Err(usage!("{}", problem.explain(pattern)));
            }
            Err(Problem::LeftOut(Omission { named: true, .. })) | Ok(()) => {}
            Err(_) => gathered.misses.push(pattern.to_string()),
        }
    }
    let (mentioned, outside) = add_mentions(scope, &mut resolver, task, field);
    let (exclusions, inclusions): (Vec<_>, Vec<_>) = field
        .iter()
        .cloned()
        .chain(mentioned)
        .partition(|p| p.excludes);
    gathered.wanted = if inclusions.is_empty() && outside.is_empty() && spec.selection.is_none() {
        Wanted::Everything(exclusions)
    } else {
        let mut resolved = resolver.finish();
        resolved.omissions.extend(outside);
        Wanted::Files(Arc::new(resolved))
    };
    Ok(gathered)
}

/// A usage error for the first pattern of a `CONTEXT` field that is wrong or brings nothing.
pub fn check(scope: &Scope, patterns: &Patterns) -> Result<()> {
    scope.check_other_configs()?;
    let (found, written) = (patterns.as_slice(), patterns.to_string());
    if let (true, Some(word)) = (found.is_empty(), written.split_whitespace().next())
        && !written.to_ascii_lowercase().contains("memory:")
    {
        return Err(usage!(
            "`{patterns}` holds no pattern. Each starts with `@`, as in `@{word}`"
        ));
    }
    let mut resolver = Resolver::new(scope);
    resolver.stop_after(1);
    found.iter().try_for_each(|pattern| {
        resolver
            .add(pattern)
            .map_err(|problem| usage!("{}", problem.explain(pattern)))
    })
}

impl Gathered {
    pub(super) fn resolved(&self, enough: usize) -> Arc<Resolved> {
        match &self.wanted {
            Wanted::Nothing => Arc::default(),
            Wanted::Files(resolved) => resolved.clone(),
            Wanted::Everything(exclusions) => {
                let mut resolver = Resolver::new(&self.scope);
                resolver.stop_after(enough);
                resolver.add_everything();
                exclusions
                    .iter()
                    .for_each(|exclusion| _ = resolver.add(exclusion));
                Arc::new(resolver.finish())
            }
        }
    }

    /// Without the selection's file.
    pub(super) fn ranked<'a>(&self, resolved: &'a Resolved, depth: usize) -> Vec<(&'a Match, f32)> {
        let near = self.selection.as_ref().map(|selection| &selection.file);
        let mut ranked = rank(&self.scope, &resolved.files, &self.query, near, depth);
        ranked.retain(|(file, _)| {
            near.is_none_or(|near| near.rel.as_str() != file.path || near.root != file.root)
        });
        ranked
    }
}

/// How many files to read for a ranking that decides what a model sees.
pub(super) fn thorough_depth(resolved: &Resolved) -> usize {
    if resolved.files.len() > MOST_READ_WHOLLY {
        READ_OF_MORE
    } else {
        MOST_READ_WHOLLY
    }
}

fn refuse_secret(scope: &Scope, Selection { file, document, .. }: &Selection) -> Result<()> {
    let path = file.rel.as_str();
    let is_secret =
        scope.is_secret(&file.root, path) || scope.admit(&file.root, path) == Err(Reason::Secret);
    if is_secret || is_private_key(document) {
        return Err(usage!(
            "{path} {}. Select text in another file",
            Reason::Secret
        ));
    }
    Ok(())
}

/// Returns the task's `@words` that count, and those that name something real outside the scope.
fn add_mentions(
    scope: &Scope,
    resolver: &mut Resolver<'_>,
    task: &str,
    field: &[Pattern],
) -> (Vec<Pattern>, Vec<Omission>) {
    let mut seen: std::collections::HashSet<String> =
        field.iter().map(Pattern::to_string).collect();
    let is_wordlike = |pattern: &Pattern| {
        pattern
            .path
            .contains(|c: char| c.is_alphanumeric() || c == '*')
    };
    let mentions = Pattern::in_text(task)
        .into_iter()
        .filter(|word| is_wordlike(word) && seen.insert(word.to_string()));
    let (mut counted, mut outside) = (Vec::new(), Vec::new());
    for mention in mentions.take(MOST_MENTIONS) {
        match resolver.add(&mention) {
            Ok(()) | Err(Problem::LeftOut(Omission { named: true, .. })) => counted.push(mention),
            Err(Problem::Outside(_))
                if mention.path.starts_with("../") && scope.cwd.join(&mention.path).exists() =>
            {
                outside.push(Omission {
                    path: mention.path,
                    reason: Reason::Outside,
                    named: true,
                });
            }
            Err(_) => {}
        }
    }
    (counted, outside)
}
