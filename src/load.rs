//! Finds rule sets, on disk or inside the binary, and follows what they extend.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use rustc_hash::FxHashMap;

use crate::compile::Set;
use crate::diagnostic::{Blame, Code, Diagnostic, list, too_many_mistakes};
use crate::files::{is_rule_file, read_text, rule_files, shown, too_large, unreadable};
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
    /// The sets that were given as text.
    texts: Vec<Arc<Source>>,
    bytes: u64,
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
    pub fn load(&mut self, path: &Path) -> Result<Vec<Arc<Set>>, Diagnostic> {
        let is_here = is_rule_file(path) || (path.is_dir() && rule_files(path).is_ok_and(|files| !files.is_empty()));
        match self.shipped(&path.to_string_lossy(), is_here) {
            Some(set) => Ok(vec![set]),
            None => self.on_disk(path),
        }
    }

    /// A set from each name and text. They can extend each other by name.
    pub fn texts(
        &mut self,
        texts: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Vec<Arc<Set>>, Diagnostic> {
        for (name, text) in texts {
            let (name, text) = (name.as_ref(), text.as_ref());
            if text.len() as u64 > limits::RULE_FILE_BYTES {
                return Err(too_large(name, limits::RULE_FILE_BYTES));
            }
            if self.texts.iter().any(|other| other.name() == name) {
                let mistake = Diagnostic::request(Code::Duplicate, format!("Two sets are called `{name}`."));
                return Err(mistake.help("Give each a name of its own."));
            }
            self.texts.push(Source::new(name, text.trim_start_matches('\u{FEFF}')));
            self.count(text)?;
        }
        self.texts.clone().iter().map(|source| self.text(source)).collect()
    }

    fn text(&mut self, source: &Arc<Source>) -> Result<Arc<Set>, Diagnostic> {
        let identity = vec![PathBuf::from(format!("text {}", source.name()))];
        if self.path.contains(&identity) {
            return Err(extends_itself(source.name()));
        }
        if let Some(set) = self.loaded.get(&identity) {
            return Ok(set.clone());
        }
        let read = self.parse(source, identity[0].clone(), None);
        Ok(self.assemble(source.name(), vec![read]))
    }

    /// Many files, each within its limit, could still fill the memory.
    fn count(&mut self, text: &str) -> Result<(), Diagnostic> {
        self.bytes += text.len() as u64;
        if self.mistakes.len() > limits::MISTAKES {
            return Err(too_many_mistakes());
        }
        if self.bytes <= limits::RULE_BYTES {
            return Ok(());
        }
        let message = format!("These rule files come to more than the limit of {} MiB.", limits::RULE_BYTES >> 20);
        Err(Diagnostic::request(Code::Limit, message).help("Load fewer of them at once."))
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
            return Err(unreadable(format!("There are no `.rules` files in {place}.")).help(what_a_set_is()));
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
            self.count(source.text())?;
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
        Ok(groups.into_iter().map(|group| self.assemble(group[0].file.source.clone().name(), group)).collect())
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
        let is_named =
            |source: &&Arc<Source>| [source.name(), source.name().trim_end_matches(".rules")].contains(&&*name.text);
        let is_quoted = name.span.text() != &*name.text;
        let text = self.texts.iter().find(is_named).cloned();
        // A path written on Windows works everywhere. One to another machine is not followed.
        let written = Some(name.text.replace('\\', "/")).filter(|path| !path.starts_with("//"));
        let path = folder.zip(written).map(|(folder, written)| folder.join(written));
        let is_shadowed = is_quoted && (text.is_some() || path.as_ref().is_some_and(|path| path.exists()));
        if let Some(set) = self.shipped(&name.text, is_shadowed).map(Ok).or_else(|| text.map(|text| self.text(&text))) {
            return Ok(vec![set?]);
        }
        let path = path.ok_or_else(|| no_such_set(&name.text, self.texts.iter().map(|source| source.name())))?;
        let whole_name = PathBuf::from(format!("{}.rules", path.display()));
        let real: Vec<PathBuf> =
            [&path, &whole_name].into_iter().filter_map(|path| fs::canonicalize(path).ok()).collect();
        if self.path.iter().flatten().any(|file| real.iter().any(|real| file == real || file.parent() == Some(real))) {
            return Err(extends_itself(&name.text));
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
    no_such_set(&name, nearby.iter().map(String::as_str))
}

fn no_such_set<'a>(name: &str, nearby: impl Iterator<Item = &'a str>) -> Diagnostic {
    let typed = Path::new(name).file_name().unwrap_or_default().to_string_lossy();
    let near = closest(&typed, nearby.chain(shipped_names().map(|name| -> &str { name })));
    unreadable(format!("There is no rule set, file or folder called `{name}`."))
        .help(near.map_or_else(what_a_set_is, |near| format!("Did you mean `{near}`?")))
}

fn what_a_set_is() -> String {
    format!("Name a `.rules` file, a folder of them, or a shipped set: {}.", list(shipped_names(), "or"))
}

fn extends_itself(name: &str) -> Diagnostic {
    Diagnostic::error(Code::Cycle, format!("`{name}` ends up extending itself.")).help(
        "A house rule extends its game, and the game does not extend it back. Keep the game in another file or folder.",
    )
}
