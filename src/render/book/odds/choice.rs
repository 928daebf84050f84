//! Chooses the chart that best shows a rule.

use crate::base::number::Number;
use crate::compile::Id;
use crate::plan::{Plan, Reads, Type, Value};
use crate::play::{Frame, Players, Reading, Setup};
use crate::project::people::People;
use crate::query::chances::{Asked, Chances, Method, Row};
use crate::query::request::{Axis, all_readings};
use crate::query::survey::{Survey, thinned};

const MOST_LINES: usize = 7;
/// A long range of numbers is taken in about this many steps.
const STEPS_ACROSS: u64 = 50;

/// The chances by rank, with a line for each step of the difficulty.
pub fn odds(people: &People, rule: Id, plan: &Plan) -> Option<Chances> {
    if !plan.rolls_dice() {
        return None;
    }
    let of = match plan.outcome {
        Some(_) => None,
        None => Some(plan.value(plan.result()?).place.slot),
    };
    let asked = Asked::value(plan, of);
    let allowance = &people.compiler.allowance;
    let chances = |axes: &[Axis]| {
        asked
            .chances(axes, Players::default(), allowance, &Method::Quick)
            .ok()
    };

    let survey = Survey::new(people.compiler, rule, plan);
    let across = axis_across(plan, &survey);
    let mut axes = Vec::new();
    axes.extend(across.cloned());
    axes.extend(axis_of_lines(people, rule, plan, across));
    axes.extend(fixed_axes(people, plan, &survey, &axes));

    // A first, wide look shows which numbers are worth a closer one.
    let wide = chances(&axes)?;
    let Some(first) = axes.first_mut().filter(|axis| is_number(plan, axis)) else {
        return Some(wide);
    };
    first.readings = closer_readings(plan, first, &wide)?;
    chances(&axes).or(Some(wide))
}

fn is_number(plan: &Plan, axis: &Axis) -> bool {
    matches!(plan.value(axis.id).ty, Type::Number)
}

/// The input that runs along the chart: a character's rank, or else a number, or else any.
fn axis_across<'s>(plan: &Plan, survey: &'s Survey) -> Option<&'s Axis> {
    let reads_scores = plan
        .traits
        .iter()
        .any(|read| !matches!(read.reads, Reads::Has(_)));
    let mut numbers = survey.required.iter().filter(|axis| is_number(plan, axis));
    let rank = numbers
        .clone()
        .find(|axis| reads_scores && plan.value(axis.id).default.is_some());
    rank.or(numbers.next()).or(survey.required.first())
}

/// The difficulty. Giving it stands for whichever situation would choose it.
fn axis_of_lines(people: &People, rule: Id, plan: &Plan, across: Option<&Axis>) -> Option<Axis> {
    let across = across.map(|axis| axis.id);
    let steps = plan.visible().filter(|(id, value)| {
        !value.needs_dice && Some(*id) != across && matches!(value.ty, Type::Step(_))
    });
    let (id, value) = steps.min_by_key(|(_, value)| may_be_derived(plan, value))?;
    if !value.role.is_input() && !is_chosen(people, rule, value) {
        return None;
    }

    let readings = thinned(&all_readings(value)?, MOST_LINES);
    Some(Axis { id, readings })
}

/// Whether a step is worked out after another and never adjusted, so that the other is likelier to
/// be the difficulty.
fn may_be_derived(plan: &Plan, value: &Value) -> bool {
    let is_earlier_step =
        |other: &Value| other.place.step.is_some() && other.base.slot < value.base.slot;
    value.base == value.place && !value.role.is_input() && plan.values.iter().any(is_earlier_step)
}

/// Whether a `choose` sets this value.
fn is_chosen(people: &People, rule: Id, value: &Value) -> bool {
    let merged = people.compiler.merge(&rule.into());
    merged
        .entries
        .iter()
        .any(|entry| entry.name == value.name && entry.choose().is_some())
}

/// A typical value for each other input that the rule cannot do without.
fn fixed_axes(people: &People, plan: &Plan, survey: &Survey, varied: &[Axis]) -> Vec<Axis> {
    let mut fixed = Vec::new();
    for axis in &survey.required {
        if varied.iter().all(|other| other.id != axis.id) {
            fixed.push(Axis {
                id: axis.id,
                readings: vec![survey.typical(axis)],
            });
        }
    }

    let is_needed = |left_out: &&Axis| {
        let given: Vec<(_, Reading)> = varied
            .iter()
            .chain(&fixed)
            .filter(|axis| axis.id != left_out.id)
            .map(|axis| (axis.id, axis.readings[axis.readings.len() / 2]))
            .collect();
        let setup = Setup::giving(given, &people.compiler.allowance);
        setup.open(plan, &mut Frame::new(plan)).is_err()
    };
    fixed.iter().filter(is_needed).cloned().collect()
}

/// The whole numbers over which something changes. Outside those there is nothing to show.
fn closer_readings(plan: &Plan, across: &Axis, wide: &Chances) -> Option<Vec<Reading>> {
    let rows_for_each = wide.rows.len() / across.readings.len();
    let figures: Vec<Vec<i64>> = wide.rows.chunks(rows_for_each).map(thousandths).collect();
    let last_change = (1..figures.len())
        .rfind(|&at| figures[at] != figures[at - 1])
        .unwrap_or(figures.len() - 1);

    let first_change = (1..figures.len()).find(|&at| figures[at] != figures[at - 1]);

    let low = across.readings[first_change.map_or(0, |at| at - 1)]
        .number
        .as_whole()?;
    let high = across.readings[last_change].number.as_whole()?;
    let stride = (high.abs_diff(low) / STEPS_ACROSS).max(1) as usize;
    let accepts = plan.value(across.id).accepts.as_ref();

    let mut readings = Vec::new();
    for number in (low..=high).step_by(stride).map(Number::whole) {
        if accepts.is_none_or(|accepts| accepts.allows(number)) {
            readings.push(Reading::plain(number));
        }
    }
    Some(readings)
}

/// The chances and means of some rows, only as finely as a chart can show them.
fn thousandths(rows: &[Row]) -> Vec<i64> {
    let mut figures = Vec::new();
    for row in rows {
        figures.extend(row.outcomes.iter().map(|(_, chance)| chance.p));
        figures.extend(row.mean());
    }
    figures.iter().map(|figure| (figure * 1e3) as i64).collect()
}
