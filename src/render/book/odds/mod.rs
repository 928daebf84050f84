//! A rule's odds, as a chart or as a small table.

mod choice;

pub use choice::odds;

use super::part::{MarkedRow, Part, Table};
use super::phrase::{figure, joined, readable, sentence, spaced, term};
use super::press::{Press, Subject};
use crate::base::name::Key;
use crate::base::printable::printable;
use crate::compile::Id;
use crate::plan::{Plan, Type};
use crate::play::Setup;
use crate::query::chances::{Chances, Row};
use crate::query::survey::thinned;
use crate::render::chart::{Figures, chart_as_table, chart_figures, inline_chart};

/// What fits across a printed column, and down a small table.
const MOST_COLUMNS: usize = 7;
const MOST_ROWS: usize = 14;

pub fn for_designer(press: &Press, subject: &Subject, plan: &Plan) -> Option<Part> {
    as_chart(&chances(press, subject, plan)?).or_else(|| left_out(press, subject))
}

/// Odds that are in the book.
pub struct Printed {
    rule: Id,
    outcomes: Vec<Key>,
    table: Table,
}

/// `None` too if the book has them already, or has those of a rule that this one only varies.
pub fn for_players(press: &Press, subject: &Subject, plan: &Plan) -> Option<Part> {
    let lineage = press.people.compiler.catalog.lineage(subject.id);
    let names = plan
        .outcome
        .into_iter()
        .flat_map(|id| plan.value(id).ty.names());
    let outcomes: Vec<Key> = names.map(|name| name.key.clone()).collect();
    let is_base = |other: &Printed| lineage.contains(&other.rule) && other.outcomes == outcomes;
    if press.odds_shown.borrow().iter().any(is_base) {
        return None;
    }

    let chances = chances(press, subject, plan)?;
    let figures = chart_figures(&chances).or_else(|| left_out(press, subject))?;
    let table = small_table(&figures);
    let mut printed = press.odds_shown.borrow_mut();
    let is_repeated = printed.iter().any(|other| other.table == table);
    printed.push(Printed {
        rule: subject.id,
        outcomes,
        table: table.clone(),
    });
    if is_repeated {
        return None;
    }

    if table.rows.len() > MOST_ROWS {
        return as_chart(&chances);
    }
    Some(Part::Odds {
        caption: caption(press, plan, &chances, &figures),
        table,
        svg: None,
    })
}

pub fn as_chart(chances: &Chances) -> Option<Part> {
    let (caption, mut rows) = chart_as_table(chances)?;
    for cell in rows.iter_mut().flatten() {
        *cell = printable(cell).into_owned();
    }
    Some(Part::Odds {
        caption: sentence(&printable(&caption)),
        table: Table {
            columns: rows.remove(0),
            rows: rows.into_iter().map(MarkedRow::plain).collect(),
        },
        svg: Some(inline_chart(chances).ok()?),
    })
}

fn chances(press: &Press, subject: &Subject, plan: &Plan) -> Option<Chances> {
    let has_odds = plan.rolls_dice() && (plan.outcome.is_some() || plan.result().is_some());
    if !has_odds {
        return None;
    }
    odds(press.people, subject.id, plan).or_else(|| left_out(press, subject))
}

fn left_out<T>(press: &Press, subject: &Subject) -> Option<T> {
    let name = subject.declaration.name;
    if !press.is_shipped(subject.declaration.line) {
        let message = format!(
            "The odds of {name} are not in the book, since no usual inputs give them quickly."
        );
        let help = format!(
            "Choose the inputs yourself, in a line of its prose such as `rules: odds of {} …` in backticks.",
            name.key
        );
        press.left_out(message, &name.span, &help);
    }
    None
}

/// `The chance of Success, by rank, when stat is 2.`
fn caption(press: &Press, plan: &Plan, chances: &Chances, figures: &Figures) -> String {
    let mut caption = spaced(&figures.subject);
    let varied = chances.varied();
    let Some(row) = chances.rows.first() else {
        return sentence(&caption);
    };
    if !varied.is_empty() {
        caption += &format!(", by {}", term(&figures.across));
    }

    let mut fixed = Vec::new();
    for (at, (name, value)) in row.inputs.iter().enumerate() {
        if !varied.contains(&at) {
            fixed.push(format!("{} is {}", term(name), figure(spaced(value))));
        }
    }
    fixed.extend(scores_assumed(press, plan, row));
    if !fixed.is_empty() {
        caption += &format!(", when {}", joined(fixed, "and"));
    }
    sentence(&caption)
}

/// What stood in for a character's scores, as the 2 of `my attribute otherwise 2` does.
fn scores_assumed(press: &Press, plan: &Plan, row: &Row) -> Vec<String> {
    let frame = Setup::new(&press.people.compiler.allowance).before_dice(plan);
    let mut assumed = Vec::new();
    for input in plan
        .inputs()
        .filter(|input| matches!(input.ty, Type::Number))
    {
        let is_a_score = input
            .default
            .as_ref()
            .is_some_and(|default| default.text.starts_with("my "));
        let is_given = row.inputs.iter().any(|(name, _)| *name == input.name.key);
        if is_a_score
            && !is_given
            && let Ok(shown) = frame.show(plan, input.base)
        {
            assumed.push(format!("{} is {}", term(&input.name), figure(shown)));
        }
    }
    assumed
}

/// Numbers are narrow, so they go across and the names of the lines go down.
fn small_table(figures: &Figures) -> Table {
    let cell = |value: Option<f64>| match value {
        Some(mean) if figures.are_means => figure(format!("{mean:.1}")),
        Some(chance) => whole_percent(chance),
        None => String::new(),
    };
    let line_name = |name: &str| match name {
        "" if figures.are_means => "Average".to_owned(),
        "" => "Chance".to_owned(),
        name => readable(name),
    };

    let mut columns = vec![readable(&figures.across)];
    let mut rows = Vec::new();
    if figures.runs_along_numbers {
        let places = round_places(figures.labels.len());
        columns.extend(places.iter().map(|&at| figure(spaced(&figures.labels[at]))));
        for (name, values) in &figures.lines {
            let cells = places.iter().map(|&at| cell(values[at]));
            rows.push(MarkedRow::plain(
                [line_name(name)].into_iter().chain(cells).collect(),
            ));
        }
    } else {
        let lines = thinned(&figures.lines, MOST_COLUMNS);
        columns.extend(lines.iter().map(|(name, _)| line_name(name)));
        for (at, label) in figures.labels.iter().enumerate() {
            let cells = lines.iter().map(|(_, values)| cell(values[at]));
            rows.push(MarkedRow::plain(
                [spaced(label)].into_iter().chain(cells).collect(),
            ));
        }
    }
    Table { columns, rows }
}

/// Some of so many places, a round number apart.
fn round_places(count: usize) -> Vec<usize> {
    let least = count.div_ceil(MOST_COLUMNS).max(1);
    let round = [1, 2, 3, 4, 5, 10]
        .into_iter()
        .find(|&round| round >= least);
    (0..count).step_by(round.unwrap_or(least)).collect()
}

/// Only what cannot happen is 0%, and only what must is 100%.
fn whole_percent(chance: f64) -> String {
    const CERTAIN: f64 = 1.0 - 1e-9;

    match (chance * 100.0).round() {
        0.0 if chance > 0.0 => "<1%".to_owned(),
        100.0 if chance < CERTAIN => ">99%".to_owned(),
        percent => format!("{percent}%"),
    }
}
