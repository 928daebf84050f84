//! Takes pool words off the front of a cluster and into its mixture, until the rest can be summed
//! or swept. That is needed when dice are rolled again after a word that looks at them together.

use rustc_hash::FxHashSet;

use super::carry::carry;
use super::cases::{Builder, deal};
use super::cut::Cut;
use super::graph::{Node, Rethrow, Source, inputs, one_member};
use super::mixture::{Lot, Mixture, add_lot};
use super::split::treats_each_die_alone;
use super::spread::{Placed, Spread};
use crate::odds::budget::Worked;
use crate::odds::engine::{Context, Engine};
use crate::plan::{Again, Die, FaceTest, PoolSlot, Question, Times, View};
use crate::play;

/// With more cases than this, setting apart the dice that explode costs more than it saves.
const MOST_CASES_SET_APART: f64 = 30_000.0;

/// A cluster whose first words have been applied to its dice.
pub struct Peeled<'g> {
    pub mixture: Mixture,
    pub nodes: Vec<Node<'g>>,
}

fn is_cut(node: &Node) -> bool {
    match node {
        Node::View(_, view, _) => matches!(view, View::Select { .. }),
        Node::Again(rethrow) => rethrow.times == Times::Few,
        _ => false,
    }
}

/// The places of the cuts that can be peeled, in order. `None` if that would still leave something
/// that only listing can do.
pub fn cuts(nodes: &[Node]) -> Option<Vec<usize>> {
    let mut ordered: FxHashSet<PoolSlot> = FxHashSet::default();
    let mut cuts = Vec::new();
    for (at, node) in nodes.iter().enumerate() {
        let reads_ordered = node.reads().iter().any(|pool| ordered.contains(pool));
        match node {
            Node::Hold(..) | Node::Ask(_, _, Question::Groups(_), _) => return None,
            Node::Again(_) if reads_ordered => return None,
            _ if is_cut(node) && !reads_ordered => cuts.push(at),
            Node::Fixed(..) => {}
            _ if reads_ordered || !treats_each_die_alone(node) => ordered.extend(node.writes()),
            _ => {}
        }
    }
    Some(cuts)
}

impl<'g> Peeled<'g> {
    /// Peels the first cut, or the first that stands in the way of a rethrow. `None` if there is no
    /// cut, or if some die is a mistake. `spare` is a pool that the cluster does not use.
    pub fn next(
        mut self,
        spare: PoolSlot,
        engine: &mut Engine,
        context: &mut Context,
    ) -> Worked<Option<Self>> {
        let cuts = cuts(&self.nodes).unwrap_or_default();
        let in_the_way = cuts.iter().find(|&&at| self.leads_to_rethrow(at));
        let Some(&at) = in_the_way.or(cuts.first()) else {
            return Ok(None);
        };

        let Some(at) = self.apply_up_to(at, engine, context)? else {
            return Ok(None);
        };
        let mixture = match self.nodes.remove(at) {
            Node::Again(rethrow) => self.rethrow_few(rethrow, spare, engine, context)?,
            select => self.select(&select, spare, engine, context)?,
        };
        let Some(mixture) = mixture else {
            return Ok(None);
        };

        self.mixture = mixture;
        if self.nodes.iter().all(treats_each_die_alone) {
            self.set_apart_open_ended(engine, context)?;
        }
        Ok(Some(self))
    }

    fn leads_to_rethrow(&self, at: usize) -> bool {
        let mut reached = self.nodes[at].writes().to_vec();
        let mut rethrows = matches!(self.nodes[at], Node::Again(_));
        for node in &self.nodes[at + 1..] {
            if node.reads().iter().any(|pool| reached.contains(pool)) {
                rethrows |= matches!(node, Node::Again(_));
                reached.extend(node.writes());
            }
        }
        rethrows
    }

    /// Applies to each member the words that the node at `at` comes from, which treat each die
    /// alone. Gives that node's new place.
    fn apply_up_to(
        &mut self,
        at: usize,
        engine: &mut Engine,
        context: &mut Context,
    ) -> Worked<Option<usize>> {
        let before = inputs(&self.nodes);
        let mut needed = self.nodes[at].reads();
        let mut applied = Vec::new();
        for place in (0..at).rev() {
            if self.nodes[place]
                .writes()
                .iter()
                .any(|pool| needed.contains(pool))
            {
                let node = self.nodes.remove(place);
                needed.extend(node.reads());
                applied.insert(0, node);
            }
        }

        if !applied.is_empty() {
            let after = inputs(&self.nodes);
            let change = Change {
                nodes: &applied,
                before: &before,
                after: &after,
                moved: None,
            };
            let Some(mixture) = change.apply(&self.mixture, engine, context)? else {
                return Ok(None);
            };
            self.mixture = mixture;
        }
        Ok(Some(at - applied.len()))
    }

    fn select(
        &self,
        node: &Node,
        spare: PoolSlot,
        engine: &mut Engine,
        context: &Context,
    ) -> Worked<Option<Mixture>> {
        let &Node::View(
            pool,
            &View::Select {
                from,
                keep,
                highest,
                ref count,
            },
            site,
        ) = node
        else {
            return Ok(None);
        };
        let Ok(count) = play::count(count, &context.frame.cells, site) else {
            return Ok(None);
        };

        let (picked, others) = if keep { (pool, spare) } else { (spare, pool) };
        let cut = Cut {
            from,
            may_pick: &|_| true,
            highest,
            count,
            picked,
            others,
        };
        let pools = inputs(&self.nodes);
        cut.apply(
            &self.mixture,
            &pools,
            &context.plan.dice,
            &mut engine.budget,
        )
        .map(Some)
    }

    /// Picks the lowest few dice that show the faces, and rolls each of those again once.
    fn rethrow_few(
        &self,
        rethrow: Rethrow,
        spare: PoolSlot,
        engine: &mut Engine,
        context: &mut Context,
    ) -> Worked<Option<Mixture>> {
        let Some(shows) = face_test(&rethrow, context) else {
            return Ok(None);
        };
        let cut = Cut {
            from: rethrow.from,
            may_pick: &shows,
            highest: false,
            count: rethrow.most,
            picked: spare,
            others: rethrow.pool,
        };
        let pools = [inputs(&self.nodes), vec![spare]].concat();
        let picked = cut.apply(
            &self.mixture,
            &pools,
            &context.plan.dice,
            &mut engine.budget,
        )?;
        drop(shows);

        let once = Node::Again(Rethrow {
            pool: spare,
            from: spare,
            times: Times::Once,
            ..rethrow
        });
        let change = Change {
            nodes: &[once],
            before: &pools,
            after: &pools,
            moved: Some((spare, rethrow.pool)),
        };
        change.apply(&picked, engine, context)
    }

    /// Sets apart the members that will explode or compound. Their long sums are then the same in
    /// every case, and are multiplied in only once.
    fn set_apart_open_ended(&mut self, engine: &mut Engine, context: &Context) -> Worked<()> {
        let pools = inputs(&self.nodes);
        let open_ended = self.nodes.iter().find_map(|node| match node {
            Node::Again(rethrow) if rethrow.way != Again::Reroll => Some(rethrow),
            _ => None,
        });
        let Some(rethrow) = open_ended.filter(|rethrow| pools.contains(&rethrow.from)) else {
            return Ok(());
        };
        let Some(shows) = face_test(rethrow, context) else {
            return Ok(());
        };

        let budget = &mut engine.budget;
        let listed = self.mixture.listed(&context.plan.dice, budget)?;
        let mut next = Builder::new(
            &pools,
            &listed.cases.denominator,
            listed.is_cut_short,
            budget,
        );
        let sort = |placed: &Placed| {
            let earns = |&(pool, die): &(PoolSlot, Die)| pool == rethrow.from && shows(die);
            Some((placed.iter().any(earns), placed.clone()))
        };
        let mut parts = Vec::new();
        for spread in &listed.spreads {
            parts.push(next.parts(spread, sort, budget)?);
        }

        let deals = |lot: &Lot| (lot.count as f64 + 1.0).powi(parts[lot.kind].len() as i32 - 1);
        let throws = listed.cases.throws.iter();
        let cases: f64 = throws
            .map(|(lots, _)| lots.iter().map(deals).product::<f64>())
            .sum();
        if cases > MOST_CASES_SET_APART {
            return Ok(());
        }

        for case in &listed.cases.throws {
            for (dealt, weight) in deal(case, &parts, |_, _, _| Some(false), budget)? {
                next.add(dealt.lots, weight, budget)?;
            }
        }
        self.mixture = next.finish();
        Ok(())
    }
}

/// Whether a die shows the faces of a rethrow. `None` if those faces are a mistake.
fn face_test<'a>(
    rethrow: &Rethrow<'a>,
    context: &'a Context,
) -> Option<impl Fn(Die) -> bool + use<'a>> {
    let (faces, cells, dice) = (rethrow.faces, &context.frame.cells, &context.plan.dice);
    let shows = move |die| play::shows(die, faces, cells, dice);

    let mut is_sound = true;
    FaceTest::each_expr(faces, &mut |bound| {
        is_sound &= play::eval(bound, cells).is_ok()
    });
    is_sound.then_some(move |die| shows(die) == Ok(true))
}

/// Words that treat each die alone, and so change each kind of member into another.
struct Change<'a> {
    nodes: &'a [Node<'a>],
    /// The pools that hold dice before them, and those that are read after them.
    before: &'a [PoolSlot],
    after: &'a [PoolSlot],
    /// A pool whose dice then go into another.
    moved: Option<(PoolSlot, PoolSlot)>,
}

impl Change<'_> {
    /// `None` if some die is a mistake.
    fn apply(
        &self,
        mixture: &Mixture,
        engine: &mut Engine,
        context: &mut Context,
    ) -> Worked<Option<Mixture>> {
        let cases = &mixture.cases;
        let mut next = Builder::new(
            self.after,
            &cases.denominator,
            mixture.is_cut_short,
            &engine.budget,
        );
        let members = mixture.most_members();

        let mut kinds = Vec::new();
        for source in &mixture.sources {
            let spread =
                engine.for_one_of(members, |engine| self.of_member(source, engine, context))?;
            let Some(spread) = spread else {
                return Ok(None);
            };
            kinds.push(next.kind(spread, &mut engine.budget)?);
        }

        for (lots, weight) in &cases.throws {
            let mut changed = Vec::new();
            for &Lot { kind, count } in lots {
                if let Some(kind) = kinds[kind] {
                    add_lot(&mut changed, Lot { kind, count });
                }
            }
            next.add(changed, weight.clone(), &engine.budget)?;
        }
        Ok(Some(next.finish()))
    }

    fn of_member(
        &self,
        source: &Source,
        engine: &mut Engine,
        context: &mut Context,
    ) -> Worked<Option<Spread>> {
        let nodes = [&[one_member(source, self.before)], self.nodes].concat();
        let carried = carry(&nodes, self.after, engine, context)?;

        let mut ways = Vec::new();
        for (mut state, weight) in carried.states {
            if !state.faults.is_empty() {
                return Ok(None);
            }
            if let Some((from, into)) = self.moved {
                for (pool, _) in state.dice.iter_mut().filter(|(pool, _)| *pool == from) {
                    *pool = into;
                }
            }
            ways.push((state.dice, weight));
        }
        Ok(Some(Spread {
            ways,
            denominator: carried.denominator,
        }))
    }
}
