//! The sum of many like dice, by recurrences that are far quicker than adding them one by one.

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};

use super::poly::Poly;
use super::spread::multisets;
use crate::odds::budget::{Budget, Resource, Worked};
use crate::odds::cost::{self, Words, words};

/// The sum of `count` like dice. Once all but `spare` of the weight is found, the rest is left out.
pub fn power(die: &Poly, count: usize, spare: &UBig, budget: &mut Budget) -> Worked<Poly> {
    let (low, high) = match die.ends() {
        _ if count == 0 => return Ok(Poly::one()),
        Some(ends) if count > 1 => ends,
        _ => return Ok(die.clone()),
    };
    let poly: Vec<(i64, UBig)> = die.terms().collect();

    // A die of 10, 20 and 40 is one of 0, 1 and 3, stretched by a stride of 10 and moved along.
    let stride = poly
        .iter()
        .map(|(number, _)| number - low)
        .fold(0, gcd)
        .max(1);
    let offset_of = |number: i64| ((number - low) / stride) as u64;
    let span = offset_of(high).saturating_mul(count as u64);
    if span as f64 > multisets(poly.len(), count) * count as f64 {
        // Most of the span cannot be rolled, and a recurrence would visit all of it.
        return (1..count).try_fold(die.clone(), |sum, _| sum.times(die, budget));
    }

    let size = cost::words_in_power(die.bits() + poly.len().ilog2() as usize, count);
    let (_, lowest) = &poly[0];
    let has_no_gaps = poly.len() as u64 == offset_of(high) + 1;
    let weights = if has_no_gaps && poly.iter().all(|(_, weight)| weight == lowest) {
        budget.hold(cost::polynomial_bytes(span, size))?;
        budget.spend(cost::even_power(span, size))?;
        let span = usize::try_from(span).map_err(|_| budget.refusal(Resource::Memory, u64::MAX))?;
        even_power(poly.len(), count, span, lowest.pow(count))
    } else {
        let terms: Vec<_> = poly
            .iter()
            .map(|(number, weight)| (offset_of(*number), weight))
            .collect();
        any_power(&terms, count, span, spare, size, budget)?
    };

    let numbers = (0..).map(|offset| low * count as i64 + offset * stride);
    Ok(Poly::of_terms(numbers.zip(weights).collect()))
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// `n` dice of `f` equally likely faces. Differentiating `((1 - x^f) / (1 - x))^n` gives each
/// coefficient from three earlier ones, and the second half mirrors the first.
fn even_power(faces: usize, count: usize, span: usize, first: UBig) -> Vec<UBig> {
    let n = count as u64;
    let f = faces as u64;

    let mut all = vec![first];
    for at in 1..=span / 2 {
        let k = at as u64;
        let mut sum = &all[at - 1] * (n + k - 1);
        if at > faces {
            sum += &all[at - faces - 1] * (n * f + f + 1 - n - k);
        }
        if at >= faces {
            sum -= &all[at - faces] * (n * f + f - k);
        }
        all.push(sum / k);
    }
    for at in span / 2 + 1..=span {
        all.push(all[span - at].clone());
    }
    all
}

/// J. C. P. Miller's recurrence for the power of any polynomial, whose first term is at nought.
fn any_power(
    terms: &[(u64, &UBig)],
    count: usize,
    span: u64,
    spare: &UBig,
    size: Words,
    budget: &mut Budget,
) -> Worked<Vec<UBig>> {
    // With weight to spare it stops early, so it is charged as it goes.
    let may_stop = !spare.is_zero();
    let (_, lowest) = terms[0];
    if !may_stop {
        budget.hold(cost::polynomial_bytes(span, size))?;
        budget.spend(cost::any_power(span, terms.len(), size, words(lowest)))?;
    }

    let one_die: UBig = terms.iter().map(|&(_, weight)| weight).sum();
    let mut all = vec![lowest.pow(count)];
    let mut left = one_die.pow(count) - &all[0];
    for k in 1..=span {
        if left <= *spare {
            break;
        }
        if may_stop {
            budget.spend(cost::products(terms.len(), size, words(lowest)))?;
            budget.hold(cost::polynomial_bytes(k, size))?;
        }

        let mut sum = IBig::ZERO;
        for &(offset, weight) in terms[1..].iter().take_while(|&&(offset, _)| offset <= k) {
            let earlier = &all[(k - offset) as usize];
            if !earlier.is_zero() {
                let factor = offset as i64 * (count as i64 + 1) - k as i64;
                sum += earlier * (weight * IBig::from(factor));
            }
        }

        let next = if sum.is_zero() {
            UBig::ZERO
        } else {
            sum.unsigned_abs() / (lowest * k)
        };
        left -= &next;
        all.push(next);
    }
    Ok(all)
}
