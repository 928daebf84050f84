//! A character, as a sheet to play from.

use super::part::{Marked, Part, fields};
use super::phrase::{figure, joined, readable, spaced, strong};
use super::press::{Press, Subject};
use super::prose::words_of;
use crate::base::name::{Key, Name};
use crate::compile::{Compiler, Space};
use crate::plan::Sheet;
use crate::query::describe;
use crate::rulebook::holes::woven;
use crate::rulebook::term::Values;
use crate::syntax::tree::Kind;

pub fn sheet(press: &Press, subject: &Subject) -> Vec<Part> {
    let compiler = press.people.compiler;
    let catalog = &compiler.catalog;
    let character = press.people.character(subject.id);
    let mut ranks = scores(compiler, subject, &character.sheet);

    let mut attributes = Vec::new();
    for (_, attribute) in catalog.all(Space::Attribute) {
        if let Some(at) = ranks
            .iter()
            .position(|(name, _)| Key::new(name) == attribute.name.key)
        {
            attributes.push((readable(attribute.name), ranks.remove(at).1));
        }
    }
    ranks.sort_by_key(|(name, _)| Key::new(name));

    let mut talents = Vec::new();
    let mut belongings = Vec::new();
    for name in possessions(subject, &character.sheet) {
        let Some(id) = catalog.find(Space::Talent, &name.key) else {
            belongings.push(spaced(name));
            continue;
        };
        let summary = woven(
            &describe::listed(compiler, id).summary,
            &Values::new(compiler),
        );
        let title = strong(format!("{}.", catalog.get(id).name));
        talents.push(Marked::plain(format!("{title} {}", words_of(&summary))));
    }

    let careers = character
        .careers
        .iter()
        .map(|&id| spaced(catalog.get(id).name));
    vec![
        fields([("Careers", joined(careers, "and then"))]),
        Part::Attributes(attributes),
        Part::Ranks(ranks),
        Part::List("Talents", talents),
        fields([("Has", joined(belongings, "and"))]),
    ]
}

/// Each as it is written, and then those that come free with a career.
fn scores(compiler: &Compiler, subject: &Subject, sheet: &Sheet) -> Vec<(String, String)> {
    let mut scores = Vec::new();
    for row in subject
        .description
        .tables
        .iter()
        .flat_map(|table| &table.rows)
    {
        scores.push((readable(&row.key), figure(spaced(&row.value))));
    }

    for (name, rank) in ranks_read(compiler, sheet) {
        if scores
            .iter()
            .all(|(written, _)| Key::new(written) != Key::new(&name))
        {
            scores.push((name, rank));
        }
    }
    scores
}

/// The ranks that the rules read, under each skill's own name.
fn ranks_read(compiler: &Compiler, sheet: &Sheet) -> Vec<(String, String)> {
    let mut ranks = Vec::new();
    for (key, rank) in &sheet.scores {
        let name = match compiler.catalog.find(Space::Rule, key) {
            Some(id) => readable(compiler.catalog.get(id).name),
            None => readable(key),
        };
        ranks.push((name, figure(rank)));
    }
    ranks
}

/// The sheet knows what is still had after house rules, and the lines know how it is spelt.
fn possessions<'a>(subject: &Subject<'_, 'a>, sheet: &Sheet) -> Vec<&'a Name> {
    let mut had = Vec::new();
    for line in subject.declaration.lines() {
        if let Kind::Has(names) = &line.statement.kind {
            for name in names {
                if sheet.has.contains(&name.key) && !had.contains(&name) {
                    had.push(name);
                }
            }
        }
    }
    had
}
