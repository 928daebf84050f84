//! One member of a throw, as a sweep meets it: at each value, it shows that value or it does not.
//!
//! Members that have the same ways still ahead of them are at the same *fork*. Below 7, a d8 that
//! has not yet come up is just a d6, so mixed dice soon cost no more than like ones.

use std::rc::Rc;

use dashu_base::Gcd;
use dashu_int::UBig;
use rustc_hash::FxHashMap;

use crate::base::limits;

/// How many dice arrive in each pool of the frontier, side by side in one number.
pub type Arrivals = u128;

#[derive(PartialEq, Eq, Hash)]
pub struct Fork {
    /// The first step at which the member may show something.
    pub step: usize,
    pub branches: Vec<Branch>,
    /// The weight of all the ways from here on.
    pub total: UBig,
    /// Whether one of them adds to the outputs on its own.
    pub may_add: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Branch {
    pub arrivals: Arrivals,
    /// To the packed outputs.
    pub adds: i64,
    pub ahead: Ahead,
}

/// What is left of a member: a fork, unless it has shown all, and a weight that multiplies it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Ahead {
    pub fork: Option<usize>,
    pub weight: UBig,
}

/// One way that a member can turn out.
pub struct Path {
    /// In the order of the steps. It has at least one.
    pub stops: Vec<(usize, Arrivals)>,
    pub adds: i64,
    pub weight: UBig,
}

#[derive(Default)]
pub struct Forks {
    forks: Vec<Rc<Fork>>,
    numbers: FxHashMap<Rc<Fork>, usize>,
}

impl std::ops::Index<usize> for Forks {
    type Output = Rc<Fork>;

    fn index(&self, number: usize) -> &Rc<Fork> {
        &self.forks[number]
    }
}

impl Forks {
    /// A member before the first step.
    pub fn member(&mut self, mut paths: Vec<Path>) -> Ahead {
        paths.sort_by(|first, second| first.stops.cmp(&second.stops));
        self.ahead(&paths, 0)
    }

    /// Of sorted paths that have made the same `passed` stops, and all have another.
    fn ahead(&mut self, paths: &[Path], passed: usize) -> Ahead {
        let mut later = Ahead {
            fork: None,
            weight: UBig::ZERO,
        };
        let by_step = paths.chunk_by(|a, b| a.stops[passed].0 == b.stops[passed].0);
        for at_step in by_step.rev() {
            let mut branches = Vec::new();
            for alike in at_step.chunk_by(|a, b| a.stops[passed] == b.stops[passed]) {
                self.branch(alike, passed, &mut branches);
            }
            if !later.weight.is_zero() {
                branches.push(Branch {
                    arrivals: 0,
                    adds: 0,
                    ahead: later,
                });
            }
            later = self.fork(at_step[0].stops[passed].0, branches);
        }
        later
    }

    /// Adds the branches of paths that agree on their next stop too.
    fn branch(&mut self, paths: &[Path], passed: usize, branches: &mut Vec<Branch>) {
        let (_, arrivals) = paths[0].stops[passed];
        let ending = paths.partition_point(|path| path.stops.len() == passed + 1);
        for path in &paths[..ending] {
            branches.push(Branch {
                arrivals,
                adds: path.adds,
                ahead: Ahead {
                    fork: None,
                    weight: path.weight.clone(),
                },
            });
        }

        if ending < paths.len() {
            branches.push(Branch {
                arrivals,
                adds: 0,
                ahead: limits::with_stack(|| self.ahead(&paths[ending..], passed + 1)),
            });
        }
    }

    /// Puts the weights in lowest terms, so that forks in the same proportions are one.
    fn fork(&mut self, step: usize, mut branches: Vec<Branch>) -> Ahead {
        if let [
            Branch {
                arrivals: 0,
                adds: 0,
                ahead,
            },
        ] = &branches[..]
        {
            return ahead.clone();
        }

        let mut shared = UBig::ZERO;
        for branch in &branches {
            shared = shared.gcd(&branch.ahead.weight);
        }
        let mut total = UBig::ZERO;
        let mut may_add = false;
        for Branch { adds, ahead, .. } in &mut branches {
            ahead.weight /= &shared;
            let next = ahead.fork.map(|next| &self.forks[next]);
            total += &ahead.weight * next.map_or(&UBig::ONE, |next| &next.total);
            may_add |= *adds != 0 || next.is_some_and(|next| next.may_add);
        }

        let fork = Rc::new(Fork {
            step,
            branches,
            total,
            may_add,
        });
        let unused = self.forks.len();
        let number = *self.numbers.entry(fork.clone()).or_insert(unused);
        if number == unused {
            self.forks.push(fork);
        }
        Ahead {
            fork: Some(number),
            weight: shared,
        }
    }
}
