//! Divides the cases of a mixture by how their members fall.

use std::collections::BTreeMap;
use std::rc::Rc;

use dashu_base::{BitTest, Gcd};
use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::graph::{Member, Source};
use super::mixture::{Cases, Lot, Mixture, add_lot};
use super::spread::{Placed, Spread, least_bits};
use crate::odds::budget::{Budget, Worked};
use crate::odds::cost::{self, words};
use crate::odds::weights::Weights;
use crate::plan::{CustomDice, PoolSlot};

/// The next mixture, as it is built. Members that fall alike are one kind, whatever they came from.
pub struct Builder {
    /// Only dice in these pools are still read.
    pools: Vec<PoolSlot>,
    kinds: Vec<Rc<Spread>>,
    numbers: FxHashMap<Rc<Spread>, usize>,
    bytes: cost::Bytes,
    throws: Weights<Vec<Lot>>,
    denominator: UBig,
    /// The bit length below which a case is dropped.
    least_bits: usize,
    is_cut_short: bool,
}

/// Some of the ways that a member can fall, as a member of its own.
pub struct Part<K> {
    /// What those ways have in common.
    pub key: K,
    /// `None` if they leave no die that is still read.
    pub kind: Option<usize>,
    pub weight: UBig,
}

/// A case whose members are being dealt out among their parts.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Dealt<K> {
    pub lots: Vec<Lot>,
    /// The keys of those parts, added up.
    pub key: K,
}

/// The ways of each kind of member, and the cases with a weight for each way.
pub struct Listed {
    pub spreads: Vec<Rc<Spread>>,
    pub cases: Cases,
    pub is_cut_short: bool,
}

impl Mixture {
    pub fn listed(&self, dice: &CustomDice, budget: &mut Budget) -> Worked<Listed> {
        let mut spreads = Vec::new();
        for source in &self.sources {
            spreads.push(Spread::of_one(source, dice, budget)?);
        }
        let ways = |lot: Lot, budget: &mut Budget| {
            let denominator = &spreads[lot.kind].denominator;
            budget.spend(cost::start_family(lot.count, words(denominator)))?;
            Ok(denominator.pow(lot.count))
        };
        let cases = self.cases.per_way(ways, budget)?;
        let is_cut_short = self.is_cut_short || spreads.iter().any(|spread| spread.is_cut_short());
        Ok(Listed {
            spreads,
            cases,
            is_cut_short,
        })
    }
}

impl Builder {
    pub fn new(
        pools: &[PoolSlot],
        denominator: &UBig,
        is_cut_short: bool,
        budget: &Budget,
    ) -> Self {
        Self {
            pools: pools.to_vec(),
            kinds: Vec::new(),
            numbers: FxHashMap::default(),
            bytes: 0,
            throws: Weights::new(),
            denominator: denominator.clone(),
            least_bits: if is_cut_short {
                least_bits(denominator, budget)
            } else {
                0
            },
            is_cut_short,
        }
    }

    /// The kind of member that falls in these ways. `None` if it certainly leaves no die.
    pub fn kind(&mut self, spread: Spread, budget: &mut Budget) -> Worked<Option<usize>> {
        budget.spend(cost::name_member(
            spread.ways.len(),
            words(&spread.denominator),
        ))?;
        let mut ways: BTreeMap<Placed, UBig> = BTreeMap::new();
        for (mut placed, weight) in spread.ways {
            placed.retain(|(pool, _)| self.pools.contains(pool));
            placed.sort_unstable();
            *ways.entry(placed).or_default() += weight;
        }
        if ways.get(&Placed::new()) == Some(&spread.denominator) {
            return Ok(None);
        }

        let mut shared = spread.denominator.clone();
        for weight in ways.values() {
            shared = shared.gcd(weight);
        }
        let ways = ways.into_iter();
        let spread = Rc::new(Spread {
            ways: ways
                .map(|(placed, weight)| (placed, weight / &shared))
                .collect(),
            denominator: spread.denominator / &shared,
        });

        let unused = self.kinds.len();
        let number = *self.numbers.entry(spread.clone()).or_insert(unused);
        if number == unused {
            self.bytes += spread.bytes();
            budget.hold(self.bytes)?;
            self.kinds.push(spread);
        }
        Ok(Some(number))
    }

    /// Sorts a member's ways into parts. `sort` gives a way's key and what becomes of its dice, or
    /// `None` to leave it out.
    pub fn parts<K: Ord>(
        &mut self,
        spread: &Spread,
        sort: impl Fn(&Placed) -> Option<(K, Placed)>,
        budget: &mut Budget,
    ) -> Worked<Vec<Part<K>>> {
        budget.spend(cost::list_faces(spread.ways.len() as u32))?;
        let mut sorted: BTreeMap<K, Vec<(Placed, UBig)>> = BTreeMap::new();
        for (placed, weight) in &spread.ways {
            if let Some((key, placed)) = sort(placed) {
                sorted
                    .entry(key)
                    .or_default()
                    .push((placed, weight.clone()));
            }
        }

        let mut parts = Vec::new();
        for (key, ways) in sorted {
            let weight: UBig = ways.iter().map(|(_, weight)| weight).sum();
            let denominator = weight.clone();
            let kind = self.kind(Spread { ways, denominator }, budget)?;
            parts.push(Part { key, kind, weight });
        }
        Ok(parts)
    }

    pub fn add(&mut self, lots: Vec<Lot>, weight: UBig, budget: &Budget) -> Worked<()> {
        if weight.bit_len() < self.least_bits {
            return Ok(());
        }
        let cases = cost::cases_bytes(self.throws.len(), lots.len(), words(&self.denominator));
        *self.throws.of(lots) += weight;
        budget.hold(self.bytes + cases)
    }

    /// Numbers the kinds afresh, since some are in no case.
    pub fn finish(self) -> Mixture {
        let mut throws = self.throws.finish();
        let mut most = vec![0; self.kinds.len()];
        for lot in throws.iter().flat_map(|(lots, _)| lots) {
            most[lot.kind] = lot.count.max(most[lot.kind]);
        }

        let mut numbers = Vec::new();
        let mut sources = Vec::new();
        for (spread, count) in self.kinds.into_iter().zip(most) {
            numbers.push(sources.len());
            if count > 0 {
                sources.push(Source {
                    count,
                    pools: spread.pools(),
                    member: Member::Listed(spread),
                });
            }
        }
        for lot in throws.iter_mut().flat_map(|(lots, _)| lots) {
            lot.kind = numbers[lot.kind];
        }

        Mixture {
            sources,
            cases: Cases {
                throws,
                denominator: self.denominator,
            },
            is_cut_short: self.is_cut_short,
        }
    }
}

/// Every way to deal the members of one case out among their parts, which are listed by kind.
/// `add` adds so many of a part's key to a total, or says that this is too many.
pub fn deal<K: Clone + Default + Eq + std::hash::Hash>(
    (lots, weight): &(Vec<Lot>, UBig),
    parts: &[Vec<Part<K>>],
    add: impl Fn(&K, &K, usize) -> Option<K>,
    budget: &mut Budget,
) -> Worked<Vec<(Dealt<K>, UBig)>> {
    if lots.iter().any(|lot| parts[lot.kind].is_empty()) {
        return Ok(Vec::new());
    }

    // Each deal so far, with how many members of the present lot it has dealt.
    let mut deals = vec![((Dealt::default(), 0), weight.clone())];
    for lot in lots {
        let parts = &parts[lot.kind];
        for (at, part) in parts.iter().enumerate() {
            let is_last = at + 1 == parts.len();
            let mut next = Weights::new();
            for ((dealt, done), mut weight) in deals {
                let left = lot.count - done;
                let fewest = if is_last { left } else { 0 };
                weight *= part.weight.pow(fewest);

                for count in fewest..=left {
                    let Some(key) = add(&dealt.key, &part.key, count) else {
                        break;
                    };
                    budget.spend(cost::deal(dealt.lots.len(), words(&weight)))?;
                    let mut lots = dealt.lots.clone();
                    if let Some(kind) = part.kind {
                        add_lot(&mut lots, Lot { kind, count });
                    }

                    let done = if is_last { 0 } else { done + count };
                    *next.of((Dealt { lots, key }, done)) += &weight;
                    weight = weight * &part.weight * (left - count) / (count + 1);
                }
                budget.hold(cost::cases_bytes(next.len(), lots.len(), words(&weight)))?;
            }
            deals = next.finish();
        }
    }

    let deals = deals.into_iter();
    Ok(deals.map(|((dealt, _), weight)| (dealt, weight)).collect())
}
