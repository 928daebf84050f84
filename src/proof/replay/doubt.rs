//! Whether a mismatch may come from something that the example says and no phrase understood. A
//! false error costs more than a missed one, so such a mismatch is passed over.

use std::sync::Arc;

use super::{Person, Story};
use crate::chances::shown_input;
use crate::name::{Key, Name};
use crate::number::Number;
use crate::plan::{Plan, Value};
use crate::proof::lexicon::{Lexicon, Names};
use crate::request::all_readings;
use crate::roll::Shown;
use crate::source::Span;
use crate::syntax::tree::{Literal, LiteralValue};
use crate::text::{Token, words_of};

/// The most unread numbers, and the most inputs, that are tried against each other.
const TRIED: usize = 8;

pub(super) struct Mismatch<'m> {
    pub story: &'m Story<'m>,
    pub lexicon: &'m Lexicon,
    pub plan: &'m Plan,
    pub person: &'m Person,
    pub claimed: &'m Literal,
    /// By how much the claim is off.
    pub gap: Option<Number>,
    /// Whether the claim would hold for someone else.
    pub holds_for: &'m dyn Fn(&Person) -> bool,
}

impl Mismatch<'_> {
    pub fn is_doubtful(&self) -> bool {
        self.is_supposed() || self.has_unread_modifier() || self.has_unread_input() || self.has_unread_option()
    }

    fn index_of(&self, span: &Span) -> usize {
        self.story.words.partition_point(|token| token.span.range().start < span.range().start)
    }

    fn before(&self) -> &[Token] {
        &self.story.words[..self.index_of(&self.claimed.span)]
    }

    fn unread(&self) -> impl DoubleEndedIterator<Item = (Number, &Token)> {
        let unread = self.before().iter().enumerate().filter(|(at, _)| !self.story.explained.contains(at));
        unread.filter_map(|(_, token)| Some((token.number?, token)))
    }

    /// "Without the cloak he would need 24", where nothing in the sentence was taken as an input.
    fn is_supposed(&self) -> bool {
        let start = self.before().iter().rposition(Token::ends_sentence).map_or(0, |stop| stop + 1);
        let Some((word, _)) = self.lexicon.unless.find(&self.before()[start..]) else { return false };
        let is_set_in = |words: &[Token]| {
            let starts = |token: &Token, it: &Span| {
                Arc::ptr_eq(token.span.source(), it.source()) && token.span.range().start == it.range().start
            };
            self.person.inputs.iter().any(|(_, literal)| words.iter().any(|token| starts(token, &literal.span)))
        };
        let (earlier, since) = self.story.words.split_at(start + word.start);
        is_set_in(earlier) && !is_set_in(since)
    }

    /// A signed number, or one of just the size of the gap.
    fn has_unread_modifier(&self) -> bool {
        self.unread().any(|(number, token)| {
            let is_the_gap = self.gap.is_some_and(|gap| gap == number || gap.negated() == Some(number));
            token.key.starts_with(['+', '-']) || (is_the_gap && !(token.is_word() && number == Number::ONE))
        })
    }

    fn is_stated(&self, value: &Value) -> bool {
        let setting = self.person.setting.iter().filter(|_| !self.person.is_setting_borrowed);
        self.person.inputs.iter().chain(setting).any(|(key, _)| *key == value.name.key)
    }

    /// A number that would do as the difficulty, as a score not yet given, or as a later roll.
    fn has_unread_input(&self) -> bool {
        let is_open = |value: &&Value| {
            let is_score = value.role.is_input() && !self.is_stated(value) && value.default.as_deref() != Some("0");
            value.ty.is_numeric() && !value.needs_dice && (is_score || value.place.step.is_some())
        };
        let rolled =
            self.person.dice.iter().map(|face| &face.span).chain(self.person.adopted.iter().map(|it| &it.1.span));
        let rolled = rolled.map(|span| span.range().start).max();
        let is_later = |token: &Token| rolled.is_some_and(|at| at < token.span.range().start);
        // Several of them may be the dice of another roll.
        if self.unread().filter(|(_, token)| !token.is_word() && is_later(token)).count() > 2 {
            return true;
        }
        self.unread().rev().filter(|(_, token)| !token.is_word()).take(TRIED).any(|(number, token)| {
            let literal = || Literal { span: token.span.clone(), value: LiteralValue::Number(number) };
            let as_input = |value: &Value| {
                let mut other = self.person.clone();
                other.set(&value.name.key, literal());
                (self.holds_for)(&other)
            };
            let as_roll = |total| {
                let mut other = Person { dice: Vec::new(), ..self.person.clone() };
                other.adopt(&self.plan.value(total).name.key, literal());
                (self.holds_for)(&other)
            };
            self.plan.visible().map(|(_, value)| value).filter(is_open).take(TRIED).any(as_input)
                || self.plan.result().filter(|_| is_later(token)).is_some_and(as_roll)
        })
    }

    /// Another value of an input that was only assumed, if the example names or hints at it.
    fn has_unread_option(&self) -> bool {
        let words = self.story.words;
        let is_named = |name: &Name| {
            let name = words_of(&name.text);
            words.windows(name.len().max(1)).any(|words| words.iter().map(|token| &token.key).eq(&name))
        };
        let has = |names: &Names| names.find(words).is_some();
        let is_assumed = |value: &&Value| match value.place.step {
            _ if self.is_stated(value) || value.needs_dice => false,
            Some(_) if self.person.is_setting_borrowed => true,
            Some(_) => value.default.is_some() && self.lexicon.options.get(&value.name.key).is_some_and(has),
            None => {
                value.role.is_input() && value.default.is_some() && (is_named(&value.name) || has(&self.lexicon.hints))
            }
        };
        self.plan.visible().map(|(_, value)| value).filter(is_assumed).take(TRIED).any(|value| {
            with_each_reading(self.plan, self.person, &value.name.key, &self.claimed.span)
                .any(|(_, other)| (self.holds_for)(&other))
        })
    }
}

pub(super) fn with_each_reading<'p>(
    plan: &'p Plan,
    person: &'p Person,
    input: &'p Key,
    span: &'p Span,
) -> impl Iterator<Item = (Shown, Person)> + 'p {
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
                Shown::Name(text, _) => LiteralValue::Name(Name::new(text, span.clone())),
                Shown::YesNo(yes) => LiteralValue::YesNo(*yes),
                Shown::Number(number) => LiteralValue::Number(*number),
            };
            let mut other = person.clone();
            other.inputs.retain(|(key, _)| key != input);
            other.inputs.push((input.clone(), Literal { span: span.clone(), value }));
            (shown, other)
        })
}
