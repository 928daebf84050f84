//! Questions of balance, which each follow one chance through many settings.

mod party;
mod solve;
mod talents;

pub use party::{Party, party};
pub use solve::{Solution, Solved, solve};
pub use talents::{Talents, talents};

use super::chances::{Asked, Method, Row};
use super::request::{Axis, Request, typed};
use super::shown::Shown;
use crate::base::diagnostic::{Code, Diagnostic, list};
use crate::base::name::{Key, Name};
use crate::compile::{Compiled, Compiler};
use crate::plan::{Plan, Type, ValueId};
use crate::play::{Players, Setup};

/// One chance of a rule: that of some outcomes, or of a condition.
pub struct Measure<'m> {
    compiler: &'m Compiler<'m>,
    compiled: Compiled,
    /// If there are none, the plan's probe is the condition.
    outcomes: Vec<Shown>,
    /// As it is told: `Success or Triumph`.
    pub title: String,
}

impl<'m> Measure<'m> {
    /// `of` lists outcomes with commas between them, or is a condition.
    pub fn new(
        compiler: &'m Compiler<'m>,
        request: &Request,
        of: Option<&str>,
    ) -> Result<Self, Diagnostic> {
        let compiled = request.compile(compiler, None)?;
        let known = outcomes_of(&compiled.plan);
        let of = match (of, &known[..]) {
            (Some(of), _) => of,
            // Either of two tells all there is to know.
            (None, [first, _]) => first.key.as_str(),
            (None, _) => return Err(which_chance(&compiled.plan)),
        };

        let find = |name: &str| {
            known
                .iter()
                .find(|outcome| outcome.key == Key::new(name.trim()))
        };
        if let Some(named) = of.split(',').map(find).collect::<Option<Vec<_>>>() {
            // In the rule's order, and each once.
            let outcomes = known.iter().filter(|outcome| named.contains(outcome));
            let outcomes: Vec<Shown> = outcomes.map(Shown::of_name).collect();
            let title = list(&outcomes, "or");
            return Ok(Self {
                compiler,
                compiled,
                outcomes,
                title,
            });
        }

        let is_list_of_names = !of.contains(['<', '>', '=']) && !of.contains(" is ");
        let with_probe = match request.compile(compiler, Some(&typed(of))) {
            Err(_) if is_list_of_names => return Err(no_such_outcome(of, &compiled.plan)),
            with_probe => with_probe?,
        };
        let probed = with_probe.probes.iter().flatten().next();
        let ty = probed.map(|probed| &with_probe.plan.slots[probed.place.slot.index()].ty);
        if !matches!(ty, Some(Type::YesNo)) {
            return Err(no_such_outcome(of, &compiled.plan));
        }
        Ok(Self {
            compiler,
            compiled: with_probe,
            outcomes: Vec::new(),
            title: of.trim().to_owned(),
        })
    }

    pub fn plan(&self) -> &Plan {
        &self.compiled.plan
    }

    fn blank<'s>(&'s self, players: Players<'s>) -> Setup<'s> {
        Setup {
            players,
            ..Setup::new(&self.compiler.allowance)
        }
    }

    /// The request's inputs, which take one value each, unless it is the one that is `varied`.
    fn axes(
        &self,
        request: &Request,
        players: Players,
        varied: Option<ValueId>,
    ) -> Result<Vec<Axis>, Diagnostic> {
        let axes = request.axes(self.plan(), self.blank(players))?;
        for (axis, (_, typed)) in axes.iter().zip(&request.inputs) {
            if axis.readings.len() > 1 && Some(axis.id) != varied {
                return Err(Diagnostic::request(
                    Code::BadInput,
                    "This input takes one value here.",
                )
                .at(typed, "several")
                .help("Pick one, or ask `odds` for a table."));
            }
        }
        Ok(axes)
    }

    /// The chance for each value of `varied`, which takes the place of the same input among `fixed`.
    fn along(
        &self,
        fixed: &[Axis],
        varied: Axis,
        players: Players,
    ) -> Result<Vec<f64>, Diagnostic> {
        let mut axes = fixed.to_vec();
        axes.retain(|axis| axis.id != varied.id);
        axes.push(varied);
        Ok(self
            .rows(&axes, players)?
            .iter()
            .map(|row| self.chance_in(row))
            .collect())
    }

    fn rows(&self, axes: &[Axis], players: Players) -> Result<Vec<Row>, Diagnostic> {
        let asked = Asked::new(&self.compiled)?.without_best_play();
        let method = Method::Exact { effort: 1 };
        Ok(asked
            .chances(axes, players, &self.compiler.allowance, &method)?
            .rows)
    }

    fn chance_in(&self, row: &Row) -> f64 {
        if self.outcomes.is_empty() {
            let mut points = row
                .distribution
                .iter()
                .flat_map(|distribution| &distribution.points);
            let holds = points.find(|point| point.value == Shown::YesNo(true));
            return holds.map_or(0.0, |point| point.chance.p);
        }
        row.chance_of_any(&self.outcomes.iter().collect::<Vec<_>>())
    }
}

fn outcomes_of(plan: &Plan) -> Vec<Name> {
    let outcome = plan.outcome.map(|id| &plan.value(id).ty);
    outcome
        .into_iter()
        .flat_map(Type::possible)
        .cloned()
        .collect()
}

fn how_to_name_a_chance(plan: &Plan) -> String {
    let condition = "a condition, as in `--of \"total >= 10\"`";
    match &outcomes_of(plan)[..] {
        [] => format!("Give {condition}."),
        outcomes => format!(
            "After `--of`, name one or more of {}, with commas between them. Or give {condition}.",
            list(outcomes, "and")
        ),
    }
}

fn which_chance(plan: &Plan) -> Diagnostic {
    Diagnostic::request(
        Code::CommandLine,
        "This does not say which chance to follow.",
    )
    .help(how_to_name_a_chance(plan))
}

fn no_such_outcome(of: &str, plan: &Plan) -> Diagnostic {
    let message = format!("This is neither outcomes of {} nor a condition.", plan.name);
    Diagnostic::request(Code::UnknownName, message)
        .at(&typed(of), "not a chance")
        .help(how_to_name_a_chance(plan))
}
