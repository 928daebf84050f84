//! Looks up what an example names: its rule, characters, careers and given values.

use super::{CareerMove, Example, Expectation};
use crate::base::diagnostic::{Blame, Code, Diagnostic};
use crate::base::name::Name;
use crate::compile::{Checked, Compiled, Compiler, Failed, Probe, RuleRef, Space};
use crate::play::{Players, Setup, read_value};
use crate::project::people::{Advance, Character, People};
use crate::query::roll::check_answers;
use crate::syntax::tree::{Claim, Literal, LiteralValue};

/// An example's rule and characters.
pub(super) struct Resolved {
    /// It has a probe for each claim that is not about a refusal, in order.
    pub compiled: Compiled,
    me: Option<Character>,
    rival: Option<Character>,
}

impl Example<'_> {
    /// Reports the mistakes that show without running it.
    pub fn check(&self, people: &People) {
        if self.expectations.is_empty() && !self.has_broken_line() {
            people
                .compiler
                .catalog
                .mistakes
                .report(self.expects_nothing());
        }

        if let Some(career_move) = self.advance {
            let _ = self.advance_of(career_move, people);
        } else if let Ok(resolved) = self.resolve(people) {
            let _ = self.setup(&resolved, people.compiler);
        }
    }

    fn has_broken_line(&self) -> bool {
        self.line.inner().any(|line| line.statement.is_broken())
    }

    pub(super) fn resolve(&self, people: &People) -> Checked<Resolved> {
        let compiler = people.compiler;
        let probes: Vec<Probe> = self.expectations.iter().filter_map(probe).collect();

        // All are looked up before any fails, so that each reports its own mistake.
        let compiled = self
            .rule(compiler)
            .and_then(|rule| compiler.compile(&rule, &probes));
        let me = character(people, self.me);
        let rival = character(people, self.rival);
        Ok(Resolved {
            compiled: compiled?,
            me: me?,
            rival: rival?,
        })
    }

    pub(super) fn rule(&self, compiler: &Compiler) -> Checked<RuleRef> {
        match (self.named_rule, self.home) {
            (Some(name), _) => compiler.need_rule(name),
            (None, Some(home)) => Ok(home.into()),
            (None, None) if self.has_broken_line() => Err(Failed),
            (None, None) => Err(compiler.catalog.mistakes.report(self.names_no_rule())),
        }
    }

    /// Who rolls, and the values of the `given` lines.
    pub(super) fn setup<'r>(
        &'r self,
        resolved: &'r Resolved,
        compiler: &'r Compiler,
    ) -> Checked<Setup<'r>> {
        let compiled = &resolved.compiled;
        let mistakes = &compiler.catalog.mistakes;
        let met_before = mistakes.met();

        let mut setup = Setup::new(&compiler.allowance);
        setup.answers = &self.answers;
        setup.players = Players {
            me: resolved.me.as_ref().map(|me| &me.sheet),
            rival: resolved.rival.as_ref().map(|rival| &rival.sheet),
        };

        for (name, literal) in &self.given {
            if compiled.failed.contains(&name.key) {
                continue;
            }
            let Err(mistake) = give(&mut setup, compiler, compiled, name, literal) else {
                continue;
            };
            if may_mean_a_hole(compiler, compiled, name) {
                mistakes.follow_on();
            } else {
                mistakes.report(mistake.blaming(Blame::Rules));
            }
        }

        if compiled.is_whole
            && let Err(mistake) = check_answers(&compiled.plan, &self.answers)
        {
            mistakes.report(mistake.blaming(Blame::Rules));
        }

        if mistakes.met() == met_before && compiled.is_whole {
            Ok(setup)
        } else {
            Err(Failed)
        }
    }

    /// Works out the example's `advance` line.
    pub(super) fn advance_of(&self, career_move: CareerMove, people: &People) -> Checked<Advance> {
        let catalog = &people.compiler.catalog;
        let career = |name: &Name| catalog.need(Space::Career, name);

        // All are looked up before any fails, so that each reports its own mistake.
        let from = career_move.from.map(career).transpose();
        let to = career(career_move.to);
        let me = character(people, self.me);
        character(people, self.rival)?;
        let to = to?;

        let advance = match (me?, from?) {
            (Some(me), _) => people.advance(&me, false, to),
            (None, Some(from)) => people.advance(&people.graduate(from), true, to),
            (None, None) => Err(nobody_advances()),
        };
        advance.map_err(|mistake| {
            let mistake = mistake.first_at(self.line.span(), "in this example");
            catalog.mistakes.report(mistake)
        })
    }

    fn expects_nothing(&self) -> Diagnostic {
        let message = "This example expects nothing, so it tests nothing.";
        Diagnostic::error(Code::Empty, message)
            .at(self.line.span(), "no `expect` line")
            .help("Add a line such as `expect Success, margin = 3`.")
    }

    fn names_no_rule(&self) -> Diagnostic {
        let title = self.title;
        let message = "This example does not say which rule it is about.";
        let help =
            format!("Move it inside its rule, or name that: `example \"{title}\" for Climb {{`.");
        Diagnostic::error(Code::Misplaced, message)
            .at(self.line.span(), "outside any rule")
            .help(help)
    }
}

/// What the plan must work out to judge a claim. A refusal shows in how the roll ends.
fn probe<'a>(expectation: &Expectation<'a>) -> Option<Probe<'a>> {
    match expectation.claim {
        _ if expectation.is_about_refusal() => None,
        Claim::Average { of, .. } => Some(Probe::Value(of)),
        _ => Some(Probe::Claim(expectation.subject())),
    }
}

fn character(people: &People, name: Option<&Name>) -> Checked<Option<Character>> {
    let Some(name) = name else {
        return Ok(None);
    };
    let id = people.compiler.catalog.need(Space::Character, name)?;
    Ok(Some(people.character(id)))
}

fn give(
    setup: &mut Setup,
    compiler: &Compiler,
    compiled: &Compiled,
    name: &Name,
    literal: &Literal,
) -> Result<(), Diagnostic> {
    let plan = &compiled.plan;
    let id = setup.find(plan, name)?;
    let value = plan.value(id);
    let reading = read_value(value, literal)?;

    compiler.catalog.link(name, &value.name);
    if let LiteralValue::Name(option) = &literal.value {
        compiler.catalog.link_option(option, &value.ty);
    }
    setup.give(plan, id, reading);
    Ok(())
}

/// Whether a row or input that has a mistake of its own may be the one that `given` means.
fn may_mean_a_hole(compiler: &Compiler, compiled: &Compiled, given: &Name) -> bool {
    let plan = &compiled.plan;
    let value = plan.find(given.key.as_str()).map(|id| plan.value(id));
    compiled.has_holes || value.is_some_and(|value| compiler.kinds.has_holes(&value.ty))
}

fn nobody_advances() -> Diagnostic {
    Diagnostic::error(Code::MissingInput, "This does not say who advances.")
        .help("Write `advance from A to B`, or add a line `as` with a character.")
}
