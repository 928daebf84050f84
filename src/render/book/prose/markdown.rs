//! Writes the safe pieces of an author's text as common Markdown again.

use pulldown_cmark::{Alignment, Event, Tag};

use super::safe::Piece;
use crate::render::book::markdown::{fenced, indented, plain};

/// A tag that is open, and what has been written inside it.
struct Open<'p, 't> {
    tag: &'p Tag<'t>,
    text: String,
    items: u64,
}

pub fn written(pieces: &[Piece]) -> String {
    let mut whole = String::new();
    let mut open: Vec<Open> = Vec::new();
    for piece in pieces {
        let inner = open.last().map(|open| open.tag);
        let text = match piece {
            Piece::Markdown(Event::Start(tag)) => {
                let text = String::new();
                open.push(Open {
                    tag,
                    text,
                    items: 0,
                });
                continue;
            }
            Piece::Markdown(Event::End(_)) => match open.pop() {
                Some(ended) => closed(ended, open.last_mut()),
                None => continue,
            },
            Piece::Markdown(event) => leaf(event, inner),
            Piece::Made { markdown, .. } => markdown.clone(),
        };
        *open.last_mut().map_or(&mut whole, |open| &mut open.text) += &text;
    }
    whole.trim().to_owned() + "\n"
}

fn leaf(event: &Event, inner: Option<&Tag>) -> String {
    match (event, inner) {
        (Event::Text(code), Some(Tag::CodeBlock(_))) => code.to_string(),
        (Event::Text(text) | Event::Code(text), _) => plain(text),
        (Event::HardBreak, Some(Tag::TableCell)) => " ".to_owned(),
        (Event::HardBreak, _) => "\\\n".to_owned(),
        (Event::SoftBreak, _) => "\n".to_owned(),
        (Event::Rule, _) => "***\n\n".to_owned(),
        _ => String::new(),
    }
}

fn closed(Open { tag, text, .. }: Open, outer: Option<&mut Open>) -> String {
    // In a tight list, a block follows the item's words with nothing between.
    let follows_words = outer
        .as_ref()
        .is_some_and(|outer| !outer.text.is_empty() && !outer.text.ends_with('\n'));
    let start = if follows_words { "\n" } else { "" };
    match tag {
        Tag::Emphasis => format!("*{text}*"),
        Tag::Strong => format!("**{text}**"),
        Tag::Strikethrough => format!("~~{text}~~"),
        Tag::Link { dest_url, .. } => format!("[{text}](<{}>)", address(dest_url)),
        Tag::CodeBlock(_) => format!("{start}{}\n", fenced(&[text.trim_end().to_owned()])),
        Tag::BlockQuote(_) => format!("{start}{}\n", indented(&text, "> ", "> ")),
        Tag::Item => {
            let bullet = outer.map_or_else(String::new, next_bullet);
            indented(&text, &bullet, &" ".repeat(bullet.len()))
        }
        Tag::TableCell => format!("| {text} "),
        Tag::TableRow => text + "|\n",
        Tag::TableHead => format!(
            "{text}|\n{}|\n",
            outer.map(|table| rule_under(table.tag)).unwrap_or_default()
        ),
        _ => format!("{start}{}\n\n", text.trim_end()),
    }
}

/// As it stands between `<` and `>`.
fn address(url: &str) -> String {
    plain(url).replace('\n', "").replace("\\#", "#")
}

fn next_bullet(list: &mut Open) -> String {
    list.items += 1;
    match list.tag {
        Tag::List(Some(first)) => format!("{}. ", first + list.items - 1),
        _ => "- ".to_owned(),
    }
}

fn rule_under(table: &Tag) -> String {
    let Tag::Table(alignments) = table else {
        return String::new();
    };
    let cell = |alignment: &Alignment| match alignment {
        Alignment::Center => "|:-:",
        Alignment::Right => "|--:",
        Alignment::Left | Alignment::None => "|---",
    };
    alignments.iter().map(cell).collect()
}
