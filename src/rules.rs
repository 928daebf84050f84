//! Loaded rules, and what can be asked of them.

use std::sync::Arc;

use crate::chances::{Asked, Chances, Method};
use crate::compile::{Compiler, Set, Stack};
use crate::diagnostic::{Code, Diagnostic, list, tidy};
use crate::examples::examples_of;
use crate::lint::Linter;
use crate::load::Loader;
use crate::people::People;
use crate::proof::Wording;
use crate::request::{Request, typed};
use crate::resolve::{Players, SeededDice};
use crate::roll::{Roll, Run};
use crate::syntax::tree::Statement;

/// A rule set with any house rules stacked on it, free of mistakes.
///
/// ```
/// let rules = rulesmith::Rules::load(&["soterion"]).unwrap();
/// let roll = rules.roll("hide", &["skill=30", "light=no_moon"], 7).unwrap();
/// assert_eq!(roll.outcome(), Some("success"));
///
/// let odds = rules.odds("hide", &["skill=30", "light=no_moon"], None).unwrap();
/// assert_eq!(odds.of_outcome("fumble"), 1.0 / 512.0);
/// ```
pub struct Rules {
    pub(crate) stack: Stack,
}

/// A set, and those of the sets it extends that are not shipped. Each is checked and tested against
/// its own stack, since a house rule is free to change what its base's examples show.
pub fn with_own_bases(set: &Arc<Set>) -> Vec<Arc<Set>> {
    let mut sets = Stack::new(std::slice::from_ref(set)).sets;
    sets.retain(|other| !other.is_shipped || Arc::ptr_eq(other, set));
    sets
}

/// Every mistake in a set that shows without running its examples and, if it has none and `warns`
/// is set, every warning.
pub fn check(people: &People, set: usize, warns: bool) -> Vec<Diagnostic> {
    let compiler = people.compiler;
    let mut linter = warns.then(|| Linter::new(compiler, set));
    compiler.check_rules(|id, compiled| linter.iter_mut().for_each(|linter| linter.rule(id, compiled)));
    people.check();
    Wording::check(compiler);
    examples_of(compiler, set).iter().for_each(|example| example.check(people));
    let mistakes = compiler.take_mistakes();
    let is_read_whole = compiler.catalog.stack.sets.iter().all(|set| !set.statements().any(Statement::is_broken));
    linter.filter(|_| mistakes.is_empty() && is_read_whole).map_or(mistakes, Linter::finish)
}

impl Rules {
    /// Loads and stacks sets. Each is a shipped set's name, a `.rules` file or a folder of them.
    pub fn load(sets: &[impl AsRef<str>]) -> Result<Self, Vec<Diagnostic>> {
        Self::load_with(Loader::default(), sets)
    }

    pub(crate) fn load_with(mut loader: Loader, sets: &[impl AsRef<str>]) -> Result<Self, Vec<Diagnostic>> {
        let mut tops = Vec::new();
        for wanted in sets {
            let stack = Stack::new(&loader.load(wanted.as_ref()).map_err(|mistake| vec![mistake])?);
            if stack.tops().count() > 1 {
                let ways = list(stack.tops().map(|set| format!("`-r {}`", set.location)), "or");
                return Err(vec![
                    Diagnostic::request(Code::Ambiguous, "This folder holds several rule sets.")
                        .help(format!("Say which to use: {ways}.")),
                ]);
            }
            tops.extend(stack.tops().cloned());
        }
        Self::checked(&tops, loader.mistakes)
    }

    /// Reads one set from its text. `name` is what messages call it. It can extend only shipped sets.
    pub fn from_text(name: &str, text: &str) -> Result<Self, Vec<Diagnostic>> {
        let mut loader = Loader::default();
        let set = loader.text(name, text);
        Self::checked(&[set], loader.mistakes)
    }

    fn checked(tops: &[Arc<Set>], mut mistakes: Vec<Diagnostic>) -> Result<Self, Vec<Diagnostic>> {
        let stack = Stack::new(tops);
        // The tests check each shipped set, so a roll need compile only the rule it rolls.
        if stack.tops().count() > 1 || stack.sets.iter().any(|set| !set.is_shipped) {
            let compiler = Compiler::new(&stack);
            compiler.check_rules(|_, _| {});
            mistakes.extend(compiler.take_mistakes());
        }
        tidy(&mut mistakes);
        if mistakes.is_empty() { Ok(Self { stack }) } else { Err(mistakes) }
    }

    fn request(rule: &str, inputs: &[&str]) -> Result<Request, Diagnostic> {
        Request::new(&[&[rule], inputs].concat())
    }

    /// Rolls a rule or a dice expression once. Inputs are written as on the command line: `skill=15`.
    pub fn roll(&self, rule: &str, inputs: &[&str], seed: u64) -> Result<Roll, Diagnostic> {
        let request = Self::request(rule, inputs)?;
        let plan = request.compile(&Compiler::new(&self.stack), None)?.plan;
        let setup = request.setup(&plan, Players::default())?;
        let run = if setup.facts.is_empty() {
            Run::with_dice(&plan, &setup, SeededDice::new(seed))?.0
        } else {
            Run::from_facts(&plan, &setup)?.settled(&plan, &setup)?
        };
        Ok(run.report(&plan, Some(seed)))
    }

    /// The exact chances of a rule's outcomes, and of each value that `of` can take. An input may
    /// be a range or a list, which gives a row for each value: `skill=0..30`.
    pub fn odds(&self, rule: &str, inputs: &[&str], of: Option<&str>) -> Result<Chances, Diagnostic> {
        let request = Self::request(rule, inputs)?;
        let compiled = request.compile(&Compiler::new(&self.stack), of.map(typed).as_ref())?;
        Asked::new(&compiled)?.chances(&request.axes(&compiled.plan)?, Players::default(), &Method::Exact { effort: 1 })
    }
}
