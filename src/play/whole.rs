//! A quicker way through the expressions that meet only whole numbers, which most do. Debug builds
//! check each of its answers against the general one.

use super::fault::Cell;
use crate::base::number::{Number, Rounding};
use crate::plan::{Binary, Expr, Unary};

fn of_cell(cell: &Cell) -> Option<i64> {
    cell.as_ref().ok()?.as_whole()
}

/// `None` at the first fraction, fault, overflow or rarer form.
#[inline(always)]
pub fn whole(expr: &Expr, cells: &[Cell]) -> Option<i64> {
    match expr {
        Expr::Slot(slot) => of_cell(&cells[slot.index()]),
        Expr::Number(number) | Expr::Named(number, _) => number.as_whole(),
        _ => branch(expr, cells),
    }
}

/// Kept apart from `whole`, so that the leaves of an expression cost no call.
fn branch(expr: &Expr, cells: &[Cell]) -> Option<i64> {
    match expr {
        Expr::Binary(operator, parts, _) => {
            let [left, right] = &**parts;
            binary(*operator, whole(left, cells)?, whole(right, cells)?)
        }
        Expr::Unary(Unary::Not, inner, _) => Some((whole(inner, cells)? == 0).into()),
        Expr::Unary(Unary::Negate, inner, _) => whole(inner, cells)?.checked_neg(),
        Expr::Unary(Unary::Abs, inner, _) => whole(inner, cells)?.checked_abs(),
        Expr::Unary(Unary::Round(rounding), inner, _) => rounded(*rounding, inner, cells),
        Expr::And(parts) => {
            let [left, right] = &**parts;
            if holds(left, cells)? {
                whole(right, cells)
            } else {
                Some(0)
            }
        }
        Expr::Or(parts) => {
            let [left, right] = &**parts;
            if holds(left, cells)? {
                Some(1)
            } else {
                whole(right, cells)
            }
        }
        Expr::If(parts) => {
            let [condition, then, otherwise] = &**parts;
            let taken = if holds(condition, cells)? {
                then
            } else {
                otherwise
            };
            whole(taken, cells)
        }
        Expr::Lookup(lookup) => {
            let key = of_cell(&cells[lookup.key.index()])?;
            whole(&lookup.row(Number::whole(key))?.value, cells)
        }
        Expr::Cases(cases, _) => {
            for case in cases {
                if let Some(when) = &case.when
                    && !holds(when, cells)?
                {
                    continue;
                }
                return whole(&case.value, cells);
            }
            None
        }
        _ => None,
    }
}

/// Most fractions are a whole number over another, and are rounded at once.
fn rounded(rounding: Rounding, inner: &Expr, cells: &[Cell]) -> Option<i64> {
    let Expr::Binary(Binary::Divide, parts, _) = inner else {
        return whole(inner, cells);
    };
    let [left, right] = &**parts;
    let dividend = whole(left, cells)?;
    let divisor = whole(right, cells).filter(|&divisor| divisor > 0)?;
    match rounding {
        Rounding::Down => Some(dividend.div_euclid(divisor)),
        Rounding::Up => Some(dividend.div_euclid(divisor) + i64::from(dividend % divisor != 0)),
        Rounding::TowardZero => Some(dividend / divisor),
        Rounding::Nearest => None,
    }
}

#[inline(always)]
fn holds(condition: &Expr, cells: &[Cell]) -> Option<bool> {
    Some(whole(condition, cells)? != 0)
}

#[inline(always)]
fn binary(operator: Binary, a: i64, b: i64) -> Option<i64> {
    match operator {
        Binary::Add => a.checked_add(b),
        Binary::Subtract => a.checked_sub(b),
        Binary::Multiply => a.checked_mul(b),
        Binary::Min => Some(a.min(b)),
        Binary::Max => Some(a.max(b)),
        Binary::Equal | Binary::Is => Some((a == b).into()),
        Binary::Differs | Binary::IsNot => Some((a != b).into()),
        Binary::Below => Some((a < b).into()),
        Binary::AtMost => Some((a <= b).into()),
        Binary::Above => Some((a > b).into()),
        Binary::AtLeast => Some((a >= b).into()),
        Binary::Divide | Binary::Remainder | Binary::Power | Binary::PercentOf => None,
    }
}
