//! The people of a section's examples, and which of them is being spoken of.

use super::person::Person;
use crate::name::Key;
use crate::proof::lexicon::Lexicon;
use crate::proof::prose::Said;
use crate::syntax::tree::LiteralValue;
use crate::text::Token;

/// The most people remembered from one example to the next.
const REMEMBERED: usize = 50;

#[derive(Default)]
pub(super) struct Cast {
    people: Vec<Person>,
    speaking: Option<usize>,
    /// The last person of whom an input is known.
    last_known: Option<usize>,
}

impl Cast {
    /// From one example to the next, a person keeps their scores and nothing else.
    pub fn start_example(&mut self, lexicon: &Lexicon) {
        let remembered = |Person { name, mut inputs, .. }: Person| {
            inputs
                .retain(|(key, it)| matches!(it.value, LiteralValue::Number(_)) && !lexicon.options.contains_key(key));
            Some(Person { name: Some(name?), inputs, ..Person::default() })
        };
        let people = self.people.drain(..).filter_map(remembered).take(REMEMBERED).collect();
        *self = Self { people, ..Self::default() };
    }

    pub fn turn_to(&mut self, name: &Key) {
        self.leave();
        let known = self.people.iter().position(|person| person.name.as_ref() == Some(name));
        // What was said before anyone was named is about whoever is named first.
        let unnamed = self.speaking.filter(|&at| self.people[at].name.is_none());
        let at = known.or(unnamed).unwrap_or_else(|| {
            self.people.push(Person::default());
            self.people.len() - 1
        });
        if let Some(last) = self.speaking.filter(|&last| last != at).map(|last| self.people[last].clone()) {
            self.people[at].join(&last);
        }
        self.people[at].name = Some(name.clone());
        self.speaking = Some(at);
    }

    fn leave(&mut self) {
        self.last_known = self.speaking.filter(|&at| self.people[at].has_a_score()).or(self.last_known);
    }

    /// What a deed does, such as the points healed, may be said of someone who did not do it.
    pub fn speaker(&mut self, is_about_the_deed: bool) -> &mut Person {
        let at = *self.speaking.get_or_insert_with(|| {
            self.people.push(Person::default());
            self.people.len() - 1
        });
        let doer = self.last_known.filter(|_| is_about_the_deed && !self.people[at].has_a_score());
        &mut self.people[doer.unwrap_or(at)]
    }
}

/// Where the story turns to each person, in order.
pub(super) fn turns<'s>(words: &[Token], all: &'s [Said]) -> Vec<(usize, &'s Key)> {
    let sentence_of = |at: usize| words[..at].iter().rposition(Token::ends_sentence).map_or(0, |stop| stop + 1);
    let mut turns = Vec::new();
    for (at, said) in all.iter().enumerate() {
        let Some((place, name)) = said.person() else { continue };
        let end = said.found.tokens.end;
        let is_theirs = |other: &Said| {
            other.readings().next().is_some()
                && (end..end + 3).contains(&other.found.tokens.start)
                && !words[end..other.found.tokens.start].iter().any(Token::ends_sentence)
        };
        // A possessive turns to someone only if something of theirs follows.
        if !words[end - 1].is("'s") || all[at..].iter().take(6).any(is_theirs) {
            // In "With a skill of 4, Ann needs 11", all of the sentence is hers.
            let start = sentence_of(place);
            let is_first = place > 0 && words[place - 1].is(",") && turns.last().is_none_or(|&(last, _)| last < start);
            turns.push((if is_first { start } else { said.found.tokens.start }, name));
        }
    }
    // Someone who is known to be a person is the subject of any sentence that they start.
    let starts = (0..words.len()).filter(|&at| at == 0 || words[at - 1].ends_sentence() || words[at - 1].is(":"));
    let names: Vec<&Key> = all.iter().filter_map(|said| Some(said.person()?.1)).collect();
    let subjects = starts.filter(|&at| words.get(at + 1).is_some_and(Token::is_word));
    turns.extend(subjects.filter_map(|at| Some((at, *names.iter().find(|name| words[at].is(name.as_str()))?))));
    turns.sort_by_key(|&(at, _)| at);
    turns
}
