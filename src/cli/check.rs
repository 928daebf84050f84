use std::sync::Arc;

use clap::Args;

use super::{Done, Mistakes, Output};
use crate::compile::{Compiler, Set, Space, Stack};
use crate::diagnostic::{Diagnostic, counted, tally, tidy};
use crate::load::Loader;
use crate::people::People;
use crate::rules::{check, with_own_bases};

#[derive(Args)]
pub struct Check {
    /// Each is taken on its own
    #[arg(value_name = "SET")]
    each: Vec<String>,
    /// Sets to take together, as one stack
    #[arg(short = 'r', long = "rules", value_name = "SET")]
    stacked: Vec<String>,
}

impl Check {
    /// Checks each set against its own stack, and hands those without mistakes to `visit`.
    pub fn each_set(&self, mut visit: impl FnMut(&People, usize, &mut Vec<Diagnostic>)) -> Vec<Diagnostic> {
        let here = [".".to_owned()];
        let each = if self.each.is_empty() && self.stacked.is_empty() { &here[..] } else { &self.each };
        let (mut loader, mut mistakes) = (Loader::default(), Vec::new());
        let mut load = |wanted: &[String]| {
            wanted
                .iter()
                .flat_map(|wanted| loader.load(wanted).map_err(|mistake| mistakes.push(mistake)))
                .flatten()
                .collect::<Vec<_>>()
        };
        let (named, stacked) = (load(each), load(&self.stacked));
        let mut sets: Vec<Arc<Set>> = Vec::new();
        for set in named.iter().chain(&stacked).flat_map(with_own_bases) {
            sets.extend(Some(set).filter(|set| !sets.iter().any(|other| Arc::ptr_eq(other, set))));
        }
        for set in &sets {
            // A house rule that names no base is read on top of whatever it is stacked with.
            let is_loose =
                set.bases.is_empty() && set.edits_others() && stacked.iter().any(|other| Arc::ptr_eq(other, set));
            let stack = Stack::new(if is_loose { &stacked } else { std::slice::from_ref(set) });
            let compiler = Compiler::new(&stack);
            let (people, at) = (People::new(&compiler), stack.position(set).unwrap_or(0));
            let found = check(&people, at);
            let is_its = |mistake: &Diagnostic| {
                mistake.span().is_none_or(|span| {
                    stack.sets.iter().flat_map(|set| &set.files).any(|file| file.source.name() == span.source().name())
                })
            };
            if found.is_empty() && !loader.mistakes.iter().any(is_its) {
                visit(&people, at, &mut mistakes);
            }
            mistakes.extend(found);
        }
        if stacked.len() > 1 {
            let stack = Stack::new(&stacked);
            let compiler = Compiler::new(&stack);
            compiler.check_rules();
            People::new(&compiler).check();
            mistakes.extend(compiler.take_mistakes());
        }
        mistakes.append(&mut loader.mistakes);
        tidy(&mut mistakes);
        mistakes
    }

    pub fn run(self, output: Output) -> Done {
        let mut clean = String::new();
        let mistakes = self.each_set(|people, set, _| {
            let catalog = &people.compiler.catalog;
            clean += &format!(
                "{}: {}, no mistakes.\n",
                catalog.stack.sets[set].title,
                counted(catalog.all(Space::Rule).count(), "rule", "rules")
            );
        });
        output.verdict(&Mistakes { diagnostics: &mistakes }, &mistakes, || {
            tally(&mistakes).map_or(clean, |found| found + "\n")
        })
    }
}
