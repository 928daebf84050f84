//! One record for every mistake, wherever it is found.

mod code;
mod error;

use std::fmt::{self, Display};

use serde::ser::{Serialize, SerializeMap, Serializer};

pub use code::Code;
pub use error::Error;

use crate::base::limits;
use crate::base::name::{all_closest, written};
use crate::base::printable::printable;
use crate::base::source::Span;

/// A mistake: what is wrong, where, and what to write instead. It serializes to one of the
/// `diagnostics` in the JSON of `rulesmith check`.
#[derive(Clone, Debug)]
pub struct Diagnostic(pub(crate) Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub code: Code,
    pub message: String,
    /// The first is the mistake itself; the rest are the other places involved.
    pub labels: Vec<Label>,
    pub help: Option<String>,
    /// What to put in place of the first label's text.
    pub fix: Option<String>,
    /// The working behind a failed example.
    pub trace: Vec<String>,
    pub blame: Blame,
    /// A warning is worth a look, and stops nothing.
    pub is_warning: bool,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

/// Whether the rules are wrong, or the question put to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    Rules,
    Request,
}

impl Diagnostic {
    pub(crate) fn error(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            code,
            message: message.into(),
            labels: Vec::new(),
            help: None,
            fix: None,
            trace: Vec::new(),
            blame: Blame::Rules,
            is_warning: false,
        }))
    }

    pub(crate) fn warning(code: Code, message: impl Into<String>) -> Self {
        let mut warning = Self::error(code, message);
        warning.0.is_warning = true;
        warning
    }

    pub(crate) fn is_error(&self) -> bool {
        !self.0.is_warning
    }

    pub(crate) fn severity(&self) -> &'static str {
        if self.is_error() { "error" } else { "warning" }
    }

    /// A mistake in what was asked, rather than in the rules.
    pub(crate) fn request(code: Code, message: impl Into<String>) -> Self {
        Self::error(code, message).blaming(Blame::Request)
    }

    pub(crate) fn blaming(mut self, blame: Blame) -> Self {
        self.0.blame = blame;
        self
    }

    pub(crate) fn at(mut self, span: &Span, text: impl Into<String>) -> Self {
        self.0.labels.push(Label {
            span: span.clone(),
            text: text.into(),
        });
        self
    }

    /// Makes `span` the place of the mistake, ahead of the labels so far.
    pub(crate) fn first_at(mut self, span: &Span, text: impl Into<String>) -> Self {
        self.0.labels.insert(
            0,
            Label {
                span: span.clone(),
                text: text.into(),
            },
        );
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub(crate) fn fix(mut self, replacement: impl Into<String>) -> Self {
        self.0.fix = Some(replacement.into());
        self
    }

    /// Helps with the candidate nearest to `typed`, or else lists them all as "the `plural` are".
    pub(crate) fn suggest<'a>(
        self,
        typed: &str,
        plural: &str,
        candidates: impl IntoIterator<Item = &'a str, IntoIter: Clone>,
    ) -> Self {
        let candidates = candidates.into_iter();

        let near = all_closest(typed, candidates.clone());
        if !near.is_empty() {
            return self.correct_to(near.into_iter().map(written));
        }
        if candidates.clone().next().is_none() {
            return self;
        }
        let all = list(candidates.map(written), "and");
        self.help(format!("The {plural} are {all}."))
    }

    /// Asks whether one of these was meant. It is a fix only if there is no other to choose.
    pub(crate) fn correct_to(self, near: impl IntoIterator<Item: Display>) -> Self {
        let near: Vec<String> = near.into_iter().map(|name| name.to_string()).collect();
        let asking = self.help(did_you_mean(&near));
        match &near[..] {
            [only] => asking.fix(only),
            _ => asking,
        }
    }

    pub(crate) fn span(&self) -> Option<&Span> {
        self.0.labels.first().map(|label| &label.span)
    }

    /// The stable name of this kind of mistake, such as `unknown-name`.
    pub fn code(&self) -> &'static str {
        self.0.code.as_str()
    }

    /// What is wrong, in one sentence.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to write instead, where that can be told.
    pub fn help_text(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The name of the file that it is in, or `command line` for the words of a question.
    pub fn file(&self) -> Option<&str> {
        self.span().map(|span| span.source().name())
    }

    /// Counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.span().map(Span::line)
    }

    /// Counted from 1, in characters.
    pub fn column(&self) -> Option<usize> {
        self.span().map(Span::column)
    }
}

/// Puts diagnostics in reading order. A mistake in an inherited line is reported once, not once
/// for each rule that inherits it.
pub fn tidy(diagnostics: &mut Vec<Diagnostic>) {
    fn place(diagnostic: &Diagnostic) -> (Option<(&str, u32, u32)>, Code) {
        (diagnostic.span().map(Span::position), diagnostic.0.code)
    }
    diagnostics.sort_by(|a, b| place(a).cmp(&place(b)));
    diagnostics.dedup_by(|a, b| {
        place(a) == place(b) && (a.span().is_some() || a.message() == b.message())
    });
}

/// The question that offers each of these in place of a slip.
pub fn did_you_mean(near: impl IntoIterator<Item: Display>) -> String {
    let quoted = near.into_iter().map(|name| format!("`{name}`"));
    format!("Did you mean {}?", list(quoted, "or"))
}

/// `a, b and c`, cut short if it is very long.
pub fn list(items: impl IntoIterator<Item: Display>, conjunction: &str) -> String {
    let mut items: Vec<String> = items
        .into_iter()
        .take(limits::LISTED + 1)
        .map(|item| item.to_string())
        .collect();
    if items.len() > limits::LISTED {
        items[limits::LISTED] = "more".to_owned();
    }
    joined(items, conjunction)
}

/// `a, b and c`, however long.
pub fn joined(items: impl IntoIterator<Item: Display>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} {conjunction} {last}", others.join(", ")),
    }
}

/// `2 mistakes and 1 warning found.`, if there are any.
pub fn tally(diagnostics: &[Diagnostic]) -> Option<String> {
    let errors = diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.is_error())
        .count();
    let counts = [
        (errors, "mistake", "mistakes"),
        (diagnostics.len() - errors, "warning", "warnings"),
    ];
    let found = list(
        counts
            .into_iter()
            .filter(|&(count, ..)| count > 0)
            .map(|(count, one, many)| counted(count, one, many)),
        "and",
    );
    (!found.is_empty()).then(|| format!("{found} found."))
}

/// `1 die`, `2 dice`.
pub fn counted(count: impl Display, one: &str, many: &str) -> String {
    let count = count.to_string();
    format!("{count} {}", if count == "1" { one } else { many })
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.span() {
            Some(span) => f.write_str(&printable(&format!("{span}: {}", self.0.message))),
            None => f.write_str(&printable(&self.0.message)),
        }
    }
}

impl std::error::Error for Diagnostic {}

fn serialize_place<M: SerializeMap>(map: &mut M, span: Option<&Span>) -> Result<(), M::Error> {
    map.serialize_entry("file", &span.map(|span| span.source().name()))?;
    map.serialize_entry("line", &span.map(Span::line))?;
    if let Some((unit, number)) = span.and_then(|span| span.source().place(span.range().start)) {
        map.serialize_entry(unit, &number)?;
    }
    map.serialize_entry("column", &span.map(Span::column))
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        serialize_place(&mut map, Some(self))?;
        map.end()
    }
}

impl Serialize for Label {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("message", &self.text)?;
        serialize_place(&mut map, Some(&self.span))?;
        map.end()
    }
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let details = &self.0;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("severity", self.severity())?;
        map.serialize_entry("code", &details.code)?;
        map.serialize_entry("message", &details.message)?;
        map.serialize_entry("help", &details.help)?;
        serialize_place(&mut map, self.span())?;
        map.serialize_entry("related", details.labels.get(1..).unwrap_or_default())?;
        if let Some(fix) = &details.fix {
            map.serialize_entry("fix", fix)?;
        }
        if !details.trace.is_empty() {
            map.serialize_entry("trace", &details.trace)?;
        }
        map.end()
    }
}

pub fn too_many_mistakes() -> Diagnostic {
    Diagnostic::error(
        Code::Limit,
        format!(
            "Reading stopped after {} mistakes.",
            crate::base::limits::MISTAKES
        ),
    )
    .help("Check that this is the right file, and mend the first few.")
}
