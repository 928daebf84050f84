//! Drafts what some tables add to a game that is already written: its new skills and characters.

use std::collections::BTreeMap;

use super::sheets::{self, BaseRoll, ListedCharacter, ListedSkill};
use super::spelling::{one_line, written};
use super::{
    Draft, attributes_line, characters, distinct, each_section, file_names, unused_sheets,
};
use crate::base::diagnostic::{Code, Diagnostic, list};
use crate::base::name::{Key, Name};
use crate::compile::{Compiler, Id, Space, Stack};
use crate::rulebook::formats::Document;
use crate::rulebook::proof::lexicon::Lexicon;
use crate::rulebook::proof::wording::Wording;
use crate::syntax::Keyword;

/// The draft has no `ruleset` line, so in the game's folder it is part of the game.
pub fn import_into(documents: &[Document], game: &Compiler) -> Result<Draft, Diagnostic> {
    let lexicon = Wording::new(&Compiler::new(&Stack::new(&[]))).lexicon;
    let has = |space, name: &Name| game.catalog.find(space, &name.key).is_some();
    let attributes = game.catalog.all(Space::Attribute);
    let attributes: Vec<Key> = attributes.map(|(_, it)| it.name.key.clone()).collect();

    let listed = listed_skills(documents, &lexicon, &attributes);
    let is_skill = |key: &Key| {
        listed.iter().any(|skill| skill.name.key == *key)
            || game.catalog.find(Space::Rule, key).is_some()
    };
    let cast = characters(documents, &lexicon, |key| {
        is_skill(key) || attributes.contains(key)
    });
    let (old_skills, skills): (Vec<_>, Vec<_>) = listed
        .iter()
        .partition(|skill| has(Space::Rule, &skill.name));
    let (old_cast, cast): (Vec<_>, Vec<_>) =
        cast.iter().partition(|it| has(Space::Character, it.name()));
    if skills.is_empty() && cast.is_empty() {
        let has_old_rows = !old_skills.is_empty() || !old_cast.is_empty();
        return Err(nothing_new(documents, has_old_rows));
    }

    let mut text = format!("# A draft from the tables of {}.\n", file_names(documents));
    text += &unused_sheets(documents, &lexicon, &attributes);
    let old = old_skills
        .iter()
        .map(|skill| &skill.name)
        .chain(old_cast.iter().map(|it| it.name()));
    let old = one_line(&list(old, "and"));
    if !old.is_empty() {
        text += &format!("# TODO The game already has {old}, so those rows were left out.\n");
    }

    let named = skills.iter().filter_map(|skill| skill.attribute.as_ref());
    let named = distinct(named.filter(|name| !has(Space::Attribute, name)));
    let scores = cast.iter().flat_map(|character| character.scores());
    let is_known = |score: &Name| {
        is_skill(&score.key) || has(Space::Attribute, score) || named.contains(&score)
    };
    text += &attributes_line(
        &named,
        &distinct(scores.filter(|score| !is_known(score))),
        "",
    );

    if !skills.is_empty() {
        let roll = base_roll(game).ok_or_else(no_mechanic)?;
        text.extend(skills.iter().map(|skill| skill.text(&roll)));
    }
    text.extend(cast.iter().copied().map(ListedCharacter::text));
    Ok(Draft::new(text, skills.len(), cast.len()))
}

fn listed_skills(
    documents: &[Document],
    lexicon: &Lexicon,
    attributes: &[Key],
) -> Vec<ListedSkill> {
    let mut skills: Vec<ListedSkill> = Vec::new();
    each_section(documents, lexicon, |_, section| {
        for table in &section.tables {
            for skill in sheets::skills_in(table, lexicon, attributes) {
                if skills.len() < sheets::MOST_SKILLS
                    && skills.iter().all(|other| other.name != skill.name)
                {
                    skills.push(skill);
                }
            }
        }
    });
    skills
}

/// The mechanic that most of the game's skills use, or else its first.
fn base_roll(game: &Compiler) -> Option<BaseRoll> {
    let catalog = &game.catalog;
    let of_kind = |keyword| {
        catalog
            .all(Space::Rule)
            .filter(move |(_, rule)| rule.keyword == keyword)
    };
    let mut users: BTreeMap<Id, usize> =
        of_kind(Keyword::Mechanic).map(|(id, _)| (id, 0)).collect();
    for used in of_kind(Keyword::Skill).flat_map(|(_, skill)| skill.uses()) {
        if let Some(count) = catalog
            .find(Space::Rule, &used.key)
            .and_then(|id| users.get_mut(&id))
        {
            *count += 1;
        }
    }
    let (id, _) = users.into_iter().rev().max_by_key(|&(_, count)| count)?;

    let plan = game.compile(&id.into(), &[]).ok()?.plan;
    let rank = plan.inputs().find(|input| {
        input
            .default
            .as_ref()
            .is_some_and(|default| default.text.starts_with("my rank"))
    });
    Some(BaseRoll {
        name: written(catalog.get(id).name),
        rank: rank.map_or("my rank".to_owned(), |input| {
            input.name.written().to_string()
        }),
    })
}

fn no_mechanic() -> Diagnostic {
    Diagnostic::error(
        Code::Empty,
        "The game has no mechanic for new skills to use.",
    )
    .help("Write its main roll as a `mechanic` first, or draft a new game from these files.")
}

fn nothing_new(documents: &[Document], has_old_rows: bool) -> Diagnostic {
    if has_old_rows {
        let message = format!(
            "The game already has all that {} lists, and a sheet never changes those.",
            file_names(documents)
        );
        return Diagnostic::error(Code::Empty, message)
            .help("To bring in a newer sheet, first delete what was drafted from the old one.");
    }

    let message = format!(
        "No skill or character that the game lacks was found in {}.",
        file_names(documents)
    );
    Diagnostic::error(Code::Empty, message).help(
        "A table of skills needs the columns `Skill` and `Attribute`, and one of characters a column `Name`.",
    )
}
