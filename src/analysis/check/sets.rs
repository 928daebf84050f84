//! Goes through the sets that a command names, and those of their bases that are not shipped.

use std::path::PathBuf;
use std::sync::Arc;

use super::check;
use crate::base::diagnostic::{Diagnostic, tidy};
use crate::compile::{Compiler, Set, Stack};
use crate::project::additions::fitting_stack;
use crate::project::load::Loader;
use crate::project::people::People;

/// Checks each set against its own stack, and the `stacked` ones together too. It hands those
/// without mistakes to `visit`, which may find more.
pub fn check_sets(
    loader: &mut Loader,
    each: &[PathBuf],
    stacked: &[PathBuf],
    warns: bool,
    mut visit: impl FnMut(&People, usize) -> Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let mut mistakes = Vec::new();
    let named = load_all(loader, each, &mut mistakes);
    let stacked = load_all(loader, stacked, &mut mistakes);

    let mut sets: Vec<Arc<Set>> = Vec::new();
    for set in named.iter().chain(&stacked).flat_map(with_own_bases) {
        if !is_among(&set, &sets) {
            sets.push(set);
        }
    }

    for set in &sets {
        // A house rule that names no base is read on top of whatever it is stacked with.
        let is_loose = set.bases.is_empty() && is_among(set, &stacked) && set.edits_others();
        let stack = fitting_stack(if is_loose {
            &stacked
        } else {
            std::slice::from_ref(set)
        });
        let compiler = Compiler::new(&stack);
        let people = People::new(&compiler);
        let position = stack.position(set).unwrap_or(0);

        let found = check(&people, position, warns);
        let is_misread = loader
            .mistakes
            .iter()
            .any(|mistake| stack.is_concerned_by(mistake));
        if !is_misread && !found.iter().any(Diagnostic::is_error) {
            mistakes.extend(visit(&people, position));
        }
        mistakes.extend(found);
    }

    if stacked.len() > 1 {
        mistakes.extend(conflicts(&stacked));
    }
    mistakes.append(&mut loader.mistakes);
    tidy(&mut mistakes);
    mistakes
}

fn load_all(
    loader: &mut Loader,
    paths: &[PathBuf],
    mistakes: &mut Vec<Diagnostic>,
) -> Vec<Arc<Set>> {
    let mut sets = Vec::new();
    for path in paths {
        match loader.load(path) {
            Ok(loaded) => sets.extend(loaded),
            Err(mistake) => mistakes.push(mistake),
        }
    }
    sets
}

fn is_among(set: &Arc<Set>, sets: &[Arc<Set>]) -> bool {
    sets.iter().any(|other| Arc::ptr_eq(other, set))
}

/// The mistakes of sets taken together, each of which may be sound on its own.
fn conflicts(sets: &[Arc<Set>]) -> Vec<Diagnostic> {
    let stack = fitting_stack(sets);
    let compiler = Compiler::new(&stack);
    compiler.check_rules();
    People::new(&compiler).check();
    compiler.take_mistakes()
}

/// A set, and those of the sets it extends that are not shipped. Each is checked and tested against
/// its own stack, since a house rule is free to change what its base's examples show.
fn with_own_bases(set: &Arc<Set>) -> Vec<Arc<Set>> {
    let mut sets = Stack::new(std::slice::from_ref(set)).sets;
    sets.retain(|other| !other.is_shipped || Arc::ptr_eq(other, set));
    sets
}
