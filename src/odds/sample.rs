//! Estimates a distribution by rolling. The rolls are dealt out in fixed batches, each with its own
//! stream of the seed, so the result is the same on any number of threads.

use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use dashu_int::UBig;

use super::table::{Table, Tally};
use super::{Joint, impossible};
use crate::diagnostic::Diagnostic;
use crate::plan::{Plan, Slot};
use crate::resolve::{Cell, Ending, Fault, Frame, Machine, SeededDice, Setup, Unwatched};

const BATCH: u64 = 1 << 14;

#[derive(Clone, Copy)]
pub struct Sampling<'a> {
    pub times: u64,
    pub seed: u64,
    pub threads: usize,
    /// Is told of each batch of rolls as it is finished.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

/// What one thread found.
struct Counts {
    tally: Tally,
    refused: u64,
    /// With the number of its batch, so that the earliest can be chosen.
    reason: Option<(u64, String)>,
}

pub fn sample(plan: &Plan, setup: &Setup, asked: &[Slot], sampling: Sampling) -> Result<Joint, Diagnostic> {
    let first_step = if setup.open(plan, &mut Frame::new(plan))? == Ending::Finished { plan.first_roll } else { 0 };
    let (batches, next_batch) = (sampling.times.div_ceil(BATCH), AtomicU64::new(0));
    let work = || {
        let mut roller = Roller { plan, setup, asked, first_step, frame: Frame::new(plan), row: Vec::new() };
        let mut counts = Counts { tally: Tally::new(asked.len(), UBig::ONE), refused: 0, reason: None };
        setup.open(plan, &mut roller.frame).map_err(|failure| (0, failure))?;
        loop {
            let batch = next_batch.fetch_add(1, Ordering::Relaxed);
            if batch >= batches {
                return Ok(counts);
            }
            let times = BATCH.min(sampling.times - batch * BATCH);
            roller.batch(SeededDice::stream(sampling.seed, batch), batch, times, &mut counts).map_err(|failure| {
                next_batch.store(batches, Ordering::Relaxed);
                (batch, failure)
            })?;
            (sampling.progress)(times);
        }
    };
    let mut results: Vec<Result<Counts, (u64, Diagnostic)>> = std::thread::scope(|scope| {
        let others: Vec<_> = (1..(sampling.threads as u64).min(batches)).map(|_| scope.spawn(work)).collect();
        let own = work();
        others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .chain([own])
            .collect()
    });
    results.sort_by_key(|result| result.as_ref().err().map_or(u64::MAX, |(batch, _)| *batch));
    let (mut all, mut refused, mut reasons) = (Tally::new(asked.len(), UBig::ONE), UBig::ZERO, Vec::new());
    for result in results {
        let counts = result.map_err(|(_, failure)| failure)?;
        counts.tally.finish().rows().for_each(|(row, weight)| *all.weight_of(row) += weight);
        refused += counts.refused;
        reasons.extend(counts.reason);
    }
    let table = all.finish();
    let denominator = table.weights.iter().sum::<UBig>() + &refused;
    if denominator.is_zero() {
        let mut none = impossible(plan, setup);
        none.0.message = format!("None of the {} rolls came to {}.", sampling.times, setup.describe_facts(plan));
        return Err(none);
    }
    Ok(Joint {
        table: Rc::new(Table { denominator, ..table }),
        refused,
        reason: reasons.into_iter().min().map(|(_, reason)| reason),
        unresolved: UBig::ZERO,
    })
}

struct Roller<'a> {
    plan: &'a Plan,
    setup: &'a Setup<'a>,
    asked: &'a [Slot],
    /// The steps before this one are the same on every roll.
    first_step: usize,
    frame: Frame,
    row: Vec<Cell>,
}

impl Roller<'_> {
    fn batch(&mut self, dice: SeededDice, batch: u64, times: u64, counts: &mut Counts) -> Result<(), Diagnostic> {
        let Self { plan, setup, asked, first_step, frame, row } = self;
        let mut machine = Machine::new(dice, Unwatched);
        for _ in 0..times {
            let ending = machine.run_steps(plan, *first_step..plan.steps.len(), frame, setup.players)?;
            if let Ending::Refused { reason, .. } = ending {
                counts.refused += u64::from(setup.facts.is_empty() || *first_step == 0);
                counts.reason.get_or_insert((batch, reason));
            } else if setup.facts_hold(plan, frame) {
                row.clear();
                for slot in *asked {
                    row.push(match frame.cells[slot.index()] {
                        Err(fault)
                            if ending == Ending::Finished
                                && (!fault.is_absence() || fault.missing_input().is_some()) =>
                        {
                            return Err(fault.report(plan));
                        }
                        cell => cell.map_err(|_| Fault::UNSET),
                    });
                }
                *counts.tally.weight_of(row) += 1_u8;
            }
        }
        super::budget::Budget::new(1).hold(counts.tally.len(), 100 + size_of_val(&row[..])).map_err(|_| too_varied())
    }
}

fn too_varied() -> Diagnostic {
    Diagnostic::error(crate::diagnostic::Code::Limit, "These rolls come to too many different values to list.")
        .help("Round the value, or roll fewer times.")
}
