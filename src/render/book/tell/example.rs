//! An example, told as a book would tell it.

use super::Teller;
use super::condition::applies;
use crate::analysis::examples::{Played, PlayedRoll};
use crate::base::name::Name;
use crate::base::number::Number;
use crate::base::printable::printable;
use crate::compile::Compiler;
use crate::plan::{
    Action, ModifierKind, Place, Reads, Role, ScoreForm, Type, Value, ValueId, Whose,
};
use crate::play::Ending;
use crate::project::people::Advance;
use crate::render::book::phrase::{figure, joined, sentence, spaced, strong, term};
use crate::syntax::names_in;
use crate::syntax::tree::Claim;

/// Of more scores than this, those that are 0 go unsaid.
const FEW_SCORES: usize = 4;

pub fn story(compiler: &Compiler, played: &Played) -> String {
    let sentences = match played {
        Played::Advance { who, advance } => purchases(who, advance),
        Played::Roll(roll) => {
            let merged = compiler.merge(&roll.rule);
            let teller = Teller::new(compiler, &merged, &roll.plan, None);
            Story { teller, roll }.sentences()
        }
    };
    let told = sentences.iter().filter(|words| !words.is_empty());
    told.map(|words| sentence(words))
        .collect::<Vec<_>>()
        .join(" ")
}

fn purchases(who: &str, advance: &Advance) -> Vec<String> {
    let (who, career) = (spaced(who), spaced(&advance.career));
    let bought = advance
        .buy
        .iter()
        .zip(&advance.costs)
        .map(|(skills, cost)| format!("{} for {cost}", joined(skills.iter().map(spaced), "or")));
    let mut sentences = vec![format!("{who} takes up the career of {career}")];
    if advance.buy.is_empty() {
        sentences.push("there is nothing to buy".to_owned());
    } else {
        sentences.push(format!("that means buying {}", joined(bought, "and")));
        sentences.push(format!("it costs {} in all", advance.cost));
    }
    for refusal in &advance.refused {
        let (skill, reason) = (spaced(&refusal.skill), printable(&refusal.reason));
        sentences.push(format!("{skill} cannot be bought: “{reason}”"));
    }
    sentences
}

struct Story<'t, 'a> {
    teller: Teller<'t, 'a>,
    roll: &'t PlayedRoll<'t>,
}

impl Story<'_, '_> {
    fn sentences(&self) -> Vec<String> {
        let roll = self.roll;
        let given = roll.given.iter().filter_map(|&id| {
            let value = roll.plan.value(id);
            // What is given of the dice is their final value.
            self.stated(
                value,
                if value.needs_dice {
                    value.place
                } else {
                    value.base
                },
            )
        });

        let mut sentences = vec![
            self.person(roll.me.as_ref(), Whose::Me),
            self.person(roll.rival.as_ref(), Whose::Rival),
            opened("say ", joined(given, "and")),
            self.values(false),
        ];
        sentences.extend(self.claims());

        let faces = joined(
            roll.run.tracer.dice.iter().map(|face| self.face(face)),
            "and",
        );
        let thrown = match (roll.plan.draws_cards, roll.run.tracer.dice.len()) {
            (true, _) => "up come ",
            (false, 1) => "the die shows ",
            (false, _) => "the dice show ",
        };
        sentences.push(opened(thrown, faces));

        let choices =
            roll.run.tracer.decisions.iter().map(|decided| {
                format!("{} for {}", printable(&decided.answer), term(&decided.name))
            });
        sentences.push(opened("the player chooses ", joined(choices, "and")));
        sentences.push(self.values(true));
        sentences.extend(self.ending());
        sentences
    }

    fn face(&self, face: &str) -> String {
        match face.parse::<i64>() {
            Ok(number) => figure(number),
            Err(_) => spaced(face),
        }
    }

    /// `Bruna has Brawn 3 and Athletics 3`
    fn person(&self, name: Option<&Name>, whose: Whose) -> String {
        let Some(name) = name else {
            return String::new();
        };
        let (plan, frame) = (&self.roll.plan, &self.roll.run.frame);
        let mut has = Vec::new();
        for read in plan.traits.iter().filter(|read| read.whose == whose) {
            let Ok(number) = frame.cells[read.slot.index()] else {
                continue;
            };
            let is_nothing = number == Number::ZERO && matches!(read.form, ScoreForm::Number);
            if is_nothing && plan.traits.len() > FEW_SCORES {
                continue;
            }
            let title = spaced(&read.title);
            let words = match (&read.reads, &read.form) {
                (Reads::Has(_), _) if number.is_yes() => title,
                (Reads::Has(_), _) => continue,
                (_, ScoreForm::Number) => format!("{title} {}", figure(number)),
                (_, ScoreForm::Step(ladder)) => match ladder.step(number) {
                    Some(step) => format!("{title} {}", step.worth()),
                    None => continue,
                },
                (_, ScoreForm::Dice(pool)) => match frame.pools[pool.index()].dice() {
                    Ok(dice) => format!("{title} {}", plan.dice.code(dice.iter().copied(), number)),
                    Err(_) => continue,
                },
            };
            if !has.contains(&words) {
                has.push(words);
            }
        }

        let name = spaced(name);
        match (whose, has.is_empty()) {
            (Whose::Me, true) => format!("{name} is the one who acts"),
            (Whose::Me, false) => format!("{name} has {}", joined(has, "and")),
            (Whose::Rival, true) => format!("the rival is {name}"),
            (Whose::Rival, false) => format!("the rival, {name}, has {}", joined(has, "and")),
        }
    }

    /// `total is 15`, if that is known.
    fn stated(&self, value: &Value, place: Place) -> Option<String> {
        let frame = &self.roll.run.frame;
        if matches!(value.ty, Type::YesNo) {
            let holds = frame.read(place).ok()?.number.is_yes();
            return Some(match applies(&value.name, holds) {
                words if words.ends_with("applies") || words.ends_with("apply") => words,
                _ => format!(
                    "{} is {}",
                    term(&value.name),
                    if holds { "yes" } else { "no" }
                ),
            });
        }

        let shown = self.shown(value, place)?;
        let name = if value.name.is("dice") && value.is_summed {
            "the roll".to_owned()
        } else {
            self.teller.name(&value.name)
        };
        Some(format!("{name} is {shown}"))
    }

    fn shown(&self, value: &Value, place: Place) -> Option<String> {
        let shown = self.roll.run.frame.show(&self.roll.plan, place).ok()?;
        Some(match value.ty {
            Type::Number => figure(shown),
            _ => spaced(shown),
        })
    }

    /// The values worth telling, of those before the dice or of those after.
    fn values(&self, need_dice: bool) -> String {
        let plan = &self.roll.plan;
        let reached = match self.roll.run.ending {
            Ending::Finished => plan.steps.len(),
            Ending::Early(step) | Ending::Refused { step, .. } => step,
        };

        let mut told = Vec::new();
        for step in &plan.steps[..reached] {
            let Action::Define(id) = step.action else {
                continue;
            };
            let value = plan.value(id);
            let changes = self.changes(id);
            if value.needs_dice == need_dice
                && Some(id) != plan.outcome
                && (!changes.is_empty() || self.is_worth_telling(id))
                && let Some(stated) = self.stated(value, value.place)
            {
                told.push(if changes.is_empty() {
                    stated
                } else {
                    format!("{stated} (counting {changes})")
                });
            }
        }
        opened(if need_dice { "so " } else { "then " }, joined(told, "and"))
    }

    fn is_worth_telling(&self, id: ValueId) -> bool {
        let value = self.roll.plan.value(id);
        let is_a_number = value.is_scalar && (value.pool.is_none() || value.is_summed);
        if !is_a_number || self.roll.given.contains(&id) || value.role == Role::Decision {
            return false;
        }

        let reading = self.roll.run.frame.read(value.place);
        let is_nothing = matches!(value.ty, Type::Number)
            && reading.is_ok_and(|reading| reading.number == Number::ZERO);
        self.is_claimed(value)
            || Some(id) == self.roll.plan.result()
            || !(value.role.is_input() || is_nothing || matches!(value.ty, Type::YesNo))
    }

    fn is_claimed(&self, value: &Value) -> bool {
        self.roll.claims.iter().any(|claim| match claim {
            Claim::Holds(claim) => names_in(claim.span.text()).any(|name| value.name.is(name)),
            _ => false,
        })
    }

    /// The shifts and adjustments that applied to a value: `a bonus of 2 for Help`.
    fn changes(&self, id: ValueId) -> String {
        let mut changes = Vec::new();
        for step in &self.roll.plan.steps {
            let modifiers = match &step.action {
                Action::Modify(modified, modifiers) if *modified == id => modifiers,
                _ => continue,
            };
            for modifier in modifiers {
                let cell = self.roll.run.frame.cells[modifier.amount.index()];
                let Some(amount) = cell.ok().filter(|&amount| amount != Number::ZERO) else {
                    continue;
                };
                let cause = modifier.label.as_ref().or(modifier.origin.layer.as_ref());
                let size = figure(amount).replace('−', "");
                let change = if amount > Number::ZERO {
                    "bonus"
                } else {
                    "penalty"
                };
                changes.push(match (&modifier.kind, cause) {
                    (ModifierKind::Adjust, Some(cause)) => {
                        format!("a {change} of {size} for {}", spaced(cause))
                    }
                    (ModifierKind::Adjust, None) => format!("a {change} of {size}"),
                    (_, Some(cause)) => spaced(cause),
                    (_, None) => "a change".to_owned(),
                });
            }
        }
        joined(changes, "and")
    }

    fn outcome(&self) -> Option<String> {
        let plan = &self.roll.plan;
        let place = plan.value(plan.outcome?).place;
        self.roll.run.frame.show(plan, place).ok()
    }

    fn ending(&self) -> Vec<String> {
        let run = &self.roll.run;
        if let Ending::Refused { reason, .. } = &run.ending {
            return vec![format!("it cannot be done: “{}”", printable(reason))];
        }

        let mut sentences = Vec::new();
        if let (Some(outcome), Some(id)) = (self.outcome(), self.roll.plan.outcome) {
            let changes = opened(", counting ", self.changes(id));
            sentences.push(format!("the outcome is {}{changes}", strong(outcome)));
        }
        sentences.extend(
            run.tracer
                .says
                .iter()
                .map(|said| format!("“{}”", printable(said))),
        );
        sentences
    }

    /// What it says of all rolls, which is told before the dice of this one.
    fn claims(&self) -> Vec<String> {
        let teller = &self.teller;
        let is_open = self.roll.run.tracer.dice.is_empty()
            && self.roll.plan.rolls_dice()
            && self.roll.run.ending == Ending::Finished;

        let mut sentences = Vec::new();
        for claim in &self.roll.claims {
            match claim {
                Claim::Holds(claim) if is_open && !self.is_settled(claim.span.text()) => {
                    sentences.push(format!("in every such roll, {}", teller.condition(claim)));
                }
                Claim::Holds(_) => {}
                Claim::Chance { of, printed, .. } => {
                    let (of, chance) = (teller.condition(of), printed.span.text());
                    let of = match of.strip_prefix("the outcome is ") {
                        Some(outcomes) if !outcomes.contains(" is ") => format!("of {outcomes}"),
                        _ => format!("that {of}"),
                    };
                    sentences.push(format!("the chance {of} is {chance}"));
                }
                Claim::Average { of, printed, .. } => {
                    let (of, average) = (teller.noun(of), printed.span.text());
                    sentences.push(format!("on average, {of} is {}", figure(average)));
                }
            }
        }
        sentences
    }

    /// Whether all that a claim names is known, and so has been told.
    fn is_settled(&self, claim: &str) -> bool {
        let (plan, frame) = (&self.roll.plan, &self.roll.run.frame);
        let mut named = (plan.visible().map(|(_, value)| value))
            .filter(|value| names_in(claim).any(|name| value.name.is(name)))
            .peekable();
        if named.peek().is_none() {
            return self.outcome().is_some();
        }
        named.all(|value| frame.read(value.place).is_ok())
    }
}

/// Nothing, if there are no words to follow the opening.
fn opened(opening: &str, words: String) -> String {
    if words.is_empty() {
        return words;
    }
    format!("{opening}{words}")
}
