//! The forms that write a new declaration at the end of a file.

pub mod character;
pub mod skill;
pub mod talent;

use super::problem::{Edit, path_of};
use super::refusal;
use crate::base::diagnostic::Error;
use crate::base::name::{Key, written};
use crate::base::source::Source;
use crate::compile::{Compiler, Space, Stack};
use crate::query::starter::as_title;
use crate::syntax::format;

/// Typed words as a name in a rule file.
fn as_name(typed: &str) -> String {
    written(&as_title(typed.trim()))
}

/// The same without quotes, for a declaration that the game does not have yet.
fn free_name(compiler: &Compiler, space: Space, typed: &str) -> Result<String, Error> {
    let name = as_title(typed.trim());
    if !name.contains(char::is_alphanumeric) {
        return Err(refusal("Type a name first."));
    }
    if compiler.catalog.find(space, &Key::new(&name)).is_some() {
        return Err(refusal(format!(
            "The game already has {name}. Choose another name."
        )));
    }
    Ok(name)
}

fn as_prose(typed: &str) -> String {
    let lines = typed.trim().lines();
    lines.map(|line| format!("> {line}\n")).collect()
}

fn appended(stack: &Stack, path: &str, text: String) -> Result<Edit, Error> {
    let mut files = stack.sets.iter().flat_map(|set| &set.files);
    let file = files.rfind(|file| path_of(&file.source) == path);
    let file = file.ok_or_else(|| refusal("Open one of your own files first."))?;

    let text = format(&Source::new(path, &text)).unwrap_or(text);
    Ok(Edit::appending(&file.source, &text))
}
