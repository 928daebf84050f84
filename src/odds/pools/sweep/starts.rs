//! The throws that a sweep starts from. Dice that explode make one for each number of extra dice.

use dashu_base::BitTest;
use dashu_int::UBig;
use rustc_hash::FxHashMap;

use crate::odds::budget::{Budget, Worked};
use crate::odds::cost::{self, words};
use crate::odds::pools::groups::{Class, Extras, Family, Group};
use crate::odds::pools::mixture::{Cases, Lot};
use crate::odds::pools::split::Split;
use crate::odds::pools::spread::binomials;
use crate::plan::PoolSlot;

pub struct Starts {
    /// The kinds of the lots.
    pub groups: Vec<Group>,
    /// A weight counts the ways to order the dice. Those of their faces come in as they are visited.
    pub cases: Cases,
}

/// The fewest and the most dice that a pool can have.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub fewest: u64,
    pub most: u64,
}

/// Where a family's groups start, and its extra dice if they are counted apart.
struct Located<'s> {
    first: usize,
    extras: Option<&'s Extras>,
}

impl Starts {
    pub fn new(split: &Split, budget: &mut Budget) -> Worked<Self> {
        // Counting the extra dice of several lots apart would multiply their starts together.
        let explodes = |family: &&Family| family.extras.is_some();
        let are_several =
            split.cases.throws.len() > 1 || split.families.iter().filter(explodes).count() > 1;

        let mut groups = Vec::new();
        let mut families = Vec::new();
        for family in &split.families {
            let first = groups.len();
            let mut extras = family.extras.as_ref();
            match extras.take_if(|extras| are_several && extras.chained.classes.len() <= 1) {
                Some(extras) => groups.push(with_chains(family, extras, budget)?),
                None => groups.extend(family.groups().cloned()),
            }
            families.push(Located { first, extras });
        }

        let mut of_lots: FxHashMap<Lot, Cases> = FxHashMap::default();
        let ways = |lot: Lot, budget: &mut Budget| {
            let own = families[lot.kind].starts(lot.count, &groups, budget)?;
            let denominator = own.denominator.clone();
            of_lots.insert(lot, own);
            Ok(denominator)
        };
        let mut cases = split.cases.per_way(ways, budget)?;

        let mut throws = Vec::new();
        for (lots, weight) in cases.throws {
            let mut so_far = vec![(Vec::new(), weight)];
            for lot in &lots {
                let own = &of_lots[lot].throws;
                budget.spend(cost::join_starts(so_far.len(), own.len()))?;
                budget.hold(cost::starts_bytes(
                    throws.len() + so_far.len().saturating_mul(own.len()),
                ))?;
                so_far = each_with_each(&so_far, own);
            }
            throws.extend(so_far);
        }
        cases.throws = throws;
        Ok(Self { groups, cases })
    }

    /// For each start, the size of each of these pools.
    pub fn sizes(&self, pools: &[PoolSlot]) -> Vec<Vec<Size>> {
        let of_group = |group: &Group| pools.iter().map(|&pool| size_in(group, pool)).collect();
        let of_one: Vec<Vec<Size>> = self.groups.iter().map(of_group).collect();

        let mut all = Vec::with_capacity(self.cases.throws.len());
        for (lots, _) in &self.cases.throws {
            let mut sizes = vec![Size::default(); pools.len()];
            for lot in lots {
                for (size, one) in sizes.iter_mut().zip(&of_one[lot.kind]) {
                    size.fewest += one.fewest * lot.count as u64;
                    size.most += one.most * lot.count as u64;
                }
            }
            all.push(sizes);
        }
        all
    }

    pub fn classes(&self) -> impl Iterator<Item = &Class> {
        self.groups.iter().flat_map(|group| &group.classes)
    }
}

impl Size {
    /// `None` if it depends on how the dice fall.
    pub fn known(self) -> Option<u32> {
        self.most
            .try_into()
            .ok()
            .filter(|_| self.fewest == self.most)
    }
}

/// Of one member.
fn size_in(group: &Group, pool: PoolSlot) -> Size {
    let copies = |class: &Class| class.dice.iter().filter(|(into, _)| *into == pool).count() as u64;
    Size {
        fewest: group.classes.iter().map(copies).min().unwrap_or(0),
        most: group.classes.iter().map(copies).max().unwrap_or(0),
    }
}

fn each_with_each(
    firsts: &[(Vec<Lot>, UBig)],
    seconds: &[(Vec<Lot>, UBig)],
) -> Vec<(Vec<Lot>, UBig)> {
    let mut both = Vec::new();
    for (first, weight) in firsts {
        for (second, own) in seconds {
            both.push(([&first[..], second].concat(), weight * own));
        }
    }
    both
}

/// An exploding die as one member, with a class for each chain of extra dice. At most one class of
/// extra die earns another.
fn with_chains(family: &Family, extras: &Extras, budget: &mut Budget) -> Worked<Group> {
    let length = extras.chain_length(family.count, budget);
    let extra_denominator = &extras.last.denominator;
    let chains =
        (length + 1).saturating_mul(extras.earning.classes.len() * extras.last.classes.len());
    let size = cost::words_in_power(extra_denominator.bit_len(), length + 1);
    budget.spend(cost::wave(chains as u64, length, size))?;
    budget.hold(cost::wave_bytes(chains as u64, length, size))?;

    // A chain that ends early stands for every way that the other throws could have fallen.
    let padded = |class: Class, unthrown: usize| Class {
        weight: class.weight * extra_denominator.pow(unthrown),
        ..class
    };
    let firsts = family.first.classes.iter();
    let mut classes: Vec<Class> = firsts
        .map(|class| padded(class.clone(), length + 1))
        .collect();
    for earning in &extras.earning.classes {
        let mut chain = earning.clone();
        for unthrown in (0..=length).rev() {
            for last in &extras.last.classes {
                classes.push(padded(chain.and(last), unthrown));
            }
            if let Some(chained) = extras.chained.classes.first() {
                chain = chain.and(chained);
            }
        }
    }
    Ok(Group {
        classes,
        denominator: &family.first.denominator * extra_denominator.pow(length + 1),
    })
}

impl Located<'_> {
    /// Those of so many members.
    fn starts(&self, count: usize, groups: &[Group], budget: &mut Budget) -> Worked<Cases> {
        let denominator = &groups[self.first].denominator;
        budget.spend(cost::start_family(count, words(denominator)))?;
        let denominator = denominator.pow(count);

        let mut cases = match self.extras {
            Some(extras) => self.exploding(count, extras, denominator, budget)?,
            None => Cases {
                throws: vec![(
                    vec![Lot {
                        kind: self.first,
                        count,
                    }],
                    UBig::ONE,
                )],
                denominator,
            },
        };

        // A group with no faces can have no dice.
        let is_possible = |lot: &Lot| lot.count == 0 || !groups[lot.kind].classes.is_empty();
        cases
            .throws
            .retain(|(lots, _)| lots.iter().all(is_possible));
        Ok(cases)
    }

    /// A start for each number of dice that earn an extra one, and of extra dice that earn another.
    fn exploding(
        &self,
        count: usize,
        extras: &Extras,
        first_denominator: UBig,
        budget: &mut Budget,
    ) -> Worked<Cases> {
        let most_chained = most_chained(count, extras.chain_chance(), budget)?;
        let extra_denominator = &extras.last.denominator;

        let starts = count as u64 * (most_chained as u64 + 1);
        let size = cost::words_in_power(extra_denominator.bit_len(), count + most_chained);
        budget.hold(cost::weighed_starts_bytes(starts, size / 2))?;
        budget.spend(cost::weigh_starts(starts, size / 2))?;

        let mut throws = Vec::new();
        for (earning, mut orders) in binomials(count).into_iter().enumerate() {
            let longest = if earning == 0 { 0 } else { most_chained };
            for chained in 0..=longest {
                // In the order of `Family::groups`. Each chain ends with one last die.
                let counts = [count - earning, earning, chained, earning];
                let lots = (self.first..)
                    .zip(counts)
                    .map(|(kind, count)| Lot { kind, count });
                // All starts share a denominator, so extra dice that are not thrown fall any way.
                let unthrown = count + most_chained - earning - chained;
                throws.push((lots.collect(), &orders * extra_denominator.pow(unthrown)));
                orders = orders * (earning + chained) / (chained + 1);
            }
        }
        Ok(Cases {
            throws,
            denominator: first_denominator * extra_denominator.pow(count + most_chained),
        })
    }
}

/// The number of chained dice is negative binomial. This follows it past its mean, and on until
/// its tail is negligible.
fn most_chained(dice: usize, chance: f64, budget: &mut Budget) -> Worked<usize> {
    let mean = dice as f64 * chance / (1.0 - chance);
    let log_negligible = (budget.negligible * (1.0 - chance) / 4.0).ln();

    let mut length = 0;
    let mut log_chance = dice as f64 * (1.0 - chance).ln();
    while chance > 0.0 && (log_chance > log_negligible || (length as f64) < mean) {
        length += 1;
        log_chance += (chance * (dice + length - 1) as f64 / length as f64).ln();
        budget.spend(cost::lengthen_chain(dice, length))?;
    }
    Ok(length)
}
