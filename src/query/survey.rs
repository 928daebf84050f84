//! Picks sensible inputs for a rule, for questions that are about the rule as a whole.

use crate::base::allowance::Allowance;
use crate::base::number::Number;
use crate::compile::{Compiler, Id};
use crate::plan::{DieKind, Handful, Plan, Type, Value, ValueId};
use crate::play::{Reading, Setup, read_value};
use crate::query::request::{Axis, all_readings};
use crate::syntax::tree::{Kind, LiteralValue};

/// The most values tried for one number.
const MOST_VALUES: usize = 21;

/// The most values tried for an optional input.
const OPTIONAL_VALUES: usize = 4;
/// The size below which the grid for one value of an optional input is not thinned.
const SMALLEST_GRID: usize = 9;
/// How many strides to take through a number that has no range, when examples give it a scale.
const STRIDES: i64 = 20;
/// The same with no examples to go by.
const STRIDES_UNGUIDED: i64 = 10;

/// The most dice to roll that are tried, with no examples to go by.
const UNGUIDED_DICE: usize = 5;

/// One value for each of some inputs.
pub type Setting = Vec<(ValueId, Reading)>;

/// The values worth trying for each input of a rule.
pub struct Survey {
    /// The inputs that have to be given.
    pub required: Vec<Axis>,
    pub optional: Vec<Axis>,
    /// What the rule's last example gives to each input.
    examples: Setting,
}

/// The inputs that have no value unless they are given one.
pub fn required_inputs(plan: &Plan) -> Vec<ValueId> {
    let frame = Setup::new(&Allowance::default()).before_dice(plan);
    plan.visible()
        .filter(|&(id, value)| value.role.is_input() && frame.lacks_input(plan, id))
        .map(|(id, _)| id)
        .collect()
}

/// `most` of the items, evenly spaced from the first to the last.
pub fn thinned<T: Clone>(items: &[T], most: usize) -> Vec<T> {
    if items.len() <= most {
        return items.to_vec();
    }

    let last = items.len() - 1;
    let gaps = most.saturating_sub(1).max(1);
    (0..most)
        .map(|at| items[at * last / gaps].clone())
        .collect()
}

/// The numbers and dice that the examples of a rule, and of the rules it uses, give to one input.
pub fn in_examples(compiler: &Compiler, rule: Id, input: &Value) -> Vec<Reading> {
    let lines = compiler
        .catalog
        .lineage(rule)
        .into_iter()
        .flat_map(|id| compiler.catalog.get(id).lines())
        .flat_map(|line| &line.statement.block);

    let mut readings = Vec::new();
    for line in lines {
        let Kind::Given(given) = &line.kind else {
            continue;
        };
        for (_, literal) in given.iter().filter(|(name, _)| *name == input.name) {
            match (&input.ty, &literal.value) {
                (Type::DiceToRoll(_), _) => readings.extend(read_value(input, literal)),
                (_, &LiteralValue::Number(number)) => readings.push(Reading::plain(number)),
                _ => {}
            }
        }
    }
    readings
}

fn worth_trying(input: &Value, in_examples: &[Reading]) -> Vec<Reading> {
    let numbers: Vec<Number> = in_examples.iter().map(|reading| reading.number).collect();
    match (&input.ty, all_readings(input)) {
        (Type::Number, Some(all)) => thinned(&all, MOST_VALUES),
        (_, Some(all)) => all,
        (Type::DiceToRoll(_), None) => some_dice(in_examples),
        (Type::RolledDice, None) => Vec::new(),
        (_, None) => spread(input, &numbers),
    }
}

/// The dice of the examples from the fewest up, or else a few of the usual kind.
fn some_dice(in_examples: &[Reading]) -> Vec<Reading> {
    let mut readings = Vec::new();
    for &reading in in_examples {
        if !readings.contains(&reading) {
            readings.push(reading);
        }
    }
    if readings.is_empty() {
        let handfuls =
            (1..=UNGUIDED_DICE).filter_map(|count| Handful::default().with(count, DieKind::USUAL));
        readings.extend(handfuls.map(|dice| Reading {
            dice,
            ..Reading::plain(Number::ZERO)
        }));
    }

    readings.sort_by_key(|reading| (reading.dice.dice().count(), reading.number));
    readings
}

/// For a number with too many values to list: its bounds, and even strides from its lowest bound,
/// or from nought, to twice what the examples use.
fn spread(input: &Value, in_examples: &[Number]) -> Vec<Reading> {
    let mut bounds = Vec::new();
    if let Some(accepts) = &input.accepts {
        for range in &accepts.ranges {
            bounds.extend(range.low);
            bounds.extend(range.high);
        }
    }

    let truncated = |number: &Number| number.to_f64() as i64;
    let mut low = bounds.iter().map(truncated).min().unwrap_or(0);
    if let Some(least) = in_examples.iter().map(truncated).min() {
        low = low.min(least);
    }
    let greatest = in_examples.iter().map(truncated).max().unwrap_or(0);
    let high = greatest.saturating_mul(2);

    let stride = (high.saturating_sub(low) / STRIDES).max(1);
    let strides = if in_examples.is_empty() {
        STRIDES_UNGUIDED
    } else {
        STRIDES
    };
    let mut numbers = bounds;
    for at in 0..=strides {
        numbers.push(Number::whole(low.saturating_add(at.saturating_mul(stride))));
    }

    numbers.retain(|&number| input.is_in_range(number));
    numbers.sort();
    numbers.dedup();
    numbers.into_iter().map(Reading::plain).collect()
}

fn middle(axis: &Axis) -> Reading {
    axis.readings[axis.readings.len() / 2]
}

impl Survey {
    pub fn new(compiler: &Compiler, rule: Id, plan: &Plan) -> Self {
        let required = required_inputs(plan);
        let mut survey = Self {
            required: Vec::new(),
            optional: Vec::new(),
            examples: Setting::new(),
        };

        for (id, value) in plan.visible() {
            if !value.role.is_input() {
                continue;
            }
            let given = in_examples(compiler, rule, value);
            if matches!(value.ty, Type::Number | Type::DiceToRoll(_))
                && let Some(&last) = given.last()
            {
                survey.examples.push((id, last));
            }

            let readings = worth_trying(value, &given);
            if readings.is_empty() {
                continue;
            }
            if required.contains(&id) {
                survey.required.push(Axis { id, readings });
            } else {
                survey.optional.push(Axis { id, readings });
            }
        }
        survey
    }

    /// One value to stand for an input: an example's, or else the middle one.
    pub fn typical(&self, axis: &Axis) -> Reading {
        match self.examples.iter().find(|(id, _)| *id == axis.id) {
            Some(&(_, reading)) => reading,
            None => middle(axis),
        }
    }

    /// A grid over the required inputs, then a smaller one for each value of each optional input.
    pub fn settings(&self, most: usize) -> Vec<Setting> {
        let mut extras = Vec::new();
        for axis in &self.optional {
            for reading in thinned(&axis.readings, OPTIONAL_VALUES) {
                extras.push((axis.id, reading));
            }
        }
        extras.truncate(most);

        let share = most / extras.len().max(1);
        let smaller = grid(&self.required, share.max(SMALLEST_GRID));
        let mut settings = grid(&self.required, most);
        for (id, reading) in extras {
            for setting in &smaller {
                settings.push(extended(setting, id, reading));
            }
        }
        settings
    }
}

fn extended(setting: &Setting, id: ValueId, reading: Reading) -> Setting {
    let mut setting = setting.clone();
    setting.push((id, reading));
    setting
}

/// Every combination of the axes, thinning the longest until there are at most `most`.
pub fn grid(axes: &[Axis], most: usize) -> Vec<Setting> {
    let mut settings = vec![Setting::new()];
    for (axis, size) in axes.iter().zip(sizes_that_fit(axes, most)) {
        let readings = if size == 1 {
            vec![middle(axis)]
        } else {
            thinned(&axis.readings, size)
        };

        let mut longer = Vec::new();
        for setting in &settings {
            for &reading in &readings {
                longer.push(extended(setting, axis.id, reading));
            }
        }
        settings = longer;
    }
    settings
}

/// How many values of each axis to keep. The longest loses a third, again and again.
fn sizes_that_fit(axes: &[Axis], most: usize) -> Vec<usize> {
    let combinations = |sizes: &[usize]| sizes.iter().copied().fold(1, usize::saturating_mul);

    let mut sizes: Vec<usize> = axes.iter().map(|axis| axis.readings.len()).collect();
    while combinations(&sizes) > most.max(1)
        && let Some(longest) = sizes.iter_mut().max()
    {
        *longest = (*longest * 2 / 3).max(1);
    }
    sizes
}
