//! Carries the inputs of a rule over to another version of it, by name.

use crate::plan::{Plan, Type, Value};
use crate::play::Reading;
use crate::query::chances::shown_input;
use crate::query::roll::Shown;
use crate::query::survey::Setting;

/// The same inputs for another plan. `None` if it does not accept one of them.
/// An input that only `to` has, and that it needs, is taken from `fallback`.
pub fn translated(
    setting: &Setting,
    from: &Plan,
    to: &Plan,
    fallback: &Setting,
) -> Option<Setting> {
    let mut translated = Setting::new();
    for &(id, reading) in setting {
        let input = from.value(id);
        if let Some(other) = to.find(input.name.key.as_str())
            && to.value(other).role.is_input()
        {
            translated.push((other, same_reading(reading, input, to.value(other))?));
        }
    }

    let mut missing = fallback.clone();
    missing.retain(|&(id, _)| translated.iter().all(|&(given, _)| given != id));
    translated.extend(missing);
    Some(translated)
}

/// A step or a choice is matched by its name, as its number or position may have changed.
fn same_reading(reading: Reading, from: &Value, to: &Value) -> Option<Reading> {
    match (shown_input(from, reading), &to.ty) {
        (_, Type::DiceToRoll(_)) => {
            Some(reading).filter(|_| matches!(from.ty, Type::DiceToRoll(_) | Type::Number))
        }
        (Shown::Name(_, key), Type::Step(ladder)) => {
            Some(Reading::of_step(ladder, ladder.position(&key)?))
        }
        (Shown::Name(_, key), ty) => Some(Reading::plain(ty.position(&key)?.into())),
        (_, Type::Step(ladder)) => Some(Reading {
            step: Some(ladder.step_of_number.get(reading.number)),
            ..reading
        }),
        (_, Type::Choice(_)) => None,
        _ => match &to.accepts {
            Some(accepts) if !accepts.allows(reading.number) => None,
            _ => Some(reading),
        },
    }
}
