//! One resolution of a rule, with its explanation.

mod player;
mod run;
mod script;

pub use super::shown::{Shown, as_map};
pub use player::{Unanswered, check_answers};
pub use run::Run;
pub use script::{Asking, Reached, Script};

use std::fmt;

use serde::Serialize;

use crate::base::limits;
use crate::base::name::{Key, Name};
use crate::base::printable::{clipped, printable};
use crate::play::{Decided, TraceLine, trace_as_text};

/// What came of one roll. It displays as a worked example, and serializes to the JSON of
/// `rulesmith roll`.
#[derive(Clone, Debug, Serialize)]
pub struct Roll {
    pub(crate) rule: Shown,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) character: Option<Name>,
    pub(crate) outcome: Option<Shown>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
    #[serde(serialize_with = "as_map")]
    pub(crate) values: Vec<(Key, Shown)>,
    pub(crate) dice: Vec<Shown>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) seed: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) decisions: Vec<Decided>,
    pub(crate) says: Vec<String>,
    pub(crate) trace: Vec<TraceLine>,
    #[serde(skip)]
    pub(crate) lines_left_out: usize,
    /// The value to end on when there is no outcome.
    #[serde(skip)]
    pub(crate) result: Option<Shown>,
}

impl Roll {
    /// The lines that follow its working: the result, and what the rule says.
    pub(crate) fn ending(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(reason) = &self.reason {
            lines.push(format!("Refused: {reason}"));
        } else if let Some(result) = self.outcome.as_ref().or(self.result.as_ref()) {
            lines.push(format!("Result: {result}"));
        }
        lines.extend_from_slice(&self.says);
        lines
    }

    /// The outcome's name in lower case with underscores, or `refused`. A formula has none.
    pub fn outcome(&self) -> Option<&str> {
        if let Some(Shown::Name(_, key)) = &self.outcome {
            Some(key.as_str())
        } else {
            None
        }
    }

    /// A value that is a number, by its name.
    pub fn number(&self, name: &str) -> Option<f64> {
        let key = Key::new(name);
        self.values.iter().find_map(|(other, value)| match value {
            Shown::Number(number) if *other == key => Some(number.to_f64()),
            _ => None,
        })
    }
}

impl fmt::Display for Roll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut write_line =
            |line: String| writeln!(f, "{}", printable(&clipped(&line, limits::LINE_SHOWN)));

        match &self.character {
            Some(name) => write_line(format!("{}, for {name}", self.rule))?,
            None => write_line(self.rule.to_string())?,
        }
        for line in trace_as_text(&self.trace, self.lines_left_out) {
            write_line(format!("  {line}"))?;
        }
        for line in self.ending() {
            write_line(line)?;
        }
        if let Some(seed) = self.seed {
            write_line(format!("Seed: {seed}"))?;
        }
        Ok(())
    }
}
