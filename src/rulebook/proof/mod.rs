//! Checks a rulebook's text against its rules, and drafts rules from a text.
//!
//! `layout` finds the sections, and `scene` the figures of each. Claims about those come from the
//! layout (`entry`, `table`), the phrases of a wording (`prose`, `replay`), the general `sources`
//! and `pins`. The `checker` judges them all.

mod checker;
mod claim;
mod cues;
mod entry;
mod findings;
mod import;
mod layout;
mod lexicon;
mod marked;
mod phrase;
mod pins;
mod prose;
mod reader;
mod replay;
mod report;
mod scene;
mod sources;
mod table;
mod wording;

use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use checker::Status;
pub use import::{import, import_into};
pub use lexicon::LABELS;
pub use marked::{Mark, MarkedBlock, MarkedPage, Run};
pub use pins::{ENDING as PINS_ENDING, NewPin, PinFile};
pub use report::{Handle, Proof, Unread};
pub use wording::Wording;

use crate::base::diagnostic::{Code, Diagnostic, Error, tidy};
use crate::base::source::{Source, Span};
use crate::compile::{Compiler, Id, Space};
use crate::rulebook::formats::{Document, Token};
use crate::rulebook::term::Values;
use layout::Section;
use pins::{Home, Homes};
use reader::Reader;
use scene::Scene;
use sources::Shapes;

fn span_of(words: &[Token]) -> Span {
    words[0].span.to(&words[words.len() - 1].span)
}

/// Reads any number of texts against one stack of rules.
pub struct Proofreader<'p, 'a> {
    wording: Wording<'a>,
    values: Values<'p, 'a>,
    shapes: Shapes,
    /// Whether each figure of a proof gets its `Handle`.
    pub gives_handles: bool,
}

/// What one reading learns about pins.
#[derive(Default)]
struct PinNews {
    /// Positions in the file.
    lost: Vec<usize>,
    found: Vec<NewPin>,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Checking,
    Pinning,
}

impl<'p, 'a> Proofreader<'p, 'a> {
    pub fn new(compiler: &'p Compiler<'a>) -> Result<Self, Error> {
        let proofreader = Self::with(compiler, Wording::new(compiler));
        Error::unless_empty(compiler.take_mistakes())?;
        Ok(proofreader)
    }

    pub fn with(compiler: &'p Compiler<'a>, wording: Wording<'a>) -> Self {
        let values = Values::new(compiler);
        Self {
            shapes: Shapes::new(&wording, &values),
            wording,
            values,
            gives_handles: false,
        }
    }

    /// Adds what it finds to `proof`.
    pub fn read(
        &self,
        document: &Document,
        pins: &PinFile,
        proof: &mut Proof,
    ) -> Result<(), Diagnostic> {
        let news = self.read_for(Purpose::Checking, document, pins, proof)?;
        proof.diagnostics.extend(
            news.lost
                .iter()
                .map(|&at| pins.pins[at].lost(document.source.name())),
        );
        proof.pins_checked += pins.pins.len() - news.lost.len();
        tidy(&mut proof.diagnostics);
        Ok(())
    }

    /// The text of a pin file that has `old`, and whatever else can now be explained.
    pub fn pin(&self, document: &Document, old: &PinFile) -> Result<String, Error> {
        let mut news = self.read_for(Purpose::Pinning, document, old, &mut Proof::default())?;
        news.lost.retain(|&at| old.pins[at].is_found);

        // A new pin is kept only if it finds its way back and holds, which one may not in a book
        // that repeats itself.
        let trial = PinFile::default().rewritten(&[], &news.found);
        let trial =
            PinFile::parse(&Source::new("", trial)).map_err(|diagnostics| Error { diagnostics })?;
        let sound = self.sound_pins(document, &trial);
        let mut seen = FxHashSet::default();
        news.found.retain(|pin| {
            sound.contains(&(pin.heading.as_str(), pin.line.as_str()))
                && seen.insert((pin.heading.clone(), pin.line.clone()))
        });
        Ok(old.rewritten(&news.lost, &news.found))
    }

    /// Checks some pins, and nothing else.
    pub fn read_pins(&self, document: &Document, file: &PinFile, proof: &mut Proof) {
        let homes = self.homes(document, file);
        if homes.iter().all(Vec::is_empty) {
            proof
                .diagnostics
                .extend(file.pins.iter().map(|pin| pin.lost(document.source.name())));
        }
        self.each_scene(document, &mut |at, _, scene| {
            let mut checker = checker::Checker::new(scene, &self.values);
            for (pin, home) in homes.get(at).into_iter().flatten() {
                checker.judge(file.pins[*pin].claim(home));
            }
            checker.report_failures();
            proof.diagnostics.append(&mut checker.diagnostics);
        });
    }

    /// The heading and line of each pin that is found and holds.
    fn sound_pins<'f>(
        &self,
        document: &Document,
        file: &'f PinFile,
    ) -> FxHashSet<(&'f str, &'f str)> {
        let homes = self.homes(document, file);
        let mut sound = FxHashSet::default();
        self.each_scene(document, &mut |at, _, scene| {
            let checker = checker::Checker::new(scene, &self.values);
            for (pin, home) in homes.get(at).into_iter().flatten() {
                let pin = &file.pins[*pin];
                if checker.holds(&pin.claim(home)) {
                    sound.insert((pin.heading.as_str(), pin.line.text()));
                }
            }
        });
        sound
    }

    fn read_for(
        &self,
        purpose: Purpose,
        document: &Document,
        file: &PinFile,
        proof: &mut Proof,
    ) -> Result<PinNews, Diagnostic> {
        let homes = self.homes(document, file);
        let mut is_found = vec![false; file.pins.len()];
        let mut news = PinNews::default();

        self.each_scene(document, &mut |at, section, scene| {
            if proof.is_full() {
                return;
            }
            let mut pinned = Vec::new();
            for (pin, home) in homes.get(at).into_iter().flatten() {
                is_found[*pin] = true;
                pinned.push(file.pins[*pin].claim(home));
            }
            let figures: Vec<_> = pinned.iter().filter_map(claim::Claim::figure).collect();

            let mut reader = Reader::new(&self.wording, &self.shapes, scene, &self.values);
            reader.read(section, self.rule_headed(section), pinned);
            if purpose == Purpose::Pinning {
                news.found.extend(pins::found(&reader.checker, &figures));
            }
            proof.entries_checked += reader.entries_checked;
            proof.add_section(reader.checker, &reader.stories, self.gives_handles);
        });

        // A phrase that does not fit a rule is no mistake of the author's.
        self.values.compiler.take_mistakes();
        if proof.is_full() {
            return Err(too_much(&document.source));
        }
        news.lost = (0..is_found.len()).filter(|&at| !is_found[at]).collect();
        Ok(news)
    }

    /// For each section, its pins by their position in the file.
    fn homes(&self, document: &Document, file: &PinFile) -> Vec<Vec<(usize, Home)>> {
        let mut by_section: Vec<Vec<(usize, Home)>> = Vec::new();
        if file.pins.is_empty() {
            return by_section;
        }

        let mut homes = Homes::new(&file.pins);
        self.each_scene(document, &mut |at, _, scene| {
            homes.look_in(scene, at);
            by_section.push(Vec::new());
        });
        for (pin, home) in homes.found.into_iter().enumerate() {
            if let Some(home) = home {
                by_section[home.section].push((pin, home));
            }
        }
        by_section
    }

    fn rule_headed(&self, section: &Section) -> Option<Id> {
        let key = self.wording.lexicon.rule_headed(&section.heading)?;
        self.values.compiler.catalog.find(Space::Rule, key)
    }

    /// Only one section is held at a time, so a whole book takes little memory.
    fn each_scene(&self, document: &Document, visit: &mut dyn FnMut(usize, &Section, &Scene)) {
        // The headings that the present section lies under, each with its rule.
        let mut outline: Vec<(u8, Option<Id>)> = Vec::new();
        let mut count = 0;
        layout::sections(document, &self.wording.lexicon, &mut |section| {
            if !section.is_continued {
                outline.retain(|&(level, _)| level < section.level);
                outline.push((section.level, self.rule_headed(&section)));
            }
            let rule = outline.iter().rev().find_map(|&(_, rule)| rule);
            visit(
                count,
                &section,
                &Scene::new(&section, rule, &self.wording.lexicon),
            );
            count += 1;
        });
    }
}

fn too_much(text: &Arc<Source>) -> Diagnostic {
    let message = format!(
        "`{}` has too many mistakes, or too many figures.",
        text.name()
    );
    Diagnostic::error(Code::Limit, message)
        .help("Check that these are its rules, or take it a chapter at a time.")
}
