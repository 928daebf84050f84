//! Whether a change is a buff or a nerf, given how the outcomes rank.

use serde::{Deserialize, Serialize};

use super::ranking::Ranking;
use super::swing::{Example, Swing};
use super::trial::{NOTICED, Sample};
use crate::plan::Plan;
use crate::query::roll::Shown;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Some chance of "this or better" rises, and none falls.
    Buff,
    Nerf,
    Mixed,
    Unknown,
}

/// `None` if the answer hangs on outcomes that are not ranked against each other.
pub fn judge(
    plan: &Plan,
    ranking: &Ranking,
    samples: &[&Sample],
) -> Option<(Verdict, Vec<Example>)> {
    let tiers = &ranking.outcomes;
    let mut gains = Vec::new();
    let mut losses = Vec::new();
    for sample in samples {
        if moves_an_unranked_outcome(tiers, sample) {
            return None;
        }
        for tier in 1..tiers.len() {
            let swing = at_least(&tiers[tier..], sample);
            if swing.after > swing.before + NOTICED {
                gains.push(swing);
            } else if swing.after < swing.before - NOTICED {
                losses.push(swing);
            }
        }
    }

    let holds = |sign| samples.iter().all(|sample| only_moves(sign, tiers, sample));
    let verdict = match (gains.is_empty(), losses.is_empty()) {
        (false, false) => Verdict::Mixed,
        (false, true) if holds(1.0) => Verdict::Buff,
        (true, false) if holds(-1.0) => Verdict::Nerf,
        _ => return None,
    };

    let telling = [gains, losses].into_iter().filter_map(Swing::most_telling);
    let mut telling: Vec<Swing> = telling.collect();
    telling.sort_by(|a, b| {
        let by_rarity = a.trial.rarity.cmp(&b.trial.rarity);
        by_rarity.then((b.size() > a.size() + NOTICED).cmp(&(a.size() > b.size() + NOTICED)))
    });
    let examples = telling.iter().map(|swing| swing.example(plan));
    Some((verdict, examples.collect()))
}

/// The chance of the first of these tiers or better.
fn at_least<'t>(tiers: &'t [Vec<Shown>], sample: &'t Sample) -> Swing<'t> {
    Swing {
        trial: &sample.trial,
        outcomes: &tiers[0],
        or_better: tiers.len() > 1,
        before: sample.before.chance_of_any(tiers.iter().flatten()),
        after: sample.after.chance_of_any(tiers.iter().flatten()),
    }
}

fn gain(sample: &Sample, outcome: &Shown) -> f64 {
    sample.after.chance_of(outcome) - sample.before.chance_of(outcome)
}

fn moves_an_unranked_outcome(tiers: &[Vec<Shown>], sample: &Sample) -> bool {
    let is_ranked = |outcome| tiers.iter().flatten().any(|own| own.is_same(outcome));
    let mut all = sample.before.chances.iter().chain(&sample.after.chances);
    all.any(|(outcome, _)| gain(sample, outcome).abs() > NOTICED && !is_ranked(outcome))
}

/// Whether chance moves only up, or with a `sign` of -1 only down, whatever the order inside each
/// tier. All that a tier's outcomes lose must then be found in the tiers above.
fn only_moves(sign: f64, tiers: &[Vec<Shown>], sample: &Sample) -> bool {
    let mut gained_above = 0.0;
    for tier in tiers.iter().rev() {
        let gains = tier.iter().map(|outcome| sign * gain(sample, outcome));
        let lost: f64 = gains.clone().map(|gain| gain.min(0.0)).sum();
        if gained_above + lost < -NOTICED {
            return false;
        }
        gained_above += gains.sum::<f64>();
    }
    true
}
