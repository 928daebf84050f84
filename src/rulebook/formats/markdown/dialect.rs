//! Rewrites the lines of Homebrewery, Obsidian, Quarto and MDX as common Markdown.

use std::ops::Range;
use std::sync::Arc;

use super::print::Boxes;
use super::variables::Variables;
use super::{Flavour, front_matter};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;
use crate::base::source::Source;
use crate::rulebook::formats::Passage;

pub struct Rewriter<'t> {
    source: &'t Arc<Source>,
    pub text: &'t str,
    flavour: Flavour,
    /// The boxes that are open, if the text is to be printed. Proofreading needs only its words.
    pub boxes: Option<Boxes>,
    /// How much of the text has been dealt with.
    pub at: usize,
    pub common: Passage,
    pub variables: Variables<'t>,
    /// How many of Homebrewery's `{{` are open.
    pub open_braces: usize,
    pub is_in_highlight: bool,
    /// Footnotes written in the middle of a paragraph, which wait for its end.
    pub notes: Vec<Range<usize>>,
    /// The fence of the Obsidian admonition that is open.
    admonition: Option<&'t str>,
    warnings: Vec<Diagnostic>,
}

/// Gives the common Markdown, and warnings of what could not be put in it.
pub fn to_common_markdown(
    source: &Arc<Source>,
    flavour: Flavour,
    boxes: Option<Boxes>,
) -> (Passage, Vec<Diagnostic>) {
    let text = source.text();
    let mut rewriter = Rewriter {
        source,
        text,
        flavour,
        boxes,
        at: front_matter::length(text),
        common: Passage::default(),
        variables: Variables::of(text),
        open_braces: 0,
        is_in_highlight: false,
        notes: Vec::new(),
        admonition: None,
        warnings: Vec::new(),
    };
    while rewriter.at < text.len() {
        rewriter.line();
    }
    rewriter.place_notes();
    (rewriter.common, rewriter.warnings)
}

impl<'t> Rewriter<'t> {
    /// Without its line break.
    pub fn rest_of_line(&self) -> &'t str {
        self.text[self.at..].split('\n').next().unwrap_or_default()
    }

    pub fn keep(&mut self, length: usize) {
        self.common
            .push_at(self.at, &self.text[self.at..self.at + length]);
        self.at += length;
    }

    /// Puts other words in place of the next `length` bytes, and keeps their place within those.
    pub fn replace(&mut self, length: usize, words: &str) {
        let mut offset = 0;
        for word in words.split_inclusive(' ') {
            self.common.push_at(
                self.at + offset.min(length.saturating_sub(word.len())),
                word,
            );
            offset += word.len();
        }
        self.at += length;
    }

    /// Says that the next `length` bytes stand for something that was not read.
    pub fn warn(&mut self, length: usize, message: &str, help: &str) {
        if self.warnings.len() < limits::MISTAKES / 2 {
            let span = self.source.span(self.at..self.at + length);
            let warning = match self.boxes {
                None => Diagnostic::warning(Code::NotRead, message).at(&span, "not read"),
                Some(_) => Diagnostic::warning(Code::NotPrinted, message).at(&span, "here"),
            };
            self.warnings.push(warning.help(help));
        }
    }

    fn line(&mut self) {
        let line = self.rest_of_line();
        let content = line.trim_start_matches([' ', '\t', '>']);
        let margin = line.len() - content.len();
        let content = content.trim_end();

        let after_bullet =
            content.trim_start_matches(|c: char| c.is_ascii_digit() || "-*+.) ".contains(c));
        if self.printed_line(content).is_some() {
            // It was all layout.
        } else if let Some(fence) = fence(after_bullet) {
            self.fenced(fence, after_bullet);
        } else if line.trim().is_empty() {
            self.at += line.len();
            self.place_notes();
        } else if is_layout(content) || self.is_script(line) || self.variables.define(line) {
            self.at += line.len();
        } else {
            if self.flavour == Flavour::Mdx {
                self.at += line.len() - line.trim_start().len();
            } else {
                self.keep(margin);
            }
            self.inline();
            self.end_definition(content);
            // Homebrewery reads Markdown straight after a `div`. Others need a blank line first.
            if is_lone_tag(content, |name| name.starts_with("div")) {
                self.replace(0, "\n");
            }
        }
        self.end_line();
    }

    fn end_line(&mut self) {
        self.is_in_highlight = false;
        if self.at < self.text.len() {
            self.keep(1);
        }
    }

    /// Keeps a block of code as it is. Obsidian's admonitions look the same, but hold prose.
    fn fenced(&mut self, opening: &'t str, content: &str) {
        let line = self.rest_of_line();
        if content[opening.len()..].starts_with("ad-") {
            self.admonition = Some(opening);
            self.mark("box note");
            self.at += line.len();
            return;
        }
        if self.admonition.take_if(|fence| *fence == content).is_some() {
            self.mark("/box");
            self.at += line.len();
            return;
        }

        let mut length = line.len();
        for later in self.text[self.at..].split('\n').skip(1) {
            length += 1 + later.len();
            let later = later.trim_start_matches([' ', '\t', '>']).trim_end();
            if later.starts_with(opening) && fence(later) == Some(later) {
                return self.keep(length);
            }
        }
        self.warn(
            line.len(),
            "This block of code is never closed, so what follows it was not read.",
            &format!("Put `{opening}` on a line of its own where the code ends."),
        );
        self.keep(length);
    }

    fn is_script(&self, line: &str) -> bool {
        let is_import = line.starts_with("import ") || line.starts_with("export ");
        let is_component = is_lone_tag(line.trim(), |name| name.starts_with(char::is_uppercase));
        self.flavour == Flavour::Mdx && (is_import || is_component)
    }

    fn place_notes(&mut self) {
        for note in std::mem::take(&mut self.notes) {
            self.common.push_at(note.start, "\n\n");
            self.common.push_at(note.start, &self.text[note]);
            self.common.text.push('\n');
        }
    }
}

/// The backticks or tildes with which a line opens or closes a block of code.
fn fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    let fence = &line[..line.len() - rest.len()];
    (fence.len() >= 3 && !rest.contains(mark)).then_some(fence)
}

/// A line that only breaks, spaces, numbers or boxes the page.
fn is_layout(line: &str) -> bool {
    let command = line.split(['{', ' ']).next().unwrap_or_default();
    let is_break = matches!(
        command,
        "\\page" | "\\pagebreak" | "\\newpage" | "\\column" | "\\columnbreak"
    );
    let is_spacer = !line.is_empty() && line.bytes().all(|byte| byte == b':');
    let is_page_number = line.starts_with("{{pageNumber") && line.ends_with("}}");
    is_break || is_spacer || is_page_number || line.starts_with(":::")
}

/// Whether a line is one start or end tag and nothing else.
fn is_lone_tag(line: &str, is_wanted: fn(&str) -> bool) -> bool {
    let inside = line
        .strip_prefix('<')
        .and_then(|rest| rest.strip_suffix('>'));
    inside.is_some_and(|inside| !inside.contains('<') && is_wanted(inside.trim_start_matches('/')))
}
