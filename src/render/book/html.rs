//! The book as one page that needs no network, and that prints as a book.

use super::part::{Chapter, ChapterKind, Entry, Marked, Part, Step, Table};
use super::phrase::{Style, runs, sentence};
use super::reference::is_roomy;
use super::{Book, Edition};
use crate::base::name::Text;
use crate::render::escaped;
use crate::syntax::Keyword;

const COMMON_STYLE: &str = include_str!("assets/common.css");
const SCREEN_STYLE: &str = include_str!("assets/screen.css");
const PRINT_STYLE: &str = include_str!("assets/print.css");
const PAGES_SCRIPT: &str = include_str!("assets/pages.js");
const SEARCH_SCRIPT: &str = include_str!("assets/search.js");

/// An entry of more lines than this is likely to be taller than a printed column.
const LINES_OF_COLUMN: usize = 56;
const LETTERS_ACROSS: usize = 58;

impl Book {
    pub const HTML_START: &str = "<!doctype html>\n<!-- Made by rulesmith book. -->\n";

    pub fn html(&self) -> String {
        let start = Self::HTML_START;
        let title = escaped(&self.title);
        let edition = match self.edition {
            Edition::Players => "players",
            Edition::Designer => "designer",
        };
        let front: String = self.front.iter().map(part).collect();
        let chapters = self.chapters.iter().enumerate();
        let contents: String = chapters.clone().map(chapter_contents).collect();
        let body: String = chapters.map(chapter).collect();

        format!(
            "{start}<html lang=\"en\" class=\"{edition}\">\n\
             <meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n\
             <style>\n{COMMON_STYLE}</style>\n\
             <style media=\"screen\">\n{SCREEN_STYLE}</style>\n\
             <style media=\"print\">\n{PRINT_STYLE}</style>\n\
             <header><h1>{title}</h1>\n<div class=\"columns\">{front}</div></header>\n\
             <nav aria-label=\"Contents\">\
             <input type=\"search\" placeholder=\"Search\" aria-label=\"Search the rules\" \
             hidden>\n<h2>Contents</h2>\n<div class=\"columns\">{contents}</div></nav>\n\
             <main>\n<p id=\"nothing\" hidden>Nothing matches.</p>\n{body}</main>\n\
             <script type=\"module\">\n{PAGES_SCRIPT}{SEARCH_SCRIPT}numberPagesForPrint(window);\n\
             </script>\n\
             </html>\n"
        )
    }
}

fn chapter_contents((at, chapter): (usize, &Chapter)) -> String {
    let link = |class: &str, anchor: &str, title: &str| {
        let (anchor, title) = (escaped(anchor), escaped(title));
        format!("<li class=\"{class}\"><a href=\"#{anchor}\"><span>{title}</span></a></li>\n")
    };

    let mut html = String::from("<ul>\n");
    if let [Part::Prose(prose)] = &chapter.opening[..] {
        for heading in &prose.headings {
            let class = if heading.starts_chapter { "title" } else { "" };
            html += &link(class, &heading.anchor, &heading.text);
        }
    } else {
        html += &link("title", &format!("chapter-{at}"), &chapter.title);
    }
    for entry in &chapter.entries {
        html.extend(entry.anchor().map(|anchor| link("", &anchor, &entry.title)));
    }
    html + "</ul>\n"
}

fn chapter((at, chapter): (usize, &Chapter)) -> String {
    let class = match chapter.kind {
        ChapterKind::Written => "written",
        ChapterKind::Rules => "rules",
        ChapterKind::Characters => "characters",
        ChapterKind::Reference if is_roomy(chapter) => "reference roomy",
        ChapterKind::Reference => "reference",
    };
    let mut html = format!("<section class=\"{class}\">");
    if chapter.kind != ChapterKind::Written {
        html += &format!("<h2 id=\"chapter-{at}\">{}</h2>\n", escaped(&chapter.title));
    }
    html += "<div class=\"columns\">\n";
    html.extend(chapter.opening.iter().map(part));
    html.extend(chapter.entries.iter().map(entry));
    html + "</div></section>\n"
}

fn entry(entry: &Entry) -> String {
    let mut html = String::from("<article");
    if let (Some((keyword, key)), Some(anchor)) = (&entry.subject, entry.anchor()) {
        html += &format!(" id=\"{}\"", escaped(&anchor));
        // By these, a book that plays finds what can be rolled and who can be played.
        let key = escaped(key.as_str());
        match keyword {
            Keyword::Character => html += &format!(" data-character=\"{key}\""),
            Keyword::Skill | Keyword::Mechanic | Keyword::Formula | Keyword::Table => {
                html += &format!(" data-rule=\"{key}\"");
            }
            _ => {}
        }
    }
    if entry.lines(LETTERS_ACROSS) > LINES_OF_COLUMN {
        html += " class=\"long\"";
    }

    html += &format!("><h3>{}</h3>\n", escaped(&entry.title));
    if entry.house_rule.is_some() {
        let badge = badge(entry.house_rule.as_ref());
        html += &format!("<div class=\"fields\"><p><b>House rule:</b>{badge}</p></div>\n");
    }
    html.extend(entry.parts.iter().map(part));
    html + "</article>\n"
}

pub fn part(part: &Part) -> String {
    match part {
        Part::Prose(prose) => prose.html.clone(),
        Part::Paragraph(text) => format!("<p>{}</p>\n", phrase(text)),
        Part::Fields(fields) => {
            let field = |(label, value): &(String, String)| {
                format!("<p><b>{}:</b> {}</p>\n", phrase(label), phrase(value))
            };
            let fields: String = fields.iter().map(field).collect();
            format!("<div class=\"fields\">{fields}</div>\n")
        }
        Part::Table(rows) => table(rows),
        Part::List(title, items) => {
            let items: String = items
                .iter()
                .map(|item| element("li", item) + "\n")
                .collect();
            format!("<h4>{title}</h4>\n<ul class=\"notes\">\n{items}</ul>\n")
        }
        Part::Procedure(all) => steps("ol", all),
        Part::Additions(all) => steps("ul", all),
        Part::Lines(lines) => {
            let lines: String = lines.iter().map(|line| element("span", line)).collect();
            format!("<pre class=\"lines\">{lines}</pre>\n")
        }
        Part::Odds { svg: Some(svg), .. } => format!("<figure class=\"scroll\">{svg}</figure>\n"),
        Part::Odds {
            caption,
            table: odds,
            svg: None,
        } => format!(
            "<figure class=\"odds\"><figcaption>{}</figcaption>{}</figure>\n",
            phrase(caption),
            table(odds)
        ),
        Part::Working {
            title,
            working,
            ending,
        } => worked_through(title, working, ending),
        Part::Story { title, text } => format!(
            "<div class=\"example\"><p><b>Example: {}</b> {}</p></div>\n",
            phrase(&sentence(title)),
            phrase(text)
        ),
        Part::Attributes(scores) => scores_of("attributes", scores),
        Part::Ranks(scores) => scores_of("ranks", scores),
    }
}

fn phrase(text: &str) -> String {
    let styled = |(style, words): (Style, &str)| match style {
        Style::Plain => escaped(words),
        Style::Term => format!("<i>{}</i>", escaped(words)),
        Style::Strong => format!("<b>{}</b>", escaped(words)),
    };
    runs(text).into_iter().map(styled).collect()
}

fn badge(mark: Option<&Text>) -> String {
    mark.map(|name| format!(" <mark>{}</mark>", escaped(name)))
        .unwrap_or_default()
}

fn element(tag: &str, line: &Marked) -> String {
    let badge = badge(line.mark.as_ref());
    format!("<{tag}>{}{badge}</{tag}>", phrase(&line.text))
}

fn steps(tag: &str, all: &[Step]) -> String {
    let mut html = format!("<{tag} class=\"steps\">\n");
    for step in all {
        let class = if step.text.is_empty() {
            " class=\"bare\""
        } else {
            ""
        };
        html += &format!(
            "<li{class}>{}{}",
            phrase(&step.text),
            badge(step.mark.as_ref())
        );
        html.extend(step.table.as_ref().map(table));
        if !step.inner.is_empty() {
            html += &steps("ul", &step.inner);
        }
        html += "</li>\n";
    }
    html + &format!("</{tag}>\n")
}

fn scores_of(class: &str, scores: &[(String, String)]) -> String {
    let mut html = format!("<dl class=\"{class}\">\n");
    for (name, score) in scores {
        html += &format!(
            "<div><dt>{}</dt><dd>{}</dd></div>\n",
            phrase(name),
            phrase(score)
        );
    }
    html + "</dl>\n"
}

fn table(table: &Table) -> String {
    let used = table.used_columns();
    let head = table_row("th", &used, &table.columns, None);
    let mut html = format!("<div class=\"scroll\"><table>\n<thead>{head}</thead>\n<tbody>\n");
    for row in &table.rows {
        html += &table_row("td", &used, &row.cells, row.mark.as_ref());
        html.push('\n');
    }
    html + "</tbody></table></div>\n"
}

/// The mark goes in the last cell.
fn table_row(tag: &str, used: &[usize], cells: &[String], mark: Option<&Text>) -> String {
    let mut html = String::from("<tr>");
    for &column in used {
        let mut content = phrase(&cells[column]);
        if used.last() == Some(&column) {
            content += &badge(mark);
        }
        // A heading with no words would tell a screen reader nothing.
        let tag = if content.is_empty() { "td" } else { tag };
        html += &format!("<{tag}>{content}</{tag}>");
    }
    html + "</tr>"
}

fn worked_through(title: &str, working: &[String], ending: &[String]) -> String {
    let mut html = format!(
        "<div class=\"example\"><h4>Worked through: {}</h4>",
        escaped(title)
    );
    html += &format!(
        "<pre class=\"scroll\">{}</pre>",
        escaped(&working.join("\n"))
    );
    for line in ending {
        html += &format!("<p><b>{}</b></p>", escaped(line));
    }
    html + "</div>\n"
}
