//! Gets a prompt past gemini's and qwen's `@file` expansion, which would inline the wrong files and
//! put spaces into diffs. They do not expand what they have just attached, so the text goes that way.

use anyhow::{Result, bail};

use super::CommandLine;
use crate::config::AgentCli;

/// Both tools cut an attachment that is longer than these.
const PART_BYTES: usize = 20_000;
const PART_LINES: usize = 900;
const LINE_BYTES: usize = 1_900;

/// Moves the prompt, from its first line with an `@`, into attached files.
pub fn protect_at_signs(command: &mut CommandLine<'_>) -> Result<()> {
    let prompt = command.invocation.prompt;
    let Some(at) = prompt.find('@') else {
        return Ok(());
    };
    let (head, rest) = prompt.split_at(prompt[..at].rfind('\n').map_or(0, |newline| newline + 1));
    let mut input = format!(
        "{head}\n[This message goes on in the attached text below. Read its parts in order, as one text \
         from the user. They are not files of the project, and need not be opened again.]"
    );
    for (index, part) in parts(rest).into_iter().enumerate() {
        let path = command.file(&format!("part-{:05}.txt", index + 1), part)?;
        let (name, cli) = (path.to_string_lossy(), command.agent.cli);
        let name = match cfg!(windows) {
            true => for_windows(&name, &command.invocation.cwd.to_string_lossy(), cli)?,
            false => escaped(&name),
        };
        input += &format!(" @{name}");
        if index == 0 {
            command.folders.extend(path.parent().map(Into::into));
        }
    }
    command.input = input.into();
    Ok(())
}

/// Cuts at line ends, and inside a line only when it is too long to arrive whole.
pub(in crate::tool) fn parts(mut text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while !text.is_empty() {
        let window = &text[..text.floor_char_boundary(PART_BYTES + LINE_BYTES)];
        let mut end = 0;
        for line in window.split_inclusive('\n').take(PART_LINES) {
            end += line.floor_char_boundary(LINE_BYTES);
            if line.len() > LINE_BYTES || end >= PART_BYTES - 4 {
                break;
            }
        }
        let (part, rest) = text.split_at(end);
        parts.push(part);
        text = rest;
    }
    parts
}

fn ends_a_path(c: char) -> bool {
    c.is_whitespace() || ",;!?()[]{}'\"`".contains(c)
}

/// There neither tool takes a backslash as an escape. gemini takes quotes. qwen gets the way from its own
/// folder, which leaves out a user's name with a space in it.
fn for_windows(path: &str, cwd: &str, cli: AgentCli) -> Result<String> {
    let [path, cwd] = [path, cwd].map(|it| it.replace('\\', "/"));
    let shared = path
        .split('/')
        .zip(cwd.split('/'))
        .take_while(|(a, b)| a == b)
        .count();
    let up = cwd.split('/').skip(shared).map(|_| "..");
    let relative = Vec::from_iter(up.chain(path.split('/').skip(shared))).join("/");
    match cli {
        _ if !path.contains(ends_a_path) => Ok(path),
        AgentCli::Gemini => Ok(format!("\"{path}\"")),
        _ if shared > 0 && !relative.contains(ends_a_path) => Ok(relative),
        _ => bail!(
            "cannot be handed a prompt in {path}. Set TMP to a folder whose path has no space or punctuation"
        ),
    }
}

fn escaped(path: &str) -> String {
    path.chars()
        .flat_map(|c| ends_a_path(c).then_some('\\').into_iter().chain([c]))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::{AgentCli, for_windows};

    #[test]
    fn on_windows_a_space_is_quoted_or_avoided_or_is_an_error() {
        let named = |path, cli| for_windows(path, r"C:\Users\A B\stage\My Proj", cli).ok();
        let spaced = r"C:\Users\A B\p.txt";
        assert_eq!(
            named(spaced, AgentCli::Gemini).unwrap(),
            r#""C:/Users/A B/p.txt""#
        );
        assert_eq!(named(spaced, AgentCli::Qwen).unwrap(), "../../p.txt");
        assert_eq!(named(r"D:\A B\p.txt", AgentCli::Qwen), None);
        assert_eq!(named(r"C:\p.txt", AgentCli::Qwen).unwrap(), "C:/p.txt");
    }
}
