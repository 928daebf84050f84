//! Drafts a rule set from texts and sheets. What it cannot read or has to assume, it leaves as a
//! `# TODO`.

mod addition;
mod choose;
mod first_reading;
mod mechanic;
mod roll;
mod sheets;
mod skills;
mod spelling;

use std::path::Path;

pub use addition::import_into;

use super::layout::{self, Section};
use super::lexicon::Lexicon;
use super::scene::Scene;
use super::wording::Wording;
use crate::base::diagnostic::{Code, Diagnostic, list};
use crate::base::name::{Key, Name};
use crate::base::number::Number;
use crate::compile::{Compiler, Stack};
use crate::rulebook::formats::Document;
use first_reading::FirstReading;
use roll::Rolls;
use sheets::ListedCharacter;
use skills::Drafter;
use spelling::{one_line, quoted, written};

pub struct Draft {
    pub text: String,
    pub skills: usize,
    pub characters: usize,
    pub todos: usize,
}

impl Draft {
    fn new(text: String, skills: usize, characters: usize) -> Self {
        let is_todo = |line: &&str| line.trim_start().starts_with("# TODO");
        Self {
            todos: text.lines().filter(is_todo).count(),
            text,
            skills,
            characters,
        }
    }
}

/// A ladder that a text prints.
#[derive(Clone, Default)]
struct Ladder {
    steps: Vec<PrintedStep>,
    /// Whether its numbers are added to a roll, and are not what the roll must reach.
    is_of_modifiers: bool,
    has_ranges: bool,
}

#[derive(Clone, PartialEq)]
struct PrintedStep {
    name: Name,
    number: Number,
}

/// The ladder and the dice are found on a first reading, so that a second can find the rows of
/// skills, and a third the characters who have those.
pub fn import(documents: &[Document]) -> Result<Draft, Diagnostic> {
    let stack = Stack::new(&[]);
    let mut lexicon = Wording::new(&Compiler::new(&stack)).lexicon;
    let mut reading = FirstReading::default();
    let mut rolls = Rolls::default();
    each_section(documents, &lexicon, |_, section| {
        let scene = Scene::new(section, None, &lexicon);
        reading.section(section, &scene);
        rolls.read(&scene);
    });

    let mut ladder = reading.ladder();
    let roll = rolls.main();
    // Only dice that can fall below 0 have a target there.
    let is_below_zero = ladder.steps.iter().any(|step| step.number < Number::ZERO);
    ladder.is_of_modifiers |= is_below_zero && roll.is_some_and(|roll| !roll.dice.ends_with('F'));
    for step in &ladder.steps {
        lexicon.steps.add(&step.name);
    }

    let mut drafter = Drafter::new(
        &lexicon,
        &ladder.steps,
        reading.has_attributes_in_headings(),
    );
    each_section(documents, &lexicon, |_, section| drafter.section(section));
    drafter.end_skill();
    let attributes = reading.attributes();
    each_section(documents, &lexicon, |_, section| {
        for skill in section
            .tables
            .iter()
            .flat_map(|table| sheets::skills_in(table, &lexicon, &attributes))
        {
            drafter.add_listed(skill);
        }
    });
    for skill in reading.mentioned_skills() {
        drafter.add_listed(skill);
    }

    let characters = characters(documents, &lexicon, |score| drafter.knows(score));
    if drafter.skills.is_empty()
        && ladder.steps.is_empty()
        && characters.is_empty()
        && roll.is_none()
    {
        return Err(nothing_found(documents));
    }

    let mut text = opening(documents, &drafter, &characters);
    text += &unused_sheets(documents, &lexicon, &attributes);
    text += &mechanic::ladder(&ladder);
    text += &mechanic::mechanic(&ladder, roll);
    text += &drafter.body;
    text.extend(characters.iter().map(ListedCharacter::text));
    Ok(Draft::new(text, drafter.skills.len(), characters.len()))
}

fn each_section(
    documents: &[Document],
    lexicon: &Lexicon,
    mut visit: impl FnMut(&Document, &Section),
) {
    for document in documents {
        layout::sections(document, lexicon, &mut |section| visit(document, &section));
    }
}

fn characters(
    documents: &[Document],
    lexicon: &Lexicon,
    is_known: impl Fn(&Key) -> bool,
) -> Vec<ListedCharacter> {
    let mut characters: Vec<ListedCharacter> = Vec::new();
    each_section(documents, lexicon, |document, section| {
        let is_a_sheet = document.is_all_tables();
        for table in section
            .tables
            .iter()
            .filter(|table| sheets::skills_in(table, lexicon, &[]).is_empty())
        {
            for character in
                sheets::characters_in(table, lexicon, |score| is_a_sheet || is_known(score))
            {
                if characters
                    .iter()
                    .all(|other| other.name() != character.name())
                {
                    characters.push(character);
                }
            }
        }
    });
    characters
}

/// A TODO for each sheet that gives nothing, which the other files would otherwise hide.
fn unused_sheets(documents: &[Document], lexicon: &Lexicon, attributes: &[Key]) -> String {
    let mut text = String::new();
    for sheet in documents.iter().filter(|document| document.is_all_tables()) {
        let mut is_used = false;
        layout::sections(sheet, lexicon, &mut |section| {
            is_used |= section.tables.iter().any(|table| {
                !sheets::skills_in(table, lexicon, attributes).is_empty()
                    || !sheets::characters_in(table, lexicon, |_| true).is_empty()
            });
        });
        if !is_used {
            text += &format!(
                "\n# TODO No skill or character was found in {}. They need a column `Skill` or `Name`.\n",
                one_line(sheet.source.name())
            );
        }
    }
    text
}

fn file_names(documents: &[Document]) -> String {
    one_line(&list(
        documents.iter().map(|document| document.source.name()),
        "and",
    ))
}

fn opening(documents: &[Document], drafter: &Drafter, characters: &[ListedCharacter]) -> String {
    let stem = Path::new(documents[0].source.name())
        .file_stem()
        .unwrap_or_default();
    let title = quoted(&format!("{} (draft)", stem.to_string_lossy()));
    let text = format!(
        "# A draft from {}. Work through each TODO.\nruleset {title}\n",
        file_names(documents)
    );

    let named: Vec<&Name> = drafter.attributes.iter().collect();
    let scores = characters.iter().flat_map(ListedCharacter::scores);
    let assumed = distinct(scores.filter(|score| !drafter.knows(&score.key)));
    let todo = if named.is_empty() {
        ""
    } else {
        "# TODO No roll reads an attribute yet. To add it, write `my rank + my attribute` below.\n"
    };
    text + &attributes_line(&named, &assumed, todo)
}

fn distinct<'n>(names: impl Iterator<Item = &'n Name>) -> Vec<&'n Name> {
    let mut distinct = Vec::new();
    for name in names {
        if !distinct.contains(&name) {
            distinct.push(name);
        }
    }
    distinct
}

/// `assumed` are the scores of characters that nothing else explains. `todo` goes just above it.
fn attributes_line(named: &[&Name], assumed: &[&Name], todo: &str) -> String {
    let names: Vec<String> = named.iter().chain(assumed).copied().map(written).collect();
    if names.is_empty() {
        return String::new();
    }

    let mut text = String::from("\n");
    if !assumed.is_empty() {
        let assumed = one_line(&list(assumed, "and"));
        text += &format!("# TODO This assumes that {assumed} are attributes, and not skills.\n");
    }
    format!("{text}{todo}attributes {}\n", names.join(", "))
}

fn nothing_found(documents: &[Document]) -> Diagnostic {
    let message = format!(
        "No skill, ladder, character or roll was found in {}.",
        file_names(documents)
    );
    Diagnostic::error(Code::Empty, message).help(
        "A skill is found by a line such as `Attribute: Agility` under its name, by a heading such as \
         `Balance (Dex)`, or in a table with the columns `Skill` and `Attribute`. A table of characters needs a column `Name`.",
    )
}
