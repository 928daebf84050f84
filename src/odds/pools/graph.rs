//! A cluster with its slots known: how many dice of which kind, and which branches are taken.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::spread::{Spread, multisets};
use super::{Cluster, Term};
use crate::base::limits;
use crate::base::number::Number;
use crate::odds::budget::Worked;
use crate::odds::engine::{Context, Engine};
use crate::odds::program::Prepared;
use crate::odds::table::Table;
use crate::odds::task::{Calling, NOT_REFUSED, PoolTask, pools_of};
use crate::plan::{
    Again, CustomDice, Die, DieKind, Draw, FaceTest, Op, PoolSlot, Question, Site, Slot, Target,
    Times, View,
};
use crate::play::{self, Cell, Fault, FaultKind, call, eval, guards_hold};

pub struct Graph<'g> {
    pub nodes: Vec<Node<'g>>,
    pub outputs: &'g [Vec<Term>],
}

impl Graph<'_> {
    /// A row of the cluster's table. An answer that is not among `slots` counts for nothing.
    pub fn row(&self, slots: &[Slot], answers: &[Cell]) -> impl Iterator<Item = Cell> {
        self.outputs
            .iter()
            .map(move |terms| output(terms, slots, answers))
    }

    pub fn has_fixed_pool(&self) -> bool {
        self.nodes
            .iter()
            .any(|node| matches!(node, Node::Fixed(..)))
    }

    /// About how many ways its dice can fall, in no order. Dice that are rolled again count as many.
    pub fn multisets(&self, dice: &CustomDice) -> f64 {
        let of_node = |node: &Node| match node {
            Node::Source(Source { count, member, .. }) => match member {
                Member::Die(kind) => multisets(dice.faces(*kind) as usize, *count),
                Member::Listed(spread) => multisets(spread.ways.len(), *count),
            },
            Node::Again(_) => f64::INFINITY,
            _ => 1.0,
        };
        self.nodes.iter().map(of_node).product()
    }

    /// The same row, if it is all whole numbers.
    pub fn whole_outputs(&self, slots: &[Slot], answers: &[Cell]) -> Option<Vec<i64>> {
        self.row(slots, answers)
            .map(|cell| cell.ok()?.as_whole())
            .collect()
    }
}

fn output(terms: &[Term], slots: &[Slot], answers: &[Cell]) -> Cell {
    let too_large = Fault::new(FaultKind::TooLarge, Site::default());
    let mut sum = Number::ZERO;
    for term in terms {
        if let Some(at) = slots.iter().position(|&slot| slot == term.answer) {
            let product = answers[at]?
                .times(Number::whole(term.factor))
                .ok_or(too_large)?;
            sum = sum.plus(product).ok_or(too_large)?;
        }
    }
    Ok(sum)
}

#[derive(Clone)]
pub enum Node<'g> {
    Source(Source),
    Fixed(PoolSlot, Rc<[Die]>),
    Copy(PoolSlot, PoolSlot),
    Again(Rethrow<'g>),
    View(PoolSlot, &'g View, Site),
    Ask(Slot, PoolSlot, &'g Question, Site),
    Hold(Slot, PoolSlot),
}

/// Some like members: dice of one kind, or calls of one rule.
#[derive(Clone)]
pub struct Source {
    pub count: usize,
    pub pools: Vec<PoolSlot>,
    pub member: Member,
}

#[derive(Clone)]
pub enum Member {
    Die(DieKind),
    Listed(Rc<Spread>),
}

#[derive(Clone, Copy)]
pub struct Rethrow<'g> {
    pub pool: PoolSlot,
    pub from: PoolSlot,
    pub way: Again,
    pub times: Times,
    pub most: usize,
    pub faces: &'g [FaceTest],
    pub site: Site,
}

impl Node<'_> {
    pub fn reads(&self) -> Vec<PoolSlot> {
        match self {
            Self::Source(_) | Self::Fixed(..) => Vec::new(),
            Self::Copy(_, from)
            | Self::Again(Rethrow { from, .. })
            | Self::Ask(_, from, ..)
            | Self::Hold(_, from) => {
                vec![*from]
            }
            Self::View(_, view, _) => view.sources().collect(),
        }
    }

    pub fn writes(&self) -> &[PoolSlot] {
        match self {
            Self::Source(source) => &source.pools,
            Self::Fixed(pool, _)
            | Self::Copy(pool, _)
            | Self::Again(Rethrow { pool, .. })
            | Self::View(pool, ..) => std::slice::from_ref(pool),
            Self::Ask(..) | Self::Hold(..) => &[],
        }
    }

    pub fn answer(&self) -> Option<Slot> {
        match self {
            Self::Ask(slot, ..) | Self::Hold(slot, _) => Some(*slot),
            _ => None,
        }
    }
}

pub fn empty(pool: PoolSlot) -> Node<'static> {
    Node::View(pool, &View::Empty, Site::default())
}

/// The pools that these nodes read and do not make.
pub fn inputs(nodes: &[Node]) -> Vec<PoolSlot> {
    let made: FxHashSet<&PoolSlot> = nodes.iter().flat_map(Node::writes).collect();
    let mut inputs: Vec<PoolSlot> = nodes.iter().flat_map(Node::reads).collect();
    inputs.retain(|pool| !made.contains(pool));
    inputs.sort_unstable();
    inputs.dedup();
    inputs
}

/// One member of a source, which fills or empties each of `pools`.
pub fn one_member(source: &Source, pools: &[PoolSlot]) -> Node<'static> {
    let others = pools.iter().filter(|pool| !source.pools.contains(pool));
    Node::Source(Source {
        count: 1,
        pools: source.pools.iter().chain(others).copied().collect(),
        member: source.member.clone(),
    })
}

impl Engine {
    /// The inner result is a fault in a slot that some draw depends on.
    pub(super) fn graph<'g>(
        &mut self,
        cluster: &'g Cluster,
        context: &mut Context,
    ) -> Worked<Result<Graph<'g>, Fault>> {
        let answers: FxHashSet<Slot> = cluster
            .outputs
            .iter()
            .flatten()
            .map(|term| term.answer)
            .collect();

        // Backwards, so that a pool is left out if only an untaken branch reads it.
        let mut needed = FxHashSet::default();
        let mut nodes = Vec::new();
        for (task, callee) in cluster.tasks.iter().rev() {
            let is_needed = |target: &Target| match target {
                Target::Slot(slot) => answers.contains(slot),
                Target::Pool(pool) => needed.contains(pool),
            };
            if !task.targets().iter().any(is_needed) {
                continue;
            }
            let node = match (task, callee) {
                (PoolTask::Members(calling), Some(callee)) => {
                    self.members(calling, callee, context)?
                }
                _ => self.node(task, context),
            };
            match node {
                Ok(node) => {
                    needed.extend(node.reads());
                    nodes.push(node);
                }
                Err(fault) => return Ok(Err(fault)),
            }
        }
        nodes.reverse();
        Ok(Ok(Graph {
            nodes,
            outputs: &cluster.outputs,
        }))
    }

    fn counted(&mut self, count: usize, site: Site, context: &Context) -> Result<usize, Fault> {
        if count > limits::DICE {
            Err(self.failed(play::too_many_dice(context.plan.site(site))))
        } else {
            Ok(count)
        }
    }

    fn node<'g>(&mut self, task: &'g PoolTask, context: &Context) -> Result<Node<'g>, Fault> {
        let cells = &context.frame.cells;
        Ok(match task {
            PoolTask::Op(Op::Draw { pool, guards, .. }) if !guards_hold(guards, cells)? => {
                empty(*pool)
            }
            PoolTask::Op(Op::Draw {
                pool, draw, site, ..
            }) => self.draw(*pool, draw, *site, context)?,
            PoolTask::Op(Op::View {
                pool,
                view:
                    View::Pick {
                        when,
                        then,
                        otherwise,
                    },
                ..
            }) => {
                let picked = if eval(when, cells)?.is_yes() {
                    then
                } else {
                    otherwise
                };
                Node::Copy(*pool, *picked)
            }
            PoolTask::Op(Op::View {
                pool,
                view: View::Same(from),
                ..
            }) => Node::Copy(*pool, *from),
            PoolTask::Op(Op::View { pool, view, site }) => Node::View(*pool, view, *site),
            PoolTask::Op(Op::Ask {
                slot,
                pool,
                question,
                site,
            }) => Node::Ask(*slot, *pool, question, *site),
            PoolTask::Hold(slot, pool) => Node::Hold(*slot, *pool),
            PoolTask::Held(pool, slot) => Node::Fixed(*pool, self.held(cells[slot.index()]?)),
            PoolTask::Op(_) | PoolTask::Members(_) => {
                return Err(Fault::UNSET);
            }
        })
    }

    fn draw<'g>(
        &mut self,
        pool: PoolSlot,
        draw: &'g Draw,
        site: Site,
        context: &Context,
    ) -> Result<Node<'g>, Fault> {
        let cells = &context.frame.cells;
        match draw {
            Draw::Throw { count, sides } => {
                let count = self.counted(play::count(count, cells, site)?, site, context)?;
                let member = Member::Die(play::die_kind(sides, cells, site)?);
                if count == 0 {
                    return Ok(empty(pool));
                }
                Ok(Node::Source(Source {
                    count,
                    pools: vec![pool],
                    member,
                }))
            }
            // `game` plays these out, and never passes them on.
            Draw::Each { .. } | Draw::Chosen { .. } | Draw::Cards { .. } => Err(Fault::UNSET),
            Draw::Again {
                from,
                way,
                times,
                most,
                faces,
                ..
            } => {
                let most = match most {
                    Some(most) => play::count(most, cells, site)?,
                    None => usize::MAX,
                };
                Ok(Node::Again(Rethrow {
                    pool,
                    from: *from,
                    way: *way,
                    times: *times,
                    most,
                    faces,
                    site,
                }))
            }
        }
    }

    /// A pool of calls, as like dice whose faces are the rows of one call's table.
    fn members<'g>(
        &mut self,
        calling: &Calling,
        callee: &Prepared,
        context: &mut Context,
    ) -> Worked<Result<Node<'g>, Fault>> {
        let count = match self.member_count(calling, context) {
            Ok(count) => count,
            Err(fault) => return Ok(Err(fault)),
        };

        let pools: Vec<PoolSlot> = pools_of(calling.targets()).collect();
        let spread = if count == 0 {
            Ok(Spread::certain(Vec::new()))
        } else {
            let site = context.plan.calls[calling.call.index()].site;
            member_spread(&self.call(calling, callee, context)?, calling, &pools, site)
        };
        Ok(spread.map(|spread| {
            Node::Source(Source {
                count,
                pools,
                member: Member::Listed(Rc::new(spread)),
            })
        }))
    }

    fn member_count(&mut self, calling: &Calling, context: &Context) -> Result<usize, Fault> {
        let made = &context.plan.calls[calling.call.index()];
        let cells = &context.frame.cells;
        let is_made = guards_hold(&calling.guards, cells)?;
        match &made.members {
            Some(members) if is_made => {
                self.counted(play::count(members, cells, made.site)?, made.site, context)
            }
            _ => Ok(0),
        }
    }
}

fn member_spread(
    table: &Table,
    calling: &Calling,
    pools: &[PoolSlot],
    site: Site,
) -> Result<Spread, Fault> {
    let mut ways = Vec::new();
    for (row, weight) in table.rows() {
        // A refused call has no results, only its reason.
        let is_refused = calling.refusal.is_some()
            && matches!(row.last(), Some(&Ok(reason)) if reason != NOT_REFUSED);
        let skipped = if is_refused { row.len() - 1 } else { 0 };

        let mut placed = Vec::new();
        for (&pool, &cell) in pools.iter().zip(row).skip(skipped) {
            placed.push((pool, call::member_of(cell, site)?));
        }
        ways.push((placed, weight.clone()));
    }
    Ok(Spread {
        ways,
        denominator: table.denominator.clone(),
    })
}
