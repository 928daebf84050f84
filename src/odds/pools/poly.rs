//! Distributions over one whole number, as polynomials.
//!
//! Most of the engine's time goes on adding up products of weights. So a polynomial keeps the
//! digits of all its weights in one list, and sums are made in place, with no allocation for a term.

use dashu_base::BitTest;
use dashu_int::{DoubleWord, UBig, Word};
use rustc_hash::FxHashMap;

use crate::odds::budget::{Budget, Worked};
use crate::odds::cost::{self, Words};

const WORD_BITS: usize = Word::BITS as usize;
/// A sum is made in an array if that has at most this many places for each term.
const MOST_PLACES_PER_TERM: u64 = 4;

/// Some numbers in ascending order, each with a weight above nought.
#[derive(Clone, Default)]
pub struct Poly {
    numbers: Vec<i64>,
    /// `width` words for each weight, the least significant first.
    digits: Vec<Word>,
    width: usize,
    /// The bit length of the heaviest weight.
    bits: usize,
}

/// A polynomial with `shift` added to each number, and each weight multiplied by `scale`.
#[derive(Clone, Copy)]
pub struct Scaled<'a> {
    poly: &'a Poly,
    shift: i64,
    scale: &'a [Word],
}

impl Poly {
    pub fn one() -> Self {
        Self::single(0, UBig::ONE)
    }

    pub fn single(number: i64, weight: UBig) -> Self {
        Self::of_terms(vec![(number, weight)])
    }

    /// No two terms may have one number.
    pub fn of_terms(mut terms: Vec<(i64, UBig)>) -> Self {
        terms.retain(|(_, weight)| !weight.is_zero());
        terms.sort_unstable_by_key(|&(number, _)| number);
        let bits = terms.iter().map(|(_, weight)| weight.bit_len()).max();

        let mut poly = Self::with_room(terms.len(), bits.unwrap_or(0));
        for (number, weight) in &terms {
            poly.push(*number, weight.as_words());
        }
        poly
    }

    fn with_room(terms: usize, bits: usize) -> Self {
        let width = bits.div_ceil(WORD_BITS);
        Self {
            numbers: Vec::with_capacity(terms),
            digits: Vec::with_capacity(terms * width),
            width,
            bits,
        }
    }

    #[inline]
    fn push(&mut self, number: i64, weight: &[Word]) {
        self.numbers.push(number);
        self.digits.extend_from_slice(weight);
        self.digits.resize(self.numbers.len() * self.width, 0);
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    pub fn bits(&self) -> usize {
        self.bits
    }

    pub fn size(&self) -> Words {
        cost::words_of_bits(self.bits)
    }

    /// The lowest and the highest number.
    #[inline]
    pub fn ends(&self) -> Option<(i64, i64)> {
        Some((*self.numbers.first()?, *self.numbers.last()?))
    }

    #[inline]
    fn entries(&self) -> impl Iterator<Item = (i64, &[Word])> + Clone {
        let weights = self.digits.chunks_exact(self.width.max(1));
        self.numbers.iter().copied().zip(weights.map(significant))
    }

    pub fn terms(&self) -> impl Iterator<Item = (i64, UBig)> {
        self.entries()
            .map(|(number, weight)| (number, UBig::from_words(weight)))
    }

    /// Without the terms whose weights have fewer bits than this.
    pub fn at_least(&self, bits: usize) -> Self {
        let mut heavy = Self::with_room(self.len(), self.bits);
        for (number, weight) in self.entries() {
            if bit_length(weight) >= bits {
                heavy.push(number, weight);
            }
        }
        heavy
    }

    pub fn as_it_is(&self) -> Scaled<'_> {
        self.shifted(0)
    }

    pub fn shifted(&self, shift: i64) -> Scaled<'_> {
        Scaled {
            poly: self,
            shift,
            scale: &[1],
        }
    }

    #[inline]
    pub fn scaled<'a>(&'a self, shift: i64, scale: &'a UBig) -> Scaled<'a> {
        Scaled {
            poly: self,
            shift,
            scale: scale.as_words(),
        }
    }

    /// The parts that add up to the product of two polynomials.
    pub fn product_parts<'a>(&'a self, other: &'a Self) -> Vec<Scaled<'a>> {
        let (poly, shorter) = if self.len() < other.len() {
            (other, self)
        } else {
            (self, other)
        };
        let parts = shorter.entries();
        parts
            .map(|(shift, scale)| Scaled { poly, shift, scale })
            .collect()
    }

    pub fn times(&self, other: &Self, budget: &mut Budget) -> Worked<Self> {
        mix(&self.product_parts(other), budget)
    }
}

/// The sum of polynomials, each moved along and scaled.
pub fn mix(parts: &[Scaled], budget: &mut Budget) -> Worked<Poly> {
    let mut low = i64::MAX;
    let mut high = i64::MIN;
    let mut terms = 0;
    let mut bits = 0;
    let mut steps = 0_u64;
    for &Scaled { poly, shift, scale } in parts {
        let Some((first, last)) = poly.ends() else {
            continue;
        };
        low = low.min(first + shift);
        high = high.max(last + shift);
        terms += poly.len() as u64;

        let scale_bits = bit_length(scale);
        bits = bits.max(poly.bits + scale_bits);
        let products = cost::mixed_terms(poly.len(), poly.size(), cost::words_of_bits(scale_bits));
        steps = steps.saturating_add(products);
    }
    if terms == 0 {
        return Ok(Poly::default());
    }

    // Each part adds at most one product to a number.
    let bits = bits + parts.len().next_power_of_two().ilog2() as usize;
    let width = bits.div_ceil(WORD_BITS);
    let size = cost::words_of_bits(bits);
    let span = high.abs_diff(low) + 1;
    budget.spend(steps)?;
    if span <= MOST_PLACES_PER_TERM * terms {
        budget.hold(cost::mixed_bytes(span, size))?;
        return Ok(mix_dense(parts, low, span as usize, width));
    }
    budget.spend(cost::scattered_terms(terms))?;
    mix_sparse(parts, width, size, budget)
}

fn mix_dense(parts: &[Scaled], low: i64, span: usize, width: usize) -> Poly {
    let mut sums = vec![0; span * width];
    for &Scaled { poly, shift, scale } in parts {
        for (at, &factor) in scale.iter().enumerate() {
            let multiple = Multiple {
                poly,
                offset: shift - low,
                factor,
                at,
            };
            // A loop over so few words is far quicker when their number is known.
            match poly.width {
                0 => {}
                1 => multiple.add_to(&mut sums, width, 1),
                2 => multiple.add_to(&mut sums, width, 2),
                3 => multiple.add_to(&mut sums, width, 3),
                4 => multiple.add_to(&mut sums, width, 4),
                own_width => multiple.add_to(&mut sums, width, own_width),
            }
        }
    }
    gathered((low..).zip(sums.chunks_exact(width)))
}

/// A polynomial times one word of a scale, which is the word `at` of it.
struct Multiple<'a> {
    poly: &'a Poly,
    /// From a number to its place among the sums.
    offset: i64,
    factor: Word,
    at: usize,
}

impl Multiple<'_> {
    #[inline(always)]
    fn add_to(&self, sums: &mut [Word], width: usize, own_width: usize) {
        let weights = self.poly.digits.chunks_exact(own_width);
        for (&number, weight) in self.poly.numbers.iter().zip(weights) {
            let start = (number + self.offset) as usize * width;
            add_multiple(
                &mut sums[start + self.at..start + width],
                weight,
                self.factor,
            );
        }
    }
}

fn mix_sparse(parts: &[Scaled], width: usize, size: Words, budget: &Budget) -> Worked<Poly> {
    let mut places: FxHashMap<i64, usize> = FxHashMap::default();
    let mut sums = Vec::new();
    for &Scaled { poly, shift, scale } in parts {
        for (number, weight) in poly.entries() {
            let place = *places.entry(number + shift).or_insert_with(|| {
                sums.resize(sums.len() + width, 0);
                sums.len() - width
            });
            for (at, &factor) in scale.iter().enumerate() {
                add_multiple(&mut sums[place + at..place + width], weight, factor);
            }
        }
        budget.hold(cost::polynomial_bytes(places.len() as u64, size))?;
    }

    let mut places: Vec<(i64, usize)> = places.into_iter().collect();
    places.sort_unstable_by_key(|&(number, _)| number);
    let terms = places.iter();
    Ok(gathered(
        terms.map(|&(number, place)| (number, &sums[place..][..width])),
    ))
}

/// The terms that have any weight, in as few words as they need.
fn gathered<'a>(terms: impl Iterator<Item = (i64, &'a [Word])> + Clone) -> Poly {
    let mut count = 0;
    let mut bits = 0;
    for (_, weight) in terms.clone() {
        let own = bit_length(significant(weight));
        count += usize::from(own > 0);
        bits = bits.max(own);
    }

    let mut poly = Poly::with_room(count, bits);
    for (number, weight) in terms {
        if weight.iter().any(|&digit| digit != 0) {
            poly.numbers.push(number);
            poly.digits.extend(weight[..poly.width].iter().copied());
        }
    }
    poly
}

/// Adds `weight` times `factor` to `sum`, which has room for the result.
#[inline(always)]
fn add_multiple(sum: &mut [Word], weight: &[Word], factor: Word) {
    let (overlap, above) = sum.split_at_mut(weight.len());
    let mut carry = 0;
    for (total, &digit) in overlap.iter_mut().zip(weight) {
        let product = DoubleWord::from(digit) * DoubleWord::from(factor);
        let wide = product + DoubleWord::from(*total) + DoubleWord::from(carry);
        *total = wide as Word;
        carry = (wide >> WORD_BITS) as Word;
    }

    for total in above {
        let (added, overflows) = total.overflowing_add(carry);
        *total = added;
        if !overflows {
            break;
        }
        carry = 1;
    }
}

/// Without leading noughts.
#[inline]
fn significant(mut digits: &[Word]) -> &[Word] {
    while let [rest @ .., 0] = digits {
        digits = rest;
    }
    digits
}

/// Of a weight that has no leading noughts.
#[inline]
fn bit_length(digits: &[Word]) -> usize {
    match digits.last() {
        Some(top) => digits.len() * WORD_BITS - top.leading_zeros() as usize,
        None => 0,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::odds::tests::config;

    /// Words that are all ones make every carry run as far as it can.
    fn weight() -> impl Strategy<Value = UBig> {
        let digit = prop_oneof![Just(Word::MAX), Just(0), 0..9 as Word, any::<Word>()];
        prop::collection::vec(digit, 0..4).prop_map(|digits| UBig::from_words(&digits))
    }

    fn terms() -> impl Strategy<Value = BTreeMap<i64, UBig>> {
        prop::collection::btree_map(
            prop_oneof![9 => -3..4_i64, 1 => -900..900_i64],
            weight(),
            0..6,
        )
    }

    proptest! {
        #![proptest_config(config(400, 3))]
        #[test]
        fn a_product_in_place_equals_one_of_big_integers(first in terms(), second in terms()) {
            let mut plain: BTreeMap<i64, UBig> = BTreeMap::new();
            for (number, weight) in &first {
                for (other, scale) in &second {
                    *plain.entry(number + other).or_default() += weight * scale;
                }
            }
            plain.retain(|_, weight| !weight.is_zero());

            let [first, second] = [first, second].map(|terms| Poly::of_terms(terms.into_iter().collect()));
            let product = first.times(&second, &mut Budget::new(1)).unwrap();
            prop_assert_eq!(product.terms().collect::<Vec<_>>(), Vec::from_iter(plain));
        }
    }
}
