//! Reads the text of a pin or a live number.

use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::Pair;

use super::{Argument, Asked, Operator, Play, Term};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;
use crate::base::name::Name;
use crate::base::number::{Number, Rounding};
use crate::base::source::Span;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/terms.pest"]
struct Grammar;

const PIN_HELP: &str = "A pin reads like `pin [a total of _] = [rolls a _] + [a bonus of _]`. \
    Each figure is `_`, with a few of the words around it. Odds read like \
    `chance of Success in Climb(skill: 2)`.";
const HOLE_HELP: &str = "Write something like `Difficulty.Hard`, `speed of Running(load: 2)`, \
    `chance of Success in Climb(skill: 2)` or `total of example \"A wet wall\"`.";

/// `[figure] = reading or reading`.
pub struct Relation {
    /// What stands in each pair of brackets. The first is the figure that the others explain.
    pub quotes: Vec<Span>,
    pub readings: Vec<Term>,
}

pub fn parse_relation(text: &Span) -> Result<Relation, Diagnostic> {
    let mut builder = Builder {
        text,
        quotes: Vec::new(),
    };
    let mut readings = Vec::new();
    for part in parts(parse(Rule::relation, text, PIN_HELP)?) {
        match part.as_rule() {
            Rule::figure => drop(builder.term(part)?),
            _ => readings.push(builder.term(part)?),
        }
    }
    Ok(Relation {
        quotes: builder.quotes,
        readings,
    })
}

pub fn parse_hole(text: &Span) -> Result<Term, Diagnostic> {
    let mut builder = Builder {
        text,
        quotes: Vec::new(),
    };
    let term = builder.term(first(parse(Rule::hole, text, HOLE_HELP)?))?;
    match builder.quotes.first() {
        Some(quote) => Err(
            Diagnostic::error(Code::Syntax, "Only a pin can quote a figure.")
                .at(quote, "in brackets")
                .help(HOLE_HELP),
        ),
        None => Ok(term),
    }
}

fn parse<'t>(rule: Rule, text: &'t Span, help: &str) -> Result<Pair<'t, Rule>, Diagnostic> {
    check_size(text)?;
    match Grammar::parse(rule, text.text()) {
        Ok(mut pairs) => Ok(pairs.next().expect("a rule that matched has a pair")),
        Err(error) => {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
            let length = text.text().len();
            let start = if at < length { at } else { 0 };
            Err(Diagnostic::error(Code::Syntax, "This could not be read.")
                .at(&text.part(start..length), "from here on")
                .help(help))
        }
    }
}

fn check_size(text: &Span) -> Result<(), Diagnostic> {
    let count = |marks: &[char]| text.text().matches(marks).count();
    if count(&['(']) <= limits::NESTING
        && count(&['+', '-', '−', '–', '*', '×', '/', '÷', ',']) <= limits::OPERATORS
    {
        return Ok(());
    }
    let message = format!(
        "This has more than {} parentheses or {} signs.",
        limits::NESTING,
        limits::OPERATORS
    );
    Err(Diagnostic::error(Code::Limit, message)
        .at(text, "too long")
        .help("Work it out in a `formula`, and name that here."))
}

/// The parts that carry a meaning of their own.
fn parts(pair: Pair<Rule>) -> impl Iterator<Item = Pair<Rule>> {
    pair.into_inner().filter(|part| {
        !matches!(
            part.as_rule(),
            Rule::EOI
                | Rule::kw_against
                | Rule::kw_as
                | Rule::kw_average
                | Rule::kw_chance
                | Rule::kw_die
                | Rule::kw_example
                | Rule::kw_in
                | Rule::kw_number
                | Rule::kw_of
                | Rule::kw_or
                | Rule::kw_rolling
                | Rule::kw_rounded
        )
    })
}

fn next<'t>(parts: &mut impl Iterator<Item = Pair<'t, Rule>>) -> Pair<'t, Rule> {
    parts.next().expect("the grammar requires this part")
}

fn first(pair: Pair<Rule>) -> Pair<Rule> {
    next(&mut parts(pair))
}

struct Builder<'t> {
    text: &'t Span,
    quotes: Vec<Span>,
}

impl Builder<'_> {
    fn span(&self, pair: &Pair<Rule>) -> Span {
        self.text.part(pair.as_span().start()..pair.as_span().end())
    }

    fn name(&self, pair: Pair<Rule>) -> Name {
        Name::new(
            pair.as_str().trim_matches(['"', '“', '”']),
            self.span(&pair),
        )
    }

    fn number(&self, pair: &Pair<Rule>) -> Result<Number, Diagnostic> {
        Number::from_digits(pair.as_str()).ok_or_else(|| {
            Diagnostic::error(Code::Limit, "This number has too many digits.")
                .at(&self.span(pair), "more than 18")
        })
    }

    fn position(&self, pair: &Pair<Rule>) -> Result<usize, Diagnostic> {
        let position = pair.as_str().parse().ok().filter(|&position| position > 0);
        position.ok_or_else(|| {
            Diagnostic::error(Code::Syntax, "This is not a place in a list.")
                .at(&self.span(pair), "count 1, 2, 3 and so on")
        })
    }

    fn term(&mut self, pair: Pair<Rule>) -> Result<Term, Diagnostic> {
        let rule = pair.as_rule();
        if rule == Rule::number {
            return Ok(Term::Number(self.number(&pair)?));
        }

        let parts = &mut parts(pair);
        Ok(match rule {
            Rule::figure => self.figure(next(parts)),
            Rule::factor => self.factor(parts)?,
            Rule::extreme => self.extreme(parts)?,
            Rule::listed => Term::Listed {
                owner: self.name(next(parts)),
                name: self.name(next(parts)),
            },
            Rule::written => Term::Written {
                position: self.position(&next(parts))?,
                line: self.name(next(parts)),
                owner: self.name(next(parts)),
            },
            Rule::of_example => Term::OfExample(self.asked(next(parts))?, self.name(next(parts))),
            Rule::played => Term::Played(self.asked(next(parts))?, Box::new(self.play(parts)?)),
            _ => self.chain(parts)?,
        })
    }

    fn figure(&mut self, quote: Pair<Rule>) -> Term {
        self.quotes.push(self.span(&quote));
        Term::Figure(self.quotes.len() - 1)
    }

    /// A sum or a product.
    fn chain<'p>(
        &mut self,
        parts: &mut impl Iterator<Item = Pair<'p, Rule>>,
    ) -> Result<Term, Diagnostic> {
        let mut term = self.term(next(parts))?;
        while let Some(sign) = parts.next() {
            let operator = match sign.as_rule() {
                Rule::plus => Operator::Add,
                Rule::minus => Operator::Subtract,
                Rule::times => Operator::Multiply,
                _ => Operator::Divide,
            };
            term = term.with(operator, self.term(next(parts))?);
        }
        Ok(term)
    }

    fn factor<'p>(
        &mut self,
        parts: &mut impl Iterator<Item = Pair<'p, Rule>>,
    ) -> Result<Term, Diagnostic> {
        let start = next(parts);
        let term = match start.as_rule() {
            Rule::minus => self.term(next(parts))?.negated(),
            _ => self.term(start)?,
        };
        let Some(rounding) = parts.next() else {
            return Ok(term);
        };
        Ok(term.rounded(
            match rounding.into_inner().last().map(|way| way.as_rule()) {
                Some(Rule::kw_down) => Rounding::Down,
                Some(Rule::kw_up) => Rounding::Up,
                _ => Rounding::Nearest,
            },
        ))
    }

    fn extreme<'p>(
        &mut self,
        parts: &mut impl Iterator<Item = Pair<'p, Rule>>,
    ) -> Result<Term, Diagnostic> {
        let operator = match next(parts).as_rule() {
            Rule::kw_min => Operator::Least,
            _ => Operator::Greatest,
        };
        let mut term = self.term(next(parts))?;
        for part in parts {
            term = term.with(operator, self.term(part)?);
        }
        Ok(term)
    }

    fn asked(&self, pair: Pair<Rule>) -> Result<Asked, Diagnostic> {
        Ok(match pair.as_rule() {
            Rule::chance => Asked::Chance(parts(pair).map(|name| self.name(name)).collect()),
            Rule::average => Asked::Average(self.name(first(pair))),
            Rule::die => Asked::Die(self.position(&first(pair))?),
            _ => match first(pair) {
                expression if expression.as_rule() == Rule::expression => {
                    Asked::Expression(self.span(&expression))
                }
                name => Asked::Value(self.name(name)),
            },
        })
    }

    fn play<'p>(
        &mut self,
        rest: &mut impl Iterator<Item = Pair<'p, Rule>>,
    ) -> Result<Play, Diagnostic> {
        let mut play = Play::of(&self.name(next(rest)));
        for part in rest {
            match part.as_rule() {
                Rule::player => play.character = Some(self.name(first(part))),
                Rule::rival => play.rival = Some(self.name(first(part))),
                Rule::dice => {
                    for die in parts(part) {
                        play.dice.push(self.term(die)?);
                    }
                }
                _ => play.inputs.push(self.argument(part)?),
            }
        }
        Ok(play)
    }

    fn argument(&mut self, pair: Pair<Rule>) -> Result<(Name, Argument), Diagnostic> {
        let parts = &mut parts(pair);
        let name = self.name(next(parts));
        let value = next(parts);
        let argument = match value.as_rule() {
            Rule::name => Argument::Choice(self.name(value)),
            _ => Argument::Term(self.term(value)?),
        };
        Ok((name, argument))
    }
}
