//! The odds of everything asked of one cluster of pools, once the slots it reads are known.
//!
//! There are three methods, each more general and slower than the last:
//!
//! - *Summed* (`add`), when each die adds to the answers on its own.
//! - *Swept* (`sweep`), which visits the values in order, for kept dice, sets and runs.
//! - *Listed* (`carry`), which puts every multiset of dice through the machine's own pool words.
//!
//! Before it comes to listing, `peel` divides the question into cases that the first two can take.

mod add;
mod carry;
mod cases;
mod cut;
mod follow;
mod graph;
mod groups;
mod mixture;
mod packing;
mod peel;
mod poly;
mod power;
mod split;
mod spread;
mod sweep;

use std::rc::Rc;

use super::budget::Worked;
use super::cost;
use super::engine::{Context, Engine};
use super::program::Prepared;
use super::table::Table;
use super::task::PoolTask;
use crate::plan::{Draw, Op, PoolSlot, Question, Site, Slot, View};
use crate::play::Pool;
use graph::Graph;
use mixture::Mixture;
use peel::Peeled;
use split::Split;

/// Dice that join a pool from elsewhere are listed, if they can fall in no more ways than this.
const FEW_WAYS: f64 = 100.0;

/// The pools that share dice, with all that is asked of them.
pub struct Cluster<'p> {
    /// In order, each pool of calls with its prepared rule.
    pub tasks: Vec<(PoolTask, Option<Rc<Prepared<'p>>>)>,
    /// Each column of its table, as a sum of terms.
    pub outputs: Vec<Vec<Term>>,
    /// Each guess, and the slot it stands in for.
    pub guessed: Vec<(Slot, Slot)>,
}

impl Cluster<'_> {
    pub fn looks_for_sets(&self) -> bool {
        let mut tasks = self.tasks.iter();
        tasks.any(|(task, _)| {
            matches!(
                task,
                PoolTask::Op(Op::View {
                    view: View::Shape { .. },
                    ..
                })
            )
        })
    }

    /// Where it is most likely to be costly: at its last word that rolls dice again or looks at
    /// them together, or else at its first throw.
    pub fn costly_site(&self) -> Option<Site> {
        let ops = self.tasks.iter().filter_map(|(task, _)| match task {
            PoolTask::Op(op) => Some(op),
            _ => None,
        });
        let costly = ops.clone().rev().find_map(|op| match op {
            Op::Draw {
                draw: Draw::Again { .. },
                site,
                ..
            } => Some(*site),
            Op::View { view, site, .. } if !view.treats_each_die_alone() => Some(*site),
            Op::Ask {
                question: Question::Groups(_),
                site,
                ..
            } => Some(*site),
            _ => None,
        });
        costly.or_else(|| {
            ops.clone().find_map(|op| match op {
                Op::Draw { site, .. } => Some(*site),
                _ => None,
            })
        })
    }
}

/// A multiple of the answer to one question about a pool.
#[derive(Clone, Copy)]
pub struct Term {
    pub factor: i64,
    pub answer: Slot,
}

impl Term {
    pub fn once(answer: Slot) -> Self {
        Self { factor: 1, answer }
    }
}

/// How many times an output counts an answer.
fn factor_of(answer: Slot, output: &[Term]) -> i64 {
    let terms = output.iter().filter(|term| term.answer == answer);
    terms.map(|term| term.factor).sum()
}

impl Engine {
    pub fn pools(&mut self, cluster: &Cluster, context: &mut Context) -> Worked<Table> {
        for (guess, actual) in &cluster.guessed {
            context.frame.cells[actual.index()] = context.frame.cells[guess.index()];
        }

        self.budget.spend(cost::cluster(cluster.tasks.len()))?;
        let graph = match self.graph(cluster, context)? {
            Ok(graph) => graph,
            Err(fault) => return Ok(Table::certain(vec![Err(fault); cluster.outputs.len()])),
        };

        let spare = PoolSlot::new(context.frame.pools.len());
        context.frame.pools.push(Pool::default());
        let quick = self.without_listing(&graph, spare, context);
        context.frame.pools.pop();

        match quick? {
            Some(table) => Ok(table),
            None => carry::whole(&graph, self, context),
        }
    }

    /// Peels one word after another, until the rest can be summed or swept.
    fn without_listing(
        &mut self,
        graph: &Graph,
        spare: PoolSlot,
        context: &mut Context,
    ) -> Worked<Option<Table>> {
        let is_small = graph.has_fixed_pool() && graph.multisets(&context.plan.dice) <= FEW_WAYS;
        if is_small || peel::cuts(&graph.nodes).is_none() {
            return Ok(None);
        }

        let (mixture, nodes) = Mixture::of(&graph.nodes);
        let mut peeled = Peeled { mixture, nodes };
        loop {
            let rest = Graph {
                nodes: peeled.nodes.clone(),
                outputs: graph.outputs,
            };
            let quick = match Split::new(&rest, &peeled.mixture, self, context)? {
                Some(split) if split.ordered.is_empty() => add::add(&split, &mut self.budget)?,
                Some(split) => sweep::sweep(&rest, &split, context, &mut self.budget)?,
                None => None,
            };
            if quick.is_some() {
                return Ok(quick);
            }

            match peeled.next(spare, self, context)? {
                Some(next) => peeled = next,
                None => return Ok(None),
            }
        }
    }
}
