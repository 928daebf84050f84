//! The ways that some dice can fall, in no order.

use std::rc::Rc;

use dashu_base::BitTest;
use dashu_int::UBig;

use super::graph::{Member, Rethrow, Source};
use crate::odds::budget::{Budget, Worked};
use crate::odds::cost::{self, Bytes, words};
use crate::odds::weights::Weights;
use crate::plan::{Again, CustomDice, Die, PoolSlot, Times};

/// Dice, each with the pool that it goes into.
pub type Placed = Vec<(PoolSlot, Die)>;

#[derive(PartialEq, Eq, Hash)]
pub struct Spread {
    pub ways: Vec<(Placed, UBig)>,
    pub denominator: UBig,
}

/// `C(n, 0)` to `C(n, n)`.
pub fn binomials(n: usize) -> Vec<UBig> {
    let mut row = vec![UBig::ONE];
    for k in 0..n {
        row.push(&row[k] * (n - k) / (k + 1));
    }
    row
}

/// About how many ways `count` dice can fall, in no order. More faces than 64 count as 64.
pub fn multisets(faces: usize, count: usize) -> f64 {
    (1..faces.min(64)).fold(1.0, |total, at| total * (count + at) as f64 / at as f64)
}

/// Many weights may be dropped, so each must be this many bits lighter than what is negligible.
const MARGIN_BITS: usize = 12;

/// The bit length below which a weight over `denominator` is not worth following.
pub fn least_bits(denominator: &UBig, budget: &Budget) -> usize {
    denominator
        .bit_len()
        .saturating_sub(MARGIN_BITS + -budget.negligible.log2() as usize)
}

impl Spread {
    pub fn certain(placed: Placed) -> Self {
        Self {
            ways: vec![(placed, UBig::ONE)],
            denominator: UBig::ONE,
        }
    }

    pub fn bytes(&self) -> Bytes {
        let dice: usize = self.ways.iter().map(|(placed, _)| placed.len()).sum();
        let typical = dice / self.ways.len().max(1);
        cost::multisets_bytes(self.ways.len() as u64, typical, words(&self.denominator))
    }

    /// The pools that any of its ways puts a die in.
    pub fn pools(&self) -> Vec<PoolSlot> {
        let mut pools: Vec<PoolSlot> = self.dice().map(|&(pool, _)| pool).collect();
        pools.sort_unstable();
        pools.dedup();
        pools
    }

    pub fn dice(&self) -> impl Iterator<Item = &(PoolSlot, Die)> {
        self.ways.iter().flat_map(|(placed, _)| placed)
    }

    pub fn is_cut_short(&self) -> bool {
        self.ways.iter().map(|(_, weight)| weight).sum::<UBig>() < self.denominator
    }

    pub fn of_faces(pool: PoolSlot, faces: impl Iterator<Item = Die>, of: u32) -> Self {
        Self {
            ways: faces.map(|die| (vec![(pool, die)], UBig::ONE)).collect(),
            denominator: of.into(),
        }
    }

    pub fn of_one(source: &Source, dice: &CustomDice, budget: &mut Budget) -> Worked<Rc<Self>> {
        match &source.member {
            Member::Listed(spread) => Ok(spread.clone()),
            Member::Die(kind) => {
                budget.spend(cost::list_faces(dice.faces(*kind)))?;
                Ok(Rc::new(Self::of_faces(
                    source.pools[0],
                    dice.every_face(*kind),
                    dice.faces(*kind),
                )))
            }
        }
    }

    /// Every multiset of `count` of these.
    pub fn several(&self, count: usize, budget: &mut Budget) -> Worked<Self> {
        let multisets = (0..count.min(self.ways.len() - 1)).fold(1.0, |total, at| {
            total * (count + self.ways.len() - 1 - at) as f64 / (at + 1) as f64
        }) as u64;
        let size = cost::words_in_power(self.denominator.bit_len(), count);
        budget.hold(cost::multisets_bytes(multisets, count, size))?;
        budget.spend(cost::multisets(multisets, count, size))?;

        let mut ways = Vec::new();
        // Each entry is a multiset so far: its dice, its weight, how many are left, and the next
        // way to use.
        let mut partial = vec![(Placed::new(), UBig::ONE, count, 0)];
        while let Some((mut placed, mut weight, left, at)) = partial.pop() {
            if left == 0 {
                ways.push((placed, weight));
                continue;
            }
            let (dice, own) = &self.ways[at];
            let is_last = at + 1 == self.ways.len();
            for taken in 0..left {
                if !is_last {
                    partial.push((placed.clone(), weight.clone(), left - taken, at + 1));
                }
                placed.extend(dice);
                weight = weight * own * (left - taken) / (taken + 1);
            }
            ways.push((placed, weight));
        }
        Ok(Self {
            ways,
            denominator: self.denominator.pow(count),
        })
    }

    /// These dice together with the others.
    pub fn and(&self, other: &Self, budget: &mut Budget) -> Worked<Self> {
        let denominator = &self.denominator * &other.denominator;
        let least = if other.is_cut_short() {
            least_bits(&denominator, budget)
        } else {
            0
        };
        budget.spend(cost::compare(self.ways.len(), other.ways.len()))?;

        let mut ways = Weights::new();
        for (first, weight) in &self.ways {
            for (second, own) in other
                .ways
                .iter()
                .filter(|(_, own)| weight.bit_len() + own.bit_len() > least)
            {
                let mut both = [&first[..], second].concat();
                budget.spend(cost::join_dice(both.len(), words(&denominator)))?;
                budget.hold(cost::joined_bytes(
                    ways.len(),
                    both.len(),
                    words(&denominator),
                ))?;
                both.sort_unstable();
                *ways.of(both) += weight * own;
            }
        }
        Ok(Self {
            ways: ways.finish(),
            denominator,
        })
    }

    /// What becomes of one die that is rolled again. `None` if that never stops.
    pub fn of_rethrown(
        die: Die,
        rethrow: &Rethrow,
        is_again: &dyn Fn(Die) -> bool,
        dice: &CustomDice,
        budget: &mut Budget,
    ) -> Worked<Option<Self>> {
        let sides = dice.faces(die.kind);
        budget.spend(cost::test_faces(sides))?;
        let (again, last): (Vec<Die>, Vec<Die>) = dice
            .every_face(die.kind)
            .partition(|&face| rethrow.times == Times::Repeatedly && is_again(face));
        if last.is_empty() {
            return Ok(None);
        }
        if rethrow.way == Again::Reroll {
            return Ok(Some(Self::of_faces(
                rethrow.pool,
                last.iter().copied(),
                last.len() as u32,
            )));
        }
        Self::of_chain(die, rethrow, &again, &last, budget).map(Some)
    }

    /// A die that explodes or compounds, one wave of extra throws at a time. The faces in `again`
    /// earn another throw, and those in `last` do not.
    fn of_chain(
        die: Die,
        rethrow: &Rethrow,
        again: &[Die],
        last: &[Die],
        budget: &mut Budget,
    ) -> Worked<Self> {
        let sides = (again.len() + last.len()) as u64;
        let depth = waves(again.len() as f64 / sides as f64, budget);
        budget.spend(cost::scale_waves(depth))?;

        let mut going = vec![(vec![(rethrow.pool, die)], UBig::ONE)];
        let mut ended = Weights::new();
        for wave in 1..=depth {
            let scale = UBig::from(sides).pow(depth - wave);
            let dice = if rethrow.way == Again::Compound {
                1
            } else {
                wave
            };
            let throws = going.len() as u64 * sides;
            budget.spend(cost::wave(throws, dice, words(&scale)))?;
            budget.hold(cost::wave_bytes(
                ended.len() as u64 + throws,
                dice,
                words(&scale),
            ))?;

            let mut still_going = Weights::new();
            for (placed, weight) in going {
                let scaled = &weight * &scale;
                for &face in last {
                    *ended.of(with_extra(&placed, face, rethrow)) += &scaled;
                }
                for &face in again {
                    *still_going.of(with_extra(&placed, face, rethrow)) += &weight;
                }
            }
            going = still_going.finish();
        }
        Ok(Self {
            ways: ended.finish(),
            denominator: UBig::from(sides).pow(depth),
        })
    }
}

/// A chain of dice after one more throw.
fn with_extra(placed: &Placed, face: Die, rethrow: &Rethrow) -> Placed {
    let mut chain = placed.clone();
    if rethrow.way == Again::Compound {
        let (_, die) = &mut chain[0];
        die.value = die.value.saturating_add(face.value);
    } else {
        let place = chain.partition_point(|&(_, other)| other < face);
        chain.insert(place, (rethrow.pool, face));
    }
    chain
}

/// How many extra throws to follow, when each leads to another with this chance.
pub fn waves(chance: f64, budget: &Budget) -> usize {
    if chance == 0.0 {
        1
    } else {
        (budget.negligible.ln() / chance.ln()).ceil().max(1.0) as usize
    }
}
