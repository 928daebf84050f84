//! A question from JavaScript, put to the library.

use serde::{Deserialize, Serialize};

use super::answer;
use crate::api::question::Question;
use crate::api::rolling::{Decision, Rolling, Stage};
use crate::api::rules::Rules;
use crate::base::diagnostic::{Code, Diagnostic, Error};
use crate::play::NextDie;
use crate::query::roll::{Roll, Script};

#[derive(Deserialize)]
pub struct Asked {
    rule: String,
    inputs: Vec<(String, String)>,
    character: Option<String>,
    against: Option<String>,
    decisions: Vec<(String, String)>,
}

/// A seed is text, since it can be too large for JavaScript's numbers.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Roll {
        seed: String,
    },
    Replay {
        dice: String,
    },
    Odds {
        of: Vec<String>,
    },
    Resume {
        seed: Option<String>,
        #[serde(default)]
        script: Script,
        step: Step,
    },
}

/// What is done to a roll in progress.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Start,
    Throw(Vec<u32>),
    ThrowShowing(String),
    Decide(String),
    DecideBest,
    Advice,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Reached<'a> {
    Throw {
        dice: &'a [NextDie],
        script: &'a Script,
    },
    Decide {
        decision: &'a Decision,
        script: &'a Script,
    },
    Done {
        roll: &'a Roll,
    },
}

impl Asked {
    pub fn put_to<'r>(&self, rules: &'r Rules) -> Question<'r> {
        let mut question = rules.ask(&self.rule);
        for (name, value) in &self.inputs {
            question = question.input(name, value);
        }
        for (name, answer) in &self.decisions {
            question = question.decide(name, answer);
        }
        if let Some(name) = &self.character {
            question = question.character(name);
        }
        if let Some(name) = &self.against {
            question = question.against(name);
        }
        question
    }
}

impl Action {
    pub fn take(self, question: Question) -> Result<String, Error> {
        match self {
            Self::Roll { seed } => Ok(answer(question.roll(read_seed(&seed)?)?)),
            Self::Replay { dice } => Ok(answer(question.replay(&dice)?)),
            Self::Odds { of } if of.len() > 2 => {
                let mistake =
                    Diagnostic::request(Code::CommandLine, "`of` can name two values at most.");
                Err(mistake.help("Leave the others out.").into())
            }
            Self::Odds { of } => Ok(answer(question.of_each(&of).odds()?)),
            Self::Resume {
                seed,
                mut script,
                step,
            } => {
                script.seed = seed.as_deref().map(read_seed).transpose()?;
                step.take(question.resume(script)?)
            }
        }
    }
}

impl Step {
    fn take(self, mut rolling: Rolling) -> Result<String, Error> {
        match self {
            Self::Start => rolling.stage(),
            Self::Throw(faces) => rolling.throw(&faces)?,
            Self::ThrowShowing(faces) => rolling.throw_showing(&faces)?,
            Self::Decide(option) => rolling.decide(option)?,
            Self::DecideBest => rolling.decide_best()?,
            Self::Advice => return Ok(answer(rolling.advice()?)),
        };

        let script = &rolling.script;
        Ok(answer(match rolling.stage() {
            Stage::Throw(dice) => Reached::Throw { dice, script },
            Stage::Decide(decision) => Reached::Decide { decision, script },
            Stage::Done(roll) => Reached::Done { roll },
        }))
    }
}

fn read_seed(seed: &str) -> Result<u64, Diagnostic> {
    seed.parse().map_err(|_| {
        Diagnostic::request(Code::CommandLine, format!("`{seed}` is not a seed."))
            .help(format!("Give a whole number from 0 to {}.", u64::MAX))
    })
}
