//! Gathers the tasks that share dice into clusters, each of which is worked out as one.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pools::{Cluster, Term};
use super::program::{Chance, Prepared};
use super::stages::Item;
use super::task::{Fresh, PoolTask, pools_of, slots_of};
use crate::plan::{Plan, PoolSlot, Slot};

pub struct PoolStep<'p> {
    /// Its place among all the tasks.
    pub order: usize,
    /// See `Depths`.
    pub depth: usize,
    pub task: PoolTask,
    /// The prepared rule, for a pool of calls.
    pub callee: Option<Rc<Prepared<'p>>>,
}

struct Linked<'p> {
    pools: FxHashSet<PoolSlot>,
    steps: Vec<PoolStep<'p>>,
}

/// Groups the steps that are linked by a pool. Each group is in order.
pub fn linked_by_pools(steps: Vec<PoolStep<'_>>) -> Vec<Vec<PoolStep<'_>>> {
    let mut groups: Vec<Linked> = Vec::new();
    for step in steps {
        let sources = step.task.sources();
        let is_read = |group: &mut Linked| sources.iter().any(|pool| group.pools.contains(pool));

        let mut joined = Linked {
            pools: pools_of(step.task.targets()).collect(),
            steps: Vec::new(),
        };
        for group in groups.extract_if(.., is_read) {
            joined.pools.extend(group.pools);
            joined.steps.extend(group.steps);
        }
        joined.steps.push(step);
        groups.push(joined);
    }

    for group in &mut groups {
        group.steps.sort_by_key(|step| step.order);
    }
    groups.into_iter().map(|group| group.steps).collect()
}

/// Parts the steps that come after some dice were read from those before. A pool that passes from
/// one part to a later one is listed, and held whole in a slot.
pub fn in_order_of_play<'p>(steps: Vec<PoolStep<'p>>, fresh: &mut Fresh) -> Vec<Vec<PoolStep<'p>>> {
    let mut parts: BTreeMap<usize, Vec<PoolStep>> = BTreeMap::new();
    let mut depths: FxHashMap<PoolSlot, usize> = FxHashMap::default();
    let mut holders: FxHashMap<PoolSlot, Slot> = FxHashMap::default();
    let mut handed: FxHashSet<(PoolSlot, usize)> = FxHashSet::default();
    for step in steps {
        let mut add = |depth, task| {
            parts.entry(depth).or_default().push(PoolStep {
                order: step.order,
                depth,
                task,
                callee: None,
            })
        };
        for source in step.task.sources() {
            if depths[&source] == step.depth || !handed.insert((source, step.depth)) {
                continue;
            }
            let holder = *holders.entry(source).or_insert_with(|| {
                let holder = fresh.slot();
                add(depths[&source], PoolTask::Hold(holder, source));
                holder
            });
            add(step.depth, PoolTask::Held(source, holder));
        }

        depths.extend(pools_of(step.task.targets()).map(|pool| (pool, step.depth)));
        parts.entry(step.depth).or_default().push(step);
    }
    parts.into_values().flat_map(linked_by_pools).collect()
}

/// An item with an output for each answer of these steps.
pub fn cluster<'p>(plan: &Plan, steps: Vec<PoolStep<'p>>) -> Item<'p> {
    let mut reads = Vec::new();
    let mut writes: Vec<Slot> = Vec::new();
    for step in &steps {
        step.task.each_slot(plan, &mut |slot| reads.push(slot));
        writes.extend(slots_of(step.task.targets()));
    }

    let cluster = Cluster {
        tasks: steps
            .into_iter()
            .map(|step| (step.task, step.callee))
            .collect(),
        outputs: writes.iter().map(|&slot| vec![Term::once(slot)]).collect(),
        guessed: Vec::new(),
    };
    Item::chance(reads, writes, Chance::Pools(cluster))
}
