//! Generates small rules that use every pool word, calls and loops.

use proptest::prelude::*;
use proptest::sample::select;

pub const LIBRARY: &str = r#"
die Odd { 0, 2, 2, 5 }
die Sign { blank, star, 1 star star, 3 moon }
mechanic Check {
  input bonus: number = 0
  refuse "Too much." when bonus > 6
  outcome Free when bonus = 0
  roll total = d3 + bonus
  outcome Pass when total > 3
  outcome Fail otherwise
}
table Nested on d3 { 1: d2, 2: Check(bonus: 1), 3: 7 }
"#;

pub type Text = BoxedStrategy<String>;

fn one_of(words: &'static [&'static str]) -> Text {
    select(words).prop_map(str::to_owned).boxed()
}

/// Fills the `@`s of one of the templates, each with its own draw from `part`.
fn filled(templates: &'static [&'static str], part: Text) -> Text {
    (select(templates), prop::collection::vec(part, 3))
        .prop_map(|(template, parts)| {
            parts.iter().fold(template.to_owned(), |text, part| {
                text.replacen('@', part, 1)
            })
        })
        .boxed()
}

fn viewed(pool: Text) -> Text {
    let words = &[
        "(@ keep highest 2)",
        "(@ keep lowest 1)",
        "(@ drop lowest 1)",
        "(@ drop highest 1)",
        "(@ showing 2 or more)",
        "(@ showing 1, 3)",
        "(@ showing top face)",
        "(@ joined with @)",
        "(@ without @)",
        "(@ beating @)",
        "(@ meeting @)",
        "largest_set(@)",
        "longest_run(@)",
        "distinct(@)",
        "matching(@)",
        "(@ scored as (4 - face))",
        "(@ scored as (if face = 1 then 10 else face))",
        "natural(@)",
        "(@ except @)",
        "set_sizes(@)",
        "(@ scored as (sides(face) - face))",
    ];
    pool.prop_recursive(2, 4, 2, |inner| filled(words, inner))
        .boxed()
}

fn thrown(is_open: bool) -> Text {
    let dice = one_of(&[
        "2d3",
        "3d2",
        "d4",
        "3d3",
        "2dF",
        "2 of Odd",
        "2 of Sign",
        "0d6",
        "2d4",
        "(d2 joined with d3 joined with d4)",
    ]);
    let again: &[&str] = if is_open {
        &[
            "(@ explode on 2)",
            "(@ compound on top face)",
            "(@ reroll on 1)",
            "(@ explode on 3 or more)",
            "(@ keep highest 2 explode on top face)",
            "(@ keep lowest 2 reroll on 1)",
        ]
    } else {
        &[
            "@",
            "@",
            "(@ explode once on top face)",
            "(@ compound once on 2)",
            "(@ reroll once on 1)",
            "(@ reroll one die on 2 or less)",
            "(@ keep highest 1 explode once on 2..3)",
            "(@ reroll up to 2 dice on 1..2)",
            "(@ drop lowest 1 reroll once on 2 or less)",
            "(@ drop highest 1 reroll one die on 3 or more)",
            "(@ explode one die on 2)",
        ]
    };
    viewed(filled(again, dice))
}

fn number(pools: &'static [&'static str]) -> Text {
    let asked = filled(
        &[
            "sum(@)",
            "count(@)",
            "sides(@)",
            "highest(@)",
            "lowest(@)",
            "highest(@, 2)",
            "lowest(@, 2)",
            "groups(@, 3)",
            "strongest(@, @)",
            "strongest(@, @, @)",
        ],
        viewed(one_of(pools)),
    );
    let words = &[
        "(@ + @)",
        "(@ - @ + 1)",
        "(2 * @ - @)",
        "max(@, @)",
        "(if @ > 1 then @ else @)",
        "(@ / 2)",
    ];
    asked
        .prop_recursive(2, 4, 2, |inner| filled(words, inner))
        .boxed()
}

/// A second roll, which may depend on the first.
fn second() -> Text {
    let small = || {
        number(&["a"])
            .prop_map(|number| format!("min(2, abs({number}) rounded down)"))
            .boxed()
    };
    let words = &[
        "(@)d2",
        "d(1 + @)",
        "d3 when @ > 0",
        "if @ = 1 then a reroll once on 1..2 else a",
        "a reroll once on @",
        "a reroll only (a keep lowest @)",
        "a reroll all except matching(a)",
        "a keep highest @",
        "a showing @ or more",
        "if @ > 0 then 2d2 else a",
        "a explode once on 1 when @ < 2",
        "@ of Nested joined with d2",
    ];
    prop_oneof![thrown(false), filled(words, small())].boxed()
}

pub fn rule(is_open: bool) -> Text {
    let extra = one_of(&[
        "let z = 0",
        "let z = 0",
        "roll z = Nested",
        "roll try = Check(bonus: x rounded down)\nlet z = if try is Pass then try.total else 0",
        "roll try = Check(bonus: 2) when x > 2\nlet z = x > 2 and try is Fail",
        "roll all = 2 of Check(bonus: count(a) * 2)\nlet z = count(Pass in all)",
        "track z from 0\ntrack n from 0\nrepeat up to 2 times until z > 2 {\n\
         roll r = d2\nnext z = z + r + count(a showing n)\nnext n = n + 1\n}",
        "track z from count(b)\nrepeat 2 times {\n\
         roll r = Check(bonus: z + 3)\nnext z = z + 2 when r is Pass\n}",
    ]);
    let second = if is_open {
        one_of(&["d2", "a keep lowest 1", "a reroll once on 1"])
    } else {
        second()
    };
    (
        thrown(is_open),
        second,
        number(&["a", "b"]),
        number(&["a", "b"]),
        extra,
    )
        .prop_map(|(a, b, x, y, extra)| {
            format!(
                "mechanic M {{\nroll a = {a}\nroll b = {b}\nlet x = {x}\nlet y = {y}\n\
                 {extra}\noutcome High when x > y\noutcome Low otherwise\n}}"
            )
        })
        .boxed()
}

/// Lines that end with `x`, `y` and `z`, as a rule.
fn mechanic(parts: Vec<Text>) -> Text {
    let ending = "outcome High when x > y\noutcome Low otherwise";
    lines(parts)
        .prop_map(move |lines| format!("mechanic M {{\n{lines}\n{ending}\n}}"))
        .boxed()
}

/// Words that keep dice and roll them again, in any order, on dice of several sizes.
pub fn with_chains(is_open: bool) -> Text {
    let finite = &[
        "(@ keep highest 2)",
        "(@ keep lowest 2)",
        "(@ keep highest 0)",
        "(@ drop lowest 1)",
        "(@ drop highest 1)",
        "(@ showing 2 or more)",
        "(@ scored as (3 - face))",
        "(@ reroll one die on 1..2)",
        "(@ reroll up to 2 dice on 2 or more)",
        "(@ reroll once on 1)",
        "(@ explode once on top face)",
        "(@ explode one die on 2)",
        "(@ compound once on top face)",
        "(@ joined with d2)",
    ];
    let open = &[
        "(@ explode on top face)",
        "(@ compound on top face)",
        "(@ explode on 3 or more)",
    ];
    let dice = one_of(&[
        "3d2",
        "3d3",
        "(d2 joined with d3)",
        "(2d3 joined with d4)",
        "(d2 joined with Odd)",
    ]);

    let middle = if is_open {
        filled(open, one_of(&["a"]))
    } else {
        filled(finite, one_of(&["a"]))
    };
    mechanic(vec![
        filled(&["roll a = @"], filled(finite, dice)),
        filled(&["roll b = @"], middle),
        filled(&["roll c = @"], filled(finite, one_of(&["b"]))),
        filled(
            &["let x = @"],
            filled(
                &["sum(@)", "highest(@)", "count(@ showing 2)", "sides(@)"],
                one_of(&["c"]),
            ),
        ),
        one_of(&[
            "let y = 2",
            "let y = lowest(c)",
            "let y = sum(a)",
            "let y = count(b showing top face)",
        ]),
        one_of(&["let z = 0", "let z = sum(c except b)"]),
    ])
}

/// Several pools that are compared with one another.
pub fn with_contests() -> Text {
    let roll = || {
        one_of(&[
            "d3",
            "2d2",
            "d4 - 1",
            "d3 / 2",
            "(2d3 keep highest 1)",
            "6 / (d3 - 1) when no",
        ])
    };
    mechanic(vec![
        filled(&["roll a = @\nroll b = @\nroll c = @"], roll()),
        one_of(&["roll e = d3", "roll e = 2d2", "let e = a + 1"]),
        one_of(&[
            "let best = max(a, b, c, e)",
            "let best = min(a, b, c, e)",
            "let best = max(a, b, c)",
        ]),
        one_of(&[
            "let x = if a = best then 1 else if b = best then 2 else if c = best then 3 else 4",
            "let x = count(a >= b and a >= c and a > e) + 2 * count(b > c and b > e)",
            "let x = count(best > b) + count(c != best) + count(max(a, b) < e)",
        ]),
        one_of(&[
            "let y = 2",
            "let y = best",
            "let y = count(a = best)",
            "let y = a - b",
        ]),
        one_of(&[
            "let z = 0",
            "let z = best * 2",
            "let z = count(min(a, b) = c)",
        ]),
    ])
}

/// Dice that are thrown to join the sets among earlier ones.
pub fn with_sets_across_rerolls() -> Text {
    let worth = &[
        "count(@ showing 1) ^ 2 + count(@ showing 2) ^ 2 + count(@ showing 3) ^ 2",
        "sum(set_sizes(@))",
        "count(largest_set(@)) + sum(@ scored as (face * face))",
    ];
    mechanic(vec![
        one_of(&["roll a = 3d3", "roll a = 2d3 joined with d2"]),
        filled(&["let y = @"], filled(worth, one_of(&["a"]))),
        one_of(&["let kept = matching(a)", "let kept = largest_set(a)"]),
        one_of(&[
            "roll fresh = (3 - count(kept))d3 when y < 6",
            "roll fresh = (3 - count(kept))d3",
        ]),
        one_of(&[
            "let b = kept joined with fresh",
            "let b = if y < 6 then kept joined with fresh else a",
        ]),
        one_of(&[
            "let c = b",
            "roll last = (3 - count(matching(b)))d2\nlet c = matching(b) joined with last",
        ]),
        filled(&["let x = @"], filled(worth, one_of(&["c"]))),
        filled(&["let z = @"], filled(worth, one_of(&["b"]))),
    ])
}

/// Two tracks that move one way, both ways or not at all.
pub fn with_loops() -> Text {
    mechanic(vec![
        one_of(&["track x from 4\ntrack y from 3\ntrack z from 0"]),
        one_of(&[
            "repeat until x <= 0 or y <= 0 {",
            "repeat up to 3 times until x <= 0 or y <= 0 {",
            "repeat until x <= 0 or x > 5 or y <= 0 {",
        ]),
        one_of(&["roll a = d3", "roll a = d2 + 1", "roll a = d3 when y > 1"]),
        one_of(&[
            "roll b = d2",
            "roll b = d2 when a < x",
            "roll b = Check(bonus: 1)",
        ]),
        one_of(&[
            "next x = x - a",
            "next x = max(0, x - a + 1)",
            "next x = min(5, max(x + 2 - a, -1))",
            "next x = x - 1 when a > 1",
            "next x = x / a rounded down",
        ]),
        one_of(&[
            "next y = y - b",
            "next y = 1 - b + y",
            "next y = y - 1 when b > 1",
            "next y = 3 - a - b",
        ]),
        one_of(&[
            "next z = a\n}",
            "next z = min(2, z + 1)\n}",
            "next z = z + 1 / 2 when x = 4\n}",
        ]),
    ])
}

pub const GAME_LIBRARY: &str = r#"
deck Shared { 1..2 sun, 1..2 moon, 3 }
ladder Usage { Gone: 0, Small: d2, Large: d3 }
ladder Band { Low: 0..2, Middle: 3..4, High: 5 or more }
mechanic Flip {
  deck bag { 1, 2 (2 times), 4 }
  roll total = draw from bag
}
mechanic Peek { roll total = draw from Shared }
mechanic Try {
  input luck: 0 or more = 0
  roll total = d3
  decide spent: 0..luck when outcome is Fail
  adjust total by spent
  outcome Pass when total >= 3
  outcome Fail otherwise
  aim for Pass
}
"#;

/// Lines that are each chosen from a list of their own.
fn lines(parts: Vec<Text>) -> Text {
    parts.prop_map(|lines| lines.join("\n")).boxed()
}

/// The values `x` and `y`, read from the pools `a` and `b`.
fn readings() -> Text {
    filled(&["let x = @\nlet y = @"], number(&["a", "b"]))
}

pub fn with_cards() -> Text {
    let drawn = one_of(&[
        "draw 2 from bag",
        "draw 3 from bag",
        "draw 9 from bag",
        "draw from bag explode on 2",
        "draw 2 from bag reroll once on 1",
        "draw 2 from bag reroll on 1",
        "draw from bag compound on 1..2",
        "draw 2 from Shared",
        "((draw 2 from Shared) showing sun)",
        "(draw from bag) joined with d3",
    ]);
    lines(vec![
        one_of(&[
            "deck bag { 1..3, 2 star }",
            "deck bag { 1 (2 times), 2 (2 times), 3 star }",
            "deck bag { 1, 2 (0 times) }",
            "roll n = d2\ndeck bag { 1..2, 3 (n times) }",
        ]),
        filled(&["roll a = @"], viewed(drawn)),
        one_of(&[
            "roll b = draw from bag",
            "roll b = draw count(a) from Shared",
            "roll b = draw 2 from bag when a > 2",
            "roll b = a reroll only (a keep lowest 1)",
            "roll b = 2 of Peek",
            "roll call = Flip(bag)\nlet b = call.total joined with a",
            "roll call = Flip\nlet b = call.total joined with a",
            "track b: rolled dice from a\nrepeat 2 times {\n\
             roll card = draw from Shared\nnext b = (b joined with card) drop lowest 1\n}",
        ]),
        readings(),
    ])
}

pub fn with_retries() -> Text {
    lines(vec![
        one_of(&[
            "roll a = d3",
            "roll a = 2d2",
            "roll a = draw from Shared",
            "roll a = d2 explode once on 2",
        ]),
        one_of(&[
            "roll b = d2",
            "roll b = (count(a showing 1))d2",
            "roll b = draw from Shared",
        ]),
        one_of(&[
            "let total = sum(a)",
            "let total = a + b",
            "let total = a + again",
        ]),
        one_of(&[
            "outcome Bad when total <= 1\noutcome Fair when total <= 3\noutcome Good otherwise",
        ]),
        filled(
            &[
                "retry again: once @",
                "retry again: up to 2 times @",
                "retry again: once @\nretry more: once @",
            ],
            one_of(&[
                "",
                "when outcome is not Good",
                "when highest(a) = 1",
                "keeping the highest total",
                "keeping Fair, then the lowest total when outcome is not Bad",
            ]),
        ),
        one_of(&[
            "",
            "finally outcome = Bad when again > 0 and outcome is Fair",
        ]),
        one_of(&["let x = total + (if outcome is Bad then 10 else 0)\nlet y = 10 * again + b"]),
    ])
}

pub fn with_dice_as_values() -> Text {
    let code = one_of(&[
        "d3",
        "2d2 + 1",
        "d2 + d3",
        "0",
        "d3 + d2 - 2",
        "(if n = 1 then d2 else 2d3)",
    ]);
    lines(vec![
        one_of(&["roll n = d2"]),
        filled(
            &[
                "let code: dice to roll = @",
                "let code: dice to roll = @ + @",
            ],
            code,
        ),
        one_of(&["", "adjust code by -1d2", "adjust code by d3 when n = 2"]),
        one_of(&[
            "roll a = code",
            "roll a = code keep highest 1",
            "roll a = code reroll once on 1",
        ]),
        one_of(&[
            "roll b = (count(code))d2",
            "track supply: Usage from Large\nrepeat up to 2 times until supply is Gone {\n\
             roll burn = supply\nnext supply = supply shifted by -1 when burn <= n\n}\nroll b = supply",
            "choose cell by count(a) {\nby n: 1 | 2\n0..1: d2 | 5\n2 or more: 1 | d3\n}\nroll b = (cell)d1",
            "let band: Band = max(0, sum(a))\nshift band by n - 1\nroll b = (band)d1",
        ]),
        readings(),
        one_of(&[
            "",
            "finally x = min(x, 3)",
            "adjust y by n\nfinally y = y * 2 when x > 1\nfinally y = y - 1",
        ]),
    ])
}

/// The goals are always `x` and then `y`.
pub fn with_decisions() -> Text {
    let once = lines(vec![
        one_of(&["roll a = d3", "roll a = 2d2", "roll a = draw 2 from Shared"]),
        one_of(&[
            "decide n: 0..2\nlet kept = a",
            "decide go: yes/no when a <= 2\nlet n = count(go)\nlet kept = a",
            "decide kept: 1 from a\nlet n = count(a except kept)",
            "decide kept: any from a\nlet n = count(a except kept)",
            "decide side: left, right\nlet n = if side is left then 2 else 0\nlet kept = a",
        ]),
        one_of(&[
            "roll b = (n)d2",
            "roll b = d2",
            "roll b = draw n from Shared",
            "roll b = a reroll all except kept",
        ]),
        one_of(&[
            "let c = 0",
            "decide c: 0..1 when b > 1",
            "roll try = Try(luck: n) for me\nlet c = try.spent",
        ]),
        one_of(&[
            "let x = count(kept + b + c = 4)",
            "let x = if kept + b > 4 then 0 else kept + b - c",
            "let x = count(n = highest(b)) + c",
            "let x = 0",
        ]),
        one_of(&[
            "let y = 0 - n - c",
            "let y = highest(b) * c",
            "let y = sum(kept)",
        ]),
    ]);
    let repeated = one_of(&[
        "track y from 2\ntrack x from 0\nrepeat 2 times {\nroll try = Try(luck: y) for me\n\
         next y = y - try.spent\nnext x = x + 1 when try is Pass\n}",
        "track x from 0\ntrack done from no\nlet y = 0\nrepeat up to 3 times until done {\n\
         decide go: yes/no\nroll r = d3 when go\nnext done = not go or r = 1\nnext x = if r = 1 then 0 else x + r\n}",
        "roll a = draw 2 from Shared\ntrack hand: rolled dice from a\ntrack x from 0\nlet y = sum(hand)\n\
         roll need = d2\nrepeat 1 times {\ndecide card: up to 1 from hand\n\
         next hand = hand except card\nnext x = x + 1 when card > need\n}",
    ]);
    let retried = lines(vec![
        one_of(&["roll total = d3", "roll total = draw from Shared"]),
        one_of(&["", "decide more: 0..1\nadjust total by more"]),
        one_of(&["outcome Good when total = 3\noutcome Bad otherwise"]),
        filled(
            &[
                "may retry again: once @",
                "may retry again: up to 2 times @",
            ],
            one_of(&["", "when outcome is Bad", "keeping the highest total"]),
        ),
        one_of(&[
            "let x = count(outcome is Good)",
            "let x = 2 * total - again",
        ]),
        one_of(&["let y = 0 - again", "let y = sum(total)"]),
    ]);

    prop_oneof![12 => once, 1 => repeated, 4 => retried]
        .prop_map(|lines| format!("{lines}\naim for the highest x, then the highest y"))
        .boxed()
}
