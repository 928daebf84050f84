//! How one figure moves in one situation, and which of many such moves is worth telling.

use serde::Serialize;

use super::trial::{NOTICED, Rarity, Sample, Trial};
use crate::base::diagnostic::list;
use crate::base::name::Key;
use crate::plan::Plan;
use crate::query::roll::{Shown, as_map};

/// One situation that shows what a change does.
#[derive(Serialize)]
pub struct Example {
    /// The outcomes whose chance moves. With none, it is a mean that does.
    pub outcomes: Vec<Shown>,
    /// Whether the chance also counts every outcome that ranks above them.
    pub or_better: bool,
    pub character: Option<Shown>,
    #[serde(serialize_with = "as_map")]
    pub inputs: Vec<(Key, Shown)>,
    pub before: f64,
    pub after: f64,
    /// False if it took inputs that the characters, examples and ladders do not suggest.
    pub is_usual: bool,
}

impl Example {
    pub fn swing(&self) -> f64 {
        self.after - self.before
    }

    /// `Success`, or `Success or better`.
    pub fn chance_name(&self) -> String {
        let mut names: Vec<String> = self.outcomes.iter().map(Shown::to_string).collect();
        if self.or_better {
            names.push("better".to_owned());
        }
        list(names, "or")
    }
}

pub struct Swing<'t> {
    pub trial: &'t Trial,
    pub outcomes: &'t [Shown],
    pub or_better: bool,
    pub before: f64,
    pub after: f64,
}

impl Swing<'_> {
    pub fn size(&self) -> f64 {
        (self.after - self.before).abs()
    }

    /// Of equal swings, the first.
    pub fn largest(swings: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut largest: Option<Self> = None;
        for swing in swings {
            if swing.size() > largest.as_ref().map_or(0.0, Self::size) + NOTICED {
                largest = Some(swing);
            }
        }
        largest
    }

    /// The largest among the most usual situations that have one.
    pub fn most_telling(swings: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut swings = Vec::from_iter(swings);
        let rarity = swings.iter().map(|swing| swing.trial.rarity).min()?;
        swings.retain(|swing| swing.trial.rarity == rarity);
        Self::largest(swings)
    }

    pub fn example(&self, plan: &Plan) -> Example {
        Example {
            outcomes: self.outcomes.to_vec(),
            or_better: self.or_better,
            character: self.trial.new.character(),
            inputs: self.trial.new.shown_inputs(plan),
            before: self.before,
            after: self.after,
            is_usual: self.trial.rarity != Rarity::Unusual,
        }
    }
}

/// Of two outcomes that trade places, the one listed first is named.
pub fn widest_swing(sample: &Sample) -> Option<Swing<'_>> {
    let Sample {
        trial,
        before,
        after,
    } = sample;
    let swing = |outcomes, before, after| Swing {
        trial,
        outcomes,
        or_better: false,
        before,
        after,
    };

    let mut swings = Vec::new();
    for (outcome, _) in after.chances.iter().chain(&before.chances) {
        let alone = std::slice::from_ref(outcome);
        swings.push(swing(
            alone,
            before.chance_of(outcome),
            after.chance_of(outcome),
        ));
    }
    swings.push(swing(
        &[],
        before.mean.unwrap_or(0.0),
        after.mean.unwrap_or(0.0),
    ));
    Swing::largest(swings)
}
