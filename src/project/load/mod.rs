//! Finds rule sets, among files or inside the program, and follows what they extend.

mod missing;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::files::{Files, is_folder, is_rule_file, read_text, real_path, rule_files, too_large};
use super::shipped;
use super::trees::Trees;
use crate::base::diagnostic::{Blame, Code, Diagnostic, too_many_mistakes};
use crate::base::limits;
use crate::base::name::{Key, Name};
use crate::base::source::Source;
use crate::compile::Set;
use crate::syntax::tree::{File, Kind};

/// Loads each set once, however many others extend it.
pub struct Loader<'f> {
    files: &'f dyn Files,
    /// To keep from one loader to the next, so that unchanged text is not parsed again.
    pub trees: Trees,
    loaded: FxHashMap<Vec<Identity>, Arc<Set>>,
    /// The sets being loaded, each extended by the one before it.
    in_progress: Vec<Vec<Identity>>,
    /// The sets that were given as text.
    texts: Vec<Arc<Source>>,
    bytes: u64,
    pub files_read: Vec<PathBuf>,
    /// Mistakes in the files that were read. A set that has some is still given, as far as it goes.
    pub mistakes: Vec<Diagnostic>,
}

/// What makes a file the same one, however it was reached.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    Shipped(String),
    Text(String),
    RealPath(PathBuf),
}

/// One file of a set.
struct Member {
    identity: Identity,
    /// Where the paths after its `extends` start from.
    folder: Option<PathBuf>,
    file: Arc<File>,
}

/// A file's `ruleset` line.
struct Header<'a> {
    title: &'a Name,
    extends: &'a [Name],
}

impl Member {
    fn header(&self) -> Option<Header<'_>> {
        self.file
            .statements
            .iter()
            .find_map(|line| match &line.kind {
                Kind::Ruleset { title, extends } => Some(Header { title, extends }),
                _ => None,
            })
    }
}

impl<'f> Loader<'f> {
    pub fn new(files: &'f dyn Files) -> Self {
        Self {
            files,
            trees: Trees::default(),
            loaded: FxHashMap::default(),
            in_progress: Vec::new(),
            texts: Vec::new(),
            bytes: 0,
            files_read: Vec::new(),
            mistakes: Vec::new(),
        }
    }

    /// A shipped set, a file or a folder. Only a folder can hold more than one set.
    pub fn load(&mut self, path: &Path) -> Result<Vec<Arc<Set>>, Diagnostic> {
        let holds_rules = || {
            is_rule_file(self.files, path)
                || rule_files(self.files, path).is_ok_and(|paths| !paths.is_empty())
        };
        match shipped::find(&path.to_string_lossy()) {
            Some(name) if !holds_rules() => Ok(vec![self.shipped(name)]),
            _ => self.file_or_folder(path),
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
                let mistake =
                    Diagnostic::request(Code::Duplicate, format!("Two sets are called `{name}`."));
                return Err(mistake.help("Give each a name of its own."));
            }
            self.texts
                .push(Source::new(name, text.trim_start_matches('\u{FEFF}')));
            self.count(text)?;
        }

        let sources = self.texts.clone();
        sources.iter().map(|source| self.text(source)).collect()
    }

    #[cfg(any(feature = "cli", feature = "workbench"))]
    pub fn all_shipped(&mut self) -> Vec<Arc<Set>> {
        shipped::names().map(|name| self.shipped(name)).collect()
    }

    /// `name` is one of [`shipped::names`].
    pub fn shipped(&mut self, name: &str) -> Arc<Set> {
        let mut members = Vec::new();
        for source in shipped::sources(name) {
            members.push(Member {
                identity: Identity::Shipped(source.name().to_owned()),
                folder: None,
                file: self.trees.parse_shipped(&source),
            });
        }
        self.assemble(name, members)
    }

    fn text(&mut self, source: &Arc<Source>) -> Result<Arc<Set>, Diagnostic> {
        let identity = Identity::Text(source.name().to_owned());
        if self
            .in_progress
            .iter()
            .flatten()
            .any(|other| *other == identity)
        {
            return Err(missing::extends_itself(source.name()));
        }
        if let Some(set) = self.loaded.get(std::slice::from_ref(&identity)) {
            return Ok(set.clone());
        }

        let member = Member {
            identity,
            folder: None,
            file: self.parse(source),
        };
        Ok(self.assemble(source.name(), vec![member]))
    }

    fn file_or_folder(&mut self, path: &Path) -> Result<Vec<Arc<Set>>, Diagnostic> {
        let paths = self.rule_files_at(path)?;
        let identities: Vec<Identity> = paths
            .iter()
            .map(|path| Identity::RealPath(real_path(self.files, path)))
            .collect();
        if let Some(set) = self.loaded.get(&identities) {
            return Ok(vec![set.clone()]);
        }

        let mut members = Vec::new();
        for (path, identity) in paths.iter().zip(identities) {
            self.files_read.push(path.clone());
            let source = read_text(self.files, path, limits::RULE_FILE_BYTES)?;
            self.count(source.text())?;
            members.push(Member {
                identity,
                folder: path.parent().map(Path::to_owned),
                file: self.parse(&source),
            });
        }
        self.sets_of(path, members)
    }

    /// The ending of a single file may be left off.
    fn rule_files_at(&self, path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
        for file in [path.to_owned(), with_rule_ending(path)] {
            if is_rule_file(self.files, &file) {
                return Ok(vec![file]);
            }
        }
        if !is_folder(self.files, path) {
            return Err(missing::not_a_set(self.files, path));
        }

        let paths = rule_files(self.files, path)?;
        if paths.is_empty() {
            return Err(missing::empty_folder(path));
        }
        Ok(paths)
    }

    /// The files of a folder are one set, unless their `ruleset` lines give several titles.
    fn sets_of(&mut self, path: &Path, members: Vec<Member>) -> Result<Vec<Arc<Set>>, Diagnostic> {
        let mut titles = members
            .iter()
            .filter_map(Member::header)
            .map(|header| header.title);
        let first_title = titles.next();
        if titles.all(|title| Some(title) == first_title) {
            return Ok(vec![self.assemble(&path.display().to_string(), members)]);
        }

        let mut by_title: BTreeMap<Key, Vec<Member>> = BTreeMap::new();
        for member in members {
            let Some(header) = member.header() else {
                return Err(missing::stray_file(member.file.source.name()));
            };
            by_title
                .entry(header.title.key.clone())
                .or_default()
                .push(member);
        }

        let mut sets = Vec::new();
        for members in by_title.into_values() {
            let location = members[0].file.source.name().to_owned();
            sets.push(self.assemble(&location, members));
        }
        Ok(sets)
    }

    fn parse(&mut self, source: &Arc<Source>) -> Arc<File> {
        let tree = self.trees.parse(source);
        self.mistakes.extend(tree.mistakes);
        tree.file
    }

    /// Many files, each within its limit, could still fill the memory.
    fn count(&mut self, text: &str) -> Result<(), Diagnostic> {
        self.bytes += text.len() as u64;
        if self.mistakes.len() > limits::MISTAKES {
            return Err(too_many_mistakes());
        }
        if self.bytes > limits::RULE_BYTES {
            let message = format!(
                "These rule files come to more than the limit of {} MiB.",
                limits::RULE_BYTES >> 20
            );
            return Err(
                Diagnostic::request(Code::Limit, message).help("Load fewer of them at once.")
            );
        }
        Ok(())
    }

    /// Makes one set of some files, and loads all that they extend.
    fn assemble(&mut self, location: &str, members: Vec<Member>) -> Arc<Set> {
        let identity: Vec<Identity> = members
            .iter()
            .map(|member| member.identity.clone())
            .collect();
        if let Some(set) = self.loaded.get(&identity) {
            return set.clone();
        }

        let (mut bases, mut is_whole) = (Vec::new(), true);
        self.in_progress.push(identity.clone());
        for member in &members {
            self.mistakes.extend(second_header(&member.file));
            is_whole &= self.add_bases(member, &mut bases);
        }
        self.in_progress.pop();

        let title = match members.iter().find_map(Member::header) {
            Some(header) => header.title.text.clone(),
            None => {
                let first = members
                    .first()
                    .map_or(location, |member| member.file.source.name());
                Path::new(first)
                    .file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into()
            }
        };
        let set = Arc::new(Set {
            title,
            location: location.into(),
            is_shipped: identity
                .iter()
                .all(|file| matches!(file, Identity::Shipped(_))),
            files: members.into_iter().map(|member| member.file).collect(),
            bases,
            is_whole,
        });
        self.loaded.insert(identity, set.clone());
        set
    }

    /// Says whether all that the file extends was found.
    fn add_bases(&mut self, member: &Member, bases: &mut Vec<Arc<Set>>) -> bool {
        let mut lines = member.file.statements.iter();
        let mut is_whole = !lines
            .any(|line| line.is_broken() && line.span.text().to_lowercase().contains(" extends"));

        for name in member
            .header()
            .map(|header| header.extends)
            .unwrap_or_default()
        {
            match self.base(name, member.folder.as_deref()) {
                Ok(sets) => bases.extend(sets),
                Err(mut mistake) => {
                    if mistake.span().is_none() {
                        mistake = mistake.at(&name.span, "named here").blaming(Blame::Rules);
                    }
                    self.mistakes.push(mistake);
                    is_whole = false;
                }
            }
        }
        is_whole
    }

    /// What one name after `extends` means.
    fn base(&mut self, name: &Name, folder: Option<&Path>) -> Result<Vec<Arc<Set>>, Diagnostic> {
        self.check_depth()?;

        let is_named = |source: &&Arc<Source>| {
            [source.name(), source.name().trim_end_matches(".rules")].contains(&&*name.text)
        };
        let text = self.texts.iter().find(is_named).cloned();
        // A path written on Windows works everywhere. One to another machine is not followed.
        let written = name.text.replace('\\', "/");
        let path = match folder {
            Some(folder) if !written.starts_with("//") => Some(folder.join(written)),
            _ => None,
        };

        // A bare name is always the shipped set. In quotes, the author's own comes first.
        let is_quoted = name.span.text() != &*name.text;
        let has_own = || {
            text.is_some()
                || path
                    .as_ref()
                    .is_some_and(|path| self.files.find(path).is_some())
        };
        if let Some(shipped) = shipped::find(&name.text)
            && !(is_quoted && has_own())
        {
            return Ok(vec![self.shipped(shipped)]);
        }
        if let Some(text) = text {
            return Ok(vec![self.text(&text)?]);
        }

        let Some(path) = path else {
            return Err(missing::no_such_set(
                &name.text,
                self.texts.iter().map(|source| source.name()),
            ));
        };
        if self.is_in_progress(&path) || self.is_in_progress(&with_rule_ending(&path)) {
            return Err(missing::extends_itself(&name.text));
        }
        self.file_or_folder(&path)
    }

    fn check_depth(&self) -> Result<(), Diagnostic> {
        let message = if self.in_progress.len() > limits::NESTING {
            format!(
                "Sets extend each other more than {} deep here.",
                limits::NESTING
            )
        } else if self.loaded.len() > limits::SETS {
            format!("More than {} rule sets are loaded here.", limits::SETS)
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(Code::Limit, message).help("Merge some of them into one set."))
    }

    /// Whether a path is a file that is being loaded, or the folder of one.
    fn is_in_progress(&self, path: &Path) -> bool {
        let Some(found) = self.files.find(path) else {
            return false;
        };
        self.in_progress
            .iter()
            .flatten()
            .any(|identity| match identity {
                Identity::RealPath(file) => {
                    *file == found.real_path || file.parent() == Some(&found.real_path)
                }
                Identity::Shipped(_) | Identity::Text(_) => false,
            })
    }
}

fn with_rule_ending(path: &Path) -> PathBuf {
    format!("{}.rules", path.display()).into()
}

fn second_header(file: &File) -> Option<Diagnostic> {
    let mut headers = file
        .statements
        .iter()
        .filter(|line| matches!(line.kind, Kind::Ruleset { .. }));
    let (first, second) = (headers.next()?, headers.next()?);
    let mistake = Diagnostic::error(Code::Duplicate, "A file holds one rule set.")
        .at(&second.span, "a second")
        .at(&first.span, "the first");
    Some(mistake.help("Move the second set to a file of its own."))
}
