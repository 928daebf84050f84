//! Tells the lines of a rule in plain sentences. The words come from the syntax tree, and the plan
//! says what kind each value is and when it is worked out.

mod amount;
mod condition;
mod decision;
mod example;
mod function;
mod input;
mod line;
mod outcome;
mod pool;
mod rows;
mod rule;

pub use example::story;
pub use rows::{faces, range};

use crate::base::name::{Name, Text};
use crate::compile::{Compiler, Line, Merged};
use crate::plan::{Plan, Type, Value};
use crate::syntax::tree::Expression;

#[derive(Clone, Copy)]
pub struct Teller<'t, 'a> {
    compiler: &'t Compiler<'a>,
    merged: &'t Merged<'a>,
    plan: &'t Plan,
    /// The words for `inherited` in the line being told.
    inherited: &'t str,
    /// The house rule or talent that the whole entry comes from, which no line is marked with.
    layer: Option<&'t Text>,
}

/// Some words, and how well they hold together beside others.
struct Phrase {
    text: String,
    binding: Binding,
}

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    /// `1 if a; otherwise 2`
    Cases,
    /// `3d6, keeping the highest`
    Clause,
    /// `the higher of a and b`
    Words,
    Sum,
    Product,
    Atom,
}

impl Binding {
    fn of(self, text: String) -> Phrase {
        Phrase {
            text,
            binding: self,
        }
    }
}

impl Phrase {
    /// In brackets, if it is looser than its place needs.
    fn within(self, needed: Binding) -> String {
        if self.binding < needed {
            format!("({})", self.text)
        } else {
            self.text
        }
    }
}

impl<'t, 'a> Teller<'t, 'a> {
    pub fn new(
        compiler: &'t Compiler<'a>,
        merged: &'t Merged<'a>,
        plan: &'t Plan,
        layer: Option<&'t Text>,
    ) -> Self {
        Self {
            compiler,
            merged,
            plan,
            inherited: "",
            layer,
        }
    }

    fn value(&self, name: &Name) -> Option<&'t Value> {
        self.plan.values.iter().find(|value| value.name == *name)
    }

    fn is_value(&self, name: &Name) -> bool {
        name.is("inherited")
            || self.merged.find(name.key.as_str()).is_some()
            || self.value(name).is_some()
    }

    fn type_of(&self, expression: &Expression) -> Option<&'t Type> {
        Some(&self.value(expression.as_name()?)?.ty)
    }

    fn mark(&self, line: Line<'a>) -> Option<Text> {
        let layer = self.compiler.catalog.origin(line, []).layer;
        layer.filter(|layer| Some(layer) != self.layer)
    }
}
