//! The form that writes a new skill.

use serde::{Deserialize, Serialize};

use super::{appended, as_name, as_prose, free_name};
use crate::base::diagnostic::Error;
use crate::base::name::{Key, written};
use crate::compile::{Compiler, Id, Space, Stack};
use crate::plan::Type;
use crate::query::starter::most_used_mechanics;
use crate::workbench::problem::Edit;
use crate::workbench::{Workbench, refusal};

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SkillForm {
    pub mechanics: Vec<Mechanic>,
    pub attributes: Vec<String>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Mechanic {
    pub title: String,
    /// The steps of the ladder that it takes, if it takes one.
    pub steps: Vec<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NewSkill {
    pub path: String,
    pub name: String,
    pub description: String,
    pub mechanic: Option<String>,
    pub attribute: Option<String>,
    /// What the difficulty depends on, such as `surface`.
    pub depends_on: String,
    pub situations: Vec<Situation>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Situation {
    pub name: String,
    pub step: String,
}

/// The input of a mechanic that is a step of a ladder.
struct Difficulty {
    input: String,
    steps: Vec<String>,
}

/// For a game that has no mechanic yet.
const OWN_ROLL: &str = "input skill: 0..5 = my rank\n\nroll total = 2d6 + skill\n\n\
                        outcome Success when total >= 8\noutcome Failure otherwise\n";

impl Workbench {
    pub(in crate::workbench) fn skill_form(&self, path: String) -> Result<SkillForm, Error> {
        let stack = self.stack(&[path])?;
        let compiler = Compiler::new(&stack);
        let catalog = &compiler.catalog;

        let mechanics = most_used_mechanics(catalog).into_iter().map(|id| Mechanic {
            title: catalog.get(id).name.to_string(),
            steps: difficulty_of(&compiler, id)
                .map(|difficulty| difficulty.steps)
                .unwrap_or_default(),
        });
        let attributes = catalog
            .all(Space::Attribute)
            .map(|(_, attribute)| attribute.name.to_string());
        Ok(SkillForm {
            mechanics: mechanics.collect(),
            attributes: attributes.collect(),
        })
    }

    pub(in crate::workbench) fn add_skill(&self, skill: NewSkill) -> Result<Edit, Error> {
        let stack = self.stack(std::slice::from_ref(&skill.path))?;
        appended(&stack, &skill.path, skill_text(&stack, &skill)?)
    }
}

fn difficulty_of(compiler: &Compiler, mechanic: Id) -> Option<Difficulty> {
    let plan = compiler.compile(&mechanic.into(), &[]).ok()?.plan;
    plan.inputs().find_map(|input| {
        let Type::Step(ladder) = &input.ty else {
            return None;
        };
        let steps = ladder
            .steps
            .iter()
            .map(|step| step.name.to_string())
            .collect();
        Some(Difficulty {
            input: input.name.written(),
            steps,
        })
    })
}

fn skill_text(stack: &Stack, skill: &NewSkill) -> Result<String, Error> {
    let compiler = Compiler::new(stack);
    let find = |name: &str| compiler.catalog.find(Space::Rule, &Key::new(name));
    let name = free_name(&compiler, Space::Rule, &skill.name)?;

    let mut text = format!("skill {}", written(&name));
    if let Some(mechanic) = &skill.mechanic {
        text += &format!(" uses {}", as_name(mechanic));
    }
    text += " {\n";
    text += &as_prose(&skill.description);
    if let Some(attribute) = &skill.attribute {
        text += &format!("attribute {}\n", as_name(attribute));
    }
    text.push('\n');

    match skill.mechanic.as_deref().and_then(find) {
        Some(mechanic) => {
            if let Some(difficulty) = difficulty_of(&compiler, mechanic) {
                text += &situations_text(skill, &difficulty)?;
            }
        }
        None => text += OWN_ROLL,
    }
    Ok(text + "}\n")
}

fn situations_text(skill: &NewSkill, difficulty: &Difficulty) -> Result<String, Error> {
    let mut rows = String::new();
    let mut seen = Vec::new();
    for situation in skill
        .situations
        .iter()
        .filter(|situation| !situation.name.trim().is_empty())
    {
        let key = Key::new(&situation.name);
        if seen.contains(&key) {
            return Err(refusal(format!(
                "“{}” is listed twice. Keep one.",
                situation.name.trim()
            )));
        }
        seen.push(key);
        rows += &format!(
            "{}: {}\n",
            as_name(&situation.name),
            as_name(&situation.step)
        );
    }
    if rows.is_empty() {
        return Ok(rows);
    }

    let depends_on = if skill.depends_on.trim().is_empty() {
        "situation"
    } else {
        &skill.depends_on
    };
    Ok(format!(
        "choose {} by {} {{\n{rows}}}\n",
        difficulty.input,
        as_name(depends_on)
    ))
}
