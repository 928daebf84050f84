//! What the players' edition says about one skill, ladder or other declaration. It has no code.

use super::part::{Marked, MarkedRow, Part, Step, Table, fields};
use super::phrase::{figure, joined, readable, spaced, strong, uncapitalised};
use super::press::{Press, Subject};
use super::tell::{Teller, faces, story};
use super::{character, odds, prose};
use crate::base::name::Name;
use crate::base::printable::printable;
use crate::compile::{Compiler, Id, Line, Space};
use crate::plan::{Plan, Role, Type};
use crate::syntax::Keyword;
use crate::syntax::tree::{Kind, Targets};

/// A book teaches with an example or two. The rest of a rule's are there to test it.
const MOST_EXAMPLES: usize = 2;

pub fn parts(press: &Press, subject: &Subject) -> Vec<Part> {
    let compiler = press.people.compiler;
    let mut parts = Vec::new();
    if let Some(plan) = &subject.plan {
        parts.push(rule_fields(compiler, subject, plan));
    }
    parts.push(prose::of_lines(press, subject.own_lines()));

    match (&subject.plan, subject.declaration.keyword) {
        (Some(plan), _) => parts.extend(rule(press, subject, plan)),
        (None, Keyword::Ladder | Keyword::Choices) => parts.push(options(compiler, subject)),
        (None, Keyword::Die | Keyword::Deck) => parts.push(die_or_deck(subject)),
        (None, Keyword::Talent) => parts.push(Part::Additions(talent(compiler, subject))),
        (None, Keyword::Character) => parts.extend(character::sheet(press, subject)),
        (None, Keyword::Career) => {
            let skills = press.people.career(subject.id);
            let skills = skills
                .iter()
                .map(|choice| joined(choice.iter().map(spaced), "or"));
            parts.push(fields([("Skills", skills.collect::<Vec<_>>().join(", "))]));
        }
        (None, _) => {}
    }
    parts.push(rulings(subject));

    let examples = press.examples(subject.id);
    for (title, played) in examples.iter().take(MOST_EXAMPLES) {
        parts.push(Part::Story {
            title: printable(title).into_owned(),
            text: story(compiler, played),
        });
    }

    let sources = subject
        .description
        .sources
        .iter()
        .map(|text| printable(text));
    parts.push(fields([("Source", joined(sources, "and"))]));
    parts
}

fn rule_fields(compiler: &Compiler, subject: &Subject, plan: &Plan) -> Part {
    let merged = compiler.merge(&subject.id.into());
    let required = merged.clauses.iter().filter_map(|clause| clause.required);

    // A talent for every skill is told once, in its own entry.
    let mut talents = Vec::new();
    for input in plan.inputs().filter(|input| input.role == Role::Trait) {
        let mut changes = subject.declaration.changes.iter();
        if changes.any(|change| change.line.layer.talent == Some(&input.name)) {
            talents.push(spaced(&input.name));
        }
    }

    let description = &subject.description;
    let specialities = description.specialities.iter().map(spaced);
    fields([
        (
            "Attribute",
            joined(description.attribute.iter().map(spaced), "and"),
        ),
        ("Requirements", joined(required.map(spaced), "and")),
        (
            "Rolled as",
            joined(description.uses.iter().map(spaced), "and"),
        ),
        ("Specialities", joined(specialities, "or")),
        ("Talents", joined(talents, "and")),
    ])
}

/// A rule that stands alone is a whole procedure. One that uses another only adds to that.
fn rule(press: &Press, subject: &Subject, plan: &Plan) -> Vec<Part> {
    let compiler = press.people.compiler;
    let merged = compiler.merge(&subject.id.into());
    let teller = Teller::new(compiler, &merged, plan, subject.layer());
    let keyword = subject.declaration.keyword;
    let stands_alone = subject.declaration.uses().is_empty();

    let mut inputs = teller.inputs(subject.id, stands_alone);
    let mut steps = teller.steps(subject.id);
    steps.retain(|step| *step != Step::default());
    let mut parts = Vec::new();
    if stands_alone && keyword != Keyword::Table {
        if !inputs.is_empty() {
            let first = Step {
                inner: inputs,
                ..Step::saying("Start from these:".to_owned())
            };
            steps.insert(0, first);
        }
        parts.push(Part::Procedure(steps));
    } else {
        inputs.append(&mut steps);
        parts.push(Part::Additions(inputs));
    }

    if keyword == Keyword::Mechanic || (keyword == Keyword::Skill && stands_alone) {
        parts.extend(odds::for_players(press, subject, plan));
    }
    parts
}

/// The steps of a ladder, or a list of choices.
fn options(compiler: &Compiler, subject: &Subject) -> Part {
    let name = subject.declaration.name;
    let worths: Vec<String> = match compiler.kinds.named(&name.key) {
        Some(Type::Step(ladder)) => ladder.steps.iter().map(|step| step.worth()).collect(),
        _ => Vec::new(),
    };

    let mut rows = Vec::new();
    let written = subject
        .description
        .tables
        .iter()
        .flat_map(|table| &table.rows);
    for (at, row) in written.enumerate() {
        let worth = worths.get(at).map(|worth| worth.replace("..", " to "));
        let label = printable(row.label.as_deref().unwrap_or_default());
        rows.push(MarkedRow {
            cells: vec![
                readable(&row.key),
                figure(worth.unwrap_or_default()),
                label.into(),
            ],
            mark: subject.mark(&row.origin),
        });
    }

    let is_bare = |row: &MarkedRow| row.mark.is_none() && row.cells[1..].concat().is_empty();
    if rows.iter().all(is_bare) {
        let choices = joined(rows.iter().map(|row| &row.cells[0]), "or");
        return Part::Paragraph(choices + ".");
    }
    Part::Table(Table {
        columns: vec![readable(name), "Number".to_owned(), String::new()],
        rows,
    })
}

fn die_or_deck(subject: &Subject) -> Part {
    let label = match subject.declaration.keyword {
        Keyword::Deck => "Cards",
        _ => "Faces",
    };
    let faces = faces(subject.declaration.lines(), |times| times.span.one_line());
    fields([(label, faces.join("; "))])
}

/// Each `change` of a talent, under the names of the rules that it changes.
fn talent<'a>(compiler: &Compiler<'a>, subject: &Subject<'_, 'a>) -> Vec<Step> {
    let mut steps = Vec::new();
    for change in subject.declaration.lines() {
        let Kind::Change(targets) = &change.statement.kind else {
            continue;
        };
        let mut inner = told_change(compiler, subject, change, targets).unwrap_or_default();

        let rules = match targets {
            Targets::Named(names) => joined(names.iter().map(strong), "and"),
            Targets::EverySkill { except } if except.is_empty() => strong("every skill"),
            Targets::EverySkill { except } => {
                format!(
                    "{} but {}",
                    strong("every skill"),
                    joined(except.iter().map(spaced), "and")
                )
            }
        };
        match &mut inner[..] {
            [] => {}
            [only] => {
                only.text = format!("For {rules}: {}", uncapitalised(&only.text));
                steps.append(&mut inner);
            }
            _ => steps.push(Step {
                inner,
                ..Step::saying(format!("For {rules}:"))
            }),
        }
    }
    steps
}

/// The lines are the same for each rule, so the first tells what kinds their values are.
fn told_change<'a>(
    compiler: &Compiler<'a>,
    talent: &Subject<'_, 'a>,
    change: Line<'a>,
    targets: &Targets,
) -> Option<Vec<Step>> {
    let rule = match targets {
        Targets::Named(names) => names.iter().find_map(|name| compiler.rule(name))?,
        Targets::EverySkill { except } => first_skill(compiler, except)?.into(),
    };
    let plan = compiler.compile(&rule, &[]).ok()?.plan;
    let merged = compiler.merge(&rule);
    let teller = Teller::new(
        compiler,
        &merged,
        &plan,
        Some(&talent.declaration.name.text),
    );
    Some(teller.change(change))
}

fn first_skill(compiler: &Compiler, except: &[Name]) -> Option<Id> {
    let mut rules = compiler.catalog.all(Space::Rule);
    let skill =
        rules.find(|(_, rule)| rule.keyword == Keyword::Skill && !except.contains(rule.name));
    skill.map(|(id, _)| id)
}

/// Those of the rules that it uses are told there.
fn rulings(subject: &Subject) -> Part {
    let own_lines = subject.own_lines();
    let mut rulings = Vec::new();
    for ruling in &subject.description.rulings {
        if own_lines
            .iter()
            .any(|line| *line.span() == ruling.origin.span)
        {
            rulings.push(Marked {
                text: printable(&ruling.text).into_owned(),
                mark: subject.mark(&ruling.origin),
            });
        }
    }
    Part::List("Rulings", rulings)
}
