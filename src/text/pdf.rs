//! PDFs, whose text comes out as lines with no markup.

use std::panic;
use std::path::Path;

use super::{Document, damaged, plain_blocks};
use crate::diagnostic::Diagnostic;
use crate::source::{Source, Unit};

pub fn read(path: &Path, bytes: &[u8]) -> Result<Document, Diagnostic> {
    // pdf-extract panics on damaged files, and that should not be printed.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let pages = panic::catch_unwind(|| pdf_extract::extract_text_from_mem_by_pages(bytes));
    panic::set_hook(usual_hook);
    let pages =
        pages.ok().and_then(Result::ok).filter(|pages| !pages.is_empty()).ok_or_else(|| damaged(path, "a PDF"))?;
    let (mut text, mut starts) = (String::new(), Vec::new());
    for page in pages {
        starts.push(text.len());
        // Its blank lines go by the spacing of the page, not by paragraphs.
        text.extend(
            page.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).map(|line| format!("{line}\n")),
        );
    }
    Ok(Document {
        blocks: plain_blocks(&text),
        source: Source::extracted(path.display().to_string(), text, Unit::Pages(starts)),
    })
}
