//! The situations that a table would really meet: the set's characters, the numbers of its
//! examples, the steps of its ladders, and the optional inputs that a change reads.

use super::aimed::read_by_change;
use super::trial::{Rarity, Sheets, Side, Situation, Trial, trials};
use crate::plan::{InputDefault, Type, Whose};
use crate::play::Reading;
use crate::query::request::{Axis, all_readings};
use crate::query::survey::{Setting, grid, in_examples, thinned};

/// An input that lists no more numbers than this is meant to take them all.
const SHORT_RANGE: usize = 11;
/// The most settings of the required inputs with no character, and with each character.
const SETTINGS_OF_NOBODY: usize = 48;
const SETTINGS_OF_A_CHARACTER: usize = 8;
/// The most settings of the required inputs that each choice of optional ones is tried in.
const BACKGROUNDS: usize = 4;
/// The most values of one optional input.
const OPTIONAL_VALUES: usize = 3;
/// The most optional inputs that are paired.
const OPTIONAL_INPUTS: usize = 32;
/// The most choices of one optional input, and again of two.
const CHOICES: usize = 16;

pub fn usual_trials(sides: [Side; 2], characters: &[Sheets]) -> Vec<Trial> {
    let [old, new] = sides;
    let survey = new.survey();
    let usual = |axis: &Axis| usual_values(new, axis);
    let required: Vec<Axis> = survey.required.iter().map(usual).collect();

    let settings = grid(&required, SETTINGS_OF_NOBODY);
    let backgrounds = middles(&settings, BACKGROUNDS);
    let mut all = trials(sides, settings, None, Rarity::Everyday);

    if new.plan.reads(Whose::Me) {
        for sheets in characters {
            let settings = settings_for(new, sheets, &required);
            all.extend(trials(sides, settings, Some(sheets), Rarity::Everyday));
        }
    }

    let read = read_by_change(old.plan, new.plan);
    let mut optional = survey.optional.clone();
    optional.retain(|axis| read.contains(&new.plan.value(axis.id).name.key));
    let optional: Vec<Axis> = optional.iter().map(usual).collect();

    let mut settings = Vec::new();
    for choice in choices(new, &thinned(&optional, OPTIONAL_INPUTS)) {
        for background in &backgrounds {
            settings.push([&background[..], &choice[..]].concat());
        }
    }
    all.extend(trials(sides, settings, None, Rarity::Occasional));
    all
}

/// Settings of the inputs that a character's sheet does not supply.
fn settings_for(new: Side, [_, sheet]: &Sheets, required: &[Axis]) -> Vec<Setting> {
    let alone = Situation {
        setting: Setting::new(),
        me: Some(sheet.clone()),
    };
    let frame = alone.setup(new).before_dice(new.plan);

    let mut lacking = required.to_vec();
    lacking.retain(|axis| frame.lacks_input(new.plan, axis.id));
    grid(&lacking, SETTINGS_OF_A_CHARACTER)
}

/// Every name or all of a short range, or else the examples' numbers, or else the middle half.
fn usual_values(side: Side, axis: &Axis) -> Axis {
    let input = side.plan.value(axis.id);
    let is_short = all_readings(input).is_some_and(|all| all.len() <= SHORT_RANGE);
    if is_short || !matches!(input.ty, Type::Number) {
        return axis.clone();
    }

    let mut readings = in_examples(side.compiler, side.id, input);
    readings.retain(|reading| input.is_in_range(reading.number));
    readings.sort_by_key(|reading| reading.number);
    readings.dedup();
    if readings.is_empty() {
        let quarter = axis.readings.len() / 4;
        readings.extend(&axis.readings[quarter..axis.readings.len() - quarter]);
    }
    Axis {
        id: axis.id,
        readings,
    }
}

/// The optional inputs one at a time, two at a time, and all at once.
fn choices(side: Side, optional: &[Axis]) -> Vec<Setting> {
    let mut singles = Setting::new();
    let mut all_at_once = Setting::new();
    for axis in optional {
        let default = side.plan.value(axis.id).default.as_ref();
        let usual = default.and_then(InputDefault::usual);
        let mut readings: Vec<Reading> = axis.readings.clone();
        readings.retain(|reading| Some(reading.number) != usual);

        let readings = middles(&readings, OPTIONAL_VALUES);
        all_at_once.extend(readings.first().map(|&reading| (axis.id, reading)));
        singles.extend(readings.into_iter().map(|reading| (axis.id, reading)));
    }

    let mut pairs = Vec::new();
    for (at, &first) in singles.iter().enumerate() {
        for &second in singles[at..].iter().filter(|second| second.0 != first.0) {
            pairs.push(vec![first, second]);
        }
    }

    let singles = thinned(&singles, CHOICES).into_iter();
    let mut choices: Vec<Setting> = singles.map(|single| vec![single]).collect();
    choices.extend(thinned(&pairs, CHOICES));
    if all_at_once.len() > 2 {
        choices.push(all_at_once);
    }
    choices
}

/// The middle item of each of `most` equal parts, which keeps clear of both ends.
pub fn middles<T: Clone>(items: &[T], most: usize) -> Vec<T> {
    let parts = most.min(items.len());
    (0..parts)
        .map(|part| items[(2 * part + 1) * items.len() / (2 * parts)].clone())
        .collect()
}
