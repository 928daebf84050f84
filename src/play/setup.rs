//! What is given to a rule from outside, checked against what the rule takes.

use super::dice::NoDice;
use super::eval::eval;
use super::fault::Cell;
use super::frame::{Frame, Players, Reading};
use super::input::{missing, unknown_input};
use super::machine::{Ending, Machine, Unwatched, run_arithmetic};
use crate::base::allowance::Allowance;
use crate::base::diagnostic::{Code, Diagnostic, list};
use crate::base::name::Name;
use crate::base::number::Number;
use crate::base::source::Span;
use crate::plan::{Action, Expr, Op, Plan, ValueId, missing_inputs};
use crate::play::guards_hold;

/// All that one roll, or one row of odds, starts from.
#[derive(Clone)]
pub struct Setup<'a> {
    /// Values that need no dice, replaced.
    pub given: Vec<(ValueId, Reading)>,
    /// Values that depend on dice: only rolls that come to these count.
    pub facts: Vec<(ValueId, Number)>,
    pub players: Players<'a>,
    /// The player's own answers to decisions, each name's in the order that it is offered.
    pub answers: &'a [(Name, Span)],
    /// What the work is counted against.
    pub allowance: &'a Allowance,
}

impl<'a> Setup<'a> {
    pub fn new(allowance: &'a Allowance) -> Self {
        Self::giving(Vec::new(), allowance)
    }

    pub fn giving(given: Vec<(ValueId, Reading)>, allowance: &'a Allowance) -> Self {
        Self {
            given,
            facts: Vec::new(),
            players: Players::default(),
            answers: &[],
            allowance,
        }
    }

    /// The value that `name` means, if it can be given and has not been yet.
    pub fn find(&self, plan: &Plan, name: &Name) -> Result<ValueId, Diagnostic> {
        let found = plan
            .find(name.key.as_str())
            .or_else(|| plan.find(&format!("my_{}", name.key)));
        let Some(id) = found.filter(|&id| plan.value(id).can_be_given()) else {
            return Err(unknown_input(plan, name));
        };

        if self.has(id) {
            let message = format!("`{name}` is given twice.");
            return Err(Diagnostic::request(Code::Duplicate, message)
                .at(&name.span, "again here")
                .help("Keep one."));
        }
        Ok(id)
    }

    fn has(&self, id: ValueId) -> bool {
        self.given.iter().any(|&(given, _)| given == id)
            || self.facts.iter().any(|&(fact, _)| fact == id)
    }

    /// Gives a value, as a fact if it is one that dice decide.
    pub fn give(&mut self, plan: &Plan, id: ValueId, reading: Reading) {
        let value = plan.value(id);
        if value.needs_dice && !value.role.is_input() && value.standing.is_none() {
            self.facts.push((id, reading.number));
        } else {
            self.given.push((id, reading));
        }
    }

    /// Makes a frame ready for a run: empty but for the characters and what is given.
    pub fn fill(&self, plan: &Plan, frame: &mut Frame) {
        frame.reset(plan, self.players);
        for &(id, reading) in &self.given {
            frame.give(plan, id, reading);
        }
    }

    /// Every value that needs no dice, as far as it can be worked out.
    #[cfg(feature = "tools")]
    pub fn before_dice(&self, plan: &Plan) -> Frame {
        let mut frame = Frame::new(plan);
        self.fill(plan, &mut frame);
        for step in &plan.steps[..plan.first_roll] {
            run_arithmetic(plan, step, &mut frame);
        }
        frame
    }

    pub fn facts_hold(&self, plan: &Plan, frame: &Frame) -> bool {
        self.facts
            .iter()
            .all(|&(id, number)| frame.cells[plan.value(id).place.slot.index()] == Ok(number))
    }

    /// The facts as the author gave them: `total = 15`.
    pub fn describe_facts(&self, plan: &Plan) -> String {
        let facts = self.facts.iter().map(|&(id, number)| {
            let value = plan.value(id);
            format!("{} = {}", value.name.key, value.ty.show(number))
        });
        list(facts, "and")
    }

    /// Runs the steps that need no dice, and checks that every input still in reach is supplied.
    pub fn open(&self, plan: &Plan, frame: &mut Frame) -> Result<Ending, Diagnostic> {
        self.fill(plan, frame);
        self.allowance.check()?;

        let mut machine = Machine::new(NoDice, Unwatched);
        let ending = machine.run_steps(plan, 0..plan.first_roll, frame, self.players);
        self.allowance.spend(machine.work() + plan.cost as u64);

        match &ending {
            Ok(Ending::Finished) => {
                if !plan.visible().any(|(id, _)| frame.lacks_input(plan, id)) {
                    return ending;
                }
            }
            Err(error) if error.0.code == Code::MissingInput && error.span().is_none() => {
                // The run stopped at the first; the rest of the arithmetic finds the others.
                for step in &plan.steps[..plan.first_roll] {
                    if matches!(step.action, Action::Define(_) | Action::Modify(..)) {
                        run_arithmetic(plan, step, frame);
                    }
                }
            }
            _ => return ending,
        }

        let needed = missing_inputs_in_reach(plan, frame);
        if needed.is_empty() {
            ending
        } else {
            Err(missing(plan, &needed))
        }
    }
}

/// The inputs that are missing, and that some throw of the dice would read.
fn missing_inputs_in_reach(plan: &Plan, frame: &Frame) -> Vec<ValueId> {
    let is_given = |id: ValueId| frame.given[id.index()];
    let is_unsupplied = |id, _: &[bool]| frame.lacks_input(plan, id);
    let cells = with_passed_decisions(plan, frame);
    let known = |expr: &Expr| known_before_dice(expr, &cells);
    let either_way = true;
    missing_inputs(
        plan,
        &plan.steps,
        &is_given,
        &is_unsupplied,
        &known,
        either_way,
    )
}

/// The cells, with the answer to each decision that no roll will offer, and what follows from it.
fn with_passed_decisions(plan: &Plan, frame: &Frame) -> Vec<Cell> {
    let mut cells = frame.cells.clone();
    let mut passed = Vec::new();
    for op in plan.steps[plan.first_roll..]
        .iter()
        .flat_map(|step| &step.ops)
    {
        match op {
            Op::Decide { decision, guards } => {
                let when = decision.when.as_ref();
                let is_offered = when.and_then(|when| known_before_dice(when, &cells));
                if is_offered == Some(Number::ZERO) || guards_hold(guards, &cells) == Ok(false) {
                    cells[decision.answer.index()] = Ok(Number::ZERO);
                    passed.push(decision.answer);
                }
            }
            Op::Set { slot, to } => {
                let mut follows = false;
                to.each_slot(&mut |read| follows |= passed.contains(&read));
                if let Some(number) = known_before_dice(to, &cells).filter(|_| follows) {
                    cells[slot.index()] = Ok(number);
                    passed.push(*slot);
                }
            }
            _ => {}
        }
    }
    cells
}

/// What an expression comes to, if no die can change that.
fn known_before_dice(expr: &Expr, cells: &[Cell]) -> Option<Number> {
    let number = eval(expr, cells).ok()?;

    let mut is_settled = true;
    expr.each_slot(&mut |slot| is_settled &= cells[slot.index()].is_ok());
    // One side of an `and` or an `or` can decide it alone.
    let can_cut_short = matches!(expr, Expr::And(_) | Expr::Or(_));

    if is_settled || (can_cut_short && !has_fallback(expr)) {
        Some(number)
    } else {
        None
    }
}

/// A fallback would stand in for dice that are only not thrown yet.
fn has_fallback(expr: &Expr) -> bool {
    let mut found = matches!(expr, Expr::Otherwise(..));
    expr.each_child(&mut |child| found |= has_fallback(child));
    found
}
