//! Everything that `check` asks of one set.

use crate::diagnostic::Diagnostic;
use crate::examples::examples_of;
use crate::lint::Linter;
use crate::people::People;
use crate::proof::Wording;
use crate::syntax::tree::Statement;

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
