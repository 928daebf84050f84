//! What the player chooses: decisions, retries, and the aim that the odds suppose.

use super::Teller;
use super::rows::keys_in_words;
use crate::base::number::Number;
use crate::plan::{AimKind, Type};
use crate::render::book::phrase::{joined, sentence, spaced, term};
use crate::syntax::tree::{Decide, Goal, Offered, Retry};

impl Teller<'_, '_> {
    /// What follows the decision's name.
    pub(super) fn decide(&self, decide: &Decide) -> String {
        let names: Vec<String> = match self.value(&decide.name).map(|value| &value.ty) {
            Some(ty @ (Type::Choice(_) | Type::Step(_))) => ty.possible().map(spaced).collect(),
            _ => Vec::new(),
        };
        let options = match &decide.offered {
            Offered::YesNo => "yes or no".to_owned(),
            Offered::Listed(keys, _) if names.is_empty() => keys_in_words(keys),
            Offered::Listed(..) => joined(&names, "or"),
            Offered::Range(low, high) => {
                format!("a number from {} to {}", self.atom(low), self.atom(high))
            }
            Offered::Dice {
                count,
                may_be_fewer,
                from,
            } => {
                let things = self.things_in(from).many;
                let count = match count {
                    Some(count) if *may_be_fewer => format!("up to {}", self.atom(count)),
                    Some(count) => self.atom(count),
                    None => "any".to_owned(),
                };
                format!("{count} of the {things} in {}", self.noun(from))
            }
        };

        let Some(when) = &decide.when else {
            return format!("choose {options}");
        };
        let when = self.condition(when);
        let passed = names
            .first()
            .map(|first| format!(". Otherwise it is {first}"));
        format!(
            "if, as things stand, {when}, choose {options}{}",
            passed.unwrap_or_default()
        )
    }

    pub(super) fn retry(&self, retry: &Retry) -> String {
        let verb = if retry.is_a_decision {
            "you may try again"
        } else {
            "try again"
        };
        let limit = match retry.most.as_number() {
            Some(Number::ONE) => "once".to_owned(),
            _ => format!("up to {} times", self.atom(&retry.most)),
        };
        let offer = match &retry.when {
            Some(when) => format!(
                "if {} on the latest try, {verb}, {limit}",
                self.condition(when)
            ),
            None => format!("{verb}, {limit}"),
        };

        let kept = if retry.keeping.is_empty() {
            "The last try stands.".to_owned()
        } else {
            let goals: Vec<String> = retry.keeping.iter().map(|goal| self.kept(goal)).collect();
            format!("Keep the try {}.", goals.join(", or failing that the one "))
        };
        let count = format!("{} is the number of retries", term(&retry.name));
        format!("{} {kept} {}", sentence(&offer), sentence(&count))
    }

    fn kept(&self, goal: &Goal) -> String {
        match goal.kind {
            AimKind::Chance => format!("in which {}", self.condition(&goal.of)),
            AimKind::Highest => format!("with the highest {}", self.atom(&goal.of)),
            AimKind::Lowest => format!("with the lowest {}", self.atom(&goal.of)),
        }
    }

    /// An aim binds no player. It only says which play the odds and examples are for.
    pub(super) fn aim(&self, goals: &[Goal]) -> String {
        let goals: Vec<String> = goals.iter().map(|goal| self.goal(goal)).collect();
        format!(
            "the odds and examples suppose that you play for {}",
            goals.join(", then ")
        )
    }

    fn goal(&self, goal: &Goal) -> String {
        match goal.kind {
            AimKind::Chance => format!("the best chance that {}", self.condition(&goal.of)),
            AimKind::Highest => format!("the highest {}", self.atom(&goal.of)),
            AimKind::Lowest => format!("the lowest {}", self.atom(&goal.of)),
        }
    }
}
