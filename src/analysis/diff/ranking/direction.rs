//! Puts the outcomes of one version of a rule in a line, and finds its good end.

use rustc_hash::FxHashSet;

use super::Ground;
use super::evidence::{Evidence, Movement, Sweep};
use super::order::Order;
use crate::analysis::sources::{Sources, input_slots};
use crate::base::number::Number;
use crate::plan::{Expr, InputDefault, Op, Plan, Role, Slot, Type, Value};
use crate::query::request::Axis;

/// How many values are tried as the one that puts the outcomes in a line.
const YARDSTICKS: usize = 5;

/// The input that is likeliest to say how good the roller is.
struct Lever<'p> {
    input: &'p Value,
    axis: Axis,
    is_rank: bool,
    is_in_the_roll: bool,
}

/// Better outcomes stand above worse. `None` if the signs disagree, or there are none.
pub fn directed(evidence: &Evidence) -> Option<(Order, Ground)> {
    let plan = evidence.side.plan;
    let sources = Sources::new(plan, &input_slots(plan));
    let deciding = sources.behind([evidence.outcome.place.slot]);
    let line = best_line(evidence, &deciding);

    if let Some(order) = by_aims(evidence, line.as_ref().map(|(order, _)| order)) {
        return Some((order, Ground::Aim));
    }

    let Some(lever) = lever(evidence, &sources, &deciding) else {
        // With no input to go by, a high roll and the order of the lines must agree.
        let (order, slot) = line?;
        let mut rolls = plan.visible().filter(|(_, value)| value.role == Role::Roll);
        let (_, roll) = rolls.find(|(_, value)| value.place.slot == slot)?;
        let ground = Ground::Assumption(roll.name.key.clone());
        return suits_the_lines(evidence, &order, &[]).then_some((order, ground));
    };

    let sweeps = evidence.sweeps(&lever.axis);
    let mut lines: Vec<Order> = line.into_iter().map(|(order, _)| order).collect();
    lines.extend(written_line(evidence, &sweeps));
    let mut both_ways = lines.into_iter().flat_map(|line| [line.reversed(), line]);
    let order = both_ways.find(|order| rises(order, &sweeps))?;

    // A rank that is only compared with can work against the roller, as in a roll to improve it.
    let name = lever.input.name.key.clone();
    if lever.is_rank && (lever.is_in_the_roll || !leaves_the_best_to_last(evidence, &order)) {
        return Some((order, Ground::Rank(name)));
    }

    // Rows are written either way up, so a bonus to the roll counts for more than their order.
    let is_a_bonus = lever.is_in_the_roll && row_key(plan, evidence.outcome).is_some();
    let is_likely = is_a_bonus || suits_the_lines(evidence, &order, &sweeps);
    is_likely.then_some((order, Ground::Assumption(name)))
}

/// The order with the most tiers that any rolled value gives, and the slot of that value.
fn best_line(evidence: &Evidence, deciding: &FxHashSet<Slot>) -> Option<(Order, Slot)> {
    let plan = evidence.side.plan;
    let is_rolled = |value: &&Value| value.needs_dice && value.is_scalar && value.ty.is_numeric();
    let values = plan.visible().map(|(_, value)| value).filter(is_rolled);
    let mut slots: Vec<Slot> = values.map(|value| value.place.slot).collect();
    slots.retain(|slot| deciding.contains(slot));
    slots.reverse();
    slots.truncate(YARDSTICKS);
    slots.extend(row_key(plan, evidence.outcome).filter(|slot| !slots.contains(slot)));

    let mut best = None;
    let mut most_tiers = 1;
    for slot in slots {
        let order = evidence.order_by(slot);
        let tiers = order.tiers().len();
        if tiers > most_tiers {
            most_tiers = tiers;
            best = Some((order, slot));
        }
        if most_tiers == evidence.outcomes.len() {
            break;
        }
    }
    best
}

/// What a `choose outcome by` looks up, which need have no name.
fn row_key(plan: &Plan, outcome: &Value) -> Option<Slot> {
    let mut ops = plan.steps.iter().flat_map(|step| &step.ops);
    ops.find_map(|op| match op {
        Op::Set {
            slot,
            to: Expr::Lookup(lookup),
        } if *slot == outcome.base.slot => Some(lookup.key),
        _ => None,
    })
}

/// `None` if the aims cut across the line, as when they forget a critical that was added later.
fn by_aims(evidence: &Evidence, line: Option<&Order>) -> Option<Order> {
    let aimed = evidence.order_by_aims();
    if aimed.tiers().len() < 2 {
        return None;
    }
    let Some(line) = line else {
        return Some(aimed);
    };

    let reversed = line.reversed();
    match (aimed.shares_a_pair(line), aimed.shares_a_pair(&reversed)) {
        (true, true) => None,
        (true, false) => Some(aimed.with(line)),
        (false, true) => Some(aimed.with(&reversed)),
        (false, false) => Some(aimed),
    }
}

/// A rank, or else a number that goes into a roll, or else the first number.
fn lever<'e>(
    evidence: &Evidence<'e, '_>,
    sources: &Sources,
    deciding: &FxHashSet<Slot>,
) -> Option<Lever<'e>> {
    let plan = evidence.side.plan;
    let rolls = plan.values.iter().filter(|value| value.role == Role::Roll);
    let in_rolls = sources.behind(rolls.map(|value| value.place.slot));
    let survey = evidence.side.survey();

    let mut levers = Vec::new();
    for axis in survey.required.iter().chain(&survey.optional) {
        let input = plan.value(axis.id);
        let default = input.default.as_ref();
        let is_rank = default.is_some_and(InputDefault::rises_with_rank);
        let is_in_the_roll = in_rolls.contains(&input.base.slot);

        // A ladder that is only compared with is as likely to be the task's as the roller's.
        let is_amount = match input.ty {
            Type::Number | Type::DiceToRoll(_) => true,
            Type::Step(_) => is_rank || is_in_the_roll,
            _ => false,
        };
        if is_amount && axis.readings.len() > 1 && deciding.contains(&input.base.slot) {
            levers.push(Lever {
                input,
                axis: axis.clone(),
                is_rank,
                is_in_the_roll,
            });
        }
    }

    levers.into_iter().min_by_key(|lever| {
        let is_optional = survey.optional.iter().any(|axis| axis.id == lever.axis.id);
        (!lever.is_rank, is_optional, !lever.is_in_the_roll)
    })
}

/// For a rule with no telling value: the outcomes as they are written or, as with a draw, with the
/// last in the middle. An outcome is between two others only if its chance rises and then falls.
fn written_line(evidence: &Evidence, sweeps: &[Sweep]) -> Option<Order> {
    let written = 0..evidence.outcome.ty.possible().count();
    let mut line: Vec<usize> = written
        .filter_map(|at| evidence.position(at.into()))
        .collect();
    let is_between = |outcome: usize| Movement::of(&[outcome], sweeps).goes_both_ways();
    if line.len() == 3 && is_between(line[2]) {
        line.swap(1, 2);
    }

    let [_, inner @ .., _] = &line[..] else {
        return None;
    };
    let is_a_line = inner.iter().all(|&outcome| is_between(outcome));
    is_a_line.then(|| Order::of_line(evidence.outcomes.len(), &line))
}

/// Whether some chance of "this or better" rises along the sweeps, and none falls.
fn rises(order: &Order, sweeps: &[Sweep]) -> bool {
    let mut tiers = order.tiers();

    // A value can part a draw from the rest, and leave winning and losing together at one end.
    let movement = |&outcome: &usize| Movement::of(&[outcome], sweeps);
    let is_split = |tier: &Vec<usize>| {
        let mut movements = tier.iter().map(movement);
        movements.clone().any(|it| it.rises()) && movements.any(|it| it.falls())
    };
    if tiers.iter().any(is_split) {
        return false;
    }

    // It is read from what lies below each cut, since an unranked outcome that needs no roll takes
    // chance from the best ones too.
    let mut movements = Vec::new();
    while tiers.len() > 1 {
        tiers.pop();
        movements.push(Movement::of(&tiers.concat(), sweeps));
    }
    movements.iter().any(Movement::falls) && !movements.iter().any(Movement::rises)
}

/// The outcome of each `outcome` line, and that of `otherwise` apart from them.
fn written_lines(evidence: &Evidence) -> (Vec<usize>, Option<usize>) {
    let mut tested = Vec::new();
    let mut otherwise = None;
    for case in evidence.side.plan.cases() {
        let outcome = case
            .value
            .constant()
            .and_then(|number| evidence.position(number));
        match case.when {
            Some(_) => tested.extend(outcome),
            None => otherwise = outcome,
        }
    }
    (tested, otherwise)
}

fn leaves_the_best_to_last(evidence: &Evidence, order: &Order) -> bool {
    let (_, otherwise) = written_lines(evidence);
    let best = order.tiers().pop().unwrap_or_default();
    otherwise.is_some_and(|outcome| best.contains(&outcome))
}

/// Authors test for what they hope for and leave the rest to `otherwise`, and `shift` takes the
/// later rows of a `choose` to be the higher.
fn suits_the_lines(evidence: &Evidence, order: &Order, sweeps: &[Sweep]) -> bool {
    let tiers = order.tiers();
    let height = |outcome: usize| tiers.iter().position(|tier| tier.contains(&outcome));

    let (tested, otherwise) = written_lines(evidence);
    let Some(otherwise) = otherwise else {
        let has_rows = row_key(evidence.side.plan, evidence.outcome).is_some();
        return has_rows && evidence.position(Number::ZERO).and_then(height) == Some(0);
    };

    // Beside a draw, winning is written before losing. Elsewhere a fumble may stand first, and it
    // is the last test that tells.
    let is_a_draw = tiers.len() == 3 && Movement::of(&[otherwise], sweeps).goes_both_ways();
    let hoped_for = if is_a_draw {
        tested.first()
    } else {
        tested.last()
    };
    match (hoped_for.copied().and_then(height), height(otherwise)) {
        (_, Some(0)) => true,
        (Some(hoped_for), Some(otherwise)) => hoped_for > otherwise,
        _ => false,
    }
}
