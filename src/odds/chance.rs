//! Exact chances, and how they are written.

use std::fmt;

use dashu_base::{BitTest, DivRem, Gcd};
use dashu_int::UBig;

/// A fraction, not always in lowest terms.
#[derive(Clone, Debug)]
pub struct Fraction {
    pub numerator: UBig,
    pub denominator: UBig,
}

/// The nearest `f64` to a fraction.
pub fn ratio(numerator: &UBig, denominator: &UBig) -> f64 {
    const EXACT_BITS: usize = f64::MANTISSA_DIGITS as usize;
    if numerator.is_zero() && !denominator.is_zero() {
        return 0.0;
    }
    if let (Ok(numerator), Ok(denominator)) = (u64::try_from(numerator), u64::try_from(denominator))
        && (numerator | denominator) >> EXACT_BITS == 0
    {
        return numerator as f64 / denominator as f64;
    }

    // The quotient keeps two words, and its last bit notes whether anything was left over.
    let shift = (denominator.bit_len() + 100).saturating_sub(numerator.bit_len());
    let (quotient, rest) = (numerator << shift).div_rem(denominator);
    let scaled = (quotient | UBig::from(u8::from(!rest.is_zero())))
        .to_f64()
        .value();
    scaled * halved(shift / 2) * halved(shift - shift / 2)
}

/// One, halved so many times. It is nought past what a float holds in full.
fn halved(times: usize) -> f64 {
    let exponent = (f64::MAX_EXP as u64 - 1).saturating_sub(times as u64);
    f64::from_bits(exponent << (f64::MANTISSA_DIGITS - 1))
}

/// Puts many fractions with one denominator in lowest terms. That denominator comes from the sizes
/// of dice, so dividing by its few small primes is far quicker than a common divisor for each.
pub struct Reducer<'d> {
    denominator: &'d UBig,
    /// Each odd prime with its power, if they are all small.
    primes: Option<Vec<(u64, usize)>>,
}

impl<'d> Reducer<'d> {
    pub fn new(denominator: &'d UBig) -> Self {
        if denominator.bit_len() <= 128 {
            return Self {
                denominator,
                primes: None,
            };
        }
        let mut rest = denominator >> denominator.trailing_zeros().unwrap_or(0);
        let mut primes = Vec::new();
        for prime in (3..1_000_u64).step_by(2) {
            if rest.is_one() {
                break;
            }
            if &rest % prime == 0 {
                primes.push((prime, rest.remove(&UBig::from(prime)).unwrap_or(0)));
            }
        }
        Self {
            denominator,
            primes: rest.is_one().then_some(primes),
        }
    }

    pub fn reduce(&self, numerator: &UBig) -> Fraction {
        match &self.primes {
            Some(primes) if !numerator.is_zero() => self.by_primes(numerator, primes),
            _ => {
                let divisor = numerator.gcd(self.denominator);
                Fraction {
                    numerator: numerator / &divisor,
                    denominator: self.denominator / divisor,
                }
            }
        }
    }

    fn by_primes(&self, numerator: &UBig, primes: &[(u64, usize)]) -> Fraction {
        let twos = numerator
            .trailing_zeros()
            .min(self.denominator.trailing_zeros())
            .unwrap_or(0);

        let mut numerator = numerator >> twos;
        let mut divisor = UBig::ONE;
        for &(prime, power) in primes {
            // Weights of open-ended dice hold high powers, so a word's worth goes at a time.
            let mut left = power;
            for at_once in [u64::MAX.ilog(prime), 1] {
                let factor = prime.pow(at_once);
                while left >= at_once as usize && &numerator % factor == 0 {
                    numerator /= factor;
                    divisor *= factor;
                    left -= at_once as usize;
                }
            }
        }
        Fraction {
            numerator,
            denominator: (self.denominator >> twos) / divisor,
        }
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.numerator, self.denominator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_fractions_reduce_and_round_correctly() {
        let denominator = UBig::from(30_u8).pow(60);
        let numerator = UBig::from(6_u8).pow(59) * UBig::from(5_u8).pow(58) * UBig::from(7_u8);
        assert_eq!(
            Reducer::new(&denominator).reduce(&numerator).to_string(),
            "7/150"
        );
        assert_eq!(ratio(&numerator, &denominator), 7.0 / 150.0);
        assert_eq!(
            ratio(&UBig::ONE, &UBig::from(2_u8).pow(1_000)),
            2_f64.powi(-1_000)
        );
    }
}
