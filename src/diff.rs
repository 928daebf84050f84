//! What differs between two rule sets, and what that does to the odds and the examples.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::chances::shown_input;
use crate::compile::{Compiler, Id, Space};
use crate::describe::{self, Description};
use crate::diagnostic::{Code, Diagnostic};
use crate::examples::examples_of;
use crate::limits;
use crate::name::{Key, Text};
use crate::number::Number;
use crate::odds::{Joint, Odds, ratio};
use crate::people::People;
use crate::plan::{Plan, Type, ValueId};
use crate::resolve::{Reading, Setup};
use crate::roll::{Shown, as_map};
use crate::source::Span;
use crate::survey::{Setting, Survey, required_inputs};

/// The sets of inputs tried for each rule, before those that vary an optional input.
const SETTINGS: usize = 500;
/// A smaller change is only the unresolved chance of open-ended dice.
const NOTICED: f64 = 1e-9;

#[derive(Default, Serialize)]
pub struct Diff {
    pub added: Vec<Item>,
    pub removed: Vec<Item>,
    pub changed: Vec<Change>,
    /// The largest swing first.
    pub effects: Vec<Effect>,
    /// Changed rules whose odds are too much work, or fail for every input tried.
    pub unmeasured: Vec<Key>,
    pub broken_examples: Vec<BrokenExample>,
}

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

/// The largest change that was found in one rule.
#[derive(Serialize)]
pub struct Effect {
    pub rule: Shown,
    /// The outcome whose chance changes, or else `value` is the one whose mean does.
    pub outcome: Option<Shown>,
    pub value: Option<Key>,
    #[serde(serialize_with = "as_map")]
    pub inputs: Vec<(Key, Shown)>,
    pub before: f64,
    pub after: f64,
    pub swing: f64,
    pub settings_changed: usize,
    pub settings_tried: usize,
}

#[derive(Serialize)]
pub struct BrokenExample {
    pub example: Text,
    pub reasons: Vec<String>,
    #[serde(flatten)]
    pub span: Span,
}

fn item(compiler: &Compiler, id: Id) -> Item {
    let declaration = compiler.catalog.get(id);
    Item { kind: declaration.keyword.word(), name: declaration.name.key.clone(), title: declaration.name.text.clone() }
}

pub fn diff(old: &People, new: &People) -> Diff {
    let mut diff = Diff::default();
    for space in Space::ALL {
        let gone = old
            .compiler
            .catalog
            .all(space)
            .filter(|(_, found)| new.compiler.catalog.find(space, &found.name.key).is_none());
        diff.removed.extend(gone.map(|(id, _)| item(old.compiler, id)));
        for (id, declaration) in new.compiler.catalog.all(space) {
            match old.compiler.catalog.find(space, &declaration.name.key) {
                None => diff.added.push(item(new.compiler, id)),
                Some(was) if space == Space::Rule => diff.compare_rule((old.compiler, was), (new.compiler, id)),
                Some(was) if space != Space::Attribute => diff.changed.extend(change(
                    item(new.compiler, id),
                    &describe::other(old, was),
                    &describe::other(new, id),
                    false,
                )),
                Some(_) => {}
            }
        }
    }
    diff.effects
        .sort_by(|a, b| b.outcome.is_some().cmp(&a.outcome.is_some()).then(b.swing.abs().total_cmp(&a.swing.abs())));
    diff.broken_examples = broken_examples(old, new);
    diff
}

fn written_lines(description: &Description) -> Vec<String> {
    let plain = |text: &str| text.strip_prefix("replace ").unwrap_or(text).to_owned();
    let inputs = description.inputs.iter().map(|input| {
        format!(
            "input {}: {}{}",
            input.name,
            input.takes,
            input.default.as_ref().map(|default| format!(" = {default}")).unwrap_or_default()
        )
    });
    let rows = description
        .tables
        .iter()
        .flat_map(|table| &table.rows)
        .map(|row| format!("{}: {}", row.key, row.value).trim_end_matches([':', ' ']).to_owned());
    let lines = description.lines.iter().map(|line| plain(&line.text)).filter(|line| !line.starts_with("input "));
    description
        .attribute
        .iter()
        .map(|name| format!("attribute {name}"))
        .chain(inputs)
        .chain(rows)
        .chain(lines)
        .collect()
}

fn change(item: Item, old: &Description, new: &Description, differs_anyway: bool) -> Option<Change> {
    let (old, new) = (written_lines(old), written_lines(new));
    let only_in =
        |these: &[String], those: &[String]| these.iter().filter(|line| !those.contains(line)).cloned().collect();
    (old != new || differs_anyway).then(|| Change {
        item,
        lines_removed: only_in(&old, &new),
        lines_added: only_in(&new, &old),
    })
}

/// A hash of what a plan does, whichever files it came from.
pub fn fingerprint(plan: &Plan, known: &mut FxHashMap<*const Plan, u64>) -> u64 {
    fn add(value: &serde_json::Value, hasher: &mut DefaultHasher) {
        match value {
            serde_json::Value::Object(fields) => {
                for (name, field) in fields.iter().filter(|(name, _)| !["origin", "label"].contains(&name.as_str())) {
                    name.hash(hasher);
                    add(field, hasher);
                }
            }
            serde_json::Value::Array(items) => items.iter().for_each(|item| add(item, hasher)),
            other => other.to_string().hash(hasher),
        }
    }
    if let Some(&hash) = known.get(&std::ptr::from_ref(plan)) {
        return hash;
    }
    let mut hasher = DefaultHasher::new();
    add(&serde_json::to_value(plan).unwrap_or_default(), &mut hasher);
    for slot in &plan.slots {
        if let Type::Step(ladder) = &slot.ty {
            ladder.steps.iter().for_each(|step| step.number.hash(&mut hasher));
        }
    }
    plan.dice.0.iter().flat_map(|die| &die.faces).for_each(|face| (face.number, &face.symbols).hash(&mut hasher));
    plan.calls.iter().for_each(|call| fingerprint(&call.plan, known).hash(&mut hasher));
    known.insert(plan, hasher.finish());
    hasher.finish()
}

impl Diff {
    fn compare_rule(&mut self, (old, was): (&Compiler, Id), (new, id): (&Compiler, Id)) {
        let (Ok(before), Ok(after)) = (old.compile(&was.into(), &[]), new.compile(&id.into(), &[])) else { return };
        let (before, after) = (&*before.plan, &*after.plan);
        let differs = fingerprint(before, &mut FxHashMap::default()) != fingerprint(after, &mut FxHashMap::default());
        let mut effect = Ok(None);
        if differs {
            let settings = Survey::new(new, id, after).settings(SETTINGS);
            let fallback = Survey::new(old, was, before).settings(1).swap_remove(0);
            let pairs: Vec<(Setting, Setting)> = settings
                .into_iter()
                .filter_map(|setting| Some((translated(&setting, after, before, &fallback)?, setting)))
                .collect();
            effect = largest_effect([before, after], &pairs);
        }
        self.unmeasured.extend(effect.is_err().then(|| after.name.key.clone()));
        let (old_text, new_text) = (describe::rule(old, &was.into(), before), describe::rule(new, &id.into(), after));
        self.changed.extend(change(item(new, id), &old_text, &new_text, !matches!(effect, Ok(None))));
        self.effects.extend(effect.ok().flatten());
    }
}

/// The same inputs for another plan, by name. `None` if it does not accept one of them.
fn translated(setting: &Setting, from: &Plan, to: &Plan, fallback: &Setting) -> Option<Setting> {
    let mut translated = Setting::new();
    for &(id, reading) in setting {
        let Some(other) = to.find(from.value(id).name.key.as_str()).filter(|&other| to.value(other).role.is_input())
        else {
            continue;
        };
        let value = to.value(other);
        let reading = match (shown_input(from.value(id), reading), &value.ty) {
            (Shown::Name(_, key), Type::Step(ladder)) => {
                ladder.position(&key).map(|at| Reading { number: ladder.steps[at].number, step: Some(at.into()) })?
            }
            (Shown::Name(_, key), ty) => Reading { number: ty.position(&key)?.into(), step: None },
            (_, Type::Step(ladder)) => Reading { step: Some(ladder.step_of_number.get(reading.number)), ..reading },
            (_, Type::Choice(_)) => return None,
            _ => {
                Some(reading).filter(|_| value.accepts.as_ref().is_none_or(|accepts| accepts.allows(reading.number)))?
            }
        };
        translated.push((other, reading));
    }
    let missing: Vec<ValueId> =
        required_inputs(to).into_iter().filter(|&id| translated.iter().all(|&(other, _)| other != id)).collect();
    translated.extend(fallback.iter().filter(|(id, _)| missing.contains(id)));
    Some(translated)
}

/// The chance of each outcome or, for a value, its mean.
fn figures(plan: &Plan, id: Option<ValueId>, joint: &Joint) -> Vec<(Option<Shown>, f64)> {
    let present = || {
        joint
            .table
            .rows()
            .filter_map(|(row, weight)| Some((row.first()?.ok()?, ratio(weight, &joint.table.denominator))))
    };
    let mut figures = vec![(Some(Shown::refused()), ratio(&joint.refused, &joint.table.denominator))];
    match id.map(|id| &plan.value(id).ty) {
        Some(ty @ (Type::Choice(_) | Type::YesNo)) => {
            figures.extend(present().map(|(number, p)| (Some(Shown::new(ty, number)), p)))
        }
        _ => figures.push((None, present().map(|(number, p): (Number, f64)| number.to_f64() * p).sum())),
    }
    figures
}

/// Looks at the outcome and then, if that never changes, at the last few values in turn.
fn largest_effect(plans: [&Plan; 2], pairs: &[(Setting, Setting)]) -> Result<Option<Effect>, Diagnostic> {
    let mut values: Vec<&Key> = plans[1]
        .visible()
        .filter(|(_, value)| value.is_scalar && !value.role.is_input())
        .map(|(_, value)| &value.name.key)
        .collect();
    values.retain(|key| key.as_str() != "outcome" && plans[0].find(key.as_str()).is_some());
    for value in [None].into_iter().chain(values.into_iter().rev().take(6).map(Some)) {
        let ids = plans.map(|plan| value.map_or(plan.outcome, |key| plan.find(key.as_str())));
        let mut odds = [0, 1].map(|side| {
            Odds::within(
                plans[side],
                ids[side].iter().map(|&id| plans[side].value(id).place.slot).collect(),
                limits::QUICK_WORK,
            )
        });
        let (mut largest, mut changed, mut tried, mut failure): (Option<Effect>, _, _, _) = (None, 0, 0, None);
        for (old, new) in pairs {
            let [before, after] = [(0, old), (1, new)].map(|(side, given)| {
                let joint = odds[side].given(&Setup { given: given.clone(), ..Setup::default() })?;
                Ok::<_, Diagnostic>(figures(plans[side], ids[side], &joint))
            });
            let (before, after) = match before.and_then(|before| Ok((before, after?))) {
                Ok(both) => both,
                Err(mistake) if mistake.0.code == Code::Limit && largest.is_none() => return Err(mistake),
                Err(mistake) if mistake.0.code == Code::Limit => break,
                Err(mistake) => {
                    failure = Some(mistake);
                    continue;
                }
            };
            let is_same = |a: &Option<Shown>, b: &Option<Shown>| {
                a.as_ref().zip(b.as_ref()).map_or(a.is_none() && b.is_none(), |(a, b)| a.is_same(b))
            };
            let figure = |side: &[(Option<Shown>, f64)], of| {
                side.iter().find(|(other, _)| is_same(other, of)).map_or(0.0, |(_, figure)| *figure)
            };
            let swings = after.iter().chain(&before).map(|(of, _)| (of, figure(&before, of), figure(&after, of)));
            // Of two outcomes that trade places, the one listed first is named.
            let widest = swings
                .filter(|(_, was, now)| (now - was).abs() > NOTICED)
                .reduce(|a, b| if (b.2 - b.1).abs() > (a.2 - a.1).abs() + NOTICED { b } else { a });
            (tried, changed) = (tried + 1, changed + usize::from(widest.is_some()));
            if let Some((outcome, before, after)) = widest.filter(|(_, was, now)| {
                largest.as_ref().is_none_or(|largest| (now - was).abs() > largest.swing.abs() + NOTICED)
            }) {
                let inputs = new
                    .iter()
                    .map(|&(id, reading)| {
                        (plans[1].value(id).name.key.clone(), shown_input(plans[1].value(id), reading))
                    })
                    .collect();
                let rule = Shown::Name(plans[1].name.text.clone(), plans[1].name.key.clone());
                largest = Some(Effect {
                    rule,
                    outcome: outcome.clone(),
                    value: value.cloned(),
                    inputs,
                    before,
                    after,
                    swing: after - before,
                    settings_changed: 0,
                    settings_tried: 0,
                });
            }
        }
        match (largest, failure) {
            (Some(effect), _) => {
                return Ok(Some(Effect { settings_changed: changed, settings_tried: tried, ..effect }));
            }
            (None, Some(failure)) if tried == 0 => return Err(failure),
            _ => {}
        }
    }
    Ok(None)
}

fn broken_examples(old: &People, new: &People) -> Vec<BrokenExample> {
    let mut broken = Vec::new();
    for mut example in (0..old.compiler.catalog.stack.sets.len()).flat_map(|set| examples_of(old.compiler, set)) {
        if example.judge(old).is_none_or(|verdict| !verdict.failures.is_empty()) {
            continue;
        }
        let home = example.home.map(|id| old.compiler.catalog.get(id).name);
        example.home = home.and_then(|name| new.compiler.catalog.find(Space::Rule, &name.key));
        let reasons = match home.filter(|_| example.home.is_none()) {
            Some(name) => vec![format!("{name} is gone.")],
            None => {
                let failures =
                    example.judge(new).unwrap_or_default().failures.into_iter().chain(new.compiler.take_mistakes());
                let title = format!("\"{}\" ", example.title);
                failures
                    .map(|failure| {
                        failure
                            .message()
                            .strip_prefix(&title)
                            .map_or_else(|| failure.message().to_owned(), |rest| format!("It {rest}"))
                    })
                    .collect()
            }
        };
        broken.extend((!reasons.is_empty()).then(|| BrokenExample {
            example: example.title.text.clone(),
            reasons,
            span: example.line.span().clone(),
        }));
    }
    broken
}
