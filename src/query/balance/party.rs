//! One chance for each character in each skill.

use serde::Serialize;

use super::Measure;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::name::Name;
use crate::compile::{Compiler, Space};
use crate::plan::Sheet;
use crate::play::Players;
use crate::query::chances::Row;
use crate::query::request::Request;
use crate::query::shown::Shown;
use crate::syntax::Keyword;

#[derive(Serialize)]
pub struct Party {
    pub of: String,
    pub characters: Vec<Name>,
    pub rows: Vec<SkillRow>,
}

#[derive(Serialize)]
pub struct SkillRow {
    pub skill: Shown,
    /// One for each character. `None` where there is no answer.
    pub chances: Vec<Option<f64>>,
    /// Why some have none, or are refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// Each skill takes those of the request's inputs that it has.
pub fn party(
    compiler: &Compiler,
    inputs: &Request,
    of: Option<&str>,
    sheets: &[Sheet],
    rival: Option<&Sheet>,
) -> Result<Party, Diagnostic> {
    let mut title: Option<String> = None;
    let mut first_mistake = None;
    let mut unused: Vec<&Name> = inputs.inputs.iter().map(|(name, _)| name).collect();

    let mut rows = Vec::new();
    for (_, skill) in compiler.catalog.all(Space::Rule) {
        if skill.keyword != Keyword::Skill {
            continue;
        }
        let mut request = Request::about(&skill.name.text);
        // With none named, every skill follows the outcome that the first one does.
        let measure = Measure::new(compiler, &request, of.or(title.as_deref()));
        if let Ok(measure) = &measure {
            title.get_or_insert_with(|| measure.title.clone());
            let has = |name: &Name| measure.plan().find(name.key.as_str()).is_some();
            request.inputs = inputs
                .inputs
                .iter()
                .filter(|(name, _)| has(name))
                .cloned()
                .collect();
            unused.retain(|name| !has(name));
        }

        let mut row = SkillRow {
            skill: Shown::of_name(skill.name),
            chances: Vec::new(),
            reason: None,
        };
        for sheet in sheets {
            let players = Players {
                me: Some(sheet),
                rival,
            };
            let answer = match &measure {
                Ok(measure) => one_row(measure, &request, players)
                    .map(|row| (measure.chance_in(&row), row.reason)),
                Err(mistake) => Err(mistake.clone()),
            };
            let (chance, reason) = match answer {
                Ok((chance, refusal)) => (Some(chance), refusal),
                Err(mistake) => {
                    let reason = mistake.message().to_owned();
                    first_mistake.get_or_insert(mistake);
                    (None, Some(reason))
                }
            };
            row.chances.push(chance);
            row.reason = row.reason.or(reason);
        }
        rows.push(row);
    }

    if let (Some(name), Some(_)) = (unused.first(), &title) {
        let mistake = Diagnostic::request(
            Code::UnknownName,
            format!("No skill has an input `{name}`."),
        );
        return Err(mistake.at(&name.span, "unknown"));
    }
    let has_answers = rows
        .iter()
        .flat_map(|row| &row.chances)
        .any(Option::is_some);
    match title {
        Some(of) if has_answers => Ok(Party {
            of,
            characters: sheets.iter().map(|sheet| sheet.name.clone()).collect(),
            rows,
        }),
        _ => Err(first_mistake
            .unwrap_or_else(|| Diagnostic::request(Code::Empty, "These rules have no skills."))),
    }
}

fn one_row(measure: &Measure, request: &Request, players: Players) -> Result<Row, Diagnostic> {
    let axes = measure.axes(request, players, None)?;
    Ok(measure.rows(&axes, players)?.swap_remove(0))
}
