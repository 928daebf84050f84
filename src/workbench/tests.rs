//! Makes the page's types from ours, and asks as the page asks. `web/tests` drives the page itself.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use ts_rs::{Config, TS, TypeVisitor};

use super::{Workbench, declare_calls};
use crate::compile::{Compiler, Space};
use crate::project::people::People;
use crate::project::shipped;

#[derive(Default)]
pub struct Declarations {
    config: Config,
    types: BTreeMap<String, String>,
    calls: String,
}

impl Declarations {
    pub fn call<Request: TS + 'static, Answer: TS + 'static>(&mut self, name: &str) {
        self.visit::<Request>();
        self.visit::<Answer>();
        let (request, answer) = (Request::name(&self.config), Answer::name(&self.config));
        self.calls += &format!("  {name}: {{ request: {request}; answer: {answer} }};\n");
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only our own types have a declaration. A list or an option has what it holds.
        if T::output_path().is_none() {
            return T::visit_generics(self);
        }
        let declaration = format!(
            "{}export {}\n\n",
            T::docs().unwrap_or_default(),
            T::decl(&self.config)
        );
        match self
            .types
            .insert(T::ident(&self.config), declaration.clone())
        {
            Some(earlier) => assert_eq!(earlier, declaration, "two types share a name"),
            None => T::visit_dependencies(self),
        }
    }
}

#[test]
fn the_page_has_our_types() {
    let mut declarations = Declarations::default();
    declare_calls(&mut declarations);
    let text = format!(
        "// Made from src/workbench. To renew it, run `UPDATE_TYPES=1 cargo test --lib workbench`.\n\n\
         {}export interface Calls {{\n{}}}\n",
        declarations.types.into_values().collect::<String>(),
        declarations.calls
    );

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/web/src/engine/protocol.ts");
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == text,
        "{path} is out of date; its first line says what to do"
    );
}

#[derive(Default)]
struct Page {
    workbench: Workbench,
    files: BTreeMap<String, String>,
}

impl Page {
    fn starting(start: Value) -> Self {
        let mut page = Self::default();
        for file in page.ask("start", start).as_array().unwrap() {
            page.write(
                file["path"].as_str().unwrap(),
                file["text"].as_str().unwrap(),
            );
        }
        page
    }

    fn reply(&mut self, name: &str, request: &Value) -> Value {
        let reply = self
            .workbench
            .call(name, request.to_string().as_bytes(), Vec::new());
        serde_json::from_str(&reply).unwrap()
    }

    #[track_caller]
    fn ask(&mut self, name: &str, request: Value) -> Value {
        let mut reply = self.reply(name, &request);
        assert!(
            reply.get("answer").is_some(),
            "{name} of {request} gave {reply}"
        );
        reply["answer"].take()
    }

    fn write(&mut self, path: &str, text: &str) {
        self.files.insert(path.to_owned(), text.to_owned());
        let files = self
            .files
            .iter()
            .map(|(path, text)| json!({ "path": path, "text": text }));
        self.ask("set_files", files.collect());
    }

    fn apply(&mut self, edit: &Value) {
        let (path, text) = (
            edit["place"]["path"].as_str().unwrap(),
            edit["text"].as_str().unwrap(),
        );
        let offset = |end: &str| edit["place"][end].as_u64().unwrap() as usize;
        let mut units: Vec<u16> = self.files[path].encode_utf16().collect();
        units.splice(offset("from")..offset("to"), text.encode_utf16());
        self.write(path, &String::from_utf16(&units).unwrap());
    }

    /// Gives the number of examples.
    #[track_caller]
    fn assert_sound(&mut self) -> usize {
        for file in self.ask("check", Value::Null)["files"].as_array().unwrap() {
            assert_eq!(file["problems"], json!([]), "in {:?}", self.files);
        }
        let examples = self.ask("examples", Value::Null);
        for example in examples.as_array().unwrap() {
            assert_eq!(example["status"], "passes", "{example}");
        }
        examples.as_array().unwrap().len()
    }
}

fn question(rule: &Value, inputs: Value) -> Value {
    json!({ "sets": ["main.rules"], "rule": rule, "inputs": inputs })
}

fn template(template: usize) -> Page {
    Page::starting(json!({ "kind": "template", "template": template, "title": "A \"Game\" 🎲" }))
}

#[test]
fn each_template_is_sound_and_tidy() {
    for at in 0..4 {
        let mut page = template(at);
        assert_eq!(page.assert_sound(), 1);
        assert_eq!(
            page.ask("format", json!("main.rules")),
            page.files["main.rules"]
        );
    }
}

#[test]
fn each_attribute_of_a_template_counts_for_its_character() {
    for at in 0..4 {
        let mut page = template(at);
        let roster = page.ask("roster", json!(["main.rules"]));
        let sheet = &roster["characters"][0];
        let mut odds_of = |sheet: &Value| -> Vec<Value> {
            let skills = roster["skills"].as_array().unwrap().iter();
            let odds = skills.map(|skill| {
                let mut question = question(&skill["key"], json!({}));
                question["character"] = sheet["key"].clone();
                question["sheets"] = json!([sheet]);
                let asked =
                    json!({ "question": question, "reading": "exactly", "estimate": false });
                page.ask("odds", asked)["outcomes"].take()
            });
            odds.collect()
        };

        let printed = odds_of(sheet);
        for (place, attribute) in roster["attributes"].as_array().unwrap().iter().enumerate() {
            let mut raised = sheet.clone();
            let score = &mut raised["scores"][place];
            assert_eq!(score["key"], attribute["key"]);
            let number: i32 = score["value"].as_str().unwrap().parse().unwrap();
            score["value"] = json!((number + 1).to_string());
            assert_ne!(odds_of(&raised), printed, "{attribute} of template {at}");
        }
    }
}

#[test]
fn a_skill_from_the_form_has_the_odds_of_its_rows() {
    let mut page = template(0);
    let situations =
        json!([{ "name": "dead calm", "step": "Easy" }, { "name": "", "step": "Hard" }]);
    let skill = json!({ "path": "main.rules", "name": "Sail Away", "description": "# Not {a comment}",
        "mechanic": "Skill Roll", "depends_on": "the sea", "situations": situations });
    let edit = page.ask("add_skill", skill.clone());
    page.apply(&edit);
    page.assert_sound();
    assert!(
        page.reply("add_skill", &skill)["problems"][0]["message"]
            .as_str()
            .unwrap()
            .contains("already")
    );

    // An input that no longer fits is dropped. 2d6 reaches 6 in 26 ways.
    let question = question(
        &json!("sail_away"),
        json!({ "skill": "0", "the_sea": "gone", "old": "1" }),
    );
    let odds = page.ask(
        "odds",
        json!({ "question": question, "reading": "exactly", "estimate": false }),
    );
    assert_eq!(odds["outcomes"][0]["fraction"], "13/18");
    assert_eq!(odds["chart"]["series"][0]["figures"][4], 1.0);
}

/// Whatever the game, the panel opens on odds, and a roll that is kept passes as an example.
#[test]
fn every_shipped_game_can_be_tried_with_nothing_set() {
    for game in Page::default().ask("starts", Value::Null)["games"]
        .as_array()
        .unwrap()
    {
        let mut page =
            Page::starting(json!({ "kind": "house_rule", "game": game["name"], "title": "Mine" }));
        let rules = page.ask("rules", json!(["main.rules"]));
        let rules = rules.as_array().unwrap();

        let tried: Vec<&Value> = rules
            .iter()
            .step_by(rules.len().div_ceil(2))
            .chain(rules.last())
            .collect();
        for rule in &tried {
            let question = question(&rule["name"], json!({}));
            page.ask("odds", json!({ "question": question, "chart": "of total", "reading": "exactly", "estimate": false }));
            let edit = page.ask(
                "keep_roll",
                json!({ "roll": { "question": question, "seed": 3, "plays_on": true }, "title": "Kept" }),
            );
            page.apply(&edit);
        }
        assert_eq!(page.assert_sound(), 1 + tried.len());
    }
}

const PARTY: &str = "mechanic Check {
  input skill: 0..5 = my rank
  input dc: whole number
  roll total = 2d6 + skill
  outcome Success when total >= dc
  outcome Failure otherwise
}
skill Climb uses Check { }
character Ada { Climb: 1 }
character Bo { Climb: 3 }
";

fn climbing() -> (Page, Value) {
    let mut page = Page::default();
    page.write("main.rules", PARTY);
    let inputs = json!({ "skill": "0", "dc": "9" });
    (
        page,
        json!({ "sets": ["main.rules"], "rule": "climb", "inputs": inputs }),
    )
}

#[track_caller]
fn assert_near(figure: &Value, wanted: f64) {
    assert!(
        (figure.as_f64().unwrap() - wanted).abs() < 1e-12,
        "{figure} is not {wanted}"
    );
}

#[test]
fn two_values_make_a_grid() {
    let (mut page, question) = climbing();
    let grid = page.ask("pairs", json!({ "question": question, "down": "gone" }));
    assert_eq!(grid["columns"], json!(["Success", "Failure"]));
    assert_eq!(grid["rows"][7]["label"], "9");
    assert_near(&grid["rows"][7]["chances"][0], 4.0 / 36.0);
    assert_near(&grid["rows"][7]["chances"][1], 0.0);

    page.write("main.rules", &PARTY.replace("2d6", "d100"));
    let grid = page.ask("pairs", json!({ "question": question }));
    assert_eq!(grid["rows"], json!([]));
    assert!(grid["notes"][0].as_str().unwrap().contains("up to 60"));
}

#[test]
fn each_character_rolls_with_their_own_rank() {
    let (mut page, question) = climbing();
    let odds = page.ask(
        "characters",
        json!({ "question": question, "left_out": [] }),
    );
    assert_near(&odds["chart"]["series"][0]["figures"][0], 15.0 / 36.0);
    assert_near(&odds["chart"]["series"][0]["figures"][1], 26.0 / 36.0);
    assert_eq!(odds["notes"], json!([]));

    let odds = page.ask(
        "characters",
        json!({ "question": question, "left_out": ["ada"] }),
    );
    assert_eq!(
        odds["chart"]["ticks"],
        json!([{ "label": "Bo", "number": null }])
    );
}

#[test]
fn an_opponent_s_score_that_is_set_by_hand_holds_for_each_character() {
    let mut page = Page::default();
    let game = "attributes Brawn\ncharacter Ada { Brawn: 3 }\n\
                formula Shove { let result = my Brawn - rival's Brawn }";
    page.write("main.rules", game);
    let question = question(&json!("shove"), json!({ "rival_brawn": "10" }));
    let odds = page.ask(
        "characters",
        json!({ "question": question, "left_out": [] }),
    );
    assert_near(&odds["chart"]["series"][0]["figures"][0], -7.0);
    assert_eq!(odds["notes"], json!([]));
}

#[test]
fn the_working_names_a_score_that_has_a_fallback() {
    let mut question = question(&json!("climb"), json!({}));
    question["character"] = json!("robin");
    let rolled = template(0).ask("roll", json!({ "question": question, "seed": 0 }));
    assert_eq!(rolled["working"][0]["text"], "Agility 1");
}

#[test]
fn other_games_and_dice_stand_beside_a_rule() {
    let (mut page, question) = climbing();
    let mut beside = |sets: &[&str], rule: &str, inputs: &str| {
        let others = json!([{ "sets": sets, "rule": rule, "inputs": inputs }]);
        let request = json!({ "question": question, "others": others, "reading": "at_least" });
        page.ask("side_by_side", request)
    };

    let games = beside(&["pf2e"], "skill_check", "bonus=5 dc=15");
    assert_eq!(games["chart"]["ticks"][0]["label"], "Success");
    assert_near(&games["chart"]["series"][0]["figures"][0], 10.0 / 36.0);
    assert_near(&games["chart"]["series"][1]["figures"][0], 0.5);

    let dice = beside(&[], "d12", "");
    assert_eq!(dice["chart"]["ticks"][11]["label"], "12");
    assert_near(&dice["chart"]["series"][0]["figures"][11], 1.0 / 36.0);
    assert_near(&dice["chart"]["series"][1]["figures"][10], 2.0 / 12.0);

    let ranks = beside(&["main.rules"], "climb", "skill=1..2 dc=9");
    assert_near(&ranks["chart"]["series"][2]["figures"][0], 21.0 / 36.0);

    for wrong in [
        "skil=1",
        "skill=9",
        "skill=",
        "7",
        "dc=1..100",
        "=",
        "dc=1 dc=2",
    ] {
        let answer = beside(&["main.rules"], "climb", wrong);
        assert!(answer["others"][0]["problem"].is_object(), "{wrong}");
        assert_eq!(answer["chart"]["series"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_house_rule_is_compared_and_follows_a_rename() {
    let mut page = template(0);
    let file = page.ask(
        "new_house_rule",
        json!({ "game": "main.rules", "title": "Grim World" }),
    );
    assert_eq!(file["path"], "house-rules/grim-world.rules");
    page.write(
        "house-rules/grim-world.rules",
        file["text"].as_str().unwrap(),
    );
    page.assert_sound();

    let sets = json!({ "before": ["main.rules"], "after": ["main.rules", file["path"]] });
    let swing = page.ask("compare", sets.clone())["swings"][0].take();
    let fall = swing["before"].as_f64().unwrap() - swing["after"].as_f64().unwrap();
    assert!((fall - 6.0 / 36.0).abs() < 1e-9, "{swing}");
    assert_eq!(swing["verdict"], "nerf");
    assert_eq!(
        page.ask("compare_rule", json!({ "sets": sets, "swing": swing }))["series"][1]["name"],
        "After"
    );

    let offset = page.files["main.rules"]
        .split("Hard")
        .next()
        .unwrap()
        .encode_utf16()
        .count();
    let edits = page.ask(
        "rename",
        json!({ "at": { "path": "main.rules", "offset": offset }, "name": "Very Hard" }),
    );
    for edit in edits.as_array().unwrap().iter().rev() {
        page.apply(edit);
    }
    assert!(page.files["house-rules/grim-world.rules"].contains("replace \"Very Hard\": 13"));
    page.assert_sound();
}

#[test]
fn curves_share_an_axis_and_fill_each_other_s_gaps() {
    let dice = ["d2 * 2", "", "d3", "2d6 +"].map(|text| json!({ "text": text, "estimate": false }));
    let curves = Page::default().ask("curves", json!({ "dice": dice, "reading": "at_least" }));
    assert_eq!(
        curves["chart"]["series"][0]["figures"],
        json!([1.0, 1.0, 0.5, 0.5])
    );
    assert_eq!(
        curves["chart"]["series"][2]["figures"],
        json!([1.0, 2.0 / 3.0, 1.0 / 3.0, 0.0])
    );
    assert!(
        curves["summaries"][1]["problem"].is_null()
            && curves["summaries"][3]["problem"].is_object()
    );
}

const CREW: &str = r#"ruleset "Crew"
attributes Nerve
ladder Rank { Green: 1, "Old Hand": 3 }
skill Sail {
  specialities Raft, any
  input nerve: 0..4 = my Nerve
  input rank: Rank = my rank otherwise 1
  let total = nerve + rank
  adjust total by 10 "Chart" when i have Chart
}
character Ada { Nerve: 2, "Sail (Raft)": Green }
"#;

#[test]
fn a_held_sheet_is_edited_reviewed_and_rolled_for() {
    let mut page = Page::default();
    page.write("main.rules", CREW);
    let sets = json!(["main.rules"]);
    let roster = page.ask("roster", sets.clone());
    assert_eq!(roster["skills"][0]["steps"][1]["value"], "\"Old Hand\"");
    assert_eq!(roster["possessions"][0]["name"], "Chart");

    let mut sheet = roster["characters"][0].clone();
    for change in [
        json!({ "kind": "rename", "name": "Ada \"}\n<b>" }),
        json!({ "kind": "score", "name": "sail (barge)", "value": "Old Hand" }),
        json!({ "kind": "gain", "name": "chart" }),
    ] {
        let edit = json!({ "sets": sets, "sheet": sheet, "change": change });
        sheet = page.ask("edit_sheet", edit);
    }
    assert_eq!(sheet["name"], "Ada \"} <b>");

    let mut asked = question(&json!("sail_(barge)"), json!({}));
    asked["character"] = json!("ada");
    asked["sheets"] = json!([sheet]);
    let rolled = page.ask("roll", json!({ "question": asked, "seed": 0 }));
    assert_eq!(rolled["result"], "15");

    asked["sheets"][0]["scores"] = json!([]);
    let note = "Ada \"} <b>’s sheet does not give Nerve, so Nerve is taken as 2.";
    assert_eq!(page.ask("form", asked)["stand_ins"], json!([note]));

    let change = json!({ "kind": "score", "name": "Nerve", "value": "lots" });
    let edit = json!({ "sets": sets, "sheet": sheet, "change": change });
    let refused = page.reply("edit_sheet", &edit).to_string();
    assert!(refused.contains("Nerve cannot be “lots”"), "{refused}");

    sheet["scores"][0]["value"] = json!("9");
    let misfits = page.ask("review_sheet", json!({ "sets": sets, "sheet": sheet }));
    let reason = "Sail cannot be rolled with Nerve at 9. \
                  Its nerve has to be a whole number from 0 to 4.";
    assert_eq!(misfits, json!([{ "key": "nerve", "reason": reason }]));
}

/// A book that plays rolls for a held copy of each character, edited or not.
#[test]
fn each_shipped_character_is_held_whole() {
    let workbench = Workbench::default();
    let mut count = 0;
    for name in shipped::names() {
        let sets = vec![name.to_owned()];
        let stack = workbench.stack(&sets).unwrap();
        let compiler = Compiler::new(&stack);
        let printed = compiler.catalog.all(Space::Character);
        for ((id, _), held) in printed.zip(workbench.roster(sets).unwrap().characters) {
            let printed = People::new(&compiler).character(id).sheet;
            let read = held.as_rules_read_it(&compiler);
            let is_same =
                (read.scores, read.dice, read.has) == (printed.scores, printed.dice, printed.has);
            assert!(is_same, "{} of {name}", held.name);
            count += 1;
        }
    }
    assert!(count > 10);
}

#[test]
fn a_talent_and_a_character_from_forms_are_sound() {
    let mut page = Page::default();
    page.write("main.rules", CREW);

    let target = json!({ "path": "main.rules", "rule": "sail" });
    let value = page.ask("talent_form", target.clone())[0]["value"].take();
    let talent = json!({
        "target": target, "name": "Sea \"Legs\"", "description": "Steady.",
        "value": value, "amount": "+2",
    });
    let edit = page.ask("add_talent", talent);
    page.apply(&edit);

    let sheet = json!({
        "key": "", "name": "Bo Tar",
        "scores": [
            { "key": "nerve", "name": "Nerve", "value": "1" },
            { "key": "sail_(raft)", "name": "Sail (Raft)", "value": "\"Old Hand\"" },
        ],
        "has": [{ "key": "sea_'legs'", "name": "Sea 'Legs'" }],
    });
    let character = json!({ "path": "main.rules", "sheet": sheet });
    let edit = page.ask("add_character", character.clone());
    page.apply(&edit);
    page.assert_sound();

    let mut asked = question(&json!("sail_(raft)"), json!({}));
    asked["character"] = json!("bo_tar");
    let rolled = page.ask("roll", json!({ "question": asked, "seed": 0 }));
    assert_eq!(rolled["result"], "6");
    assert!(page.reply("add_character", &character)["problems"].is_array());
}
