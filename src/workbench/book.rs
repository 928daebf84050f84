//! The rulebook, to read, print and download.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};

use super::problem::{Problem, problems};
use super::{FileText, Workbench};
use crate::base::diagnostic::Error;
use crate::base::source::Source;
use crate::compile::Compiler;
use crate::project::files::without_dots;
use crate::project::people::People;
use crate::render::book::{Book, Contents, Edition, Manuscript, Pictures};
use crate::rulebook::proof::PINS_ENDING;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct BookRequest {
    pub sets: Vec<String>,
    pub is_for_designer: bool,
    pub chapters: Vec<FileText>,
    /// The pin files of the project.
    pub pins: Vec<FileText>,
    /// The text of each is its bytes in base64url.
    pub pictures: Vec<FileText>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct BookFiles {
    pub html: String,
    pub markdown: String,
    pub warnings: Vec<Problem>,
}

/// A picture that is dropped on the page comes without its folder, so its name is enough.
impl Pictures for BookRequest {
    fn read(&self, path: &Path, _: &Path, _: u64) -> Option<Vec<u8>> {
        let path = without_dots(path);
        let mut named = self
            .pictures
            .iter()
            .filter(|picture| Path::new(&picture.path).file_name() == path.file_name());
        let in_folder = named.clone().find(|picture| path.ends_with(&picture.path));
        BASE64_URL_SAFE_NO_PAD
            .decode(&in_folder.or(named.next())?.text)
            .ok()
    }
}

impl Workbench {
    pub(super) fn book(&self, request: BookRequest) -> Result<BookFiles, Error> {
        let rules = self.sound_rules(&request.sets)?;
        let compiler = Compiler::new(&rules.stack);
        let source = |file: &FileText| Source::new(&file.path, &file.text);
        let mut chapters = Vec::new();
        for chapter in &request.chapters {
            let beside = format!("{}{PINS_ENDING}", chapter.path);
            chapters.push(Manuscript {
                text: source(chapter),
                pins: request
                    .pins
                    .iter()
                    .find(|pins| pins.path == beside)
                    .map(source),
            });
        }
        let contents = Contents {
            edition: if request.is_for_designer {
                Edition::Designer
            } else {
                Edition::Players
            },
            chapters: &chapters,
            pictures: &request,
        };

        let book = Book::new(&People::new(&compiler), &contents)?;
        Ok(BookFiles {
            html: book.html(),
            markdown: book.markdown(),
            warnings: problems(&book.warnings),
        })
    }
}
