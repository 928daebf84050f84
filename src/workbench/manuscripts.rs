//! Rules drafted from an author's documents, and their manuscript with its live numbers filled in.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::problem::{Problem, problems};
use super::proofread::document;
use super::{FileText, Workbench, refusal};
use crate::base::diagnostic::Error;
use crate::base::source::Source;
use crate::compile::Compiler;
use crate::render;
use crate::rulebook::proof::{import, import_into};

/// One of the files that make up the attachment, end to end.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Attached {
    pub name: String,
    pub length: usize,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ImportRequest {
    pub files: Vec<Attached>,
    /// A file of the game that the draft is to add to, if it is not to be a game of its own.
    pub game: Option<String>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Drafted {
    pub text: String,
    pub skills: usize,
    pub characters: usize,
    pub todos: usize,
    /// What was not read.
    pub warnings: Vec<Problem>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct WeaveRequest {
    pub sets: Vec<String>,
    pub manuscript: FileText,
}

impl Workbench {
    pub(super) fn import(&self, request: ImportRequest) -> Result<Drafted, Error> {
        let mut documents = Vec::new();
        let mut rest = self.attachment.as_slice();
        for file in request.files {
            let (bytes, after) = rest
                .split_at_checked(file.length)
                .ok_or_else(|| refusal(format!("`{}` did not arrive whole.", file.name)))?;
            documents.push(document(Path::new(&file.name), bytes)?);
            rest = after;
        }

        let draft = match request.game {
            Some(game) => import_into(
                &documents,
                &Compiler::new(&self.sound_rules(&[game])?.stack),
            )?,
            None => import(&documents)?,
        };
        let warnings: Vec<_> = documents
            .into_iter()
            .flat_map(|document| document.warnings)
            .collect();
        Ok(Drafted {
            text: draft.text,
            skills: draft.skills,
            characters: draft.characters,
            todos: draft.todos,
            warnings: problems(&warnings),
        })
    }

    pub(super) fn weave(&self, request: WeaveRequest) -> Result<String, Error> {
        let rules = self.sound_rules(&request.sets)?;
        let FileText { path, text } = request.manuscript;
        let woven = render::weave(&Source::verbatim(path, text), &Compiler::new(&rules.stack))?;
        Ok(woven.text)
    }
}
