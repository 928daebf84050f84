//! Runs the operations that a step is made of.

use std::{mem, slice};

use super::{Machine, Stop, Watcher, guards_hold, needed};
use crate::base::diagnostic::Diagnostic;
use crate::base::number::Number;
use crate::plan::{Op, Plan, Site};
use crate::play::offer::Player;
use crate::play::{DiceSource, Fault, FaultKind, Frame, Players, PoolOps, eval};

impl<D: DiceSource, W: Watcher, P: Player> Machine<D, W, P> {
    /// Runs one operation. If a rule that it calls refuses, it gives the reason.
    pub fn any_op(
        &mut self,
        plan: &Plan,
        op: &Op,
        frame: &mut Frame,
        players: Players,
    ) -> Result<Option<String>, Diagnostic> {
        match self.ops(plan, slice::from_ref(op), frame, players) {
            Ok(()) | Err(Stop::EarlyOutcome) => Ok(None),
            Err(Stop::Refused(reason)) => Ok(Some(reason.into())),
            Err(Stop::Failed(failure)) => Err(failure),
        }
    }

    /// Gives the work done so far, and starts the limits afresh.
    pub fn take_work(&mut self) -> u64 {
        mem::take(&mut self.work) + mem::take(&mut self.thrown) as u64
    }

    #[inline]
    pub(super) fn ops(
        &mut self,
        plan: &Plan,
        ops: &[Op],
        frame: &mut Frame,
        players: Players,
    ) -> Result<(), Stop> {
        for op in ops {
            match op {
                Op::Call { call, guards } => {
                    self.end_throw()?;
                    self.call(plan, *call, guards, frame, players)?
                }
                Op::Decide { decision, guards } => {
                    self.end_throw()?;
                    self.decide(plan, decision, guards, frame, players)?
                }
                _ => self.op(plan, op, frame)?,
            }
        }
        Ok(self.end_throw()?)
    }

    /// Runs one operation other than a call or a decision. A pool is taken out of the frame while it is made, so
    /// that the others can be read and its own list is used again.
    #[inline]
    fn op(&mut self, plan: &Plan, op: &Op, frame: &mut Frame) -> Result<(), Diagnostic> {
        match op {
            Op::Set { slot, to } => frame.cells[slot.index()] = eval(to, &frame.cells),
            Op::Ask {
                slot,
                pool,
                question,
                site,
            } => {
                let pool = &frame.pools[pool.index()];
                let mut work = pool.dice.len() as u64;
                let answer =
                    self.pool_ops(plan, *site)
                        .ask(question, pool, &frame.cells, &mut work);
                self.spend(plan, work as usize, *site)?;
                frame.cells[slot.index()] = answer;
            }
            Op::View { pool, view, site } => {
                let mut made = mem::take(&mut frame.pools[pool.index()]);
                made.clear();
                let mut pool_ops = self.pool_ops(plan, *site);
                let viewed = pool_ops.view(view, &frame.pools, &mut frame.cells, &mut made.dice);
                made.fault = viewed.err();

                let work = dice_read(op, frame).max(made.dice.len());
                frame.pools[pool.index()] = made;
                self.spend(plan, work, *site)?;
            }
            Op::Draw {
                pool,
                draw,
                guards,
                site,
            } => {
                let mut made = mem::take(&mut frame.pools[pool.index()]);
                made.clear();
                if !needed(plan, guards_hold(guards, &frame.cells))? {
                    frame.pools[pool.index()] = made;
                    return Ok(());
                }

                self.draw(plan, draw, *site, frame, &mut made.dice)?;
                if self.dice.is_waiting() {
                    // The fault spreads, so a later term joins this throw only if it needs none of it.
                    made.clear();
                    made.fault = Some(Fault::new(FaultKind::Failed, *site));
                }
                frame.pools[pool.index()] = made;
            }
            Op::Fill {
                slot,
                lent,
                deck,
                counts,
                site,
            } => {
                frame.cells[slot.index()] = frame.cells[lent.index()];
                if frame.cells[slot.index()].is_err() {
                    self.fill(plan, *deck, counts, *site, &frame.cells)?;
                    frame.cells[slot.index()] = Ok(Number::whole((*deck).into()));
                }
            }
            Op::Call { .. } | Op::Decide { .. } => {}
        }

        self.watcher.after_op(plan, op, frame);
        Ok(())
    }

    #[inline]
    fn pool_ops<'a>(&'a mut self, plan: &'a Plan, site: Site) -> PoolOps<'a> {
        PoolOps {
            dice: &plan.dice,
            sorted: &mut self.sorted,
            site,
        }
    }
}

#[inline]
fn dice_read(op: &Op, frame: &Frame) -> usize {
    op.sources()
        .map(|source| frame.pools[source.index()].dice.len())
        .sum()
}
