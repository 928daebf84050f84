//! Picks the lines that a rule has of its own, and puts them in the order of play.

use rustc_hash::FxHashMap;

use super::Teller;
use super::input::is_plain_switch;
use crate::base::name::{Key, Name};
use crate::base::number::Number;
use crate::base::source::Span;
use crate::compile::{Body, Id, Line, Rows};
use crate::plan::{self, Action, Plan};
use crate::render::book::part::Step;
use crate::render::book::phrase::{sentence, strong};
use crate::syntax::tree::{Expression, Form, Kind, Removal};
use crate::syntax::{Keyword, names_in};

/// When each value is defined and each other line is played.
#[derive(Default)]
struct Order {
    values: FxHashMap<Key, usize>,
    lines: FxHashMap<Span, usize>,
    count: usize,
}

impl Order {
    fn add(&mut self, plan: &Plan, steps: &[plan::Step]) {
        for step in steps {
            self.count += 1;
            match &step.action {
                Action::Define(id) => {
                    self.values
                        .insert(plan.value(*id).name.key.clone(), self.count);
                }
                Action::Modify(_, modifiers) => {
                    for modifier in modifiers {
                        self.count += 1;
                        self.lines.insert(modifier.origin.span.clone(), self.count);
                    }
                }
                Action::End(case) => _ = self.lines.insert(case.origin.span.clone(), self.count),
                Action::Repeat(repeat) => {
                    self.lines.insert(step.origin.span.clone(), self.count);
                    self.add(plan, &repeat.body);
                }
                _ => _ = self.lines.insert(step.origin.span.clone(), self.count),
            }
        }
    }

    fn of_line(&self, line: Line) -> usize {
        self.lines.get(line.span()).copied().unwrap_or(usize::MAX)
    }

    /// The rows of a table that gives numbers define its `result`.
    fn of_value(&self, key: &str) -> usize {
        self.values.get(key).copied().unwrap_or(usize::MAX)
    }
}

/// Tells one rule.
struct Walk<'w, 't, 'a> {
    teller: &'w Teller<'t, 'a>,
    id: Id,
    order: Order,
}

impl<'a> Teller<'_, 'a> {
    /// The inputs that the rule `id` declares itself.
    pub fn inputs(&self, id: Id, with_switches: bool) -> Vec<Step> {
        let mut inputs = Vec::new();
        for entry in self
            .merged
            .entries
            .iter()
            .filter(|entry| entry.removed_by.is_none())
        {
            let mut versions = entry.versions.iter();
            if let Some(version) = versions.rfind(|version| version.line.layer.talent.is_none())
                && let Body::Input(input) = version.body
                && version.line.layer.owner == id
                && (with_switches || version.line.replaces() || !is_plain_switch(input))
            {
                inputs.push(self.line(version.line));
            }
        }
        inputs
    }

    /// All else that it does itself, or that a house rule has given it.
    pub fn steps(&self, id: Id) -> Vec<Step> {
        let mut order = Order::default();
        order.add(self.plan, &self.plan.steps);
        let walk = Walk {
            teller: self,
            id,
            order,
        };

        let mut steps = walk.removals();
        steps.extend(walk.steps_in(None));
        steps
    }
}

impl<'a> Walk<'_, '_, 'a> {
    fn is_own(&self, line: Line) -> bool {
        line.layer.owner == self.id && line.layer.talent.is_none()
    }

    /// When the loop starts that follows a place in the written order, or else the first loop.
    fn start_of_loop(&self, written_at: usize) -> usize {
        let repeats = || {
            self.teller
                .merged
                .repeats
                .iter()
                .filter(|repeat| !repeat.is_replaced)
        };
        let repeat = repeats()
            .find(|repeat| repeat.order > written_at)
            .or(repeats().next());
        repeat.map_or(0, |repeat| self.order.of_line(repeat.line))
    }

    fn has_modifiers(&self) -> bool {
        let mut clauses = self.teller.merged.clauses.iter();
        clauses.any(|clause| clause.target().is_some())
    }

    /// What it takes out of the rules that it uses. Rows and outcomes are told with their tables.
    fn removals(&self) -> Vec<Step> {
        let catalog = &self.teller.compiler.catalog;
        let declaration = catalog.get(self.id);
        let mut lines: Vec<Line> = declaration.line.inner().collect();
        let changes = declaration
            .changes
            .iter()
            .filter(|change| change.speciality.is_none());
        lines.extend(changes.flat_map(|change| change.line.inner()));
        for (change, left_out) in &catalog.every_skill {
            if declaration.keyword == Keyword::Skill && !left_out.contains(&self.id) {
                lines.extend(change.inner());
            }
        }

        let merged = self.teller.merged;
        let is_told = |line: &Line| match &line.statement.kind {
            Kind::Remove(Removal::Keys(_)) => (merged.entries.iter())
                .any(|entry| entry.removed_by.is_some_and(|by| by.span() == line.span())),
            Kind::Remove(_) => !merged
                .outcomes
                .iter()
                .any(|other| other.span() == line.span()),
            _ => false,
        };
        lines.retain(|line| {
            !declaration.uses().is_empty() && line.layer.talent.is_none() && is_told(line)
        });
        lines
            .into_iter()
            .map(|line| self.teller.line(line))
            .collect()
    }

    /// `scope` is the `repeat` that the lines are in.
    fn steps_in(&self, scope: Option<usize>) -> Vec<Step> {
        let (teller, merged) = (self.teller, self.teller.merged);
        let mut timed = self.definitions(scope);

        for clause in merged.clauses.iter().filter(|clause| clause.scope == scope) {
            let is_told_elsewhere = matches!(
                clause.line.statement.kind,
                Kind::Next(_) | Kind::Requires(_)
            );
            if self.is_own(clause.line) && !is_told_elsewhere {
                let time = match clause.line.statement.kind {
                    Kind::Aim(_) => usize::MAX,
                    _ => self.order.of_line(clause.line),
                };
                timed.push((time, self.clause(clause.line, &clause.replaced)));
            }
        }

        for (at, repeat) in merged.repeats.iter().enumerate() {
            if repeat.scope == scope && !repeat.is_replaced {
                let step = self.repeat(repeat.line, at);
                timed.extend(step.map(|step| (self.order.of_line(repeat.line), step)));
            }
        }

        if scope.is_none() {
            let time = self.order.of_value("outcome");
            timed.extend(
                teller
                    .own_outcomes(self.id)
                    .into_iter()
                    .map(|step| (time, step)),
            );
            for &line in &merged.outcomes {
                if self.is_own(line) && teller.ends_early(line) {
                    timed.push((self.order.of_line(line), teller.line(line)));
                }
            }
        }

        timed.sort_by_key(|&(time, _)| time);
        timed.into_iter().map(|(_, step)| step).collect()
    }

    /// A line that has taken the place of one of the rule's own replaces nothing that is printed.
    fn clause(&self, line: Line<'a>, replaced: &[Line]) -> Step {
        let mut step = self.teller.line(line);
        if !replaced.is_empty() && replaced.iter().all(|&old| self.is_own(old)) {
            let words = step.text.replacen("in place of the usual rule, ", "", 1);
            step.text = sentence(words.trim_start_matches("In place of the usual rule, "));
        }
        step
    }

    fn definitions(&self, scope: Option<usize>) -> Vec<(usize, Step)> {
        let teller = self.teller;
        let mut timed = Vec::new();
        for entry in &teller.merged.entries {
            if entry.scope != scope || entry.removed_by.is_some() {
                continue;
            }

            // The definition in force, after any that it builds on.
            let mut versions: Vec<_> = entry.versions.iter().collect();
            versions.retain(|version| version.line.layer.talent.is_none());
            let start = versions
                .iter()
                .rposition(|version| !builds_on_earlier(version.line));
            for (at, version) in versions[start.unwrap_or(0)..].iter().enumerate() {
                let is_own = self.is_own(version.line);
                let (time, mut step) = match &version.body {
                    Body::Input(_) | Body::Implied => continue,
                    Body::Choose { by, rows } => {
                        let mut all = rows.iter().chain(rows.removed());
                        if !is_own && !all.any(|row| self.is_own(row.line)) {
                            continue;
                        }
                        let Some(by) = by.or_else(|| table_dice(version.line)) else {
                            continue;
                        };
                        let time = self.order.of_value(entry.name.key.as_str());
                        (time, self.choose(&entry.name, by, rows, version.line))
                    }
                    _ if !is_own => continue,
                    // The table's heading says what to roll, unless something changes the total.
                    Body::Dice(dice)
                        if matches!(dice.form, Form::Dice { .. }) && !self.has_modifiers() =>
                    {
                        continue;
                    }
                    Body::Dice(dice) => {
                        let text = format!("{}: {}.", strong(&entry.name), teller.action(dice));
                        (self.order.of_value("total"), Step::saying(text))
                    }
                    Body::Track(_) => (self.start_of_loop(entry.order), teller.line(version.line)),
                    Body::Retry(_) => (self.order.of_line(version.line), teller.line(version.line)),
                    _ => (
                        self.order.of_value(entry.name.key.as_str()),
                        teller.line(version.line),
                    ),
                };
                if at > 0 && timed.last().is_some_and(|&(last, _)| last == time) {
                    step.text = format!("That is the usual way. Here it changes. {}", step.text);
                }
                timed.push((time, step));
            }
        }
        timed
    }

    fn choose(&self, name: &Name, by: &Expression, rows: &Rows<'a>, line: Line<'a>) -> Step {
        let mut step = self.teller.choose(name, by, rows);
        if let (Some(table), Some(_)) = (&mut step.table, table_dice(line)) {
            step.text.clear();
            if self.has_modifiers() {
                table.columns[0] = "Total".to_owned();
            }
        }
        step
    }

    /// `None` if nothing in the loop is the rule's own.
    fn repeat(&self, line: Line<'a>, scope: usize) -> Option<Step> {
        let mut inner = self.steps_in(Some(scope));
        inner.extend(self.end_of_round(scope));

        let Kind::Repeat { passes, until } = &line.statement.kind else {
            return None;
        };
        if !self.is_own(line) {
            let step = Step::saying("In each round, also:".to_owned());
            return (!inner.is_empty()).then_some(Step { inner, ..step });
        }

        let teller = self.teller;
        let rounds = passes.as_ref().map(|passes| match passes.as_number() {
            Some(Number::ONE) => "1 round".to_owned(),
            _ => format!("{} rounds", teller.atom(passes)),
        });
        let stop = until.as_ref().map(|until| teller.condition(until));
        let text = match (rounds, stop) {
            (Some(rounds), Some(stop)) => {
                format!("Play up to {rounds}. Before each, stop if {stop}.")
            }
            (Some(rounds), None) => format!("Play {rounds}."),
            (None, stop) => {
                format!(
                    "Play in rounds. Before each, stop if {}.",
                    stop.unwrap_or_default()
                )
            }
        };
        Some(Step {
            text: text + " In each round:",
            mark: teller.mark(line),
            table: None,
            inner,
        })
    }

    /// The `next` lines of a loop. One that stands outside it is tried before the loop's own.
    fn end_of_round(&self, scope: usize) -> Option<Step> {
        let merged = self.teller.merged;
        let nexts = || {
            let clauses = merged.clauses.iter();
            clauses.filter(|clause| matches!(clause.line.statement.kind, Kind::Next(_)))
        };
        let loop_of = |track: Option<&Name>| {
            let mut lines = nexts().filter(|clause| clause.target() == track);
            let written = lines.find_map(|clause| clause.scope);
            written.or_else(|| merged.repeats.iter().position(|repeat| !repeat.is_replaced))
        };
        let mut lines: Vec<_> = nexts()
            .filter(|clause| clause.scope.or_else(|| loop_of(clause.target())) == Some(scope))
            .collect();
        if !lines.iter().any(|clause| self.is_own(clause.line)) {
            return None;
        }
        lines.retain(|clause| clause.line.layer.talent.is_none());
        lines.sort_by_key(|clause| clause.scope.is_some());

        let mut text = String::from("At the end of the round");
        if lines.len() > 1 {
            text += ", all at once";
        }
        let has_rivals = (lines.iter().enumerate()).any(|(at, line)| {
            lines[..at]
                .iter()
                .any(|other| other.target() == line.target())
        });
        if has_rivals {
            text += ", using only the first line that fits for each value";
        }
        let inner = lines
            .iter()
            .map(|clause| self.clause(clause.line, &clause.replaced));
        Some(Step {
            inner: inner.collect(),
            ..Step::saying(text + ":")
        })
    }
}

fn table_dice<'a>(line: Line<'a>) -> Option<&'a Expression> {
    match &line.statement.kind {
        Kind::Table { dice, .. } => Some(dice),
        _ => None,
    }
}

fn builds_on_earlier(line: Line) -> bool {
    let mut lines = [line].into_iter().chain(line.inner());
    line.replaces()
        && lines.any(|line| {
            names_in(line.span().text()).any(|name| name.eq_ignore_ascii_case("inherited"))
        })
}
