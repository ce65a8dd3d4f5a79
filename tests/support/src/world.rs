//! The scratch machine that one test lives in.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::programs::{UTILITIES, system_program};
use crate::{Command, moot_binary, processes};

/// A temporary folder with a home, a state folder and a workspace, and an environment that knows nothing else.
///
/// Its `PATH` has `moot`, git and basic utilities. Relative paths are relative to the workspace. Dropping it
/// ends its processes and deletes it, unless `MOOT_TEST_KEEP` is set.
pub struct World {
    root: PathBuf,
    workspace: PathBuf,
    environment: Mutex<BTreeMap<OsString, OsString>>,
}

impl World {
    /// An empty workspace that is no repository.
    pub fn new() -> Self {
        Self::named("workspace")
    }

    /// A workspace that is a repository, on `main`, with one empty commit.
    pub fn with_git() -> Self {
        let world = Self::new();
        world.init_git();
        world
    }

    /// An empty workspace whose folder has this name, such as `My Proj é`.
    pub fn named(name: &str) -> Self {
        Self::inside(&std::env::temp_dir(), name)
    }

    /// The same, with its root in `folder`.
    pub fn inside(folder: &Path, name: &str) -> Self {
        let root = tempfile::Builder::new()
            .prefix("moot-")
            .tempdir_in(folder)
            .unwrap()
            .keep()
            .canonicalize()
            .unwrap();
        let world = Self {
            workspace: root.join(name),
            root,
            environment: Mutex::default(),
        };
        for folder in [
            world.workspace.clone(),
            world.home(),
            world.state(),
            world.tmp(),
            world.bin(),
        ] {
            fs::create_dir_all(folder).unwrap();
        }
        world.set_env("HOME", world.home());
        world.set_env("TMPDIR", world.tmp());
        world.set_env("PATH", world.bin());
        world.set_env("SHELL", world.bin().join("bash"));
        world.set_env("LANG", "C.UTF-8");
        world.set_env("GIT_CONFIG_NOSYSTEM", "1");
        // So that the same commits have the same ids in two worlds.
        world.set_env("GIT_AUTHOR_DATE", "2024-01-01T00:00:00Z");
        world.set_env("GIT_COMMITTER_DATE", "2024-01-01T00:00:00Z");
        world.set_env("MOOT_STATE_DIR", world.state());
        world.set_env(processes::MARKER, &world.root);
        for name in UTILITIES.split_whitespace() {
            if let Some(program) = system_program(name) {
                world.link_program(name, program);
            }
        }
        world.link_program("moot", moot_binary());
        world
    }

    /// The folder that holds all the others. Good for files that must lie outside the workspace.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn workspace(&self) -> &Path {
        &self.workspace
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// `MOOT_STATE_DIR`.
    pub fn state(&self) -> PathBuf {
        self.root.join("state")
    }

    /// `TMPDIR`.
    pub fn tmp(&self) -> PathBuf {
        self.root.join("tmp")
    }

    /// The only folder on `PATH`.
    pub fn bin(&self) -> PathBuf {
        self.root.join("bin")
    }

    /// `path` in the workspace. An absolute path stays as it is, here and in the methods below.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.workspace.join(path)
    }

    /// Writes a file, with the folders that it needs, and returns its absolute path.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        write_file(self.path(path), content)
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        String::from_utf8(self.read_bytes(path)).expect("the file is UTF-8")
    }

    #[track_caller]
    pub fn read_bytes(&self, path: impl AsRef<Path>) -> Vec<u8> {
        let path = self.path(path);
        match fs::read(&path) {
            Ok(content) => content,
            Err(error) => panic!("cannot read {}: {error}", path.display()),
        }
    }

    /// True for a dangling symlink too.
    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    /// Makes the workspace a repository on `main`, and commits whatever it holds.
    pub fn init_git(&self) {
        self.git(["init", "--quiet", "--template=", "--initial-branch=main"]);
        self.commit("Start");
    }

    /// Commits every change.
    pub fn commit(&self, message: &str) {
        self.git(["add", "--all"]);
        self.git(["commit", "--quiet", "--allow-empty", "--message", message]);
    }

    /// Runs git in the workspace and returns its stdout. It must succeed.
    #[track_caller]
    pub fn git(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
        let settings = self.home().join(".gitconfig");
        if !settings.exists() {
            self.write(
                settings,
                "[user]\nname = Test\nemail = test@example.invalid\n[maintenance]\nauto = false\n",
            );
        }
        self.command("git").args(args).success().stdout
    }

    /// The user's config file. `MOOT_CONFIG` points at it once something has been written to it.
    pub fn config_path(&self) -> PathBuf {
        self.home().join(".config/moot/config.json")
    }

    /// Merges `settings` into the user's config. Objects merge key by key, and keep their order.
    pub fn config(&self, settings: Value) {
        self.merge_json(self.config_path(), settings);
        self.set_env("MOOT_CONFIG", self.config_path());
    }

    /// Replaces the user's config by these very bytes.
    pub fn write_config(&self, content: impl AsRef<[u8]>) {
        self.set_env("MOOT_CONFIG", self.write(self.config_path(), content));
    }

    /// Merges `addition` into a JSON file, which need not exist.
    pub fn merge_json(&self, path: impl AsRef<Path>, addition: Value) {
        merge_into_file(self.path(path), addition);
    }

    /// Sets a variable for everything that starts from now on.
    pub fn set_env(&self, name: &str, value: impl AsRef<OsStr>) {
        self.environment
            .lock()
            .insert(name.into(), value.as_ref().into());
    }

    pub fn remove_env(&self, name: &str) {
        self.environment.lock().remove(OsStr::new(name));
    }

    /// Puts a shell script on `PATH`, such as a stand-in for an agent CLI.
    pub fn add_program(&self, name: &str, script: &str) -> PathBuf {
        let path = self.write(self.vacate(name), format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// Puts an existing program on `PATH`: `world.link_program("rg", pinned("rg"))`.
    pub fn link_program(&self, name: &str, program: impl AsRef<Path>) {
        symlink(program, self.vacate(name)).unwrap();
    }

    pub fn remove_program(&self, name: &str) {
        fs::remove_file(self.bin().join(name)).unwrap();
    }

    /// The real binary, in the workspace.
    pub fn moot(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        self.command(moot_binary()).args(args)
    }

    /// A shell script, in the workspace.
    pub fn shell(&self, script: &str) -> Command {
        self.command("sh").args(["-c", script])
    }

    /// Any program, in the workspace. A bare name is looked up on the world's `PATH`.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = std::process::Command::new(self.bin().join(program));
        command
            .env_clear()
            .envs(self.environment.lock().iter())
            .current_dir(&self.workspace);
        Command::from(command)
    }

    /// Writing through an entry of `bin` would overwrite the system's program that it links to.
    fn vacate(&self, name: &str) -> PathBuf {
        let path = self.bin().join(name);
        let _ = fs::remove_file(&path);
        path
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.kill_processes();
        if std::env::var_os("MOOT_TEST_KEEP").is_some() {
            eprintln!("kept {}", self.root.display());
        } else if fs::remove_dir_all(&self.root).is_err() {
            // Tests of permissions, and overlayfs, leave folders that their owner cannot enter.
            let _ = std::process::Command::new("chmod")
                .args(["-R", "u+rwX"])
                .arg(&self.root)
                .output();
            let _ = fs::remove_dir_all(&self.root);
        }
    }
}

pub(crate) fn write_file(path: PathBuf, content: impl AsRef<[u8]>) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content)
        .unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
    path
}

pub(crate) fn merge_into_file(path: PathBuf, addition: Value) {
    let mut document =
        fs::read(&path).map_or(json!({}), |text| serde_json::from_slice(&text).unwrap());
    merge(&mut document, addition);
    write_file(path, format!("{document:#}\n"));
}

pub(crate) fn merge(target: &mut Value, addition: Value) {
    match (target, addition) {
        (Value::Object(target), Value::Object(addition)) => {
            for (key, value) in addition {
                merge(target.entry(key).or_insert(Value::Null), value);
            }
        }
        (target, addition) => *target = addition,
    }
}

/// `text` as one word of a shell script.
pub(crate) fn shell_word(text: impl AsRef<OsStr>) -> String {
    shlex::try_quote(text.as_ref().to_str().unwrap())
        .unwrap()
        .into_owned()
}
