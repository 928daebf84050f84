//! Reads an author's Markdown into pieces that are safe to show. Their HTML becomes text, and all
//! the HTML that is left is made here.

use std::sync::Arc;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use rustc_hash::FxHashMap;

use super::{Heading, pictures};
use crate::base::limits;
use crate::base::name::Key;
use crate::base::source::{Source, Span};
use crate::query::chances::Chances;
use crate::render::book::markdown::{part, plain};
use crate::render::book::odds::as_chart;
use crate::render::book::press::Press;
use crate::render::book::{html, phrase};
use crate::render::escaped;

/// A link that starts in any other way loses its address.
const SAFE_LINKS: [&str; 4] = ["https://", "http://", "mailto:", "#"];
/// The kinds of box that are drawn in a way of their own. Homebrewery names them.
const BOXES: [&str; 6] = ["note", "descriptive", "monster", "quote", "wide", "toc"];

pub enum Piece<'t> {
    Markdown(Event<'t>),
    /// A picture, a chart, or one end of a box.
    Made {
        html: String,
        markdown: String,
    },
}

#[derive(Clone, Copy)]
pub enum Within<'w> {
    /// `title` is for a chapter that does not start with one.
    Chapter {
        title: &'w str,
    },
    Entry,
}

pub struct Reader<'r, 'c, 'a, 't> {
    press: &'r Press<'r, 'c, 'a>,
    files: &'r [Arc<Source>],
    within: Within<'r>,
    charts: &'r [Chances],
    pieces: Vec<Piece<'t>>,
    headings: Vec<Heading>,
    /// For each tag that is open, whether it was kept.
    open_tags: Vec<bool>,
    /// For each box that is open, how many tags were open around it.
    open_boxes: Vec<usize>,
    has_warned_of_html: bool,
}

impl<'r, 'c, 'a, 't> Reader<'r, 'c, 'a, 't> {
    pub fn new(
        press: &'r Press<'r, 'c, 'a>,
        files: &'r [Arc<Source>],
        within: Within<'r>,
        charts: &'r [Chances],
    ) -> Self {
        Self {
            press,
            files,
            within,
            charts,
            pieces: Vec::new(),
            headings: Vec::new(),
            open_tags: Vec::new(),
            open_boxes: Vec::new(),
            has_warned_of_html: false,
        }
    }

    pub fn read(mut self, markdown: &'t str) -> (Vec<Piece<'t>>, Vec<Heading>) {
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        let mut events = Parser::new_ext(markdown, options);
        while let Some(event) = events.next() {
            match event {
                Event::Start(Tag::HtmlBlock) => self.html_block(&text_inside(&mut events)),
                Event::Start(Tag::Image { dest_url, .. }) => {
                    self.picture(&dest_url, &text_inside(&mut events));
                }
                Event::Start(Tag::Heading { level, .. }) => {
                    self.heading(level, &text_inside(&mut events));
                }
                Event::Start(tag) => self.open(tag),
                Event::End(tag) => self.close(tag),
                Event::InlineHtml(html) | Event::Html(html) => self.inline_html(&html),
                other => self.pieces.push(Piece::Markdown(other)),
            }
        }
        self.close_boxes();

        let has_title = self
            .headings
            .first()
            .is_some_and(|first| first.starts_chapter);
        if let (Within::Chapter { title }, false) = (self.within, has_title) {
            let (pieces, headings) = (self.pieces.split_off(0), self.headings.split_off(0));
            self.heading(HeadingLevel::H1, title);
            self.pieces.extend(pieces);
            self.headings.extend(headings);
        }
        (self.pieces, self.headings)
    }

    fn open(&mut self, tag: Tag<'t>) {
        let is_kept = match &tag {
            Tag::Link { dest_url, .. } => SAFE_LINKS.iter().any(|safe| dest_url.starts_with(safe)),
            Tag::BlockQuote(_)
            | Tag::List(_)
            | Tag::Item
            | Tag::Emphasis
            | Tag::Strong
            | Tag::Strikethrough => self.open_tags.len() < limits::NESTING,
            _ => true,
        };
        self.open_tags.push(is_kept);
        if is_kept {
            self.pieces.push(Piece::Markdown(Event::Start(tag)));
        }
    }

    fn close(&mut self, tag: TagEnd) {
        self.close_boxes();
        if self.open_tags.pop() == Some(true) {
            self.pieces.push(Piece::Markdown(Event::End(tag)));
        }
    }

    /// A box that was left open ends with whatever holds it.
    fn close_boxes(&mut self) {
        while self.close_box() {}
    }

    fn close_box(&mut self) -> bool {
        let depth = self.open_tags.len();
        let was_open = self
            .open_boxes
            .pop_if(|&mut around| around == depth)
            .is_some();
        if was_open {
            self.made("</div>\n".to_owned(), String::new());
        }
        was_open
    }

    fn made(&mut self, html: String, markdown: String) {
        self.pieces.push(Piece::Made { html, markdown });
    }

    fn heading(&mut self, level: HeadingLevel, text: &str) {
        let depth = match self.within {
            Within::Chapter { .. } => (level as usize + 1).min(6),
            Within::Entry => 4,
        };
        let count = self.press.headings.replace(self.press.headings.get() + 1);
        let anchor = format!("heading-{count}");
        self.made(
            format!("<h{depth} id=\"{anchor}\">{}</h{depth}>\n", escaped(text)),
            format!("{} {}\n\n", "#".repeat(depth), plain(text)),
        );
        if depth <= 3 {
            self.headings.push(Heading {
                starts_chapter: depth == 2,
                anchor,
                text: text.to_owned(),
            });
        }
    }

    /// Boxes and charts arrive as comments.
    fn html_block(&mut self, html: &str) {
        let Some(comment) = comment_in(html) else {
            self.open(Tag::Paragraph);
            self.html_as_text(html.trim_end());
            return self.close(TagEnd::Paragraph);
        };

        match comment.split_once(' ').unwrap_or((comment, "")) {
            ("box", kinds) if self.open_boxes.len() < limits::NESTING => {
                let mut kinds: Vec<&str> = kinds.split(' ').collect();
                kinds.retain(|kind| BOXES.contains(kind));
                self.open_boxes.push(self.open_tags.len());
                self.made(
                    format!("<div class=\"{}\">\n", kinds.join(" ")),
                    String::new(),
                );
            }
            ("/box", _) => _ = self.close_box(),
            ("chart", number) => {
                let chances = number
                    .parse()
                    .ok()
                    .and_then(|at: usize| self.charts.get(at));
                if let Some(chart) = chances.and_then(as_chart) {
                    self.made(html::part(&chart), part(&chart));
                }
            }
            _ => {}
        }
    }

    fn inline_html(&mut self, html: &str) {
        if ["<br>", "<br/>", "<br />"].contains(&html) {
            self.pieces.push(Piece::Markdown(Event::HardBreak));
        } else if comment_in(html).is_none() {
            self.html_as_text(html);
        }
    }

    fn html_as_text(&mut self, html: &str) {
        self.pieces
            .push(Piece::Markdown(Event::Text(html.to_owned().into())));
        if !std::mem::replace(&mut self.has_warned_of_html, true)
            && let Some(place) = self.place_of(html.lines().next().unwrap_or_default())
        {
            let message = "HTML is shown in the book as text, here and after.".to_owned();
            let help = "Write it in Markdown, or as a box such as `{{note … }}`.";
            self.press.left_out(message, &place, help);
        }
    }

    fn picture(&mut self, address: &str, description: &str) {
        let Some(place) = self.place_of(address) else {
            return;
        };
        let (shown, written) = (escaped(description), plain(description));
        match pictures::embedded(self.press, &place, address) {
            Some(picture) => self.made(
                format!("<img src=\"{}\" alt=\"{shown}\">", picture.data),
                format!("![{written}](<{}>)", plain(&picture.path)),
            ),
            None if description.is_empty() => {}
            None => {
                let caption = phrase::sentence(&format!("Picture: {description}"));
                self.made(format!("<i>{}</i>", escaped(&caption)), plain(&caption));
            }
        }
    }

    /// Where some words first stand in the author's files, or else the start of the first.
    fn place_of(&self, words: &str) -> Option<Span> {
        for file in self.files {
            if let Some(at) = file.text().find(words) {
                return Some(file.span(at..at + words.len()));
            }
        }
        self.files.first().map(|file| file.span(0..0))
    }
}

/// Makes a link such as `#making-a-test` lead to the heading with those words.
pub fn aim_links(pieces: &mut [Piece], headings: &[Heading]) {
    let anchors: FxHashMap<Key, &str> = (headings.iter().rev())
        .map(|heading| (Key::new(&heading.text), heading.anchor.as_str()))
        .collect();
    for piece in pieces {
        if let Piece::Markdown(Event::Start(Tag::Link { dest_url, .. })) = piece
            && let Some(words) = dest_url.strip_prefix('#')
            && let Some(anchor) = anchors.get(&Key::new(words))
        {
            *dest_url = format!("#{anchor}").into();
        }
    }
}

fn comment_in(html: &str) -> Option<&str> {
    let comment = html.trim().strip_prefix("<!--")?.strip_suffix("-->")?;
    (!comment.contains("-->")).then_some(comment)
}

/// The words up to the end of the tag that has just started, or else of the text.
pub fn text_inside(events: &mut Parser) -> String {
    let mut text = String::new();
    let mut depth = 0_usize;
    for event in events {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) if depth == 0 => break,
            Event::End(_) => depth -= 1,
            Event::Text(words)
            | Event::Code(words)
            | Event::Html(words)
            | Event::InlineHtml(words) => {
                text += &words;
            }
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            _ => {}
        }
    }
    text
}
