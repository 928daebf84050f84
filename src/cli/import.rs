//! `rulesmith import`

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::document::read_document;
use super::save::{check_free, is_same_file, save};
use super::{Done, Output};
use crate::api::rules::Rules;
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::compile::Compiler;
use crate::project::files::{Disk, rule_files};
use crate::rulebook::proof::{import, import_into};

#[derive(Args)]
pub struct Import {
    /// The rulebook, as plain text, Markdown, HTML, DOCX or PDF, and any sheets, as CSV or XLSX
    #[arg(required = true, value_name = "TEXT")]
    texts: Vec<PathBuf>,
    /// Draft only the skills and characters that the tables add to this game
    #[arg(short = 'r', long = "rules", value_name = "SET")]
    sets: Vec<PathBuf>,
    /// Save the draft in this file instead of printing it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the file if it is there
    #[arg(long, requires = "output")]
    force: bool,
}

impl Import {
    pub fn run(self, output: Output) -> Done {
        self.check_destination()?;
        let documents = self
            .texts
            .iter()
            .map(|path| read_document(path))
            .collect::<Result<Vec<_>, _>>()?;
        let warnings: Vec<Diagnostic> = documents
            .iter()
            .flat_map(|document| document.warnings.clone())
            .collect();
        let draft = if self.sets.is_empty() {
            import(&documents)?
        } else {
            import_into(&documents, &Compiler::new(&Rules::load(&self.sets)?.stack))?
        };
        if let Some(path) = &self.output {
            save(path, &draft.text)?;
        }

        let file = self.output.as_ref().map(|path| path.display().to_string());
        let data = json!({
            "file": file,
            "skills": draft.skills,
            "characters": draft.characters,
            "todos": draft.todos,
            "text": draft.text,
            "diagnostics": warnings,
        });
        output.verdict(&data, &warnings, || {
            let Some(file) = file else {
                return draft.text;
            };
            let mut skills = counted(draft.skills, "skill", "skills");
            if draft.characters > 0 {
                skills += &format!(
                    " and {}",
                    counted(draft.characters, "character", "characters")
                );
            }
            let todos = counted(draft.todos, "TODO", "TODOs");
            let drafted = format!("Drafted {skills} in {file}, with {todos} to work through.\n");
            if self.sets.is_empty()
                && self.is_beside_other_rules()
                && documents.iter().all(|it| it.is_all_tables())
            {
                return drafted
                    + "It is a game of its own. To add the sheets to yours, name that with `-r`.\n";
            }
            drafted
        })
    }

    fn is_beside_other_rules(&self) -> bool {
        let folder = self.output.as_ref().and_then(|path| path.parent());
        let files = folder.and_then(|folder| rule_files(&Disk, &Path::new(".").join(folder)).ok());
        files.is_some_and(|files| files.len() > 1)
    }

    fn check_destination(&self) -> Result<(), Diagnostic> {
        let Some(path) = &self.output else {
            return Ok(());
        };
        if self.texts.iter().any(|text| is_same_file(path, text)) {
            let message = format!(
                "`{}` is the rulebook itself, and the draft would replace it.",
                path.display()
            );
            return Err(Diagnostic::request(Code::CommandLine, message)
                .help("Give the draft a name of its own, as in `-o draft.rules`."));
        }
        if self.force {
            Ok(())
        } else {
            check_free(path, None)
        }
    }
}
