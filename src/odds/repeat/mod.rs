//! The odds of a `repeat`: a table of track values, moved on one pass at a time.

mod rounded;
pub mod stride;

use std::rc::Rc;

use dashu_base::BitTest;
use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::budget::{Resource, Worked};
use super::chance::ratio;
use super::cost::{self, Bytes, Steps, words};
use super::engine::{Context, Engine};
use super::program::Repeating;
use super::table::{Table, Tally, common_denominator};
use super::task::NOT_REFUSED;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::play::{self, Cell, Fault};

/// The most stopped rows that are widened on each pass, for each row that moves.
const ROWS_WIDENED: usize = 64;
/// With weights longer than this, or once the budget's patience has run out, a loop is *heavy*.
const MOST_BITS: usize = 1_024;
/// A heavy loop that is sure to end is still followed exactly, for this many times as long.
const PATIENCE_IF_IT_ENDS: u64 = 30;

/// What follows from one set of track values.
#[derive(Clone)]
enum Next {
    Stop,
    Pass(Rc<Table>),
}

/// The states that a loop has been in.
#[derive(Default)]
struct Known {
    next: FxHashMap<Vec<Cell>, Next>,
    /// The size of the tables of their passes.
    bytes: Bytes,
}

/// A row that makes another pass, with the table of that pass.
struct Moving<'t> {
    row: &'t [Cell],
    weight: &'t UBig,
    pass: Rc<Table>,
}

/// A loop after some passes.
struct Progress<'r> {
    repeating: &'r Repeating<'r>,
    most_passes: Option<usize>,
    passes: usize,
    going: Table,
    /// Over the denominator of `going`, which is a multiple of each in `earlier`.
    stopped: Tally,
    earlier: Vec<Table>,
    known: Known,
    idle_passes: usize,
    /// How many rows the table of the last pass had, on average.
    rows_per_state: u64,
}

enum Pass {
    Made,
    Over,
    Endless,
}

impl Engine {
    pub fn repeat(&mut self, repeating: &Repeating, context: &mut Context) -> Worked<Table> {
        let repeat = repeating.repeat;
        let width = repeating.kept.len() + usize::from(repeating.can_refuse);
        let counted = repeat
            .passes
            .as_ref()
            .map(|passes| play::count(passes, &context.frame.cells, repeat.site));
        let most_passes = match counted.transpose() {
            Ok(passes) => passes,
            Err(fault) => return Ok(Table::certain(vec![Err(fault); width])),
        };

        let mut progress = Progress {
            repeating,
            most_passes,
            passes: 0,
            going: Table::certain(repeating.first_row(&context.frame.cells)),
            stopped: Tally::new(width, UBig::ONE),
            earlier: Vec::new(),
            known: Known::default(),
            idle_passes: 0,
            rows_per_state: 1,
        };
        let patience = self.budget.patience;
        if let Some(table) = self.exactly(&mut progress, patience, MOST_BITS, context)? {
            return Ok(table);
        }

        let (mut most_steps, mut rounded_table) = (Steps::MAX, None);
        if let Some(rest) = self.rounded(&progress, context)? {
            let table = self.all_stopped(&progress, Some(&rest.table))?;
            if !rest.is_sure_to_end {
                return Ok(table);
            }
            most_steps = patience
                .saturating_mul(PATIENCE_IF_IT_ENDS)
                .min(self.budget.left() / 2);
            rounded_table = Some(table);
        }
        let exact = self.exactly(&mut progress, most_steps, usize::MAX, context)?;
        exact
            .or(rounded_table)
            .ok_or_else(|| self.budget.refusal(Resource::Work, u64::MAX))
    }

    /// Makes passes to the end, or gives `None` before one that would be over these limits.
    fn exactly(
        &mut self,
        progress: &mut Progress,
        most_steps: Steps,
        most_bits: usize,
        context: &mut Context,
    ) -> Worked<Option<Table>> {
        let deadline = self.budget.spent().saturating_add(most_steps);
        loop {
            let going = &progress.going;
            let rows = going.len() as u64 * progress.rows_per_state;
            let steps = cost::pass_loop(rows, words(&going.denominator), 1);
            if self.budget.spent().saturating_add(steps) > deadline
                || going.denominator.bit_len() > most_bits
            {
                return Ok(None);
            }

            match self.pass(progress, context)? {
                Pass::Made => {}
                Pass::Over => return self.all_stopped(progress, None).map(Some),
                Pass::Endless => {
                    let fault = self.failed(endless(progress.repeating, context));
                    let width = progress.stopped.so_far().width;
                    return Ok(Some(Table::certain(vec![Err(fault); width])));
                }
            }
        }
    }

    /// Sets apart the rows that stop, and moves the others on.
    fn pass(&mut self, progress: &mut Progress, context: &mut Context) -> Worked<Pass> {
        let Progress {
            repeating,
            going,
            stopped,
            known,
            ..
        } = progress;
        self.budget
            .spend(cost::test_loop(going.len(), going.width))?;

        let known_before = known.next.len();
        let mut moving = Vec::new();
        for (row, weight) in going.rows() {
            let next = if progress.most_passes == Some(progress.passes) {
                Next::Stop
            } else {
                self.next_of(row, repeating, known, context)?
            };
            match next {
                Next::Stop => *stopped.weight_of(&repeating.result(row)) += weight,
                Next::Pass(pass) => moving.push(Moving { row, weight, pass }),
            }
        }
        if moving.is_empty() {
            return Ok(Pass::Over);
        }

        if progress.most_passes.is_none() {
            let left = moving.iter().map(|row| row.weight).sum();
            if ratio(&left, &going.denominator) < self.budget.negligible {
                return Ok(Pass::Over);
            }

            // In an idle pass nothing stops and nothing is new. After as many as there are
            // states, nothing ever will be.
            let is_idle = moving.len() == going.len() && known.next.len() == known_before;
            progress.idle_passes = if is_idle { progress.idle_passes + 1 } else { 0 };
            if progress.idle_passes > known.next.len() {
                return Ok(Pass::Endless);
            }
        }

        // Each pass widens every row that has stopped, so a long list is set aside till the end.
        if stopped.len() > ROWS_WIDENED * moving.len() {
            let fresh = Tally::new(stopped.so_far().width, going.denominator.clone());
            progress
                .earlier
                .push(std::mem::replace(stopped, fresh).finish());
            self.budget
                .hold(progress.earlier.iter().map(Table::bytes).sum())?;
        }

        let rows: u64 = moving.iter().map(|row| row.pass.len() as u64).sum();
        progress.rows_per_state = rows / moving.len() as u64;
        progress.passes += 1;
        *going = self.moved(going, &moving, stopped, repeating, &context.frame.cells)?;
        Ok(Pass::Made)
    }

    /// All the rows that have stopped, with those of `rest`, as one table.
    fn all_stopped(&mut self, progress: &Progress, rest: Option<&Table>) -> Worked<Table> {
        let last = progress.stopped.so_far();
        if progress.earlier.is_empty() && rest.is_none() {
            return Ok(last.clone());
        }

        let tables = progress.earlier.iter().chain([last]).chain(rest);
        let denominator = common_denominator(
            [last]
                .into_iter()
                .chain(rest)
                .map(|table| &table.denominator),
        );
        let size = words(&denominator);
        let mut all = Tally::new(last.width, denominator.clone());
        for table in tables {
            let scale = &denominator / &table.denominator;
            self.budget.spend(cost::products(
                table.len(),
                words(&table.denominator),
                words(&scale),
            ))?;
            for (row, weight) in table.rows() {
                *all.weight_of(row) += weight * &scale;
            }
            self.budget
                .hold(cost::rows_bytes(all.len(), last.width, size))?;
        }
        Ok(all.finish())
    }

    /// Where the moving rows are after one more pass. `stopped` is put over the same denominator.
    fn moved(
        &mut self,
        going: &Table,
        moving: &[Moving],
        stopped: &mut Tally,
        repeating: &Repeating,
        cells: &[Cell],
    ) -> Worked<Table> {
        let common = common_denominator(moving.iter().map(|row| &row.pass.denominator));
        let denominator = &going.denominator * &common;
        let size = words(&denominator);
        let rows: u64 = moving.iter().map(|row| row.pass.len() as u64).sum();
        self.budget.spend(cost::pass_loop(
            rows + stopped.len() as u64,
            size,
            words(&common),
        ))?;

        stopped.widen(&denominator);
        let mut moved = Tally::new(going.width, denominator);
        let mut next = Vec::new();
        for Moving { row, weight, pass } in moving {
            let weight = *weight * (&common / &pass.denominator);
            for (change, own) in pass.rows() {
                change.clone_into(&mut next);
                for ((track, &from), cell) in repeating.tracks.iter().zip(*row).zip(&mut next) {
                    if let Some(stride) = &track.stride {
                        *cell = stride.moved(from, *cell, cells, repeating.repeat.site);
                    }
                }
                *moved.weight_of(&next) += &weight * own;
            }
            self.budget.hold(cost::rows_bytes(
                moved.len() + stopped.len(),
                going.width,
                size,
            ))?;
        }
        Ok(moved.finish())
    }

    fn next_of(
        &mut self,
        row: &[Cell],
        repeating: &Repeating,
        known: &mut Known,
        context: &mut Context,
    ) -> Worked<Next> {
        if let Some(next) = known.next.get(row) {
            return Ok(next.clone());
        }
        self.budget
            .hold(known.bytes + cost::loop_bytes(known.next.len(), row.len()))?;

        let next = match self.stops(row, repeating, context)? {
            Ok(true) => Next::Stop,
            Ok(false) => Next::Pass(self.run(&repeating.pass, context)?),
            Err(fault) => Next::Pass(Rc::new(Table::certain(vec![Err(fault); row.len()]))),
        };
        // A table of its own is held only here and in the engine's memory.
        if let Next::Pass(pass) = &next
            && Rc::strong_count(pass) <= 2
        {
            known.bytes += pass.bytes();
        }
        known.next.insert(row.to_vec(), next.clone());
        Ok(next)
    }

    /// Whether the loop ends with this row, which is left in the frame.
    fn stops(
        &mut self,
        row: &[Cell],
        repeating: &Repeating,
        context: &mut Context,
    ) -> Worked<Result<bool, Fault>> {
        repeating.load(row, context);
        let is_refused = repeating
            .refusal_in(row)
            .is_some_and(|reason| reason != Ok(NOT_REFUSED));
        if is_refused || row.iter().any(Result::is_err) {
            return Ok(Ok(true));
        }

        Ok(match &repeating.until {
            Some(until) => self.run(until, context)?.cells[0].map(|holds| holds.is_yes()),
            None => Ok(false),
        })
    }
}

/// A row of a loop has a cell for each track, and then the reason if it can be refused.
impl Repeating<'_> {
    fn first_row(&self, cells: &[Cell]) -> Vec<Cell> {
        let mut row: Vec<Cell> = self
            .tracks
            .iter()
            .map(|track| cells[track.start.index()])
            .collect();
        if self.can_refuse {
            row.push(Ok(NOT_REFUSED));
        }
        row
    }

    fn load(&self, row: &[Cell], context: &mut Context) {
        for (track, cell) in self.tracks.iter().zip(row) {
            context.frame.cells[track.current.index()] = *cell;
        }
    }

    fn refusal_in(&self, row: &[Cell]) -> Option<Cell> {
        row.get(self.tracks.len()).copied()
    }

    /// What is read after the loop. A fault in any track stopped it, and so spoils them all.
    fn result(&self, row: &[Cell]) -> Vec<Cell> {
        let fault = row.iter().find_map(|cell| cell.err());
        let kept = self.kept.iter().map(|&at| fault.map_or(row[at], Err));
        kept.chain(self.refusal_in(row)).collect()
    }
}

fn endless(repeating: &Repeating, context: &Context) -> Diagnostic {
    Diagnostic::error(Code::EndlessRoll, "This `repeat` can go on for ever.")
        .at(context.plan.site(repeating.repeat.site), "endless")
        .help("Check that its `until` can always come true, or cap it with `up to 10 times`.")
}
