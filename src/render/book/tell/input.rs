//! What has to be known before a rule is played.

use super::rows::range;
use super::{Binding, Teller};
use crate::base::number::Interval;
use crate::base::printable::printable;
use crate::plan::{Type, Value};
use crate::render::book::phrase::{joined, spaced, strong};
use crate::syntax::tree::{Expression, Form, Input};

impl Teller<'_, '_> {
    /// `Wounds: 0–3 (usually 0).`
    pub(super) fn input(&self, input: &Input) -> String {
        let mut text = strong(&input.name);
        if let Some(label) = &input.label {
            text += &format!(" ({})", printable(label));
        }

        let takes = self.value(&input.name).map_or("a value".to_owned(), takes);
        text += &match &input.default {
            None => format!(": {takes}"),
            Some(default) if matches!(default.form, Form::Trait { .. }) => {
                format!(": {} ({takes})", self.default(default))
            }
            Some(default) => format!(": {takes} (usually {})", self.default(default)),
        };
        text + "."
    }

    fn default(&self, default: &Expression) -> String {
        let is_plain = matches!(default.bare().form, Form::YesNo(_) | Form::Name(_));
        if self.is_condition(default) && !is_plain {
            return format!("yes if {}", self.condition(default));
        }
        self.amount(default).within(Binding::Clause)
    }
}

/// A yes or no that is off unless it is called for. The line that reads it says enough.
pub(super) fn is_plain_switch(input: &Input) -> bool {
    let is_off = |default: &Expression| matches!(default.form, Form::YesNo(false));
    input.label.is_none() && input.default.as_ref().is_some_and(is_off)
}

fn takes(value: &Value) -> String {
    match (&value.ty, &value.accepts) {
        (Type::Step(ladder), _) => format!("a step of {}", spaced(&ladder.name)),
        (Type::Choice(choices), _) => joined(choices.possible().iter().map(spaced), "or"),
        (Type::Number, Some(accepts)) if accepts.ranges != [Interval::EVERYTHING] => {
            let ranges = joined(accepts.ranges.iter().copied().map(range), "or");
            ranges + if accepts.whole { "" } else { ", fractions too" }
        }
        _ => value.takes(),
    }
}
