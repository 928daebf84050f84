//! The names that a text can use: those of the rules, and the labels of a wording.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cues::{Cue, Cues, stem};
use crate::base::name::{Key, Name};
use crate::base::number::Number;
use crate::rulebook::formats::{Token, words_of};

/// Names of one or more words, by their first word.
#[derive(Default)]
pub struct Names(FxHashMap<Word, Vec<(Vec<Word>, Name)>>);

type Word = Box<str>;

impl Names {
    pub fn add(&mut self, name: &Name) {
        let words = words_of(&name.text);
        let Some(first) = words.first() else { return };
        let known = self.0.entry(first.clone()).or_default();
        if known.iter().all(|(other, _)| *other != words) {
            known.push((words, name.clone()));
        }
    }

    /// The longest name that `tokens` start with, and how many of them it takes.
    pub fn longest(&self, tokens: &[Token]) -> Option<(usize, &Name)> {
        let is_there = |words: &[Box<str>]| {
            words.len() <= tokens.len()
                && words
                    .iter()
                    .zip(tokens)
                    .all(|(word, token)| *word == token.key)
        };
        self.0
            .get(&tokens.first()?.key)?
            .iter()
            .filter(|(words, _)| is_there(words))
            .map(|(words, name)| (words.len(), name))
            .max_by_key(|&(length, _)| length)
    }

    /// Whether these tokens are only the end of a name, as `Hard` is in `Very Hard`.
    pub fn ends_a_longer(&self, tokens: &[Token], part: Range<usize>) -> bool {
        (part.start.saturating_sub(3)..part.start).any(|before| {
            self.longest(&tokens[before..])
                .is_some_and(|(length, _)| before + length >= part.end)
        })
    }

    pub fn exactly(&self, tokens: &[Token]) -> Option<&Name> {
        self.longest(tokens)
            .filter(|&(length, _)| length == tokens.len())
            .map(|(_, name)| name)
    }

    pub fn has(&self, name: &str) -> bool {
        let words = words_of(name);
        words
            .first()
            .and_then(|first| self.0.get(first))
            .is_some_and(|all| all.iter().any(|(other, _)| *other == words))
    }

    /// The first name anywhere in `tokens`, and where it is.
    pub fn find(&self, tokens: &[Token]) -> Option<(Range<usize>, &Name)> {
        (0..tokens.len()).find_map(|at| {
            self.longest(&tokens[at..])
                .map(|(length, name)| (at..at + length, name))
        })
    }
}

/// The kinds of `label` line.
pub const LABELS: [&str; 54] = [
    "attribute",
    "requires",
    "nothing",
    "uses",
    "example",
    "table",
    "difficulty",
    "modifier",
    "pronoun",
    "nobody",
    "supposing",
    "unless",
    "hint",
    "article",
    "vague",
    "failure",
    "and",
    "numbers",
    "skill",
    "name",
    "description",
    "trained",
    "possessions",
    "ticked",
    "check",
    "amount",
    "fate",
    "percentile",
    "sided",
    "adding",
    "subtracting",
    "multiplying",
    "dividing",
    "doubling",
    "halving",
    "rounding",
    "higher",
    "lower",
    "result",
    "total",
    "rolling",
    "case",
    "pointing",
    "tying",
    "parting",
    "filler",
    "plus",
    "minus",
    "times",
    "equals",
    "either",
    "upward",
    "downward",
    "through",
];

#[derive(Default)]
pub struct Lexicon {
    pub attribute_labels: Names,
    pub requirement_labels: Names,
    pub nothing: Names,
    pub basis_labels: Names,
    pub example_labels: Names,
    pub table_promises: Names,
    pub difficulty_columns: Names,
    pub difficulty_stems: FxHashSet<Box<str>>,
    pub modifier_columns: Names,
    /// One group for each `label pronoun` line, such as `he` and `his`.
    pronouns: Vec<Names>,
    nobody: Names,
    pub supposing: Names,
    pub unless: Names,
    pub hints: Names,
    pub articles: Names,
    pub vague: Names,
    pub failures: Names,
    pub skill_columns: Names,
    pub name_columns: Names,
    pub description_columns: Names,
    pub trained_columns: Names,
    pub possession_columns: Names,
    pub yes: Names,
    /// Words that show a sentence to be about the game's main roll.
    pub checks: Names,
    pub amounts: Names,
    pub fate_dice: Names,
    pub percentile_dice: Names,
    pub sided: Names,
    pub joining: Vec<Box<str>>,
    numbers: FxHashMap<Box<str>, Number>,

    /// By the stem of a word.
    cues: FxHashMap<Box<str>, Cues>,

    pub steps: Names,
    /// By the first ladder that has each step.
    pub step_numbers: FxHashMap<Key, Number>,
    pub skills: Names,
    pub skill_stems: FxHashSet<Box<str>>,
    pub attribute_stems: FxHashSet<Box<str>>,
    pub characters: Names,
    pub rules: Names,
    /// Each rule by its letters alone, since small capitals often come out with spaces in them.
    pub headings: FxHashMap<String, Key>,
    pub attributes: Names,
    pub talents: Names,
    pub values: Names,
    /// The steps or choices of each input and value that has them.
    pub options: FxHashMap<Key, Names>,
    /// The inputs and values that some rule has as a number.
    pub numeric: FxHashSet<Key>,
}

pub fn letters<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    words
        .into_iter()
        .flat_map(str::chars)
        .filter(|c| c.is_alphanumeric())
        .collect()
}

impl Lexicon {
    /// Whether a word such as `TN` says that a number is a target or a modifier.
    pub fn heads_a_ladder(&self, word: &Token) -> bool {
        self.difficulty_stems.contains(stem(&word.key))
            || self
                .modifier_columns
                .exactly(std::slice::from_ref(word))
                .is_some()
    }

    /// False if there is no such kind of label.
    pub fn label(&mut self, kind: &str, words: &[Name]) -> bool {
        let keys = words.iter().flat_map(|word| words_of(&word.text));
        let names = match kind {
            "attribute" => &mut self.attribute_labels,
            "requires" => &mut self.requirement_labels,
            "nothing" => &mut self.nothing,
            "uses" => &mut self.basis_labels,
            "example" => &mut self.example_labels,
            "table" => &mut self.table_promises,
            "difficulty" => {
                let first_words = words
                    .iter()
                    .filter_map(|label| words_of(&label.text).into_iter().next());
                self.difficulty_stems
                    .extend(first_words.map(|word| stem(&word).into()));
                &mut self.difficulty_columns
            }
            "modifier" => &mut self.modifier_columns,
            "pronoun" => self.pronouns.push_mut(Names::default()),
            "nobody" => &mut self.nobody,
            "supposing" => &mut self.supposing,
            "unless" => &mut self.unless,
            "hint" => &mut self.hints,
            "article" => &mut self.articles,
            "vague" => &mut self.vague,
            "failure" => &mut self.failures,
            "skill" => &mut self.skill_columns,
            "name" => &mut self.name_columns,
            "description" => &mut self.description_columns,
            "trained" => &mut self.trained_columns,
            "possessions" => &mut self.possession_columns,
            "ticked" => &mut self.yes,
            "amount" => &mut self.amounts,
            "check" => &mut self.checks,
            "fate" => &mut self.fate_dice,
            "percentile" => &mut self.percentile_dice,
            "sided" => &mut self.sided,
            "and" => {
                self.joining.extend(keys);
                return true;
            }
            "numbers" => {
                for (number, word) in keys.enumerate() {
                    self.numbers.insert(word, number.into());
                }
                return true;
            }
            _ => {
                let Some(cue) = Cue::of_label(kind) else {
                    return false;
                };
                for word in keys {
                    *self.cues.entry(stem(&word).into()).or_default() |= cue.into();
                }
                return true;
            }
        };

        for word in words {
            names.add(word);
        }
        true
    }

    pub fn add_rule(&mut self, name: &Name) {
        self.rules.add(name);
        self.headings
            .insert(letters([name.key.as_str()]), name.key.clone());
    }

    pub fn add_skill(&mut self, name: &Name) {
        self.skills.add(name);
        self.skill_stems
            .extend(words_of(&name.text).last().map(|word| stem(word).into()));
    }

    pub fn add_attribute(&mut self, name: &Name) {
        self.attributes.add(name);
        self.attribute_stems
            .extend(words_of(&name.text).last().map(|word| stem(word).into()));
    }

    pub fn cues(&self, token: &Token) -> Cues {
        self.cues_of(&token.key)
    }

    pub fn cues_of(&self, word: &str) -> Cues {
        self.cues_of_stem(stem(word))
    }

    pub fn cues_of_stem(&self, stem: &str) -> Cues {
        self.cues.get(stem).copied().unwrap_or_default()
    }

    /// The rule that a heading names, going by what comes before any bracket.
    pub fn rule_headed(&self, heading: &[Token]) -> Option<&Key> {
        let find = |words: &[Token]| {
            let name = words.iter().take_while(|token| !token.is("("));
            self.headings.get(&letters(name.map(|token| &*token.key)))
        };
        if let Some(rule) = find(heading) {
            return Some(rule);
        }

        // As in `4.2 Hide`.
        let first_word = heading.iter().position(Token::is_word)?;
        find(&heading[first_word..])
    }

    /// The step that a cell is, alone or with its number after it, and the words that name it.
    pub fn step_in<'t>(&self, cell: &'t [Token]) -> Option<(&Name, &'t [Token])> {
        let (length, step) = self.steps.longest(cell)?;
        let is_whole = cell.get(length).is_none_or(|next| next.is("("));
        is_whole.then_some((step, &cell[..length]))
    }

    /// The character whose name starts at this word. "A Guard" is one of a kind, and not the
    /// character of that name.
    pub fn character_at(&self, words: &[Token], at: usize) -> Option<&Name> {
        let follows_article = at > 0 && self.articles.exactly(&words[at - 1..at]).is_some();
        if follows_article || !words[at].is_capitalised() {
            return None;
        }
        self.characters.longest(&words[at..]).map(|(_, name)| name)
    }

    /// The group of the pronoun that `tokens` start with.
    pub fn pronoun(&self, tokens: &[Token]) -> Option<usize> {
        self.pronouns
            .iter()
            .position(|group| group.longest(tokens).is_some())
    }

    /// Gives number words their values.
    pub fn spell(&self, tokens: &mut [Token]) {
        for token in tokens.iter_mut().filter(|token| token.is_word()) {
            token.number = self.numbers.get(&token.key).copied();
        }
    }

    /// Whether `tokens` start with something that cannot be a person's name.
    pub fn is_nobody(&self, tokens: &[Token]) -> bool {
        [
            &self.nobody,
            &self.steps,
            &self.rules,
            &self.attributes,
            &self.values,
            &self.example_labels,
        ]
        .into_iter()
        .chain(&self.pronouns)
        .chain([&self.difficulty_columns])
        .any(|names| names.longest(tokens).is_some())
    }
}
