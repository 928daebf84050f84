//! Takes in one phrase of an example: first what it gives, and then what it claims.

use super::doubt::Doubt;
use super::person::{Person, Told};
use super::{Story, sentence_start};
use crate::base::diagnostic::{Blame, Code};
use crate::base::name::{Key, Name};
use crate::base::number::Number;
use crate::plan::{Plan, Role, Type, Value};
use crate::rulebook::formats::Token;
use crate::rulebook::proof::checker::Verdict;
use crate::rulebook::proof::claim::{Claim, Force, Printed, Topic};
use crate::rulebook::proof::findings::EITHER;
use crate::rulebook::proof::phrase::{Filled, Hole};
use crate::rulebook::proof::prose::Mention;
use crate::rulebook::proof::reader::Reader;
use crate::rulebook::proof::span_of;
use crate::rulebook::term::{Argument, Asked, Fit, Term};
use crate::syntax::tree::{Face, Literal, LiteralValue};

/// The most sentences from a roll to the words that give its outcome.
const OUTCOME_WITHIN: usize = 2;
/// The most outcomes, such as a critical, that "the chance of success" may take in.
const MOST_TAKEN_IN: usize = 4;

/// What a phrase says that a rule comes to, for whoever it is about.
pub struct Statement<'s> {
    pub plan: &'s Plan,
    pub printed: Printed,
    /// Any one of these.
    pub asked: Vec<Asked>,
    /// Whether it is printed without its minus sign.
    pub is_negated: bool,
}

impl Reader<'_, '_> {
    pub(super) fn hear(&mut self, story: &Story, said: &Mention, person: &mut Person) {
        let wording = self.wording;
        let Some(plan) = wording.plan(self.rule_for(story.rule, said, person)) else {
            return;
        };
        let gives_input = self.take_inputs(story, said, plan, person);

        let Some(plan) = wording.plan(self.rule_for(story.rule, said, person)) else {
            return;
        };
        self.take_meant_outcome(story, said, plan, person);

        for filled in said.readings() {
            let key = said.key_of(filled);
            match filled.hole {
                Hole::Worked(expression) => {
                    self.claim_figure(
                        story,
                        filled,
                        plan,
                        vec![Asked::Expression(expression.span.clone())],
                        person,
                    );
                }
                Hole::Chance(outcome) => {
                    let named = said
                        .readings()
                        .find(|other| said.key_of(other) == Some(outcome));
                    let outcome = named
                        .and_then(|named| named.name.as_ref())
                        .unwrap_or(outcome);
                    return self.claim_figure(
                        story,
                        filled,
                        plan,
                        self.chances(plan, outcome),
                        person,
                    );
                }
                _ => match key.and_then(|key| self.told(story.words, key, filled)) {
                    Some(told) if told.key.as_str() == "outcome" => {
                        self.claim_outcome(story, told, plan, person)
                    }
                    Some(told) if !self.is_input(plan, &told.key) => {
                        self.claim_value(story, told, plan, person, gives_input)
                    }
                    _ => {}
                },
            }
        }
    }

    /// Says whether the phrase gave an input.
    fn take_inputs(
        &mut self,
        story: &Story,
        said: &Mention,
        plan: &Plan,
        person: &mut Person,
    ) -> bool {
        for (name, literal) in said
            .phrase
            .means
            .iter()
            .filter(|(name, _)| !name.is("outcome"))
        {
            person.set(meant(&name.key, literal), plan);
        }

        let mut gives_input = false;
        for filled in said.readings() {
            let words = &story.words[filled.tokens.clone()];
            match (filled.hole, said.key_of(filled)) {
                (Hole::Dice, _) if said.outcome().is_none() => self.throw(plan, words, person),
                (Hole::MoreDice, _) if self.lacks_dice(plan, person) => {
                    self.throw(plan, words, person)
                }
                (Hole::Steps { later }, _) => {
                    gives_input |= self.shift(plan, &words[0], *later, person).is_some()
                }
                (_, Some(key)) if self.is_input(plan, key) => {
                    gives_input = true;
                    if let Some(told) = self.told(story.words, key, filled)
                        && !self.is_already_shifted_to(&told, plan, person)
                    {
                        person.tell(told, plan, self.scene);
                    }
                }
                _ => {}
            }
        }
        gives_input
    }

    /// Whether the situation so far leads to the very step that is said. To give that as an input
    /// would shift it a second time.
    fn is_already_shifted_to(&self, told: &Told, plan: &Plan, person: &Person) -> bool {
        let Some(value) = plan.find(told.key.as_str()).map(|id| plan.value(id)) else {
            return false;
        };
        if value.role.is_input() || value.base == value.place {
            return false;
        }

        let term = person.play(plan, self.scene).value(&value.name);
        let Ok(worth) = self.checker.worth(&term) else {
            return false;
        };
        match &told.argument {
            Argument::Choice(step) => worth.name.is_some_and(|name| step.is(&name)),
            Argument::Term(_) => {
                let printed = self.scene.figure_at(&told.span);
                printed.is_some_and(|id| self.scene.number(id) == worth.number)
            }
        }
    }

    /// What a hole took. A step that is printed rightly is its figure, so that a pin can follow it.
    fn told(&self, words: &[Token], key: &Key, filled: &Filled) -> Option<Told> {
        let span = span_of(&words[filled.tokens.clone()]);
        let id = self.scene.figure_at(&span);

        if let Some(name) = &filled.name {
            let mut told = Told::choice(key, Name::new(name.as_str(), span));
            let is_its_figure = |id: &usize| {
                let figure = &self.scene.figures[*id];
                figure
                    .step
                    .as_ref()
                    .is_some_and(|step| step.name.key == *name && step.number == figure.number)
            };
            if let Some(id) = id
                .filter(is_its_figure)
                .filter(|_| self.wording.lexicon.numeric.contains(key))
            {
                told.argument = Argument::Term(Term::Figure(id));
            }
            return Some(told);
        }

        let (term, number) = (Term::Figure(id?), self.scene.number(id?));
        let is_negated = matches!(
            filled.hole,
            Hole::Named {
                is_negated: true,
                ..
            }
        );
        let (term, number) = if is_negated {
            (term.negated(), number.negated()?)
        } else {
            (term, number)
        };
        Some(Told {
            key: key.clone(),
            argument: Argument::Term(term),
            span,
            number: Some(number),
        })
    }

    fn fit(&self, plan: &Plan, person: &Person) -> Fit {
        self.checker
            .values
            .fit(&person.play(plan, self.scene), &person.dice, &|id| {
                self.scene.number(id)
            })
    }

    /// Whether they have begun a roll and not finished it.
    fn lacks_dice(&self, plan: &Plan, person: &Person) -> bool {
        !person.dice.is_empty() && matches!(self.fit(plan, person), Fit::TooFew)
    }

    /// Numbers that follow "rolls" are extra dice, a new roll, or else what a roll came to.
    fn throw(&mut self, plan: &Plan, words: &[Token], person: &mut Person) {
        let face = |token: &Token| {
            Some(Face {
                span: token.span.clone(),
                number: Some(token.figure()?.as_whole()?),
                symbols: Vec::new(),
            })
        };
        let faces: Vec<Face> = words.iter().filter_map(face).collect();

        let goes_on = self.lacks_dice(plan, person);
        if !goes_on {
            person.dice.clear();
        }
        let is_before_the_dice = |key: &Key| {
            plan.find(key.as_str())
                .is_none_or(|id| !plan.value(id).needs_dice)
        };
        person.believed.retain(|told| is_before_the_dice(&told.key));
        person.claimed.retain(is_before_the_dice);
        person.dice.extend_from_slice(&faces);

        let mistake = match (self.fit(plan, person), &faces[..]) {
            (Fit::TooFew | Fit::NoSuchFace(_), [only]) if !goes_on => {
                self.take_as_sum(plan, only, person);
                None
            }
            (Fit::Exact | Fit::TooFew, _) => return,
            (Fit::NoSuchFace(mistake), _) => Some(mistake),
            (Fit::TooMany(mistake), _) if goes_on => Some(mistake),
            (Fit::TooMany(_) | Fit::Unknown, _) => None,
        };
        if let Some(mut mistake) = mistake {
            mistake.0.code = Code::WrongExample;
            self.report(mistake.blaming(Blame::Rules).help(EITHER));
        }
        person.dice.clear();
    }

    /// A lone number that cannot be the dice is what the first roll came to. With a sign, it is
    /// rather the dice alone, which the search will try.
    fn take_as_sum(&self, plan: &Plan, sum: &Face, person: &mut Person) {
        if !sum.span.text().starts_with(char::is_alphanumeric) {
            return;
        }
        let roll = plan
            .visible()
            .map(|(_, value)| value)
            .find(|value| value.role == Role::Roll && value.is_scalar);
        if let (Some(roll), Some(id)) = (roll, self.scene.figure_at(&sum.span)) {
            person.believe(Told {
                key: roll.name.key.clone(),
                argument: Argument::Term(Term::Figure(id)),
                span: sum.span.clone(),
                number: Some(self.scene.number(id)),
            });
        }
    }

    /// Moves the person's step along its ladder, if they have one.
    fn shift(&self, plan: &Plan, steps: &Token, is_later: bool, person: &mut Person) -> Option<()> {
        let count = steps.number?.as_whole()?;
        let (value, ladder, from) = plan.visible().find_map(|(_, value)| {
            let Type::Step(ladder) = &value.ty else {
                return None;
            };
            let step = self
                .checker
                .worth(&person.play(plan, self.scene).value(&value.name))
                .ok()?
                .name?;
            Some((value, ladder, ladder.position(&Key::new(&step))? as i64))
        })?;

        let to = if is_later {
            from.saturating_add(count)
        } else {
            from.saturating_sub(count)
        };
        let step = &ladder.steps[to.clamp(0, ladder.steps.len() as i64 - 1) as usize];
        person.set(
            Told::choice(
                &value.name.key,
                Name {
                    span: steps.span.clone(),
                    ..step.name.clone()
                },
            ),
            plan,
        );
        Some(())
    }

    /// The outcome that a phrase such as "she fails" means.
    fn take_meant_outcome(
        &mut self,
        story: &Story,
        said: &Mention,
        plan: &Plan,
        person: &mut Person,
    ) {
        let Some(outcome) = said.outcome() else {
            return;
        };
        let tokens = &said.found.tokens;
        let dice = said
            .readings()
            .find(|filled| matches!(filled.hole, Hole::Dice));
        let start = dice.map_or(tokens.start, |dice| dice.tokens.end.min(tokens.end - 1));
        let told = Told::choice(
            &Key::new("outcome"),
            Name {
                span: span_of(&story.words[start..tokens.end]),
                ..outcome.clone()
            },
        );

        if dice.is_none() {
            self.claim_outcome(story, told, plan, person);
        } else if person.last_number().is_some() {
            self.claim_value(story, told, plan, person, false);
        }
    }

    /// Such words are about a roll only if they are the first to follow it, and suppose nothing.
    fn claim_outcome(&mut self, story: &Story, told: Told, plan: &Plan, person: &mut Person) {
        let Some(rolled) = person.last_number().map(|span| story.index_of(span)) else {
            return;
        };
        let end = story.index_of(&told.span).max(rolled);
        let start = rolled.min(sentence_start(&story.words[..end]));
        let is_supposed = self
            .wording
            .lexicon
            .supposing
            .find(&story.words[start..end])
            .is_some();
        let sentences = story.words[rolled..end]
            .iter()
            .filter(|token| token.ends_sentence())
            .count();

        if sentences <= OUTCOME_WITHIN && !is_supposed && !person.claimed.contains(&told.key) {
            self.claim_value(story, told, plan, person, false);
        }
    }

    /// A value that cannot be worked out, or is off for a reason not understood, is believed.
    fn claim_value(
        &mut self,
        story: &Story,
        told: Told,
        plan: &Plan,
        person: &mut Person,
        gives_input: bool,
    ) {
        let Some(id) = plan.find(told.key.as_str()) else {
            return;
        };
        let value = plan.value(id);
        let Some(statement) = statement(plan, value, &told) else {
            return;
        };

        // The number in `a Hard test (-20%)` is the step's, whatever else it looks like.
        let is_of_a_step =
            |claim: &Claim| claim.topic == Topic::Step && claim.printed == statement.printed;
        if told.is_signed()
            && !matches!(value.ty, Type::Step(_))
            && self.checker.upheld.iter().any(is_of_a_step)
        {
            return;
        }

        let is_outcome = Some(id) == plan.outcome;
        let is_repeat = person.claimed.contains(&told.key)
            || person.believed.iter().any(|old| old.key == told.key);
        person.claimed.push(told.key.clone());

        let claim = statement.claim_for(person, self);
        let is_sure = match self.checker.verdict(&claim) {
            Verdict::Holds(_) => true,
            Verdict::Fails(actual) if is_outcome => {
                !self.is_a_kind_of(&statement.printed, actual.name.as_deref())
                    && !Doubt::new(self, story, &statement, person).is_reasonable()
            }
            // Said again, and differently, it has changed for some reason that was not understood.
            Verdict::Fails(_) if !is_repeat => {
                let is_doubtful =
                    !gives_input && Doubt::new(self, story, &statement, person).is_reasonable();
                person.has_been_excused |= is_doubtful;
                !is_doubtful
            }
            _ => false,
        };

        if is_sure {
            self.checker.judge(claim);
        } else if !is_outcome {
            // A new target starts a new test, to which an earlier margin does not belong.
            let is_stale =
                |old| !value.needs_dice && plan.value(old).needs_dice && plan.result() != Some(old);
            person
                .believed
                .retain(|old| !plan.find(old.key.as_str()).is_some_and(is_stale));
            person.believe(told);
        }
    }

    fn claim_figure(
        &mut self,
        story: &Story,
        filled: &Filled,
        plan: &Plan,
        asked: Vec<Asked>,
        person: &Person,
    ) {
        let Some(id) = self
            .scene
            .figure_at(&story.words[filled.tokens.start].span)
            .filter(|_| !asked.is_empty())
        else {
            return;
        };
        let statement = Statement {
            plan,
            printed: Printed::Figure(id),
            asked,
            is_negated: false,
        };
        let claim = statement.claim_for(person, self);
        if self.checker.holds(&claim)
            || !Doubt::new(self, story, &statement, person).is_reasonable()
        {
            self.checker.judge(claim);
        }
    }

    /// Whether some phrase means this outcome, as "she fails" means Failure.
    fn is_general(&self, outcome: &Key) -> bool {
        let mut meant = self.wording.phrases.iter().flat_map(|phrase| phrase.means);
        meant.any(|(_, literal)| matches!(&literal.value, LiteralValue::Name(name) if name.key == *outcome))
    }

    /// A fumble is also a way to fail, and a critical a way to succeed.
    fn is_a_kind_of(&self, printed: &Printed, actual: Option<&str>) -> bool {
        let (Printed::Name(printed), Some(actual)) = (printed, actual) else {
            return false;
        };
        let failures = &self.wording.lexicon.failures;
        self.is_general(&printed.key)
            && !self.is_general(&Key::new(actual))
            && (failures.has(&printed.text) || !failures.has(actual))
    }

    /// The chance of an outcome alone, and together with each set of those that it may take in.
    fn chances(&self, plan: &Plan, outcome: &Key) -> Vec<Asked> {
        let names = plan
            .outcome
            .into_iter()
            .flat_map(|id| plan.value(id).ty.possible());
        let Some(own) = names.clone().find(|name| name.key == *outcome) else {
            return Vec::new();
        };

        let mut sets = vec![vec![own.clone()]];
        for other in names
            .filter(|name| self.is_general(outcome) && !self.is_general(&name.key))
            .take(MOST_TAKEN_IN)
        {
            let wider: Vec<Vec<Name>> = sets
                .iter()
                .map(|set| [&set[..], std::slice::from_ref(other)].concat())
                .collect();
            sets.extend(wider);
        }
        sets.into_iter().map(Asked::Chance).collect()
    }
}

impl Statement<'_> {
    pub fn claim_for(&self, person: &Person, reader: &Reader) -> Claim {
        let play = person.play(self.plan, reader.scene);
        let mut readings = Vec::new();
        for asked in &self.asked {
            let mut play = play.clone();
            if let Asked::Value(value) = asked {
                reader.shapes.trim(&mut play, value, reader.compiler);
            }
            let term = Term::Played(asked.clone(), Box::new(play));
            readings.push(if self.is_negated {
                term.negated()
            } else {
                term
            });
        }
        Claim {
            printed: self.printed.clone(),
            readings,
            force: Force::Told,
            topic: Topic::Rule,
        }
    }
}

/// `None` if the value could not be what is said.
fn statement<'s>(plan: &'s Plan, value: &Value, told: &Told) -> Option<Statement<'s>> {
    let (printed, is_negated) = match &told.argument {
        Argument::Choice(name) => (
            Printed::Name(Name {
                span: name.span.clone(),
                ..value.ty.names().find(|own| *own == name)?.clone()
            }),
            false,
        ),
        Argument::Term(_) if !value.ty.is_numeric() => return None,
        Argument::Term(term) => (
            Printed::Figure(*term.figures().first()?),
            matches!(term, Term::Negated(_)),
        ),
    };
    Some(Statement {
        plan,
        printed,
        asked: vec![Asked::Value(value.name.clone())],
        is_negated,
    })
}

/// What the `means` of a phrase gives.
fn meant(key: &Key, literal: &Literal) -> Told {
    let word = |text: &str| Told::choice(key, Name::new(text, literal.span.clone()));
    let number = |number: Number| Told {
        key: key.clone(),
        argument: Argument::Term(Term::Number(number)),
        span: literal.span.clone(),
        number: Some(number),
    };
    match &literal.value {
        LiteralValue::Number(value) | LiteralValue::Percent(value) => number(*value),
        LiteralValue::YesNo(yes) => word(if *yes { "yes" } else { "no" }),
        LiteralValue::Name(name) => word(&name.text),
        LiteralValue::Dice => word(literal.span.text()),
    }
}
