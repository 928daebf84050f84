//! Live numbers: the places in an author's Markdown, such as `` `rules: Difficulty.Hard` ``, that the
//! rules fill in.

use std::ops::Range;

use super::formats::hole_text;
use super::term::{Asked, Term, Values, parse_hole};
use crate::base::diagnostic::{Blame, Code, Diagnostic, Error};
use crate::base::number::Number;
use crate::base::source::{Source, Span};
use crate::compile::Compiler;
use crate::play::{Players, Setup};
use crate::query::chances::{Asked as AskedOdds, Chances, Method};
use crate::query::describe::{self, Contents, Description, Table};
use crate::query::request::Request;

pub struct Hole {
    /// With its backticks, as offsets into the text that it was found in.
    pub range: Range<usize>,
    /// What follows `rules:`.
    pub question: Span,
    pub is_alone_on_its_line: bool,
}

pub enum Filling {
    Words(String),
    Tables(Vec<Table>),
    Odds(Chances),
    Chart(Chances),
}

/// Blocks of code, and code between two backticks, are left alone.
pub fn holes_in(text: &Span) -> Vec<Hole> {
    let mut holes = Vec::new();
    let mut fence: Option<&str> = None;
    let mut line_start = 0;

    for line in text.text().split_inclusive('\n') {
        let content = line
            .trim_start_matches([' ', '\t', '>', '\u{FEFF}'])
            .trim_end();
        let marks = ['`', '~']
            .map(|mark| &content[..content.len() - content.trim_start_matches(mark).len()]);
        let marks = marks
            .into_iter()
            .find(|marks| marks.len() >= 3 && !content[marks.len()..].contains('`'));

        match (fence, marks) {
            (None, Some(opening)) => fence = Some(opening),
            (Some(opening), Some(closing))
                if closing.starts_with(opening) && closing == content =>
            {
                fence = None
            }
            (Some(_), _) => {}
            (None, None) => {
                for code in code_in(line) {
                    let inside = &line[code.start + 1..code.end - 1];
                    if let Some(question) = hole_text(inside) {
                        let end = line_start + code.start + 1 + inside.trim_end().len();
                        holes.push(Hole {
                            question: text.part(end - question.len()..end),
                            is_alone_on_its_line: line.trim().len() == code.len(),
                            range: line_start + code.start..line_start + code.end,
                        });
                    }
                }
            }
        }
        line_start += line.len();
    }
    holes
}

/// The stretches of a line between single backticks, with those.
fn code_in(line: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut open: Option<Range<usize>> = None;
    let mut at = 0;
    while let Some(skipped) = line[at..].find('`') {
        let start = at + skipped;
        at = line.len() - line[start..].trim_start_matches('`').len();
        match &open {
            None if line[..start].ends_with('\\') => {}
            None => open = Some(start..at),
            Some(opening) if opening.len() == at - start => {
                if opening.len() == 1 {
                    found.push(opening.start..at);
                }
                open = None;
            }
            Some(_) => {}
        }
    }
    found
}

impl Hole {
    pub fn fill(&self, values: &Values) -> Result<Filling, Diagnostic> {
        let filling = self
            .answer(values)
            .map_err(|mistake| self.placed(mistake))?;
        if matches!(filling, Filling::Words(_)) || self.is_alone_on_its_line {
            return Ok(filling);
        }
        Err(Diagnostic::error(
            Code::Misplaced,
            "A table or a chart cannot stand inside a line.",
        )
        .at(&self.question, "among other words")
        .help("Give it a line of its own, with a blank line before and after."))
    }

    /// What follows some opening words, in any case.
    fn after(&self, opening: &str) -> Option<Span> {
        let text = self.question.text();
        let (start, rest) = text.split_at_checked(opening.len())?;
        start.eq_ignore_ascii_case(opening).then(|| {
            self.question
                .part(text.len() - rest.trim_start().len()..text.len())
        })
    }

    fn answer(&self, values: &Values) -> Result<Filling, Diagnostic> {
        let compiler = values.compiler;
        if let Some(name) = self.after("table of ") {
            tables_of(compiler, &name).map(Filling::Tables)
        } else if let Some(words) = self.after("odds of ") {
            odds_of(compiler, &words).map(Filling::Odds)
        } else if let Some(words) = self.after("chart of ") {
            odds_of(compiler, &words).map(Filling::Chart)
        } else if let Some(term) = self.after("signed ") {
            let words = in_words(&parse_hole(&term)?, values)?;
            Ok(Filling::Words(
                if words.starts_with(|first: char| first.is_ascii_digit()) {
                    format!("+{words}")
                } else {
                    words
                },
            ))
        } else {
            in_words(&parse_hole(&self.question)?, values).map(Filling::Words)
        }
    }

    /// Every mistake is the hole's, wherever it showed.
    fn placed(&self, mut mistake: Diagnostic) -> Diagnostic {
        let is_inside = |span: &Span| {
            span.source().name() == self.question.source().name()
                && self.question.range().contains(&span.range().start)
        };
        if !mistake.span().is_some_and(is_inside) {
            mistake.0.fix = None;
            mistake.0.labels.clear();
            mistake = mistake.at(&self.question, "not filled in");
        }
        mistake.blaming(Blame::Rules)
    }
}

fn in_words(term: &Term, values: &Values) -> Result<String, Diagnostic> {
    let worth = values.of(term, &|_| Number::ZERO)?;
    let number = worth.number.to_f64();
    let unrounded = match term {
        Term::Rounded(_, inner) => inner,
        _ => term,
    };

    Ok(match unrounded {
        Term::Played(Asked::Chance(_), _) | Term::OfExample(Asked::Chance(_), _) => {
            format!("{}%", to_places(number, 1))
        }
        _ => worth.name.unwrap_or_else(|| to_places(number, 2)),
    })
}

/// With more places if that many would make it look whole at 0 or 100.
fn to_places(number: f64, least: usize) -> String {
    const MOST_PLACES: usize = 6;

    let at = |places: usize| {
        format!("{number:.places$}")
            .trim_end_matches('0')
            .trim_end_matches('.')
            .to_owned()
    };
    let is_fair =
        |text: &String| number.fract() == 0.0 || !matches!(text.as_str(), "0" | "-0" | "100");
    (least..MOST_PLACES)
        .map(at)
        .find(is_fair)
        .unwrap_or_else(|| at(MOST_PLACES))
}

fn tables_of(compiler: &Compiler, name: &Span) -> Result<Vec<Table>, Diagnostic> {
    let description = describe::named(compiler, name.text()).map_err(first)?;
    if description.tables.is_empty() {
        let message = format!("{} has no table.", description.listed.title);
        return Err(Diagnostic::error(Code::Empty, message)
            .help("Name a ladder, a table, or a rule that has a `choose`."));
    }
    Ok(description.tables)
}

fn first(mistakes: impl Into<Error>) -> Diagnostic {
    mistakes.into().diagnostics.swap_remove(0)
}

/// The words are those of the `odds` command.
fn odds_of(compiler: &Compiler, words: &Span) -> Result<Chances, Diagnostic> {
    let request = Request::new(&words.text().split_whitespace().collect::<Vec<_>>())?;
    let compiled = request.compile(compiler, None)?;
    if let Some(mistake) = compiler.take_mistakes().into_iter().next() {
        return Err(mistake);
    }
    let axes = request.axes(&compiled.plan, Setup::new(&compiler.allowance))?;
    AskedOdds::new(&compiled)?.chances(
        &axes,
        Players::default(),
        &compiler.allowance,
        &Method::Exact { effort: 1 },
    )
}

/// The prose of a rule file with its numbers filled in. `check` tells of a hole that stays.
pub fn woven(prose: &str, values: &Values) -> String {
    let text = Source::new("", prose).whole();
    let mut woven = String::new();
    let mut copied = 0;
    for hole in holes_in(&text) {
        if let Ok(Filling::Words(words)) = hole.fill(values) {
            woven += &text.text()[copied..hole.range.start];
            woven += &words;
            copied = hole.range.end;
        }
    }
    woven + &text.text()[copied..]
}

impl Contents {
    pub fn woven(mut self, compiler: &Compiler) -> Self {
        let values = Values::new(compiler);
        for entry in &mut self.entries {
            entry.summary = woven(&entry.summary, &values);
        }
        self
    }
}

impl Description {
    pub fn woven(mut self, compiler: &Compiler) -> Self {
        let values = Values::new(compiler);
        self.prose = woven(&self.prose, &values);
        self.listed.summary = woven(&self.listed.summary, &values);
        self
    }
}
