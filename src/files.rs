//! Finds and reads users' files.

use std::fs;
use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic};
use crate::source::Source;

/// A link counts only if it leads to a rule file too. Otherwise a set from a stranger could have
/// any file on the machine quoted in its errors.
pub fn is_rule_file(path: &Path) -> bool {
    let is_named_so = |path: &Path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("rules"));
    is_named_so(path) && fs::canonicalize(path).is_ok_and(|real| is_named_so(&real) && real.is_file())
}

pub fn unreadable(message: String) -> Diagnostic {
    Diagnostic::request(Code::Unreadable, message)
}

pub fn rule_files(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let entries = fs::read_dir(folder)
        .map_err(|error| unreadable(format!("The folder `{}` cannot be read: {error}.", folder.display())))?;
    // Editors and macOS leave hidden files that also end in `.rules`.
    let visible = entries.flatten().filter(|entry| !entry.file_name().to_string_lossy().starts_with(['.', '~']));
    let mut files: Vec<PathBuf> = visible.map(|entry| entry.path()).filter(|path| is_rule_file(path)).collect();
    files.sort();
    Ok(files)
}

pub fn shown(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).display().to_string()
}

pub fn too_large(name: &str, limit: u64) -> Diagnostic {
    Diagnostic::request(Code::Limit, format!("`{name}` is larger than the limit of {} MiB.", limit >> 20))
        .help("Split it into several files.")
}

pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Diagnostic> {
    let (name, mut bytes) = (shown(path), Vec::new());
    let read = fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    if read.map_err(|error| unreadable(format!("`{name}` cannot be read: {error}.")))? as u64 > limit {
        return Err(too_large(&name, limit));
    }
    Ok(bytes)
}

pub fn read_text(path: &Path, limit: u64) -> Result<Arc<Source>, Diagnostic> {
    decode(path, &read_bytes(path, limit)?)
}

pub fn decode(path: &Path, bytes: &[u8]) -> Result<Arc<Source>, Diagnostic> {
    let (text, _, has_bad_bytes) = encoding_rs::UTF_8.decode(bytes);
    let source = Source::new(shown(path), text);
    let Some(at) =
        source.text().find(['\u{FFFD}', '\0']).filter(|&at| has_bad_bytes || source.text()[at..].starts_with('\0'))
    else {
        return Ok(source);
    };
    Err(unreadable(format!("`{}` is not UTF-8 text.", source.name()))
        .at(
            &source.span(at..at + source.text()[at..].chars().next().map_or(0, char::len_utf8)),
            "the first character that cannot be read",
        )
        .help("Save it again as plain text, and choose UTF-8 as the encoding."))
}
