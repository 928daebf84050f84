//! Ranks a rule's outcomes from worst to best, by what the rule does and never by their names.
//!
//! The outcomes are first put in a line, by a value that the dice decide. Which end is the good one
//! is a second question: a high total wins in one game and loses in the next.

mod direction;
mod evidence;
mod order;

use serde::Serialize;

use super::trial::{NOTICED, Rarity, Sample, Side, Situation};
use super::usual::middles;
use crate::base::diagnostic::list;
use crate::base::name::Key;
use crate::query::roll::Shown;
use direction::directed;
use evidence::Evidence;
use order::Order;

/// More outcomes than this are the rows of a table, and no scale of success.
const MOST_OUTCOMES: usize = 16;
/// How many usual situations are studied, beside one for each outcome.
const SITUATIONS: usize = 6;

#[derive(Serialize)]
pub struct Ranking {
    /// From the worst to the best. Those of one list are not ranked against each other.
    pub outcomes: Vec<Vec<Shown>>,
    #[serde(flatten)]
    pub ground: Ground,
}

/// What tells the good end from the bad.
#[derive(Clone, Serialize)]
#[serde(tag = "by", content = "name", rename_all = "snake_case")]
pub enum Ground {
    Aim,
    /// The input that holds a character's rank.
    Rank(Key),
    /// An input or a rolled value of which more is taken to be better, as the lines' order suggests.
    Assumption(Key),
}

impl Ranking {
    /// One or two sentences, so that an author can see whether it is right.
    pub fn explanation(&self) -> String {
        let tiers = self.outcomes.iter().map(|tier| list(tier, "or"));
        let line = tiers.collect::<Vec<_>>().join(" < ");
        match &self.ground {
            Ground::Aim => format!("{line}, going by `aim for`."),
            Ground::Rank(input) => {
                format!("{line}, since `{input}` rises with a character's rank.")
            }
            Ground::Assumption(value) => format!(
                "{line}, if a higher `{value}` is better. If it is worse, swap buff and nerf."
            ),
        }
    }
}

/// The old rule is asked first, and the new one only about outcomes that this leaves unplaced.
pub fn ranking([old, new]: [Side; 2], samples: &[&Sample]) -> Option<Ranking> {
    let outcomes = outcomes_seen(samples)?;
    let studied = worth_studying(&outcomes, samples);
    let study = |side: Side, situations: Vec<&Situation>| {
        directed(&Evidence {
            side,
            outcome: side.plan.value(side.plan.outcome?),
            outcomes: &outcomes,
            situations,
        })
    };

    let mut found = study(
        old,
        studied.iter().map(|sample| &sample.trial.old).collect(),
    );
    let is_whole = |(order, _): &(Order, Ground)| order.tiers().concat().len() == outcomes.len();
    if !found.as_ref().is_some_and(is_whole) {
        let later = study(
            new,
            studied.iter().map(|sample| &sample.trial.new).collect(),
        );
        found = match (found, later) {
            (Some((order, ground)), Some((later, _))) => Some((order.with(&later), ground)),
            (found, later) => found.or(later),
        };
    }

    let (order, ground) = found?;
    let named = |tier: &Vec<usize>| tier.iter().map(|&at| outcomes[at].clone()).collect();
    Some(Ranking {
        outcomes: order.tiers().iter().map(named).collect(),
        ground,
    })
}

/// `None` if there are too many to rank.
fn outcomes_seen(samples: &[&Sample]) -> Option<Vec<Shown>> {
    let mut outcomes: Vec<Shown> = Vec::new();
    for sample in samples {
        for (outcome, _) in sample.before.chances.iter().chain(&sample.after.chances) {
            if *outcome != Shown::refused() && !outcomes.iter().any(|own| own.is_same(outcome)) {
                outcomes.push(outcome.clone());
            }
        }
        if outcomes.len() > MOST_OUTCOMES {
            return None;
        }
    }
    Some(outcomes)
}

/// A few everyday samples and, for each outcome, a usual one in which it is most in doubt.
fn worth_studying<'s>(outcomes: &[Shown], samples: &[&'s Sample]) -> Vec<&'s Sample> {
    let mut everyday = samples.to_vec();
    everyday.retain(|sample| sample.trial.rarity == Rarity::Everyday);
    let mut studied = middles(&everyday, SITUATIONS);

    for outcome in outcomes {
        let doubt = |sample: &Sample| {
            let chances = [&sample.before, &sample.after].map(|side| side.chance_of(outcome));
            chances
                .map(|chance| chance * (1.0 - chance))
                .iter()
                .sum::<f64>()
        };
        let in_doubt = samples.iter().filter(|sample| doubt(sample) > NOTICED);
        studied.extend(in_doubt.min_by(|a, b| {
            let by_rarity = a.trial.rarity.cmp(&b.trial.rarity);
            by_rarity.then(doubt(b).total_cmp(&doubt(a)))
        }));
    }
    studied
}
