//! Finds and reads users' files, through one trait. The disk is behind it on the command line,
//! and memory in a browser. An editor has its unsaved text in memory, over the disk.

mod disk;
mod memory;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use disk::Disk;
pub use memory::{Memory, without_dots};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Source;

pub trait Files {
    /// What a path leads to, with any links followed. `None` if nothing is there.
    fn find(&self, path: &Path) -> Option<Found>;

    /// The paths of all that a folder holds, each starting with `folder`, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;

    /// At most the first `most` bytes of a file.
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>>;
}

pub struct Found {
    /// The one spelling that all paths to it share.
    pub real_path: PathBuf,
    pub kind: FileKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    /// A pipe or a device, which may never end.
    Other,
}

pub fn real_path(files: &dyn Files, path: &Path) -> PathBuf {
    files
        .find(path)
        .map_or_else(|| path.to_owned(), |found| found.real_path)
}

pub fn is_folder(files: &dyn Files, path: &Path) -> bool {
    files
        .find(path)
        .is_some_and(|found| found.kind == FileKind::Folder)
}

pub fn has_rule_ending(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("rules"))
}

/// A link counts only if it leads to a rule file too. Otherwise a set from a stranger could have
/// any file on the machine quoted in its errors.
pub fn is_rule_file(files: &dyn Files, path: &Path) -> bool {
    has_rule_ending(path)
        && files
            .find(path)
            .is_some_and(|found| found.kind == FileKind::File && has_rule_ending(&found.real_path))
}

pub fn rule_files(files: &dyn Files, folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let mut paths = files.list(folder).map_err(|error| {
        unreadable(format!(
            "The folder `{}` cannot be read: {error}.",
            folder.display()
        ))
    })?;

    // Editors and macOS leave hidden files that also end in `.rules`.
    let is_hidden = |path: &Path| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .starts_with(['.', '~'])
    };
    paths.retain(|path| !is_hidden(path) && is_rule_file(files, path));
    paths.sort();
    Ok(paths)
}

pub fn unreadable(message: String) -> Diagnostic {
    Diagnostic::request(Code::Unreadable, message)
}

pub fn shown(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).display().to_string()
}

pub fn too_large(name: &str, limit: u64) -> Diagnostic {
    let message = format!("`{name}` is larger than the limit of {} MiB.", limit >> 20);
    Diagnostic::request(Code::Limit, message).help("Split it into several files.")
}

pub fn read_bytes(files: &dyn Files, path: &Path, limit: u64) -> Result<Vec<u8>, Diagnostic> {
    let name = shown(path);
    let bytes = files
        .read(path, limit + 1)
        .map_err(|error| unreadable(format!("`{name}` cannot be read: {error}.")))?;
    if bytes.len() as u64 > limit {
        return Err(too_large(&name, limit));
    }
    Ok(bytes)
}

pub fn read_text(files: &dyn Files, path: &Path, limit: u64) -> Result<Arc<Source>, Diagnostic> {
    decode(path, &read_bytes(files, path, limit)?)
}

pub fn decode(path: &Path, bytes: &[u8]) -> Result<Arc<Source>, Diagnostic> {
    let (text, _, has_bad_bytes) = encoding_rs::UTF_8.decode(bytes);
    let source = Source::new(shown(path), text);

    let is_bad = |c: char| c == '\0' || (has_bad_bytes && c == char::REPLACEMENT_CHARACTER);
    let Some((at, bad)) = source.text().match_indices(is_bad).next() else {
        return Ok(source);
    };
    let place = source.span(at..at + bad.len());
    let help = if path
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("csv"))
    {
        "Save it again as `CSV UTF-8`, or as an `.xlsx` workbook."
    } else {
        "Save it again as plain text, and choose UTF-8 as the encoding."
    };
    Err(
        unreadable(format!("`{}` is not UTF-8 text.", source.name()))
            .at(&place, "the first character that cannot be read")
            .help(help),
    )
}
