//! The built-in functions, and calls of other rules.

use super::{Binding, Phrase, Teller};
use crate::base::name::Name;
use crate::base::number::Number;
use crate::plan::Whose;
use crate::render::book::phrase::{joined, spaced, term};
use crate::syntax::tree::{Argument, Expression, Form, Operator, PoolWord};

impl Teller<'_, '_> {
    pub(super) fn is_called(&self, name: &Name) -> bool {
        self.plan.calls.iter().any(|call| call.plan.name == *name)
    }

    /// The rule that an expression calls, with what it is given.
    pub(super) fn as_call(&self, expression: &Expression) -> Option<String> {
        match &expression.bare().form {
            Form::Name(name) if !self.is_value(name) && self.is_called(name) => Some(spaced(name)),
            Form::Call {
                name,
                arguments,
                whose,
            } if self.is_called(name) => Some(self.called(name, arguments, *whose)),
            _ => None,
        }
    }

    pub(super) fn call(&self, name: &Name, arguments: &[Argument], whose: Option<Whose>) -> String {
        let called = self.called(name, arguments, whose);
        let mut plans = self.plan.calls.iter().map(|call| &call.plan);
        if plans.any(|plan| plan.name == *name && plan.rolls_dice()) {
            format!("a roll of {called}")
        } else {
            format!("the result of {called}")
        }
    }

    fn called(&self, name: &Name, arguments: &[Argument], whose: Option<Whose>) -> String {
        let mut text = spaced(name);
        text += match whose {
            Some(Whose::Me) => " for you",
            Some(Whose::Rival) => " for your rival",
            None => "",
        };

        let mut given = Vec::new();
        let mut shared = Vec::new();
        for argument in arguments {
            let value = self.noun(&argument.value);
            match &argument.name {
                Some(name) => given.push(format!("{value} as its {}", term(name))),
                None => shared.push(value),
            }
        }
        if !shared.is_empty() {
            given.push(format!("the same {}", joined(shared, "and")));
        }
        if !given.is_empty() {
            text += &format!(" (with {})", joined(given, "and"));
        }
        text
    }

    /// `None` if it is no function.
    pub(super) fn function(&self, name: &Name, arguments: &[Argument]) -> Option<Phrase> {
        if self.is_called(name) {
            return None;
        }
        let first = arguments.first()?;
        let second = arguments.get(1).map(|second| &second.value);
        let subject = first.within.as_ref().unwrap_or(&first.value);
        let things = self.things_in(subject);
        let (one, many) = (things.one, things.many);
        let pool = || self.noun(subject);

        Some(Binding::Words.of(match (name.key.as_str(), second) {
            ("min" | "max", _) => return Some(self.extreme(name, arguments)),
            ("count", _) => return Some(self.count(arguments)),
            ("remainder", Some(divisor)) => return Some(self.remainder(subject, divisor)),
            ("abs", _) => match &subject.bare().form {
                Form::Binary(Operator::Subtract, left, right) => {
                    format!(
                        "the gap between {} and {}",
                        self.noun(left),
                        self.atom(right)
                    )
                }
                _ => format!("{} without its sign", self.atom(subject)),
            },
            ("sum", _) => format!("the sum of {}", pool()),
            ("sides", _) if subject.as_name().is_some_and(|name| name.is("face")) => {
                "its number of sides".to_owned()
            }
            ("sides", _) => format!("the number of sides on {}", pool()),
            ("pips", _) => format!("the flat bonus of {}", pool()),
            (end @ ("highest" | "lowest"), None) => format!("the {end} {one} in {}", pool()),
            (end @ ("highest" | "lowest"), Some(place)) => format!(
                "{one} number {} in {} (counting from the {end}, and 0 if there are too few)",
                self.atom(place),
                pool()
            ),
            ("natural", _) if first.within.is_some() => {
                format!(
                    "the natural {} that counts toward {}",
                    self.face(&first.value),
                    pool()
                )
            }
            ("natural", _) => format!("the {many} first thrown for {}", pool()),
            ("largest_set", _) => format!("the largest set of equal {many} in {}", pool()),
            ("longest_run", _) => format!("the longest run of numbers in {}", pool()),
            ("distinct", _) => format!("one {one} of each number in {}", pool()),
            ("matching", _) => format!("the {many} in {} that equal another", pool()),
            ("set_sizes", _) => format!("the sizes of the sets of equal {many} in {}", pool()),
            ("groups", Some(target)) => format!(
                "the most groups that can be made of {} with each adding up to {} or more",
                pool(),
                self.atom(target)
            ),
            ("strongest", _) => self.strongest(arguments),
            _ => return None,
        }))
    }

    fn strongest(&self, pools: &[Argument]) -> String {
        let numbered = (pools.iter().zip(1..))
            .map(|(pool, place)| format!("{place} for {}", self.noun(&pool.value)));
        format!(
            "the number of the strongest pool ({}; compare their highest dice, then their next, \
             and the first listed wins a full tie)",
            joined(numbered, "and")
        )
    }

    /// `min` or `max`. Beside a plain number, that is a bound.
    fn extreme(&self, function: &Name, arguments: &[Argument]) -> Phrase {
        let is_max = function.is("max");
        if let [first, second] = arguments {
            let (bound, other) = match first.value.as_number() {
                Some(_) => (&first.value, &second.value),
                None => (&second.value, &first.value),
            };
            if bound.as_number().is_some() {
                let other = self.amount(other).within(Binding::Clause);
                let side = if is_max { "at least" } else { "at most" };
                let bound = self.noun(bound);
                let is_bounded = other
                    .rsplit(", ")
                    .next()
                    .is_some_and(|end| end.starts_with("but "));
                let joint = if is_bounded { " and" } else { ", but" };
                return Binding::Clause.of(format!("{other}{joint} {side} {bound}"));
            }
        }

        let end = match (is_max, arguments.len()) {
            (true, 2) => "higher",
            (true, _) => "highest",
            (false, 2) => "lower",
            (false, _) => "lowest",
        };
        let all = arguments
            .iter()
            .map(|argument| self.amount(&argument.value));
        let all = all.map(|amount| amount.within(Binding::Product));
        Binding::Words.of(format!("the {end} of {}", joined(all, "and")))
    }

    fn count(&self, arguments: &[Argument]) -> Phrase {
        let is_condition =
            |argument: &Argument| argument.within.is_none() && self.is_condition(&argument.value);
        if let [only] = arguments
            && is_condition(only)
        {
            let condition = self.condition(&only.value);
            return Binding::Cases.of(format!("1 if {condition}; otherwise 0"));
        }
        if arguments.iter().all(is_condition) {
            let all: Vec<String> = (arguments.iter())
                .map(|argument| self.condition(&argument.value))
                .collect();
            return Binding::Words.of(format!(
                "the number of these that are true ({})",
                all.join("; ")
            ));
        }

        let mut counts: Vec<String> = Vec::new();
        for argument in arguments {
            counts.push(if is_condition(argument) {
                format!("(1 if {})", self.condition(&argument.value))
            } else {
                self.count_of(argument)
            });
        }
        Binding::Words.of(counts.join(" plus "))
    }

    fn count_of(&self, argument: &Argument) -> String {
        if let Some(pool) = &argument.within {
            let (face, pool) = (self.face(&argument.value), self.noun(pool));
            return format!("the number of times that {face} comes up in {pool}");
        }

        let many = self.things_in(&argument.value).many;
        match self.showing(&argument.value) {
            Some((place, faces)) => format!("the number of {many} {place} that show {faces}"),
            None => format!("the number of {many} {}", self.place(&argument.value)),
        }
    }

    /// The two halves of `pool showing faces`.
    fn showing(&self, pool: &Expression) -> Option<(String, String)> {
        let Form::Pool(pool, word) = &pool.bare().form else {
            return None;
        };
        let PoolWord::Showing(faces) = &**word else {
            return None;
        };
        Some((self.place(pool), self.faces(faces)))
    }

    /// `in pool`
    fn place(&self, pool: &Expression) -> String {
        let words = self.noun(pool);
        match words.strip_prefix("the dice first ") {
            Some(rest) => format!("first {rest}"),
            None => format!("in {words}"),
        }
    }

    /// `at least 2 dice in pool show 6`, where a count is compared with a plain number.
    pub(super) fn count_compared(
        &self,
        operator: Operator,
        left: &Expression,
        right: &Expression,
    ) -> Option<String> {
        let number = right.as_number()?;
        let Form::Call {
            name, arguments, ..
        } = &left.bare().form
        else {
            return None;
        };
        let [argument] = &arguments[..] else {
            return None;
        };
        if !name.is("count") || self.is_condition(&argument.value) {
            return None;
        }

        let is_zero = number == Number::ZERO;
        let how_many = match operator {
            Operator::Equal if is_zero => "no".to_owned(),
            Operator::Above | Operator::Differs if is_zero => "any".to_owned(),
            Operator::Equal => format!("exactly {number}"),
            Operator::Above => format!("more than {number}"),
            Operator::AtLeast => format!("at least {number}"),
            Operator::Below => format!("fewer than {number}"),
            Operator::AtMost => format!("at most {number}"),
            _ => return None,
        };
        if let Some(pool) = &argument.within {
            let (face, pool) = (self.face(&argument.value), self.noun(pool));
            return is_zero.then(|| format!("{how_many} {face} comes up in {pool}"));
        }

        let things = self.things_in(&argument.value);
        let (noun, show, are) = if is_zero || number == Number::ONE {
            (things.one, "shows", "is")
        } else {
            (things.many, "show", "are")
        };
        Some(match self.showing(&argument.value) {
            Some((place, faces)) => format!("{how_many} {noun} {place} {show} {faces}"),
            None => format!(
                "there {are} {how_many} {noun} {}",
                self.place(&argument.value)
            ),
        })
    }
}
