//! What a set declares, as plain data for `list` and `show`.

mod other;
mod rule;

pub use other::other;
pub use rule::rule;

use std::sync::Arc;

use serde::Serialize;

use super::request::{Request, typed_name};
use crate::base::diagnostic::{self, Code, Diagnostic};
use crate::base::name::{Key, Name, Text};
use crate::base::source::Span;
use crate::compile::{Compiler, Id, KeyedRow, Line, Rows, Set, Space};
use crate::plan::{Origin, Type};
use crate::project::people::People;
use crate::syntax::tree::{Expression, Kind};

/// The answer to `list`.
#[derive(Serialize)]
pub struct Contents {
    pub title: String,
    pub entries: Vec<Listed>,
}

/// The answer to `list --shipped`.
#[derive(Serialize)]
pub struct Shipped {
    sets: Vec<ShippedSet>,
}

#[derive(Serialize)]
struct ShippedSet {
    name: Text,
    title: Text,
    extends: Vec<Text>,
}

/// One declaration, in brief.
#[derive(Serialize)]
pub struct Listed {
    pub kind: &'static str,
    pub name: Key,
    pub title: Text,
    /// The first sentence of its prose.
    pub summary: String,
    #[serde(flatten)]
    pub origin: Origin,
}

/// The answer to `show`: one declaration in full.
#[derive(Serialize)]
pub struct Description {
    #[serde(flatten)]
    pub listed: Listed,
    pub prose: String,
    pub sources: Vec<Text>,
    pub uses: Vec<Name>,
    pub attribute: Option<Name>,
    pub specialities: Vec<String>,
    pub inputs: Vec<Input>,
    pub tables: Vec<Table>,
    /// Its other lines, as they stand after every house rule.
    pub lines: Vec<Written>,
    pub rulings: Vec<Written>,
    pub examples: Vec<Text>,
}

#[derive(Serialize)]
pub struct Input {
    pub name: Key,
    #[serde(rename = "type")]
    pub ty: Type,
    pub takes: String,
    pub default: Option<Text>,
    pub label: Option<Text>,
    #[serde(flatten)]
    pub span: Span,
}

#[derive(Serialize)]
pub struct Table {
    /// For a `choose` or a table, what it is chosen by and what it gives.
    pub columns: Option<[String; 2]>,
    pub heading: Written,
    pub rows: Vec<TableRow>,
}

#[derive(Serialize)]
pub struct TableRow {
    pub key: String,
    pub value: String,
    pub label: Option<Text>,
    #[serde(flatten)]
    pub origin: Origin,
}

/// A line of the rules, and where it was written.
#[derive(Serialize)]
pub struct Written {
    pub text: String,
    #[serde(flatten)]
    pub origin: Origin,
}

/// The prose among some lines. A gap between two lines starts a new paragraph.
pub fn prose_of<'a>(lines: impl Iterator<Item = Line<'a>>) -> String {
    let mut prose = String::new();
    let mut last: Option<Line> = None;
    for line in lines {
        let Kind::Prose(words) = &line.statement.kind else {
            continue;
        };

        if let Some(last) = last {
            let is_same_file = last.span().source().name() == words.source().name();
            let follows = is_same_file && last.span().line() + 1 == words.line();
            prose += if follows { "\n" } else { "\n\n" };
        }
        prose += words.text();
        last = Some(line);
    }
    prose
}

fn first_sentence(prose: &str) -> String {
    let paragraph = prose.split("\n\n").next().unwrap_or_default();
    let paragraph = paragraph.replace('\n', " ");
    let sentence = paragraph.split_inclusive(". ").next().unwrap_or_default();
    sentence.trim().to_owned()
}

pub fn listed(compiler: &Compiler, id: Id) -> Listed {
    let catalog = &compiler.catalog;
    let declaration = catalog.get(id);
    Listed {
        kind: declaration.keyword.word(),
        name: declaration.name.key.clone(),
        title: declaration.name.text.clone(),
        summary: first_sentence(&prose_of(declaration.line.inner())),
        origin: catalog.origin(declaration.line, declaration.replaced.iter().copied()),
    }
}

pub fn list(compiler: &Compiler) -> Contents {
    let catalog = &compiler.catalog;
    let titles = catalog.stack.sets.iter().map(|set| &set.title);
    let declared = Space::ALL.into_iter().flat_map(|space| catalog.all(space));
    Contents {
        title: diagnostic::list(titles, "with"),
        entries: declared.map(|(id, _)| listed(compiler, id)).collect(),
    }
}

pub fn shipped(sets: &[Arc<Set>]) -> Shipped {
    let sets = sets.iter().map(|set| ShippedSet {
        name: set.location.clone(),
        title: set.title.clone(),
        extends: set.bases.iter().map(|base| base.location.clone()).collect(),
    });
    Shipped {
        sets: sets.collect(),
    }
}

/// Whatever has this name. If two things share it, the name can start with a kind: `career Scout`.
pub fn named(compiler: &Compiler, name: &str) -> Result<Description, Diagnostic> {
    let name = typed_name(name);
    let request = match find(compiler, &name) {
        Some((Space::Rule, id)) => Request::about(&compiler.catalog.get(id).name.text),
        Some((_, id)) => return Ok(other(&People::new(compiler), id)),
        // It may still be a speciality, or a rule's name spelt loosely.
        None => Request::about(&name.text),
    };

    let Ok(found) = request.rule(compiler) else {
        return Err(nothing_called(compiler, &name));
    };
    let compiled = request.compile(compiler, None)?;
    Ok(rule(compiler, &found, &compiled.plan))
}

/// A declaration's own name is preferred to another's kind and name.
fn find(compiler: &Compiler, name: &Name) -> Option<(Space, Id)> {
    let mut by_kind_and_name = None;
    for space in Space::ALL {
        for (id, declaration) in compiler.catalog.all(space) {
            if declaration.name == name {
                return Some((space, id));
            }

            let with_kind = format!("{} {}", declaration.keyword.word(), declaration.name.text);
            if by_kind_and_name.is_none() && Key::new(&with_kind) == name.key {
                by_kind_and_name = Some((space, id));
            }
        }
    }
    by_kind_and_name
}

fn nothing_called(compiler: &Compiler, name: &Name) -> Diagnostic {
    let names = Space::ALL
        .into_iter()
        .flat_map(|space| compiler.catalog.all(space))
        .map(|(_, declaration)| &*declaration.name.text);
    let message = format!("There is nothing called `{name}`.");
    Diagnostic::request(Code::UnknownName, message)
        .at(&name.span, "unknown")
        .suggest(&name.text, "names", names)
}

/// `ty` is the type of the rows' values, if it is known.
fn table_rows<'a>(compiler: &Compiler<'a>, rows: &Rows<'a>, ty: Option<&Type>) -> Vec<TableRow> {
    rows.iter()
        .map(|row| table_row(compiler, row, ty))
        .collect()
}

fn table_row<'a>(compiler: &Compiler<'a>, row: &KeyedRow<'a>, ty: Option<&Type>) -> TableRow {
    let key = match row.key.name() {
        Some(name) => name.to_string(),
        None => row.key.span.text().to_owned(),
    };
    let value = match &row.row.value {
        Some(value) => row_value(value, ty),
        None => String::new(),
    };

    TableRow {
        key,
        value,
        label: row.row.label.clone(),
        origin: compiler
            .catalog
            .origin(row.line, row.replaced.iter().copied()),
    }
}

/// A step of a ladder is shown with its number: `Hard (15)`.
fn row_value(value: &Expression, ty: Option<&Type>) -> String {
    let Some(name) = value.as_name() else {
        return value.span.one_line();
    };
    if let Some(Type::Step(ladder)) = ty
        && let Some(at) = ladder.position(&name.key)
    {
        return format!("{name} ({})", ladder.steps[at].number);
    }
    name.to_string()
}

/// What every kind of declaration has: its prose, sources, rulings and examples.
fn outline<'a>(compiler: &Compiler<'a>, id: Id, notes: &[Line<'a>]) -> Description {
    let declaration = compiler.catalog.get(id);

    // Rulings count wherever they were made. Prose and sources are the declaration's own.
    let is_own = |line: &Line| line.layer.owner == id && line.layer.talent.is_none();
    let mut sources = Vec::new();
    let mut rulings = Vec::new();
    for &line in notes {
        match &line.statement.kind {
            Kind::Source(text) if is_own(&line) => sources.push(text.clone()),
            Kind::Ruling(text) => rulings.push(Written {
                text: text.to_string(),
                origin: compiler.catalog.origin(line, []),
            }),
            _ => {}
        }
    }

    let mut examples = Vec::new();
    for line in declaration.lines() {
        if let Kind::Example { title, .. } = &line.statement.kind {
            examples.push(title.text.clone());
        }
    }

    Description {
        listed: listed(compiler, id),
        prose: prose_of(notes.iter().copied().filter(is_own)),
        sources,
        uses: declaration.uses().to_vec(),
        attribute: None,
        specialities: Vec::new(),
        inputs: Vec::new(),
        tables: Vec::new(),
        lines: Vec::new(),
        rulings,
        examples,
    }
}
