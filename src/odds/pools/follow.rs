//! Follows one die of a source through the pool words that treat each die on its own.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::carry::{Carried, State, carry};
use super::graph::{Graph, Member, Node, Rethrow, Source, one_member};
use super::groups::{Class, Extras, Family, Group};
use super::spread::Spread;
use crate::odds::budget::Worked;
use crate::odds::engine::{Context, Engine};
use crate::odds::weights::Weights;
use crate::plan::{Again, Die, DieKind, PoolSlot, Slot, Times};
use crate::play::{self, Fault};

/// The classes of one die, by whether it earns an extra die.
struct Followed {
    plain: Group,
    exploding: Group,
}

/// An `explode`, and the pool in which to look for a die that sets it off.
#[derive(Clone, Copy)]
struct Watch<'g> {
    pool: PoolSlot,
    rethrow: Rethrow<'g>,
}

/// Lists the ways of one die through the nodes that treat it alone.
pub struct Follower<'a, 'g, 'c> {
    pub graph: &'g Graph<'g>,
    /// The pools that the sources fill.
    pub thrown: &'a [PoolSlot],
    pub alone: &'a [&'g Node<'g>],
    pub frontier: &'a [PoolSlot],
    pub engine: &'a mut Engine,
    pub context: &'a mut Context<'c>,
}

impl<'g> Follower<'_, 'g, '_> {
    /// `None` if some die fails or counts for too much.
    pub fn family(&mut self, source: &Source) -> Worked<Option<Family>> {
        let family = match (self.first_explosion(source), only_kind(source)) {
            (Some((place, rethrow)), Some(kind)) => self.exploding(source, place, rethrow, kind)?,
            _ => {
                let followed = self.follow(source, None, None)?;
                followed.map(|followed| (followed.plain, None))
            }
        };
        Ok(family.map(|(first, extras)| Family {
            count: source.count,
            first,
            extras,
        }))
    }

    /// The first `explode` that a source's dice reach, if each reaches it by a single way.
    fn first_explosion(&self, source: &Source) -> Option<(usize, Rethrow<'g>)> {
        let explodes =
            |node: &&Node| matches!(node, Node::Again(rethrow) if rethrow.way == Again::Explode);
        if !self.alone.iter().any(explodes) {
            return None;
        }

        let mut ways: FxHashMap<PoolSlot, usize> =
            source.pools.iter().map(|&pool| (pool, 1)).collect();

        for (at, node) in self.alone.iter().enumerate() {
            let reaching = node
                .reads()
                .iter()
                .filter_map(|pool| ways.get(pool))
                .sum::<usize>()
                .min(2);
            ways.extend(node.writes().iter().map(|&pool| (pool, reaching)));
            if let Node::Again(rethrow) = node
                && rethrow.way == Again::Explode
                && reaching > 0
            {
                return (reaching == 1).then_some((at, *rethrow));
            }
        }
        None
    }

    fn exploding(
        &mut self,
        source: &Source,
        place: usize,
        rethrow: Rethrow<'g>,
        kind: DieKind,
    ) -> Worked<Option<(Group, Option<Extras>)>> {
        // The first die passes the `explode` untouched.
        let untouched = (place, Node::Copy(rethrow.pool, rethrow.from));
        let watch = Watch {
            pool: rethrow.from,
            rethrow,
        };
        let Some(first) = self.follow(source, Some(untouched), Some(watch))? else {
            return Ok(None);
        };

        if first.exploding.classes.is_empty() {
            return Ok(Some((first.plain, None)));
        }

        // An extra die starts there.
        let extra = Node::Source(Source {
            count: 1,
            pools: vec![rethrow.pool],
            member: Member::Die(kind),
        });
        let watch = (rethrow.times == Times::Repeatedly).then_some(Watch {
            pool: rethrow.pool,
            rethrow,
        });
        let nothing = Source {
            count: 1,
            pools: Vec::new(),
            member: Member::Listed(Rc::new(Spread::certain(Vec::new()))),
        };
        let Some(extra) = self.follow(&nothing, Some((place, extra)), watch)? else {
            return Ok(None);
        };
        if extra.plain.classes.is_empty() {
            return Ok(None);
        }

        let extras = Extras {
            earning: first.exploding,
            chained: extra.exploding,
            last: extra.plain,
        };
        Ok(Some((first.plain, Some(extras))))
    }

    /// Runs the nodes on one member of a source, with one of them swapped for another.
    fn follow(
        &mut self,
        source: &Source,
        swap: Option<(usize, Node<'g>)>,
        watch: Option<Watch>,
    ) -> Worked<Option<Followed>> {
        let mut nodes: Vec<Node> = self.alone.iter().map(|&node| node.clone()).collect();
        if let Some((place, node)) = swap {
            nodes[place] = node;
        }
        nodes.insert(0, one_member(source, self.thrown));

        let mut kept = self.frontier.to_vec();
        kept.extend(watch.map(|watch| watch.pool));

        let carried = carry(&nodes, &kept, self.engine, self.context)?;
        let answers: Vec<Slot> = nodes.iter().filter_map(Node::answer).collect();
        Ok(self.classify(carried, &answers, watch))
    }

    /// Merges the ways of one die that the rest of the cluster cannot tell apart.
    fn classify(
        &self,
        carried: Carried,
        answers: &[Slot],
        watch: Option<Watch>,
    ) -> Option<Followed> {
        let mut plain = Weights::new();
        let mut exploding = Weights::new();
        for (state, weight) in carried.states {
            if !state.faults.is_empty() {
                return None;
            }
            let adds = self.graph.whole_outputs(answers, &state.answers)?;
            let in_frontier = state
                .dice
                .iter()
                .filter(|(pool, _)| self.frontier.contains(pool));
            let dice = in_frontier.map(|&(pool, die)| (pool, die.value)).collect();

            let classes = if self.explodes(&state, watch).ok()? {
                &mut exploding
            } else {
                &mut plain
            };
            *classes.of((dice, adds)) += weight;
        }

        let [plain, exploding] = [plain, exploding].map(|classes| Group {
            classes: classes
                .finish()
                .into_iter()
                .map(|((dice, adds), weight)| Class { adds, dice, weight })
                .collect(),
            denominator: carried.denominator.clone(),
        });
        Some(Followed { plain, exploding })
    }

    fn explodes(&self, state: &State, watch: Option<Watch>) -> Result<bool, Fault> {
        let Some(watch) = watch else {
            return Ok(false);
        };
        let Some(&(_, die)) = state.dice.iter().find(|(pool, _)| *pool == watch.pool) else {
            return Ok(false);
        };
        play::shows(
            die,
            watch.rethrow.faces,
            &self.context.frame.cells,
            &self.context.plan.dice,
        )
    }
}

/// The kind of a source's dice, if they are all of one, and each member is at most one die.
fn only_kind(source: &Source) -> Option<DieKind> {
    match &source.member {
        Member::Die(kind) => Some(*kind),
        Member::Listed(spread) => {
            let &(_, Die { kind, .. }) = spread.dice().next()?;
            let are_single = spread.ways.iter().all(|(placed, _)| placed.len() <= 1);
            (are_single && spread.dice().all(|(_, die)| die.kind == kind)).then_some(kind)
        }
    }
}
