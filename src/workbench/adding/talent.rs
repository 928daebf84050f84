//! The form that writes a new talent, which raises or lowers one number of one rule.

use serde::Deserialize;

use super::{appended, as_prose, free_name};
use crate::base::diagnostic::Error;
use crate::base::name::written;
use crate::compile::{Compiler, Space};
use crate::plan::{Plan, Role, Type, Value};
use crate::query::request::Request;
use crate::workbench::problem::Edit;
use crate::workbench::{Choice, Workbench, readable, refusal};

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
    /// The values of a rule that a talent can raise or lower, with its result first.
    pub(in crate::workbench) fn talent_form(
        &self,
        target: TalentTarget,
    ) -> Result<Vec<Choice>, Error> {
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

    pub(in crate::workbench) fn add_talent(&self, new: NewTalent) -> Result<Edit, Error> {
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
        text += &as_prose(&new.description);
        let verb = if is_shifted(value) { "shift" } else { "adjust" };
        text += &format!(
            "change {} {{\n{verb} {} by {amount} \"{name}\"\n}}\n}}\n",
            plan.name.written(),
            value.name.written()
        );
        appended(&stack, path, text)
    }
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
