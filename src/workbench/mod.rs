//! What the browser workbench asks of the engine, as JSON in and JSON out. Each file serves one part
//! of the page. `web/src/engine/protocol.ts` is made from the types here, by a test.
//!
//! The JSON is private to the workbench, which is built from the same source, and may change freely.

mod adding;
mod balance;
mod book;
mod characters;
mod chart;
mod command;
mod curves;
mod editing;
mod examples;
mod form;
mod house_rules;
mod manual;
mod manuscripts;
mod odds;
mod offer;
mod package;
mod pairs;
mod problem;
mod proofread;
mod question;
mod roll;
mod roster;
mod sets;
mod sheet;
mod side_by_side;
mod starts;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{Code, Diagnostic, Error};
use crate::base::name::Name;
use crate::ide::Project;
use crate::plan::LadderStep;
use crate::project::files::Memory;
use crate::project::trees::Trees;
use adding::{character, skill, talent};
use problem::Problem;

/// The engine behind one worker of the page.
pub struct Workbench {
    project: Project,
    /// The trees of the files, for every question that is not the editor's.
    trees: RefCell<Trees>,
    curves: curves::Kept,
    package: package::Package,
    /// The bytes of a file that came with the present call.
    attachment: Vec<u8>,
}

#[derive(Clone, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FileText {
    pub path: String,
    pub text: String,
}

/// One of several things to pick from.
#[derive(Clone, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Choice {
    pub value: String,
    pub label: String,
}

impl Choice {
    fn of_name(name: &Name) -> Self {
        Self {
            value: name.key.to_string(),
            label: readable(&name.text),
        }
    }

    fn of_step(step: &LadderStep) -> Self {
        Self {
            label: format!("{} ({})", readable(&step.name.text), step.worth()),
            ..Self::of_name(&step.name)
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Reply<T> {
    Answer(T),
    Problems(Vec<Problem>),
}

macro_rules! calls {
    ($($name:ident($request:ty) -> $answer:ty;)*) => {
        impl Workbench {
            fn dispatch(&mut self, name: &str, request: &[u8]) -> String {
                match name {
                    $(stringify!($name) => {
                        let answer: Result<$answer, Error> = parsed::<$request>(request).and_then(|request| self.$name(request));
                        self.reply(answer)
                    })*
                    _ => self.reply::<()>(Err(not_understood(name))),
                }
            }
        }

        #[cfg(test)]
        fn declare_calls(declarations: &mut tests::Declarations) {
            $(declarations.call::<$request, $answer>(stringify!($name));)*
        }
    };
}

calls! {
    set_files(Vec<FileText>) -> ();
    decode(String) -> String;
    csv(Vec<Vec<chart::Cell>>) -> String;

    starts(()) -> starts::Starts;
    start(starts::Start) -> Vec<FileText>;
    curves(curves::CurvesRequest) -> curves::Curves;
    manual(()) -> Vec<manual::Page>;

    check(()) -> editing::Checked;
    complete(editing::Cursor) -> Option<editing::Completions>;
    hover(editing::Cursor) -> Option<editing::Hover>;
    definition(editing::Cursor) -> Option<problem::Place>;
    rename(editing::Rename) -> Vec<problem::Edit>;
    format(String) -> String;
    shipped_file(String) -> String;
    new_file(starts::NewFile) -> String;
    skill_form(String) -> skill::SkillForm;
    add_skill(skill::NewSkill) -> problem::Edit;
    add_character(character::NewCharacter) -> problem::Edit;
    talent_form(talent::TalentTarget) -> Vec<Choice>;
    add_talent(talent::NewTalent) -> problem::Edit;
    examples(()) -> Vec<examples::ExampleResult>;

    rules(Vec<String>) -> Vec<form::RuleItem>;
    form(question::Question) -> form::Form;
    odds(odds::OddsRequest) -> odds::Odds;
    roll(roll::RollRequest) -> roll::Rolled;
    keep_roll(roll::KeptRoll) -> problem::Edit;
    pairs(pairs::PairsRequest) -> pairs::Pairs;
    characters(characters::CharactersRequest) -> characters::CharacterOdds;
    games(()) -> Vec<Choice>;
    side_by_side(side_by_side::SideBySideRequest) -> side_by_side::SideBySide;
    balance_form(question::Question) -> balance::BalanceForm;
    balance(balance::BalanceRequest) -> balance::BalanceTable;

    roster(Vec<String>) -> roster::Roster;
    edit_sheet(sheet::SheetEdit) -> sheet::HeldSheet;
    review_sheet(sheet::SheetReview) -> Vec<sheet::Misfit>;

    house_rules(String) -> house_rules::Shelf;
    new_house_rule(house_rules::NewHouseRule) -> FileText;
    compare(house_rules::Comparison) -> house_rules::Differences;
    compare_rule(house_rules::RuleComparison) -> Option<chart::Chart>;

    proofread(proofread::ProofRequest) -> proofread::Proofread;
    pin(proofread::PinRequest) -> String;
    weave(manuscripts::WeaveRequest) -> String;
    import(manuscripts::ImportRequest) -> manuscripts::Drafted;
    book(book::BookRequest) -> book::BookFiles;
    command(command::Command) -> String;
}

impl Default for Workbench {
    fn default() -> Self {
        Self {
            project: Project::new(Memory::default()),
            trees: RefCell::default(),
            curves: curves::Kept::default(),
            package: package::Package::default(),
            attachment: Vec::new(),
        }
    }
}

impl Workbench {
    /// Answers one call with `{"answer": …}` or `{"problems": […]}`.
    pub fn call(&mut self, name: &str, request: &[u8], attachment: Vec<u8>) -> String {
        if name == package::CALL {
            return self.package.call(request);
        }
        self.attachment = attachment;
        self.dispatch(name, request)
    }

    fn reply<T: Serialize>(&self, answer: Result<T, Error>) -> String {
        let reply = match answer {
            Ok(answer) => Reply::Answer(answer),
            Err(error) => Reply::Problems(problem::problems(error.diagnostics())),
        };
        json(&reply)
    }

    /// Takes these as the project's only files.
    fn set_files(&mut self, files: Vec<FileText>) -> Result<(), Error> {
        let mut memory = Memory::default();
        for file in files {
            memory.write(Path::new(&file.path), file.text);
        }
        self.project.files = memory;
        let paths = self.rule_paths();
        self.project.keep_only(paths.iter().map(Path::new));
        Ok(())
    }
}

fn parsed<T: DeserializeOwned>(request: &[u8]) -> Result<T, Error> {
    serde_json::from_slice(request).map_err(|error| not_understood(&error.to_string()))
}

fn not_understood(what: &str) -> Error {
    refusal(format!("The engine did not understand the page: {what}."))
}

fn refusal(message: impl Into<String>) -> Error {
    Diagnostic::request(Code::CommandLine, message).into()
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is text")
}

/// `rival_skill` as `Rival skill`.
fn readable(name: &str) -> String {
    let mut letters = name.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect::<String>().replace('_', " ")
}
