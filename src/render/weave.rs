//! An author's Markdown with its live numbers filled in, and everything else as it was.

use std::sync::Arc;

use super::capitalised;
use super::chart::inline_chart;
use super::figures::{decimal, percent};
use crate::base::diagnostic::{Code, Diagnostic, Error};
use crate::base::limits;
use crate::base::printable::printable;
use crate::base::source::Source;
use crate::compile::Compiler;
use crate::project::files::too_large;
use crate::query::chances::Chances;
use crate::query::describe::Table;
use crate::rulebook::holes::{Filling, Hole, holes_in};
use crate::rulebook::term::Values;

/// Open-ended dice are listed until what is left is rarer than this.
const RARE: f64 = 1e-4;

pub struct Woven {
    pub text: String,
    pub holes: usize,
}

pub fn weave(manuscript: &Arc<Source>, compiler: &Compiler) -> Result<Woven, Error> {
    // On one line, so that Markdown takes all of it as HTML.
    weave_with(manuscript, compiler, &mut |_, svg| {
        Ok(format!("<div>{}</div>", svg.replace('\n', " ").trim()))
    })
}

/// For a book, which obeys no HTML. A comment such as `<!--chart 0-->` stands for each chart.
pub fn weave_with_charts(
    manuscript: &Arc<Source>,
    compiler: &Compiler,
) -> Result<(String, Vec<Chances>), Error> {
    let mut charts = Vec::new();
    let woven = weave_with(manuscript, compiler, &mut |chances, _| {
        if charts.len() == limits::PICTURES {
            return Err(too_many_pictures());
        }
        charts.push(chances);
        Ok(format!("<!--chart {}-->", charts.len() - 1))
    })?;
    Ok((woven.text, charts))
}

pub fn too_many_pictures() -> Diagnostic {
    let message = format!(
        "This has more than the limit of {} pictures or charts.",
        limits::PICTURES
    );
    Diagnostic::error(Code::Limit, message).help("Split it into several chapters.")
}

/// Gives the text that stands for a chart, from its odds and its drawing.
type PlaceChart<'p> = &'p mut dyn FnMut(Chances, String) -> Result<String, Diagnostic>;

fn weave_with(
    manuscript: &Arc<Source>,
    compiler: &Compiler,
    place_chart: PlaceChart,
) -> Result<Woven, Error> {
    let values = Values::new(compiler);
    let source = manuscript.text();
    let holes = holes_in(&manuscript.whole());
    let line_break = if source.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };

    let mut text = String::new();
    let mut mistakes = Vec::new();
    let mut copied = 0;
    for hole in &holes {
        text += &source[copied..hole.range.start];
        copied = hole.range.end;
        match filling(hole, &values, place_chart) {
            Ok(filling) => text += &filling.replace('\n', line_break),
            Err(mistake) => mistakes.push(mistake),
        }

        if text.len() as u64 > 2 * limits::TEXT_BYTES {
            return Err(too_large(manuscript.name(), 2 * limits::TEXT_BYTES).into());
        }
        if mistakes.len() >= limits::DIAGNOSTICS_DRAWN || compiler.allowance.is_used_up() {
            mistakes.extend(compiler.allowance.check().err());
            break;
        }
    }

    Error::unless_empty(mistakes)?;
    Ok(Woven {
        text: text + &source[copied..],
        holes: holes.len(),
    })
}

fn filling(hole: &Hole, values: &Values, place_chart: PlaceChart) -> Result<String, Diagnostic> {
    Ok(match hole.fill(values)? {
        Filling::Words(words) => as_text(&words),
        Filling::Tables(tables) => tables
            .iter()
            .map(rules_table)
            .collect::<Vec<_>>()
            .join("\n\n"),
        Filling::Odds(chances) => odds_table(&chances),
        Filling::Chart(chances) => inline_chart(&chances)
            .and_then(|svg| place_chart(chances, svg))
            .map_err(|mistake| mistake.first_at(&hole.question, "not drawn"))?,
    })
}

/// A name from the rules, so that Markdown shows it as it is.
fn as_text(words: &str) -> String {
    let mut text = String::new();
    for letter in printable(words).chars() {
        if "\\`*_[]<>|&{}~".contains(letter) {
            text.push('\\');
        }
        text.push(letter);
    }
    text
}

fn readable(name: &str) -> String {
    capitalised(&name.trim_matches('"').replace('_', " "))
}

/// A dash beside a minus sign would not be read as a range.
fn as_range(key: &str) -> String {
    key.replace("..", if key.contains('-') { " to " } else { "–" })
}

fn markdown_table(rows: &[Vec<String>]) -> String {
    let line = |cells: &Vec<String>| {
        format!(
            "| {} |",
            cells
                .iter()
                .map(|cell| as_text(cell))
                .collect::<Vec<_>>()
                .join(" | ")
        )
    };
    let mut lines: Vec<String> = rows.iter().map(line).collect();
    lines.insert(1, format!("{}|", "|---".repeat(rows[0].len())));
    lines.join("\n")
}

fn rules_table(table: &Table) -> String {
    let has_labels = table.rows.iter().any(|row| row.label.is_some());
    let headings = table
        .columns
        .clone()
        .unwrap_or_else(|| ["name".to_owned(), "number".to_owned()]);

    let mut rows = vec![
        headings
            .iter()
            .map(|heading| readable(heading))
            .collect::<Vec<_>>(),
    ];
    rows[0].extend(has_labels.then(String::new));
    for row in &table.rows {
        let mut cells = vec![readable(&as_range(&row.key)), readable(&row.value)];
        cells.extend(has_labels.then(|| row.label.as_deref().unwrap_or_default().to_owned()));
        rows.push(cells);
    }
    markdown_table(&rows)
}

fn odds_table(chances: &Chances) -> String {
    if let [row] = &chances.rows[..]
        && !row.points().is_empty()
    {
        let mut rows = vec![
            [
                readable(chances.value_name()).as_str(),
                "Chance",
                "At least",
            ]
            .map(str::to_owned)
            .to_vec(),
        ];
        let likely = row
            .points()
            .iter()
            .filter(|point| row.unresolved == 0.0 || point.at_least >= RARE);
        rows.extend(likely.map(|point| {
            vec![
                point.value.to_string(),
                percent(point.chance.p),
                percent(point.at_least),
            ]
        }));
        return markdown_table(&rows);
    }

    let varied = chances.varied();
    let inputs = varied
        .iter()
        .map(|&at| readable(chances.rows[0].inputs[at].0.as_str()));
    let mut rows = vec![
        inputs
            .chain(chances.outcomes.iter().map(ToString::to_string))
            .collect::<Vec<_>>(),
    ];
    rows[0].extend(chances.has_summary().then(|| "Average".to_owned()));

    for row in &chances.rows {
        let mut cells: Vec<String> = varied.iter().map(|&at| row.input(at).to_string()).collect();
        cells.extend(chances.outcomes.iter().map(|outcome| {
            percent(
                row.chance_of(outcome)
                    .map_or(row.unresolved, |chance| chance.p),
            )
        }));
        cells.extend(
            chances
                .has_summary()
                .then(|| row.mean().map(decimal).unwrap_or_default()),
        );
        rows.push(cells);
    }
    markdown_table(&rows)
}
