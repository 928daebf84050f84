//! `rulesmith book`

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::document::{pins_beside, read_pins};
use super::save::{check_free, ending_of, is_same_file, save};
use super::subject::Sets;
use super::{Done, Output};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;
use crate::compile::Compiler;
use crate::project::files::{Disk, is_folder, read_text};
use crate::project::people::People;
use crate::render::book::{self, Contents, Edition, Manuscript, PicturesIn};

#[derive(Args)]
pub struct Book {
    /// A set, the same as -r. Or a chapter of your own, in a .md or .txt file
    #[arg(value_name = "SET|CHAPTER")]
    named: Vec<PathBuf>,
    #[command(flatten)]
    sets: Sets,
    /// Who the book is for
    #[arg(long, value_enum, default_value_t)]
    edition: Edition,
    /// A .html or .md file. Without it, Markdown is printed
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the file even if it is not an earlier book
    #[arg(long, requires = "output")]
    force: bool,
}

#[derive(Clone, Copy)]
enum Format {
    Html,
    Markdown,
}

impl Format {
    fn of(path: &Path) -> Result<Self, Diagnostic> {
        match ending_of(path).as_str() {
            "html" | "htm" => Ok(Self::Html),
            "md" | "markdown" => Ok(Self::Markdown),
            _ => Err(Diagnostic::request(
                Code::CommandLine,
                "A book is written as `.html` or `.md`.",
            )
            .help("For a PDF, print the HTML page from a browser.")),
        }
    }

    /// What each book in this format starts with.
    fn start(self) -> &'static str {
        match self {
            Self::Html => book::Book::HTML_START,
            Self::Markdown => book::Book::MARKDOWN_START,
        }
    }
}

impl Book {
    pub fn run(mut self, output: Output) -> Done {
        let (manuscripts, mut sets) = split_chapters(&self.named)?;
        let format = self.format(&manuscripts)?;
        let mut chapters = Vec::new();
        for path in &manuscripts {
            chapters.push(Manuscript {
                text: read_text(&Disk, path, limits::TEXT_BYTES)?,
                pins: read_pins(&pins_beside(path))?,
            });
        }

        self.sets.sets.append(&mut sets);
        let rules = self.sets.load()?;
        let compiler = Compiler::new(&rules.stack);
        let contents = Contents {
            edition: self.edition,
            chapters: &chapters,
            pictures: &PicturesIn(&Disk),
        };
        let book = book::Book::new(&People::new(&compiler), &contents)?;
        let text = match format {
            Format::Html => book.html(),
            Format::Markdown => book.markdown(),
        };

        let warnings = book.warnings;
        let Some(path) = &self.output else {
            let printed = json!({ "text": text, "diagnostics": warnings });
            return output.verdict(&printed, &warnings, || text);
        };
        save(path, &text)?;
        let saved = json!({ "file": path.display().to_string(), "diagnostics": warnings });
        output.verdict(&saved, &warnings, || format!("Wrote {}.\n", path.display()))
    }

    /// Also checks that the book can be saved where it is wanted.
    fn format(&self, manuscripts: &[PathBuf]) -> Result<Format, Diagnostic> {
        let Some(path) = &self.output else {
            return Ok(Format::Markdown);
        };
        let format = Format::of(path)?;
        if manuscripts
            .iter()
            .any(|chapter| is_same_file(path, chapter))
        {
            let message = format!(
                "`{}` is one of the chapters, which would be lost.",
                path.display()
            );
            return Err(Diagnostic::request(Code::CommandLine, message)
                .help("Give the book a name of its own, as in `-o book.html`."));
        }
        if !self.force {
            check_free(path, Some(format.start()))?;
        }
        Ok(format)
    }
}

/// The chapters among the names, and the sets.
fn split_chapters(named: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<PathBuf>), Diagnostic> {
    let (mut chapters, mut sets) = (Vec::new(), Vec::new());
    for path in named {
        // Notepad adds `.txt` to whatever it saves.
        let is_set = is_folder(&Disk, path) || ending_of(&path.with_extension("")) == "rules";
        match ending_of(path).as_str() {
            _ if is_set => sets.push(path.clone()),
            "md" | "markdown" | "qmd" | "txt" => chapters.push(path.clone()),
            "docx" | "pdf" | "odt" | "html" => {
                let message = format!(
                    "`{}` cannot be a chapter, since it is not Markdown.",
                    path.display()
                );
                return Err(Diagnostic::request(Code::CommandLine, message)
                    .help("Save or export it as Markdown, in a `.md` file."));
            }
            _ => sets.push(path.clone()),
        }
    }
    Ok((chapters, sets))
}
