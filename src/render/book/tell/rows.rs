//! The rows of a `choose` or a table, and the faces of a die or deck.

use super::Teller;
use crate::base::name::Name;
use crate::base::number::{Interval, Number};
use crate::base::printable::printable;
use crate::compile::{KeyedRow, Line, Rows};
use crate::plan::Type;
use crate::render::book::part::{MarkedRow, Table};
use crate::render::book::phrase::{capitalised, figure, joined, readable, spaced};
use crate::syntax::tree::{Expression, Form, Kind, Matches, RowKey};

impl<'a> Teller<'_, 'a> {
    /// `name` is the value that the rows give, and `by` what picks one.
    pub(super) fn table(&self, name: &Name, by: &Expression, rows: &Rows<'a>) -> Table {
        let mut columns = vec![self.heading(by)];
        match &rows.columns {
            Some(across) => {
                let by = self.heading(across.by);
                let keys = across.written.iter().map(|column| &column.keys);
                columns.extend(keys.map(|all| format!("{by}: {}", keys_in_words(all))));
            }
            None if name.is("outcome") => columns.push("Result".to_owned()),
            None => columns.push(readable(name)),
        }
        let cells_across = columns.len() - 1;
        columns.push(String::new());

        let ty = self.value(name).map(|value| &value.ty);
        let keyed: Vec<&KeyedRow> = rows.iter().collect();
        let mut told = Vec::new();
        for alike in keyed.chunk_by(|a, b| std::ptr::eq(a.row, b.row)) {
            let row = alike[0];
            let values: Vec<&Expression> = match &row.row.value {
                Some(Expression {
                    form: Form::Cells(cells),
                    ..
                }) => cells.iter().collect(),
                value => value.iter().collect(),
            };

            let mut cells = vec![capitalised(&keys_in_words(alike.iter().map(|row| row.key)))];
            cells.extend(values.iter().map(|value| self.cell(value, ty)));
            cells.resize(1 + cells_across, String::new());
            cells.push(printable(row.row.label.as_deref().unwrap_or_default()).into_owned());
            told.push(MarkedRow {
                cells,
                mark: self.mark(row.line),
            });
        }
        Table {
            columns,
            rows: told,
        }
    }

    fn heading(&self, by: &Expression) -> String {
        match (&by.bare().form, self.whole(by)) {
            (Form::Name(name), _) => readable(name),
            (Form::Dice { .. }, dice) => dice,
            (_, words) => capitalised(&words),
        }
    }

    /// A step of a ladder is shown with its number: `Hard (15)`.
    fn cell(&self, value: &Expression, ty: Option<&Type>) -> String {
        let option = value.as_name().filter(|name| !self.is_value(name));
        match (option, ty) {
            (Some(name), Some(Type::Step(ladder))) if ladder.position(&name.key).is_some() => {
                let step = ladder.steps.iter().find(|step| step.name == *name);
                let worth = step.map(|step| step.worth().replace("..", " to "));
                format!("{} ({})", readable(name), figure(worth.unwrap_or_default()))
            }
            (Some(name), Some(Type::Choice(_))) => readable(name),
            _ => self.whole(value),
        }
    }
}

pub(super) fn keys_in_words<'k>(keys: impl IntoIterator<Item = &'k RowKey>) -> String {
    let words = keys.into_iter().map(|key| match &key.matches {
        Matches::Numbers(numbers) => range(*numbers),
        Matches::Name(name) => spaced(name),
        Matches::YesNo(true) => "yes".to_owned(),
        Matches::YesNo(false) => "no".to_owned(),
        Matches::Otherwise => "anything else".to_owned(),
    });
    joined(words, "or")
}

/// A dash beside a minus sign would not be read as a range.
pub fn range(numbers: Interval) -> String {
    let has_minus = numbers.low.is_some_and(|low| low < Number::ZERO);
    figure(numbers).replace("..", if has_minus { " to " } else { "–" })
}

/// Each entry of a die or a deck. `times` tells how often one is repeated.
pub fn faces<'a>(
    lines: impl Iterator<Item = Line<'a>>,
    times: impl Fn(&Expression) -> String,
) -> Vec<String> {
    let mut told = Vec::new();
    for line in lines {
        let Kind::Face(faces) = &line.statement.kind else {
            continue;
        };
        let number = faces.first.number.map(|first| match faces.last {
            Some(last) => format!("{} to {}", figure(first), figure(last)),
            None => figure(first),
        });
        let symbols = joined(faces.first.symbols.iter().map(spaced), "and");
        let mut face = format!("{} {symbols}", number.unwrap_or_default())
            .trim()
            .to_owned();
        if face.is_empty() {
            face += "blank";
        }
        if let Some(count) = &faces.times {
            face += &format!(" ({} times)", times(count));
        }
        told.push(face);
    }
    told
}
