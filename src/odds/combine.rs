//! The engine's inner loop: a stage's work, done on every combination of its inputs' rows.

use dashu_int::UBig;

use super::budget::{Budget, Worked};
use super::cost::{self, Words, words};
use super::stages::{Stage, Work};
use super::table::{Table, Tally};
use crate::plan::Slot;
use crate::play::{Cell, eval};

/// A table, with the slot that each column stands for.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub columns: &'a [Slot],
    pub table: &'a Table,
}

/// Fills a stage's table, without ever holding all the combinations.
pub struct Filler<'f> {
    stage: &'f Stage<'f>,
    pub cells: &'f mut [Cell],
    row: Vec<Cell>,
    tally: Tally,
    budget: &'f Budget,
    size: Words,
}

impl<'f> Filler<'f> {
    pub fn new(
        stage: &'f Stage<'f>,
        cells: &'f mut [Cell],
        denominator: UBig,
        budget: &'f Budget,
    ) -> Self {
        Self {
            stage,
            cells,
            row: Vec::new(),
            size: words(&denominator),
            tally: Tally::new(stage.columns.len(), denominator),
            budget,
        }
    }

    /// `weight` is that of the rows that are already in the cells.
    pub fn combine(&mut self, inputs: &[Input], weight: &UBig) -> Worked<()> {
        let Some((input, rest)) = inputs.split_first() else {
            if let Some(total) = self.total() {
                *total += weight;
            }
            return Ok(());
        };

        for (row, own) in input.table.rows() {
            write(input.columns, row, self.cells);
            if !rest.is_empty() {
                self.combine(rest, &(weight * own))?;
            } else if let Some(total) = self.total() {
                if weight.is_one() {
                    *total += own;
                } else {
                    *total += weight * own;
                }
            }
        }
        self.budget.hold(cost::rows_bytes(
            self.tally.len(),
            self.stage.columns.len(),
            self.size,
        ))
    }

    /// The weight so far of the row that the present cells lead to, unless a guess was wrong.
    #[inline]
    fn total(&mut self) -> Option<&mut UBig> {
        let is_kept = work_out(self.stage, self.cells, &mut self.row);
        is_kept.then(|| self.tally.weight_of(&self.row))
    }

    pub fn finish(self) -> Table {
        self.tally.finish()
    }
}

/// Puts a row's values in their slots.
#[inline]
pub fn write(columns: &[Slot], row: &[Cell], cells: &mut [Cell]) {
    for (slot, cell) in columns.iter().zip(row) {
        cells[slot.index()] = *cell;
    }
}

/// Fills `row` with what the present cells lead to. False if a guess was wrong.
#[inline]
pub fn work_out(stage: &Stage, cells: &mut [Cell], row: &mut Vec<Cell>) -> bool {
    for work in &stage.work {
        match work {
            Work::Set(slot, expr) => cells[slot.index()] = eval(expr, cells),
            Work::Rank(ranking) => ranking.work_out(cells),
            Work::Confirm(guess, actual) if cells[guess.index()] != cells[actual.index()] => {
                return false;
            }
            _ => {}
        }
    }

    row.clear();
    row.extend(stage.columns.iter().map(|slot| cells[slot.index()]));
    true
}
