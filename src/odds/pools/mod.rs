//! The odds of everything asked of one cluster of pools, once the slots it reads are known.
//!
//! There are three methods, each more general and slower than the last. `add` serves when each die
//! adds to the answers on its own. `sweep` visits the faces in order, for kept dice, sets and runs.
//! `carry` lists every multiset of dice and uses the machine's own pool words.

mod add;
mod carry;
mod flow;
mod graph;
mod groups;
mod poly;
mod spread;
mod sweep;

use std::rc::Rc;

use super::budget::Worked;
use super::engine::{Context, Engine};
use super::program::Prepared;
use super::table::Table;
use super::task::PoolTask;
use crate::plan::Slot;

pub struct Cluster<'p> {
    /// In order, each pool of calls with its prepared rule.
    pub tasks: Vec<(PoolTask, Option<Rc<Prepared<'p>>>)>,
    /// Each column of its table, as a weighted sum of its answers.
    pub outputs: Vec<Vec<(i64, Slot)>>,
    /// Each guess, and the slot it stands in for.
    pub guessed: Vec<(Slot, Slot)>,
}

impl Engine {
    pub fn pools(&mut self, cluster: &Cluster, context: &mut Context) -> Worked<Table> {
        for (guess, actual) in &cluster.guessed {
            context.frame.cells[actual.index()] = context.frame.cells[guess.index()];
        }
        self.budget.spend(cluster.tasks.len() + 10, 30)?;
        let table = self.graph(cluster, context)?.map(|graph| {
            if let Some(split) = groups::Split::new(&graph, self, context)? {
                let table = if split.ordered.is_empty() {
                    add::add(&split, &mut self.budget)?
                } else {
                    sweep::sweep(&graph, &split, context, &mut self.budget)?
                };
                if let Some(table) = table {
                    return Ok(table);
                }
            }
            carry::whole(&graph, self, context)
        });
        table.unwrap_or_else(|fault| Ok(Table::certain(vec![Err(fault); cluster.outputs.len()])))
    }
}
