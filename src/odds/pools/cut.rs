//! Settles which dice a word picks from one end of a pool, as `keep` and `reroll one die` do.
//!
//! The *edge* is the last die that it picks. Once that is known, and how many members lie on each
//! side of it, the members are independent again: each is just a die with fewer faces.

use std::cmp::Ordering;

use dashu_int::UBig;

use super::cases::{Builder, Dealt, Listed, deal};
use super::mixture::{Lot, Mixture, add_lot};
use super::spread::{Placed, Spread};
use crate::odds::budget::{Budget, Worked};
use crate::plan::{CustomDice, Die, PoolSlot};

pub struct Cut<'c> {
    pub from: PoolSlot,
    /// Which dice it may pick.
    pub may_pick: &'c dyn Fn(Die) -> bool,
    pub highest: bool,
    pub count: usize,
    /// Where the dice go that it picks, and where all the others go.
    pub picked: PoolSlot,
    pub others: PoolSlot,
}

/// How many dice that may be picked come before the edge, and how many are equal to it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Counts {
    before: usize,
    at_edge: usize,
}

impl Cut<'_> {
    /// The mixture after the cut, with only the dice in `pools`.
    pub fn apply(
        &self,
        mixture: &Mixture,
        pools: &[PoolSlot],
        dice: &CustomDice,
        budget: &mut Budget,
    ) -> Worked<Mixture> {
        let listed = mixture.listed(dice, budget)?;
        let mut next = Builder::new(
            pools,
            &listed.cases.denominator,
            listed.is_cut_short,
            budget,
        );

        for edge in self.edges(&listed) {
            self.at_edge(Some(edge), &listed, pools, &mut next, budget)?;
        }
        // There may be too few dice to reach any edge.
        self.at_edge(None, &listed, pools, &mut next, budget)?;
        Ok(next.finish())
    }

    fn edges(&self, listed: &Listed) -> Vec<Die> {
        let dice = listed.spreads.iter().flat_map(|spread| spread.dice());
        let mut edges: Vec<Die> = dice
            .filter(|&&(pool, _)| pool == self.from && self.count > 0)
            .map(|&(_, die)| die)
            .collect();
        edges.sort_unstable();
        edges.dedup();
        edges.retain(|&die| (self.may_pick)(die));
        edges
    }

    /// Adds the cases in which this is the last die picked.
    fn at_edge(
        &self,
        edge: Option<Die>,
        listed: &Listed,
        pools: &[PoolSlot],
        next: &mut Builder,
        budget: &mut Budget,
    ) -> Worked<()> {
        // If the others are not read, it does not matter how many dice are left at the edge.
        let most_at_edge = if pools.contains(&self.others) {
            usize::MAX
        } else {
            self.count
        };
        let add = |total: &Counts, part: &Counts, members: usize| {
            let before = total.before + part.before * members;
            let at_edge = total.at_edge + part.at_edge * members;
            (before < self.count.max(1)).then(|| Counts {
                before,
                at_edge: at_edge.min(most_at_edge.saturating_sub(before)),
            })
        };

        let mut parts = Vec::new();
        for spread in &listed.spreads {
            let sort = |placed: &Placed| {
                let (counts, placed) = self.sort(placed, edge);
                Some((add(&Counts::default(), &counts, 1)?, placed))
            };
            parts.push(next.parts(spread, sort, budget)?);
        }
        let mut ties = [None; 2];
        if let Some(edge) = edge {
            for (kind, pool) in ties.iter_mut().zip([self.picked, self.others]) {
                *kind = next.kind(Spread::certain(vec![(pool, edge)]), budget)?;
            }
        }

        let reaches_edge = |lot: &Lot| parts[lot.kind].iter().any(|part| part.key.at_edge > 0);
        for case @ (lots, _) in &listed.cases.throws {
            if edge.is_some() && !lots.iter().any(reaches_edge) {
                continue;
            }
            for (dealt, weight) in deal(case, &parts, add, budget)? {
                match edge {
                    Some(_) => self.share_ties(dealt, weight, ties, next, budget)?,
                    None => next.add(dealt.lots, weight, budget)?,
                }
            }
        }
        Ok(())
    }

    /// Puts one member's dice in the two pools, apart from those at the edge.
    fn sort(&self, placed: &Placed, edge: Option<Die>) -> (Counts, Placed) {
        let mut counts = Counts::default();
        let mut sorted = placed.clone();
        for &(_, die) in placed.iter().filter(|&&(pool, _)| pool == self.from) {
            let order = match edge {
                _ if self.count == 0 || !(self.may_pick)(die) => Ordering::Greater,
                Some(edge) if self.highest => edge.cmp(&die),
                Some(edge) => die.cmp(&edge),
                None => Ordering::Less,
            };
            match order {
                Ordering::Less => {
                    counts.before += 1;
                    sorted.push((self.picked, die));
                }
                Ordering::Equal => counts.at_edge += 1,
                Ordering::Greater => sorted.push((self.others, die)),
            }
        }
        (counts, sorted)
    }

    /// The dice at the edge fill the places that are left, if there are enough of them.
    fn share_ties(
        &self,
        Dealt { mut lots, key }: Dealt<Counts>,
        weight: UBig,
        ties: [Option<usize>; 2],
        next: &mut Builder,
        budget: &Budget,
    ) -> Worked<()> {
        let picked = self.count - key.before;
        let Some(others) = key.at_edge.checked_sub(picked) else {
            return Ok(());
        };
        for (kind, count) in ties.into_iter().zip([picked, others]) {
            if let Some(kind) = kind {
                add_lot(&mut lots, Lot { kind, count });
            }
        }
        next.add(lots, weight, budget)
    }
}
