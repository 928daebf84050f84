//! Drafts a skill from each entry of a text.

use super::first_reading::has_attribute_in_brackets;
use super::sheets::{BaseRoll, ListedSkill, MOST_SKILLS};
use super::spelling::{name_of, one_line, place, quoted, written};
use super::{PrintedStep, choose};
use crate::base::limits;
use crate::base::name::{Key, Name};
use crate::base::source::Span;
use crate::rulebook::formats::Token;
use crate::rulebook::proof::entry::{before_brackets, in_brackets};
use crate::rulebook::proof::layout::{FieldKind, PrintedTable, Section, Words, spelt};
use crate::rulebook::proof::lexicon::Lexicon;

/// A page that explains the fields has sentences in them, which are longer than this.
const LONGEST_ATTRIBUTE: usize = 4;
const PROSE_WIDTH: usize = 100;
/// The names that a draft uses itself, which a requirement therefore cannot have.
const TAKEN: [&str; 8] = [
    "target",
    "skill",
    "difficulty",
    "total",
    "margin",
    "situation",
    "amount",
    "outcome",
];

pub struct Drafter<'d> {
    lexicon: &'d Lexicon,
    ladder: &'d [PrintedStep],
    has_attributes_in_headings: bool,
    open: Option<OpenSkill>,
    pub attributes: Vec<Name>,
    pub skills: Vec<Key>,
    pub body: String,
}

/// The skill whose closing brace is still to come.
#[derive(Clone, Copy)]
struct OpenSkill {
    heading_level: u8,
    has_choose: bool,
}

impl<'d> Drafter<'d> {
    pub fn new(
        lexicon: &'d Lexicon,
        ladder: &'d [PrintedStep],
        has_attributes_in_headings: bool,
    ) -> Self {
        Self {
            lexicon,
            ladder,
            has_attributes_in_headings,
            open: None,
            attributes: Vec::new(),
            skills: Vec::new(),
            body: String::new(),
        }
    }

    pub fn section(&mut self, section: &Section) {
        if !section.is_continued
            && self
                .open
                .is_some_and(|skill| section.level <= skill.heading_level)
        {
            self.end_skill();
        }

        let name = before_brackets(&section.heading);
        if let Some(attribute) = self.attribute_of(section)
            && name.iter().any(Token::is_word)
        {
            self.end_skill();
            self.start_skill(section, &name_of(name), attribute);
        }

        for table in &section.tables {
            self.table(table);
        }
        for paragraph in &section.paragraphs {
            let has_figures = paragraph.words.iter().any(|token| token.figure().is_some());
            if self.open.is_some() && paragraph.is_example && has_figures {
                let note = "write this worked example as an `example`.";
                self.todo(&paragraph.words[0].span, note);
            }
        }
    }

    /// A skill that has an entry of its own is left as that has it.
    pub fn add_listed(&mut self, mut skill: ListedSkill) {
        if self.skills.contains(&skill.name.key)
            || skill.name.is("skill_roll")
            || self.skills.len() >= MOST_SKILLS
        {
            return;
        }
        self.skills.push(skill.name.key.clone());
        if let Some(attribute) = &mut skill.attribute {
            match self.attributes.iter().find(|other| *other == attribute) {
                Some(first_spelling) => *attribute = first_spelling.clone(),
                None => self.attributes.push(attribute.clone()),
            }
        }
        self.body += &skill.text(&BaseRoll {
            name: quoted("Skill Roll"),
            rank: "skill".to_owned(),
        });
    }

    /// Whether it is a skill or an attribute of the draft.
    pub fn knows(&self, score: &Key) -> bool {
        self.skills.contains(score)
            || self
                .attributes
                .iter()
                .any(|attribute| attribute.key == *score)
    }

    pub fn end_skill(&mut self) {
        if self.open.is_some() {
            self.body += "}\n";
        }
        self.open = None;
    }

    fn todo(&mut self, span: &Span, note: &str) {
        self.body += if self.open.is_some() { "  " } else { "\n" };
        self.body += &format!("# TODO {}: {}\n", place(span), one_line(note));
    }

    /// A section that has an attribute is a skill's entry.
    fn attribute_of<'s>(&self, section: &'s Section) -> Option<&'s [Token]> {
        for field in &section.fields {
            if field.kind == FieldKind::Attribute && field.value.len() <= LONGEST_ATTRIBUTE {
                return Some(&field.value);
            }
        }
        let is_in_heading =
            self.has_attributes_in_headings && has_attribute_in_brackets(&section.heading);
        is_in_heading.then(|| in_brackets(&section.heading))
    }

    fn start_skill(&mut self, section: &Section, name: &Name, attribute: &[Token]) {
        if self.skills.contains(&name.key) || name.is("skill_roll") {
            let note = format!("a second entry for {name} was left out.");
            self.todo(&name.span, &note);
            return;
        }
        self.skills.push(name.key.clone());
        self.open = Some(OpenSkill {
            heading_level: section.level,
            has_choose: false,
        });

        self.body += &format!("\nskill {} uses \"Skill Roll\" {{\n", written(name));
        self.body += &prose(section);
        self.body += &format!("  source {}\n", quoted(&place(&name.span)));
        self.attribute(attribute);
        self.requirement(section);
        self.rest_of_heading(&section.heading);
    }

    fn attribute(&mut self, words: &[Token]) {
        if !words.iter().any(Token::is_word) || self.lexicon.nothing.exactly(words).is_some() {
            return;
        }
        let attribute = name_of(words);

        let is_part_of_it = |other: &&Name| {
            **other != attribute && attribute.key.as_str().split('_').any(|word| other.is(word))
        };
        if let Some(other) = self.attributes.iter().find(is_part_of_it) {
            let note = format!("is {attribute} the same attribute as {other}?");
            self.todo(&attribute.span, &note);
        }

        self.body += &format!("  attribute {}\n", written(&attribute));
        if !self.attributes.contains(&attribute) {
            self.attributes.push(attribute);
        }
    }

    fn requirement(&mut self, section: &Section) {
        let field = section.fields.iter().find(|field| {
            field.kind == FieldKind::Requirement
                && self.lexicon.nothing.longest(&field.value).is_none()
        });
        let Some(field) = field else { return };

        if field.value.iter().any(Token::is_word) {
            let thing = name_of(&field.value);
            if !TAKEN.iter().any(|name| thing.is(name)) {
                self.body += &format!("  requires {}\n", quoted(&thing.text));
                return;
            }
        }
        self.todo(&field.label[0].span, "the requirements could not be read.");
    }

    /// The `Trained Only` of `Balance (Dex; Trained Only)`.
    fn rest_of_heading(&mut self, heading: &[Token]) {
        let rest = heading.iter().skip_while(|token| !token.is(";")).skip(1);
        let words: Words = rest.filter(|token| !token.is(")")).cloned().collect();
        if let Some(first) = words.first() {
            let note = format!("the heading also says \"{}\".", spelt(&words));
            self.todo(&first.span, &note);
        }
    }

    fn table(&mut self, table: &PrintedTable) {
        let Some(first) = table.rows.iter().flatten().flatten().next() else {
            return;
        };
        let start = &first.span;
        let Some(skill) = self.open else {
            if table.is_flat {
                let note = "this table is under no skill's name, so it was left out.";
                self.todo(start, note);
            }
            return;
        };

        if !skill.has_choose
            && let Some(lines) = choose::by_amount(table, self.lexicon)
        {
            self.start_choose();
            self.todo(start, "say what `amount` is a number of, and rename it.");
            self.body += &lines;
            return;
        }

        let situations = choose::situations(table, self.lexicon, self.ladder);
        if skill.has_choose && situations.len() > 1 {
            self.todo(start, "a second table of difficulties was left out.");
        } else if !(2..=limits::ROWS).contains(&situations.len()) {
            let note = "this table is not one of difficulties. \
                        If it lists modifiers, write each as an `adjust` line.";
            self.todo(start, note);
        } else {
            self.start_choose();
            self.note_what_is_lost(table, situations.len(), start);
            self.body += &choose::by_situation(&situations, start);
        }
    }

    fn start_choose(&mut self) {
        if let Some(skill) = &mut self.open {
            skill.has_choose = true;
        }
        self.body.push('\n');
    }

    fn note_what_is_lost(&mut self, table: &PrintedTable, rows_read: usize, start: &Span) {
        if table.is_scrambled {
            let note = "the columns of this table are mixed up, so its descriptions were left out.";
            self.todo(start, note);
        }

        let is_numbered = |row: &&Vec<Words>| {
            row.len() > 1 && row.iter().flatten().any(|token| token.figure().is_some())
        };
        if table.rows.iter().filter(is_numbered).count() > rows_read {
            let note = "some rows of this table have no plain number, and were left out.";
            self.todo(start, note);
        }
    }
}

/// The paragraphs that describe a skill, as `>` lines.
fn prose(section: &Section) -> String {
    let mut paragraphs = Vec::new();
    for paragraph in &section.paragraphs {
        if !paragraph.is_example && paragraph.words.iter().any(Token::ends_sentence) {
            paragraphs.push(wrapped(&one_line(&spelt(&paragraph.words))));
        }
    }
    paragraphs.join("  >\n")
}

fn wrapped(paragraph: &str) -> String {
    const START: &str = "  >";
    let mut text = String::new();
    let mut line = START.to_owned();
    for word in paragraph.split(' ') {
        if line != START && line.len() + word.len() > PROSE_WIDTH {
            text += &format!("{line}\n");
            line = START.to_owned();
        }
        line += &format!(" {word}");
    }
    format!("{text}{line}\n")
}
