//! `proof`, `import` and `book`, on the pages under `pages/`.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::common;

fn pages() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pages")
}

fn errors(folder: &Path, line: &str) -> Vec<Value> {
    let report: Value =
        serde_json::from_str(&common::run(folder, &format!("{line} --json")).stdout).unwrap();
    report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|found| found["severity"] == "error")
        .cloned()
        .collect()
}

#[test]
fn every_format_gives_the_same_two_errors() {
    let pdfs = [("pdf", "page"), ("printed.pdf", "page")];
    for (ending, unit) in [("md", "line"), ("html", "line"), ("docx", "paragraph")]
        .into_iter()
        .chain(pdfs)
    {
        let found = errors(&pages(), &format!("proof entry.{ending} -r soterion"));
        assert_eq!(
            found
                .iter()
                .map(|error| error["code"].as_str().unwrap())
                .collect::<Vec<_>>(),
            ["wrong-step", "wrong-example"],
            "{ending}"
        );
        assert!(found[0][unit].as_u64() > Some(0), "{ending} has no {unit}");
    }
    let screen = common::run(&pages(), "proof entry.md -r soterion").screen();
    common::assert_snapshot("rulebooks__every_format_gives_the_same_two_errors", &screen);
}

#[test]
fn a_damaged_file_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["entry.docx", "entry.pdf"] {
        let bytes = fs::read(pages().join(name)).unwrap();
        fs::write(folder.path().join(name), &bytes[..bytes.len() / 3]).unwrap();
        let ran = common::run(folder.path(), &format!("proof {name} -r soterion"));
        assert!(
            ran.status == 2 && ran.stderr.contains("damaged") && !ran.stderr.contains("panicked"),
            "{}",
            ran.stderr
        );
    }
}

/// Adds one to each figure in turn. Some of those changes contradict nothing, so the bar is below 90%.
#[test]
fn correct_pages_pass_and_most_changed_numbers_are_caught() {
    let folder = tempfile::tempdir().unwrap();
    for set in ["soterion", "wfrp2e"] {
        let page = fs::read_to_string(pages().join(format!("{set}.txt"))).unwrap();
        assert_eq!(
            errors(&pages(), &format!("proof {set}.txt -r {set}")),
            [Value::Null; 0]
        );
        let words: Vec<&str> = page
            .split_inclusive(|c: char| !c.is_alphanumeric())
            .collect();
        let changed = (0..words.len()).filter_map(|at| {
            let figure = words[at].trim_end_matches(|c: char| !c.is_alphanumeric());
            Some(format!(
                "{}{}{}{}",
                words[..at].concat(),
                figure.parse::<u32>().ok()? + 1,
                &words[at][figure.len()..],
                words[at + 1..].concat()
            ))
        });
        let names: Vec<String> = changed
            .enumerate()
            .map(|(at, text)| {
                fs::write(folder.path().join(format!("{at}.txt")), text)
                    .map(|()| format!("{at}.txt"))
                    .unwrap()
            })
            .collect();
        let found = errors(
            folder.path(),
            &format!("proof {} -r {set}", names.join(" ")),
        );
        let caught = names
            .iter()
            .filter(|name| found.iter().any(|error| error["file"] == **name))
            .count();
        assert!(
            names.len() > 25
                && caught * 100 >= names.len() * if set == "soterion" { 80 } else { 60 },
            "{set}: {caught} of {}",
            names.len()
        );
    }
}

#[test]
fn a_draft_passes_check_and_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for name in [
        "soterion.txt",
        "entry.md",
        "entry.html",
        "entry.docx",
        "entry.pdf",
    ] {
        fs::copy(pages().join(name), folder.path().join(name)).unwrap();
        for line in [
            format!("import {name} -o {name}.rules"),
            format!("check {name}.rules"),
        ] {
            let ran = common::run(folder.path(), &line);
            assert_eq!(ran.status, 0, "{line}: {}", ran.screen());
        }
        assert_eq!(
            common::run(folder.path(), &format!("import {name} -o {name}.rules")).status,
            2
        );
    }
    let ladder: Value = serde_json::from_str(
        &common::run(
            folder.path(),
            "show difficulty -r soterion.txt.rules --json",
        )
        .stdout,
    )
    .unwrap();
    assert_eq!(
        ladder["tables"][0]["rows"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["value"].as_str().unwrap())
            .collect::<Vec<_>>(),
        ["9", "15", "21", "27", "36", "48"]
    );
    assert_eq!(
        errors(folder.path(), "proof entry.md -r entry.md.rules")
            .iter()
            .filter(|error| error["code"] == "wrong-entry")
            .count(),
        0
    );
}

const TIDE: &str = r#"
ladder Sea { Calm: 3, Choppy: 5, Rough: 7 }
mechanic Cast {
  input rank: 0..4 = my rank
  input sea: Sea
  roll total = d8 + rank
  let margin = total - sea
  outcome Afloat when margin >= 0
  outcome Swamped otherwise
}
skill Sail uses Cast { choose sea by waters { harbour: Calm, coast: Choppy, "open sea": Rough } }
skill Dive uses Cast {
  input fathoms: 1..30
  choose sea by fathoms { 1..5: Calm, 6..10: Choppy, 11 or more: Rough }
}
"#;

#[test]
fn a_game_with_no_wording_is_proofread_in_plain_english() {
    for page in [
        "# Sail\n\nExample: Bryn has rank 2 and follows the coast. She rolls a 5, for a margin of [2/3].",
        "# Sail\n\nExample: Tam has Sail 1 on the open sea. He rolls 1d8: 4. He is [Swamped/Afloat].",
        "# Sail\n\nExample: Wren has a Sail skill of 2 in the harbour. She has a [0/25]% chance of being Swamped.",
        "# Dive\n\nExample: Kit has rank 3 and dives 12 fathoms. He rolls a 6, and succeeds by [2/4].",
        "# Dive\n\n| Fathoms | Sea |\n|---|---|\n| 1-5 | Calm |\n| 6-[10/12] | Choppy |\n| 11+ | Rough |",
    ] {
        is_judged_both_ways(page, "");
    }
}

#[test]
fn an_entry_and_its_example_need_not_be_laid_out_like_the_book() {
    for (set, page) in [
        (
            "soterion",
            "# 4.2 Hide\n\nPell has Hide 7, and it is Hard. He throws 3, 4 and 6, which makes [13/14].",
        ),
        (
            "soterion",
            "# Enigmas\n\nExample. Kesh, skill 10. Difficult. Needs [11/12].",
        ),
        (
            "wfrp2e",
            "# Swim\n\nSkill Type: [Basic/Advanced].\n\nCharacteristic: Strength.",
        ),
        ("wfrp2e", "# Pick Lock ([Advanced/Basic], Agility)"),
        ("wfrp2e", "# Swim (Basic Skill, [Strength/Agility])"),
    ] {
        is_judged_both_ways(page, &format!("-r {set}"));
    }
}

#[test]
fn a_draft_keeps_the_ranges_of_a_table() {
    let page = "| Sea | Target |\n|-|-|\n| Calm | 3 |\n| Choppy | 5 |\n| Rough | 7 |\n\n# Dive\n\nAttribute: Nerve\n\n\
        | Fathoms | Sea |\n|-|-|\n| 1-5 | Calm |\n| 6-10 | Choppy |\n| 11+ | Rough |";
    let folder = common::folder_with(&[("page.md", page.as_bytes())]);
    common::run(folder.path(), "import page.md -o draft.rules");
    let roll = common::run(folder.path(), "roll dive skill=0 total=9 amount=7 --json");
    assert_eq!(
        serde_json::from_str::<Value>(&roll.stdout).unwrap()["values"]["difficulty"],
        5
    );
}

#[test]
fn each_number_goes_to_the_right_person_and_roll() {
    for (set, heading, example) in [
        (
            "soterion",
            "Enigmas",
            "The sphinx's riddle is Hard. Maelis has a skill of 14, so she has to roll [13/12] or more.",
        ),
        (
            "soterion",
            "Enigmas",
            "It is an Average task. Ada, with a skill of 9, needs 6. Bram, with a skill of 3, needs [12/10].",
        ),
        (
            "soterion",
            "Hide",
            "At dusk, Odo (Hide 12) rolls 8, 3 and 2, and the bonus die adds 6. He has [4/5] points to spare.",
        ),
        (
            "soterion",
            "Fishing",
            "Wren has a spear and a skill of 4. She rolls 1, 2 and 4 and [fails/succeeds]. If she succeeds, she eats.",
        ),
        (
            "soterion",
            "Hide",
            "Ivo's skill is 12 and the task is Difficult, so he needs [9/8]. Without his cloak he would need 24.",
        ),
        (
            "soterion",
            "First Aid",
            "Poor Dov is bleeding. Ilsa has a skill of 7 and the target number is 15. She needs [8/9].",
        ),
        (
            "soterion",
            "Hide",
            "At dusk, Odo has a skill of 30. He rolls 2, 2, 2 and [fails/succeeds].",
        ),
        (
            "wfrp2e",
            "Swim",
            "Udo has Strength 33%, and the test is Average. He rolls a 52% and [fails/succeeds].",
        ),
        (
            "soterion",
            "Enigmas",
            "It is Hard. Ada has a skill of 9, so she needs 18. Bram has a skill of 3, so he needs 24. She rolls 7, 7, 6 and succeeds by [2/3].",
        ),
        (
            "wfrp2e",
            "Intimidate",
            "Bruno has Strength 43% and Menacing, for a 53% chance. He rolls 29, for [two/three] degrees of success.",
        ),
        (
            "wfrp2e",
            "Tests",
            "Ulla has Agility 39% and bought it again, for a 49% chance. She rolls 25, for [2/7] degrees of success.",
        ),
    ] {
        is_judged_both_ways(
            &format!("# {heading}\n\nExample: {example}"),
            &format!("-r {set}"),
        );
    }
}

/// A page has one `[RIGHT/WRONG]`, and must have an error with the second and none with the first.
fn is_judged_both_ways(page: &str, options: &str) {
    let [before, right, wrong, after] = page.split(['[', '/', ']']).collect::<Vec<_>>()[..] else {
        panic!()
    };
    for (words, mistakes) in [(right, 0), (wrong, 1)] {
        let page = format!("{before}{words}{after}");
        let folder = common::folder_with(&[
            ("tide.rules", TIDE.as_bytes()),
            ("page.md", page.as_bytes()),
        ]);
        assert_eq!(
            errors(folder.path(), &format!("proof page.md {options}")).len(),
            mistakes,
            "{page}"
        );
    }
}

/// Prints the rates that `docs/performance.md` gives.
#[test]
fn varied_examples_draw_no_false_error_and_most_wrong_ones_are_caught() {
    let all = fs::read_to_string(pages().join("examples.txt")).unwrap();
    let cases: Vec<Vec<&str>> = all
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|it| it.splitn(3, " | ").collect())
        .collect();
    let (mut caught, mut wrong) = (0, 0);
    for of_set in cases.chunk_by(|a, b| a[0] == b[0]) {
        let (folder, mut names) = (tempfile::tempdir().unwrap(), Vec::new());
        for (at, case) in of_set.iter().enumerate() {
            let parts: Vec<&str> = case[2].split(['[', ']']).collect();
            // Version 0 is right, and each odd number has that mark wrong.
            for version in (0..parts.len()).filter(|&version| version == 0 || version % 2 == 1) {
                let words = parts
                    .iter()
                    .enumerate()
                    .map(|(at, part)| match part.split_once('/') {
                        Some((right, wrong)) if at % 2 == 1 => {
                            if at == version {
                                wrong
                            } else {
                                right
                            }
                        }
                        _ => part,
                    });
                names.push(format!(
                    "{}-{at}-{version}.md",
                    if version == 0 { "right" } else { "wrong" }
                ));
                let page = format!("# {}\n\nExample: {}", case[1], words.collect::<String>());
                fs::write(folder.path().join(&names[names.len() - 1]), page).unwrap();
            }
        }
        let found = errors(
            folder.path(),
            &format!("proof {} -r {}", names.join(" "), of_set[0][0]),
        );
        let is_flagged = |name: &&String| found.iter().any(|error| error["file"] == **name);
        let (rights, wrongs): (Vec<_>, Vec<_>) =
            names.iter().partition(|name| name.starts_with("right"));
        assert_eq!(
            rights.into_iter().find(is_flagged),
            None,
            "in {}",
            of_set[0][0]
        );
        (wrong, caught) = (
            wrong + wrongs.len(),
            caught + wrongs.into_iter().filter(is_flagged).count(),
        );
    }
    println!(
        "{} right examples, and {caught} of {wrong} wrong ones caught",
        cases.len()
    );
    assert!(caught * 100 >= wrong * 60, "{caught} of {wrong}");
}

#[test]
fn a_table_is_held_to_the_rows_that_it_is_about() {
    let rules = "skill Forge {\n  choose heats by blade { knife: 2, sword: 5, axe: 3 }\n  \
                 choose days by blade { knife: 1, sword: 9, axe: 4 }\n  roll total = d6 + heats + days\n}\n";
    let page = "# Forge\n\n| Blade | Days |\n|---|---|\n| Knife | 1 |\n| Sword | 8 |\n| Axe | 4 |\n\n\
                | Blade | 0 | 1 | 2 | 3 |\n|---|---|---|---|---|\n\
                | Knife | 50% | 60% | 70% | 80% |\n| Sword | 10% | 20% | 30% | 40% |\n";
    let folder = common::folder_with(&[("a.rules", rules.as_bytes()), ("a.md", page.as_bytes())]);
    let reported = common::reported(folder.path(), "proof a.md -r a.rules");
    assert_eq!(reported, ["a.md:6 error wrong-row"]);
}

#[test]
fn the_last_die_before_a_total_is_not_taken_for_it() {
    let page = "# Row\n\nExample: Ilse has Row 2 and tries a Choppy (8) row. She rolls a 4 and a 5 for a total of 11.\n";
    let game = include_bytes!("../pages/harbour.rules");
    let folder = common::folder_with(&[("a.rules", game), ("a.md", page.as_bytes())]);
    let report = common::json(folder.path(), "proof a.md -r a.rules");
    let codes = report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["code"]);
    assert_eq!(
        codes.filter(|&code| code == "wrong-sum").count(),
        0,
        "{report}"
    );
}
