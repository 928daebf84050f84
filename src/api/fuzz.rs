//! What the fuzzers in `fuzz/` run. Beyond not panicking, the ways of using a plan must agree.

use std::path::Path;
use std::sync::LazyLock;

use crate::analysis::check::check;
use crate::analysis::examples::examples_of;
use crate::api::question::Question;
use crate::api::rules::Rules;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Source;
use crate::compile;
use crate::compile::{Compiler, Space};
use crate::odds::Sampling;
use crate::project::files::{Disk, Memory};
use crate::project::load::Loader;
use crate::project::people::People;
use crate::query::chances::{Method, shown_input};
use crate::query::roll::Shown;
use crate::query::survey::Survey;
use crate::render;
use crate::render::book::{Book, Contents, Edition, Manuscript, PicturesIn};
use crate::rulebook::formats::Document;
use crate::rulebook::proof::{PinFile, Proof, Proofreader, Wording, import};
use crate::syntax;

const NAME: &str = "fuzz.rules";

static GAMES: LazyLock<[Rules; 2]> = LazyLock::new(|| {
    ["soterion", "wfrp2e"].map(|name| Rules::load([name]).expect("a shipped set"))
});

/// What a pin file is read against.
const PINNED_TEXT: &str = "\
# The ferry

Example: Ivo has 47 coins. He pays a toll of 13 coins, which leaves 34 coins.
The ferryman takes 65 coins from Ada, who has a mule.

| Load | Toll |
|---|---|
| Mule | 5 |
";

/// A rule file, through formatting, checking, its examples, rolls, odds and its book.
pub fn rules(text: &str) {
    if let Ok(formatted) = syntax::format(&Source::new(NAME, text)) {
        assert_eq!(
            syntax::format(&Source::new(NAME, &formatted)).ok(),
            Some(formatted),
            "formatting is not settled"
        );
    }
    let mut loader = Loader::new(&Disk);
    let Ok(sets) = loader.texts([(NAME, text)]) else {
        return;
    };
    let rules = Rules::of(compile::Stack::new(&sets));
    let compiler = Compiler::new(&rules.stack);
    let (people, set) = (People::new(&compiler), rules.stack.sets.len() - 1);
    loader.mistakes.extend(check(&people, set, true));
    render::draw_all(&loader.mistakes, false);
    if loader.mistakes.iter().any(Diagnostic::is_error) {
        return;
    }
    for verdict in examples_of(&compiler, set)
        .iter()
        .filter_map(|example| example.judge(&people))
    {
        render::draw_all(&verdict.failures, false);
    }
    let all: Vec<_> = compiler.catalog.all(Space::Rule).collect();
    for &(id, rule) in all.iter().rev().take(3) {
        let Ok(compiled) = compiler.compile(&id.into(), &[]) else {
            continue;
        };
        let (plan, survey) = (&compiled.plan, Survey::new(&compiler, id, &compiled.plan));
        agrees(
            &survey
                .required
                .iter()
                .fold(rules.ask(&rule.name.text), |question, axis| {
                    let input = plan.value(axis.id);
                    question.input(
                        input.name.key.as_str(),
                        shown_input(input, survey.typical(axis)),
                    )
                }),
        );
    }
    if set == 0 {
        for edition in [Edition::Players, Edition::Designer] {
            stays_text(&people, edition, &[]);
        }
    }
}

/// Makes a book in both formats, in which nothing of the author's may have become a script.
fn stays_text(people: &People, edition: Edition, chapters: &[Manuscript]) {
    let contents = Contents {
        edition,
        chapters,
        pictures: &PicturesIn(&Memory::default()),
    };
    let Ok(book) = Book::new(people, &contents) else {
        return;
    };
    assert_eq!(book.html().matches("<script").count(), 1);

    let mut from_markdown = String::new();
    let markdown = book.markdown();
    pulldown_cmark::html::push_html(&mut from_markdown, pulldown_cmark::Parser::new(&markdown));
    assert!(!from_markdown.contains("<script"), "{markdown}");
}

/// A dice expression, as it is typed on the command line.
pub fn dice(text: &str) {
    agrees(&Rules::none().ask(text));
}

/// A rulebook, through `proof` and `import`. Its length picks the format and the game.
pub fn text(bytes: &[u8]) {
    let path = ["a.txt", "a.md", "a.html"][bytes.len() % 3];
    let Ok(document) = Document::from_bytes(Path::new(path), bytes, |_| Ok(None)) else {
        return;
    };
    let (compiler, mut proof) = (
        Compiler::new(&GAMES[bytes.len() % 2].stack),
        Proof::default(),
    );
    let proofreader = Proofreader::with(&compiler, Wording::new(&compiler));
    let _ = proofreader.read(&document, &PinFile::default(), &mut proof);
    let _ = proofreader.pin(&document, &PinFile::default());
    if let Ok(pins) = PinFile::parse(&document.source) {
        let _ = proofreader.read(&document, &pins, &mut proof);
    }
    render::draw_all(&proof.diagnostics, false);
    if let Ok(draft) = import(std::slice::from_ref(&document)) {
        let error = Rules::from_text([(NAME, &draft.text)]).err();
        assert!(
            error.is_none(),
            "the draft has a mistake: {error:?}\n{}",
            draft.text
        );
    }
}

/// A pin file, through `proof` and `--pin`. Writing it back must lose none of its pins.
pub fn pins(text: &str) {
    let pins = match PinFile::parse(&Source::new("a.md.pins", text)) {
        Ok(pins) => pins,
        Err(mistakes) => return drop(render::draw_all(&mistakes, false)),
    };
    let document = Document::from_bytes(Path::new("a.md"), PINNED_TEXT.as_bytes(), |_| Ok(None));
    let document = document.expect("a text");
    let compiler = Compiler::new(&GAMES[0].stack);
    let proofreader = Proofreader::with(&compiler, Wording::new(&compiler));

    let mut proof = Proof::default();
    let _ = proofreader.read(&document, &pins, &mut proof);
    render::draw_all(&proof.diagnostics, false);
    let _ = proofreader.pin(&document, &pins);

    let rewritten = pins.rewritten(&[], &[]);
    let reread = PinFile::parse(&Source::new("a.md.pins", &rewritten));
    assert_eq!(
        reread.ok().map(|reread| reread.pins.len()),
        Some(pins.pins.len()),
        "pins were lost"
    );
}

/// A manuscript, through `weave`, which must leave one with no holes just as it is.
pub fn holes(text: &str) {
    let manuscript = Source::verbatim("a.md".to_owned(), text.to_owned());
    match render::weave(&manuscript, &Compiler::new(&GAMES[0].stack)) {
        Ok(woven) => assert!(woven.holes > 0 || woven.text == text, "the text changed"),
        Err(error) => drop(render::draw_all(error.diagnostics(), false)),
    }

    let no_rules = Rules::none();
    let compiler = Compiler::new(&no_rules.stack);
    stays_text(
        &People::new(&compiler),
        Edition::Players,
        &[Manuscript {
            text: Source::new("a.md", text),
            pins: None,
        }],
    );
}

/// A roll can be replayed from its dice, and the odds allow what it came to.
fn agrees(question: &Question) {
    let (roll, odds) = (question.roll(1), question.odds());
    let _ = question.chances(&Method::Sampled(Sampling::on_one_thread(20, 1)), |_| {});
    if let Ok(odds) = &odds {
        let _ = (
            render::odds(odds),
            render::csv(odds),
            render::chart(odds, None),
        );
    }
    let roll = match roll {
        Ok(roll) => roll,
        Err(error) => return drop(render::draw_all(error.diagnostics(), false)),
    };
    roll.to_string();
    // A symbol die's faces need not be names that can be typed back.
    if roll
        .dice
        .iter()
        .all(|face| matches!(face, Shown::Number(_)))
    {
        let faces: Vec<String> = roll.dice.iter().map(Shown::to_string).collect();
        let replayed = question
            .replay(&faces.join(","))
            .expect("a roll's own dice");
        assert_eq!(
            format!("{:?}", (&replayed.outcome, &replayed.values)),
            format!("{:?}", (&roll.outcome, &roll.values))
        );
    }
    let Some(row) = odds
        .as_ref()
        .ok()
        .map(|odds| &odds.rows[0])
        .filter(|row| row.unresolved == 0.0)
    else {
        return;
    };
    match (&roll.outcome, &roll.result, &row.distribution) {
        (Some(outcome), ..) => assert!(
            row.chance_of(outcome).is_some(),
            "the odds rule out {outcome}"
        ),
        (None, Some(result), Some(all)) => {
            assert!(
                all.points.iter().any(|point| point.value.is_same(result)),
                "the odds rule out {result}"
            );
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    /// Runs each target on the files under `tests/fuzzed/TARGET`. The targets assert.
    #[test]
    fn the_targets_hold_on_saved_inputs() {
        let found = |target: &str| {
            let folder = fs::read_dir(format!(
                "{}/tests/fuzzed/{target}",
                env!("CARGO_MANIFEST_DIR")
            ))
            .unwrap();
            folder.map(|entry| fs::read(entry.unwrap().path()).unwrap())
        };
        found("rules").for_each(|bytes| super::rules(&String::from_utf8_lossy(&bytes)));
        found("dice").for_each(|bytes| super::dice(&String::from_utf8_lossy(&bytes)));
        found("pins").for_each(|bytes| super::pins(&String::from_utf8_lossy(&bytes)));
        found("holes").for_each(|bytes| super::holes(&String::from_utf8_lossy(&bytes)));
        found("text").for_each(|bytes| super::text(&bytes));
    }
}
