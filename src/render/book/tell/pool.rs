//! Dice, cards, and the pool words that follow them.

use super::{Binding, Phrase, Teller};
use crate::base::name::Name;
use crate::base::number::Number;
use crate::compile::Body;
use crate::plan::{Again, Times};
use crate::render::book::phrase::{joined, spaced};
use crate::syntax::tree::{Expression, FaceRange, Form, Offered, PoolWord, Sides};

/// A pool is followed back through this many names and words, to see what it holds.
const LOOKS_BACK: usize = 32;

/// What a pool holds.
#[derive(Clone, Copy)]
pub(super) struct Things {
    pub one: &'static str,
    pub many: &'static str,
}

const DICE: Things = Things {
    one: "die",
    many: "dice",
};
const CARDS: Things = Things {
    one: "card",
    many: "cards",
};
const ROLLS: Things = Things {
    one: "roll",
    many: "rolls",
};

impl Teller<'_, '_> {
    pub(super) fn things_in(&self, pool: &Expression) -> Things {
        let mut pool = pool;
        for _ in 0..LOOKS_BACK {
            pool = match &pool.bare().form {
                Form::Draw { .. } => return CARDS,
                Form::Several { of, .. } if self.as_call(of).is_some() => return ROLLS,
                Form::Pool(inner, _) | Form::If { then: inner, .. } => inner,
                Form::Name(name) => match self.definition_of(name) {
                    Some(definition) => definition,
                    None => break,
                },
                _ => break,
            };
        }
        DICE
    }

    fn definition_of(&self, name: &Name) -> Option<&Expression> {
        let entry = &self.merged.entries[self.merged.find(name.key.as_str())?];
        match entry.versions[0].body {
            Body::Let(line) | Body::Roll(line) | Body::Track(line) => Some(&line.value),
            Body::Decide(decide) => match &decide.offered {
                Offered::Dice { from, .. } => Some(from),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn dice(&self, count: Option<&Expression>, sides: &Sides) -> Phrase {
        let short = match sides {
            Sides::Numbered(sides) => match sides.as_number() {
                // `d66` is two dice.
                Some(number) if number != Number::whole(66) => format!("d{number}"),
                _ => {
                    return self.counted(
                        count,
                        DICE,
                        "",
                        &format!(" with {} sides", self.atom(sides)),
                    );
                }
            },
            Sides::Fudge => return self.counted(count, DICE, "Fate ", ""),
            Sides::Percentile => "d100".to_owned(),
            Sides::TensAndUnits => {
                return self.counted(count, ROLLS, "d66 ", " (two d6, as tens and units)");
            }
            Sides::Unsaid => "d6".to_owned(),
        };

        match count {
            None => Binding::Atom.of(short),
            Some(count) => match count.as_number() {
                Some(count) => Binding::Atom.of(format!("{count}{short}")),
                None => Binding::Words.of(format!("as many {short}s as {}", self.noun(count))),
            },
        }
    }

    /// `2 Boost dice`, with words before and after the noun.
    fn counted(
        &self,
        count: Option<&Expression>,
        things: Things,
        before: &str,
        after: &str,
    ) -> Phrase {
        let Things { one, many } = things;
        let count = count.filter(|count| count.as_number() != Some(Number::ONE));
        Binding::Words.of(match count {
            None => format!("one {before}{one}{after}"),
            Some(count) if count.as_number().is_some() => {
                format!("{} {before}{many}{after}", self.noun(count))
            }
            Some(count) => format!("as many {before}{many}{after} as {}", self.noun(count)),
        })
    }

    pub(super) fn several(&self, count: &Expression, of: &Expression) -> Phrase {
        if let Some(called) = self.as_call(of) {
            return self.counted(Some(count), ROLLS, "separate ", &format!(" of {called}"));
        }
        match &of.bare().form {
            Form::Dice { count: None, sides } => self.dice(Some(count), sides),
            Form::Name(die) if self.compiler.kinds.die(&die.key).is_some() => {
                self.counted(Some(count), DICE, &format!("{} ", spaced(die)), "")
            }
            _ => Binding::Words.of(format!("{} lots of {}", self.atom(count), self.atom(of))),
        }
    }

    pub(super) fn draw(&self, count: Option<&Expression>, deck: &Name) -> Phrase {
        self.counted(
            count,
            CARDS,
            "",
            &format!(" from the {} deck", spaced(deck)),
        )
    }

    pub(super) fn pool(&self, pool: &Expression, word: &PoolWord) -> Phrase {
        let things = self.things_in(pool);
        let Things { one, many } = things;
        let is_chain = matches!(pool.bare().form, Form::Pool(..));
        let needed = if is_chain {
            Binding::Clause
        } else {
            Binding::Words
        };
        let start = self.amount(pool).within(needed);

        let then = match word {
            PoolWord::Showing(faces) if pool.as_name().is_some() => {
                let faces = self.faces(faces);
                return Binding::Words.of(format!("the {many} in {start} that show {faces}"));
            }
            PoolWord::Showing(faces) => {
                format!("keeping only those that show {}", self.faces(faces))
            }
            PoolWord::Select {
                keep,
                highest,
                count,
            } => {
                let verb = if *keep { "keeping" } else { "dropping" };
                let end = if *highest { "highest" } else { "lowest" };
                let count = count
                    .as_ref()
                    .map_or(one.to_owned(), |count| self.atom(count));
                format!("{verb} the {end} {count}")
            }
            PoolWord::Again {
                way,
                times,
                most,
                on,
            } => self.again(things, *way, *times, most.as_ref(), on),
            PoolWord::Joined(other) => format!("together with {}", self.noun(other)),
            PoolWord::Without(other) => format!(
                "less one {one} of the same number for each in {}",
                self.noun(other)
            ),
            PoolWord::Except(other) => format!("leaving out {}", self.noun(other)),
            PoolWord::Chosen { is_kept, dice } => {
                let which = if *is_kept { "all but" } else { "only" };
                format!("rerolling {which} {}", self.noun(dice))
            }
            PoolWord::Beating { ties, other } => format!(
                "keeping those that {} their partner in {} when both are paired off from the \
                 highest down",
                if *ties { "match or beat" } else { "beat" },
                self.noun(other)
            ),
            PoolWord::Scored(score) => format!("with each {one} counted as {}", self.noun(score)),
        };
        Binding::Clause.of(format!("{start}, {then}"))
    }

    fn again(
        &self,
        Things { one, many }: Things,
        way: Again,
        times: Times,
        most: Option<&Expression>,
        on: &[FaceRange],
    ) -> String {
        let faces = self.faces(on);
        let which = match (times, most) {
            (Times::Few, None) => format!("the lowest {one} that shows {faces}"),
            (Times::Few, Some(most)) => {
                format!(
                    "each of the lowest {} {many} that show {faces}",
                    self.atom(most)
                )
            }
            _ => format!("each {one} that shows {faces}"),
        };

        match (way, times == Times::Repeatedly) {
            (Again::Explode, true) => {
                format!("with an extra {one} for {which} (extra {many} can earn more)")
            }
            (Again::Explode, false) => {
                format!("with an extra {one} for {which} (extra {many} earn no more)")
            }
            (Again::Compound, true) => {
                format!("adding another {one} onto {which} (and again while the new one does)")
            }
            (Again::Compound, false) => format!("adding another {one} onto {which} (once only)"),
            (Again::Reroll, true) => format!("rerolling {which} until it does not"),
            (Again::Reroll, false) => format!("rerolling {which} (once only)"),
        }
    }

    pub(super) fn faces(&self, faces: &[FaceRange]) -> String {
        joined(faces.iter().map(|range| self.face_range(range)), "or")
    }

    pub(super) fn face_range(&self, range: &FaceRange) -> String {
        match range {
            FaceRange::Top => "its highest number".to_owned(),
            FaceRange::Only(face) => self.face(face),
            FaceRange::Between(low, high) => {
                format!("from {} to {}", self.face(low), self.face(high))
            }
            FaceRange::AtLeast(low) => format!("{} or more", self.face(low)),
            FaceRange::AtMost(high) => format!("{} or less", self.face(high)),
            FaceRange::Above(low) => format!("more than {}", self.face(low)),
            FaceRange::Below(high) => format!("less than {}", self.face(high)),
        }
    }

    pub(super) fn face(&self, face: &Expression) -> String {
        match face.as_name() {
            Some(symbol) if !self.is_value(symbol) => spaced(symbol),
            _ => self.amount(face).within(Binding::Product),
        }
    }
}
