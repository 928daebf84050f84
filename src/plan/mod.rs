//! A resolution plan: one rule as ordered steps over numbered slots, with no name left to look up.
//!
//! Every scalar is a `Number` in a slot: yes/no is 1 or 0, and a choice is its position. Dice live
//! in pool slots, and reach the scalars only through `Op::Ask`, so a plan lists all that it wants
//! to know of each pool.

mod decision;
mod default;
mod demand;
mod dice;
mod expr;
mod handful;
mod listing;
mod op;
mod print;
mod types;
mod walk;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;

pub use decision::{Aim, AimKind, Decision, Options, Retry, RetryLine};
pub use default::{DefaultReads, InputDefault};
pub use demand::missing_inputs;
pub use dice::{CustomDice, CustomDie, CustomFace, Deck, Die, DieKind, Symbol, listed};
pub use expr::{Binary, Case, Expr, Lookup, LookupRow, Mapping, Unary};
pub use handful::Handful;
pub use listing::{Listing, listing};
pub use op::{
    Again, Call, Draw, FaceTest, Guard, Op, Output, Pairing, Question, Shape, Sides, Target, Times,
    View,
};
pub use print::Printer;
pub use types::{Accepts, Choices, DiceCode, Ladder, LadderStep, OFF_LADDER, Type};
pub use walk::each_op;

use crate::base::name::{Key, Name, Text};
use crate::base::number::Number;
use crate::base::source::Span;

macro_rules! index {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

index! {
    /// Where one number is kept while a plan runs.
    Slot
    /// Where one pool of dice is kept.
    PoolSlot
    /// A position in [`Plan::values`].
    ValueId
    /// A position in [`Plan::calls`].
    CallId
}

/// The place in the source of an operation that can fail. It is small enough to travel in a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site(pub u16);

pub struct Plan {
    pub name: Name,
    pub slots: Vec<SlotInfo>,
    /// What each pool is called in a trace.
    pub pools: Vec<Text>,
    /// The branches that each view is inside. It is made regardless, but told only if they are
    /// taken.
    pub view_guards: Vec<Vec<Guard>>,
    /// The views that no words of the rule asked for, which a trace leaves out.
    pub untold_pools: FxHashSet<PoolSlot>,
    pub values: Vec<Value>,
    pub traits: Vec<Trait>,
    pub steps: Vec<Step>,
    /// The steps before this one need no dice.
    pub first_roll: usize,
    pub calls: Vec<Call>,
    pub outcome: Option<ValueId>,
    pub sites: Vec<Span>,
    pub dice: CustomDice,
    /// Whether it, or a rule that it calls, has a refusal.
    pub can_refuse: bool,
    /// What its decisions are made for, the most important first.
    pub aims: Vec<Aim>,
    /// Whether it, or a rule that it calls, has a decision.
    pub decides: bool,
    /// Whether it, or a rule that it calls, can take a card from a deck.
    pub draws_cards: bool,
    /// Whether one of them takes cards out of a pool that may not hold them, where any symbol of a
    /// card can matter.
    pub matches_cards: bool,
    /// Whether its odds have to be followed in the order of play, as with decks and decisions.
    pub is_played_out: bool,
    /// How deep its calls nest.
    pub depth: usize,
    /// The work of one run, apart from its dice, calls and passes.
    pub cost: usize,
}

pub struct SlotInfo {
    pub name: Text,
    pub ty: Type,
}

/// Where a value is kept. A value on a ladder keeps its step beside its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub slot: Slot,
    pub step: Option<Slot>,
    /// For dice to roll, whose flat number is in `slot`, and for rolled dice.
    pub dice: Option<PoolSlot>,
}

impl Place {
    pub fn plain(slot: Slot) -> Self {
        Self {
            slot,
            step: None,
            dice: None,
        }
    }

    pub fn slots(self) -> impl Iterator<Item = Slot> {
        std::iter::once(self.slot).chain(self.step)
    }
}

/// A value that the author named.
pub struct Value {
    pub name: Name,
    pub role: Role,
    pub ty: Type,
    /// Before shifts and adjustments. A given value goes here.
    pub base: Place,
    pub place: Place,
    pub pool: Option<PoolSlot>,
    pub accepts: Option<Arc<Accepts>>,
    pub default: Option<InputDefault>,
    pub label: Option<Text>,
    pub needs_dice: bool,
    /// False for symbol dice and the like, which add up to nothing worth showing.
    pub is_scalar: bool,
    /// For a pool, whether the rule uses it as a number.
    pub is_summed: bool,
    pub in_loop: bool,
    /// Where it goes if it is given, for a decision or a deck, whose step runs either way.
    pub standing: Option<Slot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    /// An input that stands for a talent, a possession or a score of a character.
    Trait,
    Let,
    Roll,
    Track,
    Outcome,
    Decision,
    Deck,
    /// The count of a `retry`.
    Retries,
}

impl Role {
    pub fn is_input(self) -> bool {
        matches!(self, Self::Input | Self::Trait)
    }
}

/// A slot that is filled from a character sheet before the plan starts.
pub struct Trait {
    pub slot: Slot,
    pub whose: Whose,
    pub reads: Reads,
    /// What it reads, as the sheet spells it.
    pub title: Text,
    pub form: ScoreForm,
    pub site: Site,
}

/// What a score is read as.
#[derive(Clone)]
pub enum ScoreForm {
    Number,
    /// Its dice go in the pool, and its flat number in the slot.
    Dice(PoolSlot),
    /// The position of the step that has its dice.
    Step(Arc<Ladder>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Whose {
    Me,
    Rival,
}

#[derive(Clone, PartialEq, Hash)]
pub enum Reads {
    /// Zero if the sheet does not list it.
    Rank(Key),
    /// Unknown if the sheet does not list it.
    Score(Key),
    Has(Key),
}

/// Which line set something, and which lines it took the place of.
#[derive(Clone, Debug, Serialize)]
pub struct Origin {
    #[serde(flatten)]
    pub span: Span,
    /// The house rule or talent that the line belongs to.
    pub layer: Option<Text>,
    pub replaced: Vec<Span>,
}

impl Origin {
    /// `Grim World, grim.rules:3, replacing core.rules:20`, if a house rule or talent set it.
    pub fn note(&self) -> Option<String> {
        let mut note = format!("{}, {}", self.layer.as_ref()?, self.span);
        if let Some(old) = self.replaced.last() {
            note += &format!(", replacing {old}");
        }
        Some(note)
    }
}

/// One line of the rule, with the operations that it takes.
pub struct Step {
    pub action: Action,
    /// Run in order, before the action.
    pub ops: Vec<Op>,
    pub origin: Origin,
    pub needs_dice: bool,
    /// Whether the rule fails if this step's value does. Other failures matter only where read.
    pub is_root: bool,
}

pub enum Action {
    /// Works out a value's base. Skipped when the value is given.
    Define(ValueId),
    Modify(ValueId, Vec<Modifier>),
    Refuse {
        when: Expr,
        reason: Vec<Piece>,
    },
    /// A leading outcome that needs no dice.
    End(Case),
    Repeat(Box<Loop>),
    Say {
        when: Expr,
        words: Vec<Piece>,
    },
    Retry(Box<Retry>),
    /// Works out one goal.
    Aim(Aim),
    /// Works out something an example or a question asks about.
    Probe,
}

/// One `shift`, `adjust` or `finally` line, kept for the trace. The step's ops do the arithmetic.
pub struct Modifier {
    pub kind: ModifierKind,
    /// Zero when its `when` does not hold.
    pub amount: Slot,
    pub label: Option<Text>,
    pub origin: Origin,
}

pub enum ModifierKind {
    Shift,
    Adjust,
    /// An adjustment to dice to roll, in the author's words. Its amount is yes or no.
    Dice(Text),
    /// With the value in the author's words, and where it is put. Its amount is yes or no.
    Finally(Text, Place),
}

/// A part of a message.
pub enum Piece {
    Words(String),
    Value(Place),
}

/// A `repeat`.
pub struct Loop {
    pub tracks: Vec<Track>,
    pub passes: Option<Expr>,
    /// Which pass it is, counting from 1.
    pub pass: Slot,
    /// Ops that `until` reads, run before each pass.
    pub test: Vec<Op>,
    pub until: Option<Expr>,
    pub body: Vec<Step>,
    /// Ops that work out each track's `next`, run after the body.
    pub advance: Vec<Op>,
    pub site: Site,
    /// The work of one pass, apart from its dice, calls and inner passes.
    pub cost: usize,
}

impl Step {
    /// Whether any part of it [is played out](Op::is_played_out).
    pub fn is_played_out(&self, calls: &[Call]) -> bool {
        let any_op = |ops: &[Op]| ops.iter().any(|op| op.is_played_out(calls));
        any_op(&self.ops)
            || match &self.action {
                Action::Retry(_) => true,
                Action::Repeat(repeat) => {
                    repeat.tracks.iter().any(|track| track.dice.is_some())
                        || any_op(&repeat.test)
                        || any_op(&repeat.advance)
                        || repeat.body.iter().any(|step| step.is_played_out(calls))
                }
                _ => false,
            }
    }
}

impl Loop {
    pub fn can_refuse(&self, plan: &Plan) -> bool {
        let call_refuses = |op: &Op| match op {
            Op::Call { call, .. } => plan.calls[call.index()].plan.can_refuse,
            _ => false,
        };
        let step_refuses = |step: &Step| {
            step.ops.iter().any(call_refuses)
                || matches!(&step.action, Action::Repeat(inner) if inner.can_refuse(plan))
        };
        self.test.iter().chain(&self.advance).any(call_refuses)
            || self.body.iter().any(step_refuses)
    }
}

/// A value that is carried from one pass to the next.
#[derive(Clone, Copy)]
pub struct Track {
    pub current: Slot,
    pub next: Slot,
    /// The same for its dice, if it holds any.
    pub dice: Option<[PoolSlot; 2]>,
}

/// A character, as rules read it.
pub struct Sheet {
    pub name: Name,
    pub scores: Vec<(Key, Number)>,
    /// The scores that are dice to roll. `scores` has their flat numbers.
    pub dice: Vec<(Key, Handful)>,
    pub has: Vec<Key>,
}

impl Sheet {
    pub fn score(&self, key: &Key) -> Option<Number> {
        self.scores
            .iter()
            .find(|(listed, _)| listed == key)
            .map(|&(_, score)| score)
    }

    pub fn dice_of(&self, key: &Key) -> Option<&Handful> {
        let found = self.dice.iter().find(|(listed, _)| listed == key);
        found.map(|(_, dice)| dice)
    }

    pub fn read(&self, reads: &Reads) -> Option<Number> {
        match reads {
            Reads::Rank(key) => Some(self.score(key).unwrap_or(Number::ZERO)),
            Reads::Score(key) => self.score(key),
            Reads::Has(key) => {
                let is_scored = self.score(key) > Some(Number::ZERO) || self.dice_of(key).is_some();
                Some((self.has.contains(key) || is_scored).into())
            }
        }
    }
}

impl Plan {
    pub fn value(&self, id: ValueId) -> &Value {
        &self.values[id.index()]
    }

    pub fn site(&self, site: Site) -> &Span {
        &self.sites[usize::from(site.0)]
    }

    /// The values that can be given or read from outside.
    pub fn visible(&self) -> impl Iterator<Item = (ValueId, &Value)> + Clone {
        self.values
            .iter()
            .enumerate()
            .filter(|(_, value)| !value.in_loop)
            .map(|(at, value)| (ValueId::new(at), value))
    }

    pub fn find(&self, key: &str) -> Option<ValueId> {
        self.visible()
            .find(|(_, value)| value.name.is(key))
            .map(|(id, _)| id)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Value> + Clone {
        self.values.iter().filter(|value| value.role.is_input())
    }

    /// Whether it, or a rule that it calls, can read this character's sheet.
    #[cfg(feature = "tools")]
    pub fn reads(&self, whose: Whose) -> bool {
        self.traits.iter().any(|read| read.whose == whose)
            || self.calls.iter().any(|call| call.whose == Some(whose))
    }

    pub fn rolls_dice(&self) -> bool {
        self.steps.iter().any(|step| step.needs_dice)
    }

    /// The outcome lines, in the order they are tried.
    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        let base = self.outcome.map(|id| self.value(id).base.slot);
        let ops = self.steps.iter().flat_map(|step| &step.ops);
        ops.filter_map(move |op| match op {
            Op::Set {
                slot,
                to: Expr::Cases(cases, _),
            } if Some(*slot) == base => Some(cases),
            _ => None,
        })
        .flatten()
    }

    /// What the rule comes to when it is used as a number.
    pub fn result(&self) -> Option<ValueId> {
        self.find("result").or_else(|| self.find("total"))
    }
}
