//! Markdown, with pipe tables and any HTML inside it.
//!
//! What Homebrewery, Obsidian and the like add to it is first rewritten as common Markdown. The
//! blocks that are read from that are then traced back to the author's own text.

mod dialect;
mod front_matter;
mod inline;
mod print;
mod variables;

use std::sync::Arc;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::builder::Builder;
use super::html::HtmlReader;
use super::refusal::Excess;
use super::{Block, Document, hole_text};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Source;

#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    Usual,
    /// It has JavaScript among its lines, and indenting does not make code.
    Mdx,
}

pub fn document(source: Arc<Source>, flavour: Flavour) -> Result<Document, Diagnostic> {
    let refusal = |excess: Excess| excess.refusal(source.name());
    check_size(source.text()).map_err(refusal)?;
    let (common, warnings) = dialect::to_common_markdown(&source, flavour, None);
    check_size(&common.text).map_err(refusal)?;

    let mut blocks = blocks(&common.text).map_err(refusal)?;
    for passage in blocks.iter_mut().flat_map(Block::passages_mut) {
        passage.trace_through(&common);
    }
    Ok(Document {
        source,
        blocks,
        warnings,
    })
}

/// Common Markdown that keeps the boxes and pictures, with warnings of what it could not keep.
pub fn markdown_to_print(source: &Arc<Source>) -> Result<(String, Vec<Diagnostic>), Diagnostic> {
    let refusal = |excess: Excess| excess.refusal(source.name());
    check_size(source.text()).map_err(refusal)?;
    let boxes = Some(print::Boxes::default());
    let (common, warnings) = dialect::to_common_markdown(source, Flavour::Usual, boxes);
    check_size(&common.text).map_err(refusal)?;
    Ok((common.text, warnings))
}

/// The parser builds a tree of the whole text before it gives any of it, with a node or two for
/// each line, mark and cell. So those are counted first.
fn check_size(text: &str) -> Result<(), Excess> {
    let is_mark = |byte: &u8| {
        matches!(
            byte,
            b'|' | b'*'
                | b'_'
                | b'['
                | b']'
                | b'<'
                | b'>'
                | b'&'
                | b'\\'
                | b'`'
                | b'~'
                | b'!'
                | b'-'
                | b'+'
                | b'{'
                | b'^'
                | b'='
                | b'%'
                | b'$'
        )
    };
    let mut marks = 0;
    let mut columns = 0;
    for line in text.lines() {
        if line.len() > limits::PASSAGE_BYTES {
            return Err(Excess::LongPassage);
        }

        // A short row is filled out with as many cells as the rule under its table's heading has.
        if line.trim_matches([' ', '\t']).is_empty() {
            columns = 0;
        } else if line.bytes().all(|byte| b"|-:> \t".contains(&byte)) {
            columns = line.matches('|').count().max(columns);
        }
        // Each number, as in `1. 1. 1.`, may start a list inside the last.
        let indent = line.bytes().take_while(|byte| !byte.is_ascii_alphabetic());
        let lists = indent.filter(|byte| matches!(byte, b'.' | b')')).count();

        marks += 1 + lists + line.bytes().filter(is_mark).count().max(columns);
        if marks > limits::MARKDOWN_MARKS {
            return Err(Excess::MuchMarkup);
        }
    }
    Ok(())
}

fn blocks(text: &str) -> Result<Vec<Block>, Excess> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
    let mut builder = Builder::default();
    let mut html = HtmlReader::default();
    // How many blocks of code, pictures and struck phrases are open.
    let mut left_out = 0_usize;

    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Image { .. } | Tag::Strikethrough) => {
                left_out += 1
            }
            Event::End(TagEnd::CodeBlock | TagEnd::Image | TagEnd::Strikethrough) => left_out -= 1,
            _ if left_out > 0 => {}
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                html.read(&mut builder, text, range);
            }
            Event::Code(code) if hole_text(&code).is_some() => {}
            Event::Text(words) | Event::Code(words) => html.text(&mut builder, &words, text, range),
            Event::SoftBreak | Event::HardBreak => builder.line_break(),
            Event::Start(Tag::Heading { .. }) if is_prose_above_rule(&text[range]) => {
                builder.end_block();
            }
            Event::Start(Tag::Heading { level, .. }) => builder.start_heading(level as u8),
            Event::Start(Tag::Table(_)) => builder.start_table(),
            Event::Start(Tag::TableHead | Tag::TableRow) => builder.start_row(),
            Event::Start(Tag::TableCell) => builder.start_cell(),
            Event::End(TagEnd::Table) => builder.end_table(),
            Event::End(
                TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::TableCell,
            ) => {
                html.end_inline();
                builder.end_block();
            }
            Event::Start(Tag::Paragraph | Tag::Item) | Event::End(TagEnd::HtmlBlock) => {
                builder.end_block();
            }
            _ => {}
        }
        if builder.is_full() {
            break;
        }
    }
    builder.finish()
}

/// A `---` straight under a paragraph makes it a heading, where its author meant to rule it off.
fn is_prose_above_rule(heading: &str) -> bool {
    let Some((words, rule)) = heading.trim_end().rsplit_once('\n') else {
        return false;
    };
    let is_sentence = words.trim_end_matches(['*', '_', ' ']).ends_with('.');
    rule.ends_with('-') && (is_sentence || words.contains([':', '\n']))
}
