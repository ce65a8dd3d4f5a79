//! URIs as paths. Editors escape them each in their own way, so only decoded paths are compared.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::untitled;
use crate::model::real_path;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// `None` for a scheme such as `git:`.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let (scheme, rest) = uri.split_once(':')?;
    let decoded = percent_decode_str(rest).decode_utf8().ok()?;
    if scheme.eq_ignore_ascii_case("untitled") {
        return untitled::path_of(&decoded);
    } else if !scheme.eq_ignore_ascii_case("file") {
        return None;
    }
    let (host, path) = match decoded.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", &*decoded),
    };
    let path = match (host, path.as_bytes()) {
        ("" | "localhost", [b'/', drive, b':', ..]) if cfg!(windows) => {
            format!("{}{}", char::from(*drive).to_ascii_uppercase(), &path[2..])
        }
        ("" | "localhost", _) => path.to_owned(),
        _ if cfg!(windows) => format!("//{host}{path}"),
        _ => return None,
    };
    Some(Path::new(&path).components().collect::<PathBuf>()).filter(|path| path.is_absolute())
}

/// With links resolved. Blocks.
pub fn to_real_path(uri: &str) -> Option<PathBuf> {
    to_path(uri).map(|path| real_path(&path))
}

pub fn from_path(path: &Path) -> String {
    let slashed = path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    let escaped = |text: &str| utf8_percent_encode(text, ESCAPED).to_string();
    match slashed.split_once(':') {
        Some((drive, rest)) if cfg!(windows) => format!("file:///{drive}:{}", escaped(rest)),
        _ if slashed.starts_with("//") => format!("file:{}", escaped(&slashed)),
        _ => format!("file://{}", escaped(&slashed)),
    }
}
