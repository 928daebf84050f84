//! The difference between two rule sets, as text.

use super::figures::{decimal, percent};
use super::grid::grid;
use crate::analysis::diff::{Change, Diff, Effect, Example, Item, Verdict};
use crate::base::diagnostic::list;

pub fn diff([old, new]: [&str; 2], diff: &Diff) -> String {
    let unmeasured = diff.unmeasured.iter().map(|rule| format!("  {rule}\n"));
    let sections = [
        ("Added", items(&diff.added)),
        ("Removed", items(&diff.removed)),
        ("Changed", changes(&diff.changed)),
        ("Buffs", effects(diff, Verdict::Buff)),
        ("Nerfs", effects(diff, Verdict::Nerf)),
        (
            "Mixed: better in one way, and worse in another",
            effects(diff, Verdict::Mixed),
        ),
        (
            "The largest swing, where it is not known which is better",
            effects(diff, Verdict::Unknown),
        ),
        (
            "How the outcomes were ranked, from worst to best",
            rankings(&diff.effects),
        ),
        ("Odds that could not be compared", unmeasured.collect()),
        ("Examples that no longer hold", broken_examples(diff)),
    ];

    let mut text = String::new();
    for (heading, body) in sections {
        if !body.is_empty() {
            text += &format!("\n{heading}\n{body}");
        }
    }
    if text.is_empty() {
        text += "The rules are the same.\n";
    }
    format!("From {old} to {new}\n{text}")
}

/// A few names, and a count of the rest.
fn some_of(names: Vec<String>) -> String {
    const MOST: usize = 4;
    if names.len() <= MOST + 1 {
        return list(names, "and");
    }
    format!(
        "{} and {} more",
        names[..MOST].join(", "),
        names.len() - MOST
    )
}

/// Each description once, with the names that share it.
fn grouped<D: PartialEq>(described: impl Iterator<Item = (String, D)>) -> Vec<(Vec<String>, D)> {
    let mut groups: Vec<(Vec<String>, D)> = Vec::new();
    for (name, description) in described {
        match groups.iter_mut().find(|(_, other)| *other == description) {
            Some((names, _)) => names.push(name),
            None => groups.push((vec![name], description)),
        }
    }
    groups
}

fn items(items: &[Item]) -> String {
    items
        .iter()
        .map(|item| format!("  {} {}\n", item.kind, item.title))
        .collect()
}

fn changes(changes: &[Change]) -> String {
    let described = changes
        .iter()
        .map(|change| (change.item.title.to_string(), changed_lines(change)));
    let mut text = String::new();
    for (names, lines) in grouped(described) {
        text += &format!("  {}\n{lines}", some_of(names));
    }
    text
}

fn changed_lines(change: &Change) -> String {
    let mut text = String::new();
    for line in &change.lines_removed {
        text += &format!("    - {line}\n");
    }
    for line in &change.lines_added {
        text += &format!("    + {line}\n");
    }
    if text.is_empty() {
        text += "    through a rule, ladder or die that it relies on, or the order of its lines\n";
    }
    text
}

fn effects(diff: &Diff, verdict: Verdict) -> String {
    let mut described = Vec::new();
    for effect in diff.effects_at_the_table() {
        if effect.verdict == verdict {
            let told = |example| (swing(example), before_and_after(effect, example));
            let examples: Vec<_> = effect.examples.iter().map(told).collect();
            described.push((effect.rule.to_string(), examples));
        }
    }

    let mut rows = Vec::new();
    for (names, examples) in grouped(described.into_iter()) {
        rows.push(vec![String::new(), some_of(names)]);
        for (swing, sentence) in examples {
            rows.push(vec![swing, sentence]);
        }
    }
    grid(&rows, "  ", |column| column == 0)
}

fn rankings(effects: &[Effect]) -> String {
    let described = effects.iter().filter_map(|effect| {
        let ranking = effect.ranking.as_ref()?;
        Some((effect.rule.to_string(), ranking.explanation()))
    });

    let mut text = String::new();
    for (names, explanation) in grouped(described) {
        text += &format!("  {}\n    {explanation}\n", some_of(names));
    }
    text
}

/// A chance swings by percentage points, and a mean by its own units.
fn swing(example: &Example) -> String {
    let points = example.swing() * 100.0;
    if example.outcomes.is_empty() {
        format!("{:+.2}", example.swing())
    } else if points.abs() < 0.005 {
        "under 0.01 points".to_owned()
    } else {
        format!("{points:+.2} points")
    }
}

fn before_and_after(effect: &Effect, example: &Example) -> String {
    let value = effect.of.as_ref().map(ToString::to_string);
    let mut sentence = if example.outcomes.is_empty() {
        let name = value.unwrap_or_default();
        let before = decimal(example.before);
        let after = decimal(example.after);
        format!("{name} goes from {before} to {after} on average")
    } else {
        let name = match value {
            Some(value) => format!("{value} = {}", example.chance_name()),
            None => example.chance_name(),
        };
        let before = percent(example.before);
        let after = percent(example.after);
        format!("{name} goes from {before} to {after}")
    };

    if let Some(character) = &example.character {
        sentence += &format!(" for {character}");
    }
    if !example.inputs.is_empty() {
        let inputs = example
            .inputs
            .iter()
            .map(|(name, value)| format!("{name} = {value}"));
        sentence += &format!(", with {}", list(inputs, "and"));
    }
    if !example.is_usual {
        sentence += " (less usual inputs)";
    }
    sentence + "."
}

fn broken_examples(diff: &Diff) -> String {
    let mut text = String::new();
    for broken in &diff.broken_examples {
        text += &format!("  \"{}\" ({})\n", broken.example, broken.span);
        for reason in &broken.reasons {
            text += &format!("    {reason}\n");
        }
    }
    text
}
