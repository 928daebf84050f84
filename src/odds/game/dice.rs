//! The states after a stretch of plain dice, whose table the engine makes.

use std::rc::Rc;

use super::script::{Piece, Stretch};
use super::state::Board;
use super::{Fork, GameId, NodeId, Study};
use crate::odds::budget::Worked;
use crate::odds::cost;
use crate::odds::flatten::Flattener;
use crate::odds::program::Prepared;
use crate::odds::task::NOT_REFUSED;
use crate::odds::weights::Weights;
use crate::plan::{Die, Draw, Op, Plan, PoolSlot, Site};
use crate::play::{Fault, Frame, guards_hold, matched};

/// What a throw of some pool's dice comes to in one state.
struct KnownThrow {
    pool: PoolSlot,
    kept: Option<PoolSlot>,
    /// Only their kinds matter.
    dice: Vec<Die>,
    site: Site,
}

impl<'p> Study<'_, 'p> {
    pub(super) fn throw(
        &mut self,
        game: GameId,
        node: NodeId,
        stretch: &Stretch<'p>,
        board: &mut Board,
    ) -> Worked<Fork> {
        let plan = self.script(game).plan;
        let at = self.place(game, node);
        let prepared = self.prepared(game, at, stretch, &board.frame)?;
        let players = self.players_of(game);
        let table = self.engine.run_plan(&prepared, &mut board.frame, players)?;

        let mut ways = Weights::new();
        for (row, weight) in table.rows() {
            self.load(game, node, board)?;
            for (&target, &cell) in stretch.results.iter().zip(row) {
                self.write(target, cell, &mut board.frame);
            }

            let refusal = row
                .get(stretch.results.len())
                .copied()
                .unwrap_or(Ok(NOT_REFUSED));
            let next = match refusal.map_err(|fault| self.mistake(fault, plan))? {
                NOT_REFUSED => self.advance(game, stretch.end, board)?,
                reason => self.refuse(game, at, reason, board)?,
            };
            *ways.of(next) += weight;
        }
        Ok(Fork {
            ways: ways.finish(),
            denominator: table.denominator.clone(),
        })
    }

    fn prepared(
        &mut self,
        game: GameId,
        at: usize,
        stretch: &Stretch<'p>,
        frame: &Frame,
    ) -> Worked<Rc<Prepared<'p>>> {
        let plan = self.script(game).plan;
        let mut throws = Vec::new();
        let mut key = Vec::new();
        for op in stretch
            .pieces
            .iter()
            .filter_map(|piece| piece.throw_of_a_pool())
        {
            let throw = known_throw(op, plan, frame).map_err(|fault| self.mistake(fault, plan))?;
            key.push(Ok(throw.kept.is_some().into()));
            key.push(Ok(self.engine.hold(&throw.dice)?));
            throws.push(throw);
        }

        let key = (at, key);
        if let Some(known) = self.solver.games[game].stretches.get(&key) {
            return Ok(known.clone());
        }

        let flatten = |flattener: &mut Flattener<'p, '_>| {
            let mut throws = throws.iter();
            for &piece in &stretch.pieces {
                match (piece, piece.throw_of_a_pool().and_then(|_| throws.next())) {
                    (_, Some(throw)) => {
                        flattener.throw_again(throw.pool, throw.kept, &throw.dice, throw.site)
                    }
                    (Piece::Op(op), _) => flattener.ops(std::slice::from_ref(op)),
                    (Piece::Repeat(step), _) => flattener.steps(std::slice::from_ref(step)),
                }
            }
        };
        let budget = &mut self.engine.budget;
        let prepared =
            self.solver
                .preparer
                .prepare_part(plan, flatten, &stretch.results, budget)?;
        self.solver.games[game]
            .stretches
            .insert(key, prepared.clone());
        self.keep(cost::program_bytes(stretch.pieces.len()))?;
        Ok(prepared)
    }
}

fn known_throw(op: &Op, plan: &Plan, frame: &Frame) -> Result<KnownThrow, Fault> {
    let Op::Draw {
        pool,
        draw,
        guards,
        site,
    } = op
    else {
        return Err(Fault::UNSET);
    };
    let mut throw = KnownThrow {
        pool: *pool,
        kept: None,
        dice: Vec::new(),
        site: *site,
    };
    if !guards_hold(guards, &frame.cells)? {
        return Ok(throw);
    }

    let dice_of = |pool: &PoolSlot| frame.pools[pool.index()].dice();
    match draw {
        Draw::Each { from } => throw.dice = dice_of(from)?.to_vec(),
        Draw::Chosen { from, kept, .. } => {
            let all = dice_of(from)?;
            let is_kept = matched(all, dice_of(kept)?, &plan.dice);
            let others = all.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept);
            throw.dice = others.map(|(die, _)| Die::unthrown(die.kind)).collect();
            throw.kept = Some(*kept);
        }
        _ => {}
    }
    Ok(throw)
}
