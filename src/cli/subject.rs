//! The arguments that say which rules, which rule and whose roll.

use std::path::PathBuf;

use clap::Args;
use rand::TryRng;

use super::Failure;
use crate::api::question::Question;
use crate::api::rules::Rules;
use crate::base::diagnostic::{Code, Diagnostic, Error};
use crate::project::files::{Disk, rule_files};

use crate::compile::{Compiler, Space};
use crate::query::chances::Chances;
use crate::query::request::{Request, find};

#[derive(Args)]
pub struct Sets {
    /// The rule set. Repeat it to stack house rules
    #[arg(short = 'r', long = "rules", value_name = "SET")]
    pub sets: Vec<PathBuf>,
}

impl Sets {
    pub fn load(&self) -> Result<Rules, Failure> {
        Ok(if self.sets.is_empty() {
            Rules::load(["."])?
        } else {
            Rules::load(&self.sets)?
        })
    }

    /// Whether none is named, and this folder has none.
    pub fn are_missing(&self) -> bool {
        self.sets.is_empty() && rule_files(&Disk, ".".as_ref()).is_ok_and(|files| files.is_empty())
    }

    /// The rules that a question needs, and the question.
    pub fn load_with(&self, words: &[impl AsRef<str>]) -> Result<(Rules, Request), Failure> {
        let mut request = Request::new(words)?;
        let rules = self.load_for(&request)?;
        if request.subject.text().contains(' ') {
            request = request.with_bare_words(&Compiler::new(&rules.stack))?;
        }
        Ok((rules, request))
    }

    /// Plain dice need no rules, so then the folder is not read.
    pub fn load_for(&self, request: &Request) -> Result<Rules, Failure> {
        if self.sets.is_empty() && request.is_plain_dice() {
            return Ok(Rules::none());
        }
        if !self.are_missing() {
            return self.load();
        }
        if request.looks_like_dice() {
            return Ok(Rules::none());
        }

        self.load().map_err(|mut failure| {
            for mistake in &mut failure.mistakes {
                mistake.0.message += " Say which rule set to use, with `-r`.";
            }
            failure
        })
    }
}

#[derive(Args)]
pub struct Subject {
    /// A rule or dice such as 4d6kh3, and then inputs such as skill=15
    #[arg(required = true, value_name = "RULE [NAME=VALUE]")]
    words: Vec<String>,
    #[command(flatten)]
    pub sets: Sets,
    #[command(flatten)]
    pub cast: Cast,
}

#[derive(Args)]
pub struct Cast {
    /// The character who acts. A table of odds can take several, with commas between them, or all
    #[arg(long = "as", value_name = "CHARACTER")]
    pub me: Option<String>,
    /// The character who opposes
    #[arg(long, value_name = "CHARACTER")]
    pub against: Option<String>,
}

impl Subject {
    pub fn load(&self) -> Result<(Rules, Request), Failure> {
        self.sets.load_with(&self.words)
    }

    /// Loads the rules, and puts the question to them.
    pub fn ask<T>(&self, answer: impl FnOnce(Question) -> Result<T, Error>) -> Result<T, Failure> {
        let (rules, request) = self.load()?;
        let mut question = self.cast.question(&rules, request);
        if let Some(name) = &self.cast.me {
            check_is_one_character(&Compiler::new(&rules.stack), name)?;
            question = question.character(name);
        }
        Ok(answer(question)?)
    }
}

impl Cast {
    /// It does not say yet who acts.
    fn question<'r>(&self, rules: &'r Rules, request: Request) -> Question<'r> {
        let question = Question::new(rules, request);
        match &self.against {
            Some(name) => question.against(name),
            None => question,
        }
    }

    /// One table, with rows for each character who is named.
    pub fn chances(
        &self,
        rules: &Rules,
        request: Request,
        answer: impl Fn(Question) -> Result<Chances, Error>,
    ) -> Result<Chances, Error> {
        let question = self.question(rules, request);
        let Some(named) = &self.me else {
            return answer(question);
        };

        let names = characters(&Compiler::new(&rules.stack), named)?;
        let mut table = answer(question.clone().character(&names[0]))?;
        for name in &names[1..] {
            table.add_character(answer(question.clone().character(name))?);
        }
        Ok(table)
    }
}

/// The names in a list, or in `all`. There is at least one. A character's own name comes first.
pub fn characters(compiler: &Compiler, named: &str) -> Result<Vec<String>, Diagnostic> {
    if find(compiler, Space::Character, named).is_ok() {
        return Ok(vec![named.to_owned()]);
    }
    if !named.eq_ignore_ascii_case("all") {
        return Ok(named.split(',').map(str::to_owned).collect());
    }

    let all = compiler.catalog.all(Space::Character);
    let names: Vec<String> = all
        .map(|(_, character)| character.name.text.to_string())
        .collect();
    if names.is_empty() {
        return Err(
            Diagnostic::request(Code::Empty, "These rules have no characters.")
                .help("Add one, as in `character Ada { Agility: 2 }`."),
        );
    }
    Ok(names)
}

/// Refuses `all` and lists, unless a character has that very name.
fn check_is_one_character(compiler: &Compiler, named: &str) -> Result<(), Diagnostic> {
    let is_several = named.eq_ignore_ascii_case("all") || named.contains(',');
    if !is_several || find(compiler, Space::Character, named).is_ok() {
        return Ok(());
    }

    let names = characters(compiler, named)?;
    let mut known = names
        .iter()
        .map(|name| find(compiler, Space::Character, name));
    let help = match known.find_map(Result::ok) {
        Some(id) => {
            let key = &compiler.catalog.get(id).name.key;
            format!("Name one, as in `--as {key}`. To compare them, use `odds --as {named}`.")
        }
        None => "Name one. To compare them all, use `odds --as all`.".to_owned(),
    };
    Err(Diagnostic::request(Code::CommandLine, "A roll is for one character.").help(help))
}

/// A seed short enough to type again, and to survive JSON readers that have only floats.
pub fn seed_or_new(seed: Option<u64>) -> Result<u64, Diagnostic> {
    if let Some(seed) = seed {
        return Ok(seed);
    }
    match rand::rngs::SysRng.try_next_u32() {
        Ok(seed) => Ok(seed.into()),
        Err(error) => {
            let message = format!("The system gave no random seed: {error}.");
            Err(Diagnostic::request(Code::CommandLine, message).help("Give one with `--seed`."))
        }
    }
}
