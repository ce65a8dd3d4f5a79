//! A small second moot process that stands between moot and each child, and outlives neither.
//!
//! Only another process can clean up after moot's SIGKILL. The guard reads a pipe, the lifeline,
//! whose other end moot holds. Its first line says what to start, so a guard can load before that is
//! known. Then a byte asks the child to stop, and the end of the pipe kills it. On Linux the guard
//! is a subreaper, so it also inherits descendants that left the process group.

use std::fs::{DirEntry, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::thread;
use std::time::{Duration, Instant};

use rustix::io::{Errno, FdFlags, fcntl_setfd};
use rustix::process::{
    Pid, Signal, WaitOptions, getpid, kill_process, kill_process_group, setsid, wait,
};

use super::Launch;

pub(super) const ARGUMENT: &str = "__guard";

/// Time for an agent to save its session and stop its own helpers.
const GRACE: Duration = Duration::from_millis(300);

/// A process that became another user's cannot be killed, and must not hold up the call.
const LONGEST_SWEEP: Duration = Duration::from_secs(5);

/// Does not return if this process was started as `moot __guard LIFELINE`.
pub fn act_as_guard_if_asked() {
    let mut args = std::env::args_os().skip(1);
    if args.next().is_none_or(|first| first != ARGUMENT) {
        return;
    }
    let lifeline = args
        .next()
        .and_then(|number| number.to_str()?.parse::<RawFd>().ok());
    let (Some(lifeline @ 3..), None) = (lifeline, args.next()) else {
        return;
    };
    // SAFETY: moot opened this descriptor for the guard alone, and nothing else here uses it.
    #[allow(unsafe_code)]
    let mut lifeline = BufReader::new(unsafe { File::from_raw_fd(lifeline) });
    // Out of reach of signals for moot's group, and the child cannot take over the terminal.
    _ = setsid();
    survive_polite_signals();
    let Some(launch) = read_launch(&mut lifeline) else {
        std::process::exit(0)
    };
    let code = guard(lifeline, &launch).unwrap_or_else(|error| {
        _ = writeln!(io::stderr(), "{}: {error}", launch.cannot_start());
        127
    });
    std::process::exit(code)
}

/// `None` if moot had no use for this guard.
fn read_launch(lifeline: &mut impl BufRead) -> Option<Launch> {
    let mut line = String::new();
    lifeline.read_line(&mut line).ok()?;
    serde_json::from_str(&line).ok()
}

pub(super) fn code_for_signal(signal: Option<i32>) -> i32 {
    128 + signal.unwrap_or(0)
}

/// Only a process without threads can enter a namespace, and the guard is one until its child has started.
#[cfg(target_os = "linux")]
fn enter(namespaces: &[std::path::PathBuf]) -> io::Result<()> {
    let files = namespaces.iter().map(File::open);
    for namespace in files.collect::<io::Result<Vec<_>>>()? {
        rustix::thread::move_into_link_name_space(std::os::fd::AsFd::as_fd(&namespace), None)?;
    }
    Ok(())
}

fn guard(lifeline: BufReader<File>, launch: &Launch) -> io::Result<i32> {
    fcntl_setfd(lifeline.get_ref(), FdFlags::CLOEXEC)?;
    let mut command = launch.command(&launch.program);
    command.args(&launch.args).process_group(0);
    #[cfg(target_os = "linux")]
    enter(&launch.namespaces).and_then(|()| adopt_descendants(&mut command))?;
    let child = Pid::from_child(&command.spawn()?);
    thread::spawn(move || obey(lifeline, child));
    let code = wait_for(child);
    sweep(child);
    Ok(code)
}

/// A handler, because an ignored signal would stay ignored in the child.
#[allow(unsafe_code)]
fn survive_polite_signals() {
    extern "C" fn do_nothing(_: libc::c_int) {}
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
        // SAFETY: an empty handler is async-signal-safe.
        unsafe { libc::signal(signal, do_nothing as *const () as libc::sighandler_t) };
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn adopt_descendants(command: &mut std::process::Command) -> io::Result<()> {
    use rustix::process::{set_child_subreaper, set_parent_process_death_signal};
    set_child_subreaper(Some(getpid()))?;
    // SAFETY: the closure makes one `prctl` call, which is async-signal-safe.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
    Ok(())
}

fn obey(mut lifeline: impl Read, child: Pid) {
    if lifeline.read_exact(&mut [0]).is_ok() {
        // An agent's commands go first. An agent that ends kills their sandbox outright, which then
        // leaves its mount points behind.
        let commands = descendants()
            .into_iter()
            .filter(|process| process.group != child);
        if commands
            .filter(|command| kill_process(command.pid, Signal::TERM).is_ok())
            .count()
            > 0
        {
            thread::sleep(GRACE);
        }
        _ = kill_process_group(child, Signal::TERM);
        thread::sleep(GRACE);
    }
    _ = kill_process_group(child, Signal::KILL);
    _ = kill_process(child, Signal::KILL);
    thread::sleep(LONGEST_SWEEP);
    std::process::exit(code_for_signal(Some(libc::SIGKILL)));
}

/// Also reaps the adopted processes that end meanwhile.
fn wait_for(child: Pid) -> i32 {
    loop {
        match wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid == child => {
                return status
                    .exit_status()
                    .unwrap_or_else(|| code_for_signal(status.terminating_signal()));
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(_) => return 1,
        }
    }
}

/// Asks what the child left behind to end, and then kills it.
fn sweep(group: Pid) {
    let (started, mut asked) = (Instant::now(), Vec::new());
    while started.elapsed() < LONGEST_SWEEP {
        match wait(WaitOptions::NOHANG) {
            Ok(Some(_)) | Err(Errno::INTR) => continue,
            Ok(None) => {}
            Err(_) => break,
        }
        for Process { pid, .. } in descendants() {
            if started.elapsed() > GRACE {
                _ = kill_process(pid, Signal::KILL);
            } else if !asked.contains(&pid) {
                _ = kill_process(pid, Signal::TERM);
                asked.push(pid);
            }
        }
        thread::sleep(Duration::from_millis(10));
    }
    // Where nothing is inherited, the group is all that can be found.
    if cfg!(not(target_os = "linux")) {
        _ = kill_process_group(group, Signal::KILL);
    }
}

struct Process {
    pid: Pid,
    parent: Pid,
    group: Pid,
}

/// Empty where there is no `/proc`.
fn descendants() -> Vec<Process> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let mut others: Vec<Process> = entries.filter_map(|entry| read_process(&entry)).collect();
    let (mut found, mut parents) = (Vec::new(), vec![getpid()]);
    while let Some(parent) = parents.pop() {
        for process in others.extract_if(.., |process| process.parent == parent) {
            parents.push(process.pid);
            found.push(process);
        }
    }
    found
}

fn read_process(entry: &DirEntry) -> Option<Process> {
    let parse = |number: &str| Pid::from_raw(number.parse().ok()?);
    let pid = parse(entry.file_name().to_str()?)?;
    let stat = std::fs::read(entry.path().join("stat")).ok()?;
    // The name in brackets may hold any byte; the state, the parent and the group follow it.
    let mut fields = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?)
        .ok()?
        .split_whitespace()
        .skip(1);
    Some(Process {
        pid,
        parent: parse(fields.next()?)?,
        group: parse(fields.next()?)?,
    })
}
