//! What a book is made of, in either edition and either format. Each `String` is a
//! [phrase](super::phrase).

use super::prose::Prose;
use crate::base::name::{Key, Text};
use crate::syntax::Keyword;

/// What a chart takes, in lines of text.
const CHART_LINES: usize = 14;

pub struct Chapter {
    pub title: String,
    pub kind: ChapterKind,
    /// What comes before its entries.
    pub opening: Vec<Part>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ChapterKind {
    /// One of the author's own.
    Written,
    Rules,
    Characters,
    Reference,
}

pub struct Entry {
    /// What it is the entry of. A block of the reference page is of nothing.
    pub subject: Option<(Keyword, Key)>,
    pub title: String,
    pub house_rule: Option<Text>,
    pub parts: Vec<Part>,
}

/// A line of text.
#[derive(Clone)]
pub struct Marked {
    pub text: String,
    /// The house rule or talent that set it.
    pub mark: Option<Text>,
}

#[derive(Clone, PartialEq)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<MarkedRow>,
}

#[derive(Clone, PartialEq)]
pub struct MarkedRow {
    pub cells: Vec<String>,
    /// The house rule or talent that set it.
    pub mark: Option<Text>,
}

/// One thing to do, in words.
#[derive(Clone, Default, PartialEq)]
pub struct Step {
    pub text: String,
    /// The house rule that set it.
    pub mark: Option<Text>,
    pub table: Option<Table>,
    pub inner: Vec<Step>,
}

#[derive(Clone)]
pub enum Part {
    /// The author's Markdown.
    Prose(Prose),
    Paragraph(String),
    Fields(Vec<(String, String)>),
    Table(Table),
    List(&'static str, Vec<Marked>),
    /// A whole procedure, to be followed in order.
    Procedure(Vec<Step>),
    /// What a rule or talent adds to another.
    Additions(Vec<Step>),
    /// Lines of the rule language.
    Lines(Vec<Marked>),
    Odds {
        caption: String,
        table: Table,
        /// It takes the table's place on a web page.
        svg: Option<String>,
    },
    /// An example, as the working that `roll` prints.
    Working {
        title: Text,
        working: Vec<String>,
        ending: Vec<String>,
    },
    /// An example, in sentences.
    Story {
        title: String,
        text: String,
    },
    /// The boxes at the top of a character's sheet.
    Attributes(Vec<(String, String)>),
    Ranks(Vec<(String, String)>),
}

impl Entry {
    pub fn anchor(&self) -> Option<String> {
        let (keyword, key) = self.subject.as_ref()?;
        Some(format!("{}-{key}", keyword.word()))
    }

    pub fn is(&self, wanted: Keyword) -> bool {
        matches!(self.subject, Some((keyword, _)) if keyword == wanted)
    }

    /// About how many lines it takes, with so many letters to a line.
    pub fn lines(&self, width: usize) -> usize {
        let parts = self.parts.iter().map(|part| part.lines(width));
        1 + lines(&self.title, width) + parts.sum::<usize>()
    }
}

impl Marked {
    pub fn plain(text: String) -> Self {
        Self { text, mark: None }
    }
}

impl MarkedRow {
    pub fn plain(cells: Vec<String>) -> Self {
        Self { cells, mark: None }
    }
}

impl Table {
    /// The columns in which some row has something.
    pub fn used_columns(&self) -> Vec<usize> {
        (0..self.columns.len())
            .filter(|&at| self.rows.iter().any(|row| !row.cells[at].is_empty()))
            .collect()
    }

    fn lines(&self, width: usize) -> usize {
        let used = self.used_columns();
        let longest = |at: usize| {
            let cells = self.rows.iter().map(|row| &row.cells[at]);
            cells.map(|cell| cell.len()).max().unwrap_or(0) + 2
        };
        // Where the columns do not all fit, each is narrowed alike. Padding takes a quarter.
        let wanted: usize = used.iter().map(|&at| longest(at)).sum();
        let widths: Vec<usize> = (used.iter())
            .map(|&at| (longest(at) * width * 3 / 4 / wanted).max(1))
            .collect();

        let height = |row: &MarkedRow| {
            let cells = used.iter().zip(&widths);
            let heights = cells.map(|(&at, &width)| lines(&row.cells[at], width));
            heights.max().unwrap_or(0) + usize::from(row.mark.is_some())
        };
        2 + self.rows.iter().map(height).sum::<usize>()
    }
}

impl Step {
    pub fn saying(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }

    fn lines(&self, width: usize) -> usize {
        let table = self.table.as_ref().map_or(0, |table| table.lines(width));
        let inner: usize = self.inner.iter().map(|step| step.lines(width)).sum();
        lines(&self.text, width) + usize::from(self.mark.is_some()) + table + inner
    }
}

impl Part {
    pub fn has_content(&self) -> bool {
        match self {
            Self::Prose(prose) => !prose.html.is_empty(),
            Self::Paragraph(text) => !text.is_empty(),
            Self::Fields(pairs) | Self::Attributes(pairs) | Self::Ranks(pairs) => !pairs.is_empty(),
            Self::Table(table) => !table.rows.is_empty(),
            Self::List(_, items) | Self::Lines(items) => !items.is_empty(),
            Self::Procedure(steps) | Self::Additions(steps) => !steps.is_empty(),
            Self::Odds { .. } | Self::Working { .. } | Self::Story { .. } => true,
        }
    }

    fn lines(&self, width: usize) -> usize {
        match self {
            Self::Prose(prose) => prose.markdown.lines().map(|line| lines(line, width)).sum(),
            Self::Paragraph(text) => lines(text, width),
            Self::Fields(pairs) | Self::Attributes(pairs) | Self::Ranks(pairs) => (pairs.iter())
                .map(|(label, value)| (label.len() + value.len()) / width + 1)
                .sum(),
            Self::Odds { svg: Some(_), .. } => CHART_LINES,
            Self::Table(table) | Self::Odds { table, .. } => table.lines(width),
            Self::List(_, items) | Self::Lines(items) => {
                items.iter().map(|item| lines(&item.text, width)).sum()
            }
            Self::Procedure(steps) | Self::Additions(steps) => {
                steps.iter().map(|step| step.lines(width)).sum()
            }
            Self::Working { working, .. } => working.iter().map(|line| lines(line, width)).sum(),
            Self::Story { title, text } => lines(title, width) + lines(text, width),
        }
    }
}

/// The fields that have a value.
pub fn fields<const N: usize>(all: [(&str, String); N]) -> Part {
    let filled = all.into_iter().filter(|(_, value)| !value.is_empty());
    Part::Fields(
        filled
            .map(|(label, value)| (label.to_owned(), value))
            .collect(),
    )
}

fn lines(text: &str, width: usize) -> usize {
    text.len().div_ceil(width)
}
