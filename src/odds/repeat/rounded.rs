//! The rest of a heavy loop, with each chance rounded down to a machine word or two. What is rounded
//! off counts as unresolved, like the passes that are never followed.
//!
//! Short weights need no common denominator, so the states need not move in step. Each hands on all
//! the chance that has reached it, the nearest to the start first. If the tracks only move one way,
//! that visits each state once. If not, it goes round again until too little is left.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::Progress;
use crate::base::diagnostic::Diagnostic;
use crate::base::number::Number;
use crate::odds::budget::Worked;
use crate::odds::cost::{self, Bytes, words};
use crate::odds::engine::{Context, Engine};
use crate::odds::table::{Table, Tally};
use crate::play::Cell;

/// The chance of a state, in units of 2 to the minus `MASS_BITS`.
type Mass = u128;
const MASS_BITS: usize = 100;
/// The same for the chance of a move, which is at most 1.
const SHARE_BITS: usize = 63;
/// A smaller chance than this cannot be followed in these units.
const LEAST_NEGLIGIBLE: f64 = 1e-24;
const MOST_COLUMNS: usize = 10;

/// The whole numbers of a row side by side, so that a move is one addition.
type Key = i128;

pub struct Rest {
    pub table: Table,
    /// Whether exact weights would leave nothing unresolved.
    pub is_sure_to_end: bool,
}

struct State {
    /// With the count of passes last, if there is a most.
    values: Vec<i64>,
    /// Its passes, and how far its tracks are from their start.
    distance: (i64, u64),
    stops: bool,
    moves: Option<Rc<Moves>>,
}

/// The table of a pass.
struct Moves {
    rows: Vec<(Key, u64)>,
    /// Its address is a key, which must not be used again.
    _table: Rc<Table>,
}

/// Why a loop cannot be followed in this way.
enum Halt {
    /// It meets a fraction, a fault or a very large number, or it may never end.
    Unfit,
    Refused(Diagnostic),
}

impl From<Diagnostic> for Halt {
    fn from(refusal: Diagnostic) -> Self {
        Self::Refused(refusal)
    }
}

struct Walk<'w, 'c> {
    engine: &'w mut Engine,
    context: &'w mut Context<'c>,
    progress: &'w Progress<'w>,
    origin: Vec<i64>,
    /// The bits of a key that each column has.
    column_bits: u32,
    states: Vec<State>,
    masses: Vec<Mass>,
    /// A row that is past a track's `min` or `max` has the number of the state that it stops at.
    numbers: FxHashMap<Key, u32>,
    moves: FxHashMap<*const Table, Rc<Moves>>,
    bytes: Bytes,
    /// The states with chance to hand on, in this round and in the next.
    queue: BinaryHeap<Reverse<((i64, u64), u32)>>,
    waiting: Vec<u32>,
    targets: Vec<u32>,
    stays_put: bool,
}

impl Engine {
    /// `None` if the loop is not fit for it.
    pub(super) fn rounded(
        &mut self,
        progress: &Progress,
        context: &mut Context,
    ) -> Worked<Option<Rest>> {
        let columns = progress.going.width + usize::from(progress.most_passes.is_some());
        let origin = whole_numbers(&progress.repeating.first_row(&context.frame.cells));
        let is_fit =
            (1..=MOST_COLUMNS).contains(&columns) && self.budget.negligible >= LEAST_NEGLIGIBLE;
        let (true, Ok(origin)) = (is_fit, origin) else {
            return Ok(None);
        };

        let walk = Walk {
            engine: self,
            context,
            progress,
            origin,
            column_bits: ((Key::BITS - 1) / columns as u32).min(i64::BITS - 1),
            states: Vec::new(),
            masses: Vec::new(),
            numbers: FxHashMap::default(),
            moves: FxHashMap::default(),
            bytes: 0,
            queue: BinaryHeap::new(),
            waiting: Vec::new(),
            targets: Vec::new(),
            stays_put: false,
        };
        match walk.run() {
            Ok(rest) => Ok(Some(rest)),
            Err(Halt::Unfit) => Ok(None),
            Err(Halt::Refused(refusal)) => Err(refusal),
        }
    }
}

fn whole_numbers(row: &[Cell]) -> Result<Vec<i64>, Halt> {
    let numbers: Option<_> = row.iter().map(|cell| cell.ok()?.as_whole()).collect();
    numbers.ok_or(Halt::Unfit)
}

/// A weight over `denominator`, rounded down to so many bits after the point.
fn in_units(weight: &UBig, denominator: &UBig, bits: usize) -> Result<Mass, Halt> {
    Mass::try_from((weight << bits) / denominator).map_err(|_| Halt::Unfit)
}

/// Rounded down. The mass is below 2 to the 127th.
#[inline]
fn share_of(mass: Mass, share: u64) -> Mass {
    let (high, low) = (mass >> u64::BITS, mass & Mass::from(u64::MAX));
    let share = Mass::from(share);
    ((high * share) << (u64::BITS as usize - SHARE_BITS)) + ((low * share) >> SHARE_BITS)
}

impl Walk<'_, '_> {
    fn run(mut self) -> Result<Rest, Halt> {
        self.start()?;
        let negligible = (self.engine.budget.negligible * 2_f64.powi(MASS_BITS as i32)) as Mass;

        let mut idle_rounds = 0;
        while self.mass_of(self.waiting.iter().copied()) >= negligible {
            let before = (self.states.len(), self.stopped_mass());
            self.round(negligible)?;

            let is_idle = before == (self.states.len(), self.stopped_mass());
            idle_rounds = if is_idle { idle_rounds + 1 } else { 0 };
            if idle_rounds > self.states.len() {
                return Err(Halt::Unfit);
            }
        }

        let width = self.progress.stopped.so_far().width;
        let mut table = Tally::new(width, UBig::ONE << MASS_BITS);
        for (state, &mass) in self.states.iter().zip(&self.masses) {
            if state.stops && mass > 0 {
                *table.weight_of(&self.progress.repeating.result(&self.row(&state.values))) += mass;
            }
        }
        let is_finished = self.waiting.is_empty() && !self.stays_put;
        Ok(Rest {
            table: table.finish(),
            is_sure_to_end: is_finished || self.progress.most_passes.is_some(),
        })
    }

    fn start(&mut self) -> Result<(), Halt> {
        let going = &self.progress.going;
        let size = words(&going.denominator);
        self.engine
            .budget
            .spend(cost::pass_loop(going.len() as u64, size, 2))?;
        for (row, weight) in going.rows() {
            let mut values = whole_numbers(row)?;
            values.extend(
                self.progress
                    .most_passes
                    .map(|_| self.progress.passes as i64),
            );
            let number = self.state(values)?;

            let mass = in_units(weight, &going.denominator, MASS_BITS)?;
            self.masses[number as usize] = mass;
            if mass > 0 && !self.states[number as usize].stops {
                self.waiting.push(number);
            }
        }
        Ok(())
    }

    fn mass_of(&self, states: impl Iterator<Item = u32>) -> Mass {
        states.map(|number| self.masses[number as usize]).sum()
    }

    fn stopped_mass(&self) -> Mass {
        let states = (0..).zip(&self.states);
        self.mass_of(
            states
                .filter(|(_, state)| state.stops)
                .map(|(number, _)| number),
        )
    }

    /// Goes once through the states, outwards from the start.
    fn round(&mut self, negligible: Mass) -> Result<(), Halt> {
        self.engine
            .budget
            .spend(cost::compare(self.states.len(), 1))?;
        for number in self.waiting.drain(..) {
            self.queue
                .push(Reverse((self.states[number as usize].distance, number)));
        }

        while let Some(Reverse((_, number))) = self.queue.pop() {
            // Those that are left out come to less than is negligible, even all together.
            if self.masses[number as usize] < negligible / self.states.len() as Mass {
                self.waiting.push(number);
            } else {
                self.hand_on(number)?;
            }
        }
        Ok(())
    }

    fn hand_on(&mut self, number: u32) -> Result<(), Halt> {
        let moves = self.moves_of(number)?;
        self.engine.budget.spend(cost::hand_on(moves.rows.len()))?;

        let base = self.base(number)?;
        let mut staying = 0;
        self.targets.clear();
        for &(change, share) in &moves.rows {
            let target = match self.numbers.get(&(base + change)) {
                Some(&target) => target,
                None => self.reach(base + change)?,
            };
            staying += if target == number { share } else { 0 };
            self.targets.push(target);
        }

        // A pass that changes nothing is made again, until one does.
        let mut mass = std::mem::take(&mut self.masses[number as usize]);
        if staying > 0 {
            self.stays_put = true;
            let leaving = Some((1 << SHARE_BITS) - staying).filter(|&share| share > 0);
            mass = in_units(
                &mass.into(),
                &leaving.ok_or(Halt::Unfit)?.into(),
                SHARE_BITS,
            )?;
            if mass.leading_zeros() == 0 {
                return Err(Halt::Unfit);
            }
        }

        let distance = self.states[number as usize].distance;
        for (&target, &(_, share)) in self.targets.iter().zip(&moves.rows) {
            let more = if target == number {
                0
            } else {
                share_of(mass, share)
            };
            let so_far = &mut self.masses[target as usize];
            if *so_far == 0 && more > 0 {
                match &self.states[target as usize] {
                    state if state.stops => {}
                    state if state.distance > distance => {
                        self.queue.push(Reverse((state.distance, target)))
                    }
                    _ => self.waiting.push(target),
                }
            }
            *so_far += more;
        }
        Ok(())
    }

    /// The key that a state's moves are added to: the columns that a pass adds to, and no others.
    fn base(&self, number: u32) -> Result<Key, Halt> {
        let tracks = &self.progress.repeating.tracks;
        let values = self.states[number as usize].values.iter().enumerate();
        self.key(values.map(|(column, &value)| match tracks.get(column) {
            _ if column == self.progress.going.width => value + 1,
            Some(track) if track.stride.is_some() => value,
            _ => 0,
        }))
    }

    /// Each number keeps to a quarter of its column, so that two keys can be added.
    fn key(&self, values: impl Iterator<Item = i64>) -> Result<Key, Halt> {
        let mut key = 0;
        for (column, value) in (0..).zip(values) {
            if value.unsigned_abs() >= 1 << (self.column_bits - 2) {
                return Err(Halt::Unfit);
            }
            key += Key::from(value) << (column * self.column_bits);
        }
        Ok(key)
    }

    /// The state of a key that is new.
    #[cold]
    fn reach(&mut self, key: Key) -> Result<u32, Halt> {
        let columns = self.states[0].values.len();
        let mut values = Vec::with_capacity(columns);
        let mut rest = key;
        for column in 0..columns {
            let spare_bits = Key::BITS - self.column_bits;
            let value = (rest << spare_bits) >> spare_bits;
            rest = (rest - value) >> self.column_bits;

            let mut cell = Ok(Number::whole(value as i64));
            let track = self.progress.repeating.tracks.get(column);
            if let Some(stride) = track.and_then(|track| track.stride.as_ref()) {
                cell = stride.stopped(cell, &self.context.frame.cells);
            }
            values.push(cell.ok().and_then(Number::as_whole).ok_or(Halt::Unfit)?);
        }

        let number = self.state(values)?;
        self.numbers.insert(key, number);
        self.bytes += cost::ALIAS;
        self.engine.budget.hold(self.bytes)?;
        Ok(number)
    }

    fn state(&mut self, values: Vec<i64>) -> Result<u32, Halt> {
        let key = self.key(values.iter().copied())?;
        if let Some(&number) = self.numbers.get(&key) {
            return Ok(number);
        }

        let passes = values.get(self.progress.going.width).copied().unwrap_or(0);
        let row = self.row(&values);
        let stops = self.progress.most_passes == Some(passes as usize)
            || (self
                .engine
                .stops(&row, self.progress.repeating, self.context)?)
            .map_err(|_| Halt::Unfit)?;
        let offsets = values
            .iter()
            .zip(&self.origin)
            .map(|(value, start)| value.abs_diff(*start));

        self.bytes += cost::key_bytes(values.len());
        self.engine.budget.spend(cost::test_loop(1, values.len()))?;
        self.numbers.insert(key, self.states.len() as u32);
        self.masses.push(0);
        self.states.push(State {
            distance: (passes, offsets.fold(0, u64::saturating_add)),
            values,
            stops,
            moves: None,
        });
        Ok(self.states.len() as u32 - 1)
    }

    fn row(&self, values: &[i64]) -> Vec<Cell> {
        let values = values[..self.progress.going.width].iter();
        values.map(|&value| Ok(Number::whole(value))).collect()
    }

    fn moves_of(&mut self, number: u32) -> Result<Rc<Moves>, Halt> {
        let state = &self.states[number as usize];
        if let Some(moves) = &state.moves {
            return Ok(moves.clone());
        }
        let repeating = self.progress.repeating;
        repeating.load(&self.row(&state.values), self.context);
        let table = self.engine.run(&repeating.pass, self.context)?;

        let moves = match self.moves.get(&Rc::as_ptr(&table)) {
            Some(moves) => moves.clone(),
            None => self.shorten(table)?,
        };
        self.states[number as usize].moves = Some(moves.clone());
        Ok(moves)
    }

    fn shorten(&mut self, table: Rc<Table>) -> Result<Rc<Moves>, Halt> {
        self.bytes += table.bytes() + cost::rows_bytes(table.len(), 0, 1);
        self.engine.budget.hold(self.bytes)?;
        self.engine
            .budget
            .spend(cost::falls(table.len(), words(&table.denominator)))?;

        let mut rows = Vec::with_capacity(table.len());
        for (row, weight) in table.rows() {
            let change = self.key(whole_numbers(row)?.into_iter())?;
            rows.push((
                change,
                in_units(weight, &table.denominator, SHARE_BITS)? as u64,
            ));
        }
        let address = Rc::as_ptr(&table);
        let moves = Rc::new(Moves {
            rows,
            _table: table,
        });
        self.moves.insert(address, moves.clone());
        Ok(moves)
    }
}
