//! The oldest version of each agent CLI that takes moot's flags.

use crate::config::AgentCli;

/// Why this version is too old, if it is.
pub fn too_old(cli: AgentCli, version: &str) -> Option<String> {
    let (oldest, flag) = match cli {
        AgentCli::Gemini => ("0.39.1", "--skip-trust"),
        AgentCli::Qwen => ("0.19.4", "--safe-mode"),
        AgentCli::Codex => ("0.122.0", "--ignore-rules"),
        AgentCli::Claude => ("2.1.169", "--safe-mode"),
        AgentCli::Opencode => ("1.2.0", "--dir"),
    };
    let found = numbers(version)?;
    // A build from source has no number of its own.
    (found != [0; 3] && found < numbers(oldest)?).then(|| {
        let name = cli.name();
        format!("{name} {version} is too old: moot needs {oldest} or later, for `{flag}`")
    })
}

fn numbers(version: &str) -> Option<[u64; 3]> {
    let mut parts = version.split(|c: char| !c.is_ascii_digit());
    let mut next = || parts.next()?.parse().ok();
    Some([next()?, next()?, next().unwrap_or(0)])
}
