//! The ways to start a project, and reading the files that an author brings.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{FileText, Workbench, refusal};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::compile::Set;
use crate::project::files::{Memory, decode, too_large};
use crate::project::load::Loader;
use crate::project::shipped;
use crate::query::starter::{as_title, new_game, new_house_rule};
use crate::syntax::tree::Kind;

struct Template {
    title: &'static str,
    dice: &'static str,
    summary: &'static str,
    /// All that follows the `ruleset` line. `None` for what `rulesmith new` writes.
    text: Option<&'static str>,
}

const TEMPLATES: [Template; 4] = [
    Template {
        title: "Two dice and a skill",
        dice: "2d6",
        summary: "A bell curve, where every point of skill counts.",
        text: None,
    },
    Template {
        title: "Roll high on a d20",
        dice: "d20",
        summary: "Swingy, with criticals and advantage.",
        text: Some(include_str!("templates/d20.rules")),
    },
    Template {
        title: "Roll under a percentage",
        dice: "d100",
        summary: "Your score is your chance.",
        text: Some(include_str!("templates/percentile.rules")),
    },
    Template {
        title: "A pool of dice",
        dice: "5d6",
        summary: "Count the hits, and beware of ones.",
        text: Some(include_str!("templates/pool.rules")),
    },
];

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Starts {
    pub templates: Vec<TemplateCard>,
    pub games: Vec<GameCard>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TemplateCard {
    pub title: String,
    pub dice: String,
    pub summary: String,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GameCard {
    pub name: String,
    pub title: String,
    pub summary: String,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Start {
    Template {
        template: usize,
        title: String,
    },
    /// A shipped game's own files, to edit.
    Copy {
        game: String,
    },
    HouseRule {
        game: String,
        title: String,
    },
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NewFile {
    pub path: String,
    /// The file that was open.
    pub beside: Option<String>,
}

impl Workbench {
    /// The first text of a file. In a folder of several sets, each file has to say which it is part of.
    pub(super) fn new_file(&self, new: NewFile) -> Result<String, Error> {
        let is_neighbour =
            |other: &String| Path::new(other).parent() == Path::new(&new.path).parent();
        let neighbours = self.rule_paths().into_iter().filter(is_neighbour);
        let Some(neighbour) = neighbours.max_by_key(|path| Some(path) == new.beside.as_ref())
        else {
            return Ok(String::new());
        };

        let set = self.load(&[neighbour])?.sets.remove(0);
        let has_title = set
            .statements()
            .any(|line| matches!(line.kind, Kind::Ruleset { .. }));
        Ok(if has_title {
            format!("ruleset \"{}\"\n\n", set.title.replace('"', "\\\""))
        } else {
            String::new()
        })
    }

    pub(super) fn starts(&self, (): ()) -> Result<Starts, Error> {
        let templates = TEMPLATES.iter().map(|template| TemplateCard {
            title: template.title.to_owned(),
            dice: template.dice.to_owned(),
            summary: template.summary.to_owned(),
        });

        let no_files = Memory::default();
        let mut loader = Loader::new(&no_files);
        let mut games = Vec::new();
        for name in shipped::names() {
            let set = loader.shipped(name);
            if set.bases.is_empty() {
                games.push(GameCard {
                    name: name.to_owned(),
                    title: set.title.to_string(),
                    summary: summary_of(&set),
                });
            }
        }
        games.sort_by(|a, b| a.title.cmp(&b.title));
        Ok(Starts {
            templates: templates.collect(),
            games,
        })
    }

    pub(super) fn start(&self, start: Start) -> Result<Vec<FileText>, Error> {
        let only_file = |text| {
            Ok(vec![FileText {
                path: "main.rules".to_owned(),
                text,
            }])
        };
        match start {
            Start::Template { template, title } => {
                let template = TEMPLATES
                    .get(template)
                    .ok_or_else(|| refusal("There is no such template."))?;
                let title = as_title(&title);
                match template.text {
                    Some(text) => only_file(format!("ruleset \"{title}\"\n\n{text}")),
                    None => only_file(new_game(&title)),
                }
            }
            Start::HouseRule { game, title } => {
                let base = self.sound_rules(std::slice::from_ref(&game))?;
                only_file(new_house_rule(&as_title(&title), &game, &base.stack))
            }
            Start::Copy { game } => {
                let files = shipped::sources(&game).into_iter().map(|source| FileText {
                    path: source
                        .name()
                        .rsplit('/')
                        .next()
                        .unwrap_or_default()
                        .to_owned(),
                    text: source.text().to_owned(),
                });
                Ok(files.collect())
            }
        }
    }

    pub(super) fn shipped_file(&self, path: String) -> Result<String, Error> {
        let set = path.split('/').next().unwrap_or_default();
        let source = shipped::sources(set)
            .into_iter()
            .find(|source| source.name() == path);
        Ok(source
            .ok_or_else(|| refusal(format!("There is no file called `{path}`.")))?
            .text()
            .to_owned())
    }

    /// The attachment as text.
    pub(super) fn decode(&self, name: String) -> Result<String, Error> {
        if self.attachment.len() as u64 > limits::RULE_FILE_BYTES {
            return Err(too_large(&name, limits::RULE_FILE_BYTES).into());
        }
        Ok(decode(Path::new(&name), &self.attachment)?
            .text()
            .to_owned())
    }
}

/// The first sentence of a set's own prose.
pub fn summary_of(set: &Set) -> String {
    let mut prose = Vec::new();
    for statement in set.statements() {
        match &statement.kind {
            Kind::Prose(words) => prose.push(words.text()),
            _ if prose.is_empty() => {}
            _ => break,
        }
    }
    prose
        .join(" ")
        .split_inclusive(". ")
        .next()
        .unwrap_or_default()
        .trim()
        .to_owned()
}
