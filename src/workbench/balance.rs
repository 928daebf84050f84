//! The questions of balance in the Try panel, each answered by one table.

use serde::{Deserialize, Serialize};

use super::form::as_input;
use super::question::{Posed, Question};
use super::{Choice, Workbench};
use crate::base::diagnostic::{Error, list};
use crate::compile::{Compiler, Space};
use crate::plan::{Role, Type, Value};
use crate::project::people::People;
use crate::query::balance::{Measure, party, solve, talents};
use crate::query::request::Request;
use crate::render::Tabled;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct BalanceRequest {
    pub question: Question,
    /// The outcomes whose chance is followed.
    pub of: Vec<String>,
    pub wanted: BalanceWanted,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum BalanceWanted {
    Solve { input: String, chance: String },
    Talents,
    Party,
}

/// What there is to ask about a rule.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct BalanceForm {
    pub outcomes: Vec<Choice>,
    /// The likeliest to be solved for comes first.
    pub inputs: Vec<Choice>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct BalanceTable {
    pub title: String,
    /// The first has the headings.
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

impl Workbench {
    pub(super) fn balance_form(&self, question: Question) -> Result<BalanceForm, Error> {
        let stack = self.stack(&question.sets)?;
        let compiler = Compiler::new(&stack);
        let posed = Posed::new(&compiler, &question, None)?;
        let plan = posed.plan();

        let mut inputs: Vec<&Value> = plan.inputs().collect();
        inputs.retain(|input| input.role == Role::Input && input.ty.is_numeric());
        inputs.sort_by_key(|input| (!matches!(input.ty, Type::Step(_)), input.default.is_some()));

        let outcomes = plan
            .outcome
            .iter()
            .flat_map(|&id| plan.value(id).ty.possible());
        Ok(BalanceForm {
            outcomes: outcomes.map(Choice::of_name).collect(),
            inputs: inputs
                .iter()
                .map(|input| Choice::of_name(&input.name))
                .collect(),
        })
    }

    pub(super) fn balance(&self, asked: BalanceRequest) -> Result<BalanceTable, Error> {
        let stack = self.stack(&asked.question.sets)?;
        let compiler = Compiler::new(&stack);
        let posed = Posed::new(&compiler, &asked.question, None)?;
        let of = asked.of.join(",");

        let request = request_of(&posed, &asked.question.rule, |_| true);
        let measure = || Measure::new(&compiler, &request, Some(&of));
        let Tabled {
            title, rows, notes, ..
        } = match &asked.wanted {
            BalanceWanted::Solve { input, chance } => Tabled::from(&solve(
                &measure()?,
                &request,
                posed.players(),
                input,
                chance,
            )?),
            BalanceWanted::Talents => {
                Tabled::from(&talents(&measure()?, &request, posed.players(), None)?)
            }
            BalanceWanted::Party => party_table(&posed, &of)?,
        };
        Ok(BalanceTable { title, rows, notes })
    }
}

fn request_of(posed: &Posed, rule: &str, is_wanted: impl Fn(&Value) -> bool) -> Request {
    let mut request = Request::about(rule);
    for &(id, reading) in &posed.given {
        let input = posed.plan().value(id);
        if is_wanted(input) {
            request.add_input(&input.name.text, &as_input(input, reading));
        }
    }
    request
}

fn party_table(posed: &Posed, of: &str) -> Result<Tabled, Error> {
    let people = People::new(posed.compiler);
    let characters = posed.compiler.catalog.all(Space::Character);
    let sheets: Vec<_> = characters
        .map(|(id, _)| people.character(id).sheet)
        .collect();
    if sheets.is_empty() {
        return Err(super::refusal("These rules have no characters yet."));
    }

    // What a sheet can supply is left to each character's own.
    let is_of_the_scene = |input: &Value| {
        input.role == Role::Input
            && input
                .default
                .as_ref()
                .is_none_or(|default| default.usual().is_some())
    };
    let inputs = request_of(posed, "", is_of_the_scene);
    let mut table = Tabled::from(&party(
        posed.compiler,
        &inputs,
        Some(of),
        &sheets,
        posed.players().rival,
    )?);

    let scene = inputs
        .inputs
        .iter()
        .map(|(name, value)| format!("{name} is {}", value.text()));
    if !inputs.inputs.is_empty() {
        table.title += &format!(", where {}", list(scene, "and").replace('_', " "));
    }
    Ok(table)
}
