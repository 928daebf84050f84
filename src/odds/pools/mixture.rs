//! All the dice of a cluster, as cases that are each a throw of independent dice.
//!
//! A cluster starts as one case. `cut` makes more, when it settles which dice a word picks out.

use std::collections::hash_map::Entry;

use std::rc::Rc;

use dashu_base::Gcd;
use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::graph::{Member, Node, Source};
use super::spread::Spread;
use crate::odds::budget::{Budget, Worked};
use crate::odds::cost::{self, words};
use crate::odds::table::common_denominator;
use crate::plan::DieKind;

/// So many like things, of the kind that has this number in some list.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lot {
    pub kind: usize,
    pub count: usize,
}

/// Adds to lots that are in the order of their kinds, so that equal throws are equal lists.
#[inline]
pub fn add_lot(lots: &mut Vec<Lot>, lot: Lot) {
    if lot.count == 0 {
        return;
    }
    match lots.binary_search_by_key(&lot.kind, |other| other.kind) {
        Ok(at) => lots[at].count += lot.count,
        Err(at) => lots.insert(at, lot),
    }
}

/// Some throws, each with a weight.
pub struct Cases {
    pub throws: Vec<(Vec<Lot>, UBig)>,
    pub denominator: UBig,
}

pub struct Mixture {
    /// The kinds of the lots. Each has the greatest count that any case has of it.
    pub sources: Vec<Source>,
    pub cases: Cases,
    /// Whether the cases leave out some rolls of open-ended dice.
    pub is_cut_short: bool,
}

impl Mixture {
    /// The one case in which all the sources among these nodes are thrown, and the other nodes.
    pub fn of<'g>(nodes: &[Node<'g>]) -> (Self, Vec<Node<'g>>) {
        let mut sources = Vec::new();
        let mut others = Vec::new();
        for node in nodes {
            match node {
                Node::Source(source) if source.count > 0 => sources.push(source.clone()),
                Node::Fixed(pool, dice) if !dice.is_empty() => {
                    let placed = dice.iter().map(|&die| (*pool, die)).collect();
                    sources.push(Source {
                        count: 1,
                        pools: vec![*pool],
                        member: Member::Listed(Rc::new(Spread::certain(placed))),
                    });
                }
                Node::Source(_) | Node::Fixed(..) => {
                    others.extend(node.writes().iter().map(|&pool| super::graph::empty(pool)))
                }
                _ => others.push(node.clone()),
            }
        }

        let lots = sources.iter().enumerate().map(|(kind, source)| Lot {
            kind,
            count: source.count,
        });
        let cases = Cases {
            throws: vec![(lots.collect(), UBig::ONE)],
            denominator: UBig::ONE,
        };
        let mixture = Self {
            sources,
            cases,
            is_cut_short: false,
        };
        (mixture, others)
    }

    /// Whether all its dice are of one kind, which has no symbols.
    pub fn has_one_plain_kind(&self) -> bool {
        let mut kinds = Vec::new();
        for source in &self.sources {
            match &source.member {
                Member::Die(kind) => kinds.push(*kind),
                Member::Listed(spread) => kinds.extend(spread.dice().map(|(_, die)| die.kind)),
            }
        }
        kinds
            .iter()
            .all(|&kind| kind == kinds[0] && !matches!(kind, DieKind::Custom(_)))
    }

    /// The most members that are thrown at once.
    pub fn most_members(&self) -> usize {
        let members = |(lots, _): &(Vec<Lot>, UBig)| lots.iter().map(|lot| lot.count).sum();
        self.cases.throws.iter().map(members).max().unwrap_or(0)
    }
}

impl Cases {
    /// Shares each case's weight out among the ways that it can fall, so that the weights of its
    /// dice can be multiplied in. `ways` is the denominator of a lot.
    pub fn per_way(
        &self,
        mut ways: impl FnMut(Lot, &mut Budget) -> Worked<UBig>,
        budget: &mut Budget,
    ) -> Worked<Self> {
        let mut known: FxHashMap<Lot, UBig> = FxHashMap::default();
        let mut throws = Vec::with_capacity(self.throws.len());
        let mut divisors = Vec::with_capacity(self.throws.len());
        for (lots, weight) in &self.throws {
            let mut all_ways = UBig::ONE;
            for &lot in lots {
                if let Entry::Vacant(unknown) = known.entry(lot) {
                    unknown.insert(ways(lot, budget)?);
                }
                all_ways *= &known[&lot];
            }

            budget.spend(cost::share_case(
                lots.len(),
                words(weight),
                words(&all_ways),
            ))?;
            let shared = weight.gcd(&all_ways);
            throws.push((lots.clone(), weight / &shared));
            divisors.push(all_ways / shared);
        }

        let common = common_denominator(divisors.iter());
        for ((_, weight), divisor) in throws.iter_mut().zip(divisors) {
            *weight *= &common / divisor;
        }
        Ok(Self {
            throws,
            denominator: &self.denominator * common,
        })
    }
}
