//! Arithmetic and logic over slots. An expression draws no dice and reads no pool.

use std::sync::Arc;

use super::{Accepts, Origin, Site, Slot};
use crate::base::name::Text;
use crate::base::number::{Interval, Number, Rounding};

#[derive(Clone)]
pub enum Expr {
    Number(Number),
    /// A constant that has a name: a step, a choice, yes or no.
    Named(Number, Text),
    Slot(Slot),
    Unary(Unary, Box<Expr>, Site),
    Binary(Binary, Box<[Expr; 2]>, Site),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    /// The slot or, if nobody supplied it or it was not rolled, the expression.
    Otherwise(Slot, Box<Expr>),
    Within(Box<Expr>, Arc<[Interval]>),
    /// Fails unless the input accepts the number.
    Checked(Box<Expr>, Arc<Accepts>, Site),
    /// Fails unless the position is that of a step.
    OnLadder(Box<Expr>, Site),
    Mapped(Box<Expr>, Arc<Mapping>),
    /// A position moved by an amount, stopping at 0 and at the last position.
    Shifted(Box<[Expr; 2]>, i64, Site),
    Lookup(Box<Lookup>),
    /// The first case that holds.
    Cases(Vec<Case>, Site),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Not,
    Negate,
    Abs,
    Round(Rounding),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    PercentOf,
    Min,
    Max,
    Equal,
    Differs,
    Below,
    AtMost,
    Above,
    AtLeast,
    Is,
    IsNot,
}

/// A fixed conversion, such as from a ladder's numbers to its steps.
pub struct Mapping {
    sorted: Vec<(Number, Number)>,
    ranges: Vec<(Interval, Number)>,
    otherwise: Number,
}

impl Mapping {
    /// Of several pairs for one number, the first counts.
    pub fn new(pairs: impl Iterator<Item = (Number, Number)>, otherwise: Number) -> Arc<Self> {
        Self::with_ranges(pairs, Vec::new(), otherwise)
    }

    /// A number that is in no pair is looked for in the ranges.
    pub fn with_ranges(
        pairs: impl Iterator<Item = (Number, Number)>,
        ranges: Vec<(Interval, Number)>,
        otherwise: Number,
    ) -> Arc<Self> {
        let mut sorted: Vec<_> = pairs.collect();
        sorted.sort_by_key(|&(from, _)| from);
        sorted.dedup_by_key(|&mut (from, _)| from);
        Arc::new(Self {
            sorted,
            ranges,
            otherwise,
        })
    }

    pub fn get(&self, from: Number) -> Number {
        if let Ok(at) = self.sorted.binary_search_by_key(&from, |&(from, _)| from) {
            return self.sorted[at].1;
        }
        let range = self.ranges.iter().find(|(range, _)| range.contains(from));
        range.map_or(self.otherwise, |&(_, to)| to)
    }
}

#[derive(Clone)]
pub struct Lookup {
    pub key: Slot,
    pub rows: Vec<LookupRow>,
    pub site: Site,
}

#[derive(Clone)]
pub struct LookupRow {
    pub keys: Arc<[Interval]>,
    pub value: Expr,
    pub label: Option<Text>,
    pub origin: Arc<Origin>,
    /// The keys in the author's words.
    pub heading: Text,
}

impl Lookup {
    #[inline]
    pub fn row(&self, key: Number) -> Option<&LookupRow> {
        self.rows
            .iter()
            .find(|row| row.keys.iter().any(|keys| keys.contains(key)))
    }
}

#[derive(Clone)]
pub struct Case {
    /// `None` for `otherwise`.
    pub when: Option<Expr>,
    pub value: Expr,
    pub label: Option<Text>,
    pub origin: Arc<Origin>,
}

impl Expr {
    pub fn whole(number: i64) -> Self {
        Self::Number(Number::whole(number))
    }

    pub fn yes_no(yes: bool) -> Self {
        Self::Named(yes.into(), (if yes { "yes" } else { "no" }).into())
    }

    pub fn binary(operator: Binary, left: Expr, right: Expr, site: Site) -> Self {
        Self::Binary(operator, Box::new([left, right]), site)
    }

    pub fn negation(self) -> Self {
        Self::Unary(Unary::Not, Box::new(self), Site::default())
    }

    pub fn and(self, other: Expr) -> Self {
        Self::And(Box::new([self, other]))
    }

    pub fn pick(when: Expr, then: Expr, otherwise: Expr) -> Self {
        Self::If(Box::new([when, then, otherwise]))
    }

    pub fn constant(&self) -> Option<Number> {
        match self {
            Self::Number(number) | Self::Named(number, _) => Some(*number),
            _ => None,
        }
    }

    /// The slot that this node reads itself, apart from those its children read.
    pub fn own_slot(&self) -> Option<Slot> {
        match self {
            Self::Slot(slot) | Self::Otherwise(slot, _) => Some(*slot),
            Self::Lookup(lookup) => Some(lookup.key),
            _ => None,
        }
    }

    pub fn each_child<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            Self::Number(_) | Self::Named(..) | Self::Slot(_) => {}
            Self::Unary(_, one, _)
            | Self::Otherwise(_, one)
            | Self::Within(one, _)
            | Self::Checked(one, ..)
            | Self::OnLadder(one, _)
            | Self::Mapped(one, _) => visit(one),
            Self::Binary(_, two, _) | Self::And(two) | Self::Or(two) | Self::Shifted(two, ..) => {
                let [left, right] = &**two;
                visit(left);
                visit(right);
            }
            Self::If(three) => {
                for part in three.iter() {
                    visit(part);
                }
            }
            Self::Lookup(lookup) => {
                for row in &lookup.rows {
                    visit(&row.value);
                }
            }
            Self::Cases(cases, _) => {
                for case in cases {
                    if let Some(when) = &case.when {
                        visit(when);
                    }
                    visit(&case.value);
                }
            }
        }
    }

    pub fn each_slot(&self, visit: &mut impl FnMut(Slot)) {
        if let Some(slot) = self.own_slot() {
            visit(slot);
        }
        self.each_child(&mut |child| child.each_slot(visit));
    }

    pub fn each_child_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        match self {
            Self::Number(_) | Self::Named(..) | Self::Slot(_) => {}
            Self::Unary(_, one, _)
            | Self::Otherwise(_, one)
            | Self::Within(one, _)
            | Self::Checked(one, ..)
            | Self::OnLadder(one, _)
            | Self::Mapped(one, _) => visit(one),
            Self::Binary(_, two, _) | Self::And(two) | Self::Or(two) | Self::Shifted(two, ..) => {
                let [left, right] = &mut **two;
                visit(left);
                visit(right);
            }
            Self::If(three) => {
                for part in three.iter_mut() {
                    visit(part);
                }
            }
            Self::Lookup(lookup) => {
                for row in &mut lookup.rows {
                    visit(&mut row.value);
                }
            }
            Self::Cases(cases, _) => {
                for case in cases {
                    if let Some(when) = &mut case.when {
                        visit(when);
                    }
                    visit(&mut case.value);
                }
            }
        }
    }

    /// Puts `with` wherever it reads `slot` as an operand.
    pub fn substitute(&mut self, slot: Slot, with: &Expr) {
        match self {
            Self::Slot(own) if *own == slot => *self = with.clone(),
            _ => self.each_child_mut(&mut |child| child.substitute(slot, with)),
        }
    }

    /// How many nodes it has: the most work that evaluating it can take.
    pub fn size(&self) -> usize {
        let mut size = 1;
        self.each_child(&mut |child| size += child.size());
        size
    }
}

impl Binary {
    pub fn compares_numbers(self) -> bool {
        matches!(
            self,
            Self::Equal | Self::Differs | Self::Below | Self::AtMost | Self::Above | Self::AtLeast
        )
    }

    /// The comparison that holds exactly when this one does not.
    pub fn opposite(self) -> Self {
        match self {
            Self::Equal => Self::Differs,
            Self::Differs => Self::Equal,
            Self::Below => Self::AtLeast,
            Self::AtLeast => Self::Below,
            Self::Above => Self::AtMost,
            Self::AtMost => Self::Above,
            Self::Is => Self::IsNot,
            Self::IsNot => Self::Is,
            _ => self,
        }
    }
}
