//! An expression as a statement: `margin is at least 5`.

use super::{Binding, Teller};
use crate::base::limits;
use crate::base::name::Name;
use crate::plan::{Type, Whose};
use crate::render::book::phrase::{joined, spaced, term};
use crate::syntax::tree::{Expression, Form, Operator};

/// A statement, and the `and` or `or` that joins its parts if it has any.
struct Statement {
    text: String,
    conjunction: Option<&'static str>,
}

impl Statement {
    fn simple(text: String) -> Self {
        Self {
            text,
            conjunction: None,
        }
    }

    fn beside(self, conjunction: &str) -> String {
        if self.conjunction.is_some_and(|own| own != conjunction) {
            format!("({})", self.text)
        } else {
            self.text
        }
    }
}

impl Teller<'_, '_> {
    pub(super) fn condition(&self, condition: &Expression) -> String {
        self.statement(condition, true).text
    }

    /// Whether it comes to yes or no.
    pub(super) fn is_condition(&self, expression: &Expression) -> bool {
        let is_yes_no = |ty: &Type| matches!(ty, Type::YesNo);
        match &expression.bare().form {
            Form::YesNo(_) | Form::Has { .. } | Form::Not(_) | Form::Within(..) => true,
            Form::Binary(operator, ..) => {
                matches!(operator, Operator::And | Operator::Or) || opposite(*operator).is_some()
            }
            Form::Name(_) => self.type_of(expression).is_some_and(is_yes_no),
            Form::Field(_, name) => {
                let mut values = self.plan.calls.iter().flat_map(|call| &call.plan.values);
                values.any(|value| value.name == *name && is_yes_no(&value.ty))
            }
            Form::If { then, .. } => self.is_condition(then),
            _ => false,
        }
    }

    /// That it holds, or that it does not.
    fn statement(&self, condition: &Expression, holds: bool) -> Statement {
        limits::with_stack(|| self.statement_of(condition.bare(), holds))
    }

    fn statement_of(&self, condition: &Expression, holds: bool) -> Statement {
        let not = if holds { "" } else { "not " };
        Statement::simple(match &condition.form {
            Form::Not(inner) => return self.statement(inner, !holds),
            Form::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                let (start, options) = self.trailing_options(condition);
                if !options.is_empty() && (ends_on_is(start) || self.is_bare_option(start)) {
                    return self.with_options(start, &options, holds);
                }
                let sides = [left, right].map(|side| self.statement(side, holds));
                return both(*operator, sides, holds);
            }
            Form::Binary(operator, left, right) => match opposite(*operator) {
                Some(_) if holds => self.comparison(*operator, left, right),
                Some(opposite) => self.comparison(opposite, left, right),
                None => format!("{} is {not}yes", self.noun(condition)),
            },
            Form::Within(value, range) => {
                format!("{} is {not}{}", self.noun(value), self.face_range(range))
            }
            Form::Has { whose, name } => {
                let subject = match (whose, holds) {
                    (Whose::Me, true) => "you have",
                    (Whose::Me, false) => "you do not have",
                    (Whose::Rival, true) => "your rival has",
                    (Whose::Rival, false) => "your rival does not have",
                };
                format!("{subject} {}", spaced(name))
            }
            Form::Name(name) if name.is("inherited") && holds => self.inherited.to_owned(),
            Form::Name(name) if name.is("inherited") => {
                format!("it is not so that {}", self.inherited)
            }
            Form::Name(name) if self.is_value(name) => applies(name, holds),
            Form::Name(name) => format!("the outcome is {not}{}", spaced(name)),
            _ => format!("{} is {not}yes", self.noun(condition)),
        })
    }

    fn is_bare_option(&self, expression: &Expression) -> bool {
        expression.as_name().is_some_and(|name| {
            !self.is_value(name) && self.compiler.kinds.die(&name.key).is_none()
        })
    }

    /// Splits off the `or B or C` that a condition ends on, as the compiler does.
    fn trailing_options<'e>(&self, whole: &'e Expression) -> (&'e Expression, Vec<&'e Expression>) {
        let mut start = whole;
        let mut options = Vec::new();
        while let Form::Binary(Operator::Or, rest, option) = &start.form
            && (option.as_number().is_some() || self.is_bare_option(option))
        {
            options.insert(0, &**option);
            start = rest;
        }
        (start, options)
    }

    /// A condition whose last `is` has more options, or an outcome with others after it.
    fn with_options(&self, start: &Expression, more: &[&Expression], holds: bool) -> Statement {
        let (subject, first, is_among) = match &start.form {
            Form::Binary(Operator::Is, left, right) => (self.noun(left), &**right, holds),
            Form::Binary(Operator::IsNot, left, right) => (self.noun(left), &**right, !holds),
            Form::Binary(operator, left, right) => {
                let last = self.with_options(right, more, holds);
                return both(*operator, [self.statement(left, holds), last], holds);
            }
            _ => ("the outcome".to_owned(), start, holds),
        };

        let options = [first].into_iter().chain(more.iter().copied());
        let options = options.map(|option| self.option(option));
        Statement::simple(if is_among {
            format!("{subject} is {}", joined(options, "or"))
        } else {
            format!("{subject} is neither {}", joined(options, "nor"))
        })
    }

    /// What a value is compared with. A bare name there is never a roll.
    fn option(&self, option: &Expression) -> String {
        match option.as_name() {
            Some(name) if self.is_bare_option(option) && !name.is("face") => spaced(name),
            _ => self.noun(option),
        }
    }

    fn comparison(&self, operator: Operator, left: &Expression, right: &Expression) -> String {
        if let Some(counted) = self.count_compared(operator, left, right) {
            return counted;
        }

        let subject = self.amount(left).within(Binding::Words);
        let other = self.option(right);
        let is_choice = matches!(self.type_of(left), Some(Type::Choice(_)));
        let relation = match (operator, is_choice) {
            (Operator::Differs | Operator::IsNot, _) => format!("not {other}"),
            (Operator::Below, true) => format!("listed before {other}"),
            (Operator::AtMost, true) => format!("{other} or listed before it"),
            (Operator::Above, true) => format!("listed after {other}"),
            (Operator::AtLeast, true) => format!("{other} or listed after it"),
            (Operator::Below, false) => format!("less than {other}"),
            (Operator::AtMost, false) => format!("at most {other}"),
            (Operator::Above, false) => format!("more than {other}"),
            (Operator::AtLeast, false) => format!("at least {other}"),
            _ => other,
        };

        let value = left.as_name().and_then(|name| self.value(name));
        if value.is_some_and(|value| value.pool.is_some()) && operator == Operator::Equal {
            format!("{subject} comes to {relation}")
        } else {
            format!("{subject} is {relation}")
        }
    }
}

/// `if helped` or `if in darkness`, but `if winter applies`.
pub(super) fn applies(name: &Name, holds: bool) -> String {
    let key = name.key.as_str();
    let needs_no_verb = match key.split_once('_') {
        Some((first, _)) => ["at", "in", "on", "under", "with"].contains(&first),
        None => {
            (key.ends_with("ed") && !key.ends_with("eed"))
                || (key.ends_with("ing") && key.len() > "spring".len())
        }
    };
    match (needs_no_verb, holds) {
        (true, true) => term(name),
        (true, false) => format!("not {}", term(name)),
        (false, true) => format!("{} applies", term(name)),
        (false, false) => format!("{} does not apply", term(name)),
    }
}

/// The sides are already denied if the whole is, which turns `and` into `or`.
fn both(operator: Operator, [left, right]: [Statement; 2], holds: bool) -> Statement {
    let conjunction = if (operator == Operator::And) == holds {
        "and"
    } else {
        "or"
    };
    let (left, right) = (left.beside(conjunction), right.beside(conjunction));
    Statement {
        text: format!("{left} {conjunction} {right}"),
        conjunction: Some(conjunction),
    }
}

fn ends_on_is(condition: &Expression) -> bool {
    match &condition.form {
        Form::Binary(Operator::Is | Operator::IsNot, ..) => true,
        Form::Binary(Operator::And | Operator::Or, _, last) => ends_on_is(last),
        _ => false,
    }
}

/// `None` for an operator that is no comparison.
fn opposite(operator: Operator) -> Option<Operator> {
    Some(match operator {
        Operator::Equal => Operator::Differs,
        Operator::Differs => Operator::Equal,
        Operator::Is => Operator::IsNot,
        Operator::IsNot => Operator::Is,
        Operator::Below => Operator::AtLeast,
        Operator::AtLeast => Operator::Below,
        Operator::Above => Operator::AtMost,
        Operator::AtMost => Operator::Above,
        _ => return None,
    })
}
