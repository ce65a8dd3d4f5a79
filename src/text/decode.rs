//! Reads the files that people write by hand, however their editor saved them.

use std::io;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::form::with_line_feeds;

/// Reads a config, prompt or plan file with [`decode`].
pub fn read_text(path: &Path) -> io::Result<String> {
    std::fs::read(path).map(|bytes| decode(&bytes))
}

/// Decodes UTF-8, UTF-16 (with or without a byte order mark) or Windows-1252, with `\n` line ends.
pub fn decode(bytes: &[u8]) -> String {
    let (text, _, _) = guess_encoding(bytes).decode(bytes);
    with_line_feeds(&text)
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [0, 1..=127, ..] => UTF_16BE,
        [1..=127, 0, ..] => UTF_16LE,
        _ if std::str::from_utf8(bytes).is_ok() => UTF_8,
        // A byte order mark overrides this when the text is decoded.
        _ => WINDOWS_1252,
    }
}
