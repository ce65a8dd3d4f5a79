//! Tells whether this moot was started by a tool of another.

/// Set for each local tool, to one more than moot's own depth.
pub const VARIABLE: &str = "MOOT_DEPTH";

/// Zero for a moot that the user started.
pub fn depth() -> u32 {
    static DEPTH: std::sync::OnceLock<u32> = std::sync::OnceLock::new();
    let told = std::env::var(VARIABLE).ok().and_then(|it| it.parse().ok());
    told.unwrap_or_else(|| *DEPTH.get_or_init(guards_above))
}

/// Some agents start an MCP server with a clean environment, but it still descends from their guard.
#[cfg(target_os = "linux")]
fn guards_above() -> u32 {
    let guard = format!("moot\0{}\0", super::guard::ARGUMENT);
    let (mut pid, mut guards) = (std::os::unix::process::parent_id(), 0);
    for _ in 0..64 {
        let stat = std::fs::read(format!("/proc/{pid}/stat")).unwrap_or_default();
        let stat = String::from_utf8_lossy(&stat);
        let Some((name, facts)) = stat.rsplit_once(')') else {
            break;
        };
        // A guard is started as /proc/self/exe, which saves a look at every other process.
        let words = || std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        guards += u32::from(name.ends_with("(exe") && words().starts_with(guard.as_bytes()));
        match facts.split_whitespace().nth(1).map(str::parse) {
            Some(Ok(parent @ 1..)) => pid = parent,
            _ => break,
        }
    }
    guards
}

#[cfg(not(target_os = "linux"))]
fn guards_above() -> u32 {
    0
}
