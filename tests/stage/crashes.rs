//! moot is stopped at every step of an apply, of an undo, and of the recovery after them.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;

use moot_test_support::*;

use crate::harness::*;

const CHANGE: &str =
    "echo A >a.txt; rm -r gone; mkdir -p new/deep; echo n >new/deep/n; ln -s a.txt link
    rm swap; mkdir swap; echo in >swap/in";

struct Rig {
    project: Project,
    library: PathBuf,
    none: Snapshot,
    all: Snapshot,
}

impl Rig {
    /// Starts with the change kept, and not applied.
    fn new() -> Rig {
        let project = Project::new("auto");
        for name in ["a.txt", "gone/x", "swap"] {
            project.write(name, "old\n");
        }
        let library = project.root().join("interrupt.so");
        let mut compiler = std::process::Command::new("cc");
        compiler
            .args(["-shared", "-fPIC", "-o"])
            .arg(&library)
            .arg(repository().join("tests/stage/interrupt.c"));
        assert!(compiler.arg("-ldl").status().unwrap().success());
        let none = project.snapshot();
        project.writing(CHANGE).success();
        let all = project.snapshot();
        project.moot(["undo"]).success();
        Rig {
            project,
            library,
            none,
            all,
        }
    }

    fn stopped_at(&self, step: usize, arguments: &[&str]) -> Command {
        self.project
            .moot(arguments)
            .env("LD_PRELOAD", &self.library)
            .env("STOP_AT", step.to_string())
    }

    /// Starts moot once more. The files must then be all old or all new, and the record must agree.
    #[track_caller]
    fn is_applied(&self) -> bool {
        let applied = self
            .project
            .moot(["apply", "--list"])
            .success()
            .stdout
            .contains("applied");
        if applied { &self.all } else { &self.none }.assert_unchanged();
        applied
    }

    fn is_half_done(&self) -> bool {
        !self.none.changes().is_empty() && !self.all.changes().is_empty()
    }

    /// Kills an apply at the first step at which `a.txt` is new.
    fn leave_half_done(&self) -> usize {
        let reaches = |&step: &usize| {
            self.stopped_at(step, &["apply"]).run();
            self.project.read("a.txt") == "A\n" || self.is_applied()
        };
        (1..).find(reaches).unwrap()
    }
}

fn was_killed(output: &Output) -> bool {
    output.status.signal() == Some(9)
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn a_killed_apply_or_undo_leaves_all_or_nothing() {
    let rig = Rig::new();
    for (command, goal) in [("apply", true), ("undo", false)] {
        let mut half_done = 0;
        for step in 1.. {
            let output = rig.stopped_at(step, &[command]).run();
            half_done += usize::from(rig.is_half_done());
            assert_eq!(
                rig.is_applied() == goal,
                !was_killed(&output),
                "at step {step}: {output}"
            );
            if !was_killed(&output) {
                break;
            }
        }
        assert!(
            half_done >= 8,
            "only {half_done} kills came in the middle of the {command}"
        );
    }
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn a_killed_recovery_is_recovered_from() {
    let rig = Rig::new();
    let middle = rig.leave_half_done();
    for step in 1.. {
        assert!(rig.is_half_done());
        let recovery = rig.stopped_at(step, &["apply", "--list"]).run();
        assert!(!rig.is_applied());
        if !was_killed(&recovery) {
            return assert!(step > 8);
        }
        rig.stopped_at(middle, &["apply"]).run();
    }
}

#[test]
fn an_error_at_any_step_is_rolled_back_at_once() {
    let rig = Rig::new();
    let mut failures = 0;
    for step in 1..30 {
        let output = rig.stopped_at(step, &["apply"]).env("FAIL", "1").run();
        if output.status.success() {
            // Only tidying up may fail unnoticed.
            assert!(
                rig.all.changes().iter().all(|change| change.ends_with('/')),
                "at step {step}"
            );
            rig.project.moot(["undo"]).success();
        } else {
            failures += 1;
            output
                .stderr_has("No space left")
                .stderr_has("nothing was changed");
        }
        rig.none.assert_unchanged();
    }
    assert!(failures >= 10);
}

#[test]
fn recovery_keeps_what_the_user_wrote_after_the_crash() {
    let rig = Rig::new();
    rig.leave_half_done();
    rig.project.write("a.txt", "A\nmine\n");
    rig.project
        .moot(["apply", "--list"])
        .success()
        .stderr_has("was stopped while writing");
    assert_eq!(rig.none.changes(), ["M a.txt"]);
    assert_eq!(rig.project.read("a.txt"), "old\nmine\n");
}

fn wait_until_stopped(moot: &Running) {
    let stat = format!("/proc/{}/stat", moot.pid());
    wait_until("moot to be stopped", || {
        std::fs::read_to_string(&stat).unwrap().contains(") T ")
    });
}

#[test]
fn ctrl_c_leaves_all_or_nothing_at_once() {
    let rig = Rig::new();
    for step in 1.. {
        let output = rig
            .stopped_at(step, &["apply"])
            .env("SIGNAL", libc::SIGINT.to_string())
            .run();
        assert!(!rig.is_half_done(), "at step {step}");
        if output.status.success() {
            return assert!(step > 10);
        }
        if rig.is_applied() {
            rig.project.moot(["undo"]).success();
        }
    }
}

#[test]
fn ctrl_z_waits_for_the_end_of_the_apply() {
    use std::os::unix::process::CommandExt;

    let rig = Rig::new();
    let middle = rig.leave_half_done();
    assert!(!rig.is_applied());
    // The kernel drops this signal in a process group that no shell could continue.
    let mut apply = rig
        .stopped_at(middle, &["apply"])
        .env("SIGNAL", libc::SIGTSTP.to_string())
        .into_std();
    apply.process_group(0);
    let apply = Command::from(apply).spawn();
    wait_until_stopped(&apply);
    rig.all.assert_unchanged();
    rig.project.moot(["undo"]).success();
    apply.signal(Signal::CONT);
    apply.wait().success();
}

#[test]
fn a_moot_that_is_stopped_in_the_middle_holds_up_no_other() {
    let rig = Rig::new();
    let middle = rig.leave_half_done();
    assert!(!rig.is_applied());
    let apply = rig
        .stopped_at(middle, &["apply"])
        .env("SIGNAL", libc::SIGSTOP.to_string())
        .spawn();
    wait_until_stopped(&apply);
    rig.project.moot(["--version"]).success();
    rig.project.write("../other/b.txt", "old\n");
    rig.project
        .writing("echo new >b.txt")
        .current_dir("../other")
        .success();
    assert!(rig.is_half_done());
    apply.signal(Signal::CONT);
    apply.wait().success();
    assert!(rig.is_applied());
}

#[test]
fn a_journal_of_the_first_release_is_rolled_back() {
    let rig = Rig::new();
    rig.leave_half_done();
    rig.project
        .shell("cd \"$MOOT_STATE_DIR/changes\"; mv *.journal journal")
        .success();
    assert!(!rig.is_applied());
}

#[test]
fn work_that_ends_while_moot_is_stopped_counts() {
    let project = Project::new("auto");
    project.config(json!({"limits": {"silenceSeconds": 3, "callSeconds": 3}}));
    let (started, ended) = (project.gate(), project.gate());
    let call = project
        .writing(&format!(
            "{}\nsleep 4; echo a >a.txt\n{}",
            started.shell(),
            ended.shell()
        ))
        .spawn();
    started.wait_until_reached();
    call.signal(Signal::STOP);
    started.open();
    ended.open();
    ended.wait_until_reached();
    call.signal(Signal::CONT);
    call.wait().success();
    assert_eq!(project.read("a.txt"), "a\n");
}
