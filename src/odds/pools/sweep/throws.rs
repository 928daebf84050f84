//! The dice that a sweep has still to place, and the ways that they can fall at one step.

use std::rc::Rc;

use dashu_base::BitTest;
use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::forks::{Arrivals, Branch, Forks};
use crate::base::limits;
use crate::odds::budget::{Budget, Worked};
use crate::odds::cost::{self, Bytes, words};
use crate::odds::pools::mixture::{Lot, add_lot};

/// The number of a throw: some members, counted by the fork that each is at.
pub type ThrowId = usize;
/// The throw with no members.
pub const NOTHING: ThrowId = 0;

pub struct Throw {
    lots: Rc<[Lot]>,
    /// The weight of all the ways that it can fall.
    pub total: UBig,
    /// Whether one of them adds to the outputs on its own.
    pub may_add: bool,
}

/// What some members show at one step, and what is then left of them.
#[derive(Clone)]
pub struct Fall {
    pub arrivals: Arrivals,
    pub adds: i64,
    pub left: ThrowId,
    pub weight: UBig,
}

/// The falls that need not be followed.
#[derive(Clone, Copy)]
pub enum Ignored {
    None,
    /// Those with this many dice or more, which all settle the answers alike.
    From(Arrivals),
    /// Those that are lighter than their throw by this many bits.
    Lighter(usize),
}

pub struct Throws {
    forks: Forks,
    ignored: Ignored,
    throws: Vec<Throw>,
    numbers: FxHashMap<Rc<[Lot]>, ThrowId>,
    bytes: Bytes,
    step: usize,
    /// Of the present step.
    falls: FxHashMap<ThrowId, Rc<[Fall]>>,
    falls_bytes: Bytes,
    /// Room to put lots together in.
    lots: Vec<Lot>,
}

impl std::ops::Index<ThrowId> for Throws {
    type Output = Throw;

    fn index(&self, id: ThrowId) -> &Throw {
        &self.throws[id]
    }
}

impl Throws {
    pub fn new(forks: Forks, ignored: Ignored) -> Self {
        let mut throws = Self {
            forks,
            ignored,
            throws: Vec::new(),
            numbers: FxHashMap::default(),
            bytes: 0,
            step: 0,
            falls: FxHashMap::default(),
            falls_bytes: 0,
            lots: Vec::new(),
        };
        throws.of([]);
        throws
    }

    /// The throw of these lots, whose kinds are forks.
    pub fn of(&mut self, lots: impl IntoIterator<Item = Lot>) -> ThrowId {
        self.lots.clear();
        for lot in lots {
            add_lot(&mut self.lots, lot);
        }
        self.number_lots()
    }

    fn joined(&mut self, first: ThrowId, second: ThrowId) -> ThrowId {
        if first == NOTHING || second == NOTHING {
            return first.max(second);
        }
        self.lots.clear();
        self.lots.extend_from_slice(&self.throws[first].lots);
        for &lot in self.throws[second].lots.iter() {
            add_lot(&mut self.lots, lot);
        }
        self.number_lots()
    }

    fn number_lots(&mut self) -> ThrowId {
        if let Some(&id) = self.numbers.get(&self.lots[..]) {
            return id;
        }

        let lots: Rc<[Lot]> = self.lots[..].into();
        let totals = lots
            .iter()
            .map(|lot| self.forks[lot.kind].total.pow(lot.count));
        let throw = Throw {
            total: totals.product(),
            may_add: lots.iter().any(|lot| self.forks[lot.kind].may_add),
            lots: lots.clone(),
        };
        self.bytes += cost::cases_bytes(1, lots.len(), words(&throw.total));
        self.numbers.insert(lots, self.throws.len());
        self.throws.push(throw);
        self.throws.len() - 1
    }

    pub fn start_step(&mut self, step: usize) {
        self.step = step;
        self.falls.clear();
        self.falls_bytes = 0;
    }

    /// Every way that a throw can fall at the present step.
    pub fn all_falls(&mut self, id: ThrowId, budget: &mut Budget) -> Worked<Vec<Fall>> {
        let mut falls = self.falls(id, budget)?.to_vec();
        if let Ignored::From(arrivals) = self.ignored {
            let followed: UBig = falls.iter().map(|fall| self.whole_weight(fall)).sum();
            let weight = &self[id].total - followed;
            if !weight.is_zero() {
                falls.push(Fall {
                    arrivals,
                    adds: 0,
                    left: NOTHING,
                    weight,
                });
            }
        }
        Ok(falls)
    }

    /// With that of all the ways that the members who are left can fall.
    pub fn whole_weight(&self, fall: &Fall) -> UBig {
        &fall.weight * &self[fall.left].total
    }

    /// Takes some members off the throw, and puts their falls together with those of the others.
    fn falls(&mut self, id: ThrowId, budget: &mut Budget) -> Worked<Rc<[Fall]>> {
        if let Some(known) = self.falls.get(&id) {
            return Ok(known.clone());
        }
        let lots = self[id].lots.clone();
        let Some(at) = lots
            .iter()
            .position(|lot| self.forks[lot.kind].step == self.step)
        else {
            return Ok(Rc::new([Fall {
                arrivals: 0,
                adds: 0,
                left: id,
                weight: UBig::ONE,
            }]));
        };

        // A whole lot goes at once if each member has only two ways to go.
        let fork = self.forks[lots[at].kind].clone();
        let count = if fork.branches.len() == 2 {
            lots[at].count
        } else {
            1
        };
        let mut others = lots.to_vec();
        others[at].count -= count;
        let others = self.of(others);

        let mut falls = if others != NOTHING {
            let taken = self.of([Lot { count, ..lots[at] }]);
            let taken = self.falls(taken, budget)?;
            let others = limits::with_stack(|| self.falls(others, budget))?;
            self.together(&taken, &others, id, budget)?
        } else if let [first, second] = &fork.branches[..] {
            budget.spend(cost::falls(
                count.min(self.most_arrivals()) + 1,
                words(&self[id].total),
            ))?;
            self.either_way([first, second], count)
        } else {
            budget.spend(cost::falls(fork.branches.len(), words(&fork.total)))?;
            fork.branches
                .iter()
                .map(|branch| self.one_way(branch))
                .collect()
        };
        falls.retain(|fall| !self.is_ignored(fall, id));

        self.falls_bytes += cost::moves_bytes(falls.len(), words(&self[id].total));
        budget.hold(self.bytes + self.falls_bytes)?;
        let falls: Rc<[Fall]> = falls.into();
        self.falls.insert(id, falls.clone());
        Ok(falls)
    }

    fn most_arrivals(&self) -> usize {
        match self.ignored {
            Ignored::From(arrivals) => arrivals as usize,
            _ => usize::MAX,
        }
    }

    fn is_ignored(&self, fall: &Fall, of: ThrowId) -> bool {
        match self.ignored {
            Ignored::None => false,
            Ignored::From(arrivals) => fall.arrivals >= arrivals,
            Ignored::Lighter(bits) => {
                let own = fall.weight.bit_len() + self[fall.left].total.bit_len();
                own + bits < self[of].total.bit_len()
            }
        }
    }

    fn one_way(&mut self, branch: &Branch) -> Fall {
        Fall {
            arrivals: branch.arrivals,
            adds: branch.adds,
            left: self.of(left_of(branch, 1)),
            weight: branch.ahead.weight.clone(),
        }
    }

    /// A fall for each number of the members that take the first branch.
    fn either_way(&mut self, [first, second]: [&Branch; 2], count: usize) -> Vec<Fall> {
        let most = match first.arrivals {
            0 => count,
            _ => count.min(self.most_arrivals()),
        };

        let mut falls = Vec::with_capacity(most + 1);
        let mut weight = second.ahead.weight.pow(count);
        for firsts in 0..=most {
            let seconds = count - firsts;
            let next_weight =
                &weight * (&first.ahead.weight * seconds) / (&second.ahead.weight * (firsts + 1));
            falls.push(Fall {
                arrivals: first.arrivals * firsts as Arrivals
                    + second.arrivals * seconds as Arrivals,
                adds: first.adds * firsts as i64 + second.adds * seconds as i64,
                left: self.of(left_of(first, firsts)
                    .into_iter()
                    .chain(left_of(second, seconds))),
                weight: std::mem::replace(&mut weight, next_weight),
            });
        }
        falls
    }

    /// Each of the first falls with each of the second. Together they are the throw `whole`.
    fn together(
        &mut self,
        firsts: &[Fall],
        seconds: &[Fall],
        whole: ThrowId,
        budget: &mut Budget,
    ) -> Worked<Vec<Fall>> {
        let size = words(&self[whole].total);
        budget.spend(cost::falls(
            firsts.len().saturating_mul(seconds.len()),
            size,
        ))?;

        let mut falls: Vec<Fall> = Vec::new();
        let mut places = FxHashMap::default();
        for first in firsts {
            for second in seconds {
                let arrivals = first.arrivals + second.arrivals;
                if matches!(self.ignored, Ignored::From(enough) if arrivals >= enough) {
                    continue;
                }
                let adds = first.adds + second.adds;
                let left = self.joined(first.left, second.left);
                let weight = &first.weight * &second.weight;

                let place = *places.entry((arrivals, adds, left)).or_insert(falls.len());
                match falls.get_mut(place) {
                    Some(fall) => fall.weight += weight,
                    None => falls.push(Fall {
                        arrivals,
                        adds,
                        left,
                        weight,
                    }),
                }
            }
            budget.hold(self.bytes + cost::moves_bytes(falls.len(), size))?;
        }
        Ok(falls)
    }
}

/// What is left of so many members that take a branch.
fn left_of(branch: &Branch, count: usize) -> Option<Lot> {
    branch.ahead.fork.map(|kind| Lot { kind, count })
}
