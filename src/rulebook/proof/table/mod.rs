//! Checks a table against the ladder, and against the rows of the rule that it stands under.

mod rows;
mod steps;

use self::rows::Fit;
use super::layout::{PrintedTable, Words};
use super::reader::Reader;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::name::{Key, Name};
use crate::compile::{Id, KeyedRow};
use crate::rulebook::formats::Token;

/// A printed row that names a step of a ladder.
struct StepRow<'t> {
    cells: &'t [Words],
    step: &'t Name,
    /// The step as it is printed.
    words: &'t [Token],
}

/// The number that a cell holds, if that is all it holds.
pub fn lone_number(cell: &[Token]) -> Option<&Token> {
    let mut content = cell
        .iter()
        .filter(|token| !matches!(&*token.key, "%" | "*" | "(" | ")"));
    match (content.next(), content.next()) {
        (Some(only), None) if only.figure().is_some() => Some(only),
        _ => None,
    }
}

/// The name that a row of the rules gives, unless it gives something else.
fn name_given<'a>(row: &KeyedRow<'a>) -> Option<&'a Name> {
    row.row.value.as_ref()?.as_name()
}

/// Each row's step with its number in this column, for the rows that have one.
fn numbers_in<'t>(rows: &[StepRow<'t>], column: usize) -> Vec<(&'t Key, &'t Token)> {
    rows.iter()
        .filter_map(|row| Some((&row.step.key, lone_number(row.cells.get(column)?)?)))
        .collect()
}

impl<'r> Reader<'r, '_> {
    pub fn table(&mut self, table: &PrintedTable, rule: Option<Id>) {
        let step_rows: Vec<StepRow> = table
            .rows
            .iter()
            .filter_map(|row| self.step_row(row))
            .collect();
        if table.is_scrambled {
            self.report(scrambled(table, step_rows.len()));
        }

        let merged = rule.map(|rule| self.compiler.merge(&rule.into()));
        let mut chooses: Vec<Vec<&KeyedRow>> = Vec::new();
        for entry in merged.iter().flat_map(|merged| &merged.entries) {
            if let Some((_, rows)) = entry.choose() {
                chooses.push(rows.iter().collect());
            }
        }
        let choice_of_steps = chooses.iter().find_map(|rows| self.with_steps(rows));

        let mut has_wrong_numbers = false;
        let is_expected = table.is_flat && choice_of_steps.is_some();
        if let Some(column) = self.ladder_column(table, &step_rows, is_expected) {
            for (step, number) in numbers_in(&step_rows, column) {
                has_wrong_numbers |= !self.is_step_number(step, number);
                self.step_number(step, number);
            }
        }

        let mut most_named = 0;
        let fits: Vec<Fit> = chooses
            .iter()
            .map(|rows| self.table_fit(table, rows))
            .collect();
        for (rows, &fit) in chooses.iter().zip(&fits) {
            // Two `choose`s may have the same keys, and a table of odds may have them too.
            let is_about_another = match fit {
                Fit::Good | Fit::Unknown => false,
                Fit::Poor => fits.contains(&Fit::Good),
                Fit::PoorAmongMany => true,
            };
            if !is_about_another {
                most_named = most_named.max(self.named_rows(table, rows));
            }
        }
        if let Some(rows) = choice_of_steps
            && step_rows.len() > 1
            && most_named < step_rows.len()
        {
            self.rows_in_order(&step_rows, &rows, has_wrong_numbers);
        }
    }

    /// A situation may have a step's name, so one that is followed by its number is surer.
    fn step_row<'t>(&self, cells: &'t [Words]) -> Option<StepRow<'t>>
    where
        'r: 't,
    {
        let lexicon = &self.wording.lexicon;
        let with_number = cells
            .iter()
            .filter(|cell| cell.last().is_some_and(|last| last.is(")")));
        let (step, words) = with_number
            .chain(cells)
            .find_map(|cell| lexicon.step_in(cell))?;
        Some(StepRow { cells, step, words })
    }

    /// Each row of a `choose` with its step, if every one gives a step.
    fn with_steps<'k, 'a>(
        &self,
        rows: &[&'k KeyedRow<'a>],
    ) -> Option<Vec<(&'k KeyedRow<'a>, &'a Name)>> {
        let step = |row| name_given(row).filter(|name| self.is_step(name));
        rows.iter().map(|&row| Some((row, step(row)?))).collect()
    }

    /// The column that holds the steps' own numbers. There may be none: a table of steps can list
    /// something else entirely, such as the cost of each.
    fn ladder_column(
        &self,
        table: &PrintedTable,
        rows: &[StepRow],
        is_expected: bool,
    ) -> Option<usize> {
        let columns = table.rows.iter().map(Vec::len).max().unwrap_or(0);
        let labels = &self.wording.lexicon.difficulty_columns;

        let mut candidates = Vec::new();
        for column in 0..columns {
            let numbers = numbers_in(rows, column);
            let agreeing = numbers
                .iter()
                .filter(|(step, number)| self.is_step_number(step, number))
                .count();
            let mostly_agrees = agreeing * 2 > numbers.len();
            let is_headed = table.rows[0]
                .get(column)
                .is_some_and(|cell| labels.find(cell).is_some());
            if mostly_agrees || is_expected || (is_headed && !numbers.is_empty()) {
                candidates.push((agreeing, numbers.len(), column));
            }
        }

        let (_, _, best) = candidates.into_iter().max()?;
        Some(best)
    }
}

fn scrambled(table: &PrintedTable, paired_rows: usize) -> Diagnostic {
    let help = if paired_rows > 1 {
        "Its numbers and steps were paired in order and checked. Its descriptions were not."
    } else {
        "Nothing in it was checked. Lay it out with one row to a line."
    };
    let first_cell = &table.rows[0][0];
    Diagnostic::warning(
        Code::ScrambledTable,
        "The columns of this table are mixed up.",
    )
    .at(&first_cell[0].span, "it starts here")
    .help(help)
}
