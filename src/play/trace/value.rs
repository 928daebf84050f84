//! The lines that say what a named value came to, and what then moved it.

use super::Tracer;
use super::explain::{Explainer, Explanation, listed, with_label};
use crate::base::diagnostic::counted;
use crate::base::number::Number;
use crate::plan::{
    Die, Draw, Expr, InputDefault, Modifier, ModifierKind, Op, Place, Role, Step, Type, Value,
    ValueId, Whose,
};
use crate::play::guards_hold;

impl Tracer {
    pub(super) fn tell_definition(&mut self, explainer: Explainer, step: &Step, id: ValueId) {
        let Some(Explanation { mut text, origin }) = self.definition(explainer, step, id) else {
            return;
        };

        // An input's label is for whoever fills it in.
        let value = explainer.plan.value(id);
        if !value.role.is_input() {
            text = with_label(text, value.label.as_ref());
        }
        self.tell(text, origin);
        self.tell_changed_step(explainer, value.base);
    }

    /// How a value came about, if that is worth a line.
    fn definition(&self, explainer: Explainer, step: &Step, id: ValueId) -> Option<Explanation> {
        let value = explainer.plan.value(id);
        if matches!(value.role, Role::Decision | Role::Retries) && self.knows_dice() {
            return None;
        }
        if value.base.dice.is_some() {
            return explainer
                .show(value.base)
                .filter(|shown| shown != "none")
                .map(Explanation::from);
        }
        if let (Role::Track, Some(pool)) = (value.role, value.pool) {
            return Some(explainer.dice(explainer.pool(pool)).into());
        }
        if !value.is_scalar {
            return None;
        }

        let shown = explainer.show(value.base)?;

        if self.facts.contains(&value.base.slot) {
            return Some(format!("{shown}, as given").into());
        }
        if explainer.frame.given[id.index()] || value.role == Role::Track {
            return Some(shown.into());
        }

        let formula = formula(step, value);
        if let Some(default) = formula
            && value.role.is_input()
        {
            return explain_default(explainer, value, default, shown);
        }
        if let Some(pool) = value.pool {
            let total = self.total(explainer, step, value, explainer.pool(pool), shown)?;
            return Some(total.into());
        }

        let has_call = step.ops.iter().any(|op| matches!(op, Op::Call { .. }));
        match formula {
            Some(Expr::Slot(_)) if has_call => {
                // The lines of the rule that was rolled already end on its result.
                let is_told = value.role == Role::Roll && self.knows_dice();
                if is_told { None } else { Some(shown.into()) }
            }
            Some(formula) => Some(explainer.working(formula, &shown)),
            None => Some(shown.into()),
        }
    }

    /// What a value's dice add up to, or why they were not rolled.
    fn total(
        &self,
        explainer: Explainer,
        step: &Step,
        value: &Value,
        dice: &[Die],
        shown: String,
    ) -> Option<String> {
        let has_line = self.last_line_is_about(value);
        if value.role == Role::Roll && self.knows_dice() && dice.is_empty() && !has_line {
            return why_not_rolled(explainer, step);
        }

        let plan = explainer.plan;
        let is_result = plan
            .result()
            .is_some_and(|id| plan.value(id).base == value.base);
        if !value.is_summed && !is_result {
            return None;
        }

        let sum = dice
            .iter()
            .fold(0_i64, |sum, die| sum.saturating_add(die.value));
        let base = explainer.frame.cells[value.base.slot.index()].ok()?;
        let pips = base
            .minus(Number::whole(sum))
            .filter(|&pips| pips != Number::ZERO);
        if let Some(pips) = pips.filter(|_| self.knows_dice() && throws_dice_to_roll(step)) {
            let terms = dice
                .iter()
                .map(|die| die.value.to_string())
                .chain([pips.to_string()]);
            let sum = listed(terms.collect::<Vec<_>>().into_iter(), " + ");
            return Some(format!("{} = {shown}", sum.replace("+ -", "- ")));
        }

        match dice {
            [] if self.knows_dice() => None,
            [_] if self.knows_dice() && has_line => None,
            [] | [_] => Some(shown),
            _ => {
                let sum = listed(dice.iter().map(|die| die.value.to_string()), " + ");
                Some(format!("{} = {shown}", sum.replace("+ -", "- ")))
            }
        }
    }

    pub(super) fn tell_modifiers(
        &mut self,
        explainer: Explainer,
        value: &Value,
        modifiers: &[Modifier],
    ) {
        let frame = explainer.frame;
        let mut applied = Vec::new();
        for modifier in modifiers {
            if let Ok(amount) = frame.cells[modifier.amount.index()]
                && amount != Number::ZERO
            {
                applied.push((modifier, amount));
            }
        }
        if applied.is_empty() {
            return;
        }

        if !self.last_line_is_about(value)
            && let Some(base) = explainer.show(value.base)
        {
            self.tell(base, None);
        }
        for (modifier, amount) in applied {
            let text = explain_modifier(explainer, value, modifier, amount);
            self.tell(text, Some(modifier.origin.clone()));
        }

        let Some(shown) = explainer.show(value.place) else {
            return;
        };
        self.set_heading(value.name.text.clone(), None);
        self.tell(format!("which makes it {shown}"), None);

        let step_at = |place| frame.read(place).map(|reading| reading.step);
        if step_at(value.place) != step_at(value.base) {
            self.tell_changed_step(explainer, value.place);
        }
    }

    fn tell_changed_step(&mut self, explainer: Explainer, place: Place) {
        if let Some(Explanation { text, origin }) = explainer.changed_step(place) {
            self.tell(text, origin);
        }
    }

    fn knows_dice(&self) -> bool {
        self.facts.is_empty()
    }

    fn last_line_is_about(&self, value: &Value) -> bool {
        self.lines
            .last()
            .is_some_and(|line| line.name == value.name.text)
    }
}

fn throws_dice_to_roll(step: &Step) -> bool {
    let mut ops = step.ops.iter();
    ops.any(|op| {
        matches!(
            op,
            Op::Draw {
                draw: Draw::Each { .. },
                ..
            }
        )
    })
}

/// The expression that a step last sets its value to.
fn formula<'a>(step: &'a Step, value: &Value) -> Option<&'a Expr> {
    step.ops.iter().rev().find_map(|op| match op {
        Op::Set { slot, to } if *slot == value.base.slot => Some(to),
        _ => None,
    })
}

/// A default that was left alone is worth a line only if it read something, such as a sheet.
fn explain_default(
    explainer: Explainer,
    input: &Value,
    default: &Expr,
    shown: String,
) -> Option<Explanation> {
    let cells = &explainer.frame.cells;
    let mut reads_something = false;
    default.each_slot(&mut |slot| reads_something |= cells[slot.index()].is_ok());

    let usual = input.default.as_ref().and_then(InputDefault::usual);
    let is_usual_answer =
        matches!(input.ty, Type::YesNo) && usual == cells[input.base.slot.index()].ok();
    if !reads_something || is_usual_answer {
        return None;
    }

    // An input with a range checks its default against it.
    let unchecked = match default {
        Expr::Checked(inner, ..) => &**inner,
        _ => default,
    };
    let mut scores = explainer.plan.traits.iter();
    let score = scores.find(|score| match unchecked {
        Expr::Slot(slot) => *slot == score.slot,
        Expr::Otherwise(slot, _) => *slot == score.slot && cells[slot.index()].is_ok(),
        _ => false,
    });
    if input.role == Role::Trait {
        Some(shown.into())
    } else if let Some(score) = score.filter(|_| !matches!(input.ty, Type::YesNo)) {
        let whose = if score.whose == Whose::Me {
            ""
        } else {
            "the rival's "
        };
        Some(format!("{whose}{} {shown}", score.title).into())
    } else {
        Some(explainer.working(default, &shown))
    }
}

fn why_not_rolled(explainer: Explainer, step: &Step) -> Option<String> {
    let cells = &explainer.frame.cells;
    let mut guards = step.ops.iter().flat_map(Op::guards);
    let failed = guards.find(|&&guard| guards_hold(&[guard], cells) == Ok(false))?;

    // The dice of a talent that the character lacks are not worth a line.
    let is_trait = |value: &Value| value.role == Role::Trait && value.place.slot == failed.slot;
    if explainer.plan.values.iter().any(is_trait) {
        return None;
    }
    let reason = explainer.reason(&Expr::Slot(failed.slot), !failed.holds);
    Some(format!("not rolled, because {reason}"))
}

fn explain_modifier(
    explainer: Explainer,
    value: &Value,
    modifier: &Modifier,
    amount: Number,
) -> String {
    let is_upward = amount > Number::ZERO;
    let text = match &modifier.kind {
        ModifierKind::Shift => {
            let steps = counted(amount.numerator().unsigned_abs(), "step", "steps");
            let mut ladder = value.ty.possible();
            let end = if is_upward {
                ladder.last()
            } else {
                ladder.next()
            };
            format!("shifted {steps} toward {}", end.map_or("", |end| &end.text))
        }
        ModifierKind::Adjust if is_upward => format!("adjusted by +{amount}"),
        ModifierKind::Adjust => format!("adjusted by {amount}"),
        ModifierKind::Dice(dice) => format!("adjusted by {dice}"),
        ModifierKind::Finally(_, place) => {
            format!("finally {}", explainer.show(*place).unwrap_or_default())
        }
    };
    with_label(text, modifier.label.as_ref())
}
