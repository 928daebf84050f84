//! One roll with its working, and keeping it as an example.

use serde::{Deserialize, Serialize};

use super::offer::Offered;
use super::problem::{Edit, Place};
use super::question::{Posed, Question};
use super::{Workbench, readable, refusal};
use crate::api::question::read_faces;
use crate::base::diagnostic::Diagnostic;
use crate::base::diagnostic::Error;
use crate::base::name::{Name, written};
use crate::base::source::Span;
use crate::compile::{Compiler, Set};
use crate::play::{Decided, SeededDice, Setup};
use crate::query::chances::shown_input;
use crate::query::request::{Request, typed_answer};
use crate::query::roll::{Roll, Run, Shown, Unanswered};
use crate::query::starter::{as_title, as_written};
use crate::workbench::Code;
use crate::workbench::offer::Answered;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RollRequest {
    pub question: Question,
    /// The faces thrown at the table. Without them, the seed gives the dice.
    pub dice: Option<String>,
    pub seed: u32,
    /// The offers that have been answered. The roll stops at the next one.
    #[serde(default)]
    pub answers: Vec<Answered>,
    /// Whether best play answers the rest instead.
    #[serde(default)]
    pub plays_on: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct KeptRoll {
    pub roll: RollRequest,
    pub title: String,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Rolled {
    pub result: String,
    pub dice: Vec<String>,
    pub working: Vec<WorkingLine>,
    /// Why the rule refused, and what its `say` lines said.
    pub remarks: Vec<String>,
    /// The choice that the roll has stopped at. It then has no result yet.
    pub offer: Option<Offered>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct WorkingLine {
    pub depth: usize,
    pub name: String,
    pub text: String,
    /// The house rule or talent that wrote the line.
    pub layer: Option<String>,
    pub place: Option<Place>,
}

impl Workbench {
    pub(super) fn roll(&self, request: RollRequest) -> Result<Rolled, Error> {
        let stack = self.stack(&request.question.sets)?;
        let compiler = Compiler::new(&stack);
        let (roll, waiting) = rolled(&Posed::new(&compiler, &request.question, None)?, &request)?;

        let working = roll.trace.iter().map(|line| WorkingLine {
            depth: line.depth,
            name: line.name.replace('_', " "),
            text: line.text.clone(),
            layer: line
                .origin
                .as_ref()
                .and_then(|origin| origin.layer.as_deref())
                .map(str::to_owned),
            place: line
                .origin
                .as_ref()
                .and_then(|origin| Place::in_a_file(&origin.span)),
        });
        let mut remarks: Vec<String> = roll.reason.iter().chain(&roll.says).cloned().collect();
        if roll.lines_left_out > 0 {
            remarks.push(format!(
                "{} more lines of working are left out.",
                roll.lines_left_out
            ));
        }

        let result = roll.outcome.as_ref().or(roll.result.as_ref());
        Ok(Rolled {
            result: result
                .map(|result| readable(&result.to_string()))
                .unwrap_or_default(),
            dice: roll.dice.iter().map(Shown::to_string).collect(),
            working: working.collect(),
            remarks,
            offer: waiting.map(|waiting| Offered::new(waiting, &roll.decisions)),
        })
    }

    /// The example goes inside its rule if that is the author's own, and else after the last file.
    pub(super) fn keep_roll(&self, kept: KeptRoll) -> Result<Edit, Error> {
        let question = &kept.roll.question;
        let stack = self.stack(&question.sets)?;
        let compiler = Compiler::new(&stack);
        let posed = Posed::new(&compiler, question, None)?;
        let (roll, waiting) = rolled(&posed, &kept.roll)?;
        if waiting.is_some() {
            return Err(refusal("Finish the roll first."));
        }
        let lines = example_lines(&posed, &roll);

        // An example is tested on its own set and what that extends, and on nothing else.
        let tops: Vec<_> = stack.tops().collect();
        let ([set], Some(file)) = (&tops[..], tops[0].files.last()) else {
            return Err(refusal(
                "An example belongs to one set. Switch the other house rules off, and roll again.",
            ));
        };
        if set.is_shipped {
            return Err(refusal(format!(
                "{} cannot be changed. Switch it off, and roll again.",
                set.title
            )));
        }

        let title = as_title(kept.title.trim());
        let rule = Request::about(&question.rule).rule(&compiler)?;
        if rule.speciality.is_none()
            && let Some(end) = end_of_block(set, compiler.catalog.get(rule.id).line.span())
        {
            let lines: String = lines.iter().map(|line| format!("    {line}\n")).collect();
            return Ok(Edit::new(
                &end,
                format!("\n\n  example \"{title}\" {{\n{lines}  }}\n"),
            ));
        }

        let lines: String = lines.iter().map(|line| format!("  {line}\n")).collect();
        let text = format!(
            "example \"{title}\" for {} {{\n{lines}}}\n",
            posed.plan().name.written()
        );
        Ok(Edit::appending(&file.source, &text))
    }
}

/// With the offer that it stopped at. Answers that no longer fit the rule are dropped.
fn rolled(posed: &Posed, request: &RollRequest) -> Result<(Roll, Option<Decided>), Error> {
    let answers = request.answers.iter();
    let answers: Vec<_> = answers
        .map(|given| typed_answer(&given.name, &given.answer))
        .collect();
    let mut run = match played(posed, request, &answers) {
        Err(mistake)
            if !answers.is_empty()
                && matches!(mistake.0.code, Code::WrongAnswer | Code::UnknownName) =>
        {
            played(posed, request, &[])?
        }
        run => run?,
    };

    let waiting = run.waiting.take();
    let seed = request.dice.is_none().then_some(request.seed.into());
    let mut roll = run.report_for(posed.plan(), &posed.setup(), seed);
    if waiting.is_some() {
        (roll.outcome, roll.result) = (None, None);
    }
    Ok((roll, waiting))
}

fn played(
    posed: &Posed,
    request: &RollRequest,
    answers: &[(Name, Span)],
) -> Result<Run, Diagnostic> {
    let (plan, setup) = (
        posed.plan(),
        Setup {
            answers,
            ..posed.setup()
        },
    );
    let unanswered = if request.plays_on {
        Unanswered::BestPlay
    } else {
        Unanswered::Wait
    };
    match &request.dice {
        Some(dice) => Run::replay(plan, &setup, &read_faces(dice)?, unanswered),
        None => Ok(Run::play(
            plan,
            &setup,
            SeededDice::new(request.seed.into()),
            unanswered,
        )?
        .0),
    }
}

fn example_lines(posed: &Posed, roll: &Roll) -> Vec<String> {
    let (plan, players) = (posed.plan(), posed.players());
    let mut lines = Vec::new();
    for (keyword, sheet) in [("as", players.me), ("against", players.rival)] {
        lines.extend(sheet.map(|sheet| format!("{keyword} {}", sheet.name.written())));
    }

    let mut inputs = posed.given.clone();
    inputs.sort_by_key(|&(id, _)| id);
    let given = inputs.iter().map(|&(id, reading)| {
        let input = plan.value(id);
        format!(
            "{} = {}",
            input.name.written(),
            as_written(&shown_input(input, reading))
        )
    });

    let mut expected: Vec<String> = roll.outcome.iter().map(as_written).collect();
    // With no result, the last number is the nearest thing to one.
    let telling = match plan.result() {
        Some(id) => roll
            .values
            .iter()
            .find(|(name, _)| *name == plan.value(id).name.key),
        None => roll
            .values
            .iter()
            .rfind(|(_, value)| matches!(value, Shown::Number(_))),
    };
    if let Some((name, Shown::Number(number))) = telling
        && let Some(id) = plan.find(name.as_str())
        && roll.reason.is_none()
    {
        expected.push(format!("{} = {number}", plan.value(id).name.written()));
    }

    let dice = roll.dice.iter().map(Shown::to_string).collect();
    let mut listed = vec![("given", given.collect()), ("dice", dice)];
    for decided in &roll.decisions {
        listed.push((
            "decide",
            vec![format!(
                "{} = {}",
                written(decided.name.as_str()),
                decided.answer
            )],
        ));
    }
    listed.push(("expect", expected));

    for (keyword, items) in listed {
        if !items.is_empty() {
            lines.push(format!("{keyword} {}", items.join(", ")));
        }
    }
    lines
}

/// The blank before the brace that closes a statement of the set.
fn end_of_block(set: &Set, heading: &Span) -> Option<Span> {
    let file = set
        .files
        .iter()
        .find(|file| file.source.name() == heading.source().name())?;
    let section = file
        .sections()
        .find(|section| section.range().start == heading.range().start)?;

    let is_in_comment = |at: usize| {
        file.comments
            .iter()
            .any(|comment| comment.range().contains(&at))
    };
    let braces = section.text().rmatch_indices('}').map(|(at, _)| at);
    let brace = braces
        .take_while(|&at| at >= heading.text().len())
        .find(|at| !is_in_comment(section.range().start + at))?;
    Some(section.part(section.text()[..brace].trim_end().len()..brace))
}
