//! `rulesmith proof`: checks a rulebook's text against its rules.

use std::path::{Path, PathBuf};

use clap::Args;

use super::document::{pins_beside, read_document, read_pins};
use super::save::{check_free, is_same_file, rewrite, save};
use super::subject::Sets;
use super::{Done, Failure, Output};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Source;
use crate::compile::Compiler;
use crate::project::files::shown;
use crate::render;
use crate::rulebook::formats::Document;
use crate::rulebook::proof::{self, PinFile, Proofreader};

#[derive(Args)]
pub struct Proof {
    /// The rulebook: plain text, Markdown, HTML, DOCX, PDF, CSV or XLSX
    #[arg(required = true, value_name = "TEXT")]
    texts: Vec<PathBuf>,
    #[command(flatten)]
    sets: Sets,
    /// List the numbers in examples and tables that were not understood
    #[arg(long)]
    not_understood: bool,
    /// Save what explains each figure in TEXT.pins, which later runs check
    #[arg(long)]
    pin: bool,
    /// Write the text to this file as a web page, with each figure marked
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Let that page take the place of a file that is not an earlier one
    #[arg(long, requires = "html")]
    force: bool,
}

impl Proof {
    pub fn run(self, output: Output) -> Done {
        self.check_destination()?;
        let rules = self.sets.load()?;
        let compiler = Compiler::new(&rules.stack);
        let proofreader = Proofreader::new(&compiler)?;

        let mut proof = proof::Proof::default();
        let mut documents = Vec::new();
        for path in &self.texts {
            let mut document = read_document(path)?;
            proof.diagnostics.append(&mut document.warnings);
            let pins = self.pins_of(path, &document, &proofreader)?;
            proofreader.read(&document, &pins, &mut proof)?;
            if self.html.is_some() {
                documents.push(document);
            }
        }
        proof.diagnostics.extend(compiler.allowance.warning());

        if let Some(path) = &self.html {
            save(path, &render::marked_page(&documents, &proof))?;
        }
        output.verdict(&proof, &proof.diagnostics, || {
            render::proof(&proof, self.not_understood)
        })
    }

    /// Those beside a text, after `--pin` has added to them.
    fn pins_of(
        &self,
        text: &Path,
        document: &Document,
        proofreader: &Proofreader,
    ) -> Result<PinFile, Failure> {
        let path = pins_beside(text);
        let old = read_pins(&path)?;
        let pins = old
            .as_ref()
            .map(PinFile::parse)
            .transpose()?
            .unwrap_or_default();
        if !self.pin {
            return Ok(pins);
        }

        let new = proofreader.pin(document, &pins)?;
        match old {
            Some(old) if old.text() == new => {}
            Some(_) => rewrite(&path, &new)?,
            None => save(&path, &new)?,
        }
        Ok(PinFile::parse(&Source::new(shown(&path), new))?)
    }

    fn check_destination(&self) -> Result<(), Diagnostic> {
        let Some(path) = &self.html else {
            return Ok(());
        };
        if self.texts.iter().any(|text| is_same_file(path, text)) {
            let message = format!(
                "`{}` is the rulebook itself, and the marked page would replace it.",
                path.display()
            );
            return Err(Diagnostic::request(Code::CommandLine, message)
                .help("Give the page a name of its own, as in `--html proof.html`."));
        }
        if self.force {
            Ok(())
        } else {
            check_free(path, Some(render::MARKED_PAGE_START))
        }
    }
}
