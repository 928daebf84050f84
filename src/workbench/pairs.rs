//! The joint odds of two values, as a grid.

use serde::{Deserialize, Serialize};

use super::odds::{chances, method, notes, values_to_follow};
use super::question::{Posed, Question};
use super::{Choice, Workbench, readable};
use crate::base::diagnostic::Error;
use crate::compile::Compiler;
use crate::query::chances::Pair;

/// A grid with more rows or columns than this cannot be read.
const LONGEST_SIDE: usize = 60;
/// In a grid that is too large, a row or column with less chance than this is left out.
const THIN_LINE: f64 = 1e-4;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PairsRequest {
    pub question: Question,
    /// Two of `Pairs::values`. One that the rule does not have gives way to one that it has.
    pub down: Option<String>,
    pub across: Option<String>,
}

#[derive(Clone, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Pairs {
    pub values: Vec<Choice>,
    pub down: Option<Choice>,
    pub across: Option<Choice>,
    pub columns: Vec<String>,
    pub rows: Vec<PairRow>,
    pub notes: Vec<String>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PairRow {
    pub label: String,
    /// One for each column.
    pub chances: Vec<f64>,
}

impl Workbench {
    pub(super) fn pairs(&self, request: PairsRequest) -> Result<Pairs, Error> {
        let stack = self.stack(&request.question.sets)?;
        let compiler = Compiler::new(&stack);
        let posed = Posed::new(&compiler, &request.question, None)?;
        let plan = posed.plan();

        // Outcomes are few, so they stand along the top unless the author says otherwise.
        let mut values = values_to_follow(plan);
        values.extend(plan.outcome.map(|id| plan.value(id)));
        let values: Vec<Choice> = values
            .iter()
            .map(|value| Choice::of_name(&value.name))
            .collect();
        let named =
            |name: &Option<String>| values.iter().find(|own| Some(&own.value) == name.as_ref());
        let down = named(&request.down).or(values.first());
        let is_other = |own: &&Choice| down.is_some_and(|down| down.value != own.value);
        let across = named(&request.across).filter(is_other);
        let across = across.or(values.iter().rfind(is_other));

        let (Some(down), Some(across)) = (down, across) else {
            let note = "A grid needs two values, and this rule works out fewer.";
            return Ok(Pairs {
                notes: vec![note.to_owned()],
                ..Pairs::default()
            });
        };
        let posed = Posed::following(&compiler, &request.question, &[&down.value, &across.value])?;
        let chances = chances(&posed, &posed.fixed_axes(), &method(false))?;

        let mut grid = Pairs {
            down: Some(down.clone()),
            across: Some(across.clone()),
            notes: notes(&chances),
            values: values.clone(),
            ..Pairs::default()
        };
        grid.fill(&chances.rows[0].pairs);
        Ok(grid)
    }
}

impl Pairs {
    fn fill(&mut self, pairs: &[Pair]) {
        let mut by_column = pairs.to_vec();
        by_column.sort_by_key(|pair| pair.order);
        let mut columns: Vec<&[Pair]> = by_column.chunk_by(|a, b| a.order == b.order).collect();
        let mut rows: Vec<&[Pair]> = pairs.chunk_by(|a, b| a.value == b.value).collect();

        let is_too_long = |lines: &[&[Pair]]| lines.len() > LONGEST_SIDE;
        if is_too_long(&rows) || is_too_long(&columns) {
            for lines in [&mut rows, &mut columns] {
                lines
                    .retain(|line| line.iter().map(|pair| pair.chance.p).sum::<f64>() >= THIN_LINE);
            }
            if is_too_long(&rows) || is_too_long(&columns) || rows.is_empty() {
                self.notes.push(format!(
                    "A grid holds up to {LONGEST_SIDE} results each way. Pick a value that has fewer."
                ));
                return;
            }
            self.notes
                .push("The rarest rows and columns are left out.".to_owned());
        }

        for column in &columns {
            self.columns.push(readable(&column[0].by.to_string()));
        }
        for row in rows {
            let chance = |column: &&[Pair]| {
                let pair = row.iter().find(|pair| pair.order == column[0].order);
                pair.map_or(0.0, |pair| pair.chance.p)
            };
            self.rows.push(PairRow {
                label: readable(&row[0].value.to_string()),
                chances: columns.iter().map(chance).collect(),
            });
        }
    }
}
