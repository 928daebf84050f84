//! Every size past which rulesmith refuses. `docs/limits.md` lists them for users.

/// A fuzzer needs each try to be short, so it gets this many times less work.
const FUZZING_DIVISOR: u64 = if cfg!(fuzzing) { 500 } else { 1 };

pub const RULE_FILE_BYTES: u64 = 16 << 20;
/// All the rule files that are loaded at once.
pub const RULE_BYTES: u64 = 32 << 20;
pub const TEXT_BYTES: u64 = 64 << 20;
/// All the pictures of one book.
pub const PICTURE_BYTES: u64 = 32 << 20;
/// The pictures of one chapter of a book, and also its charts.
pub const PICTURES: usize = 1_000;
/// One line, paragraph or table of a rulebook.
pub const PASSAGE_BYTES: usize = 1 << 20;
/// The paragraphs and table cells of a rulebook.
pub const PASSAGES: usize = 2_000_000;
/// The lines, table cells and marks such as `*` in a Markdown rulebook.
pub const MARKDOWN_MARKS: usize = 4_000_000;
/// Elements inside one another, in a DOCX or HTML rulebook.
pub const MARKUP_NESTING: usize = 256;
#[cfg(feature = "documents")]
pub const PDF_PAGE_LETTERS: usize = 1_000_000;
/// The memory and processor time of reading one PDF, where the system can hold a process to them.
#[cfg(unix)]
pub const PDF_BYTES: u64 = 1 << 30;
#[cfg(unix)]
pub const PDF_SECONDS: u64 = 60;
/// Parentheses, `if`s, blocks, calls, `uses` and `extends`.
pub const NESTING: usize = 64;
/// Operators and pool words in one expression. It bounds the depth of every tree walk.
pub const OPERATORS: usize = 500;
/// Lines in one rule, inherited ones included.
pub const DEFINITIONS: usize = 2_000;
/// The text compiled for one stack of rule sets, counting each line again wherever it is inherited.
pub const COMPILED_BYTES: usize = 64 << 20;
/// Rows in one ladder, table or `choose`.
pub const ROWS: usize = 2_000;
/// Rule sets loaded at once.
pub const SETS: usize = 500;
/// Rows in one table of odds.
pub const ODDS_ROWS: usize = 100_000;
pub const DICE: usize = 100_000;
pub const SIDES: i64 = 1_000_000;
/// The cards of one deck.
pub const CARDS: usize = 10_000;
/// The different faces of one deck, and all the faces of one declared die.
pub const FACES: usize = 10_000;
/// The terms of dice to roll in a score, a step or a given value.
pub const HANDFUL_TERMS: usize = 16;
/// The `decide` and `retry` lines of one rule.
pub const DECISIONS: usize = 100;
/// The options of one decision.
pub const OPTIONS: usize = 100_000;
/// The pools that one `strongest` compares.
pub const RIVAL_POOLS: usize = 16;
/// The situations that one table of best play is made from.
pub const SITUATIONS: usize = 20_000;
/// Steps in one roll, over all its calls and passes.
pub const STEPS: u64 = 20_000_000 / FUZZING_DIVISOR;
/// The throws and decisions that one roll waits for. It is played again after each.
pub const WAITS: usize = 1_000;
/// Characters shown of one line of a roll.
pub const LINE_SHOWN: usize = 1_000;
pub const TRACE_LINES: usize = 1_000;
/// All that the `say` lines inside the `repeat`s of one roll come to.
pub const REPEATED_SAY_BYTES: usize = 1 << 20;
/// Dice or choices listed in one message or trace line.
pub const LISTED: usize = 60;
/// Mistakes that one reading reports before it gives up.
pub const MISTAKES: usize = 10_000;
/// The figures of the rulebooks that are read at once.
pub const FIGURES: usize = 1_000_000;
/// Lines of one result in a terminal.
pub const LINES_SHOWN: usize = 20_000;
pub const DIAGNOSTICS_DRAWN: usize = 100;
/// Steps of work for one question about odds.
pub const ODDS_WORK: u64 = 1_000_000_000 / FUZZING_DIVISOR;
/// The same for each rule of a `diff` or a `book`.
pub const QUICK_WORK: u64 = 60_000_000 / FUZZING_DIVISOR;
/// The same for all the warnings of one set.
pub const WARNING_WORK: u64 = 150_000_000 / FUZZING_DIVISOR;
/// The same for all the rolls and odds of one command.
pub const COMMAND_WORK: u64 = 2 * ODDS_WORK;
/// The same for one row of `simulate`, if its rolls are long.
pub const SAMPLING_WORK: u64 = 10 * ODDS_WORK;
/// The size of any one table. A few are held at once.
pub const ODDS_BYTES: u64 = 200 << 20;
/// The most chance that open-ended dice may leave unresolved.
pub const UNRESOLVED: f64 = 1e-12;

/// Runs one level of a walk whose depth depends on the input, on a new stack if this one is low.
pub fn with_stack<R>(walk: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(512 << 10, 8 << 20, walk)
}
