//! Settings that are aimed at a change: its inputs together, at the numbers that matter to it.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashSet;

use super::thresholds::thresholds;
use crate::analysis::sources::{Sources, input_slots, slots_read};
use crate::base::name::Key;
use crate::base::number::{Number, Rounding};
use crate::plan::{InputDefault, Plan, Type, Value, ValueId, listing};
use crate::play::Reading;
use crate::query::request::Axis;
use crate::query::survey::{Setting, Survey, grid, thinned};

/// The most combinations of the inputs that the changed lines read, and again of all the inputs.
const COMBINATIONS: usize = 1_024;
/// The most settings of the other required inputs, for each of those combinations.
const BACKGROUNDS: usize = 9;
/// How many evenly spread values of a number are tried, beside those near its thresholds.
const SPREAD: usize = 3;

/// One input and what to try for it. `None` leaves it to its default.
struct Options {
    id: ValueId,
    readings: Vec<Option<Reading>>,
}

/// Settings for the new plan, whose inputs `survey` has.
pub fn aimed_settings(old: &Plan, new: &Plan, survey: &Survey) -> Vec<Setting> {
    let all = options(old, new, survey);
    let read = read_by_change(old, new);
    let is_read = |id: ValueId| read.contains(&new.value(id).name.key);

    let changed: Vec<&Options> = all.iter().filter(|input| is_read(input.id)).collect();
    let aimed = combinations(&changed);
    let mut others = survey.required.clone();
    others.retain(|axis| !is_read(axis.id));
    let backgrounds = grid(&others, (COMBINATIONS / aimed.len()).min(BACKGROUNDS));

    let mut settings = Vec::new();
    for combination in &aimed {
        for background in &backgrounds {
            settings.push([&background[..], &combination[..]].concat());
        }
    }

    // A changed line may count only when other lines let it, and those read other inputs.
    if changed.len() < all.len() {
        settings.extend(combinations(&all.iter().collect::<Vec<_>>()));
    }
    settings
}

/// The inputs that can change a step which only one of the plans has.
pub fn read_by_change<'p>(old: &'p Plan, new: &'p Plan) -> FxHashSet<&'p Key> {
    let mut read = read_by_changed_lines(new, old);
    read.extend(read_by_changed_lines(old, new));
    read
}

/// The inputs that can change a step of `plan` which `other` does not have.
fn read_by_changed_lines<'p>(plan: &'p Plan, other: &Plan) -> FxHashSet<&'p Key> {
    let unchanged: FxHashSet<Vec<String>> = step_texts(other).collect();
    let mut slots = Vec::new();
    for (step, text) in plan.steps.iter().zip(step_texts(plan)) {
        if !unchanged.contains(&text) {
            slots.extend(slots_read(plan, step));
        }
    }

    let behind = Sources::new(plan, &input_slots(plan)).behind(slots);
    plan.inputs()
        .filter(|input| input.base.slots().any(|slot| behind.contains(&slot)))
        .map(|input| &input.name.key)
        .collect()
}

fn step_texts(plan: &Plan) -> impl Iterator<Item = Vec<String>> {
    let steps = listing(plan).steps.into_iter();
    steps.map(|step| step.lines.into_iter().map(|line| line.text).collect())
}

fn options(old: &Plan, new: &Plan, survey: &Survey) -> Vec<Options> {
    let both = [old, new].map(|plan| (plan, thresholds(plan)));
    let readings_for = |axis: &Axis| {
        let input = new.value(axis.id);
        let mut numbers = Vec::new();
        for (plan, thresholds) in &both {
            if let Some(id) = plan.find(input.name.key.as_str())
                && let Some(found) = thresholds.get(&plan.value(id).base.slot)
            {
                numbers.extend(found);
            }
        }
        worth_trying(input, axis, &numbers)
    };

    let mut all = Vec::new();
    for axis in &survey.required {
        let readings = readings_for(axis).into_iter().map(Some).collect();
        all.push(Options {
            id: axis.id,
            readings,
        });
    }
    for axis in &survey.optional {
        let default = new.value(axis.id).default.as_ref();
        let usual = default.and_then(InputDefault::usual);
        let mut readings = vec![None];
        for reading in readings_for(axis) {
            if Some(reading.number) != usual {
                readings.push(Some(reading));
            }
        }
        all.push(Options {
            id: axis.id,
            readings,
        });
    }
    all
}

/// Every name that an input takes, or a few of its numbers, and those on and beside each threshold.
fn worth_trying(input: &Value, axis: &Axis, thresholds: &[Number]) -> Vec<Reading> {
    let mut readings = match input.ty {
        Type::Step(_) if !input.ty.is_unthrown() => axis.readings.clone(),
        Type::Number => thinned(&axis.readings, SPREAD),
        _ => return axis.readings.clone(),
    };

    let mut seen: FxHashSet<Number> = readings.iter().map(|reading| reading.number).collect();
    for number in around(thresholds) {
        if input.is_in_range(number) && seen.insert(number) {
            readings.push(match &input.ty {
                Type::Step(ladder) => Reading::on_ladder(ladder, number),
                _ => Reading::plain(number),
            });
        }
    }
    readings
}

/// Each threshold, the whole numbers on either side of it, and a number in each narrow gap.
fn around(thresholds: &[Number]) -> Vec<Number> {
    let mut sorted = thresholds.to_vec();
    sorted.sort();

    let mut numbers = sorted.clone();
    for threshold in &sorted {
        numbers.extend(threshold.rounded(Rounding::Up).minus(Number::ONE));
        numbers.extend(threshold.rounded(Rounding::Down).plus(Number::ONE));
    }
    for pair in sorted.windows(2) {
        if pair[1].minus(pair[0]).is_some_and(|gap| gap <= Number::ONE) {
            let both = pair[0].plus(pair[1]);
            numbers.extend(both.and_then(|both| both.over(Number::whole(2))));
        }
    }
    numbers
}

/// Every combination if there are few enough, or else a scattered choice that is always the same.
fn combinations(inputs: &[&Options]) -> Vec<Setting> {
    let sizes = inputs.iter().map(|input| input.readings.len());
    let count = sizes.fold(1, usize::saturating_mul);

    let mut settings = Vec::new();
    for number in 0..count.min(COMBINATIONS) {
        let mut setting = Setting::new();
        let mut digits = number;
        for (at, input) in inputs.iter().enumerate() {
            let size = input.readings.len();
            let pick = if count <= COMBINATIONS {
                digits % size
            } else {
                scattered(number, at) % size
            };
            digits /= size;

            if let Some(reading) = input.readings[pick] {
                setting.push((input.id, reading));
            }
        }
        settings.push(setting);
    }
    settings
}

/// A number with no pattern, which is the same on 32-bit machines.
fn scattered(combination: usize, input: usize) -> usize {
    let mut hasher = DefaultHasher::new();
    (combination as u64, input as u64).hash(&mut hasher);
    hasher.finish() as u32 as usize
}
