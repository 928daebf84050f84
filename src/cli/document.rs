//! Reads a rulebook from the disk.
//!
//! A hostile PDF can make its reader unpack without bound. So that runs in a process of its own,
//! with limits: this program again, with a hidden command. It prints the number of pages and then
//! each page, as lines of JSON, so a page that stops it does not take the others with it.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Source;
use crate::project::files::{Disk, read_bytes, read_text, unreadable};
use crate::rulebook::formats::pdf::PdfFile;
use crate::rulebook::formats::{Document, PdfPage};
use crate::rulebook::proof::PINS_ENDING;

pub const PDF_COMMAND: &str = "--pages-of-pdf";
/// The reader is started again after a page that stops it, but only for this long.
const PATIENCE: Duration = Duration::from_secs(30);

pub fn read_document(path: &Path) -> Result<Document, Diagnostic> {
    let bytes = read_bytes(&Disk, path, limits::TEXT_BYTES)?;
    Document::from_bytes(path, &bytes, |bytes| {
        ask_for_pages(bytes)
            .map_err(|error| unreadable(format!("The PDF reader could not be run: {error}.")))
    })
}

fn ask_for_pages(bytes: &[u8]) -> io::Result<Option<Vec<PdfPage>>> {
    let started = Instant::now();
    let mut pages: Vec<PdfPage> = Vec::new();
    loop {
        let output = run_reader(bytes, pages.len())?;
        let mut lines = output.split(|&byte| byte == b'\n');
        let Some(count) = lines
            .next()
            .and_then(|line| serde_json::from_slice(line).ok())
        else {
            return Ok(None);
        };
        pages.extend(lines.map_while(|line| serde_json::from_slice(line).ok()));

        if pages.len() < count {
            pages.push(PdfPage::damaged());
        }
        let text_bytes: usize = pages.iter().map(|page| page.text.len()).sum();
        let is_hopeless = text_bytes as u64 > limits::TEXT_BYTES || started.elapsed() > PATIENCE;
        if pages.len() >= count || is_hopeless {
            pages.resize_with(count, PdfPage::damaged);
            return Ok(Some(pages));
        }
    }
}

fn run_reader(bytes: &[u8], first_page: usize) -> io::Result<Vec<u8>> {
    let mut reader = Command::new(std::env::current_exe()?)
        .arg(PDF_COMMAND)
        .arg(first_page.to_string())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    if let Some(mut input) = reader.stdin.take() {
        input.write_all(bytes)?;
    }
    Ok(reader.wait_with_output()?.stdout)
}

/// The other process. It reads a PDF from standard input, from the page that its argument gives.
pub fn print_pdf_pages() -> Option<()> {
    #[cfg(unix)]
    for (resource, most) in [
        (rlimit::Resource::DATA, limits::PDF_BYTES),
        (rlimit::Resource::CPU, limits::PDF_SECONDS),
        (rlimit::Resource::CORE, 0),
    ] {
        // This fails only where the limit is lower already.
        let _ = resource.set(most, most);
    }

    let first_page = std::env::args_os().nth(2)?.to_str()?.parse().ok()?;
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).ok()?;
    let file = PdfFile::open(bytes)?;

    let mut output = io::stdout().lock();
    writeln!(output, "{}", file.page_count()).ok()?;
    for page in file.pages_from(first_page) {
        writeln!(output, "{}", serde_json::to_string(&page).ok()?).ok()?;
    }
    Some(())
}

pub fn pins_beside(text: &Path) -> PathBuf {
    let mut path = text.as_os_str().to_owned();
    path.push(PINS_ENDING);
    PathBuf::from(path)
}

/// `None` if there is no such file.
pub fn read_pins(path: &Path) -> Result<Option<Arc<Source>>, Diagnostic> {
    let read = || read_text(&Disk, path, limits::RULE_FILE_BYTES);
    path.exists().then(read).transpose()
}
