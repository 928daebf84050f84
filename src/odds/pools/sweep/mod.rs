//! The odds of pools whose order matters, without listing the pools: visit each value in turn, and
//! branch on how many dice show it (Liu, "Icepool: Efficient Computation of Dice Pool
//! Probabilities"). `docs/odds-engine.md` works through an example.
//!
//! A *state* is all that the rest of the sweep needs to know of the values visited so far: the dice
//! that are left, and a few counts, its *registers*, such as "one more is to be kept". The answers
//! so far are no part of that, so each state has a polynomial: the weight of each total.
//!
//! 1. `starts` finds how many dice there are, which varies if they explode.
//! 2. `wiring` turns the pool words into a `flow`, which updates the registers for one value.
//! 3. `bounds` packs all the outputs into one number, for the polynomials to be over.
//! 4. `forks` and `throws` say how the dice that are left can fall at one value.
//! 5. `visit` moves every state past each value, and merges the states that become equal.

mod bounds;
mod flow;
mod forks;
mod starts;
mod throws;
mod visit;
mod wiring;

use dashu_base::BitTest;
use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::factor_of;
use super::graph::Graph;
use super::groups::{Class, Family};
use super::mixture::Lot;
use super::packing::Packing;
use super::poly::{Poly, mix};
use super::split::Split;
use super::spread::least_bits;
use crate::odds::budget::{Budget, Worked};
use crate::odds::cost::{self, words};
use crate::odds::engine::Context;
use crate::odds::table::Table;
use crate::odds::weights::Weights;
use crate::plan::{PoolSlot, Site};
use crate::play::{Pool, PoolOps};
use flow::{Direction, Flow, REGISTERS, Registers};
use forks::{Ahead, Forks, Path};
use starts::Starts;
use throws::{Ignored, Throws};
use visit::{State, Sweeper};
use wiring::Arriving;

/// A sweep in one direction, before its first step.
struct Opening<'g> {
    flow: Flow<'g>,
    /// For each start.
    registers: Vec<Registers>,
    /// How many dice must be counted off before the answers are settled. Fewer is quicker.
    passed_over: u64,
}

/// `None` if these pools cannot be swept.
pub fn sweep(
    graph: &Graph,
    split: &Split,
    context: &mut Context,
    budget: &mut Budget,
) -> Worked<Option<Table>> {
    let starts = Starts::new(split, budget)?;
    let Some(opening) = best_opening(graph, split, &starts, context) else {
        return Ok(None);
    };
    let flow = &opening.flow;
    let Some(packing) = bounds::packing(graph, &starts, flow) else {
        return Ok(None);
    };

    let denominator = &starts.cases.denominator;
    let is_cut_short = split.is_cut_short || split.families.iter().any(Family::is_open_ended);
    let least_bits = if is_cut_short {
        least_bits(denominator, budget)
    } else {
        0
    };
    let ignored = match opening.enough_dice(&starts) {
        Some(dice) => Ignored::From(dice.into()),
        None if is_cut_short => Ignored::Lighter(denominator.bit_len() - least_bits),
        None => Ignored::None,
    };

    budget.spend(cost::name_member(starts.classes().count(), 1))?;
    let (forks, members) = members(&starts, &split.frontier, flow, &packing);
    let mut throws = Throws::new(forks, ignored);
    let states = first_states(&starts, &members, &opening, &mut throws);
    let sweeper = Sweeper {
        flow,
        units: units(graph, flow, &packing),
        throws,
        least_bits,
        size: words(denominator),
    };
    let ends = sweeper.run(states, budget)?;

    let mut parts = Vec::with_capacity(ends.len());
    for (registers, totals) in &ends {
        let Some(shift) = last_answers(graph, flow, &packing, registers, context) else {
            return Ok(None);
        };
        parts.push(totals.shifted(shift));
    }
    let totals = mix(&parts, budget)?;
    Ok(Some(packing.unpack(&totals, denominator.clone())))
}

/// Chooses the direction: `keep highest 2` is settled after two dice if the sweep runs downward.
fn best_opening<'g>(
    graph: &Graph,
    split: &Split<'g>,
    starts: &Starts,
    context: &mut Context,
) -> Option<Opening<'g>> {
    let dice = starts.classes().flat_map(|class| &class.dice);
    let mut values: Vec<i64> = dice.map(|&(_, value)| value).collect();
    values.sort_unstable();
    values.dedup();

    let sizes = starts.sizes(&split.frontier);
    let most_in = |pool: usize| {
        sizes
            .iter()
            .map(|sizes| sizes[pool].most)
            .max()
            .unwrap_or(0)
    };
    let arriving = Arriving {
        values,
        most_dice: (0..split.frontier.len()).map(most_in).collect(),
        differ_only_in_value: split.has_one_kind,
    };

    let opening = |direction| {
        let flow = wiring::flow(graph, split, &arriving, direction, context)?;
        let mut all_registers = Vec::with_capacity(sizes.len());
        let mut passed_over = 0;
        for sizes in &sizes {
            let known: Vec<Option<u32>> = sizes.iter().map(|size| size.known()).collect();
            let mut registers = [0; REGISTERS];
            passed_over += flow.open(&known, &mut registers)?;
            all_registers.push(registers);
        }
        Some(Opening {
            flow,
            registers: all_registers,
            passed_over,
        })
    };
    let directions = [Direction::Downward, Direction::Upward].into_iter();
    directions
        .filter_map(opening)
        .min_by_key(|opening| opening.passed_over)
}

impl Opening<'_> {
    /// So many dice at one value settle the answers, whichever start they come from.
    fn enough_dice(&self, starts: &Starts) -> Option<u32> {
        if starts
            .classes()
            .flat_map(|class| &class.adds)
            .any(|&adds| adds != 0)
        {
            return None;
        }
        let mut enough = None;
        for alike in self.registers.chunk_by(Registers::eq) {
            enough = enough.max(Some(self.flow.enough_dice(&alike[0])?));
        }
        enough
    }
}

/// One member of each group, before the first step.
fn members(
    starts: &Starts,
    frontier: &[PoolSlot],
    flow: &Flow,
    packing: &Packing,
) -> (Forks, Vec<Ahead>) {
    let steps: FxHashMap<i64, usize> = flow.values.iter().copied().zip(0..).collect();
    let places: FxHashMap<PoolSlot, usize> = frontier.iter().copied().zip(0..).collect();
    let path = |class: &Class| {
        let stop = |(pool, value): &(PoolSlot, i64)| (steps[value], flow.one_arrival(places[pool]));
        let mut stops: Vec<_> = class.dice.iter().map(stop).collect();
        stops.sort_unstable();
        stops.dedup_by(|(step, more), (kept_step, arrivals)| {
            if step == kept_step {
                *arrivals += *more;
            }
            step == kept_step
        });
        if stops.is_empty() {
            stops.push((flow.values.len(), 0));
        }
        Path {
            stops,
            adds: packing.pack(&class.adds),
            weight: class.weight.clone(),
        }
    };

    let mut forks = Forks::default();
    let groups = starts.groups.iter();
    let members = groups.map(|group| forks.member(group.classes.iter().map(path).collect()));
    let members = members.collect();
    (forks, members)
}

fn first_states(
    starts: &Starts,
    members: &[Ahead],
    opening: &Opening,
    throws: &mut Throws,
) -> Vec<State> {
    let mut states = Weights::new();
    for ((lots, weight), &registers) in starts.cases.throws.iter().zip(&opening.registers) {
        let at_fork = |lot: &Lot| members[lot.kind].fork.map(|kind| Lot { kind, ..*lot });
        let throw = throws.of(lots.iter().filter_map(at_fork));
        let factors = lots
            .iter()
            .map(|lot| members[lot.kind].weight.pow(lot.count));
        *states.of((throw, registers)) += weight * factors.product::<UBig>();
    }

    let states = states.finish().into_iter();
    let state = |((throw, registers), weight)| State {
        throw,
        registers,
        totals: Poly::single(0, weight),
    };
    states.map(state).collect()
}

/// For each sum of the flow, what one more of its answer adds to the packed outputs.
fn units(graph: &Graph, flow: &Flow, packing: &Packing) -> Vec<i64> {
    let mut units = Vec::new();
    for sum in &flow.sums {
        let outputs = graph.outputs.iter();
        let factors: Vec<i64> = outputs.map(|terms| factor_of(sum.answer, terms)).collect();
        // An answer that nothing adds to has no room of its own, and its factor might not fit.
        let is_reached = sum.worths.iter().any(|&worth| worth != 0);
        units.push(if is_reached {
            packing.pack(&factors)
        } else {
            0
        });
    }
    units
}

/// What the questions about a best set or run add to the packed outputs, in a state that is over.
fn last_answers(
    graph: &Graph,
    flow: &Flow,
    packing: &Packing,
    registers: &Registers,
    context: &Context,
) -> Option<i64> {
    let mut slots = Vec::new();
    let mut answers = Vec::new();
    for last in &flow.last_questions {
        let pool = Pool {
            dice: flow.best_dice(last.stream, registers),
            fault: None,
        };
        let mut words = PoolOps {
            dice: &context.plan.dice,
            sorted: &mut Vec::new(),
            site: Site::default(),
        };
        slots.push(last.answer);
        answers.push(words.ask(last.question, &pool, &context.frame.cells, &mut 0));
    }
    Some(packing.pack(&graph.whole_outputs(&slots, &answers)?))
}
