//! The `example` blocks of a rule set: finding them, and reading their lines.

mod finding;
mod judge;
mod resolve;
mod tail;
mod tell;

use serde::Serialize;

pub use tell::{Played, PlayedRoll};

use crate::base::diagnostic::Diagnostic;
use crate::base::name::{Name, Text};
use crate::base::source::Span;
use crate::compile::{Compiler, Id, Line, Space};
use crate::syntax::tree::{Claim, Expression, Face, Kind, Literal};

/// An example as it is written. Its names are looked up when it is checked or judged.
pub struct Example<'a> {
    pub title: &'a Name,
    pub line: Line<'a>,
    /// The rule whose block it is in.
    pub home: Option<Id>,
    named_rule: Option<&'a Name>,
    given: Vec<&'a (Name, Literal)>,
    dice: Option<Vec<Face>>,
    answers: Vec<(Name, Span)>,
    /// The characters of its `as` and `against` lines.
    me: Option<&'a Name>,
    rival: Option<&'a Name>,
    advance: Option<CareerMove<'a>>,
    expectations: Vec<Expectation<'a>>,
}

/// An `advance from A to B` line.
#[derive(Clone, Copy)]
struct CareerMove<'a> {
    from: Option<&'a Name>,
    to: &'a Name,
}

/// One claim of an `expect` or `misprint` line.
#[derive(Clone, Copy)]
struct Expectation<'a> {
    claim: &'a Claim,
    /// Whether the rules are expected to disagree with it.
    is_misprint: bool,
}

/// A number that the book prints, and the rules do not give.
#[derive(Serialize)]
pub struct Misprint {
    pub example: Text,
    pub printed: String,
    pub actual: String,
    #[serde(flatten)]
    pub span: Span,
}

/// What came of running an example. It holds if there are no failures.
#[derive(Default)]
pub struct Verdict {
    pub failures: Vec<Diagnostic>,
    pub misprints: Vec<Misprint>,
}

/// The examples that one set of the stack has written, in their written order.
pub fn examples_of<'a>(compiler: &Compiler<'a>, set: usize) -> Vec<Example<'a>> {
    let mut examples = examples_in(compiler, set, |_| true);
    // One that names its rule is the same example in each rule that a `change` lists.
    examples.dedup_by(|a, b| a.line.span() == b.line.span() && a.named_rule.is_some());
    examples
}

/// A set's examples outside any rule, and those inside each rule that is wanted, in written order.
pub fn examples_in<'a>(
    compiler: &Compiler<'a>,
    set: usize,
    is_wanted: impl Fn(Id) -> bool,
) -> Vec<Example<'a>> {
    let catalog = &compiler.catalog;
    let mut examples = Vec::new();
    for (id, rule) in catalog.all(Space::Rule) {
        if is_wanted(id) {
            examples.extend(rule.lines().filter_map(|line| Example::new(Some(id), line)));
        }
    }

    let of_every_skill = catalog
        .every_skill
        .iter()
        .flat_map(|(change, _)| change.inner());
    let outside = catalog.lines_of(set).chain(of_every_skill);
    examples.extend(outside.filter_map(|line| Example::new(None, line)));

    examples.retain(|example| example.line.layer.set == set);
    examples.sort_by(|a, b| a.line.span().position().cmp(&b.line.span().position()));
    examples
}

impl<'a> Example<'a> {
    /// `None` if the line is not an example.
    fn new(home: Option<Id>, line: Line<'a>) -> Option<Self> {
        let Kind::Example { title, rule } = &line.statement.kind else {
            return None;
        };
        let mut example = Self {
            title,
            line,
            home,
            named_rule: rule.as_ref(),
            given: Vec::new(),
            dice: None,
            answers: Vec::new(),
            me: None,
            rival: None,
            advance: None,
            expectations: Vec::new(),
        };

        for inner in &line.statement.block {
            match &inner.kind {
                Kind::Given(given) => example.given.extend(given),
                Kind::Dice(faces) => {
                    let dice = example.dice.get_or_insert_default();
                    dice.extend_from_slice(faces);
                }
                Kind::Expect(claims) | Kind::Misprint(claims) => {
                    let is_misprint = matches!(inner.kind, Kind::Misprint(_));
                    for claim in claims {
                        example
                            .expectations
                            .push(Expectation { claim, is_misprint });
                    }
                }
                Kind::Answer(name, answer) => example.answers.push((name.clone(), answer.clone())),
                Kind::As(name) => example.me = Some(name),
                Kind::Against(name) => example.rival = Some(name),
                Kind::Advance { from, to } => {
                    example.advance = Some(CareerMove {
                        from: from.as_ref(),
                        to,
                    });
                }
                _ => {}
            }
        }
        Some(example)
    }

    /// The rule that it is about, if it is about one that is there.
    pub fn rule_id(&self, compiler: &Compiler) -> Option<Id> {
        match self.named_rule {
            Some(name) => compiler.rule(name).map(|rule| rule.id),
            None => self.home,
        }
    }
}

impl<'a> Expectation<'a> {
    fn span(&self) -> &'a Span {
        match self.claim {
            Claim::Holds(claim) => &claim.span,
            Claim::Chance { span, .. } | Claim::Average { span, .. } => span,
        }
    }

    /// What is said to hold, or to have a chance or an average.
    fn subject(&self) -> &'a Expression {
        match self.claim {
            Claim::Holds(subject) => subject,
            Claim::Chance { of, .. } | Claim::Average { of, .. } => of,
        }
    }

    fn is_about_refusal(&self) -> bool {
        self.subject()
            .as_name()
            .is_some_and(|name| name.is("refused"))
    }
}
