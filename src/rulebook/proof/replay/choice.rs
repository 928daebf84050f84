//! Which rule an example is about, and in what situation.

use std::cmp::Reverse;
use std::sync::Arc;

use super::person::{Person, Told};
use super::sentence_start;
use crate::base::name::{Key, Name};
use crate::compile::{Id, Space};
use crate::plan::{Plan, Type, Value};
use crate::rulebook::formats::Token;
use crate::rulebook::proof::phrase::Hole;
use crate::rulebook::proof::prose::Mention;
use crate::rulebook::proof::reader::Reader;
use crate::rulebook::proof::span_of;
use crate::syntax::Keyword;

const MOST_RULES_TRIED: usize = 200;

impl Reader<'_, '_> {
    /// The section's rule, or the skill that the example names, or else the rule that fits best.
    pub(super) fn rule_of(&self, all: &[Mention]) -> Option<Id> {
        let catalog = &self.compiler.catalog;
        let holes = all.iter().flat_map(|said| &said.found.filled);
        let mut named = holes
            .filter(|filled| matches!(filled.hole, Hole::Rule))
            .filter_map(|filled| catalog.find(Space::Rule, filled.name.as_ref()?));
        let skill = named.find(|&id| catalog.get(id).keyword == Keyword::Skill);
        self.scene.rule.or(skill).or_else(|| self.best_fit(all))
    }

    /// Of the rules that have most of its words: the fullest that most skills are built on, or else
    /// the plainest.
    fn best_fit(&self, all: &[Mention]) -> Option<Id> {
        let keys: Vec<&Key> = all.iter().flat_map(Mention::keys).collect();
        let plans = &self.wording.plans;
        let stands_alone = |(id, plan): &&(Id, Arc<Plan>)| {
            self.compiler.catalog.get(*id).keyword != Keyword::Table
                && (plan.calls.is_empty() || plans.len() == 1)
        };

        let best = plans
            .iter()
            .filter(stands_alone)
            .take(MOST_RULES_TRIED)
            .max_by_key(|(id, plan)| {
                let words = keys
                    .iter()
                    .filter(|key| plan.find(key.as_str()).is_some())
                    .count();
                let skills = self.wording.skills_built_on.get(id).copied().unwrap_or(0);
                let size = plan.values.len() as i64;
                (
                    words,
                    plan.rolls_dice(),
                    skills,
                    if skills > 0 { size } else { -size },
                    Reverse(*id),
                )
            });
        best.map(|&(id, _)| id)
    }

    /// The story's rule, unless the phrase or the person's own inputs call for another.
    pub(super) fn rule_for(&self, story_rule: Id, said: &Mention, person: &Person) -> Id {
        if let Some(rule) = said.phrase.rule {
            return rule;
        }
        let takes_all = |plan: &Plan| {
            person
                .inputs
                .iter()
                .all(|told| plan.find(told.key.as_str()).is_some())
        };
        if self
            .wording
            .plan(story_rule)
            .is_some_and(|plan| takes_all(plan))
        {
            return story_rule;
        }

        let others = self
            .wording
            .plans
            .iter()
            .take(MOST_RULES_TRIED)
            .filter(|(_, plan)| takes_all(plan));
        others
            .min_by_key(|(_, plan)| plan.values.len())
            .map_or(story_rule, |&(id, _)| id)
    }

    /// For each choice or step that the rule cannot do without, the one option that the story opens with.
    pub(super) fn setting(&self, plan: &Plan, words: &[Token], all: &[Mention]) -> Vec<Told> {
        let only_gives = |said: &&Mention| {
            said.readings().all(|filled| {
                said.key_of(filled)
                    .is_some_and(|key| self.is_input(plan, key))
            })
        };
        let first_claim = all.iter().find(|said| !only_gives(said));
        let opening = &words[..first_claim.map_or(words.len(), |said| said.found.tokens.start)];

        let needed = plan.inputs().filter(|input| input.default.is_none());
        let told = needed.filter_map(|input| match input.ty {
            Type::Choice(_) => self.only_option(input, opening),
            Type::Step(_) => self.only_step(input, opening),
            _ => None,
        });
        told.collect()
    }

    /// `in Choppy water`. Without its capital, or opening a sentence, the word may mean anything.
    fn only_step(&self, input: &Value, words: &[Token]) -> Option<Told> {
        let steps = &self.wording.lexicon.steps;
        let (place, step) = steps.find(words)?;
        let is_a_term = words[place.start].is_capitalised()
            && sentence_start(&words[..place.start]) < place.start;
        let is_only = steps.find(&words[place.end..]).is_none();

        let name = Name {
            span: span_of(&words[place]),
            ..step.clone()
        };
        let is_meant = is_a_term && is_only && input.ty.position(&step.key).is_some();
        is_meant.then(|| Told::choice(&input.name.key, name))
    }

    fn only_option(&self, input: &Value, words: &[Token]) -> Option<Told> {
        const NEAR: usize = 3;

        let lexicon = &self.wording.lexicon;
        let options = lexicon.options.get(&input.name.key)?;
        let (place, option) = options.find(words)?;

        // `Poor Dov` has no poor kit.
        let is_vague = lexicon.vague.exactly(&words[place.clone()]).is_some();
        let is_tied = words[place.end..]
            .iter()
            .take(NEAR)
            .any(|word| input.name.is(&word.key));
        let is_only = (place.end..words.len()).all(|at| {
            options
                .longest(&words[at..])
                .is_none_or(|(_, other)| other == option)
        });

        let name = Name {
            span: span_of(&words[place]),
            ..option.clone()
        };
        let is_meant =
            (is_tied || !is_vague) && is_only && input.ty.position(&option.key).is_some();
        is_meant.then(|| Told::choice(&input.name.key, name))
    }

    /// A step is given wherever it is stated, even in a rule that could work it out.
    pub(super) fn is_input(&self, plan: &Plan, key: &Key) -> bool {
        let is_ever_input = self.wording.is_input.get(key) == Some(&true);
        match plan.find(key.as_str()).map(|id| plan.value(id)) {
            Some(value) => {
                value.role.is_input() || (is_ever_input && matches!(value.ty, Type::Step(_)))
            }
            None => is_ever_input,
        }
    }

    /// Whether a phrase claims only what the skill itself adds, such as the points healed. That may
    /// be said of someone other than whoever rolled.
    pub(super) fn is_about_the_deed(&self, said: &Mention, rule: Id) -> bool {
        let lineage = self.compiler.catalog.lineage(rule);
        let Some(base) = lineage.first().and_then(|&base| self.wording.plan(base)) else {
            return false;
        };
        let is_its_own = |key: &Key| {
            base.find(key.as_str()).is_none() && self.wording.is_input.get(key) == Some(&false)
        };
        said.readings().next().is_some()
            && said
                .readings()
                .all(|filled| said.key_of(filled).is_some_and(is_its_own))
    }
}
