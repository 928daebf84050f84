//! Drafts skills and characters from tables, such as those of a spreadsheet.

use super::spelling::{name_of, one_line, place, quoted, written};
use crate::base::limits;
use crate::base::name::{Key, Name};
use crate::base::source::Span;
use crate::rulebook::formats::Token;
use crate::rulebook::proof::cues::Cue;
use crate::rulebook::proof::layout::{PrintedTable, Words, spelt};
use crate::rulebook::proof::lexicon::{Lexicon, Names};
use crate::rulebook::proof::table::lone_number;

/// A title and notes may stand above the headings.
const MOST_ROWS_ABOVE: usize = 5;
/// In words.
const LONGEST_NAME: usize = 5;
pub const MOST_SKILLS: usize = 10_000;

pub struct ListedSkill {
    pub name: Name,
    pub attribute: Option<Name>,
    pub description: String,
    pub needs_training: bool,
    pub todos: Vec<String>,
}

/// The mechanic that skills use and its name for a rank, as a rule file spells them.
pub struct BaseRoll {
    pub name: String,
    pub rank: String,
}

pub struct ListedCharacter {
    name: Name,
    scores: Vec<(Name, String)>,
    has: Vec<String>,
    todos: Vec<String>,
}

/// A table from its row of headings down.
struct Sheet<'t> {
    headings: &'t [Words],
    rows: &'t [Vec<Words>],
}

impl<'t> Sheet<'t> {
    fn find(table: &'t PrintedTable, is_headings: impl Fn(&Self) -> bool) -> Option<Self> {
        let tops = 0..table.rows.len().min(MOST_ROWS_ABOVE + 1);
        tops.map(|top| Self {
            headings: &table.rows[top],
            rows: &table.rows[top + 1..],
        })
        .find(is_headings)
    }

    fn column(&self, label: &Names) -> Option<usize> {
        self.headings
            .iter()
            .position(|heading| label.exactly(heading).is_some())
    }
}

fn cell(row: &[Words], column: Option<usize>) -> &[Token] {
    column
        .and_then(|column| row.get(column))
        .map_or(&[], Vec::as_slice)
}

fn is_name(words: &[Token]) -> bool {
    words.iter().any(Token::is_word)
        && words.iter().filter(|word| word.is_word()).count() <= LONGEST_NAME
}

/// A row with a number in it is someone's, however long the name, unless it adds up the others.
fn is_character(name: &[Token], row: &[Words], lexicon: &Lexicon) -> bool {
    let is_total = matches!(name, [word] if lexicon.cues(word).has(Cue::Total));
    let has_a_score = row.iter().any(|words| lone_number(words).is_some());
    !is_total && (is_name(name) || (has_a_score && name.iter().any(Token::is_word)))
}

fn without_full_stop(words: &[Token]) -> &[Token] {
    match words {
        [rest @ .., last] if last.is(".") => rest,
        _ => words,
    }
}

fn left_out(span: &Span, what: &str) -> String {
    one_line(&format!("{}: {what} was left out.", place(span)))
}

/// A row for each skill, or else a column of skills under each attribute.
pub fn skills_in(table: &PrintedTable, lexicon: &Lexicon, attributes: &[Key]) -> Vec<ListedSkill> {
    let name_column = |sheet: &Sheet| {
        let attribute = sheet.column(&lexicon.attribute_labels);
        let is_list = attribute.is_some()
            || sheet.column(&lexicon.description_columns).is_some()
            || table.rows.iter().all(|row| row.len() == 1);
        let plain_name = attribute.and(sheet.column(&lexicon.name_columns));
        sheet
            .column(&lexicon.skill_columns)
            .filter(|_| is_list)
            .or(plain_name)
    };
    let Some(sheet) = Sheet::find(table, |sheet| name_column(sheet).is_some()) else {
        return under_attributes(table, attributes);
    };

    let known = [
        name_column(&sheet),
        sheet.column(&lexicon.attribute_labels),
        sheet.column(&lexicon.description_columns),
        sheet.column(&lexicon.trained_columns),
    ];
    let [name, attribute, description, trained] = known;
    let mut skills = Vec::new();
    for row in sheet.rows.iter().filter(|row| is_name(cell(row, name))) {
        let mut todos = Vec::new();
        for (column, words) in row
            .iter()
            .enumerate()
            .filter(|(column, words)| !words.is_empty() && !known.contains(&Some(*column)))
        {
            todos.push(left_out(
                &words[0].span,
                &format!(
                    "\"{}: {}\"",
                    spelt(cell(sheet.headings, Some(column))),
                    spelt(words)
                ),
            ));
        }

        let attribute = Some(without_full_stop(cell(row, attribute)))
            .filter(|words| is_name(words) && lexicon.nothing.exactly(words).is_none());
        skills.push(ListedSkill {
            name: name_of(cell(row, name)),
            attribute: attribute.map(name_of),
            description: one_line(&spelt(cell(row, description))),
            needs_training: lexicon.yes.exactly(cell(row, trained)).is_some(),
            todos,
        });
    }
    skills
}

/// `attributes` are the names that the text's sentences have shown to be attributes.
fn under_attributes(table: &PrintedTable, attributes: &[Key]) -> Vec<ListedSkill> {
    const FEWEST: usize = 3;

    let headings = &table.rows[0];
    let is_attribute =
        |heading: &&Words| is_name(heading) && attributes.contains(&name_of(heading).key);
    let is_all_names = table.rows.iter().flatten().all(|words| {
        words.is_empty() || (is_name(words) && words.iter().all(|word| word.figure().is_none()))
    });
    if headings.len() < FEWEST
        || headings.iter().filter(is_attribute).count() * 2 <= headings.len()
        || !is_all_names
    {
        return Vec::new();
    }

    let mut skills = Vec::new();
    for (column, heading) in headings
        .iter()
        .enumerate()
        .filter(|(_, heading)| is_name(heading))
    {
        for words in table.rows[1..]
            .iter()
            .map(|row| cell(row, Some(column)))
            .filter(|words| is_name(words))
        {
            skills.push(ListedSkill {
                name: name_of(words),
                attribute: Some(name_of(heading)),
                description: String::new(),
                needs_training: false,
                todos: Vec::new(),
            });
        }
    }
    skills
}

/// A row for each character, and a column for each score. In a book, such a table is as likely to
/// list weapons, so there it must have some score that is known.
pub fn characters_in(
    table: &PrintedTable,
    lexicon: &Lexicon,
    is_known: impl Fn(&Key) -> bool,
) -> Vec<ListedCharacter> {
    let is_score = |sheet: &Sheet, column: usize| {
        is_name(&sheet.headings[column])
            && sheet
                .rows
                .iter()
                .any(|row| lone_number(cell(row, Some(column))).is_some())
    };
    let has_scores = |sheet: &Sheet| {
        (0..sheet.headings.len()).any(|column| {
            is_score(sheet, column) && is_known(&name_of(&sheet.headings[column]).key)
        })
    };
    let Some(sheet) = Sheet::find(table, |sheet| {
        sheet.column(&lexicon.name_columns).is_some() && has_scores(sheet)
    }) else {
        return Vec::new();
    };

    let name = sheet.column(&lexicon.name_columns);
    let mut characters = Vec::new();
    let mut rows = sheet
        .rows
        .iter()
        .filter(|row| is_character(cell(row, name), row, lexicon));
    for row in rows.by_ref().take(limits::ROWS) {
        let mut character = ListedCharacter {
            name: name_of(cell(row, name)),
            scores: Vec::new(),
            has: Vec::new(),
            todos: Vec::new(),
        };
        for (column, words) in row
            .iter()
            .enumerate()
            .filter(|(column, words)| Some(*column) != name && !words.is_empty())
        {
            character.add(cell(sheet.headings, Some(column)), words, lexicon);
        }
        characters.push(character);
    }

    if let (Some(last), Some(next)) = (characters.last_mut(), rows.next()) {
        let rest = format!("everyone after the first {}", limits::ROWS);
        last.todos.push(left_out(&cell(next, name)[0].span, &rest));
    }
    characters
}

impl ListedCharacter {
    fn add(&mut self, heading: &[Token], words: &[Token], lexicon: &Lexicon) {
        // A spreadsheet may write -1 as `(1)`.
        let is_in_brackets = words.iter().any(|word| word.is("("));
        let score = lone_number(words)
            .filter(|_| !is_in_brackets)
            .and_then(|token| token.number);
        match score
            .filter(|_| is_name(heading) && self.scores().all(|other| *other != name_of(heading)))
        {
            _ if lexicon.nothing.exactly(words).is_some() => {}
            _ if lexicon.possession_columns.exactly(heading).is_some() => {
                let things = words
                    .split(|word| word.is(",") || word.is(";"))
                    .filter(|thing| is_name(thing));
                self.has
                    .extend(things.map(|thing| written(&name_of(thing))));
            }
            Some(score) => self.scores.push((name_of(heading), score.to_string())),
            None => self.todos.push(left_out(
                &words[0].span,
                &format!("\"{}: {}\"", spelt(heading), spelt(words)),
            )),
        }
    }

    pub fn name(&self) -> &Name {
        &self.name
    }

    pub fn scores(&self) -> impl Iterator<Item = &Name> {
        self.scores.iter().map(|(name, _)| name)
    }

    pub fn text(&self) -> String {
        let mut text = format!("\ncharacter {} {{\n", written(&self.name));
        for (name, score) in &self.scores {
            text += &format!("  {}: {score}\n", written(name));
        }
        if !self.has.is_empty() {
            text += &format!("  has {}\n", self.has.join(", "));
        }
        text + &todos(&self.todos) + "}\n"
    }
}

impl ListedSkill {
    pub fn text(&self, roll: &BaseRoll) -> String {
        let mut text = format!("\nskill {} uses {} {{\n", written(&self.name), roll.name);
        if !self.description.is_empty() {
            text += &format!("  > {}\n", self.description);
        }
        if let Some(attribute) = &self.attribute {
            text += &format!("  attribute {}\n", written(attribute));
        }
        if self.needs_training {
            text += &format!(
                "  refuse {} when {} = 0\n",
                quoted("This needs training."),
                roll.rank
            );
        }
        text + &todos(&self.todos) + "}\n"
    }
}

fn todos(notes: &[String]) -> String {
    notes
        .iter()
        .map(|note| format!("  # TODO {note}\n"))
        .collect()
}
