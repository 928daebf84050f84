//! The numbers and captions that every form of a table of odds writes in the same way.

use crate::base::diagnostic::list;
use crate::query::chances::{Chances, Point, Row, Summary};
use crate::query::roll::Shown;

/// Only what is impossible is 0%, and only what is certain is 100%.
pub fn percent(p: f64) -> String {
    match p {
        0.0 => "0%".to_owned(),
        1.0 => "100%".to_owned(),
        _ if p < 0.000_05 => "<0.01%".to_owned(),
        _ if p >= 0.999_95 => ">99.99%".to_owned(),
        _ => format!("{:.2}%", (p * 10_000.0).round() / 100.0),
    }
}

/// At most two decimal places.
pub fn decimal(number: f64) -> String {
    let text = format!("{number:.2}");
    if text == "-0.00" {
        return "0".to_owned();
    }
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Stands for a figure that open-ended rolls could still change.
const UNSETTLED: &str = "unsettled";

/// `write` gives a number its decimals.
impl Summary {
    pub(crate) fn mean_text(&self, write: fn(f64) -> String) -> String {
        let Some(mean) = self.moments.mean else {
            return UNSETTLED.to_owned();
        };
        let Some(hundredths) = mean.hundredths else {
            return write(mean.nearest);
        };

        let decimals = write((hundredths.abs() % 100) as f64 / 100.0);
        format!("{}{}", hundredths / 100, decimals.trim_start_matches('0'))
    }

    pub(crate) fn deviation_text(&self, write: fn(f64) -> String) -> String {
        self.moments.deviation.map_or(UNSETTLED.to_owned(), write)
    }
}

impl Chances {
    /// The inputs that take more than one value.
    pub(super) fn varied(&self) -> Vec<usize> {
        (0..self.sizes.len())
            .filter(|&at| self.sizes[at] > 1)
            .collect()
    }

    /// The rule, whom it is for, and the inputs that every row shares.
    pub(super) fn title(&self) -> String {
        let mut title = self.rule.to_string();
        if let Some(name) = &self.character {
            title += &format!(", for {name}");
        }

        let mut fixed = Vec::new();
        for ((name, value), &size) in self.rows[0].inputs.iter().zip(&self.sizes) {
            if size == 1 {
                fixed.push(format!("{name} = {value}"));
            }
        }
        if !fixed.is_empty() {
            title += &format!(", with {}", list(fixed, "and"));
        }
        title
    }

    /// The name of the value that was asked about, or nothing.
    pub(super) fn value_name(&self) -> &str {
        self.of.as_deref().unwrap_or_default()
    }

    pub(super) fn has_summary(&self) -> bool {
        self.rows.iter().any(|row| row.summary().is_some())
    }
}

impl Row {
    pub(super) fn input(&self, at: usize) -> &Shown {
        let (_, value) = &self.inputs[at];
        value
    }

    pub(super) fn is_number(&self, input: usize) -> bool {
        matches!(self.input(input), Shown::Number(_))
    }

    pub(super) fn chance_or_zero(&self, outcome: &Shown) -> f64 {
        self.chance_of(outcome).map_or(0.0, |chance| chance.p)
    }

    /// Its distribution, which is empty unless a value was asked about.
    pub(crate) fn points(&self) -> &[Point] {
        match &self.distribution {
            Some(distribution) => &distribution.points,
            None => &[],
        }
    }
}
