//! One line of a rule, as a step to follow.

use super::input::is_plain_switch;
use super::rows::keys_in_words;
use super::{Binding, Teller, faces};
use crate::base::name::{Name, Text};
use crate::base::printable::printable;
use crate::compile::{Line, Rows};
use crate::plan::Type;
use crate::render::book::part::Step;
use crate::render::book::phrase::{joined, sentence, spaced, strong, term};
use crate::syntax::Keyword;
use crate::syntax::tree::{Assignment, Expression, Form, Kind, Message, Piece, Removal, Spot};

impl<'a> Teller<'_, 'a> {
    /// The lines of a talent's `change`, as they are written.
    pub fn change(&self, change: Line<'a>) -> Vec<Step> {
        let mut steps = Vec::new();
        for line in change.inner() {
            let mut step = match &line.statement.kind {
                Kind::Input(input) if is_plain_switch(input) && !line.replaces() => continue,
                Kind::Choose { name, by } => {
                    let rows = Rows::new(&self.compiler.catalog, line.inner());
                    self.choose(name, by, &rows)
                }
                _ => self.line(line),
            };
            step.mark = None;
            if step != Step::default() {
                steps.push(step);
            }
        }
        steps
    }

    pub(super) fn choose(&self, name: &Name, by: &Expression, rows: &Rows<'a>) -> Step {
        let inherited = format!("the usual {}", term(name));
        let teller = Teller {
            inherited: &inherited,
            ..*self
        };
        Step {
            text: format!("Look up {}:", self.name(name)),
            table: Some(teller.table(name, by, rows)),
            ..Step::default()
        }
    }

    /// It is empty for a line that says nothing of play. Rows and loops are told by their rule.
    pub(super) fn line(&self, line: Line<'a>) -> Step {
        let inherited = match &line.statement.kind {
            Kind::Let(value) | Kind::Roll(value) | Kind::Track(value) => {
                format!("the usual {}", term(&value.name))
            }
            _ => "its usual condition holds".to_owned(),
        };
        let teller = Teller {
            inherited: &inherited,
            ..*self
        };

        let words = teller.words(line);
        if words.is_empty() {
            return Step::default();
        }
        Step {
            mark: self.mark(line),
            ..Step::saying(sentence(&words))
        }
    }

    fn words(&self, line: Line<'a>) -> String {
        match &line.statement.kind {
            Kind::Input(input) => self.input(input),
            Kind::Let(value) => self.definition(value),
            Kind::Roll(value) => {
                let action = self.provided(value.when.as_ref(), self.action(&value.value));
                format!("{}: {action}", title(&value.name, value.label.as_ref()))
            }
            Kind::Track(value) => {
                let title = title(&value.name, value.label.as_ref());
                format!("{title} starts as {}", self.whole(&value.value))
            }
            Kind::Declare { name, .. } => {
                let cards = faces(line.inner(), |times| self.atom(times));
                format!(
                    "{} is a deck that starts with {}",
                    strong(name),
                    cards.join("; ")
                )
            }
            Kind::Decide(decide) => {
                let title = title(&decide.name, decide.label.as_ref());
                format!("{title}: {}", self.decide(decide))
            }
            Kind::Retry(retry) => self.retry(retry),
            Kind::Aim(goals) => self.aim(goals) + if line.replaces() { " instead" } else { "" },
            Kind::Shift(change) => self.modifier(line, change, self.shift(change)),
            Kind::Adjust(change) => self.modifier(line, change, self.adjust(change)),
            Kind::Next(change) => self.modifier(line, change, self.becomes(change)),
            Kind::Finally(change, _) => {
                let action = format!("after other changes {}", self.becomes(change));
                self.modifier(line, change, action)
            }
            Kind::Refuse(refusal) => {
                let when = refusal
                    .when
                    .as_ref()
                    .map(|when| format!(" if {}", self.condition(when)));
                let (when, reason) = (when.unwrap_or_default(), self.message(refusal));
                format!("{}you cannot try{when}: {reason}", in_place(line))
            }
            Kind::Say(remark) => match &remark.when {
                Some(when) => {
                    let when = self.condition(when);
                    format!("{}if {when}: {}", in_place(line), self.message(remark))
                }
                None => in_place(line).to_owned() + &self.message(remark),
            },
            Kind::Outcome(outcome) => self.outcome_line(line, outcome),
            Kind::Requires(names) => {
                format!("you need {}", joined(names.iter().map(spaced), "and"))
            }
            Kind::Specialities(listed) => {
                let names = listed.iter().map(|speciality| spaced(&speciality.name));
                format!("its specialities include {}", joined(names, "and"))
            }
            Kind::Attribute(name) => format!("its attribute is {}", spaced(name)),
            Kind::Remove(removal) => removal_in_words(removal),
            Kind::Ruling(text) => printable(text).into_owned(),
            Kind::Prose(text) => printable(text.text()).into_owned(),
            _ => String::new(),
        }
    }

    fn provided(&self, when: Option<&Expression>, action: String) -> String {
        match when {
            Some(when) => format!("if {}, {action}", self.condition(when)),
            None => action,
        }
    }

    fn definition(&self, value: &Assignment) -> String {
        let title = title(&value.name, value.label.as_ref());
        let definition = match &value.value.bare().form {
            Form::YesNo(true) => format!("{title} applies"),
            Form::YesNo(false) => format!("{title} does not apply"),
            Form::If { .. } => format!("{title} is {}", self.whole(&value.value)),
            _ if self.is_condition(&value.value) => {
                format!("{title} means that {}", self.condition(&value.value))
            }
            _ => format!("{title} is {}", self.whole(&value.value)),
        };
        self.provided(value.when.as_ref(), definition)
    }

    /// What a `roll` line does: `roll 2d6`, or one such for each branch.
    pub(super) fn action(&self, value: &Expression) -> String {
        let mut text = String::new();
        let mut last = value;
        while let Form::If {
            when,
            then,
            otherwise,
        } = &last.bare().form
        {
            let (when, verb) = (self.condition(when), self.verb(then));
            let then = self.amount(then).within(Binding::Clause);
            text += &format!("if {when}, {verb} {then}. Otherwise, ");
            last = otherwise;
        }
        format!("{text}{} {}", self.verb(last), self.whole(last))
    }

    /// Dice that another line threw are taken, and not thrown again.
    fn verb(&self, value: &Expression) -> &'static str {
        let mut first = value;
        while let Form::Pool(inner, _) | Form::Binary(_, inner, _) | Form::Rounded(inner, _) =
            &first.bare().form
        {
            first = inner;
        }

        match &first.bare().form {
            Form::Draw { .. } => "draw",
            Form::Several { of, .. } if self.as_call(of).is_some() => "make",
            Form::Dice { .. } | Form::Several { .. } => "roll",
            _ if self.as_call(first).is_some() && self.whole(first).starts_with("a roll") => "make",
            _ if self.type_of(first).is_some_and(Type::is_unthrown) => "roll",
            Form::Name(name) if name.is("inherited") => "roll",
            Form::Name(name) if !self.is_value(name) => "roll",
            _ => "take",
        }
    }

    fn modifier(&self, line: Line, change: &Assignment, action: String) -> String {
        let action = self.provided(change.when.as_ref(), action);
        let label = change
            .label
            .as_ref()
            .filter(|&label| Some(label) != self.layer);
        let label = label.map(|label| format!("{}: ", strong(label)));
        format!("{}{}{action}", label.unwrap_or_default(), in_place(line))
    }

    fn shift(&self, change: &Assignment) -> String {
        let along = self.value(&change.name).map(|value| &value.ty);
        let movement = self.movement(along, &change.value);
        format!("move {} {movement}", self.name(&change.name))
    }

    fn adjust(&self, change: &Assignment) -> String {
        let target = self.name(&change.name);
        let is_dice = self
            .value(&change.name)
            .is_some_and(|value| value.ty.is_unthrown());
        match self.without_minus(&change.value) {
            Some(size) if is_dice => {
                format!("take {} out of {target}", size.within(Binding::Words))
            }
            Some(size) => format!("subtract {} from {target}", size.within(Binding::Words)),
            None => format!("add {} to {target}", self.noun(&change.value)),
        }
    }

    fn becomes(&self, change: &Assignment) -> String {
        let value = self.amount(&change.value);
        let needed = match change.when {
            Some(_) => Binding::Clause,
            None => Binding::Cases,
        };
        format!(
            "{} becomes {}",
            self.name(&change.name),
            value.within(needed)
        )
    }

    fn message(&self, message: &Message) -> String {
        let mut text = String::from("“");
        for piece in &message.pieces {
            match piece {
                Piece::Words(words) => text += &printable(words),
                Piece::Value(value) => text += &format!("[{}]", self.whole(value)),
            }
        }
        text + "”"
    }
}

/// The name that a step opens with.
fn title(name: &Name, label: Option<&Text>) -> String {
    match label {
        Some(label) => format!("{} ({})", strong(name), printable(label)),
        None => strong(name),
    }
}

fn in_place(line: Line) -> &'static str {
    if line.replaces() {
        "in place of the usual rule, "
    } else {
        ""
    }
}

pub(super) fn spot_in_words(spot: &Spot) -> String {
    match spot {
        Spot::First => "before any other".to_owned(),
        Spot::Before(name) => format!("just before {}", spaced(name)),
        Spot::After(name) => format!("just after {}", spaced(name)),
    }
}

fn removal_in_words(removal: &Removal) -> String {
    let (keyword, names) = match removal {
        Removal::EveryOutcome => return "none of the usual outcomes applies".to_owned(),
        Removal::Keys(keys) => return format!("do not use the usual {}", keys_in_words(keys)),
        Removal::Of(keyword, names) => (keyword, names),
    };
    let plain = joined(names.iter().map(spaced), "or");
    let quoted = joined(
        names.iter().map(|name| format!("“{}”", spaced(name))),
        "and",
    );
    match keyword {
        Keyword::Outcome => format!("ignore the usual rule for an outcome of {plain}"),
        Keyword::Requires => format!("you do not need {plain}"),
        Keyword::Attribute => format!("its attribute is not {plain}"),
        Keyword::Shift | Keyword::Adjust | Keyword::Finally | Keyword::Refuse | Keyword::Say => {
            format!("ignore the usual rule {quoted}")
        }
        _ => format!(
            "do not use the usual {}",
            joined(names.iter().map(term), "or")
        ),
    }
}
