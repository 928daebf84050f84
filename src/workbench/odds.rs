//! The odds of the Try panel: each outcome's chance, and one chart that the author picks.

use serde::{Deserialize, Serialize};

use super::chart::{Chart, Series, Tick};
use super::curves::{chart_of_curves, facts, points_of};
use super::question::{Posed, Question};
use super::{Choice, Workbench, readable};
use crate::base::diagnostic::Error;
use crate::compile::Compiler;
use crate::odds::Sampling;
use crate::plan::{InputDefault, Plan, Role, Type, Value};
use crate::query::chances::curves::CurveReading;
use crate::query::chances::{Asked, Chances, Method, shown_input};
use crate::query::request::Axis;
use crate::query::survey::thinned;
use crate::workbench::offer::PlayTable;

const ROLLS_OF_AN_ESTIMATE: u64 = 100_000;
const MOST_TICKS: usize = 41;
/// What the name of a chart starts with: the odds by an input, or the spread of a value.
const BY: &str = "by ";
const OF: &str = "of ";

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct OddsRequest {
    pub question: Question,
    /// One of `Odds::charts`. If the rule has no such chart, it gets its first.
    pub chart: Option<String>,
    pub reading: CurveReading,
    pub estimate: bool,
    /// Whether the chances of the outcomes are enough, with no chart.
    #[serde(default)]
    pub is_brief: bool,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Odds {
    pub outcomes: Vec<OutcomeChance>,
    pub facts: Vec<String>,
    pub notes: Vec<String>,
    pub best_play: Vec<PlayTable>,
    pub charts: Vec<Choice>,
    pub chart_name: Option<String>,
    pub chart: Option<Chart>,
    /// Whether the chart is a curve, which can be read in several ways.
    pub is_curve: bool,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct OutcomeChance {
    pub name: String,
    pub chance: f64,
    /// Only if it is short enough to read.
    pub fraction: Option<String>,
}

pub fn method(estimate: bool) -> Method<'static> {
    if estimate {
        Method::Sampled(Sampling::on_one_thread(ROLLS_OF_AN_ESTIMATE, 1))
    } else {
        Method::Exact { effort: 1 }
    }
}

/// What keeps some odds from being the whole truth.
pub fn notes(chances: &Chances) -> Vec<String> {
    let row = &chances.rows[0];
    let mut notes = Vec::new();
    if let Some(reason) = &row.reason {
        notes.push(format!("Refused: {reason}"));
    }
    if let Some(times) = chances.times {
        notes.push(format!("An estimate, from {times} rolls."));
    }
    if row.unresolved > 0.0 {
        notes.push(format!(
            "These dice can go on for ever. The longest rolls are left out, and come up {}.",
            how_rarely(row.unresolved)
        ));
    }
    if row
        .summary()
        .is_some_and(|summary| summary.moments.deviation.is_none())
    {
        notes.push(
            "Longer rolls could change an unsettled figure, and it may be infinite.".to_owned(),
        );
    }
    notes
}

impl Workbench {
    pub(super) fn odds(&self, request: OddsRequest) -> Result<Odds, Error> {
        let stack = self.stack(&request.question.sets)?;
        let compiler = Compiler::new(&stack);
        let mut posed = Posed::new(&compiler, &request.question, None)?;

        let charts = if request.is_brief && posed.plan().outcome.is_some() {
            Vec::new()
        } else {
            charts_of(&posed)
        };
        let wanted = charts
            .iter()
            .find(|chart| Some(&chart.value) == request.chart.as_ref());
        let chart_name = wanted.or(charts.first()).map(|chart| chart.value.clone());
        let of = chart_name.as_deref().and_then(|name| name.strip_prefix(OF));
        if of.is_some() {
            posed = Posed::new(&compiler, &request.question, of)?;
        }

        let chances = chances(&posed, &posed.fixed_axes(), &method(request.estimate))?;
        let mut notes = notes(&chances);
        let chart = match (of, &chart_name) {
            (Some(of), _) => {
                let name = readable(of);
                Some(chart_of_curves(
                    &[(&name, points_of(&chances))],
                    &name,
                    request.reading,
                ))
            }
            (None, Some(name)) => {
                let chart = chart_by(&posed, name.trim_start_matches(BY));
                if let Err(error) = &chart {
                    notes.push(format!(
                        "The chart could not be drawn. {}",
                        error.diagnostics()[0].message()
                    ));
                }
                chart.ok()
            }
            (None, None) => None,
        };

        Ok(Odds {
            outcomes: outcomes(&chances),
            facts: facts(&chances),
            notes,
            best_play: chances.rows[0]
                .best_play
                .iter()
                .map(PlayTable::new)
                .collect(),
            charts,
            is_curve: of.is_some(),
            chart_name,
            chart,
        })
    }
}

pub fn chances(posed: &Posed, axes: &[Axis], method: &Method) -> Result<Chances, Error> {
    Ok(Asked::new(&posed.compiled)?.chances(
        axes,
        posed.players(),
        &posed.compiler.allowance,
        method,
    )?)
}

fn outcomes(chances: &Chances) -> Vec<OutcomeChance> {
    const LONGEST_FRACTION: usize = 11;

    let row = &chances.rows[0];
    let mut outcomes = Vec::new();
    for outcome in &chances.columns {
        let chance = row.chance_of(outcome);
        let fraction = chance
            .and_then(|chance| chance.exact.as_ref())
            .map(ToString::to_string);
        outcomes.push(OutcomeChance {
            name: readable(&outcome.to_string()),
            chance: chance.map_or(0.0, |chance| chance.p),
            fraction: fraction.filter(|text| {
                text.len() <= LONGEST_FRACTION && text.contains('/') && row.unresolved == 0.0
            }),
        });
    }
    outcomes
}

/// The most telling comes first: the outcomes by rank, or else the spread of the result.
pub fn charts_of(posed: &Posed) -> Vec<Choice> {
    let plan = posed.plan();

    let mut inputs: Vec<_> = posed
        .ranges()
        .filter(|axis| axis.readings.len() > 1)
        .map(|axis| plan.value(axis.id))
        .collect();
    inputs.sort_by_key(|input| {
        let is_rank = input
            .default
            .as_ref()
            .is_some_and(InputDefault::rises_with_rank);
        (
            !is_rank,
            input.role == Role::Trait,
            !matches!(input.ty, Type::Number),
        )
    });
    let by = inputs.iter().map(|input| Choice {
        value: format!("{BY}{}", input.name.key),
        label: format!("Odds by {}", input.name.text.replace('_', " ")),
    });

    let values = values_to_follow(plan);
    let of = values.iter().map(|value| Choice {
        value: format!("{OF}{}", value.name.key),
        label: format!("Spread of {}", value.name.text.replace('_', " ")),
    });

    match (plan.outcome, plan.result()) {
        (Some(_), _) => by.chain(of).collect(),
        (None, Some(_)) if !plan.rolls_dice() => by.chain(of).collect(),
        (None, Some(_)) => of.chain(by).collect(),
        (None, None) => of.collect(),
    }
}

/// The values whose spread is worth a look, the result first.
pub fn values_to_follow(plan: &Plan) -> Vec<&Value> {
    let mut values: Vec<_> = plan.visible().collect();
    values.retain(|&(id, value)| {
        value.is_scalar
            && value.place.dice.is_none()
            && (!value.role.is_input() || value.base != value.place)
            && Some(id) != plan.outcome
    });
    values.retain(|(_, value)| value.needs_dice || !plan.rolls_dice());
    values.sort_by_key(|&(id, _)| Some(id) != plan.result());
    values.into_iter().map(|(_, value)| value).collect()
}

/// Each outcome's chance, or else the average result, as one input goes through its values.
pub fn chart_by(posed: &Posed, input: &str) -> Result<Chart, Error> {
    let plan = posed.plan();
    let Some(range) = posed
        .ranges()
        .find(|axis| plan.value(axis.id).name.is(input))
    else {
        return Err(super::refusal(format!(
            "{} has no input `{input}`.",
            plan.name
        )));
    };
    let input = plan.value(range.id);

    let present = posed.frame().read(input.base).ok();
    let mut readings = thinned(&range.readings, MOST_TICKS);
    if matches!(input.ty, Type::Number) {
        readings.extend(present);
        readings.sort_by_key(|reading| reading.number);
        readings.dedup();
    }

    let mut axes = posed.fixed_axes();
    axes.retain(|axis| axis.id != range.id);
    axes.push(Axis {
        id: range.id,
        readings: readings.clone(),
    });
    let chances = chances(posed, &axes, &Method::Quick)?;

    let x_name = readable(&input.name.text);
    let ticks = readings
        .iter()
        .map(|&reading| Tick::new(&shown_input(input, reading)))
        .collect();
    let mut chart = Chart::new(
        format!("{}, by {}", plan.name, x_name.to_lowercase()),
        x_name,
        ticks,
    );
    chart.marked = readings
        .iter()
        .position(|&reading| Some(reading) == present);

    if plan.outcome.is_none() {
        let name = readable(chances.of.as_deref().unwrap_or_default());
        chart.y_name = if plan.rolls_dice() {
            "Average".to_owned()
        } else {
            name.clone()
        };
        chart.is_chance = false;
        chart.series.push(Series {
            name,
            figures: chances.rows.iter().map(|row| row.mean()).collect(),
        });
        return Ok(chart);
    }
    for outcome in &chances.columns {
        let figures = chances
            .rows
            .iter()
            .map(|row| Some(row.chance_of(outcome).map_or(0.0, |chance| chance.p)));
        chart.series.push(Series {
            name: readable(&outcome.to_string()),
            figures: figures.collect(),
        });
    }
    Ok(chart)
}

/// The input that the first chart by an input goes through.
pub fn main_input(posed: &Posed) -> Option<String> {
    charts_of(posed)
        .iter()
        .find_map(|chart| Some(chart.value.strip_prefix(BY)?.to_owned()))
}

fn how_rarely(chance: f64) -> String {
    if chance < 1e-6 {
        "less than once in a million".to_owned()
    } else {
        format!("about once in {:.0}", 1.0 / chance)
    }
}
