//! What an example has said of one person.

use crate::base::name::{Key, Name};
use crate::base::number::Number;
use crate::base::source::Span;
use crate::plan::{Plan, Type};
use crate::rulebook::proof::scene::Scene;
use crate::rulebook::term::{Argument, Operator, Play, Term};
use crate::syntax::tree::Face;

/// Something that is said to be an input or a value.
#[derive(Clone)]
pub struct Told {
    pub key: Key,
    pub argument: Argument,
    /// The words that say it.
    pub span: Span,
    /// `None` for a step or a choice.
    pub number: Option<Number>,
}

impl Told {
    pub fn choice(key: &Key, name: Name) -> Self {
        Self {
            key: key.clone(),
            span: name.span.clone(),
            argument: Argument::Choice(name),
            number: None,
        }
    }

    pub fn is_signed(&self) -> bool {
        !self.span.text().starts_with(char::is_alphanumeric)
    }
}

#[derive(Clone, Default)]
pub struct Person {
    pub name: Option<Key>,
    /// The character of the rules that they are, whose sheet gives what the example does not.
    pub character: Option<Name>,
    /// The group of the pronouns used of them.
    pub pronoun: Option<usize>,
    pub inputs: Vec<Told>,
    /// Numbers that were their inputs until others were stated, which may have been someone else's.
    pub former: Vec<Told>,
    /// Inputs that the example only mentions. Those that it states overrule them.
    pub setting: Vec<Told>,
    pub is_setting_borrowed: bool,
    /// Values that the text states and that could not be worked out.
    pub believed: Vec<Told>,
    pub dice: Vec<Face>,
    /// The values claimed since an input was last set.
    pub claimed: Vec<Key>,
    /// Whether a claim of theirs was passed over, so that later ones may be off for the same reason.
    pub has_been_excused: bool,
}

impl Person {
    /// A new situation sets the earlier difficulty aside, and all that followed from it but the roll.
    pub fn set(&mut self, told: Told, plan: &Plan) {
        let is_change = self
            .inputs
            .iter()
            .any(|old| old.key == told.key && old.number != told.number);
        if told.number.is_none() || is_change {
            self.believed
                .retain(|value| plan.find(value.key.as_str()) == plan.result());
        }

        let old = self.inputs.extract_if(.., |old| old.key == told.key);
        self.former.extend(old.filter(|old| old.number.is_some()));
        self.inputs.push(told);
        self.claimed.clear();
    }

    /// Two numbers for one input in one sentence are added if they are signed, and are otherwise of
    /// no use.
    pub fn tell(&mut self, mut told: Told, plan: &Plan, scene: &Scene) {
        let is_in_same_sentence =
            |old: &&Told| match (scene.figure_at(&old.span), scene.figure_at(&told.span)) {
                (Some(a), Some(b)) => a != b && scene.share_a_sentence(a, b),
                _ => false,
            };
        let earlier = self
            .inputs
            .iter()
            .filter(|old| old.key == told.key && self.claimed.is_empty())
            .find(is_in_same_sentence);

        if let Some(old) = earlier
            && let (Some(first), Some(second)) = (old.number, told.number)
            && let (Argument::Term(left), Argument::Term(right)) = (&old.argument, &told.argument)
        {
            if old.is_signed() && told.is_signed() {
                told.argument = Argument::Term(left.clone().with(Operator::Add, right.clone()));
                told.number = first.plus(second);
            } else if first != second {
                self.inputs.retain(|old| old.key != told.key);
                return;
            }
        }
        self.set(told, plan);
    }

    pub fn believe(&mut self, told: Told) {
        self.believed.retain(|old| old.key != told.key);
        self.believed.push(told);
    }

    /// The rule with all that is known of them. What is said later overrules what was said earlier.
    pub fn play(&self, plan: &Plan, scene: &Scene) -> Play {
        let mut play = Play::of(&plan.name);
        play.character = self.character.clone();
        let is_input = |name: &Name| {
            plan.find(name.key.as_str())
                .is_some_and(|id| plan.value(id).role.is_input())
        };

        for told in self
            .setting
            .iter()
            .chain(&self.inputs)
            .chain(&self.believed)
        {
            let value = plan.find(told.key.as_str()).map(|id| plan.value(id));
            let Some(value) = value.filter(|value| value.is_scalar) else {
                continue;
            };
            // A situation that is named later decides the difficulty afresh.
            if value.role.is_input() && matches!(value.ty, Type::Choice(_)) {
                play.inputs.retain(|(name, _)| is_input(name));
            }
            play.inputs.retain(|(name, _)| *name != value.name);
            play.inputs
                .push((value.name.clone(), told.argument.clone()));
        }

        play.dice = self
            .dice
            .iter()
            .filter_map(|face| scene.figure_at(&face.span))
            .map(Term::Figure)
            .collect();
        play
    }

    /// The last of their dice and believed values, in the order of the text.
    pub fn last_number(&self) -> Option<&Span> {
        let dice = self.dice.iter().map(|face| &face.span);
        dice.chain(self.believed.iter().map(|told| &told.span))
            .max_by_key(|span| span.range().start)
    }

    pub fn has_a_score(&self) -> bool {
        self.inputs.iter().any(|told| told.number.is_some())
    }

    /// Someone who comes in with no situation of their own is probably in the last person's.
    pub fn join(&mut self, last: &Self) {
        let is_named = |told: &&Told| told.number.is_none();
        if !self.setting.is_empty()
            || !self.believed.is_empty()
            || self.inputs.iter().any(|told| is_named(&told))
        {
            return;
        }
        self.setting = last
            .setting
            .iter()
            .chain(last.inputs.iter().filter(is_named))
            .cloned()
            .collect();
        // "The riddle is Hard" is about nobody's roll but the next.
        self.is_setting_borrowed =
            last.is_setting_borrowed || last.has_a_score() || !last.dice.is_empty();
    }
}
