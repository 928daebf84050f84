//! Results and mistakes as text for people.

mod balance;
mod best_play;
pub mod book;
mod chart;
mod comparison;
mod csv;
mod declared;
mod diff;
mod excerpt;
mod figures;
mod grid;
mod marked;
mod mistake;
mod odds;
mod pairs;
mod plan;
mod proof;
mod weave;

pub use balance::Tabled;
pub use chart::{CHART_START, chart, chart_as_text, chart_of_comparison};
pub use comparison::Comparison;
pub use csv::{csv, number_cell, text_cell};
pub use declared::{advance, description, listing, shipped};
pub use diff::diff;
pub use figures::{decimal, percent};
pub use marked::{MARKED_PAGE_START, marked_page};
pub use mistake::draw_all;
pub use odds::odds;
pub use plan::plan;
pub use proof::proof;
pub use weave::weave;

use crate::base::printable::printable;

/// Text for HTML or SVG.
pub fn escaped(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace(['\u{FFFE}', '\u{FFFF}'], "")
}

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    match characters.next() {
        Some(first) => first.to_uppercase().chain(characters).collect(),
        None => String::new(),
    }
}
