//! What the odds of one version of a rule show about its outcomes.

use super::order::Order;
use crate::analysis::diff::trial::{NOTICED, SIDE_WORK, Side, Situation, ValueOdds};
use crate::base::number::Number;
use crate::odds::ratio;
use crate::plan::{AimKind, Slot, Value};
use crate::query::request::Axis;
use crate::query::roll::Shown;
use crate::query::survey::thinned;

/// One outcome is above another if it has the higher value in this share of all pairs of rolls.
const CLEAR_LEAD: f64 = 0.8;
/// How many values of an input are tried, and in how many situations.
const SWEEP_VALUES: usize = 7;
const SWEEPS: usize = 3;

pub struct Evidence<'e, 'a> {
    pub side: Side<'e, 'a>,
    pub outcome: &'e Value,
    /// The outcomes of both versions.
    pub outcomes: &'e [Shown],
    pub situations: Vec<&'e Situation>,
}

/// One way that a roll can come out.
struct Roll {
    outcome: usize,
    value: Number,
    chance: f64,
}

/// The chance of each outcome, at each value of an input from the lowest up.
pub type Sweep = Vec<Vec<f64>>;

impl Evidence<'_, '_> {
    /// Where an outcome of this version stands in `outcomes`.
    pub fn position(&self, number: Number) -> Option<usize> {
        let shown = Shown::new(&self.outcome.ty, number);
        self.outcomes.iter().position(|own| own.is_same(&shown))
    }

    /// For each situation, the outcome together with the value in `slot`, from its lowest up.
    fn rolls(&self, slot: Slot) -> Vec<Vec<Roll>> {
        let mut odds = self
            .side
            .odds(vec![self.outcome.place.slot, slot], SIDE_WORK);
        let mut all = Vec::new();
        for situation in &self.situations {
            let Ok(joint) = odds.given(&situation.setup(self.side)) else {
                continue;
            };

            let mut rolls = Vec::new();
            for (row, weight) in joint.table.rows() {
                if let [Ok(outcome), Ok(value)] = *row
                    && let Some(outcome) = self.position(outcome)
                {
                    let chance = ratio(weight, &joint.table.denominator);
                    rolls.push(Roll {
                        outcome,
                        value,
                        chance,
                    });
                }
            }
            rolls.sort_by_key(|roll| (roll.value, roll.outcome));
            all.push(rolls);
        }
        all
    }

    /// The outcomes by how high a value is when they come up. Only rolls of one situation are
    /// compared, since a total that fails a hard task passes an easy one.
    pub fn order_by(&self, slot: Slot) -> Order {
        let count = self.outcomes.len();
        let mut leads = vec![vec![0.0; count]; count];
        for rolls in self.rolls(slot) {
            let mut lower = vec![0.0; count];
            for level in rolls.chunk_by(|a, b| a.value == b.value) {
                for roll in level {
                    let leads = &mut leads[roll.outcome];
                    for (lead, chance) in leads.iter_mut().zip(&lower) {
                        *lead += roll.chance * chance;
                    }
                    for tied in level {
                        leads[tied.outcome] += roll.chance * tied.chance / 2.0;
                    }
                }
                for roll in level {
                    lower[roll.outcome] += roll.chance;
                }
            }
        }

        Order::new(count, |high, low| {
            leads[high][low] > CLEAR_LEAD * (leads[high][low] + leads[low][high])
        })
    }

    /// The outcomes by the leading goals of `aim for` that the outcome alone settles.
    pub fn order_by_aims(&self) -> Order {
        let count = self.outcomes.len();
        let mut met: Vec<Vec<Number>> = vec![Vec::new(); count];
        let aims = self.side.plan.aims.iter();
        for aim in aims.take_while(|aim| aim.kind == AimKind::Chance) {
            let rolls = self.rolls(aim.slot);
            let mut worth: Vec<Option<Number>> = vec![None; count];
            let is_settled = (rolls.iter().flatten())
                .all(|roll| *worth[roll.outcome].get_or_insert(roll.value) == roll.value);
            if !is_settled {
                break;
            }
            for (met, worth) in met.iter_mut().zip(worth) {
                met.extend(worth);
            }
        }

        Order::new(count, |high, low| {
            met[high].len() == met[low].len() && met[high] > met[low]
        })
    }

    pub fn sweeps(&self, input: &Axis) -> Vec<Sweep> {
        let mut readings = thinned(&input.readings, SWEEP_VALUES);
        readings.sort_by_key(|reading| (reading.dice.dice().count(), reading.number));
        let mut odds = ValueOdds::new(self.side, None, SIDE_WORK);

        let mut sweeps = Vec::new();
        for situation in thinned(&self.situations, SWEEPS) {
            let mut sweep = Sweep::new();
            for &reading in &readings {
                let mut situation = situation.clone();
                situation.setting.retain(|&(id, _)| id != input.id);
                situation.setting.push((input.id, reading));
                if let Ok(figures) = odds.figures(&situation)
                    && figures.chance_of(&Shown::refused()) == 0.0
                {
                    let chances = self.outcomes.iter().map(|own| figures.chance_of(own));
                    sweep.push(chances.collect());
                }
            }
            sweeps.push(sweep);
        }
        sweeps
    }
}

/// How far a chance rises and how far it falls, over all the steps of some sweeps.
#[derive(Default)]
pub struct Movement {
    rise: f64,
    fall: f64,
}

impl Movement {
    /// Exploding dice and the like make small steps the wrong way, which are passed over.
    const CLEAR_RATIO: f64 = 9.0;

    pub fn of(outcomes: &[usize], sweeps: &[Sweep]) -> Self {
        let chance = |chances: &[f64]| outcomes.iter().map(|&at| chances[at]).sum::<f64>();
        let mut movement = Self::default();
        for pair in sweeps.iter().flat_map(|sweep| sweep.windows(2)) {
            let step = chance(&pair[1]) - chance(&pair[0]);
            movement.rise += step.max(0.0);
            movement.fall -= step.min(0.0);
        }
        movement
    }

    pub fn rises(&self) -> bool {
        self.rise > Self::CLEAR_RATIO * self.fall + NOTICED
    }

    pub fn falls(&self) -> bool {
        self.fall > Self::CLEAR_RATIO * self.rise + NOTICED
    }

    pub fn goes_both_ways(&self) -> bool {
        self.rise > NOTICED && !self.rises() && !self.falls()
    }
}
