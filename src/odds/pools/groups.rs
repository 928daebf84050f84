//! The ways that a die can turn out, once it has passed the pool words that treat it on its own.

use dashu_int::UBig;

use super::packing::Bounds;
use super::spread::waves;
use crate::odds::budget::Budget;
use crate::odds::chance::ratio;
use crate::plan::PoolSlot;

/// One way that a single die can turn out.
#[derive(Clone)]
pub struct Class {
    /// What it adds to each of the cluster's outputs.
    pub adds: Vec<i64>,
    /// The values that it puts in the pools whose order matters.
    pub dice: Vec<(PoolSlot, i64)>,
    pub weight: UBig,
}

/// Like dice, as the ways that one of them can turn out.
#[derive(Clone)]
pub struct Group {
    pub classes: Vec<Class>,
    pub denominator: UBig,
}

/// The dice of one source.
pub struct Family {
    /// The most that any case has.
    pub count: usize,
    /// With `extras`, only the dice that earn none.
    pub first: Group,
    pub extras: Option<Extras>,
}

/// Exploding dice as groups of like dice: each die that earns one is followed by any number of
/// extra dice that earn another, and then by one that does not.
pub struct Extras {
    pub earning: Group,
    pub chained: Group,
    pub last: Group,
}

impl Class {
    /// Two dice that turn out in these ways, as one member.
    pub fn and(&self, other: &Self) -> Self {
        let adds = self.adds.iter().zip(&other.adds);
        Self {
            adds: adds
                .map(|(own, other)| own.saturating_add(*other))
                .collect(),
            dice: [&self.dice[..], &other.dice].concat(),
            weight: &self.weight * &other.weight,
        }
    }
}

impl Extras {
    /// The chance that an extra die earns another.
    pub fn chain_chance(&self) -> f64 {
        ratio(&self.chained.total(), &self.chained.denominator)
    }

    /// How many extra dice that earn another are followed, for each of `count` dice.
    pub fn chain_length(&self, count: usize, budget: &Budget) -> usize {
        let chance = self.chain_chance();
        if chance == 0.0 {
            return 0;
        }
        waves(chance, budget) + (-(count as f64).ln() / chance.ln()).ceil() as usize
    }
}

impl Family {
    pub fn groups(&self) -> impl Iterator<Item = &Group> + Clone {
        let extras = self
            .extras
            .iter()
            .flat_map(|extras| [&extras.earning, &extras.chained, &extras.last]);
        std::iter::once(&self.first).chain(extras)
    }

    pub fn is_open_ended(&self) -> bool {
        match &self.extras {
            Some(extras) => !extras.chained.classes.is_empty(),
            None => self.first.total() < self.first.denominator,
        }
    }
}

/// What one die of these classes can add to each of so many outputs.
pub fn reach<'a>(classes: impl Iterator<Item = &'a Class> + Clone, width: usize) -> Vec<Bounds> {
    let adds = |column: usize| classes.clone().map(move |class| class.adds[column]);
    (0..width)
        .map(|column| Bounds::around(adds(column)))
        .collect()
}

impl Group {
    pub fn total(&self) -> UBig {
        self.classes.iter().map(|class| &class.weight).sum()
    }
}
