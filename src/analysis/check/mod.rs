//! Everything that `check` asks of one set, from nothing or after an edit.

mod history;
mod prose;
mod sections;
mod sets;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

pub use history::History;
use history::{Recorder, Trial};
pub use sets::check_sets;

use super::examples::examples_in;
use super::warnings::{Linter, Reach, is_allowed, reach};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::name::Key;
use crate::compile::{Compiler, Id, Space};
use crate::project::people::People;
use crate::rulebook::proof::Wording;
use crate::syntax::tree::Statement;

/// Every mistake in a set that shows without running its examples and, if it has none and `warns`
/// is set, every warning.
pub fn check(people: &People, set: usize, warns: bool) -> Vec<Diagnostic> {
    Checker::new(people, set, warns, None).run()
}

/// The same as [`check`] with warnings. It passes over each rule that `history` says was sound,
/// if nothing that the rule depends on has changed since.
pub fn check_again(people: &People, set: usize, history: &mut History) -> Vec<Diagnostic> {
    let recorder = Recorder::new(&people.compiler.catalog, set, history);
    Checker::new(people, set, true, Some(recorder)).run()
}

struct Checker<'c, 'a> {
    people: &'c People<'c, 'a>,
    compiler: &'c Compiler<'a>,
    set: usize,
    linter: Option<Linter<'c, 'a>>,
    recorder: Option<Recorder<'c, 'a>>,
}

impl<'c, 'a> Checker<'c, 'a> {
    fn new(
        people: &'c People<'c, 'a>,
        set: usize,
        warns: bool,
        recorder: Option<Recorder<'c, 'a>>,
    ) -> Self {
        let compiler = people.compiler;
        Self {
            people,
            compiler,
            set,
            linter: warns.then(|| Linter::new(compiler, set)),
            recorder,
        }
    }

    fn run(mut self) -> Vec<Diagnostic> {
        let (people, compiler) = (self.people, self.compiler);

        let mut checked = FxHashSet::default();
        for (id, _) in compiler.catalog.all(Space::Rule) {
            if !self.recall(id) {
                self.check_rule(id);
                checked.insert(id);
            }
        }

        people.check();
        Wording::check(compiler);
        for example in examples_in(compiler, self.set, |id| checked.contains(&id)) {
            match (&mut self.recorder, example.home) {
                (Some(recorder), Some(home)) => recorder.watch(home, || example.check(people)),
                _ => example.check(people),
            }
        }

        // A design is not worth judging while a part of it is missing.
        let mistakes = compiler.take_mistakes();
        let mut statements = compiler
            .catalog
            .stack
            .sets
            .iter()
            .flat_map(|set| set.statements());
        match self.linter.take() {
            Some(linter) if mistakes.is_empty() && !statements.any(Statement::is_broken) => {
                let mut warnings = self.warnings(linter);
                let clash = compiler.catalog.stack.clash.clone();
                let others = prose::warnings(compiler, self.set).into_iter().chain(clash);
                warnings.extend(others.filter(|warning| !is_allowed(warning)));
                warnings
            }
            _ => mistakes,
        }
    }

    fn warnings(&mut self, linter: Linter) -> Vec<Diagnostic> {
        let allowance = &self.compiler.allowance;
        let most_work = allowance.spent() + limits::WARNING_WORK;
        linter.finish(|id, given| {
            if allowance.spent() > most_work {
                return None;
            }
            self.reach(id, given)
        })
    }

    fn reach(&mut self, id: Id, given: &[Key]) -> Option<Reach> {
        let allowance = &self.compiler.allowance;
        if let Some(recorder) = &self.recorder
            && let Some((reach, work)) = recorder.recall_reach(id, given)
        {
            allowance.spend(work);
            return Some(reach);
        }

        let spent = allowance.spent();
        let reach = reach(self.compiler, id, given)?;
        if let Some(recorder) = &mut self.recorder {
            recorder.keep_reach(id, given, &reach, allowance.spent() - spent);
        }
        Some(reach)
    }

    /// Tells the linter what a rule showed last time, if that still stands.
    fn recall(&mut self, id: Id) -> bool {
        let (Some(linter), Some(recorder)) = (&mut self.linter, &self.recorder) else {
            return false;
        };
        let Some((usage, trial)) = recorder.recall(id) else {
            return false;
        };

        let is_tried = linter.should_try(&usage);
        if is_tried {
            let Some(trial) = trial else {
                return false;
            };
            // Otherwise more rules would be tried than in a check from nothing.
            self.compiler.allowance.spend(trial.work);
        }
        linter.note(usage, is_tried);
        true
    }

    fn check_rule(&mut self, id: Id) {
        let compiler = self.compiler;
        let mut compiled = None;
        let mut compile = || compiled = compiler.check_rule(id).ok();
        match &mut self.recorder {
            Some(recorder) => {
                recorder.start(id);
                recorder.watch(id, compile);
            }
            None => compile(),
        }
        let (Some(linter), Some(compiled)) = (&mut self.linter, compiled) else {
            return;
        };

        let has_sound_sums = linter.check_natural_sums(&compiled);
        linter.note_readings(&compiled.warnings);
        let usage = linter.usage(id, &compiled);
        let is_tried = linter.should_try(&usage);
        let spent = compiler.allowance.spent();
        let is_quiet = !is_tried || linter.try_rolls(id, &compiled.plan);

        if let Some(recorder) = &mut self.recorder
            && compiled.is_whole
            && has_sound_sums
            && compiled.warnings.is_empty()
            && is_quiet
        {
            let trial = is_tried.then(|| Trial {
                work: compiler.allowance.spent() - spent,
            });
            recorder.keep(id, &usage, trial);
        }
        linter.note(usage, is_tried);
    }
}
