//! npm installs a program on Windows as a `.cmd` file. `cmd.exe` cannot pass on a line break or more than
//! 8,191 characters, so the program behind the file is started itself.

use std::path::{Path, PathBuf};

/// The program, and the script to give it first. `None` for any other kind of file.
pub fn behind(shim: &Path) -> Option<(PathBuf, Option<PathBuf>)> {
    shim.extension()
        .filter(|it| it.eq_ignore_ascii_case("cmd"))?;
    let (folder, text) = (shim.parent()?, std::fs::read_to_string(shim).ok()?);
    let (start, last) = text
        .trim_end()
        .strip_suffix("%*")?
        .rsplit_once(r#""%dp0%\"#)?;
    let target = folder.join(last.trim_end().strip_suffix('"')?);
    let start = start.rsplit(['\n', '&']).next()?.trim();
    match start {
        "" if target.extension()?.eq_ignore_ascii_case("exe") => Some((target, None)),
        r#""%_prog%""# if text.contains(r#""_prog=node""#) => {
            let own = Some(folder.join("node.exe")).filter(|it| it.exists());
            Some((
                own.or_else(|| which::which_global("node").ok())?,
                Some(target),
            ))
        }
        _ => None,
    }
}
