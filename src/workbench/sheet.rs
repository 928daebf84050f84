//! A character that a player holds outside the rule files, and the changes that they make to it.

use serde::{Deserialize, Serialize};

use super::{Workbench, refusal};
use crate::base::diagnostic::Error;
use crate::base::name::{Key, Name, written};
use crate::base::number::Number;
use crate::compile::{Compiler, Space};
use crate::plan::{Handful, Plan, Reads, Sheet, Trait, Whose};
use crate::play::{Frame, Players, Setup};
use crate::query::request::{typed, typed_name};
use crate::syntax::parse_expression;

/// The most letters in a name or a score.
const LONGEST_TEXT: usize = 100;

/// Players' browsers store this as it is, so its fields can never change.
#[derive(Clone, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct HeldSheet {
    /// What a question calls it. It stays the same when the name changes.
    pub key: String,
    pub name: String,
    pub scores: Vec<HeldScore>,
    pub has: Vec<HeldThing>,
}

/// A talent or a thing.
#[derive(Clone, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct HeldThing {
    pub key: String,
    pub name: String,
}

#[derive(Clone, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct HeldScore {
    pub key: String,
    pub name: String,
    /// As a rule file would give it: `3`, `d8` or `Good`.
    pub value: String,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum SheetChange {
    Rename {
        name: String,
    },
    /// An empty value takes the score off the sheet.
    Score {
        name: String,
        value: String,
    },
    Gain {
        name: String,
    },
    Lose {
        name: String,
    },
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SheetEdit {
    pub sets: Vec<String>,
    pub sheet: HeldSheet,
    pub change: SheetChange,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SheetReview {
    pub sets: Vec<String>,
    pub sheet: HeldSheet,
}

/// Why the rules cannot use one score.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Misfit {
    pub key: String,
    pub reason: String,
}

impl Workbench {
    pub(super) fn edit_sheet(&self, edit: SheetEdit) -> Result<HeldSheet, Error> {
        let stack = self.stack(&edit.sets)?;
        let compiler = Compiler::new(&stack);

        let mut sheet = edit.sheet;
        match edit.change {
            SheetChange::Rename { name } => sheet.name = tidy_name(&name)?,
            SheetChange::Score { name, value } => sheet.set_score(&compiler, &name, &value)?,
            SheetChange::Gain { name } => sheet.gain(&compiler, &name)?,
            SheetChange::Lose { name } => {
                let key = Key::new(&name);
                sheet.has.retain(|held| held.key != key.as_str());
            }
        }
        Ok(sheet)
    }

    /// A sheet may be older than the rules, or hold a number that some rule does not take.
    pub(super) fn review_sheet(&self, review: SheetReview) -> Result<Vec<Misfit>, Error> {
        let stack = self.stack(&review.sets)?;
        let compiler = Compiler::new(&stack);

        let mut misfits = Vec::new();
        let mut fitting = Vec::new();
        for score in &review.sheet.scores {
            let reason = if score_name(&compiler, &score.key).is_none() {
                format!("This book has no {}, so no roll uses it.", score.name)
            } else if read_score(&compiler, &score.value).is_none() {
                format!(
                    "This book has no score of {}, so rolls leave {} out. Give it another.",
                    score.value, score.name
                )
            } else {
                fitting.push(score);
                continue;
            };
            let key = score.key.clone();
            misfits.push(Misfit { key, reason });
        }

        let sheet = review.sheet.as_rules_read_it(&compiler);
        let players = Players {
            me: Some(&sheet),
            rival: None,
        };
        let setup = Setup {
            players,
            ..Setup::new(&compiler.allowance)
        };
        for (id, _) in compiler.catalog.all(Space::Rule) {
            let Ok(compiled) = compiler.compile(&id.into(), &[]) else {
                continue;
            };
            let frame = setup.before_dice(&compiled.plan);
            fitting.retain(|score| {
                let misfit = misfit_in(&compiled.plan, &frame, score);
                let fits = misfit.is_none();
                misfits.extend(misfit);
                fits
            });
        }
        Ok(misfits)
    }
}

impl HeldSheet {
    /// Without the scores that these rules cannot read, which `review_sheet` lists.
    pub fn as_rules_read_it(&self, compiler: &Compiler) -> Sheet {
        let mut sheet = Sheet {
            name: Name::new(&self.name, typed(&self.name)),
            scores: Vec::new(),
            dice: Vec::new(),
            has: self.has.iter().map(|held| Key::new(&held.key)).collect(),
        };
        for score in &self.scores {
            let key = Key::new(&score.key);
            if let Some((number, dice)) = read_score(compiler, &score.value) {
                if !dice.is_empty() {
                    sheet.dice.push((key.clone(), dice));
                }
                sheet.scores.push((key, number));
            }
        }
        sheet
    }

    fn set_score(&mut self, compiler: &Compiler, name: &str, value: &str) -> Result<(), Error> {
        let value = value.trim();
        if value.is_empty() {
            let key = Key::new(name);
            self.scores.retain(|score| score.key != key.as_str());
            return Ok(());
        }

        let name = tidy_name(name)?;
        let name = score_name(compiler, &name).ok_or_else(|| {
            refusal(format!(
                "This game has no skill called “{name}”. Choose one from the list."
            ))
        })?;
        // A step whose name has several words can be typed without its quotes.
        let mut spellings = [value.to_owned(), written(value)].into_iter();
        let Some(value) = spellings.find(|text| read_score(compiler, text).is_some()) else {
            return Err(refusal(format!(
                "{name} cannot be “{value}”. Type a number, such as 3, or dice, such as 2d6."
            )));
        };

        let new = HeldScore {
            key: name.key.to_string(),
            name: name.to_string(),
            value,
        };
        match self.scores.iter_mut().find(|old| old.key == new.key) {
            Some(old) => *old = new,
            None => self.scores.push(new),
        }
        Ok(())
    }

    fn gain(&mut self, compiler: &Compiler, name: &str) -> Result<(), Error> {
        let name = tidy_name(name)?;
        let key = Key::new(&name);
        if self.has.iter().any(|held| held.key == key.as_str()) {
            return Err(refusal(format!("{} already has {name}.", self.name)));
        }

        let talent = compiler.catalog.find(Space::Talent, &key);
        self.has.push(HeldThing {
            key: key.to_string(),
            name: talent.map_or(name, |id| compiler.catalog.get(id).name.to_string()),
        });
        Ok(())
    }
}

/// On one line, with single spaces.
fn tidy_name(text: &str) -> Result<String, Error> {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let name = words.join(" ");

    if Key::new(&name).as_str().is_empty() {
        return Err(refusal("Type a name first."));
    }
    if name.chars().count() > LONGEST_TEXT {
        return Err(refusal(format!(
            "A name can have {LONGEST_TEXT} letters at most. Shorten it."
        )));
    }
    Ok(name)
}

/// An attribute, a skill or a speciality, as the game spells it.
pub fn score_name(compiler: &Compiler, text: &str) -> Option<Name> {
    let name = typed_name(text);
    match compiler.catalog.find(Space::Attribute, &name.key) {
        Some(id) => Some(compiler.catalog.get(id).name.clone()),
        None => Some(compiler.name_of(&compiler.rule(&name)?)),
    }
}

/// Its flat number and its dice.
pub fn read_score(compiler: &Compiler, text: &str) -> Option<(Number, Handful)> {
    if text.chars().count() > LONGEST_TEXT {
        return None;
    }
    compiler.kinds.score(&parse_expression(&typed(text)).ok()?)
}

fn misfit_in(plan: &Plan, frame: &Frame, score: &HeldScore) -> Option<Misfit> {
    let reads_it = |read: &&Trait| match &read.reads {
        Reads::Rank(key) | Reads::Score(key) => {
            read.whose == Whose::Me && key.as_str() == score.key
        }
        Reads::Has(_) => false,
    };
    let slots: Vec<_> = plan
        .traits
        .iter()
        .filter(reads_it)
        .map(|read| read.slot)
        .collect();

    let input = plan.inputs().find(|input| {
        let is_filled_by_it = input
            .default
            .as_ref()
            .is_some_and(|default| default.sheet_slots.iter().any(|slot| slots.contains(slot)));
        let reading = frame.read(input.base);
        is_filled_by_it && reading.is_err_and(|fault| fault.missing_input().is_none())
    })?;
    Some(Misfit {
        key: score.key.clone(),
        reason: format!(
            "{} cannot be rolled with {} at {}. Its {} has to be {}.",
            plan.name,
            score.name,
            score.value,
            input.name.text.replace('_', " "),
            input.takes()
        ),
    })
}
