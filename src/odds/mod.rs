//! Exact distributions over plans, and estimates of them by sampling.
//!
//! `flatten` makes tasks of a plan, `program` keeps what a question needs, `reshape` and `stages` order it,
//! and `engine` runs it, with `pools` for dice and `repeat` for loops. A plan with decks,
//! decisions or retries goes to `game`, which hands its plain stretches of dice to the engine.
//! `docs/odds-engine.md` follows one question through them.

mod budget;
mod call;
mod chance;
mod clusters;
mod combine;
mod contest;
mod cost;
mod engine;
mod facts;
mod flatten;
mod game;
mod moments;
mod pairs;
#[cfg(test)]
mod plain;
mod pools;
mod program;
mod ranking;
mod repeat;
mod reshape;
mod sample;
mod shortcut;
mod stages;
mod table;
mod task;
#[cfg(test)]
mod tests;
mod weights;

use std::rc::Rc;

use dashu_int::UBig;

pub use budget::is_too_costly;
pub use chance::{Fraction, Reducer, ratio};
pub use facts::Facts;
pub use game::{BestPlay, Policy};
pub use moments::{Moments, Weighted, median};
pub use sample::{Sampling, sample};
pub use table::Table;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;
use crate::plan::{Plan, Slot};
use crate::play::{Cell, Ending, Fault, Frame, Setup};
use budget::{Budget, Resource};
use cost::{Bytes, words};
use engine::Engine;
use game::Solver;
use program::{Prepared, Preparer};
use table::Tally;

/// A fact that no roll has met is looked for in open-ended dice down to this chance.
const RAREST_FACT: f64 = 1e-100;
/// Open-ended dice are never followed past this chance, which is near the least that `f64` holds.
const RAREST_ROLL: f64 = 1e-250;

/// How a rule can come out, for one set of inputs.
pub struct Joint {
    /// A column for each slot asked about. A cell holds a fault only if its value is absent.
    pub table: Rc<Table>,
    pub refused: UBig,
    /// One reason for the refusals.
    pub reason: Option<String>,
    /// The weight that open-ended dice leave out.
    pub unresolved: UBig,
}

/// Answers one question about a plan for many sets of inputs, which share their work.
pub struct Odds<'p> {
    plan: &'p Plan,
    asked: Vec<Slot>,
    preparer: Preparer<'p>,
    /// The slots of the last row's facts, and the program that also follows them.
    prepared: Option<(Vec<Slot>, Rc<Prepared<'p>>)>,
    engine: Engine,
    solver: Solver<'p>,
    frame: Frame,
    /// The bytes of the results so far.
    reported: Bytes,
    /// The most chance that open-ended dice may leave.
    most_unresolved: f64,
}

impl<'p> Odds<'p> {
    /// `effort` multiplies the limits on work and memory.
    pub fn new(plan: &'p Plan, asked: Vec<Slot>, effort: u64) -> Self {
        Self {
            plan,
            asked,
            preparer: Preparer::default(),
            prepared: None,
            engine: Engine::new(Budget::new(effort)),
            solver: Solver::new(plan),
            frame: Frame::new(plan),
            reported: 0,
            most_unresolved: limits::UNRESOLVED,
        }
    }

    /// With a smaller limit on work than the usual one.
    pub fn within(plan: &'p Plan, asked: Vec<Slot>, steps: u64) -> Self {
        let mut odds = Self::new(plan, asked, 1);
        odds.engine.budget.steps = steps;
        odds
    }

    /// Counts the work and memory of writing a result out as fractions.
    pub fn report(&mut self, joint: &Joint) -> Result<(), Diagnostic> {
        let rows = joint.table.len();
        let size = words(&joint.table.denominator);
        self.reported += cost::report_bytes(rows, size);

        // The results are the caller's, and may take twice what the engine may.
        self.engine.budget.hold(self.reported / 2)?;
        self.engine.budget.spend(cost::report(rows, size))
    }

    pub fn given(&mut self, setup: &Setup) -> Result<Joint, Diagnostic> {
        let allowance_before = setup.allowance.spent();
        let budget_before = self.engine.budget.spent();
        let joint = self.resolved(setup);

        // The steps that need no dice were spent from the allowance, and the others from the
        // budget. Each is now told of the other's.
        let without_dice = setup.allowance.spent() - allowance_before;
        setup
            .allowance
            .spend(self.engine.budget.spent() - budget_before);
        let within_budget = self.engine.budget.spend(without_dice);

        let joint = joint?;
        within_budget?;
        Ok(joint)
    }

    /// How each decision is best made, for the setup that was last `given`.
    pub fn best_play(&mut self, setup: &Setup) -> Result<Vec<Policy>, Diagnostic> {
        if !self.plan.decides || setup.open(self.plan, &mut self.frame)? != Ending::Finished {
            return Ok(Vec::new());
        }
        let facts = Facts::new(self.plan, setup);
        let study = self.solver.study(&mut self.engine, setup.players);
        study.policies(&self.frame, &self.asked, &facts)
    }

    /// The same question with less left unresolved. `None` if that takes more than `steps`, or
    /// meets a mistake, as when a number outgrows what can be held.
    pub fn further(&mut self, setup: &Setup, most_unresolved: f64, steps: u64) -> Option<Joint> {
        let steps = steps.min(self.engine.budget.left());
        let mut odds = Self::within(self.plan, self.asked.clone(), steps);
        odds.most_unresolved = most_unresolved;
        odds.engine.budget.negligible = (most_unresolved / 100.0).max(RAREST_ROLL);

        let joint = odds.given(setup);
        self.engine.budget.spend(odds.engine.budget.spent()).ok()?;
        joint.ok()
    }

    /// Follows open-ended dice further and further, until little enough is left unresolved.
    fn resolved(&mut self, setup: &Setup) -> Result<Joint, Diagnostic> {
        self.engine.budget.spend(cost::QUESTION)?;
        loop {
            let joint = self.attempt(setup)?;
            let budget = &mut self.engine.budget;

            let is_unmet = joint.table.len() == 0 && joint.refused.is_zero();
            if is_unmet && (joint.unresolved.is_zero() || budget.negligible <= RAREST_FACT) {
                return Err(impossible(self.plan, setup));
            }
            if joint.unresolved.is_zero() {
                return Ok(joint);
            }
            let unresolved = ratio(&joint.unresolved, &joint.table.denominator);
            if unresolved <= self.most_unresolved {
                return Ok(joint);
            }

            if budget.negligible < RAREST_ROLL {
                return Err(budget.refusal(Resource::Work, u64::MAX));
            }
            budget.negligible *= self.most_unresolved / unresolved / 10.0;
            self.engine.forget();
            self.solver = Solver::new(self.plan);
        }
    }

    fn attempt(&mut self, setup: &Setup) -> Result<Joint, Diagnostic> {
        let plan = self.plan;
        let facts = Facts::new(plan, setup);
        let (table, can_refuse) = match setup.open(plan, &mut self.frame)? {
            Ending::Refused { reason, .. } => return Ok(Joint::refusal(self.asked.len(), reason)),
            Ending::Early(_) => (Rc::new(self.without_dice(&facts.slots)), false),
            Ending::Finished if plan.is_played_out => {
                let study = self.solver.study(&mut self.engine, setup.players);
                (
                    Rc::new(study.table(&self.frame, &self.asked, &facts)?),
                    true,
                )
            }
            Ending::Finished => {
                let prepared = self.prepared_for(&facts)?;
                let table = self
                    .engine
                    .run_plan(&prepared, &mut self.frame, setup.players)?;
                (table, prepared.can_refuse)
            }
        };

        let unresolved = &table.denominator - table.weights.iter().sum::<UBig>();
        let mut joint = Joint {
            table,
            refused: UBig::ZERO,
            reason: None,
            unresolved,
        };
        if can_refuse || !setup.facts.is_empty() {
            joint = self.sift(joint, &facts, can_refuse)?;
        }

        let outcome = plan.outcome.map(|id| plan.value(id).place.slot);
        for (&cell, &slot) in joint.table.cells.iter().zip(self.asked.iter().cycle()) {
            self.check(cell, Some(slot) != outcome)?;
        }
        Ok(joint)
    }

    /// The one row of a rule that ended before its dice. What it did not reach is absent.
    fn without_dice(&self, facts: &[Slot]) -> Table {
        let cell_of = |slot: &Slot| self.frame.cells[slot.index()].map_err(|_| Fault::UNSET);
        Table::certain(self.asked.iter().chain(facts).map(cell_of).collect())
    }

    /// The program that follows what is asked, and then the facts.
    fn prepared_for(&mut self, facts: &Facts) -> Result<Rc<Prepared<'p>>, Diagnostic> {
        match &self.prepared {
            Some((known, prepared)) if *known == facts.slots => Ok(prepared.clone()),
            _ => {
                let followed = [&self.asked[..], &facts.slots].concat();
                let checkpoint = (!facts.slots.is_empty()).then_some(facts.known_by);
                let budget = &mut self.engine.budget;
                let prepared = self
                    .preparer
                    .prepare(self.plan, &followed, checkpoint, budget)?;
                self.prepared = Some((facts.slots.clone(), prepared.clone()));
                Ok(prepared)
            }
        }
    }

    fn check(&self, cell: Cell, may_be_absent: bool) -> Result<(), Diagnostic> {
        match cell {
            Err(fault) if !(may_be_absent && facts::is_absent(fault)) => {
                Err(self.engine.explain(fault, self.plan))
            }
            _ => Ok(()),
        }
    }

    /// Sets refusals apart, and keeps only the rolls that agree with the facts.
    fn sift(&self, mut joint: Joint, facts: &Facts, can_refuse: bool) -> Result<Joint, Diagnostic> {
        let mut kept = Tally::new(self.asked.len(), joint.table.denominator.clone());
        for (row, weight) in joint.table.rows() {
            let (asked, rest) = row.split_at(self.asked.len());
            let (fact_cells, refusals) = rest.split_at(facts.slots.len());
            let reason_in = |cell: Option<&Cell>| match cell {
                Some(&Ok(number)) if can_refuse => self.engine.reason(number),
                _ => None,
            };

            // With facts, the first of the refusals is one that came before they were known.
            if !fact_cells.is_empty() && reason_in(refusals.first()).is_some() {
                continue;
            }
            let agrees = facts.agree_with(fact_cells.iter().copied());
            if !agrees.map_err(|fault| self.engine.explain(fault, self.plan))? {
                continue;
            }

            if let Some(reason) = reason_in(refusals.last()) {
                joint.refused += weight;
                joint.reason.get_or_insert_with(|| reason.to_owned());
            } else {
                *kept.weight_of(asked) += weight;
            }
        }

        let mut table = kept.finish();
        if !facts.slots.is_empty() {
            // What is unresolved might all agree with the facts.
            let agreeing = table.weights.iter().sum::<UBig>() + &joint.refused;
            table.denominator = (agreeing + &joint.unresolved).max(UBig::ONE);
        }
        Ok(Joint {
            table: Rc::new(table),
            ..joint
        })
    }
}

impl Joint {
    /// Of a rule that is refused before any dice.
    fn refusal(width: usize, reason: String) -> Self {
        Self {
            table: Rc::new(Tally::new(width, UBig::ONE).finish()),
            refused: UBig::ONE,
            reason: Some(reason),
            unresolved: UBig::ZERO,
        }
    }
}

pub fn impossible(plan: &Plan, setup: &Setup) -> Diagnostic {
    let facts = setup.describe_facts(plan);
    Diagnostic::request(
        Code::ImpossibleFact,
        format!("No roll of {} comes to {facts}.", plan.name),
    )
    .help(
        "A value that depends on dice can only be given what the dice can come to. \
         `odds --of` lists what that is.",
    )
}
