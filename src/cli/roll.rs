use clap::Args;

use super::subject::{Subject, seed_or_new};
use super::{Done, Output};
use crate::compile::Compiler;
use crate::diagnostic::Blame;
use crate::report;
use crate::request::typed;
use crate::resolve::SeededDice;
use crate::roll::Run;
use crate::syntax::parse_faces;

#[derive(Args)]
pub struct Roll {
    #[command(flatten)]
    subject: Subject,
    /// Roll the same dice as another time that had this seed
    #[arg(long, conflicts_with = "dice")]
    seed: Option<u64>,
    /// Use these dice, in the order they are thrown: 5,8,8,8,5
    #[arg(long, value_name = "FACES", allow_hyphen_values = true)]
    dice: Option<String>,
}

impl Roll {
    pub fn run(self, output: Output) -> Done {
        let (request, rules) = self.subject.load()?;
        let compiler = Compiler::new(&rules.stack);
        let plan = request.compile(&compiler, None)?.plan;
        let cast = self.subject.cast(&compiler)?;
        let setup = request.setup(&plan, cast.players())?;
        let roll = match self.dice.as_deref().map(str::trim) {
            Some(faces) => {
                let is_spaced = !faces.contains(|c: char| c == ',' || c.is_alphabetic());
                let faces = typed(&if is_spaced {
                    faces.split_whitespace().collect::<Vec<_>>().join(",")
                } else {
                    faces.to_owned()
                });
                let faces = if faces.text().is_empty() {
                    Vec::new()
                } else {
                    parse_faces(&faces).map_err(|mistake| mistake.blaming(Blame::Request))?
                };
                Run::with_faces(&plan, &setup, &faces)?.report(&plan, None)
            }
            None if !setup.facts.is_empty() => {
                Run::from_facts(&plan, &setup)?.settled(&plan, &setup)?.report(&plan, None)
            }
            None => {
                let seed = seed_or_new(self.seed)?;
                Run::with_dice(&plan, &setup, SeededDice::new(seed))?.0.report(&plan, Some(seed))
            }
        };
        output.result(&roll, || report::roll(&roll, cast.players().me.map(|sheet| &*sheet.name.text)))
    }
}
