//! One of the author's chapters, which is proofread before it is printed.

use std::path::Path;
use std::sync::Arc;

use crate::base::diagnostic::{Code, Diagnostic, Error, counted};
use crate::base::source::Source;
use crate::compile::Compiler;
use crate::rulebook::formats::Document;
use crate::rulebook::proof::{PinFile, Proof, Proofreader};

pub struct Manuscript {
    pub text: Arc<Source>,
    pub pins: Option<Arc<Source>>,
}

/// A warning for each chapter that `proof` would not pass. A book is where a stale figure does harm.
pub fn disagreements(
    compiler: &Compiler,
    chapters: &[Manuscript],
) -> Result<Vec<Diagnostic>, Error> {
    if chapters.is_empty() {
        return Ok(Vec::new());
    }
    let proofreader = Proofreader::new(compiler)?;

    let mut warnings = Vec::new();
    for chapter in chapters {
        let mistakes = mistakes_in(chapter, &proofreader).unwrap_or_else(|error| error.diagnostics);
        if let Some(first) = mistakes.first() {
            let (count, name) = (
                counted(mistakes.len(), "mistake", "mistakes"),
                chapter.text.name(),
            );
            let message = format!(
                "Proofreading finds {count} in `{name}`, which is in the book as it stands."
            );
            let place = first
                .span()
                .cloned()
                .unwrap_or_else(|| chapter.text.span(0..0));
            let warning = Diagnostic::warning(Code::StaleChapter, message).at(&place, "the first");
            warnings.push(warning.help(first.message()));
        }
    }
    Ok(warnings)
}

fn mistakes_in(chapter: &Manuscript, proofreader: &Proofreader) -> Result<Vec<Diagnostic>, Error> {
    let pins = chapter.pins.as_ref().map(PinFile::parse).transpose();
    let pins = pins.map_err(|diagnostics| Error { diagnostics })?;

    let (path, bytes) = (
        Path::new(chapter.text.name()),
        chapter.text.text().as_bytes(),
    );
    let document = match Document::from_bytes(path, bytes, |_| Ok(None)) {
        // It has been read once already, so it only has no words: it may be all pictures.
        Err(mistake) if mistake.0.code == Code::Unreadable => return Ok(Vec::new()),
        document => document?,
    };

    let mut proof = Proof::default();
    proofreader.read(&document, &pins.unwrap_or_default(), &mut proof)?;
    proof.diagnostics.retain(Diagnostic::is_error);
    Ok(proof.diagnostics)
}
