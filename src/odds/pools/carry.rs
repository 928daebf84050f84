//! Carries whole pools through a cluster, as multisets, with the machine's own pool words.

use std::rc::Rc;

use dashu_base::BitTest;
use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::graph::{Graph, Node, Rethrow, Source};
use super::spread::{Placed, Spread, least_bits};

use crate::odds::budget::{Budget, Worked};
use crate::odds::cost::{self, Bytes, words};
use crate::odds::engine::{Context, Engine};
use crate::odds::table::{Table, Tally, common_denominator};
use crate::odds::weights::Weights;
use crate::plan::{Again, Die, PoolSlot, Slot, Times};
use crate::play::{self, Cell, Fault, Frame, PoolOps};

/// What is still wanted of one way that the dice fell.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// Sorted, so that equal pools are equal states.
    pub dice: Placed,
    /// The answers so far, in the order they are asked.
    pub answers: Vec<Cell>,
    pub faults: Vec<(PoolSlot, Fault)>,
}

pub struct Carried {
    pub states: Vec<(State, UBig)>,
    pub denominator: UBig,
}

/// A cluster's table, by listing all its pools.
pub fn whole(graph: &Graph, engine: &mut Engine, context: &mut Context) -> Worked<Table> {
    let carried = carry(&graph.nodes, &[], engine, context)?;
    let answers: Vec<Slot> = graph.nodes.iter().filter_map(Node::answer).collect();
    let mut tally = Tally::new(graph.outputs.len(), carried.denominator);
    for (state, weight) in carried.states {
        let row: Vec<Cell> = graph.row(&answers, &state.answers).collect();
        *tally.weight_of(&row) += weight;
    }
    Ok(tally.finish())
}

/// Every state that `nodes` can end in, keeping the pools in `kept`.
pub fn carry(
    nodes: &[Node],
    kept: &[PoolSlot],
    engine: &mut Engine,
    context: &mut Context,
) -> Worked<Carried> {
    let mut carried = Carried {
        states: vec![(State::default(), UBig::ONE)],
        denominator: UBig::ONE,
    };
    let mut live: Vec<PoolSlot> = Vec::new();
    let mut done = 0;
    for run in nodes.chunk_by(|_, next| !matches!(next, Node::Source(_) | Node::Again(_))) {
        done += run.len();
        let read_later: Vec<PoolSlot> = nodes[done..]
            .iter()
            .flat_map(Node::reads)
            .chain(kept.iter().copied())
            .collect();
        let mut still_live: Vec<PoolSlot> = live
            .iter()
            .chain(run.iter().flat_map(Node::writes))
            .copied()
            .filter(|pool| read_later.contains(pool))
            .collect();
        still_live.sort_unstable();
        still_live.dedup();
        carried = Carrier {
            engine,
            context,
            sorted: Vec::new(),
            live: &live,
            still_live: &still_live,
        }
        .run(run, &carried)?;
        live = still_live;
    }
    Ok(carried)
}

/// What one node does to the dice of one state.
#[derive(Clone)]
struct Throw {
    /// The dice that stay as they are.
    staying: Placed,
    /// The ways that the others can fall.
    spread: Rc<Spread>,
    fault: Option<Fault>,
}

impl Throw {
    fn of(spread: Rc<Spread>) -> Self {
        Self {
            staying: Vec::new(),
            spread,
            fault: None,
        }
    }

    fn nothing(fault: Option<Fault>) -> Self {
        Self {
            fault,
            ..Self::of(Rc::new(Spread::certain(Vec::new())))
        }
    }

    /// Fills the pools that `node` writes, for one way that the dice fell.
    #[inline]
    fn land(&self, fallen: &Placed, node: &Node, frame: &mut Frame) {
        for pool in node.writes() {
            frame.pools[pool.index()].clear();
            frame.pools[pool.index()].fault = self.fault;
        }
        for &(pool, die) in self.staying.iter().chain(fallen) {
            frame.pools[pool.index()].dice.push(die);
        }
    }
}

#[derive(Default)]
struct Rethrown {
    /// For each set of dice that is rolled again, how it can fall. `None` if it never stops.
    spreads: FxHashMap<Vec<Die>, Option<Rc<Spread>>>,
    bytes: Bytes,
}

impl Rethrown {
    fn keep(&mut self, dice: &[Die], spread: Option<Spread>, budget: &Budget) -> Worked<()> {
        self.bytes += cost::key_bytes(dice.len()) + spread.as_ref().map_or(0, Spread::bytes);
        self.spreads.insert(dice.to_vec(), spread.map(Rc::new));
        budget.hold(self.bytes)
    }
}

/// Moves every state past some nodes.
struct Carrier<'a, 'c> {
    engine: &'a mut Engine,
    context: &'a mut Context<'c>,
    sorted: Vec<Die>,
    live: &'a [PoolSlot],
    still_live: &'a [PoolSlot],
}

impl Carrier<'_, '_> {
    /// Runs one node that throws dice, and the nodes after it that throw none.
    fn run(&mut self, nodes: &[Node], before: &Carried) -> Worked<Carried> {
        let everywhere = |throw| vec![throw; before.states.len()];
        let (throws, rest) = match &nodes[0] {
            Node::Source(source) => (everywhere(Throw::of(self.thrown(source)?)), &nodes[1..]),
            Node::Again(rethrow) => (self.rethrown(rethrow, before)?, &nodes[1..]),
            _ => (everywhere(Throw::nothing(None)), nodes),
        };

        let common = common_denominator(throws.iter().map(|throw| &throw.spread.denominator));
        let denominator = &before.denominator * &common;
        let size = words(&denominator);
        let least = if is_open_ended(&nodes[0]) {
            least_bits(&denominator, &self.engine.budget)
        } else {
            0
        };
        let ways = throws
            .iter()
            .map(|throw| throw.spread.ways.len() as u64)
            .sum();
        self.engine.budget.spend(cost::carry(
            ways,
            rest.len(),
            typical_dice(before, &throws),
            size,
        ))?;

        let mut states: Weights<State> = Weights::new();
        let mut after = State::default();
        for ((state, weight), throw) in before.states.iter().zip(&throws) {
            let weight = weight * (&common / &throw.spread.denominator);
            load(self.live, state, self.context.frame);
            for (fallen, own) in &throw.spread.ways {
                if weight.bit_len() + own.bit_len() <= least {
                    continue;
                }
                throw.land(fallen, &nodes[0], self.context.frame);
                after.answers.clone_from(&state.answers);
                for node in rest {
                    self.apply(node, &mut after.answers)?;
                }
                save(self.still_live, self.context.frame, &mut after);

                if let Some(total) = states.get_mut(&after) {
                    *total += &weight * own;
                } else {
                    let bytes = cost::carried_bytes(
                        states.len(),
                        after.dice.len(),
                        after.answers.len(),
                        size,
                    );
                    self.engine.budget.hold(bytes)?;
                    *states.of(after.clone()) = &weight * own;
                }
            }
        }
        Ok(Carried {
            states: states.finish(),
            denominator,
        })
    }

    fn thrown(&mut self, source: &Source) -> Worked<Rc<Spread>> {
        let one = Spread::of_one(source, &self.context.plan.dice, &mut self.engine.budget)?;
        if source.count == 1 {
            Ok(one)
        } else {
            one.several(source.count, &mut self.engine.budget)
                .map(Rc::new)
        }
    }

    fn rethrown(&mut self, rethrow: &Rethrow, before: &Carried) -> Worked<Vec<Throw>> {
        self.engine
            .budget
            .spend(cost::choose_rethrown(before.states.len()))?;
        let mut known = Rethrown::default();
        known.keep(&[], Some(Spread::certain(Vec::new())), &self.engine.budget)?;

        let states = before.states.iter();
        states
            .map(|(state, _)| self.rethrow_in(state, rethrow, &mut known))
            .collect()
    }

    fn rethrow_in(
        &mut self,
        state: &State,
        rethrow: &Rethrow,
        known: &mut Rethrown,
    ) -> Worked<Throw> {
        let plan = self.context.plan;
        let earlier_fault = state.faults.iter().find(|(pool, _)| *pool == rethrow.from);
        let mut fault = earlier_fault.map(|&(_, fault)| fault);

        let mut staying = Vec::new();
        let mut again = Vec::new();
        for &(_, die) in state.dice.iter().filter(|(pool, _)| *pool == rethrow.from) {
            match play::shows(die, rethrow.faces, &self.context.frame.cells, &plan.dice) {
                // The dice are sorted, so those rolled again are the lowest.
                Ok(true) if again.len() < rethrow.most => again.push(die),
                Ok(_) => staying.push((rethrow.pool, die)),
                Err(found) => fault = Some(found),
            }
        }

        let spread = self.spread_of(&again, rethrow, known)?;
        if fault.is_some() {
            return Ok(Throw::nothing(fault));
        }
        let Some(spread) = spread else {
            let endless = self.engine.failed(play::endless(plan.site(rethrow.site)));
            return Ok(Throw::nothing(Some(endless)));
        };
        Ok(Throw {
            staying,
            spread,
            fault: None,
        })
    }

    /// Builds up the spread of some dice one die at a time, since many states start alike.
    fn spread_of(
        &mut self,
        dice: &[Die],
        rethrow: &Rethrow,
        known: &mut Rethrown,
    ) -> Worked<Option<Rc<Spread>>> {
        let custom = &self.context.plan.dice;
        let cells = &self.context.frame.cells;
        let is_again = |die| play::shows(die, rethrow.faces, cells, custom) == Ok(true);
        let budget = &mut self.engine.budget;

        for (at, &die) in dice.iter().enumerate() {
            if known.spreads.contains_key(&dice[..=at]) {
                continue;
            }
            let alone = &dice[at..=at];
            if !known.spreads.contains_key(alone) {
                let spread = Spread::of_rethrown(die, rethrow, &is_again, custom, budget)?;
                known.keep(alone, spread, budget)?;
            }

            let together = match (&known.spreads[&dice[..at]], &known.spreads[alone]) {
                (Some(earlier), Some(one)) => Some(earlier.and(one, budget)?),
                _ => None,
            };
            known.keep(&dice[..=at], together, budget)?;
        }
        Ok(known.spreads[dice].clone())
    }

    fn apply(&mut self, node: &Node, answers: &mut Vec<Cell>) -> Worked<()> {
        let Frame { pools, cells, .. } = &mut *self.context.frame;
        let dice = &self.context.plan.dice;
        match node {
            Node::Ask(_, pool, question, site) => {
                let mut words = PoolOps {
                    dice,
                    sorted: &mut self.sorted,
                    site: *site,
                };
                let mut work = 0;
                answers.push(words.ask(question, &pools[pool.index()], cells, &mut work));
                self.engine.budget.spend(cost::search(work))?;
            }
            Node::Hold(_, pool) => answers.push(match pools[pool.index()].dice() {
                Ok(dice) => Ok(self.engine.hold(dice)?),
                Err(fault) => Err(fault),
            }),
            Node::View(pool, view, site) => {
                let mut made = std::mem::take(&mut pools[pool.index()]);
                made.clear();
                made.fault = PoolOps {
                    dice,
                    sorted: &mut self.sorted,
                    site: *site,
                }
                .view(view, pools, cells, &mut made.dice)
                .err();
                self.engine.budget.spend(cost::long_view(made.dice.len()))?;
                pools[pool.index()] = made;
            }
            Node::Copy(pool, from) => pools[pool.index()] = pools[from.index()].clone(),
            Node::Fixed(pool, fixed) => {
                pools[pool.index()] = play::Pool {
                    dice: fixed.to_vec(),
                    fault: None,
                }
            }
            Node::Source(_) | Node::Again(_) => {}
        }
        Ok(())
    }
}

fn is_open_ended(node: &Node) -> bool {
    match node {
        Node::Again(rethrow) => rethrow.times == Times::Repeatedly && rethrow.way != Again::Reroll,
        _ => false,
    }
}

/// About how many dice a state has once its throw has landed.
fn typical_dice(before: &Carried, throws: &[Throw]) -> u64 {
    let mut dice = 0;
    for ((state, _), throw) in before.states.iter().zip(throws) {
        let ways = &throw.spread.ways;
        let fallen = ways
            .get(ways.len() / 2)
            .map_or(0, |(fallen, _)| fallen.len());
        dice += (state.dice.len() + fallen) as u64;
    }
    dice / throws.len().max(1) as u64
}

fn load(live: &[PoolSlot], state: &State, frame: &mut Frame) {
    for pool in live {
        frame.pools[pool.index()].clear();
    }
    for &(pool, die) in &state.dice {
        frame.pools[pool.index()].dice.push(die);
    }
    for &(pool, fault) in &state.faults {
        frame.pools[pool.index()].fault = Some(fault);
    }
}

fn save(live: &[PoolSlot], frame: &Frame, state: &mut State) {
    state.dice.clear();
    state.faults.clear();
    for &pool in live {
        match frame.pools[pool.index()].dice() {
            Ok(dice) => state.dice.extend(dice.iter().map(|&die| (pool, die))),
            Err(fault) => state.faults.push((pool, fault)),
        }
    }
    state.dice.sort_unstable();
}
