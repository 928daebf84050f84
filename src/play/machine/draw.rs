//! Throws dice as at the table: all the dice of a term, then its extra dice wave by wave.

use super::{Machine, Watcher, needed};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;
use crate::base::source::Span;
use crate::plan::{Again, Die, DieKind, Draw, FaceTest, Plan, Sides, Site, Times};
use crate::play::offer::Player;
use crate::play::{Cell, DiceSource, Fault, FaultKind, Frame, eval, pool};

/// The sides of each of the two dice that make a `d66`.
const DIGIT_SIDES: u32 = 6;

/// Which dice of a pool roll again, and how.
struct Rethrow<'a> {
    way: Again,
    times: Times,
    /// How many dice may start rolling again. The lowest are picked.
    most: usize,
    faces: &'a [FaceTest],
    may_be_cards: bool,
    site: Site,
}

#[inline]
pub fn die_kind(sides: &Sides, cells: &[Cell], site: Site) -> Result<DieKind, Fault> {
    match sides {
        Sides::Fixed(kind) => Ok(*kind),
        Sides::Numbered(sides) => {
            let sides = eval(sides, cells)?;
            match sides.as_whole() {
                Some(whole @ 1..=limits::SIDES) => Ok(DieKind::Sides(whole as u32)),
                _ => Err(Fault::about(FaultKind::BadSides, site, sides)),
            }
        }
    }
}

pub fn too_many_dice(roll: &Span) -> Diagnostic {
    Diagnostic::error(
        Code::Limit,
        format!("This roll throws more than {} dice.", limits::DICE),
    )
    .at(roll, "too many")
    .help("If it is in a `repeat`, check that the `until` can come true.")
}

pub fn endless(roll: &Span) -> Diagnostic {
    Diagnostic::error(
        Code::EndlessRoll,
        "This roll can never stop, because every face rolls again.",
    )
    .at(roll, "endless")
    .help("Leave out at least one face, or add `once`, as in `explode once on 1`.")
}

impl<D: DiceSource, W: Watcher, P: Player> Machine<D, W, P> {
    #[inline]
    pub(super) fn draw(
        &mut self,
        plan: &Plan,
        draw: &Draw,
        site: Site,
        frame: &Frame,
        into: &mut Vec<Die>,
    ) -> Result<(), Diagnostic> {
        match draw {
            Draw::Throw { count, sides } => {
                let count = needed(plan, pool::count(count, &frame.cells, site))?;
                let kind = needed(plan, die_kind(sides, &frame.cells, site))?;
                self.reserve(count, plan.site(site))?;
                self.throw_all(plan, kind, count, plan.site(site), into)
            }
            Draw::Each { from } => {
                let unthrown = needed(plan, frame.pools[from.index()].dice())?;
                self.reserve(unthrown.len(), plan.site(site))?;
                for die in unthrown {
                    into.push(self.throw(plan, die.kind, plan.site(site))?);
                }
                Ok(())
            }
            Draw::Cards { deck, count } => {
                let deck =
                    DieKind::Custom(needed(plan, eval(deck, &frame.cells))?.numerator() as u32);
                let wanted = needed(plan, pool::count(count, &frame.cells, site))?;
                let count = wanted.min(self.decks.cards_left(deck, &plan.dice));
                self.reserve(count, plan.site(site))?;
                for _ in 0..count {
                    into.push(self.take_card(plan, deck, plan.site(site))?);
                }
                Ok(())
            }
            Draw::Chosen { from, kept, .. } => {
                into.extend_from_slice(needed(plan, frame.pools[from.index()].dice())?);
                let kept = needed(plan, frame.pools[kept.index()].dice())?;
                self.roll_all_except(plan, kept, site, into)
            }
            Draw::Again {
                from,
                way,
                times,
                most,
                faces,
                may_be_cards,
            } => {
                let most = match most {
                    Some(most) => needed(plan, pool::count(most, &frame.cells, site))?,
                    None => usize::MAX,
                };
                into.extend_from_slice(needed(plan, frame.pools[from.index()].dice())?);
                self.spend(plan, into.len() * faces.len(), site)?;

                let rethrow = Rethrow {
                    way: *way,
                    times: *times,
                    most,
                    faces,
                    may_be_cards: *may_be_cards,
                    site,
                };
                self.roll_again(plan, &rethrow, &frame.cells, into)
            }
        }
    }

    /// Stops the run if it has to wait for dice, since no more can be thrown along with them.
    #[inline(always)]
    pub(super) fn end_throw(&self) -> Result<(), Diagnostic> {
        if self.dice.is_waiting() {
            return Err(Diagnostic::request(
                Code::WrongDice,
                "The dice have not been thrown.",
            ));
        }
        Ok(())
    }

    /// Counts dice against the limit before they are thrown.
    #[inline]
    fn reserve(&mut self, count: usize, roll: &Span) -> Result<(), Diagnostic> {
        self.thrown = self.thrown.saturating_add(count);
        if self.thrown > limits::DICE {
            Err(too_many_dice(roll))
        } else {
            Ok(())
        }
    }

    #[inline]
    fn throw_all(
        &mut self,
        plan: &Plan,
        kind: DieKind,
        count: usize,
        roll: &Span,
        into: &mut Vec<Die>,
    ) -> Result<(), Diagnostic> {
        into.resize(count, Die::unthrown(kind));
        // The same loop twice, so that the one for numbered dice is compiled for them alone.
        if let DieKind::Sides(sides) = kind {
            for die in into {
                *die = self.throw(plan, DieKind::Sides(sides), roll)?;
            }
        } else {
            for die in into {
                *die = self.throw(plan, kind, roll)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn throw(
        &mut self,
        plan: &Plan,
        kind: DieKind,
        roll: &Span,
    ) -> Result<Die, Diagnostic> {
        if kind == DieKind::TensAndUnits {
            return self.tens_and_units(plan, roll);
        }
        let die = plan.dice.die(kind, self.dice.face(kind, &plan.dice, roll)?);
        self.watcher.drew(plan, die);
        Ok(die)
    }

    #[cold]
    fn tens_and_units(&mut self, plan: &Plan, roll: &Span) -> Result<Die, Diagnostic> {
        let tens = self.throw(plan, DieKind::Sides(DIGIT_SIDES), roll)?;
        let units = self.throw(plan, DieKind::Sides(DIGIT_SIDES), roll)?;
        let face = tens.face * DIGIT_SIDES + units.face;
        Ok(plan.dice.die(DieKind::TensAndUnits, face))
    }

    fn roll_all_except(
        &mut self,
        plan: &Plan,
        kept: &[Die],
        site: Site,
        dice: &mut [Die],
    ) -> Result<(), Diagnostic> {
        self.spend(plan, dice.len(), site)?;
        let is_kept = pool::matched(dice, kept, &plan.dice);
        self.wave.clear();
        self.wave.extend((0..dice.len()).filter(|&at| !is_kept[at]));
        self.fit_wave_to_decks(plan, dice, 0);

        self.reserve(self.wave.len(), plan.site(site))?;
        for place in 0..self.wave.len() {
            let at = self.wave[place];
            dice[at] = self.another(plan, dice[at], plan.site(site))?;
        }
        Ok(())
    }

    fn roll_again(
        &mut self,
        plan: &Plan,
        rethrow: &Rethrow,
        cells: &[Cell],
        dice: &mut Vec<Die>,
    ) -> Result<(), Diagnostic> {
        let roll = plan.site(rethrow.site);
        let repeats = rethrow.times == Times::Repeatedly;
        let rolls_again = |die| needed(plan, pool::shows(die, rethrow.faces, cells, &plan.dice));
        self.queue_first_wave(dice, rethrow.most, rolls_again)?;

        // New dice join the end of the queue, so one wave is finished before the next starts.
        let mut done = 0;
        let mut wave_end = 0;
        loop {
            if done == wave_end {
                self.end_throw()?;
                if rethrow.may_be_cards {
                    self.fit_wave_to_decks(plan, dice, done);
                }
                wave_end = self.wave.len();
            }
            let Some(&parent) = self.wave.get(done) else {
                return Ok(());
            };
            done += 1;

            let kind = dice[parent].kind;
            if let Err(too_many) = self.reserve(1, roll) {
                let mut faces = plan.dice.every_face(kind);
                let never_stops = repeats && faces.all(|die| rolls_again(die).unwrap_or(false));
                return Err(if never_stops { endless(roll) } else { too_many });
            }

            let die = self.another(plan, dice[parent], roll)?;
            let at = needed(plan, rethrow.put(die, parent, dice))?;
            if repeats && rolls_again(die)? {
                self.wave.push(at);
            }
        }
    }

    /// Queues the dice that roll again in the order thrown, or the lowest `most` of them.
    #[inline]
    fn queue_first_wave(
        &mut self,
        dice: &[Die],
        most: usize,
        rolls_again: impl Fn(Die) -> Result<bool, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.wave.clear();
        for (at, &die) in dice.iter().enumerate() {
            if rolls_again(die)? {
                self.wave.push(at);
            }
        }

        if self.wave.len() > most {
            self.wave.sort_unstable_by_key(|&at| (dice[at], at));
            self.wave.truncate(most);
            self.wave.sort_unstable();
        }
        Ok(())
    }
}

impl Rethrow<'_> {
    /// Puts a die that was thrown for the one at `parent` into the pool, and says where it went.
    #[inline]
    fn put(&self, die: Die, parent: usize, dice: &mut Vec<Die>) -> Result<usize, Fault> {
        match self.way {
            Again::Reroll => {
                dice[parent] = die;
                Ok(parent)
            }
            Again::Compound => {
                let sum = dice[parent].value.checked_add(die.value);
                dice[parent].value = sum.ok_or(Fault::new(FaultKind::TooLarge, self.site))?;
                Ok(parent)
            }
            Again::Explode => {
                dice.push(die);
                Ok(dice.len() - 1)
            }
        }
    }
}
