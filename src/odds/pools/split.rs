//! Cuts a cluster where its pool words start to look at dice together.

use rustc_hash::FxHashSet;

use super::follow::Follower;
use super::graph::{Graph, Node, inputs};
use super::groups::Family;
use super::mixture::{Cases, Mixture};
use crate::odds::budget::Worked;
use crate::odds::engine::{Context, Engine};
use crate::plan::{PoolSlot, Times};

/// A cluster cut in two: what each die does alone, and the nodes that look at dice together.
pub struct Split<'g> {
    /// One for each kind of lot in the cases.
    pub families: Vec<Family>,
    pub cases: &'g Cases,
    /// Whether the cases leave out some rolls of open-ended dice.
    pub is_cut_short: bool,
    /// Whether two dice of one value are always alike.
    pub has_one_kind: bool,
    pub ordered: Vec<&'g Node<'g>>,
    /// The pools that pass from the first part to the second.
    pub frontier: Vec<PoolSlot>,
    /// The number of outputs.
    pub width: usize,
}

pub fn treats_each_die_alone(node: &Node) -> bool {
    match node {
        Node::Source(_) | Node::Copy(..) => true,
        Node::Again(rethrow) => rethrow.times != Times::Few,
        Node::View(_, view, _) => view.treats_each_die_alone(),
        Node::Ask(_, _, question, _) => question.adds_up(),
        Node::Fixed(..) | Node::Hold(..) => false,
    }
}

impl<'g> Split<'g> {
    /// `None` if some die fails or counts for too much, which `carry` then deals with.
    pub fn new(
        graph: &'g Graph<'g>,
        mixture: &'g Mixture,
        engine: &mut Engine,
        context: &mut Context,
    ) -> Worked<Option<Self>> {
        let thrown = inputs(&graph.nodes);
        let mut alone = Vec::new();
        let mut ordered = Vec::new();
        let mut frontier = Vec::new();
        let mut separate: FxHashSet<PoolSlot> = thrown.iter().copied().collect();
        for node in &graph.nodes {
            let reads = node.reads();
            if treats_each_die_alone(node) && reads.iter().all(|pool| separate.contains(pool)) {
                separate.extend(node.writes());
                alone.push(node);
            } else if matches!(node, Node::Hold(..) | Node::Again(_)) {
                return Ok(None);
            } else {
                frontier.extend(reads.into_iter().filter(|pool| separate.contains(pool)));
                ordered.push(node);
            }
        }
        frontier.sort_unstable();
        frontier.dedup();

        let mut families = Vec::new();
        for source in &mixture.sources {
            let family = engine.for_one_of(source.count, |engine| {
                let mut follower = Follower {
                    graph,
                    thrown: &thrown,
                    alone: &alone,
                    frontier: &frontier,
                    engine,
                    context,
                };
                follower.family(source)
            });
            let Some(family) = family? else {
                return Ok(None);
            };
            families.push(family);
        }

        Ok(Some(Self {
            is_cut_short: mixture.is_cut_short,
            has_one_kind: mixture.has_one_plain_kind(),
            families,
            cases: &mixture.cases,
            ordered,
            frontier,
            width: graph.outputs.len(),
        }))
    }
}
