//! Several questions in one table: their curves or, if some have none, their outcomes.

use std::ops::Range;

use super::chart::run_name;
use super::csv::{cell, number_cell, text_cell};
use super::figures::{decimal, percent};
use super::grid::grid;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::query::chances::curves::{CurveReading, SharedAxis};
use crate::query::chances::{Chances, Row};
use crate::query::roll::Shown;

/// A table shows about this many values, evenly spaced.
const MOST_LINES: usize = 60;

pub struct Comparison<'c> {
    pub title: &'static str,
    pub(super) heading: &'static str,
    pub values: Vec<&'c Shown>,
    /// The values that are likely enough to show.
    pub shown: Range<usize>,
    pub curves: Vec<Curve<'c>>,
}

pub struct Curve<'c> {
    pub name: String,
    /// One for each value.
    pub figures: Vec<Option<f64>>,
    row: &'c Row,
}

impl<'c> Comparison<'c> {
    /// Each row of each question is a curve.
    pub fn new(
        questions: &[(&str, &'c Chances)],
        reading: CurveReading,
    ) -> Result<Self, Diagnostic> {
        let mut curves = Vec::new();
        for &(question, chances) in questions {
            for row in &chances.rows {
                let name = match &chances.varied()[..] {
                    [] => question.to_owned(),
                    varied => format!("{}, {}", chances.rule, run_name(row, varied)),
                };
                curves.push(Curve {
                    name,
                    figures: Vec::new(),
                    row,
                });
            }
        }

        if curves.iter().all(|curve| !curve.row.points().is_empty()) {
            Ok(Self::of_values(curves, reading))
        } else if reading == CurveReading::Exactly
            && curves.iter().all(|curve| !curve.row.outcomes.is_empty())
        {
            Ok(Self::of_outcomes(curves, questions))
        } else {
            Err(Diagnostic::request(
                Code::CommandLine,
                "Some of these give only outcomes, which have no curve.",
            )
            .help("Name a value to compare, as in `--of total`."))
        }
    }

    fn of_values(mut curves: Vec<Curve<'c>>, reading: CurveReading) -> Self {
        let all: Vec<_> = curves.iter().map(|curve| curve.row.points()).collect();
        let axis = SharedAxis::new(&all);
        for curve in &mut curves {
            curve.figures = axis.figures(curve.row.points(), reading);
        }

        let [first, last] = axis.shown;
        Self {
            title: reading.title(),
            heading: "result",
            values: axis.values,
            shown: first..last + 1,
            curves,
        }
    }

    fn of_outcomes(mut curves: Vec<Curve<'c>>, questions: &[(&str, &'c Chances)]) -> Self {
        let mut values: Vec<&Shown> = Vec::new();
        for outcome in questions.iter().flat_map(|(_, chances)| &chances.outcomes) {
            if !values.iter().any(|other| other.is_same(outcome)) {
                values.push(outcome);
            }
        }
        for curve in &mut curves {
            let chance = |outcome: &&Shown| Some(curve.row.chance_of(outcome)?.p);
            curve.figures = values.iter().map(chance).collect();
        }

        Self {
            title: "The chance of each outcome",
            heading: "outcome",
            shown: 0..values.len(),
            values,
            curves,
        }
    }

    pub fn text(&self) -> String {
        let line = |first: String, of_curve: &dyn Fn(&Curve) -> Option<String>| {
            let cells = self
                .curves
                .iter()
                .map(|curve| of_curve(curve).unwrap_or_default());
            std::iter::once(first).chain(cells).collect::<Vec<_>>()
        };

        let stride = self.shown.len().div_ceil(MOST_LINES).max(1);
        let mut lines = vec![line(self.heading.to_owned(), &|curve| {
            Some(curve.name.clone())
        })];
        for at in self.shown.clone().step_by(stride) {
            lines.push(line(self.values[at].to_string(), &|curve| {
                curve.figures[at].map(percent)
            }));
        }
        if self
            .curves
            .iter()
            .all(|curve| curve.row.summary().is_some())
        {
            lines.push(Vec::new());
            lines.push(line("mean".to_owned(), &|curve| {
                Some(curve.row.summary()?.mean_text(decimal))
            }));
            lines.push(line("deviation".to_owned(), &|curve| {
                Some(curve.row.summary()?.deviation_text(decimal))
            }));
        }

        let mut text = format!("{}\n{}", self.title, grid(&lines, "  ", |_| true));
        if stride > 1 || self.shown.len() < self.values.len() {
            text += "\nSome values are left out. `--csv` lists each one.\n";
        }
        if let Some(unresolved) = self.most_unresolved() {
            text += &format!("\nOpen-ended rolls leave a chance of {unresolved:.0e} unresolved.\n");
        }
        text
    }

    pub fn csv(&self) -> String {
        let line = |first: String, of_curve: &dyn Fn(&Curve) -> String| {
            let cells: Vec<String> = self.curves.iter().map(of_curve).collect();
            format!("{first},{}\n", cells.join(","))
        };

        let mut text = line(self.heading.to_owned(), &|curve| text_cell(&curve.name));
        for (at, value) in self.values.iter().enumerate() {
            text += &line(cell(value), &|curve| {
                number_cell(curve.figures[at].unwrap_or(0.0))
            });
        }
        if self.most_unresolved().is_some() {
            text += &line("unresolved".to_owned(), &|curve| {
                number_cell(curve.row.unresolved)
            });
        }
        text
    }

    fn most_unresolved(&self) -> Option<f64> {
        let unresolved = self.curves.iter().map(|curve| curve.row.unresolved);
        unresolved.filter(|&chance| chance > 0.0).reduce(f64::max)
    }
}
