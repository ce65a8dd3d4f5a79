//! A stage at the workspace's own path: an overlay mount in a private mount namespace.

mod namespace;
mod pnpm;
mod upper;

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub use self::namespace::act_as_helper_if_asked;
use self::namespace::{Layer, Namespace};
use super::lease::Lease;
use super::platform::Watch;
use super::scan::Scanner;
use super::tree::{self, Checkout, Tree};
use super::view::{SeenVersion, Touched, View, ViewSource};
use super::{files, platform};
use crate::model::{Content, Head, RelPath, Repository, Root, folders_above};
use crate::process::Launch;

/// Each watch costs some microseconds, and counts against a limit that the user's editor shares.
const MOST_WATCHED_FOLDERS: usize = 1_000;

pub struct Overlay {
    root: Root,
    // Dropped in this order: the mounts go before the folders behind them.
    namespace: Namespace,
    layers: Vec<Layer>,
    _scratch: Scratch,
    repository: Option<Repository>,
    upper: PathBuf,
    /// The laid files that the snapshot shows.
    in_front: HashSet<RelPath>,
    /// A file that the user creates during the call shows in the stage. This tells if it has gone again.
    removals: Option<Watch>,
}

struct Scratch(Lease);

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = files::remove(&self.0.folder);
    }
}

impl Overlay {
    pub fn open(source: &ViewSource) -> Result<Overlay> {
        check_workspace(source)?;
        let pool = source.state.join("stages");
        Lease::idle(&pool).map(Scratch).for_each(drop);
        let scratch = Scratch(Lease::take(&pool, None)?);
        files::remove(&scratch.0.folder)?;
        let lowers = folders_to_cover(source).into_iter().enumerate();
        let layers = lowers.map(|(number, lower)| Layer::prepare(lower, &scratch.0.folder, number));
        let mut layers = layers.collect::<Result<Vec<_>, _>>()?;
        if let Some(snapshot) = source.snapshot {
            pin_repositories(source.tree, &mut layers).context("cannot copy git's state")?;
            layers
                .last_mut()
                .into_iter()
                .for_each(|top| top.fronts.push(snapshot.top().to_owned()));
        }
        if let Some((head, checkout)) = source.head.zip(source.tree.checkout_of("")) {
            show_head(head, &checkout.repository, &mut layers).context("cannot set git's HEAD")?;
        }
        let upper = layers
            .last()
            .context("the stage has no layer for the workspace")?
            .upper
            .clone();
        let removals = source.snapshot.and_then(|_| watch_removals(source));
        let excluded = source
            .scanner
            .excluded
            .iter()
            .map(|path| source.root.path().join(path));
        let real: Vec<_> = excluded.filter(|path| path.is_dir()).collect();
        let namespace = Namespace::create(source.root.path(), &layers, &real)?;
        for secret in source
            .tree
            .secrets
            .iter()
            .filter(|secret| !source.revealed.contains(secret))
        {
            files::remove(&namespace.access().join(secret))
                .with_context(|| format!("cannot hide {secret}"))?;
        }
        let repository = source
            .tree
            .checkout_of("")
            .map(|checkout| checkout.repository.clone());
        Ok(Overlay {
            root: source.root.clone(),
            namespace,
            layers,
            _scratch: scratch,
            repository,
            upper,
            in_front: source
                .snapshot
                .map(|it| it.laid.clone())
                .unwrap_or_default(),
            removals,
        })
    }

    /// Where writes to `path` land.
    fn upper(&self, path: &Path) -> Option<PathBuf> {
        self.layers
            .iter()
            .rev()
            .find_map(|layer| Some(layer.upper.join(path.strip_prefix(&layer.lower).ok()?)))
    }
}

impl View for Overlay {
    fn path(&self) -> &Path {
        self.root.path()
    }

    fn access(&self) -> &Path {
        self.namespace.access()
    }

    fn place(&self) -> String {
        "overlay".to_owned()
    }

    fn confine(&self, mut launch: Launch) -> Launch {
        pnpm::keep_store_outside(self.root.path(), &mut launch);
        self.namespace.enter(launch)
    }

    fn has_kept(&self, path: &RelPath, _: &Content) -> bool {
        self.in_front.contains(path)
    }

    fn is_as_laid(&self, path: &RelPath) -> bool {
        let is_written = |path: &str| fs::symlink_metadata(self.upper.join(path)).is_ok();
        // Once a folder above it has been written in, it may have been removed. Only the merged view tells.
        self.in_front.contains(path)
            && !is_written(path.as_str())
            && (!folders_above(path.as_str()).next().is_some_and(is_written)
                || matches!(files::inspect(self.access(), path), Ok(Some(_))))
    }

    fn touched(&self, before: &Tree, scanner: &Scanner) -> Result<Touched> {
        Ok(upper::touched(&self.upper, self.access(), before, scanner)?)
    }

    fn seen_version(&self, before: &Tree, path: &str) -> SeenVersion {
        let is_absent = |path: &&str| fs::symlink_metadata(self.root.path().join(path)).is_err();
        let Some(removals) = self.removals.as_ref().filter(|_| is_absent(&path)) else {
            return SeenVersion::Live;
        };
        let is_known = |folder: &&str| {
            tree::has(&before.folders, folder) || tree::has(&before.ignored_folders, folder)
        };
        let new_folders =
            folders_above(path).filter(|folder| !is_known(folder) && before.file(folder).is_none());
        let mut candidates = new_folders.filter(is_absent).chain([path]);
        match removals.ask(|removed| candidates.any(|path| removed.contains(path))) {
            Some(false) => SeenVersion::Live,
            Some(true) | None => SeenVersion::Gone,
        }
    }

    fn writes(&self) -> &Path {
        &self.upper
    }

    fn was_written(&self, _: &Path, _: &Metadata) -> bool {
        true
    }

    fn git_writes(&self, checkout: &Checkout) -> Option<[PathBuf; 2]> {
        Some([
            self.upper(&checkout.repository.own)?,
            self.upper(&checkout.repository.common)?,
        ])
    }

    fn moved_a_branch(&self) -> bool {
        let logs =
            |repository: &Repository| [repository.own.join("logs"), repository.common.join("logs")];
        self.repository
            .iter()
            .flat_map(logs)
            .any(|log| self.upper(&log).is_some_and(|upper| upper.exists()))
    }
}

fn pin_repositories(tree: &Tree, layers: &mut [Layer]) -> std::io::Result<()> {
    let pins = |layer: &Layer| layer.upper.with_extension("pins");
    let place_for = |file: &Path| {
        layers
            .iter()
            .rev()
            .find_map(|layer| Some(pins(layer).join(file.strip_prefix(&layer.lower).ok()?)))
    };
    tree.checkouts
        .iter()
        .try_for_each(|checkout| checkout.repository.pin(place_for))?;
    for layer in layers {
        layer
            .fronts
            .extend(Some(pins(layer)).filter(|pins| pins.exists()));
    }
    Ok(())
}

fn show_head(head: &Head, repository: &Repository, layers: &mut [Layer]) -> std::io::Result<()> {
    for layer in layers.iter_mut().rev() {
        if let Ok(own) = repository.own.strip_prefix(&layer.lower) {
            let front = layer.upper.with_extension("head");
            fs::create_dir_all(front.join(own))?;
            for (name, bytes) in head.files() {
                fs::write(front.join(own).join(name), bytes)?;
            }
            layer.fronts.insert(0, front);
            break;
        }
    }
    Ok(())
}

fn watch_removals(source: &ViewSource) -> Option<Watch> {
    let mut folders: Vec<_> = source.tree.folders.iter().map(String::as_str).collect();
    if folders.len() > MOST_WATCHED_FOLDERS {
        folders.sort_by_cached_key(|folder| folder.matches('/').count());
    }
    Watch::removals(
        source.root.path(),
        [""].into_iter().chain(folders).take(MOST_WATCHED_FOLDERS),
    )
}

/// The workspace and the git folders outside it, outer before inner.
fn folders_to_cover(source: &ViewSource) -> Vec<PathBuf> {
    let root = source.root.path();
    let around = root
        .ancestors()
        .skip(1)
        .filter(|_| source.tree.checkout_of("").is_none())
        .find_map(Repository::at);
    let repositories = source
        .tree
        .checkouts
        .iter()
        .map(|checkout| &checkout.repository)
        .chain(&around);
    let mut folders: Vec<_> = repositories
        .flat_map(|it| [it.common.clone(), it.own.clone()])
        .collect();
    folders.sort();
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    folders.retain(|folder| !folder.starts_with(root));
    folders.push(root.to_owned());
    folders
}

/// Refuses the workspaces in which the mount would succeed and then get in the tool's way.
fn check_workspace(source: &ViewSource) -> Result<()> {
    let user = (
        rustix::process::geteuid().as_raw(),
        rustix::process::getegid().as_raw(),
    );
    if user.0 != 0 {
        let top_is_foreign = platform::owner(&fs::metadata(source.root.path())?) != user;
        if let Some(path) = top_is_foreign
            .then_some("the workspace")
            .or(source.tree.foreign.as_deref())
        {
            bail!("{path} belongs to another user or group, and could not be written to");
        }
    }
    let mounts = fs::read("/proc/self/mounts").context("cannot read /proc")?;
    for line in String::from_utf8_lossy(&mounts).lines() {
        let point = line
            .split(' ')
            .nth(1)
            .unwrap_or_default()
            .replace("\\040", " ");
        if let Some(inside) = source.root.relative(Path::new(&point)) {
            bail!("{inside} is another file system, which an overlay cannot show");
        }
    }
    Ok(())
}
