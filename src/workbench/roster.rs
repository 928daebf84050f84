//! What a player chooses from: a game's characters, and all that can go on a sheet.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::sheet::{HeldScore, HeldSheet, HeldThing, read_score, score_name};
use super::{Choice, Workbench, readable};
use crate::base::diagnostic::Error;
use crate::base::name::{Key, Name};
use crate::compile::{Compiler, Id, Rows, Space};
use crate::plan::{InputDefault, Ladder, LadderStep, Plan, Reads, ScoreForm, Trait, Type};
use crate::project::people::People;
use crate::query::describe;
use crate::rulebook::holes::woven;
use crate::rulebook::term::Values;
use crate::syntax::Keyword;
use crate::syntax::tree::{Expression, Form, Kind};

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Roster {
    pub characters: Vec<HeldSheet>,
    pub attributes: Vec<ScoreField>,
    pub skills: Vec<ScoreField>,
    /// The talents, and then the things that some rule asks about.
    pub possessions: Vec<Possession>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ScoreField {
    pub key: String,
    pub name: String,
    /// What it can be, if it is a step of a ladder.
    pub steps: Vec<Choice>,
    pub is_dice: bool,
    /// Whole names, such as `Trade (Smith)`.
    pub specialities: Vec<Choice>,
    pub takes_any_speciality: bool,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Possession {
    pub key: String,
    pub name: String,
    pub summary: String,
}

/// How a score is written on a sheet.
#[derive(Clone)]
enum Notation {
    Number,
    Dice,
    Step(Arc<Ladder>),
}

/// What the rules read from a sheet.
#[derive(Default)]
struct Asked {
    notations: BTreeMap<Key, Notation>,
    things: BTreeMap<Key, String>,
}

impl Workbench {
    pub(super) fn roster(&self, sets: Vec<String>) -> Result<Roster, Error> {
        let stack = self.stack(&sets)?;
        let compiler = Compiler::new(&stack);
        let catalog = &compiler.catalog;
        let asked = Asked::by_every_rule(&compiler);

        let attributes: Vec<Id> = catalog.all(Space::Attribute).map(|(id, _)| id).collect();
        let rules = catalog.all(Space::Rule);
        let skills = rules.filter(|(_, rule)| rule.keyword == Keyword::Skill);
        let skills: Vec<Id> = skills.map(|(id, _)| id).collect();

        let characters = catalog.all(Space::Character);
        Ok(Roster {
            characters: characters.map(|(id, _)| held(&compiler, id)).collect(),
            attributes: fields(&compiler, &attributes, &asked),
            skills: fields(&compiler, &skills, &asked),
            possessions: possessions(&compiler, &asked),
        })
    }
}

impl Asked {
    fn by_every_rule(compiler: &Compiler) -> Self {
        let mut asked = Self::default();
        for (id, _) in compiler.catalog.all(Space::Rule) {
            if let Ok(compiled) = compiler.compile(&id.into(), &[]) {
                asked.note(&compiled.plan);
            }
        }
        asked
    }

    fn note(&mut self, plan: &Plan) {
        for read in &plan.traits {
            match &read.reads {
                Reads::Has(key) => {
                    self.things.insert(key.clone(), readable(&read.title));
                }
                Reads::Rank(key) | Reads::Score(key) => {
                    if let Some(notation) = notation_read(plan, read) {
                        self.notations.entry(key.clone()).or_insert(notation);
                    }
                }
            }
        }
    }
}

/// `None` if the rule reads a plain number, which a sheet may still write as a step.
fn notation_read(plan: &Plan, read: &Trait) -> Option<Notation> {
    let is_the_rank =
        |default: &InputDefault| default.rises_with_rank() && default.sheet_slots == [read.slot];
    match &read.form {
        ScoreForm::Dice(_) => Some(Notation::Dice),
        ScoreForm::Step(ladder) => Some(Notation::Step(ladder.clone())),
        ScoreForm::Number => {
            let mut inputs = plan.inputs();
            let input = inputs.find(|input| input.default.as_ref().is_some_and(is_the_rank))?;
            match &input.ty {
                Type::Step(ladder) if !ladder.has_ranges() => Some(Notation::Step(ladder.clone())),
                _ => None,
            }
        }
    }
}

/// Each score of a character's own lines, as it is written there.
fn written_scores<'a>(compiler: &Compiler<'a>, character: Id) -> Vec<(&'a Name, &'a Expression)> {
    let catalog = &compiler.catalog;
    let rows = Rows::new(catalog, catalog.get(character).lines());
    rows.iter()
        .filter_map(|row| Some((row.key.name()?, row.value(catalog)?)))
        .collect()
}

fn notation_written(compiler: &Compiler, value: &Expression) -> Notation {
    let offering = match &value.bare().form {
        Form::Field(ladder, _) => ladder
            .as_name()
            .and_then(|ladder| compiler.kinds.named(&ladder.key)),
        _ => value.as_name().and_then(|step| {
            let mut types = compiler.kinds.offering(&step.key);
            types.find(|ty| matches!(ty, Type::Step(_)))
        }),
    };
    match (offering, compiler.kinds.score(value)) {
        (Some(Type::Step(ladder)), _) => Notation::Step(ladder.clone()),
        (_, Some((_, dice))) if !dice.is_empty() => Notation::Dice,
        _ => Notation::Number,
    }
}

/// A score that no rule settles is written as the game's characters write it, or others of its sort.
fn fields(compiler: &Compiler, scores: &[Id], asked: &Asked) -> Vec<ScoreField> {
    let catalog = &compiler.catalog;
    let mut written = BTreeMap::new();
    for (character, _) in catalog.all(Space::Character) {
        for (name, value) in written_scores(compiler, character) {
            let skill = name.split_speciality().map(|(skill, _)| skill.key);
            written
                .entry(skill.unwrap_or_else(|| name.key.clone()))
                .or_insert_with(|| notation_written(compiler, value));
        }
    }

    let key_of = |id: Id| &catalog.get(id).name.key;
    let usual = scores.iter().find_map(|&id| written.get(key_of(id)));
    let fields = scores.iter().map(|&id| {
        let notation = asked.notations.get(key_of(id));
        let notation = notation.or(written.get(key_of(id))).or(usual);
        field(compiler, id, notation.unwrap_or(&Notation::Number))
    });
    fields.collect()
}

fn field(compiler: &Compiler, id: Id, notation: &Notation) -> ScoreField {
    let declaration = compiler.catalog.get(id);
    let mut field = ScoreField {
        key: declaration.name.key.to_string(),
        name: declaration.name.to_string(),
        steps: Vec::new(),
        is_dice: matches!(notation, Notation::Dice),
        specialities: Vec::new(),
        takes_any_speciality: false,
    };

    if let Notation::Step(ladder) = notation {
        let steps = ladder.steps.iter();
        field.steps = steps.map(|step| option(compiler, ladder, step)).collect();
    }
    if declaration.keyword == Keyword::Skill {
        for speciality in compiler.merge(&id.into()).specialities {
            if speciality.name.is("any") {
                field.takes_any_speciality = true;
                continue;
            }
            let label = format!("{} ({})", field.name, speciality.name);
            let value = Key::new(&label).to_string();
            field.specialities.push(Choice { value, label });
        }
    }
    field
}

/// A step names its ladder only where two ladders disagree about it.
fn option(compiler: &Compiler, ladder: &Ladder, step: &LadderStep) -> Choice {
    let mut value = step.name.written();
    if read_score(compiler, &value).is_none() {
        value = format!("{}.{value}", ladder.name.written());
    }
    Choice {
        value,
        ..Choice::of_step(step)
    }
}

fn held(compiler: &Compiler, id: Id) -> HeldSheet {
    let sheet = People::new(compiler).character(id).sheet;
    let written = written_scores(compiler, id);

    let mut scores = Vec::new();
    for (key, number) in &sheet.scores {
        let row = written.iter().find(|(name, _)| name.key == *key);
        let name = score_name(compiler, row.map_or(key.as_str(), |(name, _)| &name.text));
        // A skill that comes with a career has no row.
        let value = row.map_or(number.to_string(), |(_, value)| value.span.text().into());
        scores.extend(name.map(|name| HeldScore {
            key: key.to_string(),
            name: name.to_string(),
            value,
        }));
    }

    let mut has: Vec<HeldThing> = Vec::new();
    for line in compiler.catalog.get(id).lines() {
        let Kind::Has(names) = &line.statement.kind else {
            continue;
        };
        for name in names.iter().filter(|name| sheet.has.contains(&name.key)) {
            if has.iter().all(|held| held.key != name.key.as_str()) {
                has.push(HeldThing {
                    key: name.key.to_string(),
                    name: readable(&name.text),
                });
            }
        }
    }

    HeldSheet {
        key: sheet.name.key.to_string(),
        name: sheet.name.to_string(),
        scores,
        has,
    }
}

fn possessions(compiler: &Compiler, asked: &Asked) -> Vec<Possession> {
    let catalog = &compiler.catalog;
    let values = Values::new(compiler);

    let mut possessions = Vec::new();
    for (id, talent) in catalog.all(Space::Talent) {
        possessions.push(Possession {
            key: talent.name.key.to_string(),
            name: talent.name.to_string(),
            summary: woven(&describe::listed(compiler, id).summary, &values),
        });
    }

    // A skill is had by having a rank in it.
    for (key, name) in &asked.things {
        let is_talent = catalog.find(Space::Talent, key).is_some();
        if !is_talent && score_name(compiler, key.as_str()).is_none() {
            possessions.push(Possession {
                key: key.to_string(),
                name: name.clone(),
                summary: String::new(),
            });
        }
    }
    possessions
}
