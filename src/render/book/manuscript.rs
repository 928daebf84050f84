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
    for Manuscript { text, pins } in chapters {
        let pins = pins.as_ref().map(PinFile::parse).transpose();
        let pins = pins.map_err(|diagnostics| Error { diagnostics })?;
        let document =
            Document::from_bytes(Path::new(text.name()), text.text().as_bytes(), |_| Ok(None))?;
        let mut proof = Proof::default();
        proofreader.read(&document, &pins.unwrap_or_default(), &mut proof)?;

        proof.diagnostics.retain(Diagnostic::is_error);
        if let Some(first) = proof.diagnostics.first() {
            let count = counted(proof.diagnostics.len(), "mistake", "mistakes");
            let message = format!(
                "Proofreading finds {count} in `{}`, which is in the book as it stands.",
                text.name()
            );
            let place = first.span().cloned().unwrap_or_else(|| text.span(0..0));
            let warning = Diagnostic::warning(Code::StaleChapter, message).at(&place, "the first");
            warnings.push(warning.help(first.message()));
        }
    }
    Ok(warnings)
}
