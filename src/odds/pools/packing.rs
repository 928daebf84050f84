//! Several outputs as one whole number, so that one polynomial can follow them all.

use dashu_int::UBig;

use super::mixture::Cases;
use super::poly::Poly;
use crate::base::number::Number;
use crate::odds::table::Table;

/// The least and the most that a column can be.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub low: i128,
    pub high: i128,
}

/// Packs a row of numbers into one, like digits, so that adding rows is adding numbers.
pub struct Packing {
    columns: Vec<Column>,
}

struct Column {
    least: i64,
    /// How many values it has.
    values: i64,
}

impl Bounds {
    /// The furthest that any case reaches, given how far one of each kind of its lots does.
    pub fn of_cases(cases: &Cases, of_one: &[Vec<Self>], width: usize) -> Vec<Self> {
        let mut furthest = vec![Self::default(); width];
        for (lots, _) in &cases.throws {
            for (column, furthest) in furthest.iter_mut().enumerate() {
                let mut own = Self::default();
                for lot in lots {
                    own.widen(of_one[lot.kind][column], lot.count as i128);
                }
                furthest.low = furthest.low.min(own.low);
                furthest.high = furthest.high.max(own.high);
            }
        }
        furthest
    }

    /// Adds a multiple of other bounds. It stops at sizes that are far too large to pack.
    pub fn widen(&mut self, other: Self, times: i128) {
        let ends = [other.low, other.high].map(|end| end.saturating_mul(times));
        self.low = self.low.saturating_add(ends[0].min(ends[1]));
        self.high = self.high.saturating_add(ends[0].max(ends[1]));
    }

    /// Of one of these numbers, or nought.
    pub fn around(numbers: impl Iterator<Item = i64>) -> Self {
        let mut bounds = Self::default();
        for number in numbers {
            bounds.low = bounds.low.min(number.into());
            bounds.high = bounds.high.max(number.into());
        }
        bounds
    }
}

/// Packed numbers are added and subtracted, so this many times their range must fit in an `i64`.
const HEADROOM: i64 = 8;

impl Packing {
    /// `None` if the columns are too wide to share one number.
    pub fn new(bounds: &[Bounds]) -> Option<Self> {
        let mut columns = Vec::new();
        let mut range = HEADROOM;
        for &Bounds { low, high } in bounds {
            let least = i64::try_from(low).ok()?;
            let values = i64::try_from(high.checked_sub(low)?).ok()?.checked_add(1)?;
            range = range.checked_mul(values)?;
            columns.push(Column { least, values });
        }
        Some(Self { columns })
    }

    pub fn pack(&self, row: &[i64]) -> i64 {
        let mut packed = 0;
        for (value, column) in row.iter().zip(&self.columns).rev() {
            packed = packed * column.values + value;
        }
        packed
    }

    pub fn unpack(&self, poly: &Poly, denominator: UBig) -> Table {
        let least_row: Vec<i64> = self.columns.iter().map(|column| column.least).collect();
        let least = self.pack(&least_row);

        let width = self.columns.len();
        let mut cells = Vec::with_capacity(poly.len() * width);
        let mut weights = Vec::with_capacity(poly.len());
        for (packed, weight) in poly.terms() {
            let mut rest = packed - least;
            for column in &self.columns {
                let digit = if rest < column.values {
                    std::mem::take(&mut rest)
                } else {
                    let digit = rest % column.values;
                    rest /= column.values;
                    digit
                };
                cells.push(Ok(Number::whole(column.least + digit)));
            }
            weights.push(weight);
        }
        Table {
            width,
            cells,
            weights,
            denominator,
        }
    }
}
