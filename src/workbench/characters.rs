//! The odds of one rule for several characters at once.

use serde::{Deserialize, Serialize};

use super::chart::{Chart, Series, Tick};
use super::form::stand_ins;
use super::odds::{chances, method};
use super::question::{Posed, Question};
use super::{Workbench, readable};
use crate::base::diagnostic::Error;
use crate::base::name::Key;
use crate::compile::{Compiler, Space};
use crate::query::chances::Chances;
use crate::query::roll::Shown;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CharactersRequest {
    pub question: Question,
    /// The characters who are not wanted, so that a new one shows at once.
    pub left_out: Vec<String>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CharacterOdds {
    /// It has a tick for each character.
    pub chart: Chart,
    pub notes: Vec<String>,
}

impl Workbench {
    pub(super) fn characters(&self, request: CharactersRequest) -> Result<CharacterOdds, Error> {
        let mut question = request.question;
        let stack = self.stack(&question.sets)?;
        let compiler = Compiler::new(&stack);
        let anyone = Posed::new(&compiler, &question, None)?;
        let plan = anyone.plan();

        // A number set by hand would hide each character's own.
        question.inputs.retain(|name, _| {
            let input = plan.find(Key::new(name).as_str());
            input.is_some_and(|id| !anyone.is_from_my_sheet(plan.value(id)))
        });

        let mut ticks = Vec::new();
        let mut tables = Vec::new();
        let mut notes = Vec::new();
        for (_, character) in compiler.catalog.all(Space::Character) {
            let name = character.name;
            if request.left_out.iter().any(|other| name.is(other)) {
                continue;
            }
            question.character = Some(name.key.to_string());
            let posed = Posed::new(&compiler, &question, None)?;
            match chances(&posed, &posed.fixed_axes(), &method(false)) {
                Ok(table) => {
                    notes.extend(stand_ins(&posed));
                    let reason = table.rows[0].reason.iter();
                    notes.extend(reason.map(|reason| format!("{name} is refused: {reason}")));
                    ticks.push(Tick::new(&Shown::of_name(name)));
                    tables.push(table);
                }
                Err(error) => notes.push(format!("{name}: {}", error.diagnostics()[0].message())),
            }
        }

        let title = format!("{}, by character", plan.name);
        let mut chart = Chart::new(title, "Character".to_owned(), ticks);
        if plan.outcome.is_some() {
            chart.series = outcome_series(&tables);
        } else if let Some(first) = tables.first() {
            chart.y_name = "Average".to_owned();
            chart.is_chance = false;
            chart.series.push(Series {
                name: readable(first.of.as_deref().unwrap_or_default()),
                figures: tables.iter().map(|table| table.rows[0].mean()).collect(),
            });
        }
        Ok(CharacterOdds { chart, notes })
    }
}

fn outcome_series(tables: &[Chances]) -> Vec<Series> {
    // The columns differ only in whether they end with a refusal.
    let longest = tables
        .iter()
        .map(|table| &table.columns)
        .max_by_key(|columns| columns.len());

    let mut series = Vec::new();
    for outcome in longest.into_iter().flatten() {
        let chance = |table: &Chances| {
            let chance = table.rows[0].chance_of(outcome);
            Some(chance.map_or(0.0, |chance| chance.p))
        };
        series.push(Series {
            name: readable(&outcome.to_string()),
            figures: tables.iter().map(chance).collect(),
        });
    }
    series
}
