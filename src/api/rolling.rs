//! A roll in progress, which waits for dice and decisions.

use std::fmt::{self, Display};

use serde::Serialize;

use super::posed::Posed;
use super::question::read_faces;
use crate::base::diagnostic::{Code, Diagnostic, Error};
use crate::play::{Decided, NextDie};
use crate::query::request::typed_answer;
use crate::query::roll::{Asking, Reached, Roll, Script};

/// A roll in progress. [`Question::start`](crate::Question::start) begins one.
///
/// It says what it needs, and does nothing until it is answered. An answer that gives an error
/// leaves it as it was. It borrows nothing, so it can be kept for as long as a player thinks.
///
/// ```
/// use rulesmith::{Rules, Stage};
///
/// let mut rolling = Rules::none().ask("2d6! + 1").start()?;
/// assert!(matches!(rolling.stage(), Stage::Throw(dice) if dice.len() == 2));
/// assert!(rolling.throw(&[6, 7]).is_err());
///
/// rolling.throw(&[6, 3])?;
/// let Stage::Done(roll) = rolling.throw(&[2])? else { panic!() };
/// assert_eq!(roll.number("total"), Some(12.0));
/// # Ok::<(), rulesmith::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Rolling {
    posed: Posed,
    pub(crate) script: Script,
    stage: Stage,
}

/// Where a [`Rolling`] stands.
#[derive(Clone, Debug)]
pub enum Stage {
    /// It needs these dice, which can all be thrown at once. There is at least one.
    Throw(Vec<NextDie>),
    /// It needs the player to choose.
    Decide(Decision),
    /// It is over.
    Done(Roll),
}

/// A choice that a roll has stopped at.
#[derive(Clone, Debug, Serialize)]
pub struct Decision {
    #[serde(flatten)]
    asking: Asking,
    so_far: Roll,
}

/// What best play makes of a [`Decision`]. It serializes to one of the `decisions` in the JSON of
/// `rulesmith roll`, which holds what each option is worth.
#[derive(Clone, Debug, Serialize)]
pub struct Advice(Decided);

impl Rolling {
    pub(super) fn new(posed: Posed, script: Script) -> Result<Self, Error> {
        let stage = Stage::reached(&posed, &script)?;
        Ok(Self {
            posed,
            script,
            stage,
        })
    }

    /// What it needs next, or its result.
    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// Says which face came up on each die of a [`Stage::Throw`], from 1 to [`NextDie::faces`].
    /// Like the other answers, it gives the next stage.
    pub fn throw(&mut self, faces: &[u32]) -> Result<&Stage, Error> {
        let script = self.script.with_faces(self.wanted()?, faces)?;
        self.go_on(script)
    }

    /// The same as [`throw`](Self::throw), with the dice or cards as they read on the table:
    /// `"-1, 0, 1, 1"` or `"club, joker"`.
    pub fn throw_showing(&mut self, faces: &str) -> Result<&Stage, Error> {
        let wanted = self.wanted()?;
        let written = read_faces(faces)?;
        let faces = self
            .posed
            .roll(|plan, setup| self.script.read_faces(plan, setup, wanted, &written))?;
        self.throw(&faces)
    }

    /// Answers a [`Stage::Decide`] with one of its options, as in `"yes"`, `5` or `"7, 9"`.
    pub fn decide(&mut self, answer: impl Display) -> Result<&Stage, Error> {
        let (_, typed) = typed_answer(self.decision()?.name(), &answer.to_string());
        let script = self
            .posed
            .roll(|plan, setup| self.script.with_answer(plan, setup, &typed))?;
        self.go_on(script)
    }

    /// Leaves a [`Stage::Decide`] to best play.
    pub fn decide_best(&mut self) -> Result<&Stage, Error> {
        let (script, _) = self.best()?;
        self.go_on(script)
    }

    /// Works out the best answer to a [`Stage::Decide`], without giving it. That is as much work as
    /// odds are, and can fail with the code `limit`.
    pub fn advice(&self) -> Result<Advice, Error> {
        let (_, decided) = self.best()?;
        Ok(Advice(decided))
    }

    fn best(&self) -> Result<(Script, Decided), Error> {
        self.decision()?;
        self.posed
            .roll(|plan, setup| self.script.with_best(plan, setup))
    }

    fn go_on(&mut self, script: Script) -> Result<&Stage, Error> {
        self.stage = Stage::reached(&self.posed, &script)?;
        self.script = script;
        Ok(&self.stage)
    }

    fn wanted(&self) -> Result<&[NextDie], Diagnostic> {
        match &self.stage {
            Stage::Throw(dice) => Ok(dice),
            _ => Err(self.out_of_turn(Code::WrongDice, "dice")),
        }
    }

    fn decision(&self) -> Result<&Decision, Diagnostic> {
        match &self.stage {
            Stage::Decide(decision) => Ok(decision),
            _ => Err(self.out_of_turn(Code::WrongAnswer, "a decision")),
        }
    }

    fn out_of_turn(&self, code: Code, given: &str) -> Diagnostic {
        let help = match &self.stage {
            Stage::Throw(_) => "Throw its dice first.".to_owned(),
            Stage::Decide(decision) => format!("Decide `{}` first.", decision.name()),
            Stage::Done(_) => "It is over. Start another.".to_owned(),
        };
        Diagnostic::request(code, format!("This roll is not waiting for {given}.")).help(help)
    }
}

impl fmt::Debug for Rolling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rolling")
            .field("rule", &self.posed.request.subject.text())
            .field("stage", &self.stage)
            .finish_non_exhaustive()
    }
}

impl Stage {
    fn reached(posed: &Posed, script: &Script) -> Result<Self, Error> {
        Ok(match posed.roll(|plan, setup| script.reach(plan, setup))? {
            Reached::Throw(dice) => Self::Throw(dice),
            Reached::Decision(asking, so_far) => Self::Decide(Decision { asking, so_far }),
            Reached::End(roll) => Self::Done(roll),
        })
    }
}

impl Decision {
    /// In lower case with underscores.
    pub fn name(&self) -> &str {
        self.asking.name.as_str()
    }

    /// The words that the rule has for it, such as `Luck to spend`.
    pub fn label(&self) -> Option<&str> {
        self.asking.label.as_deref()
    }

    /// Every answer that can be given. There are at least two.
    pub fn options(&self) -> &[String] {
        &self.asking.options
    }

    /// The dice and the working that the player has seen. It has no outcome and no values yet.
    pub fn so_far(&self) -> &Roll {
        &self.so_far
    }
}

impl Advice {
    /// The best of the [options](Decision::options).
    pub fn answer(&self) -> &str {
        &self.0.answer
    }
}
