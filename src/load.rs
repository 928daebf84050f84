//! Finds rule sets, on disk or inside the binary, and follows what they extend.

use std::fs;
use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use rustc_hash::FxHashMap;

use crate::compile::Set;
use crate::diagnostic::{Blame, Code, Diagnostic, list};
use crate::limits;
use crate::name::{Key, Name, closest};
use crate::source::Source;
use crate::syntax::tree::{File, Kind};
use crate::syntax::{parse_file, parse_rules_only};

static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/rules");

/// The names of the sets that are inside the binary.
pub fn shipped_names() -> impl Iterator<Item = &'static str> + Clone {
    SHIPPED.entries().iter().filter_map(|entry| entry.as_dir()?.path().to_str())
}

/// Loads each set once, however many others extend it.
#[derive(Default)]
pub struct Loader {
    loaded: FxHashMap<Vec<PathBuf>, Arc<Set>>,
    /// The sets being loaded, each extended by the one before it.
    path: Vec<Vec<PathBuf>>,
    /// Set to pass over the examples and wording of shipped sets, which no roll reads.
    is_lean: bool,
    /// Text to read in place of what is on disk, by whole path.
    unsaved: FxHashMap<PathBuf, String>,
    pub files_read: Vec<PathBuf>,
    /// Mistakes in the files that were read. A set that has some is still given, as far as it goes.
    pub mistakes: Vec<Diagnostic>,
}

/// A file that has been read, and where it is. A shipped file has only a name.
struct Read {
    identity: PathBuf,
    folder: Option<PathBuf>,
    file: File,
}

fn is_rule_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rules")) && path.is_file()
}

fn unreadable(message: String) -> Diagnostic {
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

fn shown(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).display().to_string()
}

pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Diagnostic> {
    let (name, mut bytes) = (shown(path), Vec::new());
    let read = fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    if read.map_err(|error| unreadable(format!("`{name}` cannot be read: {error}.")))? as u64 > limit {
        let message = format!("`{name}` is larger than the limit of {} MiB.", limit >> 20);
        return Err(Diagnostic::request(Code::Limit, message).help("Split it into several files."));
    }
    Ok(bytes)
}

pub fn read_text(path: &Path, limit: u64) -> Result<Arc<Source>, Diagnostic> {
    let (name, bytes) = (shown(path), read_bytes(path, limit)?);
    let (text, _, has_bad_bytes) = encoding_rs::UTF_8.decode(&bytes);
    let source = Source::new(name, text);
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

fn header(file: &File) -> Option<(&Name, &[Name])> {
    file.statements.iter().find_map(|line| {
        if let Kind::Ruleset { title, extends } = &line.kind { Some((title, &extends[..])) } else { None }
    })
}

impl Loader {
    pub fn with_unsaved(unsaved: FxHashMap<PathBuf, String>) -> Self {
        Self { unsaved, ..Self::default() }
    }

    pub fn lean() -> Self {
        Self { is_lean: true, ..Self::default() }
    }

    /// A shipped set, a file or a folder. Only a folder can hold more than one set.
    pub fn load(&mut self, wanted: &str) -> Result<Vec<Arc<Set>>, Diagnostic> {
        let path = Path::new(wanted);
        let is_here = is_rule_file(path) || (path.is_dir() && rule_files(path).is_ok_and(|files| !files.is_empty()));
        match self.shipped(wanted, is_here) {
            Some(set) => Ok(vec![set]),
            None => self.on_disk(path),
        }
    }

    pub fn text(&mut self, name: &str, text: &str) -> Arc<Set> {
        let read = self.parse(&Source::new(name, text), PathBuf::from(format!("text {}", self.loaded.len())), None);
        self.assemble(name, vec![read])
    }

    pub fn shipped(&mut self, wanted: &str, is_shadowed: bool) -> Option<Arc<Set>> {
        let key = Key::new(wanted);
        let name = shipped_names().find(|name| !is_shadowed && Key::new(name) == key)?;
        let files = || {
            SHIPPED
                .get_dir(name)
                .into_iter()
                .flat_map(Dir::files)
                .filter(|file| file.path().extension().is_some_and(|extension| extension == "rules"))
        };
        if let Some(set) = self.loaded.get(&files().map(|file| file.path().to_owned()).collect::<Vec<_>>()) {
            return Some(set.clone());
        }
        let source = |file: &include_dir::File| {
            Source::new(file.path().to_string_lossy(), file.contents_utf8().unwrap_or_default())
        };
        let files = files().map(|file| self.parse(&source(file), file.path().to_owned(), None)).collect();
        Some(self.assemble(name, files))
    }

    fn parse(&mut self, source: &Arc<Source>, identity: PathBuf, folder: Option<PathBuf>) -> Read {
        let is_lean = self.is_lean && SHIPPED.contains(&identity) && folder.is_none();
        let (file, mistakes) = if is_lean { parse_rules_only(source) } else { parse_file(source) };
        self.mistakes.extend(mistakes);
        Read { identity, folder, file }
    }

    fn on_disk(&mut self, path: &Path) -> Result<Vec<Arc<Set>>, Diagnostic> {
        let with_extension = PathBuf::from(format!("{}.rules", path.display()));
        let paths = match [path, &with_extension].into_iter().find(|path| is_rule_file(path)) {
            Some(file) => vec![file.to_owned()],
            None if path.is_dir() => rule_files(path)?,
            None => return Err(not_a_set(path)),
        };
        if paths.is_empty() {
            let place = if path == Path::new(".") { "this folder".to_owned() } else { format!("`{}`", path.display()) };
            let help =
                format!("Name a `.rules` file, a folder of them, or a shipped set: {}.", list(shipped_names(), "or"));
            return Err(unreadable(format!("There are no `.rules` files in {place}.")).help(help));
        }
        let identities: Vec<PathBuf> =
            paths.iter().map(|path| fs::canonicalize(path).unwrap_or_else(|_| path.clone())).collect();
        if let Some(set) = self.loaded.get(&identities) {
            return Ok(vec![set.clone()]);
        }
        let mut files = Vec::new();
        for (path, identity) in paths.iter().zip(identities) {
            self.files_read.push(path.clone());
            let source = self
                .unsaved
                .get(&identity)
                .map_or_else(|| read_text(path, limits::RULE_FILE_BYTES), |text| Ok(Source::new(shown(path), text)))?;
            files.push(self.parse(&source, identity, path.parent().map(Path::to_owned)));
        }
        let mut titles: Vec<Key> =
            files.iter().filter_map(|read| header(&read.file)).map(|(title, _)| title.key.clone()).collect();
        titles.sort();
        titles.dedup();
        if titles.len() < 2 {
            return Ok(vec![self.assemble(&path.display().to_string(), files)]);
        }
        if let Some(stray) = files.iter().find(|read| header(&read.file).is_none()) {
            return Err(Diagnostic::error(
                Code::Ambiguous,
                format!(
                    "This folder holds several rule sets, and `{}` does not say which it belongs to.",
                    stray.file.source.name()
                ),
            )
            .help("Start it with the `ruleset` line of its set, or give each set a folder of its own."));
        }
        let mut take = |title: &Key| {
            files
                .extract_if(.., |read| header(&read.file).is_some_and(|(own, _)| own.key == *title))
                .collect::<Vec<_>>()
        };
        let groups: Vec<Vec<Read>> = titles.iter().map(&mut take).collect();
        Ok(groups.into_iter().map(|group| self.assemble(&group[0].file.source.name().to_owned(), group)).collect())
    }

    fn assemble(&mut self, location: &str, files: Vec<Read>) -> Arc<Set> {
        let identity: Vec<PathBuf> = files.iter().map(|read| read.identity.clone()).collect();
        if let Some(set) = self.loaded.get(&identity) {
            return set.clone();
        }
        self.path.push(identity.clone());
        let (mut bases, mut is_whole) = (Vec::new(), true);
        for read in &files {
            let mut headers = read.file.statements.iter().filter(|line| matches!(line.kind, Kind::Ruleset { .. }));
            if let Some((first, second)) = headers.next().zip(headers.next()) {
                let mistake = Diagnostic::error(Code::Duplicate, "A file holds one rule set.")
                    .at(&second.span, "a second")
                    .at(&first.span, "the first");
                self.mistakes.push(mistake.help("Move the second set to a file of its own."));
            }
            is_whole &= !read
                .file
                .statements
                .iter()
                .any(|line| line.is_broken() && line.span.text().to_lowercase().contains(" extends"));
            for name in header(&read.file).map_or(&[][..], |(_, extends)| extends) {
                match self.base(name, read.folder.as_deref()) {
                    Ok(sets) => bases.extend(sets),
                    Err(mistake) => {
                        is_whole = false;
                        self.mistakes.push(if mistake.span().is_some() {
                            mistake
                        } else {
                            mistake.at(&name.span, "named here").blaming(Blame::Rules)
                        });
                    }
                }
            }
        }
        self.path.pop();
        let stem = || {
            Path::new(files.first().map_or(location, |read| read.file.source.name()))
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into()
        };
        let title = files.iter().find_map(|read| header(&read.file)).map_or_else(stem, |(title, _)| title.text.clone());
        let is_shipped = files.iter().all(|read| SHIPPED.contains(&read.identity));
        let set = Arc::new(Set {
            title,
            location: location.into(),
            files: files.into_iter().map(|read| read.file).collect(),
            bases,
            is_shipped,
            is_whole,
        });
        self.loaded.insert(identity, set.clone());
        set
    }

    fn base(&mut self, name: &Name, folder: Option<&Path>) -> Result<Vec<Arc<Set>>, Diagnostic> {
        let too_many =
            |message: String| Err(Diagnostic::error(Code::Limit, message).help("Merge some of them into one set."));
        if self.path.len() > limits::NESTING {
            return too_many(format!("Sets extend each other more than {} deep here.", limits::NESTING));
        }
        if self.loaded.len() > limits::SETS {
            return too_many(format!("More than {} rule sets are loaded here.", limits::SETS));
        }
        // A path written on Windows works everywhere.
        let path = folder.map(|folder| folder.join(name.text.replace('\\', "/")));
        let is_quoted_path = name.span.text() != &*name.text && path.as_ref().is_some_and(|path| path.exists());
        if let Some(set) = self.shipped(&name.text, is_quoted_path) {
            return Ok(vec![set]);
        }
        let path = path.ok_or_else(|| not_a_set(Path::new(&*name.text)))?;
        let whole_name = PathBuf::from(format!("{}.rules", path.display()));
        let real: Vec<PathBuf> =
            [&path, &whole_name].into_iter().filter_map(|path| fs::canonicalize(path).ok()).collect();
        if self.path.iter().flatten().any(|file| real.iter().any(|real| file == real || file.parent() == Some(real))) {
            let mistake = Diagnostic::error(Code::Cycle, format!("`{name}` ends up extending itself."));
            return Err(mistake.help("A house rule extends its game, and the game does not extend it back. Keep the game in another file or folder."));
        }
        self.on_disk(&path)
    }
}

fn not_a_set(path: &Path) -> Diagnostic {
    let name = shown(path);
    if path.exists() {
        return unreadable(format!("`{name}` is not a rule file."))
            .help("The name of a rule file ends in `.rules`. Some editors add `.txt` after that.");
    }
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let nearby: Vec<String> = rule_files(folder)
        .into_iter()
        .flatten()
        .filter_map(|file| Some(file.file_name()?.to_string_lossy().into_owned()))
        .collect();
    let typed = path.file_name().unwrap_or_default().to_string_lossy();
    let help =
        match closest(&typed, nearby.iter().map(String::as_str).chain(shipped_names().map(|name| -> &str { name }))) {
            Some(near) => format!("Did you mean `{near}`?"),
            None => {
                format!("Name a `.rules` file, a folder of them, or a shipped set: {}.", list(shipped_names(), "or"))
            }
        };
    unreadable(format!("There is no rule set, file or folder called `{name}`.")).help(help)
}
