//! What a change to one rule does to its odds.

use std::cell::LazyCell;

use serde::Serialize;

use super::aimed::aimed_settings;
use super::ranking::{Ranking, ranking};
use super::swing::{Example, Swing, widest_swing};
use super::trial::{Rarity, SIDE_WORK, Sample, Samples, Sheets, Side, samples, trials};
use super::usual::usual_trials;
use super::verdict::{Verdict, judge};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;
use crate::base::name::Key;
use crate::plan::Plan;
use crate::query::roll::{Shown, as_map};
use crate::query::survey::thinned;

/// The sets of inputs tried for each rule, before those that vary an optional input.
const SETTINGS: usize = 500;
/// How many of a rule's last values are compared, if its outcome never changes.
const VALUES_COMPARED: usize = 6;
/// How many of the settings aimed at a change get the chance to overturn a verdict.
const SECOND_OPINIONS: usize = 64;

/// The largest change that was found in one rule, and what the change means at the table.
#[derive(Serialize)]
pub struct Effect {
    pub rule: Shown,
    /// The outcome whose chance changes, or else `of` is the one whose mean does.
    pub outcome: Option<Shown>,
    pub of: Option<Key>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub character: Option<Shown>,
    #[serde(serialize_with = "as_map")]
    pub inputs: Vec<(Key, Shown)>,
    pub before: f64,
    pub after: f64,
    pub swing: f64,
    pub settings_changed: usize,
    pub settings_tried: usize,
    pub verdict: Verdict,
    /// What the verdict rests on. There is none if the verdict is unknown.
    pub ranking: Option<Ranking>,
    /// The largest gain and loss, the more usual first. With no verdict, the largest swing.
    pub examples: Vec<Example>,
}

/// Looks at the outcome and then, if that never changes, at the last few values in turn.
pub fn effect(sides: [Side; 2], characters: &[Sheets]) -> Result<Option<Effect>, Diagnostic> {
    let [old, new] = sides;
    let survey = new.survey();
    let unusual = |settings| trials(sides, settings, None, Rarity::Unusual);
    let usual = usual_trials(sides, characters);
    let spread = unusual(survey.settings(SETTINGS));
    let aimed_settings = aimed_settings(old.plan, new.plan, &survey);
    let aimed = LazyCell::new(|| unusual(aimed_settings.clone()));

    let mut compared = vec![None];
    let shared = shared_values(old.plan, new.plan);
    compared.extend(shared.into_iter().rev().take(VALUES_COMPARED).map(Some));

    for value in compared {
        let usual = samples(sides, value, &usual, SIDE_WORK).all;
        let Samples { all, failure } = samples(sides, value, &spread, limits::QUICK_WORK);
        let failure = failure.filter(|mistake| all.is_empty() || mistake.0.code == Code::Limit);

        // The aimed settings may be far larger than the rule is meant for, so they may fail.
        let mut found = largest_effect(new.plan, value, &all);
        let mut others = Vec::new();
        if found.is_none() && failure.is_none() {
            others = samples(sides, value, &aimed, limits::QUICK_WORK).all;
            found = largest_effect(new.plan, value, &others);
        } else if value.is_none() {
            let few = unusual(thinned(&aimed_settings, SECOND_OPINIONS));
            others = samples(sides, value, &few, SIDE_WORK).all;
        }

        if let Some(mut effect) = found.or_else(|| largest_effect(new.plan, value, &usual)) {
            let seen: Vec<&Sample> = usual.iter().chain(&all).chain(&others).collect();
            effect.weigh(sides, &seen);
            return Ok(Some(effect));
        }
        if let Some(failure) = failure {
            return Err(failure);
        }
    }
    Ok(None)
}

impl Effect {
    /// Says whether it is for better or worse, and picks the situations that show it.
    fn weigh(&mut self, sides: [Side; 2], samples: &[&Sample]) {
        let [_, new] = sides;
        if self.of.is_none()
            && let Some(ranking) = ranking(sides, samples)
            && let Some((verdict, examples)) = judge(new.plan, &ranking, samples)
        {
            self.verdict = verdict;
            self.ranking = Some(ranking);
            self.examples = examples;
            return;
        }

        let swings = samples.iter().filter_map(|sample| widest_swing(sample));
        let telling = Swing::most_telling(swings);
        self.examples = Vec::from_iter(telling.map(|swing| swing.example(new.plan)));
    }
}

/// The values that both plans have, apart from inputs and the outcome.
fn shared_values<'p>(old: &Plan, new: &'p Plan) -> Vec<&'p Key> {
    new.visible()
        .filter(|(_, value)| value.is_scalar && !value.role.is_input())
        .map(|(_, value)| &value.name.key)
        .filter(|key| key.as_str() != "outcome" && old.find(key.as_str()).is_some())
        .collect()
}

/// The sample in which `value`, or else the outcome, changes most.
fn largest_effect(plan: &Plan, value: Option<&Key>, samples: &[Sample]) -> Option<Effect> {
    let swings: Vec<Swing> = samples.iter().filter_map(widest_swing).collect();
    let settings_changed = swings.len();
    let largest = Swing::largest(swings)?;

    Some(Effect {
        rule: Shown::of_name(&plan.name),
        outcome: largest.outcomes.first().cloned(),
        of: value.cloned(),
        character: largest.trial.new.character(),
        inputs: largest.trial.new.shown_inputs(plan),
        before: largest.before,
        after: largest.after,
        swing: largest.after - largest.before,
        settings_changed,
        settings_tried: samples.len(),
        verdict: Verdict::Unknown,
        ranking: None,
        examples: Vec::new(),
    })
}
