//! Totals that are told in words: `6, 5 and 2, for a total of 13`.

use crate::rulebook::proof::claim::{Claim, Force, Printed, Topic};
use crate::rulebook::proof::cues::Cue;
use crate::rulebook::proof::scene::{FigureKind, Scene};
use crate::rulebook::term::{FigureId, Operator, Term};

/// The most words from the last part of a sum to its total.
const NEAR: usize = 9;
/// How many figures back a score may have been stated.
const MOST_FIGURES_BACK: usize = 8;
/// A total further than this share from its parts has parts that were not seen.
const WIDEST_SLIP: f64 = 0.25;

pub fn claims(scene: &Scene) -> Vec<Claim> {
    let mut claims = Vec::new();
    for passage in scene.paragraphs() {
        for total in passage.figures.clone().skip(1) {
            let figure = &scene.figures[total];
            let is_amount = matches!(figure.kind, FigureKind::Digits | FigureKind::Step);
            // In `a 5 for a total of 13`, the word belongs to the figure after it.
            let leads_to_a_total = passage.figures.contains(&(total + 1))
                && scene.share_a_sentence(total, total + 1)
                && scene.figures[total + 1].before.has(Cue::Total);
            let is_result = figure.before.has(Cue::Total)
                || (figure.after.has(Cue::Total) && !leads_to_a_total)
                || (figure.step.is_some() && figure.before.has(Cue::Result));
            if is_amount
                && is_result
                && scene.share_a_sentence(total - 1, total)
                && scene.between(total - 1, total).len() <= NEAR
            {
                claims.extend(claim(scene, total));
            }
        }
    }
    claims
}

fn claim(scene: &Scene, total: FigureId) -> Option<Claim> {
    let list = list_ending_at(scene, total - 1);
    let readings = if scene.figures[list[0]].is_rolled() && follows_roll_at_once(scene, list[0]) {
        dice_and_scores(scene, &list)?
    } else if !scene.figures[total].before.has(Cue::Total) || are_extra_dice(scene, list[0]) {
        return None;
    } else if list.len() > 1 {
        vec![Term::sum(list)?]
    } else {
        vec![amounts_of_one_unit(scene, total)?]
    };
    Some(Claim {
        printed: Printed::Figure(total),
        readings,
        force: Force::Likely,
        topic: Topic::Sum,
    })
}

/// The figures of `6, a 5 and a 2`.
fn list_ending_at(scene: &Scene, last: FigureId) -> Vec<FigureId> {
    let is_listed = |earlier: FigureId| {
        let joint = scene.between(earlier, earlier + 1);
        scene.share_a_sentence(earlier, earlier + 1)
            && scene.figures[earlier].kind == FigureKind::Digits
            && (1..=3).contains(&joint.len())
            && joint
                .iter()
                .all(|token| token.is(",") || scene.lexicon.joining.contains(&token.key))
    };
    let length = (0..last)
        .rev()
        .take_while(|&earlier| is_listed(earlier))
        .count();
    (last - length..=last).collect()
}

/// `rolls a 6`, and not `the wounds rolled were 6`.
fn follows_roll_at_once(scene: &Scene, first: FigureId) -> bool {
    let earlier = scene.passage_of(first).words[..scene.figures[first].first_word]
        .iter()
        .rev();
    let mut words =
        earlier.filter(|token| token.is_word() && !scene.lexicon.joining.contains(&token.key));
    words
        .next()
        .is_some_and(|word| scene.lexicon.cues(word).has(Cue::Rolling))
}

/// `The extra dice show 1 and 3`: their total takes in the dice before them.
fn are_extra_dice(scene: &Scene, first: FigureId) -> bool {
    let cues = |word| scene.lexicon.cues(word);
    let mut pairs = scene.sentence_of(first).windows(2);
    pairs.any(|pair| cues(&pair[0]).has(Cue::Adding) && cues(&pair[1]).has(Cue::Rolling))
}

/// A roll has scores added to it, so it can be judged only if some are stated. Which of them count
/// is not known, so any will do.
fn dice_and_scores(scene: &Scene, dice: &[FigureId]) -> Option<Vec<Term>> {
    let first = dice[0];
    let earlier = (scene.reach_of(scene.figures[first].passage)..first)
        .rev()
        .take(MOST_FIGURES_BACK);
    let scores: Vec<FigureId> = earlier.filter(|&id| is_score(scene, id)).collect();

    let words = scene.passage_of(first).words;
    if scores.is_empty() || dice.len() > 1 || scene.lexicon.talents.find(words).is_some() {
        return None;
    }

    let rolled = Term::sum(dice.iter().copied())?;
    let mut readings = Vec::new();
    for (at, &score) in scores.iter().enumerate() {
        readings.push(rolled.clone().with(Operator::Add, Term::Figure(score)));
        for &other in scores[..at]
            .iter()
            .filter(|&&other| scene.figures[other].step.is_none())
        {
            readings.push(
                rolled
                    .clone()
                    .with(Operator::Add, Term::sum([score, other])?),
            );
        }
    }
    readings.sort_by_key(|term| term.figures().len());
    Some(readings)
}

/// A figure beside the name of a skill or an attribute, or a modifier.
pub fn is_score(scene: &Scene, id: FigureId) -> bool {
    const BESIDE: usize = 3;

    let figure = &scene.figures[id];
    let words = scene.passage_of(id).words;
    let extent = figure.extent();
    let around = &words[extent.start.saturating_sub(BESIDE)..words.len().min(extent.end + BESIDE)];
    let is_named = [&scene.lexicon.skills, &scene.lexicon.attributes]
        .iter()
        .any(|names| names.find(around).is_some());
    let is_modifier = figure.is_signed && figure.step.is_none() && !figure.is_rolled();
    is_named || is_modifier
}

/// `A door costs 40 gp and a lock 15 gp, for a total of 55 gp`.
fn amounts_of_one_unit(scene: &Scene, total: FigureId) -> Option<Term> {
    let unit = scene.figures[total].unit?;
    let earlier = (0..total)
        .rev()
        .take_while(|&id| scene.share_a_sentence(id, total));
    let mut parts: Vec<FigureId> = earlier
        .filter(|&id| scene.figures[id].unit == Some(unit))
        .collect();
    parts.reverse();

    let sum: f64 = parts.iter().map(|&id| scene.number(id).to_f64()).sum();
    let is_near = (scene.number(total).to_f64() - sum).abs() <= sum * WIDEST_SLIP;
    Term::sum(parts.iter().copied()).filter(|_| parts.len() > 1 && is_near)
}
