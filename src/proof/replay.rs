//! Replays a worked example. Each person in it has their own inputs and dice, and each number that
//! is said of them is either taken as given or compared with what the plan then gives.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::partial::{self, Fit};
use super::phrase::{Filled, Hole};
use super::prose::Said;
use super::{EITHER, Reader, span_of};
use crate::chances::shown_input;
use crate::compile::{Id, Probe, Space};
use crate::diagnostic::{Code, Diagnostic, list};
use crate::name::{Key, Name};
use crate::number::Number;
use crate::odds::{Odds, ratio};
use crate::plan::{Action, Expr, Op, Place, Plan, Printer, Slot, Type};
use crate::request::all_readings;
use crate::resolve::{Frame, Reading, Setup, read_value};
use crate::source::Span;
use crate::syntax::tree::{Expression, Face, Literal, LiteralValue};
use crate::text::{Token, words_of};

/// What the examples so far have said.
#[derive(Default)]
pub struct Memory {
    people: Vec<Person>,
    /// Plans that also work out an expression of a phrase.
    probed: FxHashMap<(Id, Span), Option<(Arc<Plan>, Place)>>,
}

#[derive(Clone, Default)]
struct Person {
    name: Option<Key>,
    inputs: Vec<(Key, Literal)>,
    /// Values that the text states and that could not be worked out.
    adopted: Vec<(Key, Literal)>,
    dice: Vec<Face>,
    /// The values claimed since an input was last set.
    claimed: Vec<Key>,
}

/// One example, or one phrase that stands alone.
struct Story<'s> {
    words: &'s [Token],
    rule: Id,
    /// The tokens that some phrase has explained.
    explained: Vec<usize>,
    mismatches: Vec<(Number, Diagnostic)>,
}

impl Memory {
    pub fn start_section(&mut self) {
        self.people.clear();
    }
}

impl Person {
    fn set(&mut self, key: &Key, literal: Literal) {
        // A new situation sets the earlier difficulty aside, and whatever followed from it.
        if matches!(literal.value, LiteralValue::Name(_))
            || self.inputs.iter().any(|(other, old)| other == key && old.span.text() != literal.span.text())
        {
            self.adopted.retain(|(other, _)| other.as_str() == "total");
        }
        self.inputs.retain(|(other, _)| other != key);
        self.inputs.push((key.clone(), literal));
        self.claimed.clear();
    }

    /// Two numbers for one input in one sentence are added if they are signed, and are otherwise no use.
    fn tell(&mut self, key: &Key, mut literal: Literal, words: &[Token]) {
        let is_signed = |literal: &Literal| !literal.span.text().starts_with(|c: char| c.is_alphanumeric());
        let is_same_sentence = |old: &Literal| {
            let between = old.span.range().end..literal.span.range().start;
            words.iter().any(|token| token.span == old.span)
                && old.span != literal.span
                && !words.iter().any(|token| token.ends_sentence() && between.contains(&token.span.range().start))
        };
        let earlier =
            self.inputs.iter().find(|(other, old)| other == key && self.claimed.is_empty() && is_same_sentence(old));
        if let Some((_, old @ Literal { value: LiteralValue::Number(first), .. })) = earlier
            && let LiteralValue::Number(second) = literal.value
        {
            match first.plus(second).filter(|_| is_signed(old) && is_signed(&literal)) {
                Some(sum) => literal.value = LiteralValue::Number(sum),
                None if *first != second => return self.inputs.retain(|(other, _)| other != key),
                None => {}
            }
        }
        self.set(key, literal);
    }

    fn adopt(&mut self, key: &Key, literal: Literal) {
        self.adopted.retain(|(other, _)| other != key);
        self.adopted.push((key.clone(), literal));
    }

    /// `None` if the rule does not accept something that was said.
    fn setup(&self, plan: &Plan) -> Option<Setup<'static>> {
        let mut setup = Setup::default();
        for (key, literal) in self.inputs.iter().chain(&self.adopted) {
            let Some(id) = plan.find(key.as_str()).filter(|&id| plan.value(id).is_scalar) else { continue };
            let value = plan.value(id);
            // A situation named later decides the difficulty afresh.
            if value.role.is_input() && matches!(value.ty, Type::Choice(_)) {
                setup.given.retain(|&(other, _)| plan.value(other).role.is_input());
            }
            setup.given.retain(|&(other, _)| other != id);
            setup.give(plan, id, read_value(value, literal).ok()?);
        }
        Some(setup)
    }

    /// What a place holds, if all that is known settles it.
    fn settled(&self, plan: &Plan, place: Place) -> Option<(Reading, Frame)> {
        let setup = self.setup(plan)?;
        let (mut frame, _) = partial::run(plan, &setup, &self.dice);
        if frame.read(place).is_err() && !setup.facts.is_empty() {
            let joint =
                Odds::new(plan, vec![place.slot], 1).given(&setup).ok().filter(|joint| joint.table.len() == 1)?;
            frame.cells[place.slot.index()] = joint.table.cells[0];
        }
        Some((frame.read(place).ok()?, frame))
    }
}

fn literal(words: &[Token], filled: &Filled) -> Literal {
    let span = span_of(&words[filled.tokens.clone()]);
    let number = words[filled.tokens.start].number.and_then(|number| {
        if matches!(filled.hole, Hole::Named { is_negated: true, .. }) { number.negated() } else { Some(number) }
    });
    let value = filled.name.as_ref().map_or(LiteralValue::Number(number.unwrap_or(Number::ZERO)), |name| {
        LiteralValue::Name(Name::new(name.as_str(), span.clone()))
    });
    Literal { span, value }
}

/// The input or value that a hole is about.
fn key_of<'k>(said: &'k Said, filled: &'k Filled) -> Option<&'k Key> {
    match filled.hole {
        Hole::Named { key, .. } => Some(key),
        Hole::Value => said.found.filled.iter().find(|other| matches!(other.hole, Hole::Name))?.name.as_ref(),
        _ => None,
    }
}

impl Reader<'_, '_> {
    pub fn replay(&mut self, words: &[Token], all: &[Said], is_example: bool, section_rule: Option<Id>) {
        let explained =
            all.iter().flat_map(|said| &said.found.filled).flat_map(|filled| filled.tokens.clone()).collect();
        let Some(rule) = self.rule_of(all, section_rule) else { return };
        let mut story = Story { words, rule, explained, mismatches: Vec::new() };
        // From one example to the next, a person keeps their scores and nothing else.
        let mut people = std::mem::take(&mut self.replayer.people);
        for person in people.iter_mut().filter(|_| is_example) {
            let mut inputs = std::mem::take(&mut person.inputs);
            inputs.retain(|(key, literal)| {
                matches!(literal.value, LiteralValue::Number(_)) && !self.wording.lexicon.options.contains_key(key)
            });
            *person = Person { name: person.name.take(), inputs, ..Person::default() };
        }
        people.retain(|person| person.name.is_some() || !is_example);
        let (mut speaking, mut last_known): (Option<usize>, Option<usize>) = (None, None);
        for (at, said) in all.iter().enumerate() {
            let stands_alone =
                said.readings().next().is_some() && said.phrase.means.iter().any(|(name, _)| !name.is("outcome"));
            if stands_alone || (!is_example && said.phrase.rule.is_some()) {
                self.hear(&mut story, said, &mut Person::default());
            } else if let Some(name) = self.person_in(words, all, at).filter(|_| is_example) {
                // What was said before anyone was named is about whoever is named first.
                let unnamed = speaking.filter(|&at| {
                    people[at].name.is_none() && people.iter().all(|person| person.name.as_ref() != Some(name))
                });
                speaking = unnamed
                    .or_else(|| people.iter().position(|person| person.name.as_ref() == Some(name)))
                    .or(Some(people.len()));
                people.resize_with(people.len().max(speaking.unwrap_or(0) + 1), Person::default);
                people[speaking.unwrap_or(0)].name = Some(name.clone());
            } else if is_example {
                let mut who = *speaking.get_or_insert_with(|| {
                    people.push(Person::default());
                    people.len() - 1
                });
                if people[who].inputs.is_empty() && self.is_about_the_deed(said, rule) {
                    who = last_known.unwrap_or(who);
                }
                self.hear(&mut story, said, &mut people[who]);
                last_known = Some(who).filter(|&who| !people[who].inputs.is_empty()).or(last_known);
            }
        }
        people.truncate(50);
        self.replayer.people = people;
        self.report_mismatches(story.mismatches);
    }

    /// The section's rule, or the one the example names, or else the plainest that has its words.
    fn rule_of(&self, all: &[Said], section_rule: Option<Id>) -> Option<Id> {
        let named = all.iter().flat_map(|said| &said.found.filled).filter(|filled| matches!(filled.hole, Hole::Rule));
        let named = named
            .filter_map(|filled| self.compiler.catalog.find(Space::Rule, filled.name.as_ref()?))
            .find(|&id| self.compiler.catalog.get(id).keyword == crate::syntax::Keyword::Skill);
        let keys: Vec<&Key> =
            all.iter().flat_map(|said| said.readings().filter_map(|filled| key_of(said, filled))).collect();
        let fit = |plan: &Plan| {
            (
                keys.iter().filter(|key| plan.find(key.as_str()).is_some()).count(),
                plan.rolls_dice(),
                std::cmp::Reverse(plan.values.len()),
            )
        };
        let mechanics = self
            .wording
            .plans
            .iter()
            .filter(|(id, _)| self.compiler.catalog.get(*id).keyword != crate::syntax::Keyword::Table);
        section_rule.or(named).or_else(|| {
            mechanics
                .take(200)
                .filter(|(_, plan)| plan.calls.is_empty() || self.wording.plans.len() == 1)
                .max_by_key(|(id, plan)| (fit(plan), std::cmp::Reverse(*id)))
                .map(|&(id, _)| id)
        })
    }

    /// Whom a phrase turns the story to. A possessive does so only if something of theirs follows.
    fn person_in<'s>(&self, words: &[Token], all: &'s [Said], at: usize) -> Option<&'s Key> {
        let found = &all[at].found;
        let name = found.filled.iter().find(|filled| matches!(filled.hole, Hole::Person | Hole::Anyone))?.name.as_ref();
        let is_theirs = |said: &Said| {
            said.readings().next().is_some()
                && (found.tokens.end..found.tokens.end + 3).contains(&said.found.tokens.start)
                && !words[found.tokens.end..said.found.tokens.start].iter().any(Token::ends_sentence)
        };
        name.filter(|_| !words[found.tokens.end - 1].is("'s") || all[at..].iter().take(6).any(is_theirs))
    }

    /// Whether a phrase claims only what the skill itself adds, such as the points healed, which is
    /// the same whoever the sentence is about.
    fn is_about_the_deed(&self, said: &Said, rule: Id) -> bool {
        let base = self.compiler.catalog.lineage(rule).first().and_then(|&base| self.wording.plan(base));
        let is_its_own = |key: &Key| {
            base.is_some_and(|base| base.find(key.as_str()).is_none()) && self.wording.is_input.get(key) == Some(&false)
        };
        said.readings().next().is_some() && said.readings().all(|filled| key_of(said, filled).is_some_and(is_its_own))
    }

    /// The story's rule, unless the phrase or the person's own inputs call for another.
    fn rule_for(&self, story: &Story, said: &Said, person: &Person) -> Id {
        let takes_all = |plan: &Plan| person.inputs.iter().all(|(key, _)| plan.find(key.as_str()).is_some());
        let own = Some(story.rule).filter(|&rule| self.wording.plan(rule).is_some_and(|plan| takes_all(plan)));
        let other = || {
            self.wording
                .plans
                .iter()
                .filter(|(_, plan)| takes_all(plan))
                .min_by_key(|(_, plan)| plan.values.len())
                .map(|&(id, _)| id)
        };
        said.phrase.rule.or(own).or_else(other).unwrap_or(story.rule)
    }

    fn is_input(&self, plan: &Plan, key: &Key) -> bool {
        let is_ever_input = self.wording.is_input.get(key) == Some(&true);
        plan.find(key.as_str()).map(|id| plan.value(id)).map_or(is_ever_input, |value| {
            value.role.is_input() || (is_ever_input && matches!(value.ty, Type::Step(_)))
        })
    }

    /// Takes in one phrase: first what it gives, then what it claims.
    fn hear(&mut self, story: &mut Story, said: &Said, person: &mut Person) {
        let Some(plan) = self.wording.plan(self.rule_for(story, said, person)) else { return };
        let outcome = said.phrase.means.iter().find(|(name, _)| name.is("outcome"));
        for (name, literal) in said.phrase.means.iter().filter(|(name, _)| !name.is("outcome")) {
            person.set(&name.key, literal.clone());
        }
        let mut set_here = None;
        for filled in said.readings() {
            let literal = literal(story.words, filled);
            match (filled.hole, key_of(said, filled)) {
                (Hole::Dice, _) if outcome.is_none() => self.throw(plan, &story.words[filled.tokens.clone()], person),
                (Hole::Steps { later }, _) => set_here = shift(plan, person, &literal, *later).or(set_here),
                (_, Some(key)) if self.is_input(plan, key) => {
                    set_here = Some(key.clone());
                    person.tell(key, literal, story.words);
                }
                _ => {}
            }
        }
        let rule = self.rule_for(story, said, person);
        for filled in said.readings() {
            let literal = literal(story.words, filled);
            match (filled.hole, key_of(said, filled), outcome) {
                (Hole::Worked(expression), ..) => self.claim_worked(story, rule, expression, &literal, person),
                (Hole::Chance(outcome), ..) => self.claim_chance(story, rule, outcome, &literal, person),
                (Hole::Dice, _, Some((name, claimed))) if !person.dice.is_empty() || !person.adopted.is_empty() => {
                    let span = span_of(
                        &story.words[filled.tokens.end
                            ..said.found.tokens.end.max(filled.tokens.end + 1).min(story.words.len())],
                    );
                    self.claim(story, rule, &name.key, Literal { span, ..claimed.clone() }, person, None);
                }
                (_, Some(key), _) if !self.is_input(plan, key) => {
                    self.claim(story, rule, key, literal, person, set_here.as_ref())
                }
                _ => {}
            }
        }
    }

    /// Numbers that follow "rolls" are extra dice, a new roll, or else what a roll came to.
    fn throw(&mut self, plan: &Plan, words: &[Token], person: &mut Person) {
        let face = |token: &Token| {
            Some(Face { span: token.span.clone(), number: Some(token.figure()?.as_whole()?), symbols: Vec::new() })
        };
        let faces: Vec<Face> = words.iter().filter_map(face).collect();
        let fit = |person: &Person| {
            person.setup(plan).map_or(Fit::Unknown, |setup| partial::run(plan, &setup, &person.dice).1)
        };
        let goes_on = !person.dice.is_empty() && matches!(fit(person), Fit::TooFew);
        person.dice.retain(|_| goes_on);
        let is_before_the_dice = |key: &Key| plan.find(key.as_str()).is_none_or(|id| !plan.value(id).needs_dice);
        person.adopted.retain(|(key, _)| is_before_the_dice(key));
        person.claimed.retain(is_before_the_dice);
        person.dice.extend_from_slice(&faces);
        let mistake = match (fit(person), &faces[..]) {
            (Fit::TooFew | Fit::NoSuchFace(_), [only]) if !goes_on => {
                let total = plan.result().map(|id| &plan.value(id).name.key).zip(only.number);
                total.into_iter().for_each(|(key, total)| {
                    person.adopt(
                        key,
                        Literal { span: only.span.clone(), value: LiteralValue::Number(Number::whole(total)) },
                    )
                });
                return person.dice.clear();
            }
            (Fit::Exact | Fit::TooFew, _) => return,
            (Fit::NoSuchFace(mistake), _) => Some(mistake),
            (Fit::TooMany(mistake), _) if goes_on => Some(mistake),
            (Fit::TooMany(_) | Fit::Unknown, _) => None,
        };
        if let Some(mut mistake) = mistake {
            self.checked.extend(person.dice.iter().map(|face| face.span.clone()));
            mistake.0.code = Code::WrongExample;
            self.report(mistake.blaming(crate::diagnostic::Blame::Rules).help(EITHER));
        }
        person.dice.clear();
    }

    fn has_phrase_for(&self, outcomes: &Type, outcome: Number) -> bool {
        let mut meant = self.wording.phrases.iter().flat_map(|phrase| phrase.means);
        meant.any(|(_, literal)| matches!(&literal.value, LiteralValue::Name(name) if outcomes.position(&name.key).map(Number::from) == Some(outcome)))
    }

    fn note_checked(&mut self, person: &Person, claim: &Literal) {
        let given = person
            .inputs
            .iter()
            .chain(&person.adopted)
            .map(|(_, literal)| &literal.span)
            .chain(person.dice.iter().map(|face| &face.span));
        let is_in_text = |span: &&Span| {
            Arc::ptr_eq(span.source(), claim.span.source()) && !span.text().starts_with(char::is_alphabetic)
        };
        self.checked.extend(
            given
                .filter(is_in_text)
                .chain(Some(&claim.span).filter(|_| matches!(claim.value, LiteralValue::Number(_))))
                .cloned(),
        );
    }

    fn claim(
        &mut self,
        story: &mut Story,
        rule: Id,
        key: &Key,
        claimed: Literal,
        person: &mut Person,
        set_here: Option<&Key>,
    ) {
        let Some((plan, id)) = self.wording.plan(rule).and_then(|plan| Some((plan, plan.find(key.as_str())?))) else {
            return;
        };
        let value = plan.value(id);
        let Ok(printed) = read_value(value, &claimed) else { return };
        let is_repeat = person.claimed.contains(key) || person.adopted.iter().any(|(other, _)| other == key);
        person.claimed.push(key.clone());
        match person.settled(plan, value.place) {
            Some((actual, _)) if actual.number == printed.number => self.note_checked(person, &claimed),
            // Said again, and differently, it has changed for some reason that was not understood.
            // A fumble is also a way to fail.
            Some((actual, _)) if Some(id) == plan.outcome && !self.has_phrase_for(&value.ty, actual.number) => {}
            Some((actual, frame)) if !is_repeat || Some(id) == plan.outcome => {
                let is_it = |person: &Person| {
                    person.settled(plan, value.place).is_some_and(|(other, _)| other.number == printed.number)
                };
                // "A total of 27" may be the target itself, with skill counted in.
                let is_a_difficulty = plan.visible().any(|(other, value)| {
                    other != id
                        && value.place.step.is_some()
                        && frame.read(value.place).is_ok_and(|it| it.number == printed.number)
                });
                if set_here.is_none()
                    && (is_a_difficulty
                        || may_be_unread(story, plan, person, &claimed, printed.number.minus(actual.number), &is_it))
                {
                    return if Some(id) != plan.outcome {
                        person.adopt(key, claimed)
                    };
                }
                self.note_checked(person, &claimed);
                let (printed_text, actual_text) = (value.ty.show(printed.number), value.ty.show(actual.number));
                let message =
                    format!("The text has {} as {printed_text}, and the rules give {actual_text}.", value.name);
                let finding = Diagnostic::error(Code::WrongExample, message)
                    .at(&claimed.span, format!("the rules give {actual_text}"))
                    .at(&value.name.span, "in the rules");
                let instead = set_here
                    .and_then(|input| other_option(plan, person, input, &is_it))
                    .map(|option| format!(" {printed_text} is right for {option}."))
                    .unwrap_or_default();
                let help = format!("{}{instead} {EITHER}", working(plan, person, value.place.slot, &frame));
                story
                    .mismatches
                    .push((printed.number.minus(actual.number).unwrap_or(Number::ZERO), finding.help(help.trim())));
            }
            _ if Some(id) == plan.outcome => {}
            _ => person.adopt(key, claimed),
        }
    }

    fn claim_worked(
        &mut self,
        story: &mut Story,
        rule: Id,
        expression: &Expression,
        claimed: &Literal,
        person: &Person,
    ) {
        let compile = || {
            let compiled = self.compiler.compile(&rule.into(), &[Probe::Value(expression)]).ok()?;
            Some((compiled.plan, compiled.probes.into_iter().flatten().next()?.place))
        };
        let probed = self.replayer.probed.entry((rule, expression.span.clone())).or_insert_with(compile).clone();
        let Some(((plan, place), LiteralValue::Number(printed))) = probed.map(|probed| (probed, &claimed.value)) else {
            return;
        };
        let Some((actual, frame)) = person.settled(&plan, place) else { return };
        self.note_checked(person, claimed);
        if actual.number != *printed {
            let finding = Diagnostic::error(
                Code::WrongExample,
                format!("The text has {printed} here, and the rules give {}.", actual.number),
            );
            let finding = finding
                .at(&claimed.span, format!("the rules give {}", actual.number))
                .at(&expression.span, "what it stands for");
            story.mismatches.push((
                printed.minus(actual.number).unwrap_or(Number::ZERO),
                finding.help(format!("{} {EITHER}", working(&plan, person, place.slot, &frame)).trim()),
            ));
        }
    }

    fn claim_chance(&mut self, story: &mut Story, rule: Id, outcome: &Key, claimed: &Literal, person: &Person) {
        let Some((plan, value)) = self.wording.plan(rule).and_then(|plan| Some((plan, plan.value(plan.outcome?))))
        else {
            return;
        };
        let (Some(position), LiteralValue::Number(printed)) = (value.ty.position(outcome), &claimed.value) else {
            return;
        };
        let percent = |person: &Person| {
            let joint = Odds::new(plan, vec![value.place.slot], 1)
                .given(&Setup { facts: Vec::new(), ..person.setup(plan)? })
                .ok()?;
            let weight =
                joint.table.rows().filter(|(row, _)| row[0] == Ok(position.into())).map(|(_, weight)| weight).sum();
            Some(100.0 * ratio(&weight, &joint.table.denominator))
        };
        // A book may round either way.
        let is_near = |actual: f64| {
            (actual - printed.to_f64()).abs()
                < 10_f64.powi(-(claimed.span.text().split_once('.').map_or(0, |(_, digits)| digits.len()) as i32))
                    - 1e-9
        };
        let Some(actual) = percent(person) else { return };
        if !is_near(actual)
            && may_be_unread(story, plan, person, claimed, None, &|other| percent(other).is_some_and(is_near))
        {
            return;
        }
        self.note_checked(person, claimed);
        if !is_near(actual) {
            let name = value.ty.show(position.into());
            let finding = Diagnostic::error(
                Code::WrongExample,
                format!("The text gives a {printed}% chance of {name}, and the rules give {actual:.1}%."),
            );
            story.mismatches.push((
                Number::ZERO,
                finding
                    .at(&claimed.span, "in the text")
                    .at(&value.name.span, "in the rules")
                    .help(format!("That is {}. {EITHER}", circumstances(plan, person))),
            ));
        }
    }

    /// Numbers that are all off by the same amount follow from one earlier mistake.
    fn report_mismatches(&mut self, mut mismatches: Vec<(Number, Diagnostic)>) {
        mismatches.retain(|(_, finding)| finding.span().is_none_or(|span| !self.blamed.contains(span)));
        while !mismatches.is_empty() {
            let (gap, mut finding) = mismatches.remove(0);
            let alike: Vec<_> = mismatches
                .extract_if(.., |(other, _)| gap != Number::ZERO && (*other == gap || other.negated() == Some(gap)))
                .collect();
            if !alike.is_empty() {
                let help = finding.0.help.take().unwrap_or_default();
                finding = finding.help(format!(
                    "{help} Later numbers are off by as much, so one that they all follow from may be the mistake."
                ));
            }
            let finding = alike
                .iter()
                .filter_map(|(_, other)| other.span())
                .take(3)
                .fold(finding, |finding, span| finding.at(span, "off by as much"));
            self.report(finding);
        }
    }
}

/// Moves the person's step along its ladder, and says which input that is.
fn shift(plan: &Plan, person: &mut Person, steps: &Literal, later: bool) -> Option<Key> {
    let LiteralValue::Number(count) = steps.value else { return None };
    let frame = partial::run(plan, &person.setup(plan)?, &[]).0;
    let (value, ladder, from) = plan.visible().find_map(|(_, value)| {
        if let Type::Step(ladder) = &value.ty {
            Some((value, ladder, frame.read(value.place).ok()?.step?.as_whole().filter(|&step| step >= 0)?))
        } else {
            None
        }
    })?;
    let to = from
        .saturating_add(if later { count.as_whole()? } else { count.as_whole()?.checked_neg()? })
        .clamp(0, ladder.steps.len() as i64 - 1);
    person.set(
        &value.name.key,
        Literal { span: steps.span.clone(), value: LiteralValue::Name(ladder.steps[to as usize].name.clone()) },
    );
    Some(value.name.key.clone())
}

fn with_each_reading<'p>(
    plan: &'p Plan,
    person: &'p Person,
    input: &'p Key,
    span: &'p Span,
) -> impl Iterator<Item = (crate::roll::Shown, Person)> + 'p {
    let value = plan.find(input.as_str()).map(|id| plan.value(id));
    value
        .into_iter()
        .flat_map(|value| {
            all_readings(value)
                .filter(|all| all.len() <= 30)
                .into_iter()
                .flatten()
                .map(move |reading| shown_input(value, reading))
        })
        .map(move |shown| {
            let value = match &shown {
                crate::roll::Shown::Name(text, _) => LiteralValue::Name(Name::new(text, span.clone())),
                crate::roll::Shown::YesNo(yes) => LiteralValue::YesNo(*yes),
                crate::roll::Shown::Number(number) => LiteralValue::Number(*number),
            };
            let mut other = person.clone();
            other.inputs.retain(|(key, _)| key != input);
            other.inputs.push((input.clone(), Literal { span: span.clone(), value }));
            (shown, other)
        })
}

/// The step or choice for which the printed number would be right.
fn other_option(
    plan: &Plan,
    person: &Person,
    input: &Key,
    is_it: &dyn Fn(&Person) -> bool,
) -> Option<crate::roll::Shown> {
    with_each_reading(plan, person, input, &plan.name.span).find(|(_, other)| is_it(other)).map(|(shown, _)| shown)
}

/// Whether a mismatch may come from something that the example says and no phrase understood: a
/// signed number, one of just that size, or the name of an input that would account for it.
fn may_be_unread(
    story: &Story,
    plan: &Plan,
    person: &Person,
    claimed: &Literal,
    gap: Option<Number>,
    is_it: &dyn Fn(&Person) -> bool,
) -> bool {
    let before =
        &story.words[..story.words.partition_point(|token| token.span.range().start < claimed.span.range().start)];
    let mut unread = before
        .iter()
        .enumerate()
        .filter(|(at, _)| !story.explained.contains(at))
        .filter_map(|(at, token)| Some((token.number?, at)));
    let is_modifier = |&(number, at): &(Number, usize)| {
        before[at].key.starts_with(['+', '-'])
            || (gap.is_some_and(|gap| gap == number || gap.negated() == Some(number))
                && !(before[at].is_word() && number == Number::ONE))
    };
    let is_mentioned = |name: &Name| {
        story
            .words
            .windows(words_of(&name.text).len().max(1))
            .any(|words| words.iter().map(|token| &token.key).eq(&words_of(&name.text)))
    };
    let mut unset = plan.inputs().filter(|input| {
        input.default.is_some()
            && person.inputs.iter().all(|(key, _)| *key != input.name.key)
            && is_mentioned(&input.name)
    });
    unread.any(|number| is_modifier(&number))
        || unset.any(|input| {
            with_each_reading(plan, person, &input.name.key, &claimed.span).any(|(_, other)| is_it(&other))
        })
}

fn circumstances(plan: &Plan, person: &Person) -> String {
    let given = person
        .setup(plan)
        .into_iter()
        .flat_map(|setup| setup.given)
        .map(|(id, reading)| format!("{} {}", plan.value(id).name, shown_input(plan.value(id), reading)));
    let dice = (!person.dice.is_empty())
        .then(|| format!("dice {}", person.dice.iter().map(|face| face.span.text()).collect::<Vec<_>>().join(", ")));
    format!("with {}", list(given.chain(dice), "and"))
}

/// `With skill 15: total + skill - target = 34 + 15 - 36 = 13.`
fn working(plan: &Plan, person: &Person, slot: Slot, frame: &Frame) -> String {
    let name = |slot: Slot| plan.slots[slot.index()].name.to_string();
    let number = |slot: Slot| {
        frame.cells[slot.index()].map_or_else(|_| name(slot), |number| plan.slots[slot.index()].ty.show(number))
    };
    let sum = plan
        .steps
        .iter()
        .filter(|step| !matches!(step.action, Action::Modify(..)))
        .flat_map(|step| &step.ops)
        .find_map(|op| match op {
            Op::Set { slot: own, to: to @ (Expr::Binary(..) | Expr::Unary(..)) } if *own == slot => Some(format!(
                ": {} = {} = {}",
                Printer { plan, slot: &name }.expr(to),
                Printer { plan, slot: &number }.expr(to),
                number(slot)
            )),
            _ => None,
        });
    format!("That is {}{}.", circumstances(plan, person), sum.unwrap_or_default())
}
