//! The tasks that a plan's steps come to, in which every slot is written once.

use rustc_hash::FxHashMap;

use crate::base::number::Number;
use crate::plan::{CallId, Expr, Guard, Loop, Op, Plan, PoolSlot, Slot, Target, View};

#[derive(Clone)]
pub enum Task<'p> {
    Set(Slot, Expr),
    Pool(PoolTask),
    Call(Calling),
    Repeat {
        repeat: &'p Loop,
        starts: Vec<Slot>,
        refusal: Option<Slot>,
    },
}

#[derive(Clone)]
pub enum PoolTask {
    /// A draw, a view or a question.
    Op(Op),
    Members(Calling),
    /// Stores a whole pool in a slot, as a number that stands for it, for a `repeat` to read.
    Hold(Slot, PoolSlot),
    Held(PoolSlot, Slot),
}

#[derive(Clone)]
pub struct Calling {
    pub call: CallId,
    pub guards: Vec<Guard>,
    pub outputs: Vec<(Slot, Target)>,
    /// Where a call that can be refused puts the number of its reason, or nought.
    pub refusal: Option<Target>,
}

/// Hands out slots and pools past a plan's own.
pub struct Fresh {
    first_holder: usize,
    own_pools: usize,
    pub slots: usize,
    pub pools: usize,
}

impl Fresh {
    pub fn new(plan: &Plan) -> Self {
        Self {
            first_holder: plan.slots.len(),
            own_pools: plan.pools.len(),
            slots: plan.slots.len() + plan.pools.len(),
            pools: plan.pools.len(),
        }
    }

    pub fn slot(&mut self) -> Slot {
        self.slots += 1;
        Slot::new(self.slots - 1)
    }

    pub fn pool(&mut self) -> PoolSlot {
        self.pools += 1;
        PoolSlot::new(self.pools - 1)
    }

    /// The slot for the number that stands for a pool.
    pub fn holder(&self, pool: PoolSlot) -> Slot {
        Slot::new(self.first_holder + pool.index())
    }

    /// Whether the plan itself has this pool.
    pub fn is_own(&self, pool: PoolSlot) -> bool {
        pool.index() < self.own_pools
    }

    pub fn held_in(&self, slot: Slot) -> Option<PoolSlot> {
        slot.index()
            .checked_sub(self.first_holder)
            .filter(|&pool| pool < self.own_pools)
            .map(PoolSlot::new)
    }
}

pub fn slots_of(targets: impl IntoIterator<Item = Target>) -> impl Iterator<Item = Slot> {
    targets.into_iter().filter_map(|target| match target {
        Target::Slot(slot) => Some(slot),
        Target::Pool(_) => None,
    })
}

pub fn pools_of(targets: impl IntoIterator<Item = Target>) -> impl Iterator<Item = PoolSlot> {
    targets.into_iter().filter_map(|target| match target {
        Target::Pool(pool) => Some(pool),
        Target::Slot(_) => None,
    })
}

impl Calling {
    pub fn each_slot(&self, plan: &Plan, visit: &mut impl FnMut(Slot)) {
        Op::Call {
            call: self.call,
            guards: self.guards.clone(),
        }
        .each_slot(&plan.calls, visit);
    }

    pub fn targets(&self) -> impl Iterator<Item = Target> {
        self.outputs
            .iter()
            .map(|&(_, into)| into)
            .chain(self.refusal)
    }
}

impl PoolTask {
    pub fn each_slot(&self, plan: &Plan, visit: &mut impl FnMut(Slot)) {
        match self {
            Self::Op(
                op @ Op::View {
                    view: View::Scored { face, size, .. },
                    ..
                },
            ) => op.each_slot(&plan.calls, &mut |slot| {
                if slot != *face && Some(slot) != *size {
                    visit(slot);
                }
            }),
            Self::Op(op) => op.each_slot(&plan.calls, visit),
            Self::Members(calling) => calling.each_slot(plan, visit),
            Self::Held(_, slot) => visit(*slot),
            Self::Hold(..) => {}
        }
    }

    pub fn sources(&self) -> Vec<PoolSlot> {
        match self {
            Self::Op(op) => op.sources().collect(),
            Self::Hold(_, pool) => vec![*pool],
            Self::Members(_) | Self::Held(..) => Vec::new(),
        }
    }

    pub fn targets(&self) -> Vec<Target> {
        let mut targets = Vec::new();
        match self {
            Self::Op(op) => op.each_target(&[], &mut |target| targets.push(target)),
            Self::Members(calling) => targets.extend(calling.targets()),
            Self::Hold(slot, _) => targets.push(Target::Slot(*slot)),
            Self::Held(pool, _) => targets.push(Target::Pool(*pool)),
        }
        targets
    }
}

/// The number in a refusal slot when nothing was refused.
pub const NOT_REFUSED: Number = Number::ZERO;

/// For each slot and pool, how many times over some dice must be read before it can be made. It is
/// nought for a slot that depends on no dice, and for dice that can be thrown at once.
#[derive(Default)]
pub struct Depths(FxHashMap<Target, usize>);

impl Depths {
    pub fn of(&self, target: Target) -> usize {
        self.0.get(&target).copied().unwrap_or(0)
    }

    /// Notes what a task writes, and gives the depth of what it reads.
    pub fn note(&mut self, task: &Task, plan: &Plan) -> usize {
        let mut depth = 0;
        let mut read = |slot| depth = depth.max(self.of(Target::Slot(slot)));
        let targets = match task {
            Task::Set(slot, expr) => {
                expr.each_slot(&mut read);
                self.0.insert(Target::Slot(*slot), depth);
                return depth;
            }
            Task::Pool(task) => {
                task.each_slot(plan, &mut read);
                for source in task.sources() {
                    depth = depth.max(self.of(Target::Pool(source)));
                }
                task.targets()
            }
            Task::Call(calling) => {
                calling.each_slot(plan, &mut read);
                calling.targets().collect()
            }
            Task::Repeat { repeat, .. } => {
                depth = self.0.values().copied().max().unwrap_or(0);
                let tracks = repeat.tracks.iter();
                tracks.map(|track| Target::Slot(track.current)).collect()
            }
        };

        for target in targets {
            let is_read = matches!(target, Target::Slot(_));
            self.0.insert(target, depth + usize::from(is_read));
        }
        depth
    }
}
