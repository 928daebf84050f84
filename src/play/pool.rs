//! The meaning of pool words. Dice keep the order they were thrown in.

use super::eval::{binary, eval};
use super::fault::{Cell, Fault, FaultKind};
use super::frame::Pool;
use super::machine::die_kind;
use crate::base::limits;
use crate::base::number::{Number, Rounding};
use crate::plan::{
    CustomDice, Die, DieKind, Expr, FaceTest, Pairing, PoolSlot, Question, Shape, Site, View,
};
use crate::play::groups::most_groups;

/// So many like dice are quicker to compare each with each than to sort.
const FEW_DICE: usize = 16;

/// An expression that says how many, which must be a whole number and not negative.
#[inline]
pub fn count(expr: &Expr, cells: &[Cell], site: Site) -> Result<usize, Fault> {
    let number = eval(expr, cells)?;
    number
        .as_whole()
        .and_then(|whole| whole.try_into().ok())
        .ok_or_else(|| Fault::about(FaultKind::BadCount, site, number))
}

/// Whether a die passes any of the tests.
#[inline]
pub fn shows(
    die: Die,
    faces: &[FaceTest],
    cells: &[Cell],
    dice: &CustomDice,
) -> Result<bool, Fault> {
    let value = Number::whole(die.value);
    for test in faces {
        let matches = match test {
            FaceTest::Top => dice.is_top(die),
            FaceTest::Compared(operator, bound) => {
                binary(*operator, value, eval(bound, cells)?, Site::default())?.is_yes()
            }
            FaceTest::Between(low, high) => {
                (eval(low, cells)?..=eval(high, cells)?).contains(&value)
            }
            FaceTest::Symbol(symbol) => dice.count_symbol(die, symbol) > 0,
        };
        if matches {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Works on pools, with one spare list to sort in.
pub struct PoolOps<'a> {
    pub dice: &'a CustomDice,
    pub sorted: &'a mut Vec<Die>,
    pub site: Site,
}

/// One end of a pool that is sorted by value.
#[derive(Clone, Copy)]
enum End {
    Highest,
    Lowest,
}

impl End {
    fn new(highest: bool) -> Self {
        if highest { Self::Highest } else { Self::Lowest }
    }

    fn opposite(self) -> Self {
        match self {
            Self::Highest => Self::Lowest,
            Self::Lowest => Self::Highest,
        }
    }
}

impl PoolOps<'_> {
    fn sort(&mut self, dice: &[Die]) {
        self.sorted.clear();
        self.sorted.extend_from_slice(dice);
        self.sorted.sort_unstable();
    }

    /// Adds to `work` what goes beyond a look at each die.
    #[inline]
    pub fn ask(
        &mut self,
        question: &Question,
        pool: &Pool,
        cells: &[Cell],
        work: &mut u64,
    ) -> Cell {
        let pool = pool.dice()?;
        match question {
            Question::Sum => {
                let sum: i128 = pool.iter().map(|die| i128::from(die.value)).sum();
                match i64::try_from(sum) {
                    Ok(sum) => Ok(Number::whole(sum)),
                    Err(_) => Err(Fault::new(FaultKind::TooLarge, self.site)),
                }
            }
            Question::Count => Ok(pool.len().into()),
            Question::Groups(target) => self.groups(pool, eval(target, cells)?, work),
            Question::Sides => {
                let sides = pool.iter().map(|die| self.dice.faces(die.kind) as usize);
                Ok(sides.sum::<usize>().into())
            }
            Question::Symbol(symbol) => {
                let symbols = pool.iter().map(|&die| self.dice.count_symbol(die, symbol));
                Ok(symbols.sum::<usize>().into())
            }
            Question::Ranked { highest, nth } => {
                let nth = count(nth, cells, self.site)?;
                Ok(self.ranked(pool, nth, End::new(*highest)))
            }
        }
    }

    fn groups(&self, pool: &[Die], target: Number, work: &mut u64) -> Cell {
        if target <= Number::ZERO {
            return Err(Fault::about(FaultKind::BadTarget, self.site, target));
        }
        let groups = most_groups(pool, target.rounded(Rounding::Up).numerator(), work);
        groups
            .map(Number::from)
            .ok_or(Fault::new(FaultKind::TooManyGroupings, self.site))
    }

    /// The value of the `nth` die from one end, counted from 1. It is 0 if there is no such die.
    #[inline]
    fn ranked(&mut self, pool: &[Die], nth: usize, end: End) -> Number {
        if nth == 0 || nth > pool.len() {
            return Number::ZERO;
        }

        self.sort(pool);
        let at = match end {
            End::Highest => pool.len() - nth,
            End::Lowest => nth - 1,
        };
        Number::whole(self.sorted[at].value)
    }

    /// Fills `into`, which starts empty.
    pub fn view(
        &mut self,
        view: &View,
        pools: &[Pool],
        cells: &mut [Cell],
        into: &mut Vec<Die>,
    ) -> Result<(), Fault> {
        let pool = |slot: &PoolSlot| pools[slot.index()].dice();
        match view {
            View::Empty => {}
            View::Same(from) => into.extend_from_slice(pool(from)?),
            View::Unthrown {
                count: how_many,
                sides,
            } => {
                let how_many = count(how_many, cells, self.site)?;
                if how_many > limits::DICE {
                    return Err(Fault::new(FaultKind::TooManyDice, self.site));
                }
                into.resize(how_many, Die::unthrown(die_kind(sides, cells, self.site)?));
            }
            View::OfStep { step, ladder } => {
                let code = ladder
                    .step(eval(step, cells)?)
                    .and_then(|step| step.code.as_ref());
                into.extend(
                    code.ok_or(Fault::new(FaultKind::OffLadder, self.site))?
                        .dice
                        .dice(),
                );
            }
            View::Select {
                from,
                keep,
                highest,
                count: how_many,
            } => {
                let from = pool(from)?;
                let how_many = count(how_many, cells, self.site)?.min(from.len());
                let end = End::new(*highest);
                if *keep {
                    self.keep(from, how_many, end, into);
                } else {
                    self.keep(from, from.len() - how_many, end.opposite(), into);
                }
            }
            View::Showing { from, faces } => {
                for &die in pool(from)? {
                    if shows(die, faces, cells, self.dice)? {
                        into.push(die);
                    }
                }
            }
            View::Scored {
                from,
                face,
                size,
                score,
            } => {
                for &die in pool(from)? {
                    cells[face.index()] = Ok(Number::whole(die.value));
                    if let Some(size) = size {
                        cells[size.index()] = Ok(Number::whole(self.dice.faces(die.kind).into()));
                    }
                    let value = eval(score, cells)?
                        .as_whole()
                        .ok_or(Fault::new(FaultKind::FractionalDie, self.site))?;
                    into.push(Die { value, ..die });
                }
            }
            View::Natural { from, sides } => {
                let kind = die_kind(sides, cells, self.site)?;
                let of_kind = pool(from)?.iter().filter(|die| die.kind == kind);
                into.extend(of_kind.map(|die| self.dice.die(kind, die.face)));
            }
            View::Shape { from, shape } => self.shape(*shape, pool(from)?, into),
            View::Pair {
                from,
                other,
                pairing,
            } => self.pair(*pairing, pool(from)?, pool(other)?, into),
            View::Pick {
                when,
                then,
                otherwise,
            } => {
                let holds = eval(when, cells)?.is_yes();
                into.extend_from_slice(pool(if holds { then } else { otherwise })?);
            }
        }
        Ok(())
    }

    /// Keeps the dice at one end, in the order thrown. Of equal dice, the earliest are kept.
    fn keep(&mut self, from: &[Die], how_many: usize, end: End, into: &mut Vec<Die>) {
        if how_many == 0 {
            return;
        }

        if from.len() <= FEW_DICE && from.iter().all(|die| is_like(die, &from[0])) {
            keep_by_counting(from, how_many, end, into);
        } else {
            self.keep_by_sorting(from, how_many, end, into);
        }
    }

    fn keep_by_sorting(&mut self, from: &[Die], how_many: usize, end: End, into: &mut Vec<Die>) {
        // The edge is the kept die that is nearest to being dropped.
        self.sort(from);
        let dropped = from.len() - how_many;
        let (kept, edge) = match end {
            End::Highest => (&self.sorted[dropped..], self.sorted[dropped]),
            End::Lowest => (&self.sorted[..how_many], self.sorted[how_many - 1]),
        };

        let mut ties_to_keep = kept.iter().filter(|&&die| die == edge).count();
        for &die in from {
            let is_past_edge = match end {
                End::Highest => die > edge,
                End::Lowest => die < edge,
            };
            if is_past_edge {
                into.push(die);
            } else if die == edge && ties_to_keep > 0 {
                ties_to_keep -= 1;
                into.push(die);
            }
        }
    }

    fn shape(&mut self, shape: Shape, from: &[Die], into: &mut Vec<Die>) {
        self.sort(from);
        if shape == Shape::LongestRun {
            self.sorted.dedup_by_key(|die| die.value);
        }

        let sets = self.sorted.chunk_by(|a, b| a.value == b.value);
        match shape {
            Shape::LargestSet => {
                into.extend_from_slice(sets.max_by_key(|set| set.len()).unwrap_or_default())
            }
            Shape::Distinct => into.extend(sets.map(|set| set[0])),
            Shape::Matching => into.extend(sets.filter(|set| set.len() > 1).flatten()),
            Shape::SetSizes => {
                let sizes = sets.map(<[Die]>::len).filter(|&size| size > 1);
                into.extend(sizes.map(|size| Die::result(size as i64)));
            }
            Shape::LongestRun => {
                let runs = self.sorted.chunk_by(|a, b| a.value + 1 == b.value);
                into.extend_from_slice(runs.max_by_key(|run| run.len()).unwrap_or_default());
            }
        }
    }

    fn pair(&mut self, pairing: Pairing, from: &[Die], other: &[Die], into: &mut Vec<Die>) {
        into.extend_from_slice(from);
        match pairing {
            Pairing::Joined => return into.extend_from_slice(other),
            Pairing::Except => return self.take_out(other, into),
            _ => {}
        }

        // Both pools are lined up from the highest die down, and each die faces at most one other.
        self.sort(other);
        into.sort_unstable_by(|a, b| b.cmp(a));
        let mut others = self.sorted.iter().rev().map(|die| die.value).peekable();

        if pairing == Pairing::Outranking {
            let faced = into.iter().map(|&die| (die, others.next()));
            let mut unequal = faced.skip_while(|&(die, other)| Some(die.value) == other);
            let winner = unequal
                .next()
                .filter(|&(die, other)| Some(die.value) > other);
            into.clear();
            return into.extend(winner.map(|(die, _)| die));
        }

        into.retain(|die| match pairing {
            Pairing::Beating => others.next().is_some_and(|other| die.value > other),
            Pairing::Meeting => others.next().is_some_and(|other| die.value >= other),
            _ => {
                // Higher dice have nothing left to cancel.
                while others.peek().is_some_and(|&other| other > die.value) {
                    others.next();
                }
                let cancelled_by = others.next_if_eq(&die.value);
                cancelled_by.is_none()
            }
        });
    }

    /// Takes out of `pool` one like die for each of `others`.
    fn take_out(&mut self, others: &[Die], pool: &mut Vec<Die>) {
        let mut is_matched = matched(pool, others, self.dice).into_iter();
        pool.retain(|_| is_matched.next() == Some(false));
    }
}

/// Whether two dice are in the order of their values, and equal if those are.
#[inline]
fn is_like(die: &Die, other: &Die) -> bool {
    let is_natural = matches!(die.kind, DieKind::Sides(_)) && die.value == i64::from(die.face) + 1;
    is_natural && die.kind == other.kind
}

/// Keeps each of a few like dice that has too few ahead of it. Unlike sorting, that takes no guess
/// at a branch, and the processor makes several comparisons at once.
#[inline]
fn keep_by_counting(from: &[Die], how_many: usize, end: End, into: &mut Vec<Die>) {
    let mut places = [i32::MAX; FEW_DICE];
    for (at, die) in from.iter().enumerate() {
        let face = match end {
            End::Highest => -(die.face as i32),
            End::Lowest => die.face as i32,
        };
        places[at] = face * FEW_DICE as i32 + at as i32;
    }

    let mut kept = 0_u32;
    for (at, place) in places[..from.len()].iter().enumerate() {
        let ahead: u32 = places.iter().map(|other| u32::from(other < place)).sum();
        kept |= u32::from((ahead as usize) < how_many) << at;
    }
    while kept != 0 {
        into.push(from[kept.trailing_zeros() as usize]);
        kept &= kept - 1;
    }
}

/// For each die of `pool`, whether one of `others` is matched with it.
///
/// Of several like dice the lowest in the order of [`Die`] go first, and then the earliest, so
/// that what is left does not depend on the order that they were thrown in.
pub fn matched(pool: &[Die], others: &[Die], dice: &CustomDice) -> Vec<bool> {
    let mut places: Vec<usize> = (0..pool.len()).collect();
    places.sort_by_key(|&at| pool[at]);
    let mut waiting = others.to_vec();
    waiting.sort_unstable();

    let mut is_matched = vec![false; pool.len()];
    let size = |die: &Die| (die.value, die.kind);
    let mut rest = &places[..];
    for equals in waiting.chunk_by(Die::eq) {
        let other = equals[0];
        rest = &rest[rest.partition_point(|&at| size(&pool[at]) < size(&other))..];

        let mut wanted = equals.len();
        for &at in rest
            .iter()
            .take_while(|&&at| size(&pool[at]) == size(&other))
        {
            if wanted > 0 && !is_matched[at] && dice.are_alike(pool[at], other) {
                is_matched[at] = true;
                wanted -= 1;
            }
        }
    }
    is_matched
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::SeededDice;

    #[test]
    fn counting_keeps_the_dice_that_sorting_does() {
        let dice = CustomDice::default();
        let mut ops = PoolOps {
            dice: &dice,
            sorted: &mut Vec::new(),
            site: Site::default(),
        };
        let mut random = SeededDice::new(1);
        for _ in 0..2_000 {
            let sides = [2, 6, limits::SIDES as u32][random.below(3) as usize];
            let size = 1 + random.below(FEW_DICE as u32);
            let pool: Vec<Die> = (0..size)
                .map(|_| dice.die(DieKind::Sides(sides), random.below(sides)))
                .collect();
            let (how_many, end) = (
                1 + random.below(size) as usize,
                End::new(random.below(2) == 0),
            );

            let (mut counted, mut sorted) = (Vec::new(), Vec::new());
            keep_by_counting(&pool, how_many, end, &mut counted);
            ops.keep_by_sorting(&pool, how_many, end, &mut sorted);
            assert_eq!(counted, sorted);
        }
    }
}
