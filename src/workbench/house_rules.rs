//! The house rules that a game can take, and what a stack of them changes.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::chart::{Chart, Series};
use super::odds::{chart_by, main_input};
use super::problem::{Place, path_of};
use super::question::{Posed, Question};
use super::sets::{holds, name_of};
use super::starts::summary_of;
use super::{FileText, Workbench, readable, refusal};
use crate::analysis::diff::{Diff, Effect, Example, Verdict, diff};
use crate::base::diagnostic::{Error, list};
use crate::base::name::{Key, written};
use crate::base::number::Number;
use crate::compile::{Compiler, Set, Stack};
use crate::plan::Type;
use crate::project::people::People;
use crate::query::starter::as_title;

const FOLDER: &str = "house-rules";

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Shelf {
    pub game: SetCard,
    pub house_rules: Vec<SetCard>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SetCard {
    pub name: String,
    pub title: String,
    pub summary: String,
    pub is_shipped: bool,
    pub first_file: String,
    /// A set in the project's top folder is a part of the game, until it is switched off.
    pub starts_on: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NewHouseRule {
    pub game: String,
    pub title: String,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Comparison {
    pub before: Vec<String>,
    pub after: Vec<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RuleComparison {
    pub sets: Comparison,
    pub swing: Swing,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Differences {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub changed: Vec<ChangedLines>,
    pub swings: Vec<Swing>,
    pub unmeasured: Vec<String>,
    pub broken_examples: Vec<BrokenExample>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ChangedLines {
    pub titles: Vec<String>,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

/// A situation that shows how one rule's odds change. A mixed change has two.
#[derive(Clone, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Swing {
    pub rule: String,
    pub verdict: Verdict,
    /// How the outcomes were ranked, if they were.
    pub ranking: Option<String>,
    /// The chance that moves, or the value whose average does.
    pub subject: String,
    /// The series of the rule's chart that add up to the subject.
    pub parts: Vec<String>,
    pub character: Option<String>,
    pub is_chance: bool,
    pub inputs: BTreeMap<String, String>,
    pub situation: String,
    pub before: f64,
    pub after: f64,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct BrokenExample {
    pub title: String,
    pub reasons: Vec<String>,
    pub place: Place,
}

impl Workbench {
    /// The game at the bottom of a file's set, and every set that extends it.
    pub(super) fn house_rules(&self, path: String) -> Result<Shelf, Error> {
        let stack = self.stack(&[path])?;
        let game = &stack.sets[0];

        let mut sets = self.own_sets();
        sets.extend(self.with_loader(|loader| loader.all_shipped()));
        let extends_game = |set: &&Arc<Set>| {
            let bases = Stack::new(&set.bases).sets;
            bases.iter().any(|base| name_of(base) == name_of(game))
        };
        Ok(Shelf {
            game: card(game),
            house_rules: sets
                .iter()
                .filter(extends_game)
                .map(|set| card(set))
                .collect(),
        })
    }

    pub(super) fn new_house_rule(&self, new: NewHouseRule) -> Result<FileText, Error> {
        let title = as_title(new.title.trim());
        let stem: String = Key::new(&title)
            .as_str()
            .chars()
            .filter(|&c| c.is_alphanumeric() || c == '_')
            .collect();
        if stem.is_empty() {
            return Err(refusal("Give the house rule a name."));
        }
        let path = format!("{FOLDER}/{}.rules", stem.replace('_', "-"));
        if self.rule_paths().contains(&path) {
            return Err(refusal(format!(
                "There is already a house rule called {title}."
            )));
        }

        let game = self.load(&[new.game])?.sets.remove(0);
        let extends = written(&self.way_to(&game));
        Ok(FileText {
            path,
            text: format!(
                "ruleset \"{title}\" extends {extends}\n\n{}",
                first_change(game)
            ),
        })
    }

    /// What a file in the house rules' folder writes after `extends`.
    fn way_to(&self, game: &Set) -> String {
        let name = name_of(game);
        if game.is_shipped {
            return name;
        }
        let folder = Path::new(&name).parent();
        let mut neighbours = self
            .rule_paths()
            .into_iter()
            .filter(|path| Path::new(path).parent() == folder);
        // A whole folder is named, so that files added to the game later are extended too.
        if game.files.len() > 1 || neighbours.all(|path| holds(game, &path)) {
            format!("../{}", folder.unwrap_or(Path::new("")).display())
                .trim_end_matches('/')
                .to_owned()
        } else {
            format!("../{name}")
        }
    }

    pub(super) fn compare(&self, sets: Comparison) -> Result<Differences, Error> {
        let (before, after) = (
            self.sound_rules(&sets.before)?,
            self.sound_rules(&sets.after)?,
        );
        let (before, after) = (Compiler::new(&before.stack), Compiler::new(&after.stack));
        Ok(differences(diff(
            &People::new(&before),
            &People::new(&after),
        )))
    }

    /// The subject of a swing across the rule's main input, with and without the house rules.
    pub(super) fn compare_rule(&self, request: RuleComparison) -> Result<Option<Chart>, Error> {
        let RuleComparison { sets, swing } = request;
        let Some(before) = self.chart_of_swing(sets.before, &swing)? else {
            return Ok(None);
        };
        let Some(mut after) = self.chart_of_swing(sets.after, &swing)? else {
            return Ok(None);
        };

        let is_subject = |chart: &Chart| {
            chart
                .series
                .iter()
                .any(|series| swing.parts.contains(&series.name))
        };
        if before.x_name != after.x_name || !(is_subject(&before) || is_subject(&after)) {
            return Ok(None);
        }
        let series = [("Before", &before), ("After", &after)].map(|(name, chart)| Series {
            name: name.to_owned(),
            figures: after
                .ticks
                .iter()
                .map(|tick| figure_at(chart, &swing.parts, &tick.label))
                .collect(),
        });
        after.series = series.into();
        after.title = format!("{} in {}", swing.subject, after.title);
        Ok(Some(after))
    }

    fn chart_of_swing(&self, sets: Vec<String>, swing: &Swing) -> Result<Option<Chart>, Error> {
        let stack = self.stack(&sets)?;
        let compiler = Compiler::new(&stack);
        let question = Question {
            sets,
            rule: swing.rule.clone(),
            inputs: swing.inputs.clone(),
            character: swing.character.clone(),
            rival: None,
            sheets: None,
        };
        let posed = Posed::new(&compiler, &question, None)?;
        main_input(&posed)
            .map(|input| chart_by(&posed, &input))
            .transpose()
    }
}

/// An outcome that one side lacks has no chance there.
fn figure_at(chart: &Chart, parts: &[String], tick: &str) -> Option<f64> {
    let at = chart.ticks.iter().position(|other| other.label == tick)?;
    let mut counted = chart
        .series
        .iter()
        .filter(|series| parts.contains(&series.name));
    if !chart.is_chance {
        return counted.next()?.figures[at];
    }
    let chances = counted.filter_map(|series| series.figures[at]);
    Some(chances.fold(0.0, |sum, chance| sum + chance).min(1.0))
}

fn card(set: &Set) -> SetCard {
    let name = name_of(set);
    SetCard {
        title: set.title.to_string(),
        summary: summary_of(set),
        is_shipped: set.is_shipped,
        first_file: set
            .files
            .first()
            .map(|file| path_of(&file.source))
            .unwrap_or_default(),
        starts_on: !set.is_shipped && !name.contains('/'),
        name,
    }
}

/// A change to start from: the game's last step of a ladder, moved by one.
fn first_change(game: Arc<Set>) -> String {
    let stack = Stack::new(&[game]);
    let compiler = Compiler::new(&stack);
    let mut text =
        "# A line that starts with > says what this house rule is for, and goes in the book.\n\n"
            .to_owned();

    let ladder = compiler.kinds.all().iter().find_map(|ty| match ty {
        Type::Step(ladder) => Some(ladder),
        _ => None,
    });
    if let Some(ladder) = ladder
        && let [.., before, last] = &ladder.steps[..]
        && let Some(further) = last.number.plus(if before.number > last.number {
            Number::whole(-1)
        } else {
            Number::ONE
        })
    {
        text += "# A first change, to edit or delete.\n";
        text += &format!(
            "change {} {{\n  replace {}: {further}\n}}\n",
            ladder.name.written(),
            last.name.written()
        );
    } else {
        text += "# Change a rule like this:\n# change Climb { replace roll total = 3d6 }\n";
    }
    text
}

fn differences(diff: Diff) -> Differences {
    let mut swings = Vec::new();
    for effect in diff.effects_at_the_table() {
        swings.extend(effect.examples.iter().map(|example| swing(effect, example)));
    }

    // A change to a mechanic shows as the same lines in every skill that uses it.
    let mut changed: Vec<ChangedLines> = Vec::new();
    for change in diff.changed {
        let title = change.item.title.to_string();
        let (removed, added) = (change.lines_removed, change.lines_added);
        match changed
            .iter_mut()
            .find(|other| other.removed == removed && other.added == added)
        {
            Some(same) => same.titles.push(title),
            None => changed.push(ChangedLines {
                titles: vec![title],
                removed,
                added,
            }),
        }
    }

    let broken_examples = diff
        .broken_examples
        .into_iter()
        .map(|broken| BrokenExample {
            title: broken.example.to_string(),
            reasons: broken.reasons,
            place: Place::of(&broken.span),
        });
    Differences {
        added: diff
            .added
            .iter()
            .map(|item| item.title.to_string())
            .collect(),
        removed: diff
            .removed
            .iter()
            .map(|item| item.title.to_string())
            .collect(),
        changed,
        swings,
        unmeasured: diff
            .unmeasured
            .iter()
            .map(|name| readable(name.as_str()))
            .collect(),
        broken_examples: broken_examples.collect(),
    }
}

fn swing(effect: &Effect, example: &Example) -> Swing {
    let is_chance = !example.outcomes.is_empty();
    let subject = readable(&match &effect.of {
        Some(value) if is_chance => format!("{value} is {}", example.chance_name()),
        Some(value) => value.to_string(),
        None => example.chance_name(),
    });
    let parts = match &effect.ranking {
        Some(ranking) => {
            let tiers = ranking
                .outcomes
                .iter()
                .skip_while(|&tier| *tier != example.outcomes);
            tiers
                .flatten()
                .map(|outcome| readable(&outcome.to_string()))
                .collect()
        }
        None => vec![subject.clone()],
    };

    let character = example.character.as_ref().map(ToString::to_string);
    let inputs = example
        .inputs
        .iter()
        .map(|(name, value)| (name.to_string(), value.to_string()));
    let named = inputs
        .clone()
        .map(|(name, value)| format!("{name} {value}").replace('_', " "));
    let mut situation = list(character.iter().cloned().chain(named), "and");
    if !example.is_usual {
        situation += " (less usual inputs)";
    }

    Swing {
        rule: effect.rule.to_string(),
        verdict: effect.verdict,
        ranking: effect.ranking.as_ref().map(|ranking| ranking.explanation()),
        subject,
        parts,
        character,
        is_chance,
        inputs: inputs.collect(),
        situation,
        before: example.before,
        after: example.after,
    }
}
