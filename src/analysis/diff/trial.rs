//! The same situation under two versions of a rule, and the odds on each side.

use std::rc::Rc;

use super::translate::translated;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;
use crate::base::name::Key;
use crate::base::number::Number;
use crate::compile::{Compiler, Id};
use crate::odds::{Odds, ratio};
use crate::plan::{Plan, Sheet, Slot, Type, ValueId};
use crate::play::Setup;
use crate::query::chances::shown_input;
use crate::query::roll::Shown;
use crate::query::survey::{Setting, Survey};

/// A smaller change is only the unresolved chance of open-ended dice.
pub const NOTICED: f64 = 1e-9;
/// The most by which a sum of a few chances is off.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// The work of each question beside the main spread. A rule has several, and all the rules of a set
/// share one allowance.
pub const SIDE_WORK: u64 = limits::QUICK_WORK / 6;

/// A rule as one of the two sets has it.
#[derive(Clone, Copy)]
pub struct Side<'s, 'a> {
    pub compiler: &'s Compiler<'a>,
    pub id: Id,
    pub plan: &'s Plan,
}

impl<'s> Side<'s, '_> {
    pub fn survey(self) -> Survey {
        Survey::new(self.compiler, self.id, self.plan)
    }

    pub fn odds(self, asked: Vec<Slot>, work: u64) -> Odds<'s> {
        Odds::within(self.plan, asked, work)
    }
}

/// Who rolls, and with what inputs.
#[derive(Clone, Default)]
pub struct Situation {
    pub setting: Setting,
    pub me: Option<Rc<Sheet>>,
}

impl Situation {
    pub fn setup<'s>(&'s self, side: Side<'s, '_>) -> Setup<'s> {
        let mut setup = Setup::giving(self.setting.clone(), &side.compiler.allowance);
        setup.players.me = self.me.as_deref();
        setup
    }

    pub fn character(&self) -> Option<Shown> {
        self.me.as_ref().map(|sheet| Shown::of_name(&sheet.name))
    }

    pub fn shown_inputs(&self, plan: &Plan) -> Vec<(Key, Shown)> {
        let mut inputs = Vec::new();
        for &(id, reading) in &self.setting {
            let input = plan.value(id);
            inputs.push((input.name.key.clone(), shown_input(input, reading)));
        }
        inputs
    }
}

/// One character, as the old set and the new one have them.
pub type Sheets = [Rc<Sheet>; 2];

/// How often a table meets a situation, the most often first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rarity {
    /// Usual values, with every optional input left alone.
    Everyday,
    /// Usual values, with some optional inputs given.
    Occasional,
    /// Anything that the rule accepts.
    Unusual,
}

/// The same situation, as the old plan and the new one take it.
#[derive(Clone)]
pub struct Trial {
    pub old: Situation,
    pub new: Situation,
    pub rarity: Rarity,
}

/// Those of the new rule's settings that the old one accepts too.
pub fn trials(
    [old, new]: [Side; 2],
    settings: Vec<Setting>,
    sheets: Option<&Sheets>,
    rarity: Rarity,
) -> Vec<Trial> {
    let [old_me, new_me] = [0, 1].map(|side| sheets.map(|sheets| sheets[side].clone()));
    let blank = Situation {
        setting: Setting::new(),
        me: old_me.clone(),
    };
    let frame = blank.setup(old).before_dice(old.plan);
    let mut fallback = old.survey().settings(1).swap_remove(0);
    fallback.retain(|&(id, _)| frame.lacks_input(old.plan, id));

    let mut trials = Vec::new();
    for setting in settings {
        if let Some(old_setting) = translated(&setting, new.plan, old.plan, &fallback) {
            trials.push(Trial {
                old: Situation {
                    setting: old_setting,
                    me: old_me.clone(),
                },
                new: Situation {
                    setting,
                    me: new_me.clone(),
                },
                rarity,
            });
        }
    }
    trials
}

/// What a trial came to.
pub struct Sample {
    pub trial: Trial,
    pub before: Figures,
    pub after: Figures,
}

/// The trials that could be worked out, and what kept others from it.
pub struct Samples {
    pub all: Vec<Sample>,
    pub failure: Option<Diagnostic>,
}

/// Follows `value`, or else the outcome, until the trials or the allowed work run out.
pub fn samples([old, new]: [Side; 2], value: Option<&Key>, trials: &[Trial], work: u64) -> Samples {
    let mut old_odds = ValueOdds::new(old, value, work);
    let mut new_odds = ValueOdds::new(new, value, work);
    let mut all = Vec::new();
    let mut failure = None;

    for trial in trials {
        match (old_odds.figures(&trial.old), new_odds.figures(&trial.new)) {
            (Ok(before), Ok(after)) => all.push(Sample {
                trial: trial.clone(),
                before,
                after,
            }),
            (Err(mistake), _) | (_, Err(mistake)) => {
                let is_out_of_work = mistake.0.code == Code::Limit;
                failure = Some(mistake);
                if is_out_of_work {
                    break;
                }
            }
        }
    }
    Samples { all, failure }
}

/// The chance of a refusal, and then that of each outcome or, for a number, its mean.
pub struct Figures {
    pub chances: Vec<(Shown, f64)>,
    pub mean: Option<f64>,
}

impl Figures {
    pub fn chance_of(&self, outcome: &Shown) -> f64 {
        let same = self.chances.iter().find(|(own, _)| own.is_same(outcome));
        same.map_or(0.0, |&(_, chance)| chance)
    }

    pub fn chance_of_any<'o>(&self, outcomes: impl IntoIterator<Item = &'o Shown>) -> f64 {
        let chances = outcomes.into_iter().map(|outcome| self.chance_of(outcome));
        let sum = chances.fold(0.0, |sum, chance| sum + chance);
        // Parts that make a certainty may round to a little more or less.
        if sum > 1.0 - ROUNDING { 1.0 } else { sum }
    }
}

/// The odds of one value on one side, for one situation after another.
pub struct ValueOdds<'s, 'a> {
    side: Side<'s, 'a>,
    id: Option<ValueId>,
    odds: Odds<'s>,
}

impl<'s, 'a> ValueOdds<'s, 'a> {
    pub fn new(side: Side<'s, 'a>, value: Option<&Key>, work: u64) -> Self {
        let plan = side.plan;
        let id = match value {
            Some(key) => plan.find(key.as_str()),
            None => plan.outcome,
        };
        let asked = id.iter().map(|&id| plan.value(id).place.slot).collect();
        let odds = side.odds(asked, work);
        Self { side, id, odds }
    }

    pub fn figures(&mut self, situation: &Situation) -> Result<Figures, Diagnostic> {
        let setup = situation.setup(self.side);
        let joint = self.odds.given(&setup)?;
        let chance = |weight| ratio(weight, &joint.table.denominator);

        let mut chances: Vec<(Number, f64)> = Vec::new();
        for (row, weight) in joint.table.rows() {
            if let Some(&Ok(number)) = row.first() {
                chances.push((number, chance(weight)));
            }
        }
        chances.sort_by_key(|&(number, _)| number);

        let mut figures = Figures {
            chances: vec![(Shown::refused(), chance(&joint.refused))],
            mean: None,
        };
        let ty = self.id.map(|id| &self.side.plan.value(id).ty);
        if let Some(ty @ (Type::Choice(_) | Type::YesNo)) = ty {
            for (number, chance) in chances {
                figures.chances.push((Shown::new(ty, number), chance));
            }
        } else {
            let reached: f64 = chances.iter().map(|(_, chance)| chance).sum();
            let mean = match self.odds.moments(&joint, &setup) {
                Some(moments) => moments.mean.ok_or_else(unsettled_mean)?.nearest,
                None => 0.0,
            };
            figures.mean = Some(mean * reached);
        }
        Ok(figures)
    }
}

fn unsettled_mean() -> Diagnostic {
    Diagnostic::error(
        Code::Unsettled,
        "Open-ended rolls leave its mean unsettled.",
    )
}
