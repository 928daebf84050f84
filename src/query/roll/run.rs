//! Runs a plan once with a trace: on dice, or on facts about what the dice came to.

use super::{Roll, Shown};
use crate::base::diagnostic::{Code, Diagnostic, list};
use crate::base::name::Key;
use crate::base::number::Number;
use crate::odds::{Facts, Joint, Odds};
use crate::plan::{Action, Plan, Role, Slot, ValueId};
use crate::play::{
    Decided, DiceSource, Ending, Fault, Frame, GivenDice, Machine, NoDice, Setup, Tracer,
};
use crate::query::roll::Unanswered;
use crate::query::roll::player::Answering;
use crate::syntax::tree::Face;

/// A plan that has been run, with all that it left behind.
pub struct Run {
    pub ending: Ending,
    pub frame: Frame,
    pub tracer: Tracer,
    /// The offer that it stopped at, if it was to wait for an answer. It then has not ended.
    pub waiting: Option<Decided>,
}

impl Run {
    /// Hands the dice back too, so that the caller can see how many were used.
    pub fn with_dice<D: DiceSource>(
        plan: &Plan,
        setup: &Setup,
        dice: D,
    ) -> Result<(Self, D), Diagnostic> {
        Self::play(plan, setup, dice, Unanswered::BestPlay)
    }

    pub fn play<D: DiceSource>(
        plan: &Plan,
        setup: &Setup,
        dice: D,
        unanswered: Unanswered,
    ) -> Result<(Self, D), Diagnostic> {
        let mut frame = opened(plan, setup)?;
        let player = Answering::new(plan, setup, unanswered)?;
        let mut machine = Machine::with_player(dice, Tracer::default(), player);
        let ending = machine.run(plan, &mut frame, setup.players);
        setup.allowance.spend(machine.work());

        let waiting = machine.player.waiting.take();
        let ending = match ending {
            Err(_) if waiting.is_some() => Ok(Ending::Early(0)),
            Ok(Ending::Finished) => machine.player.finish().map(|()| Ending::Finished),
            ending => ending,
        };
        let tracer = machine.watcher;
        let ending = ending.map_err(|mistake| with_trace(mistake, &tracer))?;
        Ok((
            Self {
                ending,
                frame,
                tracer,
                waiting,
            },
            machine.dice,
        ))
    }

    pub fn with_faces(plan: &Plan, setup: &Setup, faces: &[Face]) -> Result<Self, Diagnostic> {
        Self::replay(plan, setup, faces, Unanswered::BestPlay)
    }

    pub fn replay(
        plan: &Plan,
        setup: &Setup,
        faces: &[Face],
        unanswered: Unanswered,
    ) -> Result<Self, Diagnostic> {
        let (run, dice) = Self::play(plan, setup, GivenDice::new(faces), unanswered)?;
        if run.ending == Ending::Finished {
            dice.finish()?;
        }
        run.agreeing(plan, setup)
    }

    /// Refuses dice that contradict the given facts.
    pub fn agreeing(self, plan: &Plan, setup: &Setup) -> Result<Self, Diagnostic> {
        let agrees = match self.ending {
            // No dice were thrown, so only a fact about the outcome can be wrong.
            Ending::Early(_) => setup.facts.iter().all(|&(id, fact)| {
                let cell = self.frame.cells[plan.value(id).place.slot.index()];
                cell.is_err() || cell == Ok(fact)
            }),
            _ => Facts::new(plan, setup)
                .allow(plan, &self.ending, &self.frame)
                .map_err(|fault| with_trace(fault.report(plan), &self.tracer))?,
        };
        if agrees {
            return Ok(self);
        }

        let message = format!("These dice do not come to {}.", setup.describe_facts(plan));
        let mistake = Diagnostic::request(Code::ImpossibleFact, message)
            .help("Give the dice or what they came to. If you give both, they must agree.");
        Err(with_trace(mistake, &self.tracer))
    }

    /// With no dice to hand, works out the values that every roll agreeing with the facts shares.
    pub fn from_facts(plan: &Plan, setup: &Setup) -> Result<Self, Diagnostic> {
        let mut frame = Frame::new(plan);
        let opening = setup.open(plan, &mut frame)?;
        if opening != Ending::Finished || !plan.rolls_dice() {
            let (run, _) = Self::with_dice(plan, setup, NoDice)?;
            return run.agreeing(plan, setup);
        }
        if let Some((name, answer)) = setup.answers.first() {
            let help = format!(
                "Give the dice too. To answer every offer alike, give `{}` as an input.",
                name.key
            );
            let message = "An answer belongs to one roll, and the dice of this one are not known.";
            return Err(Diagnostic::request(Code::WrongAnswer, message)
                .at(answer, "needs dice")
                .help(help));
        }

        let settled = settled_values(plan, setup, &frame)?;

        let facts = setup.facts.iter().map(|&(id, _)| plan.value(id).base.slot);
        let mut machine = Machine::new(NoDice, Tracer::with_facts(facts.collect()));
        setup.fill(plan, &mut frame);
        let mut ending = machine.run_steps(plan, 0..plan.first_roll, &mut frame, setup.players)?;
        machine.retell(plan, &mut frame, &settled);

        if plan.can_refuse {
            let joint = possibilities(plan, setup, Vec::new())?;
            if joint.table.len() == 0
                && let Some(reason) = joint.reason
            {
                let step = plan.steps.len();
                ending = Ending::Refused { reason, step };
            }
        }

        Ok(Self {
            ending,
            frame,
            tracer: machine.watcher,
            waiting: None,
        })
    }

    /// Refuses facts that leave the outcome open.
    pub fn settled(self, plan: &Plan, setup: &Setup) -> Result<Self, Diagnostic> {
        let outcome = plan.outcome.map(|id| plan.value(id));
        let is_known = outcome.is_none_or(|outcome| self.frame.read(outcome.place).is_ok());
        if self.ending != Ending::Finished || (is_known && !plan.can_refuse) {
            return Ok(self);
        }

        let asked = outcome.iter().map(|outcome| outcome.place.slot).collect();
        let joint = possibilities(plan, setup, asked)?;
        if is_known && joint.refused.is_zero() {
            return Ok(self);
        }

        let mut possible = vec!["a result".to_owned()];
        if let Some(outcome) = outcome {
            let values = joint.marginal(0).into_iter();
            possible = values
                .map(|value| outcome.ty.show(value.number).to_string())
                .collect();
        }
        if !joint.refused.is_zero() {
            possible.push("a refusal".to_owned());
        }

        let facts = setup.describe_facts(plan);
        let outcomes = list(possible, "or");
        let message = format!("With {facts}, the outcome could still be {outcomes}.");
        Err(Diagnostic::request(Code::Unsettled, message)
            .help("Give the dice themselves with `--dice`, or ask `odds` how likely each is."))
    }

    /// The seed is reported only if a die was thrown with it.
    pub fn report(self, plan: &Plan, seed: Option<u64>) -> Roll {
        let values = self.values(plan);
        let result = plan.result().and_then(|id| self.shown(plan, id));
        let mut outcome = plan.outcome.and_then(|id| self.shown(plan, id));

        let mut refusal = None;
        if let Ending::Refused { reason, .. } = self.ending {
            outcome = Some(Shown::refused());
            refusal = Some(reason);
        }

        let tracer = self.tracer;
        Roll {
            rule: Shown::of_name(&plan.name),
            character: None,
            outcome,
            reason: refusal,
            values,
            dice: tracer.dice.iter().map(|face| shown_face(face)).collect(),
            seed: if tracer.dice.is_empty() { None } else { seed },
            decisions: tracer.decisions,
            says: tracer.says,
            trace: tracer.lines,
            lines_left_out: tracer.left_out,
            result,
        }
    }

    /// The same, with the name of the character who acts.
    pub fn report_for(self, plan: &Plan, setup: &Setup, seed: Option<u64>) -> Roll {
        let mut roll = self.report(plan, seed);
        roll.character = setup.players.me.map(|sheet| sheet.name.clone());
        roll
    }

    /// The values that were worked out before the run ended, apart from the outcome.
    fn values(&self, plan: &Plan) -> Vec<(Key, Shown)> {
        let reached = match self.ending {
            Ending::Finished => plan.steps.len(),
            Ending::Early(step) | Ending::Refused { step, .. } => step,
        };

        let mut values = Vec::new();
        for step in &plan.steps[..reached] {
            if let Action::Define(id) = step.action
                && Some(id) != plan.outcome
                && let Some(shown) = self.shown(plan, id)
            {
                values.push((plan.value(id).name.key.clone(), shown));
            }
        }
        values
    }

    fn shown(&self, plan: &Plan, id: ValueId) -> Option<Shown> {
        let value = plan.value(id);
        if !value.is_scalar {
            return None;
        }
        if value.place.dice.is_some() {
            return self.frame.show(plan, value.place).ok().map(Shown::Dice);
        }
        let reading = self.frame.read(value.place).ok()?;
        Some(Shown::new(&value.ty, reading.number))
    }
}

/// Opening finds missing inputs before any die is thrown. The run then starts afresh.
pub(super) fn opened(plan: &Plan, setup: &Setup) -> Result<Frame, Diagnostic> {
    let mut frame = Frame::new(plan);
    setup.open(plan, &mut frame)?;
    setup.fill(plan, &mut frame);
    Ok(frame)
}

pub(super) fn with_trace(mut mistake: Diagnostic, tracer: &Tracer) -> Diagnostic {
    mistake.0.trace = tracer.as_text();
    mistake
}

/// A frame of the values that the facts leave only one way to be. `opened` has those without dice.
fn settled_values(plan: &Plan, setup: &Setup, opened: &Frame) -> Result<Frame, Diagnostic> {
    let mut settled = Frame::new(plan);
    for (_, value) in plan.visible() {
        if !value.needs_dice {
            settled.write(value.place, opened.read(value.place));
            continue;
        }

        if value.place.dice.is_some() || value.role == Role::Deck {
            continue;
        }

        // One at a time, since together they could be far too many to list.
        let joint = possibilities(plan, setup, value.place.slots().collect())?;
        if joint.table.len() == 1 {
            for (slot, cell) in value.place.slots().zip(joint.table.row(0)) {
                settled.cells[slot.index()] = cell.map_err(|_| Fault::UNSET);
            }
        }
    }

    // A fact holds even if every roll is refused afterwards.
    for &(id, fact) in &setup.facts {
        settled.cells[plan.value(id).place.slot.index()] = Ok(fact);
    }
    Ok(settled)
}

/// All that these slots can hold in a roll that agrees with the facts.
fn possibilities(plan: &Plan, setup: &Setup, slots: Vec<Slot>) -> Result<Joint, Diagnostic> {
    let effort = 1;
    Odds::new(plan, slots, effort).given(setup)
}

fn shown_face(face: &str) -> Shown {
    match face.parse() {
        Ok(number) => Shown::Number(Number::whole(number)),
        Err(_) => Shown::Name(face.into(), Key::spaced(face)),
    }
}
