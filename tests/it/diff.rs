//! `diff` tells a buff from a nerf. The outcomes here have names that give nothing away.

use serde_json::{Value, json};

use crate::common::{self, folder_with, run};

const ROLL_OVER: &str = "mechanic Check {
  input skill: 0..5 = my rank
  input dc: whole number
  input wet: yes/no = no
  input dark: yes/no = no
  roll die = d20
  let total = die + skill
  outcome Red when die = 1
  outcome Blue when die = 20
  outcome Green when total >= dc
  outcome Grey otherwise
  example Usual {
    given skill = 2, dc = 12
    expect chance of Red = 5%
  }
}";

const ROLL_UNDER: &str = "mechanic Check {
  input skill: 0..100 = my rank
  roll total = d100
  outcome Green when total <= skill
  outcome Grey otherwise
}";

fn folder(game: &str, change: &str) -> tempfile::TempDir {
    let game = format!("ruleset Game\n{game}\n");
    let house = format!("ruleset House extends \"game.rules\"\n{change}\n");
    folder_with(&[
        ("game.rules", game.as_bytes()),
        ("house.rules", house.as_bytes()),
    ])
}

fn effect(game: &str, change: &str) -> Value {
    let mut diff = common::json(folder(game, change).path(), "diff game.rules house.rules");
    assert!(diff["effects"][0].is_object(), "{diff}");
    diff["effects"][0].take()
}

fn text(game: &str, change: &str) -> String {
    run(folder(game, change).path(), "diff game.rules house.rules").screen()
}

#[track_caller]
fn assert_moves(example: &Value, before: f64, after: f64) {
    let is_near = |name: &str, wanted: f64| (example[name].as_f64().unwrap() - wanted).abs() < 1e-9;
    assert!(
        is_near("before", before) && is_near("after", after),
        "{example}"
    );
}

#[test]
fn a_success_that_becomes_a_critical_is_a_buff() {
    let effect = effect(
        ROLL_OVER,
        "change Check { replace outcome Blue when die = 20 or total >= dc + 1 }",
    );
    assert_eq!(effect["verdict"], "buff");
    assert_eq!(
        effect["ranking"]["outcomes"],
        json!([["red"], ["grey"], ["green"], ["blue"]])
    );
    assert_eq!(effect["examples"][0]["outcomes"], json!(["blue"]));
    // A skill of 5 reaches 13 on 8 or more.
    assert_moves(&effect["examples"][0], 0.05, 0.65);
}

#[test]
fn chances_are_cumulative_and_at_the_inputs_of_the_examples() {
    let text = text(ROLL_OVER, "change Check { adjust total by -2 }");
    let sentence = "Green or better goes from 45.00% to 35.00%, with skill = 0 and dc = 12.";
    assert!(text.contains("Nerfs") && text.contains(sentence), "{text}");
}

#[test]
fn a_higher_roll_is_a_nerf_in_a_game_of_rolling_under() {
    assert_eq!(
        effect(ROLL_UNDER, "change Check { adjust total by 10 }")["verdict"],
        "nerf"
    );
    assert_eq!(
        effect(ROLL_UNDER, "change Check { adjust total by -10 }")["verdict"],
        "buff"
    );
}

#[test]
fn a_new_outcome_is_ranked_by_what_it_does_and_not_by_its_place() {
    let best = effect(
        ROLL_UNDER,
        "change Check { outcome Pink when total <= skill / 5 first }",
    );
    assert_eq!(best["verdict"], "buff");
    let worst = effect(
        ROLL_UNDER,
        "change Check { outcome Pink when total >= 96 first }",
    );
    assert_eq!(worst["verdict"], "nerf");
}

#[test]
fn a_loss_that_takes_two_optional_inputs_makes_a_buff_mixed() {
    let change = "change Check {\n adjust total by 1\n adjust total by -4 when wet and dark\n}";
    let effect = effect(ROLL_OVER, change);
    assert_eq!(effect["verdict"], "mixed");
    assert_moves(&effect["examples"][0], 0.45, 0.5);
    assert_moves(&effect["examples"][1], 0.45, 0.3);
    assert_eq!(
        effect["examples"][1]["inputs"],
        json!({ "skill": 0, "dc": 12, "wet": true, "dark": true })
    );
}

#[test]
fn a_change_that_only_a_character_meets_is_found() {
    let game = "attributes Luck
mechanic Check {
  input skill: 0..5 = my rank
  roll total = d20 + skill
  outcome Green when total >= 15
  outcome Grey otherwise
}
character Ada { Luck: 37 }";
    let effect = effect(
        game,
        "change Check { adjust total by 4 when (my Luck otherwise 0) * (my Luck otherwise 0) = 1369 }",
    );
    assert_eq!(effect["verdict"], "buff");
    assert_eq!(effect["examples"][0]["character"], "ada");
}

#[test]
fn what_is_assumed_is_said() {
    let game = ROLL_UNDER.replace(" = my rank", "");
    let text = text(&game, "change Check { adjust total by 10 }");
    assert!(
        text.contains("Grey < Green, if a higher `skill` is better"),
        "{text}"
    );
}

#[test]
fn no_verdict_is_given_without_a_sound_ranking() {
    let doubles =
        "change Check { outcome Pink when total <= skill and remainder(total, 11) = 0 first }";
    // Here a high rank makes what the rule tests for less likely.
    let improvement = ROLL_UNDER.replace("<=", ">");
    let damage = ROLL_UNDER.replace("  outcome Green", "  roll harm = d6\n  outcome Green");

    for (game, change) in [
        (ROLL_UNDER, doubles),
        (&improvement, "change Check { adjust total by 10 }"),
        (&damage, "change Check { adjust harm by 1 }"),
    ] {
        let effect = effect(game, change);
        assert_eq!(
            (&effect["verdict"], &effect["ranking"]),
            (&json!("unknown"), &Value::Null)
        );
        assert!(text(game, change).contains("not known which is better"));
    }
}

#[test]
fn a_difficulty_that_stands_first_does_not_turn_the_ranking_over() {
    let game = ROLL_OVER.replace(
        "  input skill: 0..5 = my rank\n  input dc: whole number",
        "  input dc: whole number\n  input skill: 0..5",
    );
    assert_eq!(
        effect(&game, "change Check { adjust total by 1 }")["verdict"],
        "unknown"
    );
}

#[test]
fn a_draw_stands_between_winning_and_losing() {
    let game = "mechanic Check {
  input skill: 0..5 = my rank
  roll mine = d6 + skill
  roll theirs = d6 + 2
  let gap = abs(mine - theirs)
  outcome Green when gap > 0 and mine > theirs
  outcome Red when gap > 0
  outcome Grey otherwise
}";
    let effect = effect(game, "change Check { adjust mine by 1 }");
    assert_eq!(
        effect["ranking"]["outcomes"],
        json!([["red"], ["grey"], ["green"]])
    );
    assert_eq!(effect["verdict"], "buff");
}

#[test]
fn a_roll_is_for_one_character() {
    let folder = folder_with(&[]);
    for named in ["all", "brenna,brenna"] {
        let ran = run(
            folder.path(),
            &format!("roll -r dnd5e stealth dc=10 --as {named}"),
        );
        assert!(
            ran.stderr.contains("A roll is for one character."),
            "{}",
            ran.stderr
        );
        assert!(
            ran.stderr.contains(&format!("`odds --as {named}`")),
            "{}",
            ran.stderr
        );
    }
}
