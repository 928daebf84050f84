//! Where faces come from: a seed, or the library's user.

use std::sync::Arc;

use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};
use serde::Serialize;

use crate::base::diagnostic::{Blame, Code, Diagnostic};
use crate::base::source::Span;
use crate::plan::{CustomDice, DieKind};

pub trait DiceSource {
    /// Which face of this kind of die comes up, counted from 0. `roll` is the line that throws it.
    fn face(&mut self, kind: DieKind, dice: &CustomDice, roll: &Span) -> Result<u32, Diagnostic>;

    /// The face of the next card of a deck, which has so many `left` of each and is not empty.
    fn card(
        &mut self,
        _deck: DieKind,
        left: &[u32],
        dice: &CustomDice,
        roll: &Span,
    ) -> Result<u32, Diagnostic> {
        let place = self.face(DieKind::Sides(left.iter().sum()), dice, roll)?;
        Ok(face_of_card(place, left))
    }

    /// Whether it has given stand-ins for dice that are yet to be thrown. The machine then goes on
    /// only as far as the throw does, and nothing reads those faces.
    #[inline(always)]
    fn is_waiting(&self) -> bool {
        false
    }
}

/// The cards that are left lie in the order of their faces.
pub(super) fn face_of_card(mut place: u32, left: &[u32]) -> u32 {
    let mut face = 0;
    while place >= left[face] {
        place -= left[face];
        face += 1;
    }
    face as u32
}

/// The generator, and how faces are drawn from it, are fixed: a seed gives the same dice for good.
pub struct SeededDice(ChaCha8Rng);

impl SeededDice {
    pub fn new(seed: u64) -> Self {
        Self::stream(seed, 0)
    }

    /// One of many independent sequences that share a seed.
    pub fn stream(seed: u64, stream: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..16].copy_from_slice(&stream.to_le_bytes());
        Self(ChaCha8Rng::from_seed(key))
    }

    /// Lemire's method: scale one word, and reject the few words that would favour some faces.
    #[inline(always)]
    pub fn below(&mut self, faces: u32) -> u32 {
        loop {
            let scaled = u64::from(self.0.next_u32()) * u64::from(faces);
            let remainder = scaled as u32;
            if remainder >= faces || remainder >= faces.wrapping_neg() % faces {
                return (scaled >> 32) as u32;
            }
        }
    }
}

impl DiceSource for SeededDice {
    fn face(&mut self, kind: DieKind, dice: &CustomDice, _: &Span) -> Result<u32, Diagnostic> {
        Ok(self.below(dice.faces(kind)))
    }
}

/// A die that a roll needs thrown, or a card that it needs drawn. See
/// [`Question::roll_with`](crate::Question::roll_with) and [`Rolling`](crate::Rolling).
#[derive(Clone, Debug, Serialize)]
pub struct NextDie {
    pub(super) name: Arc<str>,
    pub(super) faces: u32,
    pub(super) is_card: bool,
}

impl NextDie {
    /// As rules write it: `d8`, `dF`, `d66`, or the name of a declared `die` or `deck`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many faces it has. They count from the lowest or, on a declared `die`, in written order.
    /// A deck has one for each card that is left, from the lowest up.
    pub fn faces(&self) -> u32 {
        self.faces
    }

    /// Whether it is drawn from a `deck`.
    pub fn is_card(&self) -> bool {
        self.is_card
    }

    /// Refuses a number that is none of its faces.
    pub(crate) fn check(&self, face: u32) -> Result<(), Diagnostic> {
        if (1..=self.faces).contains(&face) {
            return Ok(());
        }

        let message = if self.is_card {
            format!("{} has no card number {face} left.", self.name)
        } else {
            format!("A {} has no face number {face}.", self.name)
        };
        Err(wrong_dice(message).help(format!("Give a number from 1 to {}.", self.faces)))
    }
}

/// Dice that the library's user throws.
pub struct OwnDice<F>(pub F);

impl<F: FnMut(&NextDie) -> u32> DiceSource for OwnDice<F> {
    fn face(&mut self, kind: DieKind, dice: &CustomDice, roll: &Span) -> Result<u32, Diagnostic> {
        let die = NextDie {
            name: dice.name(kind).into(),
            faces: dice.faces(kind),
            is_card: false,
        };
        self.throw(&die, roll)
    }

    fn card(
        &mut self,
        deck: DieKind,
        left: &[u32],
        dice: &CustomDice,
        roll: &Span,
    ) -> Result<u32, Diagnostic> {
        let card = NextDie {
            name: dice.name(deck).into(),
            faces: left.iter().sum(),
            is_card: true,
        };
        Ok(face_of_card(self.throw(&card, roll)?, left))
    }
}

impl<F: FnMut(&NextDie) -> u32> OwnDice<F> {
    fn throw(&mut self, die: &NextDie, roll: &Span) -> Result<u32, Diagnostic> {
        let Self(throw) = self;
        let face = throw(die);
        die.check(face)
            .map_err(|mistake| mistake.at(roll, "thrown here"))?;
        Ok(face - 1)
    }
}

/// For the steps of a plan that throw nothing.
pub struct NoDice;

impl DiceSource for NoDice {
    fn face(&mut self, _: DieKind, _: &CustomDice, roll: &Span) -> Result<u32, Diagnostic> {
        Err(
            Diagnostic::error(Code::DiceOutsideRoll, "No dice can be rolled here.")
                .at(roll, "rolls dice"),
        )
    }
}

pub(super) fn wrong_dice(message: String) -> Diagnostic {
    Diagnostic::error(Code::WrongDice, message).blaming(Blame::Request)
}
