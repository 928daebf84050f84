//! The odds of pools whose dice each add to the answers on their own: a product of polynomials.

use dashu_base::BitTest;
use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::groups::{Family, Group, reach};
use super::mixture::Lot;
use super::packing::{Bounds, Packing};
use super::poly::{Poly, mix};
use super::power::power;
use super::split::Split;
use super::spread::least_bits;
use crate::base::limits;
use crate::odds::budget::{Budget, Worked};
use crate::odds::cost::{self, words};
use crate::odds::table::Table;

/// Terms whose weights are within this many bits of each other are trimmed alike.
const BAND_BITS: usize = 8;
/// Trimming after each die loses a little each time, so it keeps this many more bits.
const GUARD_BITS: usize = 6;

/// What one die adds, with all the extra dice that it earns.
struct Sum {
    poly: Poly,
    denominator: UBig,
}

/// Adds up the cases. Those that have the same dice share the work of multiplying by them.
struct Adder<'a> {
    dice: &'a [Sum],
    powers: FxHashMap<Lot, Poly>,
    held: cost::Bytes,
    budget: &'a mut Budget,
}

/// The lots of a case that are still to be multiplied in, and its weight.
type Case<'a> = (&'a [Lot], &'a UBig);

/// `None` if the outputs are too wide to share one number.
pub fn add(split: &Split, budget: &mut Budget) -> Worked<Option<Table>> {
    let Some(packing) = Packing::new(&bounds(split, budget)) else {
        return Ok(None);
    };
    let mut dice = Vec::new();
    for family in &split.families {
        dice.push(one_die(family, &packing, budget)?);
    }

    let ways = |lot: Lot, budget: &mut Budget| {
        let denominator = &dice[lot.kind].denominator;
        budget.hold(cost::power_bytes(lot.count, words(denominator)))?;
        Ok(denominator.pow(lot.count))
    };
    let mut cases = split.cases.per_way(ways, budget)?;

    // The longest sums are multiplied in last, when the cases have come together.
    for (lots, _) in &mut cases.throws {
        lots.sort_by_key(|lot| std::cmp::Reverse(dice[lot.kind].poly.len()));
    }
    cases.throws.sort_unstable();
    let all: Vec<Case> = cases
        .throws
        .iter()
        .map(|(lots, weight)| (&lots[..], weight))
        .collect();

    let is_open_ended = split.is_cut_short || split.families.iter().any(Family::is_open_ended);
    let least = if is_open_ended && all.len() > 1 {
        least_bits(&cases.denominator, budget).saturating_sub(GUARD_BITS)
    } else {
        0
    };
    let mut adder = Adder {
        dice: &dice,
        powers: FxHashMap::default(),
        held: 0,
        budget,
    };
    let sum = adder.sum(&all, least)?;
    Ok(Some(packing.unpack(&sum, cases.denominator)))
}

/// The furthest that any case can reach.
fn bounds(split: &Split, budget: &Budget) -> Vec<Bounds> {
    let mut of_one_die = Vec::new();
    for family in &split.families {
        let throws = match &family.extras {
            Some(extras) => 2 + extras.chain_length(family.count, budget) as i128,
            None => 1,
        };
        let mut bounds = vec![Bounds::default(); split.width];
        let classes = family.groups().flat_map(|group| &group.classes);
        for (bounds, one) in bounds.iter_mut().zip(reach(classes, split.width)) {
            bounds.widen(one, throws);
        }
        of_one_die.push(bounds);
    }
    Bounds::of_cases(split.cases, &of_one_die, split.width)
}

impl Adder<'_> {
    /// The sum of sorted cases, without the terms of fewer bits than `least`.
    fn sum(&mut self, cases: &[Case], least: usize) -> Worked<Poly> {
        let first_kind = |(lots, _): &Case| lots.first().map(|lot| lot.kind);
        let mut sum = Poly::default();
        for alike in cases.chunk_by(|first, second| first_kind(first) == first_kind(second)) {
            let own = match first_kind(&alike[0]) {
                Some(kind) => limits::with_stack(|| self.with_first(kind, alike, least))?,
                None => Poly::single(0, alike.iter().map(|&(_, weight)| weight).sum()),
            };
            sum = if sum.is_empty() {
                own
            } else {
                mix(&[sum.as_it_is(), own.as_it_is()], self.budget)?
            };
        }
        Ok(sum)
    }

    /// Of cases that all start with one kind of die, by Horner's rule over how many they have.
    fn with_first(&mut self, kind: usize, cases: &[Case], least: usize) -> Worked<Poly> {
        let count_of = |(lots, _): &Case| lots[0].count;
        let by_count: Vec<&[Case]> = cases.chunk_by(|a, b| count_of(a) == count_of(b)).collect();
        let bits_each = self.dice[kind].denominator.bit_len();

        let mut sum = Poly::default();
        for (at, alike) in by_count.iter().enumerate().rev() {
            let count = count_of(&alike[0]);
            let fewer = at.checked_sub(1).map_or(0, |at| count_of(&by_count[at][0]));
            let rests: Vec<Case> = alike
                .iter()
                .map(|&(lots, weight)| (&lots[1..], weight))
                .collect();

            let mut rest = self.sum(&rests, least.saturating_sub(count * bits_each))?;
            if !sum.is_empty() {
                rest = mix(&[sum.as_it_is(), rest.as_it_is()], self.budget)?;
            }
            sum = self.times(
                &rest,
                Lot {
                    kind,
                    count: count - fewer,
                },
            )?;
            if least > fewer * bits_each {
                sum = sum.at_least(least - fewer * bits_each);
            }
        }
        Ok(sum)
    }

    fn times(&mut self, poly: &Poly, lot: Lot) -> Worked<Poly> {
        if !self.powers.contains_key(&lot) {
            let power = all_dice(&self.dice[lot.kind], lot.count, self.budget)?;
            self.held += cost::mixed_bytes(power.len() as u64, power.size());
            self.budget.hold(self.held)?;
            self.powers.insert(lot, power);
        }
        poly.times(&self.powers[&lot], self.budget)
    }
}

/// What so many like dice add together.
fn all_dice(die: &Sum, count: usize, budget: &mut Budget) -> Worked<Poly> {
    let Sum { poly, denominator } = die;

    // Finite dice stay exact. Open-ended ones are cut short already, so their tail can go.
    let is_cut_short = poly.terms().map(|(_, weight)| weight).sum::<UBig>() < *denominator;
    let is_sparse = poly
        .ends()
        .is_some_and(|(low, high)| high - low > 2 * poly.len() as i64);
    if !is_cut_short {
        power(poly, count, &UBig::ZERO, budget)
    } else if is_sparse {
        trimmed_power(die, count, budget)
    } else {
        let spare = UBig::ONE << least_bits(&denominator.pow(count), budget);
        power(poly, count, &spare, budget)
    }
}

/// Adds open-ended dice one at a time, and drops what is too unlikely to matter on the way.
fn trimmed_power(die: &Sum, count: usize, budget: &mut Budget) -> Worked<Poly> {
    // Terms of like weight share the part of the sum that is heavy enough for them.
    let mut by_weight: Vec<(i64, UBig)> = die.poly.terms().collect();
    by_weight.sort_by_key(|(_, weight)| weight.bit_len());
    let bands: Vec<Poly> = by_weight
        .chunk_by(|(_, a), (_, b)| a.bit_len() / BAND_BITS == b.bit_len() / BAND_BITS)
        .map(|band| Poly::of_terms(band.to_vec()))
        .collect();

    let mut sum = Poly::one();
    let mut denominator = UBig::ONE;
    for _ in 0..count {
        denominator *= &die.denominator;
        let least = least_bits(&denominator, budget).saturating_sub(GUARD_BITS);
        budget.spend(cost::compare(bands.len(), sum.len()))?;

        let mut heavy = Vec::new();
        let mut terms = 0;
        for band in &bands {
            let part = sum.at_least(least.saturating_sub(band.bits()));
            terms += part.len() as u64;
            budget.hold(cost::polynomial_bytes(terms, words(&denominator)))?;
            heavy.push(part);
        }

        let parts = heavy
            .iter()
            .zip(&bands)
            .flat_map(|(heavy, band)| heavy.product_parts(band));
        sum = mix(&parts.collect::<Vec<_>>(), budget)?;
    }
    Ok(sum)
}

fn polynomial(group: &Group, packing: &Packing) -> Poly {
    let classes = group.classes.iter();
    Poly::of_terms(
        classes
            .map(|class| (packing.pack(&class.adds), class.weight.clone()))
            .collect(),
    )
}

fn one_die(family: &Family, packing: &Packing, budget: &mut Budget) -> Worked<Sum> {
    let first = polynomial(&family.first, packing);
    let Some(extras) = &family.extras else {
        return Ok(Sum {
            poly: first,
            denominator: family.first.denominator.clone(),
        });
    };
    let earning = polynomial(&extras.earning, packing);
    let chained = polynomial(&extras.chained, packing);
    let last = polynomial(&extras.last, packing);

    // From the far end: the extra dice are a last one, or a chained one and then more.
    let mut tail = last.clone();
    let mut tail_denominator = extras.last.denominator.clone();
    for _ in 0..extras.chain_length(family.count, budget) {
        let mut parts = tail.product_parts(&chained);
        parts.push(last.scaled(0, &tail_denominator));
        tail = mix(&parts, budget)?;
        tail_denominator *= &extras.last.denominator;
    }

    let mut parts = tail.product_parts(&earning);
    parts.push(first.scaled(0, &tail_denominator));
    Ok(Sum {
        poly: mix(&parts, budget)?,
        denominator: &family.first.denominator * &tail_denominator,
    })
}
