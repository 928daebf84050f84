//! PDFs, whose text comes out as lines with no markup.
//!
//! On a damaged file pdf-extract can panic, recurse without end or unpack without bound. So it runs
//! in a process of its own: this program again, with a hidden command.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::{Document, damaged, plain_blocks};
use crate::diagnostic::Diagnostic;
use crate::files::unreadable;
use crate::limits;
use crate::source::{Source, Unit};

pub const PDF_COMMAND: &str = "--pages-of-pdf";

/// The other process. It reads a PDF from standard input, and prints each page's text as JSON.
pub fn print_pdf_pages() -> Option<()> {
    #[cfg(unix)]
    for (resource, most) in [(rlimit::Resource::DATA, limits::PDF_BYTES), (rlimit::Resource::CPU, limits::PDF_SECONDS)]
    {
        // This fails only where the limit is lower already.
        let _ = resource.set(most, most);
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).ok()?;
    let count = pdf_extract::Document::load_mem(&bytes).ok()?.get_pages().len();
    let pages = pdf_extract::extract_text_from_mem_by_pages(&bytes).ok()?;
    // It stops at a page that it cannot read, as if that were the end.
    let is_whole = pages.len() >= count.max(1);
    let fits = pages.iter().map(String::len).sum::<usize>() as u64 <= limits::TEXT_BYTES;
    serde_json::to_writer(std::io::stdout(), &(is_whole && fits).then_some(pages)?).ok()
}

fn pages(bytes: &[u8]) -> std::io::Result<Option<Vec<String>>> {
    let mut command = Command::new(std::env::current_exe()?);
    let mut reader =
        command.arg(PDF_COMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    reader.stdin.take().map(|mut input| input.write_all(bytes)).transpose()?;
    Ok(serde_json::from_slice(&reader.wait_with_output()?.stdout).ok())
}

pub fn read(path: &Path, bytes: &[u8]) -> Result<Document, Diagnostic> {
    let pages = pages(bytes).map_err(|error| unreadable(format!("The PDF reader could not be run: {error}.")))?;
    let pages = pages.ok_or_else(|| damaged(path, "a PDF"))?;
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
