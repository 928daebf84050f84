//! Puts a program's items in stages. Independent rolls stay in separate tables until something
//! reads from both, and each stage keeps only the slots that are still to be read.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cost;
use super::program::{Chance, Program};
use super::ranking::Ranking;
use crate::plan::{Expr, Site, Slot};

/// One piece of a program, with the slots that decide when it can run.
pub struct Item<'p> {
    pub work: Work<'p>,
    pub reads: Vec<Slot>,
    pub writes: Vec<Slot>,
}

pub enum Work<'p> {
    Set(Slot, Expr),
    /// Keeps only the rows where a guess equals the slot it stood in for.
    Confirm(Slot, Slot),
    Rank(Ranking),
    Chance(Chance<'p>),
}

impl<'p> Item<'p> {
    pub fn set(slot: Slot, expr: Expr) -> Self {
        let mut reads = Vec::new();
        expr.each_slot(&mut |slot| reads.push(slot));
        Self {
            work: Work::Set(slot, expr),
            reads: distinct(reads),
            writes: vec![slot],
        }
    }

    pub fn chance(reads: Vec<Slot>, writes: Vec<Slot>, chance: Chance<'p>) -> Self {
        Self {
            work: Work::Chance(chance),
            reads: distinct(reads),
            writes,
        }
    }
}

fn distinct(mut slots: Vec<Slot>) -> Vec<Slot> {
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// Turns the tables of earlier stages into one.
#[derive(Default)]
pub struct Stage<'p> {
    pub serial: usize,
    /// Earlier stages. A stage with a chance has at most one.
    pub inputs: Vec<usize>,
    pub chance: Option<Item<'p>>,
    /// Done for each combination of rows.
    pub work: Vec<Work<'p>>,
    pub columns: Vec<Slot>,
    /// The slots it reads that are the same in every row.
    pub constants: Vec<Slot>,
    /// The work of one row, as `cost::stage` counts it.
    pub complexity: u64,
}

impl Stage<'_> {
    /// The place of its first sum or comparison.
    pub fn site(&self) -> Option<Site> {
        self.work.iter().find_map(|work| match work {
            Work::Set(_, expr) => first_site(expr),
            _ => None,
        })
    }
}

fn first_site(expr: &Expr) -> Option<Site> {
    if let Expr::Binary(_, _, site) = expr {
        return Some(*site);
    }
    let mut first = None;
    expr.each_child(&mut |child| first = first.or_else(|| first_site(child)));
    first
}

/// The order in which ready items are taken. Whatever can shrink a table comes before whatever
/// makes one larger.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Constant,
    OnLastTable,
    OnOneTable,
    JoinsTables,
    Chance,
    /// Tables that are still to be ranked stay apart until they are.
    JoinsContestants,
}

#[derive(Default)]
struct Arranger<'p> {
    stages: Vec<Stage<'p>>,
    /// The stage whose table holds each varying slot.
    holder: FxHashMap<Slot, usize>,
    /// The stages that no later stage has taken in.
    loose: Vec<usize>,
    /// How many times each slot is still to be read.
    readers: FxHashMap<Slot, usize>,
    /// The slots that are still to be ranked.
    contestants: Vec<Slot>,
    /// Whether more work can join the last stage.
    is_open: bool,
}

pub fn arrange<'p>(items: Vec<Item<'p>>, asked: &[Slot], serial: &mut usize) -> Program<'p> {
    let mut unwritten: FxHashSet<Slot> = items
        .iter()
        .flat_map(|item| &item.writes)
        .copied()
        .collect();
    let mut arranger = Arranger::default();
    for item in items
        .iter()
        .filter(|item| matches!(item.work, Work::Rank(_)))
    {
        arranger.contestants.extend(&item.reads);
    }
    let mut reads = Vec::new();
    for &slot in items.iter().flat_map(|item| &item.reads).chain(asked) {
        *arranger.readers.entry(slot).or_default() += 1;
        if !unwritten.contains(&slot) {
            reads.push(slot);
        }
    }

    let mut constants = Vec::new();
    let mut waiting = items;
    while let Some(at) = arranger.choose(&waiting, &unwritten) {
        let item = waiting.remove(at);
        for slot in &item.writes {
            unwritten.remove(slot);
        }
        match item.work {
            Work::Set(slot, expr) if arranger.holders(&item.reads).is_empty() => {
                constants.push((slot, expr))
            }
            _ => arranger.add(item),
        }
    }

    let mut stages = arranger.finish(asked);
    for stage in &mut stages {
        *serial += 1;
        stage.serial = *serial;
        stage.constants = distinct(std::mem::take(&mut stage.constants));
    }
    Program {
        constants,
        stages,
        reads: distinct(reads),
        first_try: None,
    }
}

impl<'p> Arranger<'p> {
    fn holders(&self, slots: &[Slot]) -> Vec<usize> {
        let mut holders: Vec<usize> = slots
            .iter()
            .filter_map(|slot| self.holder.get(slot))
            .copied()
            .collect();
        holders.sort_unstable();
        holders.dedup();
        holders
    }

    fn reads_constants(&self, item: &Item) -> bool {
        item.reads
            .iter()
            .any(|slot| !self.holder.contains_key(slot))
    }

    /// The item to take next, of those whose slots are all written.
    fn choose(&self, waiting: &[Item], unwritten: &FxHashSet<Slot>) -> Option<usize> {
        let is_ready = |item: &Item| !item.reads.iter().any(|slot| unwritten.contains(slot));
        let ready = (0..waiting.len()).filter(|&at| is_ready(&waiting[at]));
        ready.min_by_key(|&at| {
            // Work that reads no constant goes first, so that the rows of a report can share it.
            let rank = self.rank(&waiting[at]);
            (
                rank,
                rank < Rank::JoinsTables && self.reads_constants(&waiting[at]),
            )
        })
    }

    fn rank(&self, item: &Item) -> Rank {
        match (&item.work, &self.holders(&item.reads)[..]) {
            (Work::Chance(_), _) => Rank::Chance,
            (_, []) => Rank::Constant,
            (_, &[only]) if only + 1 == self.stages.len() => Rank::OnLastTable,
            (_, [_]) => Rank::OnOneTable,
            (Work::Rank(_), _) => Rank::JoinsTables,
            (_, holders)
                if self
                    .holders(&self.contestants)
                    .iter()
                    .any(|stage| holders.contains(stage)) =>
            {
                Rank::JoinsContestants
            }
            _ => Rank::JoinsTables,
        }
    }

    /// Starts a stage that takes in the tables of `inputs`.
    fn start(&mut self, inputs: Vec<usize>) {
        let at = self.stages.len();
        let columns: Vec<Slot> = inputs
            .iter()
            .flat_map(|&input| &self.stages[input].columns)
            .copied()
            .collect();
        self.holder.extend(columns.iter().map(|&slot| (slot, at)));
        self.loose.retain(|stage| !inputs.contains(stage));
        self.loose.push(at);
        self.stages.push(Stage {
            inputs,
            complexity: cost::row_complexity(columns.len()),
            columns,
            ..Stage::default()
        });
        self.is_open = true;
    }

    /// Sees that the last stage is one that `item` can join.
    fn make_room(&mut self, item: &Item) {
        let mut holders = self.holders(&item.reads);
        let is_chance = matches!(item.work, Work::Chance(_));
        if is_chance && holders.len() > 1 {
            self.start(holders);
            holders = vec![self.stages.len() - 1];
        }

        // Work on one table that reads no constant is the same for every row of a report.
        let is_shared = |stage: &Stage| {
            stage.constants.is_empty() && stage.chance.is_none() && stage.inputs.len() == 1
        };
        let joins_last = self.is_open
            && !is_chance
            && holders == [self.stages.len() - 1]
            && !(self.reads_constants(item) && self.stages.last().is_some_and(is_shared));
        if !joins_last {
            self.start(holders);
        }
    }

    fn add(&mut self, item: Item<'p>) {
        self.make_room(&item);

        let at = self.stages.len() - 1;
        let stage = &mut self.stages[at];
        stage.constants.extend(
            item.reads
                .iter()
                .filter(|slot| !self.holder.contains_key(slot)),
        );
        for slot in &item.reads {
            self.readers
                .entry(*slot)
                .and_modify(|readers| *readers -= 1);
        }
        self.holder
            .extend(item.writes.iter().map(|&slot| (slot, at)));
        stage.columns.extend(&item.writes);

        if matches!(item.work, Work::Chance(_)) && stage.inputs.is_empty() {
            // Its table is used just as it comes.
            stage.chance = Some(item);
            self.is_open = false;
            return;
        }

        stage
            .columns
            .retain(|slot| self.readers.get(slot).is_some_and(|&readers| readers > 0));
        // Once many rows have merged into one column, later work is cheaper in a stage of its own.
        let combines = stage.inputs.len() > 1 || stage.chance.is_some();
        self.is_open = !(combines && stage.columns.len() == 1);

        match &item.work {
            Work::Chance(_) => stage.chance = Some(item),
            Work::Set(_, expr) => {
                stage.complexity += cost::expression_complexity(expr.size());
                stage.work.push(item.work);
            }
            Work::Confirm(..) => {
                stage.complexity += cost::CONFIRM_COMPLEXITY;
                stage.work.push(item.work);
            }
            Work::Rank(_) => {
                self.contestants.retain(|slot| !item.reads.contains(slot));
                self.is_open = false;
                stage.complexity += cost::RANK_COMPLEXITY;
                stage.work.push(item.work);
            }
        }
    }

    /// Ends with one table, of just the slots asked for.
    fn finish(mut self, asked: &[Slot]) -> Vec<Stage<'p>> {
        let is_alone = self.loose.len() == 1
            && self
                .stages
                .last()
                .is_some_and(|last| !last.inputs.is_empty() || last.columns == asked);
        if !is_alone {
            self.start(self.loose.clone());
        }
        if let Some(last) = self.stages.last_mut() {
            last.constants
                .extend(asked.iter().filter(|slot| !self.holder.contains_key(slot)));
            last.columns = asked.to_vec();
        }
        self.stages
    }
}
