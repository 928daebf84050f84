//! Prepares one question about a plan: keeps only the tasks that it needs, and gathers those that
//! share dice into clusters.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::{Budget, Worked};
use super::clusters::{PoolStep, cluster, in_order_of_play, linked_by_pools};
use super::flatten::Flattener;
use super::pools::Cluster;
use super::repeat::stride::{self, Stride};
use super::stages::{self, Item, Stage, Work};
use super::task::{Calling, Depths, Fresh, PoolTask, Task, slots_of};
use super::{contest, cost, reshape};
use crate::base::limits;
use crate::plan::{Expr, Loop, Plan, Slot, Target};

/// With more outputs than this, a cluster that looks for sets is as large as the list of its pools.
const MOST_OUTPUTS_GUESSED: usize = 6;
/// With fewer, listing is tried for this many times the budget's patience.
const PATIENCE_FOR_LISTING: u64 = 12;

/// What is run to get the distribution of some slots.
pub struct Program<'p> {
    /// Worked out once, before any stage.
    pub constants: Vec<(Slot, Expr)>,
    pub stages: Vec<Stage<'p>>,
    /// The slots that it reads and does not write.
    pub reads: Vec<Slot>,
    pub first_try: Option<Box<FirstTry<'p>>>,
}

/// Another program for the same table, which is quicker if the pools are small enough to list.
pub struct FirstTry<'p> {
    pub program: Program<'p>,
    /// How many times the budget's patience it may take.
    pub patience: u64,
    pub has_failed: Cell<bool>,
}

/// A program for a whole plan, from its first roll.
pub struct Prepared<'p> {
    pub plan: &'p Plan,
    pub program: Program<'p>,
    pub fresh: Fresh,
    /// Whether the program's table has a last column for the reason of a refusal.
    pub can_refuse: bool,
}

/// Something that turns the slots it reads into a distribution over those it writes.
pub enum Chance<'p> {
    Pools(Cluster<'p>),
    Call(Calling, Rc<Prepared<'p>>),
    Repeat(Repeating<'p>),
    /// Every value that a slot can take, each with weight 1. A later `Work::Confirm` keeps the
    /// rows where the guess came true.
    Guess(Program<'p>),
}

pub struct Repeating<'p> {
    pub repeat: &'p Loop,
    /// Only the tracks that matter to the question.
    pub tracks: Vec<LiveTrack>,
    /// Which of them are read afterwards.
    pub kept: Vec<usize>,
    pub until: Option<Program<'p>>,
    pub pass: Program<'p>,
    pub can_refuse: bool,
}

pub struct LiveTrack {
    /// Holds its value before the loop.
    pub start: Slot,
    /// Holds its value in the loop and after it.
    pub current: Slot,
    /// With this, the table of a pass says how far the track moves, and not where to.
    pub stride: Option<Stride>,
}

#[derive(PartialEq, Eq, Hash)]
struct Subject {
    plan: *const Plan,
    asked: Vec<Slot>,
    checkpoint: Option<usize>,
}

/// Prepares each plan once for each list of slots that is asked of it.
#[derive(Default)]
pub struct Preparer<'p> {
    prepared: FxHashMap<Subject, Rc<Prepared<'p>>>,
    /// Numbers every stage and chance, for the keys under which their results are remembered.
    serial: usize,
}

impl<'p> Preparer<'p> {
    /// With a `checkpoint`, the table has a column after `asked` for a refusal before that step.
    pub fn prepare(
        &mut self,
        plan: &'p Plan,
        asked: &[Slot],
        checkpoint: Option<usize>,
        budget: &mut Budget,
    ) -> Worked<Rc<Prepared<'p>>> {
        let key = Subject {
            plan,
            asked: asked.to_vec(),
            checkpoint,
        };
        if let Some(prepared) = self.prepared.get(&key) {
            return Ok(prepared.clone());
        }

        let mut fresh = Fresh::new(plan);
        let mut flattener = Flattener::new(plan, &mut fresh);
        let mut asked = asked.to_vec();
        if let Some(checkpoint) = checkpoint {
            flattener.steps(&plan.steps[plan.first_roll..checkpoint]);
            asked.push(flattener.refusal_so_far());
        }
        flattener.steps(&plan.steps[checkpoint.unwrap_or(plan.first_roll)..]);
        let flat = flattener.finish();

        let prepared = self.build(plan, flat, fresh, asked, budget)?;
        self.prepared.insert(key, prepared.clone());
        Ok(prepared)
    }

    /// Prepares only the part of a plan that `flatten` adds. A pool that is asked for comes out as
    /// the number that the engine holds it under.
    pub fn prepare_part(
        &mut self,
        plan: &'p Plan,
        flatten: impl FnOnce(&mut Flattener<'p, '_>),
        asked: &[Target],
        budget: &mut Budget,
    ) -> Worked<Rc<Prepared<'p>>> {
        let mut fresh = Fresh::new(plan);
        let mut flattener = Flattener::new(plan, &mut fresh);
        flatten(&mut flattener);
        let flat = flattener.finish();

        let asked = asked.iter().map(|&target| match target {
            Target::Slot(slot) => slot,
            Target::Pool(pool) => fresh.holder(pool),
        });
        let asked = asked.collect();
        self.build(plan, flat, fresh, asked, budget)
    }

    fn build(
        &mut self,
        plan: &'p Plan,
        (tasks, refusal): (Vec<Task<'p>>, Option<Slot>),
        mut fresh: Fresh,
        mut asked: Vec<Slot>,
        budget: &mut Budget,
    ) -> Worked<Rc<Prepared<'p>>> {
        asked.extend(refusal);
        let mut builder = Builder {
            preparer: self,
            plan,
            fresh: &mut fresh,
            budget,
        };
        let program = limits::with_stack(|| builder.program(&tasks, &asked))?;

        Ok(Rc::new(Prepared {
            plan,
            program,
            fresh,
            can_refuse: refusal.is_some(),
        }))
    }
}

struct Builder<'p, 'b> {
    preparer: &'b mut Preparer<'p>,
    plan: &'p Plan,
    fresh: &'b mut Fresh,
    budget: &'b mut Budget,
}

/// What becomes of pools that are linked, when some are thrown only after others are read.
enum Clustering {
    Whole,
    InOrderOfPlay,
}

/// How many outputs the item has, if it is a cluster that looks for sets and then throws more dice.
fn sets_across_throws(items: &[Item], at: usize) -> Option<usize> {
    let Work::Chance(Chance::Pools(cluster)) = &items[at].work else {
        return None;
    };
    if !cluster.looks_for_sets() {
        return None;
    }
    let downstream = reshape::downstream(items, at);
    let is_circular = items[at].reads.iter().any(|slot| downstream.contains(slot));
    is_circular.then_some(cluster.outputs.len())
}

fn is_needed(task: &Task, needed: &FxHashSet<Target>) -> bool {
    let is_read = |slot: Slot| needed.contains(&Target::Slot(slot));
    match task {
        Task::Set(slot, _) => is_read(*slot),
        Task::Pool(task) => task.targets().iter().any(|target| needed.contains(target)),
        Task::Call(calling) => calling.targets().any(|target| needed.contains(&target)),
        Task::Repeat {
            repeat, refusal, ..
        } => {
            refusal.is_some_and(is_read) || repeat.tracks.iter().any(|track| is_read(track.current))
        }
    }
}

impl<'p> Builder<'p, '_> {
    fn program(&mut self, tasks: &[Task<'p>], asked: &[Slot]) -> Worked<Program<'p>> {
        self.budget.spend(cost::prepare(tasks.len()))?;
        let items = self.needed_items(tasks, asked, Clustering::Whole)?;
        let widest = (0..items.len())
            .filter_map(|at| sets_across_throws(&items, at))
            .max();
        let mut program = self.arranged(items, tasks, asked)?;

        if let Some(outputs) = widest {
            let items = self.needed_items(tasks, asked, Clustering::InOrderOfPlay)?;
            program.first_try = Some(Box::new(FirstTry {
                program: self.arranged(items, tasks, asked)?,
                patience: if outputs > MOST_OUTPUTS_GUESSED {
                    u64::MAX
                } else {
                    PATIENCE_FOR_LISTING
                },
                has_failed: Cell::new(false),
            }));
        }
        Ok(program)
    }

    fn arranged(
        &mut self,
        mut items: Vec<Item<'p>>,
        tasks: &[Task<'p>],
        asked: &[Slot],
    ) -> Worked<Program<'p>> {
        self.guess_circular(&mut items, tasks)?;
        let mut items = reshape::split_expressions(items, self.fresh);
        contest::rank_contestants(&mut items, asked, self.fresh);

        self.budget.spend(cost::arrange(items.len()))?;
        Ok(stages::arrange(items, asked, &mut self.preparer.serial))
    }

    /// Walks back from what is asked.
    fn needed_items(
        &mut self,
        tasks: &[Task<'p>],
        asked: &[Slot],
        clustering: Clustering,
    ) -> Worked<Vec<Item<'p>>> {
        let mut depths = Depths::default();
        let depths: Vec<usize> = tasks
            .iter()
            .map(|task| depths.note(task, self.plan))
            .collect();

        let mut needed: FxHashSet<Target> = asked.iter().map(|&slot| Target::Slot(slot)).collect();
        let mut items = Vec::new();
        let mut pool_steps = Vec::new();
        for (order, task) in tasks.iter().enumerate().rev() {
            if !is_needed(task, &needed) {
                continue;
            }
            let item = match task {
                Task::Set(slot, expr) => Item::set(*slot, expr.clone()),
                Task::Call(calling) => self.call(calling.clone(), &needed)?,
                Task::Repeat {
                    repeat,
                    starts,
                    refusal,
                } => limits::with_stack(|| self.repeating(repeat, starts, *refusal, &needed))?,
                Task::Pool(task) => {
                    pool_steps.push(self.pool_step(
                        order,
                        depths[order],
                        task.clone(),
                        &mut needed,
                    )?);
                    continue;
                }
            };
            needed.extend(item.reads.iter().map(|&slot| Target::Slot(slot)));
            items.push((order, item));
        }

        pool_steps.reverse();
        let clusters = match clustering {
            Clustering::Whole => linked_by_pools(pool_steps),
            Clustering::InOrderOfPlay => in_order_of_play(pool_steps, self.fresh),
        };
        for steps in clusters {
            items.push((steps[0].order, cluster(self.plan, steps)));
        }
        items.sort_by_key(|&(order, _)| order);

        let mut items: Vec<Item> = items.into_iter().map(|(_, item)| item).collect();
        reshape::fuse_sums(&mut items, self.fresh);
        reshape::drop_unread(&mut items, asked);
        Ok(items)
    }

    /// Adds what the task reads to `needed`.
    fn pool_step(
        &mut self,
        order: usize,
        depth: usize,
        mut task: PoolTask,
        needed: &mut FxHashSet<Target>,
    ) -> Worked<PoolStep<'p>> {
        let callee = match &mut task {
            PoolTask::Members(calling) => Some(self.callee(calling, needed)?),
            _ => None,
        };
        needed.extend(task.sources().into_iter().map(Target::Pool));
        task.each_slot(self.plan, &mut |slot| {
            needed.insert(Target::Slot(slot));
        });
        Ok(PoolStep {
            order,
            depth,
            task,
            callee,
        })
    }

    fn call(&mut self, mut calling: Calling, needed: &FxHashSet<Target>) -> Worked<Item<'p>> {
        let callee = self.callee(&mut calling, needed)?;
        let mut reads = Vec::new();
        calling.each_slot(self.plan, &mut |slot| reads.push(slot));
        let writes = slots_of(calling.targets()).collect();
        Ok(Item::chance(reads, writes, Chance::Call(calling, callee)))
    }

    /// Cuts a call down to the outputs that are read, and prepares the called plan for just those.
    fn callee(
        &mut self,
        calling: &mut Calling,
        needed: &FxHashSet<Target>,
    ) -> Worked<Rc<Prepared<'p>>> {
        calling.outputs.retain(|(_, into)| needed.contains(into));
        let asked: Vec<Slot> = calling.outputs.iter().map(|&(from, _)| from).collect();
        self.preparer.prepare(
            &self.plan.calls[calling.call.index()].plan,
            &asked,
            None,
            self.budget,
        )
    }

    fn repeating(
        &mut self,
        repeat: &'p Loop,
        starts: &[Slot],
        refusal: Option<Slot>,
        needed: &FxHashSet<Target>,
    ) -> Worked<Item<'p>> {
        let until = self.until(repeat)?;
        let mut flattener = Flattener::new(self.plan, self.fresh);
        flattener.ops(&repeat.test);
        flattener.steps(&repeat.body);
        flattener.ops(&repeat.advance);
        let (mut body, refused) = flattener.finish();
        let strides = stride::of_tracks(repeat, &mut body, self.fresh);
        let moved = |at: usize| {
            strides[at]
                .as_ref()
                .map_or(repeat.tracks[at].next, |stride| stride.by)
        };

        // A track matters if it is read afterwards, by `until`, or by another that matters.
        let is_kept = |at: usize| needed.contains(&Target::Slot(repeat.tracks[at].current));
        let is_read_by =
            |program: &Program, at: usize| program.reads.contains(&repeat.tracks[at].current);
        let mut live: Vec<usize> = (0..starts.len())
            .filter(|&at| is_kept(at) || until.as_ref().is_some_and(|until| is_read_by(until, at)))
            .collect();
        let pass = loop {
            let asked: Vec<Slot> = live.iter().map(|&at| moved(at)).chain(refused).collect();
            let pass = self.program(&body, &asked)?;
            let more: Vec<usize> = (0..starts.len())
                .filter(|&at| !live.contains(&at) && is_read_by(&pass, at))
                .collect();
            if more.is_empty() {
                break pass;
            }
            live.extend(more);
        };

        let track = |&at: &usize| LiveTrack {
            start: starts[at],
            current: repeat.tracks[at].current,
            stride: strides[at].clone(),
        };
        let repeating = Repeating {
            repeat,
            tracks: live.iter().map(track).collect(),
            kept: (0..live.len())
                .filter(|&place| is_kept(live[place]))
                .collect(),
            until,
            pass,
            can_refuse: refused.is_some(),
        };
        Ok(repeating.into_item(refusal))
    }

    fn until(&mut self, repeat: &'p Loop) -> Worked<Option<Program<'p>>> {
        let mut flattener = Flattener::new(self.plan, self.fresh);
        flattener.ops(&repeat.test);
        let Some(until) = &repeat.until else {
            return Ok(None);
        };
        let holds = flattener.set(until.clone());
        let (tasks, _) = flattener.finish();
        self.program(&tasks, &[holds]).map(Some)
    }

    /// A cluster may need a slot that comes from its own dice, as when a pool is rolled again only
    /// if it failed. Such a slot is guessed beforehand, and the guess confirmed afterwards.
    fn guess_circular(&mut self, items: &mut Vec<Item<'p>>, tasks: &[Task<'p>]) -> Worked<()> {
        let mut guesses: FxHashMap<Slot, Slot> = FxHashMap::default();
        for at in 0..items.len() {
            let Work::Chance(Chance::Pools(_)) = items[at].work else {
                continue;
            };
            self.budget.spend(cost::find_downstream(items.len()))?;
            let downstream = reshape::downstream(items, at);
            let mut circular = items[at].reads.clone();
            circular.retain(|slot| downstream.contains(slot) || guesses.contains_key(slot));

            for actual in circular {
                let guess = match guesses.get(&actual) {
                    Some(&guess) => guess,
                    None => self.guess(actual, items, tasks)?,
                };
                guesses.insert(actual, guess);
                read_guess(&mut items[at], guess, actual);
            }
        }
        Ok(())
    }

    /// Adds the items that guess a slot and confirm it, and gives the slot of the guess.
    fn guess(
        &mut self,
        actual: Slot,
        items: &mut Vec<Item<'p>>,
        tasks: &[Task<'p>],
    ) -> Worked<Slot> {
        let guess = self.fresh.slot();
        let values = limits::with_stack(|| self.program(tasks, &[actual]))?;
        items.push(Item::chance(
            values.reads.clone(),
            vec![guess],
            Chance::Guess(values),
        ));
        items.push(Item {
            work: Work::Confirm(guess, actual),
            reads: vec![guess, actual],
            writes: Vec::new(),
        });
        Ok(guess)
    }
}

/// Has a cluster read a guess in place of the actual slot.
fn read_guess(item: &mut Item, guess: Slot, actual: Slot) {
    for slot in &mut item.reads {
        if *slot == actual {
            *slot = guess;
        }
    }
    if let Work::Chance(Chance::Pools(cluster)) = &mut item.work {
        cluster.guessed.push((guess, actual));
    }
}

impl<'p> Repeating<'p> {
    fn into_item(self, refusal: Option<Slot>) -> Item<'p> {
        let programs = self.until.iter().chain([&self.pass]);
        let mut reads: Vec<Slot> = programs
            .flat_map(|program| &program.reads)
            .copied()
            .collect();
        reads.retain(|&slot| self.tracks.iter().all(|track| track.current != slot));
        reads.extend(self.tracks.iter().map(|track| track.start));
        for stride in self.tracks.iter().filter_map(|track| track.stride.as_ref()) {
            for (_, bound) in &stride.stops {
                bound.each_slot(&mut |slot| reads.push(slot));
            }
        }
        if let Some(passes) = &self.repeat.passes {
            passes.each_slot(&mut |slot| reads.push(slot));
        }

        let mut writes: Vec<Slot> = self
            .kept
            .iter()
            .map(|&at| self.tracks[at].current)
            .collect();
        if self.can_refuse {
            writes.extend(refusal);
        }
        Item::chance(reads, writes, Chance::Repeat(self))
    }
}
