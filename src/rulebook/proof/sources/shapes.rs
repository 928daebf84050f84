//! What the searches need to know of the rules: what each value is made from, and the words that
//! a book might use for it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bands::{Band, End, Ends};
use crate::base::name::{Key, Name};
use crate::compile::{Compiler, Id, Space};
use crate::plan::{Action, Op, Plan, Role, Target, Type, ValueId};
use crate::rulebook::formats::words_of;
use crate::rulebook::proof::cues::{Cue, stem};
use crate::rulebook::proof::lexicon::{Lexicon, Names};
use crate::rulebook::proof::scene::{Passage, Scene, stems};
use crate::rulebook::proof::wording::Wording;
use crate::rulebook::term::{Described, NumberRole, Play, Term, Values, WrittenLine};

/// A rule with more values than this is searched by its first ones.
const MOST_VALUES: usize = 127;
/// A word that more rules than this have says nothing about which is meant.
const MOST_RULES_OF_A_WORD: usize = 30;
/// The most rules that are tried for one passage.
const MOST_CANDIDATES: usize = 5;

// How much each sign says that a passage is about a rule, in bits.
const HEADS_SECTION: f64 = 2.5;
const IS_NAMED: f64 = 2.0;
const IS_CORE: f64 = 1.0;
const EACH_WORD: f64 = 0.5;

/// The stems of the words of a name.
pub type Stems = Vec<Box<str>>;

pub struct Shapes {
    pub rules: Vec<Shape>,
    /// For each stem, the rules that have it in a name of their own.
    by_stem: FxHashMap<Box<str>, Vec<usize>>,
    /// The roll that most skills are built on.
    core: Option<usize>,
    pub band_names: Names,
    bands: FxHashMap<Key, Vec<Band>>,
}

pub struct Shape {
    pub id: Id,
    pub plan: Arc<Plan>,
    pub title: Stems,
    /// One for each value of the plan.
    pub values: Vec<ValueShape>,
    pub described: Vec<Described>,
}

pub struct ValueShape {
    pub stems: Stems,
    pub reads: Reads,
    /// Whether the rule adds it to, or changes it from, those that it builds on.
    pub is_own: bool,
}

/// The values that one value is made from, directly or not, and whether dice are among them.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Reads(u128);

impl Reads {
    const DICE: Self = Self(1 << MOST_VALUES);

    fn only(id: ValueId) -> Self {
        Self(if id.index() < MOST_VALUES {
            1 << id.index()
        } else {
            0
        })
    }

    pub fn has(self, id: ValueId) -> bool {
        self.0 & Self::only(id).0 != 0
    }

    pub fn has_dice(self) -> bool {
        self.0 & Self::DICE.0 != 0
    }
}

/// A rule that a passage may be about.
pub struct Candidate<'s> {
    pub shape: &'s Shape,
    pub evidence: f64,
    pub is_named: bool,
    pub is_core: bool,
}

impl Shapes {
    pub fn new(wording: &Wording, values: &Values) -> Self {
        let mut shapes = Self {
            rules: Vec::new(),
            by_stem: FxHashMap::default(),
            core: None,
            band_names: Names::default(),
            bands: FxHashMap::default(),
        };
        for (id, plan) in &wording.plans {
            shapes.add_rule(Shape::new(*id, plan, wording, values));
            for line in values.lines(*id).iter() {
                shapes.add_band(line);
            }
        }

        let rolls = (0..shapes.rules.len())
            .rev()
            .filter(|&at| shapes.rules[at].plan.rolls_dice());
        shapes.core = rolls.max_by_key(|&at| wording.skills_built_on.get(&shapes.rules[at].id));

        for ty in values.compiler.kinds.all() {
            let Type::Step(ladder) = ty else { continue };
            for step in &ladder.steps {
                let term = Term::Listed {
                    owner: ladder.name.clone(),
                    name: step.name.clone(),
                };
                shapes.name_band(
                    &step.name,
                    &ladder.name,
                    Ends::Step(End {
                        number: step.number,
                        term,
                    }),
                );
            }
        }
        shapes
    }

    fn add_rule(&mut self, shape: Shape) {
        let own = shape
            .values
            .iter()
            .filter(|value| value.is_own)
            .flat_map(|value| &value.stems);
        for stem in shape.title.iter().chain(own) {
            let rules = self.by_stem.entry(stem.clone()).or_default();
            if rules.last() != Some(&self.rules.len()) {
                rules.push(self.rules.len());
            }
        }
        self.rules.push(shape);
    }

    fn add_band(&mut self, line: &WrittenLine) {
        let ends = |role| {
            let numbered = line
                .numbers
                .iter()
                .enumerate()
                .filter(|(_, number)| number.role == role);
            numbered
                .map(|(at, number)| End {
                    number: number.number,
                    term: line.term(at),
                })
                .collect::<Vec<_>>()
        };
        let (mut lows, mut highs) = (ends(NumberRole::BandLow), ends(NumberRole::BandHigh));
        if lows.len().max(highs.len()) == 1 {
            self.name_band(
                &line.name,
                &line.owner,
                Ends::Range {
                    low: lows.pop(),
                    high: highs.pop(),
                },
            );
        }
    }

    fn name_band(&mut self, name: &Name, owner: &Name, ends: Ends) {
        self.band_names.add(name);
        let bands = self.bands.entry(name.key.clone()).or_default();
        if bands.len() < MOST_RULES_OF_A_WORD {
            bands.push(Band {
                owner: owner.key.clone(),
                ends,
            });
        }
    }

    pub fn bands_named(&self, name: &Key) -> &[Band] {
        self.bands.get(name).map_or(&[], Vec::as_slice)
    }

    /// Leaves out of a play what one of its values does not depend on. Any input may bear on dice.
    pub fn trim(&self, play: &mut Play, value: &Name, compiler: &Compiler) {
        let shape = compiler
            .catalog
            .find(Space::Rule, &play.rule.key)
            .and_then(|id| self.of(id));
        let Some((shape, id)) =
            shape.and_then(|shape| Some((shape, shape.plan.find(value.key.as_str())?)))
        else {
            return;
        };
        let reads = shape.values[id.index()].reads;
        if !reads.has_dice() && shape.values.len() <= MOST_VALUES {
            play.dice.clear();
            play.inputs.retain(|(input, _)| {
                shape
                    .plan
                    .find(input.key.as_str())
                    .is_some_and(|id| reads.has(id))
            });
        }
    }

    pub fn of(&self, id: Id) -> Option<&Shape> {
        Some(
            &self.rules[self
                .rules
                .binary_search_by_key(&id, |shape| shape.id)
                .ok()?],
        )
    }

    /// A name of one word may be a common word too, unless it has its capital.
    fn is_mentioned(&self, shape: &Shape, passage: &Passage) -> bool {
        passage
            .words
            .iter()
            .any(|word| word.is_capitalised() && stem(&word.key) == &*shape.title[0])
    }

    /// The rules that a passage may be about, the likeliest first.
    pub fn candidates(&self, scene: &Scene, passage: &Passage) -> Vec<Candidate<'_>> {
        let present: FxHashSet<&str> = stems(passage.words).collect();
        let headed: FxHashSet<&str> = stems(scene.heading).collect();

        let mut shapes: Vec<&Shape> = scene.rule.and_then(|id| self.of(id)).into_iter().collect();
        for rules in present
            .iter()
            .chain(&headed)
            .filter_map(|&stem| self.by_stem.get(stem))
        {
            if rules.len() <= MOST_RULES_OF_A_WORD {
                shapes.extend(rules.iter().map(|&at| &self.rules[at]));
            }
        }
        shapes.extend(self.core.map(|at| &self.rules[at]));
        shapes.sort_by_key(|shape| shape.id);
        shapes.dedup_by_key(|shape| shape.id);

        let mut candidates = Vec::new();
        for shape in shapes {
            let is_titled_in = |stems: &FxHashSet<&str>| {
                !shape.title.is_empty() && shape.title.iter().all(|stem| stems.contains(&**stem))
            };
            let is_heading = scene.rule == Some(shape.id) || is_titled_in(&headed);
            let is_named = is_titled_in(&present)
                && (shape.title.len() > 1 || self.is_mentioned(shape, passage));
            let is_met =
                |value: &&ValueShape| value.stems.iter().any(|stem| present.contains(&**stem));
            let met = shape.values.iter().filter(is_met).count().min(4);

            let by_title = if is_heading {
                HEADS_SECTION
            } else {
                IS_NAMED * f64::from(is_named)
            };
            let is_core = self.core.is_some_and(|at| self.rules[at].id == shape.id);
            let evidence = by_title.max(IS_CORE * f64::from(is_core)) + EACH_WORD * met as f64;
            candidates.push(Candidate {
                shape,
                evidence,
                is_named: is_heading || is_named,
                is_core,
            });
        }
        candidates.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
        candidates.truncate(MOST_CANDIDATES);
        candidates
    }
}

impl Shape {
    fn new(id: Id, plan: &Arc<Plan>, wording: &Wording, values: &Values) -> Self {
        let reads = reads_of(plan);
        let bases = values
            .compiler
            .catalog
            .lineage(id)
            .into_iter()
            .filter(|&base| base != id);
        let inherited: Vec<&Arc<Plan>> = bases.filter_map(|base| wording.plan(base)).collect();

        let mut shapes = Vec::new();
        for (value, reads) in plan.values.iter().zip(reads) {
            let is_inherited = inherited
                .iter()
                .flat_map(|base| &base.values)
                .any(|other| other.name.span == value.name.span && other.role == value.role);
            shapes.push(ValueShape {
                stems: stems_of(&value.name.text, &wording.lexicon),
                reads,
                is_own: !is_inherited,
            });
        }
        Self {
            id,
            plan: plan.clone(),
            title: stems_of(&plan.name.text, &wording.lexicon),
            values: shapes,
            described: values
                .lines(id)
                .iter()
                .flat_map(|line| line.described.clone())
                .collect(),
        }
    }

    /// The numbers that the rule works out.
    pub fn results(&self) -> impl Iterator<Item = ValueId> {
        let values = self.plan.visible().take(MOST_VALUES);
        values
            .filter(|(_, value)| !value.role.is_input() && value.is_scalar && value.ty.is_numeric())
            .map(|(id, _)| id)
    }

    /// The inputs that a value is made from, apart from talents and things.
    pub fn inputs_of(&self, result: ValueId) -> Vec<ValueId> {
        let reads = self.values[result.index()].reads;
        let inputs = self
            .plan
            .visible()
            .filter(|&(id, value)| value.role == Role::Input && reads.has(id));
        inputs.map(|(id, _)| id).collect()
    }
}

pub fn stems_of(name: &str, lexicon: &Lexicon) -> Stems {
    let words = words_of(name);
    let telling = words.iter().filter(|word| {
        word.starts_with(char::is_alphabetic) && !lexicon.cues_of(word).has(Cue::Filler)
    });
    telling.map(|word| stem(word).into()).collect()
}

/// The characters that some passages name.
pub fn characters_in(passage: &Passage, scene: &Scene, values: &Values) -> Vec<Id> {
    let mut found = Vec::new();
    for at in 0..passage.words.len() {
        if let Some(name) = scene.lexicon.character_at(passage.words, at) {
            found.extend(
                values
                    .compiler
                    .catalog
                    .find(Space::Character, &name.key)
                    .filter(|id| !found.contains(id)),
            );
        }
    }
    found
}

fn reads_of(plan: &Plan) -> Vec<Reads> {
    let mut slots = vec![0; plan.slots.len()];
    let mut pools = vec![0; plan.pools.len()];

    for step in &plan.steps {
        for op in &step.ops {
            let is_thrown = matches!(op, Op::Draw { .. })
                || matches!(op, Op::Call { call, .. } if plan.calls[call.index()].plan.rolls_dice());
            let mut read = if is_thrown { Reads::DICE.0 } else { 0 };
            op.each_slot(&plan.calls, &mut |slot| read |= slots[slot.index()]);
            for pool in op.sources() {
                read |= pools[pool.index()];
            }
            op.each_target(&plan.calls, &mut |target| match target {
                Target::Slot(slot) => slots[slot.index()] |= read,
                Target::Pool(pool) => pools[pool.index()] |= read,
            });
        }

        if let Action::Define(id) = step.action {
            for slot in plan.value(id).base.slots() {
                slots[slot.index()] |= Reads::only(id).0;
            }
        }
    }
    plan.values
        .iter()
        .map(|value| Reads(slots[value.place.slot.index()]))
        .collect()
}
