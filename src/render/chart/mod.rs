//! A table of odds as a chart: bars for one row, lines for several. `bars` and `lines` decide what
//! it shows, and `svg` draws that.

mod bars;
mod lines;
mod svg;

pub use lines::run_name;
pub use svg::CHART_START;

use super::comparison::Comparison;
use super::figures::{decimal, percent};
use super::grid::grid;
use crate::base::diagnostic::{Code, Diagnostic, list};
use crate::query::chances::Chances;
use crate::query::roll::Shown;
use svg::Background;

/// A table stands for a line with about this many of its points.
const MOST_TABLE_ROWS: usize = 11;

struct Chart {
    subtitle: String,
    x_name: String,
    xs: Vec<Tick>,
    series: Vec<Series>,
    style: Style,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Bars,
    LinesOfChances,
    /// Chances too, on a scale that ends at the greatest.
    Curves,
    LinesOfMeans,
}

/// One line, or the bars. It has a value for each of the chart's `xs`.
struct Series {
    name: String,
    values: Vec<Option<f64>>,
}

/// A label, and where it stands along the chart.
#[derive(Clone)]
struct Tick {
    label: String,
    place: f64,
}

impl Tick {
    /// A number stands at its own value, and anything else in its turn.
    fn new(value: &Shown, turn: usize) -> Self {
        match value {
            Shown::Number(number) => Self {
                label: value.to_string(),
                place: number.to_f64(),
            },
            _ => Self::in_turn(value, turn),
        }
    }

    fn in_turn(value: &Shown, turn: usize) -> Self {
        Self {
            label: value.to_string(),
            place: turn as f64,
        }
    }
}

/// A chart in a file of its own. `plot` names the outcomes to follow.
pub fn chart(chances: &Chances, plot: Option<&str>) -> Result<String, Diagnostic> {
    let chart = Chart::new(chances, plot)?;
    Ok(svg::draw(&chart, &chances.title(), Background::White))
}

/// A line for each question, in a file of its own.
pub fn chart_of_comparison(comparison: &Comparison) -> Result<String, Diagnostic> {
    if comparison.curves.len() > svg::MOST_LINES {
        return Err(lines::too_many_lines(comparison.curves.len()));
    }

    let shown = comparison.shown.clone();
    let values = comparison.values[shown.clone()].iter().enumerate();
    let series = comparison.curves.iter().map(|curve| Series {
        name: curve.name.clone(),
        values: curve.figures[shown.clone()].to_vec(),
    });
    let chart = Chart {
        subtitle: comparison.title.to_owned(),
        x_name: comparison.heading.to_owned(),
        xs: values.map(|(at, value)| Tick::new(value, at)).collect(),
        series: series.collect(),
        style: Style::Curves,
    };
    Ok(svg::draw(&chart, "A comparison", Background::White))
}

/// A chart for a page, whose text colour it takes.
pub fn inline_chart(chances: &Chances) -> Result<String, Diagnostic> {
    let chart = Chart::new(chances, None)?;
    Ok(svg::draw(&chart, &chances.title(), Background::Page))
}

/// What a chart would show, as a caption and rows of text under a row of headings.
pub fn chart_as_table(chances: &Chances) -> Option<(String, Vec<Vec<String>>)> {
    let chart = Chart::new(chances, None).ok()?;

    let mut headings = vec![chart.x_name.clone()];
    for series in &chart.series {
        let name = if series.name.is_empty() {
            "Chance"
        } else {
            &series.name
        };
        headings.push(name.to_owned());
    }

    let figure = match chart.style {
        Style::Bars | Style::LinesOfChances | Style::Curves => percent,
        Style::LinesOfMeans => decimal,
    };
    let mut rows = vec![headings];
    for (at, tick) in chart.xs.iter().enumerate().step_by(chart.table_stride()) {
        let mut row = vec![tick.label.clone()];
        for series in &chart.series {
            row.push(series.values[at].map(figure).unwrap_or_default());
        }
        rows.push(row);
    }

    Some((format!("{}. {}", chances.title(), chart.subtitle), rows))
}

/// The numbers that a chart would draw.
pub struct Figures {
    /// Such as `The chance of Success`.
    pub subject: String,
    /// What runs along it, with the label of each place.
    pub across: String,
    pub labels: Vec<String>,
    /// Each line's name, and its value at each place.
    pub lines: Vec<(String, Vec<Option<f64>>)>,
    pub are_means: bool,
    /// Whether its lines run along an input that is a number.
    pub runs_along_numbers: bool,
}

pub fn chart_figures(chances: &Chances) -> Option<Figures> {
    let chart = Chart::new(chances, None).ok()?;
    let is_number = |tick: &Tick| tick.label.parse::<f64>().is_ok();
    Some(Figures {
        are_means: chart.style == Style::LinesOfMeans,
        runs_along_numbers: chart.style != Style::Bars && chart.xs.iter().all(is_number),
        subject: chart.subtitle,
        across: chart.x_name,
        labels: chart.xs.into_iter().map(|tick| tick.label).collect(),
        lines: (chart.series.into_iter())
            .map(|series| (series.name, series.values))
            .collect(),
    })
}

pub fn chart_as_text(chances: &Chances) -> Option<String> {
    let (caption, rows) = chart_as_table(chances)?;
    Some(format!("\n{caption}\n{}", grid(&rows, "  ", |_| true)))
}

impl Chart {
    fn new(chances: &Chances, plot: Option<&str>) -> Result<Self, Diagnostic> {
        let plotted = match plot {
            Some(plot) => plotted_outcomes(chances, plot)?,
            None => Vec::new(),
        };
        match &chances.rows[..] {
            [_] if plot.is_some() => Err(no_lines_to_plot()),
            [row] => Ok(bars::chart(chances, row)),
            _ => lines::chart(chances, plotted),
        }
    }

    /// A table has every bar, but takes a line's points at round intervals.
    fn table_stride(&self) -> usize {
        if self.style == Style::Bars {
            return 1;
        }
        let least = self.xs.len().div_ceil(MOST_TABLE_ROWS);
        [1, 2, 5, 10]
            .into_iter()
            .find(|&round| round >= least)
            .unwrap_or(least)
    }
}

/// The outcomes that `--plot` names, in the rule's order.
fn plotted_outcomes<'c>(chances: &'c Chances, plot: &str) -> Result<Vec<&'c Shown>, Diagnostic> {
    let find = |name: &str| {
        let name = Shown::word(name.trim());
        chances
            .columns
            .iter()
            .find(|outcome| outcome.is_same(&name))
    };

    // An outcome's own name may hold a comma.
    let separator = if find(plot).is_some() { '\n' } else { ',' };
    let mut named = Vec::new();
    for name in plot.split(separator) {
        named.push(find(name).ok_or_else(|| unknown_outcome(chances, name.trim()))?);
    }

    Ok(chances
        .columns
        .iter()
        .filter(|outcome| named.contains(outcome))
        .collect())
}

fn unknown_outcome(chances: &Chances, name: &str) -> Diagnostic {
    let outcomes = list(&chances.columns, "and");
    Diagnostic::request(Code::UnknownName, format!("There is no outcome `{name}`.")).help(format!(
        "Name one or more of {outcomes}, with commas between them."
    ))
}

fn no_lines_to_plot() -> Diagnostic {
    let message = "`--plot` picks the outcome that lines follow, but one set of inputs gives bars.";
    Diagnostic::request(Code::CommandLine, message)
        .help("Give an input a range, such as `skill=0..10`, or leave out `--plot`.")
}
