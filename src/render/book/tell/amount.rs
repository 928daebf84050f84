//! An expression as a noun: `agility ÷ 3, rounded down`.

use super::{Binding, Phrase, Teller, range};
use crate::base::limits;
use crate::base::name::Name;
use crate::base::number::{Number, Rounding};
use crate::compile::Space;
use crate::plan::{Type, Whose};
use crate::render::book::phrase::{figure, joined, spaced, term};
use crate::syntax::tree::{Expression, Form, Operator};

impl Teller<'_, '_> {
    /// As the last thing in a sentence.
    pub(super) fn whole(&self, expression: &Expression) -> String {
        self.amount(expression).text
    }

    /// As one part of a sentence.
    pub(super) fn noun(&self, expression: &Expression) -> String {
        self.amount(expression).within(Binding::Words)
    }

    pub(super) fn atom(&self, expression: &Expression) -> String {
        self.amount(expression).within(Binding::Atom)
    }

    pub(super) fn amount(&self, expression: &Expression) -> Phrase {
        limits::with_stack(|| self.amount_of(expression))
    }

    fn amount_of(&self, expression: &Expression) -> Phrase {
        match &expression.form {
            Form::Number(number) => Binding::Atom.of(figure(number)),
            Form::YesNo(yes) => Binding::Atom.of(if *yes { "yes" } else { "no" }.to_owned()),
            Form::Name(name) => Binding::Atom.of(self.name(name)),
            Form::Parenthesised(inner) => self.amount(inner),
            Form::Field(of, name) => Binding::Atom.of(self.field(of, name)),
            Form::Call {
                name,
                arguments,
                whose,
            } => match self.function(name, arguments) {
                Some(phrase) => phrase,
                None => Binding::Atom.of(self.call(name, arguments, *whose)),
            },
            Form::Trait {
                whose,
                name,
                otherwise,
            } => Binding::Atom.of(self.score(*whose, name, otherwise.as_deref())),
            Form::Has { .. } | Form::Not(_) | Form::Within(..) => self.yes_or_no(expression),
            Form::Negate(inner) => Binding::Product.of(format!("−{}", self.atom(inner))),
            Form::Binary(operator, left, right) => self
                .arithmetic(*operator, left, right)
                .unwrap_or_else(|| self.yes_or_no(expression)),
            Form::Rounded(inner, rounding) => {
                let inner = self.amount(inner).within(Binding::Clause);
                Binding::Clause.of(format!("{inner}, rounded {}", direction(*rounding)))
            }
            Form::PercentOf(share, whole) => {
                Binding::Words.of(format!("{}% of {}", self.atom(share), self.atom(whole)))
            }
            Form::If {
                when,
                then,
                otherwise,
            } => Binding::Cases.of(format!(
                "{} if {}; otherwise {}",
                self.noun(then),
                self.condition(when),
                self.whole(otherwise)
            )),
            Form::Dice { count, sides } => self.dice(count.as_deref(), sides),
            Form::Several { count, of } => self.several(count, of),
            Form::Pool(pool, word) => self.pool(pool, word),
            Form::Draw { count, deck } => self.draw(count.as_deref(), deck),
            Form::Shifted(start, steps) => {
                let movement = self.movement(self.type_of(start), steps);
                Binding::Clause.of(format!("{}, moved {movement}", self.noun(start)))
            }
            Form::StepRange { range: held, .. } => Binding::Words.of(range(*held)),
            Form::Cells(cells) => {
                Binding::Words.of(joined(cells.iter().map(|cell| self.noun(cell)), "or"))
            }
        }
    }

    pub(super) fn name(&self, name: &Name) -> String {
        if name.is("inherited") {
            self.inherited.to_owned()
        } else if name.is("outcome") {
            "the outcome".to_owned()
        } else if self.is_value(name) {
            term(name)
        } else if name.is("face") {
            "its face".to_owned()
        } else if self.compiler.kinds.die(&name.key).is_some() {
            format!("one {} die", spaced(name))
        } else if self.is_called(name) && !self.is_option(name) {
            self.call(name, &[], None)
        } else {
            spaced(name)
        }
    }

    /// Whether it is a step, a choice or an outcome.
    fn is_option(&self, name: &Name) -> bool {
        let mut types = self.plan.values.iter().map(|value| &value.ty);
        types.any(|ty| ty.name().is_some() && ty.position(&name.key).is_some())
            || self
                .outcomes()
                .is_some_and(|ty| ty.position(&name.key).is_some())
    }

    fn field(&self, of: &Expression, name: &Name) -> String {
        let is_list = of
            .as_name()
            .is_some_and(|of| !self.is_value(of) && self.compiler.kinds.named(&of.key).is_some());
        if is_list {
            return spaced(name);
        }
        format!("the {} of {}", term(name), self.atom(of))
    }

    fn score(&self, whose: Whose, name: &Name, otherwise: Option<&Expression>) -> String {
        let owner = match whose {
            Whose::Me => "your",
            Whose::Rival => "your rival’s",
        };
        let catalog = &self.compiler.catalog;
        let is_attribute = catalog.find(Space::Attribute, &name.key).is_some();
        let score = if name.is("rank") {
            format!("{owner} rank in the skill")
        } else if name.is("attribute") {
            format!("{owner} score in the skill’s attribute")
        } else if is_attribute {
            format!("{owner} {}", spaced(name))
        } else {
            format!("{owner} rank in {}", spaced(name))
        };

        // A skill that a sheet does not list has rank 0, and does not fall back.
        let lack = if is_attribute || name.is("attribute") {
            "if there is no such score"
        } else {
            "if no character sheet is used"
        };
        match otherwise {
            Some(otherwise) => format!("{score} (or {} {lack})", self.noun(otherwise)),
            None => score,
        }
    }

    fn yes_or_no(&self, condition: &Expression) -> Phrase {
        let condition = self.condition(condition);
        Binding::Cases.of(format!("yes if {condition}; otherwise no"))
    }

    /// `None` for an operator that makes a condition.
    pub(super) fn arithmetic(
        &self,
        operator: Operator,
        left: &Expression,
        right: &Expression,
    ) -> Option<Phrase> {
        let (sign, binding, right_needs) = match operator {
            Operator::Add => ("+", Binding::Sum, Binding::Sum),
            Operator::Subtract => ("−", Binding::Sum, Binding::Product),
            Operator::Multiply => ("×", Binding::Product, Binding::Atom),
            Operator::Divide => ("÷", Binding::Product, Binding::Atom),
            Operator::Power => {
                let (left, right) = (self.atom(left), self.atom(right));
                return Some(Binding::Words.of(format!("{left} to the power of {right}")));
            }
            Operator::Remainder => return Some(self.remainder(left, right)),
            _ => return None,
        };

        let left = self.amount(left).within(binding);
        let right = self.amount(right).within(right_needs);
        Some(binding.of(format!("{left} {sign} {right}")))
    }

    pub(super) fn remainder(&self, left: &Expression, right: &Expression) -> Phrase {
        let (left, right) = (self.atom(left), self.atom(right));
        Binding::Words.of(format!("the remainder of {left} ÷ {right}"))
    }

    /// `1 step toward Legendary`. `along` is the list that is moved along.
    pub(super) fn movement(&self, along: Option<&Type>, steps: &Expression) -> String {
        let names = || along.into_iter().flat_map(Type::possible);
        let first = names().next().map_or("the first".to_owned(), spaced);
        let last = names().last().map_or("the last".to_owned(), spaced);

        let (size, toward) = match self.without_minus(steps) {
            Some(size) => (size, first),
            None => (self.amount(steps), last),
        };
        match steps.as_number().map(|steps| steps.to_f64().abs()) {
            Some(1.0) => format!("1 step toward {toward}"),
            Some(_) => format!("{} steps toward {toward}", size.text),
            None => format!("toward {toward} by {} steps", size.within(Binding::Atom)),
        }
    }

    /// The size of an amount that is written as a negative one.
    pub(super) fn without_minus(&self, amount: &Expression) -> Option<Phrase> {
        if let Some(number) = amount.as_number() {
            let size = number.negated().filter(|&size| size > Number::ZERO)?;
            return Some(Binding::Atom.of(figure(size)));
        }
        match &amount.bare().form {
            Form::Negate(size) => Some(self.amount(size)),
            Form::Binary(Operator::Multiply, left, right) => {
                let left = self.without_minus(left)?.within(Binding::Product);
                Some(Binding::Product.of(format!("{left} × {}", self.atom(right))))
            }
            _ => None,
        }
    }
}

fn direction(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::Down => "down",
        Rounding::Up => "up",
        Rounding::TowardZero => "toward zero",
        Rounding::Nearest => "to the nearest whole number",
    }
}
