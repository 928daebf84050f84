//! The controls of the Try panel: which rule, whose roll, and a control for each input.

use serde::Serialize;

use super::question::{Posed, Question, sheet_slots};
use super::{Choice, Workbench, readable};
use crate::base::diagnostic::Error;
use crate::base::number::Number;
use crate::compile::{Compiler, Space};
use crate::plan::{Role, Type, Value, ValueId, Whose};
use crate::play::{Frame, Reading};
use crate::query::chances::shown_input;
use crate::query::describe;
use crate::query::request::Request;
use crate::query::roll::Shown;
use crate::rulebook::holes::woven;
use crate::rulebook::term::Values;

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RuleItem {
    pub name: String,
    pub title: String,
    /// `skill`, `mechanic`, `formula`, `table` or `advancement`.
    pub kind: String,
    /// Whether it is in one of the project's own files.
    pub is_own: bool,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Form {
    pub title: String,
    pub summary: String,
    pub controls: Vec<Control>,
    /// Empty if the rule reads no character.
    pub characters: Vec<Choice>,
    /// The scores that the character lacks, and what is used for each.
    pub stand_ins: Vec<String>,
    pub reads_rival: bool,
    pub rolls_dice: bool,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Control {
    pub name: String,
    pub label: String,
    pub note: Option<String>,
    pub takes: String,
    pub widget: Widget,
    /// What the input comes to, whether it was set, filled in or left to its default.
    pub value: String,
    pub is_chosen: bool,
    /// Whether it has no default, so that its value is only a typical one until it is set.
    pub is_required: bool,
    /// Whether the rule does without it, so that it can be tucked away.
    pub is_optional: bool,
    /// Whether a character in the question supplies it.
    pub is_on_sheet: bool,
    /// Whether an opponent would.
    pub reads_rival: bool,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Widget {
    Switch,
    Slider {
        min: f64,
        max: f64,
    },
    List {
        options: Vec<Choice>,
    },
    /// Typed, as in `d6 + 2d8`.
    Dice,
}

impl Workbench {
    pub(super) fn rules(&self, sets: Vec<String>) -> Result<Vec<RuleItem>, Error> {
        let stack = self.stack(&sets)?;
        let compiler = Compiler::new(&stack);
        let rules = compiler.catalog.all(Space::Rule).map(|(_, rule)| RuleItem {
            name: rule.name.key.to_string(),
            title: rule.name.to_string(),
            kind: rule.keyword.word().to_owned(),
            is_own: !stack.sets[rule.line.layer.set].is_shipped,
        });
        Ok(rules.collect())
    }

    pub(super) fn form(&self, question: Question) -> Result<Form, Error> {
        let stack = self.stack(&question.sets)?;
        let compiler = Compiler::new(&stack);
        let posed = Posed::new(&compiler, &question, None)?;
        let (plan, frame) = (posed.plan(), posed.frame());

        let inputs = plan
            .visible()
            .filter(|(_, value)| value.role.is_input() && value.can_be_given());
        let mut controls: Vec<Control> =
            inputs.map(|(id, _)| control(&posed, id, &frame)).collect();
        controls.sort_by_key(|control| control.is_optional);

        let mut characters = Vec::new();
        if plan.reads(Whose::Me) || plan.reads(Whose::Rival) {
            characters.extend(
                compiler
                    .catalog
                    .all(Space::Character)
                    .map(|(_, character)| Choice::of_name(character.name)),
            );
        }

        let rule = Request::about(&question.rule).rule(&compiler).ok();
        Ok(Form {
            title: plan.name.to_string(),
            summary: rule
                .map(|rule| {
                    woven(
                        &describe::listed(&compiler, rule.id).summary,
                        &Values::new(&compiler),
                    )
                })
                .unwrap_or_default(),
            controls,
            characters,
            stand_ins: stand_ins(&posed),
            reads_rival: plan.reads(Whose::Rival),
            rolls_dice: plan.rolls_dice(),
        })
    }
}

fn control(posed: &Posed, id: ValueId, frame: &Frame) -> Control {
    let input = posed.plan().value(id);
    let reading = frame.read(input.base).ok();
    let is_required = posed
        .survey
        .iter()
        .flat_map(|survey| &survey.required)
        .any(|axis| axis.id == id);
    let slots = sheet_slots(input);

    Control {
        name: input.name.key.to_string(),
        label: readable(&input.name.text),
        note: input.label.as_deref().map(str::to_owned),
        takes: input.takes(),
        widget: widget(posed, id, reading),
        value: reading
            .map(|reading| as_input(input, reading))
            .unwrap_or_default(),
        is_chosen: posed.chosen.contains(&id),
        is_required,
        is_optional: !is_required && input.role == Role::Trait,
        is_on_sheet: !slots.is_empty()
            && slots.iter().all(|slot| frame.cells[slot.index()].is_ok()),
        reads_rival: posed.is_filled_from(Whose::Rival, input),
    }
}

/// Says which typical values stand in for scores that the character's sheet lacks.
pub fn stand_ins(posed: &Posed) -> Vec<String> {
    let Some(me) = posed.players().me else {
        return Vec::new();
    };
    let (plan, frame) = (posed.plan(), posed.frame());

    let mut notes = Vec::new();
    for &(id, reading) in &posed.given {
        let input = plan.value(id);
        if !posed.is_from_my_sheet(input) || posed.chosen.contains(&id) {
            continue;
        }
        let label = readable(&input.name.text);
        let lacked = plan.traits.iter().find(|read| {
            sheet_slots(input).contains(&read.slot) && frame.cells[read.slot.index()].is_err()
        });
        notes.push(format!(
            "{}’s sheet does not give {}, so {label} is taken as {}.",
            me.name,
            lacked.map_or(label.as_str(), |read| &read.title),
            shown_input(input, reading)
        ));
    }
    notes
}

/// A value as it would be given.
pub fn as_input(input: &Value, reading: Reading) -> String {
    match shown_input(input, reading) {
        Shown::Name(_, key) => key.to_string(),
        other => other.to_string(),
    }
}

fn widget(posed: &Posed, id: ValueId, reading: Option<Reading>) -> Widget {
    match &posed.plan().value(id).ty {
        Type::YesNo => Widget::Switch,
        Type::DiceToRoll(_) | Type::RolledDice | Type::Deck(_) => Widget::Dice,
        Type::Choice(choices) => Widget::List {
            options: choices.possible().iter().map(Choice::of_name).collect(),
        },
        Type::Step(ladder) => Widget::List {
            options: ladder.steps.iter().map(Choice::of_step).collect(),
        },
        Type::Number => {
            let ranges = posed.ranges().filter(|axis| axis.id == id);
            let readings = ranges
                .flat_map(|axis| axis.readings.iter().copied())
                .chain(reading);
            let numbers = readings.map(|reading| reading.number);
            Widget::Slider {
                min: numbers.clone().min().unwrap_or(Number::ZERO).to_f64(),
                max: numbers.max().unwrap_or(Number::ZERO).to_f64(),
            }
        }
    }
}
