//! One page for the game master: the main roll, the ladders, the skills and the tables, for as long
//! as they fit.

use std::collections::BTreeMap;

use super::part::{Chapter, ChapterKind, Entry, MarkedRow, Part, Table};
use super::phrase::{joined, readable, spaced};
use super::press::Press;
use crate::base::name::Key;
use crate::compile::{Catalog, Compiler, Id, Space};
use crate::syntax::Keyword;

/// The page has three columns. These are a little under what they hold, as blocks are not split.
const LETTERS_ACROSS: usize = 44;
const LINES_OF_COLUMN: usize = 76;
const COLUMNS: usize = 3;
/// Of the things that did not fit, this many are named.
const MOST_NAMED: usize = 8;

pub fn chapter(press: &Press, chapters: &[Chapter]) -> Chapter {
    let compiler = press.people.compiler;
    let all = || chapters.iter().flat_map(|chapter| &chapter.entries);
    let of_kind = |keyword| all().filter(move |entry| entry.is(keyword));

    // From the most needed to the least.
    let mut wanted = Vec::new();
    let mechanics: Vec<&Entry> = of_kind(Keyword::Mechanic).collect();
    wanted.extend(mechanics.first().and_then(|entry| rules_of(entry)));
    wanted.extend(of_kind(Keyword::Ladder).filter_map(rules_of));
    wanted.extend(skills_by_attribute(compiler));
    wanted.extend(mechanics.first().and_then(|entry| odds_of(entry)));
    wanted.extend(of_kind(Keyword::Skill).filter_map(tables_of));
    wanted.extend(of_kind(Keyword::Table).filter_map(rules_of));
    wanted.extend(mechanics.iter().skip(1).filter_map(|entry| rules_of(entry)));

    Chapter {
        title: "Reference for the GM".to_owned(),
        kind: ChapterKind::Reference,
        opening: Vec::new(),
        entries: those_that_fit(wanted),
    }
}

/// Fills the columns in order, as the page will.
fn those_that_fit(wanted: Vec<Entry>) -> Vec<Entry> {
    const LINES_OF_LAST_BLOCK: usize = 7;

    let mut fitted = Vec::new();
    let mut left_out = Vec::new();
    let (mut column, mut used) = (1, 0);
    for entry in wanted {
        let lines = entry.lines(LETTERS_ACROSS);
        let room = |column| LINES_OF_COLUMN - usize::from(column == COLUMNS) * LINES_OF_LAST_BLOCK;
        if used + lines <= room(column) {
            used += lines;
        } else if column < COLUMNS && lines <= room(column + 1) {
            (column, used) = (column + 1, lines);
        } else {
            left_out.push(entry.title);
            continue;
        }
        fitted.push(entry);
    }

    if !left_out.is_empty() {
        if left_out.len() > MOST_NAMED {
            left_out.truncate(MOST_NAMED);
            left_out.push("others".to_owned());
        }
        let text = format!("See the chapters for {}.", joined(left_out, "and"));
        fitted.extend(block("Not on this page", vec![Part::Paragraph(text)]));
    }
    fitted
}

/// The mechanic that stands alone and that most skills come down to.
pub fn main_roll(catalog: &Catalog) -> Option<Id> {
    let mut counts: BTreeMap<Id, usize> = BTreeMap::new();
    for (id, rule) in catalog.all(Space::Rule) {
        if rule.keyword != Keyword::Skill {
            continue;
        }
        for base in catalog.lineage(id) {
            let declaration = catalog.get(base);
            if declaration.keyword == Keyword::Mechanic && declaration.uses().is_empty() {
                *counts.entry(base).or_default() += 1;
            }
        }
    }
    let most_used = counts.into_iter().rev().max_by_key(|&(_, count)| count);
    most_used.map(|(id, _)| id)
}

/// Whether there is so little that it fits in larger type.
pub fn is_roomy(chapter: &Chapter) -> bool {
    let lines = || {
        chapter
            .entries
            .iter()
            .map(|entry| entry.lines(LETTERS_ACROSS))
    };
    lines().sum::<usize>() <= LINES_OF_COLUMN * 3 / 2
        && lines().all(|lines| lines <= LINES_OF_COLUMN / 2)
}

fn block(title: &str, parts: Vec<Part>) -> Option<Entry> {
    (!parts.is_empty()).then(|| Entry {
        subject: None,
        title: title.to_owned(),
        house_rule: None,
        parts,
    })
}

/// An entry without its prose, odds and examples.
fn rules_of(entry: &Entry) -> Option<Entry> {
    let is_rules = |part: &&Part| {
        matches!(
            part,
            Part::Procedure(_) | Part::Additions(_) | Part::Table(_)
        )
    };
    let parts: Vec<Part> = entry.parts.iter().filter(is_rules).cloned().collect();
    let adds_to_another = entry.is(Keyword::Mechanic) && matches!(parts[..], [Part::Additions(_)]);
    block(&entry.title, parts).filter(|_| !adds_to_another)
}

fn odds_of(entry: &Entry) -> Option<Entry> {
    let is_table = |part: &&Part| matches!(part, Part::Odds { svg: None, .. });
    let parts = entry.parts.iter().filter(is_table).cloned().collect();
    block(&format!("The odds of {}", entry.title), parts)
}

/// The tables by which a skill's difficulty and the like are looked up.
fn tables_of(entry: &Entry) -> Option<Entry> {
    let mut tables = Vec::new();
    for part in &entry.parts {
        if let Part::Procedure(steps) | Part::Additions(steps) = part {
            for mut table in steps.iter().filter_map(|step| step.table.clone()) {
                // The notes, whose column has no heading, take more room than all the rest.
                if table.columns.pop_if(|heading| heading.is_empty()).is_some() {
                    table.rows.iter_mut().for_each(|row| _ = row.cells.pop());
                }
                tables.push(Part::Table(table));
            }
        }
    }
    block(&entry.title, tables)
}

fn skills_by_attribute(compiler: &Compiler) -> Option<Entry> {
    let mut groups: Vec<(String, Vec<String>)> = Vec::new();
    for (id, skill) in compiler.catalog.all(Space::Rule) {
        if skill.keyword != Keyword::Skill {
            continue;
        }
        let attribute = compiler.merge(&id.into()).attribute;
        let attribute = attribute.map_or("None".to_owned(), |(name, _)| readable(name));
        match groups
            .iter_mut()
            .find(|(other, _)| Key::new(other) == Key::new(&attribute))
        {
            Some((_, skills)) => skills.push(spaced(skill.name)),
            None => groups.push((attribute, vec![spaced(skill.name)])),
        }
    }

    let mut rows = Vec::new();
    for (attribute, mut skills) in groups {
        skills.sort_by_key(|skill| Key::new(skill));
        rows.push(MarkedRow::plain(vec![attribute, skills.join(", ")]));
    }
    let part = match &rows[..] {
        [] => return None,
        [only] => Part::Paragraph(only.cells[1].clone() + "."),
        _ => Part::Table(Table {
            columns: vec!["Attribute".to_owned(), "Skills".to_owned()],
            rows,
        }),
    };
    block("Skills", vec![part])
}
