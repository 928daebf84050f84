//! The order that several independent values come in, found by going through all their values from
//! the worst to the best. That takes the sum of their tables, where joining them takes the product.

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::budget::{Budget, Worked};
use super::combine::{Input, write};
use super::cost::{self, words};
use super::table::{Table, Tally};
use crate::base::number::Number;
use crate::plan::Slot;
use crate::play::Cell;

pub const MOST_CONTESTANTS: usize = 10;

/// Gives each contestant a small number, which compares with the others as its value does.
pub struct Ranking {
    /// In ascending order.
    pub contestants: Vec<Slot>,
    pub ranks: Vec<Slot>,
    /// For the value of the best.
    pub best: Slot,
    pub is_lowest_best: bool,
    /// If so, all that are not the best have one rank.
    pub is_only_best: bool,
}

/// The contestants whose values have come so far.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Standings {
    /// From 1 for the worst. It is nought for one that is still to come.
    places: [u8; MOST_CONTESTANTS],
    /// For each, the number of what else its table's row holds.
    others: [u32; MOST_CONTESTANTS],
}

/// The place of those with the value that is being visited.
const NOW: u8 = u8::MAX;

/// One row of one contestant's table.
struct Entry<'t> {
    value: Number,
    contestant: usize,
    others: u32,
    weight: &'t UBig,
}

/// The other columns of a contestant's table that are still to be read, and their different rows.
struct Others {
    columns: Vec<Slot>,
    rows: Tally,
}

impl Ranking {
    /// Ranks the values that are in the cells.
    pub fn work_out(&self, cells: &mut [Cell]) {
        let values: Vec<Cell> = self
            .contestants
            .iter()
            .map(|slot| cells[slot.index()])
            .collect();
        let mut in_order: Vec<Number> = values.iter().flatten().copied().collect();
        in_order.sort_unstable();
        in_order.dedup();
        if self.is_lowest_best {
            in_order.reverse();
        }

        for (value, rank) in values.iter().zip(&self.ranks) {
            cells[rank.index()] = value.map(|value| {
                let worse = in_order.iter().take_while(|&&other| other != value).count();
                self.rank(self.place(worse as u8 + 1, worse + 1 == in_order.len()))
            });
        }
        let fault = values.iter().find(|value| value.is_err()).copied();
        cells[self.best.index()] = fault.unwrap_or_else(|| Ok(in_order[in_order.len() - 1]));
    }

    fn place(&self, in_order: u8, is_best: bool) -> u8 {
        if self.is_only_best {
            1 + u8::from(is_best)
        } else {
            in_order
        }
    }

    fn rank(&self, place: u8) -> Number {
        Number::whole(i64::from(place) * if self.is_lowest_best { -1 } else { 1 })
    }

    /// The table of `columns`. `None` unless each contestant has a table of its own, with no fault.
    pub fn table(
        &self,
        inputs: &[Input],
        columns: &[Slot],
        cells: &mut [Cell],
        budget: &mut Budget,
    ) -> Worked<Option<Table>> {
        let Some((entries, others)) = self.entries(inputs, columns) else {
            return Ok(None);
        };
        let denominator: UBig = inputs
            .iter()
            .map(|input| &input.table.denominator)
            .product();
        let size = words(&denominator);

        let mut tally = Tally::new(columns.len(), denominator);
        let mut open = vec![(Standings::default(), UBig::ONE)];
        let mut numbers: FxHashMap<Standings, usize> = FxHashMap::default();
        for equal in entries.chunk_by(|first, second| first.value == second.value) {
            for (standings, weight) in arrivals(&open, equal, budget)? {
                let (standings, is_complete) = self.placed(standings);
                if is_complete {
                    self.load(&standings, &others, equal[0].value, cells);
                    let row: Vec<Cell> = columns.iter().map(|slot| cells[slot.index()]).collect();
                    *tally.weight_of(&row) += weight;
                    continue;
                }

                let number = *numbers.entry(standings).or_insert(open.len());
                match open.get_mut(number) {
                    Some((_, total)) => *total += weight,
                    None => open.push((standings, weight)),
                }
            }
            budget.hold(
                cost::rows_bytes(tally.len(), columns.len(), size)
                    + cost::moves_bytes(2 * open.len(), size),
            )?;
        }
        Ok(Some(tally.finish()))
    }

    /// The rows of all the tables, from the worst value to the best.
    fn entries<'t>(
        &self,
        inputs: &[Input<'t>],
        kept: &[Slot],
    ) -> Option<(Vec<Entry<'t>>, Vec<Others>)> {
        if inputs.len() != self.contestants.len() {
            return None;
        }

        let mut entries = Vec::new();
        let mut all_others = Vec::new();
        for (contestant, slot) in self.contestants.iter().enumerate() {
            let input = inputs.iter().find(|input| input.columns.contains(slot))?;
            let own = input.columns.iter().position(|column| column == slot)?;
            let places: Vec<usize> = (0..input.columns.len())
                .filter(|&at| kept.contains(&input.columns[at]))
                .collect();

            let mut rows = Tally::new(places.len(), UBig::ONE);
            for (row, weight) in input.table.rows() {
                let others: Vec<Cell> = places.iter().map(|&at| row[at]).collect();
                entries.push(Entry {
                    value: row[own].ok()?,
                    contestant,
                    others: rows.number_of(&others) as u32,
                    weight,
                });
            }
            let columns = places.iter().map(|&at| input.columns[at]).collect();
            all_others.push(Others { columns, rows });
        }

        entries.sort_by_key(|entry| entry.value);
        if self.is_lowest_best {
            entries.reverse();
        }
        Some((entries, all_others))
    }

    /// Gives those that have just come their place, and says whether they were the last.
    fn placed(&self, mut standings: Standings) -> (Standings, bool) {
        let places = &mut standings.places[..self.contestants.len()];
        let is_complete = !places.contains(&0);
        let last = places
            .iter()
            .copied()
            .filter(|&place| place != NOW)
            .max()
            .unwrap_or(0);
        for place in places.iter_mut().filter(|place| **place == NOW) {
            *place = self.place(last + 1, is_complete);
        }
        (standings, is_complete)
    }

    fn load(&self, standings: &Standings, others: &[Others], best: Number, cells: &mut [Cell]) {
        cells[self.best.index()] = Ok(best);
        for (at, Others { columns, rows }) in others.iter().enumerate() {
            cells[self.ranks[at].index()] = Ok(self.rank(standings.places[at]));
            write(
                columns,
                rows.so_far().row(standings.others[at] as usize),
                cells,
            );
        }
    }
}

/// Every way in which one or more of the contestants that are still to come can have this value.
fn arrivals(
    open: &[(Standings, UBig)],
    equal: &[Entry],
    budget: &mut Budget,
) -> Worked<Vec<(Standings, UBig)>> {
    let mut arrived: Vec<(Standings, UBig)> = Vec::new();
    for entries in equal.chunk_by(|first, second| first.contestant == second.contestant) {
        let contestant = entries[0].contestant;
        let size = words(entries[0].weight) * MOST_CONTESTANTS as u64 / 2;
        let ways = (open.len() + arrived.len()).saturating_mul(entries.len());
        budget.spend(cost::falls(ways, size) / 2)?;
        budget.hold(cost::moves_bytes(ways, size))?;

        let mut more = Vec::new();
        for (standings, weight) in open.iter().chain(&arrived) {
            for entry in entries.iter().filter(|_| standings.places[contestant] == 0) {
                let mut standings = *standings;
                standings.places[contestant] = NOW;
                standings.others[contestant] = entry.others;
                more.push((standings, weight * entry.weight));
            }
        }
        arrived.append(&mut more);
    }
    Ok(arrived)
}
