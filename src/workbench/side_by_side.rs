//! The rule that is being tried, on one chart with other rules, other games' rules and plain dice.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::chart::{Chart, Series, Tick};
use super::form::as_input;
use super::odds::{chances, method, notes, values_to_follow};
use super::problem::Problem;
use super::question::{Posed, Question};
use super::sets::name_of;
use super::{Choice, Workbench, readable, refusal};
use crate::base::diagnostic::{Error, list};
use crate::compile::{Compiler, Stack};
use crate::plan::Plan;
use crate::play::Setup;
use crate::query::chances::Chances;
use crate::query::chances::curves::CurveReading;
use crate::query::request::{Axis, Request};
use crate::render::Comparison;

/// The page has this many colours.
const MOST_CURVES: usize = 8;
/// Two of the things to compare. No value has a space in its key.
const OUTCOMES: &str = "the outcomes";
const RESULT: &str = "the result";

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SideBySideRequest {
    pub question: Question,
    pub others: Vec<OtherQuestion>,
    /// One of `SideBySide::subjects`. If it is not among them, the first is taken.
    pub of: Option<String>,
    pub reading: CurveReading,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct OtherQuestion {
    /// None, for plain dice.
    pub sets: Vec<String>,
    /// A rule, or dice. It is empty until the author has picked one.
    pub rule: String,
    /// As on the command line: `bonus=5 dc=10,15`.
    pub inputs: String,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SideBySide {
    /// What all the questions have, and so can be compared by.
    pub subjects: Vec<Choice>,
    pub of: Option<String>,
    pub is_curve: bool,
    pub chart: Option<Chart>,
    /// One for each of the other questions.
    pub others: Vec<OtherAnswer>,
    pub notes: Vec<String>,
}

#[derive(Clone, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct OtherAnswer {
    /// The inputs in use, both typed and filled in.
    pub inputs: String,
    pub problem: Option<Problem>,
}

/// A question that has been read, and is ready to ask.
struct Entry {
    stack: Stack,
    question: Question,
    /// The typed inputs, of which the question holds only the first values.
    typed: Option<Request>,
    name: String,
    inputs: String,
    subjects: Vec<Choice>,
}

impl Workbench {
    /// The shipped games and house rules.
    pub(super) fn games(&self, (): ()) -> Result<Vec<Choice>, Error> {
        let sets: Vec<_> = self.with_loader(|loader| loader.all_shipped());
        let games = sets.iter().map(|set| Choice {
            value: name_of(set),
            label: set.title.to_string(),
        });
        Ok(games.collect())
    }

    pub(super) fn side_by_side(&self, request: SideBySideRequest) -> Result<SideBySide, Error> {
        let tried = self.entry(request.question.clone(), None)?;
        let mut subjects = tried.subjects.clone();
        let mut entries = Vec::new();
        for other in &request.others {
            let is_asked = !other.rule.trim().is_empty();
            let entry = is_asked.then(|| self.other_entry(other, &request.question));
            if let Some(Ok(entry)) = &entry {
                subjects.retain(|own| entry.subjects.iter().any(|it| it.value == own.value));
            }
            entries.push(entry);
        }

        let wanted = subjects
            .iter()
            .find(|it| Some(&it.value) == request.of.as_ref());
        let subject = wanted.or(subjects.first()).cloned();
        let mut answer = SideBySide {
            of: subject.as_ref().map(|subject| subject.value.clone()),
            is_curve: subject.as_ref().is_some_and(|it| it.value != OUTCOMES),
            subjects,
            chart: None,
            others: Vec::new(),
            notes: Vec::new(),
        };
        let Some(subject) = subject else {
            let note = "These have nothing in common. Each needs outcomes, or each a value of the same name.";
            answer.notes.push(note.to_owned());
            return Ok(answer);
        };

        let mut tables = vec![(tried.name.clone(), tried.chances(&subject.value)?)];
        for entry in entries {
            let mut other = OtherAnswer::default();
            let asked = |entry: Entry| Ok((entry.chances(&subject.value)?, entry));
            match entry.map(|entry| entry.and_then(asked)) {
                None => {}
                Some(Ok((table, entry))) => {
                    other.inputs = entry.inputs;
                    tables.push((entry.name, table));
                }
                Some(Err(error)) => other.problem = Some(Problem::new(&error.diagnostics()[0])),
            }
            answer.others.push(other);
        }
        answer.draw(&tables, &subject, request.reading);
        Ok(answer)
    }

    fn other_entry(&self, other: &OtherQuestion, tried: &Question) -> Result<Entry, Error> {
        let mut words = vec![other.rule.as_str()];
        words.extend(other.inputs.split_whitespace());
        let typed = Request::new(&words)?;
        if typed.subject.text() != Request::about(&other.rule).subject.text() {
            return Err(refusal("Write each input with its name, as in `skill=3`."));
        }

        let question = Question {
            sheets: None,
            sets: other.sets.clone(),
            rule: other.rule.clone(),
            inputs: BTreeMap::new(),
            character: None,
            rival: None,
        };
        let mut entry = self.entry(question, Some(typed))?;
        if other.sets != tried.sets
            && let Some(game) = entry.stack.tops().next()
        {
            entry.name = format!("{}: {}", game.title, entry.name);
        }
        Ok(entry)
    }

    fn entry(&self, mut question: Question, typed: Option<Request>) -> Result<Entry, Error> {
        let stack = self.stack(&question.sets)?;
        let compiler = Compiler::new(&stack);
        let mut posed = Posed::new(&compiler, &question, None)?;
        for axis in typed_axes(&posed, typed.as_ref())? {
            let input = posed.plan().value(axis.id);
            let first = as_input(input, axis.readings[0]);
            question.inputs.insert(input.name.key.to_string(), first);
        }
        posed = Posed::new(&compiler, &question, None)?;

        let mut inputs = Vec::new();
        for axis in axes(&posed, typed.as_ref())? {
            let input = posed.plan().value(axis.id);
            let values = axis
                .readings
                .iter()
                .map(|&reading| as_input(input, reading));
            inputs.push(format!(
                "{}={}",
                input.name.key,
                values.collect::<Vec<_>>().join(",")
            ));
        }
        let inputs = inputs.join(" ");

        let mut name = match &posed.survey {
            Some(_) => posed.plan().name.to_string(),
            None => question.rule.trim().to_owned(),
        };
        if let Some(me) = posed.players().me {
            name += &format!(" as {}", me.name);
        }
        if !inputs.is_empty() {
            name += &format!(", {inputs}");
        }

        let subjects = subjects_of(posed.plan());
        drop(posed);
        drop(compiler);
        Ok(Entry {
            stack,
            question,
            typed,
            name,
            inputs,
            subjects,
        })
    }
}

impl Entry {
    fn chances(&self, subject: &str) -> Result<Chances, Error> {
        let compiler = Compiler::new(&self.stack);
        let plain = Posed::new(&compiler, &self.question, None)?;
        let plan = plain.plan();
        let of = match subject {
            OUTCOMES => None,
            // With no outcome, the odds follow the result unasked.
            RESULT => plan
                .outcome
                .and(plan.result())
                .map(|id| plan.value(id).name.key.as_str()),
            value => Some(value),
        };

        let posed = Posed::new(&compiler, &self.question, of)?;
        chances(&posed, &axes(&posed, self.typed.as_ref())?, &method(false))
    }
}

impl SideBySide {
    fn draw(&mut self, tables: &[(String, Chances)], subject: &Choice, reading: CurveReading) {
        for note in tables.iter().flat_map(|(_, table)| notes(table)) {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        if tables
            .iter()
            .map(|(_, table)| table.rows.len())
            .sum::<usize>()
            > MOST_CURVES
        {
            self.notes.push(too_many_curves());
            return;
        }

        let is_blank = |table: &Chances| table.rows.iter().any(|row| row.points().is_empty());
        let blank = tables
            .iter()
            .filter(|(_, table)| self.is_curve && is_blank(table));
        let blank = list(blank.map(|(name, _)| name), "and");
        if !blank.is_empty() {
            let label = subject.label.to_lowercase();
            self.notes
                .push(format!("No roll of {blank} comes to a {label}."));
            return;
        }

        let reading = if self.is_curve {
            reading
        } else {
            CurveReading::Exactly
        };
        let named: Vec<_> = tables
            .iter()
            .map(|(name, table)| (name.as_str(), table))
            .collect();
        match Comparison::new(&named, reading) {
            Ok(comparison) => self.chart = Some(chart_of(&comparison, &subject.label)),
            Err(mistake) => self.notes.push(mistake.message().to_owned()),
        }
    }
}

fn chart_of(comparison: &Comparison, x_name: &str) -> Chart {
    let ticks = comparison
        .values
        .iter()
        .map(|value| Tick::new(value))
        .collect();
    let mut chart = Chart::new(comparison.title.to_owned(), x_name.to_owned(), ticks);
    chart.first_drawn = comparison.shown.start;
    chart.last_drawn = comparison.shown.end.saturating_sub(1);
    for curve in &comparison.curves {
        chart.series.push(Series {
            name: curve.name.clone(),
            figures: curve.figures.clone(),
        });
    }
    chart
}

fn subjects_of(plan: &Plan) -> Vec<Choice> {
    let choice = |value: &str, label: &str| Choice {
        value: value.to_owned(),
        label: readable(label),
    };

    let mut subjects = Vec::new();
    if plan.outcome.is_some() {
        subjects.push(choice(OUTCOMES, "outcome"));
    }
    let result = plan
        .result()
        .map(|id| plan.value(id))
        .filter(|it| it.is_scalar);
    subjects.extend(result.map(|result| choice(RESULT, &result.name.text)));

    // Names would be lined up by their positions, which mean nothing across rules.
    for value in values_to_follow(plan) {
        if value.ty.is_numeric() && result.is_none_or(|result| result.name != value.name) {
            subjects.push(Choice::of_name(&value.name));
        }
    }
    subjects
}

fn typed_axes(posed: &Posed, typed: Option<&Request>) -> Result<Vec<Axis>, Error> {
    let Some(typed) = typed else {
        return Ok(Vec::new());
    };
    let axes = typed.axes(posed.plan(), Setup::new(&posed.compiler.allowance))?;
    if axes
        .iter()
        .map(|axis| axis.readings.len())
        .product::<usize>()
        > MOST_CURVES
    {
        return Err(refusal(too_many_curves()));
    }
    Ok(axes)
}

/// The typed inputs, and then those that were filled in.
fn axes(posed: &Posed, typed: Option<&Request>) -> Result<Vec<Axis>, Error> {
    let mut axes = typed_axes(posed, typed)?;
    let mut others = posed.fixed_axes();
    others.retain(|other| axes.iter().all(|axis| axis.id != other.id));
    axes.extend(others);
    Ok(axes)
}

fn too_many_curves() -> String {
    format!("A chart holds up to {MOST_CURVES} curves. Give an input fewer values.")
}
