//! Pairs a table's rows with those of a `choose`, by name, by range or by order, and compares them.

use std::fmt::Display;
use std::slice;

use super::{StepRow, lone_number, name_given};
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::name::{Key, Name};
use crate::base::number::{Interval, Number};
use crate::compile::KeyedRow;
use crate::rulebook::formats::{Token, words_of};
use crate::rulebook::proof::checker::Status;
use crate::rulebook::proof::findings::disagreement;
use crate::rulebook::proof::layout::{PrintedTable, Words, spelt};
use crate::rulebook::proof::lexicon::letters;
use crate::rulebook::proof::reader::Reader;
use crate::rulebook::proof::span_of;
use crate::syntax::tree::Matches;

/// `7`, `2-4` or `10+`.
fn lone_range(cell: &[Token]) -> Option<Interval> {
    match cell {
        [only] => only.figure().map(Interval::only),
        [low, mark] if mark.is("+") => Some(Interval {
            low: Some(low.figure()?),
            high: None,
        }),
        [low, mark, high] if mark.is("-") => Some(Interval {
            low: Some(low.figure()?),
            high: Some(if high.is("00") {
                Number::whole(100)
            } else {
                high.figure()?
            }),
        }),
        _ => None,
    }
}

fn is_spelt(cell: &[Token], text: &str) -> bool {
    !cell.is_empty()
        && letters(cell.iter().map(|token| &*token.key))
            == letters(words_of(text).iter().map(|word| &**word))
}

/// An open end in the rules is as far as the dice reach, which the book may spell out.
fn ranges_agree(printed: Interval, actual: Interval) -> bool {
    actual.low.is_none_or(|low| printed.low == Some(low))
        && actual.high.zip(printed.high).is_none_or(|(a, b)| a == b)
}

/// How well a table's numbers suit the rows of a `choose` that it names.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    /// Too few of its rows can be compared.
    Unknown,
    Good,
    Poor,
    /// It has so many numbers to a row that it must be a table of something else.
    PoorAmongMany,
}

impl Reader<'_, '_> {
    pub(super) fn table_fit(&self, table: &PrintedTable, rows: &[&KeyedRow]) -> Fit {
        const MANY_NUMBERS: usize = 4;

        let (mut compared, mut agreeing, mut fewest_numbers) = (0, 0, usize::MAX);
        for cells in &table.rows {
            let is_named = |row: &&&KeyedRow| cells.iter().any(|cell| self.names_row(cell, row));
            let value = rows
                .iter()
                .find(is_named)
                .and_then(|row| row.row.value.as_ref());
            let mut numbers = cells.iter().filter_map(|cell| lone_number(cell));
            if let Some(actual) = value.and_then(|value| value.as_number()) {
                compared += 1;
                fewest_numbers = fewest_numbers.min(numbers.clone().count());
                agreeing += usize::from(numbers.any(|printed| printed.number == Some(actual)));
            }
        }

        if compared < 2 {
            Fit::Unknown
        } else if agreeing * 2 > compared {
            Fit::Good
        } else if fewest_numbers >= MANY_NUMBERS {
            Fit::PoorAmongMany
        } else {
            Fit::Poor
        }
    }

    /// Checks the rows that can be told by their key or label, and counts them.
    pub(super) fn named_rows(&mut self, table: &PrintedTable, rows: &[&KeyedRow]) -> usize {
        // Numbers that only follow names may be what each name brings, and not how it is rolled.
        let is_keyed = |cells: &Vec<Words>| {
            let mut cells = cells.iter().enumerate();
            cells.any(|(at, cell)| (at == 0 || cell.len() > 1) && lone_range(cell).is_some())
        };
        let has_keys = table.rows.iter().any(is_keyed);

        let mut count = 0;
        for cells in &table.rows {
            let mut named = Vec::new();
            for (column, cell) in cells.iter().enumerate() {
                if let Some(row) = rows.iter().find(|row| self.names_row(cell, row)) {
                    named.push((column, row));
                }
            }

            for &(column, row) in &named {
                self.step_of_named_row(cells, row);
                self.number_of_named_row(cells, column, row, named.len());
            }
            if !named.is_empty() {
                count += 1;
            } else if !table.is_flat && has_keys {
                self.ranged_row(cells, rows);
            }
        }
        count
    }

    fn names_row(&self, cell: &[Token], row: &KeyedRow) -> bool {
        let is_label = row
            .row
            .label
            .as_ref()
            .is_some_and(|label| is_spelt(cell, label));
        let is_key = || row.key.name().is_some_and(|key| is_spelt(cell, &key.text));
        is_label || (is_key() && self.wording.lexicon.step_in(cell).is_none())
    }

    fn step_of_named_row(&mut self, cells: &[Words], row: &KeyedRow) {
        let (Some(actual), Some(printed)) = (name_given(row), self.step_row(cells)) else {
            return;
        };
        // A row whose step and number disagree has one mistake, and that is the step's to report.
        let numbers = cells.iter().filter_map(|cell| lone_number(cell));
        let is_reported = numbers
            .clone()
            .any(|number| self.is_step_number(&actual.key, number));
        if actual != printed.step && self.is_step(actual) && !is_reported {
            self.wrong_row(printed.words, row, actual);
        }
    }

    /// The cell in `column` names the row. `names` counts the cells that name some row.
    fn number_of_named_row(
        &mut self,
        cells: &[Words],
        column: usize,
        row: &KeyedRow,
        names: usize,
    ) {
        // In two tables side by side, each description has its number just after it.
        let (before, after) = cells.split_at(column);
        let mut numbers = after
            .iter()
            .chain(before)
            .filter_map(|cell| lone_number(cell));
        let actual = row.row.value.as_ref().and_then(|value| value.as_number());
        let (Some(actual), Some(printed)) = (actual, numbers.next()) else {
            return;
        };

        if printed.number == Some(actual) {
            self.confirm_by_row(printed, row);
        } else if names > 1 || numbers.all(|other| other.number != Some(actual)) {
            self.wrong_row(slice::from_ref(printed), row, actual);
        }
    }

    /// A row such as `2-4 | Storm`.
    fn ranged_row(&mut self, cells: &[Words], rows: &[&KeyedRow]) {
        let has_range = cells
            .iter()
            .any(|cell| cell.len() > 1 && lone_range(cell).is_some());
        let mut candidates = cells.iter().filter(|cell| cell.len() > 1 || !has_range);
        let Some((cell, printed)) = candidates.find_map(|cell| Some((cell, lone_range(cell)?)))
        else {
            return;
        };

        // A lone number beside a step is the step's own.
        let is_printed = |result: &Name| {
            cells
                .iter()
                .any(|cell| match self.wording.lexicon.step_in(cell) {
                    Some((step, _)) => has_range && step == result,
                    None => is_spelt(cell, &result.text),
                })
        };
        let mut with_same_result = Vec::new();
        for row in rows {
            if let Matches::Numbers(range) = row.key.matches
                && name_given(row).is_some_and(is_printed)
            {
                with_same_result.push((row, range));
            }
        }
        let Some(&(row, actual)) = with_same_result.first() else {
            return;
        };

        match with_same_result
            .iter()
            .find(|(_, actual)| ranges_agree(printed, *actual))
        {
            Some((row, _)) => {
                for token in cell {
                    self.confirm_by_row(token, row);
                }
            }
            None => self.report(wrong_range(cell, row, actual)),
        }
    }

    fn confirm_by_row(&mut self, printed: &Token, row: &KeyedRow) {
        if let Some(id) = self.scene.figure_at(&printed.span) {
            self.checker
                .raise(id, Status::Confirmed, row.line.span().one_line());
        }
    }

    /// The book's descriptions are in its own words, so its rows are matched by their order.
    pub(super) fn rows_in_order(
        &mut self,
        printed: &[StepRow],
        rows: &[(&KeyedRow, &Name)],
        has_wrong_numbers: bool,
    ) {
        if printed.len() != rows.len() {
            self.report(wrong_length(printed, rows));
            return;
        }

        let mut printed_steps: Vec<&Key> = printed.iter().map(|row| &row.step.key).collect();
        let mut actual_steps: Vec<&Key> = rows.iter().map(|(_, step)| &step.key).collect();
        printed_steps.sort();
        actual_steps.sort();
        let is_reordered = printed_steps == actual_steps;

        for (printed, &(row, actual)) in printed.iter().zip(rows) {
            if printed.step == actual {
                self.leading_number(printed, row);
            } else if !is_reordered && !has_wrong_numbers {
                self.wrong_row(printed.words, row, actual);
            }
        }
    }

    /// Rows that the rules choose by a number start with it, as in `3 guards`.
    fn leading_number(&mut self, printed: &StepRow, row: &KeyedRow) {
        let Matches::Numbers(range) = &row.key.matches else {
            return;
        };
        let leading = printed.cells.iter().find_map(|cell| match &cell[..] {
            [first, next, ..] if next.is_word() => Some((first, first.number?)),
            _ => None,
        });
        let Some((token, number)) = leading else {
            return;
        };

        if range.contains(number) {
            self.confirm_by_row(token, row);
        } else {
            let message = format!(
                "The text has {} for {}, and the rules have it for {range}.",
                printed.step, token.text
            );
            self.report(disagreement(
                Code::WrongRow,
                message,
                &token.span,
                row.line.span(),
            ));
        }
    }

    fn wrong_row(&mut self, printed: &[Token], row: &KeyedRow, actual: impl Display) {
        let message = format!(
            "This row has {}, and in the rules `{}` has {actual}.",
            spelt(printed),
            row.key.span.text()
        );
        self.report(disagreement(
            Code::WrongRow,
            message,
            &span_of(printed),
            row.line.span(),
        ));
    }
}

fn wrong_range(cell: &[Token], row: &KeyedRow, actual: Interval) -> Diagnostic {
    let result = row.row.value.as_ref().map_or("", |value| value.span.text());
    let printed = spelt(cell);
    let message = format!("The text gives {result} on {printed}, and the rules on {actual}.");
    disagreement(Code::WrongRow, message, &span_of(cell), row.line.span())
}

fn wrong_length(printed: &[StepRow], rows: &[(&KeyedRow, &Name)]) -> Diagnostic {
    let message = format!(
        "This table has {}, and the rules have {}.",
        counted(printed.len(), "row", "rows"),
        rows.len()
    );
    let (first_row, _) = rows[0];
    Diagnostic::warning(Code::WrongRow, message)
        .at(&span_of(printed[0].words), "its first row")
        .at(first_row.line.span(), "in the rules")
        .help("A row may be missing, or its step misspelt.")
}
