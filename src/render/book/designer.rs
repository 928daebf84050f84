//! What the designer's edition says about one declaration: its lines as they are written, a chart,
//! and the working of each example.

use super::part::{Marked, MarkedRow, Part, Table, fields};
use super::phrase::{joined, readable, spaced};
use super::press::{Press, Subject};
use super::{odds, prose};
use crate::analysis::examples::Played;
use crate::base::printable::printable;
use crate::base::source::Span;
use crate::compile::{Compiler, Space};
use crate::plan::{Origin, Role};
use crate::query::describe::{self, Input, Written};
use crate::syntax::Keyword;

pub fn parts(press: &Press, subject: &Subject) -> Vec<Part> {
    let declaration = subject.declaration;
    let mut own_lines = Vec::new();
    for line in declaration.lines().chain([declaration.line]) {
        own_lines.extend(line.inner().map(|inner| inner.span().clone()));
        own_lines.push(line.span().clone());
    }
    let listing = Listing {
        compiler: press.people.compiler,
        subject,
        own_lines,
    };

    let description = &subject.description;
    let mut parts = vec![
        listing.fields(),
        prose::of_lines(press, subject.own_lines()),
    ];
    for table in &description.tables {
        if listing.is_own(&table.heading.origin) {
            parts.push(listing.table(table));
        }
    }
    parts.push(listing.inputs());

    let lines = listing.marked(&description.lines);
    parts.push(match declaration.keyword {
        Keyword::Career => Part::List("Skills", lines),
        Keyword::Die => Part::List("Faces", lines),
        Keyword::Deck => Part::List("Cards", lines),
        _ => Part::Lines(lines),
    });
    parts.push(Part::List("Rulings", listing.marked(&description.rulings)));

    if let Some(plan) = &subject.plan {
        parts.extend(odds::for_designer(press, subject, plan));
    }
    for (title, played) in press.examples(subject.id) {
        if let Played::Roll(roll) = played {
            let (working, ending) = roll.working();
            let title = title.clone();
            parts.push(Part::Working {
                title,
                working,
                ending,
            });
        }
    }
    parts
}

struct Listing<'l, 'c, 'a> {
    compiler: &'l Compiler<'a>,
    subject: &'l Subject<'c, 'a>,
    /// The lines written in it, or in a change to it.
    own_lines: Vec<Span>,
}

impl Listing<'_, '_, '_> {
    /// What a rule inherits is told once, under the rule that it comes from.
    fn is_own(&self, origin: &Origin) -> bool {
        if self.subject.plan.is_none() || self.own_lines.contains(&origin.span) {
            return true;
        }
        let changes = &self.compiler.catalog.every_skill;
        let mut lines = changes.iter().flat_map(|(change, _)| change.inner());
        lines.any(|line| *line.span() == origin.span)
    }

    fn is_own_input(&self, input: &Input) -> bool {
        self.own_lines.iter().any(|line| {
            line.text().starts_with("input")
                && line.range().contains(&input.span.range().start)
                && line.source().name() == input.span.source().name()
        })
    }

    fn marked(&self, lines: &[Written]) -> Vec<Marked> {
        lines
            .iter()
            .filter(|line| self.is_own(&line.origin))
            .map(|line| Marked {
                text: printable(&line.text).into_owned(),
                mark: self.subject.mark(&line.origin),
            })
            .collect()
    }

    fn fields(&self) -> Part {
        let compiler = self.compiler;
        let mut requirements = String::new();
        let mut talents = Vec::new();
        if let Some(plan) = &self.subject.plan {
            let merged = compiler.merge(&self.subject.id.into());
            requirements = joined(
                merged
                    .clauses
                    .iter()
                    .filter_map(|clause| clause.required)
                    .map(spaced),
                "and",
            );
            for input in plan.inputs().filter(|input| input.role == Role::Trait) {
                if compiler
                    .catalog
                    .find(Space::Talent, &input.name.key)
                    .is_some()
                {
                    talents.push(&input.name);
                }
            }
        }

        let description = &self.subject.description;
        fields([
            (
                "Attribute",
                joined(description.attribute.iter().map(spaced), "and"),
            ),
            ("Requirements", requirements),
            (
                "Built on",
                joined(description.uses.iter().map(spaced), "and"),
            ),
            (
                "Specialities",
                joined(description.specialities.iter().map(spaced), "or"),
            ),
            ("Talents", joined(talents.into_iter().map(spaced), "and")),
            (
                "Source",
                joined(
                    description.sources.iter().map(|text| printable(text)),
                    "and",
                ),
            ),
        ])
    }

    fn table(&self, table: &describe::Table) -> Part {
        let [key, value] = match (self.subject.declaration.keyword, &table.columns) {
            (_, Some([key, value])) => [readable(key), readable(value)],
            (Keyword::Ladder, _) => ["Step", "Number"].map(str::to_owned),
            (Keyword::Choices, _) => ["Choice", ""].map(str::to_owned),
            _ => ["Score", "Value"].map(str::to_owned),
        };

        let mut rows = Vec::new();
        for row in &table.rows {
            let cells = vec![
                readable(row.key.replace("..", "–")),
                printable(&row.value).into_owned(),
                printable(row.label.as_deref().unwrap_or_default()).into_owned(),
            ];
            rows.push(MarkedRow {
                cells,
                mark: self.subject.mark(&row.origin),
            });
        }
        Part::Table(Table {
            columns: vec![key, value, "Note".to_owned()],
            rows,
        })
    }

    fn inputs(&self) -> Part {
        let mut rows = Vec::new();
        for input in &self.subject.description.inputs {
            if self.is_own_input(input) {
                let cells = vec![
                    readable(input.name.as_str()),
                    spaced(&input.takes),
                    printable(input.default.as_deref().unwrap_or_default()).into_owned(),
                    printable(input.label.as_deref().unwrap_or_default()).into_owned(),
                ];
                rows.push(MarkedRow { cells, mark: None });
            }
        }

        let columns = ["Given", "Can be", "Unless said", "Note"];
        Part::Table(Table {
            columns: columns.map(str::to_owned).to_vec(),
            rows,
        })
    }
}
