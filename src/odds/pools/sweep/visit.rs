//! The sweep itself. Each step takes one value, and asks of every state: how do the dice that are
//! left fall at this value? Each answer is a move to a state of the next step.

use std::collections::BTreeMap;

use dashu_base::BitTest;
use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::flow::{Flow, Registers, Stream};
use super::forks::Arrivals;
use super::throws::{Fall, NOTHING, ThrowId, Throws};
use crate::odds::budget::{Budget, Worked};
use crate::odds::cost::{self, Words};
use crate::odds::pools::poly::{Poly, Scaled, mix};

pub struct State {
    /// The dice that are still to be placed.
    pub throw: ThrowId,
    pub registers: Registers,
    /// The weight of each value of the packed outputs so far.
    pub totals: Poly,
}

pub struct Sweeper<'s> {
    pub flow: &'s Flow<'s>,
    /// For each sum of the flow, what one more of its answer adds to the packed outputs.
    pub units: Vec<i64>,
    pub throws: Throws,
    /// The bit length below which a final weight is dropped. It is nought for finite dice.
    pub least_bits: usize,
    /// The size of the largest weight.
    pub size: Words,
}

/// Runs the flow at one step, only once for each set of registers and arrivals.
struct Passes<'s> {
    flow: &'s Flow<'s>,
    step: usize,
    /// What each die of a stream adds to the packed outputs.
    worths: Vec<(Stream, i64)>,
    registers: Vec<Registers>,
    numbers: FxHashMap<Registers, usize>,
    known: FxHashMap<(usize, Arrivals), Passed>,
    counts: Vec<u32>,
}

/// What the flow makes of some arrivals. Registers are given by their numbers.
#[derive(Clone, Copy)]
struct Passed {
    adds: i64,
    registers: usize,
    /// The same, with only what the last questions read.
    final_registers: usize,
    is_settled: bool,
}

/// Where a move leads. With `NOTHING` left to throw, it leaves the sweep.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Target {
    throw: ThrowId,
    registers: usize,
}

/// The moves of one step: the totals of states, shifted and weighted.
#[derive(Default)]
struct Moves<'m> {
    /// In the order that they were found, each with the moves that reach it.
    targets: Vec<(Target, Vec<Scaled<'m>>)>,
    places: FxHashMap<Target, usize>,
    count: usize,
}

/// A fall, and its weight with that of all the dice that it leaves.
type WholeFall = (Fall, UBig);

impl Sweeper<'_> {
    /// The totals that the sweep ends with, by the registers that the last questions read.
    pub fn run(
        mut self,
        mut states: Vec<State>,
        budget: &mut Budget,
    ) -> Worked<BTreeMap<Registers, Poly>> {
        let mut ends = BTreeMap::new();
        // One more step places the members that put no die in any pool.
        for step in 0..=self.flow.values.len() {
            let falls = self.falls(step, &states, budget)?;
            let mut passes = Passes::new(self.flow, &self.units, step);
            let moves = self.branch(&states, &falls, &mut passes, budget)?;
            states = self.merge(moves, &passes, &mut ends, budget)?;
            if states.is_empty() {
                break;
            }
        }
        Ok(ends)
    }

    fn falls(
        &mut self,
        step: usize,
        states: &[State],
        budget: &mut Budget,
    ) -> Worked<FxHashMap<ThrowId, Vec<WholeFall>>> {
        self.throws.start_step(step);
        let mut all = FxHashMap::default();
        for state in states {
            if all.contains_key(&state.throw) {
                continue;
            }
            let falls = self.throws.all_falls(state.throw, budget)?;
            budget.spend(cost::falls(falls.len(), self.size))?;

            let mut whole_falls = Vec::with_capacity(falls.len());
            for fall in falls {
                let whole_weight = self.throws.whole_weight(&fall);
                whole_falls.push((fall, whole_weight));
            }
            all.insert(state.throw, whole_falls);
        }
        Ok(all)
    }

    /// A move from each state for each fall of its dice.
    fn branch<'m>(
        &self,
        states: &'m [State],
        falls: &'m FxHashMap<ThrowId, Vec<WholeFall>>,
        passes: &mut Passes,
        budget: &mut Budget,
    ) -> Worked<Moves<'m>> {
        let mut moves = Moves::default();
        for state in states {
            let falls = &falls[&state.throw];
            let passes_before = passes.known.len();
            let registers = passes.number(state.registers);

            for (fall, whole_weight) in falls {
                if state.totals.bits() + whole_weight.bit_len() < self.least_bits {
                    continue;
                }
                let passed = passes.pass(registers, fall.arrivals);
                let adds = fall.adds + passed.adds;

                // Once the answers are final, the dice that are left may fall in any way.
                let is_over = passed.is_settled && !self.throws[fall.left].may_add;
                if is_over || fall.left == NOTHING {
                    let target = Target {
                        throw: NOTHING,
                        registers: passed.final_registers,
                    };
                    moves.add(target, state.totals.scaled(adds, whole_weight));
                } else {
                    let target = Target {
                        throw: fall.left,
                        registers: passed.registers,
                    };
                    moves.add(target, state.totals.scaled(adds, &fall.weight));
                }
            }

            let new_passes = passes.known.len() - passes_before;
            budget.spend(cost::sweep_moves(
                falls.len(),
                new_passes,
                self.flow.words.len(),
            ))?;
            budget.hold(cost::step_bytes(
                moves.count,
                moves.targets.len() + passes.known.len(),
            ))?;
        }
        Ok(moves)
    }

    /// Adds up the moves into each target, and gives the states that are still in the sweep.
    fn merge(
        &self,
        moves: Moves,
        passes: &Passes,
        ends: &mut BTreeMap<Registers, Poly>,
        budget: &mut Budget,
    ) -> Worked<Vec<State>> {
        let mut next = Vec::with_capacity(moves.targets.len());
        let mut held = 0;
        for (Target { throw, registers }, parts) in moves.targets {
            let registers = passes.registers[registers];
            let mut totals = mix(&parts, budget)?;
            let least = self
                .least_bits
                .saturating_sub(self.throws[throw].total.bit_len());
            if least > 1 {
                totals = totals.at_least(least);
            }
            held += cost::sweep_state_bytes(totals.len(), totals.size());
            budget.hold(held)?;

            if throw == NOTHING {
                let so_far: &mut Poly = ends.entry(registers).or_default();
                *so_far = mix(&[so_far.as_it_is(), totals.as_it_is()], budget)?;
            } else if !totals.is_empty() {
                next.push(State {
                    throw,
                    registers,
                    totals,
                });
            }
        }
        Ok(next)
    }
}

impl<'s> Passes<'s> {
    fn new(flow: &'s Flow, units: &[i64], step: usize) -> Self {
        let sums = flow.sums.iter().zip(units);
        let worths =
            sums.filter_map(|(sum, unit)| Some((sum.stream, unit * sum.worths.get(step)?)));
        Self {
            flow,
            step,
            worths: worths.collect(),
            registers: Vec::new(),
            numbers: FxHashMap::default(),
            known: FxHashMap::default(),
            counts: Vec::new(),
        }
    }

    fn number(&mut self, registers: Registers) -> usize {
        let unused = self.registers.len();
        let number = *self.numbers.entry(registers).or_insert(unused);
        if number == unused {
            self.registers.push(registers);
        }
        number
    }

    #[inline]
    fn pass(&mut self, from: usize, arrivals: Arrivals) -> Passed {
        if let Some(&known) = self.known.get(&(from, arrivals)) {
            return known;
        }

        let mut registers = self.registers[from];
        let mut adds = 0;
        if self.step < self.flow.values.len() {
            self.flow
                .pass(self.step, arrivals, &mut registers, &mut self.counts);
            for &(stream, worth) in &self.worths {
                adds += worth * i64::from(self.counts[stream]);
            }
        }

        let passed = Passed {
            adds,
            is_settled: self.flow.is_settled(&registers),
            registers: self.number(registers),
            final_registers: self.number(self.flow.settle(&registers)),
        };
        self.known.insert((from, arrivals), passed);
        passed
    }
}

impl<'m> Moves<'m> {
    #[inline]
    fn add(&mut self, target: Target, totals: Scaled<'m>) {
        let unused = self.targets.len();
        let place = *self.places.entry(target).or_insert(unused);
        if place == unused {
            self.targets.push((target, Vec::new()));
        }
        let (_, parts) = &mut self.targets[place];
        parts.push(totals);
        self.count += 1;
    }
}
