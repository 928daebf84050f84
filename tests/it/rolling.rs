//! Rolls that wait for their dice and decisions, as a virtual tabletop makes them.

use rulesmith::{Advice, Decision, Error, NextDie, Question, Roll, Rolling, Rules, Stage};
use serde_json::{Value, json, to_value};

use crate::common;

const LUCK: &str = r#"mechanic Check {
  input luck: 0..10 = 3
  roll total = d20
  decide spent: 0..luck "Luck to spend" when outcome is Failure
  adjust total by spent
  outcome Success when total >= 12
  outcome Failure otherwise
  aim for Success
}"#;

const CARDS: &str = "mechanic Hand {
  deck cards { 1 (2 times), 2, 3 crown }
  roll hand = draw 2 from cards explode on crown
}";

fn game(text: &str) -> Rules {
    Rules::from_text([("game.rules", text)]).unwrap()
}

fn wanted(rolling: &Rolling) -> &[NextDie] {
    match rolling.stage() {
        Stage::Throw(dice) => dice,
        other => panic!("{other:?}"),
    }
}

fn decision(rolling: &Rolling) -> &Decision {
    match rolling.stage() {
        Stage::Decide(decision) => decision,
        other => panic!("{other:?}"),
    }
}

fn done(stage: &Stage) -> &Roll {
    match stage {
        Stage::Done(roll) => roll,
        other => panic!("{other:?}"),
    }
}

/// The code, message and help of the one mistake.
fn told<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    let error = result.unwrap_err();
    let mistake = &error.diagnostics()[0];
    let help = mistake.help_text().unwrap();
    format!("{}: {} {help}", mistake.code(), mistake.message())
}

/// The dice of each throw, when they fall as listed.
fn throws(question: Question, faces: &[u32]) -> Vec<String> {
    let mut rolling = question.start().unwrap();
    let mut throws = Vec::new();
    let mut left = faces;
    while let Stage::Throw(dice) = rolling.stage() {
        throws.push(Vec::from_iter(dice.iter().map(NextDie::name)).join(" "));
        let (now, later) = left.split_at(dice.len());
        rolling.throw(now).unwrap();
        left = later;
    }
    assert!(left.is_empty(), "{left:?} were not thrown");
    throws
}

#[test]
fn a_throw_holds_the_dice_that_need_none_of_each_other() {
    let rules = Rules::none();
    let cases: [(&str, &[u32], &[&str]); 8] = [
        ("4d6kh3", &[1, 2, 3, 4], &["d6 d6 d6 d6"]),
        ("2d20kh1 + 2d4 - dF", &[1; 5], &["d20 d20 d4 d4 dF"]),
        ("d66", &[1, 2], &["d6 d6"]),
        ("3d6!", &[6, 1, 6, 6, 2, 3], &["d6 d6 d6", "d6 d6", "d6"]),
        ("d4 + d8! + d6", &[1, 8, 1, 1], &["d4 d8", "d8", "d6"]),
        ("(d4)d6", &[2, 1, 1], &["d4", "d6 d6"]),
        ("if d2 = 1 then d8 else 2d4", &[2, 1, 1], &["d2", "d4 d4"]),
        ("3 + 4", &[], &[]),
    ];
    for (dice, faces, expected) in cases {
        assert_eq!(throws(rules.ask(dice), faces), expected, "{dice}");
    }

    let rules = game("mechanic Two {\n roll first = d6\n roll second = d8 + first\n}");
    assert_eq!(throws(rules.ask("two"), &[1, 1]), ["d6", "d8"]);
}

#[test]
fn a_wrong_answer_leaves_the_roll_as_it_was() {
    let mut rolling = game(LUCK).ask("check").start().unwrap();
    assert_eq!(
        told(rolling.throw(&[21])),
        "wrong-dice: A d20 has no face number 21. Give a number from 1 to 20."
    );
    assert_eq!(
        told(rolling.throw(&[1, 2])),
        "wrong-dice: This throw needs 1 face, but 2 were given. Give one each for d20."
    );
    assert_eq!(
        told(rolling.throw_showing("crown")),
        "wrong-dice: Die 1 is a d20, which has no face `crown`. It shows 1 to 20."
    );
    assert_eq!(
        told(rolling.decide(1)),
        "wrong-answer: This roll is not waiting for a decision. Throw its dice first."
    );
    assert!(rolling.advice().is_err() && rolling.decide_best().is_err());

    rolling.throw(&[10]).unwrap();
    assert_eq!(
        told(rolling.decide(4)),
        "wrong-answer: `4` is not on offer for `spent`. At this point it can be `0` to `3`."
    );
    assert_eq!(
        told(rolling.throw(&[1])),
        "wrong-dice: This roll is not waiting for dice. Decide `spent` first."
    );

    assert_eq!(done(rolling.decide(3).unwrap()).number("total"), Some(13.0));
    assert!(told(rolling.decide(3)).ends_with("It is over. Start another."));
}

#[test]
fn a_decision_has_its_options_the_roll_so_far_and_advice() {
    fn can_be_kept<T: Send + Sync + Clone + 'static>() {}
    can_be_kept::<(Rolling, Stage, Decision, Advice)>();

    let mut rolling = game(LUCK).ask("check").start().unwrap();
    rolling.throw(&[10]).unwrap();
    let offer = decision(&rolling);
    assert_eq!(
        (offer.name(), offer.label()),
        ("spent", Some("Luck to spend"))
    );
    assert_eq!(offer.options(), ["0", "1", "2", "3"]);
    assert_eq!(offer.so_far().outcome(), None);
    assert_eq!(to_value(offer).unwrap()["so_far"]["dice"], json!([10]));

    let advice = rolling.advice().unwrap();
    assert_eq!(advice.answer(), "2");
    let roll = to_value(done(rolling.decide_best().unwrap())).unwrap();
    assert_eq!(roll["decisions"], json!([advice]));
}

#[test]
fn what_the_question_answers_is_not_asked() {
    let rules = game(LUCK);
    let check = || rules.ask("check");
    for (question, total) in [
        (check().decide("spent", 1), 11.0),
        (check().input("spent", 3), 13.0),
        (check().input("luck", 0), 10.0),
    ] {
        let mut rolling = question.start().unwrap();
        assert_eq!(
            done(rolling.throw(&[10]).unwrap()).number("total"),
            Some(total)
        );
    }

    // A fact says what the dice came to, so a seed throws none.
    let known = check().input("total", 15);
    assert_eq!(
        json!(done(known.start_seeded(1).unwrap().stage())),
        json!(known.roll(1).unwrap())
    );
}

#[test]
fn cards_are_drawn_by_place_or_by_name() {
    let mut by_place = game(CARDS).ask("hand").start().unwrap();
    let mut by_name = by_place.clone();
    let cards = wanted(&by_place)
        .iter()
        .map(|card| (card.is_card(), card.faces()));
    assert_eq!(Vec::from_iter(cards), [(true, 4), (true, 3)]);

    assert!(told(by_place.throw(&[4, 4])).contains("cards has no card number 4 left."));
    by_place.throw(&[4, 1]).unwrap();
    by_place.throw(&[2]).unwrap();

    assert!(told(by_name.throw_showing("2, 2")).contains("There is no `2` left in cards."));
    by_name.throw_showing("3 crown, 1").unwrap();
    by_name.throw_showing("2").unwrap();

    assert_eq!(done(by_name.stage()).number("hand"), Some(6.0));
    assert_eq!(json!(done(by_name.stage())), json!(done(by_place.stage())));
}

#[test]
fn a_roll_cannot_wait_for_ever() {
    let rules = Rules::none();
    assert!(told(rules.ask("100001d6").start()).starts_with("limit"));
    assert_eq!(
        wanted(&rules.ask("100000d6").start().unwrap()).len(),
        100_000
    );

    let mut rolling = rules.ask("d6!").start().unwrap();
    for _ in 1..1_000 {
        rolling.throw(&[6]).unwrap();
    }
    assert!(told(rolling.throw(&[6])).contains("more than 1000 throws"));
    assert_eq!(
        done(rolling.throw(&[1]).unwrap()).number("total"),
        Some(5995.0)
    );
}

/// Dice that are the same on every run.
struct Cup(u64);

impl Cup {
    fn throw(&mut self, faces: u32) -> u32 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as u32 % faces + 1
    }
}

#[derive(Default)]
struct Played {
    dice: Vec<Value>,
    faces: Vec<u32>,
    answers: Vec<(String, String)>,
}

impl Played {
    /// Each decision gets any of its options, or else the best.
    fn play(
        &mut self,
        start: Result<Rolling, Error>,
        cup: &mut Cup,
        is_best: bool,
    ) -> Result<Roll, Error> {
        let mut rolling = start?;
        loop {
            match rolling.stage().clone() {
                Stage::Throw(dice) => {
                    let faces = Vec::from_iter(dice.iter().map(|die| cup.throw(die.faces())));
                    self.dice.extend(dice.iter().map(|die| json!(die)));
                    self.faces.extend(&faces);
                    rolling.throw(&faces)?
                }
                Stage::Decide(_) if is_best => rolling.decide_best()?,
                Stage::Decide(decision) => {
                    let options = decision.options();
                    let answer = &options[cup.throw(options.len() as u32) as usize - 1];
                    self.answers
                        .push((decision.name().to_owned(), answer.clone()));
                    rolling.decide(answer)?
                }
                Stage::Done(roll) => return Ok(roll),
            };
        }
    }

    /// The same dice through `roll_with`, which must ask for just these.
    fn again(&self, question: &Question) -> Result<Roll, Error> {
        let mut asked = Vec::new();
        let roll = question.roll_with(|die| {
            asked.push(json!(die));
            self.faces[asked.len() - 1]
        });
        assert_eq!(asked, self.dice);
        roll
    }
}

/// Small values for the inputs, which switch on luck, rerolls and the like.
fn with_inputs<'r>(rules: &'r Rules, name: &str) -> Question<'r> {
    let mut question = rules.ask(name);
    for input in json!(rules.show(name).unwrap())["inputs"]
        .as_array()
        .unwrap()
    {
        let name = input["name"].as_str().unwrap();
        let takes = input["takes"].as_str().unwrap();
        let lowest = takes.split(' ').find_map(|word| word.parse::<i64>().ok());
        let value = match input["type"]["kind"].as_str().unwrap() {
            "number" if input["default"] == "0" => "1".to_owned(),
            _ if input["default"]
                .as_str()
                .is_some_and(|it| !it.starts_with("my ")) =>
            {
                continue;
            }
            "number" => lowest.unwrap_or(0).max(2).to_string(),
            "yes_no" => "yes".to_owned(),
            "dice_to_roll" => "d8".to_owned(),
            _ => match input["type"]["choices"][0].as_str() {
                Some(choice) => choice.to_owned(),
                None => continue,
            },
        };
        question = question.input(name, value);
    }
    question
}

#[test]
fn shipped_rules_give_what_they_give_in_one_go() {
    let mut cup = Cup(1);
    let (mut rolled, mut decided, mut drawn) = (0, 0, 0);
    let shipped = common::json(".".as_ref(), "list --shipped");
    for set in shipped["sets"].as_array().unwrap() {
        let rules = Rules::load([set["name"].as_str().unwrap()]).unwrap();
        for entry in json!(rules.list())["entries"].as_array().unwrap() {
            if entry["kind"] != "mechanic" && entry["kind"] != "table" {
                continue;
            }
            let name = entry["name"].as_str().unwrap();
            let place = format!("{name} of {}", set["name"]);
            let mut question = with_inputs(&rules, name);
            let began = std::time::Instant::now();

            let seeded = Played::default().play(question.start_seeded(7), &mut cup, true);
            assert_eq!(json!(seeded), json!(question.roll(7)), "{place}");

            let mut best = Played::default();
            let roll = best.play(question.start(), &mut cup, true);
            assert_eq!(json!(roll), json!(best.again(&question)), "{place}");
            rolled += usize::from(roll.is_ok() && !best.dice.is_empty());
            drawn += usize::from(best.dice.iter().any(|die| die["is_card"] == true));

            let mut any = Played::default();
            let roll = json!(any.play(question.start(), &mut cup, false));
            // A list of answers would also be spent on the offers that have one option.
            let offers = roll["Ok"]["decisions"].as_array().map_or(0, Vec::len);
            if offers > 0 && offers == any.answers.len() {
                for (name, answer) in &any.answers {
                    question = question.decide(name, answer);
                }
                assert_eq!(roll, json!(any.again(&question)), "{place}");
                decided += 1;
            }
            if began.elapsed().as_millis() > 500 {
                eprintln!("SLOW {place} {:?}", began.elapsed());
            }
        }
    }
    eprintln!("COUNTS {rolled} {decided} {drawn}");
    assert!(
        rolled > 100 && decided > 10 && drawn > 1,
        "only {rolled} rolled, {decided} decided and {drawn} drew"
    );
}
