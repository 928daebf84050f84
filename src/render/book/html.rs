//! The book as one page that needs no network.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::{Book, Chapter, Entry, Marked, MarkedRow, Part, used_columns};
use crate::base::name::Text;
use crate::base::printable::printable;
use crate::render::{escaped, inline_chart};

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("search.js");
/// A link that starts in any other way loses its address.
const SAFE_LINKS: [&str; 4] = ["https://", "http://", "mailto:", "#"];

impl Book {
    pub const HTML_START: &str = "<!doctype html>\n<!-- Made by rulesmith book. -->\n";

    pub fn html(&self) -> String {
        let start = Self::HTML_START;
        let title = escaped(&self.title);
        let front: String = self.front.iter().map(part).collect();
        let contents: String = self.chapters.iter().map(chapter_contents).collect();
        let body: String = self.chapters.iter().map(chapter).collect();

        format!(
            "{start}<html lang=\"en\">\n\
             <meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n\
             <style>\n{STYLE}</style>\n\
             <header><h1>{title}</h1>\n{front}</header>\n\
             <nav aria-label=\"Contents\">\
             <input type=\"search\" placeholder=\"Search\" aria-label=\"Search the rules\" \
             hidden>\n{contents}</nav>\n\
             <main>\n<p id=\"nothing\" hidden>Nothing matches.</p>\n{body}</main>\n\
             <script>\n{SCRIPT}</script>\n\
             </html>\n"
        )
    }
}

fn chapter_contents(chapter: &Chapter) -> String {
    let mut html = format!("<div class=\"chapter\"><h2>{}</h2>\n<ul>\n", chapter.title);
    for entry in &chapter.entries {
        let anchor = escaped(&entry.anchor);
        let title = escaped(&entry.title);
        html += &format!("<li><a href=\"#{anchor}\">{title}</a></li>\n");
    }
    html + "</ul></div>\n"
}

fn chapter(chapter: &Chapter) -> String {
    let title = chapter.title;
    let entries: String = chapter.entries.iter().map(entry).collect();
    format!("<section class=\"chapter\"><h2>{title}</h2>\n{entries}</section>\n")
}

fn entry(entry: &Entry) -> String {
    let anchor = escaped(&entry.anchor);
    let title = escaped(&entry.title);
    // A book that plays puts a button on each of these.
    let played = match anchor.split_once('-') {
        Some(("character", key)) => format!(" data-character=\"{key}\""),
        Some(("skill" | "mechanic" | "formula" | "table" | "advancement", key)) => {
            format!(" data-rule=\"{key}\"")
        }
        _ => String::new(),
    };
    let mut html = format!("<article id=\"{anchor}\"{played}><h3>{title}</h3>\n");
    if entry.house_rule.is_some() {
        let badge = badge(entry.house_rule.as_ref());
        html += &format!("<p class=\"field\"><b>House rule:</b>{badge}</p>\n");
    }
    html.extend(entry.parts.iter().map(part));
    html + "</article>\n"
}

fn part(part: &Part) -> String {
    match part {
        Part::Prose(text) => prose(text),
        Part::Fields(fields) => fields
            .iter()
            .map(|(label, value)| field(label, value))
            .collect(),
        Part::Table { columns, rows } => table(columns, rows),
        Part::List(title, items) => {
            let items: String = items
                .iter()
                .map(|item| element("li", item) + "\n")
                .collect();
            format!("<h4>{title}</h4>\n<ul>\n{items}</ul>\n")
        }
        Part::Lines(lines) => {
            let lines: String = lines.iter().map(|line| element("span", line)).collect();
            format!("<pre class=\"lines\">{lines}</pre>\n")
        }
        Part::Odds(chances) => match inline_chart(chances) {
            Ok(chart) => format!("<figure class=\"scroll\">{chart}</figure>\n"),
            Err(_) => String::new(),
        },
        Part::Example {
            title,
            working,
            ending,
        } => example(title, working, ending),
    }
}

/// An author's Markdown keeps its emphasis, lists and web links. Its HTML is shown, not obeyed.
fn prose(markdown: &str) -> String {
    let markdown = printable(markdown);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;

    let mut events = Vec::new();
    let mut is_link_open = false;
    for event in Parser::new_ext(&markdown, options) {
        match &event {
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => {}
            Event::Start(Tag::Link { dest_url, .. }) => {
                is_link_open = SAFE_LINKS.iter().any(|start| dest_url.starts_with(start));
                if is_link_open {
                    events.push(event);
                }
            }
            Event::End(TagEnd::Link) => {
                if is_link_open {
                    events.push(event);
                }
                is_link_open = false;
            }
            _ => events.push(within_entry(event)),
        }
    }

    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}

/// Turns HTML into text, and puts headings below the entry's own.
fn within_entry(event: Event) -> Event {
    match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        Event::Start(Tag::Heading { .. }) => Event::Start(Tag::Heading {
            level: HeadingLevel::H4,
            id: None,
            classes: Vec::new(),
            attrs: Vec::new(),
        }),
        Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(HeadingLevel::H4)),
        other => other,
    }
}

fn badge(mark: Option<&Text>) -> String {
    mark.map(|name| format!(" <mark>{}</mark>", escaped(name)))
        .unwrap_or_default()
}

fn element(tag: &str, line: &Marked) -> String {
    let badge = badge(line.mark.as_ref());
    format!("<{tag}>{}{badge}</{tag}>", escaped(&line.text))
}

fn field(label: &str, value: &str) -> String {
    let value = escaped(value);
    format!("<p class=\"field\"><b>{label}:</b> {value}</p>\n")
}

fn table(columns: &[String], rows: &[MarkedRow]) -> String {
    let used = used_columns(columns, rows);
    let head = table_row("th", &used, columns, None);
    let mut html = format!("<div class=\"scroll\"><table>\n<thead>{head}</thead>\n<tbody>\n");
    for row in rows {
        html += &table_row("td", &used, &row.cells, row.mark.as_ref());
        html.push('\n');
    }
    html + "</tbody></table></div>\n"
}

/// The mark goes in the last cell.
fn table_row(tag: &str, used: &[usize], cells: &[String], mark: Option<&Text>) -> String {
    let mut html = String::from("<tr>");
    for &column in used {
        let mut content = escaped(&cells[column]);
        if used.last() == Some(&column) {
            content += &badge(mark);
        }
        html += &format!("<{tag}>{content}</{tag}>");
    }
    html + "</tr>"
}

fn example(title: &str, working: &[String], ending: &[String]) -> String {
    let mut html = format!("<aside><h4>Worked through: {}</h4>", escaped(title));
    html += &format!(
        "<pre class=\"scroll\">{}</pre>",
        escaped(&working.join("\n"))
    );
    for line in ending {
        html += &format!("<p>{}</p>", escaped(line));
    }
    html + "</aside>\n"
}
