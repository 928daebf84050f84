//! The command line's promises: exit statuses, JSON, seeds, files as people save them, and limits.

use std::fs;

use crate::common::{folder_with, run};
use serde_json::{Value, json};

const GAME: &str = "ruleset \"Tiny\"\nmechanic Climb {\n  input skill: 0..10\n  roll total = 2d6 + skill\n  outcome Success when total >= 9\n  outcome Failure otherwise\n}\n";

fn json_of(line: &str) -> (i32, Value) {
    let ran = run(
        folder_with(&[("tiny.rules", GAME.as_bytes())]).path(),
        &format!("{line} --json"),
    );
    assert_eq!(ran.stderr, "");
    (ran.status, serde_json::from_str(&ran.stdout).unwrap())
}

#[test]
fn every_shipped_set_passes_its_examples() {
    let (_, shipped) = json_of("list --shipped");
    let names: Vec<&str> = shipped["sets"]
        .as_array()
        .unwrap()
        .iter()
        .map(|set| set["name"].as_str().unwrap())
        .collect();
    assert_eq!(names.len(), 36);
    for name in names {
        let (status, report) = json_of(&format!("test {name}"));
        assert_eq!((status, &report["diagnostics"]), (0, &json!([])), "{name}");
        assert!(
            report["passed"].as_u64() > Some(0),
            "{name} has no examples"
        );
        assert_eq!(
            report["misprints"].as_array().unwrap().len(),
            if name == "soterion" { 2 } else { 0 }
        );
    }
}

#[test]
fn a_roll_reports_its_values_and_dice() {
    let (status, roll) =
        json_of("roll -r soterion disguise skill=15 difficulty=heroic --dice 5,8,8,8,5");
    assert_eq!(
        (status, &roll["outcome"], &roll["dice"]),
        (0, &json!("success"), &json!([5, 8, 8, 8, 5]))
    );
    assert_eq!(
        (&roll["values"]["total"], &roll["values"]["margin"]),
        (&json!(34), &json!(13))
    );
    let (status, refused) = json_of("roll -r soterion hide skill=1 watched=yes");
    assert_eq!(
        (status, &refused["outcome"], refused["reason"].is_string()),
        (0, &json!("refused"), true)
    );
}

#[test]
fn a_seed_gives_the_same_dice_for_good() {
    assert_eq!(
        json_of("roll 6d20 --seed 1").1["dice"],
        json!([13, 8, 19, 6, 8, 16])
    );
    let (_, first) = json_of("roll 9d100");
    assert_eq!(
        json_of(&format!("roll 9d100 --seed {}", first["seed"])).1["dice"],
        first["dice"]
    );
}

#[test]
fn a_wrong_question_is_exit_2_and_wrong_rules_are_exit_1() {
    for line in [
        "roll clim",
        "roll climb",
        "roll climb skill=11",
        "roll climb skill=1 --dice 1",
        "roll --nonsense",
        "check missing.rules",
        "odds climb skill=all total=99",
    ] {
        let (status, report) = json_of(line);
        assert_eq!(
            (status, report["diagnostics"].as_array().unwrap().len()),
            (2, 1),
            "{line}"
        );
    }
    let folder = folder_with(&[("tiny.rules", GAME.replace("+ skill", "+ skil").as_bytes())]);
    for line in [
        "check",
        "test",
        "roll climb skill=1",
        "odds climb skill=1",
        "list",
    ] {
        assert_eq!(run(folder.path(), line).status, 1, "{line}");
    }
    assert_eq!(
        run(folder.path(), "roll 3d6").status,
        0,
        "plain dice do not read the folder"
    );
}

#[test]
fn odds_are_exact_and_rows_follow_the_inputs() {
    let (_, odds) = json_of("odds climb skill=2,0 --of total");
    let rows = odds["rows"].as_array().unwrap();
    assert_eq!(
        rows.iter()
            .map(|row| &row["outcomes"]["success"]["exact"])
            .collect::<Vec<_>>(),
        [&json!("7/12"), &json!("5/18")]
    );
    assert_eq!(
        (
            &rows[0]["inputs"],
            &rows[0]["mean"],
            &rows[1]["distribution"][0]["exact"]
        ),
        (&json!({"skill": 2}), &json!(9.0), &json!("1/36"))
    );
    let open = &json_of("odds d6!").1["rows"][0];
    assert!(
        (1e-300..=1e-12).contains(&open["unresolved"].as_f64().unwrap())
            && (open["mean"].as_f64().unwrap() - 4.2).abs() < 1e-10
    );
    let given =
        &json_of("odds -r soterion skill_roll skill=15 difficulty=difficult total=6").1["rows"][0];
    assert_eq!(
        given["outcomes"]["fumble"]["exact"], "1/10",
        "one of the ten ways to roll 6 on 3d8"
    );
}

#[test]
fn large_pools_match_their_closed_forms() {
    let mean = |dice: &str| {
        json_of(&format!("odds '{dice}'")).1["rows"][0]["mean"]
            .as_f64()
            .unwrap()
    };
    let highest_of_50: f64 = (0..20)
        .map(|below| 1.0 - (f64::from(below) / 20.0).powi(50))
        .sum();
    for (dice, expected) in [
        ("200d6", 700.0),
        ("50d20kh1", highest_of_50),
        ("count(30d10 explode on 8+ showing 8+)", 9.0 / 0.7),
        ("12d10! drop lowest 0", 66.0 / 0.9),
    ] {
        assert!((mean(dice) - expected).abs() < 1e-8, "{dice}");
    }
}

#[test]
fn a_sample_brackets_the_exact_chance() {
    let (_, sample) = json_of("simulate climb skill=2 --times 50000 --seed 3");
    let success = &sample["rows"][0]["outcomes"]["success"];
    assert!(
        success["exact"].is_null()
            && (success["interval"][0].as_f64().unwrap()..success["interval"][1].as_f64().unwrap())
                .contains(&(7.0 / 12.0))
    );
}

#[test]
fn a_diff_finds_the_swing_and_the_broken_example() {
    let folder = folder_with(&[(
        "easy.rules",
        b"ruleset \"Easy\" extends pbta\nchange Move { adjust stat by 1 }",
    )]);
    let diff: Value =
        serde_json::from_str(&run(folder.path(), "diff pbta easy.rules --json").stdout).unwrap();
    assert_eq!(
        diff["changed"][0]["lines_added"],
        json!(["adjust stat by 1"])
    );
    assert!(
        (diff["effects"][0]["swing"].as_f64().unwrap().abs() - 1.0 / 6.0).abs() < 1e-12,
        "one pip moves the 7 of 2d6"
    );
    assert_eq!(diff["effects"][0]["verdict"], "buff");
    assert_eq!(diff["broken_examples"].as_array().unwrap().len(), 2);
    assert_eq!(json_of("diff soterion soterion").1["changed"], json!([]));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = "\u{FEFF}"
        .encode_utf16()
        .chain(GAME.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    let typed = GAME
        .replacen('"', "“", 1)
        .replacen('"', "”", 1)
        .replace(">=", "≥")
        .replace("  ", "\u{A0}\t");
    for bytes in [
        GAME.replace('\n', "\r\n").as_bytes(),
        format!("\u{FEFF}{GAME}").as_bytes(),
        GAME.to_uppercase().as_bytes(),
        typed.as_bytes(),
        &utf16,
    ] {
        let ran = run(
            folder_with(&[("my game.rules", bytes)]).path(),
            "roll climb skill=2 --dice 3,4 --json",
        );
        assert_eq!(
            serde_json::from_str::<Value>(&ran.stdout).unwrap()["outcome"],
            "success"
        );
    }
    let latin = run(
        folder_with(&[("a.rules", b"attributes Agilit\xE9\n")]).path(),
        "check",
    );
    assert!(latin.status == 2 && latin.stderr.contains("UTF-8"));
}

#[test]
fn an_authors_text_stays_text() {
    let name = "=1+1 <script>&\u{1B}[31m";
    let rules = format!(
        "mechanic M {{\n roll total = d2\n outcome \"{name}\" when total = 1\n outcome B otherwise\n}}"
    );
    let folder = folder_with(&[("a.rules", rules.as_bytes()), ("mine.svg", b"a drawing")]);
    let csv = run(folder.path(), "odds M --csv --svg chart.svg").stdout;
    assert!(csv.starts_with("'=1+1") && !csv.contains('\u{1B}'));
    let chart = fs::read_to_string(folder.path().join("chart.svg")).unwrap();
    assert!(
        chart.contains("&lt;script&gt;&amp;")
            && !chart.contains("<script")
            && !chart.contains('\u{1B}')
    );
    assert_eq!(
        run(folder.path(), "odds M --svg chart.svg").status,
        0,
        "a chart may replace a chart"
    );
    assert_eq!(run(folder.path(), "odds M --svg mine.svg").status, 2);
    assert_eq!(
        fs::read(folder.path().join("mine.svg")).unwrap(),
        b"a drawing"
    );
}

#[test]
fn a_chart_adds_up_the_outcomes_that_skill_makes_likelier() {
    let rules = GAME.replace(
        "  outcome Success",
        "  outcome Triumph when total >= 12\n  outcome Success",
    );
    let folder = folder_with(&[(
        "a.rules",
        rules
            .replace("2d6 +", "2d6 + aid +")
            .replace("  roll", "  input aid\n  roll")
            .as_bytes(),
    )]);
    for (plot, followed) in [
        ("", "Triumph or Success"),
        ("--plot failure,success", "Success or Failure"),
    ] {
        run(
            folder.path(),
            &format!("odds climb skill=0..2 aid=0,1 --svg a.svg {plot}"),
        );
        assert!(
            fs::read_to_string(folder.path().join("a.svg"))
                .unwrap()
                .contains(&format!("chance of {followed}<"))
        );
    }
    let sure = run(folder.path(), "odds climb skill=10 aid=0 --csv").stdout;
    assert_eq!(
        sure, "skill,aid,Triumph,Success,Failure\n10,0,1,0,0\n",
        "the columns do not go by the inputs"
    );
}

#[test]
fn a_rank_is_known_however_its_default_is_spelt() {
    for (default, warns) in [
        ("(my rank)", true),
        ("1 + MY  rank", true),
        ("5 - my rank", false),
    ] {
        let game = format!(
            "skill Move {{\n input skill: 0..6 = {default}\n roll total = 2d6 - skill\n \
             outcome Success when total >= 7\n outcome Failure otherwise\n}}"
        );
        let folder = crate::common::folder_with(&[("game.rules", game.as_bytes())]);
        let found = crate::common::reported(folder.path(), "check");
        assert_eq!(
            found == ["game.rules:4 warning backwards-rank"],
            warns,
            "{default}: {found:?}"
        );
    }
}

#[test]
fn a_new_house_rule_finds_its_game_from_anywhere() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(run(folder.path(), "new game").status, 0);
    let game = folder.path().join("game");
    assert_eq!(run(&game, "new ../house --extends .").status, 0);

    let text = fs::read_to_string(folder.path().join("house/main.rules")).unwrap();
    assert!(text.contains("extends \"../game\""), "{text}");
    let party = run(folder.path(), "party -r house difficulty=hard");
    assert!(party.stdout.contains("Success"), "{}", party.screen());
}
