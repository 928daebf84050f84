//! A question as someone types it: a rule or dice, then `name=value` words.

use crate::compile::{Compiled, Compiler, Id, Probe, RuleRef, Space};
use crate::diagnostic::{Blame, Code, Diagnostic};
use crate::limits;
use crate::name::{Key, Name};
use crate::number::Number;
use crate::plan::{Plan, Type, Value, ValueId};
use crate::resolve::{Players, Reading, Setup, read_value};
use crate::source::{Source, Span};
use crate::syntax::tree::{Expression, Form, Literal, LiteralValue};
use crate::syntax::{parse_expression, parse_literal};

pub const SOURCE_NAME: &str = "command line";

pub struct Request {
    pub subject: Span,
    pub inputs: Vec<(Name, Span)>,
}

/// One input of a table of odds, with each value that it takes.
#[derive(Clone)]
pub struct Axis {
    pub id: ValueId,
    pub readings: Vec<Reading>,
}

pub fn typed(text: &str) -> Span {
    Source::new(SOURCE_NAME, text).whole()
}

pub fn typed_name(text: &str) -> Name {
    name_at(&typed(text))
}

fn name_at(span: &Span) -> Name {
    Name::new(span.text().trim().trim_matches(['"', '“', '”']), span.clone())
}

fn trimmed(span: &Span) -> Span {
    let text = span.text();
    span.part(text.len() - text.trim_start().len()..text.trim_end().len().max(text.len() - text.trim_start().len()))
}

/// Whatever was typed is at fault, not the rules.
fn as_request(mistake: Diagnostic) -> Diagnostic {
    if mistake.span().is_none_or(|span| span.source().name() == SOURCE_NAME) {
        mistake.blaming(Blame::Request)
    } else {
        mistake
    }
}

impl Request {
    /// A name of several words needs no quotes, and spaces may stand around an `=`.
    pub fn new(words: &[impl AsRef<str>]) -> Result<Self, Diagnostic> {
        let mut words: Vec<String> = words.iter().map(|word| word.as_ref().replace(['\r', '\n'], " ")).collect();
        for word in words.split_off(words.len().min(1)) {
            // `skill=2,surface=tree` is two inputs, and `kit=good,poor` one.
            for (at, part) in word.split_inclusive(',').enumerate() {
                match words.last_mut() {
                    Some(last) if at > 0 && !(part.contains('=') && last.contains('=')) => *last += part,
                    _ => words.push(part.to_owned()),
                }
            }
        }
        let line = typed(&words.join(" "));
        let starts_input = |at: usize| match words[at].split_once('=') {
            Some((name, _)) => !name.is_empty() && !name.ends_with(['<', '>', '!']),
            None => words.get(at + 1).is_some_and(|next| next.starts_with('=')),
        };
        let offset = |at: usize| words[..at].iter().map(|word| word.len() + 1).sum::<usize>();
        let mut starts: Vec<usize> = (1..words.len()).filter(|&at| starts_input(at)).map(offset).collect();
        starts.push(line.text().len());
        let mut inputs = Vec::new();
        for pair in starts.windows(2) {
            let word = line.part(pair[0]..pair[1]);
            let equals = word.text().find('=').unwrap_or(0);
            let value =
                trimmed(&word.part(equals + 1..word.text().trim_end().trim_end_matches(',').len().max(equals + 1)));
            if value.text().is_empty() {
                return Err(Diagnostic::request(Code::CommandLine, "This input has no value.")
                    .at(&trimmed(&word), "nothing after `=`")
                    .help("Write it like `skill=15`."));
            }
            inputs.push((name_at(&trimmed(&word.part(0..equals))), value));
        }
        Ok(Self { subject: trimmed(&line.part(0..starts[0])), inputs })
    }

    /// The subject as dice that need no rule set.
    pub fn is_plain_dice(&self) -> bool {
        let stack = crate::compile::Stack::new(&[]);
        let is_plain = |dice: Expression| {
            dice.as_name().is_none() && Compiler::new(&stack).compile_expression(&dice, &[]).is_whole
        };
        parse_expression(&self.subject)
            .map_or_else(|_| self.looks_like_dice() && !self.subject.text().contains(' '), is_plain)
    }

    pub fn rule(&self, compiler: &Compiler) -> Result<RuleRef, Diagnostic> {
        let name = name_at(&self.subject);
        // Shells make `/` and `(` awkward, so `read-write` finds `Read/Write`.
        let letters = |key: &Key| key.as_str().chars().filter(|c| c.is_alphanumeric()).collect::<String>();
        let loosely = || {
            compiler
                .catalog
                .all(Space::Rule)
                .find(|(_, rule)| letters(&rule.name.key) == letters(&name.key))
                .map(|(id, _)| id.into())
        };
        compiler.rule(&name).or_else(loosely).ok_or_else(|| compiler.no_rule(&name))
    }

    /// The plan of the rule or dice. `of` is a further value to work out.
    pub fn compile(&self, compiler: &Compiler, of: Option<&Span>) -> Result<Compiled, Diagnostic> {
        let of = of.map(|of| {
            let is_one_name = of.text().chars().all(|c| crate::name::is_word_character(c) || c == '-')
                && of.text().starts_with(char::is_alphabetic);
            let as_name = || Expression { span: of.clone(), form: Form::Name(name_at(of)) };
            if is_one_name {
                Ok(as_name())
            } else {
                parse_expression(of).or_else(|mistake| {
                    if of.text().contains(['(', '=', '<', '>', '+']) { Err(mistake) } else { Ok(as_name()) }
                })
            }
        });
        let of = of.transpose().map_err(as_request)?;
        let probes: Vec<Probe> = of.iter().map(Probe::Value).collect();
        let compiled = match self.rule(compiler) {
            Ok(rule) => compiler.compile(&rule, &probes).ok(),
            Err(unknown) => Some(compiler.compile_expression(&self.dice(compiler, unknown)?, &probes)),
        };
        match (compiler.take_mistakes().into_iter().next(), compiled) {
            (None, Some(compiled)) => Ok(compiled),
            (mistake, _) => Err(as_request(
                mistake.unwrap_or_else(|| Diagnostic::error(Code::Limit, "These rules are too large to compile.")),
            )),
        }
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.subject.text().split(|c: char| !c.is_alphanumeric() && c != '%')
    }

    /// Whether the subject is meant as an expression, so that its mistakes are reported as one's.
    pub fn looks_like_dice(&self) -> bool {
        let is_dice = |word: &str| {
            let after_count = word.trim_start_matches(|c: char| c.is_ascii_digit());
            after_count.strip_prefix(['d', 'D']).is_some_and(|sides| {
                sides.starts_with(|c: char| c.is_ascii_digit() || c == '%') || matches!(sides, "" | "f" | "F")
            })
        };
        let text = self.subject.text();
        text.starts_with(|c: char| c.is_ascii_digit() || c == '(')
            || text.contains([':', '+'])
            || self.words().any(is_dice)
    }

    fn dice(&self, compiler: &Compiler, unknown_rule: Diagnostic) -> Result<Expression, Diagnostic> {
        let text = self.subject.text();
        let is_expression =
            self.looks_like_dice() || self.words().any(|word| compiler.kinds.die(&Key::new(word)).is_some());
        if is_expression {
            return parse_expression(&self.subject).map_err(as_request);
        }
        let words: Vec<&str> = text.split(' ').collect();
        let rule = (1..words.len())
            .rev()
            .filter(|_| !text.ends_with(')'))
            .find(|&end| compiler.rule(&typed_name(&words[..end].join(" "))).is_some());
        Err(as_request(match rule {
            Some(end) => Diagnostic::error(Code::CommandLine, "This does not say which input it is.")
                .at(&self.subject.part(words[..end].join(" ").len() + 1..text.len()), "needs a name")
                .help(format!(
                    "Write inputs like `skill=15`. `rulesmith show {}` lists them.",
                    Key::new(&words[..end].join(" "))
                )),
            None => match Space::ALL.into_iter().find_map(|space| compiler.catalog.find(space, &Key::new(text))) {
                Some(id) => unknown_rule.help(
                    format!(
                        "It is the name of a {}. `rulesmith show` shows it.",
                        compiler.catalog.get(id).keyword.word()
                    )
                    .replace("a attr", "an attr")
                    .replace("a choices", "some choices"),
                ),
                None => unknown_rule,
            },
        }))
    }

    pub fn setup<'a>(&self, plan: &Plan, players: Players<'a>) -> Result<Setup<'a>, Diagnostic> {
        let mut setup = Setup { players, ..Setup::default() };
        for (name, text) in &self.inputs {
            let id = setup.find(plan, name)?;
            let is_several = |_: &Diagnostic| readings(plan.value(id), text).is_ok();
            let several =
                "One roll takes one value. Ranges and lists are for `odds`, and a decimal is written with a point.";
            let reading = one_reading(plan.value(id), text)
                .map_err(|mistake| if is_several(&mistake) { mistake.help(several) } else { mistake })?;
            setup.give(plan, id, reading);
        }
        Ok(setup)
    }

    pub fn axes(&self, plan: &Plan) -> Result<Vec<Axis>, Diagnostic> {
        let (mut setup, mut axes, mut rows) = (Setup::default(), Vec::new(), 1_usize);
        for (name, text) in &self.inputs {
            let id = setup.find(plan, name)?;
            let readings = readings(plan.value(id), text)?;
            rows = rows.saturating_mul(readings.len());
            if rows > limits::ODDS_ROWS {
                return Err(too_many_rows(text));
            }
            setup.give(plan, id, readings[0]);
            axes.push(Axis { id, readings });
        }
        Ok(axes)
    }
}

pub fn find(compiler: &Compiler, space: Space, typed: &str) -> Result<Id, Diagnostic> {
    let name = typed_name(typed);
    compiler.catalog.find(space, &name.key).ok_or_else(|| as_request(compiler.catalog.not_found(space, &name)))
}

fn too_many_rows(span: &Span) -> Diagnostic {
    Diagnostic::request(Code::Limit, format!("This table would have more than {} rows.", limits::ODDS_ROWS))
        .at(span, "too many")
        .help("Narrow a range, or list a few values: `skill=0,10,20`.")
}

fn one_reading(value: &Value, text: &Span) -> Result<Reading, Diagnostic> {
    let literal = parse_literal(text)
        .unwrap_or_else(|_| Literal { span: text.clone(), value: LiteralValue::Name(name_at(text)) });
    read_value(value, &literal)
}

/// Every value that an input can take, if there are not too many to list.
pub fn all_readings(value: &Value) -> Option<Vec<Reading>> {
    let plain = |number| Reading { number, step: None };
    match (&value.ty, &value.accepts) {
        (Type::YesNo, _) => Some(vec![plain(Number::ZERO), plain(Number::ONE)]),
        (Type::Choice(choices), _) => Some((0..choices.options.len()).map(|at| plain(at.into())).collect()),
        (Type::Step(ladder), _) => Some(
            ladder
                .steps
                .iter()
                .enumerate()
                .map(|(at, step)| Reading { number: step.number, step: Some(at.into()) })
                .collect(),
        ),
        (Type::Number, accepts) => {
            let ranges =
                accepts.as_ref()?.ranges.iter().map(|range| Some(range.low?.as_whole()?..=range.high?.as_whole()?));
            let all: Vec<Reading> = ranges
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .flatten()
                .take(limits::ODDS_ROWS + 1)
                .map(|number| plain(Number::whole(number)))
                .collect();
            (all.len() <= limits::ODDS_ROWS).then_some(all)
        }
    }
}

/// `5`, `good,poor`, `0..30`, `easy..hard` or `all`.
fn readings(value: &Value, text: &Span) -> Result<Vec<Reading>, Diagnostic> {
    if let Ok(only) = one_reading(value, text) {
        return Ok(vec![only]);
    }
    let (mut all, mut start) = (Vec::new(), 0);
    for part in text.text().split(',') {
        let item = trimmed(&text.part(start..start + part.len()));
        start += part.len() + 1;
        let dash = || {
            item.text()
                .char_indices()
                .skip(1)
                .find(|&(at, c)| matches!(c, '-' | '–') && item.text()[..at].ends_with(|c: char| c.is_ascii_digit()))
                .map(|(at, c)| (at, c.len_utf8()))
        };
        match (one_reading(value, &item), item.text().find("..").map(|at| (at, 2)).or_else(dash)) {
            (Ok(only), _) => all.push(only),
            (_, Some((at, length))) => {
                all.extend(range(value, &item, [item.part(0..at), item.part(at + length..item.text().len())])?)
            }
            _ if item.text().eq_ignore_ascii_case("all") => all.extend(all_readings(value).ok_or_else(|| {
                let name = &value.name.key;
                Diagnostic::request(
                    Code::BadInput,
                    format!("`{name}` is {}, so there is no listing them all.", value.takes()),
                )
                .at(&item, "endless")
                .help(format!("Give a range, such as `{name}=0..10`."))
            })?),
            (Err(mistake), None) => return Err(mistake),
        }
        if all.len() > limits::ODDS_ROWS {
            return Err(too_many_rows(text));
        }
    }
    Ok(all)
}

fn range(value: &Value, whole: &Span, ends: [Span; 2]) -> Result<Vec<Reading>, Diagnostic> {
    let (first, last) = (one_reading(value, &trimmed(&ends[0]))?, one_reading(value, &trimmed(&ends[1]))?);
    let is_named = ends.iter().all(|end| end.text().trim_start().starts_with(|c: char| c.is_alphabetic() || c == '"'));
    let position = |reading: Reading| reading.step.filter(|_| is_named).unwrap_or(reading.number).as_whole();
    let Some((from, to)) = position(first).zip(position(last)) else {
        return Err(Diagnostic::request(Code::BadInput, "A range runs between whole numbers.")
            .at(whole, "a fraction")
            .help(format!("List the values instead: `{},{}`.", ends[0].text(), ends[1].text())));
    };
    if from.abs_diff(to) >= limits::ODDS_ROWS as u64 {
        return Err(too_many_rows(whole));
    }
    let at = |position: i64| match (&value.ty, Number::whole(position)) {
        (Type::Step(ladder), step) if is_named => Reading { number: ladder.number_of_step.get(step), step: Some(step) },
        (Type::Step(ladder), number) => Reading { number, step: Some(ladder.step_of_number.get(number)) },
        (_, number) => Reading { number, step: None },
    };
    let mut all: Vec<Reading> = (from.min(to)..=from.max(to))
        .map(at)
        .filter(|reading| value.accepts.as_ref().is_none_or(|accepts| accepts.allows(reading.number)))
        .collect();
    if from > to {
        all.reverse();
    }
    Ok(all)
}
