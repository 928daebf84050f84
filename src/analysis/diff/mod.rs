//! What differs between two rule sets, and what that does to the odds and the examples.

mod aimed;
mod broken;
mod effect;
mod fingerprint;
mod ranking;
mod swing;
mod thresholds;
mod translate;
mod trial;
mod usual;
mod verdict;

use std::rc::Rc;

use serde::Serialize;

pub use broken::BrokenExample;
pub use effect::Effect;
pub use swing::Example;
pub use verdict::Verdict;

use crate::base::name::{Key, Text};
use crate::compile::{Compiler, Id, Space};
use crate::project::people::People;
use crate::query::describe::{self, Description};
use crate::query::survey::thinned;
use broken::broken_examples;
use effect::effect;
use fingerprint::fingerprint;
use trial::{Sheets, Side};

/// The most characters whose odds are compared.
const CHARACTERS: usize = 6;

#[derive(Default, Serialize)]
pub struct Diff {
    pub added: Vec<Item>,
    pub removed: Vec<Item>,
    pub changed: Vec<Change>,
    /// The largest swing first.
    pub effects: Vec<Effect>,
    /// Changed rules whose odds are too much work, or fail for every input tried.
    pub unmeasured: Vec<Key>,
    /// Rules that work differently, though no setting that was tried shows it in their odds.
    pub no_swing_found: Vec<Key>,
    pub broken_examples: Vec<BrokenExample>,
}

/// A rule, ladder or other declaration.
#[derive(Serialize)]
pub struct Item {
    pub kind: &'static str,
    pub name: Key,
    pub title: Text,
}

#[derive(Serialize)]
pub struct Change {
    #[serde(flatten)]
    pub item: Item,
    /// Both are empty if only a rule that it calls has changed.
    pub lines_removed: Vec<String>,
    pub lines_added: Vec<String>,
}

pub fn diff(old: &People, new: &People) -> Diff {
    let mut diff = Diff::default();
    let characters = shared_characters(old, new);
    for space in Space::ALL {
        diff.compare_space([old, new], space, &characters);
    }

    // A chance and a mean cannot be compared by size, so the changes of chance come first.
    diff.effects.sort_by(|a, b| {
        let by_kind = b.outcome.is_some().cmp(&a.outcome.is_some());
        by_kind.then(b.swing.abs().total_cmp(&a.swing.abs()))
    });
    diff.broken_examples = broken_examples(old, new);
    diff
}

fn shared_characters(old: &People, new: &People) -> Vec<Sheets> {
    let mut shared = Vec::new();
    for (new_id, character) in new.compiler.catalog.all(Space::Character) {
        let old_id = old
            .compiler
            .catalog
            .find(Space::Character, &character.name.key);
        shared.extend(old_id.map(|old_id| [(old, old_id), (new, new_id)]));
    }

    let sheet = |(people, id): (&People, Id)| Rc::new(people.character(id).sheet);
    let few = thinned(&shared, CHARACTERS).into_iter();
    few.map(|both| both.map(sheet)).collect()
}

impl Diff {
    /// The effects in the order of their first examples: chances before means, the largest first.
    pub fn effects_at_the_table(&self) -> Vec<&Effect> {
        let size = |effect: &Effect| effect.examples.first().map_or(0.0, |it| it.swing().abs());
        let mut effects: Vec<&Effect> = self.effects.iter().collect();
        effects.sort_by(|a, b| {
            let by_kind = b.outcome.is_some().cmp(&a.outcome.is_some());
            by_kind.then((size(b) as f32).total_cmp(&(size(a) as f32)))
        });
        effects
    }

    fn compare_space(&mut self, [old, new]: [&People; 2], space: Space, characters: &[Sheets]) {
        let old_catalog = &old.compiler.catalog;
        let new_catalog = &new.compiler.catalog;

        for (old_id, declaration) in old_catalog.all(space) {
            if new_catalog.find(space, &declaration.name.key).is_none() {
                self.removed.push(Item::new(old.compiler, old_id));
            }
        }

        for (new_id, declaration) in new_catalog.all(space) {
            let Some(old_id) = old_catalog.find(space, &declaration.name.key) else {
                self.added.push(Item::new(new.compiler, new_id));
                continue;
            };
            match space {
                Space::Rule => {
                    self.compare_rule((old.compiler, old_id), (new.compiler, new_id), characters)
                }
                Space::Attribute => {}
                _ => {
                    let before = written_lines(&describe::other(old, old_id));
                    let after = written_lines(&describe::other(new, new_id));
                    if before != after {
                        let item = Item::new(new.compiler, new_id);
                        self.changed.push(Change::new(item, &before, &after));
                    }
                }
            }
        }
    }

    fn compare_rule(
        &mut self,
        (old, old_id): (&Compiler, Id),
        (new, new_id): (&Compiler, Id),
        characters: &[Sheets],
    ) {
        let old_rule = old.compile(&old_id.into(), &[]);
        let new_rule = new.compile(&new_id.into(), &[]);
        let (Ok(old_rule), Ok(new_rule)) = (old_rule, new_rule) else {
            return;
        };
        let old = Side {
            compiler: old,
            id: old_id,
            plan: &old_rule.plan,
        };
        let new = Side {
            compiler: new,
            id: new_id,
            plan: &new_rule.plan,
        };

        let odds_may_differ = self.compare_odds(old, new, characters);
        let [before, after] = [old, new]
            .map(|side| written_lines(&describe::rule(side.compiler, &side.id.into(), side.plan)));
        if odds_may_differ || before != after {
            let item = Item::new(new.compiler, new.id);
            self.changed.push(Change::new(item, &before, &after));
        }
    }

    /// Records the effect on a rule's odds, or why there is none to tell. False if none was seen.
    fn compare_odds(&mut self, old: Side, new: Side, characters: &[Sheets]) -> bool {
        if fingerprint(old.plan) == fingerprint(new.plan) {
            return false;
        }
        match effect([old, new], characters) {
            Ok(None) => {
                self.no_swing_found.push(new.plan.name.key.clone());
                return false;
            }
            Ok(Some(effect)) => self.effects.push(effect),
            Err(_) => self.unmeasured.push(new.plan.name.key.clone()),
        }
        true
    }
}

impl Item {
    fn new(compiler: &Compiler, id: Id) -> Self {
        let declaration = compiler.catalog.get(id);
        Self {
            kind: declaration.keyword.word(),
            name: declaration.name.key.clone(),
            title: declaration.name.text.clone(),
        }
    }
}

impl Change {
    fn new(item: Item, before: &[String], after: &[String]) -> Self {
        Self {
            item,
            lines_removed: only_in(before, after),
            lines_added: only_in(after, before),
        }
    }
}

fn only_in(these: &[String], those: &[String]) -> Vec<String> {
    let lines = these.iter().filter(|line| !those.contains(line));
    lines.cloned().collect()
}

/// A declaration's lines, in a form that does not show which layer wrote them.
fn written_lines(description: &Description) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(name) = &description.attribute {
        lines.push(format!("attribute {name}"));
    }

    for input in &description.inputs {
        let line = format!("input {}: {}", input.name, input.takes);
        lines.push(match &input.default {
            Some(default) => format!("{line} = {default}"),
            None => line,
        });
    }

    for row in description.tables.iter().flat_map(|table| &table.rows) {
        let line = format!("{}: {}", row.key, row.value);
        lines.push(line.trim_end_matches([':', ' ']).to_owned());
    }

    for line in &description.lines {
        let text = line.text.strip_prefix("replace ").unwrap_or(&line.text);
        if !text.starts_with("input ") {
            lines.push(text.to_owned());
        }
    }
    lines
}
