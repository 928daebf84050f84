//! Questions that are far too large to list. The expected means are Icepool's, from the scripts in
//! `benches/with_icepool.py`.

use std::path::Path;

use serde_json::Value;

use crate::common::{folder_with, run};

fn first_row(folder: &Path, question: &str) -> Value {
    let ran = run(folder, &format!("odds {question} --json"));
    assert_eq!(ran.status, 0, "{question}: {}", ran.screen());
    serde_json::from_str::<Value>(&ran.stdout).unwrap()["rows"][0].take()
}

fn hard_row(question: &str) -> Value {
    first_row(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/games"),
        question,
    )
}

#[test]
fn hard_questions_have_icepools_means() {
    for (question, mean) in [
        ("-r hard.rules effect", 11.629_829_502_027_22),
        ("-r hard.rules sets", 3.690_077_308_675_845),
        ("-r hard.rules contest", 1.087_667_486_111_014),
        ("-r hard.rules cancel", 0.840_834_498_778_292),
        ("-r hard.rules fight", 0.507_106_060_272_890),
        ("-r hard.rules search", 50.0),
        ("'8d20 reroll up to 2 dice on 1'", 87.741_330_080_351_56),
        ("'10d10 keep highest 5 explode on 10'", 44.890_458_815_555_5),
    ] {
        let row = hard_row(question);
        let found = row["mean"].as_f64().unwrap();
        assert!((found - mean).abs() < 1e-9, "{question}: {found}");
        assert!(row["unresolved"].as_f64().unwrap() <= 1e-12, "{question}");
    }
}

#[test]
fn a_long_wait_is_exact_at_first_and_rounded_only_far_out() {
    let row = hard_row("-r hard.rules search");
    assert_eq!(row["distribution"][1]["exact"], "49/2500");

    let on_day_900 = row["distribution"][899]["p"].as_f64().unwrap();
    assert!((on_day_900 / (0.98_f64.powi(899) * 0.02) - 1.0).abs() < 1e-12);
}

#[test]
fn a_loop_that_is_sure_to_end_leaves_nothing_unresolved() {
    let rules = "mechanic Tally {
  track hits from 0
  repeat 300 times {
    roll shot = d100
    next hits = hits + 1 when shot <= 37
  }
  let result = hits
}";
    let folder = folder_with(&[("tally.rules", rules.as_bytes())]);
    let row = first_row(folder.path(), "-r tally.rules tally");
    assert_eq!(row["unresolved"], 0.0);
    assert_eq!(row["mean"], 111.0);
}

#[test]
fn a_refusal_points_at_the_costly_line() {
    let rules = "mechanic Heap {
  roll small = 2d6
  roll large = 100000d100
  let result = small + large
}";
    let folder = folder_with(&[("heap.rules", rules.as_bytes())]);
    let ran = run(folder.path(), "odds -r heap.rules heap --json");
    let refusal = &serde_json::from_str::<Value>(&ran.stdout).unwrap()["diagnostics"][0];
    assert_eq!(
        (&refusal["code"], &refusal["line"]),
        (&"limit".into(), &3.into())
    );
}
