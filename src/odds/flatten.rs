//! Turns a plan's steps into a flat list of tasks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::task::{Calling, Depths, Fresh, NOT_REFUSED, PoolTask, Task, pools_of};
use crate::base::number::Number;
use crate::plan::{
    Action, Binary, CallId, Die, DieKind, Draw, Expr, Guard, Loop, Op, Pairing, Plan, PoolSlot,
    Question, Sides, Site, Slot, Step, Target, View,
};

/// The most parts that one question is split over.
const MOST_SPLITS: usize = 64;

/// A pool that is one pool or another.
#[derive(Clone, Copy)]
struct Pick {
    when: Slot,
    then: PoolSlot,
    otherwise: PoolSlot,
}

/// How a pool is made, where a question about it is better put to its parts.
#[derive(Clone)]
enum Made {
    /// One pool or another, depending on dice.
    Picked(Pick),
    /// Of two pools, of which one is thrown only when other dice have been read.
    Joined([PoolSlot; 2]),
    /// By a word that treats each die alone, from a pool that has such a join in it.
    Viewed(PoolSlot, View, Site),
}

/// A question, on its way down to the parts of a pool.
struct Asking<'q> {
    question: &'q Question,
    site: Site,
    /// The words that it has passed, which each part must go through, the last first.
    views: Vec<(View, Site)>,
    splits_left: usize,
}

/// The questions that are worth knowing again when they are repeated.
#[derive(PartialEq, Eq, Hash)]
enum Plain {
    Sum,
    Count,
    Ranked { highest: bool, nth: Number },
}

/// Turns steps into tasks.
pub struct Flattener<'p, 'f> {
    plan: &'p Plan,
    fresh: &'f mut Fresh,
    tasks: Vec<Task<'p>>,
    made: FxHashSet<PoolSlot>,
    depths: Depths,
    compounds: FxHashMap<PoolSlot, Made>,
    /// The pools that have a `Made::Joined` in them.
    have_joins: FxHashSet<PoolSlot>,
    answers: FxHashMap<(PoolSlot, Plain), Slot>,
    refusals: Vec<Slot>,
}

impl<'p, 'f> Flattener<'p, 'f> {
    pub fn new(plan: &'p Plan, fresh: &'f mut Fresh) -> Self {
        Self {
            plan,
            fresh,
            tasks: Vec::new(),
            made: FxHashSet::default(),
            depths: Depths::default(),
            compounds: FxHashMap::default(),
            have_joins: FxHashSet::default(),
            answers: FxHashMap::default(),
            refusals: Vec::new(),
        }
    }

    pub fn steps(&mut self, steps: &'p [Step]) {
        for step in steps {
            let start = self.tasks.len();
            self.ops(&step.ops);
            if let Action::Repeat(repeat) = &step.action {
                self.repeat(repeat, start);
            }
        }
    }

    fn repeat(&mut self, repeat: &'p Loop, start: usize) {
        let starts: Vec<Slot> = repeat.tracks.iter().map(|_| self.fresh.slot()).collect();
        for task in &mut self.tasks[start..] {
            let Task::Set(slot, _) = task else {
                continue;
            };
            // The loop writes its tracks, so their first values go in slots of their own.
            if let Some(at) = repeat
                .tracks
                .iter()
                .position(|track| track.current == *slot)
            {
                *slot = starts[at];
            }
        }

        let refusal = repeat.can_refuse(self.plan).then(|| self.fresh.slot());
        self.refusals.extend(refusal);
        self.push(Task::Repeat {
            repeat,
            starts,
            refusal,
        });
    }

    pub fn set(&mut self, expr: Expr) -> Slot {
        let slot = self.fresh.slot();
        self.set_slot(slot, expr);
        slot
    }

    fn set_slot(&mut self, slot: Slot, expr: Expr) {
        self.push(Task::Set(slot, expr));
    }

    fn push(&mut self, task: Task<'p>) {
        self.depths.note(&task, self.plan);
        self.tasks.push(task);
    }

    pub fn ops(&mut self, ops: &[Op]) {
        for op in ops {
            match op {
                Op::Set { slot, to } => self.set_slot(*slot, to.clone()),
                Op::Call { call, guards } => self.call(*call, guards),
                Op::Ask {
                    slot,
                    pool,
                    question,
                    site,
                } => self.ask(*slot, *pool, question, *site),
                Op::View {
                    pool,
                    view:
                        View::Pick {
                            when,
                            then,
                            otherwise,
                        },
                    site,
                } => {
                    let pick = Pick {
                        when: self.set(when.clone()),
                        then: *then,
                        otherwise: *otherwise,
                    };
                    self.pick(*pool, pick, *site);
                }
                Op::View { pool, view, site } => {
                    self.note_view(*pool, view, *site);
                    self.pool(PoolTask::Op(op.clone()));
                }
                Op::Draw { .. } => self.pool(PoolTask::Op(op.clone())),
                // `game` plays these out, and never passes them on.
                Op::Fill { .. } | Op::Decide { .. } => {}
            }
        }
    }

    /// Fills `pool` with the dice of `kept`, and a fresh throw of each of `dice`.
    pub fn throw_again(
        &mut self,
        pool: PoolSlot,
        kept: Option<PoolSlot>,
        dice: &[Die],
        site: Site,
    ) {
        let mut kinds: Vec<DieKind> = dice.iter().map(|die| die.kind).collect();
        kinds.sort_unstable();

        let mut so_far = kept;
        for like in kinds.chunk_by(DieKind::eq) {
            let thrown = self.fresh.pool();
            let draw = Draw::Throw {
                count: Expr::Number(like.len().into()),
                sides: Sides::Fixed(like[0]),
            };
            self.pool(PoolTask::Op(Op::Draw {
                pool: thrown,
                draw,
                guards: Vec::new(),
                site,
            }));

            if let Some(from) = so_far.replace(thrown) {
                let view = View::Pair {
                    from,
                    other: thrown,
                    pairing: Pairing::Joined,
                };
                let pool = *so_far.insert(self.fresh.pool());
                self.pool(PoolTask::Op(Op::View { pool, view, site }));
            }
        }

        let view = so_far.map_or(View::Empty, View::Same);
        self.pool(PoolTask::Op(Op::View { pool, view, site }));
    }

    fn pick(&mut self, pool: PoolSlot, pick: Pick, site: Site) {
        if self.depths.of(Target::Slot(pick.when)) > 0 {
            self.compounds.insert(pool, Made::Picked(pick));
            if self.have_joins.contains(&pick.then) || self.have_joins.contains(&pick.otherwise) {
                self.have_joins.insert(pool);
            }
        }
        let view = View::Pick {
            when: Expr::Slot(pick.when),
            then: pick.then,
            otherwise: pick.otherwise,
        };
        self.pool(PoolTask::Op(Op::View { pool, view, site }));
    }

    fn note_view(&mut self, pool: PoolSlot, view: &View, site: Site) {
        let depth = |pool| self.depths.of(Target::Pool(pool));
        let made = match *view {
            View::Pair {
                from,
                other,
                pairing: Pairing::Joined,
            } if depth(from) != depth(other) => Made::Joined([from, other]),
            View::Same(from) | View::Showing { from, .. } | View::Scored { from, .. }
                if self.have_joins.contains(&from) =>
            {
                Made::Viewed(from, view.clone(), site)
            }
            _ => return,
        };
        self.compounds.insert(pool, made);
        self.have_joins.insert(pool);
    }

    fn ask(&mut self, slot: Slot, pool: PoolSlot, question: &Question, site: Site) {
        let plain = match *question {
            Question::Sum => Some(Plain::Sum),
            Question::Count => Some(Plain::Count),
            Question::Ranked { highest, ref nth } => {
                nth.constant().map(|nth| Plain::Ranked { highest, nth })
            }
            _ => None,
        };
        if let Some(plain) = plain {
            let first = *self.answers.entry((pool, plain)).or_insert(slot);
            if first != slot {
                return self.set_slot(slot, Expr::Slot(first));
            }
        }

        let mut asking = Asking {
            question,
            site,
            views: Vec::new(),
            splits_left: MOST_SPLITS,
        };
        self.ask_parts(slot, pool, &mut asking);
    }

    /// A question is put to each part of a pool if it can be, which keeps the parts independent.
    fn ask_parts(&mut self, slot: Slot, pool: PoolSlot, asking: &mut Asking) {
        let made = self.compounds.get(&pool).filter(|_| asking.splits_left > 0);
        match made.cloned() {
            Some(Made::Picked(pick)) => {
                let [then, otherwise] = self.ask_both([pick.then, pick.otherwise], asking);
                self.set_slot(slot, Expr::pick(Expr::Slot(pick.when), then, otherwise));
            }
            Some(Made::Joined(parts)) if asking.question.adds_up() => {
                let [first, second] = self.ask_both(parts, asking);
                self.set_slot(slot, Expr::binary(Binary::Add, first, second, asking.site));
            }
            Some(Made::Viewed(from, view, site)) if asking.question.adds_up() => {
                asking.splits_left -= 1;
                asking.views.push((view, site));
                self.ask_parts(slot, from, asking);
                asking.views.pop();
            }
            _ => self.ask_whole(slot, pool, asking),
        }
    }

    fn ask_both(&mut self, pools: [PoolSlot; 2], asking: &mut Asking) -> [Expr; 2] {
        asking.splits_left -= 1;
        pools.map(|pool| {
            let answer = self.fresh.slot();
            self.ask_parts(answer, pool, asking);
            Expr::Slot(answer)
        })
    }

    fn ask_whole(&mut self, slot: Slot, mut pool: PoolSlot, asking: &Asking) {
        for (mut view, site) in asking.views.iter().rev().cloned() {
            if let View::Same(from) | View::Showing { from, .. } | View::Scored { from, .. } =
                &mut view
            {
                *from = pool;
            }
            pool = self.fresh.pool();
            self.pool(PoolTask::Op(Op::View { pool, view, site }));
        }
        self.pool(PoolTask::Op(Op::Ask {
            slot,
            pool,
            question: asking.question.clone(),
            site: asking.site,
        }));
    }

    /// Adds a pool task. A pool made outside these steps is read from its holder, and each pool
    /// made here is offered to one. An offer that no loop reads is dropped with all else unneeded.
    fn pool(&mut self, task: PoolTask) {
        for source in task.sources() {
            if self.made.insert(source) {
                self.tasks.push(Task::Pool(PoolTask::Held(
                    source,
                    self.fresh.holder(source),
                )));
            }
        }

        let targets = task.targets();
        self.push(Task::Pool(task));
        for pool in pools_of(targets) {
            let is_new = self.made.insert(pool);
            if is_new && self.fresh.is_own(pool) {
                let hold = PoolTask::Hold(self.fresh.holder(pool), pool);
                self.push(Task::Pool(hold));
            }
        }
    }

    fn call(&mut self, id: CallId, guards: &[Guard]) {
        let call = &self.plan.calls[id.index()];
        let mut calling = Calling {
            call: id,
            guards: guards.to_vec(),
            outputs: call
                .outputs
                .iter()
                .map(|output| (output.from, output.into))
                .collect(),
            refusal: None,
        };
        let refusal = call.plan.can_refuse.then(|| self.fresh.slot());
        self.refusals.extend(refusal);

        if call.members.is_none() {
            calling.refusal = refusal.map(Target::Slot);
            self.push(Task::Call(calling));
        } else if let Some(refusal) = refusal {
            // Each member's reason goes in a pool, whose highest is nought if none was refused.
            let reasons = self.fresh.pool();
            calling.refusal = Some(Target::Pool(reasons));
            self.pool(PoolTask::Members(calling));
            let highest = Question::Ranked {
                highest: true,
                nth: Expr::whole(1),
            };
            self.ask(refusal, reasons, &highest, call.site);
        } else {
            self.pool(PoolTask::Members(calling));
        }
    }

    /// A slot of its own for the first refusal in the steps so far.
    pub fn refusal_so_far(&mut self) -> Slot {
        let first = self.first_refusal();
        self.set(first.map_or(Expr::Number(NOT_REFUSED), Expr::Slot))
    }

    /// The tasks, and the slot of the first refusal among them if there can be one.
    pub fn finish(mut self) -> (Vec<Task<'p>>, Option<Slot>) {
        let first = self.first_refusal();
        (self.tasks, first)
    }

    fn first_refusal(&mut self) -> Option<Slot> {
        self.refusals.clone().into_iter().reduce(|first, next| {
            self.set(Expr::pick(
                Expr::Slot(first),
                Expr::Slot(first),
                Expr::Slot(next),
            ))
        })
    }
}
