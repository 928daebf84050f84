//! Follows a worked example by the phrases of a wording. Each person in it has their own inputs and
//! dice, and each number that is said of them is either given or becomes a claim.

mod cast;
mod choice;
mod doubt;
mod hearing;
mod person;
mod turns;

pub use cast::Cast;

use super::phrase::Hole;
use super::prose::Mention;
use super::reader::Reader;
use crate::base::name::{Key, Name};
use crate::base::source::Span;
use crate::compile::Id;
use crate::rulebook::formats::Token;
use person::Person;
use turns::{pronoun_of, turns};

/// One example, or a passage with phrases that stand alone.
struct Story<'s> {
    words: &'s [Token],
    rule: Id,
    /// For each token, whether some phrase has explained it.
    is_explained: Vec<bool>,
}

impl Story<'_> {
    /// How many of its words start before `span`.
    fn index_of(&self, span: &Span) -> usize {
        self.words
            .partition_point(|token| token.span.range().start < span.range().start)
    }
}

/// Where the last sentence of these words starts.
fn sentence_start(words: &[Token]) -> usize {
    words
        .iter()
        .rposition(Token::ends_sentence)
        .map_or(0, |stop| stop + 1)
}

/// Of the characters that an example names, the one who has this word in their name. Someone with no
/// name can only be its one character.
fn character_called(word: Option<&Key>, named: &[&Name]) -> Option<Name> {
    let has_word = |name: &&Name| {
        word.is_none_or(|word| {
            name.key == *word
                || name
                    .key
                    .as_str()
                    .split('_')
                    .any(|part| part == word.as_str())
        })
    };
    let mut fitting = named.iter().copied().filter(has_word);
    let first = fitting.next()?;
    fitting.all(|other| other == first).then(|| first.clone())
}

impl Reader<'_, '_> {
    /// Words with no label are an example if they have two of a name, a score and a roll. A name
    /// with a roll must be one whose score is known.
    pub fn is_a_story(&self, all: &[Mention]) -> bool {
        let is_score = |key: &Key| {
            self.wording.is_input.get(key) == Some(&true)
                && !self.wording.lexicon.options.contains_key(key)
        };
        let gives_score = all.iter().flat_map(Mention::keys).any(is_score);
        let rolls = all
            .iter()
            .flat_map(Mention::readings)
            .any(|filled| matches!(filled.hole, Hole::Dice));

        let mut names = all.iter().filter_map(Mention::person);
        (gives_score && rolls)
            || names.any(|(_, name)| gives_score || (rolls && self.cast.has_score_of(name)))
    }

    pub fn replay(&mut self, words: &[Token], all: &[Mention], is_example: bool) {
        let Some(rule) = self.rule_of(all) else {
            return;
        };
        let mut story = Story {
            words,
            rule,
            is_explained: vec![false; words.len()],
        };
        for filled in all
            .iter()
            .filter(|said| !said.phrase.is_foreign)
            .flat_map(|said| &said.found.filled)
        {
            story.is_explained[filled.tokens.clone()].fill(true);
        }

        if is_example {
            self.follow(&story, all);
            return;
        }
        for said in all
            .iter()
            .filter(|said| said.stands_alone() || said.phrase.rule.is_some())
        {
            self.hear(&story, said, &mut Person::default());
        }
    }

    fn follow(&mut self, story: &Story, all: &[Mention]) {
        let lexicon = &self.wording.lexicon;
        let mut setting = self
            .wording
            .plan(story.rule)
            .map(|plan| self.setting(plan, story.words, all))
            .unwrap_or_default();
        self.cast.start_example(lexicon);
        let characters: Vec<&Name> = (0..story.words.len())
            .filter_map(|at| lexicon.character_at(story.words, at))
            .collect();

        let mut turns = turns(story.words, all, &self.cast).into_iter().peekable();
        let mut turned_at = 0;
        for said in all {
            while let Some(turn) = turns.next_if(|turn| turn.at <= said.position()) {
                self.cast.turn_to(&turn.name);
                turned_at = turn.at;
            }
            if said.stands_alone() {
                self.hear(story, said, &mut Person::default());
                continue;
            }
            if !said.says_something() {
                continue;
            }

            if let Some(pronoun) =
                pronoun_of(said, story.words, lexicon).filter(|pronoun| pronoun.at >= turned_at)
            {
                self.cast.refer(pronoun.group);
            }
            let whom = if self.is_about_the_deed(said, story.rule) {
                Cast::doer
            } else {
                Cast::speaker
            };
            let mut person = whom(&mut self.cast).clone();
            person.character = character_called(person.name.as_ref(), &characters);
            if said.readings().next().is_some() {
                person.setting.append(&mut setting);
            }
            self.hear(story, said, &mut person);
            *whom(&mut self.cast) = person;
        }
    }
}
