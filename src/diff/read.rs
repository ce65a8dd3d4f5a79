//! The steps from a target to its change.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};

use super::base_tree::{BaseTree, folders_of};
use super::change::{Change, FileStatus, ReviewedTree, Target};
use super::content::Contents;
use super::file::{self, Loaded};
use super::listing::{self, Kind, Listing, Local, Version, rel_path};
use super::objects::Objects;
use super::revisions::Revisions;
use super::sides::{self, Candidate, Sides};
use super::skip::SkipRules;
use super::{filters, head, renames, seeds};
use crate::context::CoverageState::{Missed, Skipped};
use crate::context::{FileCoverage, Pattern, Reason, Scope, excluded_among};
use crate::model::{Buffers, RelPath};
use crate::process::Git;
use crate::process::parallel::both;
use crate::text::{name_some, read_text};
use crate::usage;

/// `exclusions` are the user's `@!patterns`.
pub fn read(scope: &Scope, target: &Target, exclusions: &[Pattern]) -> Result<Change> {
    crate::process::assert_may_block();
    let mut git = Git::at(scope.root.path()).map_err(|error| {
        usage!("{error:#}. To review files without git, name them: `moot review @src`")
    })?;
    let revisions = Revisions::of(&git, target)?;
    if let (Some(base), Some(tip)) = (&revisions.base, &revisions.tip)
        && base != tip
        && git.fetch_aside()?
    {
        // To count lines, git gets all the files in one fetch. One that it cannot get is missed later.
        _ = git.run(&["diff-tree", "-r", "--shortstat", base, tip, "--"]);
    }
    let committed = listing::between(&git, revisions.base.as_deref(), revisions.tip.as_deref())?;
    let (local, complaints) = listing::local(&git, &scope.root)?;
    let mut contents = Contents {
        scope,
        objects: Objects::new(&git),
    };
    let mut head_tree = BaseTree::new(revisions.head.as_deref());
    let in_head = |path: &RelPath| {
        head_tree
            .version(&mut contents.objects, path.as_str())
            .ok()
            .flatten()
    };
    let sides = sides::of(scope, target, &committed, &local, in_head);

    let name = match target {
        Target::Uncommitted | Target::Base(_) => None,
        Target::Staged => Some("index".to_owned()),
        Target::Commit(_) | Target::Range(_) => revisions.tip.clone(),
    };
    let buffers = if name.is_none() {
        scope.buffers.clone()
    } else {
        Buffers::default()
    };
    let change = Change {
        left_out: if name.is_none() {
            unopened_folders(&complaints)
        } else {
            Vec::new()
        },
        messages: revisions.messages(&git, target)?,
        tree: ReviewedTree {
            name,
            buffers,
            ..ReviewedTree::default()
        },
        branch: git
            .id(&["symbolic-ref", "--quiet", "HEAD"])
            .ok()
            .map(|it| it.replacen("refs/heads/", "", 1)),
        notes: revisions.notes.clone(),
        ..Change::default()
    };
    let mut reader = Reader {
        contents,
        base: BaseTree::new(revisions.base.as_deref()),
        change,
    };
    let candidates = reader.name(sides);
    let rules = reader
        .skip_rules(&candidates, &committed)
        .context("cannot read the base's attributes")?;
    let candidates = reader.without_excluded(candidates, &rules, exclusions, target)?;
    let (mut files, attributes) = both(
        || reader.load(&candidates, &rules),
        || filters::attributes(&git, &candidates),
    );
    let converted = filters::apply(&git, &mut files, &attributes?);

    let mut wanted = differences_from_disk(&git, target, &revisions, local)?;
    for file in &files {
        let is_sparse =
            || file.sides.new.is_some() && scope.root.join(&file.path).symlink_metadata().is_err();
        if file.is_put_back
            || file.sides.new.as_ref().is_some_and(|it| it.id.is_some()) && is_sparse()
        {
            wanted.insert(file.path.as_str().into(), file.sides.new.clone());
        }
    }
    reader.finish(renames::join(files), &converted);
    reader.add_rules_and_seeds(wanted, &rules, exclusions)?;
    if let (Target::Commit(_) | Target::Range(_), Some(tip)) = (target, &revisions.tip) {
        reader.change.tree.head = head::at(&git, &scope.root, tip)
            .inspect_err(|error| tracing::debug!("the stages keep the present HEAD: {error:#}"))
            .ok();
    }
    Ok(reader.change)
}

struct Reader<'a> {
    contents: Contents<'a>,
    base: BaseTree,
    change: Change,
}

impl Reader<'_> {
    fn name(&mut self, files: Listing<Sides>) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for (name, sides) in files {
            match rel_path(&name) {
                Some(path) => candidates.push(Candidate { path, sides }),
                None => {
                    let reason = "cannot be read: its name is not UTF-8";
                    self.change.left_out.push(FileCoverage::new(
                        name.escape_ascii().to_string(),
                        Missed,
                        reason,
                    ));
                }
            }
        }
        candidates
    }

    /// An ignore file is the user's own wish, unless the commits under review wrote it.
    fn skip_rules<T>(&mut self, files: &[Candidate], committed: &Listing<T>) -> Result<SkipRules> {
        let Contents { scope, objects } = &mut self.contents;
        let mut rules = SkipRules::default();
        for folder in folders_of(files.iter().map(|file| file.path.as_str())) {
            if let Some(text) =
                self.base
                    .text(objects, scope, &format!("{folder}.gitattributes"))?
            {
                rules.add_attributes(&folder, &text);
            }
            let path = format!("{folder}.mootignore");
            let text = if committed.contains_key(path.as_bytes()) {
                self.change.notes.push(format!(
                    "The change edits {path}, so that file counts as it was before"
                ));
                self.base.text(objects, scope, &path)?
            } else {
                Some(scope.root.path().join(&path))
                    .filter(|it| it.is_file())
                    .and_then(|it| read_text(&it).ok())
            };
            text.inspect(|text| rules.add_ignore_file(&folder, text));
        }
        Ok(rules)
    }

    fn without_excluded(
        &mut self,
        files: Vec<Candidate>,
        rules: &SkipRules,
        exclusions: &[Pattern],
        target: &Target,
    ) -> Result<Vec<Candidate>> {
        let scope = self.contents.scope;
        let paths = Vec::from_iter(files.iter().map(|file| file.path.as_str()));
        let excluded = excluded_among(scope, exclusions, &paths)?;
        let secrets = files
            .iter()
            .filter(|file| scope.secrets.matches(file.path.as_str()));
        let moved: HashSet<_> = secrets
            .filter(|it| it.sides.new.is_none())
            .map(|it| &it.sides.old)
            .collect();
        let (mut kept, mut repositories) = (Vec::new(), Vec::new());
        for Candidate { path, sides } in &files {
            let name = path.as_str();
            let last = sides.new.as_ref().or(sides.old.as_ref());
            let (state, reason) = match () {
                _ if scope.secrets.matches(name) => (Skipped, Reason::Secret.to_string()),
                _ if sides.new.is_some() && moved.contains(&sides.new) => {
                    (Skipped, "is a secret file under a new name".to_owned())
                }
                _ if excluded.contains(name) => (Skipped, Reason::Excluded.to_string()),
                _ if rules.ignores(name) => (Skipped, "is excluded by .mootignore".to_owned()),
                _ if name.starts_with(".workflow/") => (
                    Skipped,
                    "is one of the planning files under .workflow".to_owned(),
                ),
                _ if sides.has_conflict && matches!(target, Target::Staged) => (
                    Missed,
                    "has a conflict; resolve it, and stage the file".to_owned(),
                ),
                _ if last.is_some_and(|it| it.kind == Kind::Repository) => {
                    repositories.push(name);
                    (Skipped, describe_repository(sides))
                }
                _ => {
                    kept.push(Candidate {
                        path: path.clone(),
                        sides: sides.clone(),
                    });
                    continue;
                }
            };
            self.change
                .left_out
                .push(FileCoverage::new(name, state, reason));
        }
        self.note(
            "Not reviewed, since each is a repository of its own:",
            &repositories,
        );
        Ok(kept)
    }

    fn load(&mut self, files: &[Candidate], rules: &SkipRules) -> Vec<Loaded> {
        let (mut loaded, mut unread) = (Vec::new(), Vec::new());
        for file in files {
            match file::load(&mut self.contents, rules, file) {
                Ok(file) => loaded.extend(file),
                Err(entry) => unread.push((file, entry)),
            }
        }
        // A file that was only moved has nothing to read, however large it is.
        let only = |one: &Option<Version>, other: &Option<Version>| {
            one.clone().filter(|_| other.is_none())
        };
        let [gone, come]: [HashMap<Version, &RelPath>; 2] = [false, true].map(|is_new| {
            let ends = unread.iter().filter_map(
                |(
                    Candidate {
                        path,
                        sides: Sides { old, new, .. },
                    },
                    _,
                )| {
                    Some((
                        if is_new {
                            only(new, old)
                        } else {
                            only(old, new)
                        }?,
                        path,
                    ))
                },
            );
            ends.collect()
        });
        for (
            Candidate {
                sides: Sides { old, new, .. },
                ..
            },
            mut entry,
        ) in unread
        {
            let from = only(new, old)
                .and_then(|it| gone.get(&it))
                .map(|path| format!("from {path}"));
            let to = || {
                only(old, new)
                    .and_then(|it| come.get(&it))
                    .map(|path| format!("to {path}"))
            };
            if let Some(way) = from.or_else(to).filter(|_| entry.state == Missed) {
                (entry.state, entry.reason) = (
                    Skipped,
                    format!("was moved {way}, and is otherwise the same").into(),
                );
            }
            self.change.left_out.push(entry);
        }
        loaded
    }

    fn finish(&mut self, files: Vec<Loaded>, converted: &HashSet<RelPath>) {
        let (mut keys, mut put_back, mut overtaken) = (Vec::new(), Vec::new(), Vec::new());
        for file in files {
            put_back.extend(file.is_put_back.then(|| file.path.clone()));
            overtaken.extend((!file.only_staged.is_empty()).then(|| file.path.clone()));
            let converts = converted.contains(&file.path);
            if let Some((file, has_key)) = file.finish(converts) {
                keys.extend(has_key.then(|| file.path.clone()));
                self.change.files.push(file);
            }
        }
        self.note("A private key was masked in", &keys);
        self.note(
            "Reviewed as staged, since the working file does not have the change:",
            &put_back,
        );
        self.note(
            "The index has lines that the working file does not, and --staged reviews them in place:",
            &overtaken,
        );
        self.change.left_out.sort_by(|a, b| a.file.cmp(&b.file));
    }

    fn add_rules_and_seeds(
        &mut self,
        wanted: Listing<Option<Version>>,
        skip: &SkipRules,
        exclusions: &[Pattern],
    ) -> Result<()> {
        let (Contents { scope, objects }, files) = (&mut self.contents, &self.change.files);
        if files.is_empty() {
            return Ok(());
        }
        let origins = files.iter().filter_map(|file| match &file.status {
            FileStatus::Renamed { from } => Some(from),
            _ => None,
        });
        let changed = files.iter().map(|file| &file.path).chain(origins);
        let mut rules = self
            .base
            .rules(objects, scope, changed)
            .context("cannot read the base's rules")?;
        let paths = Vec::from_iter(rules.iter().map(|rule| rule.path.as_str()));
        let excluded = excluded_among(scope, exclusions, &paths).unwrap_or_default();
        let excluded: HashSet<String> = excluded.into_iter().map(str::to_owned).collect();
        rules.retain(|rule| {
            !excluded.contains(rule.path.as_str()) && !skip.ignores(rule.path.as_str())
        });
        let (seeds, absent) = seeds::of(&mut self.contents, wanted, files);
        (self.change.rules, self.change.tree.seeds) = (rules, seeds);
        self.note(
            "The reviewed tree could not be rebuilt whole. The tools lack",
            &absent,
        );
        Ok(())
    }

    fn note(&mut self, lead: &str, names: &[impl std::fmt::Display]) {
        self.change
            .notes
            .extend((!names.is_empty()).then(|| format!("{lead} {}", name_some(names))));
    }
}

/// The reviewed tree's version of each file that the disk has otherwise.
fn differences_from_disk(
    git: &Git<'_>,
    target: &Target,
    revisions: &Revisions,
    local: Listing<Local>,
) -> Result<Listing<Option<Version>>> {
    let local = local.into_iter();
    Ok(match target {
        Target::Uncommitted | Target::Base(_) => Listing::new(),
        Target::Staged => local
            .filter(|(_, it)| it.index != it.disk)
            .map(|(path, it)| (path, it.index))
            .collect(),
        Target::Commit(_) | Target::Range(_) => {
            let later = listing::between(git, revisions.tip.as_deref(), revisions.head.as_deref())?;
            let edited = local
                .filter(|(_, it)| it.head != it.disk)
                .map(|(path, it)| (path, it.head));
            edited
                .chain(later.into_iter().map(|(path, [then, _])| (path, then)))
                .collect()
        }
    })
}

fn describe_repository(Sides { old, new, .. }: &Sides) -> String {
    let [old, new] = [old, new].map(|it| it.as_ref().map(|it| it.id.as_deref()));
    match (old, new) {
        (None, Some(None)) => "is a repository of its own; run the review inside it".to_owned(),
        (_, Some(None)) => {
            "is a submodule with other commits or edits; run the review inside it".to_owned()
        }
        (Some(Some(old)), Some(Some(new))) => {
            format!("is a submodule, moved from {old:.12} to {new:.12}")
        }
        (_, Some(Some(new))) => format!("is a new submodule, at {new:.12}"),
        (_, None) => "is a submodule that was removed".to_owned(),
    }
}

/// Git only warns of a folder that it cannot list, and new files may lie there.
fn unopened_folders(complaints: &str) -> Vec<FileCoverage> {
    let folders = complaints.lines().filter_map(|line| {
        line.strip_prefix("warning: could not open directory '")?
            .rsplit_once("/': ")
    });
    folders
        .map(|(folder, cause)| {
            FileCoverage::new(folder, Missed, format!("cannot be read: {cause}"))
        })
        .collect()
}
