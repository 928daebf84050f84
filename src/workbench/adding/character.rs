//! The form that writes a new character.

use serde::Deserialize;

use super::{appended, as_name, free_name};
use crate::base::diagnostic::Error;
use crate::base::name::written;
use crate::compile::{Compiler, Space};
use crate::workbench::Workbench;
use crate::workbench::problem::Edit;
use crate::workbench::sheet::HeldSheet;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NewCharacter {
    pub path: String,
    pub sheet: HeldSheet,
}

impl Workbench {
    pub(in crate::workbench) fn add_character(&self, new: NewCharacter) -> Result<Edit, Error> {
        let NewCharacter { path, sheet } = new;
        let stack = self.stack(std::slice::from_ref(&path))?;
        let name = free_name(&Compiler::new(&stack), Space::Character, &sheet.name)?;

        let mut text = format!("character {} {{\n", written(&name));
        for score in &sheet.scores {
            text += &format!("{}: {}\n", as_name(&score.name), score.value);
        }
        let has: Vec<String> = sheet.has.iter().map(|held| as_name(&held.name)).collect();
        if !has.is_empty() {
            text += &format!("has {}\n", has.join(", "));
        }
        appended(&stack, &path, text + "}\n")
    }
}
