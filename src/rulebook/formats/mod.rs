//! Reads a rulebook in any of its formats as blocks of words that remember where they came from.
//! It reads what a reader of the page sees, and says what it could not. It knows nothing of rules.

mod builder;
#[cfg(feature = "documents")]
mod docx;
mod html;
mod markdown;
mod passage;
#[cfg(feature = "documents")]
pub mod pdf;
mod refusal;
#[cfg(feature = "documents")]
mod sheet;
#[cfg(feature = "documents")]
mod symbol;
mod token;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use markdown::markdown_to_print;
pub use passage::Passage;
pub use token::{Token, words_of};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;
use crate::base::source::{Source, Span};
use crate::project::files::decode;
use markdown::Flavour;
use refusal::Excess;

/// Gives each page, or `None` for a damaged file. A hostile file can unpack without bound, so the
/// caller runs `pdf::pages` where that does no harm.
pub type PdfReader = fn(&[u8]) -> Result<Option<Vec<PdfPage>>, Diagnostic>;

#[derive(Serialize, Deserialize)]
pub struct PdfPage {
    /// Its lines, each with a line break after it.
    pub text: String,
    pub flaw: Option<PageFlaw>,
}

/// Why some or all of a page was not read.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum PageFlaw {
    Damaged,
    OnlyPicture,
    /// A font does not say which letters its shapes stand for.
    UnknownLetters,
}

/// Formats that must not pass for plain text. The last three are read with the `documents` feature.
const UNREAD_ENDINGS: [&str; 11] = [
    "doc", "odt", "rtf", "pages", "epub", "xls", "ods", "numbers", "docx", "pdf", "xlsx",
];

pub struct Document {
    /// The author's own file or, for a format that is not text, the text taken from it.
    pub source: Arc<Source>,
    pub blocks: Vec<Block>,
    /// What a reader would see and `blocks` lacks. Whoever uses the blocks must show these.
    pub warnings: Vec<Diagnostic>,
}

pub enum Block {
    Heading(u8, Passage),
    Paragraph(Passage),
    /// Lines with no markup, in which headings and tables have yet to be found.
    Lines(Passage),
    Table(Vec<Vec<Passage>>),
}

impl Document {
    /// The format goes by the file's ending.
    #[cfg_attr(not(feature = "documents"), expect(unused_variables))]
    pub fn from_bytes(path: &Path, bytes: &[u8], read_pdf: PdfReader) -> Result<Self, Diagnostic> {
        let ending = path.extension().unwrap_or_default();
        let document = match ending.to_string_lossy().to_lowercase().as_str() {
            #[cfg(feature = "documents")]
            "pdf" => pdf::document(path, read_pdf(bytes)?)?,
            #[cfg(feature = "documents")]
            "docx" => docx::document(path, bytes)?,
            #[cfg(feature = "documents")]
            "xlsx" => sheet::workbook(path, bytes)?,
            #[cfg(feature = "documents")]
            "csv" | "tsv" => sheet::separated(&*decode(path, bytes)?)?,
            "md" | "markdown" | "qmd" => markdown::document(decode(path, bytes)?, Flavour::Usual)?,
            "mdx" => markdown::document(decode(path, bytes)?, Flavour::Mdx)?,
            "html" | "htm" | "xhtml" => html::document(path, bytes)?,
            "tex" | "latex" | "ltx" => Self::unknown_markup(decode(path, bytes)?, "LaTeX")?,
            "adoc" | "asciidoc" => Self::unknown_markup(decode(path, bytes)?, "AsciiDoc")?,
            "typ" => Self::unknown_markup(decode(path, bytes)?, "Typst")?,
            ending if UNREAD_ENDINGS.contains(&ending) => {
                return Err(refusal::unread_format(path, ending));
            }
            _ => Self::plain(decode(path, bytes)?)?,
        };

        if document.blocks.is_empty() {
            return Err(refusal::no_text(path));
        }
        Ok(document)
    }

    /// As a spreadsheet is.
    pub fn is_all_tables(&self) -> bool {
        self.blocks
            .iter()
            .all(|block| matches!(block, Block::Table(_) | Block::Heading(..)))
    }

    /// Some `>` lines of a rule file, under the name of their rule.
    pub fn of_prose(title: &Span, lines: &[Span]) -> Self {
        let mut blocks = vec![Block::Heading(
            1,
            Passage::starting_at(title.range().start, title.text().to_owned()),
        )];
        for paragraph in lines.split(|line| line.text().trim().is_empty()) {
            let mut passage = Passage::default();
            for line in paragraph {
                // Every second piece is code.
                let mut start = line.range().start;
                for (at, piece) in line.text().split('`').enumerate() {
                    if at % 2 == 0 {
                        passage.push_at(start, &format!("{} ", piece.replace(['*', '_'], " ")));
                    }
                    start += piece.len() + 1;
                }
            }
            blocks.push(Block::Paragraph(passage));
        }
        Self {
            source: title.source().clone(),
            blocks,
            warnings: Vec::new(),
        }
    }

    fn plain(source: Arc<Source>) -> Result<Self, Diagnostic> {
        let text = source.text();
        if text.lines().any(|line| line.len() > limits::PASSAGE_BYTES) {
            return Err(Excess::LongPassage.refusal(source.name()));
        }

        let mut blocks = Vec::new();
        if !text.trim().is_empty() {
            blocks.push(Block::Lines(Passage::starting_at(0, text.to_owned())));
        }
        Ok(Self {
            source,
            blocks,
            warnings: Vec::new(),
        })
    }

    fn unknown_markup(source: Arc<Source>, language: &str) -> Result<Self, Diagnostic> {
        let message = format!(
            "`{}` is {language}, which was read as plain text. Its tables, and any words inside \
             markup, may not have been checked.",
            source.name()
        );
        let warning = Diagnostic::warning(Code::NotRead, message)
            .help("Use the PDF or HTML that is made from it.");

        let mut document = Self::plain(source)?;
        document.warnings.push(warning);
        Ok(document)
    }
}

/// Whether raised text marks a footnote, as `2`, `[12]` and `†` do. The `nd` of `2nd` does not.
fn is_note_mark(raised: &str) -> bool {
    const LONGEST: usize = 12;
    const MOST_LETTERS: usize = 4;

    let raised = raised.trim();
    !matches!(raised, "" | "st" | "nd" | "rd" | "th")
        && raised.chars().count() <= LONGEST
        && raised.chars().filter(|c| c.is_alphabetic()).count() <= MOST_LETTERS
}

/// What follows `rules:` in a piece of code, if it is a live number.
pub fn hole_text(code: &str) -> Option<&str> {
    let (label, question) = code.split_once(':')?;
    label
        .trim()
        .eq_ignore_ascii_case("rules")
        .then(|| question.trim())
}
