//! The forms that write a new character and a new talent.

use serde::{Deserialize, Serialize};

use super::problem::{Edit, path_of};
use super::sheet::HeldSheet;
use super::{Choice, Workbench, readable, refusal};
use crate::base::diagnostic::Error;
use crate::base::name::{Key, written};
use crate::base::source::Source;
use crate::compile::{Compiler, Space, Stack};
use crate::plan::{Plan, Role, Type, Value};
use crate::query::request::Request;
use crate::query::starter::as_title;
use crate::syntax::format;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NewCharacter {
    pub path: String,
    pub sheet: HeldSheet,
}

/// A rule, as one file of the project sees it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TalentTarget {
    pub path: String,
    pub rule: String,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NewTalent {
    pub target: TalentTarget,
    pub name: String,
    pub description: String,
    /// One of those that `talent_form` gives.
    pub value: String,
    pub amount: String,
}

impl Workbench {
    pub(super) fn add_character(&self, new: NewCharacter) -> Result<Edit, Error> {
        let stack = self.stack(std::slice::from_ref(&new.path))?;
        let name = free_name(&Compiler::new(&stack), Space::Character, &new.sheet.name)?;

        let mut text = format!("character {} {{\n", written(&name));
        for score in &new.sheet.scores {
            text += &format!("{}: {}\n", written(&as_title(&score.name)), score.value);
        }
        let has = new.sheet.has.iter();
        let has: Vec<String> = has.map(|held| written(&as_title(&held.label))).collect();
        if !has.is_empty() {
            text += &format!("has {}\n", has.join(", "));
        }
        appended(&stack, &new.path, text + "}\n")
    }

    /// The values of a rule that a talent can raise or lower, with its result first.
    pub(super) fn talent_form(&self, target: TalentTarget) -> Result<Vec<Choice>, Error> {
        let stack = self.stack(&[target.path])?;
        let compiler = Compiler::new(&stack);
        let plan = Request::about(&target.rule).compile(&compiler, None)?.plan;

        let choices = movable(&plan).into_iter().map(|value| {
            let unit = if is_shifted(value) { ", in steps" } else { "" };
            Choice {
                value: value.name.key.to_string(),
                label: readable(&value.name.text) + unit,
            }
        });
        Ok(choices.collect())
    }

    pub(super) fn add_talent(&self, new: NewTalent) -> Result<Edit, Error> {
        let TalentTarget { path, rule } = &new.target;
        let stack = self.stack(std::slice::from_ref(path))?;
        let compiler = Compiler::new(&stack);
        let name = free_name(&compiler, Space::Talent, &new.name)?;
        let plan = Request::about(rule).compile(&compiler, None)?.plan;

        let mut values = movable(&plan).into_iter();
        let value = values.find(|value| value.name.is(&new.value));
        let value = value.ok_or_else(|| refusal("Choose a number for the talent to change."))?;
        let amount: i32 = (new.amount.trim().replace('−', "-").parse())
            .map_err(|_| refusal("Type a whole number to change it by, such as 2 or -1."))?;

        let mut text = format!("talent {} {{\n", written(&name));
        for line in new.description.trim().lines() {
            text += &format!("> {line}\n");
        }
        let verb = if is_shifted(value) { "shift" } else { "adjust" };
        text += &format!(
            "change {} {{\n{verb} {} by {amount} \"{name}\"\n}}\n}}\n",
            plan.name.written(),
            value.name.written()
        );
        appended(&stack, path, text)
    }
}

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

fn is_shifted(value: &Value) -> bool {
    matches!(value.ty, Type::Step(_))
}

fn movable(plan: &Plan) -> Vec<&Value> {
    let mut values: Vec<_> = plan.visible().collect();
    values.retain(|(_, value)| {
        let is_worked_out = matches!(value.role, Role::Input | Role::Let | Role::Roll);
        let is_number = matches!(value.ty, Type::Number) && value.is_scalar && value.pool.is_none();
        is_worked_out && (is_number || is_shifted(value))
    });
    values.sort_by_key(|&(id, _)| Some(id) != plan.result());
    values.into_iter().map(|(_, value)| value).collect()
}

fn appended(stack: &Stack, path: &str, text: String) -> Result<Edit, Error> {
    let mut files = stack.sets.iter().flat_map(|set| &set.files);
    let file = files.rfind(|file| path_of(&file.source) == path);
    let file = file.ok_or_else(|| refusal("Open one of your own files first."))?;

    let text = format(&Source::new(path, &text)).unwrap_or(text);
    Ok(Edit::appending(&file.source, &text))
}
