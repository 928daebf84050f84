//! What every part of a book needs while it is made, and the warnings of what was left out.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use super::odds::Printed;
use super::prose::Pictures;
use super::{Contents, Edition};
use crate::analysis::examples::{Example, Played, examples_of};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;
use crate::base::name::Text;
use crate::base::source::Span;
use crate::compile::{Compiler, Declaration, Id, Line, Space};
use crate::plan::{Origin, Plan};
use crate::project::people::People;
use crate::query::describe::{self, Description};

pub struct Press<'p, 'c, 'a> {
    pub people: &'p People<'c, 'a>,
    pub edition: Edition,
    pub pictures: &'p dyn Pictures,
    /// How many more bytes of pictures the book can take.
    pub picture_room: Cell<u64>,
    /// How many headings have been given an address.
    pub headings: Cell<usize>,
    pub odds_shown: RefCell<Vec<Printed>>,
    examples: BTreeMap<Id, Vec<Example<'a>>>,
    warnings: RefCell<Vec<Diagnostic>>,
}

/// The declaration that an entry is about.
pub struct Subject<'c, 'a> {
    pub id: Id,
    pub declaration: &'c Declaration<'a>,
    /// Only a rule has one.
    pub plan: Option<Arc<Plan>>,
    pub description: Description,
}

impl<'p, 'c, 'a> Press<'p, 'c, 'a> {
    pub fn new(people: &'p People<'c, 'a>, contents: &Contents<'p>) -> Self {
        Self {
            people,
            edition: contents.edition,
            pictures: contents.pictures,
            picture_room: Cell::new(limits::PICTURE_BYTES),
            headings: Cell::new(0),
            odds_shown: RefCell::default(),
            examples: examples_by_subject(people.compiler),
            warnings: RefCell::default(),
        }
    }

    /// `None` for a rule with a mistake in it, which loading has refused already.
    pub fn subject(&self, id: Id) -> Option<Subject<'c, 'a>> {
        let compiler = self.people.compiler;
        let declaration = compiler.catalog.get(id);
        if compiler.catalog.find(Space::Rule, &declaration.name.key) != Some(id) {
            return Some(Subject {
                id,
                declaration,
                plan: None,
                description: describe::other(self.people, id),
            });
        }

        let compiled = compiler.compile(&id.into(), &[]).ok()?;
        Some(Subject {
            id,
            declaration,
            description: describe::rule(compiler, &id.into(), &compiled.plan),
            plan: Some(compiled.plan),
        })
    }

    /// The examples about a rule or a career that hold, each with its title.
    pub fn examples(&self, id: Id) -> Vec<(&Text, Played<'a>)> {
        let mut held = Vec::new();
        for example in self.examples.get(&id).into_iter().flatten() {
            if let Some(played) = example.played(self.people) {
                held.push((&example.title.text, played));
            } else if !self.is_under_house_rules(example.line) {
                let title = example.title;
                let message = format!("“{title}” is not in the book, since it does not hold.");
                self.left_out(message, &title.span, "`test` says why it does not.");
            }
        }
        held
    }

    /// A house rule may well break the examples of the game that it changes.
    fn is_under_house_rules(&self, line: Line) -> bool {
        let stack = self.people.compiler.catalog.stack;
        (0..stack.sets.len()).any(|set| set != line.layer.set && stack.extends(set, line.layer.set))
    }

    pub fn is_shipped(&self, line: Line) -> bool {
        let sets = &self.people.compiler.catalog.stack.sets;
        sets.get(line.layer.set).is_some_and(|set| set.is_shipped)
    }

    pub fn left_out(&self, message: String, place: &Span, help: &str) {
        let warning = Diagnostic::warning(Code::NotPrinted, message);
        self.warn(warning.at(place, "here").help(help));
    }

    pub fn warn(&self, warning: Diagnostic) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.len() < limits::MISTAKES {
            warnings.push(warning);
        }
    }

    pub fn into_warnings(self) -> Vec<Diagnostic> {
        self.warnings.into_inner()
    }
}

impl<'a> Subject<'_, 'a> {
    /// The house rule that the whole of it comes from.
    pub fn layer(&self) -> Option<&Text> {
        self.description.listed.origin.layer.as_ref()
    }

    /// The house rule or talent that set a line, unless the whole entry comes from it.
    pub fn mark(&self, origin: &Origin) -> Option<Text> {
        let layer = origin.layer.as_ref();
        layer.filter(|&layer| Some(layer) != self.layer()).cloned()
    }

    /// The lines written in it or in a house rule's change to it, without those of talents.
    pub fn own_lines(&self) -> Vec<Line<'a>> {
        let lines = self.declaration.lines();
        lines.filter(|line| line.layer.talent.is_none()).collect()
    }
}

fn examples_by_subject<'a>(compiler: &Compiler<'a>) -> BTreeMap<Id, Vec<Example<'a>>> {
    let mut examples: BTreeMap<Id, Vec<Example>> = BTreeMap::new();
    for set in 0..compiler.catalog.stack.sets.len() {
        for example in examples_of(compiler, set) {
            if let Some(id) = example.career_id(compiler).or(example.rule_id(compiler)) {
                examples.entry(id).or_default().push(example);
            }
        }
    }
    examples
}
