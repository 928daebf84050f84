//! Results and mistakes as text for people.

mod chart;
mod csv;
mod declared;
mod diff;
mod grid;
mod mistake;
mod odds;
mod plan;
mod proof;
mod roll;

pub use chart::{CHART_START, chart, chart_as_table, chart_as_text, inline_chart};
pub use csv::csv;
pub use declared::{advance, description, listing, shipped};
pub use diff::diff;
pub use mistake::draw_all;
pub use odds::odds;
pub use plan::plan;
pub use proof::proof;
pub use roll::roll;

/// Replaces the characters that a terminal would obey, so that an author's text stays text.
pub fn printable(text: &str) -> std::borrow::Cow<'_, str> {
    let is_command = |c: char| {
        (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    if text.contains(is_command) { text.replace(is_command, "\u{FFFD}").into() } else { text.into() }
}

/// Text for HTML or SVG.
pub fn escaped(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace(['\u{FFFE}', '\u{FFFF}'], "")
}

/// The first `most` characters of `text`, with a mark if that is not all.
fn clipped(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
