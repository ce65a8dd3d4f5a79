//! Guesses a fix's culprit: the commit that last touched most of the lines that the fix replaced.

use indexmap::IndexMap;

use super::commits::Commit;
use super::lines::removed_from;
use crate::context::Role;
use crate::diff::Objects;
use crate::process::Git;

/// A larger fix also tidies, and blame would lead to the author of whatever it tidied.
const MOST_LINES: usize = 20;

pub fn culprit_of(git: &Git<'_>, fix: &Commit) -> Result<String, String> {
    let mut objects = Objects::new(git);
    let (mut files, mut count) = (Vec::new(), 0);
    for file in &fix.files {
        if Role::of(file.old_path.as_str()) == Role::Source {
            let mut lines = removed_from(&mut objects, file)?;
            lines.retain(|(_, text)| is_code(text));
            count += lines.len();
            files.extend((!lines.is_empty()).then_some((file, lines)));
        }
    }
    let Some(parent) = fix.parent.as_ref().filter(|_| count > 0) else {
        return Err("the fix replaces no line of source that blame could trace".to_owned());
    };
    if count > MOST_LINES {
        return Err(format!(
            "the fix replaces {count} lines, and blame is trusted with {MOST_LINES}"
        ));
    }
    let mut blamed = IndexMap::<String, usize>::new();
    for (file, lines) in files {
        let ranges = Vec::from_iter(lines.iter().map(|(line, _)| format!("-L{line},{line}")));
        let mut arguments = vec!["blame", "-w", "-l", "-s", "--root", "--no-textconv"];
        arguments.extend(ranges.iter().map(String::as_str));
        arguments.extend([parent, "--", file.old_path.as_str()]);
        let listing = git.run(&arguments).map_err(|error| format!("{error:#}"))?;
        for id in listing.lines().filter_map(|line| line.split(' ').next()) {
            *blamed
                .entry(id.trim_start_matches(['^', '?', '*']).to_owned())
                .or_default() += 1;
        }
    }
    let most = blamed.into_iter().find(|(_, lines)| lines * 2 > count);
    most.map(|(id, _)| id)
        .ok_or_else(|| "no one commit wrote most of the lines that the fix replaces".to_owned())
}

fn is_code(line: &str) -> bool {
    let is_comment = ["//", "/*", "* ", "# ", "-- "]
        .iter()
        .any(|it| line.starts_with(it));
    !is_comment && line.contains(char::is_alphanumeric)
}
