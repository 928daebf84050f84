//! The text of the book's own sentences. A control character in it switches the style. An author's
//! text is made printable first, so it holds none.

use std::fmt::Display;

pub use crate::base::diagnostic::joined;
use crate::base::printable::printable;

const PLAIN: char = '\u{1}';
const TERM: char = '\u{2}';
const STRONG: char = '\u{3}';
const MARKS: [char; 3] = [PLAIN, TERM, STRONG];

#[derive(Clone, Copy)]
pub enum Style {
    Plain,
    /// The name of a value.
    Term,
    Strong,
}

/// `half_moon` as `half moon`.
pub fn spaced(name: impl Display) -> String {
    printable(&name.to_string()).replace('_', " ")
}

/// `half_moon` as `Half moon`.
pub fn readable(name: impl Display) -> String {
    capitalised(&spaced(name))
}

pub fn term(name: impl Display) -> String {
    format!("{TERM}{}{PLAIN}", spaced(name))
}

pub fn strong(name: impl Display) -> String {
    format!("{STRONG}{}{PLAIN}", readable(name))
}

pub fn capitalised(text: &str) -> String {
    let (marks, words) = text.split_at(text.len() - text.trim_start_matches(MARKS).len());
    marks.to_owned() + &crate::render::capitalised(words)
}

/// For a sentence that goes after a colon. A name in bold keeps its capital.
pub fn uncapitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_lowercase)
        .chain(letters)
        .collect()
}

/// With a capital, and a full stop unless it has an ending.
pub fn sentence(text: &str) -> String {
    let has_ending = text.trim_end_matches('”').ends_with(['.', '!', '?', ':']);
    capitalised(text) + if has_ending { "" } else { "." }
}

/// With a true minus sign.
pub fn figure(number: impl Display) -> String {
    number.to_string().replace('-', "−")
}

/// The stretches of a text that each have one style.
pub fn runs(text: &str) -> Vec<(Style, &str)> {
    let mut runs = Vec::new();
    let mut style = Style::Plain;
    let mut start = 0;
    for (at, mark) in text.match_indices(MARKS) {
        runs.push((style, &text[start..at]));
        style = match mark.chars().next() {
            Some(TERM) => Style::Term,
            Some(STRONG) => Style::Strong,
            _ => Style::Plain,
        };
        start = at + mark.len();
    }
    runs.push((style, &text[start..]));
    runs.retain(|(_, words)| !words.is_empty());
    runs
}
