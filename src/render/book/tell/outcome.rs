//! How a rule ends: all its outcomes as a table, or one of them as a sentence.

use super::Teller;
use super::line::spot_in_words;
use crate::base::printable::printable;
use crate::compile::{Id, Line};
use crate::plan::{Action, Type};
use crate::render::book::part::{MarkedRow, Step, Table};
use crate::render::book::phrase::{capitalised, strong};
use crate::syntax::tree::{Kind, Outcome};

/// A rule that changes more lines than this gets the whole table again.
const MOST_SENTENCES: usize = 2;
/// Each house rule can double a condition by naming `inherited` twice, so past this it is not
/// spelt out.
const LONGEST_INHERITED: usize = 1_000;
const USUAL_CONDITION: &str = "its usual condition holds";

impl<'t, 'a> Teller<'t, 'a> {
    pub(super) fn outcomes(&self) -> Option<&'t Type> {
        Some(&self.plan.value(self.plan.outcome?).ty)
    }

    /// What the rule `id` itself says of outcomes, apart from a `choose outcome`.
    pub(super) fn own_outcomes(&self, id: Id) -> Vec<Step> {
        let in_force = self.outcomes_in_force();
        let mut own = Vec::new();
        for &line in &self.merged.outcomes {
            let stands = match line.statement.kind {
                Kind::Outcome(_) => in_force
                    .iter()
                    .any(|(other, _)| other.span() == line.span()),
                Kind::Remove(_) => true,
                _ => false,
            };
            if stands && line.layer.owner == id && line.layer.talent.is_none() {
                own.push(line);
            }
        }

        let is_chosen = self.merged.find("outcome").is_some();
        let inherits = in_force.iter().any(|(line, _)| line.layer.owner != id);
        let builds_on_own = |line: &Line| {
            let mut earlier = self
                .merged
                .outcomes
                .iter()
                .take_while(|old| old.span() != line.span());
            line.replaces() && earlier.any(|old| old.layer.owner == id)
        };
        let is_brief = inherits && own.len() <= MOST_SENTENCES && !own.iter().any(builds_on_own);
        if own.is_empty() || is_chosen || is_brief {
            own.retain(|&line| !self.ends_early(line));
            return own.into_iter().map(|line| self.line(line)).collect();
        }

        let rows = in_force
            .iter()
            .map(|&(line, outcome)| self.outcome_row(line, outcome));
        vec![Step {
            text: "The outcome is the first of these that fits:".to_owned(),
            table: Some(Table {
                columns: vec!["Outcome".to_owned(), "When".to_owned()],
                rows: rows.collect(),
            }),
            ..Step::default()
        }]
    }

    /// The `outcome` lines for a character with no talent, in the order they are tried.
    fn outcomes_in_force(&self) -> Vec<(Line<'a>, &'a Outcome)> {
        let mut in_force = Vec::new();
        for case in self.plan.cases() {
            let mut lines = self.merged.outcomes.iter();
            if let Some(&line) = lines.find(|line| *line.span() == case.origin.span)
                && let Kind::Outcome(outcome) = &line.statement.kind
                && line.layer.talent.is_none()
            {
                in_force.push((line, outcome));
            }
        }
        in_force
    }

    pub(super) fn ends_early(&self, line: Line) -> bool {
        self.plan.rolls_dice()
            && self.plan.steps.iter().any(
                |step| matches!(&step.action, Action::End(case) if case.origin.span == *line.span()),
            )
    }

    fn outcome_row(&self, line: Line<'a>, outcome: &Outcome) -> MarkedRow {
        let inherited = self.condition_before(line, outcome);
        let mut when = capitalised(&self.when(outcome, &inherited));
        if let Some(label) = &outcome.label {
            when += &format!(" ({})", printable(label));
        }
        MarkedRow {
            cells: vec![strong(&outcome.name), when],
            mark: self.mark(line),
        }
    }

    fn when(&self, outcome: &Outcome, inherited: &str) -> String {
        let teller = Teller { inherited, ..*self };
        let when = outcome.when.as_ref();
        when.map_or("otherwise".to_owned(), |when| teller.condition(when))
    }

    /// What `inherited` stands for in a line: the condition of those that it replaces.
    fn condition_before(&self, line: Line, outcome: &Outcome) -> String {
        if !line.replaces() {
            return String::new();
        }

        let mut conditions: Vec<String> = Vec::new();
        let so_far = |conditions: &[String]| match conditions.join(" or ") {
            all if all.is_empty() || all.len() > LONGEST_INHERITED => USUAL_CONDITION.to_owned(),
            all if all.contains(" or ") || all.contains(" and ") => format!("({all})"),
            all => all,
        };
        let mut inherited = String::new();
        let mut last_layer = None;
        for old in self
            .merged
            .outcomes
            .iter()
            .take_while(|old| old.layer != line.layer)
        {
            if let Kind::Outcome(earlier) = &old.statement.kind
                && earlier.name == outcome.name
                && old.layer.talent.is_none()
            {
                if old.replaces() && last_layer != Some(old.layer) {
                    inherited = so_far(&conditions);
                    conditions.clear();
                }
                last_layer = Some(old.layer);
                conditions.push(match earlier.when {
                    Some(_) => self.when(earlier, &inherited),
                    None => "no earlier outcome fits".to_owned(),
                });
            }
        }
        so_far(&conditions)
    }

    pub(super) fn outcome_line(&self, line: Line, outcome: &Outcome) -> String {
        let mut name = strong(&outcome.name);
        if let Some(label) = &outcome.label {
            name += &format!(" ({})", printable(label));
        }
        let Some(when) = &outcome.when else {
            return format!("if no other fits, the outcome is {name}");
        };

        let when = self.condition(when);
        if self.ends_early(line) {
            let inherited = self.condition_before(line, outcome);
            let when = self.when(outcome, &inherited);
            return format!("if {when}, stop here with no roll: the outcome is {name}");
        }
        let mut text = if line.replaces() {
            format!("the condition for {name} becomes that {when}")
        } else {
            format!("if {when}, the outcome is {name}")
        };
        if let Some(placement) = &outcome.placement {
            text += &format!(". Check this {}", spot_in_words(&placement.spot));
        }
        text
    }
}
