//! The operations inside a step. Each fills one slot or pool, except a call, which fills several.

use std::sync::Arc;

use super::{
    Binary, CallId, DieKind, Expr, Place, Plan, PoolSlot, Site, Slot, Symbol, ValueId, Whose,
};
use crate::plan::{Decision, Ladder};

#[derive(Clone)]
pub enum Op {
    Set {
        slot: Slot,
        to: Expr,
    },
    Ask {
        slot: Slot,
        pool: PoolSlot,
        question: Question,
        site: Site,
    },
    /// Makes a pool from dice already thrown.
    View {
        pool: PoolSlot,
        view: View,
        site: Site,
    },
    /// Throws dice. Unless all its guards hold, the pool is empty.
    Draw {
        pool: PoolSlot,
        draw: Draw,
        guards: Vec<Guard>,
        site: Site,
    },
    Call {
        call: CallId,
        guards: Vec<Guard>,
    },
    /// Fills a rule's own deck with so many cards of each face, and puts its number in the slot.
    /// If `lent` holds a caller's deck, that takes its place.
    Fill {
        slot: Slot,
        lent: Slot,
        deck: u32,
        counts: Vec<Expr>,
        site: Site,
    },
    /// Unless all its guards hold, the decision is passed.
    Decide {
        decision: Box<Decision>,
        guards: Vec<Guard>,
    },
}

/// One branch that an operation is inside. Guards are listed from the outermost in.
#[derive(Clone, Copy, PartialEq)]
pub struct Guard {
    pub slot: Slot,
    pub holds: bool,
}

/// What a plan wants to know of a pool.
#[derive(Clone)]
pub enum Question {
    Sum,
    Count,
    /// The sizes of the dice, added up.
    Sides,
    /// The nth highest die, or the nth lowest.
    Ranked {
        highest: bool,
        nth: Expr,
    },
    Symbol(Symbol),
    /// The most separate groups that each add up to a target.
    Groups(Expr),
}

/// A way to make a pool without throwing dice.
#[derive(Clone)]
pub enum View {
    Empty,
    Same(PoolSlot),
    /// Dice to roll, all of one kind.
    Unthrown {
        count: Expr,
        sides: Sides,
    },
    /// The dice to roll of one step of a ladder.
    OfStep {
        step: Expr,
        ladder: Arc<Ladder>,
    },
    Select {
        from: PoolSlot,
        keep: bool,
        highest: bool,
        count: Expr,
    },
    Showing {
        from: PoolSlot,
        faces: Vec<FaceTest>,
    },
    /// Each die counts for `score`, worked out with the die's value in `face`.
    Scored {
        from: PoolSlot,
        face: Slot,
        /// Holds the die's size meanwhile, if the score reads that.
        size: Option<Slot>,
        score: Expr,
    },
    /// The dice of one kind, each worth the number on its face again.
    Natural {
        from: PoolSlot,
        sides: Sides,
    },
    Shape {
        from: PoolSlot,
        shape: Shape,
    },
    Pair {
        from: PoolSlot,
        other: PoolSlot,
        pairing: Pairing,
    },
    Pick {
        when: Expr,
        then: PoolSlot,
        otherwise: PoolSlot,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    LargestSet,
    LongestRun,
    Distinct,
    Matching,
    /// A number for each set of two or more equal dice: its size.
    SetSizes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pairing {
    Joined,
    Without,
    Beating,
    Meeting,
    /// Like `Without`, but a die is matched by its size and symbols too.
    Except,
    /// The die that makes a pool the stronger, or none if it is not.
    Outranking,
}

/// A way to make a pool by throwing dice.
#[derive(Clone)]
pub enum Draw {
    Throw {
        count: Expr,
        sides: Sides,
    },
    Again {
        from: PoolSlot,
        way: Again,
        times: Times,
        most: Option<Expr>,
        faces: Vec<FaceTest>,
        may_be_cards: bool,
    },
    /// Throws some dice to roll.
    Each {
        from: PoolSlot,
    },
    /// Throws again each die of `from` that is not among `kept`, which is a part of it.
    Chosen {
        from: PoolSlot,
        kept: PoolSlot,
        may_be_cards: bool,
    },
    /// `deck` is the number of a declared deck.
    Cards {
        deck: Expr,
        count: Expr,
    },
}

#[derive(Clone)]
pub enum Sides {
    Fixed(DieKind),
    Numbered(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Again {
    Explode,
    Compound,
    Reroll,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Times {
    Repeatedly,
    Once,
    /// Once each, for only the lowest few dice that match.
    Few,
}

/// Which faces a pool word applies to.
#[derive(Clone)]
pub enum FaceTest {
    Top,
    Compared(Binary, Expr),
    Between(Expr, Expr),
    Symbol(Symbol),
}

/// One rule's use of another.
pub struct Call {
    pub plan: Arc<Plan>,
    /// Each value of the called rule that is given, and where the caller holds it.
    pub arguments: Vec<(ValueId, Place)>,
    pub whose: Option<Whose>,
    /// How many times it is called, when its results make pools.
    pub members: Option<Expr>,
    /// Which of those it is, counting from 1.
    pub member: Option<Slot>,
    /// All that the caller reads of it.
    pub outputs: Vec<Output>,
    /// Each pool of the called rule that is read whole, and where the caller keeps it.
    pub pools: Vec<(PoolSlot, PoolSlot)>,
    pub site: Site,
}

/// A slot of the called rule, and where the caller keeps it.
#[derive(Clone, Copy)]
pub struct Output {
    pub from: Slot,
    pub into: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Slot(Slot),
    Pool(PoolSlot),
}

impl FaceTest {
    pub fn each_expr<'a>(faces: &'a [Self], visit: &mut impl FnMut(&'a Expr)) {
        for test in faces {
            match test {
                Self::Top | Self::Symbol(_) => {}
                Self::Compared(_, bound) => visit(bound),
                Self::Between(low, high) => {
                    visit(low);
                    visit(high);
                }
            }
        }
    }
}

impl Draw {
    pub fn may_be_cards(&self) -> bool {
        match *self {
            Self::Throw { .. } | Self::Each { .. } => false,
            Self::Again { may_be_cards, .. } | Self::Chosen { may_be_cards, .. } => may_be_cards,
            Self::Cards { .. } => true,
        }
    }

    fn each_expr<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            Self::Throw { count, sides } => {
                visit(count);
                if let Sides::Numbered(sides) = sides {
                    visit(sides);
                }
            }
            Self::Each { .. } | Self::Chosen { .. } => {}
            Self::Cards { deck, count } => {
                visit(deck);
                visit(count);
            }
            Self::Again { faces, most, .. } => {
                FaceTest::each_expr(faces, visit);
                if let Some(most) = most {
                    visit(most);
                }
            }
        }
    }
}

impl Question {
    /// Whether the answer is the sum of the answers for each die alone.
    pub fn adds_up(&self) -> bool {
        !matches!(self, Self::Ranked { .. } | Self::Groups(_))
    }
}

impl View {
    /// Whether what becomes of a die is the same whatever other dice there are.
    pub fn treats_each_die_alone(&self) -> bool {
        match self {
            Self::Pair { pairing, .. } => *pairing == Pairing::Joined,
            Self::Empty
            | Self::Same(_)
            | Self::Showing { .. }
            | Self::Scored { .. }
            | Self::Natural { .. } => true,
            _ => false,
        }
    }

    fn each_expr<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            Self::Select { count, .. } => visit(count),
            Self::Unthrown { count, sides } => {
                visit(count);
                if let Sides::Numbered(sides) = sides {
                    visit(sides);
                }
            }
            Self::OfStep { step, .. } => visit(step),
            Self::Scored { score, .. } => visit(score),
            Self::Pick { when, .. } => visit(when),
            Self::Showing { faces, .. } => FaceTest::each_expr(faces, visit),
            Self::Natural {
                sides: Sides::Numbered(sides),
                ..
            } => visit(sides),
            Self::Empty
            | Self::Same(_)
            | Self::Natural { .. }
            | Self::Shape { .. }
            | Self::Pair { .. } => {}
        }
    }

    fn pools(&self) -> [Option<PoolSlot>; 2] {
        match *self {
            Self::Empty | Self::Unthrown { .. } | Self::OfStep { .. } => [None, None],
            Self::Same(from)
            | Self::Select { from, .. }
            | Self::Showing { from, .. }
            | Self::Scored { from, .. }
            | Self::Natural { from, .. }
            | Self::Shape { from, .. } => [Some(from), None],
            Self::Pair { from, other, .. } => [Some(from), Some(other)],
            Self::Pick {
                then, otherwise, ..
            } => [Some(then), Some(otherwise)],
        }
    }

    pub fn sources(&self) -> impl Iterator<Item = PoolSlot> + use<> {
        self.pools().into_iter().flatten()
    }
}

impl Op {
    pub fn guards(&self) -> &[Guard] {
        match self {
            Self::Draw { guards, .. } | Self::Call { guards, .. } | Self::Decide { guards, .. } => {
                guards
            }
            _ => &[],
        }
    }

    pub fn each_expr<'a>(&'a self, calls: &'a [Call], visit: &mut impl FnMut(&'a Expr)) {
        match self {
            Self::Set { to, .. } => visit(to),
            Self::Ask { question, .. } => {
                if let Question::Ranked { nth: number, .. } | Question::Groups(number) = question {
                    visit(number);
                }
            }
            Self::Fill { counts, .. } => counts.iter().for_each(visit),
            Self::Decide { decision, .. } => {
                for op in &decision.preview {
                    op.each_expr(calls, visit);
                }
                decision.each_own_expr(visit);
            }
            Self::View { view, .. } => view.each_expr(visit),
            Self::Draw { draw, .. } => draw.each_expr(visit),
            Self::Call { call, .. } => {
                if let Some(members) = &calls[call.index()].members {
                    visit(members);
                }
            }
        }
    }

    /// The pools it reads.
    pub fn sources(&self) -> impl Iterator<Item = PoolSlot> + use<> {
        let pools = match self {
            Self::Set { .. } | Self::Call { .. } | Self::Fill { .. } => [None, None],
            Self::Decide { decision, .. } => [decision.pools().map(|(from, _)| from), None],
            Self::Ask { pool, .. } => [Some(*pool), None],
            Self::View { view, .. } => view.pools(),
            Self::Draw { draw, .. } => match draw {
                Draw::Throw { .. } | Draw::Cards { .. } => [None, None],
                Draw::Again { from, .. } | Draw::Each { from } => [Some(*from), None],
                Draw::Chosen { from, kept, .. } => [Some(*from), Some(*kept)],
            },
        };
        pools.into_iter().flatten()
    }

    /// The slots it reads outside its expressions: guards and arguments.
    pub fn each_direct_slot(&self, calls: &[Call], visit: &mut impl FnMut(Slot)) {
        for guard in self.guards() {
            visit(guard.slot);
        }
        if let Self::Decide { decision, .. } = self {
            for op in &decision.preview {
                op.each_direct_slot(calls, visit);
            }
        }
        if let Self::Call { call, .. } = self {
            let arguments = &calls[call.index()].arguments;
            for slot in arguments.iter().flat_map(|(_, place)| place.slots()) {
                visit(slot);
            }
        }
    }

    /// All that it reads, with the pools that a call is given.
    pub fn each_source(&self, calls: &[Call], visit: &mut impl FnMut(Target)) {
        self.each_slot(calls, &mut |slot| visit(Target::Slot(slot)));
        for pool in self.sources() {
            visit(Target::Pool(pool));
        }
        if let Self::Decide { decision, .. } = self {
            for op in &decision.preview {
                op.each_source(calls, visit);
            }
        }
        if let Self::Call { call, .. } = self {
            let arguments = &calls[call.index()].arguments;
            for pool in arguments.iter().filter_map(|(_, place)| place.dice) {
                visit(Target::Pool(pool));
            }
        }
    }

    /// Whether its odds depend on what was played before it, or on a whole pool that it is handed.
    pub fn is_played_out(&self, calls: &[Call]) -> bool {
        match self {
            Self::Set { .. } | Self::Ask { .. } | Self::View { .. } => false,
            Self::Draw { draw, .. } => {
                draw.may_be_cards() || matches!(draw, Draw::Each { .. } | Draw::Chosen { .. })
            }
            Self::Call { call, .. } => {
                let call = &calls[call.index()];
                let hands_dice = call.arguments.iter().any(|(_, place)| place.dice.is_some());
                call.plan.is_played_out || hands_dice || !call.pools.is_empty()
            }
            Self::Fill { .. } | Self::Decide { .. } => true,
        }
    }

    pub fn each_slot(&self, calls: &[Call], visit: &mut impl FnMut(Slot)) {
        self.each_direct_slot(calls, visit);
        self.each_expr(calls, &mut |expr| expr.each_slot(visit));
    }

    pub fn each_target(&self, calls: &[Call], visit: &mut impl FnMut(Target)) {
        match self {
            Self::Set { slot, .. } | Self::Ask { slot, .. } | Self::Fill { slot, .. } => {
                visit(Target::Slot(*slot))
            }
            Self::Decide { decision, .. } => {
                visit(Target::Slot(decision.answer));
                if let Some((_, into)) = decision.pools() {
                    visit(Target::Pool(into));
                }
            }
            Self::View { pool, .. } | Self::Draw { pool, .. } => visit(Target::Pool(*pool)),
            Self::Call { call, .. } => {
                for output in &calls[call.index()].outputs {
                    visit(output.into);
                }
                for &(_, into) in &calls[call.index()].pools {
                    visit(Target::Pool(into));
                }
            }
        }
    }
}
