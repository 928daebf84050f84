//! Characters and careers, and what the set's `advancement` rule says a rank costs.

use std::cell::OnceCell;

use serde::Serialize;

use crate::compile::{
    Checked, Compiled, Compiler, Declaration, Id, Line, Rows, Space, is_row_edit, only_notes, row_name,
};
use crate::diagnostic::{Code, Diagnostic};
use crate::name::{Key, Name};
use crate::number::Number;
use crate::plan::{Sheet, Type};
use crate::resolve::{Ending, Frame, Reading, Setup};
use crate::syntax::Keyword;
use crate::syntax::tree::{Expression, Kind, Removal};

/// Each entry is a skill, or a choice between several.
type Career = Vec<Vec<Name>>;

pub struct Character {
    pub sheet: Sheet,
    pub careers: Vec<Id>,
}

pub struct People<'c, 'a> {
    pub compiler: &'c Compiler<'a>,
    advancement: OnceCell<Option<Compiled>>,
}

/// What is left to buy for a career.
#[derive(Serialize)]
pub struct Advance {
    pub career: Name,
    pub cost: Number,
    /// Each purchase is of one of its skills.
    pub buy: Vec<Vec<Name>>,
    pub costs: Vec<Number>,
    pub already_has: Vec<Name>,
    /// Further ranks that the new career allows, and does not demand.
    pub optional: Vec<Offer>,
    pub refused: Vec<Refusal>,
}

#[derive(Serialize)]
pub struct Offer {
    pub skill: Name,
    pub rank: Number,
    pub cost: Number,
}

#[derive(Serialize)]
pub struct Refusal {
    pub skill: Name,
    pub reason: String,
}

impl<'c, 'a> People<'c, 'a> {
    pub fn new(compiler: &'c Compiler<'a>) -> Self {
        Self { compiler, advancement: OnceCell::new() }
    }

    /// A skill under its declared spelling. One that a later house rule removed is passed over.
    fn skill(&self, name: &Name, line: Line) -> Option<Name> {
        let catalog = &self.compiler.catalog;
        let base = name.split_speciality().map_or_else(|| name.key.clone(), |(skill, _)| skill.key);
        let removal = catalog.find_even_removed(Space::Rule, &base).and_then(|id| catalog.get(id).removed_by);
        if removal.is_some_and(|removal| {
            removal.layer.set != line.layer.set && !catalog.stack.extends(line.layer.set, removal.layer.set)
        }) {
            return None;
        }
        self.compiler.need_rule(name).ok().map(|rule| Name { span: name.span.clone(), ..self.compiler.name_of(&rule) })
    }

    pub fn career(&self, id: Id) -> Career {
        let catalog = &self.compiler.catalog;
        let declaration = catalog.get(id);
        let mut career = Career::new();
        for line in declaration.lines() {
            match &line.statement.kind {
                Kind::Skills(entries) => {
                    if line.statement.replace.is_some() {
                        career.clear();
                    }
                    career.extend(
                        entries.iter().map(|entry| entry.iter().filter_map(|name| self.skill(name, line)).collect()),
                    );
                }
                Kind::Remove(Removal::Of(Keyword::Skill, names)) => {
                    names.iter().for_each(|name| self.drop_skill(&mut career, name, declaration))
                }
                Kind::Remove(Removal::Keys(keys)) => keys
                    .iter()
                    .filter_map(|key| key.name())
                    .for_each(|name| self.drop_skill(&mut career, name, declaration)),
                _ => only_notes(catalog, line, declaration),
            }
        }
        career.retain(|entry| !entry.is_empty());
        career
    }

    fn drop_skill(&self, career: &mut Career, name: &Name, declaration: &Declaration) {
        if !career.iter().flatten().any(|skill| skill == name) {
            let mistake =
                Diagnostic::error(Code::NothingToChange, format!("{} offers no `{name}` to remove.", declaration.name))
                    .at(&name.span, "unknown");
            self.compiler.catalog.mistakes.unknown(name, || {
                mistake.suggest(&name.text, "skills", career.iter().flatten().map(|skill| &*skill.text))
            });
        }
        career.iter_mut().for_each(|entry| entry.retain(|skill| skill != name));
    }

    pub fn character(&self, id: Id) -> Character {
        let catalog = &self.compiler.catalog;
        let declaration = catalog.get(id);
        let mut character = Character {
            sheet: Sheet { name: declaration.name.clone(), scores: Vec::new(), has: Vec::new() },
            careers: Vec::new(),
        };
        for line in declaration.lines().filter(|&line| !is_row_edit(line)) {
            let replaces = line.statement.replace.is_some();
            match &line.statement.kind {
                Kind::Has(names) => {
                    character.sheet.has.retain(|_| !replaces);
                    character.sheet.has.extend(names.iter().map(|name| self.possession(name)));
                }
                Kind::Careers(names) => {
                    character.careers.retain(|_| !replaces);
                    character.careers.extend(names.iter().filter_map(|name| catalog.need(Space::Career, name).ok()));
                }
                _ => only_notes(catalog, line, declaration),
            }
        }
        let rows = Rows::new(catalog, declaration.lines());
        rows.report_conflicts(catalog);
        for row in rows.iter() {
            let key = row_name(catalog, row).and_then(|name| self.score_name(name, row.line));
            character.sheet.scores.extend(key.zip(row.value(catalog).and_then(|value| self.score(value).ok())));
        }
        for skill in self.free_skills(character.careers.first().copied()) {
            if character.sheet.score(&skill.key).is_none() {
                character.sheet.scores.push((skill.key, Number::ONE));
            }
        }
        character
    }

    /// A character may have anything, but a name one slip away from a talent is that slip.
    fn possession(&self, name: &Name) -> Key {
        let catalog = &self.compiler.catalog;
        catalog.link_declared(name, Space::Talent);
        let talents = catalog.all(Space::Talent).map(|(_, talent)| &*talent.name.text);
        let is_slip =
            |near: &str| strsim::osa_distance(Key::new(near).as_str(), name.key.as_str()) <= 1 + name.text.len() / 8;
        if catalog.find_even_removed(Space::Talent, &name.key).is_none()
            && crate::name::closest(&name.text, talents).is_some_and(is_slip)
        {
            let _ = catalog.need(Space::Talent, name);
        }
        name.key.clone()
    }

    fn score_name(&self, name: &Name, line: Line) -> Option<Key> {
        let catalog = &self.compiler.catalog;
        if catalog.find_even_removed(Space::Attribute, &name.key).is_some() {
            catalog.link_declared(name, Space::Attribute);
            return Some(name.key.clone());
        }
        if catalog.find_even_removed(Space::Rule, &name.key).is_some() || name.split_speciality().is_some() {
            return self.skill(name, line).map(|skill| skill.key);
        }
        catalog.mistakes.unknown(name, || {
            let mistake = Diagnostic::error(Code::UnknownName, format!("There is no attribute or skill called `{name}`.")).at(&name.span, "unknown");
            let names = [Space::Attribute, Space::Rule].into_iter().flat_map(|space| catalog.all(space)).map(|(_, found)| &*found.name.text);
            match crate::name::closest(&name.text, names) {
                Some(near) => mistake.suggest(&name.text, "names", [near]),
                None => mistake.help(format!("For a score, declare it at the top level: `attributes {0}`. For a talent or a thing, write `has {0}`.", name.written())),
            }
        });
        None
    }

    /// A number, or the step of a ladder.
    fn score(&self, value: &Expression) -> Checked<Number> {
        let (kinds, mistakes) = (&self.compiler.kinds, &self.compiler.catalog.mistakes);
        let (ladder, step) = match &value.bare().form {
            crate::syntax::tree::Form::Field(ladder, step) => (ladder.as_name(), Some(step)),
            _ => (None, value.as_name()),
        };
        let offering = step.into_iter().flat_map(|step| kinds.offering(&step.key).map(move |ty| (ty, step)));
        let mut numbers =
            offering.filter(|(ty, _)| ladder.is_none() || ty.name() == ladder).filter_map(|(ty, step)| match ty {
                Type::Step(ladder) => ladder.position(&step.key).map(|at| ladder.steps[at].number),
                _ => None,
            });
        value.as_number().or_else(|| numbers.next().filter(|first| numbers.all(|other| other == *first))).ok_or_else(
            || {
                let mistake =
                    Diagnostic::error(Code::WrongKind, "A character's score is a number, or a step of one ladder.")
                        .at(&value.span, "neither");
                let steps =
                    kinds.all().iter().filter(|ty| ty.is_numeric()).flat_map(Type::names).map(|step| &*step.text);
                let mistake = mistake.help("Write it like `Agility: 3`, or name the ladder: `Rank.Good`.");
                match step
                    .and_then(|step| crate::name::closest(&step.text, steps).filter(|near| Key::new(near) != step.key))
                {
                    Some(near) => mistakes.report(mistake.suggest(near, "steps", [near])),
                    None => mistakes.report(mistake),
                }
            },
        )
    }

    fn advancement(&self) -> Option<&Compiled> {
        let compile = || {
            let (id, declaration) =
                self.compiler.catalog.all(Space::Rule).find(|(_, rule)| rule.keyword == Keyword::Advancement)?;
            let compiled = self.compiler.compile(&id.into(), &[]).ok().filter(|compiled| compiled.is_whole)?;
            if compiled.plan.find("cost").is_none() {
                let mistake =
                    Diagnostic::error(Code::UnknownName, "An `advancement` rule needs a value called `cost`.")
                        .at(declaration.line.span(), "has no `cost`");
                self.compiler.catalog.mistakes.report(mistake.help("Add a line such as `let cost = 100`."));
                return None;
            }
            Some(compiled)
        };
        self.advancement.get_or_init(compile).as_ref()
    }

    /// What one rank costs, or why it cannot be bought.
    fn price(&self, rank: Number, offers: usize, is_starting: bool) -> Result<Result<Number, String>, Diagnostic> {
        let no_rule = || {
            Diagnostic::error(Code::UnknownName, "These rules do not say what a rank costs.")
                .help("Add a rule such as `advancement { let cost = 100 }`.")
        };
        let plan = &self.advancement().ok_or_else(no_rule)?.plan;
        let mut setup = Setup::default();
        for (name, number) in [("rank", rank), ("offers", offers.into()), ("starting", is_starting.into())] {
            setup.given.extend(
                plan.find(name)
                    .filter(|&id| plan.value(id).role.is_input())
                    .map(|id| (id, Reading { number, step: None })),
            );
        }
        let mut frame = Frame::new(plan);
        let known = "An `advancement` rule is given `rank`, `offers` and `starting`. Any other input needs a default.";
        let ending = setup.open(plan, &mut frame).map_err(|mistake| {
            if mistake.span().is_some() {
                mistake
            } else {
                mistake.at(&plan.name.span, "here").help(known).blaming(crate::diagnostic::Blame::Rules)
            }
        });
        match (ending?, plan.find("cost")) {
            (Ending::Refused { reason, .. }, _) => Ok(Err(reason)),
            (_, cost) => cost
                .map_or(Ok(Number::ZERO), |cost| frame.cells[plan.value(cost).place.slot.index()])
                .map(Ok)
                .map_err(|fault| fault.report(plan)),
        }
    }

    /// The skills that come with a starting career because they cost nothing and are no choice.
    fn free_skills(&self, career: Option<Id>) -> Vec<Name> {
        let career = career.filter(|_| matches!(self.price(Number::ONE, 1, true), Ok(Ok(Number::ZERO))));
        career.into_iter().flat_map(|id| self.career(id)).filter(|entry| entry.len() == 1).flatten().collect()
    }

    /// Reports every mistake in every career and character, such as a rank that could not be bought.
    pub fn check(&self) {
        let catalog = &self.compiler.catalog;
        let has_prices = self.advancement().is_some();
        catalog.all(Space::Career).for_each(|(id, _)| drop(self.career(id)));
        for (id, declaration) in catalog.all(Space::Character) {
            let met = catalog.mistakes.met();
            let character = self.character(id);
            if !has_prices || character.careers.is_empty() || catalog.mistakes.met() != met {
                continue;
            }
            let careers: Vec<Career> = character.careers.iter().map(|&id| self.career(id)).collect();
            for row in Rows::new(catalog, declaration.lines()).iter() {
                let skill = row
                    .key
                    .name()
                    .filter(|name| catalog.find_even_removed(Space::Attribute, &name.key).is_none())
                    .and_then(|name| self.skill(name, row.line));
                let Some((rank, skill)) = skill.and_then(|skill| {
                    Some((character.sheet.score(&skill.key).filter(|rank| *rank > Number::ZERO)?, skill))
                }) else {
                    continue;
                };
                match self.price(rank, offers(&careers, &skill), offers(&careers[..1], &skill) > 0) {
                    Ok(Ok(_)) => {}
                    Ok(Err(reason)) => {
                        let mistake = Diagnostic::error(
                            Code::RankNotAllowed,
                            format!("{} cannot have rank {rank} in {skill}.", declaration.name),
                        );
                        catalog.mistakes.report(mistake.at(row.line.span(), "not allowed").help(reason));
                    }
                    Err(mistake) => drop(catalog.mistakes.report(mistake)),
                }
            }
        }
    }

    /// Someone who has finished `career` and no other.
    pub fn graduate(&self, career: Id) -> Character {
        let certain = self.career(career).into_iter().filter(|entry| entry.len() == 1).flatten();
        let name = self.compiler.catalog.get(career).name.clone();
        Character {
            sheet: Sheet { name, scores: certain.map(|skill| (skill.key, Number::ONE)).collect(), has: Vec::new() },
            careers: vec![career],
        }
    }

    /// `is_graduate` says that each choice of the character's first career was made, one way or another.
    pub fn advance(&self, character: &Character, is_graduate: bool, to: Id) -> Result<Advance, Diagnostic> {
        let mut ids = character.careers.clone();
        ids.extend(Some(to).filter(|to| !character.careers.contains(to)));
        let careers: Vec<Career> = ids.iter().map(|&id| self.career(id)).collect();
        let rank = |skill: &Name| character.sheet.score(&skill.key).unwrap_or(Number::ZERO);
        let price = |skill: &Name, rank| {
            self.price(rank, offers(&careers, skill), offers(&careers[..1], skill) > 0 && ids[0] == to)
        };
        let name = self.compiler.catalog.get(to).name.clone();
        let mut advance = Advance {
            career: name,
            cost: Number::ZERO,
            buy: Vec::new(),
            costs: Vec::new(),
            already_has: Vec::new(),
            optional: Vec::new(),
            refused: Vec::new(),
        };
        for entry in self.career(to) {
            for skill in entry.iter().filter(|skill| rank(skill) > Number::ZERO) {
                let next = rank(skill).plus(Number::ONE).unwrap_or(rank(skill));
                advance.optional.extend(price(skill, next)?.ok().map(|cost| Offer {
                    skill: skill.clone(),
                    rank: next,
                    cost,
                }));
                advance.already_has.push(skill.clone());
            }
            let was_chosen = is_graduate && careers[0].iter().any(|old| old.iter().all(|skill| entry.contains(skill)));
            if was_chosen || entry.iter().any(|skill| rank(skill) > Number::ZERO) {
                continue;
            }
            let mut priced = Vec::new();
            for skill in entry {
                match price(&skill, Number::ONE)? {
                    Ok(cost) => priced.push((skill, cost)),
                    Err(reason) => advance.refused.push(Refusal { skill, reason }),
                }
            }
            if let Some(cost) = priced.iter().map(|&(_, cost)| cost).min() {
                advance.cost = advance
                    .cost
                    .plus(cost)
                    .ok_or_else(|| Diagnostic::error(Code::Arithmetic, "The whole cost is too large to hold."))?;
                advance.costs.push(cost);
                advance.buy.push(priced.into_iter().map(|(skill, _)| skill).collect());
            }
        }
        Ok(advance)
    }
}

/// How many of these careers offer a skill.
fn offers(careers: &[Career], skill: &Name) -> usize {
    careers.iter().filter(|career| career.iter().flatten().any(|offered| offered == skill)).count()
}
