//! Works out what a term comes to.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::example::{self, Occasion};
use super::partial::{self, Fit, Throw};
use super::roll::Roll;
use super::worth::Worth;
use super::written::{self, WrittenLine};
use super::{Argument, Asked, FigureId, Play, Term};
use crate::base::diagnostic::{Blame, Code, Diagnostic};
use crate::base::name::{Key, Name};
use crate::base::number::Number;
use crate::base::source::Span;
use crate::compile::{Compiler, Id, Probe, RuleRef, Space};
use crate::plan::{Place, Plan, Sheet, Type};
use crate::play::{Frame, Players, Setup, read_value};
use crate::project::people::People;
use crate::syntax::parse_expression;
use crate::syntax::tree::{Face, Literal, LiteralValue};

type Figures<'f> = &'f dyn Fn(FigureId) -> Number;

/// A plan, and where it leaves the expression that it was compiled with.
type Probed = (Arc<Plan>, Option<Place>);

/// Answers for one stack of rules, and keeps the plans and sheets that it has needed.
pub struct Values<'v, 'a> {
    pub compiler: &'v Compiler<'a>,
    /// By the name of the rule, and the text of an expression if there is one.
    plans: RefCell<FxHashMap<(Key, Option<String>), Probed>>,
    sheets: RefCell<FxHashMap<Id, Rc<Sheet>>>,
    lines: RefCell<FxHashMap<Id, Rc<[WrittenLine]>>>,
}

impl<'v, 'a> Values<'v, 'a> {
    pub fn new(compiler: &'v Compiler<'a>) -> Self {
        Self {
            compiler,
            plans: RefCell::default(),
            sheets: RefCell::default(),
            lines: RefCell::default(),
        }
    }

    pub fn of(&self, term: &Term, figures: Figures) -> Result<Worth, Diagnostic> {
        let worth = match term {
            Term::Figure(id) => Ok(Worth::plain(figures(*id))),
            Term::Number(number) => Ok(Worth::plain(*number)),
            Term::Negated(inner) => self.changed(inner, figures, Number::negated),
            Term::Rounded(way, inner) => {
                self.changed(inner, figures, |number| Some(number.rounded(*way)))
            }
            Term::Binary(operator, pair) => {
                let right = self.of(&pair[1], figures)?;
                let mut worth =
                    self.changed(&pair[0], figures, |left| operator.apply(left, right.number))?;
                worth.source = worth.source.or(right.source);
                Ok(worth)
            }
            Term::Listed { owner, name } => self.listed(owner, name),
            Term::Written {
                position,
                line,
                owner,
            } => self.written(*position, line, owner),
            Term::Played(asked, play) => self.answer(asked, &self.occasion(play, figures)?),
            Term::OfExample(asked, title) => {
                self.answer(asked, &example::find(self.compiler, title)?)
            }
        };
        worth.map_err(|mistake| mistake.blaming(Blame::Rules))
    }

    fn changed(
        &self,
        term: &Term,
        figures: Figures,
        change: impl Fn(Number) -> Option<Number>,
    ) -> Result<Worth, Diagnostic> {
        let old = self.of(term, figures)?;
        let Some(number) = change(old.number).filter(|_| !old.is_only_name) else {
            return Err(
                Diagnostic::error(Code::Arithmetic, "This cannot be worked out.").help(
                    "Look for a division by 0, a very large number, or a name used as a number.",
                ),
            );
        };
        Ok(Worth {
            source: old.source,
            ..Worth::plain(number)
        })
    }

    pub fn sheet(&self, id: Id) -> Rc<Sheet> {
        let read = || Rc::new(People::new(self.compiler).character(id).sheet);
        self.sheets
            .borrow_mut()
            .entry(id)
            .or_insert_with(read)
            .clone()
    }

    fn sheet_named(&self, name: &Name) -> Result<Rc<Sheet>, Diagnostic> {
        let catalog = &self.compiler.catalog;
        match catalog.find(Space::Character, &name.key) {
            Some(id) => Ok(self.sheet(id)),
            None => Err(catalog.not_found(Space::Character, name)),
        }
    }

    /// The lines with numbers that a rule or a talent writes.
    pub fn lines(&self, owner: Id) -> Rc<[WrittenLine]> {
        let catalog = &self.compiler.catalog;
        let declaration = catalog.get(owner);
        let read = || {
            let is_talent = catalog.find(Space::Talent, &declaration.name.key) == Some(owner);
            let rules = if is_talent {
                self.rules_changed_by(declaration.name)
            } else {
                vec![owner]
            };

            let mut lines: Vec<WrittenLine> = Vec::new();
            for line in rules
                .into_iter()
                .flat_map(|rule| written::lines_of(self.compiler, rule))
            {
                if line.owner.span == declaration.name.span
                    && lines.iter().all(|other| other.name != line.name)
                {
                    lines.push(line);
                }
            }
            lines.into()
        };
        self.lines
            .borrow_mut()
            .entry(owner)
            .or_insert_with(read)
            .clone()
    }

    fn rules_changed_by(&self, talent: &Name) -> Vec<Id> {
        let mut rules = Vec::new();
        for (id, rule) in self.compiler.catalog.all(Space::Rule) {
            if rule
                .changes
                .iter()
                .any(|change| change.line.layer.talent == Some(talent))
            {
                rules.push(id);
            }
        }
        rules
    }

    fn written(&self, position: usize, line: &Name, owner: &Name) -> Result<Worth, Diagnostic> {
        let catalog = &self.compiler.catalog;
        let mut owners = [Space::Rule, Space::Talent]
            .into_iter()
            .filter_map(|space| catalog.find(space, &owner.key))
            .peekable();
        if owners.peek().is_none() {
            return Err(catalog.not_found(Space::Rule, owner));
        }

        for id in owners {
            let lines = self.lines(id);
            let found = lines.iter().find(|other| other.name == *line);
            if let Some(number) = found.and_then(|found| found.numbers.get(position - 1)) {
                return Ok(Worth::at(number.number, &number.span));
            }
        }
        let message = format!("{owner} has no line `{line}` with that many numbers in it.");
        Err(Diagnostic::error(Code::UnknownName, message)
            .at(&line.span, "not found")
            .help("A line goes by its label, or by the value or outcome that it is about."))
    }

    fn listed(&self, owner: &Name, name: &Name) -> Result<Worth, Diagnostic> {
        let unknown = |what: &str| {
            Diagnostic::error(
                Code::UnknownName,
                format!("{owner} has no {what} `{name}`."),
            )
            .at(&name.span, "unknown")
        };

        if let Some(ty @ Type::Step(ladder)) = self.compiler.kinds.named(&owner.key) {
            return match ladder.position(&name.key).map(|at| &ladder.steps[at]) {
                Some(step) => Ok(Worth::at(step.number, &step.origin.span)),
                None => Err(unknown("step").suggest(
                    &name.text,
                    "steps",
                    ty.names().map(|step| &*step.text),
                )),
            };
        }

        let catalog = &self.compiler.catalog;
        let Some(character) = catalog.find(Space::Character, &owner.key) else {
            return Err(self.no_list(owner, name));
        };
        let sheet = self.sheet(character);
        match sheet.score(&name.key) {
            Some(score) => Ok(Worth::at(score, &sheet.name.span)),
            None if self.compiler.rule(name).is_some() => {
                Ok(Worth::at(Number::ZERO, &sheet.name.span))
            }
            None => Err(unknown("score").suggest(
                &name.text,
                "scores",
                sheet.scores.iter().map(|(key, _)| key.as_str()),
            )),
        }
    }

    fn no_list(&self, owner: &Name, name: &Name) -> Diagnostic {
        let message = format!("There is no ladder or character called `{owner}`.");
        let mistake = Diagnostic::error(Code::UnknownName, message).at(&owner.span, "unknown");
        if self.compiler.rule(owner).is_some() {
            return mistake.help(format!(
                "For a value of a rule, write `{} of {}`.",
                name.written(),
                owner.written()
            ));
        }

        let ladders = self
            .compiler
            .kinds
            .all()
            .iter()
            .filter(|ty| ty.is_numeric())
            .filter_map(Type::name);
        let characters = self
            .compiler
            .catalog
            .all(Space::Character)
            .map(|(_, character)| character.name);
        mistake.suggest(
            &owner.text,
            "ladders and characters",
            ladders.chain(characters).map(|name| &*name.text),
        )
    }

    fn occasion(&self, play: &Play, figures: Figures) -> Result<Occasion, Diagnostic> {
        let mut given = Vec::new();
        for (name, argument) in &play.inputs {
            let literal = match argument {
                Argument::Term(term) => Literal {
                    span: name.span.clone(),
                    value: LiteralValue::Number(self.of(term, figures)?.number),
                },
                Argument::Choice(choice) => Literal {
                    span: choice.span.clone(),
                    value: choice_literal(choice),
                },
            };
            given.push((name.clone(), literal));
        }

        let mut numbers = Vec::new();
        for die in &play.dice {
            numbers.push(self.of(die, figures)?.number);
        }
        let Some(throw) = Throw::of(&numbers, &play.rule.span) else {
            return Err(Diagnostic::error(
                Code::WrongDice,
                "A die shows a whole number.",
            ));
        };
        Ok(Occasion {
            rule: play.rule.clone(),
            given,
            character: play.character.clone(),
            rival: play.rival.clone(),
            dice: throw.faces,
        })
    }

    fn plan(&self, name: &Name, expression: Option<&Span>) -> Result<Probed, Diagnostic> {
        let key = (
            name.key.clone(),
            expression.map(|span| span.text().to_owned()),
        );
        if let Some(known) = self.plans.borrow().get(&key) {
            return Ok(known.clone());
        }

        let rule = self
            .compiler
            .rule(name)
            .ok_or_else(|| self.compiler.no_rule(name))?;
        let probed = self.compile(&rule, expression)?;
        self.plans.borrow_mut().insert(key, probed.clone());
        Ok(probed)
    }

    fn compile(&self, rule: &RuleRef, expression: Option<&Span>) -> Result<Probed, Diagnostic> {
        let expression = expression.map(parse_expression).transpose()?;
        let probes: Vec<Probe> = expression.iter().map(Probe::Value).collect();
        let compiled = self
            .compiler
            .compile(rule, &probes)
            .ok()
            .filter(|compiled| compiled.is_whole);

        let Some(compiled) = compiled else {
            let message = format!("{} has a mistake in it.", self.compiler.name_of(rule));
            let first = self.compiler.take_mistakes().into_iter().next();
            return Err(first.unwrap_or_else(|| Diagnostic::error(Code::Empty, message)));
        };
        let place = compiled
            .probes
            .iter()
            .flatten()
            .next()
            .map(|probed| probed.place);
        Ok((compiled.plan, place))
    }

    /// How some dice fit a roll.
    pub fn fit(&self, play: &Play, dice: &[Face], figures: Figures) -> Fit {
        let fit = || -> Result<Fit, Diagnostic> {
            let (plan, _) = self.plan(&play.rule, None)?;
            let me = play
                .character
                .as_ref()
                .map(|name| self.sheet_named(name))
                .transpose()?;
            let players = Players {
                me: me.as_deref(),
                rival: None,
            };
            let setup = self.setup(&plan, &self.occasion(play, figures)?, players)?;
            Ok(partial::run(&plan, &setup, dice, &mut Frame::new(&plan)))
        };
        fit().unwrap_or(Fit::Unknown)
    }

    fn setup<'s>(
        &'s self,
        plan: &Plan,
        occasion: &Occasion,
        players: Players<'s>,
    ) -> Result<Setup<'s>, Diagnostic> {
        let mut setup = Setup {
            players,
            ..Setup::new(&self.compiler.allowance)
        };
        for (name, literal) in &occasion.given {
            let id = setup.find(plan, name)?;
            let value = plan.value(id);
            let reading = read_value(value, literal).map_err(|mistake| match literal.value {
                LiteralValue::Number(number) => {
                    Diagnostic::error(Code::BadInput, format!("`{name}` cannot be {number}."))
                        .at(&name.span, "not accepted")
                        .help(format!("It is {}.", value.takes()))
                }
                _ => mistake,
            })?;
            setup.give(plan, id, reading);
        }
        Ok(setup)
    }

    /// `total - target = 14 - 9 = 5`, if the term is a value that its rule works out by arithmetic.
    pub fn working(&self, term: &Term, figures: Figures) -> Option<String> {
        match term {
            Term::Negated(inner) => self.working(inner, figures),
            Term::Played(asked @ Asked::Value(name), play) => {
                let occasion = self.occasion(play, figures).ok()?;
                self.with_roll(asked, &occasion, |roll, _| Ok(roll.working(name)))
                    .ok()?
            }
            _ => None,
        }
    }

    /// `ask` is also given the place of the expression that is asked, if one is.
    fn with_roll<T>(
        &self,
        asked: &Asked,
        occasion: &Occasion,
        ask: impl FnOnce(Roll, Option<Place>) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let expression = match asked {
            Asked::Expression(span) => Some(span),
            _ => None,
        };
        let (plan, probed) = self.plan(&occasion.rule, expression)?;

        let sheet =
            |name: &Option<Name>| name.as_ref().map(|name| self.sheet_named(name)).transpose();
        let (me, rival) = (sheet(&occasion.character)?, sheet(&occasion.rival)?);
        let players = Players {
            me: me.as_deref(),
            rival: rival.as_deref(),
        };
        let setup = self.setup(&plan, occasion, players)?;
        ask(
            Roll {
                plan: &plan,
                setup,
                dice: &occasion.dice,
            },
            probed,
        )
    }

    fn answer(&self, asked: &Asked, occasion: &Occasion) -> Result<Worth, Diagnostic> {
        self.with_roll(asked, occasion, |roll, probed| match asked {
            Asked::Value(name) => {
                let value = roll
                    .plan
                    .value(Setup::new(&self.compiler.allowance).find(roll.plan, name)?);
                roll.value(value.place, &value.name.span)
            }
            Asked::Expression(span) => roll.value(probed.ok_or_else(|| roll.not_settled())?, span),
            Asked::Chance(outcomes) => roll.chance(outcomes),
            Asked::Average(name) => roll.average(name),
            Asked::Die(position) => roll.die(*position),
        })
    }
}

fn choice_literal(choice: &Name) -> LiteralValue {
    match choice.key.as_str() {
        "yes" => LiteralValue::YesNo(true),
        "no" => LiteralValue::YesNo(false),
        _ => LiteralValue::Name(choice.clone()),
    }
}
