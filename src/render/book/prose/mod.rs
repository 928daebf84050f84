//! An author's Markdown, as a book shows it: woven, with its boxes and pictures, and with nothing
//! in it that could run.

mod markdown;
mod pictures;
mod safe;

use std::path::Path;
use std::sync::Arc;

use pulldown_cmark::{Event, Parser};

pub use pictures::{Pictures, PicturesIn};

use super::part::{Chapter, ChapterKind, Part};
use super::phrase::readable;
use super::press::Press;
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::printable::printable;
use crate::base::source::Source;
use crate::compile::Line;
use crate::query::chances::Chances;
use crate::query::describe::prose_of;
use crate::render::weave::{too_many_pictures, weave_with_charts};
use crate::rulebook::formats::markdown_to_print;
use crate::rulebook::holes::woven;
use crate::rulebook::term::Values;
use crate::syntax::tree::Kind;
use safe::{Piece, Reader, Within, aim_links, text_inside};

#[derive(Clone, Default)]
pub struct Prose {
    pub html: String,
    pub markdown: String,
    /// Those that the contents list.
    pub headings: Vec<Heading>,
}

#[derive(Clone)]
pub struct Heading {
    pub starts_chapter: bool,
    pub anchor: String,
    pub text: String,
}

pub fn chapter(press: &Press, manuscript: &Arc<Source>) -> Result<Chapter, Error> {
    // Weaving moves the text, so the warnings come from it as it was written.
    let (_, warnings) = markdown_to_print(manuscript)?;
    warnings.into_iter().for_each(|warning| press.warn(warning));

    let file = Path::new(manuscript.name()).file_stem().unwrap_or_default();
    let title = readable(file.to_string_lossy().replace('-', " "));
    let within = Within::Chapter { title: &title };
    let (text, charts) = weave_with_charts(manuscript, press.people.compiler)?;
    let prose = typeset(
        press,
        &text,
        &charts,
        std::slice::from_ref(manuscript),
        within,
    )?;
    Ok(Chapter {
        title,
        kind: ChapterKind::Written,
        opening: vec![Part::Prose(prose)],
        entries: Vec::new(),
    })
}

/// The `>` lines among some lines of a rule file.
pub fn of_lines(press: &Press, mut lines: Vec<Line>) -> Part {
    lines.retain(|line| matches!(line.statement.kind, Kind::Prose(_)));
    let mut files: Vec<Arc<Source>> = lines
        .iter()
        .map(|line| line.span().source().clone())
        .collect();
    files.dedup_by(|a, b| Arc::ptr_eq(a, b));

    let text = prose_of(lines.into_iter());
    let compiler = press.people.compiler;
    // `check` tells of a hole that cannot be filled. Here it stays, and the numbers are filled in.
    let (filled, charts) = weave_with_charts(&Source::new("", &text), compiler)
        .unwrap_or_else(|_| (woven(&text, &Values::new(compiler)), Vec::new()));
    match typeset(press, &filled, &charts, &files, Within::Entry) {
        Ok(prose) => Part::Prose(prose),
        Err(_) => Part::Paragraph(printable(&text).into_owned()),
    }
}

/// Markdown without its marks.
pub fn words_of(markdown: &str) -> String {
    text_inside(&mut Parser::new(&printable(markdown)))
}

/// `files` are those that the text was written in, before it was woven.
fn typeset(
    press: &Press,
    text: &str,
    charts: &[Chances],
    files: &[Arc<Source>],
    within: Within,
) -> Result<Prose, Error> {
    let Some(file) = files.first() else {
        return Ok(Prose::default());
    };
    let (common, _) = markdown_to_print(&Source::new(file.name(), printable(text)))?;
    if common.matches("![").count() > limits::PICTURES {
        return Err(too_many_pictures()
            .at(&file.span(0..0), "in this text")
            .into());
    }
    let (mut pieces, headings) = Reader::new(press, files, within, charts).read(&common);

    let markdown = markdown::written(&pieces);

    aim_links(&mut pieces, &headings);
    let mut html = String::new();
    let events = pieces.iter().map(|piece| match piece {
        Piece::Markdown(event) => event.clone(),
        Piece::Made { html, .. } => Event::InlineHtml(html.as_str().into()),
    });
    pulldown_cmark::html::push_html(&mut html, events);
    Ok(Prose {
        html,
        markdown,
        headings,
    })
}
