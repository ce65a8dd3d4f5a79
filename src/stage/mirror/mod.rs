//! A stage in another folder: a copy of the workspace that is kept, and brought up to date for each call.

mod dependencies;
mod environments;
mod folders;
mod manifest;
mod relocation;
mod surroundings;
mod sync;

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::folders::{Folder, Survey};
use self::manifest::Manifest;
use self::relocation::Relocation;
use self::surroundings::Surroundings;
use super::files::{self, Stamp};
use super::lease::{self, Lease};
use super::scan::Scanner;
use super::tree::{Checkout, Listed, Standing, Tree};
use super::view::{SeenVersion, Touched, View, ViewSource};
use super::{ignored, platform};
use crate::model::{Content, RelPath, folders_above};
use crate::process::Launch;

const POOLS: &str = "mirrors";
/// Lists the folders that the last call wrote in. It goes when anything more is run in the mirror.
const WRITTEN_IN: &str = "written-in.json";
/// With more files than this, that list is believed, which saves a look at each of them.
const LARGE: usize = 5_000;

pub struct Mirror {
    path: PathBuf,
    manifest: Manifest,
    /// The files in its ignored folders as they were when it opened, by their absolute paths.
    ignored: Manifest,
    /// The user saved these just as they were copied.
    uncertain: Vec<String>,
    /// The ignored folders that are copies of the user's.
    dependencies: Vec<String>,
    /// Those that are not, since the tool only reads.
    lacking: Vec<String>,
    relocation: Relocation,
    surroundings: Surroundings,
    revealed: Vec<String>,
    lease: Lease,
}

/// Whether `folder`, which is a real path, lies in a stage of this kind.
pub fn is_in_a_copy(state: &Path, folder: &Path) -> bool {
    folder.starts_with(crate::model::real_path(&state.join(POOLS)))
}

impl Mirror {
    pub fn open(source: &ViewSource) -> Result<Mirror> {
        let (pools, root) = (source.state.join(POOLS), source.root.path());
        let wanted = source
            .place
            .and_then(|place| place.strip_prefix("copy-")?.parse().ok());
        let lease = Lease::take(&pools.join(files::workspace_key(source.root)), wanted)?;
        fs::create_dir_all(&lease.folder)?;
        let folder = dunce::canonicalize(&lease.folder)?;
        let path = surroundings::mirror_path(&folder, root);
        let environments = environments::copies(source, &folder.join("environments"))?;
        let holds_dependencies = |folder: &&String| ignored::holds_dependencies(&root.join(folder));
        let installed = source
            .tree
            .ignored_folders
            .iter()
            .filter(holds_dependencies);
        let (lacking, dependencies) = installed.cloned().partition(|folder| {
            source.only_reads
                && !path.join(folder).exists()
                && dependencies::can_be_spared(&root.join(folder))
        });
        let copies = [(root.to_owned(), path.clone())].into_iter();
        let relocation = Relocation(copies.chain(environments).collect());
        let mut mirror = Mirror {
            surroundings: Surroundings::of(source, &path, &relocation),
            relocation,
            path,
            manifest: Manifest::default(),
            ignored: Manifest::default(),
            uncertain: Vec::new(),
            dependencies,
            lacking,
            revealed: source.revealed.to_vec(),
            lease,
        };
        // A tool may have left it in a state that syncing cannot mend, such as with a read-only folder.
        let filled = mirror.fill(source).or_else(|_| mirror.fill_anew(source));
        filled
            .with_context(|| format!("cannot copy the workspace to {}", mirror.path.display()))?;
        lease::prune(&pools);
        Ok(mirror)
    }

    fn fill_anew(&mut self, source: &ViewSource) -> Result<()> {
        files::remove(&self.lease.folder)?;
        // Half a copy is of no use, and may be what fills the disk.
        self.fill(source)
            .inspect_err(|_| _ = files::remove(&self.lease.folder))
    }

    fn fill(&mut self, source: &ViewSource) -> Result<()> {
        // From the top down, since a tool may have put a link to the user's folder in the place of one.
        let above: Vec<_> = self.path.ancestors().take(3).collect();
        above.into_iter().rev().try_for_each(files::make_folder)?;
        self.surroundings.hide()?;
        let manifest_file = self.lease.folder.join(lease::MANIFEST);
        self.manifest = Manifest::load(&manifest_file);
        let folders = folders::of(source.tree);
        let survey = folders::survey(
            &self.path,
            source.scanner,
            source.tree,
            &folders,
            &self.out_of_step(source, &folders),
        );
        let synced = sync::sync(
            source,
            &self.path,
            &survey,
            &self.relocation,
            &mut self.manifest,
        )?;
        self.uncertain = synced.uncertain;
        self.copy_dependencies(source.root.path())?;
        if source.snapshot.is_some() {
            self.note_builds(&synced.builds);
        }
        for checkout in &source.tree.checkouts {
            checkout
                .repository
                .imitate_at(&self.path.join(&checkout.prefix))?;
        }
        let head = source.tree.checkout_of("").and(source.head);
        for (name, bytes) in head.iter().flat_map(|head| head.files()) {
            let file = self.path.join(".git").join(name);
            files::remove(&file).and_then(|()| fs::write(file, bytes))?;
        }
        let uncovered = self
            .uncovered()
            .chain(synced.builds.iter().map(String::as_str));
        // A laid file may have stayed from the last call, in a folder that the workspace lacks.
        let laid = source
            .laid
            .keys()
            .flat_map(|path| folders_above(path.as_str()).chain([""]));
        let open: HashSet<_> = uncovered
            .map(folders::parent)
            .chain(laid)
            .map(str::to_owned)
            .collect();
        for folder in survey
            .folders
            .iter()
            .filter(|folder| !open.contains(folder.path))
        {
            folder.seal(&self.path, &mut self.manifest);
        }
        Ok(self.manifest.save(&manifest_file)?)
    }

    /// No seal covers these, so the folders that hold them are listed each time.
    fn uncovered(&self) -> impl Iterator<Item = &str> {
        self.dependencies
            .iter()
            .chain(&self.revealed)
            .map(String::as_str)
    }

    fn out_of_step<'a>(&self, source: &ViewSource, folders: &[Folder<'a>]) -> Vec<&'a str> {
        let record = self.lease.folder.join(WRITTEN_IN);
        let written_in = fs::read_to_string(&record)
            .ok()
            .filter(|_| source.tree.files.len() > LARGE);
        _ = fs::remove_file(record);
        let written_in = written_in
            .as_ref()
            .and_then(|it| serde_json::from_str::<HashSet<String>>(it).ok());
        let open: HashSet<_> = self.uncovered().map(folders::parent).collect();
        folders::select(folders, |folder| {
            let is_intact = || match &written_in {
                Some(written_in) => {
                    !written_in.contains(folder.path) && folder.has_its_entries(&self.path)
                }
                None => folder.has_its_seal(&self.path, &self.manifest),
            };
            open.contains(folder.path)
                || !folder.was_sealed_as_wanted(&self.manifest)
                || !is_intact()
        })
    }

    fn copy_dependencies(&mut self, root: &Path) -> Result<()> {
        let inside = self
            .dependencies
            .iter()
            .map(|folder| (root.join(folder), self.path.join(folder)));
        let folders: Vec<_> = inside
            .chain(self.relocation.0.iter().skip(1).cloned())
            .collect();
        if !folders.is_empty() {
            let file = self.lease.folder.join("dependencies");
            self.ignored = dependencies::copy(folders, &self.relocation, &Manifest::load(&file))?;
            self.ignored.save(&file)?;
        }
        Ok(())
    }

    /// What earlier calls built is not this call's work.
    fn note_builds(&mut self, builds: &[String]) {
        for folder in builds
            .iter()
            .filter(|folder| !self.dependencies.contains(folder))
        {
            for (file, metadata) in ignored::files_in(&self.path.join(folder)) {
                self.ignored
                    .insert(file, Stamp::UNSETTLED, Stamp::of(&metadata));
            }
        }
    }
}

impl View for Mirror {
    fn path(&self) -> &Path {
        &self.path
    }

    fn access(&self) -> &Path {
        &self.path
    }

    fn own_folder(&self) -> Option<&Path> {
        self.path.ancestors().nth(3)
    }

    fn place(&self) -> String {
        format!("copy-{}", self.lease.number)
    }

    fn confine(&self, mut launch: Launch) -> Launch {
        _ = fs::remove_file(self.lease.folder.join(WRITTEN_IN));
        if launch.cwd.starts_with(&self.path) {
            // An ignored folder is not mirrored, but the user may be standing in one.
            _ = fs::create_dir_all(&launch.cwd);
        }
        self.relocation.environment(&mut launch);
        // The state folder may itself lie in a repository.
        launch.env(
            "GIT_CEILING_DIRECTORIES",
            self.path.parent().unwrap_or(&self.path),
        );
        launch
    }

    fn show_surroundings(&self, is_shown: bool) -> std::io::Result<()> {
        match is_shown {
            true => self.surroundings.show(),
            false => self.surroundings.hide(),
        }
    }

    fn written_outside(&self) -> Vec<(String, PathBuf)> {
        self.surroundings.written()
    }

    fn lacking(&self) -> &[String] {
        &self.lacking
    }

    fn has_kept(&self, path: &RelPath, content: &Content) -> bool {
        let is_alike = |found: Metadata| {
            found.is_file()
                && (found.len(), platform::kind(&found))
                    == (content.bytes.len() as u64, content.kind)
        };
        files::inspect(&self.path, path).is_ok_and(|found| found.is_some_and(is_alike))
            && files::holds(&self.path.join(path.as_str()), &content.bytes[..]).unwrap_or(false)
    }

    fn touched(&self, before: &Tree, scanner: &Scanner) -> Result<Touched> {
        let folders = folders::of(before);
        let written_in = folders::select(&folders, |folder| {
            !folder.has_its_seal(&self.path, &self.manifest)
        });
        let Survey {
            found: now,
            folders,
        } = folders::survey(&self.path, scanner, before, &folders, &written_in);
        let listed: Vec<_> = folders.iter().map(|folder| folder.path).collect();
        _ = fs::write(
            self.lease.folder.join(WRITTEN_IN),
            serde_json::to_vec(&listed)?,
        );
        let changed = |file: &&Listed| self.manifest.copy_stamp(&file.path) != Some(file.stamp);
        let (ignored, files): (Vec<_>, Vec<_>) = now
            .files
            .iter()
            .filter(changed)
            .partition(|file| file.standing == Standing::Ignored);
        let gone = folders
            .iter()
            .flat_map(|folder| &folder.files)
            .copied()
            .filter(|it| now.file(&it.path).is_none());
        let was_copied = |file: &&Listed| self.manifest.copy_stamp(&file.path).is_some();
        let paths = |files: Vec<&Listed>| {
            files
                .into_iter()
                .map(|file| file.path.clone())
                .collect::<Vec<_>>()
        };
        let prefixes = now.checkouts.iter().map(|checkout| checkout.prefix.clone());
        let mut touched = Touched {
            files: paths(files),
            ignored: paths(ignored),
            ignored_folders: now.ignored_folders.clone(),
            checkouts: prefixes
                .filter(|new| before.checkouts.iter().all(|old| old.prefix != *new))
                .collect(),
            unnameable: now.unnameable.clone(),
        };
        touched
            .files
            .extend(paths(gone.filter(was_copied).collect()));
        touched.ignored.extend(now.secrets.iter().cloned());
        Ok(touched)
    }

    fn seen_version(&self, before: &Tree, path: &str) -> SeenVersion {
        let is_copied = |folder| self.dependencies.iter().any(|copied| copied == folder);
        let is_live = before.ignored_folder_of(path).is_some_and(is_copied);
        if is_live || self.uncertain.iter().any(|it| it == path) {
            SeenVersion::Live
        } else {
            SeenVersion::AsListed
        }
    }

    fn writes(&self) -> &Path {
        &self.path
    }

    fn was_written(&self, file: &Path, metadata: &Metadata) -> bool {
        self.ignored.copy_stamp(file) != Some(Stamp::of(metadata))
    }

    fn git_writes(&self, checkout: &Checkout) -> Option<[PathBuf; 2]> {
        Some([(); 2].map(|()| self.path.join(&checkout.prefix).join(".git")))
    }

    fn moved_a_branch(&self) -> bool {
        self.path.join(".git/logs").exists()
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        for secret in &self.revealed {
            _ = files::remove(&self.path.join(secret));
        }
    }
}
