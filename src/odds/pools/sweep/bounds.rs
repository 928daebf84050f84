//! How far a sweep's outputs can reach, so that they can be packed into one number.

use super::flow::{Flow, Word};
use super::starts::Starts;
use crate::odds::pools::factor_of;
use crate::odds::pools::graph::Graph;
use crate::odds::pools::groups::reach;
use crate::odds::pools::packing::{Bounds, Packing};

/// `None` if the outputs are too wide to share one number.
pub fn packing(graph: &Graph, starts: &Starts, flow: &Flow) -> Option<Packing> {
    let width = graph.outputs.len();
    let groups = starts.groups.iter();
    let of_one: Vec<Vec<Bounds>> = groups
        .map(|group| reach(group.classes.iter(), width))
        .collect();
    let mut bounds = Bounds::of_cases(&starts.cases, &of_one, width);

    // For each answer, what one die can add to it, and how many dice there can be.
    let sums = flow.sums.iter().map(|sum| {
        let worths = Bounds::around(sum.worths.iter().copied());
        (sum.answer, worths, flow.most_dice[sum.stream])
    });
    let lasts = flow.last_questions.iter().map(|last| {
        let values = Bounds::around(flow.values.iter().copied().chain([1]));
        (last.answer, values, flow.most_dice[last.stream])
    });

    for (answer, one_die, dice) in sums.chain(lasts) {
        for (terms, bounds) in graph.outputs.iter().zip(&mut bounds) {
            let times = i128::from(factor_of(answer, terms)) * i128::from(dice.max(1));
            bounds.widen(one_die, times);
        }
    }
    Packing::new(&bounds)
}

/// The most dice that a word's stream can have over a whole sweep, given those before it.
pub fn most_dice(word: &Word, earlier: &[u64]) -> u64 {
    match *word {
        Word::Frontier { most_dice, .. } => most_dice,
        Word::Window(ref window) if window.keeps() => earlier[window.from].min(window.count.into()),
        Word::Window(ref window) => earlier[window.from],
        Word::Filter { from, .. }
        | Word::Distinct(from)
        | Word::Matching(from)
        | Word::Without { from, .. } => earlier[from],
        Word::SetOf { from, size } => earlier[from] / u64::from(size),
        Word::Rise { ref scores, .. } => scores.iter().copied().max().unwrap_or(0).into(),
        Word::Joined(first, second) => earlier[first].saturating_add(earlier[second]),
        Word::Outranking { .. } => 1,
        Word::Wins(ref wins) => earlier[wins.from],
        Word::Best(ref best) => earlier[best.from],
    }
}
