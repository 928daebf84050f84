//! The stable code of each kind of mistake.

use std::fmt;

use serde::{Serialize, Serializer};

macro_rules! codes {
    ($($code:ident $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Code {
            $($code,)*
        }

        impl Code {
            #[cfg(test)]
            pub const ALL: &[Code] = &[$(Code::$code,)*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Code::$code => $text,)*
                }
            }
        }
    };
}

codes! {
    // Reading a file.
    Syntax "syntax",
    UnknownKeyword "unknown-keyword",
    Misplaced "misplaced",
    Unclosed "unclosed",
    Ambiguous "ambiguous",
    // Making sense of it.
    UnknownName "unknown-name",
    Duplicate "duplicate",
    WrongKind "wrong-kind",
    Cycle "cycle",
    DiceOutsideRoll "dice-outside-roll",
    EndlessRoll "endless-roll",
    BadDice "bad-dice",
    Empty "empty",
    MissingRow "missing-row",
    OverlappingRows "overlapping-rows",
    OutcomeOrder "outcome-order",
    NothingToChange "nothing-to-change",
    Conflict "conflict",
    NoAim "no-aim",
    // Running it.
    MissingInput "missing-input",
    BadInput "bad-input",
    Arithmetic "arithmetic",
    NoOutcome "no-outcome",
    NotRolled "not-rolled",
    OffLadder "off-ladder",
    WrongDice "wrong-dice",
    WrongAnswer "wrong-answer",
    ImpossibleFact "impossible-fact",
    Unsettled "unsettled",
    FailedExample "failed-example",
    NotAMisprint "not-a-misprint",
    RankNotAllowed "rank-not-allowed",
    // Its design and layout.
    UnreachableOutcome "unreachable-outcome",
    UnreachableRow "unreachable-row",
    LadderOrder "ladder-order",
    BackwardsRank "backwards-rank",
    UnusedInput "unused-input",
    UnusedAim "unused-aim",
    LeftOut "left-out",
    NaturalSum "natural-sum",
    Unformatted "unformatted",
    // Proofreading a text.
    WrongStep "wrong-step",
    WrongEntry "wrong-entry",
    WrongRow "wrong-row",
    WrongSum "wrong-sum",
    WrongExample "wrong-example",
    BrokenPin "broken-pin",
    LostPin "lost-pin",
    DoubtfulEntry "doubtful-entry",
    MissingTable "missing-table",
    ScrambledTable "scrambled-table",
    UnknownSkill "unknown-skill",
    NotRead "not-read",
    NotPrinted "not-printed",
    StaleChapter "stale-chapter",
    // Around it.
    Limit "limit",
    Unreadable "unreadable",
    CommandLine "command-line",
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::Code;

    #[test]
    fn the_manual_lists_every_code() {
        let manual = include_str!("../../../docs/errors.md");
        for code in Code::ALL {
            assert!(
                manual.contains(&format!("\n### `{code}`\n")),
                "{code} is not in docs/errors.md"
            );
        }
    }
}
