//! A question from the Try panel, made whole. The rule may have changed since its inputs were set,
//! so those that no longer fit are dropped, and those that it lacks get a typical value.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::sheet::HeldSheet;
use crate::base::diagnostic::Error;
use crate::base::name::Key;
use crate::compile::{Compiled, Compiler, Space};
use crate::plan::{Plan, Role, Sheet, Slot, Value, ValueId, Whose};
use crate::play::{Frame, Players, Reading, Setup};
use crate::project::people::People;
use crate::query::request::{Axis, Request, one_reading, typed};
use crate::query::survey::Survey;

#[derive(Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Question {
    pub sets: Vec<String>,
    /// A rule, or dice.
    pub rule: String,
    pub inputs: BTreeMap<String, String>,
    pub character: Option<String>,
    pub rival: Option<String>,
    /// A player's own characters. One of them stands in for the game's character of its key.
    #[cfg_attr(test, ts(optional))]
    pub sheets: Option<Vec<HeldSheet>>,
}

pub struct Posed<'p> {
    pub compiler: &'p Compiler<'p>,
    pub compiled: Compiled,
    /// Plain dice have none.
    pub survey: Option<Survey>,
    pub given: Vec<(ValueId, Reading)>,
    /// The inputs that the author has set, as against those that were filled in.
    pub chosen: Vec<ValueId>,
    me: Option<Sheet>,
    rival: Option<Sheet>,
}

impl<'p> Posed<'p> {
    /// `of` is a further value for the plan to work out.
    pub fn new(
        compiler: &'p Compiler<'p>,
        question: &Question,
        of: Option<&str>,
    ) -> Result<Self, Error> {
        Self::following(compiler, question, of.as_slice())
    }

    /// The same, with any number of further values.
    pub fn following(
        compiler: &'p Compiler<'p>,
        question: &Question,
        of: &[&str],
    ) -> Result<Self, Error> {
        let of: Vec<_> = of.iter().map(|value| typed(value)).collect();
        let request = Request::about(&question.rule);
        let compiled = request.compile_with(compiler, &of)?;
        if !compiled.is_whole {
            return Err(super::refusal(format!(
                "{} has a mistake in it.",
                compiled.plan.name
            )));
        }
        let survey = request
            .rule(compiler)
            .ok()
            .map(|rule| Survey::new(compiler, rule.id, &compiled.plan));

        let sheet = |name: &Option<String>| {
            let mut sheets = question.sheets.iter().flatten();
            if let Some(held) = sheets.find(|held| Some(&held.key) == name.as_ref()) {
                return Some(held.as_rules_read_it(compiler));
            }
            let id = compiler
                .catalog
                .find(Space::Character, &Key::new(name.as_ref()?))?;
            Some(People::new(compiler).character(id).sheet)
        };
        let (me, rival) = (sheet(&question.character), sheet(&question.rival));
        Error::unless_empty(compiler.take_mistakes())?;

        let given = fitting_inputs(&compiled.plan, &question.inputs);
        let chosen = given.iter().map(|&(id, _)| id).collect();
        let mut posed = Self {
            compiler,
            compiled,
            survey,
            given,
            chosen,
            me,
            rival,
        };
        posed.fill_in();
        Ok(posed)
    }

    pub fn plan(&self) -> &Plan {
        &self.compiled.plan
    }

    pub fn players(&self) -> Players<'_> {
        Players {
            me: self.me.as_ref(),
            rival: self.rival.as_ref(),
        }
    }

    pub fn setup(&self) -> Setup<'_> {
        let mut setup = Setup {
            players: self.players(),
            ..Setup::new(&self.compiler.allowance)
        };
        for &(id, reading) in &self.given {
            setup.give(self.plan(), id, reading);
        }
        setup
    }

    /// The values worth trying for each input.
    pub fn ranges(&self) -> impl Iterator<Item = &Axis> + Clone {
        self.survey
            .iter()
            .flat_map(|survey| survey.required.iter().chain(&survey.optional))
    }

    /// Each given value, as an axis of one.
    pub fn fixed_axes(&self) -> Vec<Axis> {
        self.given
            .iter()
            .map(|&(id, reading)| Axis {
                id,
                readings: vec![reading],
            })
            .collect()
    }

    /// Every value that needs no dice, as far as it can be worked out.
    pub fn frame(&self) -> Frame {
        self.setup().before_dice(self.plan())
    }

    /// Whether an input's default reads that character's sheet.
    pub fn is_filled_from(&self, whose: Whose, input: &Value) -> bool {
        let mut traits = self.plan().traits.iter();
        traits.any(|read| read.whose == whose && sheet_slots(input).contains(&read.slot))
    }

    pub fn is_from_my_sheet(&self, input: &Value) -> bool {
        let is_bare_score = input.default.is_none() && input.role == Role::Trait;
        is_bare_score || self.is_filled_from(Whose::Me, input)
    }

    /// One input's value can bring another into need, so this goes round until none is missing.
    fn fill_in(&mut self) {
        for _ in 0..self.plan().values.len() {
            let Some(survey) = &self.survey else {
                return;
            };
            let frame = self.frame();
            let is_missing = |axis: &&Axis| {
                let cell = frame.read(self.plan().value(axis.id).base);
                cell.is_err_and(|fault| fault.missing_input() == Some(axis.id))
            };

            let missing: Vec<_> = self
                .ranges()
                .filter(is_missing)
                .map(|axis| (axis.id, survey.typical(axis)))
                .collect();
            if missing.is_empty() {
                return;
            }
            self.given.extend(missing);
        }
    }
}

/// The scores that an input's default reads.
pub fn sheet_slots(input: &Value) -> &[Slot] {
    let default = input.default.as_ref();
    default.map_or(&[], |default| &default.sheet_slots)
}

fn fitting_inputs(plan: &Plan, inputs: &BTreeMap<String, String>) -> Vec<(ValueId, Reading)> {
    let mut given = Vec::new();
    for (name, text) in inputs {
        if let Some(id) = plan.find(Key::new(name).as_str())
            && plan.value(id).role.is_input()
            && let Ok(reading) = one_reading(plan.value(id), &typed(text))
        {
            given.push((id, reading));
        }
    }
    given
}
