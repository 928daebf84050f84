//! The book as Markdown, where odds are tables.

use super::Book;
use super::part::{ChapterKind, Entry, Marked, Part, Step, Table};
use super::phrase::{Style, runs, sentence};
use crate::base::name::Text;
use crate::base::printable::printable;

/// The characters that Markdown could act on.
const MARKUP: &str = "\\`*_[]<>|#&~";

impl Book {
    pub const MARKDOWN_START: &str = "<!-- Made by rulesmith book. -->\n";

    pub fn markdown(&self) -> String {
        let mut text = format!("{}\n# {}\n\n", Self::MARKDOWN_START, plain(&self.title));
        text.extend(self.front.iter().map(part));

        for chapter in &self.chapters {
            let mut titles = vec![plain(&chapter.title)];
            if let [Part::Prose(prose)] = &chapter.opening[..] {
                titles = prose
                    .headings
                    .iter()
                    .map(|heading| plain(&heading.text))
                    .collect();
            }
            let listed = chapter
                .entries
                .iter()
                .filter(|entry| entry.subject.is_some());
            titles.extend(listed.map(|entry| plain(&entry.title)));
            if let [title, others @ ..] = &titles[..] {
                text += format!("- **{title}.** {}", others.join(" · ")).trim_end();
                text.push('\n');
            }
        }
        text.push('\n');

        for chapter in &self.chapters {
            if chapter.kind != ChapterKind::Written {
                text += &format!("## {}\n\n", plain(&chapter.title));
            }
            text.extend(chapter.opening.iter().map(part));
            text.extend(chapter.entries.iter().map(entry));
        }
        text.trim_end().to_owned() + "\n"
    }
}

fn entry(entry: &Entry) -> String {
    let mut text = format!("### {}\n\n", plain(&entry.title));
    if let Some(name) = &entry.house_rule {
        text += &format!("**House rule:** {}\n\n", plain(name));
    }
    text.extend(entry.parts.iter().map(part));
    text
}

pub fn part(part: &Part) -> String {
    let text = match part {
        Part::Prose(prose) => prose.markdown.clone(),
        Part::Paragraph(text) => phrase(text) + "\n",
        Part::Fields(labelled) => fields(labelled),
        Part::Table(rows) => table(rows),
        Part::List(title, items) => bullets(title, items),
        Part::Procedure(all) => steps(all, |at| format!("{}. ", at + 1)),
        Part::Additions(all) => steps(all, bullet),
        Part::Lines(lines) => fenced(&lines.iter().map(commented).collect::<Vec<_>>()),
        Part::Odds {
            caption,
            table: odds,
            ..
        } => format!("{}\n\n{}", phrase(caption), table(odds)),
        Part::Working {
            title,
            working,
            ending,
        } => worked_through(title, working, ending),
        Part::Story { title, text } => {
            format!(
                "> **Example: {}** {}\n",
                phrase(&sentence(title)),
                phrase(text)
            )
        }
        Part::Attributes(scores) => scores_of("Attributes", scores),
        Part::Ranks(scores) => scores_of("Ranks", scores),
    };
    text + "\n"
}

/// Text in which nothing is markup.
pub fn plain(text: &str) -> String {
    let mut plain = String::new();
    for character in printable(text).chars() {
        if MARKUP.contains(character) {
            plain.push('\\');
        }
        plain.push(character);
    }
    plain
}

fn phrase(text: &str) -> String {
    let styled = |(style, words): (Style, &str)| match style {
        Style::Plain => plain(words),
        Style::Term => format!("*{}*", plain(words)),
        Style::Strong => format!("**{}**", plain(words)),
    };
    runs(text).into_iter().map(styled).collect()
}

fn badge(mark: Option<&Text>) -> String {
    mark.map(|name| format!(" *({})*", plain(name)))
        .unwrap_or_default()
}

fn fields(fields: &[(String, String)]) -> String {
    let lines: Vec<String> = fields
        .iter()
        .map(|(label, value)| format!("**{}:** {}", phrase(label), phrase(value)))
        .collect();
    lines.join("\\\n") + "\n"
}

fn scores_of(label: &str, scores: &[(String, String)]) -> String {
    let scores: Vec<String> = scores
        .iter()
        .map(|(name, score)| format!("{name} {score}"))
        .collect();
    fields(&[(label.to_owned(), scores.join(", "))])
}

fn bullets(title: &str, items: &[Marked]) -> String {
    let mut text = format!("#### {title}\n\n");
    for item in items {
        text += &format!("- {}{}\n", phrase(&item.text), badge(item.mark.as_ref()));
    }
    text
}

fn bullet(_: usize) -> String {
    "- ".to_owned()
}

fn steps(all: &[Step], marker: fn(usize) -> String) -> String {
    let mut text = String::new();
    for (at, step) in all.iter().enumerate() {
        let mut item = phrase(&step.text) + &badge(step.mark.as_ref()) + "\n";
        if let Some(rows) = &step.table {
            if step.text.is_empty() {
                text += &format!("\n{}\n", table(rows));
                continue;
            }
            item += &format!("\n{}", table(rows));
        }
        item += &steps(&step.inner, bullet);

        let marker = marker(at);
        text += &indented(&item, &marker, &" ".repeat(marker.len()));
        if step.table.is_some() {
            text.push('\n');
        }
    }
    text.trim_matches('\n').to_owned() + if text.is_empty() { "" } else { "\n" }
}

/// A line of the rule language, with its mark as a comment.
fn commented(line: &Marked) -> String {
    match &line.mark {
        Some(name) => format!("{}  # {name}", line.text),
        None => line.text.clone(),
    }
}

/// The fence is longer than any run of backticks inside it.
pub fn fenced(lines: &[String]) -> String {
    let text = printable(&lines.join("\n")).into_owned();
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("{fence}text\n{text}\n{fence}\n")
}

fn table(table: &Table) -> String {
    // Marks go in the last column, so they keep it in use.
    let mut used = table.used_columns();
    let last = table.columns.len() - 1;
    if table.rows.iter().any(|row| row.mark.is_some()) && !used.contains(&last) {
        used.push(last);
    }

    let mut text = table_row(&used, &table.columns, None);
    text += &"|---".repeat(used.len());
    text += "|\n";
    for row in &table.rows {
        text += &table_row(&used, &row.cells, row.mark.as_ref());
    }
    text
}

fn table_row(used: &[usize], cells: &[String], mark: Option<&Text>) -> String {
    let mut text = String::new();
    for &column in used {
        let mut content = phrase(&cells[column]);
        if used.last() == Some(&column) {
            content += &badge(mark);
        }
        text += &format!("| {content} ");
    }
    text + "|\n"
}

fn worked_through(title: &str, working: &[String], ending: &[String]) -> String {
    let mut text = format!("#### Worked through: {}\n\n", plain(title));
    text += &fenced(working);
    for line in ending {
        text += &format!("\n{}\n", plain(line));
    }
    text
}

pub fn indented(text: &str, first: &str, others: &str) -> String {
    let mut indented = String::new();
    for (at, line) in text.trim_end().split('\n').enumerate() {
        let margin = if at == 0 { first } else { others };
        indented += format!("{margin}{line}").trim_end();
        indented.push('\n');
    }
    indented
}
