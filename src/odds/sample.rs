//! Estimates a distribution by rolling. The rolls are dealt out in fixed batches, each with its own
//! stream of the seed, so the result is the same on any number of threads.

use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use dashu_int::UBig;

use super::facts::{Facts, is_absent};
use super::shortcut::Shortcut;
use super::table::{Table, Tally};
use super::{Joint, impossible};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;
use crate::odds::BestPlay;
use crate::plan::{Plan, Slot};
use crate::play::{Cell, Ending, Fault, Frame, Machine, SeededDice, Setup, Unwatched};

const BATCH: u64 = 1 << 14;
/// Rolls of up to this many steps can be made any number of times.
const SHORT_ROLL: u64 = 2_000;

/// Rolls batches until there are none left. Any number of threads may run it at once.
pub type Worker<'w> = &'w (dyn Fn() + Sync);

#[derive(Clone, Copy)]
pub struct Sampling<'a> {
    pub times: u64,
    pub seed: u64,
    /// Runs a worker on at least one thread, and waits for them all. It is told how many threads
    /// could have work.
    pub run_workers: &'a dyn Fn(u64, Worker),
    /// Is told of each batch of rolls as it is finished.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

impl Sampling<'_> {
    pub fn on_one_thread(times: u64, seed: u64) -> Self {
        Self {
            times,
            seed,
            run_workers: &|_, worker| worker(),
            progress: &|_| {},
        }
    }
}

pub fn sample(
    plan: &Plan,
    setup: &Setup,
    asked: &[Slot],
    sampling: Sampling,
) -> Result<Joint, Diagnostic> {
    let reaches_dice = setup.open(plan, &mut Frame::new(plan))? == Ending::Finished;
    let first_step = if reaches_dice && !plan.decides {
        plan.first_roll
    } else {
        0
    };

    let batches = Batches::new(sampling);
    let shares = Mutex::new(Vec::new());
    (sampling.run_workers)(batches.count, &|| {
        let share = match Roller::new(plan, setup, asked, first_step) {
            Ok(roller) => batches.deal_to(roller).map(|roller| roller.share),
            Err(mistake) => Err(Failure { batch: 0, mistake }),
        };
        shares
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(share);
    });

    // Of several mistakes, the earliest is the one that a single thread would have met.
    let mut shares = shares.into_inner().unwrap_or_else(PoisonError::into_inner);
    shares.sort_by_key(|share| {
        share
            .as_ref()
            .err()
            .map_or(u64::MAX, |failure| failure.batch)
    });
    let shares: Result<Vec<Share>, Failure> = shares.into_iter().collect();
    let joint = add_up(shares.map_err(|failure| failure.mistake)?, asked.len());

    if joint.table.len() > MOST_ROWS {
        return Err(too_many_values());
    }
    if joint.table.denominator.is_zero() {
        let mut none = impossible(plan, setup);
        none.0.message = format!(
            "None of the {} rolls came to {}.",
            sampling.times,
            setup.describe_facts(plan)
        );
        return Err(none);
    }
    Ok(joint)
}

fn add_up(shares: Vec<Share>, width: usize) -> Joint {
    let mut all = Tally::new(width, UBig::ONE);
    let mut refused = UBig::ZERO;
    let mut reasons = Vec::new();
    for share in shares {
        for ((row, _), &count) in share.rows.so_far().rows().zip(&share.counts[FIRST_ROW..]) {
            *all.weight_of(row) += count;
        }
        refused += share.counts[REFUSED];
        reasons.extend(share.reason);
    }

    let mut table: Table = all.finish();
    table.denominator = table.weights.iter().sum::<UBig>() + &refused;
    Joint {
        table: Rc::new(table),
        refused,
        reason: reasons.into_iter().min().map(|(_, reason)| reason),
        unresolved: UBig::ZERO,
    }
}

struct Failure {
    batch: u64,
    mistake: Diagnostic,
}

/// The batches of a sample, which the threads take in turn.
struct Batches<'a> {
    times: u64,
    seed: u64,
    count: u64,
    next: AtomicU64,
    /// The steps that each may take.
    most_work: u64,
    progress: &'a (dyn Fn(u64) + Sync),
}

impl<'a> Batches<'a> {
    fn new(sampling: Sampling<'a>) -> Self {
        let count = sampling.times.div_ceil(BATCH);
        let share_of_work = (limits::SAMPLING_WORK / count).min(limits::ODDS_WORK);
        Self {
            times: sampling.times,
            seed: sampling.seed,
            count,
            next: AtomicU64::new(0),
            most_work: share_of_work.max(SHORT_ROLL * BATCH),
            progress: sampling.progress,
        }
    }

    fn deal_to<'r>(&self, mut roller: Roller<'r>) -> Result<Roller<'r>, Failure> {
        loop {
            let batch = self.next.fetch_add(1, Ordering::Relaxed);
            if batch >= self.count {
                return Ok(roller);
            }

            let times = BATCH.min(self.times - batch * BATCH);
            if let Err(mistake) = roller.batch(self.seed, batch, times, self.most_work) {
                // No thread starts another.
                self.next.store(self.count, Ordering::Relaxed);
                return Err(Failure { batch, mistake });
            }
            (self.progress)(times);
        }
    }
}

/// The numbers of a roll's results. Each from `FIRST_ROW` on is a row of values.
const AGAINST_THE_FACTS: usize = 0;
const REFUSED: usize = 1;
const FIRST_ROW: usize = 2;
const MOST_ROWS: usize = 1_000_000;

/// What one thread's rolls came to.
struct Share {
    rows: Tally,
    counts: Vec<u64>,
    /// With the number of its batch, so that the earliest can be chosen.
    reason: Option<(u64, String)>,
}

/// Makes one thread's rolls.
struct Roller<'a> {
    plan: &'a Plan,
    setup: &'a Setup<'a>,
    asked: &'a [Slot],
    facts: Facts<'a>,
    /// The steps before this one are the same on every roll.
    first_step: usize,
    machine: Machine<Shortcut, Unwatched, BestPlay<'a>>,
    frame: Frame,
    row: Vec<Cell>,
    share: Share,
    /// The steps of the present batch, from its first long roll on. `None` until there is one.
    work: Option<u64>,
}

impl<'a> Roller<'a> {
    fn new(
        plan: &'a Plan,
        setup: &'a Setup,
        asked: &'a [Slot],
        first_step: usize,
    ) -> Result<Self, Diagnostic> {
        let player = BestPlay::new(plan, setup.players, limits::SAMPLING_WORK);
        let machine = Machine::with_player(Shortcut::new(SeededDice::new(0)), Unwatched, player);
        let mut frame = Frame::new(plan);
        setup.open(plan, &mut frame)?;
        Ok(Self {
            plan,
            setup,
            asked,
            facts: Facts::new(plan, setup),
            work: None,
            first_step,
            machine,
            frame,
            row: Vec::new(),
            share: Share {
                rows: Tally::new(asked.len(), UBig::ONE),
                counts: vec![0; FIRST_ROW],
                reason: None,
            },
        })
    }

    fn batch(
        &mut self,
        seed: u64,
        batch: u64,
        times: u64,
        most_work: u64,
    ) -> Result<(), Diagnostic> {
        self.machine.dice.dice = SeededDice::stream(seed, batch);
        if self.work.take().is_some() {
            self.machine.dice.forget();
        }

        self.machine.dice.unlearnt = 0;
        for _ in 0..times {
            let result = match self.machine.dice.roll() {
                Some(known) => known,
                None => self.new_roll(batch, most_work)?,
            };
            self.share.counts[result] += 1;
        }

        // Facts may need a roll's dice again, and the work of long rolls is counted on the shortcut.
        let is_no_help = self.machine.dice.unlearnt > times / 2;
        self.machine.dice.is_off |=
            is_no_help && self.work.is_none() && self.facts.slots.is_empty();

        if self.share.rows.len() > MOST_ROWS {
            return Err(too_many_values());
        }
        Ok(())
    }

    /// Has the machine make a roll that has not come up before, and gives its result's number.
    #[inline(never)]
    fn new_roll(&mut self, batch: u64, most_work: u64) -> Result<usize, Diagnostic> {
        if self.work > Some(most_work) {
            return Err(too_much_work());
        }
        let mut work = self.plan.cost as u64;
        let result = self.roll(batch, &mut work)?;
        self.share
            .counts
            .resize(FIRST_ROW + self.share.rows.len(), 0);

        // Short rolls alone cannot reach the limit. From a long one on, the shortcut starts afresh,
        // so that the work counted does not depend on which batches this thread has had.
        if let Some(so_far) = &mut self.work {
            *so_far += work;
        } else if work > most_work / BATCH {
            self.work = Some(work);
            self.machine.dice.forget();
        }
        self.machine.dice.learn(result);
        Ok(result)
    }

    /// Adds its steps to `work`.
    fn roll(&mut self, batch: u64, work: &mut u64) -> Result<usize, Diagnostic> {
        let plan = self.plan;
        // What an earlier roll left in the frame would make equal situations look different.
        if plan.decides {
            self.setup.fill(plan, &mut self.frame);
            self.machine.player.start_roll();
        }
        let steps = self.first_step..plan.steps.len();
        let ending = self
            .machine
            .run_steps(plan, steps, &mut self.frame, self.setup.players);
        *work += self.machine.work();

        let ending = match ending {
            Ok(ending) => ending,
            Err(mistake) => {
                self.machine.dice.rewind();
                if self
                    .facts
                    .rule_out(plan, &mut self.machine, &mut self.frame, work)
                {
                    return Ok(AGAINST_THE_FACTS);
                }
                return Err(mistake);
            }
        };

        let counts = self.facts.allow(plan, &ending, &self.frame);
        if !counts.map_err(|fault| fault.report(plan))? {
            return Ok(AGAINST_THE_FACTS);
        }
        if let Ending::Refused { reason, .. } = ending {
            self.share.reason.get_or_insert((batch, reason));
            return Ok(REFUSED);
        }
        self.read_row(&ending)?;
        Ok(FIRST_ROW + self.share.rows.number_of(&self.row))
    }

    /// A value may be absent, but any other fault in a finished roll is a mistake.
    fn read_row(&mut self, ending: &Ending) -> Result<(), Diagnostic> {
        self.row.clear();
        for slot in self.asked {
            let cell = self.frame.cells[slot.index()];
            if let Err(fault) = cell
                && *ending == Ending::Finished
                && !is_absent(fault)
            {
                return Err(fault.report(self.plan));
            }
            self.row.push(cell.map_err(|_| Fault::UNSET));
        }
        Ok(())
    }
}

fn too_much_work() -> Diagnostic {
    Diagnostic::error(
        Code::Limit,
        "So many of these long rolls are more work than the limit allows.",
    )
    .help("Make fewer of them, as in `--times 1000`.")
}

fn too_many_values() -> Diagnostic {
    Diagnostic::error(
        Code::Limit,
        "These rolls come to too many different values to list.",
    )
    .help("Round the value, or roll fewer times.")
}
