//! A rulebook made from the rules, so that the two cannot drift apart. This file lays out its
//! chapters, `players` and `designer` decide what an entry says, and `html` and `markdown` write it.

mod character;
mod designer;
mod html;
mod manuscript;
mod markdown;
mod odds;
mod part;
mod phrase;
mod players;
mod press;
mod prose;
mod reference;
mod tell;

use rustc_hash::FxHashSet;

pub use manuscript::Manuscript;
pub use odds::odds;
pub use prose::{Pictures, PicturesIn};

use crate::base::diagnostic::{Diagnostic, Error, list, tidy};
use crate::base::printable::printable;
use crate::compile::{Catalog, Declaration, Id, Space};
use crate::project::people::People;
use crate::syntax::Keyword;
use crate::syntax::tree::Kind;
use part::{Chapter, ChapterKind, Entry, Marked, Part, fields};
use press::Press;

#[derive(Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Edition {
    /// Rules in plain sentences, and each mechanic's odds once
    #[default]
    Players,
    /// Rules as they are written, with a chart and the working of each example
    Designer,
}

pub struct Contents<'c> {
    pub edition: Edition,
    /// The author's own Markdown, in order.
    pub chapters: &'c [Manuscript],
    pub pictures: &'c dyn Pictures,
}

pub struct Book {
    title: String,
    edition: Edition,
    front: Vec<Part>,
    chapters: Vec<Chapter>,
    /// What was left out, or is not shown as its author may expect.
    pub warnings: Vec<Diagnostic>,
}

const CHAPTERS: [(&str, &[Keyword]); 7] = [
    ("Mechanics", &[Keyword::Mechanic, Keyword::Formula]),
    (
        "Ladders and dice",
        &[
            Keyword::Ladder,
            Keyword::Choices,
            Keyword::Die,
            Keyword::Deck,
        ],
    ),
    ("Skills", &[Keyword::Skill]),
    ("Tables", &[Keyword::Table]),
    ("Talents", &[Keyword::Talent]),
    ("Careers", &[Keyword::Advancement, Keyword::Career]),
    ("Characters", &[Keyword::Character]),
];

impl Book {
    /// It fails only for a mistake in one of the author's chapters.
    pub fn new(people: &People, contents: &Contents) -> Result<Self, Error> {
        let compiler = people.compiler;
        let press = Press::new(people, contents);
        let front = front_matter(&press);

        let mut chapters = Vec::new();
        for manuscript in contents.chapters {
            chapters.push(prose::chapter(&press, &manuscript.text)?);
        }
        for (title, keywords) in CHAPTERS {
            let kind = match keywords {
                [Keyword::Character] => ChapterKind::Characters,
                _ => ChapterKind::Rules,
            };
            chapters.push(Chapter {
                title: title.to_owned(),
                kind,
                opening: Vec::new(),
                entries: entries(&press, keywords),
            });
        }
        if contents.edition == Edition::Players {
            let reference = reference::chapter(&press, &chapters);
            chapters.push(reference);
        }
        chapters.retain(|chapter| !chapter.opening.is_empty() || !chapter.entries.is_empty());

        // These come from examples that do not hold, which have been dealt with.
        compiler.take_mistakes();
        let mut warnings = press.into_warnings();
        warnings.extend(manuscript::disagreements(compiler, contents.chapters)?);
        warnings.extend(compiler.allowance.warning());
        tidy(&mut warnings);

        let sets = &compiler.catalog.stack.sets;
        let games = sets.iter().filter(|set| set.bases.is_empty());
        Ok(Self {
            title: printable(&list(games.map(|set| &set.title), "and")).into_owned(),
            edition: contents.edition,
            front,
            chapters,
            warnings,
        })
    }
}

/// A chapter of one kind of thing is in alphabetical order.
fn entries(press: &Press, keywords: &[Keyword]) -> Vec<Entry> {
    let catalog = &press.people.compiler.catalog;
    let all = Space::ALL.into_iter().flat_map(|space| catalog.all(space));
    let mut wanted: Vec<_> = all
        .filter(|(_, it)| keywords.contains(&it.keyword))
        .collect();
    if keywords.len() == 1 {
        wanted.sort_by_key(|(_, declaration)| &declaration.name.key);
    } else {
        wanted = bases_first(catalog, &wanted);
    }

    let mut entries = Vec::new();
    for (id, declaration) in wanted {
        let Some(subject) = press.subject(id) else {
            continue;
        };

        let mut parts = match press.edition {
            Edition::Players => players::parts(press, &subject),
            Edition::Designer => designer::parts(press, &subject),
        };
        parts.retain(Part::has_content);
        entries.push(Entry {
            subject: Some((declaration.keyword, declaration.name.key.clone())),
            title: phrase::readable(declaration.name),
            house_rule: subject.layer().cloned(),
            parts,
        });
    }
    entries
}

/// The author's order, but for two things: the main roll opens the chapter, and a rule comes after
/// those that it uses.
fn bases_first<'c, 'a>(
    catalog: &'c Catalog<'a>,
    wanted: &[(Id, &'c Declaration<'a>)],
) -> Vec<(Id, &'c Declaration<'a>)> {
    let mut waiting: FxHashSet<Id> = wanted.iter().map(|&(id, _)| id).collect();
    let mut ordered = Vec::new();
    for id in reference::main_roll(catalog)
        .into_iter()
        .chain(wanted.iter().map(|&(id, _)| id))
    {
        for base in catalog.lineage(id) {
            if waiting.remove(&base) {
                ordered.push((base, catalog.get(base)));
            }
        }
    }
    ordered
}

/// What each set says of itself, with the attributes after the opening words.
fn front_matter(press: &Press) -> Vec<Part> {
    let catalog = &press.people.compiler.catalog;
    let mut front = Vec::new();
    for (at, set) in catalog.stack.sets.iter().enumerate() {
        let mut mark = None;
        if !set.bases.is_empty() {
            front.push(fields([("House rule", phrase::spaced(&set.title))]));
            mark = Some(set.title.clone());
        }
        front.push(prose::of_lines(press, catalog.lines_of(at).collect()));

        let mut rulings = Vec::new();
        for statement in catalog.stack.statements_of(at) {
            match &statement.kind {
                Kind::Source(text) => front.push(fields([("Source", printable(text).into())])),
                Kind::Ruling(text) => rulings.push(Marked {
                    text: printable(text).into_owned(),
                    mark: mark.clone(),
                }),
                _ => {}
            }
        }
        front.push(Part::List("Rulings", rulings));
    }

    let attributes = catalog.all(Space::Attribute);
    let attributes = attributes.map(|(_, attribute)| phrase::spaced(attribute.name));
    let attributes = fields([("The attributes", phrase::joined(attributes, "and"))]);
    front.insert(front.len().min(1), attributes);

    front.retain(Part::has_content);
    front
}
