//! Runs a plan on a source of dice. Rolling, replaying, sampling and exact odds all use these
//! operations, so they cannot disagree.

mod answers;
mod decks;
mod dice;
mod eval;
mod fault;
mod frame;
mod given_dice;
mod groups;
mod handful;
mod input;
mod late_dice;
mod machine;
pub mod offer;
mod pool;
mod setup;
mod trace;
mod whole;

pub use answers::read_answer;
pub use decks::Decks;
pub use dice::{DiceSource, NextDie, NoDice, OwnDice, SeededDice};
pub use eval::{binary, eval};
pub use fault::{Cell, Fault, FaultKind};
pub use frame::{Frame, Players, Pool, Reading};
pub use given_dice::GivenDice;
pub use handful::read_code;
pub use input::{describe_inputs, read_value};
pub use late_dice::LateDice;
pub use machine::{
    Ending, Machine, Unwatched, Watcher, call, die_kind, endless, guards_hold, too_many_cards,
    too_many_dice,
};
pub use pool::{PoolOps, count, matched, shows};
pub use setup::Setup;
pub use trace::{Decided, TraceLine, Tracer, trace_as_text};
