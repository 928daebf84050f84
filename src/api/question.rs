//! One question put to loaded rules. The command line and the library both ask through it.

use std::fmt::Display;

use super::posed::Posed;
use super::rolling::Rolling;
use super::rules::Rules;
use crate::base::diagnostic::{Blame, Code, Diagnostic, Error};
use crate::base::name::Name;
use crate::base::source::Span;
use crate::plan::Plan;
use crate::play::{NextDie, OwnDice, SeededDice, Setup};
use crate::query::chances::{Asked, Chances, Method};
use crate::query::request::{Request, typed, typed_answer};
use crate::query::roll::{Roll, Run, Script};
use crate::syntax::parse_faces;
use crate::syntax::tree::Face;

/// A rule or some dice, with inputs. [`Rules::ask`](crate::Rules::ask) starts one.
///
/// Nothing is looked up until it is rolled or its odds are worked out, and that can be done again
/// and again.
#[derive(Clone)]
#[must_use]
pub struct Question<'r> {
    rules: &'r Rules,
    request: Request,
    /// The character who acts.
    me: Option<String>,
    /// The character who opposes.
    rival: Option<String>,
    of: Vec<Span>,
    answers: Vec<(Name, Span)>,
}

impl<'r> Question<'r> {
    pub(crate) fn new(rules: &'r Rules, request: Request) -> Self {
        Self {
            rules,
            request,
            me: None,
            rival: None,
            of: Vec::new(),
            answers: Vec::new(),
        }
    }

    /// Gives an input, written as on the command line. For odds it may be a range or a list, such
    /// as `"0..30"`, `"good,poor"` or `"all"`, which gives a row for each value.
    pub fn input(mut self, name: &str, value: impl Display) -> Self {
        self.request.add_input(name, &value.to_string());
        self
    }

    /// Names the `character` who acts.
    pub fn character(mut self, name: &str) -> Self {
        self.me = Some(name.to_owned());
        self
    }

    /// Names the `character` who opposes.
    pub fn against(mut self, name: &str) -> Self {
        self.rival = Some(name.to_owned());
        self
    }

    /// Answers the next offer of a decision in a roll, as in `"yes"`, `5` or `"7, 9"`. Best play
    /// takes over when the answers run out. To answer every offer alike, use [`input`](Self::input).
    pub fn decide(mut self, name: &str, answer: impl Display) -> Self {
        self.answers.push(typed_answer(name, &answer.to_string()));
        self
    }

    /// Has the odds also give the distribution of a value or expression, such as `"margin"`.
    pub fn of(mut self, value: &str) -> Self {
        self.of = vec![typed(value)];
        self
    }

    /// With two values, the odds also give the chance of each pair.
    #[cfg(any(feature = "cli", feature = "workbench"))]
    pub(crate) fn of_each(mut self, values: &[String]) -> Self {
        self.of = values.iter().map(|value| typed(value)).collect();
        self
    }

    /// Rolls once. A seed gives the same dice on every platform and in every release.
    pub fn roll(&self, seed: u64) -> Result<Roll, Error> {
        self.resolve(Some(seed), |plan, setup| {
            // Facts say what the dice came to, so none are thrown.
            if !setup.facts.is_empty() {
                return Run::from_facts(plan, setup)?.settled(plan, setup);
            }
            let (run, _) = Run::with_dice(plan, setup, SeededDice::new(seed))?;
            Ok(run)
        })
    }

    /// Rolls once with your own dice. `throw` is called for each die in turn, and says which face
    /// comes up, from 1 to [`NextDie::faces`].
    ///
    /// ```
    /// let rules = rulesmith::Rules::none();
    /// let roll = rules.ask("2d6 + d20").roll_with(|die| die.faces())?;
    /// assert_eq!(roll.number("total"), Some(32.0));
    /// # Ok::<(), rulesmith::Error>(())
    /// ```
    pub fn roll_with(&self, throw: impl FnMut(&NextDie) -> u32) -> Result<Roll, Error> {
        self.resolve(None, |plan, setup| {
            let (run, _) = Run::with_dice(plan, setup, OwnDice(throw))?;
            run.agreeing(plan, setup)
        })
    }

    /// Starts a roll that waits for its dice, and for each decision that has no answer yet.
    pub fn start(&self) -> Result<Rolling, Error> {
        self.resume(Script::default())
    }

    /// Starts a roll that waits only for decisions. The seed gives the dice that it gives to
    /// [`roll`](Self::roll).
    pub fn start_seeded(&self, seed: u64) -> Result<Rolling, Error> {
        self.resume(Script::seeded(seed))
    }

    pub(crate) fn resume(&self, script: Script) -> Result<Rolling, Error> {
        Rolling::new(self.posed(&[])?, script)
    }

    /// Resolves dice that have already been thrown, listed in order: `"5, 8, 8, 8, 5"`.
    pub fn replay(&self, faces: &str) -> Result<Roll, Error> {
        self.resolve(None, |plan, setup| {
            Run::with_faces(plan, setup, &read_faces(faces)?)
        })
    }

    /// Works out the exact chances, or fails with the code `limit` if that is too much work.
    pub fn odds(&self) -> Result<Chances, Error> {
        self.chances(&Method::Exact { effort: 1 }, |_| {})
    }

    /// `begin` is told how many rows there will be.
    pub(crate) fn chances(
        &self,
        method: &Method,
        begin: impl FnOnce(usize),
    ) -> Result<Chances, Error> {
        self.posed(&self.of)?.answer(|compiled, blank| {
            if let Some((name, answer)) = self.answers.first() {
                let help = format!(
                    "To answer every offer alike, give `{}` as an input.",
                    name.key
                );
                return Err(Diagnostic::request(
                    Code::WrongAnswer,
                    "An answer belongs to one roll.",
                )
                .at(answer, "not for odds")
                .help(help));
            }

            let axes = self.request.axes(&compiled.plan, blank.clone())?;
            begin(axes.iter().map(|axis| axis.readings.len()).product());
            Asked::new(compiled)?.chances(&axes, blank.players, blank.allowance, method)
        })
    }

    fn resolve(
        &self,
        seed: Option<u64>,
        run: impl FnOnce(&Plan, &Setup) -> Result<Run, Diagnostic>,
    ) -> Result<Roll, Error> {
        self.posed(&[])?
            .roll(|plan, setup| Ok(run(plan, setup)?.report_for(plan, setup, seed)))
    }

    /// Looks up the rule and the characters.
    fn posed(&self, of: &[Span]) -> Result<Posed, Error> {
        let Rules { stack, prepared } = self.rules;
        let sheet = |name: &Option<String>| {
            name.as_ref()
                .map(|name| prepared.sheet(stack, name))
                .transpose()
        };
        Ok(Posed {
            compiled: prepared.plan(stack, &self.request, of)?,
            me: sheet(&self.me)?,
            rival: sheet(&self.rival)?,
            request: self.request.clone(),
            answers: self.answers.clone(),
        })
    }
}

/// Numbers alone may be parted by spaces. Symbols need commas, since one face can show several.
pub fn read_faces(text: &str) -> Result<Vec<Face>, Diagnostic> {
    let words: Vec<&str> = text.split_whitespace().collect();
    if words.is_empty() {
        return Ok(Vec::new());
    }

    let is_spaced = !text.contains(|c: char| c == ',' || c.is_alphabetic());
    let list = words.join(if is_spaced { "," } else { " " });
    parse_faces(&typed(&list)).map_err(|mistake| mistake.blaming(Blame::Request))
}
