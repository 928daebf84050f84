//! The dice of a roll that waits: those thrown so far, and then a list of those that it needs next.

use std::slice;
use std::sync::Arc;

use super::dice::{DiceSource, NextDie, SeededDice, face_of_card, wrong_dice};
use super::given_dice::GivenDice;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::plan::{CustomDice, DieKind};
use crate::syntax::tree::Face;

/// Faces are numbered from 1 here, as [`NextDie`] numbers them.
pub struct LateDice<'a> {
    /// With a seed, nothing is waited for.
    seeded: Option<SeededDice>,
    thrown: slice::Iter<'a, u32>,
    /// The faces that follow those thrown, as someone wrote them.
    written: GivenDice<'a>,
    written_left: usize,
    /// The number of each written face.
    pub read: Vec<u32>,
    /// The dice that it had no face for.
    pub wanted: Vec<NextDie>,
}

impl<'a> LateDice<'a> {
    pub fn new(seed: Option<u64>, thrown: &'a [u32], written: &'a [Face]) -> Self {
        Self {
            seeded: seed.map(SeededDice::new),
            thrown: thrown.iter(),
            written: GivenDice::new(written),
            written_left: written.len(),
            read: Vec::new(),
            wanted: Vec::new(),
        }
    }

    /// The next of the dice that are known by number, counted from 0.
    fn known(&mut self, faces: u32) -> Result<Option<u32>, Diagnostic> {
        if let Some(seeded) = &mut self.seeded {
            return Ok(Some(seeded.below(faces)));
        }
        match self.thrown.next() {
            Some(number) if (1..=faces).contains(number) => Ok(Some(number - 1)),
            Some(_) => Err(wrong_dice("These dice belong to another roll.".to_owned())),
            None => Ok(None),
        }
    }

    fn want(&mut self, name: String, faces: u32, is_card: bool) {
        // A large pool holds its name only once.
        let name: Arc<str> = match self.wanted.last() {
            Some(last) if *last.name == name => last.name.clone(),
            _ => name.into(),
        };
        self.wanted.push(NextDie {
            name,
            faces,
            is_card,
        });
    }
}

impl DiceSource for LateDice<'_> {
    fn face(&mut self, kind: DieKind, dice: &CustomDice, roll: &Span) -> Result<u32, Diagnostic> {
        let faces = dice.faces(kind);
        if let Some(face) = self.known(faces)? {
            return Ok(face);
        }
        if self.written_left == 0 {
            self.want(dice.name(kind), faces, false);
            return Ok(0);
        }

        self.written_left -= 1;
        let face = self.written.face(kind, dice, roll)?;
        self.read.push(face + 1);
        Ok(face)
    }

    fn card(
        &mut self,
        deck: DieKind,
        left: &[u32],
        dice: &CustomDice,
        roll: &Span,
    ) -> Result<u32, Diagnostic> {
        let cards = left.iter().sum();
        if let Some(place) = self.known(cards)? {
            return Ok(face_of_card(place, left));
        }
        if self.written_left == 0 {
            self.want(dice.name(deck), cards, true);
            return Ok(face_of_card(0, left));
        }

        self.written_left -= 1;
        let face = self.written.card(deck, left, dice, roll)?;
        let lower: u32 = left[..face as usize].iter().sum();
        self.read.push(lower + 1);
        Ok(face)
    }

    fn is_waiting(&self) -> bool {
        !self.wanted.is_empty()
    }
}
