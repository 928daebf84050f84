//! An example that has been played out, for a rulebook to tell.

use std::sync::Arc;

use super::Example;
use crate::base::name::{Name, Text};
use crate::compile::{Compiler, Id, RuleRef, Space};
use crate::plan::{Plan, ValueId};
use crate::project::people::{Advance, People};
use crate::query::roll::Run;
use crate::syntax::tree::Claim;

pub enum Played<'a> {
    Advance { who: Text, advance: Box<Advance> },
    Roll(Box<PlayedRoll<'a>>),
}

pub struct PlayedRoll<'a> {
    pub rule: RuleRef,
    pub plan: Arc<Plan>,
    pub run: Run,
    pub me: Option<Name>,
    pub rival: Option<Name>,
    /// The values of its `given` lines.
    pub given: Vec<ValueId>,
    /// What it expects, without its misprints.
    pub claims: Vec<&'a Claim>,
}

impl<'a> Example<'a> {
    /// The career that it is about, if it is about an advance.
    pub fn career_id(&self, compiler: &Compiler) -> Option<Id> {
        compiler.catalog.find(Space::Career, &self.advance?.to.key)
    }

    /// `None` if it does not hold.
    pub fn played(&self, people: &People) -> Option<Played<'a>> {
        let compiler = people.compiler;
        if !self.judge(people)?.failures.is_empty() {
            return None;
        }
        let declared = |name: Option<&Name>| {
            let id = compiler.catalog.find(Space::Character, &name?.key)?;
            Some(compiler.catalog.get(id).name.clone())
        };

        if let Some(career_move) = self.advance {
            let who = match declared(self.me) {
                Some(name) => name.text,
                None => format!("someone who has been a {}", career_move.from?).into(),
            };
            let advance = Box::new(self.advance_of(career_move, people).ok()?);
            return Some(Played::Advance { who, advance });
        }

        let resolved = self.resolve(people).ok()?;
        let plan = resolved.compiled.plan.clone();
        let setup = self.setup(&resolved, compiler).ok()?;
        let run = match &self.dice {
            Some(faces) => Run::with_faces(&plan, &setup, faces).ok()?,
            None => Run::from_facts(&plan, &setup).ok()?,
        };

        let given = self
            .given
            .iter()
            .filter_map(|(name, _)| plan.find(name.key.as_str()));
        let expected = self
            .expectations
            .iter()
            .filter(|expected| !expected.is_misprint);
        Some(Played::Roll(Box::new(PlayedRoll {
            rule: self.rule(compiler).ok()?,
            me: declared(self.me),
            rival: declared(self.rival),
            given: given.collect(),
            claims: expected.map(|expected| expected.claim).collect(),
            plan,
            run,
        })))
    }
}

impl PlayedRoll<'_> {
    /// The lines that `roll` would print, and those that it ends on.
    pub fn working(mut self) -> (Vec<String>, Vec<String>) {
        // A book's reader has no files, so a house rule is marked by its name alone.
        for line in &mut self.run.tracer.lines {
            let origin = line.origin.take();
            if let Some(layer) = origin.and_then(|origin| origin.layer) {
                line.text.push_str(&format!(" [{layer}]"));
            }
        }
        let working = self.run.tracer.as_text();

        let roll = self.run.report(&self.plan, None);
        let odds = self.claims.into_iter().filter_map(odds_in_words);
        (working, roll.ending().into_iter().chain(odds).collect())
    }
}

fn odds_in_words(claim: &Claim) -> Option<String> {
    match claim {
        Claim::Holds(_) => None,
        Claim::Chance { of, printed, .. } => {
            let (subject, chance) = (of.span.one_line(), printed.span.text());
            Some(format!("The chance of {subject} is {chance}."))
        }
        Claim::Average { of, printed, .. } => {
            let (subject, average) = (of.span.one_line(), printed.span.text());
            Some(format!("On average, {subject} comes to {average}."))
        }
    }
}
